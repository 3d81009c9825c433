// A value is active if its derivative may be other than zero: it depends on an IR_VARY, or on a call
// whose rule may produce a derivative from anything. A local is active if an active value is stored in it.

#include "core/passes/differentiate/differentiate.h"

typedef struct Activity {
    IrModule *module;
    IrDerivative mode;
    IrTable active;
    Receivers receivers;
    bool changed;
} Activity;

IrRef differential_index(IrModule *module, const IrType *composite, IrRef index)
{
    if (composite->kind != IR_TYPE_STRUCT)
        return ir_type_differential(module, composite) ? index : IR_NONE;
    const IrField *field = &composite->fields[ir_inst(module, index)->bits];
    if (!composite->differential || !field->differential_field)
        return IR_NONE;
    const IrType *type = composite->differential->fields[field->differential_field - 1].type;
    return type == ir_type_differential(module, field->type) ? ir_uint(module, field->differential_field - 1)
                                                             : IR_NONE;
}

IrRef presence_field(IrModule *module, const IrType *composite)
{
    for (uint32_t i = 0; composite->kind == IR_TYPE_STRUCT && i < composite->count; i++)
        if (composite->fields[i].differential_field &&
            composite->fields[i].type == ir_type_scalar(module, SCALAR_BOOL))
            return ir_uint(module, i);
    return IR_NONE;
}

bool activity_keeps_call(const IrModule *module, IrRef call, IrDerivative mode)
{
    const IrRef *rules = ir_inst(module, ir_operand(module, call, 0))->function->custom_derivatives;
    return (rules[mode] || rules[IR_DERIVATIVE_FORWARD]) && !(ir_inst(module, call)->flags & IR_FLAG_NO_DIFF);
}

static bool is_active(const Activity *a, IrRef ref)
{
    return ir_table_get(&a->active, ref) & ACTIVE_VALUE;
}

static void activate(Activity *a, IrRef ref)
{
    if (is_active(a, ref) || !ir_type_differential(a->module, content_type(a->module, ref)))
        return;
    ir_table_set(&a->active, ref, ir_table_get(&a->active, ref) | ACTIVE_VALUE);
    a->changed = true;
}

static void activate_place(Activity *a, IrRef place)
{
    IrRef root = ir_place_root(a->module, place);
    if (ir_op(a->module, root) == IR_LOCAL)
        activate(a, root);
}

static bool has_active_operand(const Activity *a, IrRef ref)
{
    for (uint32_t i = 0; i < ir_inst(a->module, ref)->count; i++)
        if (is_active(a, ir_operand(a->module, ref, i)))
            return true;
    return false;
}

// A transposed forward rule gives nothing without an active input.
static void visit_call(Activity *a, IrRef call)
{
    const IrFunction *callee = ir_inst(a->module, ir_operand(a->module, call, 0))->function;
    if (!activity_keeps_call(a->module, call, a->mode) ||
        (!callee->custom_derivatives[a->mode] && !has_active_operand(a, call)))
        return;
    ir_table_set(&a->active, call, ir_table_get(&a->active, call) | ACTIVE_RULE);
    activate(a, call);
    for (uint32_t i = 0; i < callee->parameter_count; i++)
        if (callee->parameters[i].direction != IR_IN)
            activate_place(a, ir_operand(a->module, call, 1 + i));
}

static bool receives_active(Activity *a, IrRef receiver)
{
    uint32_t index = receivers_read(&a->receivers, receiver);
    VEC_EACH (edge, &a->receivers.joins.edges)
        if (is_active(a, edge_argument(a->module, edge, index)))
            return true;
    return false;
}

static bool becomes_active(Activity *a, IrRef ref)
{
    IrModule *module = a->module;
    IrRef source = ir_operand(module, ref, 0);
    switch (ir_op(module, ref)) {
    case IR_VARY: return true;
    case IR_PARAMETER:
    case IR_RESULT: return receives_active(a, ref);
    case IR_ACCESS:
    case IR_EXTRACT:
        return is_active(a, source) &&
               differential_index(module, content_type(module, source), ir_operand(module, ref, 1));
    case IR_LOAD:
    case IR_CONSTRUCT:
    case IR_INSERT:
    case IR_SHUFFLE:
    case IR_SELECT: return has_active_operand(a, ref);
    default: return partials_know(ir_op(module, ref)) && has_active_operand(a, ref);
    }
}

static void visit(void *context, IrRef ref)
{
    Activity *a = context;
    if (ir_op(a->module, ref) == IR_CALL)
        visit_call(a, ref);
    else if (ir_op(a->module, ref) == IR_STORE && is_active(a, ir_operand(a->module, ref, 1)))
        activate_place(a, ir_operand(a->module, ref, 0));
    else if (!is_active(a, ref) && becomes_active(a, ref))
        activate(a, ref);
}

IrTable activity_find(IrModule *module, IrRef function, IrDerivative mode)
{
    Activity a = {
        .module = module, .mode = mode, .active = {.module = module}, .receivers = receivers_new(module)};
    ir_walk(module, ir_body(module, function), receivers_note, &a.receivers);
    do {
        a.changed = false;
        ir_walk(module, ir_body(module, function), visit, &a);
    } while (a.changed);
    receivers_release(&a.receivers);
    return a.active;
}
