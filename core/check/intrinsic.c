// Matches calls to the rows of the intrinsic table, each a family of overloads over one numeric type T.

#include "core/check/expression.h"

#include <string.h>

enum { MOST_PARAMETERS = 8 };

typedef struct RowParameter {
    char letter;
    Direction direction;
} RowParameter;

static uint32_t read_parameters(const Intrinsic *row, RowParameter parameters[MOST_PARAMETERS])
{
    uint32_t count = 0;
    for (const char *letter = row->signature + 1; *letter; letter++) {
        Direction direction = *letter == '&'   ? DIRECTION_OUT
                              : *letter == '*' ? DIRECTION_REFERENCE
                                               : DIRECTION_IN;
        letter += direction != DIRECTION_IN;
        parameters[count++] = (RowParameter){*letter, direction};
    }
    return count;
}

// What a letter of a signature stands for; see prelude.h.
static const Type *type_of_letter(Checker *c, char letter, const Type *subject)
{
    static const char letters[] = "biufhdlqsw";
    static const uint8_t scalars[] = {SCALAR_BOOL, SCALAR_I32, SCALAR_U32, SCALAR_F32, SCALAR_F16,
                                      SCALAR_F64,  SCALAR_I64, SCALAR_U64, SCALAR_I16, SCALAR_U16};
    switch (letter) {
    case 'T': return subject;
    case 'S': return type_element(subject);
    case 'X': return type_matrix(c, subject->element, subject->columns, subject->count);
    case 'v': return c->void_type;
    default: break;
    }
    const Type *element = type_scalar(c, scalars[strchr(letters, letter | 0x20) - letters]);
    return letter >= 'a' ? type_reshape(c, subject, element) : element;
}

// The numeric type that an argument offers, or NULL.
static const Type *numeric_type_of(Checker *c, const Expr *argument)
{
    if (argument->kind >= EXPR_TYPE)
        return NULL;
    const Type *type = argument->type;
    if (type->kind == TYPE_STRUCT && type_forwarded(type))
        type = type_forwarded(type);
    if (type->kind == TYPE_ENUM)
        return type->element;
    return type_is_numeric(c, type) ? type_plain(c, type) : NULL;
}

typedef struct Common {
    const Type *element, *shape;
    bool is_literal, conflicts;
} Common;

static void common_add(Checker *c, Common *common, const Expr *argument, bool gives_shape)
{
    const Type *type = numeric_type_of(c, argument);
    if (!type || common->conflicts)
        return;
    const Type *element = type_element(type), *shape = gives_shape ? type : element;
    if (common->element) {
        element = common_element(c, common->element, common->is_literal, element, argument->is_literal);
        shape = common_shape(common->shape, shape);
    }
    bool is_literal = argument->is_literal && (!common->element || common->is_literal);
    *common = (Common){element, shape, is_literal, !element || !shape};
}

// A place settles T alone. An `out` argument has a say only where the rest are literals.
static Common common_of_arguments(Checker *c, const RowParameter *parameters, Arguments arguments)
{
    Common common = {0};
    for (uint32_t i = 0; i < arguments.count; i++) {
        RowParameter parameter = parameters[i];
        if (parameter.letter != 'T' && parameter.letter != 'S')
            continue;
        if (parameter.direction != DIRECTION_OUT || common.is_literal)
            common_add(c, &common, arguments.items[i], parameter.letter == 'T');
        if (parameter.direction == DIRECTION_REFERENCE)
            break;
    }
    return common;
}

