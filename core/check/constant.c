// Values that the checker itself must know: sizes, generic arguments, cases and attributes' arguments.

#include "core/check/expression.h"
#include "core/ir/evaluate.h"

int64_t constant_wrap(Scalar scalar, int64_t value)
{
    if (scalar == SCALAR_BOOL)
        return value != 0;
    uint32_t unused = 64 - scalar_bits(scalar);
    uint64_t moved = (uint64_t)value << unused;
    return scalar_is_signed(scalar) ? (int64_t)moved >> unused : (int64_t)(moved >> unused);
}

static bool divide(Operator op, bool is_signed, int64_t left, int64_t right, int64_t *result)
{
    if (right == 0)
        return false;
    if (!is_signed)
        *result = (int64_t)(op == OPERATOR_DIVIDE ? (uint64_t)left / (uint64_t)right
                                                  : (uint64_t)left % (uint64_t)right);
    else if (right == -1)
        *result = op == OPERATOR_DIVIDE ? (int64_t)(0 - (uint64_t)left) : 0;
    else
        *result = op == OPERATOR_DIVIDE ? left / right : left % right;
    return true;
}

static bool compare(Operator op, bool less, bool equal, bool greater)
{
    const bool answers[] = {equal, !equal, less, less || equal, greater, greater || equal};
    return answers[op - OPERATOR_EQUAL];
}

bool constant_integer_operation(Operator op, bool is_signed, int64_t left, int64_t right, int64_t *result)
{
    uint64_t a = (uint64_t)left, b = (uint64_t)right, value = 0;
    switch (op) {
    case OPERATOR_DIVIDE:
    case OPERATOR_REMAINDER: return divide(op, is_signed, left, right, result);
    case OPERATOR_ADD: value = a + b; break;
    case OPERATOR_SUBTRACT: value = a - b; break;
    case OPERATOR_MULTIPLY: value = a * b; break;
    case OPERATOR_BIT_AND: value = a & b; break;
    case OPERATOR_BIT_OR: value = a | b; break;
    case OPERATOR_BIT_XOR: value = a ^ b; break;
    case OPERATOR_SHIFT_LEFT: value = a << (b & 63); break;
    case OPERATOR_SHIFT_RIGHT: value = is_signed ? (uint64_t)(left >> (b & 63)) : a >> (b & 63); break;
    case OPERATOR_AND: value = a && b; break;
    case OPERATOR_OR: value = a || b; break;
    case OPERATOR_PLUS: value = a; break;
    case OPERATOR_NEGATE: value = 0 - a; break;
    case OPERATOR_NOT: value = !a; break;
    case OPERATOR_BIT_NOT: value = ~a; break;
    default:
        if (!operator_compares(op))
            return false;
        value = compare(op, is_signed ? left < right : a < b, a == b, is_signed ? left > right : a > b);
    }
    *result = (int64_t)value;
    return true;
}

// SCALAR_COUNT unless it is a scalar or an enum.
static Scalar scalar_of(const Type *type)
{
    if (type->kind == TYPE_ENUM)
        type = type->element;
    return type->kind == TYPE_SCALAR ? type->scalar : SCALAR_COUNT;
}

static bool is_scalar_constant(const Expr *expr)
{
    return expr && expr->kind == EXPR_CONSTANT && scalar_of(expr->type) != SCALAR_COUNT;
}

static double round_to(Scalar scalar, double value)
{
    return evaluate_to_real(scalar, evaluate_from_real(scalar, value));
}

static Expr *make_real(Context *x, Loc loc, const Type *type, double value, bool is_literal)
{
    Expr *result = expr_leaf(x, EXPR_CONSTANT, loc, type);
    result->real = is_literal ? value : round_to(scalar_of(type), value);
    result->is_literal = is_literal;
    return result;
}

