// Moves adjoints from an instruction's result to its operands. Adjoints are summed in locals, which are
// made on demand, so code whose result is never differentiated costs nothing.

#include "core/passes/differentiate/reverse.h"

static bool is_active(const Reverse *r, IrRef ref)
{
    return ir_table_get(&r->active, ref) & ACTIVE_VALUE;
}

static IrRef recall_operand(Reverse *r, IrRef ref, uint32_t index)
{
    return tape_recall(&r->tape, ir_operand(r->module, ref, index));
}

static IrRef zero_adjoint(const Reverse *r, IrRef ref)
{
    return differential_zero(r->differentiator, r->function,
                             ir_type_differential(r->module, content_type(r->module, ref)));
}

// What it is a member of, or IR_NONE.
static IrRef whole_of(const Reverse *r, IrRef ref)
{
    IrOp op = ir_op(r->module, ref);
    return op == IR_ACCESS || op == IR_EXTRACT ? ir_operand(r->module, ref, 0) : IR_NONE;
}

static IrRef index_in_whole(Reverse *r, IrRef member)
{
    return differential_index(r->module, content_type(r->module, whole_of(r, member)),
                              recall_operand(r, member, 1));
}

// The place where an active value's adjoint is summed. A member's is a part of the whole's.
static IrRef adjoint_place(Reverse *r, IrRef ref)
{
    IrModule *module = r->module;
    if (whole_of(r, ref)) {
        IrRef index = index_in_whole(r, ref);
        return ir_access_at(&r->b, adjoint_place(r, whole_of(r, ref)), index);
    }
    if (!ir_table_get(&r->adjoints, ref)) {
        // A parameter's adjoint outlives its block, since the jumps that lead there read it.
        IrBuilder b =
            tape_prologue(&r->tape, ir_op(module, ref) == IR_PARAMETER ? ir_owner(module, ref) : ref);
        IrRef zero = zero_adjoint(r, ref);
        IrRef local = ir_local(&b, ir_type_of(module, zero), NULL);
        ir_store(&b, local, zero);
        ir_table_set(&r->adjoints, ref, local);
    }
    return ir_table_get(&r->adjoints, ref);
}

static bool needs_own_sum(const Reverse *r, IrRef ref)
{
    while (ref && !ir_type_differential(r->module, content_type(r->module, ref))->sum)
        ref = whole_of(r, ref);
    return ref;
}

static void add_to(Reverse *r, IrRef ref, IrRef adjoint);

// Under a dadd of the user's, the term is a whole that is zero apart from this member.
static void add_to_member(Reverse *r, IrRef whole, IrRef index, IrRef adjoint)
{
    IrModule *module = r->module;
    if (needs_own_sum(r, whole)) {
        IrRef zero = zero_adjoint(r, whole), presence = presence_field(module, content_type(module, whole));
        if (presence)
            zero =
                IR_BUILD(&r->b, IR_INSERT, ir_type_of(module, zero), zero, presence, ir_bool(module, true));
        add_to(r, whole, IR_BUILD(&r->b, IR_INSERT, ir_type_of(module, zero), zero, index, adjoint));
        return;
    }
    differential_accumulate(&r->b, ir_access_at(&r->b, adjoint_place(r, whole), index), adjoint);
    for (; whole; whole = whole_of(r, whole)) {
        IrRef presence = presence_field(module, content_type(module, whole));
        if (presence)
            ir_store(&r->b, ir_access_at(&r->b, adjoint_place(r, whole), presence), ir_bool(module, true));
    }
}

static void add_to(Reverse *r, IrRef ref, IrRef adjoint)
{
    if (!is_active(r, ref))
        return;
    if (whole_of(r, ref))
        add_to_member(r, whole_of(r, ref), index_in_whole(r, ref), adjoint);
    else
        differential_accumulate(&r->b, adjoint_place(r, ref), adjoint);
}

// Reads an adjoint and clears it, as what it belongs to is overwritten here.
static IrRef take(Reverse *r, IrRef ref)
{
    if (!is_active(r, ref))
        return zero_adjoint(r, ref);
    IrRef place = adjoint_place(r, ref);
    IrRef adjoint = ir_load(&r->b, place);
    ir_store(&r->b, place, zero_adjoint(r, ref));
    return adjoint;
}

