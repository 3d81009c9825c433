// Values written in braces. HLSL ignores the inner braces, and matches scalar by scalar. Slang calls a
// constructor if one fits, and otherwise follows C: braces may be left out, and so may the last members.

#include "core/check/construct.h"
#include "core/check/rules/rules.h"

enum { MOST_SCALARS = 1 << 30 };

int64_t type_flat_count(Checker *c, const Type *type)
{
    if (type->kind == TYPE_ARRAY) {
        int64_t each = type_flat_count(c, type->element);
        bool is_known = each >= 0 && type->count && type->count->kind == TYPE_VALUE;
        return is_known && type->count->value <= MOST_SCALARS / (each ? each : 1) ? each * type->count->value
                                                                                  : -1;
    }
    if (type->kind != TYPE_STRUCT || type_is_handle(type))
        return type_is_opaque(type) && !type_is_numeric(c, type) ? -1 : type_component_count(type);
    int64_t total = 0;
    VEC_EACH (field, check_fields(c, type)) {
        int64_t count = type_flat_count(c, field->type);
        if (count < 0 || (total += count) > MOST_SCALARS)
            return -1;
    }
    return total;
}

static Expr *take(Arguments *rest)
{
    rest->count--;
    return *rest->items++;
}

static Arguments arguments_of(ExprVec values)
{
    return (Arguments){values.items, values.count};
}

// HLSL

static void gather_leaves(Context *x, const Expr *list, ExprVec *leaves)
{
    for (uint32_t i = 0; i < list->count; i++) {
        if (list->operands[i]->kind == EXPR_LIST)
            gather_leaves(x, list->operands[i], leaves);
        else
            VEC_PUSH(x->c->arena, leaves, expr_value(x, list->operands[i]));
    }
}

static Expr *match_numbers(Context *x, const Type *type, Arguments *rest, Loc loc)
{
    Arguments taken = {rest->items, 0};
    int64_t missing = type_component_count(type);
    for (; missing > 0 && rest->count && type_is_numeric_or_enum(x->c, (*rest->items)->type); taken.count++)
        missing -= type_component_count(take(rest)->type);
    if (missing)
        return NULL;
    return taken.count == 1 &&
                   (type_component_count(type) == 1 || taken.items[0]->type->kind == type->kind) &&
                   type->kind != TYPE_MATRIX
               ? convert_numeric(x, taken.items[0], type)
               : construct_numeric(x, type, taken, loc);
}

// Keeps the structure, when no value straddles two members. Otherwise NULL.
static Expr *match_whole_values(Context *x, const Type *type, Arguments *rest, Loc loc)
{
    Checker *c = x->c;
    if (rest->count && (*rest->items)->type == type)
        return take(rest);
    if (type_is_numeric_or_enum(c, type))
        return match_numbers(x, type, rest, loc);
    bool is_array = type->kind == TYPE_ARRAY;
    if (!is_array && (type->kind != TYPE_STRUCT || type_is_handle(type)))
        return rest->count && conversion_cost(x, *rest->items, type) < COST_IMPOSSIBLE
                   ? convert(x, take(rest), type)
                   : NULL;

    const FieldVec *fields = is_array ? NULL : check_fields(c, type);
    int64_t count =
        is_array ? (type->count && type->count->kind == TYPE_VALUE ? type->count->value : -1) : fields->count;
    if (count < 0 || (is_array && count > rest->count))
        return NULL;
    Expr **members = ARENA_ARRAY(c->arena, Expr *, count);
    for (int64_t i = 0; i < count; i++)
        if (!(members[i] =
                  match_whole_values(x, is_array ? type->element : fields->items[i].type, rest, loc)))
            return NULL;
    return expr_new(x, EXPR_AGGREGATE, loc, type, (Arguments){members, (uint32_t)count});
}

static bool has_handle(Checker *c, const Type *type)
{
    while (type->kind == TYPE_ARRAY)
        type = type->element;
    if (type->kind != TYPE_STRUCT || type_is_handle(type))
        return !type_is_numeric_or_enum(c, type);
    VEC_EACH (field, check_fields(c, type))
        if (has_handle(c, field->type))
            return true;
    return false;
}

