// Matches a primal function's parameters with a derivative's, by the rules in ir.h.

#include "core/passes/codes.h"
#include "core/passes/differentiate/differentiate.h"

const IrType *content_type(const IrModule *module, IrRef value_or_place)
{
    const IrType *type = ir_type_of(module, value_or_place);
    return type->kind == IR_TYPE_PLACE ? type->element : type;
}

static bool is_place(const IrModule *module, IrRef ref)
{
    return ir_type_of(module, ref)->kind == IR_TYPE_PLACE;
}

IrRef content_of(IrBuilder *b, IrRef value_or_place)
{
    return is_place(b->module, value_or_place) ? ir_load(b, value_or_place) : value_or_place;
}

IrRef pass_to(IrBuilder *b, IrRef parameter, IrRef value)
{
    if (!is_place(b->module, parameter))
        return value;
    IrRef local = ir_local(b, ir_type_of(b->module, value), NULL);
    ir_store(b, local, value);
    return local;
}

static _Noreturn void report_mismatch(IrModule *module, IrRef primal, IrRef derivative)
{
    const Name *name = ir_inst(module, primal)->function->name;
    Loc loc = ir_inst(module, derivative)->loc;
    report_fatal(module->compile, loc ? loc : ir_inst(module, primal)->loc, CODE_CANNOT_DIFFERENTIATE,
                 "this derivative's parameters do not match those of '%s'",
                 name ? name->text : "its function");
}

static bool is_pair_of(const IrType *pair, const IrType *type)
{
    return pair->kind == IR_TYPE_STRUCT && pair->count == 2 && pair->fields[PAIR_PRIMAL].type == type;
}

// False if the two types cannot be a primal's and its counterpart's.
static bool classify(IrModule *module, Slot *slot, const IrType *counterpart, bool is_input_only)
{
    if (counterpart == slot->type)
        return true;
    if (!is_pair_of(counterpart, slot->type))
        return false;
    bool has_derivative =
        counterpart->fields[PAIR_DIFFERENTIAL].type == ir_type_differential(module, slot->type);
    slot->passing = has_derivative && !is_input_only ? PASSING_DIFFERENTIABLE : PASSING_POINTER;
    return true;
}

// Gives the slot the derivative's next parameter.
static bool take_counterpart(IrModule *module, Slot *slot, IrRef *next, IrDerivative mode)
{
    if (ir_op(module, *next) != IR_PARAMETER)
        return false;
    slot->counterpart = *next;
    *next = ir_next(module, *next);
    const IrType *type = content_type(module, slot->counterpart);
    if (mode == IR_DERIVATIVE_FORWARD)
        return classify(module, slot, type, false);
    if (slot->direction != IR_OUT)
        return classify(module, slot, type, !is_place(module, slot->counterpart));
    slot->passing = PASSING_DIFFERENTIABLE;
    return type == ir_type_differential(module, slot->type);
}

Signature signature_match(IrModule *module, IrRef primal, IrRef derivative, IrDerivative mode)
{
    const IrFunction *function = ir_inst(module, primal)->function;
    Signature signature = {.slots = ARENA_ARRAY(module->arena, Slot, function->parameter_count),
                           .count = function->parameter_count,
                           .result = {.type = function->result, .direction = IR_OUT}};
    IrRef parameter = ir_inst(module, function->body)->first;
    IrRef next = ir_inst(module, ir_body(module, derivative))->first;
    bool matches = true;
    for (uint32_t i = 0; i < signature.count; i++, parameter = ir_next(module, parameter)) {
        Slot *slot = &signature.slots[i];
        *slot = (Slot){.type = content_type(module, parameter),
                       .direction = function->parameters[i].direction,
                       .is_place = is_place(module, parameter)};
        bool is_constant = function->parameters[i].no_diff || !ir_type_differential(module, slot->type);
        if (mode == IR_DERIVATIVE_FORWARD || slot->direction != IR_OUT || !is_constant)
            matches &= take_counterpart(module, slot, &next, mode);
    }
    if (mode == IR_DERIVATIVE_FORWARD)
        matches &= classify(module, &signature.result, ir_inst(module, derivative)->function->result, false);
    else if (ir_op(module, next) == IR_PARAMETER)
        matches &= take_counterpart(module, &signature.result, &next, mode);
    if (!matches || ir_op(module, next) == IR_PARAMETER)
        report_mismatch(module, primal, derivative);
    return signature;
}

