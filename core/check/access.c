// Reaches into a value or a type: members, swizzles and indices.

#include "core/check/expression.h"

#include <string.h>

const Type *type_forwarded(const Type *type)
{
    bool forwards = type->kind == TYPE_STRUCT && type->arguments->count && decl_has(type->decl, "__forwards");
    // A descriptor handle lists how it is stored before what it stands for.
    return forwards ? type->arguments->items[name_is(type->decl->name, "__Descriptor")] : NULL;
}

Expr *expr_forward(Context *x, Expr *object)
{
    const Type *type = object->type;
    const Type *content = type->kind == TYPE_POINTER ? type->element : type_forwarded(type);
    if (!content)
        return NULL;
    FoundVec getter = {0};
    if (type->kind == TYPE_STRUCT)
        lookup_members(x->c, type, name_of(x->c->compile->names, "__get"), &getter);
    if (getter.count)
        return expr_call_member(x, object, "__get", (Arguments){0}, object->loc);
    Expr *expr = expr_new(x, EXPR_DEREFERENCE, object->loc, content, ARGUMENTS(object));
    // Ptr's second argument is its Access, whose first case allows writing.
    expr->is_assignable =
        type->kind == TYPE_POINTER && (!type->arguments->count || !type->arguments->items[0]->value);
    return expr;
}

static Expr *swizzle_new(Context *x, ExprKind kind, Expr *object, const uint8_t *components, uint32_t count,
                         Loc loc)
{
    const Type *element = type_element(object->type);
    Expr *expr =
        expr_new(x, kind, loc, count == 1 ? element : type_vector(x->c, element, count), ARGUMENTS(object));
    memcpy(expr->components, components, count);
    expr->component_count = count;
    expr->is_assignable = object->is_assignable;
    for (uint32_t i = 0; i < count; i++)
        expr->is_assignable &= !memchr(components, components[i], i);
    return expr;
}

static bool is_within(const Type *size, int index)
{
    return size->kind != TYPE_VALUE || index < size->value;
}

static Expr *vector_swizzle(Context *x, Expr *object, const Name *name, Loc loc)
{
    const char *letters = strchr("xyzw", name->text[0]) ? "xyzw" : "rgba";
    const Type *size = object->type->kind == TYPE_VECTOR ? object->type->count : type_value(x->c, 1);
    uint8_t components[4];
    if (name->length > 4)
        return NULL;
    for (uint32_t i = 0; i < name->length; i++) {
        const char *letter = strchr(letters, name->text[i]);
        if (!letter || !is_within(size, (int)(letter - letters)))
            return NULL;
        components[i] = (uint8_t)(letter - letters);
    }
    return swizzle_new(x, EXPR_SWIZZLE, object, components, name->length, loc);
}

// _m00_m11 counts from zero, and _11_22 from one.
static Expr *matrix_swizzle(Context *x, Expr *object, const Name *name, Loc loc)
{
    uint8_t components[4];
    uint32_t count = 0;
    for (const char *text = name->text; *text; text += 2) {
        if (*text++ != '_' || count == 4)
            return NULL;
        char first = *text == 'm' ? '0' : '1';
        text += *text == 'm';
        int row = text[0] - first, column = text[0] ? text[1] - first : -1;
        if (row < 0 || column < 0 || row > 3 || column > 3 || !is_within(object->type->count, row) ||
            !is_within(object->type->columns, column))
            return NULL;
        components[count++] = (uint8_t)(row * 4 + column);
    }
    return swizzle_new(x, EXPR_MATRIX_SWIZZLE, object, components, count, loc);
}

static Expr *tuple_swizzle(Context *x, Expr *object, const Name *name, Loc loc)
{
    Checker *c = x->c;
    ExprVec members = {0};
    TypeVec types = {0};
    for (const char *text = name->text; *text;) {
        uint32_t index = 0;
        if (*text++ != '_' || *text < '0' || *text > '9')
            return NULL;
        while (*text >= '0' && *text <= '9' && index < LIMIT_NESTING)
            index = index * 10 + (uint32_t)(*text++ - '0');
        if (index >= check_fields(c, object->type)->count)
            return NULL;
        VEC_PUSH(c->arena, &members, expr_field(x, loc, object, index));
        VEC_PUSH(c->arena, &types, VEC_LAST(&members)->type);
    }
    if (members.count == 1)
        return members.items[0];
    return expr_new(x, EXPR_AGGREGATE, loc, type_tuple(c, type_pack(c, types.items, types.count)),
                    (Arguments){members.items, members.count});
}

static bool is_repeatable(const Expr *expr)
{
    bool repeatable = expr->kind <= EXPR_DEREFERENCE || expr->kind == EXPR_AGGREGATE;
    for (uint32_t i = 0; repeatable && i < expr->count; i++)
        repeatable = is_repeatable(expr->operands[i]);
    return repeatable;
}