static const Type *nearest_element(Checker *c, const Type *element, const Intrinsic *row)
{
    uint32_t possible = type_scalars(c, element);
    if (!(possible & ~(uint32_t)row->scalars))
        return element;
    // Where floats have an instruction and integers a template, the template serves a T that may be either.
    // An atomic operation takes any T, and the target refuses the instances that it lacks.
    bool takes_place = row->signature[1] == '*';
    if (element->kind != TYPE_SCALAR)
        return !row->op && (takes_place || (row->scalars & SCALARS_INTEGER) == SCALARS_INTEGER) &&
                       possible & SCALARS_INTEGER
                   ? element
                   : NULL;

    Scalar own = element->scalar;
    bool is_unsigned = scalar_is_integer(own) && !scalar_is_signed(own);
    Scalar word = is_unsigned ? SCALAR_U32 : SCALAR_I32, half_word = is_unsigned ? SCALAR_U16 : SCALAR_I16;
    Scalar other_sign = !scalar_is_integer(own) ? SCALAR_U32 : is_unsigned ? own - 1 : own + 1;
    const Scalar for_floats[] = {SCALAR_F32, SCALAR_F64, SCALAR_F16, SCALAR_I32, SCALAR_U32, SCALAR_BOOL};
    const Scalar for_others[] = {scalar_bits(own) > 32 ? other_sign : word,
                                 other_sign,
                                 word,
                                 SCALAR_U32,
                                 SCALAR_F32,
                                 half_word,
                                 SCALAR_F64,
                                 SCALAR_BOOL};
    const Scalar *choices = scalar_is_float(own) ? for_floats : for_others;
    for (size_t i = 0; i < (scalar_is_float(own) ? COUNT_OF(for_floats) : COUNT_OF(for_others)); i++)
        if (row->scalars >> choices[i] & 1)
            return type_scalar(c, choices[i]);
    return NULL;
}

static const Type *nearest_shape(Checker *c, const Type *shape, const Intrinsic *row)
{
    uint32_t own = shape->kind == TYPE_VECTOR   ? SHAPES_VECTOR
                   : shape->kind == TYPE_MATRIX ? SHAPES_MATRIX
                                                : SHAPES_SCALAR;
    if (row->shapes & own ||
        (row->shapes & SHAPES_SQUARE && own == SHAPES_MATRIX && shape->count == shape->columns))
        return shape;
    if (row->shapes & SHAPES_VECTOR3)
        return type_vector(c, c->float_type, 3);
    if (row->shapes & SHAPES_SCALAR && type_component_count(shape) == 1)
        return c->float_type;
    const Type *one = type_value(c, 1);
    if (row->shapes & SHAPES_VECTOR && own == SHAPES_MATRIX && (shape->count == one || shape->columns == one))
        return type_vector_of(c, c->float_type, shape->count == one ? shape->columns : shape->count);
    return NULL;
}

// As in max<float>(a, b) and dot<float, 3>(a, b).
static bool apply_given(Checker *c, const TypeList *given, Common *common)
{
    const Type *const *items = given->items;
    if (given->count > 3 || !type_is_numeric(c, items[0]) || (given->count > 1 && !type_is_value(items[1])))
        return false;
    common->element = type_element(items[0]);
    if (given->count > 1)
        common->shape = given->count == 2 ? type_vector_of(c, common->element, items[1])
                                          : type_matrix(c, common->element, items[1], items[2]);
    else if (items[0] != common->element || !common->shape)
        common->shape = items[0];
    common->conflicts = false;
    return true;
}

Cost intrinsic_match(Context *x, const Intrinsic *row, const TypeList *given, Arguments arguments,
                     const Type **subject)
{
    Checker *c = x->c;
    RowParameter parameters[MOST_PARAMETERS];
    if (read_parameters(row, parameters) != arguments.count)
        return COST_IMPOSSIBLE;
    Common common = common_of_arguments(c, parameters, arguments);
    if ((given && given->count && !apply_given(c, given, &common)) || !common.element || common.conflicts)
        return COST_IMPOSSIBLE;
    const Type *element = nearest_element(c, common.element, row),
               *shape = nearest_shape(c, common.shape, row);
    if (!element || !shape || (element != common.element && parameters[0].direction == DIRECTION_REFERENCE))
        return COST_IMPOSSIBLE;
    *subject = type_reshape(c, shape, element);

    // Literals convert for nothing, so a row that had to move T must lose by itself.
    Cost cost = (Cost)(element != common.element) + (Cost)(shape != common.shape) +
                (Cost)((type_scalars(c, element) & ~(uint32_t)row->scalars) != 0);
    for (uint32_t i = 0; i < arguments.count && cost < COST_IMPOSSIBLE; i++)
        cost += argument_cost(x, arguments.items[i], type_of_letter(c, parameters[i].letter, *subject),
                              parameters[i].direction);
    return cost < COST_IMPOSSIBLE ? cost : COST_IMPOSSIBLE;
}

