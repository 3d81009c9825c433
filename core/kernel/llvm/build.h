// Making and replacing instructions.

#ifndef KILN_KERNEL_LLVM_BUILD_H
#define KILN_KERNEL_LLVM_BUILD_H

#include "core/kernel/llvm/module.h"

typedef struct LlBuilder {
    LlModule *module;
    LlGlobal *function;
    LlBlock *block;         // without one, what is built is a constant expression
    LlValue *before;        // NULL for the block's end
    LlAttachment *location; // given to each new instruction
} LlBuilder;

// The array and its length, as two arguments.
#define LL_LIST(...)                                                                                         \
    (LlValue *[]){__VA_ARGS__}, (uint32_t)(sizeof((LlValue *[]){__VA_ARGS__}) / sizeof(LlValue *))

void ll_insert(LlBlock *block, LlValue *before, LlValue *instruction);
void ll_remove(LlBlock *block, LlValue *instruction);
LlBuilder ll_at_entry(const LlBuilder *b);

// Calls `rewrite` on each instruction, with the builder placed before it. It returns NULL to keep the
// instruction, or the value that takes its place: any value, for one without a result. What it
// builds is not visited.
typedef LlValue *LlRewrite(LlBuilder *b, LlValue *instruction, void *context);
void ll_rewrite(LlModule *module, LlGlobal *function, LlRewrite *rewrite, void *context);
// Points every operand at what replaced it.
void ll_apply_replacements(LlGlobal *function);

// For the readers: a copy of `shape` with these operands and the type that they imply, in no block.
LlValue *ll_from_shape(LlModule *module, const LlValue *shape, LlValue *const *operands, uint32_t count);

// Without a type, the operands decide it.
LlValue *ll_build(LlBuilder *b, LlOp op, LlType *type, LlValue *const *operands, uint32_t count);
LlValue *ll_binary(LlBuilder *b, LlOp op, LlValue *left, LlValue *right);
LlValue *ll_binary_number(LlBuilder *b, LlOp op, LlValue *left, uint64_t right);
LlValue *ll_compare(LlBuilder *b, LlPredicate predicate, LlValue *left, LlValue *right);
LlValue *ll_is_nonzero(LlBuilder *b, LlValue *value);
LlValue *ll_select(LlBuilder *b, LlValue *condition, LlValue *chosen, LlValue *otherwise);
LlValue *ll_cast(LlBuilder *b, LlOp op, LlValue *value, LlType *type); // nothing, to its own type
LlValue *ll_resize(LlBuilder *b, LlValue *integer, LlType *type, bool is_signed);
LlValue *ll_convert_pointer(LlBuilder *b, LlValue *pointer, LlType *type);
LlValue *ll_view(LlBuilder *b, LlValue *pointer, LlType *pointee);     // in the same address space
LlValue *ll_splat(LlBuilder *b, LlValue *scalar, const LlType *shape); // nothing, if it has the shape
LlValue *ll_extract(LlBuilder *b, LlValue *composite, uint32_t index);
LlValue *ll_inject(LlBuilder *b, LlValue *composite, LlValue *member, uint32_t index);
LlValue *ll_compose(LlBuilder *b, LlType *type, LlValue *const *members, uint32_t count);
LlValue *ll_shuffle(LlBuilder *b, LlValue *vector, uint32_t first,
                    uint32_t count); // lanes past it are undefined
LlValue *ll_address(LlBuilder *b, LlType *element, LlValue *const *operands, uint32_t count);
LlValue *ll_load(LlBuilder *b, LlType *type, LlValue *pointer);
LlValue *ll_store(LlBuilder *b, LlValue *value, LlValue *pointer);
LlValue *ll_local(LlBuilder *b, LlType *type); // an alloca, in the entry block
LlValue *ll_call(LlBuilder *b, LlGlobal *callee, LlValue *const *arguments, uint32_t count);
LlValue *ll_spirv(LlBuilder *b, uint32_t opcode, LlType *type, LlValue *const *operands, uint32_t count);

// The function of that name, declared if it is new. One that exists with another type gets a sibling.
LlGlobal *ll_declare(LlModule *module, const char *name, LlType *type);
// Calls a function whose parameters are those of the arguments.
LlValue *ll_call_named(LlBuilder *b, const char *name, LlType *result, LlValue *const *arguments,
                       uint32_t count);

LlValue *ll_strip_casts(LlValue *pointer);

#endif
