// Keeps sums and products of generic values in one form, so that (N + 1) * 2 and 2 + N + N are the same size:
// a sum of products in the order of their ids, each times its coefficient, and then a constant.

#include "core/check/checker.h"

enum { MOST_TERMS = 32 };

typedef struct Term {
    const Type *product; // NULL for the constant
    uint64_t coefficient;
} Term;

typedef struct Polynomial {
    Term terms[MOST_TERMS];
    uint32_t count;
    bool overflowed;
} Polynomial;

static bool is_operation(const Type *type, Operator op)
{
    return type->kind == TYPE_OPERATION && type->op == op && type->arguments->count == 2;
}

static const Type *join(Checker *c, Operator op, const Type *left, const Type *right)
{
    if (!left || !right)
        return left ? left : right;
    const TypeList *operands = type_list(c, (const Type *[]){left, right}, 2);
    return type_intern(c, &(Type){.kind = TYPE_OPERATION, .op = op, .arguments = operands});
}

// A product is a chain that leans left, with its factors in the order of their ids.
static const Type *multiply(Checker *c, const Type *left, const Type *right)
{
    if (!left || !right)
        return left ? left : right;
    if (is_operation(right, OPERATOR_MULTIPLY))
        return multiply(c, multiply(c, left, right->arguments->items[0]), right->arguments->items[1]);
    bool is_chain = is_operation(left, OPERATOR_MULTIPLY);
    const Type *last = is_chain ? left->arguments->items[1] : left;
    if (last->id <= right->id)
        return join(c, OPERATOR_MULTIPLY, left, right);
    return join(c, OPERATOR_MULTIPLY, multiply(c, is_chain ? left->arguments->items[0] : NULL, right), last);
}

static uint32_t rank_of(const Type *product)
{
    return product ? product->id : UINT32_MAX;
}

static void add_term(Polynomial *sum, Term term)
{
    uint32_t at = 0;
    while (at < sum->count && rank_of(sum->terms[at].product) < rank_of(term.product))
        at++;
    if (at < sum->count && sum->terms[at].product == term.product) {
        sum->terms[at].coefficient += term.coefficient;
        return;
    }
    sum->overflowed |= sum->count == MOST_TERMS;
    if (sum->overflowed)
        return;
    for (uint32_t i = sum->count++; i > at; i--)
        sum->terms[i] = sum->terms[i - 1];
    sum->terms[at] = term;
}

static void add_scaled(Polynomial *sum, const Type *value, uint64_t scale)
{
    const Type *const *operands = value->arguments ? value->arguments->items : NULL;
    if (value->kind == TYPE_VALUE) {
        add_term(sum, (Term){NULL, scale * (uint64_t)value->value});
    } else if (operands && is_operation(value, OPERATOR_ADD) && !sum->overflowed) {
        add_scaled(sum, operands[0], scale);
        add_scaled(sum, operands[1], scale);
    } else if (operands && is_operation(value, OPERATOR_MULTIPLY) && operands[1]->kind == TYPE_VALUE) {
        add_term(sum, (Term){operands[0], scale * (uint64_t)operands[1]->value});
    } else {
        add_term(sum, (Term){value, scale});
    }
}

static Polynomial product_of(Checker *c, const Type *left, const Type *right)
{
    Polynomial first = {0}, second = {0};
    add_scaled(&first, left, 1);
    add_scaled(&second, right, 1);
    Polynomial product = {.overflowed = first.overflowed || second.overflowed};
    for (const Term *a = first.terms; a < first.terms + first.count; a++)
        for (const Term *b = second.terms; b < second.terms + second.count; b++)
            add_term(&product, (Term){multiply(c, a->product, b->product), a->coefficient * b->coefficient});
    return product;
}

const Type *type_polynomial(Checker *c, Operator op, const Type *left, const Type *right)
{
    if (left->kind == TYPE_ERROR || right->kind == TYPE_ERROR)
        return c->error;
    Polynomial sum = op == OPERATOR_MULTIPLY ? product_of(c, left, right) : (Polynomial){0};
    if (op != OPERATOR_MULTIPLY) {
        add_scaled(&sum, left, 1);
        add_scaled(&sum, right, op == OPERATOR_ADD ? 1 : UINT64_MAX);
    }
    if (sum.overflowed)
        return NULL;
    const Type *result = NULL;
    for (const Term *term = sum.terms; term < sum.terms + sum.count; term++) {
        bool is_bare = term->product && term->coefficient == 1;
        const Type *coefficient = is_bare ? NULL : type_value(c, (int64_t)term->coefficient);
        if (term->coefficient)
            result = join(c, OPERATOR_ADD, result, join(c, OPERATOR_MULTIPLY, term->product, coefficient));
    }
    return result ? result : type_value(c, 0);
}
