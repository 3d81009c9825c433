// Makes instructions and constructs, and works out their types.

#include "core/ir/builder.h"

#include "core/ir/tables.h"

void ir_insert_at_end(IrBuilder *b, IrRef block)
{
    b->block = block;
    b->before = IR_NONE;
}

static IrRef skip(const IrModule *module, IrRef ref, IrOp op)
{
    while (ref && ir_op(module, ref) == op)
        ref = ir_inst(module, ref)->next;
    return ref;
}

void ir_insert_at_start(IrBuilder *b, IrRef block)
{
    b->block = block;
    b->before = skip(b->module, ir_inst(b->module, block)->first, IR_PARAMETER);
}

void ir_insert_before(IrBuilder *b, IrRef ref)
{
    const IrInst *inst = ir_inst(b->module, ref);
    b->block = inst->parent;
    b->before = ref;
    b->loc = inst->loc;
}

void ir_insert_after(IrBuilder *b, IrRef ref)
{
    const IrInst *inst = ir_inst(b->module, ref);
    b->block = inst->parent;
    b->before = skip(b->module, inst->next, inst->op == IR_PARAMETER ? IR_PARAMETER : IR_RESULT);
    b->loc = inst->loc;
}

bool ir_block_is_ended(const IrModule *module, IrRef block)
{
    return ir_op_traits(ir_op(module, ir_inst(module, block)->last)) & IR_TRAIT_TERMINATOR;
}

// The builder's place survives the removal of the instruction that marks it.
static void place(IrBuilder *b, IrRef ref)
{
    while (b->before && !ir_inst(b->module, b->before)->parent)
        b->before = ir_inst(b->module, b->before)->next;
    ir_link(b->module, ref, b->block, b->before);
}

void ir_move(IrBuilder *b, IrRef ref)
{
    ir_remove(b->module, ref);
    place(b, ref);
}

// Outside a function, an operation on specialization constants is itself a constant.
static IrRef emit_constant(IrModule *module, const IrInst *pattern)
{
    for (uint32_t i = 0; i < pattern->count; i++)
        if (!pattern->operands[i])
            return IR_NONE;
    return ir_as_module_constant(module, ir_allocate(module, pattern));
}

IrRef ir_emit(IrBuilder *b, const IrInst *pattern)
{
    if (!b->block)
        return emit_constant(b->module, pattern);
    IrRef ref = ir_allocate(b->module, pattern);
    ir_inst(b->module, ref)->loc = b->loc;
    place(b, ref);
    return ref;
}

IrRef ir_build_like(IrBuilder *b, const IrInst *pattern)
{
    IrModule *module = b->module;
    IrInst resolved = *pattern;
    for (uint32_t i = 0; i < pattern->count; i++) {
        if (!b->block && !pattern->operands[i])
            return IR_NONE;
        if (ir_op(module, pattern->operands[i]) != IR_ALIAS)
            continue;
        if (resolved.operands == pattern->operands)
            resolved.operands = arena_copy(module->arena, pattern->operands, pattern->count * sizeof(IrRef));
        resolved.operands[i] = ir_resolve(module, pattern->operands[i]);
    }
    IrRef folded = ir_fold(b, &resolved);
    return folded ? folded : ir_emit(b, &resolved);
}

IrRef ir_build(IrBuilder *b, IrOp op, const IrType *type, const IrRef *operands, uint32_t count)
{
    return ir_build_like(b, &(IrInst){.op = op, .type = type, .operands = (IrRef *)operands, .count = count});
}

IrRef ir_unary(IrBuilder *b, IrOp op, IrRef value)
{
    IrModule *module = b->module;
    const IrType *type = ir_type_of(module, value);
    switch (op) {
    case IR_IS_NAN:
    case IR_IS_INFINITE: type = ir_type_with_scalar(module, type, SCALAR_BOOL); break;
    case IR_FREXP_EXPONENT: type = ir_type_with_scalar(module, type, SCALAR_I32); break;
    case IR_ANY:
    case IR_ALL:
    case IR_LENGTH:
    case IR_DETERMINANT: type = ir_type_scalar(module, type->scalar); break;
    case IR_TRANSPOSE: type = ir_type_matrix(module, type->scalar, type->element->count, type->count); break;
    case IR_ARRAY_LENGTH: type = ir_type_scalar(module, SCALAR_U32); break;
    case IR_DEREFERENCE: type = ir_type_place(module, type->element); break;
    default: break;
    }
    return IR_BUILD(b, op, type, value);
}