// Each member of the result names the object again, so one with effects is evaluated first.
static Expr *tuple_swizzle_once(Context *x, Expr *object, const Name *name, Loc loc)
{
    Expr *members = tuple_swizzle(x, object, name, loc);
    if (!members || members->kind != EXPR_AGGREGATE || is_repeatable(object))
        return members;
    Variable *held = variable_for(x, object, false);
    return expr_let(x, held, object, tuple_swizzle(x, expr_local(x, loc, held), name, loc));
}

static Expr *swizzle(Context *x, Expr *object, const Name *name, Loc loc)
{
    switch (object->type->kind) {
    case TYPE_MATRIX: return matrix_swizzle(x, object, name, loc);
    case TYPE_TUPLE:
    case TYPE_PACK: return tuple_swizzle_once(x, object, name, loc);
    case TYPE_STRUCT: return NULL;
    default:
        return name->length <= 4 && type_is_numeric(x->c, object->type) ? vector_swizzle(x, object, name, loc)
                                                                        : NULL;
    }
}

// While a requirement is being met, another requirement without a body cannot meet it.
static bool can_witness(const Context *x, const Found *found)
{
    Decl *decl = found->ref.decl;
    return !x->witness_for || !decl_is_requirement(decl) || type_is_opaque(found->owner) ||
           (decl_has_body(decl) && decl != x->witness_for &&
            !check_conforms(x->c, ref_type(x->c, ref_identity(x->c, decl_owner(x->witness_for))),
                            ref_type(x->c, ref_identity(x->c, decl_owner(decl)))));
}

// An extension in a module that is not imported here gives way to any other member of the name.
static void drop_unimported(Context *x, FoundVec *found)
{
    uint32_t kept = 0;
    VEC_EACH (each, found)
        if (each->ref.decl->parent->kind != DECL_EXTENSION ||
            scope_sees(x->c, symbol_of(x->c, x->decl)->module, symbol_of(x->c, each->ref.decl)->module))
            found->items[kept++] = *each;
    found->count = kept ? kept : found->count;
}

static Lookup accessible_members(Context *x, const Type *type, const Name *name)
{
    Lookup lookup = {0};
    lookup_members(x->c, type, name, &lookup.found);
    uint32_t kept = 0;
    VEC_EACH (found, &lookup.found) {
        if (!lookup_can_access(x, found->ref.decl))
            lookup.hidden = found->ref.decl;
        else if (can_witness(x, found) && !(x->witness_for && found->ref.decl == x->witness_for))
            lookup.found.items[kept++] = *found;
    }
    lookup.found.count = kept;
    if (kept > 1 && x->c->module_count > 1 && !x->witness_for && !x->in_prelude)
        drop_unimported(x, &lookup.found);
    return lookup;
}

static Expr *report_no_member(Context *x, const Type *type, const Name *name, Loc loc)
{
    Expr *error =
        expr_error(x, loc, CODE_NO_MEMBER, "'%s' has no member '%s'", type_text(x->c, type), name->text);
    const char *suggestion = x->failed ? NULL : lookup_suggest(x, type, name);
    if (suggestion)
        report_hint(x->c->compile, "did you mean '%s'?", suggestion);
    return error;
}

static Expr *static_member(Context *x, Expr *owner, const Name *name, Loc loc)
{
    Checker *c = x->c;
    const Type *type = expr_type_named(x, owner);
    if (type->kind == TYPE_ERROR)
        return expr_poison(x, loc);
    if (name == c->names.this_type)
        return expr_of_type(x, loc, type);
    // A template's members are not known before its arguments.
    bool is_dependent = type->symbolic && symbol_of(c, x->decl)->per_instance;
    if (is_dependent && type->kind == TYPE_STRUCT && symbol_of(c, type->decl)->specializations.count)
        return expr_of_type(x, loc, type_member(c, type, name));
    Lookup lookup = accessible_members(x, type, name);
    if (!lookup.found.count && !lookup.hidden) {
        bool is_known = is_dependent || (name == c->names.differential && check_differential(c, type));
        return is_known ? expr_of_type(x, loc, type_member(c, type, name))
                        : report_no_member(x, type, name, loc);
    }
    // Base::member, inside a method of a derived type.
    bool is_own = x->self && type->kind == TYPE_STRUCT && check_conforms(c, x->self->type, type);
    Expr *member =
        expr_from_lookup(x, lookup, name, is_own && !x->witness_for ? expr_this(x, loc) : NULL, loc);
    if (member->kind == EXPR_OVERLOADS && owner->count)
        member->overloads->dispatch_on = owner->operands[0];
    return member;
}

