// Makes types, and answers the simple questions about them.

#include "core/check/checker.h"

#include <string.h>

enum { TYPE_IDENTITY_SIZE = offsetof(Type, id) };

static void type_absorb(Type *type, const Type *part)
{
    if (!part)
        return;
    type->symbolic |= part->symbolic;
    if (part->depth >= type->depth)
        type->depth = part->depth + 1;
}

static bool type_has_error(const Type *pattern)
{
    const Type *parts[] = {pattern->element, pattern->count, pattern->columns};
    for (size_t i = 0; i < COUNT_OF(parts); i++)
        if (parts[i] && parts[i]->kind == TYPE_ERROR)
            return true;
    for (uint32_t i = 0; pattern->arguments && i < pattern->arguments->count; i++)
        if (pattern->arguments->items[i]->kind == TYPE_ERROR)
            return true;
    return false;
}

const Type *type_intern(Checker *c, const Type *pattern)
{
    if (type_has_error(pattern))
        return c->error;
    // The key is compared as bytes, so its padding must be zero.
    Type key;
    memset(&key, 0, sizeof key);
    key.kind = pattern->kind;
    key.scalar = pattern->scalar;
    key.flavor = pattern->flavor;
    key.op = pattern->op;
    key.index = pattern->index;
    key.value = pattern->value;
    key.element = pattern->element;
    key.count = pattern->count;
    key.columns = pattern->columns;
    key.decl = pattern->decl;
    key.arguments = pattern->arguments;
    key.name = pattern->name;

    MapValue *slot = bytes_map_insert(c->arena, &c->types, &key, TYPE_IDENTITY_SIZE);
    if (slot->pointer)
        return slot->pointer;
    Type *type = slot->pointer = arena_copy(c->arena, &key, sizeof key);
    type->id = ++c->type_count;
    type->symbolic = type->kind == TYPE_PARAMETER;
    type_absorb(type, type->element);
    type_absorb(type, type->count);
    type_absorb(type, type->columns);
    for (uint32_t i = 0; type->arguments && i < type->arguments->count; i++)
        type_absorb(type, type->arguments->items[i]);
    if (type->depth > LIMIT_NESTING)
        report_fatal(c->compile, type->decl ? type->decl->loc : 0, CODE_LIMIT,
                     "a type is nested past the limit of %d levels", LIMIT_NESTING);
    return type;
}

void type_start(Checker *c)
{
    c->no_arguments = ARENA_NEW(c->arena, TypeList);
    c->error = type_intern(c, &(Type){.kind = TYPE_ERROR});
    c->void_type = type_intern(c, &(Type){.kind = TYPE_VOID});
    c->none = type_intern(c, &(Type){.kind = TYPE_NONE});
    c->string = type_intern(c, &(Type){.kind = TYPE_STRING});
    c->bool_type = type_scalar(c, SCALAR_BOOL);
    c->int_type = type_scalar(c, SCALAR_I32);
    c->uint_type = type_scalar(c, SCALAR_U32);
    c->float_type = type_scalar(c, SCALAR_F32);
    for (size_t i = 0; i < COUNT_OF(c->small_values); i++)
        c->small_values[i] = type_intern(c, &(Type){.kind = TYPE_VALUE, .value = (int64_t)i});
}

const Type *type_flavored(Checker *c, Scalar scalar, Flavor flavor)
{
    return type_intern(c, &(Type){.kind = TYPE_SCALAR, .scalar = scalar, .flavor = flavor});
}

const Type *type_scalar(Checker *c, Scalar scalar)
{
    if (!c->scalars[scalar])
        c->scalars[scalar] = type_flavored(c, scalar, FLAVOR_PLAIN);
    return c->scalars[scalar];
}

const Type *type_value(Checker *c, int64_t value)
{
    if ((uint64_t)value < COUNT_OF(c->small_values))
        return c->small_values[value];
    return type_intern(c, &(Type){.kind = TYPE_VALUE, .value = value});
}

const Type *type_vector_of(Checker *c, const Type *element, const Type *count)
{
    Type pattern = {.kind = TYPE_VECTOR, .element = element, .count = count};
    if (element != c->scalars[element->scalar] || count->kind != TYPE_VALUE || (uint64_t)count->value > 4)
        return type_intern(c, &pattern);
    const Type **known = &c->vectors[element->scalar][count->value];
    if (!*known)
        *known = type_intern(c, &pattern);
    return *known;
}

