// T(arguments): numeric constructors, `__init`, Slang's member-wise constructor, and default values.

#include "core/check/construct.h"

#include "core/check/rules/rules.h"

// Numbers

static Expr *convert_elements(Context *x, Expr *value, const Type *element)
{
    const Type *type = value->type;
    bool is_numeric = type->kind == TYPE_ENUM || type_is_numeric(x->c, type);
    return is_numeric ? convert_numeric(x, value, type_reshape(x->c, type, element)) : value;
}

// -1 if it is not known yet, and -2 if some argument has no components to give.
static int64_t count_components(Context *x, Arguments arguments)
{
    int64_t total = 0;
    for (uint32_t i = 0; i < arguments.count; i++) {
        const Expr *argument = arguments.items[i];
        if (argument->kind >= EXPR_TYPE)
            return -2;
        bool is_numeric = argument->type->kind == TYPE_ENUM || type_is_numeric(x->c, argument->type);
        if (!is_numeric && (!x->c->dialect->flat_initializers || type_is_handle(argument->type)))
            return -2;
        int64_t count = type_flat_count(x->c, argument->type);
        total = total < 0 || count < 0 ? -1 : total + count;
    }
    return total;
}

// One argument for each row, or for each element, that converts to it.
static Expr *construct_from_parts(Context *x, const Type *type, Arguments arguments, Loc loc)
{
    const Type *part =
        type->kind == TYPE_MATRIX ? type_vector_of(x->c, type->element, type->columns) : type->element;
    if (type->count != type_value(x->c, arguments.count))
        return NULL;
    for (uint32_t i = 0; i < arguments.count; i++)
        if (conversion_cost(x, arguments.items[i], part) >= COST_IMPOSSIBLE)
            return NULL;
    Expr *result = expr_new(x, EXPR_AGGREGATE, loc, type, arguments);
    for (uint32_t i = 0; i < arguments.count; i++)
        result->operands[i] = convert(x, arguments.items[i], part);
    return result;
}

// Before Slang 2026, the scalar in float4(pair, 1) stands for two components.
static bool widens_scalar(Context *x, const Type *type, Arguments arguments, int64_t given)
{
    return x->c->dialect->is_slang && symbol_of(x->c, x->decl)->module->language_version < 2026 &&
           type->kind == TYPE_VECTOR && type_component_count(type) == 4 && arguments.count == 2 && given == 3;
}

Expr *construct_numeric(Context *x, const Type *type, Arguments arguments, Loc loc)
{
    Checker *c = x->c;
    int64_t wanted = type_component_count(type), given = count_components(x, arguments);
    bool widens = widens_scalar(x, type, arguments, given);
    if (given == -2 || (wanted >= 0 && given >= 0 && wanted != given && !widens))
        return c->dialect->is_slang && type != type_element(type)
                   ? construct_from_parts(x, type, arguments, loc)
                   : NULL;

    Expr *result = expr_new(x, EXPR_FLATTEN, loc, type, arguments);
    const Type *element = type_element(type);
    const Type *part = type->kind == TYPE_MATRIX ? type_vector_of(c, element, type->columns) : element;
    bool has_only_parts = type != element && wanted == given;
    for (uint32_t i = 0; i < arguments.count; i++) {
        Expr *argument = arguments.items[i];
        result->operands[i] = widens ? convert_numeric(x, argument, type_vector(c, element, 2))
                                     : convert_elements(x, argument, element);
        has_only_parts &= result->operands[i]->type == part;
    }
    if (has_only_parts)
        result->kind = EXPR_AGGREGATE;
    return result;
}

// Constructors

bool struct_declares_constructor(const Type *type)
{
    if (type->kind == TYPE_STRUCT)
        VEC_EACH (member, &type->decl->members)
            if ((*member)->kind == DECL_CONSTRUCTOR)
                return true;
    return false;
}

