// The tables of names. All modules share one for their top level and one for each namespace, and a
// look-up leaves out what its module cannot see. The prelude's entries are added as they are asked for.

#include "core/check/checker.h"
#include "core/syntax/parser.h"

#include <string.h>

static void table_add(Checker *c, Map *table, const Name *name, Decl *decl)
{
    if (!name)
        return;
    Entry *entry = ARENA_NEW(c->arena, Entry);
    entry->decl = decl;
    Entry *first = map_get_pointer(table, MAP_KEY(name));
    if (first) {
        first->last = first->last->next = entry;
    } else {
        entry->last = entry;
        map_put_pointer(c->arena, table, MAP_KEY(name), entry);
    }
}

static bool enum_is_unscoped(Checker *c, Decl *decl)
{
    if (decl->flags & DECL_SCOPED || check_is_prelude(c, decl))
        return decl_has(decl, "UnscopedEnum");
    return !c->dialect->is_slang || c->options->unscoped_enum || decl_has(decl, "UnscopedEnum");
}

// The user's struct or enum that an extension names outright, or NULL if it may apply to others too.
static Decl *extended_declaration(Checker *c, Decl *extension)
{
    const Node *head = extension->type->kind == NODE_GENERIC ? extension->type->left : extension->type;
    if (head->kind != NODE_NAME || check_is_prelude(c, extension) || decl_is_callable(extension->parent))
        return NULL;
    VEC_EACH (generic, &extension->generics)
        if ((*generic)->name == head->name)
            return NULL;
    Context x;
    context_enter(&x, c, extension->parent, NULL);
    FoundVec found = lookup_name(&x, head->name, 0).found;
    context_leave(&x);
    Decl *decl = found.count == 1 ? found.items[0].ref.decl : NULL;
    return decl && (decl->kind == DECL_ENUM ||
                    (decl->kind == DECL_STRUCT && !decl->type && !(decl->flags & DECL_EXTERN)))
               ? decl
               : NULL;
}

const Extensions *scope_extensions(Checker *c, Decl *extended)
{
    while (c->extensions_filed < c->extensions.count) {
        Decl *extension = c->extensions.items[c->extensions_filed++],
             *target = extended_declaration(c, extension);
        Extensions *file = target ? &symbol_of(c, target)->extensions : &c->general_extensions;
        VEC_EACH (member, &extension->members)
            table_add(c, &file->members, (*member)->name, *member);
        if (extension->bases.count)
            VEC_PUSH(c->arena, &file->conforming, extension);
    }
    return extended ? &symbol_of(c, extended)->extensions : &c->general_extensions;
}

static void add_members(Checker *c, Decl *scope, Decl *const *members, uint32_t count);

static void add_namespace(Checker *c, Decl *scope, Decl *namespace)
{
    Decl *first = namespace;
    for (const Entry *entry = scope_find_user(c, scope, namespace->name); entry; entry = entry->next)
        if (entry->decl->kind == DECL_NAMESPACE)
            first = entry->decl;
    symbol_of(c, namespace)->scope = first;
    if (first == namespace)
        table_add(c, &symbol_of(c, scope)->table, namespace->name, namespace);
    add_members(c, first, namespace->members.items, namespace->members.count);
}

// Returns false if no earlier template has its name.
static bool add_specialization(Checker *c, Decl *scope, Decl *decl)
{
    const Entry *primary = map_get_pointer(&symbol_of(c, scope)->table, MAP_KEY(decl->name));
    for (const Entry *entry = primary; entry; entry = entry->next)
        if (entry->decl->flags & DECL_TEMPLATE)
            VEC_PUSH(c->arena, &symbol_of(c, entry->decl)->specializations, decl);
    return primary;
}

static void add_member(Checker *c, Decl *scope, Decl *decl)
{
    Map *table = &symbol_of(c, scope)->table;
    switch (decl->kind) {
    case DECL_NAMESPACE: add_namespace(c, scope, decl); return;
    case DECL_EXTENSION: VEC_PUSH(c->arena, &c->extensions, decl); return;
    case DECL_USING: VEC_PUSH(c->arena, &symbol_of(c, scope)->usings, decl); return;
    case DECL_BUFFER: add_members(c, scope, decl->members.items, decl->members.count); return;
    case DECL_IMPORT:
    case DECL_STATIC_ASSERT: return;
    case DECL_FUNCTION:
        c->has_free_operators |= !strncmp(decl->name->text, "operator", 8) && !decl_is_aggregate(scope) &&
                                 !check_is_prelude(c, decl->parent);
        break;
    case DECL_ENUM:
        if (enum_is_unscoped(c, decl))
            add_members(c, scope, decl->members.items, decl->members.count);
        break;
    default: break;
    }
    if (decl->qualifier || (decl->flags & DECL_SPECIALIZED && add_specialization(c, scope, decl)))
        return;
    table_add(c, table, decl->name, decl);
}

