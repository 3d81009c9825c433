// Rewrites types: puts arguments in the place of generic parameters, or one type in the place of another.
// Whatever becomes known on the way, such as an associated type or a size, is worked out.

#include "core/check/checker.h"

typedef struct Rewrite {
    Checker *c;
    const TypeList *arguments; // either these,
    const Type *from, *to;     // or these
    // Inside an expansion: which item `each` takes, and what it found out about the packs.
    int64_t item, item_count;
    bool item_is_pack;
} Rewrite;

static const Type *rewrite_type(Rewrite *rewrite, const Type *type);

static const TypeList *rewrite_list(Rewrite *rewrite, const TypeList *list)
{
    if (!list || !list->count || (rewrite->arguments && !list->symbolic))
        return list;
    const Type *few[12];
    const Type **items =
        list->count <= COUNT_OF(few) ? few : ARENA_ARRAY(rewrite->c->arena, const Type *, list->count);
    for (uint32_t i = 0; i < list->count; i++)
        items[i] = rewrite_type(rewrite, list->items[i]);
    return type_list(rewrite->c, items, list->count);
}

static const Type *rewrite_each(Rewrite *rewrite, const Type *type)
{
    const Type *pack = rewrite_type(rewrite, type->element);
    if (pack->kind == TYPE_PACK) {
        if (rewrite->item_count < 0 || pack->arguments->count < rewrite->item_count)
            rewrite->item_count = pack->arguments->count;
        if (rewrite->item >= pack->arguments->count)
            return rewrite->c->error;
        pack = pack->arguments->items[rewrite->item];
        if (!type_is_pack(pack))
            return pack;
    }
    rewrite->item_is_pack = true;
    return pack->kind == TYPE_EXPAND ? pack->element
                                     : type_intern(rewrite->c, &(Type){.kind = TYPE_EACH, .element = pack});
}

static const Type *rewrite_expansion(const Rewrite *outer, const Type *type)
{
    Checker *c = outer->c;
    Rewrite rewrite = *outer;
    TypeVec items = {0};
    rewrite.item_count = -1;
    for (rewrite.item = 0; rewrite.item == 0 || rewrite.item < rewrite.item_count; rewrite.item++) {
        rewrite.item_is_pack = false;
        const Type *item = rewrite_type(&rewrite, type->element);
        if (rewrite.item_count != 0)
            VEC_PUSH(c->arena, &items, rewrite.item_is_pack ? type_expand(c, item) : item);
    }
    return type_pack(c, items.items, items.count);
}

static const Type *rewrite_parts(Rewrite *rewrite, const Type *type)
{
    Checker *c = rewrite->c;
    Type result = *type;
    result.element = rewrite_type(rewrite, type->element);
    result.count = rewrite_type(rewrite, type->count);
    result.columns = rewrite_type(rewrite, type->columns);
    result.arguments = rewrite_list(rewrite, type->arguments);
    if (result.element == type->element && result.count == type->count && result.columns == type->columns &&
        result.arguments == type->arguments)
        return type;

    const TypeList *list = result.arguments;
    switch (type->kind) {
    case TYPE_MATRIX: return type_with_order(c, &result, type_order(c, &result));
    case TYPE_MEMBER: return type_member_for(c, result.element, result.name, result.count);
    case TYPE_PACK: return type_pack(c, list->items, list->count);
    case TYPE_OPERATION: return type_operation(c, result.op, list->items, list->count);
    case TYPE_FUNCTOR:
        return type_functor(c, result.index, list->items[0], list->count > 1 ? list->items[1] : NULL);
    case TYPE_CONSTANT: return type_constant(c, (Ref){result.decl, list, 0});
    case TYPE_STRUCT: return ref_type(c, (Ref){result.decl, list, 0});
    default: return type_intern(c, &result);
    }
}

static const Type *rewrite_type(Rewrite *rewrite, const Type *type)
{
    if (!type || (rewrite->arguments && !type->symbolic))
        return type;
    if (type == rewrite->from)
        return rewrite->to;
    switch (type->kind) {
    case TYPE_PARAMETER:
        if (rewrite->arguments && type->index < rewrite->arguments->count)
            return rewrite->arguments->items[type->index];
        return type;
    case TYPE_EACH: return rewrite_each(rewrite, type);
    case TYPE_EXPAND: return rewrite_expansion(rewrite, type);
    default: return rewrite_parts(rewrite, type);
    }
}

const Type *type_substitute(Checker *c, const Type *type, const TypeList *arguments)
{
    if (!type || !type->symbolic || !arguments)
        return type;
    if (++c->substitution_depth > LIMIT_INSTANTIATION)
        report_fatal(c->compile, c->current ? c->current->decl->loc : 0, CODE_LIMIT,
                     "generic instantiation is deeper than the limit of %d", LIMIT_INSTANTIATION);
    type = rewrite_type(&(Rewrite){.c = c, .arguments = arguments}, type);
    c->substitution_depth--;
    return type;
}

const TypeList *type_list_substitute(Checker *c, const TypeList *list, const TypeList *arguments)
{
    return arguments ? rewrite_list(&(Rewrite){.c = c, .arguments = arguments}, list) : list;
}

Ref ref_substitute(Checker *c, Ref ref, const TypeList *arguments)
{
    ref.arguments = type_list_substitute(c, ref.arguments, arguments);
    return ref;
}

const Type *type_replace(Checker *c, const Type *type, const Type *from, const Type *to)
{
    return rewrite_type(&(Rewrite){.c = c, .from = from, .to = to}, type);
}
