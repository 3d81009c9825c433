// A lambda is a struct of the values that it captures, with the lambda's body as its `operator()`.

#include "core/check/expression.h"

static Decl *closure_new(Context *x, Decl *method, Loc loc)
{
    Checker *c = x->c;
    Decl *closure = decl_new(c, DECL_STRUCT, name_of(c->compile->names, "Lambda"), x->decl, loc);
    closure->flags = method->flags = DECL_PUBLIC;
    method->parent = closure;
    VEC_PUSH(c->arena, &closure->members, method);
    symbol_of(c, closure)->is_synthesized = symbol_of(c, method)->is_synthesized = true;
    method->symbol->locals = x->locals;
    return closure;
}

static const Type *closure_type(Context *x, Decl *closure)
{
    return ref_self_type(x->c, (Ref){closure, x->arguments, 0});
}

static void conform(Checker *c, Decl *closure, const Signature *signature, const char *interface)
{
    TypeVec parameters = {0};
    for (uint32_t i = 1; i < signature->count; i++) {
        if (signature->parameters[i].direction != DIRECTION_IN)
            return;
        VEC_PUSH(c->arena, &parameters, signature->parameters[i].type);
    }
    const Type *arguments[] = {signature->result, type_pack(c, parameters.items, parameters.count)};
    Type base = {
        .kind = TYPE_INTERFACE, .decl = prelude_decl(c, interface), .arguments = type_list(c, arguments, 2)};
    VEC_PUSH(c->arena, &closure->symbol->bases, type_intern(c, &base));
}

Expr *check_lambda(Context *x, const Node *node)
{
    Checker *c = x->c;
    body_keep_syntax(x);
    Decl *method = arena_copy(c->arena, node->decl, sizeof *method);
    Decl *closure = closure_new(x, method, node->loc);
    Signature *generic = (Signature *)check_signature(c, ref_identity(c, method));
    Signature *signature = (Signature *)check_signature(c, (Ref){method, x->arguments, 0});

    Context inner;
    Function function;
    context_enter(&inner, c, method, x->arguments);
    inner.failed = x->failed;
    inner.equalities = x->equalities;
    Body *body = body_start(&inner, &function, signature, node->loc);
    function.result = NULL;
    function.enclosing = x;
    function.closure = closure;
    function.environment = inner.self;
    inner.self = NULL;
    body->block = check_statement(&inner, node->body);
    context_leave(&inner);

    method->symbol->body = body;
    signature->result = generic->result = function.result ? function.result : c->void_type;
    conform(c, closure, generic, "IFunc");
    return expr_new(x, EXPR_AGGREGATE, node->loc, closure_type(x, closure),
                    (Arguments){function.captured.items, function.captured.count});
}

const Type *lambda_result_for(Checker *c, const Type *closure, const Type *interface)
{
    if (closure->kind != TYPE_STRUCT || !symbol_of(c, closure->decl)->is_synthesized ||
        !type_is_prelude(c, interface, "IFunc"))
        return NULL;
    EACH_INTERFACE (own, c, closure)
        if ((*own)->decl == interface->decl && (*own)->arguments->items[1] == interface->arguments->items[1])
            return (*own)->arguments->items[0];
    return NULL;
}

void lambda_conform(Checker *c, const Type *closure, const Type *interface)
{
    VEC_PUSH(c->arena, &symbol_of(c, closure->decl)->bases, interface);
    type_facts(c, closure)->interfaces_progress = PROGRESS_NONE;
}

static bool declares(const Context *x, const void *key)
{
    for (const Local *local = x->locals; local; local = local->previous)
        if (local->variable == key || local->value == key || local == key)
            return true;
    return false;
}