// All are taken before any is added, as a loop's parameters may be one another's arguments.
void adjoint_transfer(Reverse *r, IrRef receiver, Edge edge)
{
    IrModule *module = r->module;
    IrOp op = ir_op(module, receiver);
    IrRefs taken = {0};
    for (; (op == IR_PARAMETER || op == IR_RESULT) && ir_op(module, receiver) == op;
         receiver = ir_next(module, receiver)) {
        bool is_used = op == IR_PARAMETER || ir_table_get(&r->adjoints, receiver);
        VEC_PUSH(module->arena, &taken, is_used && is_active(r, receiver) ? take(r, receiver) : IR_NONE);
    }
    for (uint32_t i = 0; i < taken.count; i++)
        if (taken.items[i])
            add_to(r, edge_argument(module, &edge, i), taken.items[i]);
}

static void propagate_construct(Reverse *r, IrRef ref, IrRef adjoint)
{
    static const uint8_t in_order[] = {0, 1, 2, 3};
    IrModule *module = r->module;
    const IrInst *inst = ir_inst(module, ref);
    for (uint32_t i = 0, component = 0; i < inst->count; i++) {
        IrRef member = ir_operand(module, ref, i);
        IrRef index = differential_index(module, inst->type, ir_uint(module, i));
        uint32_t width = ir_type_width(ir_type_of(module, member));
        if (inst->type->kind == IR_TYPE_VECTOR)
            add_to(r, member, ir_swizzle(&r->b, adjoint, in_order + component, width));
        else if (index && is_active(r, member))
            add_to(r, member, ir_extract_at(&r->b, adjoint, index));
        component += width;
    }
}

static void propagate_insert(Reverse *r, IrRef ref, IrRef adjoint)
{
    IrModule *module = r->module;
    IrRef member = ir_operand(module, ref, 2);
    IrRef index = differential_index(module, ir_type_of(module, ref), recall_operand(r, ref, 1));
    if (index) {
        add_to(r, member, ir_extract_at(&r->b, adjoint, index));
        adjoint =
            IR_BUILD(&r->b, IR_INSERT, ir_type_of(module, adjoint), adjoint, index, zero_adjoint(r, member));
    }
    add_to(r, ir_operand(module, ref, 0), adjoint);
}

static void propagate_shuffle(Reverse *r, IrRef ref, IrRef adjoint)
{
    const IrInst *inst = ir_inst(r->module, ref);
    uint32_t left = ir_type_of(r->module, inst->operands[0])->count;
    for (uint32_t i = 0; i < inst->type->count; i++) {
        uint32_t pick = (uint8_t)(inst->bits >> 8 * i);
        IrRef source = ir_operand(r->module, ref, pick >= left);
        if (is_active(r, source))
            add_to_member(r, source, ir_uint(r->module, pick >= left ? pick - left : pick),
                          ir_extract(&r->b, adjoint, i));
    }
}

static void propagate_select(Reverse *r, IrRef ref, IrRef adjoint)
{
    IrRef condition = recall_operand(r, ref, 0);
    add_to(r, ir_operand(r->module, ref, 1), ir_select(&r->b, condition, adjoint, zero_adjoint(r, ref)));
    add_to(r, ir_operand(r->module, ref, 2), ir_select(&r->b, condition, zero_adjoint(r, ref), adjoint));
}

static void propagate_arithmetic(Reverse *r, IrRef ref, IrRef adjoint)
{
    // A linear operation needs no primal values, and asking for none keeps its loop off the tape.
    Operation operation = {.op = ir_op(r->module, ref), .result = ref};
    bool is_linear = operation.op == IR_ADD || operation.op == IR_SUBTRACT || operation.op == IR_NEGATE;
    for (uint32_t i = 0; i < COUNT_OF(operation.operands) && !is_linear; i++)
        operation.operands[i] = recall_operand(r, ref, i);
    if (!is_linear && operation.op != IR_MULTIPLY)
        operation.result = tape_recall(&r->tape, ref);
    for (uint32_t i = 0; i < COUNT_OF(operation.operands); i++) {
        IrRef operand = ir_operand(r->module, ref, i);
        if (is_active(r, operand))
            add_to(r, operand, partials_apply(&r->b, &operation, i, adjoint, IR_DERIVATIVE_BACKWARD));
    }
}