Choice constructor_choose(Context *x, const Type *type, Arguments arguments, bool implicit,
                          Overloads *overloads)
{
    Checker *c = x->c;
    *overloads = (Overloads){.name = c->names.init};
    lookup_members(c, type, c->names.init, &overloads->found);

    // A concrete type meets a requirement with a constructor that is found by itself, or with a built-in one.
    uint32_t kept = 0;
    VEC_EACH (found, &overloads->found) {
        Decl *decl = found->ref.decl;
        bool is_redundant = decl_is_requirement(decl) && !type_is_opaque(type) &&
                            (!decl_has_body(decl) || decl == x->witness_for);
        if (!is_redundant && lookup_can_access(x, decl) &&
            (!implicit || decl_has(decl, "__implicit") || decl_has(decl, "__implicit_conversion")))
            overloads->found.items[kept++] = *found;
    }
    overloads->found.count = kept;
    return kept ? overload_choose(x, overloads, arguments) : (Choice){.cost = COST_IMPOSSIBLE};
}

Expr *construct_by_call(Context *x, const Type *type, Arguments arguments, Loc loc)
{
    Overloads overloads;
    Choice choice = constructor_choose(x, type, arguments, false, &overloads);
    if (choice.cost >= COST_IMPOSSIBLE)
        return NULL;
    return choice.is_ambiguous ? overload_report(x, &overloads, &choice, arguments, loc)
                               : call_build(x, &overloads, &choice, arguments, loc);
}

// Default values

static bool has_default_constructor(const Type *type)
{
    VEC_EACH (member, &type->decl->members)
        if ((*member)->kind == DECL_CONSTRUCTOR &&
            (!(*member)->parameters.count || (*member)->parameters.items[0]->value))
            return true;
    return false;
}

static bool field_has_default(const Field *field)
{
    return field->ref.decl && field->ref.decl->value;
}

static bool requires_default_constructor(Checker *c, const Type *opaque)
{
    FoundVec found = {0};
    lookup_members(c, opaque, c->names.init, &found);
    VEC_EACH (constructor, &found)
        if (!constructor->ref.decl->parameters.count && !check_is_prelude(c, constructor->ref.decl))
            return true;
    return false;
}

bool type_needs_construction(Checker *c, const Type *type)
{
    while (type->kind == TYPE_ARRAY)
        type = type->element;
    if (c->dialect->is_slang && type_is_opaque(type) && !type_is_numeric(c, type))
        return requires_default_constructor(c, type);
    if (!c->dialect->is_slang || type->kind != TYPE_STRUCT)
        return false;
    if (has_default_constructor(type) ||
        (type->decl->bases.count && check_conforms(c, type, prelude_type(c, "IDefaultInitializable", NULL))))
        return true;
    VEC_EACH (field, check_fields(c, type))
        if (field_has_default(field) || type_needs_construction(c, field->type))
            return true;
    return false;
}

// A default may name other fields, which it reads from `self`.
static Expr *check_field_default(Context *x, const Field *field, Variable *self, bool *reads_self)
{
    Context inner;
    context_enter(&inner, x->c, field->ref.decl, field->ref.arguments);
    inner.self = self;
    inner.failed = x->failed;
    inner.inherits_bounds = true;
    Expr *value = check_as(&inner, field->ref.decl->value, field->type);
    *reads_self = inner.self_is_used;
    context_leave(&inner);
    return value;
}

Expr *construct_members(Context *x, const Type *type, Arguments members, Loc loc)
{
    Checker *c = x->c;
    const FieldVec *fields = check_fields(c, type);
    Expr **values = ARENA_ARRAY(c->arena, Expr *, fields->count);
    Variable *self = NULL;
    ExprVec later = {0}; // assignments of the defaults that read other fields
    for (uint32_t i = 0; i < fields->count; i++) {
        const Field *field = &fields->items[i];
        if (i < members.count && members.items[i]) {
            values[i] = convert(x, members.items[i], field->type);
        } else if (field_has_default(field)) {
            bool reads_self;
            self = self ? self : variable_new(x, NULL, type, loc);
            self->is_mutable = self->is_written = true;
            values[i] = check_field_default(x, field, self, &reads_self);
            if (reads_self) {
                VEC_PUSH(c->arena, &later,
                         expr_assign(x, loc, expr_field(x, loc, expr_local(x, loc, self), i), values[i]));
                values[i] = expr_leaf(x, EXPR_ZERO, loc, field->type);
            }
        } else {
            values[i] = type_needs_construction(c, field->type) ? construct_default(x, field->type, loc)
                                                                : expr_leaf(x, EXPR_ZERO, loc, field->type);
        }
    }
    Expr *whole = expr_new(x, EXPR_AGGREGATE, loc, type, (Arguments){values, fields->count});
    if (!later.count)
        return whole;
    VEC_PUSH(c->arena, &later, expr_local(x, loc, self));
    return expr_let(x, self, whole,
                    expr_new(x, EXPR_SEQUENCE, loc, type, (Arguments){later.items, later.count}));
}

