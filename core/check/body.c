// Functions' bodies, which are parsed and checked when they are first asked for.

#include "core/check/expression.h"

#include <string.h>

static Variable *parameter_variable(Context *x, const Parameter *parameter, Loc loc)
{
    Decl *decl = parameter->decl;
    Variable *variable = variable_new(x, parameter->name, parameter->type, decl ? decl->loc : loc);
    variable->direction = parameter->direction;
    variable->no_diff = parameter->no_diff;
    variable->decl = decl;
    variable->is_mutable =
        decl ? !(decl->flags & DECL_CONST)
             : parameter->name != x->c->names.this_value || parameter->direction != DIRECTION_IN;
    if (decl && decl->modifiers && !x->in_prelude)
        variable->annotations = check_annotations(x->c, (Ref){decl, x->arguments, 0});
    return variable;
}

// An instance has a parameter for each item of a pack, and the body names them all as one value.
static void declare_pack(Context *x, Decl *decl, const Body *body, uint32_t count)
{
    Checker *c = x->c;
    ExprVec items = {0};
    for (uint32_t i = 0; i < count; i++)
        if (body->parameters[i]->decl == decl)
            VEC_PUSH(c->arena, &items, expr_local(x, decl->loc, body->parameters[i]));
    const Type *type = type_substitute(c, decl_type(c, decl), x->arguments);
    local_declare(x, decl->name, decl->loc)->value =
        expr_new(x, EXPR_AGGREGATE, decl->loc, type, (Arguments){items.items, items.count});
}

static bool is_spread(Context *x, Decl *parameter)
{
    const Type *type = parameter ? decl_type(x->c, parameter) : NULL;
    return type && type_is_pack(type) && type_substitute(x->c, type, x->arguments)->kind == TYPE_PACK;
}

Body *body_start(Context *x, Function *function, const Signature *signature, Loc loc)
{
    Checker *c = x->c;
    *function = (Function){
        .result = signature->result, .throws = signature->throws, .returns_place = signature->returns_place};
    x->function = function;
    Body *body = ARENA_NEW(c->arena, Body);
    body->parameters = ARENA_ARRAY(c->arena, Variable *, signature->count);
    for (uint32_t i = 0; i < signature->count; i++) {
        Variable *variable = body->parameters[i] = parameter_variable(x, &signature->parameters[i], loc);
        if (i == 0 && signature->has_this)
            x->self = variable;
        else if (!is_spread(x, variable->decl))
            local_declare(x, variable->name, variable->loc)->variable = variable;
    }
    const Decl *declaring = x->decl->kind == DECL_ACCESSOR ? x->decl->parent : x->decl;
    VEC_EACH (parameter, &declaring->parameters)
        if (is_spread(x, *parameter))
            declare_pack(x, *parameter, body, signature->count);
    return body;
}

void body_keep_syntax(Context *x)
{
    if (x->function)
        x->function->keeps_syntax = true;
}

// A constructor builds its value in a variable, which starts with the members' own initializers.
static void start_constructor(Context *x, Stmt *block)
{
    const Type *type = x->function->result;
    bool has_members = type->kind == TYPE_STRUCT && !type_is_handle(type);
    Stmt *stmt = stmt_new(x, STMT_VARIABLE, block->loc,
                          has_members ? construct_members(x, type, (Arguments){0}, block->loc) : NULL);
    x->self = stmt->variable = variable_new(x, x->c->names.this_value, type, block->loc);
    x->self->is_mutable = x->self->is_written = true;
    x->function->is_constructor = true;
    VEC_PUSH(x->c->arena, &block->statements, stmt);
}