// What an argument held when the call was made; for a pointer, its pair.
static IrRef recall_argument(Reverse *r, IrRef call, const Slot *slot, IrRef argument)
{
    IrModule *module = r->module;
    IrRef previous = ir_inst(module, call)->previous;
    IrBuilder forward = {.module = module};
    ir_insert_before(&forward, call);
    IrRef value = content_of(&forward, argument);
    if (slot->passing == PASSING_POINTER)
        value = signature_pointer_pair(&forward, value, content_type(module, slot->counterpart));
    for (IrRef at = ir_inst(module, call)->previous; at != previous; at = ir_inst(module, at)->previous)
        ir_table_set(&r->tape.segment_of, at, ir_table_get(&r->tape.segment_of, call));
    return tape_recall(&r->tape, value);
}

static IrRef argument_for_rule(Reverse *r, IrRef call, const Slot *slot, IrRef argument)
{
    const IrType *type = content_type(r->module, slot->counterpart);
    if (slot->direction == IR_OUT)
        return take(r, argument);
    IrRef value = recall_argument(r, call, slot, argument);
    if (slot->passing != PASSING_DIFFERENTIABLE)
        return value;
    IrRef adjoint = slot->direction == IR_IN_OUT ? take(r, argument) : zero_adjoint(r, argument);
    return IR_BUILD(&r->b, IR_CONSTRUCT, type, value, adjoint);
}

static void call_rule(Reverse *r, IrRef call)
{
    IrModule *module = r->module;
    IrBuilder *b = &r->b;
    IrRef callee = ir_operand(module, call, 0);
    IrRef rule = differentiate_rule(r->differentiator, callee, IR_DERIVATIVE_BACKWARD);
    Signature signature = signature_match(module, callee, rule, IR_DERIVATIVE_BACKWARD);
    IrRef *arguments = ARENA_ARRAY(module->arena, IrRef, signature.count + 1);
    uint32_t count = 0;
    for (uint32_t i = 0; i <= signature.count; i++) {
        const Slot *slot = i < signature.count ? &signature.slots[i] : &signature.result;
        IrRef argument = i < signature.count ? ir_operand(module, call, 1 + i) : call;
        if (slot->counterpart)
            arguments[count++] = pass_to(b, slot->counterpart, argument_for_rule(r, call, slot, argument));
    }
    ir_call(b, rule, arguments, count);

    for (uint32_t i = 0; i < signature.count; i++) {
        const Slot *slot = &signature.slots[i];
        if (slot->passing == PASSING_DIFFERENTIABLE && slot->direction != IR_OUT)
            add_to(r, ir_operand(module, call, 1 + i),
                   ir_load(b, ir_access(b, *arguments, PAIR_DIFFERENTIAL)));
        arguments += slot->counterpart != IR_NONE;
    }
}

static void propagate_value(Reverse *r, IrRef ref, IrRef adjoint)
{
    switch (ir_op(r->module, ref)) {
    case IR_LOAD: add_to(r, ir_operand(r->module, ref, 0), adjoint); break;
    case IR_CONSTRUCT: propagate_construct(r, ref, adjoint); break;
    case IR_INSERT: propagate_insert(r, ref, adjoint); break;
    case IR_SHUFFLE: propagate_shuffle(r, ref, adjoint); break;
    case IR_SELECT: propagate_select(r, ref, adjoint); break;
    default: propagate_arithmetic(r, ref, adjoint);
    }
}

void adjoint_propagate(Reverse *r, IrRef ref)
{
    IrModule *module = r->module;
    IrOp op = ir_op(module, ref);
    IrRef first = ir_operand(module, ref, 0);
    IrRef second = ir_operand(module, ref, 1);
    r->b.loc = ir_inst(module, ref)->loc;
    if (op == IR_OBSERVE)
        add_to(r, first, tape_recall(&r->tape, second));
    else if (op == IR_VARY)
        ir_store(&r->b, tape_recall(&r->tape, second), take(r, ref));
    else if (op == IR_STORE && is_active(r, first))
        add_to(r, second, take(r, first));
    else if (ir_table_get(&r->active, ref) & ACTIVE_RULE)
        call_rule(r, ref);
    else if (ir_table_get(&r->adjoints, ref) && op != IR_LOCAL && op != IR_PARAMETER && op != IR_RESULT)
        propagate_value(r, ref, ir_load(&r->b, adjoint_place(r, ref)));
}
