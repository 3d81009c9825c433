// Folds operations whose operands are all constants. What is built here folds in turn.

#include "core/ir/evaluate.h"
#include "core/ir/fold.h"

static uint64_t component_bits(const IrModule *module, IrRef constant, uint32_t index)
{
    const IrInst *inst = ir_inst(module, constant);
    return inst->op == IR_COMPOSITE ? ir_inst(module, inst->operands[index])->bits : inst->bits;
}

static IrRef from_components(IrModule *module, const IrType *type, const uint64_t bits[4])
{
    if (type->kind == IR_TYPE_SCALAR)
        return ir_constant(module, type, bits[0]);
    IrRef members[4];
    for (uint32_t i = 0; i < type->count; i++)
        members[i] = ir_constant(module, type->element, bits[i]);
    return ir_intern(module,
                     &(IrInst){.op = IR_COMPOSITE, .type = type, .operands = members, .count = type->count});
}

static bool is_flat(const IrType *type)
{
    return type->kind == IR_TYPE_SCALAR || type->kind == IR_TYPE_VECTOR;
}

static IrRef fold_each(IrModule *module, const IrInst *pattern)
{
    if (!is_flat(pattern->type) || pattern->count > 3)
        return IR_NONE;
    uint32_t width = ir_type_width(pattern->type);
    for (uint32_t i = 0; i < pattern->count; i++) {
        const IrType *type = ir_type_of(module, pattern->operands[i]);
        if (!is_flat(type) || ir_type_width(type) != width)
            return IR_NONE;
    }
    Scalar from = ir_type_of(module, pattern->operands[0])->scalar;
    uint64_t results[4] = {0};
    for (uint32_t component = 0; component < width; component++) {
        uint64_t operands[3] = {0};
        for (uint32_t i = 0; i < pattern->count; i++)
            operands[i] = component_bits(module, pattern->operands[i], component);
        if (!evaluate_scalar(pattern->op, from, pattern->type->scalar, operands, &results[component]))
            return IR_NONE;
    }
    return from_components(module, pattern->type, results);
}

static IrRef fold_bitcast(IrModule *module, const IrType *to, IrRef value)
{
    const IrType *from = ir_type_of(module, value);
    if (!is_flat(from) || !is_flat(to))
        return IR_NONE;
    uint32_t from_size = scalar_bits(from->scalar) / 8;
    uint32_t to_size = scalar_bits(to->scalar) / 8;
    if (from_size * ir_type_width(from) != to_size * ir_type_width(to))
        return IR_NONE;
    uint64_t results[4] = {0};
    for (uint32_t at = 0; at < to_size * ir_type_width(to); at++) {
        uint64_t byte = component_bits(module, value, at / from_size) >> at % from_size * 8 & 0xFF;
        results[at / to_size] |= byte << at % to_size * 8;
    }
    return from_components(module, to, results);
}

static IrRef reduce(IrBuilder *b, IrOp op, IrRef vector)
{
    const IrType *type = ir_type_of(b->module, vector);
    if (type->kind != IR_TYPE_VECTOR)
        return vector;
    IrRef total = ir_extract(b, vector, 0);
    for (uint32_t i = 1; i < type->count; i++)
        total = ir_binary(b, op, total, ir_extract(b, vector, i));
    return total;
}

static IrRef dot(IrBuilder *b, IrRef left, IrRef right)
{
    return reduce(b, IR_ADD, ir_binary(b, IR_MULTIPLY, left, right));
}

static IrRef length(IrBuilder *b, IrRef vector)
{
    return ir_unary(b, IR_SQRT, dot(b, vector, vector));
}

static IrRef normalize(IrBuilder *b, IrRef vector)
{
    IrRef size = length(b, vector);
    if (!size || ir_is_number(b->module, size, 0))
        return IR_NONE;
    return ir_binary(b, IR_DIVIDE, vector, ir_splat(b, size, ir_type_width(ir_type_of(b->module, vector))));
}

