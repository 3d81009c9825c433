// The bounds on generic parameters: reading them, and whether some arguments meet them.

#include "core/check/expression.h"

static void add_base_bounds(Context *x, BoundVec *bounds, const Type *subject, const NodeVec *bases)
{
    VEC_EACH (base, bases)
        VEC_PUSH(x->c->arena, bounds,
                 (Bound){NULL, CONSTRAINT_CONFORMS, false, subject, check_type(x, *base)});
}

static void add_written_bound(Context *x, BoundVec *bounds, const Constraint *constraint)
{
    Checker *c = x->c;
    Bound bound = {constraint, constraint->kind, constraint->is_optional, NULL, NULL};
    bound.left = check_generic_argument(x, constraint->left);
    if (constraint->kind != CONSTRAINT_CONDITION)
        bound.right = check_generic_argument(x, constraint->right);
    if (bound.left->kind == TYPE_EXPAND && bound.right) {
        bound.left = bound.left->element;
    } else if (bound.left->kind == TYPE_EACH) {
        bound.left = bound.left->element;
    }
    VEC_PUSH(c->arena, bounds, bound);
}

const BoundVec *decl_bounds(Checker *c, Decl *decl)
{
    Symbol *symbol = symbol_of(c, decl);
    bool is_associated = decl->kind == DECL_ASSOCIATED_TYPE;
    if (symbol->bounds_progress != PROGRESS_NONE ||
        (!decl->generics.count && !decl->constraints.count && !is_associated))
        return &symbol->bounds;
    symbol->bounds_progress = PROGRESS_STARTED;
    Context x;
    context_enter(&x, c, decl, NULL);
    if (is_associated)
        add_base_bounds(&x, &symbol->bounds, ref_type(c, ref_identity(c, decl)), &decl->bases);
    for (uint32_t i = 0; i < decl->generics.count; i++)
        add_base_bounds(&x, &symbol->bounds, symbol->identity->items[symbol->generic_offset + i],
                        &decl->generics.items[i]->bases);
    VEC_EACH (constraint, &decl->constraints)
        add_written_bound(&x, &symbol->bounds, constraint);
    context_leave(&x);
    symbol->bounds_progress = PROGRESS_DONE;
    return &symbol->bounds;
}

void context_assume_equalities(Context *x, bool even_optional)
{
    Checker *c = x->c;
    if (x->equalities.count || !x->arguments->symbolic)
        return;
    for (Decl *decl = x->decl; decl; decl = decl->parent) {
        const BoundVec *bounds = decl_bounds(c, decl);
        for (uint32_t i = 0; i < bounds->count; i++) {
            Bound bound = bounds->items[i];
            if (bound.kind != CONSTRAINT_EQUAL || (bound.is_optional && !even_optional))
                continue;
            bound.left = type_substitute(c, bound.left, x->arguments);
            bound.right = type_substitute(c, bound.right, x->arguments);
            VEC_PUSH(c->arena, &x->equalities, bound);
        }
    }
}

static bool types_agree(Checker *c, const Type *left, const Type *right)
{
    if (c->current && left != right) {
        context_assume_equalities(c->current, false);
        left = type_normalize(c->current, left);
        right = type_normalize(c->current, right);
    }
    if (left->kind != TYPE_PACK || right->kind == TYPE_PACK)
        return type_plain(c, left) == type_plain(c, right) || left->kind == TYPE_ERROR ||
               right->kind == TYPE_ERROR;
    for (uint32_t i = 0; i < left->arguments->count; i++)
        if (left->arguments->items[i] != right)
            return false;
    return true;
}

static bool type_converts(Checker *c, Decl *decl, const Bound *bound, const Type *to, const Type *from)
{
    bool failed = false;
    Context x;
    context_enter(&x, c, c->current ? c->current->decl : decl, c->current ? c->current->arguments : NULL);
    x.failed = &failed;
    Expr *value = expr_leaf(&x, EXPR_ZERO, 0, from);
    if (bound->syntax->is_implicit)
        convert(&x, value, to);
    else
        construct(&x, to, ARGUMENTS(value), 0);
    context_leave(&x);
    return !failed;
}

static bool bound_holds(Checker *c, Ref ref, const Bound *bound)
{
    bool is_each = bound->left->kind != TYPE_PARAMETER && type_mentions_each(bound->left);
    const Type *left = type_substitute(c, is_each ? type_expand(c, bound->left) : bound->left, ref.arguments);
    if (bound->kind == CONSTRAINT_CONDITION)
        return left->kind != TYPE_VALUE || left->value;
    const Type *right = type_substitute(c, bound->right, ref.arguments);
    switch (bound->kind) {
    case CONSTRAINT_CONFORMS:
        return check_conforms(c, c->current ? type_normalize(c->current, left) : left, right);
    case CONSTRAINT_EQUAL: return types_agree(c, left, right);
    default: return type_converts(c, ref.decl, bound, left, right);
    }
}

const Bound *bounds_unmet(Checker *c, Ref ref)
{
    const BoundVec *bounds = decl_bounds(c, ref.decl);
    for (uint32_t i = 0; i < bounds->count; i++)
        if (!bounds->items[i].is_optional && !bound_holds(c, ref, &bounds->items[i]))
            return &bounds->items[i];
    return NULL;
}

void bounds_report(Context *x, Ref ref, const Bound *unmet, Loc loc)
{
    Checker *c = x->c;
    if (unmet->kind == CONSTRAINT_CONDITION) {
        check_error(x, loc, CODE_UNMET_CONSTRAINT, "'%s' does not meet its 'where' clause", ref_text(c, ref));
        return;
    }
    const char *verb = unmet->kind == CONSTRAINT_CONFORMS ? "conform to"
                       : unmet->kind == CONSTRAINT_EQUAL  ? "be"
                                                          : "be made from";
    check_error(x, loc, CODE_UNMET_CONSTRAINT, "'%s' needs '%s' to %s '%s'", ref_text(c, ref),
                type_text(c, type_substitute(c, unmet->left, ref.arguments)), verb,
                type_text(c, type_substitute(c, unmet->right, ref.arguments)));
}
