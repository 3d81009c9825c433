// Implicit and explicit conversions, what each costs in overload resolution, and common types.

#include "core/check/expression.h"

enum {
    COST_FLAVOR = 1,
    COST_SPLAT = 4,
    COST_LITERAL = 20,
    COST_BASE = 30,
    COST_EXISTENTIAL = 50,
    COST_FORWARD = 60,
    COST_FROM_BOOL = 120,
    COST_WIDENING = 150,
    COST_OPTIONAL = 160,
    COST_SIGN = 250,
    COST_TO_FLOAT = 400,
    COST_NARROWING = 900,
    COST_LIST = 1000,
    COST_CONSTRUCTOR = 1100,
    COST_HLSL_SPLAT = 4000, // dxc prefers any change of element to a change of shape
    COST_RESHAPE = 8000,
    COST_TRUNCATION = 16000,
};

// Until HLSL 202x, a literal without a suffix has no width of its own.
bool literals_adapt(const Checker *c)
{
    return c->dialect->literals_adapt && c->options->hlsl_year <= 2021;
}

static uint32_t width_of(const Type *scalar)
{
    bool is_narrower = scalar->flavor == FLAVOR_MINIMUM || scalar->flavor == FLAVOR_HALF;
    return scalar_bits(scalar->scalar) - is_narrower * (scalar->flavor == FLAVOR_MINIMUM ? 2 : 1);
}

static Cost literal_cost(const Context *x, const Type *from, const Type *to)
{
    bool from_float = scalar_is_float(from->scalar), to_float = scalar_is_float(to->scalar);
    if (to->scalar == SCALAR_BOOL || (from_float && !to_float))
        return COST_NARROWING + (to->scalar != SCALAR_I32);
    Cost distance = scalar_bits(to->scalar) == 32 ? 0 : scalar_bits(to->scalar) == 64 ? 1 : 2;
    if (from_float == to_float)
        return (from_float && x->c->dialect->is_slang && distance == 2 ? COST_TO_FLOAT : COST_LITERAL) +
               2 * distance + !scalar_is_signed(to->scalar);
    return COST_TO_FLOAT + distance;
}

static Cost scalar_cost(const Type *from, const Type *to)
{
    Scalar a = from->scalar, b = to->scalar;
    if (a == b)
        return width_of(to) < width_of(from) ? COST_LITERAL : COST_FLAVOR;
    if (b == SCALAR_BOOL)
        return COST_NARROWING + 10;
    if (a == SCALAR_BOOL)
        return (scalar_is_float(b) ? COST_TO_FLOAT : COST_FROM_BOOL) +
               (b != SCALAR_I32 && b != SCALAR_F32) * (1 + (b != SCALAR_U32));
    if (scalar_is_float(a) != scalar_is_float(b))
        return scalar_is_float(b) ? COST_TO_FLOAT + (b == SCALAR_F64) + 100 * (b == SCALAR_F16)
                                  : COST_NARROWING + 5 + (b != SCALAR_I32);
    bool changes_sign = scalar_is_signed(a) != scalar_is_signed(b);
    if (scalar_bits(b) < scalar_bits(a))
        return COST_NARROWING - scalar_bits(b) / 8 + changes_sign;
    if (scalar_bits(b) == scalar_bits(a))
        return COST_SIGN;
    return COST_WIDENING + scalar_bits(b) / 8 + changes_sign * (scalar_is_signed(a) ? COST_WIDENING : 50);
}

Cost element_conversion_cost(Context *x, const Type *from, bool is_literal, const Type *to)
{
    if (from == to)
        return 0;
    if (from->kind == TYPE_SCALAR && to->kind == TYPE_SCALAR)
        return is_literal && from->scalar != to->scalar ? literal_cost(x, from, to) : scalar_cost(from, to);
    // Between a generic's numeric parameter and another number, only literals go by themselves.
    bool are_numbers = type_scalars(x->c, from) && type_scalars(x->c, to);
    if (are_numbers && is_literal)
        return COST_TO_FLOAT;
    return are_numbers && (x->in_prelude || to == x->c->bool_type) ? COST_NARROWING : COST_IMPOSSIBLE;
}