Expr *intrinsic_build(Context *x, const Intrinsic *row, const Type *subject, Arguments arguments, Loc loc)
{
    RowParameter parameters[MOST_PARAMETERS];
    Expr *operands[MOST_PARAMETERS];
    uint32_t count = read_parameters(row, parameters);
    for (uint32_t i = 0; i < count; i++)
        operands[i] =
            argument_pass(x, arguments.items[i], type_of_letter(x->c, parameters[i].letter, subject),
                          parameters[i].direction);
    Expr *call = expr_new(x, EXPR_INTRINSIC, loc, type_of_letter(x->c, row->signature[0], subject),
                          (Arguments){operands, count});
    call->intrinsic = row;
    call->subject = subject;
    return constant_fold(x, call);
}

Ref check_intrinsic_function(Checker *c, const Intrinsic *intrinsic, const Type *subject)
{
    RowParameter parameters[MOST_PARAMETERS];
    uint32_t count = read_parameters(intrinsic, parameters);
    char name[sizeof intrinsic->name + 2] = "__";
    memcpy(name + 2, intrinsic->name, sizeof intrinsic->name);
    for (const Entry *entry = scope_find(c, c->prelude, name_of(c->compile->names, name)); entry;
         entry = entry->next) {
        Decl *decl = entry->decl;
        if (check_is_prelude(c, decl) && decl->parameters.count == count && decl->generics.count == 1)
            return (Ref){decl, type_list(c, &subject, 1), 0};
    }
    report_internal(c->compile, 0, "the prelude has no %s of %u parameters", name, count);
}

// mul

// The length that the two sides share. HLSL cuts the longer one down.
static const Type *shared_length(const Type *left, const Type *right)
{
    if (left == right)
        return left;
    if (left->kind != TYPE_VALUE || right->kind != TYPE_VALUE)
        return NULL;
    return left->value < right->value ? left : right;
}

Expr *intrinsic_mul(Context *x, Expr *left, Expr *right, Loc loc)
{
    Checker *c = x->c;
    const Type *a = numeric_type_of(c, left), *b = numeric_type_of(c, right);
    if (!a || !b)
        return NULL;
    if (a == type_element(a) || b == type_element(b))
        return operator_binary(x, OPERATOR_MULTIPLY, left, right, loc);
    const Type *element = common_element(c, a->element, left->is_literal, b->element, right->is_literal);
    bool left_is_matrix = a->kind == TYPE_MATRIX, right_is_matrix = b->kind == TYPE_MATRIX;
    const Type *inner = shared_length(left_is_matrix ? a->columns : a->count, b->count);
    if (!element || !inner)
        return NULL;
    element = element == c->bool_type ? c->int_type : element;

    const Type *result = element;
    if (left_is_matrix && right_is_matrix)
        result = type_matrix(c, element, a->count, b->columns);
    else if (left_is_matrix || right_is_matrix)
        result = type_vector_of(c, element, left_is_matrix ? a->count : b->columns);
    left = convert(x, left,
                   left_is_matrix ? type_matrix(c, element, a->count, inner)
                                  : type_vector_of(c, element, inner));
    right = convert(x, right,
                    right_is_matrix ? type_matrix(c, element, inner, b->columns)
                                    : type_vector_of(c, element, inner));
    return expr_new(x, EXPR_MUL, loc, result, ARGUMENTS(left, right));
}