Expr *construct_elements(Context *x, const Type *array, Arguments elements, Loc loc)
{
    Checker *c = x->c;
    if (!array->count)
        array = type_array(c, array->element, type_value(c, elements.count));
    if (array->count->kind != TYPE_VALUE || array->count->value <= elements.count ||
        !type_needs_construction(c, array->element))
        return elements.count ? expr_new(x, EXPR_AGGREGATE, loc, array, elements)
                              : expr_leaf(x, EXPR_ZERO, loc, array);
    uint32_t count = (uint32_t)array->count->value;
    Expr **padded = ARENA_ARRAY(c->arena, Expr *, count);
    Expr *padding = construct_default(x, array->element, loc);
    for (uint32_t i = 0; i < count; i++)
        padded[i] = i < elements.count ? elements.items[i] : padding;
    return expr_new(x, EXPR_AGGREGATE, loc, array, (Arguments){padded, count});
}

// In `__init() { this = {}; }` the braces must not call the constructor again.
static bool is_in_default_constructor(const Context *x, const Type *type)
{
    return x->decl->kind == DECL_CONSTRUCTOR && !x->decl->parameters.count && x->self &&
           x->self->type == type;
}

Expr *construct_default(Context *x, const Type *type, Loc loc)
{
    Checker *c = x->c;
    if (type->kind == TYPE_ARRAY)
        return construct_elements(x, type, (Arguments){0}, loc);
    bool may_have_constructor = c->dialect->is_slang && (type->kind == TYPE_STRUCT ||
                                                         (type_is_opaque(type) && !type_is_numeric(c, type)));
    Expr *call = may_have_constructor && !is_in_default_constructor(x, type)
                     ? construct_by_call(x, type, (Arguments){0}, loc)
                     : NULL;
    if (call)
        return call;
    return type->kind == TYPE_STRUCT && type_needs_construction(c, type)
               ? construct_members(x, type, (Arguments){0}, loc)
               : expr_leaf(x, EXPR_ZERO, loc, type);
}

void construct_check_defaults(Checker *c, const Type *type)
{
    Context x;
    context_enter(&x, c, type->decl, type->arguments);
    VEC_EACH (field, check_fields(c, type)) {
        bool reads_self;
        if (field_has_default(field))
            check_field_default(&x, field, variable_new(&x, NULL, type, field->ref.decl->loc), &reads_self);
    }
    context_leave(&x);
}

// The member-wise constructor

static bool is_constructor_parameter(Context *x, const Type *type, const Field *field)
{
    Decl *decl = field->ref.decl;
    return !decl || (!field->bit_width && lookup_can_access(x, decl) &&
                     visibility_of(x->c, decl) >= visibility_of(x->c, type->decl));
}

// It takes the fields that are as visible as the struct and are not bit-fields, those of a base first. Those
// at the end may be left out.
static Expr *take_members(Context *x, const Type *type, Arguments *rest, Loc loc)
{
    const FieldVec *fields = check_fields(x->c, type);
    Expr **members = ARENA_ARRAY(x->c->arena, Expr *, fields->count);
    for (uint32_t i = 0; i < fields->count; i++) {
        const Field *field = &fields->items[i];
        if (field->is_base) {
            if (!struct_declares_constructor(field->type) &&
                !(members[i] = take_members(x, field->type, rest, loc)))
                return NULL;
        } else if (!rest->count || !is_constructor_parameter(x, type, field)) {
            if (!field_has_default(field) && struct_declares_constructor(field->type) &&
                !has_default_constructor(field->type) && !check_is_prelude(x->c, field->type->decl))
                return NULL;
        } else if (conversion_cost(x, *rest->items, field->type) < COST_IMPOSSIBLE) {
            members[i] = *rest->items++;
            rest->count--;
        } else {
            return NULL;
        }
    }
    return construct_members(x, type, (Arguments){members, fields->count}, loc);
}