static bool fits_in(const Type *smaller, const Type *larger)
{
    return smaller == larger ||
           (smaller->kind == TYPE_VALUE && larger->kind == TYPE_VALUE && smaller->value <= larger->value);
}

static bool is_one_row_or_column(const Type *type)
{
    return type->kind == TYPE_VECTOR || type->count->value == 1 || type->columns->value == 1;
}

static Cost shape_cost(const Context *x, const Type *from, const Type *to)
{
    bool from_shaped = from != type_element(from), to_shaped = to != type_element(to);
    if (from_shaped == to_shaped &&
        (!from_shaped || (from->count == to->count && from->columns == to->columns)))
        return from->kind == TYPE_MATRIX && (from->index != to->index || from->arguments != to->arguments);
    int64_t have = type_component_count(from), want = type_component_count(to);
    if (have == 1)
        return want == 1 || x->c->dialect->is_slang ? COST_SPLAT + (to->kind == TYPE_MATRIX)
                                                    : COST_HLSL_SPLAT;
    if (want == 1)
        return COST_TRUNCATION + COST_RESHAPE;
    if (from->kind == to->kind)
        return fits_in(to->count, from->count) && (!to->columns || fits_in(to->columns, from->columns))
                   ? COST_TRUNCATION
                   : COST_IMPOSSIBLE;
    if (have > 0 && have == want)
        return COST_RESHAPE;
    return have > want && want > 0 && is_one_row_or_column(from) && is_one_row_or_column(to)
               ? COST_TRUNCATION
               : COST_IMPOSSIBLE;
}

static Cost add_costs(Cost a, Cost b)
{
    return a + b < COST_IMPOSSIBLE ? a + b : COST_IMPOSSIBLE;
}

static bool enum_converts(Checker *c, const Type *type)
{
    return c->dialect->is_slang || !(type->decl->flags & DECL_SCOPED);
}

static Cost numeric_cost(Context *x, const Type *from, bool is_literal, const Type *to)
{
    Cost shape = shape_cost(x, from, to);
    if (shape >= COST_TRUNCATION && x->c->dialect->is_slang && !x->in_prelude)
        return COST_IMPOSSIBLE;
    return add_costs(shape, element_conversion_cost(x, type_element(from), is_literal, type_element(to)));
}

static Cost array_cost(Context *x, const Type *from, const Type *to)
{
    if (from->kind != TYPE_ARRAY || (to->count && from->count != to->count))
        return COST_IMPOSSIBLE;
    Cost element = type_conversion_cost(x, from->element, to->element);
    bool is_numeric =
        type_is_numeric(x->c, to->element) && !x->c->dialect->is_slang && element < COST_HLSL_SPLAT;
    return element <= COST_FLAVOR * 2 || is_numeric ? element + !to->count : COST_IMPOSSIBLE;
}

static uint32_t base_distance(Checker *c, const Type *from, const Type *to)
{
    uint32_t distance = 0;
    for (; from && from != to; from = type_base(c, from))
        distance++;
    return from ? distance : 0;
}

static bool is_optional(Checker *c, const Type *type)
{
    return type_is_prelude(c, type, "Optional");
}

static uint32_t optional_depth(Checker *c, const Type *type)
{
    return is_optional(c, type) ? 1 + optional_depth(c, type->arguments->items[0]) : 0;
}

static Cost constructor_cost(Context *x, const Type *from, const Type *to)
{
    if (to->kind != TYPE_STRUCT || x->c->in_implicit_constructor)
        return COST_IMPOSSIBLE;
    Overloads overloads;
    x->c->in_implicit_constructor = true;
    Choice choice = constructor_choose(x, to, ARGUMENTS(expr_leaf(x, EXPR_ZERO, 0, from)), true, &overloads);
    x->c->in_implicit_constructor = false;
    return add_costs(choice.cost, COST_CONSTRUCTOR);
}

