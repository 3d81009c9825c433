// Spells out the operations that have no single instruction in Vulkan for their operands' types.

#include "core/spirv/legalize.h"

#include "core/base/dialect.h"
#include "core/options/options.h"

static IrRef operand(const IrBuilder *b, IrRef ref, uint32_t index)
{
    return ir_operand(b->module, ref, index);
}

static IrRef expand_integer_dot(IrBuilder *b, IrRef ref)
{
    IrRef products = ir_binary(b, IR_MULTIPLY, operand(b, ref, 0), operand(b, ref, 1));
    IrRef sum = ir_extract(b, products, 0);
    for (uint32_t i = 1; i < ir_type_of(b->module, products)->count; i++)
        sum = ir_binary(b, IR_ADD, sum, ir_extract(b, products, i));
    return sum;
}

// GLSL.std.450 has transcendental functions only up to 32 bits, and derivatives only at 32.
static IrRef compute_in_floats(IrBuilder *b, IrRef ref)
{
    const IrInst *inst = ir_inst(b->module, ref);
    IrRef operands[2];
    for (uint32_t i = 0; i < inst->count; i++)
        operands[i] = ir_convert(b, operand(b, ref, i), SCALAR_F32);
    IrRef result = ir_build(b, (IrOp)inst->op, ir_type_of(b->module, operands[0]), operands, inst->count);
    return ir_convert(b, result, inst->type->scalar);
}

static IrRef offset_address(IrBuilder *b, IrRef ref)
{
    IrModule *m = b->module;
    const IrType *address = ir_type_of(m, ref), *integer = ir_type_scalar(m, SCALAR_U64);
    MemoryLayouts layouts = {.module = m};
    uint32_t stride =
        address->element->kind == IR_TYPE_VOID
            ? 1
            : memory_stride(&layouts, address->element, memory_rule_of(m, address), address->order);
    IrRef count = ir_convert(b, operand(b, ref, 1), SCALAR_U64);
    IrRef bytes = ir_binary(b, IR_MULTIPLY, count, ir_constant(m, integer, stride));
    IrRef start = IR_BUILD(b, IR_BITCAST, integer, operand(b, ref, 0));
    return IR_BUILD(b, IR_BITCAST, address, ir_binary(b, IR_ADD, start, bytes));
}

static IrRef compare_addresses(IrBuilder *b, IrRef ref)
{
    const IrType *integer = ir_type_scalar(b->module, SCALAR_U64);
    IrRef left = IR_BUILD(b, IR_BITCAST, integer, operand(b, ref, 0));
    IrRef right = IR_BUILD(b, IR_BITCAST, integer, operand(b, ref, 1));
    return ir_binary(b, ir_op(b->module, ref), left, right);
}

// Before SPIR-V 1.4, OpSelect takes a condition for each component.
static void widen_condition(IrBuilder *b, IrRef ref)
{
    const IrType *type = ir_type_of(b->module, ref);
    IrRef condition = operand(b, ref, 0);
    if (type->kind == IR_TYPE_VECTOR && ir_type_of(b->module, condition)->kind == IR_TYPE_SCALAR)
        ir_set_operand(b->module, ref, 0, ir_splat(b, condition, type->count));
}

// The scalar that a vector repeats, or IR_NONE.
static IrRef repeated_scalar(const IrModule *m, IrRef vector)
{
    const IrInst *inst = ir_inst(m, vector);
    if ((inst->op != IR_CONSTRUCT && inst->op != IR_COMPOSITE) || inst->count != inst->type->count)
        return IR_NONE;
    for (uint32_t i = 1; i < inst->count; i++)
        if (ir_operand(m, vector, i) != ir_operand(m, vector, 0))
            return IR_NONE;
    return ir_operand(m, vector, 0);
}

// Leaves a scalar as the second factor, for OpVectorTimesScalar.
static void scale_by_scalar(IrBuilder *b, IrRef ref)
{
    for (uint32_t i = 0; i < 2; i++) {
        IrRef scalar = repeated_scalar(b->module, operand(b, ref, i));
        if (scalar) {
            ir_set_operand(b->module, ref, 0, operand(b, ref, !i));
            ir_set_operand(b->module, ref, 1, scalar);
            return;
        }
    }
}

// HLSL shifts by the count's low bits; SPIR-V leaves a longer shift undefined.
static void mask_shift_count(IrBuilder *b, IrRef ref)
{
    IrModule *m = b->module;
    IrRef count = operand(b, ref, 1);
    IrRef mask = ir_number(m, ir_type_of(m, count), scalar_bits(ir_type_of(m, ref)->scalar) - 1);
    ir_set_operand(m, ref, 1, ir_binary(b, IR_AND, count, mask));
}