static Expr *convert_scalar(Context *x, const Expr *value, const Type *type)
{
    Scalar from = scalar_of(value->type), to = scalar_of(type);
    if (!scalar_is_float(from) && !scalar_is_float(to))
        return expr_integer(x, value->loc, type, constant_wrap(to, value->integer));
    if (!scalar_is_float(to)) {
        int64_t whole = to == SCALAR_BOOL ? value->real != 0 : (int64_t)evaluate_from_real(to, value->real);
        return expr_integer(x, value->loc, type, constant_wrap(to, whole));
    }
    bool keeps_digits = x->c->dialect->is_slang || x->c->dialect->literals_adapt;
    if (scalar_is_float(from))
        return make_real(x, value->loc, type, keeps_digits ? value->real : round_to(from, value->real),
                         false);
    // Going through a double would round a 64-bit integer twice.
    uint64_t magnitude = (uint64_t)value->integer;
    double real = from == SCALAR_U64 ? (to == SCALAR_F32 ? (float)magnitude : (double)magnitude)
                                     : (to == SCALAR_F32 ? (float)value->integer : (double)value->integer);
    return make_real(x, value->loc, type, real, false);
}

static Expr *operate_on_reals(Context *x, const Expr *at, const Type *type, const Expr *left,
                              const Expr *right)
{
    bool is_literal = left->is_literal && right->is_literal;
    Scalar scalar = scalar_of(left->type);
    double a = is_literal ? left->real : round_to(scalar, left->real);
    double b = is_literal ? right->real : round_to(scalar, right->real);
    if (operator_compares(at->op))
        return expr_integer(x, at->loc, type, compare(at->op, (a < b), a == b, a > b));
    double value = 0;
    switch (at->op) {
    case OPERATOR_ADD: value = a + b; break;
    case OPERATOR_SUBTRACT: value = a - b; break;
    case OPERATOR_MULTIPLY: value = a * b; break;
    case OPERATOR_DIVIDE: value = a / b; break;
    case OPERATOR_PLUS: value = a; break;
    case OPERATOR_NEGATE: value = -a; break;
    default: return NULL;
    }
    // The bits of a NaN that the host makes differ between hosts.
    return make_real(x, at->loc, type, __builtin_isnan(value) ? __builtin_nan("") : value, is_literal);
}

// The operation of `at` on scalars; a unary one has its operand on both sides. NULL if it has no value.
static Expr *operate(Context *x, const Expr *at, const Type *type, const Expr *left, const Expr *right)
{
    Scalar scalar = scalar_of(left->type), result_scalar = scalar_of(type);
    if (scalar_is_float(scalar))
        return operate_on_reals(x, at, type, left, right);
    bool is_literal = left->is_literal && right->is_literal && result_scalar != SCALAR_BOOL;
    bool is_wide = is_literal && x->c->dialect->literals_adapt;
    int64_t a = left->integer, b = right->integer, value = 0;
    // HLSL uses only the count's low bits. slangc's constants are shifted out altogether.
    bool is_shift = at->op == OPERATOR_SHIFT_LEFT || at->op == OPERATOR_SHIFT_RIGHT;
    if (is_shift && x->c->dialect->is_slang && (uint64_t)b >= 64) {
        a = at->op == OPERATOR_SHIFT_RIGHT && scalar_is_signed(scalar) && a < 0 ? -1 : 0;
        b = 0;
    } else if (is_shift && !x->c->dialect->is_slang && !is_wide) {
        b &= scalar_bits(scalar) - 1;
    }
    Operator op = at->op == OPERATOR_BIT_NOT && scalar == SCALAR_BOOL ? OPERATOR_NOT : at->op;
    if (!constant_integer_operation(op, scalar_is_signed(scalar), a, b, &value))
        return NULL;
    Expr *result = expr_integer(x, at->loc, type, is_wide ? value : constant_wrap(result_scalar, value));
    result->is_literal = is_literal;
    return result;
}

Expr *constant_fold(Context *x, Expr *expr)
{
    for (uint32_t i = 0; i < expr->count; i++) {
        const Expr *operand = expr->operands[i];
        if (operand->kind == EXPR_LOCAL && is_scalar_constant(operand->variable->constant) &&
            !operand->variable->constant->is_literal && operand->variable->constant->type == operand->type)
            expr->operands[i] = operand->variable->constant;
        else if (!is_scalar_constant(operand))
            return expr;
    }
    if (expr->count == 0 || scalar_of(expr->type) == SCALAR_COUNT)
        return expr;
    Expr *result = NULL, *first = expr->operands[0];
    if (expr->kind == EXPR_CONVERT)
        result = convert_scalar(x, first, expr->type);
    else if (expr->kind == EXPR_UNARY || expr->kind == EXPR_BINARY)
        result = operate(x, expr, expr->type, first, expr->operands[expr->count - 1]);
    else if (expr->kind == EXPR_CONDITIONAL || expr->kind == EXPR_SELECT)
        result = expr->operands[first->integer ? 1 : 2];
    return result ? result : expr;
}

