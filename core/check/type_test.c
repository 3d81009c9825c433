// `is` and `as`, and the optionals that `as` gives.

#include "core/check/expression.h"

Expr *expr_optional(Context *x, const Type *optional, Expr *value, Loc loc)
{
    if (!value)
        return expr_leaf(x, EXPR_ZERO, loc, optional);
    return expr_new(x, EXPR_AGGREGATE, loc, optional,
                    ARGUMENTS(value, expr_integer(x, loc, x->c->bool_type, true)));
}

// `value` is NULL when a type is tested.
static Expr *test_type(Context *x, const Type *subject, Expr *value, const Type *target, Loc loc)
{
    Checker *c = x->c;
    const Type *known = type_functor(c, FUNCTOR_IS, subject, target);
    bool is_dynamic = value && type_is_existential(subject);
    if (known->kind == TYPE_VALUE && (known->value || !is_dynamic))
        return expr_integer(x, loc, c->bool_type, known->value);
    Expr *test = expr_new(x, EXPR_IS, loc, c->bool_type, (Arguments){&value, value != NULL});
    test->subject = subject;
    test->target = target;
    return test;
}

static bool is_base_of(Checker *c, const Type *base, const Type *type)
{
    while (type && type != base)
        type = type_base(c, type);
    return type;
}

static Expr *try_cast(Context *x, Expr *value, const Type *target, Loc loc)
{
    const Type *optional = prelude_type(x->c, "Optional", target);
    if (is_base_of(x->c, target, value->type))
        return expr_optional(x, optional, convert(x, value, target), loc);
    Variable *held = variable_for(x, value, false);
    Expr *test = test_type(x, value->type, expr_local(x, loc, held), target, loc);
    Expr *result = expr_optional(x, optional, NULL, loc);
    if (test->kind != EXPR_CONSTANT || test->integer) {
        Expr *cast = expr_new(x, EXPR_RETYPE, loc, target, ARGUMENTS(expr_local(x, loc, held)));
        result = expr_new(x, EXPR_CONDITIONAL, loc, optional,
                          ARGUMENTS(test, expr_optional(x, optional, cast, loc), result));
    }
    return expr_let(x, held, value, result);
}

// An extern type is replaced by its definition at once, so with one about, no type is known to be concrete.
static bool type_may_be_linked(const Checker *c)
{
    VEC_EACH (decl, &c->types_declared)
        if ((*decl)->flags & DECL_EXTERN)
            return true;
    return false;
}

static bool has_optional_bound(Context *x, const Type *subject)
{
    for (Decl *decl = x->decl; decl; decl = decl->parent)
        VEC_EACH (bound, decl_bounds(x->c, decl))
            if (bound->is_optional && bound->left == subject)
                return true;
    return false;
}

// Code that is checked for each instance was written without knowing these types.
static void check_is_askable(Context *x, const Node *node, const Type *subject, const Type *target)
{
    Checker *c = x->c;
    if (symbol_of(c, x->decl)->per_instance)
        return;
    if (target->kind == TYPE_INTERFACE && subject->kind == TYPE_PARAMETER &&
        !has_optional_bound(x, subject) && !check_conforms(c, subject, target))
        check_error(x, node->loc, CODE_BAD_OPERANDS,
                    "testing for the interface '%s' needs 'where optional %s : %s'", type_text(c, target),
                    type_text(c, subject), type_text(c, target));
}

Expr *check_type_test(Context *x, const Node *node)
{
    Expr *left = check_any(x, node->left);
    const Type *target = check_type(x, node->right);
    bool is_type =
        node->kind == NODE_IS &&
        (left->kind == EXPR_TYPE || (left->kind == EXPR_OVERLOADS && overloads_name_a_type(left->overloads)));
    Expr *value = is_type ? NULL : expr_value(x, left);
    const Type *subject = value ? value->type : expr_type_named(x, left);
    if (subject->kind == TYPE_ERROR || target->kind == TYPE_ERROR)
        return expr_poison(x, node->loc);
    check_is_askable(x, node, subject, target);
    bool are_known = value && subject->kind == TYPE_STRUCT && target->kind == TYPE_STRUCT &&
                     !subject->symbolic && !target->symbolic;
    if (are_known && !symbol_of(x->c, x->decl)->per_instance && !is_base_of(x->c, subject, target) &&
        !is_base_of(x->c, target, subject) && !type_may_be_linked(x->c))
        check_error(x, node->loc, CODE_BAD_OPERANDS, "a '%s' is never a '%s'", type_text(x->c, subject),
                    type_text(x->c, target));
    if (node->kind == NODE_AS && value)
        return try_cast(x, value, target, node->loc);
    if (is_base_of(x->c, target, subject))
        return expr_integer(x, node->loc, x->c->bool_type, true);
    return test_type(x, subject, value, target, node->loc);
}
