// What a body declares: variables, and the types, statics and `using`s that only it can see.

#include "core/check/expression.h"

static void push_local(Context *x, Local *local)
{
    Function *function = x->function;
    local->owner = function;
    local->depth = function->depth;
    local->previous = (Local *)x->locals;
    local->shadowed = map_get_pointer(&function->names, MAP_KEY(local->name));
    map_put_pointer(x->c->arena, &function->names, MAP_KEY(local->name), local);
    x->locals = local;
}

Local *local_declare(Context *x, const Name *name, Loc loc)
{
    Local *local = ARENA_NEW(x->c->arena, Local);
    local->name = name;
    if (!name)
        return local;
    push_local(x, local);
    if (local->shadowed && local->shadowed->depth == local->depth)
        check_error(x, loc, CODE_REDEFINED, "'%s' is already declared in this scope", name->text);
    return local;
}

const Local *local_scope_open(Context *x)
{
    x->function->depth++;
    return x->locals;
}

void local_scope_close(Context *x, const Local *mark)
{
    for (; x->locals != mark; x->locals = x->locals->previous)
        map_put_pointer(x->c->arena, &x->function->names, MAP_KEY(x->locals->name), x->locals->shadowed);
    x->function->depth--;
}

static bool is_unsized(const Type *type)
{
    return type->kind == TYPE_ARRAY && (!type->count || is_unsized(type->element));
}

static Expr *inferred_initializer(Context *x, const Decl *decl, const Type **type)
{
    Expr *value = decl->value ? check_value(x, decl->value)
                              : expr_error(x, decl->loc, CODE_BAD_INITIALIZER,
                                           "'%s' needs a type or an initializer", decl->name->text);
    if (value->is_literal) {
        value = arena_copy(x->c->arena, value, sizeof *value);
        value->is_literal = false;
    }
    *type = value->type;
    return value;
}

Expr *variable_initializer(Context *x, const Decl *decl, const Type **type)
{
    if (!*type)
        return inferred_initializer(x, decl, type);
    if (!decl->value)
        return type_needs_construction(x->c, *type) ? construct_default(x, *type, decl->loc) : NULL;
    if (!is_unsized(*type))
        return check_as(x, decl->value, *type);
    Expr *value = check_any(x, decl->value);
    *type = type_sized_by(x, *type, value);
    return convert(x, value, *type);
}

// NULL if it is to be inferred.
static const Type *written_type(Context *x, const Decl *decl)
{
    if (!decl->type || (decl->type->kind == NODE_NAME && name_is(decl->type->name, "auto")))
        return NULL;
    return type_modified(x, check_type(x, decl->type), decl->modifiers, false);
}

// Declares something that lives outside the function, but is named only inside it.
static void adopt(Context *x, Decl *decl)
{
    body_keep_syntax(x);
    decl->parent = x->decl;
    local_declare(x, decl->name, decl->loc)->decl = decl;
    symbol_of(x->c, decl)->locals = x->locals;
}

static bool reads_variables(const Expr *expr)
{
    if (expr && expr->kind == EXPR_LOCAL)
        return expr->variable->name &&
               !(expr->variable->constant && !reads_variables(expr->variable->constant));
    for (uint32_t i = 0; expr && i < expr->count; i++)
        if (reads_variables(expr->operands[i]))
            return true;
    return false;
}

static Expr *static_place(Context *x, Decl *decl)
{
    Expr *place = expr_leaf(x, EXPR_GLOBAL, decl->loc, decl->symbol->type);
    place->ref = (Ref){decl, x->arguments, 0};
    place->is_assignable = true;
    return place;
}

// `if (pending) { pending = false; variable = value; }`
static Stmt *initialize_once(Context *x, Decl *decl, Expr *value)
{
    Checker *c = x->c;
    Loc loc = decl->loc;
    const Name *name = name_of(c->compile->names, arena_printf(c->arena, "%s_pending", decl->name->text));
    Decl *pending = decl_new(c, DECL_VARIABLE, name, x->decl, loc);
    pending->flags = DECL_STATIC;
    pending->value = ARENA_NEW(c->arena, Node);
    *pending->value = (Node){.kind = NODE_BOOL, .loc = loc, .integer = true};
    symbol_of(c, pending)->type = c->bool_type;

    Stmt *test = stmt_new(x, STMT_IF, loc, static_place(x, pending));
    Expr *clear = expr_assign(x, loc, static_place(x, pending), expr_integer(x, loc, c->bool_type, false));
    Expr *both = expr_new(x, EXPR_SEQUENCE, loc, value->type,
                          ARGUMENTS(clear, expr_assign(x, loc, static_place(x, decl), value)));
    test->body = stmt_new(x, STMT_EXPRESSION, loc, both);
    return test;
}

// An initializer that is not constant runs when control first reaches it.
static void declare_static(Context *x, Decl *decl, const Type *type, Expr *value, StmtVec *into)
{
    adopt(x, decl);
    decl->symbol->type = type;
    if (!decl->value || expr_is_poison(value) || constant_evaluate(x, value))
        return;
    decl->value = NULL;
    decl->flags &= ~(uint32_t)DECL_CONST;
    VEC_PUSH(x->c->arena, into, initialize_once(x, decl, value));
}