static void declare_parameter(IrModule *module, IrRef function, const Slot *slot)
{
    bool is_differentiable = slot->passing == PASSING_DIFFERENTIABLE;
    if (slot->direction == IR_OUT) {
        if (is_differentiable)
            ir_function_add_parameter(module, function, ir_type_differential(module, slot->type),
                                      (IrParameter){0});
        return;
    }
    const IrType *type = content_type(module, slot->counterpart);
    ir_function_add_parameter(module, function, is_differentiable ? ir_type_place(module, type) : type,
                              (IrParameter){.direction = is_differentiable ? IR_IN_OUT : IR_IN});
}

IrRef signature_declare_backward(IrModule *module, IrRef primal, IrRef forward)
{
    Signature signature = signature_match(module, primal, forward, IR_DERIVATIVE_FORWARD);
    IrRef backward =
        ir_function(module, ir_inst(module, primal)->function->name, NULL, ir_inst(module, forward)->loc);
    for (uint32_t i = 0; i < signature.count; i++)
        declare_parameter(module, backward, &signature.slots[i]);
    declare_parameter(module, backward, &signature.result);
    ir_inst(module, backward)->function->derivative_of = primal;
    ir_inst(module, backward)->function->derivative = IR_DERIVATIVE_BACKWARD;
    return backward;
}

// A function that computes a pointer says with its forward rule how to compute the differential.
static IrRef differential_of_call(IrBuilder *b, IrRef call)
{
    IrModule *module = b->module;
    IrRef callee = ir_operand(module, call, 0);
    IrRef rule = ir_inst(module, callee)->function->custom_derivatives[IR_DERIVATIVE_FORWARD];
    Signature signature =
        rule ? signature_match(module, callee, rule, IR_DERIVATIVE_FORWARD) : (Signature){0};
    if (signature.result.passing == PASSING_PLAIN)
        return IR_NONE;
    IrRef *arguments = ARENA_ARRAY(module->arena, IrRef, signature.count);
    for (uint32_t i = 0; i < signature.count; i++) {
        const Slot *slot = &signature.slots[i];
        arguments[i] = ir_operand(module, call, 1 + i);
        if (slot->is_place || is_place(module, slot->counterpart))
            return IR_NONE;
        if (slot->passing != PASSING_PLAIN)
            arguments[i] = signature_pointer_pair(b, arguments[i], ir_type_of(module, slot->counterpart));
    }
    return ir_extract(b, ir_call(b, rule, arguments, signature.count), PAIR_DIFFERENTIAL);
}

static IrRef pointer_differential(IrBuilder *b, IrRef value);

static IrRef differential_of_array(IrBuilder *b, IrRef array)
{
    IrModule *module = b->module;
    uint32_t count = ir_inst(module, array)->count;
    IrRef *elements = ARENA_ARRAY(module->arena, IrRef, count);
    for (uint32_t i = 0; i < count; i++)
        if (!(elements[i] = pointer_differential(b, ir_operand(module, array, i))))
            return IR_NONE;
    return ir_build(b, IR_CONSTRUCT, ir_type_array(module, ir_type_of(module, elements[0]), count), elements,
                    count);
}

// A pointer reaches a rule from a pair's primal half, so its differential is the same part of the other.
static IrRef pointer_differential(IrBuilder *b, IrRef value)
{
    IrModule *module = b->module;
    IrRef whole = ir_operand(module, value, 0);
    if (ir_op(module, value) == IR_DETACH)
        return pointer_differential(b, whole);
    if (ir_op(module, value) == IR_CALL)
        return differential_of_call(b, value);
    if (ir_op(module, value) == IR_CONSTRUCT && ir_type_of(module, value)->kind == IR_TYPE_ARRAY)
        return differential_of_array(b, value);
    if (ir_op(module, value) != IR_EXTRACT)
        return IR_NONE;
    if ((ir_op(module, whole) == IR_PARAMETER || ir_op(module, whole) == IR_CALL) &&
        is_pair_of(ir_type_of(module, whole), ir_type_of(module, value)))
        return ir_extract(b, whole, PAIR_DIFFERENTIAL);
    IrRef outer = pointer_differential(b, whole);
    return outer ? ir_extract_at(b, outer, ir_operand(module, value, 1)) : IR_NONE;
}

IrRef signature_pointer_pair(IrBuilder *b, IrRef value, const IrType *pair)
{
    IrRef differential = pointer_differential(b, value);
    if (!differential || ir_type_of(b->module, differential) != pair->fields[PAIR_DIFFERENTIAL].type)
        report_fatal(b->module->compile, b->loc, CODE_UNSUPPORTED,
                     "a differentiable pointer must come from a parameter, or from a function with a forward "
                     "derivative");
    return IR_BUILD(b, IR_CONSTRUCT, pair, value, differential);
}
