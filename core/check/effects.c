// Whether an initializer may do more than give a value. In HLSL such a one runs even if its variable is
// unused; Slang's reference lets it be skipped.

#include "core/check/rules/rules.h"

#include <string.h>

typedef struct Search {
    Checker *c;
    Map entered;
    bool may_write;
} Search;

static bool is_writable_resource(const Type *type)
{
    if (!type_is_resource(type))
        return false;
    enum { TEXTURE_ACCESS = 4 };
    if (name_is(type->decl->name, "__Texture"))
        return type->arguments->items[TEXTURE_ACCESS]->value;
    const char *name = type->decl->name->text;
    return strstr(name, "RW") || strstr(name, "Rasterizer") || strstr(name, "Append") ||
           strstr(name, "Consume");
}

static void find_write(void *context, const Expr *expr)
{
    Search *search = context;
    Checker *c = search->c;
    search->may_write |=
        (expr->kind == EXPR_GLOBAL && expr->is_assignable) || is_writable_resource(expr->type);
    if (search->may_write || expr->kind != EXPR_CALL || check_is_prelude(c, expr->ref.decl))
        return;
    Ref callee = check_resolve(c, expr->ref);
    const Body *body = check_body(c, callee);
    if (!body || map_get(&search->entered, MAP_KEY(body)))
        return;
    map_put(c->arena, &search->entered, MAP_KEY(body), true);
    compile_enter(c->compile, expr->loc);
    visit_statement(&(Visitor){.expression = find_write, .context = search}, body->block);
    compile_leave(c->compile);
}

bool initializer_may_write(Checker *c, Ref variable)
{
    const Expr *initializer = check_initializer(c, variable);
    if (!initializer || initializer->kind == EXPR_CONSTANT || c->compile->error_count)
        return false;
    Search search = {.c = c};
    visit_expression(&(Visitor){.expression = find_write, .context = &search}, initializer);
    return search.may_write;
}