// HLSL's `operator T()`.
static const Found *find_cast_operator(Context *x, const Type *from, const Type *to)
{
    FoundVec found = {0};
    if (from->kind == TYPE_STRUCT && !x->c->dialect->is_slang)
        lookup_members(x->c, from, name_of(x->c->compile->names, "operator cast"), &found);
    VEC_EACH (each, &found)
        if (!each->ref.decl->generics.count && check_signature(x->c, each->ref)->result == to)
            return each;
    return NULL;
}

// Pair<float3x3> and Pair<row_major float3x3> hold the same values.
static bool differ_only_in_order(Checker *c, const Type *a, const Type *b)
{
    if (a->kind != TYPE_STRUCT || a->decl != b->decl || type_is_handle(a))
        return false;
    for (uint32_t i = 0; i < a->arguments->count; i++)
        if (type_plain(c, a->arguments->items[i]) != type_plain(c, b->arguments->items[i]))
            return false;
    return true;
}

// HLSL converts between structs whose members have the same types.
static bool are_alike(Checker *c, const Type *a, const Type *b)
{
    if (c->dialect->is_slang || a->kind != TYPE_STRUCT || b->kind != TYPE_STRUCT ||
        check_is_prelude(c, a->decl) || check_is_prelude(c, b->decl))
        return false;
    const FieldVec *first = check_fields(c, a), *second = check_fields(c, b);
    for (uint32_t i = 0; first->count == second->count && i < first->count; i++)
        if (first->items[i].type != second->items[i].type &&
            !are_alike(c, first->items[i].type, second->items[i].type))
            return false;
    return first->count == second->count && first->count;
}

static Cost other_cost(Context *x, const Type *from, const Type *to)
{
    Checker *c = x->c;
    if (to->kind == TYPE_ARRAY && from->kind == TYPE_ARRAY)
        return array_cost(x, from, to);
    if (from->kind == TYPE_NONE)
        return to->kind == TYPE_POINTER || is_optional(c, to) ? COST_FLAVOR : COST_IMPOSSIBLE;
    if (from->kind == TYPE_POINTER && to->kind == TYPE_POINTER)
        return from->element == to->element || to->element->kind == TYPE_VOID ? COST_BASE : COST_IMPOSSIBLE;
    if (differ_only_in_order(c, from, to))
        return COST_FLAVOR;
    if (base_distance(c, from, to))
        return COST_BASE + base_distance(c, from, to);
    if (type_is_interface(to) && check_conforms(c, from, to))
        return COST_EXISTENTIAL;
    const Type *result = to->kind == TYPE_INTERFACE ? lambda_result_for(c, from, to) : NULL;
    if (result)
        return add_costs(COST_EXISTENTIAL, type_conversion_cost(x, result, to->arguments->items[0]));
    if (are_alike(c, from, to))
        return COST_RESHAPE;
    Cost best = constructor_cost(x, from, to);
    if (best < COST_IMPOSSIBLE || find_cast_operator(x, from, to))
        return COST_CONSTRUCTOR;
    if (is_optional(c, to)) {
        const Type *value =
            optional_depth(c, from) >= optional_depth(c, to) ? from->arguments->items[0] : from;
        return add_costs(COST_OPTIONAL, type_conversion_cost(x, value, to->arguments->items[0]));
    }
    return type_forwarded(from) ? add_costs(COST_FORWARD, type_conversion_cost(x, type_forwarded(from), to))
                                : COST_IMPOSSIBLE;
}

static Cost cost_of(Context *x, const Type *from, bool is_literal, const Type *to)
{
    Checker *c = x->c;
    if (x->equalities.count) {
        from = type_normalize(x, from);
        to = type_normalize(x, to);
    }
    if (from == to || from->kind == TYPE_ERROR || to->kind == TYPE_ERROR)
        return 0;
    if (!type_is_numeric(c, to))
        return other_cost(x, from, to);
    if (from == to->element)
        return shape_cost(x, from, to);
    if (from->kind == TYPE_ENUM && enum_converts(c, from))
        return add_costs(COST_BASE, numeric_cost(x, from->element, false, to));
    return type_is_numeric(c, from) ? numeric_cost(x, from, is_literal, to) : other_cost(x, from, to);
}

Cost type_conversion_cost(Context *x, const Type *from, const Type *to)
{
    return cost_of(x, from, false, to);
}

