// The inputs' bodies that lowering did not ask for. They are checked after it, only for their diagnostics, so
// the output owes them nothing, and a session may skip those that it has already found clean.

#include "core/check/fingerprint.h"

#include <stdlib.h>

typedef struct BodyKey {
    uint64_t fingerprint, offset;
} BodyKey;

void diagnostics_claim(Checker *c, uint32_t first, TokenRange range)
{
    for (uint32_t i = first; i < c->compile->diagnostics.count; i++) {
        Loc loc = c->compile->diagnostics.items[i].loc;
        if (loc >= range.begin && loc < range.end)
            map_put(c->arena, &c->claimed, i, true);
    }
}

// A warning in what is checked on demand is given once, so a body that would also cause it may look clean.
static bool has_unclaimed_warning(const Checker *c)
{
    for (uint32_t i = c->first_diagnostic; i < c->compile->diagnostics.count; i++)
        if (c->compile->diagnostics.items[i].severity != SEVERITY_NOTE && !map_get(&c->claimed, i))
            return true;
    return false;
}

// One body's extension could be what makes another clean.
static bool has_local_extension(const Checker *c)
{
    VEC_EACH (decl, &c->local_declarations)
        if ((*decl)->kind == DECL_EXTENSION)
            return true;
    return false;
}

typedef struct Report {
    Loc loc;
    uint32_t first, count; // a diagnostic and its notes
} Report;

static int compare_reports(const void *a, const void *b)
{
    const Report *left = a, *right = b;
    if (left->loc != right->loc)
        return left->loc < right->loc ? -1 : 1;
    return left->first < right->first ? -1 : 1;
}

static void sort_diagnostics(Checker *c)
{
    Diagnostic *all = c->compile->diagnostics.items;
    uint32_t count = c->compile->diagnostics.count, next = c->first_diagnostic;
    if (count - next < 2)
        return;
    VEC(Report) reports = {0};
    for (uint32_t i = next; i < count; i++) {
        if (all[i].severity != SEVERITY_NOTE || !reports.count)
            VEC_PUSH(c->arena, &reports, (Report){all[i].loc, i, 0});
        VEC_LAST(&reports).count++;
    }
    qsort(reports.items, reports.count, sizeof(Report), compare_reports);
    const Diagnostic *unsorted = arena_copy(c->arena, all, count * sizeof *all);
    VEC_EACH (report, &reports)
        for (uint32_t i = 0; i < report->count; i++)
            all[next++] = unsorted[report->first + i];
}

static BodyKey key_of(Fingerprints *prints, const Decl *function)
{
    const Decl *top_level = function;
    while (top_level->parent->kind != DECL_MODULE)
        top_level = top_level->parent;
    return (BodyKey){fingerprint_of(prints, top_level), function->loc - top_level->extent.begin};
}

void check_postponed(Checker *c, Kept *kept)
{
    Compile *compile = c->compile;
    Fingerprints *prints = NULL;
    VEC(BodyKey) clean = {0};
    VEC_EACH (function, &c->postponed) {
        if (instance_of(c, *function)->has_body)
            continue;
        prints = prints || !kept ? prints : fingerprints_new(c, kept);
        BodyKey key = prints ? key_of(prints, function->decl) : (BodyKey){0};
        if (key.fingerprint && bytes_map_find(&kept->clean_bodies, &key, sizeof key))
            continue;
        uint32_t before = compile->diagnostics.count;
        check_own_body(c, *function);
        if (compile->error_count)
            return;
        if (key.fingerprint && compile->diagnostics.count == before)
            VEC_PUSH(c->arena, &clean, key);
    }
    if (compile->diagnostics.count < LIMIT_WARNINGS && !has_unclaimed_warning(c) && !has_local_extension(c))
        VEC_EACH (key, &clean)
            bytes_map_insert(&kept->arena, &kept->clean_bodies, key, sizeof *key);
    sort_diagnostics(c);
}
