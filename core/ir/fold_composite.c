// Folds the instructions that take composites apart and put them together.

#include "core/ir/fold.h"

// How far to look through a chain of inserts or shuffles, so that folding stays linear.
enum { LOOK_THROUGH_LIMIT = 16 };

static bool is_known(const IrModule *module, IrRef ref)
{
    return ir_is_constant(module, ref) || ir_op(module, ref) == IR_UNDEFINED;
}

static bool constant_index(const IrModule *module, IrRef index, uint32_t *value)
{
    const IrInst *inst = ir_inst(module, index);
    if (inst->op != IR_CONSTANT)
        return false;
    *value = inst->bits > UINT32_MAX ? UINT32_MAX : (uint32_t)inst->bits;
    return true;
}

// Where a member comes from: `value` itself, or else member `index` of `source`.
typedef struct Origin {
    IrRef value, source;
    uint32_t index;
} Origin;

// Moves an origin one instruction back. False when its source is not made of parts.
static bool step_back(IrModule *module, const IrInst *inst, Origin *origin)
{
    uint32_t index = origin->index;
    uint32_t inserted;
    switch (inst->op) {
    case IR_ZERO: origin->value = ir_zero(module, ir_type_member(module, inst->type, index)); return true;
    case IR_UNDEFINED:
        origin->value = ir_undefined(module, ir_type_member(module, inst->type, index));
        return true;
    case IR_COMPOSITE:
    case IR_CONSTRUCT:
        if (inst->count == inst->type->count) {
            origin->value = ir_resolve(module, inst->operands[index]);
            return true;
        }
        for (uint32_t i = 0; i < inst->count; i++) {
            IrRef part = ir_resolve(module, inst->operands[i]);
            uint32_t width = ir_type_width(ir_type_of(module, part));
            if (index < width) {
                *origin = width == 1 ? (Origin){.value = part} : (Origin){.source = part, .index = index};
                return true;
            }
            index -= width;
        }
        return false;
    case IR_INSERT:
        if (!constant_index(module, ir_resolve(module, inst->operands[1]), &inserted))
            return false;
        if (inserted == index)
            origin->value = ir_resolve(module, inst->operands[2]);
        else
            origin->source = ir_resolve(module, inst->operands[0]);
        return true;
    case IR_SHUFFLE: {
        uint32_t pick = (uint8_t)(inst->bits >> 8 * index);
        uint32_t left = ir_type_width(ir_type_of(module, inst->operands[0]));
        origin->source = ir_resolve(module, inst->operands[pick >= left]);
        origin->index = pick >= left ? pick - left : pick;
        return true;
    }
    default: return false;
    }
}

static Origin trace(IrModule *module, Origin origin)
{
    for (int i = 0; i < LOOK_THROUGH_LIMIT && !origin.value; i++)
        if (!step_back(module, ir_inst(module, origin.source), &origin))
            break;
    return origin;
}

static IrRef emit_extract(IrBuilder *b, const IrType *type, Origin origin)
{
    IrRef operands[] = {origin.source, ir_uint(b->module, origin.index)};
    return ir_emit(b, &(IrInst){.op = IR_EXTRACT, .type = type, .operands = operands, .count = 2});
}

static bool may_have_derivative(const IrType *type)
{
    return ir_type_is_numeric(type) ? scalar_is_float(type->scalar) : type->kind <= IR_TYPE_STRUCT;
}

IrRef fold_extract(IrBuilder *b, const IrInst *pattern)
{
    IrModule *module = b->module;
    IrRef composite = pattern->operands[0];
    const IrInst *whole = ir_inst(module, composite);
    uint32_t index;
    if (whole->op == IR_UNDEFINED)
        return ir_undefined(module, pattern->type);
    if (whole->op == IR_ZERO)
        return ir_zero(module, pattern->type);
    if (!constant_index(module, pattern->operands[1], &index) || !whole->type->count)
        return IR_NONE;
    if (index >= whole->type->count)
        return ir_zero(module, pattern->type);

    Origin origin = trace(module, (Origin){.source = composite, .index = index});
    if (module->keeps_fields && whole->type->kind == IR_TYPE_STRUCT && may_have_derivative(pattern->type) &&
        !is_known(module, origin.value))
        return IR_NONE;
    if (origin.value || origin.source == composite)
        return origin.value;
    return emit_extract(b, pattern->type, origin);
}

static IrRef intern_composite(IrModule *module, const IrType *type, const IrRef *members, uint32_t count)
{
    uint32_t undefined = 0;
    for (uint32_t i = 0; i < count; i++)
        undefined += ir_op(module, members[i]) == IR_UNDEFINED;
    if (undefined == count)
        return count ? ir_undefined(module, type) : ir_zero(module, type);
    if (ir_type_holds_handles(type))
        return IR_NONE;

    IrInst pattern = {.op = IR_COMPOSITE, .type = type, .operands = (IrRef *)members, .count = count};
    if (undefined) {
        pattern.operands = arena_copy(module->arena, members, count * sizeof *members);
        for (uint32_t i = 0; i < count; i++)
            if (ir_op(module, members[i]) == IR_UNDEFINED)
                pattern.operands[i] = ir_zero(module, ir_type_of(module, members[i]));
    }
    return ir_intern(module, &pattern);
}

// The composite that the members were extracted from, in order.
static IrRef reassembled(const IrModule *module, const IrInst *pattern)
{
    IrRef whole = IR_NONE;
    for (uint32_t i = 0; i < pattern->count; i++) {
        IrRef member = pattern->operands[i];
        uint32_t index;
        if (ir_op(module, member) != IR_EXTRACT || (whole && ir_operand(module, member, 0) != whole) ||
            !constant_index(module, ir_operand(module, member, 1), &index) || index != i)
            return IR_NONE;
        whole = ir_operand(module, member, 0);
    }
    return ir_type_of(module, whole) == pattern->type ? whole : IR_NONE;
}