Cost conversion_cost(Context *x, const Expr *from, const Type *to)
{
    if (from->kind != EXPR_LIST)
        return from->kind > EXPR_ASSEMBLY ? COST_IMPOSSIBLE : cost_of(x, from->type, from->is_literal, to);
    bool failed = false, *outer = x->failed;
    x->failed = &failed;
    initialize_from_list(x, to, (Expr *)from);
    x->failed = outer;
    return failed ? COST_IMPOSSIBLE
                  : COST_LIST + (type_is_numeric(x->c, to) && type_component_count(to) != from->count);
}

Expr *convert_numeric(Context *x, Expr *from, const Type *to)
{
    if (from->type == to && !from->is_literal)
        return from;
    // A choice between two literals is made in the type that it is wanted in.
    bool chooses = from->kind == EXPR_CONDITIONAL || from->kind == EXPR_SELECT;
    if (chooses && from->operands[1]->is_literal && from->operands[2]->is_literal && to->kind == TYPE_SCALAR)
        return expr_new(x, from->kind, from->loc, to,
                        ARGUMENTS(from->operands[0], convert_numeric(x, from->operands[1], to),
                                  convert_numeric(x, from->operands[2], to)));
    // A literal is narrowed once, straight to the type that it ends up in.
    if (from->is_literal && to != type_element(to))
        from = convert_numeric(x, from, type_element(to));
    Expr *converted = constant_fold(x, expr_new(x, EXPR_CONVERT, from->loc, to, ARGUMENTS(from)));
    if (converted->is_literal) {
        converted = arena_copy(x->c->arena, converted, sizeof *converted);
        converted->is_literal = false;
    }
    return converted;
}

// Optional<A> to Optional<B>.
static Expr *convert_optional(Context *x, Expr *from, const Type *to)
{
    Loc loc = from->loc;
    Variable *bound = variable_for(x, from, false);
    Expr *value = convert(x, expr_field(x, loc, expr_local(x, loc, bound), 0), to->arguments->items[0]);
    Expr *present = expr_field(x, loc, expr_local(x, loc, bound), 1);
    return expr_let(
        x, bound, from,
        expr_new(x, EXPR_CONDITIONAL, loc, to,
                 ARGUMENTS(present, expr_optional(x, to, value, loc), expr_optional(x, to, NULL, loc))));
}

static Expr *convert_other(Context *x, Expr *from, const Type *to)
{
    Checker *c = x->c;
    Loc loc = from->loc;
    if (from->type->kind == TYPE_NONE)
        return to->kind == TYPE_POINTER ? expr_leaf(x, EXPR_ZERO, loc, to) : expr_optional(x, to, NULL, loc);
    if (to->kind == from->type->kind && (to->kind == TYPE_ARRAY || to->kind == TYPE_POINTER))
        return expr_new(x, EXPR_CONVERT, loc, to, ARGUMENTS(from));
    if (differ_only_in_order(c, from->type, to))
        return expr_new(x, EXPR_RETYPE, loc, to, ARGUMENTS(from));
    if (base_distance(c, from->type, to))
        return expr_upcast(x, from, to);
    if (to->kind == TYPE_INTERFACE && !check_conforms(c, from->type, to) &&
        lambda_result_for(c, from->type, to))
        lambda_conform(c, from->type, to);
    if (type_is_existential(to) && check_conforms(c, from->type, to))
        return expr_new(x, EXPR_RETYPE, loc, to, ARGUMENTS(convert_numeric(x, from, from->type)));
    if (are_alike(c, from->type, to))
        return expr_new(x, EXPR_FLATTEN, loc, to, ARGUMENTS(from));
    if (constructor_cost(x, from->type, to) < COST_IMPOSSIBLE) {
        Overloads overloads;
        c->in_implicit_constructor = true;
        Choice choice = constructor_choose(x, to, ARGUMENTS(from), true, &overloads);
        c->in_implicit_constructor = false;
        return call_build(x, &overloads, &choice, ARGUMENTS(from), loc);
    }
    const Found *cast = find_cast_operator(x, from->type, to);
    if (cast)
        return call_build(x, &(Overloads){.name = cast->ref.decl->name, .object = from},
                          &(Choice){.found = *cast}, (Arguments){0}, loc);
    if (!is_optional(c, to))
        return convert(x, expr_forward(x, from), to);
    if (optional_depth(c, from->type) >= optional_depth(c, to))
        return convert_optional(x, from, to);
    return expr_optional(x, to, convert(x, from, to->arguments->items[0]), loc);
}

