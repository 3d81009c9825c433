// Operators, `mul`, and the rows of the table of intrinsics.

#include "core/lower/context.h"

#include "core/prelude/prelude.h"

enum { MOST_OPERANDS = 9 }; // of an intrinsic

static bool has_rows(const IrType *type)
{
    return type->kind == IR_TYPE_MATRIX || type->kind == IR_TYPE_ARRAY;
}

static Scalar scalar_of(const IrType *numeric)
{
    return numeric->kind == IR_TYPE_ARRAY ? numeric->element->scalar : numeric->scalar;
}

// The IR's operations take scalars and vectors. An operand that has no rows serves for each.
IrRef lower_by_row(Lowering *l, IrOp op, const IrType *type, const IrRef *operands, uint32_t count)
{
    if (!has_rows(type) || !has_rows(ir_type_of(l->module, operands[0])))
        return ir_build(&l->builder, op, type, operands, count);
    IrRef *rows = ARENA_ARRAY(l->arena, IrRef, type->count);
    for (uint32_t row = 0; row < type->count; row++) {
        IrRef parts[MOST_OPERANDS];
        for (uint32_t i = 0; i < count; i++)
            parts[i] = has_rows(ir_type_of(l->module, operands[i]))
                           ? ir_extract(&l->builder, operands[i], row)
                           : operands[i];
        bool is_same = op == IR_CONVERT && ir_type_of(l->module, parts[0]) == type->element;
        rows[row] = is_same ? parts[0] : ir_build(&l->builder, op, type->element, parts, count);
    }
    return ir_build(&l->builder, IR_CONSTRUCT, type, rows, type->count);
}

static IrRef pointer_operation(Lowering *l, IrOp op, IrRef left, IrRef right, const IrType *type)
{
    IrBuilder *b = &l->builder;
    if (type->kind == IR_TYPE_ADDRESS) {
        bool is_swapped = ir_type_of(l->module, left) != type;
        IrRef offset = is_swapped ? left : right;
        if (op == IR_SUBTRACT) {
            bool is_wide = scalar_bits(ir_type_of(l->module, offset)->scalar) == 64;
            offset = ir_unary(b, IR_NEGATE, ir_convert(b, offset, is_wide ? SCALAR_I64 : SCALAR_I32));
        }
        return IR_BUILD(b, IR_ADDRESS_OFFSET, type, is_swapped ? right : left, offset);
    }
    const IrType *number = ir_type_scalar(l->module, SCALAR_U64);
    left = IR_BUILD(b, IR_BITCAST, number, left);
    return ir_binary(b, op, left, IR_BUILD(b, IR_BITCAST, number, right));
}

static IrRef widen_bools(Lowering *l, IrRef bools)
{
    const IrType *type = ir_type_with_scalar(l->module, ir_type_of(l->module, bools), SCALAR_U32);
    return lower_by_row(l, IR_CONVERT, type, &bools, 1);
}