const Type *type_vector(Checker *c, const Type *element, uint32_t count)
{
    return type_vector_of(c, element, type_value(c, count));
}

const Type *type_matrix(Checker *c, const Type *element, const Type *rows, const Type *columns)
{
    return type_intern(c,
                       &(Type){.kind = TYPE_MATRIX, .element = element, .count = rows, .columns = columns});
}

const Type *type_with_order(Checker *c, const Type *matrix, const Type *order)
{
    Type ordered = *matrix;
    bool is_known = order->kind == TYPE_VALUE;
    ordered.index = is_known && (uint64_t)order->value <= ORDER_COLUMN_MAJOR ? (uint32_t)order->value : 0;
    ordered.arguments = is_known ? NULL : type_list(c, &order, 1);
    return type_intern(c, &ordered);
}

const Type *type_order(Checker *c, const Type *matrix)
{
    return matrix->arguments ? matrix->arguments->items[0] : type_value(c, matrix->index);
}

const Type *type_array(Checker *c, const Type *element, const Type *count)
{
    return type_intern(c, &(Type){.kind = TYPE_ARRAY, .element = element, .count = count});
}

const Type *type_pointer(Checker *c, const Type *element)
{
    return type_intern(c, &(Type){.kind = TYPE_POINTER, .element = element, .arguments = c->no_arguments});
}

const Type *type_pack(Checker *c, const Type *const *items, uint32_t count)
{
    TypeVec flat = {0};
    for (uint32_t i = 0; i < count; i++) {
        if (items[i]->kind != TYPE_PACK) {
            VEC_PUSH(c->arena, &flat, items[i]);
            continue;
        }
        for (uint32_t j = 0; j < items[i]->arguments->count; j++)
            VEC_PUSH(c->arena, &flat, items[i]->arguments->items[j]);
    }
    if (flat.count == 1 && type_is_pack(flat.items[0]))
        return flat.items[0];
    return type_intern(c, &(Type){.kind = TYPE_PACK, .arguments = type_list(c, flat.items, flat.count)});
}

const Type *type_tuple(Checker *c, const Type *pack)
{
    return type_intern(c, &(Type){.kind = TYPE_TUPLE, .element = pack});
}

const Type *type_expand(Checker *c, const Type *pattern)
{
    if (pattern->kind == TYPE_EACH)
        return pattern->element;
    return type_intern(c, &(Type){.kind = TYPE_EXPAND, .element = pattern});
}

const TypeList *type_list(Checker *c, const Type *const *items, uint32_t count)
{
    if (!count)
        return c->no_arguments;
    size_t size = count * sizeof(const Type *);
    MapValue *slot = bytes_map_insert(c->arena, &c->lists, items, size);
    if (!slot->pointer) {
        TypeList *list = slot->pointer = arena_alloc(c->arena, sizeof(TypeList) + size);
        list->count = count;
        for (uint32_t i = 0; i < count; i++) {
            list->items[i] = items[i];
            list->symbolic |= items[i]->symbolic;
        }
    }
    return slot->pointer;
}

const TypeList *type_list_prefix(Checker *c, const TypeList *list, uint32_t count)
{
    return count >= list->count ? list : type_list(c, list->items, count);
}

const TypeList *type_list_append(Checker *c, const TypeList *list, const Type *last)
{
    const Type **items = ARENA_ARRAY(c->arena, const Type *, list->count + 1);
    memcpy((void *)items, (const void *)list->items, list->count * sizeof(const Type *));
    items[list->count] = last;
    return type_list(c, items, list->count + 1);
}

TypeFacts *type_facts(Checker *c, const Type *type)
{
    if (!type->facts)
        ((Type *)type)->facts = ARENA_NEW(c->arena, TypeFacts);
    return type->facts;
}

const Type *type_element(const Type *type)
{
    return type->kind == TYPE_VECTOR || type->kind == TYPE_MATRIX ? type->element : type;
}

const Type *type_reshape(Checker *c, const Type *shape, const Type *element)
{
    if (shape->kind == TYPE_VECTOR)
        return type_vector_of(c, element, shape->count);
    if (shape->kind == TYPE_MATRIX)
        return type_matrix(c, element, shape->count, shape->columns);
    return element;
}

