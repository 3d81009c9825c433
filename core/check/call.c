// Calls: of functions, of types, and of values that have an operator().

#include "core/check/expression.h"

Expr *argument_pass(Context *x, Expr *argument, const Type *type, Direction direction)
{
    if (direction == DIRECTION_IN || expr_is_poison(argument) || type->kind == TYPE_ERROR)
        return convert(x, argument, type);
    argument = expr_upcast(x, expr_value(x, argument), type);
    Expr *target =
        argument->is_assignable || x->c->dialect->is_slang ? NULL : assignment_as_place(x, argument);
    argument = target ? target : argument;
    if (!argument->is_assignable) {
        bool may_be_read_only = direction == DIRECTION_REFERENCE || type_is_handle(type);
        if (!may_be_read_only)
            require_assignable(x, argument, "an 'out' or 'inout' argument");
        return convert(x, argument, type);
    }
    expr_mark_written(argument);
    if (argument->type == type)
        return argument;
    Expr *converted = expr_new(x, EXPR_CONVERT, argument->loc, type, ARGUMENTS(argument));
    converted->is_assignable = true;
    return converted;
}

static Expr *default_argument(Context *x, Ref function, const Parameter *parameter, Loc loc)
{
    Context inner;
    context_enter(&inner, x->c, parameter->decl, function.arguments);
    inner.inherits_bounds = true;
    Expr *value =
        argument_pass(&inner, check_any(&inner, parameter_default(parameter)), parameter->type, DIRECTION_IN);
    context_leave(&inner);
    if (value->loc >= x->c->compile->prelude_start)
        value->loc = loc;
    return value;
}

static Expr *pass_object(Context *x, const Overloads *overloads, const Found *found,
                         const Parameter *parameter, Loc loc)
{
    Checker *c = x->c;
    Decl *decl = found->ref.decl;
    if (!overloads->object)
        return expr_error(x, loc, CODE_NEEDS_OBJECT, "'%s' is not static, so it needs an object",
                          decl->name->text);
    Expr *object = found->owner ? expr_upcast(x, overloads->object, found->owner) : overloads->object;
    if (found->ref.derivative && object->type != parameter->type && parameter->type->kind == TYPE_STRUCT) {
        // The object of a derivative is paired with a derivative of zero.
        Expr *pair = expr_new(x, EXPR_AGGREGATE, loc, parameter->type, ARGUMENTS(object));
        return check_fields(c, parameter->type)->items[0].type == object->type
                   ? pair
                   : convert(x, object, parameter->type);
    }
    if (parameter->direction == DIRECTION_IN)
        return convert(x, object, parameter->type);
    if (!object->is_assignable && decl_is_slang(c, decl) && !type_is_handle(object->type) &&
        !decl_has(decl, "__ref"))
        return expr_error(x, loc, CODE_NOT_ASSIGNABLE,
                          "'%s' is [mutating], so its object must be something that can be written",
                          decl->name->text);
    return argument_pass(x, object, parameter->type, parameter->direction);
}

static bool is_handled(const Function *function, const Type *error)
{
    for (const Handler *handler = function->handlers; handler; handler = handler->outer)
        if (!handler->type || handler->type == error)
            return true;
    return function->throws == error;
}

static void note_throwing_call(Context *x, Expr *call, const Type *error)
{
    call->is_tried = x->function && x->function->in_try;
    if (!call->is_tried)
        check_error(x, call->loc, CODE_UNHANDLED_ERROR, "'%s' throws, so its call needs 'try'",
                    call->ref.decl->name->text);
    else if (!is_handled(x->function, error) && error->kind != TYPE_ERROR)
        check_error(x, call->loc, CODE_UNHANDLED_ERROR, "nothing here catches or throws '%s'",
                    type_text(x->c, error));
}

