// Algebra that saves instructions. On floats it may change the last bits, or what becomes of infinities
// and negative zeros, as both shading languages allow for values that are not `precise`.

#include "core/options/options.h"
#include "core/passes/fold.h"

// Splits `x op constant`, in either order if the operation commutes.
static bool split_constant(const IrModule *module, IrRef ref, IrRef *x, IrRef *constant)
{
    bool swapped = ir_op_traits(ir_op(module, ref)) & IR_TRAIT_COMMUTES &&
                   ir_is_constant(module, ir_operand(module, ref, 0));
    *x = ir_operand(module, ref, swapped);
    *constant = ir_operand(module, ref, !swapped);
    return ir_is_constant(module, *constant);
}

// Whether merging two constants kept within the range of floats, well away from both ends.
static bool is_moderate(const IrModule *module, IrRef constant)
{
    const IrInst *inst = ir_inst(module, constant);
    if (!scalar_is_float(inst->type->scalar))
        return true;
    double value;
    double limit = inst->type->scalar == SCALAR_F16 ? 1e4 : 1e30;
    if (ir_as_real(module, constant, &value))
        return value * value < limit * limit && value * value > 1 / (limit * limit);
    for (uint32_t i = 0; i < inst->count; i++)
        if (!is_moderate(module, inst->operands[i]))
            return false;
    return true;
}

// (x op a) op b = x op (a op b)
static IrRef merge_constants(IrBuilder *b, IrOp op, IrRef inner, IrRef outer_constant)
{
    IrRef x;
    IrRef constant;
    if (ir_op(b->module, inner) != op || ir_inst(b->module, inner)->flags & IR_FLAG_PRECISE ||
        !split_constant(b->module, inner, &x, &constant))
        return IR_NONE;
    IrRef merged = ir_binary(b, op, constant, outer_constant);
    return is_moderate(b->module, merged) ? ir_binary(b, op, x, merged) : IR_NONE;
}

static IrRef negated(const IrModule *module, IrRef ref)
{
    return ir_op(module, ref) == IR_NEGATE ? ir_operand(module, ref, 0) : IR_NONE;
}

static IrRef fold_add(IrBuilder *b, IrRef ref)
{
    IrModule *module = b->module;
    IrRef x;
    IrRef y;
    bool has_constant = split_constant(module, ref, &x, &y);
    if (has_constant && ir_is_number(module, y, 0))
        return x;
    if (negated(module, y))
        return ir_binary(b, IR_SUBTRACT, x, negated(module, y));
    if (negated(module, x))
        return ir_binary(b, IR_SUBTRACT, y, negated(module, x));
    // Adding and taking away a large float is how shaders round, so only integers are regrouped.
    return has_constant && !scalar_is_float(ir_type_of(module, ref)->scalar)
               ? merge_constants(b, IR_ADD, x, y)
               : IR_NONE;
}

static IrRef fold_subtract(IrBuilder *b, IrRef x, IrRef y)
{
    if (ir_is_number(b->module, y, 0))
        return x;
    return negated(b->module, y) ? ir_binary(b, IR_ADD, x, negated(b->module, y)) : IR_NONE;
}

static IrRef fold_multiply(IrBuilder *b, IrRef ref)
{
    IrModule *module = b->module;
    IrRef x;
    IrRef y;
    if (!split_constant(module, ref, &x, &y))
        return negated(module, x) && negated(module, y)
                   ? ir_binary(b, IR_MULTIPLY, negated(module, x), negated(module, y))
                   : IR_NONE;
    if (ir_is_number(module, y, 0))
        return y;
    if (negated(module, x))
        return ir_binary(b, IR_MULTIPLY, negated(module, x), ir_unary(b, IR_NEGATE, y));
    return merge_constants(b, IR_MULTIPLY, x, y);
}

static IrRef fold_mix(IrModule *module, const IrRef *operands)
{
    if (ir_is_number(module, operands[2], 0) || operands[0] == operands[1])
        return operands[0];
    return ir_is_number(module, operands[2], 1) ? operands[1] : IR_NONE;
}

// float2(float(v.x), float(v.y)) = float2(v)
static IrRef convert_together(IrBuilder *b, const IrInst *construct)
{
    IrModule *module = b->module;
    IrOp op = ir_op(module, construct->operands[0]);
    if ((op != IR_CONVERT && op != IR_BITCAST) || construct->type->kind != IR_TYPE_VECTOR ||
        construct->count != construct->type->count)
        return IR_NONE;
    IrRef vector = IR_NONE;
    for (uint32_t i = 0; i < construct->count; i++) {
        const IrInst *cast = ir_inst(module, construct->operands[i]);
        IrRef part = ir_operand(module, construct->operands[i], 0);
        int64_t index;
        if (cast->op != op || cast->flags || ir_op(module, part) != IR_EXTRACT ||
            !ir_as_integer(module, ir_operand(module, part, 1), &index) || index != i ||
            (vector && vector != ir_operand(module, part, 0)))
            return IR_NONE;
        vector = ir_operand(module, part, 0);
    }
    const IrType *type = ir_type_of(module, vector);
    bool is_whole = type->kind == IR_TYPE_VECTOR && type->count == construct->count;
    return is_whole ? IR_BUILD(b, op, construct->type, vector) : IR_NONE;
}

// (c ? 1 : 0) > 0.5 = c, which is what a flag kept in a number comes to.
static IrRef compare_choices(IrBuilder *b, const IrInst *comparison)
{
    IrModule *module = b->module;
    IrRef select = comparison->operands[0];
    IrRef constant = comparison->operands[1];
    if (ir_op(module, select) != IR_SELECT || !ir_is_constant(module, constant))
        return IR_NONE;
    const IrRef *choices = ir_operands(module, select);
    if (!ir_is_constant(module, choices[1]) || !ir_is_constant(module, choices[2]))
        return IR_NONE;
    return ir_select(b, choices[0], ir_binary(b, comparison->op, choices[1], constant),
                     ir_binary(b, comparison->op, choices[2], constant));
}

IrRef fold_algebra(IrBuilder *b, IrRef ref)
{
    IrModule *module = b->module;
    const IrInst *inst = ir_inst(module, ref);
    const Options *options = module->compile->options;
    if (scalar_is_float(inst->type->scalar) && options->float_mode == FLOAT_MODE_PRECISE)
        return IR_NONE;
    switch (inst->op) {
    case IR_ADD: return fold_add(b, ref);
    case IR_SUBTRACT: return fold_subtract(b, inst->operands[0], inst->operands[1]);
    case IR_MULTIPLY: return fold_multiply(b, ref);
    case IR_MIX: return fold_mix(module, inst->operands);
    case IR_CONSTRUCT: return convert_together(b, inst);
    default: return inst->op >= IR_EQUAL && inst->op <= IR_GREATER_EQUAL ? compare_choices(b, inst) : IR_NONE;
    }
}
