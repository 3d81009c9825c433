// Forward mode. Each active value is followed by its tangent, each active local has a second one that
// holds the tangent of its content, and each join receives tangents after its own values.

#include "core/passes/differentiate/differentiate.h"

typedef struct Forward {
    Differentiator *differentiator;
    IrModule *module;
    IrRef function;
    IrBuilder b;
    IrTable active, tangents;
    Joins joins;
} Forward;

static bool is_active(const Forward *f, IrRef ref)
{
    return ir_table_get(&f->active, ref) & ACTIVE_VALUE;
}

static const IrType *tangent_type(const Forward *f, IrRef ref)
{
    return ir_type_differential(f->module, content_type(f->module, ref));
}

static IrRef zero_tangent(const Forward *f, IrRef ref)
{
    return differential_zero(f->differentiator, f->function, tangent_type(f, ref));
}

static IrRef tangent_of(const Forward *f, IrRef ref)
{
    IrRef tangent = ir_table_get(&f->tangents, ref);
    return tangent ? tangent : zero_tangent(f, ref);
}

static IrRef operand_tangent(const Forward *f, IrRef ref, uint32_t index)
{
    return tangent_of(f, ir_operand(f->module, ref, index));
}

static IrRef tangent_of_construct(Forward *f, IrRef ref)
{
    IrModule *module = f->module;
    const IrInst *inst = ir_inst(module, ref);
    const IrType *type = tangent_type(f, ref);
    uint32_t count = type->kind == IR_TYPE_STRUCT ? type->count : inst->count;
    IrRef *members = ARENA_ARRAY(module->arena, IrRef, count);
    for (uint32_t i = 0; type->kind == IR_TYPE_STRUCT && i < count; i++)
        members[i] = ir_extract(&f->b, zero_tangent(f, ref), i);
    IrRef presence = presence_field(module, inst->type);
    if (presence)
        members[ir_inst(module, presence)->bits] =
            ir_operand(module, ref, (uint32_t)ir_inst(module, presence)->bits);
    for (uint32_t i = 0; i < inst->count; i++) {
        IrRef index = differential_index(module, inst->type, ir_uint(module, i));
        if (index)
            members[ir_inst(module, index)->bits] = operand_tangent(f, ref, i);
    }
    return ir_build(&f->b, IR_CONSTRUCT, type, members, count);
}

static IrRef tangent_of_shuffle(Forward *f, IrRef ref)
{
    IrInst shuffle = *ir_inst(f->module, ref);
    shuffle.operands = (IrRef[]){operand_tangent(f, ref, 0), operand_tangent(f, ref, 1)};
    return ir_build_like(&f->b, &shuffle);
}

static IrRef tangent_of_arithmetic(Forward *f, IrRef ref)
{
    Operation operation = {.op = ir_op(f->module, ref), .result = ref};
    for (uint32_t i = 0; i < COUNT_OF(operation.operands); i++)
        operation.operands[i] = ir_operand(f->module, ref, i);
    IrRef total = IR_NONE;
    for (uint32_t i = 0; i < COUNT_OF(operation.operands); i++) {
        if (!is_active(f, operation.operands[i]))
            continue;
        IrRef term = partials_apply(&f->b, &operation, i, operand_tangent(f, ref, i), IR_DERIVATIVE_FORWARD);
        total = total ? differential_add(&f->b, total, term) : term;
    }
    return total;
}