static void add_members(Checker *c, Decl *scope, Decl *const *members, uint32_t count)
{
    for (uint32_t i = 0; i < count; i++)
        add_member(c, scope, members[i]);
}

static void add_visible(Checker *c, Map *visible, Decl *module, bool only_exported)
{
    VEC_EACH (member, &module->members) {
        Decl *imported = (*member)->kind == DECL_IMPORT ? (*member)->imported : NULL;
        if (!imported || (only_exported && !((*member)->flags & DECL_EXPORT)) ||
            map_get(visible, MAP_KEY(imported)))
            continue;
        map_put(c->arena, visible, MAP_KEY(imported), 1);
        add_visible(c, visible, imported, true);
    }
}

void scope_add_module(Checker *c, Decl *module)
{
    Symbol *symbol = symbol_of(c, module);
    symbol->scope = c->prelude;
    add_members(c, c->prelude, module->members.items, module->members.count);
}

bool scope_sees(Checker *c, Decl *module, Decl *other)
{
    if (module == other || other == c->prelude)
        return true;
    Map *visible = &symbol_of(c, module)->visible;
    if (!visible->count) {
        map_put(c->arena, visible, MAP_KEY(module), 1);
        add_visible(c, visible, module, false);
    }
    return map_get(visible, MAP_KEY(other));
}

void prelude_add(Checker *c, const char *text, uint32_t length)
{
    DeclVec *members = &c->prelude->members;
    uint32_t first = members->count;
    parse_prelude(c->compile, text, length, c->prelude);
    add_members(c, c->prelude, members->items + first, members->count - first);
}

static void prelude_load(Checker *c, const char *key, size_t length)
{
    PreludeSource source = prelude_source(key, length, c->dialect->is_slang);
    if (!source.text)
        return;
    MapValue *loaded = bytes_map_insert(c->arena, &c->loaded, key, length);
    if (loaded->number)
        return;
    loaded->number = 1;
    prelude_add(c, source.text, source.length);
}

static void prelude_load_joined(Checker *c, const char *owner, const char *separator, const char *name)
{
    char key[128];
    size_t lengths[] = {strlen(owner), strlen(separator), strlen(name)};
    if (lengths[0] + lengths[1] + lengths[2] > sizeof key)
        return;
    memcpy(key, owner, lengths[0]);
    memcpy(key + lengths[0], separator, lengths[1]);
    memcpy(key + lengths[0] + lengths[1], name, lengths[2]);
    prelude_load(c, key, lengths[0] + lengths[1] + lengths[2]);
}

void prelude_load_members(Checker *c, const char *type, const Name *member)
{
    prelude_load_joined(c, type, member ? "." : ":", member ? member->text : "");
}

const Entry *scope_find_user(Checker *c, Decl *scope, const Name *name)
{
    Symbol *symbol = symbol_of(c, scope);
    if (symbol->scope) {
        symbol = symbol_of(c, symbol->scope);
    } else if (!symbol->has_table && scope->kind != DECL_NAMESPACE) {
        symbol->has_table = true;
        add_members(c, scope, scope->members.items, scope->members.count);
    }
    return map_get_pointer(&symbol->table, MAP_KEY(name));
}

const Entry *scope_find(Checker *c, Decl *scope, const Name *name)
{
    if (scope->kind == DECL_MODULE)
        prelude_load(c, name->text, name->length);
    else if (scope->kind == DECL_NAMESPACE && scope->name && scope->parent->kind == DECL_MODULE)
        prelude_load_joined(c, scope->name->text, "::", name->text);
    return scope_find_user(c, scope, name);
}

Decl *prelude_decl(Checker *c, const char *name)
{
    for (const Entry *entry = scope_find(c, c->prelude, name_of(c->compile->names, name)); entry;
         entry = entry->next)
        if (check_is_prelude(c, entry->decl))
            return entry->decl;
    return NULL;
}

const Type *prelude_type(Checker *c, const char *name, const Type *argument)
{
    Decl *decl = prelude_decl(c, name);
    if (!decl)
        return c->error;
    Inference inference = inference_start(c, ref_within(c, decl, c->no_arguments));
    inference_give(&inference, type_list(c, &argument, argument != NULL));
    const TypeList *arguments = inference_finish(&inference);
    return arguments ? ref_type(c, (Ref){decl, arguments, 0}) : c->error;
}