static bool loses_value(const Expr *from, const Type *to)
{
    const Type *wide = type_element(from->type), *narrow = type_element(to);
    return from->kind != EXPR_CONSTANT && wide->kind == TYPE_SCALAR && narrow->kind == TYPE_SCALAR &&
           scalar_is_integer(narrow->scalar) && scalar_bits(narrow->scalar) < scalar_bits(wide->scalar);
}

Expr *convert(Context *x, Expr *from, const Type *to)
{
    Checker *c = x->c;
    if (from->kind == EXPR_LIST)
        return to->kind == TYPE_ERROR ? expr_poison(x, from->loc) : initialize_from_list(x, to, from);
    Expr *function =
        from->kind == EXPR_OVERLOADS && c->dialect->is_slang ? lambda_from_function(x, from) : NULL;
    from = function ? function : expr_value(x, from);
    if (from->type == to)
        return convert_numeric(x, from, to);
    if (expr_is_poison(from) || to->kind == TYPE_ERROR)
        return expr_poison(x, from->loc);
    Cost cost = conversion_cost(x, from, to);
    if (cost >= COST_IMPOSSIBLE)
        return expr_error(x, from->loc, CODE_TYPE_MISMATCH, "'%s' cannot be converted to '%s'",
                          type_text(c, from->type), type_text(c, to));
    if (cost >= COST_TRUNCATION)
        check_warning(x, from->loc, CODE_TRUNCATION, "'%s' is truncated to '%s'", type_text(c, from->type),
                      type_text(c, to));
    else if (cost >= COST_NARROWING - 8 && c->dialect->is_slang && loses_value(from, to))
        check_warning(x, from->loc, CODE_NARROWING, "'%s' is narrowed to '%s'", type_text(c, from->type),
                      type_text(c, to));
    if (!cost || (from->type == type_element(to)) ||
        (type_is_numeric(c, to) && (type_is_numeric(c, from->type) || from->type->kind == TYPE_ENUM)))
        return convert_numeric(x, from, to);
    return convert_other(x, from, to);
}

static bool is_address(Checker *c, const Type *type)
{
    return type->kind == TYPE_POINTER || type_is_prelude(c, type, "BufferPointer") ||
           type_is_prelude(c, type, "ConstBufferPointer");
}

static bool is_address_like(Checker *c, const Type *type)
{
    return is_address(c, type) || type_scalars(c, type) & SCALARS_INTEGER;
}

// Before Slang 202c, (S)0 is S's default value, unless a constructor takes the zero.
static Expr *convert_zero(Context *x, Expr *zero, const Type *to, Loc loc)
{
    Overloads overloads;
    if ((to->kind != TYPE_ARRAY && to->kind != TYPE_STRUCT && to->kind != TYPE_TUPLE) || x->witness_for ||
        symbol_of(x->c, x->decl)->module->language_version > 2026 ||
        constructor_choose(x, to, ARGUMENTS(zero), false, &overloads).cost < COST_IMPOSSIBLE)
        return NULL;
    return struct_declares_constructor(to) ? expr_leaf(x, EXPR_ZERO, loc, to) : construct_default(x, to, loc);
}

// HLSL casts between any two aggregates scalar by scalar.
static Expr *convert_flat(Context *x, Expr *from, const Type *to, Loc loc)
{
    Checker *c = x->c;
    bool is_zero = from->kind == EXPR_CONSTANT && from->is_literal && !from->integer;
    if (c->dialect->is_slang)
        return is_zero ? convert_zero(x, from, to, loc) : NULL;
    int64_t have = type_flat_count(c, from->type), want = type_flat_count(c, to);
    if (type_is_prelude(c, from->type, "BufferPointer") && to->kind == TYPE_STRUCT && want == 1 &&
        !type_is_handle(to) && check_fields(c, to)->items[0].type == from->type)
        return expr_new(x, EXPR_AGGREGATE, loc, to, ARGUMENTS(from));
    if (type_is_handle(to) || type_is_handle(from->type) || have < 0 || want < 0 ||
        (have < want && have != 1))
        return NULL;
    return is_zero ? expr_leaf(x, EXPR_ZERO, loc, to) : expr_new(x, EXPR_FLATTEN, loc, to, ARGUMENTS(from));
}

