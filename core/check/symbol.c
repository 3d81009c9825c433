// What the checker keeps for each declaration and each of its instances, and the contexts that it works in.

#include "core/check/checker.h"

#include <strings.h>

// An interface or an extension takes the type that it is used on as a last, hidden argument.
static void number_generics(Checker *c, Decl *decl, Symbol *symbol)
{
    bool has_this = decl->kind == DECL_INTERFACE || decl->kind == DECL_EXTENSION;
    symbol->generic_total += decl->generics.count + has_this;
    if (symbol->generic_total == symbol->generic_offset)
        return;
    const Type **items = ARENA_ARRAY(c->arena, const Type *, symbol->generic_total);
    for (uint32_t i = 0; i < symbol->generic_total; i++) {
        if (i < symbol->generic_offset) {
            items[i] = symbol->identity->items[i];
            continue;
        }
        uint32_t own = i - symbol->generic_offset;
        Decl *parameter = own < decl->generics.count
                              ? decl->generics.items[own]
                              : decl_new(c, DECL_GENERIC_TYPE, c->names.this_type, decl, decl->loc);
        parameter->parent = decl;
        symbol->per_instance |= (parameter->flags & DECL_PACK) != 0;
        items[i] = type_intern(c, &(Type){.kind = TYPE_PARAMETER, .decl = parameter, .index = i});
    }
    symbol->identity = type_list(c, items, symbol->generic_total);
}

Symbol *symbol_create(Checker *c, Decl *decl)
{
    Symbol *symbol = decl->symbol = ARENA_NEW(c->arena, Symbol);
    symbol->module = decl;
    symbol->identity = c->no_arguments;
    if (decl->parent) {
        const Symbol *parent = symbol_of(c, decl->parent);
        symbol->module = parent->module;
        symbol->identity = parent->identity;
        symbol->generic_offset = symbol->generic_total = parent->generic_total;
        symbol->per_instance = parent->per_instance;
    }
    symbol->per_instance |= decl->flags & DECL_TEMPLATE || decl == c->prelude;
    number_generics(c, decl, symbol);
    VEC_EACH (parameter, &decl->parameters)
        (*parameter)->parent = decl;
    const Modifier *scalars =
        decl->kind == DECL_INTERFACE ? modifier_find(decl->modifiers, "__scalars") : NULL;
    if (scalars && scalars->arguments.count)
        symbol->scalars = (uint32_t)scalars->arguments.items[0]->integer;
    return symbol;
}

Instance *instance_of(Checker *c, Ref ref)
{
    Symbol *symbol = symbol_of(c, ref.decl);
    if (!ref.arguments->count && !ref.derivative)
        return &symbol->first;
    uint64_t key = MAP_KEY(ref.arguments) ^ (uint64_t)ref.derivative << 48;
    Instance *instance = map_get_pointer(&symbol->instances, key);
    if (!instance) {
        instance = ARENA_NEW(c->arena, Instance);
        map_put_pointer(c->arena, &symbol->instances, key, instance);
    }
    return instance;
}

Ref ref_identity(Checker *c, Decl *decl)
{
    return (Ref){decl, symbol_of(c, decl)->identity, 0};
}

Ref ref_within(Checker *c, Decl *decl, const TypeList *around)
{
    uint32_t count = decl->parent ? symbol_of(c, decl->parent)->generic_total : 0;
    return (Ref){decl, type_list_prefix(c, around, count), 0};
}

Decl *decl_new(Checker *c, DeclKind kind, const Name *name, Decl *parent, Loc loc)
{
    Decl *decl = ARENA_NEW(c->arena, Decl);
    *decl = (Decl){.kind = kind, .name = name, .parent = parent, .loc = loc};
    return decl;
}

const Modifier *modifier_find(const Modifier *list, const char *name)
{
    while (list && strcasecmp(list->name->text, name) != 0)
        list = list->next;
    return list;
}

bool decl_has(const Decl *decl, const char *modifier)
{
    return modifier_find(decl->modifiers, modifier) != NULL;
}

bool decl_is_callable(const Decl *decl)
{
    return decl->kind == DECL_FUNCTION || decl->kind == DECL_CONSTRUCTOR || decl->kind == DECL_SUBSCRIPT ||
           decl->kind == DECL_ACCESSOR;
}

bool decl_is_aggregate(const Decl *decl)
{
    return decl->kind == DECL_STRUCT || decl->kind == DECL_INTERFACE || decl->kind == DECL_EXTENSION ||
           decl->kind == DECL_ENUM;
}

Decl *decl_owner(const Decl *decl)
{
    Decl *parent = decl->kind == DECL_ACCESSOR ? decl->parent->parent : decl->parent;
    return parent && decl_is_aggregate(parent) ? parent : NULL;
}

bool decl_is_instance_member(const Decl *decl)
{
    if (decl->kind == DECL_ACCESSOR)
        decl = decl->parent;
    bool may_be = decl->kind == DECL_VARIABLE || decl->kind == DECL_FUNCTION || decl->kind == DECL_PROPERTY ||
                  decl->kind == DECL_SUBSCRIPT;
    return may_be && !(decl->flags & DECL_STATIC) && decl_owner(decl);
}

bool decl_is_requirement(const Decl *decl)
{
    const Decl *owner = decl_owner(decl);
    return owner && owner->kind == DECL_INTERFACE && decl->kind != DECL_TYPEDEF && !decl_is_aggregate(decl) &&
           decl->kind != DECL_GENERIC_TYPE && decl->kind != DECL_GENERIC_VALUE;
}

bool decl_has_body(const Decl *decl)
{
    return decl->body.begin != decl->body.end;
}

bool check_is_prelude(Checker *c, const Decl *decl)
{
    return symbol_of(c, (Decl *)decl)->module == c->prelude;
}

bool decl_is_slang(Checker *c, Decl *decl)
{
    return c->dialect->is_slang || check_is_prelude(c, decl);
}

uint32_t check_this_index(Checker *c, Decl *requirement)
{
    return symbol_of(c, decl_owner(requirement))->generic_total - 1;
}

bool check_is_dynamic(Checker *c, Ref ref)
{
    return decl_is_requirement(ref.decl) &&
           type_is_existential(ref.arguments->items[check_this_index(c, ref.decl)]);
}

void context_enter(Context *x, Checker *c, Decl *decl, const TypeList *arguments)
{
    const Symbol *symbol = symbol_of(c, decl);
    *x = (Context){.c = c,
                   .decl = decl,
                   .arguments = arguments ? arguments : symbol->identity,
                   .in_prelude = symbol->module == c->prelude,
                   .outer = c->current};
    c->current = x;
    compile_enter(c->compile, decl->loc);
}

void context_leave(Context *x)
{
    compile_leave(x->c->compile);
    x->c->current = x->outer;
}

__attribute__((format(printf, 2, 0))) static const char *format_message(Context *x, const char *format,
                                                                        va_list arguments)
{
    Text text = {.arena = x->c->arena};
    text_vprintf(&text, format, arguments);
    return text_string(&text);
}

void check_error(Context *x, Loc loc, uint16_t code, const char *format, ...)
{
    if (x->failed) {
        *x->failed = true;
        return;
    }
    va_list arguments;
    va_start(arguments, format);
    report_error(x->c->compile, loc, code, "%s", format_message(x, format, arguments));
    va_end(arguments);
}

void check_warning(Context *x, Loc loc, uint16_t code, const char *format, ...)
{
    if (x->failed || x->in_prelude)
        return;
    va_list arguments;
    va_start(arguments, format);
    report_warning(x->c->compile, loc, code, "%s", format_message(x, format, arguments));
    va_end(arguments);
}
