// What the parts of the translation from SPIR-V share.

#ifndef KILN_KERNEL_FROM_SPIRV_LIFTER_H
#define KILN_KERNEL_FROM_SPIRV_LIFTER_H

#include "core/kernel/builtins/raise.h"
#include "core/spirv/reader.h"

// An instruction that says something about an id: a decoration, an entry point or an execution mode.
typedef struct Note {
    const SpirvInstruction *instruction;
    struct Note *next;
} Note;

typedef struct Slot {
    LlType *type;
    LlValue *value;
    const LlGlobal *owner; // the function that a local value belongs to
    const char *name;
    Note *notes;
    // A pointer into a builtin variable has no value. It is the variable's id, and an offset in bytes.
    uint32_t builtin;
    LlValue *offset;
} Slot;

typedef struct PendingPhi {
    LlValue *phi;
    LlBlock *block;
    const SpirvInstruction *instruction;
} PendingPhi;

typedef struct Lifter {
    LlModule *module;
    Arena *arena;
    const SpirvModule *spirv;
    const SpirvInstruction *at;
    Slot *slots; // by id
    BytesMap type_names;
    bool has_expressions; // constant ones that LLVM cannot hold

    LlBuilder b;
    VEC(PendingPhi) phis;
    Map edges;

    Map files;
    LlMeta *unit, *signature, *routine;
} Lifter;

KILN_PRINTF(2) _Noreturn void lift_reject(Lifter *l, const char *format, ...);
Slot *lift_slot(Lifter *l, uint32_t id);
uint32_t lift_word(Lifter *l, uint32_t index); // of the instruction at hand
LlValue *lift_operand(Lifter *l, uint32_t index);
const SpirvInstruction *lift_decoration(Lifter *l, uint32_t id, SpvDecoration decoration);
uint32_t lift_decoration_word(Lifter *l, uint32_t id, SpvDecoration decoration, uint32_t otherwise);
uint8_t lift_alignment(Lifter *l, uint32_t id);
LlType *lift_variable_content(Lifter *l);
LlValue *lift_variable_initializer(Lifter *l); // or NULL
void lift_move_to(Lifter *l, const SpirvInstruction *instruction);

// ---- types.c ----
LlType *lift_type(Lifter *l, uint32_t id);
uint32_t lift_address_space(Lifter *l, uint32_t storage_class);

// ---- constants.c ----
LlValue *lift_value(Lifter *l, uint32_t id);
SpirvInstruction lift_inner_operation(Lifter *l); // of an OpSpecConstantOp, as an instruction
uint64_t lift_number(Lifter *l, uint32_t id);
bool lift_is_llvm_expression(const LlValue *constant); // of a kind that every LLVM still has
void lift_check_specializations(Lifter *l);

// ---- operations.c ----
// What the instruction at hand computes, or NULL if a builtin must. It may be a constant expression.
LlValue *lift_operation(Lifter *l, LlType *type);
bool lift_is_address(SpvOp op);
uint32_t lift_base_index(SpvOp op); // which operand of such an instruction is the pointer
LlValue *lift_address(Lifter *l, LlBuilder *b, LlValue *base);
LlValue *lift_builtin(Lifter *l, LlType *type);

// ---- functions.c ----
// Reads from the instruction at hand, an OpFunction, to its end.
void lift_function(Lifter *l, LlGlobal *function);

bool lift_follows_builtin(Lifter *l);

// ---- metadata.c ----
void lift_kernel_metadata(Lifter *l, LlGlobal *kernel, uint32_t id);
void lift_module_metadata(Lifter *l);
LlAttachment *lift_location(Lifter *l, uint32_t file, uint32_t line, uint32_t column);

#endif
