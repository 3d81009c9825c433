// Fingerprints are interned, not hashed, so none can collide: each is the address of a key in the session,
// and a key is made of tokens or of other fingerprints. Declarations may depend on each other in a circle, so
// the search is Tarjan's, and the members of a component take its fingerprint into their own.

#include "core/check/fingerprint.h"

#include "core/syntax/token.h"

#include <string.h>

enum { DEPTH_LIMIT = 500, TOKENS_TAG = 1, USES_TAG, MEMBER_TAG };

// The declarations that one stretch of tokens makes. The first unit has none, and stands for the options.
typedef struct Unit {
    TokenRange extent;
    uint32_t module;
    WordVec needs;       // units that it depends on, whatever names it spells
    uint32_t index, low; // from 1, once the search has met it
    uint64_t print;      // of its tokens, then with what it uses, and then with its whole component
    bool is_open;
} Unit;

typedef struct Declarer {
    uint32_t unit;
    const struct Declarer *earlier;
} Declarer;

struct Fingerprints {
    Checker *c;
    Kept *kept;
    VEC(Unit) units;
    Map unit_starting;          // by Loc
    Map declarers;              // from a name to the last
    bool may_be_declared[8192]; // by a name's hash
    Map module_numbers;
    VEC(uint64_t) words; // the keys being made, one after another
    WordVec open;
    uint32_t visited, depth;
    bool gave_up;
};

static void add_word(Fingerprints *f, uint64_t word)
{
    VEC_PUSH(f->c->arena, &f->words, word);
}

// Takes the words from `start` on.
static uint64_t intern_words(Fingerprints *f, uint32_t start)
{
    size_t size = (f->words.count - start) * sizeof(uint64_t);
    f->words.count = start;
    f->gave_up |= !kept_has_room(f->kept, size);
    if (f->gave_up)
        return 0;
    return MAP_KEY(bytes_map_insert(&f->kept->arena, &f->kept->fingerprints, f->words.items + start, size));
}

static uint64_t intern_tokens(Fingerprints *f, const Unit *unit)
{
    uint32_t start = f->words.count;
    add_word(f, (uint64_t)unit->module << 8 | TOKENS_TAG);
    VEC_RESERVE(f->c->arena, &f->words, (size_t)f->words.count + (unit->extent.end - unit->extent.begin));
    const Token *tokens = f->c->compile->tokens.items;
    uint64_t *next = f->words.items + f->words.count;
    for (const Token *token = tokens + unit->extent.begin; token < tokens + unit->extent.end; token++)
        *next++ = MAP_KEY(token->text) ^ (uint64_t)(token->kind | (token->flags & TOKEN_MEANINGS) << 8) << 48;
    f->words.count = (uint32_t)(next - f->words.items);
    return intern_words(f, start);
}

static void visit(Fingerprints *f, uint32_t number);

static void add_use(Fingerprints *f, Unit *user, uint32_t number)
{
    const Unit *used = &f->units.items[number];
    if (!used->index)
        visit(f, number);
    if (used->is_open && used->low < user->low)
        user->low = used->low;
    add_word(f, used->print);
}

// HLSL sees only the declarers that come first, so it matters how many do not.
static void add_named_uses(Fingerprints *f, uint32_t number)
{
    Unit *unit = &f->units.items[number];
    const Token *tokens = f->c->compile->tokens.items;
    for (Loc loc = unit->extent.begin; loc < unit->extent.end && !f->gave_up; loc++) {
        const Name *name = tokens[loc].text;
        if (!name || !f->may_be_declared[name->hash % COUNT_OF(f->may_be_declared)])
            continue;
        const Declarer *declarer = map_get_pointer(&f->declarers, MAP_KEY(name));
        if (!declarer)
            continue;
        add_use(f, unit, declarer->unit);
        uint64_t later = 0;
        for (; declarer && declarer->unit > number; declarer = declarer->earlier)
            later++;
        add_word(f, later << 32 | (loc - unit->extent.begin));
    }
}

static void close_component(Fingerprints *f, const Unit *root)
{
    uint64_t whole = root->print;
    for (Unit *member = NULL; member != root;) {
        member = &f->units.items[f->open.items[--f->open.count]];
        member->is_open = false;
        if (member == root)
            break;
        uint32_t start = f->words.count;
        add_word(f, MEMBER_TAG);
        add_word(f, whole);
        add_word(f, member->index - root->index);
        member->print = intern_words(f, start);
    }
}

