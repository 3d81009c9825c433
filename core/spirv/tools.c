// Calls SPIRV-Tools. Its results live on the heap, so they are copied into the arena at once.

#include "core/spirv/tools.h"

#include "core/spirv/codes.h"
#include "core/spirv/optimizer.h"
#include "core/spirv/reader.h"

#include <spirv-tools/libspirv.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { MESSAGE_SIZE = 1024 };

static spv_target_env target_environment(WordVec module, SpirvEnvironment environment)
{
    static const spv_target_env by_minor_version[][2] = {
        {SPV_ENV_UNIVERSAL_1_0, SPV_ENV_VULKAN_1_0},           {SPV_ENV_UNIVERSAL_1_1, SPV_ENV_VULKAN_1_1},
        {SPV_ENV_UNIVERSAL_1_2, SPV_ENV_VULKAN_1_1},           {SPV_ENV_UNIVERSAL_1_3, SPV_ENV_VULKAN_1_1},
        {SPV_ENV_UNIVERSAL_1_4, SPV_ENV_VULKAN_1_1_SPIRV_1_4}, {SPV_ENV_UNIVERSAL_1_5, SPV_ENV_VULKAN_1_2},
        {SPV_ENV_UNIVERSAL_1_6, SPV_ENV_VULKAN_1_3},
    };
    return by_minor_version[module.items[1] >> 8 & 15][environment.is_vulkan];
}

static bool is_too_new(Compile *compile, WordVec module)
{
    return spirv_read(compile, module.items, module.count * sizeof(uint32_t))->uses_new_grammar;
}

SpirvVerdict spirv_validate(Compile *compile, WordVec module, SpirvEnvironment environment,
                            const char **message)
{
    if (is_too_new(compile, module))
        return SPIRV_UNJUDGED;
    char *reason = arena_alloc(compile->arena, MESSAGE_SIZE);
    spv_context context = spvContextCreate(target_environment(module, environment));
    spv_validator_options options = spvValidatorOptionsCreate();
    spvValidatorOptionsSetRelaxBlockLayout(options, true);
    spvValidatorOptionsSetUniformBufferStandardLayout(options, true);
    spvValidatorOptionsSetScalarBlockLayout(options, environment.scalar_block_layout);
    spvValidatorOptionsSetAllowLocalSizeId(options, true);
    spv_diagnostic diagnostic = NULL;
    spv_const_binary_t binary = {module.items, module.count};
    spv_result_t result = spvValidateWithOptions(context, options, &binary, &diagnostic);
    (void)snprintf(reason, MESSAGE_SIZE, "%s", diagnostic ? diagnostic->error : "");
    spvDiagnosticDestroy(diagnostic);
    spvValidatorOptionsDestroy(options);
    spvContextDestroy(context);
    *message = reason;
    return result == SPV_SUCCESS ? SPIRV_VALID : SPIRV_INVALID;
}

Text spirv_disassemble(Compile *compile, WordVec module)
{
    if (is_too_new(compile, module))
        report_fatal(compile, 0, CODE_UNSUPPORTED, "the module uses an extension that %s cannot disassemble",
                     spirv_tools_version());
    spv_context context = spvContextCreate(SPV_ENV_UNIVERSAL_1_6);
    spv_text listing = NULL;
    uint32_t style = SPV_BINARY_TO_TEXT_OPTION_INDENT | SPV_BINARY_TO_TEXT_OPTION_FRIENDLY_NAMES;
    spv_result_t result = spvBinaryToText(context, module.items, module.count, style, &listing, NULL);
    spvContextDestroy(context);
    if (result != SPV_SUCCESS)
        report_fatal(compile, 0, CODE_SPIRV_INVALID, "the module cannot be disassembled");
    Text text = {.arena = compile->arena};
    text_append(&text, listing->str, listing->length);
    spvTextDestroy(listing);
    return text;
}

WordVec spirv_optimize(Compile *compile, WordVec module, SpirvEnvironment environment, bool for_size)
{
    if (is_too_new(compile, module))
        report_fatal(compile, 0, CODE_SPIRV_OPTIMIZER,
                     "spirv_opt: the module uses an extension that is newer than %s", spirv_tools_version());
    size_t count = module.count;
    uint32_t *words =
        spirv_run_optimizer(target_environment(module, environment), for_size, module.items, &count);
    if (!words)
        report_fatal(compile, 0, CODE_SPIRV_OPTIMIZER,
                     "spirv_opt: SPIRV-Tools could not optimize the module");
    WordVec result = {arena_copy(compile->arena, words, count * sizeof *words), (uint32_t)count,
                      (uint32_t)count};
    free(words);
    return result;
}

const char *spirv_tools_version(void)
{
    return spvSoftwareVersionDetailsString();
}