static const IrType *product_type(IrModule *module, const IrType *left, const IrType *right)
{
    if (left->kind != IR_TYPE_MATRIX)
        return right->element;
    if (right->kind != IR_TYPE_MATRIX)
        return ir_type_vector(module, left->scalar, left->count);
    return ir_type_matrix(module, left->scalar, left->count, right->element->count);
}

IrRef ir_binary(IrBuilder *b, IrOp op, IrRef left, IrRef right)
{
    const IrType *type = ir_type_of(b->module, left);
    if (op >= IR_EQUAL && op <= IR_GREATER_EQUAL)
        type = ir_type_with_scalar(b->module, type, SCALAR_BOOL);
    else if (op == IR_DOT || op == IR_DISTANCE)
        type = ir_type_scalar(b->module, type->scalar);
    else if (op == IR_MATRIX_MULTIPLY)
        type = product_type(b->module, type, ir_type_of(b->module, right));
    return IR_BUILD(b, op, type, left, right);
}

IrRef ir_select(IrBuilder *b, IrRef condition, IrRef if_true, IrRef if_false)
{
    return IR_BUILD(b, IR_SELECT, ir_type_of(b->module, if_true), condition, if_true, if_false);
}

IrRef ir_convert(IrBuilder *b, IrRef value, Scalar scalar)
{
    const IrType *type = ir_type_with_scalar(b->module, ir_type_of(b->module, value), scalar);
    if (type->kind != IR_TYPE_MATRIX || type == ir_type_of(b->module, value))
        return IR_BUILD(b, IR_CONVERT, type, value);
    IrRef rows[4];
    for (uint32_t i = 0; i < type->count; i++)
        rows[i] = ir_convert(b, ir_extract(b, value, i), scalar);
    return ir_build(b, IR_CONSTRUCT, type, rows, type->count);
}

IrRef ir_splat(IrBuilder *b, IrRef scalar, uint32_t width)
{
    const IrType *type = ir_type_vector(b->module, ir_type_of(b->module, scalar)->scalar, width);
    return ir_build(b, IR_CONSTRUCT, type, (IrRef[]){scalar, scalar, scalar, scalar}, width);
}

IrRef ir_swizzle(IrBuilder *b, IrRef scalar_or_vector, const uint8_t *components, uint32_t count)
{
    if (ir_type_of(b->module, scalar_or_vector)->kind != IR_TYPE_VECTOR)
        return ir_splat(b, scalar_or_vector, count);
    if (count == 1)
        return ir_extract(b, scalar_or_vector, components[0]);
    return ir_shuffle(b, scalar_or_vector, scalar_or_vector, components, count);
}

IrRef ir_shuffle(IrBuilder *b, IrRef left, IrRef right, const uint8_t *components, uint32_t count)
{
    IrRef operands[] = {left, right};
    IrInst pattern = {.op = IR_SHUFFLE, .operands = operands, .count = 2};
    pattern.type = ir_type_vector(b->module, ir_type_of(b->module, left)->scalar, count);
    for (uint32_t i = 0; i < count; i++)
        pattern.bits |= (uint64_t)components[i] << 8 * i;
    return ir_build_like(b, &pattern);
}

static const IrType *indexed_type(IrModule *module, const IrType *composite, IrRef index)
{
    uint64_t field = composite->kind == IR_TYPE_STRUCT ? ir_inst(module, ir_resolve(module, index))->bits : 0;
    return ir_type_member(module, composite, (uint32_t)field);
}

IrRef ir_extract(IrBuilder *b, IrRef composite, uint32_t index)
{
    return ir_extract_at(b, composite, ir_uint(b->module, index));
}

IrRef ir_extract_at(IrBuilder *b, IrRef composite, IrRef index)
{
    if (!composite && !b->block)
        return IR_NONE;
    const IrType *type = indexed_type(b->module, ir_type_of(b->module, composite), index);
    return IR_BUILD(b, IR_EXTRACT, type, composite, index);
}

IrRef ir_insert(IrBuilder *b, IrRef composite, uint32_t index, IrRef member)
{
    return IR_BUILD(b, IR_INSERT, ir_type_of(b->module, composite), composite, ir_uint(b->module, index),
                    member);
}

IrRef ir_local(IrBuilder *b, const IrType *content, const Name *name)
{
    return ir_emit(b, &(IrInst){.op = IR_LOCAL, .type = ir_type_place(b->module, content), .name = name});
}

static const IrType *content_type(IrBuilder *b, IrRef place)
{
    const IrType *type = ir_type_of(b->module, place);
    if (type->kind != IR_TYPE_PLACE)
        report_internal(b->module->compile, b->loc, "'%s' is used as a place",
                        ir_op_name(ir_op(b->module, place)));
    return type->element;
}

IrRef ir_load(IrBuilder *b, IrRef place)
{
    return IR_BUILD(b, IR_LOAD, content_type(b, place), place);
}