static IrRef expand_conversion(IrBuilder *b, IrRef ref)
{
    IrModule *m = b->module;
    IrRef value = operand(b, ref, 0);
    const IrType *from = ir_type_of(m, value), *to = ir_type_of(m, ref);
    if (from == to)
        return value;
    // OpUConvert extends with zeros, but must give an unsigned type.
    if (scalar_is_integer(from->scalar) && !scalar_is_signed(from->scalar) && scalar_is_signed(to->scalar) &&
        scalar_bits(to->scalar) > scalar_bits(from->scalar))
        return IR_BUILD(b, IR_BITCAST, to, ir_convert(b, value, (Scalar)(to->scalar + 1)));
    return IR_NONE;
}

static IrRef subtract_by_adding(IrBuilder *b, IrRef ref)
{
    IrRef negated = ir_unary(b, IR_NEGATE, operand(b, ref, 1));
    return IR_BUILD(b, IR_ATOMIC_ADD, ir_type_of(b->module, ref), operand(b, ref, 0), negated);
}

// Before SPIR-V 1.5 the lane must be a constant, so all four are read.
static IrRef read_quad_lane(IrBuilder *b, IrRef ref)
{
    IrModule *m = b->module;
    if (ir_is_constant(m, operand(b, ref, 1)) ||
        m->compile->options->spirv_version >= OPTIONS_SPIRV_VERSION(5))
        return IR_NONE;
    const IrType *type = ir_type_of(m, ref);
    IrRef lane = ir_convert(b, operand(b, ref, 1), SCALAR_U32), chosen = IR_NONE;
    for (uint32_t i = 0; i < 4; i++) {
        IrRef value = IR_BUILD(b, IR_QUAD_READ_LANE, type, operand(b, ref, 0), ir_uint(m, i));
        IrRef is_lane = ir_splat(b, ir_binary(b, IR_EQUAL, lane, ir_uint(m, i)), ir_type_width(type));
        chosen = chosen ? ir_select(b, is_lane, value, chosen) : value;
    }
    return chosen;
}

// Returns what replaces the instruction, if anything does.
static IrRef legalize(IrBuilder *b, IrRef ref)
{
    IrModule *m = b->module;
    IrOp op = ir_op(m, ref);
    const IrType *type = ir_type_of(m, ref);
    if (op >= IR_EXP && op <= IR_DEGREES)
        return type->scalar == SCALAR_F64 ? compute_in_floats(b, ref) : IR_NONE;
    if (op >= IR_DDX && op <= IR_FWIDTH_COARSE)
        return type->scalar != SCALAR_F32 ? compute_in_floats(b, ref) : IR_NONE;
    if (op >= IR_EQUAL && op <= IR_GREATER_EQUAL)
        return ir_type_of(m, operand(b, ref, 0))->kind == IR_TYPE_ADDRESS ? compare_addresses(b, ref)
                                                                          : IR_NONE;
    switch (op) {
    case IR_DOT: return scalar_is_float(type->scalar) ? IR_NONE : expand_integer_dot(b, ref);
    case IR_SATURATE:
        return IR_BUILD(b, IR_CLAMP, type, operand(b, ref, 0), ir_number(m, type, 0), ir_number(m, type, 1));
    case IR_ABS:
        return scalar_is_float(type->scalar) || scalar_is_signed(type->scalar) ? IR_NONE : operand(b, ref, 0);
    case IR_SIGN:
        if (scalar_is_float(type->scalar) || scalar_is_signed(type->scalar))
            return IR_NONE;
        return ir_binary(b, IR_MIN, operand(b, ref, 0), ir_number(m, type, 1));
    case IR_SHIFT_LEFT:
    case IR_SHIFT_RIGHT:
        if (!m->compile->dialect->is_slang)
            mask_shift_count(b, ref);
        return IR_NONE;
    case IR_MULTIPLY:
        if (type->kind == IR_TYPE_VECTOR && scalar_is_float(type->scalar))
            scale_by_scalar(b, ref);
        return IR_NONE;
    case IR_ATOMIC_SUBTRACT: return scalar_is_float(type->scalar) ? subtract_by_adding(b, ref) : IR_NONE;
    case IR_QUAD_READ_LANE: return read_quad_lane(b, ref);
    case IR_ADDRESS_OFFSET: return offset_address(b, ref);
    case IR_SELECT: widen_condition(b, ref); return IR_NONE;
    case IR_CONVERT: return expand_conversion(b, ref);
    default: return IR_NONE;
    }
}

static void visit(void *context, IrRef ref)
{
    IrBuilder *b = context;
    if (!(ir_op_traits(ir_op(b->module, ref)) & (IR_TRAIT_PURE | IR_TRAIT_READS | IR_TRAIT_WRITES)))
        return;
    ir_insert_before(b, ref);
    IrRef replacement = legalize(b, ref);
    if (replacement)
        ir_replace(b->module, ref, replacement);
}

void spirv_legalize_operations(IrModule *module)
{
    spirv_walk_functions(module, visit, &(IrBuilder){.module = module});
}
