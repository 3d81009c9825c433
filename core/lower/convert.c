// Conversions, and values made from their parts.

#include "core/lower/context.h"

typedef VEC(Value) ValueVec;

// Hands out scalars and handles in order.
typedef struct Leaves {
    ValueVec values;
    uint32_t next;
    bool repeats; // there is one, and it fills everything
} Leaves;

IrRef lower_component(Lowering *l, IrRef numeric, Shape shape, uint32_t row, uint32_t column)
{
    if (shape.rows > 1)
        numeric = ir_extract(&l->builder, numeric, row);
    return shape.columns > 1 ? ir_extract(&l->builder, numeric, column) : numeric;
}

IrRef lower_from_components(Lowering *l, const IrRef *scalars, const IrType *numeric)
{
    if (numeric->kind == IR_TYPE_SCALAR)
        return scalars[0];
    if (numeric->kind != IR_TYPE_MATRIX)
        return ir_build(&l->builder, IR_CONSTRUCT, numeric, scalars, numeric->count);
    IrRef rows[4];
    for (uint32_t i = 0; i < numeric->count; i++)
        rows[i] = lower_from_components(l, scalars + (size_t)i * numeric->element->count, numeric->element);
    return ir_build(&l->builder, IR_CONSTRUCT, numeric, rows, numeric->count);
}

IrRef lower_splat(Lowering *l, IrRef scalar, const IrType *numeric)
{
    if (numeric->kind == IR_TYPE_SCALAR || numeric->kind == IR_TYPE_VECTOR)
        return ir_splat(&l->builder, ir_convert(&l->builder, scalar, numeric->scalar),
                        ir_type_width(numeric));
    IrRef row = lower_splat(l, scalar, numeric->element);
    IrRef *rows = ARENA_ARRAY(l->arena, IrRef, numeric->count);
    for (uint32_t i = 0; i < numeric->count; i++)
        rows[i] = row;
    return ir_build(&l->builder, IR_CONSTRUCT, numeric, rows, numeric->count);
}

static IrRef convert_numeric(Lowering *l, Value value, const Type *type)
{
    static const uint8_t leading[] = {0, 1, 2, 3};
    IrBuilder *b = &l->builder;
    const IrType *source = ir_type_of(l->module, value.ref), *result = lower_type(l, type);
    Shape from = lower_shape(l, value.type), to = lower_shape(l, type);
    Scalar scalar = lower_type(l, to.element)->scalar;
    if (source->kind == IR_TYPE_SCALAR)
        return lower_splat(l, value.ref, result);
    if (source->kind == IR_TYPE_VECTOR && result->kind <= IR_TYPE_VECTOR &&
        ir_type_width(result) <= source->count)
        return ir_convert(b, ir_swizzle(b, value.ref, leading, ir_type_width(result)), scalar);
    if (from.rows == to.rows && from.columns == to.columns)
        return lower_by_row(l, IR_CONVERT, result, &value.ref, 1);

    uint32_t count = to.rows * to.columns, available = from.rows * from.columns;
    bool by_position = value.type->kind == TYPE_MATRIX && type->kind == TYPE_MATRIX && count != available;
    IrRef *scalars = ARENA_ARRAY(l->arena, IrRef, count);
    for (uint32_t i = 0; i < count; i++) {
        uint32_t width = by_position ? to.columns : from.columns, row = i / width, column = i % width;
        scalars[i] = row < from.rows && column < from.columns
                         ? ir_convert(b, lower_component(l, value.ref, from, row, column), scalar)
                         : ir_zero(l->module, ir_type_scalar(l->module, scalar));
    }
    return lower_from_components(l, scalars, result);
}

// How many members an array or aggregate has. A handle has none to speak of.
static bool count_members(Lowering *l, const Type *type, uint32_t *count)
{
    if (type->kind == TYPE_ARRAY) {
        const IrType *array = lower_type(l, type);
        if (array->kind == IR_TYPE_ARRAY && array->count == 0)
            lower_fail(l, 0, CODE_UNSUPPORTED,
                       "'%s' cannot be copied element by element: its size is not known",
                       type_text(l->checker, type));
        *count = array->count;
        return true;
    }
    if (!lower_is_aggregate(type) || lower_handle_annotation(l, type))
        return false;
    *count = check_fields(l->checker, type)->count;
    return true;
}

static const Type *member_type(Lowering *l, const Type *type, uint32_t index)
{
    return type->kind == TYPE_ARRAY ? type->element : check_fields(l->checker, type)->items[index].type;
}

