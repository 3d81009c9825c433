// Folding by identities that hold for every input, so they are safe on `precise` values too.

#include "core/ir/fold.h"

static bool is_all_ones(const IrModule *module, IrRef ref)
{
    const IrInst *inst = ir_inst(module, ref);
    if (inst->op == IR_CONSTANT) {
        Scalar scalar = inst->type->scalar;
        return inst->bits == (scalar == SCALAR_BOOL ? 1 : UINT64_MAX >> (64 - scalar_bits(scalar)));
    }
    for (uint32_t i = 0; inst->op == IR_COMPOSITE && i < inst->count; i++)
        if (!is_all_ones(module, inst->operands[i]))
            return false;
    return inst->op == IR_COMPOSITE;
}

// `x op y` for a constant y.
static IrRef fold_with_constant(IrBuilder *b, IrOp op, IrRef x, IrRef y)
{
    IrModule *module = b->module;
    Scalar scalar = ir_type_of(module, x)->scalar;
    bool exact = !scalar_is_float(scalar);
    bool zero = exact && ir_is_number(module, y, 0);
    bool one = ir_is_number(module, y, 1);
    switch (op) {
    case IR_ADD:
    case IR_SUBTRACT:
    case IR_XOR:
    case IR_SHIFT_LEFT:
    case IR_SHIFT_RIGHT: return zero ? x : IR_NONE;
    case IR_MULTIPLY: return one ? x : zero ? y : IR_NONE;
    case IR_DIVIDE: return one ? x : IR_NONE;
    case IR_AND: return zero ? y : is_all_ones(module, y) ? x : IR_NONE;
    case IR_OR: return zero ? x : is_all_ones(module, y) ? y : IR_NONE;
    case IR_EQUAL:
    case IR_NOT_EQUAL:
        if (scalar != SCALAR_BOOL || (!zero && !one))
            return IR_NONE;
        return one == (op == IR_EQUAL) ? x : ir_unary(b, IR_NOT, x);
    default: return IR_NONE;
    }
}

static IrRef fold_with_itself(IrModule *module, const IrInst *pattern, IrRef x)
{
    bool exact = !scalar_is_float(ir_type_of(module, x)->scalar);
    switch (pattern->op) {
    case IR_AND:
    case IR_OR:
    case IR_MIN:
    case IR_MAX: return x;
    case IR_SUBTRACT:
    case IR_XOR:
    case IR_NOT_EQUAL:
    case IR_LESS:
    case IR_GREATER: return exact ? ir_zero(module, pattern->type) : IR_NONE;
    case IR_EQUAL:
    case IR_LESS_EQUAL:
    case IR_GREATER_EQUAL: return exact ? ir_number(module, pattern->type, 1) : IR_NONE;
    default: return IR_NONE;
    }
}

static IrRef fold_binary(IrBuilder *b, const IrInst *pattern)
{
    IrRef x = pattern->operands[0];
    IrRef y = pattern->operands[1];
    if (x == y)
        return fold_with_itself(b->module, pattern, x);
    if (ir_is_constant(b->module, y))
        return fold_with_constant(b, pattern->op, x, y);
    if (ir_op_traits(pattern->op) & IR_TRAIT_COMMUTES && ir_is_constant(b->module, x))
        return fold_with_constant(b, pattern->op, y, x);
    return IR_NONE;
}

static IrRef fold_not(IrBuilder *b, IrRef value)
{
    static const uint8_t opposites[] = {IR_NOT_EQUAL, IR_EQUAL,      IR_GREATER_EQUAL,
                                        IR_GREATER,   IR_LESS_EQUAL, IR_LESS};
    IrOp op = ir_op(b->module, value);
    IrRef left = ir_operand(b->module, value, 0);
    if (op == IR_NOT)
        return left;
    if (op < IR_EQUAL || op > IR_GREATER_EQUAL)
        return IR_NONE;
    if (op > IR_NOT_EQUAL && scalar_is_float(ir_type_of(b->module, left)->scalar))
        return IR_NONE; // a NaN fails a comparison and its opposite
    return ir_binary(b, opposites[op - IR_EQUAL], left, ir_operand(b->module, value, 1));
}

static bool keeps_bits(const IrModule *module, IrOp op, const IrType *to, IrRef value)
{
    if (op != IR_CONVERT)
        return op == IR_BITCAST;
    Scalar from = ir_type_of(module, value)->scalar;
    return scalar_is_integer(from) && scalar_is_integer(to->scalar) &&
           scalar_bits(from) == scalar_bits(to->scalar);
}

