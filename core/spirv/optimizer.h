// The way from C to SPIRV-Tools' optimizer, which has only a C++ interface in Debian 12.

#ifndef KILN_SPIRV_OPTIMIZER_H
#define KILN_SPIRV_OPTIMIZER_H

#include <spirv-tools/libspirv.h>

#ifdef __cplusplus
extern "C" {
#endif

// Returns a module to free, and updates `count`; or returns NULL.
uint32_t *spirv_run_optimizer(spv_target_env environment, bool for_size, const uint32_t *words,
                              size_t *count);

#ifdef __cplusplus
}
#endif

#endif