static Value member_value(Lowering *l, Value whole, uint32_t index)
{
    if (whole.type->kind == TYPE_ARRAY)
        return (Value){ir_extract(&l->builder, whole.ref, index), whole.type->element};
    Place field = place_field(l, place_of_value(whole.ref, whole.type), index);
    return place_read(l, &field);
}

static IrRef convert_address(Lowering *l, IrRef value, const IrType *result)
{
    IrBuilder *b = &l->builder;
    const IrType *source = ir_type_of(l->module, value);
    if (source->kind == IR_TYPE_SCALAR)
        value = ir_convert(b, value, SCALAR_U64);
    if (result->kind != IR_TYPE_SCALAR)
        return IR_BUILD(b, IR_BITCAST, result, value);
    return ir_convert(b, IR_BUILD(b, IR_BITCAST, ir_type_scalar(l->module, SCALAR_U64), value),
                      result->scalar);
}

static IrRef convert_members(Lowering *l, Value value, const Type *type)
{
    uint32_t count = 0, available = 0;
    if (!count_members(l, type, &count) || !count_members(l, value.type, &available) || available < count)
        lower_fail(l, 0, CODE_UNSUPPORTED, "converting '%s' to '%s' is not supported",
                   type_text(l->checker, value.type), type_text(l->checker, type));
    IrRef *members = ARENA_ARRAY(l->arena, IrRef, count);
    for (uint32_t i = 0; i < count; i++)
        members[i] = lower_convert(l, member_value(l, value, i), member_type(l, type, i));
    return lower_aggregate(l, members, count, type);
}

IrRef lower_convert(Lowering *l, Value value, const Type *type)
{
    if (value.type == type)
        return value.ref;
    if (type->kind == TYPE_VOID)
        return IR_NONE;
    const IrType *result = lower_type(l, type), *source = lower_type(l, value.type);
    if (result == source || (type->kind == TYPE_ARRAY && !type->count && result->element == source->element))
        return value.ref;
    if (lower_is_numeric(value.type) && lower_is_numeric(type))
        return convert_numeric(l, value, type);
    if (value.type->kind == TYPE_NONE)
        return ir_zero(l->module, result);
    if (type_is_existential(type))
        return type_is_existential(value.type) ? lower_retype_existential(l, value, type)
                                               : lower_wrap(l, value, type);
    if (type_is_existential(value.type))
        return lower_unwrap(l, value, type);
    if (result->kind == IR_TYPE_ADDRESS || source->kind == IR_TYPE_ADDRESS)
        return convert_address(l, value.ref, result);

    return convert_members(l, value, type);
}

static IrRef pack_fields(Lowering *l, const IrRef *members, uint32_t count, const Type *type)
{
    const IrType *result = lower_type(l, type);
    const FieldVec *fields = check_fields(l->checker, type);
    IrRef *packed = ARENA_ARRAY(l->arena, IrRef, result->count);
    for (uint32_t i = 0; i < result->count; i++)
        packed[i] = ir_zero(l->module, result->fields[i].type);
    for (uint32_t i = 0; i < count; i++) {
        FieldSlot slot = lower_field_slot(l, type, i);
        uint32_t width = fields->items[i].bit_width;
        if (slot.index != NO_SLOT)
            packed[slot.index] =
                width ? lower_insert_bits(l, packed[slot.index], slot.bit_offset, width, members[i])
                      : members[i];
    }
    return ir_build(&l->builder, IR_CONSTRUCT, result, packed, result->count);
}

IrRef lower_aggregate(Lowering *l, const IrRef *members, uint32_t count, const Type *type)
{
    const IrType *result = lower_type(l, type);
    if (count == 0)
        return ir_zero(l->module, result);
    if (lower_is_numeric(type) && ir_type_of(l->module, members[0]) == result)
        return members[0];
    if (map_get(&l->slots, MAP_KEY(type)))
        return pack_fields(l, members, count, type);
    if (result->count == 0)
        lower_fail(l, 0, CODE_UNSUPPORTED,
                   "an initializer list for '%s' is not supported: its size is not known",
                   type_text(l->checker, type));
    if (count >= result->count)
        return ir_build(&l->builder, IR_CONSTRUCT, result, members, result->count);

    IrRef *all = ARENA_ARRAY(l->arena, IrRef, result->count);
    for (uint32_t i = 0; i < result->count; i++)
        all[i] = i < count ? members[i] : ir_zero(l->module, ir_type_member(l->module, result, i));
    return ir_build(&l->builder, IR_CONSTRUCT, result, all, result->count);
}

