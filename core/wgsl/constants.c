// WGSL evaluates constant expressions when it loads the text, and rejects one that overflows, divides by
// zero, indexes out of range or is not finite. What folding left of those goes through a `let`.

#include "core/wgsl/legalize.h"

#include <math.h>

static IrRef at_run_time(IrBuilder *b, IrRef value)
{
    return ir_emit(
        b, &(IrInst){.op = IR_DETACH, .type = ir_type_of(b->module, value), .operands = &value, .count = 1});
}

static bool is_finite(const IrModule *module, IrRef ref)
{
    const IrInst *inst = ir_inst(module, ref);
    double value;
    if (inst->op == IR_CONSTANT)
        return !scalar_is_float(inst->type->scalar) || (ir_as_real(module, ref, &value) && isfinite(value));
    for (uint32_t i = 0; inst->op == IR_COMPOSITE && i < inst->count; i++)
        if (!is_finite(module, inst->operands[i]))
            return false;
    return true;
}

static IrRef build_from_bits(IrBuilder *b, IrRef ref)
{
    IrModule *module = b->module;
    const IrInst *inst = ir_inst(module, ref);
    if (is_finite(module, ref))
        return ref;
    if (inst->op == IR_COMPOSITE) {
        IrRef *members = ARENA_ARRAY(module->arena, IrRef, inst->count);
        for (uint32_t i = 0; i < inst->count; i++)
            members[i] = build_from_bits(b, inst->operands[i]);
        return ir_emit(
            b, &(IrInst){.op = IR_CONSTRUCT, .type = inst->type, .operands = members, .count = inst->count});
    }
    uint32_t bits = (uint32_t)inst->bits;
    if (inst->type->scalar == SCALAR_F16)
        bits = (bits & 0x8000) << 16 | 0x7F800000 | (bits & 0x3FF) << 13;
    IrRef single =
        IR_BUILD(b, IR_BITCAST, ir_type_scalar(module, SCALAR_F32), at_run_time(b, ir_uint(module, bits)));
    return ir_convert(b, single, inst->type->scalar);
}

static bool is_literal(const IrModule *module, IrRef ref)
{
    IrOp op = ir_op(module, ref);
    return op == IR_CONSTANT || op == IR_COMPOSITE || op == IR_ZERO || op == IR_UNDEFINED;
}

// A literal's component; a scalar has the same in each.
static double component(const IrModule *module, IrRef ref, uint32_t index)
{
    const IrInst *inst = ir_inst(module, ref);
    double value = 0;
    ir_as_real(module, inst->op == IR_COMPOSITE && index < inst->count ? inst->operands[index] : ref, &value);
    return value;
}

static bool is_bad_index(const IrModule *module, IrRef ref, double index)
{
    const IrType *whole = ir_type_of(module, ir_operand(module, ref, 0));
    whole = whole->kind == IR_TYPE_PLACE ? whole->element : whole;
    return index < 0 || index > INT32_MAX || (whole->count && index >= whole->count);
}

// Whether WGSL rejects these components of the literal operand `index` and, if it is one, the next.
static bool is_rejected(const IrModule *module, IrRef ref, uint32_t index, uint32_t n)
{
    const IrInst *inst = ir_inst(module, ref);
    double value = component(module, inst->operands[index], n);
    bool has_pair = index + 1 < inst->count && is_literal(module, inst->operands[index + 1]);
    double next = has_pair ? component(module, inst->operands[index + 1], n) : 0;
    switch (inst->op) {
    case IR_DIVIDE:
    case IR_REMAINDER: return index == 1 && value == 0;
    case IR_ACCESS:
    case IR_EXTRACT: return index == 1 && is_bad_index(module, ref, value);
    case IR_CLAMP: return index == 1 && has_pair && value > next;
    case IR_SMOOTHSTEP: return index == 0 && has_pair && value >= next;
    case IR_LDEXP: return index == 1 && value > 16;
    case IR_EXTRACT_BITS:
    case IR_INSERT_BITS: return index + 2 == inst->count && has_pair && value + next > 32;
    case IR_NATIVE: return index == 1 && name_is(inst->name, "subgroupShuffle") && value >= 128;
    default: return false;
    }
}

static void legalize_operands(Wgsl *w, IrRef ref)
{
    IrModule *module = w->module;
    const IrInst *inst = ir_inst(module, ref);
    const IrRef *operands = ir_operands(module, ref);
    bool is_all_literal = inst->count && ir_op_traits(inst->op) & IR_TRAIT_PURE;
    for (uint32_t i = 0; i < inst->count; i++) {
        IrRef operand = operands[i];
        if (is_literal(module, operand)) {
            const IrType *type = ir_type_of(module, operand);
            operand = build_from_bits(w->b, operand);
            for (uint32_t n = 0;
                 operand == operands[i] && n < (type->kind == IR_TYPE_VECTOR ? type->count : 1); n++)
                if (is_rejected(module, ref, i, n))
                    operand =
                        at_run_time(w->b, scalar_bits(type->scalar) == 32 || scalar_is_float(type->scalar)
                                              ? operand
                                              : ir_convert(w->b, operand, SCALAR_U32));
            ir_set_operand(module, ref, i, operand);
        }
        is_all_literal &= is_literal(module, operand);
    }
    if (is_all_literal)
        ir_set_operand(module, ref, 0, at_run_time(w->b, operands[0]));
}

// An initializer that is not finite is stored by each entry point instead.
static void move_initializer(Wgsl *w, IrRef ref)
{
    IrModule *module = w->module;
    IrGlobal *global = ir_inst(module, ref)->global;
    if (!global->initializer || is_finite(module, global->initializer))
        return;
    if (ir_op(module, ref) == IR_SPECIALIZATION) {
        wgsl_refuse(w, ref, "specialization constants that are infinite or NaN");
        return;
    }
    VEC_EACH (entry, &module->entry_points) {
        ir_insert_at_start(w->b, ir_inst(module, (*entry)->function)->function->body);
        ir_store(w->b, ref, global->initializer);
    }
    global->initializer = IR_NONE;
    global->is_constant = false;
}

void wgsl_legalize_constants(Wgsl *w)
{
    VEC_EACH (global, &w->module->globals)
        move_initializer(w, *global);
    wgsl_walk(w, legalize_operands);
}