IrRef fold_construct(IrBuilder *b, const IrInst *pattern)
{
    if (pattern->count == 1 && ir_type_of(b->module, pattern->operands[0]) == pattern->type)
        return pattern->operands[0];
    if (pattern->type->kind == IR_TYPE_VECTOR)
        return fold_vector(b, pattern);
    for (uint32_t i = 0; i < pattern->count; i++)
        if (!is_known(b->module, pattern->operands[i]))
            return reassembled(b->module, pattern);
    return intern_composite(b->module, pattern->type, pattern->operands, pattern->count);
}

IrRef fold_insert(IrBuilder *b, const IrInst *pattern)
{
    IrModule *module = b->module;
    const IrType *type = pattern->type;
    IrRef composite = pattern->operands[0];
    IrRef member = pattern->operands[2];
    uint32_t index;
    if (ir_op(module, member) == IR_EXTRACT && ir_operand(module, member, 0) == composite &&
        ir_operand(module, member, 1) == pattern->operands[1])
        return composite;
    if (!constant_index(module, pattern->operands[1], &index) || !type->count)
        return IR_NONE;
    if (index >= type->count)
        return composite;
    if (type->kind == IR_TYPE_VECTOR)
        return fold_vector(b, pattern);

    IrRef members[64];
    if (type->count > COUNT_OF(members) ||
        (!is_known(module, composite) && ir_op(module, composite) != IR_CONSTRUCT))
        return IR_NONE;
    for (uint32_t i = 0; i < type->count; i++)
        members[i] = i == index ? member : trace(module, (Origin){.source = composite, .index = i}).value;
    return ir_build(b, IR_CONSTRUCT, type, members, type->count);
}

// A component that is an extract has both a value and a source.
static Origin find_component(IrModule *module, const IrInst *pattern, uint32_t index)
{
    Origin origin = {.index = index};
    step_back(module, pattern, &origin);
    origin = trace(module, origin);
    if (!origin.value)
        return origin;
    IrRef source = ir_op(module, origin.value) == IR_EXTRACT ? ir_operand(module, origin.value, 0) : IR_NONE;
    bool from_vector = source && ir_type_of(module, source)->kind == IR_TYPE_VECTOR &&
                       constant_index(module, ir_operand(module, origin.value, 1), &origin.index) &&
                       origin.index < ir_type_of(module, source)->count;
    origin.source = from_vector ? source : IR_NONE;
    return origin;
}

// Describes the components as a shuffle of at most two vectors. An undefined one may come from anywhere.
static bool plan_shuffle(const IrModule *module, const Origin *origins, IrInst *plan)
{
    IrRef *sources = plan->operands;
    sources[0] = sources[1] = IR_NONE;
    uint32_t undefined = 0;
    for (uint32_t i = 0; i < plan->type->count; i++) {
        if (!origins[i].source) {
            if (ir_op(module, origins[i].value) != IR_UNDEFINED)
                return false;
            undefined |= 1U << i;
            continue;
        }
        uint32_t side = sources[0] && sources[0] != origins[i].source;
        if (sources[side] && sources[side] != origins[i].source)
            return false;
        sources[side] = origins[i].source;
        plan->bits |= (uint64_t)(origins[i].index + (side ? ir_type_of(module, sources[0])->count : 0))
                      << 8 * i;
    }
    for (uint32_t i = 0; i < ir_type_of(module, sources[0])->count; i++)
        if (undefined >> i & 1)
            plan->bits |= (uint64_t)i << 8 * i;
    if (!sources[1])
        sources[1] = sources[0];
    plan->op = IR_SHUFFLE;
    plan->count = 2;
    return true;
}

// Describes the components as scalars and whole vectors in a row.
static bool plan_construct(const IrModule *module, const Origin *origins, IrInst *plan)
{
    uint32_t count = plan->type->count;
    *plan = (IrInst){.op = IR_CONSTRUCT, .type = plan->type, .operands = plan->operands};
    for (uint32_t i = 0; i < count;) {
        IrRef source = origins[i].source;
        uint32_t run = 0;
        while (source && i + run < count && origins[i + run].source == source &&
               origins[i + run].index == run)
            run++;
        bool whole = source && run == ir_type_of(module, source)->count;
        if (!whole && !origins[i].value)
            return false;
        plan->operands[plan->count++] = whole ? source : origins[i].value;
        i += whole ? run : 1;
    }
    return true;
}

// Traces each component to where it was computed, and gathers them with one instruction if it can.
IrRef fold_vector(IrBuilder *b, const IrInst *pattern)
{
    IrModule *module = b->module;
    const IrType *type = pattern->type;
    Origin origins[4] = {0};
    IrRef operands[4];
    bool known = true;
    for (uint32_t i = 0; i < type->count; i++) {
        origins[i] = find_component(module, pattern, i);
        operands[i] = origins[i].value;
        known &= is_known(module, operands[i]);
    }
    if (known)
        return intern_composite(module, type, operands, type->count);

    IrInst plan = {.type = type, .operands = operands};
    if (!plan_shuffle(module, origins, &plan) && !plan_construct(module, origins, &plan))
        return IR_NONE;
    uint64_t in_order = 0x03020100 & (((uint64_t)1 << 8 * type->count) - 1);
    if (plan.op == IR_SHUFFLE && plan.bits == in_order && ir_type_of(module, operands[0]) == type)
        return operands[0];
    return ir_inst_equal(&plan, pattern) ? IR_NONE : ir_emit(b, &plan);
}