Expr *convert_explicitly(Context *x, Expr *from, const Type *to, Loc loc)
{
    Checker *c = x->c;
    if (from->kind == EXPR_LIST)
        return initialize_from_list(x, to, from);
    const Type *type = from->type;
    if (type == to)
        return convert_numeric(x, from, to);
    if (to->kind == TYPE_VOID)
        return expr_new(x, EXPR_CONVERT, loc, to, ARGUMENTS(from));
    if (type_is_numeric_or_enum(c, type) && type_is_numeric_or_enum(c, to) &&
        shape_cost(x, type, to) < COST_IMPOSSIBLE)
        return convert_numeric(x, from, to);
    if (to == c->bool_type && is_address(c, type))
        return expr_binary(x, loc, OPERATOR_NOT_EQUAL, to, from, expr_leaf(x, EXPR_ZERO, loc, type));
    if (is_address_like(c, type) && is_address_like(c, to))
        return expr_new(x, EXPR_CONVERT, loc, to, ARGUMENTS(convert_numeric(x, from, type)));
    bool constructs = to->kind == TYPE_STRUCT && c->dialect->is_slang && !base_distance(c, type, to) &&
                      !is_optional(c, to) && type_forwarded(type) != to;
    if (!constructs && conversion_cost(x, from, to) < COST_IMPOSSIBLE)
        return convert(x, from, to);
    if (type_forwarded(type) && type_is_handle(type_forwarded(type)) && type_is_numeric(c, to))
        return NULL; // the bits of a DescriptorHandle
    return convert_flat(x, type_forwarded(type) && !constructs ? expr_forward(x, from) : from, to, loc);
}

const Type *common_element(Checker *c, const Type *a, bool a_is_literal, const Type *b, bool b_is_literal)
{
    if (a->kind != TYPE_SCALAR || b->kind != TYPE_SCALAR)
        return a->kind == TYPE_SCALAR ? b : a;
    a = a->flavor >= FLAVOR_UNORM ? type_plain(c, a) : a;
    b = b->flavor >= FLAVOR_UNORM ? type_plain(c, b) : b;
    bool a_is_float = scalar_is_float(a->scalar), b_is_float = scalar_is_float(b->scalar);
    if (literals_adapt(c) && !a_is_float && !b_is_float &&
        (a_is_literal   ? b
         : b_is_literal ? a
                        : c->int_type) == c->bool_type)
        return c->int_type;
    if (a == b || b->scalar == SCALAR_BOOL || (a_is_float && !b_is_float))
        return a;
    if (a->scalar == SCALAR_BOOL || a_is_float != b_is_float)
        return b;
    if (a_is_literal != b_is_literal && literals_adapt(c))
        return a_is_literal ? b : a;
    if (width_of(a) != width_of(b))
        return width_of(a) > width_of(b) ? a : b;
    return scalar_is_signed(a->scalar) ? b : a;
}

const Type *common_shape(const Type *a, const Type *b)
{
    int64_t a_count = type_component_count(a), b_count = type_component_count(b);
    if (b_count == 1 && (a_count != 1 || a->kind >= b->kind || b == type_element(b)))
        return a;
    if (a_count == 1)
        return b;
    if (a->kind != b->kind)
        return a_count == b_count || (is_one_row_or_column(a) && is_one_row_or_column(b))
                   ? (b_count < a_count ? b : a)
                   : NULL;
    if (fits_in(a->count, b->count) && (!a->columns || fits_in(a->columns, b->columns)))
        return a;
    return fits_in(b->count, a->count) && (!a->columns || fits_in(b->columns, a->columns)) ? b : NULL;
}