const Type *type_plain(Checker *c, const Type *type)
{
    const Type *element = type_element(type);
    if (element->kind == TYPE_SCALAR && element->index)
        return type_reshape(c, type, type_flavored(c, element->scalar, element->flavor));
    if (element->flavor >= FLAVOR_UNORM)
        return type_reshape(c, type, type_scalar(c, element->scalar));
    return type->kind == TYPE_MATRIX && (type->index || type->arguments) ? type_reshape(c, type, element)
                                                                         : type;
}

int64_t type_component_count(const Type *numeric)
{
    if (numeric->kind != TYPE_VECTOR && numeric->kind != TYPE_MATRIX)
        return 1;
    if (numeric->count->kind != TYPE_VALUE || (numeric->columns && numeric->columns->kind != TYPE_VALUE))
        return -1;
    return numeric->count->value * (numeric->columns ? numeric->columns->value : 1);
}

bool type_is_opaque(const Type *type)
{
    return type->kind >= TYPE_PARAMETER && type->kind <= TYPE_FUNCTOR;
}

bool type_is_interface(const Type *type)
{
    return type->kind == TYPE_INTERFACE || type->kind == TYPE_CONJUNCTION;
}

bool type_is_existential(const Type *type)
{
    while (type->kind == TYPE_MEMBER)
        type = type->element;
    return type_is_interface(type);
}

bool type_is_pack(const Type *type)
{
    return type->kind == TYPE_PACK || type->kind == TYPE_EXPAND ||
           (type->kind == TYPE_PARAMETER && type->decl->flags & DECL_PACK) ||
           (type->kind == TYPE_FUNCTOR && type->index >= FUNCTOR_TRIM_FIRST);
}

bool type_mentions_each(const Type *type)
{
    if (!type || !type->symbolic || type->kind == TYPE_EXPAND)
        return false;
    bool mentions =
        type->kind == TYPE_EACH || type_mentions_each(type->element) || type_mentions_each(type->count);
    for (uint32_t i = 0; type->arguments && i < type->arguments->count; i++)
        mentions |= type_mentions_each(type->arguments->items[i]);
    return mentions;
}

bool type_is_template(const Type *type)
{
    return type->kind == TYPE_TEMPLATE || (type->kind == TYPE_PARAMETER && type->decl->flags & DECL_TEMPLATE);
}

bool type_is_value(const Type *type)
{
    switch (type->kind) {
    case TYPE_PARAMETER: return type->decl->kind == DECL_GENERIC_VALUE;
    case TYPE_EACH:
    case TYPE_EXPAND: return type_is_value(type->element);
    case TYPE_PACK: return type->arguments->count && type_is_value(type->arguments->items[0]);
    case TYPE_FUNCTOR:
        if (type->index >= FUNCTOR_FIRST)
            return type_is_value(type->arguments->items[0]);
        return type->index >= FUNCTOR_WIDTH;
    default: return type->kind >= TYPE_VALUE;
    }
}

bool type_is_prelude(Checker *c, const Type *type, const char *name)
{
    return (type->kind == TYPE_STRUCT || type->kind == TYPE_INTERFACE) && check_is_prelude(c, type->decl) &&
           name_is(type->decl->name, name);
}

bool type_is_handle(const Type *type)
{
    return type->kind == TYPE_STRUCT && decl_has(type->decl, "__handle");
}

uint32_t type_scalars(Checker *c, const Type *element)
{
    if (element->kind == TYPE_SCALAR)
        return 1U << element->scalar;
    if (!element->symbolic || !type_is_opaque(element))
        return 0;
    if (element->kind == TYPE_FUNCTOR && element->index == FUNCTOR_SCALAR)
        return SCALARS_ANY;
    uint32_t scalars = 0;
    EACH_INTERFACE (interface, c, element) {
        uint32_t marked = symbol_of(c, (*interface)->decl)->scalars;
        if (marked)
            scalars = scalars ? scalars & marked : marked;
    }
    return scalars;
}

bool type_is_numeric(Checker *c, const Type *type)
{
    return type->kind == TYPE_VECTOR || type->kind == TYPE_MATRIX || type_scalars(c, type);
}