Expr *expr_member(Context *x, Expr *object, const Name *name, Loc loc)
{
    if (object->kind == EXPR_NAMESPACE) {
        Lookup lookup = lookup_in_namespace(x, object->ref.decl, name, loc);
        if (!lookup.found.count && !lookup.hidden)
            return expr_error(x, loc, CODE_NO_MEMBER, "the namespace '%s' has no '%s'",
                              object->ref.decl->name->text, name->text);
        return expr_from_lookup(x, lookup, name, NULL, loc);
    }
    if (object->kind == EXPR_TYPE ||
        (object->kind == EXPR_OVERLOADS && overloads_name_a_type(object->overloads)))
        return static_member(x, object, name, loc);
    if (object->kind == EXPR_OVERLOADS && (name_is(name, "fwd_diff") || name_is(name, "bwd_diff"))) {
        object->overloads->derivative = object->overloads->derivative << 2 |
                                        (name->text[0] == 'f' ? DERIVATIVE_FORWARD : DERIVATIVE_BACKWARD);
        return object;
    }
    object = expr_value(x, object);
    if (expr_is_poison(object))
        return object;
    Expr *member = swizzle(x, object, name, loc);
    if (member)
        return member;
    Lookup lookup = accessible_members(x, object->type, name);
    if (!lookup.found.count && !lookup.hidden) {
        Expr *content = expr_forward(x, object);
        return content ? expr_member(x, content, name, loc) : report_no_member(x, object->type, name, loc);
    }
    member = expr_from_lookup(x, lookup, name, object, loc);
    if (member->kind == EXPR_TYPE && type_is_existential(object->type))
        return expr_new(x, EXPR_TYPE, loc, member->type, ARGUMENTS(object));
    return member;
}

static Expr *check_index_operand(Context *x, Expr *index, const Type *size)
{
    Checker *c = x->c;
    index = expr_value(x, index);
    uint32_t scalars = type_scalars(c, index->type);
    if (index->type->kind == TYPE_ENUM)
        index = convert_numeric(x, index, index->type->element);
    else if (scalars & SCALARS_FLOAT && c->dialect->is_slang && !x->in_prelude &&
             index->kind == EXPR_CONSTANT)
        return expr_error(x, index->loc, CODE_BAD_INDEX, "an index must be an integer, not '%s'",
                          type_text(c, index->type));
    else if (!scalars || scalars & ~SCALARS_INTEGER || index->is_literal)
        index = convert(x, index,
                        type_scalars(c, type_element(index->type)) & (SCALARS_FLOAT | SCALARS_UNSIGNED)
                            ? c->uint_type
                            : c->int_type);
    if (index->kind == EXPR_CONSTANT && size && size->kind == TYPE_VALUE &&
        size->value > !c->dialect->is_slang && !x->in_prelude &&
        (index->integer < 0 || index->integer >= size->value) && !symbol_of(c, x->decl)->per_instance)
        return expr_error(x, index->loc, CODE_BAD_INDEX,
                          "the index %lld is out of range: there are %lld elements",
                          (long long)index->integer, (long long)size->value);
    return index;
}

static Expr *index_builtin(Context *x, Expr *object, Expr *index, Loc loc)
{
    const Type *type = object->type;
    index = check_index_operand(x, index, type->count);
    if (expr_is_poison(index))
        return index;
    const Type *element =
        type->kind == TYPE_MATRIX ? type_vector_of(x->c, type->element, type->columns) : type->element;
    Expr *expr = expr_new(x, EXPR_INDEX, loc, element, ARGUMENTS(object, index));
    expr->is_assignable =
        type->kind == TYPE_POINTER ? expr_forward(x, object)->is_assignable : object->is_assignable;
    return expr;
}

static Expr *index_pack(Context *x, Expr *object, Expr *index, Loc loc)
{
    const Type *value = constant_as_type(x, index);
    if (!value || value->kind != TYPE_VALUE ||
        (uint64_t)value->value >= check_fields(x->c, object->type)->count)
        return expr_error(x, loc, CODE_BAD_INDEX, "'%s' needs a constant index within its size",
                          type_text(x->c, object->type));
    return object->kind == EXPR_AGGREGATE ? object->operands[value->value]
                                          : expr_field(x, loc, object, (uint32_t)value->value);
}

Expr *expr_index(Context *x, Expr *object, Arguments indices, Loc loc)
{
    Checker *c = x->c;
    if (expr_is_poison(object) || arguments_are_poison(indices))
        return expr_poison(x, loc);
    TypeKind kind = object->type->kind;
    bool is_builtin = kind >= TYPE_VECTOR && kind <= TYPE_POINTER;
    if (is_builtin && indices.count == 1 &&
        (type_component_count(indices.items[0]->type) == 1 && indices.items[0]->type->kind != TYPE_STRUCT))
        return index_builtin(x, object, indices.items[0], loc);
    if ((kind == TYPE_TUPLE || kind == TYPE_PACK) && indices.count == 1)
        return index_pack(x, object, indices.items[0], loc);

    Lookup lookup = accessible_members(x, object->type, c->names.subscript);
    if (lookup.found.count)
        return expr_call(x, expr_from_lookup(x, lookup, c->names.subscript, object, loc), indices, loc);
    Expr *content = is_builtin ? NULL : expr_forward(x, object);
    if (content)
        return expr_index(x, content, indices, loc);
    if (kind == TYPE_SCALAR && indices.count == 1 && x->in_prelude)
        return object;
    return expr_error(x, loc, CODE_BAD_INDEX, "'%s' cannot be indexed like this", type_text(c, object->type));
}
