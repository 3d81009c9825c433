// The Vulkan back end: from a laid-out, optimized module to SPIR-V.

#ifndef KILN_SPIRV_SPIRV_H
#define KILN_SPIRV_SPIRV_H

#include "core/ir/ir.h"

// Legalizes and emits the module, then optimizes, validates and disassembles it as the options ask.
KilnBytes spirv_compile(IrModule *module, bool *validated);

#endif