static void gather_leaves(Lowering *l, Value value, ValueVec *leaves)
{
    uint32_t count = 0;
    if (lower_is_numeric(value.type)) {
        Shape shape = lower_shape(l, value.type);
        for (uint32_t i = 0; i < shape.rows * shape.columns; i++) {
            IrRef scalar = lower_component(l, value.ref, shape, i / shape.columns, i % shape.columns);
            VEC_PUSH(l->arena, leaves, (Value){scalar, shape.element});
        }
    } else if (count_members(l, value.type, &count)) {
        for (uint32_t i = 0; i < count; i++)
            gather_leaves(l, member_value(l, value, i), leaves);
    } else {
        VEC_PUSH(l->arena, leaves, value);
    }
}

static IrRef take_leaf(Lowering *l, Leaves *leaves, const Type *type)
{
    if (leaves->next >= leaves->values.count)
        return ir_zero(l->module, lower_type(l, type));
    Value leaf = leaves->values.items[leaves->next];
    leaves->next += !leaves->repeats;
    if (leaves->repeats && !lower_is_numeric(type))
        return ir_zero(l->module, lower_type(l, type));
    return lower_convert(l, leaf, type);
}

static IrRef assemble(Lowering *l, Leaves *leaves, const Type *type)
{
    uint32_t count = 0;
    if (lower_is_numeric(type)) {
        Shape shape = lower_shape(l, type);
        count = shape.rows * shape.columns;
        IrRef few[16];
        IrRef *scalars = count <= COUNT_OF(few) ? few : ARENA_ARRAY(l->arena, IrRef, count);
        for (uint32_t i = 0; i < count; i++)
            scalars[i] = take_leaf(l, leaves, shape.element);
        return lower_from_components(l, scalars, lower_type(l, type));
    }
    if (!count_members(l, type, &count))
        return take_leaf(l, leaves, type);
    IrRef *members = ARENA_ARRAY(l->arena, IrRef, count);
    for (uint32_t i = 0; i < count; i++)
        members[i] = i && leaves->repeats && type->kind == TYPE_ARRAY
                         ? members[0]
                         : assemble(l, leaves, member_type(l, type, i));
    return lower_aggregate(l, members, count, type);
}

// The commonest cases need not be taken apart: a vector of smaller ones, and a matrix of its rows.
static IrRef join_vectors(Lowering *l, const Value *operands, uint32_t count, const IrType *result)
{
    if (result->kind != IR_TYPE_VECTOR && result->kind != IR_TYPE_MATRIX)
        return IR_NONE;
    uint32_t total = 0;
    for (uint32_t i = 0; i < count; i++) {
        const IrType *type = ir_type_of(l->module, operands[i].ref);
        if (type->kind != IR_TYPE_SCALAR && type->kind != IR_TYPE_VECTOR)
            return IR_NONE;
        if (result->kind == IR_TYPE_MATRIX && ir_type_width(type) != result->element->count)
            return IR_NONE;
        total += result->kind == IR_TYPE_MATRIX ? 1 : ir_type_width(type);
    }
    if (total != result->count)
        return IR_NONE;
    IrRef parts[4];
    for (uint32_t i = 0; i < count; i++)
        parts[i] = ir_convert(&l->builder, operands[i].ref, result->scalar);
    return count == 1 ? parts[0] : ir_build(&l->builder, IR_CONSTRUCT, result, parts, count);
}

IrRef lower_flatten(Lowering *l, const Value *operands, uint32_t count, const Type *type)
{
    const IrType *result = lower_type(l, type);
    if (count == 1 && operands[0].type == type)
        return operands[0].ref;
    IrRef joined = join_vectors(l, operands, count, result);
    if (joined)
        return joined;

    Leaves leaves = {0};
    leaves.repeats = count == 1 && ir_type_of(l->module, operands[0].ref)->kind == IR_TYPE_SCALAR;
    if (leaves.repeats && operands[0].ref == ir_zero(l->module, ir_type_of(l->module, operands[0].ref)))
        return ir_zero(l->module, result);
    for (uint32_t i = 0; i < count; i++)
        gather_leaves(l, operands[i], &leaves.values);
    return assemble(l, &leaves, type);
}