static IrRef build_tangent(Forward *f, IrRef ref)
{
    IrModule *module = f->module;
    IrBuilder *b = &f->b;
    IrOp op = ir_op(module, ref);
    IrRef source = ir_operand(module, ref, 0);
    IrRef index = op == IR_ACCESS || op == IR_EXTRACT || op == IR_INSERT
                      ? differential_index(module, content_type(module, source), ir_operand(module, ref, 1))
                      : IR_NONE;
    switch (op) {
    case IR_LOCAL: {
        IrRef local = ir_local(b, tangent_type(f, ref), NULL);
        ir_store(b, local, zero_tangent(f, ref));
        return local;
    }
    case IR_LOAD: return ir_load(b, tangent_of(f, source));
    case IR_ACCESS: return ir_access_at(b, tangent_of(f, source), index);
    case IR_EXTRACT: return ir_extract_at(b, tangent_of(f, source), index);
    case IR_INSERT:
        return index ? IR_BUILD(b, IR_INSERT, tangent_type(f, ref), tangent_of(f, source), index,
                                operand_tangent(f, ref, 2))
                     : tangent_of(f, source);
    case IR_CONSTRUCT: return tangent_of_construct(f, ref);
    case IR_SHUFFLE: return tangent_of_shuffle(f, ref);
    case IR_SELECT: return ir_select(b, source, operand_tangent(f, ref, 1), operand_tangent(f, ref, 2));
    default: return tangent_of_arithmetic(f, ref);
    }
}

static IrRef argument_for_rule(Forward *f, const Slot *slot, IrRef argument)
{
    IrBuilder *b = &f->b;
    const IrType *pair = content_type(f->module, slot->counterpart);
    if (slot->passing == PASSING_PLAIN && slot->is_place &&
        ir_type_of(f->module, slot->counterpart)->kind == IR_TYPE_PLACE)
        return argument;
    IrRef value = content_of(b, argument);
    if (slot->passing == PASSING_POINTER)
        value = signature_pointer_pair(b, value, pair);
    else if (slot->passing == PASSING_DIFFERENTIABLE)
        value = IR_BUILD(b, IR_CONSTRUCT, pair, value, content_of(b, tangent_of(f, argument)));
    return pass_to(b, slot->counterpart, value);
}

static void call_rule(Forward *f, IrRef call)
{
    IrModule *module = f->module;
    IrBuilder *b = &f->b;
    IrRef callee = ir_operand(module, call, 0);
    IrRef rule = differentiate_rule(f->differentiator, callee, IR_DERIVATIVE_FORWARD);
    Signature signature = signature_match(module, callee, rule, IR_DERIVATIVE_FORWARD);
    IrRef *arguments = ARENA_ARRAY(module->arena, IrRef, signature.count);
    for (uint32_t i = 0; i < signature.count; i++)
        arguments[i] = argument_for_rule(f, &signature.slots[i], ir_operand(module, call, 1 + i));
    IrRef result = ir_call(b, rule, arguments, signature.count);

    for (uint32_t i = 0; i < signature.count; i++) {
        IrRef place = ir_operand(module, call, 1 + i);
        if (signature.slots[i].direction == IR_IN || signature.slots[i].passing != PASSING_DIFFERENTIABLE)
            continue;
        ir_store(b, place, ir_load(b, ir_access(b, arguments[i], PAIR_PRIMAL)));
        if (is_active(f, place))
            ir_store(b, tangent_of(f, place), ir_load(b, ir_access(b, arguments[i], PAIR_DIFFERENTIAL)));
    }
    if (signature.result.passing == PASSING_PLAIN) {
        ir_replace(module, call, result);
        return;
    }
    IrRef primal = ir_extract(b, result, PAIR_PRIMAL);
    ir_table_set(&f->active, primal, ACTIVE_VALUE);
    ir_table_set(&f->tangents, primal, ir_extract(b, result, PAIR_DIFFERENTIAL));
    ir_replace(module, call, primal);
}

// What a function without a forward derivative writes has a derivative of zero.
static void clear_outputs(Forward *f, IrRef call)
{
    const IrFunction *callee = ir_inst(f->module, ir_operand(f->module, call, 0))->function;
    for (uint32_t i = 0; i < callee->parameter_count; i++) {
        IrRef place = ir_operand(f->module, call, 1 + i);
        if (callee->parameters[i].direction != IR_IN && is_active(f, place))
            ir_store(&f->b, tangent_of(f, place), zero_tangent(f, place));
    }
}