Expr *call_build(Context *x, const Overloads *overloads, const Choice *choice, Arguments arguments, Loc loc)
{
    Checker *c = x->c;
    if (choice->intrinsic)
        return intrinsic_build(x, choice->intrinsic, choice->subject, arguments, loc);
    Ref ref = choice->found.ref;
    if (ref.decl->modifiers)
        rules_check_use(x, ref.decl, loc);
    const Signature *signature = check_signature(c, ref);
    Arguments operands = {ARENA_ARRAY(c->arena, Expr *, signature->count + 1), 0};
    if (signature->has_this && (overloads->object || !ref.derivative))
        operands.items[operands.count++] =
            pass_object(x, overloads, &choice->found, signature->parameters, loc);
    for (uint32_t i = 0; operands.count < signature->count; i++) {
        const Parameter *parameter = &signature->parameters[operands.count];
        operands.items[operands.count++] =
            i < arguments.count ? argument_pass(x, arguments.items[i], parameter->type, parameter->direction)
                                : default_argument(x, ref, parameter, loc);
    }
    Expr *value = overloads->dispatch_on ? overloads->dispatch_on : overloads->object;
    if (!signature->has_this && value && check_is_dynamic(c, ref))
        operands.items[operands.count++] = value;
    if (arguments_are_poison(operands))
        return expr_poison(x, loc);
    if (ref.decl->kind == DECL_SUBSCRIPT)
        return expr_accessor(x, ref, operands, loc);

    Expr *call = expr_new(x, EXPR_CALL, loc, signature->result, operands);
    call->ref = ref;
    call->is_assignable = call->is_place = signature->returns_place;
    if (signature->throws)
        note_throwing_call(x, call, signature->throws);
    return call;
}

// An intrinsic has no declaration to differentiate, so its derivative is that of a function which calls it.
static Decl *intrinsic_as_function(Context *x, const Overloads *overloads, Arguments arguments, Loc loc)
{
    Checker *c = x->c;
    Signature *signature = ARENA_NEW(c->arena, Signature);
    signature->parameters = ARENA_ARRAY(c->arena, Parameter, arguments.count);
    for (uint32_t order = overloads->derivative; order; order >>= 2)
        arguments.count -= (order & 3) == DERIVATIVE_BACKWARD && arguments.count;
    for (; signature->count < arguments.count; signature->count++) {
        const Type *type = arguments.items[signature->count]->type;
        while (type_is_prelude(c, type, "DifferentialPair"))
            type = type->arguments->items[0];
        signature->parameters[signature->count] = (Parameter){.name = overloads->name, .type = type};
    }
    Body *body = ARENA_NEW(c->arena, Body);
    body->parameters = ARENA_ARRAY(c->arena, Variable *, arguments.count);
    Arguments operands = {ARENA_ARRAY(c->arena, Expr *, arguments.count), arguments.count};
    for (uint32_t i = 0; i < arguments.count; i++)
        operands.items[i] = expr_local(
            x, loc, body->parameters[i] = variable_new(x, NULL, signature->parameters[i].type, loc));
    Expr *callee = expr_leaf(x, EXPR_OVERLOADS, loc, c->void_type);
    callee->overloads = &(Overloads){.name = overloads->name, .builtin = overloads->builtin};
    Expr *call = expr_call(x, callee, operands, loc);
    signature->result = call->type;
    body->block = stmt_new(x, STMT_BLOCK, loc, NULL);
    VEC_PUSH(c->arena, &body->block->statements, stmt_new(x, STMT_RETURN, loc, call));

    Decl *function = decl_new(c, DECL_FUNCTION, overloads->name, x->decl, loc);
    function->flags = DECL_STATIC;
    Symbol *symbol = symbol_of(c, function);
    symbol->is_synthesized = true;
    symbol->signature = signature;
    symbol->body = body;
    return expr_is_poison(call) ? NULL : function;
}

