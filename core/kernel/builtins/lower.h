// Turns calls of builtins into the SPIR-V instructions that they mean.

#ifndef KILN_KERNEL_BUILTINS_LOWER_H
#define KILN_KERNEL_BUILTINS_LOWER_H

#include "core/kernel/builtins/mangle.h"

// What takes the call's place, or NULL if the callee is no builtin.
LlValue *builtin_lower_call(LlBuilder *b, LlValue *call);

// An instruction whose pointers and handles are cast to what its opcode demands, and its result back.
LlValue *builtin_instruction(LlBuilder *b, uint32_t opcode, LlType *type, LlValue *const *operands,
                             uint32_t count);
LlValue *builtin_extended(LlBuilder *b, uint32_t number, LlType *type, LlValue *const *operands,
                          uint32_t count);

// The builtin variable that a name such as __spirv_BuiltInWorkDim stands for, or NULL.
const SpirvEntry *builtin_variable_named(const char *name);
LlGlobal *builtin_input(LlModule *module, uint32_t variable, LlType *type); // the one that SPIR-V declares

// ---- Shared by the files of this folder ----

typedef struct BuiltinCall {
    LlBuilder *b;
    LlModule *module;
    const Symbol *symbol;
    const Builtin *row;
    LlType *type; // of the result
    LlValue **arguments;
    uint32_t count;
} BuiltinCall;

_Noreturn void builtin_reject(const BuiltinCall *call);
LlValue *builtin_argument(const BuiltinCall *call, uint32_t index);
bool builtin_is_unsigned(const BuiltinCall *call, uint32_t index);
LlValue *builtin_widen_test(LlBuilder *b, LlValue *test, LlType *type);
void builtin_add_suffixes(LlValue *instruction, const char *name); // _sat, _rte...

LlValue *builtin_lower_opencl(BuiltinCall *call);
LlValue *builtin_lower_friendly(BuiltinCall *call);
LlValue *builtin_lower_image(BuiltinCall *call);
LlValue *builtin_lower_enqueue(BuiltinCall *call);
LlValue *builtin_work_item(BuiltinCall *call, uint32_t variable);
LlValue *builtin_build_range(BuiltinCall *call, LlValue **sizes, uint32_t dimensions);

#endif
