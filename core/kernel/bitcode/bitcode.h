// LLVM's bitcode.

#ifndef KILN_KERNEL_BITCODE_BITCODE_H
#define KILN_KERNEL_BITCODE_BITCODE_H

#include "core/kernel/llvm/module.h"

bool ll_is_bitcode(const void *bytes, size_t size);
void ll_read_bitcode(LlModule *module, const void *bytes, size_t size);

// Writes what LLVM `version` reads.
void ll_write_bitcode(LlModule *module, uint32_t version, Text *out);

#endif