static Expr *call_intrinsic(Context *x, const Expr *call, const Type *type, Expr *const *operands)
{
    IrOp op = (IrOp)call->intrinsic->op;
    uint64_t bits[3] = {0}, result = 0;
    if (!(ir_op_traits(op) & IR_TRAIT_EACH))
        return NULL;
    for (uint32_t i = 0; i < call->count; i++) {
        Scalar scalar = scalar_of(operands[i]->type);
        bits[i] = scalar_is_float(scalar)
                      ? evaluate_from_real(scalar, operands[i]->real)
                      : (uint64_t)operands[i]->integer & UINT64_MAX >> (64 - scalar_bits(scalar));
    }
    Scalar to = scalar_of(type);
    if (!evaluate_scalar(op, scalar_of(operands[0]->type), to, bits, &result))
        return NULL;
    return scalar_is_float(to) ? make_real(x, call->loc, type, evaluate_to_real(to, result), false)
                               : expr_integer(x, call->loc, type, constant_wrap(to, (int64_t)result));
}

static Expr *evaluate_zero(Context *x, const Type *type, Loc loc)
{
    return expr_leaf(x, scalar_of(type) == SCALAR_COUNT ? EXPR_AGGREGATE : EXPR_CONSTANT, loc, type);
}

// A scalar stands for each of its components, and what an aggregate leaves out is zero.
static Expr *member_of(Context *x, Expr *whole, uint64_t index, const Type *type)
{
    if (whole->kind == EXPR_CONSTANT)
        return whole;
    return index < whole->count ? whole->operands[index] : evaluate_zero(x, type, whole->loc);
}

static Expr *evaluate_component(Context *x, const Expr *expr, const Type *type, Expr *const *operands)
{
    switch (expr->kind) {
    case EXPR_CONVERT: return convert_scalar(x, operands[0], type);
    case EXPR_SELECT: return operands[operands[0]->integer ? 1 : 2];
    case EXPR_INTRINSIC: return call_intrinsic(x, expr, type, operands);
    default: return operate(x, expr, type, operands[0], operands[expr->count - 1]);
    }
}

// 0 unless it is a scalar, or a vector of a known size.
static uint32_t width_of(const Type *type)
{
    if (type->kind == TYPE_VECTOR && type->count->kind == TYPE_VALUE && type->count->value <= 4 &&
        type->element->kind == TYPE_SCALAR)
        return (uint32_t)type->count->value;
    return scalar_of(type) != SCALAR_COUNT;
}

static Expr *make_numeric(Context *x, const Expr *like, Expr **components)
{
    if (like->type->kind != TYPE_VECTOR)
        return components[0];
    return expr_new(x, EXPR_AGGREGATE, like->loc, like->type, (Arguments){components, width_of(like->type)});
}

static Expr *evaluate_each(Context *x, const Expr *expr)
{
    Expr *values[3] = {0}, *components[4] = {0};
    uint32_t width = width_of(expr->type);
    if (!width || expr->count == 0 || expr->count > COUNT_OF(values))
        return NULL;
    for (uint32_t i = 0; i < expr->count; i++)
        if (!width_of(expr->operands[i]->type) || !(values[i] = constant_evaluate(x, expr->operands[i])))
            return NULL;
    for (uint32_t k = 0; k < width; k++) {
        Expr *operands[3] = {0};
        for (uint32_t i = 0; i < expr->count; i++)
            operands[i] =
                member_of(x, values[i], width_of(values[i]->type) > 1 ? k : 0, type_element(values[i]->type));
        if (!(components[k] = evaluate_component(x, expr, type_element(expr->type), operands)))
            return NULL;
    }
    return make_numeric(x, expr, components);
}

static Expr *evaluate_swizzle(Context *x, const Expr *expr)
{
    Expr *whole = constant_evaluate(x, expr->operands[0]), *components[4] = {0};
    for (uint32_t i = 0; whole && i < expr->component_count; i++)
        components[i] = member_of(x, whole, expr->components[i], type_element(expr->type));
    return whole ? make_numeric(x, expr, components) : NULL;
}