// Counts the leaves' scalars, or gives -1. A constant buffer among them becomes its content.
static int64_t count_leaves(Context *x, const Type *type, ExprVec *leaves)
{
    int64_t total = 0;
    bool wants_handles = has_handle(x->c, type);
    VEC_EACH (leaf, leaves) {
        if (!wants_handles && type_forwarded((*leaf)->type))
            *leaf = expr_forward(x, *leaf);
        int64_t count = type_flat_count(x->c, (*leaf)->type);
        if (count < 0 || (!wants_handles && has_handle(x->c, (*leaf)->type)))
            return -1;
        total += count;
    }
    return total;
}

static Expr *initialize_flat(Context *x, const Type *type, Expr *list)
{
    Checker *c = x->c;
    ExprVec leaves = {0};
    gather_leaves(x, list, &leaves);
    if (arguments_are_poison(arguments_of(leaves)))
        return expr_poison(x, list->loc);
    int64_t given = count_leaves(x, type, &leaves);
    if (type->kind == TYPE_ARRAY && !type->count) {
        int64_t each = type_flat_count(c, type->element);
        type = type_array(c, type->element,
                          type_value(c, each > 0 && given > each ? (given + each - 1) / each : 1));
    }
    Arguments rest = arguments_of(leaves);
    Expr *result = match_whole_values(x, type, &rest, list->loc);
    if (result && !rest.count)
        return result;

    int64_t wanted = type_flat_count(c, type);
    if (wanted < 0 || given < 0)
        return expr_error(x, list->loc, CODE_BAD_INITIALIZER, "these values cannot initialize '%s'",
                          type_text(c, type));
    if (wanted != given)
        return expr_error(x, list->loc, CODE_BAD_INITIALIZER,
                          "'%s' has %lld scalars, but the list gives %lld", type_text(c, type),
                          (long long)wanted, (long long)given);
    return expr_new(x, EXPR_FLATTEN, list->loc, type, arguments_of(leaves));
}

// Slang

static Expr *read_member(Context *x, const Type *type, Arguments *rest, Loc loc);

static bool is_c_style(Context *x, const Type *type)
{
    if (type_is_handle(type) ||
        (check_is_prelude(x->c, type->decl) &&
         (struct_declares_constructor(type) || name_is(type->decl->name, "Optional"))))
        return false;
    Decl *first = NULL;
    VEC_EACH (each, &type->decl->members) {
        Decl *member = *each;
        if (member->kind == DECL_CONSTRUCTOR && member->parameters.count && !member->generics.count)
            return false;
        if (member->kind != DECL_VARIABLE || member->flags & DECL_STATIC)
            continue;
        first = first ? first : member;
        if (!lookup_can_access(x, member) || visibility_of(x->c, member) != visibility_of(x->c, first))
            return false;
    }
    return true;
}

static bool has_parts(Context *x, const Type *type)
{
    if (type->kind == TYPE_STRUCT)
        return is_c_style(x, type);
    return type->kind == TYPE_VECTOR || type->kind == TYPE_MATRIX || type->kind == TYPE_ARRAY ||
           type->kind == TYPE_TUPLE;
}

// Reads as many values as the type has parts, or as are left.
static Expr *read_parts(Context *x, const Type *type, Arguments *rest, Loc loc)
{
    Checker *c = x->c;
    ExprVec parts = {0};
    if (type->kind == TYPE_STRUCT || type->kind == TYPE_TUPLE) {
        const FieldVec *fields = check_fields(c, type);
        for (uint32_t i = 0; i < fields->count && rest->count; i++)
            VEC_PUSH(c->arena, &parts,
                     fields->items[i].bit_width ? NULL : read_member(x, fields->items[i].type, rest, loc));
        return construct_members(x, type, arguments_of(parts), loc);
    }
    const Type *part =
        type->kind == TYPE_MATRIX ? type_vector_of(c, type->element, type->columns) : type->element;
    int64_t count = type->count && type->count->kind == TYPE_VALUE ? type->count->value : INT64_MAX;
    for (uint32_t left = UINT32_MAX; parts.count < count && rest->count && rest->count < left;) {
        left = rest->count; // an empty struct takes nothing
        VEC_PUSH(c->arena, &parts, read_member(x, part, rest, loc));
    }
    if (type->kind == TYPE_ARRAY)
        return construct_elements(x, type, arguments_of(parts), loc);
    return expr_new(x, EXPR_AGGREGATE, loc, type, arguments_of(parts));
}

