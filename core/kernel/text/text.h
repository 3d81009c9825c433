// LLVM's assembly language.

#ifndef KILN_KERNEL_TEXT_TEXT_H
#define KILN_KERNEL_TEXT_TEXT_H

#include "core/kernel/llvm/module.h"

// Adds the text's definitions to the module. The text must be followed by a NUL.
void ll_read_text(LlModule *module, const char *text, uint32_t size);
// The same, for text that Kiln itself wrote: what it defines is placed at the current position.
void ll_read_helper(LlModule *module, const char *text);

// Writes what LLVM `version` reads.
void ll_write_text(LlModule *module, uint32_t version, Text *out);
const char *ll_type_text(Arena *arena, const LlType *type); // for messages

#endif