static void gather_scalars(Context *x, Expr *value, ExprVec *scalars)
{
    uint32_t count = value->type->kind == TYPE_VECTOR ? width_of(value->type) : value->count;
    if (value->kind == EXPR_CONSTANT)
        VEC_PUSH(x->c->arena, scalars, value);
    for (uint32_t i = 0; i < count; i++)
        gather_scalars(x, member_of(x, value, i, type_element(value->type)), scalars);
}

// Only into a scalar, a vector or an array of those. NULL for any other type.
static Expr *assemble(Context *x, const Type *type, const ExprVec *scalars, uint32_t *next, Loc loc)
{
    if (scalar_of(type) != SCALAR_COUNT) {
        uint32_t index = scalars->count == 1 ? 0 : (*next)++;
        return index < scalars->count ? convert_scalar(x, scalars->items[index], type)
                                      : evaluate_zero(x, type, loc);
    }
    if ((type->kind != TYPE_VECTOR && type->kind != TYPE_ARRAY) || !type->count ||
        type->count->kind != TYPE_VALUE || type->count->value > scalars->count + 4)
        return NULL;
    Arguments members = {ARENA_ARRAY(x->c->arena, Expr *, type->count->value), (uint32_t)type->count->value};
    for (uint32_t i = 0; i < members.count; i++)
        if (!(members.items[i] = assemble(x, type->element, scalars, next, loc)))
            return NULL;
    return expr_new(x, EXPR_AGGREGATE, loc, type, members);
}

static Expr *evaluate_members(Context *x, const Expr *expr)
{
    Expr *result =
        expr_new(x, EXPR_AGGREGATE, expr->loc, expr->type, (Arguments){expr->operands, expr->count});
    for (uint32_t i = 0; i < expr->count; i++)
        if (!(result->operands[i] = constant_evaluate(x, expr->operands[i])))
            return NULL;
    if (expr->kind == EXPR_AGGREGATE)
        return result;
    ExprVec scalars = {0};
    for (uint32_t i = 0; i < expr->count; i++) {
        if (!width_of(result->operands[i]->type))
            return NULL;
        gather_scalars(x, result->operands[i], &scalars);
    }
    return assemble(x, expr->type, &scalars, &(uint32_t){0}, expr->loc);
}

static Expr *evaluate_member(Context *x, const Expr *expr)
{
    Expr *whole = constant_evaluate(x, expr->operands[0]);
    const Expr *index = whole && expr->kind == EXPR_INDEX ? constant_evaluate(x, expr->operands[1]) : NULL;
    if (!whole || (expr->kind == EXPR_INDEX && !index) || whole->type->kind == TYPE_POINTER)
        return NULL;
    return member_of(x, whole, index ? (uint64_t)index->integer : expr->index, expr->type);
}

// A scalar's value takes the place of its initializer, so that a chain of constants is worked out once.
static Expr *evaluate_initializer(Context *x, Expr **initializer)
{
    Expr *value = *initializer ? constant_evaluate(x, *initializer) : NULL;
    if (is_scalar_constant(value))
        *initializer = value;
    return value;
}

static Expr *evaluate_global(Context *x, Ref ref)
{
    Checker *c = x->c;
    if (ref.decl->kind != DECL_VARIABLE || (decl_is_requirement(ref.decl) && ref.arguments->symbolic) ||
        check_is_dynamic(c, ref))
        return NULL;
    ref = check_resolve(c, ref);
    if (check_storage(c, ref.decl) != STORAGE_CONSTANT || !check_initializer(c, ref))
        return NULL;
    return evaluate_initializer(x, &instance_of(c, ref)->initializer);
}

// The value, as a type, of an expression that asks about types. NULL for any other.
static const Type *type_query(Checker *c, const Expr *expr)
{
    if (expr->kind == EXPR_TYPE_VALUE)
        return expr->subject;
    if (expr->kind == EXPR_IS && expr->count == 0)
        return type_functor(c, FUNCTOR_IS, expr->subject, expr->target);
    if ((expr->kind == EXPR_SIZE_OF || expr->kind == EXPR_ALIGN_OF) && !expr->target)
        return type_functor(c, expr->kind == EXPR_SIZE_OF ? FUNCTOR_SIZE : FUNCTOR_ALIGNMENT, expr->subject,
                            NULL);
    return NULL;
}

