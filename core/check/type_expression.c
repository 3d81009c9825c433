// Expressions that name types: generic arguments, array sizes, and the built-in type constructors.

#include "core/check/expression.h"

#include <string.h>

typedef enum TypeFormKind {
    FORM_VECTOR,
    FORM_MATRIX,
    FORM_ARRAY,
    FORM_TUPLE,
    FORM_POINTER,
    FORM_FUNCTOR
} TypeFormKind;

typedef struct TypeForm {
    char name[12];
    uint8_t kind, fewest, most, functor;
    bool only_slang;
} TypeForm;

static const TypeForm type_forms[] = {
    {"vector", FORM_VECTOR, 0, 2, 0, false},
    {"matrix", FORM_MATRIX, 0, 4, 0, false},
    {"Array", FORM_ARRAY, 1, 2, 0, true},
    {"Tuple", FORM_TUPLE, 0, UINT8_MAX, 0, true},
    {"Ptr", FORM_POINTER, 1, 4, 0, false},
    {"__Scalar", FORM_FUNCTOR, 1, 1, FUNCTOR_SCALAR, false},
    {"__Reshape", FORM_FUNCTOR, 2, 2, FUNCTOR_RESHAPE, false},
    {"__Vector", FORM_FUNCTOR, 2, 2, FUNCTOR_VECTOR, false},
};

const TypeForm *type_form_find(const Name *name, bool is_slang)
{
    for (const TypeForm *form = type_forms; form < type_forms + COUNT_OF(type_forms); form++)
        if (form->name[0] == name->text[0] && !strcmp(form->name, name->text) &&
            (is_slang || !form->only_slang))
            return form;
    return NULL;
}

static const Type *numeric_form(Context *x, const TypeForm *form, const TypeList *given, Loc loc)
{
    Checker *c = x->c;
    const Type *parts[] = {c->float_type, type_value(c, 4), type_value(c, 4), type_value(c, 0)};
    for (uint32_t i = 0; i < given->count; i++)
        parts[i] = given->items[i];
    bool is_valid = parts[0]->kind == TYPE_SCALAR || type_is_opaque(parts[0]) || parts[0]->kind == TYPE_ERROR;
    for (uint32_t i = 1; i < 3; i++)
        is_valid &= parts[i]->kind == TYPE_VALUE
                        ? parts[i]->value >= 1
                        : type_is_value(parts[i]) || type_is_opaque(parts[i]) || parts[i]->kind == TYPE_ERROR;
    bool is_pattern = x->decl->kind == DECL_EXTENSION; // what one extends need never hold a value
    if (!is_valid && !is_pattern)
        return expr_error(x, loc, CODE_BAD_TYPE, "a %s needs a scalar type and sizes of at least 1",
                          form->name)
            ->type;
    if (form->kind == FORM_VECTOR)
        return type_vector_of(c, parts[0], parts[1]);
    const Type *matrix = type_matrix(c, parts[0], parts[1], parts[2]);
    return matrix->kind == TYPE_MATRIX ? type_with_order(c, matrix, parts[3]) : matrix;
}

static const Type *pointer_form(Checker *c, const TypeList *given)
{
    // Ptr<T> is the same type as one that spells out its default access and address space.
    uint32_t count = given->count;
    if (count <= 3 && count > 1 && given->items[1] == type_value(c, 0) &&
        (count == 2 || given->items[2] == type_value(c, 0)))
        count = 1;
    return type_intern(c, &(Type){.kind = TYPE_POINTER,
                                  .element = given->items[0],
                                  .arguments = type_list(c, given->items + 1, count - 1)});
}

static const Type *apply_form(Context *x, const TypeForm *form, const TypeList *given, Loc loc)
{
    Checker *c = x->c;
    if (given->count < form->fewest || given->count > form->most ||
        (given->count && type_is_value(given->items[0])))
        return expr_error(x, loc, CODE_GENERIC_ARGUMENTS, "'%s' cannot take these generic arguments",
                          form->name)
            ->type;
    const Type *second = given->count > 1 ? given->items[1] : NULL;
    switch (form->kind) {
    case FORM_ARRAY: return type_array(c, given->items[0], second);
    case FORM_TUPLE: return type_tuple(c, type_pack(c, given->items, given->count));
    case FORM_POINTER: return pointer_form(c, given);
    case FORM_FUNCTOR: return type_functor(c, form->functor, given->items[0], second);
    default: return numeric_form(x, form, given, loc);
    }
}

static const Found *generic_data(const Overloads *overloads)
{
    const Found *best = NULL;
    VEC_EACH (found, &overloads->found)
        if (!decl_is_callable(found->ref.decl) &&
            (!best || found->distance < best->distance || best->ref.decl->flags & DECL_FORWARD))
            best = found;
    return best;
}