static IrRef fold_cast(IrBuilder *b, const IrInst *pattern)
{
    IrModule *module = b->module;
    IrRef value = pattern->operands[0];
    const IrInst *inner = ir_inst(module, value);
    if (inner->type == pattern->type)
        return value;
    if (inner->op == IR_UNDEFINED)
        return ir_undefined(module, pattern->type);
    if (inner->op != IR_CONVERT && inner->op != IR_BITCAST)
        return IR_NONE;
    IrRef original = ir_operand(module, value, 0);
    const IrType *type = ir_type_of(module, original);
    if (keeps_bits(module, pattern->op, pattern->type, value) &&
        keeps_bits(module, inner->op, inner->type, original))
        return type == pattern->type ? original
               : ir_type_is_numeric(type) && ir_type_is_numeric(pattern->type)
                   ? IR_BUILD(b, IR_BITCAST, pattern->type, original)
                   : IR_NONE;
    if (pattern->op == IR_CONVERT && inner->op == IR_CONVERT && type->scalar == SCALAR_BOOL)
        return ir_convert(b, original, pattern->type->scalar);
    return IR_NONE;
}

static IrRef fold_select(IrBuilder *b, const IrInst *pattern)
{
    IrModule *module = b->module;
    IrRef condition = pattern->operands[0];
    IrRef if_true = pattern->operands[1];
    IrRef if_false = pattern->operands[2];
    if (if_true == if_false || ir_is_number(module, condition, 1) || ir_op(module, if_false) == IR_UNDEFINED)
        return if_true;
    if (ir_is_number(module, condition, 0) || ir_op(module, if_true) == IR_UNDEFINED)
        return if_false;
    if (ir_op(module, condition) == IR_NOT)
        return ir_select(b, ir_operand(module, condition, 0), if_false, if_true);
    if (pattern->type != ir_type_of(module, condition))
        return IR_NONE;
    if (if_false == condition || ir_is_number(module, if_false, 0))
        return ir_binary(b, IR_AND, condition, if_true);
    if (if_true == condition || ir_is_number(module, if_true, 1))
        return ir_binary(b, IR_OR, condition, if_false);
    if (ir_is_number(module, if_true, 0) && ir_is_number(module, if_false, 1))
        return ir_unary(b, IR_NOT, condition);
    return IR_NONE;
}

// A load from a constant table, at constant indices.
static IrRef constant_at(IrModule *module, IrRef place)
{
    const IrInst *inst = ir_inst(module, place);
    if (inst->op == IR_GLOBAL) {
        const IrGlobal *global = inst->global;
        bool fixed = global->is_constant && global->space == IR_SPACE_PRIVATE;
        return fixed && ir_is_constant(module, global->initializer) ? global->initializer : IR_NONE;
    }
    if (inst->op != IR_ACCESS || ir_op(module, ir_operand(module, place, 1)) != IR_CONSTANT)
        return IR_NONE;
    IrRef whole = constant_at(module, ir_operand(module, place, 0));
    return whole ? ir_extract_at(&(IrBuilder){.module = module}, whole, ir_operand(module, place, 1))
                 : IR_NONE;
}

static bool has_constant_operands(const IrModule *module, const IrInst *pattern)
{
    for (uint32_t i = 0; i < pattern->count; i++)
        if (!ir_is_constant(module, pattern->operands[i]))
            return false;
    return pattern->count > 0;
}

IrRef ir_fold(IrBuilder *b, const IrInst *pattern)
{
    IrModule *module = b->module;
    uint32_t traits = ir_op_traits(pattern->op);
    switch (pattern->op) {
    case IR_LOAD: return constant_at(module, pattern->operands[0]);
    case IR_CONSTRUCT: return fold_construct(b, pattern);
    case IR_EXTRACT: return fold_extract(b, pattern);
    case IR_INSERT: return fold_insert(b, pattern);
    case IR_SHUFFLE: return fold_vector(b, pattern);
    default: break;
    }
    if (!(traits & IR_TRAIT_PURE))
        return IR_NONE;
    IrRef constant = has_constant_operands(module, pattern) ? fold_constants(b, pattern) : IR_NONE;
    if (constant || !pattern->count)
        return constant;

    IrRef first = pattern->operands[0];
    bool repeated = ir_op(module, first) == pattern->op;
    switch (pattern->op) {
    case IR_SELECT: return fold_select(b, pattern);
    case IR_CONVERT:
    case IR_BITCAST: return fold_cast(b, pattern);
    case IR_NOT: return fold_not(b, first);
    case IR_NEGATE:
    case IR_TRANSPOSE: return repeated ? ir_operand(module, first, 0) : IR_NONE;
    case IR_ABS:
    case IR_SATURATE:
    case IR_FLOOR:
    case IR_DETACH: return repeated ? first : IR_NONE;
    default: return traits & IR_TRAIT_EACH && pattern->count == 2 ? fold_binary(b, pattern) : IR_NONE;
    }
}