static Expr *evaluate_query(Context *x, const Expr *expr)
{
    const Type *value = type_query(x->c, expr);
    if (!value || value->kind != TYPE_VALUE || scalar_of(expr->type) == SCALAR_COUNT)
        return NULL;
    return convert_scalar(x, expr_integer(x, expr->loc, type_scalar(x->c, SCALAR_I64), value->value),
                          expr->type);
}

static Expr *evaluate(Context *x, Expr *expr)
{
    switch (expr->kind) {
    case EXPR_CONSTANT: return is_scalar_constant(expr) ? expr : NULL;
    case EXPR_ZERO: return expr->type->symbolic ? NULL : evaluate_zero(x, expr->type, expr->loc);
    case EXPR_LOCAL: return evaluate_initializer(x, &expr->variable->constant);
    case EXPR_GLOBAL: return evaluate_global(x, expr->ref);
    case EXPR_FIELD:
    case EXPR_INDEX: return evaluate_member(x, expr);
    case EXPR_SWIZZLE: return width_of(expr->type) ? evaluate_swizzle(x, expr) : NULL;
    case EXPR_FLATTEN:
    case EXPR_AGGREGATE: return evaluate_members(x, expr);
    case EXPR_CONVERT:
    case EXPR_UNARY:
    case EXPR_BINARY:
    case EXPR_SELECT:
    case EXPR_INTRINSIC: return evaluate_each(x, expr);
    case EXPR_CONDITIONAL: {
        const Expr *condition = constant_evaluate(x, expr->operands[0]);
        return condition ? constant_evaluate(x, expr->operands[condition->integer ? 1 : 2]) : NULL;
    }
    default: return evaluate_query(x, expr);
    }
}

Expr *constant_evaluate(Context *x, Expr *expr)
{
    compile_enter(x->c->compile, expr->loc);
    Expr *value = evaluate(x, expr);
    compile_leave(x->c->compile);
    return value;
}

static const Type *symbolic_operation(Context *x, const Expr *expr)
{
    const Type *operands[3] = {0};
    for (uint32_t i = 0; i < expr->count; i++)
        if (!(operands[i] = constant_as_type(x, expr->operands[i])))
            return NULL;
    if (expr->kind != EXPR_CONVERT && expr->kind != EXPR_FLATTEN)
        return type_operation(x->c, expr->count == 3 ? OPERATOR_NONE : expr->op, operands, expr->count);
    Scalar scalar = scalar_of(expr->type);
    bool keeps_value = scalar != SCALAR_BOOL && (scalar == SCALAR_COUNT || scalar_bits(scalar) >= 32);
    return keeps_value ? operands[0]
                       : type_functor(x->c, FUNCTOR_CAST, type_scalar(x->c, scalar), operands[0]);
}

static const Type *symbolic_value(Context *x, Expr *expr)
{
    switch (expr->kind) {
    case EXPR_LOCAL: return expr->variable->constant ? constant_as_type(x, expr->variable->constant) : NULL;
    case EXPR_GLOBAL: return expr->ref.decl->kind == DECL_VARIABLE ? type_constant(x->c, expr->ref) : NULL;
    case EXPR_FLATTEN: return expr->count == 1 ? symbolic_operation(x, expr) : NULL;
    case EXPR_CONVERT:
    case EXPR_UNARY:
    case EXPR_BINARY:
    case EXPR_SELECT:
    case EXPR_CONDITIONAL: return symbolic_operation(x, expr);
    default: return type_query(x->c, expr);
    }
}

const Type *constant_as_type(Context *x, Expr *expr)
{
    Scalar scalar = scalar_of(expr->type);
    if (scalar == SCALAR_COUNT ? !type_is_opaque(expr->type) : scalar_is_float(scalar))
        return NULL;
    const Expr *known = constant_evaluate(x, expr);
    if (is_scalar_constant(known))
        return type_value(x->c, known->integer);
    compile_enter(x->c->compile, expr->loc);
    const Type *value = symbolic_value(x, expr);
    compile_leave(x->c->compile);
    return value && value->kind != TYPE_ERROR ? value : NULL;
}