static const Body *read_body(Checker *c, Ref ref)
{
    Decl *decl = ref.decl;
    Context x;
    Function function;
    context_enter(&x, c, decl, ref.arguments);
    context_assume_equalities(&x, true);
    Body *body = body_start(&x, &function, check_signature(c, ref), decl->loc);
    body->block = stmt_new(&x, STMT_BLOCK, decl->body.begin, NULL);
    if (decl->kind == DECL_CONSTRUCTOR)
        start_constructor(&x, body->block);

    NameOracle oracle = name_oracle(&x);
    Arena syntax = {.parent = c->compile->arena};
    const Node *block = parse_body(c->compile, &syntax, decl->body, &oracle);
    function.depth += decl_is_slang(c, decl); // only Slang lets a variable hide a parameter
    check_statements(&x, block->items.items, block->items.count, &body->block->statements);
    Loc end = decl->body.end - 1;
    if (function.is_constructor)
        VEC_PUSH(c->arena, &body->block->statements,
                 stmt_new(&x, STMT_RETURN, end, expr_local(&x, end, x.self)));
    if (!x.in_prelude)
        rules_check_body(&x, body);
    context_leave(&x);
    if (!function.keeps_syntax)
        arena_free(&syntax);
    return body;
}

// The operators that a function without a body may stand for, by the names that __intrinsic_op gives them.
static const struct {
    char name[8];
    Operator op;
} named_operators[] = {
    {"add", OPERATOR_ADD},       {"sub", OPERATOR_SUBTRACT},
    {"mul", OPERATOR_MULTIPLY},  {"div", OPERATOR_DIVIDE},
    {"cmpEQ", OPERATOR_EQUAL},   {"cmpNE", OPERATOR_NOT_EQUAL},
    {"cmpLT", OPERATOR_LESS},    {"cmpLE", OPERATOR_LESS_EQUAL},
    {"cmpGT", OPERATOR_GREATER}, {"cmpGE", OPERATOR_GREATER_EQUAL},
};

static const Body *operator_body(Checker *c, Ref ref, const Modifier *modifier)
{
    const Signature *signature = check_signature(c, ref);
    const char *name = modifier->arguments.count ? modifier->arguments.items[0]->name->text : "";
    Operator op = OPERATOR_NONE;
    for (size_t i = 0; i < COUNT_OF(named_operators); i++)
        if (!strcmp(named_operators[i].name, name) && signature->count == 2)
            op = named_operators[i].op;
    Context x;
    Function function;
    Loc loc = modifier->loc;
    context_enter(&x, c, ref.decl, ref.arguments);
    Body *body = body_start(&x, &function, signature, loc);
    Expr *value =
        op ? operator_binary(&x, op, expr_local(&x, loc, body->parameters[0]),
                             expr_local(&x, loc, body->parameters[1]), loc)
           : expr_error(&x, loc, CODE_UNSUPPORTED, "Kiln does not support __intrinsic_op(%s)", name);
    body->block = stmt_new(&x, STMT_RETURN, loc, convert(&x, value, signature->result));
    context_leave(&x);
    return body;
}

const Body *check_own_body(Checker *c, Ref function)
{
    Symbol *symbol = symbol_of(c, function.decl);
    if (symbol->is_synthesized || !decl_has_body(function.decl))
        return symbol->body;
    Ref ref = {function.decl, symbol->per_instance ? function.arguments : symbol->identity, 0};
    Instance *instance = instance_of(c, ref);
    if (!instance->has_body) {
        instance->has_body = true;
        uint32_t first = c->compile->diagnostics.count;
        instance->body = read_body(c, ref);
        if (c->has_checked_inputs && !c->current)
            check_deferred(c);
        if (instance->is_postponed)
            diagnostics_claim(c, first, ref.decl->body);
    }
    return instance->body;
}

const Body *check_body(Checker *c, Ref function)
{
    function.derivative = 0;
    const Modifier *named_operator = modifier_find(function.decl->modifiers, "__intrinsic_op");
    if (named_operator && !decl_has_body(function.decl) && !function.arguments->symbolic)
        return operator_body(c, function, named_operator);
    if (!decl_is_requirement(function.decl) || function.arguments->symbolic || check_is_dynamic(c, function))
        return check_own_body(c, function);
    Instance *instance = instance_of(c, function);
    if (!instance->witness) {
        bool failed = false;
        const Body *witness = witness_body(c, function, &failed);
        instance->witness = failed ? check_own_body(c, function) : witness;
    }
    return instance->witness;
}
