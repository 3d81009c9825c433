// What `where optional T : I` promises may be used only after a test `T is I`. Any earlier test of T counts.

#include "core/check/rules/rules.h"

typedef struct Uses {
    Context *x;
    BoundVec bounds; // of the function and all that is around it
    Map tested;
} Uses;

static bool is_only_optional(const Uses *uses, const Type *type, const Type *interface)
{
    bool is_optional = false;
    VEC_EACH (bound, &uses->bounds) {
        if (bound->left != type)
            continue;
        bool provides =
            bound->kind != CONSTRAINT_CONFORMS || check_conforms(uses->x->c, bound->right, interface);
        if (provides && !bound->is_optional)
            return false;
        is_optional |= provides;
    }
    return is_optional && type->kind == TYPE_PARAMETER && !map_get(&uses->tested, MAP_KEY(type));
}

static void require_test(const Uses *uses, const Type *type, const Type *interface, Loc loc)
{
    Checker *c = uses->x->c;
    if (is_only_optional(uses, type, interface))
        check_error(uses->x, loc, CODE_UNMET_CONSTRAINT,
                    "this needs a test '%s is %s', since that is optional", type_text(c, type),
                    type_text(c, interface));
}

static void check_use(void *context, const Expr *expr)
{
    Uses *uses = context;
    Checker *c = uses->x->c;
    if (expr->kind == EXPR_IS)
        map_put(c->arena, &uses->tested, MAP_KEY(expr->subject), true);
    if (expr->kind != EXPR_CALL && expr->kind != EXPR_ACCESSOR)
        return;
    Ref callee = expr->ref;
    if (decl_is_requirement(callee.decl))
        require_test(uses, callee.arguments->items[check_this_index(c, callee.decl)],
                     ref_type(c, (Ref){decl_owner(callee.decl), callee.arguments, 0}), expr->loc);
    VEC_EACH (bound, decl_bounds(c, callee.decl))
        if (bound->kind == CONSTRAINT_CONFORMS && !bound->is_optional)
            require_test(uses, type_substitute(c, bound->left, callee.arguments),
                         type_substitute(c, bound->right, callee.arguments), expr->loc);
}

void rules_check_optional_bounds(Context *x, const Body *body)
{
    bool has_optional = false;
    for (const Decl *decl = x->decl; decl; decl = decl->parent)
        VEC_EACH (constraint, &decl->constraints)
            has_optional |= constraint->is_optional;
    if (!has_optional)
        return;
    Uses uses = {.x = x};
    for (Decl *decl = x->decl; decl; decl = decl->parent)
        VEC_EACH (bound, decl_bounds(x->c, decl))
            VEC_PUSH(x->c->arena, &uses.bounds, *bound);
    visit_statement(&(Visitor){.expression = check_use, .context = &uses}, body->block);
}
