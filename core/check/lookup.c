// Finds what a name means where it is written, from the innermost scope outwards.

#include "core/check/expression.h"

#include <string.h>

// How far outside a scope its imports lie, and the prelude outside those.
enum { DISTANCE_IMPORTED = 100, DISTANCE_PRELUDE = 200, DISTANCE_SCOPE = 1000 };

typedef struct Search {
    Context *x;
    const Name *name;
    Loc loc;
    uint32_t distance;
    Lookup result;
    bool wants_type;
} Search;

static bool is_value_or_function(const Decl *decl)
{
    return decl->kind == DECL_VARIABLE || decl->kind == DECL_PROPERTY || decl->kind == DECL_FUNCTION;
}

static bool is_public(Checker *c, Decl *decl)
{
    const Decl *module = symbol_of(c, decl)->module;
    if (decl->flags & (DECL_PUBLIC | DECL_INTERNAL | DECL_PRIVATE))
        return decl->flags & DECL_PUBLIC;
    if (!(module->flags & DECL_HAS_MODULE_NAME) || module->flags & DECL_PUBLIC)
        return true;
    Decl *parent = decl->parent;
    bool inherits = parent->kind == DECL_INTERFACE || parent->kind == DECL_ENUM ||
                    parent->kind == DECL_BUFFER ||
                    (decl_is_aggregate(parent) && module->language_version >= 2026);
    return decl->kind == DECL_NAMESPACE || (inherits && is_public(c, parent));
}

static bool is_inside_type_of(Context *x, Decl *member)
{
    Checker *c = x->c;
    Decl *owner = member->parent;
    const Decl *type = decl_is_aggregate(owner) ? ref_self_type(c, ref_identity(c, owner))->decl : owner;
    for (Decl *around = x->decl; around; around = around->parent)
        if (around == owner || around == type ||
            (around->kind == DECL_EXTENSION && type && decl_type(c, around)->decl == type))
            return true;
    return false;
}

bool lookup_can_access(Context *x, Decl *decl)
{
    Checker *c = x->c;
    Decl *module = symbol_of(c, decl)->module;
    if (!c->dialect->is_slang || x->in_prelude || module == c->prelude || x->witness_for)
        return true;
    if (decl->flags & DECL_PRIVATE)
        return is_inside_type_of(x, decl);
    return module == symbol_of(c, x->decl)->module || is_public(c, decl);
}

static bool is_declared_yet(const Search *search, const Decl *decl)
{
    const Context *x = search->x;
    Loc first_of_prelude = x->c->compile->prelude_start;
    return !x->c->dialect->declare_before_use || decl->loc <= search->loc || decl->loc >= first_of_prelude ||
           !search->loc || symbol_of(x->c, x->decl)->per_instance || decl->kind == DECL_NAMESPACE ||
           decl->kind == DECL_STRUCT;
}

// As in C++, a variable or function of HLSL hides a struct or enum of its own scope.
static bool hides(const Search *search, const Found *value, const Found *type)
{
    DeclKind kind = type->ref.decl->kind;
    return (kind == DECL_STRUCT || kind == DECL_ENUM) && is_value_or_function(value->ref.decl) &&
           value->distance == type->distance && !search->x->c->dialect->is_slang;
}

static void add_found(Search *search, Found found)
{
    if (search->wants_type && is_value_or_function(found.ref.decl))
        return;
    // In `typedef Foo Foo`, the first Foo is an outer one.
    if (found.ref.decl == search->x->decl && found.ref.decl->kind == DECL_TYPEDEF)
        return;
    VEC_EACH (earlier, &search->result.found) {
        if (hides(search, &found, earlier))
            *earlier = found;
        if ((earlier->ref.decl == found.ref.decl && earlier->ref.arguments == found.ref.arguments) ||
            hides(search, earlier, &found))
            return;
    }
    if (lookup_can_access(search->x, found.ref.decl))
        VEC_PUSH(search->x->c->arena, &search->result.found, found);
    else
        search->result.hidden = found.ref.decl;
}

// Functions of one name gather from several scopes; anything else hides what lies further out.
static bool is_settled(const Search *search)
{
    VEC_EACH (found, &search->result.found)
        if (!decl_is_callable(found->ref.decl))
            return true;
    return search->result.local;
}

static void search_entries(Search *search, const Entry *entry)
{
    Checker *c = search->x->c;
    Decl *here = symbol_of(c, search->x->decl)->module;
    for (; entry; entry = entry->next) {
        Decl *decl = entry->decl, *module = symbol_of(c, decl->parent)->module;
        if ((decl->kind != DECL_NAMESPACE && !scope_sees(c, here, module)) || !is_declared_yet(search, decl))
            continue;
        uint32_t further = module == here ? 0 : module == c->prelude ? DISTANCE_PRELUDE : DISTANCE_IMPORTED;
        add_found(search, (Found){{decl, c->no_arguments, 0}, NULL, search->distance + further});
    }
}

