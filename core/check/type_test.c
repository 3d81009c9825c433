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
    if (node->kind == NODE_AS && value)
        return try_cast(x, value, target, node->loc);
    if (is_base_of(x->c, target, subject))
        return expr_integer(x, node->loc, x->c->bool_type, true);
    return test_type(x, subject, value, target, node->loc);
}