bool overloads_name_a_type(const Overloads *overloads)
{
    const Found *found = generic_data(overloads);
    return found ? found->ref.decl->kind != DECL_VARIABLE
                 : overloads->builtin && overloads->builtin->type_form;
}

static void require_bounds(Context *x, Ref ref, Loc loc)
{
    Checker *c = x->c;
    Decl *decl = ref.decl;
    bool has_bounds = decl->constraints.count;
    VEC_EACH (generic, &decl->generics)
        has_bounds |= (*generic)->bases.count != 0;
    if (!has_bounds || x->in_prelude || (ref.arguments->symbolic && symbol_of(c, x->decl)->per_instance))
        return;
    if (decl->kind == DECL_INTERFACE)
        ref.arguments = type_list_append(c, ref.arguments, c->error);
    // In a declaration, the conformances that the bounds ask about may be the very ones being read.
    if (!x->function) {
        if (!x->failed && x->arguments == symbol_of(c, x->decl)->identity)
            VEC_PUSH(c->arena, &c->pending, (PendingCheck){x->decl, ref, loc});
        return;
    }
    const Bound *unmet = bounds_unmet(c, ref);
    if (unmet)
        bounds_report(x, ref, unmet, loc);
}

Expr *expr_specialize(Context *x, Expr *generic, const TypeList *given, Loc loc)
{
    Checker *c = x->c;
    if (expr_is_poison(generic))
        return generic;
    if (generic->kind == EXPR_TYPE && type_is_template(generic->type))
        return expr_of_type(
            x, loc, type_functor(c, FUNCTOR_APPLY, generic->type, type_pack(c, given->items, given->count)));
    if (generic->kind != EXPR_OVERLOADS || generic->overloads->given)
        return expr_error(x, loc, CODE_GENERIC_ARGUMENTS, "this is not generic, so it takes no <arguments>");
    const Overloads *overloads = generic->overloads;
    const Found *found = generic_data(overloads);
    if (!found && overloads->builtin && overloads->builtin->type_form)
        return expr_of_type(x, loc, apply_form(x, overloads->builtin->type_form, given, loc));
    if (!found) {
        generic->overloads->given = given;
        return generic;
    }
    Inference inference = inference_start(c, found->ref);
    Ref ref = {found->ref.decl, inference_give(&inference, given) ? inference_finish(&inference) : NULL, 0};
    if (!ref.arguments)
        return expr_error(x, loc, CODE_GENERIC_ARGUMENTS, "'%s' %s", overloads->name->text,
                          given->count ? "cannot take these generic arguments" : "needs generic arguments");
    require_bounds(x, ref, loc);
    return expr_from_ref(x, ref.decl->kind == DECL_VARIABLE ? ref_specialize(c, ref) : ref, overloads->object,
                         loc);
}

Expr *check_generic(Context *x, const Node *node)
{
    Checker *c = x->c;
    Expr *generic = check_any(x, node->left);
    TypeVec given = {0};
    bool is_poison = false;
    VEC_EACH (item, &node->items) {
        const Type *argument = check_generic_argument(x, *item);
        is_poison |= argument->kind == TYPE_ERROR;
        VEC_PUSH(c->arena, &given, argument);
    }
    return is_poison ? expr_poison(x, node->loc)
                     : expr_specialize(x, generic, type_list(c, given.items, given.count), node->left->loc);
}

const Type *expr_type_named(Context *x, Expr *expr)
{
    if (expr->kind == EXPR_OVERLOADS && overloads_name_a_type(expr->overloads)) {
        if (expr->overloads->bare_type)
            return expr->overloads->bare_type;
        const BuiltinName *builtin = expr->overloads->found.count ? NULL : expr->overloads->builtin;
        if (builtin && builtin->type_form->kind == FORM_TUPLE)
            return expr_error(x, expr->loc, CODE_GENERIC_ARGUMENTS, "'Tuple' needs generic arguments")->type;
        expr = expr_specialize(x, expr, x->c->no_arguments, expr->loc);
    }
    if (expr->kind == EXPR_AGGREGATE && !expr->count)
        return expr->type;
    if ((expr->kind != EXPR_TYPE || type_is_template(expr->type)) && !expr_is_poison(expr))
        expr = expr_error(x, expr->loc, CODE_NOT_A_TYPE, "a type is needed here");
    return expr->type;
}

const Type *check_type(Context *x, const Node *node)
{
    const Node *head = node;
    while (head->kind == NODE_MEMBER || head->kind == NODE_GENERIC || head->kind == NODE_INDEX)
        head = head->left;
    x->type_head = head;
    return expr_type_named(x, check_any(x, node));
}

