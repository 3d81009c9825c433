// Interns constants, and reads them back.

#include "core/ir/evaluate.h"
#include "core/ir/tables.h"

IrRef ir_intern(IrModule *module, const IrInst *pattern)
{
    IrRef *place = ir_set_place(module, &module->tables->constants, pattern);
    if (!*place)
        *place = ir_allocate(module, pattern);
    return *place;
}

IrRef ir_constant(IrModule *module, const IrType *scalar, uint64_t bits)
{
    bits =
        scalar->scalar == SCALAR_BOOL ? bits != 0 : bits & UINT64_MAX >> (64 - scalar_bits(scalar->scalar));
    return ir_intern(module, &(IrInst){.op = IR_CONSTANT, .type = scalar, .bits = bits});
}

IrRef ir_number(IrModule *module, const IrType *numeric, double value)
{
    if (numeric->kind == IR_TYPE_SCALAR)
        return ir_constant(module, numeric, evaluate_from_real(numeric->scalar, value));
    IrRef member = ir_number(module, numeric->element, value);
    IrRef members[] = {member, member, member, member};
    return ir_intern(
        module, &(IrInst){.op = IR_COMPOSITE, .type = numeric, .operands = members, .count = numeric->count});
}

IrRef ir_bool(IrModule *module, bool value)
{
    return ir_constant(module, ir_type_scalar(module, SCALAR_BOOL), value);
}

IrRef ir_int(IrModule *module, int32_t value)
{
    return ir_constant(module, ir_type_scalar(module, SCALAR_I32), (uint32_t)value);
}

IrRef ir_uint(IrModule *module, uint32_t value)
{
    IrRef *small = module->tables->small_uints;
    if (value >= COUNT_OF(module->tables->small_uints))
        return ir_constant(module, ir_type_scalar(module, SCALAR_U32), value);
    if (!small[value])
        small[value] = ir_constant(module, ir_type_scalar(module, SCALAR_U32), value);
    return small[value];
}

IrRef ir_zero(IrModule *module, const IrType *type)
{
    if (ir_type_is_numeric(type))
        return ir_number(module, type, 0);
    return ir_intern(module, &(IrInst){.op = ir_type_is_handle(type) ? IR_UNDEFINED : IR_ZERO, .type = type});
}

IrRef ir_undefined(IrModule *module, const IrType *type)
{
    return ir_intern(module, &(IrInst){.op = IR_UNDEFINED, .type = type});
}

IrRef ir_string(IrModule *module, const Name *text)
{
    return ir_intern(module, &(IrInst){.op = IR_STRING, .type = ir_type_void(module), .name = text});
}

IrRef ir_literal(IrModule *module, uint32_t word)
{
    return ir_intern(module,
                     &(IrInst){.op = IR_LITERAL, .type = ir_type_scalar(module, SCALAR_U32), .bits = word});
}

IrRef ir_type_operand(IrModule *module, const IrType *type)
{
    return ir_intern(module, &(IrInst){.op = IR_TYPE_OPERAND, .type = type});
}

bool ir_is_constant(const IrModule *module, IrRef ref)
{
    IrOp op = ir_op(module, ref);
    return op == IR_CONSTANT || op == IR_COMPOSITE || op == IR_ZERO;
}

bool ir_as_integer(const IrModule *module, IrRef ref, int64_t *value)
{
    const IrInst *inst = ir_inst(module, ref);
    if (inst->op != IR_CONSTANT || scalar_is_float(inst->type->scalar))
        return false;
    *value = (int64_t)evaluate_extend(inst->type->scalar, inst->bits);
    return true;
}

bool ir_as_real(const IrModule *module, IrRef ref, double *value)
{
    const IrInst *inst = ir_inst(module, ref);
    if (inst->op != IR_CONSTANT)
        return false;
    *value = evaluate_to_real(inst->type->scalar, inst->bits);
    return true;
}

bool ir_is_number(const IrModule *module, IrRef ref, double value)
{
    const IrInst *inst = ir_inst(module, ref);
    if (inst->op == IR_CONSTANT)
        return evaluate_to_real(inst->type->scalar, inst->bits) == value;
    if (inst->op != IR_COMPOSITE)
        return inst->op == IR_ZERO && value == 0;
    for (uint32_t i = 0; i < inst->count; i++)
        if (!ir_is_number(module, inst->operands[i], value))
            return false;
    return true;
}

static bool is_exact(const IrType *type)
{
    return ir_type_is_numeric(type) && !scalar_is_float(type->scalar);
}

// What OpSpecConstantOp and OpSpecConstantComposite can say in a shader: no arithmetic on floats.
static bool can_specialize(const IrModule *module, const IrInst *inst)
{
    switch (inst->op) {
    case IR_CONSTRUCT:
    case IR_SHUFFLE:
    case IR_SELECT: return true;
    case IR_EXTRACT:
    case IR_INSERT: return ir_op(module, inst->operands[1]) == IR_CONSTANT;
    default:
        return inst->op >= IR_CONVERT && inst->op <= IR_GREATER_EQUAL && is_exact(inst->type) &&
               is_exact(ir_type_of(module, inst->operands[0]));
    }
}

static IrRef specialize(IrModule *module, IrRef value, Map *known)
{
    const IrInst *inst = ir_inst(module, value);
    if (ir_is_constant(module, value) || inst->op == IR_SPECIALIZATION || inst->op == IR_SPECIALIZED)
        return value;
    ir_operands(module, value);
    if (!can_specialize(module, inst))
        return IR_NONE;
    if (map_get(known, value))
        return (IrRef)map_get(known, value);

    IrRef *operands = ARENA_ARRAY(module->arena, IrRef, inst->count);
    compile_enter(module->compile, inst->loc);
    uint32_t count = 0;
    while (count < inst->count && (operands[count] = specialize(module, inst->operands[count], known)))
        count++;
    compile_leave(module->compile);
    if (count < inst->count)
        return IR_NONE;

    IrInst pattern = {.op = IR_SPECIALIZED, .type = inst->type, .operands = operands, .count = count};
    pattern.bits = inst->op;
    if (inst->op == IR_SHUFFLE) {
        // `bits` is taken, so the components are picked one by one.
        IrRef parts[4];
        uint32_t left = ir_type_of(module, operands[0])->count;
        for (uint32_t i = 0; i < inst->type->count; i++) {
            uint32_t pick = (uint8_t)(inst->bits >> 8 * i);
            IrRef pair[] = {operands[pick >= left], ir_uint(module, pick >= left ? pick - left : pick)};
            parts[i] = ir_intern(module, &(IrInst){.op = IR_SPECIALIZED,
                                                   .type = inst->type->element,
                                                   .operands = pair,
                                                   .count = 2,
                                                   .bits = IR_EXTRACT});
        }
        pattern.operands = arena_copy(module->arena, parts, sizeof parts);
        pattern.count = inst->type->count;
        pattern.bits = IR_CONSTRUCT;
    }
    IrRef constant = ir_intern(module, &pattern);
    map_put(module->arena, known, value, constant);
    return constant;
}

IrRef ir_as_module_constant(IrModule *module, IrRef value)
{
    return specialize(module, ir_resolve(module, value), &(Map){0});
}