static IrRef cross(IrBuilder *b, IrRef left, IrRef right)
{
    static const uint8_t yzx[] = {1, 2, 0};
    static const uint8_t zxy[] = {2, 0, 1};
    IrRef plus = ir_binary(b, IR_MULTIPLY, ir_swizzle(b, left, yzx, 3), ir_swizzle(b, right, zxy, 3));
    IrRef minus = ir_binary(b, IR_MULTIPLY, ir_swizzle(b, left, zxy, 3), ir_swizzle(b, right, yzx, 3));
    return ir_binary(b, IR_SUBTRACT, plus, minus);
}

static IrRef column(IrBuilder *b, IrRef matrix, uint32_t index)
{
    const IrType *type = ir_type_of(b->module, matrix);
    IrRef members[4];
    for (uint32_t row = 0; row < type->count; row++)
        members[row] = ir_extract(b, ir_extract(b, matrix, row), index);
    return ir_build(b, IR_CONSTRUCT, ir_type_vector(b->module, type->scalar, type->count), members,
                    type->count);
}

static IrRef transpose(IrBuilder *b, const IrType *type, IrRef matrix)
{
    IrRef rows[4];
    for (uint32_t i = 0; i < type->count; i++)
        rows[i] = column(b, matrix, i);
    return ir_build(b, IR_CONSTRUCT, type, rows, type->count);
}

static IrRef multiply_matrices(IrBuilder *b, const IrType *type, IrRef left, IrRef right)
{
    IrRef members[4];
    for (uint32_t i = 0; i < type->count; i++) {
        if (type->kind == IR_TYPE_MATRIX)
            members[i] = multiply_matrices(b, type->element, ir_extract(b, left, i), right);
        else if (ir_type_of(b->module, left)->kind == IR_TYPE_MATRIX)
            members[i] = dot(b, ir_extract(b, left, i), right);
        else
            members[i] = dot(b, left, column(b, right, i));
    }
    return ir_build(b, IR_CONSTRUCT, type, members, type->count);
}

static IrRef select_components(IrBuilder *b, const IrInst *pattern)
{
    uint64_t bits[4] = {0};
    for (uint32_t i = 0; i < pattern->type->count; i++) {
        bool condition = component_bits(b->module, pattern->operands[0], i);
        bits[i] = component_bits(b->module, pattern->operands[condition ? 1 : 2], i);
    }
    return from_components(b->module, pattern->type, bits);
}

IrRef fold_constants(IrBuilder *b, const IrInst *pattern)
{
    IrModule *module = b->module;
    IrBuilder constants = {.module = module};
    b = &constants;
    if (ir_op_traits(pattern->op) & IR_TRAIT_EACH)
        return fold_each(module, pattern);

    const IrType *halves = ir_type_vector(module, SCALAR_F16, 2);
    IrRef x = pattern->operands[0];
    IrRef y = pattern->count > 1 ? pattern->operands[1] : IR_NONE;
    switch (pattern->op) {
    case IR_BITCAST: return fold_bitcast(module, pattern->type, x);
    case IR_SELECT: return ir_op(module, x) == IR_COMPOSITE ? select_components(b, pattern) : IR_NONE;
    case IR_ANY: return reduce(b, IR_OR, x);
    case IR_ALL: return reduce(b, IR_AND, x);
    case IR_DOT: return dot(b, x, y);
    case IR_CROSS: return cross(b, x, y);
    case IR_LENGTH: return length(b, x);
    case IR_DISTANCE: return length(b, ir_binary(b, IR_SUBTRACT, x, y));
    case IR_NORMALIZE: return normalize(b, x);
    case IR_MATRIX_MULTIPLY: return multiply_matrices(b, pattern->type, x, y);
    case IR_TRANSPOSE: return transpose(b, pattern->type, x);
    case IR_PACK_HALF2: return fold_bitcast(module, pattern->type, ir_convert(b, x, SCALAR_F16));
    case IR_UNPACK_HALF2: return ir_convert(b, fold_bitcast(module, halves, x), SCALAR_F32);
    case IR_NON_UNIFORM:
    case IR_DETACH: return x;
    default: return IR_NONE;
    }
}