Expr *lambda_capture(Context *x, const void *key, Expr *value_outside)
{
    Checker *c = x->c;
    Function *function = x->function;
    Loc loc = value_outside->loc;
    if (!function || !function->closure)
        return expr_error(x, loc, CODE_NEEDS_OBJECT,
                          "a local variable of the enclosing function cannot be used here");
    uint32_t field = (uint32_t)map_get(&function->capture_fields, MAP_KEY(key));
    if (!field) {
        Context *outer = function->enclosing;
        if (outer->function && outer->function->closure && !declares(outer, key))
            value_outside = lambda_capture(outer, key, value_outside);
        VEC_PUSH(c->arena, &function->captured, value_outside);
        field = function->captured.count;
        map_put(c->arena, &function->capture_fields, MAP_KEY(key), field);
        const Name *name = name_of(c->compile->names, arena_printf(c->arena, "captured_%u", field));
        VEC_PUSH(c->arena, &function->closure->symbol->captures,
                 (Field){.name = name, .type = value_outside->type});
    }
    // Not through expr_field, which would settle the closure's fields too early.
    Expr *captured = expr_new(x, EXPR_FIELD, loc, value_outside->type,
                              ARGUMENTS(expr_local(x, loc, function->environment)));
    captured->index = field - 1;
    return captured;
}

// The one function that a name stands for, or no declaration.
static Ref only_function(Context *x, const Overloads *overloads)
{
    Ref only = {0};
    VEC_EACH (each, &overloads->found) {
        Decl *decl = each->ref.decl;
        if (decl->kind != DECL_FUNCTION || decl_is_instance_member(decl))
            return (Ref){0};
        Inference inference = inference_start(x->c, each->ref);
        bool fits = !overloads->given || inference_give(&inference, overloads->given);
        const TypeList *arguments = fits ? inference_finish(&inference) : NULL;
        if (arguments && only.decl)
            return (Ref){0};
        only = arguments ? (Ref){decl, arguments, overloads->derivative} : only;
    }
    return only;
}

Expr *lambda_from_function(Context *x, Expr *overloads)
{
    Checker *c = x->c;
    Loc loc = overloads->loc;
    Ref callee = only_function(x, overloads->overloads);
    if (!callee.decl)
        return NULL;
    bool is_differentiable = decl_is_differentiable(c, callee.decl, DERIVATIVE_FORWARD);
    Decl *method = decl_new(c, DECL_FUNCTION, c->names.call, NULL, loc);
    if (is_differentiable) {
        method->modifiers = ARENA_NEW(c->arena, Modifier);
        *method->modifiers = (Modifier){
            .name = name_of(c->compile->names, "Differentiable"), .loc = loc, .is_attribute = true};
    }
    Decl *closure = closure_new(x, method, loc);

    Signature *signature = arena_copy(c->arena, check_signature(c, callee), sizeof *signature);
    Parameter *parameters = ARENA_ARRAY(c->arena, Parameter, signature->count + 1);
    parameters[0] = (Parameter){.name = c->names.this_value, .type = closure_type(x, closure)};
    for (uint32_t i = 0; i < signature->count; i++) {
        parameters[i + 1] = signature->parameters[i];
        parameters[i + 1].decl = NULL;
    }
    signature->parameters = parameters;
    signature->count++;
    signature->has_this = true;
    method->symbol->signature = signature;

    Context inner;
    Function function;
    context_enter(&inner, c, method, x->arguments);
    Body *body = body_start(&inner, &function, signature, loc);
    Arguments arguments = {ARENA_ARRAY(c->arena, Expr *, signature->count), signature->count - 1};
    for (uint32_t i = 0; i < arguments.count; i++)
        arguments.items[i] = expr_local(&inner, loc, body->parameters[i + 1]);
    Expr *call = expr_call(&inner, overloads, arguments, loc);
    body->block =
        stmt_new(&inner, signature->result->kind == TYPE_VOID ? STMT_EXPRESSION : STMT_RETURN, loc, call);
    context_leave(&inner);

    method->symbol->body = body;
    conform(c, closure, signature, is_differentiable ? "IDifferentiableFunc" : "IFunc");
    return expr_new(x, EXPR_AGGREGATE, loc, closure_type(x, closure), (Arguments){0});
}