IrRef lower_binary(Lowering *l, Operator operator_, IrRef left, IrRef right, const IrType *type)
{
    static const uint16_t ops[] = {
        [OPERATOR_ADD] = IR_ADD,
        [OPERATOR_SUBTRACT] = IR_SUBTRACT,
        [OPERATOR_MULTIPLY] = IR_MULTIPLY,
        [OPERATOR_DIVIDE] = IR_DIVIDE,
        [OPERATOR_REMAINDER] = IR_REMAINDER,
        [OPERATOR_BIT_AND] = IR_AND,
        [OPERATOR_BIT_OR] = IR_OR,
        [OPERATOR_BIT_XOR] = IR_XOR,
        [OPERATOR_SHIFT_LEFT] = IR_SHIFT_LEFT,
        [OPERATOR_SHIFT_RIGHT] = IR_SHIFT_RIGHT,
        [OPERATOR_EQUAL] = IR_EQUAL,
        [OPERATOR_NOT_EQUAL] = IR_NOT_EQUAL,
        [OPERATOR_LESS] = IR_LESS,
        [OPERATOR_LESS_EQUAL] = IR_LESS_EQUAL,
        [OPERATOR_GREATER] = IR_GREATER,
        [OPERATOR_GREATER_EQUAL] = IR_GREATER_EQUAL,
        [OPERATOR_AND] = IR_AND,
        [OPERATOR_OR] = IR_OR,
    };
    IrOp op = (IrOp)ops[operator_];
    const IrType *left_type = ir_type_of(l->module, left), *right_type = ir_type_of(l->module, right);
    if (left_type->kind == IR_TYPE_ADDRESS || right_type->kind == IR_TYPE_ADDRESS)
        return pointer_operation(l, op, left, right, type);

    bool takes_bools = op == IR_AND || op == IR_OR || op == IR_XOR || op == IR_EQUAL || op == IR_NOT_EQUAL;
    if (scalar_of(left_type) != SCALAR_BOOL || takes_bools)
        return lower_by_row(l, op, type, (IrRef[]){left, right}, 2);

    left = widen_bools(l, left);
    right = widen_bools(l, right);
    if (operator_ >= OPERATOR_LESS)
        return lower_by_row(l, op, type, (IrRef[]){left, right}, 2);
    IrRef number = lower_by_row(l, op, ir_type_of(l->module, left), (IrRef[]){left, right}, 2);
    return lower_by_row(l, IR_CONVERT, type, &number, 1);
}

static IrRef multiply_components(Lowering *l, IrRef left, Shape rows, IrRef right, Shape columns,
                                 const IrType *type)
{
    const IrType *scalar = lower_type(l, rows.element);
    IrRef results[16];
    for (uint32_t i = 0; i < rows.rows * columns.columns; i++) {
        for (uint32_t k = 0; k < rows.columns; k++) {
            IrRef a = lower_component(l, left, rows, i / columns.columns, k);
            IrRef b = lower_component(l, right, columns, k, i % columns.columns);
            IrRef product = lower_binary(l, OPERATOR_MULTIPLY, a, b, scalar);
            results[i] = k ? lower_binary(l, OPERATOR_ADD, results[i], product, scalar) : product;
        }
    }
    return lower_from_components(l, results, type);
}

IrRef lower_mul(Lowering *l, Value left, Value right, const Type *type)
{
    const IrType *result = lower_type(l, type);
    if (left.type->kind == TYPE_SCALAR || right.type->kind == TYPE_SCALAR) {
        IrRef factor = lower_convert(l, left, type);
        return lower_binary(l, OPERATOR_MULTIPLY, factor, lower_convert(l, right, type), result);
    }
    Shape rows = lower_shape(l, left.type), columns = lower_shape(l, right.type);
    if (right.type->kind == TYPE_VECTOR)
        columns = (Shape){columns.columns, 1, columns.element};
    bool is_native = scalar_is_float(scalar_of(result)) && rows.columns > 1 && rows.columns <= 4;
    if (is_native && result->kind == IR_TYPE_SCALAR)
        return IR_BUILD(&l->builder, IR_DOT, result, left.ref, right.ref);
    if (is_native)
        return IR_BUILD(&l->builder, IR_MATRIX_MULTIPLY, result, left.ref, right.ref);
    return multiply_components(l, left.ref, rows, right.ref, columns, result);
}

// Vectors of one component and matrices of one row or column have lost their shape in the IR, and its
// operations on vectors and matrices do not take them. IR_NONE if the operation is not one of those.
static IrRef degenerate_operation(Lowering *l, IrOp op, const IrRef *operands)
{
    IrBuilder *b = &l->builder;
    IrTypeKind kind = ir_type_of(l->module, operands[0])->kind;
    if (op == IR_TRANSPOSE && kind != IR_TYPE_MATRIX)
        return operands[0];
    if (kind != IR_TYPE_SCALAR)
        return IR_NONE;
    switch (op) {
    case IR_ANY:
    case IR_ALL:
    case IR_DETERMINANT: return operands[0];
    case IR_DOT: return ir_binary(b, IR_MULTIPLY, operands[0], operands[1]);
    case IR_LENGTH: return ir_unary(b, IR_ABS, operands[0]);
    case IR_DISTANCE: return ir_unary(b, IR_ABS, ir_binary(b, IR_SUBTRACT, operands[0], operands[1]));
    case IR_NORMALIZE: return ir_unary(b, IR_SIGN, operands[0]);
    default: return IR_NONE;
    }
}