void ir_store(IrBuilder *b, IrRef place, IrRef value)
{
    IR_BUILD(b, IR_STORE, NULL, place, value);
}

IrRef ir_access(IrBuilder *b, IrRef place, uint32_t index)
{
    return ir_access_at(b, place, ir_uint(b->module, index));
}

IrRef ir_access_at(IrBuilder *b, IrRef place, IrRef index)
{
    const IrType *member = indexed_type(b->module, content_type(b, place), index);
    return IR_BUILD(b, IR_ACCESS, ir_type_place(b->module, member), place, index);
}

static IrRef emit_with_head(IrBuilder *b, IrOp op, const IrType *type, IrRef head, const IrRef *rest,
                            uint32_t count)
{
    IrRef ref = ir_emit(b, &(IrInst){.op = op, .type = type, .operands = &head, .count = 1});
    for (uint32_t i = 0; i < count; i++)
        ir_add_operand(b->module, ref, rest[i]);
    return ref;
}

IrRef ir_call(IrBuilder *b, IrRef function, const IrRef *arguments, uint32_t count)
{
    return emit_with_head(b, IR_CALL, ir_inst(b->module, function)->function->result, function, arguments,
                          count);
}

IrRef ir_add_block(IrModule *module, IrRef construct)
{
    IrRef block = ir_allocate(module, &(IrInst){.op = IR_BLOCK});
    ir_inst(module, block)->parent = construct;
    ir_add_operand(module, construct, block);
    return block;
}

IrRef ir_if(IrBuilder *b, IrRef condition)
{
    IrRef construct = emit_with_head(b, IR_IF, NULL, condition, NULL, 0);
    ir_add_block(b->module, construct);
    ir_add_block(b->module, construct);
    return construct;
}

IrRef ir_loop(IrBuilder *b)
{
    IrRef construct = ir_emit(b, &(IrInst){.op = IR_LOOP});
    ir_add_block(b->module, construct);
    ir_add_block(b->module, construct);
    return construct;
}

IrRef ir_scope(IrBuilder *b)
{
    IrRef construct = ir_emit(b, &(IrInst){.op = IR_SCOPE});
    ir_add_block(b->module, construct);
    return construct;
}

IrRef ir_switch(IrBuilder *b, IrRef selector)
{
    return emit_with_head(b, IR_SWITCH, NULL, selector, NULL, 0);
}

IrRef ir_switch_add_case(IrModule *module, IrRef construct, const IrRef *values, uint32_t count,
                         bool is_default)
{
    IrInst *inst = ir_inst(module, construct);
    IrRef block = ir_add_block(module, construct);
    for (uint32_t i = inst->count - 1; i > inst->bits + 1; i--)
        inst->operands[i] = inst->operands[i - 1];
    inst->operands[++inst->bits] = block;
    for (uint32_t i = 0; i < count; i++)
        ir_add_operand(module, block, values[i]);
    ir_inst(module, block)->flags = is_default ? IR_FLAG_DEFAULT : 0;
    return block;
}

uint32_t ir_block_count(const IrModule *module, IrRef ref)
{
    switch (ir_op(module, ref)) {
    case IR_IF:
    case IR_LOOP: return 2;
    case IR_SCOPE: return 1;
    case IR_SWITCH: return (uint32_t)ir_inst(module, ref)->bits;
    default: return 0;
    }
}

IrRef ir_block(const IrModule *module, IrRef construct, uint32_t index)
{
    const IrInst *inst = ir_inst(module, construct);
    return inst->operands[index + (inst->op == IR_IF || inst->op == IR_SWITCH)];
}

IrRef ir_add_parameter(IrModule *module, IrRef block, const IrType *type)
{
    IrBuilder b = {.module = module, .block = block};
    if (ir_op(module, ir_inst(module, block)->last) != IR_PARAMETER)
        ir_insert_at_start(&b, block);
    return ir_emit(&b, &(IrInst){.op = IR_PARAMETER, .type = type});
}

IrRef ir_add_result(IrModule *module, IrRef construct, const IrType *type)
{
    IrBuilder b = {.module = module};
    ir_insert_after(&b, construct);
    return ir_emit(&b, &(IrInst){.op = IR_RESULT, .type = type});
}

IrRef ir_jump(IrBuilder *b, IrOp op, IrRef construct, const IrRef *values, uint32_t count)
{
    return emit_with_head(b, op, NULL, construct, values, count);
}

void ir_return(IrBuilder *b, IrRef value)
{
    ir_emit(b, &(IrInst){.op = IR_RETURN, .operands = &value, .count = value != IR_NONE});
}
