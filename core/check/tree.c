// Makes the nodes of the checked tree.

#include "core/check/expression.h"

Expr *expr_new(Context *x, ExprKind kind, Loc loc, const Type *type, Arguments operands)
{
    Expr *expr = arena_alloc(x->c->arena, sizeof(Expr) + operands.count * sizeof(Expr *));
    expr->kind = kind;
    expr->loc = loc;
    expr->type = type;
    expr->count = operands.count;
    expr->operands = (Expr **)(expr + 1);
    for (uint32_t i = 0; i < operands.count; i++)
        expr->operands[i] = operands.items[i];
    return expr;
}

Expr *expr_leaf(Context *x, ExprKind kind, Loc loc, const Type *type)
{
    return expr_new(x, kind, loc, type, (Arguments){0});
}

Expr *expr_poison(Context *x, Loc loc)
{
    return expr_leaf(x, EXPR_ERROR, loc, x->c->error);
}

Expr *expr_error(Context *x, Loc loc, uint16_t code, const char *format, ...)
{
    Text text = {.arena = x->c->arena};
    va_list arguments;
    va_start(arguments, format);
    text_vprintf(&text, format, arguments);
    va_end(arguments);
    check_error(x, loc, code, "%s", text_string(&text));
    return expr_poison(x, loc);
}

Expr *expr_integer(Context *x, Loc loc, const Type *type, int64_t value)
{
    Expr *expr = expr_leaf(x, EXPR_CONSTANT, loc, type);
    expr->integer = value;
    return expr;
}

Expr *expr_of_type(Context *x, Loc loc, const Type *type)
{
    Checker *c = x->c;
    if (type->kind == TYPE_ERROR)
        return expr_poison(x, loc);
    if (!type_is_value(type))
        return expr_leaf(x, EXPR_TYPE, loc, type);
    if (type->kind == TYPE_VALUE)
        return expr_integer(x, loc,
                            type->value == (int32_t)type->value ? c->int_type : type_scalar(c, SCALAR_I64),
                            type->value);
    Expr *expr = expr_leaf(x, EXPR_TYPE_VALUE, loc, c->int_type);
    expr->subject = type;
    return expr;
}

Expr *expr_local(Context *x, Loc loc, Variable *variable)
{
    Expr *expr = expr_leaf(x, EXPR_LOCAL, loc, variable->type);
    expr->variable = variable;
    expr->is_assignable = variable->is_mutable;
    return expr;
}

Expr *expr_field(Context *x, Loc loc, Expr *object, uint32_t index)
{
    const Field *field = &check_fields(x->c, object->type)->items[index];
    Expr *expr = expr_new(x, EXPR_FIELD, loc, field->type, ARGUMENTS(object));
    expr->index = index;
    expr->is_assignable =
        object->is_assignable && (!field->ref.decl || !(field->ref.decl->flags & DECL_CONST) ||
                                  (x->function && x->function->is_constructor));
    return expr;
}

Expr *expr_binary(Context *x, Loc loc, Operator op, const Type *type, Expr *left, Expr *right)
{
    Expr *expr = expr_new(x, EXPR_BINARY, loc, type, ARGUMENTS(left, right));
    expr->op = op;
    return expr;
}

Expr *expr_assign(Context *x, Loc loc, Expr *place, Expr *value)
{
    expr_mark_written(place);
    return expr_new(x, EXPR_ASSIGN, loc, place->type, ARGUMENTS(place, value));
}

Variable *variable_new(Context *x, const Name *name, const Type *type, Loc loc)
{
    Variable *variable = ARENA_NEW(x->c->arena, Variable);
    *variable = (Variable){.name = name, .type = type, .loc = loc};
    return variable;
}

Variable *variable_for(Context *x, const Expr *value, bool by_reference)
{
    Variable *variable = variable_new(x, NULL, value->type, value->loc);
    variable->direction = by_reference ? DIRECTION_REFERENCE : DIRECTION_IN;
    variable->is_mutable = by_reference && value->is_assignable;
    return variable;
}

Expr *expr_let(Context *x, Variable *variable, Expr *value, Expr *body)
{
    if (variable->direction == DIRECTION_REFERENCE && variable->is_written)
        expr_mark_written(value);
    Expr *expr = expr_new(x, EXPR_LET, body->loc, body->type, ARGUMENTS(value, body));
    expr->variable = variable;
    return expr;
}

void expr_mark_written(Expr *place)
{
    while (place->count && place->kind != EXPR_DEREFERENCE && place->kind != EXPR_IR && place->operands[0]) {
        // What is written through a handle or a pointer leaves the handle itself as it was.
        const Type *whole = place->operands[0]->type;
        if (place->kind != EXPR_CONVERT &&
            (whole->kind == TYPE_POINTER ||
             (place->kind == EXPR_ACCESSOR && type_is_handle(whole) && !place->operands[0]->is_assignable)))
            return;
        place = place->operands[0];
    }
    if (place->kind == EXPR_LOCAL)
        place->variable->is_written = true;
}

bool expr_is_poison(const Expr *expr)
{
    return expr->type->kind == TYPE_ERROR;
}

bool arguments_are_poison(Arguments arguments)
{
    for (uint32_t i = 0; i < arguments.count; i++)
        if (expr_is_poison(arguments.items[i]))
            return true;
    return false;
}

Stmt *stmt_new(Context *x, StmtKind kind, Loc loc, Expr *value)
{
    Stmt *stmt = ARENA_NEW(x->c->arena, Stmt);
    *stmt = (Stmt){.kind = kind, .loc = loc, .value = value};
    return stmt;
}
