// Turns SPIR-V instructions that LLVM lacks into calls of builtins, spelled as the options ask.

#ifndef KILN_KERNEL_BUILTINS_RAISE_H
#define KILN_KERNEL_BUILTINS_RAISE_H

#include "core/kernel/builtins/mangle.h"

// `instruction` is an LL_SPIRV value in no block, with its literals as constants. So is an
// OpSampledImage among its operands, since OpenCL C has no such type.
LlValue *builtin_raise(LlBuilder *b, const LlValue *instruction);
// One lane of a builtin variable of that type, or the whole of one that is read without a dimension.
LlValue *builtin_raise_variable(LlBuilder *b, uint32_t variable, LlType *type, LlValue *lane);
bool builtin_variable_has_lanes(uint32_t variable, const LlType *type);
bool builtin_wants_opencl(const LlModule *module);

// ---- Shared by the files of this folder ----

typedef struct Spelling {
    const char *name, *signature;
    bool is_unsigned;
    bool is_pure;
} Spelling;

LlValue *builtin_call(LlBuilder *b, Spelling spelling, LlType *type, LlValue *const *arguments,
                      uint32_t count);
// The same, for a builtin that returns a struct through a first argument.
LlValue *builtin_call_in_memory(LlBuilder *b, Spelling spelling, LlType *type, LlValue *const *arguments,
                                uint32_t count);
LlValue *builtin_to_generic(LlBuilder *b, LlValue *pointer);
const char *builtin_suffixes(LlModule *module, const LlValue *instruction);
LlValue *builtin_raise_friendly(LlBuilder *b, const LlValue *instruction);
LlValue *builtin_raise_extended(LlBuilder *b, const LlValue *instruction);
LlValue *builtin_raise_image(LlBuilder *b, const LlValue *instruction);   // NULL if OpenCL C cannot say it
LlValue *builtin_raise_enqueue(LlBuilder *b, const LlValue *instruction); // likewise

#endif
