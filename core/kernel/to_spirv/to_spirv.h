// Prints a legalized module as SPIR-V, of the lowest version that can hold it.

#ifndef KILN_KERNEL_TO_SPIRV_TO_SPIRV_H
#define KILN_KERNEL_TO_SPIRV_TO_SPIRV_H

#include "core/kernel/llvm/module.h"

WordVec kernel_to_spirv(LlModule *module);

#endif