// A scalar starts a member that has parts; it is not spread over them.
static Expr *read_member(Context *x, const Type *type, Arguments *rest, Loc loc)
{
    const Expr *next = *rest->items;
    bool is_whole = next->kind >= EXPR_TYPE || !has_parts(x, type) ||
                    (!type_scalars(x->c, next->type) && conversion_cost(x, next, type) < COST_IMPOSSIBLE);
    return is_whole ? convert(x, take(rest), type) : read_parts(x, type, rest, loc);
}

static Expr *initialize_by_constructor(Context *x, const Type *type, Arguments items, Loc loc)
{
    if (items.count == 1 && items.items[0]->kind < EXPR_TYPE && items.items[0]->type == type)
        return items.items[0];
    bool is_one_scalar =
        items.count == 1 && items.items[0]->kind < EXPR_TYPE && type_scalars(x->c, items.items[0]->type);
    if (type->kind == TYPE_VECTOR || type->kind == TYPE_MATRIX)
        return is_one_scalar ? convert(x, items.items[0], type) : construct_numeric(x, type, items, loc);
    if (type->kind != TYPE_STRUCT && (!type_is_opaque(type) || type_is_numeric(x->c, type)))
        return NULL;
    Expr *result = construct_by_call(x, type, items, loc);
    return result || type->kind != TYPE_STRUCT ? result : construct_member_wise(x, type, items, loc);
}

static Expr *initialize_nested(Context *x, const Type *type, Expr *list)
{
    Arguments rest = {list->operands, list->count};
    bool needs_constructor = struct_declares_constructor(type) && !is_c_style(x, type);
    if (!rest.count &&
        (!needs_constructor || check_is_prelude(x->c, type->decl) || type_needs_construction(x->c, type)))
        return construct_default(x, type, list->loc);
    if (rest.count > 1 && !x->in_prelude && type_is_prelude(x->c, type, "Optional"))
        return expr_optional(x, type, initialize_from_list(x, type->arguments->items[0], list), list->loc);
    Expr *result = initialize_by_constructor(x, type, rest, list->loc);
    if (result)
        return result;
    if (type->kind == TYPE_STRUCT && !is_c_style(x, type))
        return construct(x, type, rest, list->loc);

    result = has_parts(x, type) ? read_parts(x, type, &rest, list->loc) : convert(x, take(&rest), type);
    if (rest.count)
        return expr_error(x, (*rest.items)->loc, CODE_BAD_INITIALIZER,
                          "there are more values than '%s' has room for", type_text(x->c, type));
    return result;
}

Expr *initialize_from_list(Context *x, const Type *type, Expr *list)
{
    if (type->kind == TYPE_ERROR || arguments_are_poison((Arguments){list->operands, list->count}))
        return expr_poison(x, list->loc);
    return x->c->dialect->flat_initializers && !x->in_prelude ? initialize_flat(x, type, list)
                                                              : initialize_nested(x, type, list);
}

const Type *type_sized_by(Context *x, const Type *unsized, Expr *initializer)
{
    if (initializer->kind == EXPR_LIST)
        return initialize_from_list(x, unsized, initializer)->type;
    if (initializer->kind >= EXPR_TYPE || initializer->type->kind != TYPE_ARRAY)
        return unsized;
    return type_array(x->c, unsized->element, initializer->type->count);
}