static void visit(Fingerprints *f, uint32_t number)
{
    Unit *unit = &f->units.items[number];
    f->gave_up |= f->depth == DEPTH_LIMIT;
    if (f->gave_up)
        return;
    f->depth++;
    unit->index = unit->low = ++f->visited;
    unit->is_open = true;
    VEC_PUSH(f->c->arena, &f->open, number);
    if (number)
        unit->print = intern_tokens(f, unit);

    uint32_t start = f->words.count;
    add_word(f, (uint64_t)unit->needs.count << 8 | USES_TAG);
    add_word(f, unit->print);
    add_use(f, unit, 0);
    VEC_EACH (need, &unit->needs)
        add_use(f, unit, *need);
    add_named_uses(f, number);
    unit->print = intern_words(f, start);
    if (unit->low == unit->index)
        close_component(f, unit);
    f->depth--;
}

static bool acts_unnamed(const Decl *decl, bool is_member)
{
    if (decl->kind == DECL_FUNCTION &&
        (decl_names_its_primal(decl) || (!is_member && !strncmp(decl->name->text, "operator", 8))))
        return true;
    return decl->qualifier || decl->kind == DECL_EXTENSION || decl->kind == DECL_IMPORT ||
           (decl->kind == DECL_USING && !is_member);
}

// A name leads to its last declarer, and each of those needs the one before.
static void declare_name(Fingerprints *f, const Name *name, uint32_t unit)
{
    Arena *arena = f->c->arena;
    const Declarer *earlier = map_get_pointer(&f->declarers, MAP_KEY(name));
    if (earlier && earlier->unit == unit)
        return;
    if (earlier)
        VEC_PUSH(arena, &f->units.items[unit].needs, earlier->unit);
    f->may_be_declared[name->hash % COUNT_OF(f->may_be_declared)] = true;
    Declarer declarer = {unit, earlier};
    map_put_pointer(arena, &f->declarers, MAP_KEY(name), arena_copy(arena, &declarer, sizeof declarer));
}

// A type's members are reached only through something that spells the type.
static void survey(Fingerprints *f, const Decl *decl, uint32_t unit, bool is_member)
{
    WordVec *unnamed = &f->units.items[0].needs;
    f->gave_up |=
        decl->kind == DECL_GENERIC_TYPE || decl->kind == DECL_GENERIC_VALUE; // the request names these
    if (acts_unnamed(decl, is_member) && (!unnamed->count || VEC_LAST(unnamed) != unit))
        VEC_PUSH(f->c->arena, unnamed, unit);
    if (decl->kind == DECL_IMPORT)
        add_word(f, map_get(&f->module_numbers, MAP_KEY(decl->imported)));
    else if (decl->name && !is_member)
        declare_name(f, decl->name, unit);
    bool is_open = decl->kind == DECL_NAMESPACE || decl->kind == DECL_BUFFER || decl->kind == DECL_ENUM;
    VEC_EACH (member, &decl->members)
        survey(f, *member, unit, is_member || !is_open);
}

static void survey_module(Fingerprints *f, uint32_t number)
{
    Checker *c = f->c;
    const Decl *module = c->modules[number];
    add_word(f, c->dialect->is_slang ? MAP_KEY(module->name) : 0);
    add_word(f, (uint64_t)module->flags << 32 | module->language_version);
    VEC_EACH (each, &module->members) {
        TokenRange extent = (*each)->extent;
        if (extent.begin != VEC_LAST(&f->units).extent.begin) {
            map_put(c->arena, &f->unit_starting, extent.begin, f->units.count);
            VEC_PUSH(c->arena, &f->units, (Unit){.extent = extent, .module = number});
        }
        survey(f, *each, f->units.count - 1, false);
    }
}

Fingerprints *fingerprints_new(Checker *c, Kept *kept)
{
    Fingerprints *f = ARENA_NEW(c->arena, Fingerprints);
    f->c = c;
    f->kept = kept;
    Text options = {.arena = c->arena};
    options_write_canonical(&options, c->options);
    add_word(f, MAP_KEY(name_intern(c->compile->names, options.bytes, options.length)));
    add_word(f, (uint64_t)c->module_count << 32 | c->input_count);
    VEC_PUSH(c->arena, &f->units, (Unit){0});
    for (uint32_t i = 0; i < c->module_count; i++)
        map_put(c->arena, &f->module_numbers, MAP_KEY(c->modules[i]), i + 1);
    for (uint32_t i = 0; i < c->module_count; i++)
        survey_module(f, i);
    f->units.items[0].print = intern_words(f, 0);
    visit(f, 0);
    return f;
}

uint64_t fingerprint_of(Fingerprints *f, const Decl *top_level)
{
    uint32_t number = (uint32_t)map_get(&f->unit_starting, top_level->extent.begin);
    if (!f->units.items[number].index)
        visit(f, number);
    return f->gave_up || !number ? 0 : f->units.items[number].print;
}