static void check_variable_is_possible(Context *x, const Decl *decl, const Type *type)
{
    if (type->kind == TYPE_VOID && decl->type)
        check_error(x, decl->loc, CODE_BAD_TYPE, "the variable '%s' cannot have the type void",
                    decl->name->text);
    else if (is_unsized(type) && !decl->value)
        check_error(x, decl->loc, CODE_BAD_TYPE, "the array '%s' needs a size or an initializer",
                    decl->name->text);
    else if (decl->flags & DECL_GROUPSHARED &&
             (decl->value || !x->c->dialect->is_slang || !(decl->flags & DECL_STATIC)))
        check_error(x, decl->loc, CODE_BAD_DECLARATION, "a groupshared variable %s",
                    decl->value               ? "cannot have an initializer"
                    : x->c->dialect->is_slang ? "in a function must be static"
                                              : "must be global");
    if (type->kind == TYPE_ARRAY && x->c->dialect->is_slang && !x->in_prelude)
        rules_check_local_array(x->c, decl, type);
}

static bool mentions(const Expr *expr, const Variable *variable)
{
    for (uint32_t i = 0; expr && i < expr->count; i++)
        if (mentions(expr->operands[i], variable))
            return true;
    return expr && expr->kind == EXPR_LOCAL && expr->variable == variable;
}

static Variable *declare_variable(Context *x, Decl *decl, const Type *type)
{
    Variable *variable = variable_new(x, decl->name, type, decl->loc);
    variable->annotations = decl->modifiers ? annotate(x, decl->modifiers) : NULL;
    variable->is_mutable = !(decl->flags & DECL_CONST);
    variable->no_diff = variable->is_detached = decl_is_no_diff(decl);
    local_declare(x, decl->name, decl->loc)->variable = variable;
    return variable;
}

static void check_variable(Context *x, Decl *decl, StmtVec *into)
{
    if (!decl->name)
        return;
    const Type *type = written_type(x, decl);
    // As in C, HLSL's variables can be named in their own initializers.
    bool sees_itself = type && !is_unsized(type) && !decl_is_slang(x->c, x->decl) &&
                       !(decl->flags & (DECL_STATIC | DECL_GROUPSHARED | DECL_CONST));
    Variable *variable = sees_itself ? declare_variable(x, decl, type) : NULL;
    Expr *value = variable_initializer(x, decl, &type);
    check_variable_is_possible(x, decl, type);
    bool is_constant = decl->flags & DECL_CONST;
    if (decl->flags & (DECL_STATIC | DECL_GROUPSHARED) && (!is_constant || reads_variables(value))) {
        declare_static(x, decl, type, value, into);
        return;
    }
    if (!value && (x->c->options->zero_initialize || decl->flags & DECL_STATIC))
        value = expr_leaf(x, EXPR_ZERO, decl->loc, type);

    Stmt *stmt = stmt_new(x, STMT_VARIABLE, decl->loc, value);
    stmt->variable = variable ? variable : declare_variable(x, decl, type);
    stmt->variable->constant = is_constant ? value : NULL;
    VEC_PUSH(x->c->arena, into, stmt);
    if (type->kind == TYPE_VOID) // `let done = f();` only calls
        stmt->kind = STMT_EXPRESSION;
    if (variable && mentions(value, variable)) {
        stmt->value = NULL;
        Expr *assignment = expr_assign(x, decl->loc, expr_local(x, decl->loc, variable), value);
        VEC_PUSH(x->c->arena, into, stmt_new(x, STMT_EXPRESSION, decl->loc, assignment));
    }
}

static void declare_using(Context *x, Decl *decl)
{
    body_keep_syntax(x);
    decl->parent = x->decl;
    symbol_of(x->c, decl)->locals = x->locals;
    Local *local = ARENA_NEW(x->c->arena, Local);
    local->decl = decl;
    push_local(x, local);
}

static void declare_type(Context *x, Decl *decl)
{
    Checker *c = x->c;
    if (decl->flags & DECL_FORWARD)
        return;
    adopt(x, decl);
    if (!x->in_prelude)
        VEC_PUSH(c->arena, &c->local_declarations, decl);
    bool is_unscoped = !c->dialect->is_slang || c->options->unscoped_enum || decl_has(decl, "UnscopedEnum");
    if (decl->kind == DECL_ENUM && is_unscoped && !(decl->flags & DECL_SCOPED))
        VEC_EACH (member, &decl->members)
            local_declare(x, (*member)->name, (*member)->loc)->decl = *member;
}

void check_local_declaration(Context *x, Decl *decl, StmtVec *into)
{
    switch (decl->kind) {
    case DECL_VARIABLE: check_variable(x, decl, into); break;
    case DECL_USING: declare_using(x, decl); break;
    case DECL_STRUCT:
    case DECL_ENUM:
    case DECL_TYPEDEF: declare_type(x, decl); break;
    case DECL_STATIC_ASSERT:
        VEC_PUSH(x->c->arena, into, stmt_new(x, STMT_EXPRESSION, decl->loc, check_value(x, decl->value)));
        break;
    default:
        if (decl->kind == DECL_FUNCTION && !decl_has_body(decl))
            adopt(x, decl);
        else
            check_error(x, decl->loc, CODE_BAD_DECLARATION, "this cannot be declared inside a function");
        break;
    }
}