IrRef lower_instruction(Lowering *l, IrOp op, const IrType *type, const IrRef *operands, uint32_t count)
{
    IrRef simpler = count && operands[0] ? degenerate_operation(l, op, operands) : IR_NONE;
    if (simpler)
        return simpler;
    if (ir_op_traits(op) & IR_TRAIT_EACH)
        return lower_by_row(l, op, type, operands, count);
    return ir_build(&l->builder, op, type, operands, count);
}

static IrRef apply_intrinsic(Lowering *l, const Intrinsic *intrinsic, const Type *subject, Place *arguments,
                             uint32_t count, const Type *type)
{
    if (!intrinsic->op) {
        Call call = {.callee = check_intrinsic_function(l->checker, intrinsic, subject),
                     .arguments = arguments,
                     .count = count};
        lower_stop_on_error(l);
        Place result = lower_direct_call(l, &call);
        return lower_convert(l, place_read(l, &result), type);
    }
    IrRef operands[MOST_OPERANDS];
    for (uint32_t i = 0; i < count; i++) {
        operands[i] = arguments[i].kind == PLACE_VALUE ? arguments[i].ref : place_address(l, &arguments[i]);
        if (!operands[i])
            lower_fail(l, 0, CODE_NOT_ADDRESSABLE, "'%s' needs a whole scalar in memory", intrinsic->name);
    }
    return lower_instruction(l, (IrOp)intrinsic->op, lower_type(l, type), operands, count);
}

static const Type *row_of(Lowering *l, const Type *type, const Type *subject)
{
    if (type->kind != subject->kind)
        return type;
    return type->kind == TYPE_VECTOR ? type->element
                                     : type_vector(l->checker, type->element, lower_count(l, type->columns));
}

static IrRef apply_to_rows(Lowering *l, const Intrinsic *intrinsic, const Type *subject,
                           const Place *arguments, uint32_t count, const Type *type)
{
    uint32_t row_count = lower_count(l, subject->count);
    IrRef *rows = ARENA_ARRAY(l->arena, IrRef, row_count);
    for (uint32_t row = 0; row < row_count; row++) {
        Place parts[MOST_OPERANDS];
        for (uint32_t i = 0; i < count; i++)
            parts[i] = arguments[i].type->kind == subject->kind
                           ? place_index(l, arguments[i], ir_uint(l->module, row))
                           : arguments[i];
        rows[row] = apply_intrinsic(l, intrinsic, row_of(l, subject, subject), parts, count,
                                    row_of(l, type, subject));
    }
    return type->kind == TYPE_VOID ? IR_NONE : lower_aggregate(l, rows, row_count, type);
}

IrRef lower_intrinsic(Lowering *l, const Expr *expr)
{
    const Intrinsic *intrinsic = expr->intrinsic;
    const Type *subject = lower_concrete(l, expr->subject), *type = lower_concrete(l, expr->type);
    Place arguments[MOST_OPERANDS];
    const char *letter = intrinsic->signature + 1;
    for (uint32_t i = 0; i < expr->count; i++, letter++) {
        const Expr *operand = expr->operands[i];
        bool is_place = *letter == '&' || *letter == '*';
        letter += is_place;
        arguments[i] = is_place ? lower_place(l, operand)
                                : place_of_value(lower_value(l, operand), lower_concrete(l, operand->type));
    }
    bool is_long_vector = subject->kind == TYPE_VECTOR && lower_type(l, subject)->kind == IR_TYPE_ARRAY;
    if (intrinsic->by_row && (subject->kind == TYPE_MATRIX || is_long_vector))
        return apply_to_rows(l, intrinsic, subject, arguments, expr->count, type);
    return apply_intrinsic(l, intrinsic, subject, arguments, expr->count, type);
}