// The namespace that a `using` opens, or from which it takes one name.
static Decl *using_namespace(Checker *c, Decl *using)
{
    Symbol *symbol = symbol_of(c, using);
    if (symbol->type_progress != PROGRESS_NONE)
        return symbol->scope;
    symbol->type_progress = PROGRESS_STARTED;
    Context x;
    context_enter(&x, c, using, NULL);
    const Node *node = node_resolve(&x, using->type);
    Expr *target = check_any(&x, node);
    if (target->kind != EXPR_NAMESPACE && !c->dialect->is_slang &&
        (node->kind == NODE_MEMBER || node->kind == NODE_GLOBAL_NAME)) {
        symbol->used_name = node->name;
        target = node->left ? check_any(&x, node->left) : NULL;
        symbol->scope = !target ? c->prelude : target->kind == EXPR_NAMESPACE ? target->ref.decl : NULL;
    } else if (target->kind == EXPR_NAMESPACE) {
        symbol->scope = target->ref.decl;
    } else if (!expr_is_poison(target)) {
        check_error(&x, using->loc, CODE_BAD_DECLARATION, "'using' must name a namespace");
    }
    context_leave(&x);
    return symbol->scope;
}

static void search_namespace(Search *search, Decl *scope);

static void search_using(Search *search, Decl *using)
{
    Decl *namespace = using_namespace(search->x->c, using);
    Symbol *symbol = using->symbol;
    if (!namespace || symbol->is_being_searched || (symbol->used_name && symbol->used_name != search->name))
        return;
    symbol->is_being_searched = true; // namespaces may use each other
    search_namespace(search, namespace);
    symbol->is_being_searched = false;
}

static void search_namespace(Search *search, Decl *scope)
{
    Checker *c = search->x->c;
    if (!search->x->in_prelude)
        search_entries(search, scope_find_user(c, scope, search->name));
    const DeclVec *usings = &symbol_of(c, symbol_of(c, scope)->scope)->usings;
    for (uint32_t i = 0; i < usings->count && !is_settled(search); i++)
        if (scope->kind == DECL_NAMESPACE ||
            symbol_of(c, usings->items[i])->module == symbol_of(c, search->x->decl)->module)
            search_using(search, usings->items[i]);
    if (is_settled(search))
        return;
    const BuiltinName *builtin = scope->kind == DECL_MODULE ? builtin_name(c, search->name) : NULL;
    search->result.builtin = builtin ? builtin : search->result.builtin;
    if (!builtin || !builtin->type)
        search_entries(search, scope_find(c, scope, search->name));
}

static void search_declared(Search *search, Ref aggregate)
{
    for (const Entry *entry = scope_find(search->x->c, aggregate.decl, search->name); entry;
         entry = entry->next)
        if (!decl_is_instance_member(entry->decl))
            add_found(search, (Found){{entry->decl, aggregate.arguments, 0}, NULL, search->distance});
}

// While a header is read, only what its declaration holds can be named, and what an interface's bases do.
static void search_from_header(Search *search, Ref aggregate)
{
    Checker *c = search->x->c;
    Decl *decl = aggregate.decl;
    if (decl->kind != DECL_EXTENSION)
        search_declared(search, aggregate);
    if (decl->kind != DECL_INTERFACE || search->x->decl != decl ||
        decl->symbol->bases_progress == PROGRESS_STARTED)
        return;
    const Type *self = ref_self_type(c, aggregate);
    TypeVec bases = decl_interfaces(c, decl, self);
    VEC_EACH (base, &bases)
        search_declared(search, (Ref){(*base)->decl, type_list_append(c, (*base)->arguments, self), 0});
}

// In `Buffer<Light> Light;` the field does not hide the type. In HLSL, nor does it for any member before it.
static bool is_field_out_of_sight(const Search *search, const Decl *member)
{
    const Context *x = search->x;
    return member->kind == DECL_VARIABLE && !x->function && search->loc && search->loc < member->loc &&
           (member == x->decl || (!x->c->dialect->is_slang && decl_is_instance_member(member)));
}