static Expr *call_overloads(Context *x, const Overloads *overloads, Arguments arguments, Loc loc)
{
    Choice choice = overload_choose(x, overloads, arguments);
    if (choice.cost >= COST_IMPOSSIBLE && overloads->derivative && overloads->builtin &&
        !arguments_are_poison(arguments)) {
        Decl *function = intrinsic_as_function(x, overloads, arguments, loc);
        if (!function)
            return expr_poison(x, loc);
        Overloads wrapped = {overloads->name,
                             {&(Found){.ref = {function, x->arguments, 0}}, 1, 1},
                             .derivative = overloads->derivative};
        return call_overloads(x, &wrapped, arguments, loc);
    }
    bool has_form = overloads->builtin && overloads->builtin->call_form;
    if (has_form && (choice.cost > 0 || choice.is_ambiguous) && !arguments_are_poison(arguments)) {
        bool prefers_function = choice.cost < COST_IMPOSSIBLE && !choice.intrinsic &&
                                !type_is_numeric(x->c, arguments.items[0]->type);
        Expr *form = prefers_function ? NULL : form_call(x, overloads, arguments, loc);
        if (form)
            return form;
    }
    if (choice.cost >= COST_IMPOSSIBLE || choice.is_ambiguous)
        return overload_report(x, overloads, &choice, arguments, loc);
    return call_build(x, overloads, &choice, arguments, loc);
}

// Pair(1, 2.0) for Pair<int, float>(1, 2.0): the arguments of a generic struct come from its constructor's.
static const Type *infer_constructed_type(Context *x, Expr *callee, Arguments arguments)
{
    Checker *c = x->c;
    const Overloads *overloads = callee->overloads;
    Decl *decl = overloads->found.count ? overloads->found.items[0].ref.decl : NULL;
    if (!decl || decl->kind != DECL_STRUCT || !c->dialect->is_slang || !arguments.count ||
        overloads->bare_type)
        return expr_type_named(x, callee);
    const Type *generic = ref_self_type(c, ref_identity(c, decl));
    Inference inference = inference_start(c, overloads->found.items[0].ref);
    for (const Entry *entry = scope_find(c, decl, c->names.init); entry; entry = entry->next)
        for (uint32_t i = 0; entry->decl->parameters.count == arguments.count && i < arguments.count; i++)
            inference_unify(&inference, check_signature(c, ref_identity(c, entry->decl))->parameters[i].type,
                            arguments.items[i]->type);
    const FieldVec *fields = check_fields(c, generic);
    for (uint32_t i = 0; !struct_declares_constructor(generic) && i < arguments.count && i < fields->count;
         i++)
        inference_unify(&inference, fields->items[i].type, arguments.items[i]->type);
    const TypeList *inferred = inference_finish(&inference);
    return inferred ? ref_type(c, (Ref){decl, inferred, 0}) : expr_type_named(x, callee);
}

Expr *expr_call(Context *x, Expr *callee, Arguments arguments, Loc loc)
{
    if (expr_is_poison(callee))
        return callee;
    bool names_type = callee->kind == EXPR_OVERLOADS && overloads_name_a_type(callee->overloads);
    if (callee->kind == EXPR_OVERLOADS && !names_type)
        return call_overloads(x, callee->overloads, arguments, loc);
    if (arguments_are_poison(arguments))
        return expr_poison(x, loc);
    if (callee->kind == EXPR_TYPE || names_type) {
        const Type *type = names_type ? infer_constructed_type(x, callee, arguments) : callee->type;
        return type->kind == TYPE_ERROR ? expr_poison(x, loc) : construct(x, type, arguments, loc);
    }
    callee = expr_value(x, callee);
    FoundVec found = {0};
    lookup_members(x->c, callee->type, x->c->names.call, &found);
    if (!found.count && !expr_is_poison(callee))
        return expr_error(x, loc, CODE_NOT_CALLABLE, "a value of type '%s' cannot be called",
                          type_text(x->c, callee->type));
    return expr_call(x, expr_member(x, callee, x->c->names.call, loc), arguments, loc);
}

Expr *expr_call_member(Context *x, Expr *object, const char *name, Arguments arguments, Loc loc)
{
    return expr_call(x, expr_member(x, object, name_of(x->c->compile->names, name), loc), arguments, loc);
}

Expr *check_call(Context *x, const Node *node)
{
    Expr *callee = check_any(x, node->left);
    const Overloads *overloads = callee->kind == EXPR_OVERLOADS ? callee->overloads : NULL;
    const CallForm *form = overloads && overloads->builtin ? overloads->builtin->call_form : NULL;
    if (form && form->takes_syntax && !overloads->found.count)
        return form_check_syntax(x, overloads, node);
    return expr_call(x, callee, check_arguments(x, &node->items), node->left->loc);
}
