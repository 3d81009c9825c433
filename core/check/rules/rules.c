// Applies the rules to each declaration and body, and holds what they share.

#include "core/check/rules/rules.h"

void rules_check_declaration(Checker *c, Decl *decl)
{
    rules_check_member(c, decl);
    rules_check_redeclaration(c, decl);
    rules_check_modifiers(c, decl);
    if (c->dialect->is_slang) {
        rules_check_visibility(c, decl);
        rules_check_generics(c, decl);
        rules_check_inheritance(c, decl);
    }
    if (symbol_of(c, decl)->per_instance)
        return;
    if (c->dialect->is_slang)
        rules_check_derivatives(c, decl);
    if (decl->kind == DECL_VARIABLE)
        rules_check_variable(c, decl);
    else if (decl_is_callable(decl))
        rules_check_parameters(c, decl);
}

void rules_check_body(Context *x, const Body *body)
{
    if (x->failed)
        return;
    // A statement with an error in it may have been a return.
    if (!x->c->compile->error_count)
        rules_check_returns(x, body);
    if (x->c->dialect->is_slang) {
        rules_check_expressions(x, body);
        rules_check_derivative_flow(x, body);
        if (x->arguments->symbolic)
            rules_check_optional_bounds(x, body);
    }
}

void visit_expression(const Visitor *visitor, const Expr *expr)
{
    if (!expr || !visitor->expression)
        return;
    visitor->expression(visitor->context, expr);
    for (uint32_t i = 0; i < expr->count; i++)
        visit_expression(visitor, expr->operands[i]);
}

void visit_statement(const Visitor *visitor, const Stmt *stmt)
{
    if (!stmt)
        return;
    if (visitor->statement)
        visitor->statement(visitor->context, stmt);
    visit_expression(visitor, stmt->value);
    VEC_EACH (each, &stmt->statements)
        visit_statement(visitor, *each);
    visit_statement(visitor, stmt->body);
    visit_statement(visitor, stmt->otherwise);
    visit_expression(visitor, stmt->step);
}

const Expr *place_root(const Expr *place)
{
    while ((place->kind >= EXPR_FIELD && place->kind <= EXPR_INDEX) || place->kind == EXPR_CONVERT)
        place = place->operands[0];
    return place;
}

uint32_t decl_language_version(Checker *c, Decl *decl)
{
    return symbol_of(c, decl)->module->language_version;
}

static bool holds_unseen(Checker *c, const Type *type, bool (*test)(const Type *), Map *seen)
{
    while (type->kind == TYPE_ARRAY && !test(type))
        type = type->element;
    if (test(type))
        return true;
    if ((type->kind != TYPE_STRUCT && type->kind != TYPE_TUPLE) || type_is_handle(type) ||
        map_get(seen, MAP_KEY(type)))
        return false;
    VEC_EACH (field, check_fields(c, type)) {
        if (holds_unseen(c, field->type, test, seen))
            return true;
        if (field->type->kind == TYPE_STRUCT)
            map_put(c->arena, seen, MAP_KEY(field->type), true);
    }
    return false;
}

bool type_holds(Checker *c, const Type *type, bool (*test)(const Type *))
{
    return holds_unseen(c, type, test, &(Map){0});
}