static void search_members(Search *search, Decl *aggregate)
{
    Checker *c = search->x->c;
    const Symbol *symbol = symbol_of(c, aggregate);
    Ref ref = {aggregate, type_list_prefix(c, search->x->arguments, symbol->generic_total), 0};
    const Decl *reader = search->x->decl;
    if (symbol->type_progress == PROGRESS_STARTED || symbol->bases_progress == PROGRESS_STARTED ||
        symbol->bounds_progress == PROGRESS_STARTED ||
        (reader->kind == DECL_GENERIC_VALUE && reader->parent == aggregate)) {
        search_from_header(search, ref);
        return;
    }
    FoundVec found = {0};
    lookup_members(c, ref_self_type(c, ref), search->name, &found);
    VEC_EACH (member, &found)
        if (!is_field_out_of_sight(search, member->ref.decl))
            add_found(search, (Found){member->ref, member->owner, search->distance + member->distance});
}

static void search_locals(Search *search, const Local *local)
{
    for (; local && !is_settled(search); local = local->previous) {
        if (local->name == search->name && (!search->wants_type || local->decl))
            search->result.local = local;
        else if (local->decl && local->decl->kind == DECL_USING)
            search_using(search, local->decl);
    }
}

static void search_declaration(Search *search, Decl *decl)
{
    Checker *c = search->x->c;
    VEC_EACH (generic, &decl->generics) {
        if ((*generic)->name == search->name) {
            add_found(search, (Found){{*generic, search->x->arguments, 0}, NULL, search->distance});
            return;
        }
    }
    if (decl->kind == DECL_MODULE || decl->kind == DECL_NAMESPACE)
        search_namespace(search, decl);
    else if (decl_is_aggregate(decl) && !symbol_of(c, decl)->is_synthesized)
        search_members(search, decl);
    if (!search->result.found.count)
        search_locals(search, symbol_of(c, decl)->locals);
}

// As in C++, a method of HLSL hides the free functions of its name.
static bool hides_outer_scopes(const Search *search, Decl *scope)
{
    return search->result.found.count && !decl_is_slang(search->x->c, scope) && scope->kind != DECL_NAMESPACE;
}

static void search_outwards(Search *search)
{
    for (Decl *decl = search->x->decl; decl && !is_settled(search); decl = decl->parent) {
        search_declaration(search, decl);
        if (hides_outer_scopes(search, decl))
            break;
        search->distance += DISTANCE_SCOPE;
    }
}

Lookup lookup_name(Context *x, const Name *name, Loc loc)
{
    Search search = {.x = x, .name = name, .loc = loc};
    if (x->function) {
        search.result.local = map_get_pointer(&x->function->names, MAP_KEY(name));
        // A using directive has no name of its own, and is filed under none.
        if (!search.result.local && map_get_pointer(&x->function->names, 0))
            search_locals(&search, x->locals);
    }
    search_outwards(&search);
    return search.result;
}

bool lookup_found_a_value(const Lookup *lookup)
{
    if (lookup->local)
        return lookup->local->variable;
    return lookup->found.count && is_value_or_function(lookup->found.items[0].ref.decl);
}

Lookup lookup_type_name(Context *x, const Name *name, Loc loc)
{
    Search search = {.x = x, .name = name, .loc = loc, .wants_type = true};
    search_locals(&search, x->locals);
    search_outwards(&search);
    return search.result;
}

Lookup lookup_in_namespace(Context *x, Decl *scope, const Name *name, Loc loc)
{
    Search search = {.x = x, .name = name, .loc = loc};
    search_namespace(&search, scope);
    return search.result;
}

// Whether one insertion, deletion, change or swap of neighbours turns one into the other.
static bool is_one_edit_away(const char *a, const char *b)
{
    while (*a && *a == *b)
        a++, b++;
    if (!*a || !*b)
        return strlen(a) + strlen(b) == 1;
    return !strcmp(a + 1, b + 1) || !strcmp(a + 1, b) || !strcmp(a, b + 1) ||
           (a[0] == b[1] && a[1] == b[0] && !strcmp(a + 2, b + 2));
}

static const char *suggest_member(const Decl *scope, const Name *name)
{
    VEC_EACH (member, &scope->members) {
        const char *nested = (*member)->kind == DECL_BUFFER ? suggest_member(*member, name) : NULL;
        if (nested || ((*member)->name && is_one_edit_away((*member)->name->text, name->text)))
            return nested ? nested : (*member)->name->text;
    }
    return NULL;
}

const char *lookup_suggest(Context *x, const Type *owner, const Name *name)
{
    if (name->length < 3 || x->c->compile->error_count > 20)
        return NULL;
    if (owner)
        return owner->decl ? suggest_member(owner->decl, name) : NULL;
    for (const Local *local = x->locals; local; local = local->previous)
        if (local->name && is_one_edit_away(local->name->text, name->text))
            return local->name->text;
    const char *suggestion = NULL;
    for (const Decl *scope = x->decl; scope && !suggestion; scope = scope->parent)
        suggestion = suggest_member(scope, name);
    return suggestion;
}
