// What the pass that differentiates must know: which derivatives are wanted, which the user wrote, and the
// differential of each type. None of it is worked out for a program that takes no derivative.

#include "core/lower/existential.h"

enum { DERIVATIVE_BITS = 2 };

static IrFunction *function_of(const Lowering *l, const Instance *instance)
{
    return ir_inst(l->module, instance->function)->function;
}

void lower_request_derivative(Lowering *l, const Instance *instance)
{
    Ref primal = instance->ref;
    primal.derivative >>= DERIVATIVE_BITS;
    bool is_forward = (instance->ref.derivative & ((1U << DERIVATIVE_BITS) - 1)) == DERIVATIVE_FORWARD;
    l->builder.loc = instance->call;
    IrFunction *function = function_of(l, instance);
    function->derivative_of = lower_instance(l, primal, NULL)->function;
    function->derivative = is_forward ? IR_DERIVATIVE_FORWARD : IR_DERIVATIVE_BACKWARD;
    l->module->has_derivatives = true;
}

static IrRef rule_function(Lowering *l, Ref function)
{
    return function.decl ? lower_instance(l, check_resolve(l->checker, function), NULL)->function : IR_NONE;
}

// A program may extend a cooperative vector to be differentiable, but to the IR its operations are opaque.
static void refuse_differentiable_handles(Lowering *l, const Instance *instance)
{
    const Signature *signature = check_signature(l->checker, instance->ref);
    for (uint32_t i = 0; i < signature->count; i++) {
        const Parameter *parameter = &signature->parameters[i];
        if (!parameter->no_diff && type_is_handle(parameter->type) &&
            check_differential(l->checker, parameter->type))
            lower_fail(l, instance->ref.decl->loc, CODE_UNSUPPORTED, "Kiln cannot differentiate a '%s'",
                       type_text(l->checker, parameter->type));
    }
}

static void add_function_rules(Lowering *l, const Instance *instance)
{
    if (instance->ref.derivative)
        return;
    l->instance = instance;
    l->builder.loc = instance->call;
    DerivativeRules rules = check_derivative_rules(l->checker, instance->ref);
    lower_stop_on_error(l);
    if (rules.differentiable && !check_is_prelude(l->checker, instance->ref.decl))
        refuse_differentiable_handles(l, instance);
    IrFunction *function = function_of(l, instance);
    function->custom_derivatives[IR_DERIVATIVE_FORWARD] = rule_function(l, rules.forward);
    function->custom_derivatives[IR_DERIVATIVE_BACKWARD] = rule_function(l, rules.backward);
    function->primal_substitute = rule_function(l, rules.primal_substitute);
    function->no_diff = !rules.has_forward || rules.treat_as_differentiable;
    l->instance = NULL;
}

static void add_struct_rules(Lowering *l, const Type *type)
{
    const Type *differential = check_differential(l->checker, type);
    if (!differential)
        return;
    IrType *lowered = (IrType *)lower_type(l, type);
    lowered->differential = lower_type(l, differential);
    IrType *tangent = (IrType *)lowered->differential;
    if (tangent->kind == IR_TYPE_STRUCT && !tangent->zero)
        tangent->zero = rule_function(l, check_differential_method(l->checker, type, "dzero"));
    if (tangent->kind == IR_TYPE_STRUCT && !tangent->sum)
        tangent->sum = rule_function(l, check_differential_method(l->checker, type, "dadd"));
    const FieldVec *fields = check_fields(l->checker, type);
    for (uint32_t i = 0; i < fields->count; i++) {
        uint32_t match = fields->items[i].differential_field;
        if (match)
            lowered->fields[lower_field_slot(l, type, i).index].differential_field =
                lower_field_slot(l, differential, match - 1).index + 1;
    }
}

static Existential *find_differential(Lowering *l, Existential *existential)
{
    const Type *type = existential->type;
    if (type->kind == TYPE_MEMBER && name_is(type->name, "Differential"))
        return existential;
    const Type *differential = check_differential(l->checker, type);
    return differential ? existential_of(l, differential) : NULL;
}

// The differential of an existential is another, which holds the differentials of its dynamic types.
static bool extend_existential_rules(Lowering *l, Existential *existential)
{
    if (!existential->differential)
        existential->differential = find_differential(l, existential);
    bool grew = false;
    for (uint32_t i = 0; existential->differential && i < existential->dynamic_types.count; i++) {
        DynamicType *dynamic = existential->dynamic_types.items[i];
        if (dynamic->differential)
            continue;
        dynamic->differential = check_differential(l->checker, dynamic->type);
        if (dynamic->differential) {
            existential_admit(l, existential->differential, dynamic->differential);
            grew = true;
        }
    }
    return grew;
}

bool lower_extend_derivative_rules(Lowering *l)
{
    if (!l->module->has_derivatives)
        return false;
    bool grew = l->ruled_instances < l->instances.count || l->ruled_structs < l->structs.count;
    // The functions that these rules name wait for the next round.
    for (uint32_t count = l->instances.count; l->ruled_instances < count;)
        add_function_rules(l, l->instances.items[l->ruled_instances++]);
    while (l->ruled_structs < l->structs.count)
        add_struct_rules(l, l->structs.items[l->ruled_structs++]);
    for (uint32_t i = 0; i < l->existentials.count; i++)
        grew |= extend_existential_rules(l, l->existentials.items[i]);
    return grew;
}
