// Makes instructions. It folds as it goes, so what comes back may be a constant or an older value.

#ifndef KILN_IR_BUILDER_H
#define KILN_IR_BUILDER_H

#include "core/ir/ir.h"

typedef struct IrBuilder {
    IrModule *module;
    IrRef block;  // with IR_NONE, only constants can be made, and anything else comes back as IR_NONE
    IrRef before; // IR_NONE appends
    Loc loc;      // of what is made
} IrBuilder;

void ir_insert_at_end(IrBuilder *b, IrRef block);
void ir_insert_at_start(IrBuilder *b, IrRef block); // after its parameters
void ir_insert_before(IrBuilder *b, IrRef ref);     // these two also take its loc
void ir_insert_after(IrBuilder *b, IrRef ref);      // and after its results
bool ir_block_is_ended(const IrModule *module, IrRef block);

IrRef ir_build(IrBuilder *b, IrOp op, const IrType *type, const IrRef *operands, uint32_t count);

// These take the op, type, flags, bits and operands of a pattern. The second never folds.
IrRef ir_build_like(IrBuilder *b, const IrInst *pattern);
IrRef ir_emit(IrBuilder *b, const IrInst *pattern);

// A simpler value that is exactly the pattern's, or IR_NONE. Its operands must not be aliases.
IrRef ir_fold(IrBuilder *b, const IrInst *pattern);

void ir_move(IrBuilder *b, IrRef ref); // from wherever it is to the builder's place

#define IR_BUILD(b, op, type, ...)                                                                           \
    ir_build(b, op, type, (const IrRef[]){__VA_ARGS__}, sizeof((const IrRef[]){__VA_ARGS__}) / sizeof(IrRef))

// These work out the result's type.
IrRef ir_unary(IrBuilder *b, IrOp op, IrRef value);
IrRef ir_binary(IrBuilder *b, IrOp op, IrRef left, IrRef right);
IrRef ir_select(IrBuilder *b, IrRef condition, IrRef if_true, IrRef if_false);
IrRef ir_convert(IrBuilder *b, IrRef value, Scalar scalar);
IrRef ir_splat(IrBuilder *b, IrRef scalar, uint32_t width);
IrRef ir_swizzle(IrBuilder *b, IrRef scalar_or_vector, const uint8_t *components, uint32_t count);
IrRef ir_shuffle(IrBuilder *b, IrRef left, IrRef right, const uint8_t *components, uint32_t count);
IrRef ir_extract(IrBuilder *b, IrRef composite, uint32_t index);
IrRef ir_extract_at(IrBuilder *b, IrRef composite, IrRef index);
IrRef ir_insert(IrBuilder *b, IrRef composite, uint32_t index, IrRef member);
IrRef ir_local(IrBuilder *b, const IrType *content, const Name *name);
IrRef ir_load(IrBuilder *b, IrRef place);
void ir_store(IrBuilder *b, IrRef place, IrRef value);
IrRef ir_access(IrBuilder *b, IrRef place, uint32_t index);
IrRef ir_access_at(IrBuilder *b, IrRef place, IrRef index);
IrRef ir_call(IrBuilder *b, IrRef function, const IrRef *arguments, uint32_t count);

// A construct is made with empty blocks, and the builder stays after it.
IrRef ir_if(IrBuilder *b, IrRef condition);
IrRef ir_loop(IrBuilder *b);
IrRef ir_scope(IrBuilder *b);
IrRef ir_switch(IrBuilder *b, IrRef selector);
IrRef ir_switch_add_case(IrModule *module, IrRef construct, const IrRef *values, uint32_t count,
                         bool is_default);

uint32_t ir_block_count(const IrModule *module, IrRef ref); // 0 for a plain instruction
IrRef ir_block(const IrModule *module, IrRef construct, uint32_t index);
IrRef ir_add_block(IrModule *module, IrRef construct); // as its next operand
IrRef ir_add_parameter(IrModule *module, IrRef block, const IrType *type);
IrRef ir_add_result(IrModule *module, IrRef construct, const IrType *type);

// Ends the block with IR_EXIT, IR_CONTINUE, IR_REPEAT or IR_FALLTHROUGH.
IrRef ir_jump(IrBuilder *b, IrOp op, IrRef construct, const IrRef *values, uint32_t count);
void ir_return(IrBuilder *b, IrRef value);

#endif