Expr *construct_member_wise(Context *x, const Type *type, Arguments arguments, Loc loc)
{
    if (!x->c->dialect->is_slang || struct_declares_constructor(type) || type_is_handle(type))
        return NULL;
    // The members of an Optional are not what it is made from.
    if (arguments.count == 1 && !x->in_prelude && type_is_prelude(x->c, type, "Optional"))
        return convert(x, arguments.items[0], type);
    Expr *result = take_members(x, type, &arguments, loc);
    return arguments.count ? NULL : result;
}

// T(arguments)

static Expr *construct_struct(Context *x, const Type *type, Arguments arguments, Loc loc)
{
    if (arguments.count == 1 && arguments.items[0]->kind < EXPR_TYPE && arguments.items[0]->type == type &&
        check_is_prelude(x->c, type->decl))
        return convert_explicitly(x, arguments.items[0], type, loc);
    Expr *result = construct_by_call(x, type, arguments, loc);
    if (!result && !arguments.count &&
        (!struct_declares_constructor(type) || check_is_prelude(x->c, type->decl)))
        return construct_default(x, type, loc);
    if (!result)
        result = construct_member_wise(x, type, arguments, loc);
    return result || arguments.count != 1 ? result : convert_explicitly(x, arguments.items[0], type, loc);
}

static Expr *construct_built_in(Context *x, const Type *type, Arguments arguments, Loc loc)
{
    if (!arguments.count)
        return construct_default(x, type, loc);
    Expr *result = arguments.count == 1 ? convert_explicitly(x, arguments.items[0], type, loc) : NULL;
    if (!result && arguments.count > 1 && (type->kind == TYPE_VECTOR || type->kind == TYPE_MATRIX))
        result = construct_numeric(x, type, arguments, loc);
    if (!result && x->c->dialect->is_slang)
        result = construct_by_call(x, type, arguments, loc);
    if (!result && (type->kind == TYPE_ARRAY || type->kind == TYPE_TUPLE))
        result = initialize_from_list(x, type, expr_new(x, EXPR_LIST, loc, x->c->void_type, arguments));
    return result;
}

static Expr *report_unconstructible(Context *x, const Type *type, Arguments arguments, Loc loc)
{
    Checker *c = x->c;
    Overloads overloads;
    Choice choice = constructor_choose(x, type, arguments, false, &overloads);
    bool is_numeric = type_is_numeric(c, type);
    if (overloads.found.count && !is_numeric)
        return overload_report(x, &overloads, &choice, arguments, loc);
    if (arguments.count == 1 && arguments.items[0]->kind < EXPR_TYPE)
        return expr_error(x, loc, CODE_TYPE_MISMATCH, "cannot convert '%s' to '%s'",
                          type_text(c, arguments.items[0]->type), type_text(c, type));
    int64_t given = count_components(x, arguments);
    if (is_numeric && given >= 0)
        return expr_error(x, loc, CODE_BAD_ARGUMENTS, "'%s' has %lld components, but the arguments give %lld",
                          type_text(c, type), (long long)type_component_count(type), (long long)given);
    return expr_error(x, loc, CODE_BAD_ARGUMENTS, "'%s' cannot be constructed from these arguments",
                      type_text(c, type));
}

Expr *construct(Context *x, const Type *type, Arguments arguments, Loc loc)
{
    if (type->kind == TYPE_ERROR || arguments_are_poison(arguments))
        return expr_poison(x, loc);
    Expr *result = type->kind == TYPE_STRUCT ? construct_struct(x, type, arguments, loc)
                                             : construct_built_in(x, type, arguments, loc);
    return result ? result : report_unconstructible(x, type, arguments, loc);
}