// The template that is named, if it cannot do without arguments. Otherwise NULL.
static const Type *template_named(Checker *c, const Expr *expr)
{
    if (expr->kind == EXPR_TYPE)
        return type_is_template(expr->type) ? expr->type : NULL;
    const Found *found =
        expr->kind == EXPR_OVERLOADS && !expr->overloads->bare_type ? generic_data(expr->overloads) : NULL;
    Decl *decl = found ? found->ref.decl : NULL;
    if (!decl || c->dialect->is_slang || decl->kind == DECL_VARIABLE || !decl->generics.count ||
        decl->generics.items[0]->value)
        return NULL;
    return type_intern(c, &(Type){.kind = TYPE_TEMPLATE, .decl = decl, .arguments = found->ref.arguments});
}

const Type *check_generic_argument(Context *x, const Node *node)
{
    Expr *expr = check_any(x, node);
    const Type *generic = template_named(x->c, expr);
    if (generic)
        return generic;
    if (expr->kind == EXPR_TYPE || expr->kind == EXPR_OVERLOADS || expr_is_poison(expr))
        return expr_type_named(x, expr);
    expr = expr_value(x, expr);
    if (expr->kind == EXPR_AGGREGATE && expr->type->kind == TYPE_PACK) {
        const Type **items = ARENA_ARRAY(x->c->arena, const Type *, expr->count);
        for (uint32_t i = 0; i < expr->count; i++)
            items[i] =
                constant_as_type(x, expr->operands[i]) ? constant_as_type(x, expr->operands[i]) : x->c->error;
        return type_pack(x->c, items, expr->count);
    }
    const Type *value = expr_is_poison(expr) ? expr->type : constant_as_type(x, expr);
    if (!value || (value->kind == TYPE_ERROR && !x->c->compile->error_count))
        return expr_error(x, expr->loc, CODE_NOT_CONSTANT, "a constant integer is needed here")->type;
    return value;
}

Expr *check_array_type(Context *x, const Type *element, const Node *node)
{
    Checker *c = x->c;
    if (node->items.count > 1)
        return expr_error(x, node->loc, CODE_BAD_TYPE,
                          "an array type takes one size in each pair of brackets");
    const Type *size = node->items.count ? check_generic_argument(x, node->items.items[0]) : NULL;
    if (size && size->kind != TYPE_ERROR && size->kind != TYPE_MEMBER && !type_is_value(size))
        return expr_error(x, node->loc, CODE_NOT_CONSTANT, "an array's size must be a constant integer");
    if (size && size->kind == TYPE_VALUE && (size->value < !c->dialect->is_slang || size->value > INT32_MAX))
        return expr_error(x, node->loc, CODE_BAD_TYPE, "an array cannot have %lld elements",
                          (long long)size->value);
    if (element->kind == TYPE_VOID)
        return expr_error(x, node->loc, CODE_BAD_TYPE, "an array cannot hold 'void'");
    return expr_of_type(x, node->loc, type_array(c, element, size));
}

const Type *type_modified(Context *x, const Type *type, const Modifier *modifiers, bool with_order)
{
    Checker *c = x->c;
    if (!modifiers)
        return type;
    if (type->kind == TYPE_ARRAY)
        return type_array(c, type_modified(x, type->element, modifiers, with_order), type->count);
    const Modifier *unorm = modifier_find(modifiers, "unorm"),
                   *normalized = unorm ? unorm : modifier_find(modifiers, "snorm");
    const Type *element = type_element(type);
    if (normalized && element->kind == TYPE_SCALAR && scalar_is_float(element->scalar))
        type = type_reshape(c, type, type_flavored(c, element->scalar, unorm ? FLAVOR_UNORM : FLAVOR_SNORM));
    else if (normalized && element->kind == TYPE_SCALAR)
        check_error(x, normalized->loc, CODE_BAD_TYPE, "'%s' applies only to floating-point types",
                    normalized->name->text);
    bool is_row_major = modifier_find(modifiers, "row_major");
    if (with_order && type->kind == TYPE_MATRIX && (is_row_major || modifier_find(modifiers, "column_major")))
        return type_with_order(c, type, type_value(c, is_row_major ? ORDER_ROW_MAJOR : ORDER_COLUMN_MAJOR));
    return type;
}

const Type *type_normalize(Context *x, const Type *type)
{
    if (!type->symbolic)
        return type;
    VEC_EACH (equality, &x->equalities) {
        bool replaces_left = type_is_opaque(equality->left) &&
                             (equality->left->kind != TYPE_PARAMETER || !type_is_opaque(equality->right) ||
                              equality->right->kind == TYPE_PARAMETER);
        if (replaces_left)
            type = type_replace(x->c, type, equality->left, equality->right);
        else if (type_is_opaque(equality->right))
            type = type_replace(x->c, type, equality->right, equality->left);
    }
    return type;
}
