// Makes an LLVM module of a SPIR-V one. Its pointers keep their pointees; the writers drop them.

#ifndef KILN_KERNEL_FROM_SPIRV_FROM_SPIRV_H
#define KILN_KERNEL_FROM_SPIRV_FROM_SPIRV_H

#include "core/kernel/llvm/module.h"

void kernel_from_spirv(LlModule *module, const void *bytes, size_t size);

// In the words of llvm-spirv, which OpenCL runtimes parse.
void kernel_list_spec_constants(LlModule *module, const void *bytes, size_t size, Text *out);

#endif
