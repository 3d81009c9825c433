// Runs SPIRV-Tools' standard pass lists.

#include "core/spirv/optimizer.h"

#include <cstdlib>
#include <cstring>
#include <spirv-tools/optimizer.hpp>

uint32_t *spirv_run_optimizer(spv_target_env environment, bool for_size, const uint32_t *words, size_t *count)
{
    spvtools::Optimizer optimizer(environment);
    optimizer.SetMessageConsumer(
        [](spv_message_level_t, const char *, const spv_position_t &, const char *) {});
    if (for_size)
        optimizer.RegisterSizePasses();
    else
        optimizer.RegisterPerformancePasses();
    spvtools::OptimizerOptions options;
    options.set_run_validator(false);
    options.set_preserve_bindings(true);
    options.set_preserve_spec_constants(true);
    std::vector<uint32_t> result;
    if (!optimizer.Run(words, *count, &result, options))
        return nullptr;
    auto *copy = static_cast<uint32_t *>(std::malloc(result.size() * sizeof(uint32_t)));
    if (copy)
        std::memcpy(copy, result.data(), result.size() * sizeof(uint32_t));
    *count = result.size();
    return copy;
}