static void add_receivers(Forward *f, IrRef target)
{
    IrModule *module = f->module;
    bool is_block = ir_op(module, target) == IR_BLOCK;
    joins_read(&f->joins, target);
    if (is_block)
        ir_insert_at_start(&f->b, target);
    else
        ir_insert_after(&f->b, target);
    VEC_EACH (receiver, &f->joins.receivers)
        if (is_active(f, *receiver))
            ir_table_set(&f->tangents, *receiver,
                         ir_emit(&f->b, &(IrInst){.op = is_block ? IR_PARAMETER : IR_RESULT,
                                                  .type = tangent_type(f, *receiver)}));
}

// The edge's operands may go on with another join's arguments, as a switch's do.
static void add_arguments(Forward *f, IrRef target)
{
    IrModule *module = f->module;
    joins_read(&f->joins, target);
    uint32_t added = 0;
    VEC_EACH (receiver, &f->joins.receivers)
        added += is_active(f, *receiver);
    VEC_EACH (edge, &f->joins.edges) {
        uint32_t own = f->joins.receivers.count - added;
        uint32_t at = edge->first + own;
        for (uint32_t i = 0; i < own; i++) {
            if (!is_active(f, f->joins.receivers.items[i]))
                continue;
            ir_add_operand(module, edge->from, IR_NONE);
            IrInst *from = ir_inst(module, edge->from);
            for (uint32_t j = from->count - 1; j > at; j--)
                from->operands[j] = from->operands[j - 1];
            from->operands[at++] = tangent_of(f, edge_argument(module, edge, i));
        }
    }
}

static void visit_block(Forward *f, IrRef block);

static void visit_construct(Forward *f, IrRef construct)
{
    uint32_t count = ir_block_count(f->module, construct);
    for (uint32_t i = 0; i < count; i++) {
        add_receivers(f, ir_block(f->module, construct, i));
        visit_block(f, ir_block(f->module, construct, i));
    }
    add_receivers(f, construct);
    for (uint32_t i = 0; i < count; i++)
        add_arguments(f, ir_block(f->module, construct, i));
    add_arguments(f, construct);
}

static void visit(Forward *f, IrRef ref)
{
    IrModule *module = f->module;
    IrOp op = ir_op(module, ref);
    IrRef first = ir_operand(module, ref, 0);
    IrRef second = ir_operand(module, ref, 1);
    ir_insert_after(&f->b, ref);
    if (ir_is_construct(module, ref))
        visit_construct(f, ref);
    else if (ir_is_jump(module, ref))
        joins_note(&f->joins, ref);
    else if (op == IR_OBSERVE)
        ir_store(&f->b, second, tangent_of(f, first));
    else if (op == IR_VARY)
        ir_table_set(&f->tangents, ref, second);
    else if (op == IR_STORE && is_active(f, first))
        ir_store(&f->b, tangent_of(f, first), tangent_of(f, second));
    else if (ir_table_get(&f->active, ref) & ACTIVE_RULE)
        call_rule(f, ref);
    else if (op == IR_CALL)
        clear_outputs(f, ref);
    else if (is_active(f, ref) && op != IR_PARAMETER && op != IR_RESULT)
        ir_table_set(&f->tangents, ref, build_tangent(f, ref));
}

static void visit_block(Forward *f, IrRef block)
{
    IR_EACH_SAFE (each, f->module, block)
        visit(f, each);
}

void differentiate_forward(Differentiator *d, IrRef function)
{
    IrModule *module = d->module;
    Forward f = {.differentiator = d,
                 .module = module,
                 .function = function,
                 .b = {.module = module},
                 .tangents = {.module = module},
                 .active = activity_find(module, function, IR_DERIVATIVE_FORWARD),
                 .joins = {.jumps = {.module = module}}};
    visit_block(&f, ir_body(module, function));
    ir_table_release(&f.active);
    ir_table_release(&f.tangents);
    joins_release(&f.joins);
}
