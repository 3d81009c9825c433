// The cache's keys, and the entries under them.

#include "daemon/results.h"

#include "daemon/wire.h"

#include <stdlib.h>
#include <string.h>

#define RECORD_FORMAT "1"

enum { ENTRY_REQUEST = 'q', ENTRY_RECIPE = 'm', ENTRY_VIEW = 'v', ENTRY_RESULT = 'r' };

// A recipe remembers this many lists of paths, such as one for each branch of a repository.
enum { RECIPE_LISTS = 8 };

static Digest digest_of_text(const Text *text)
{
    return digest_of(text->bytes, text->length);
}

static Digest digest_of_pair(const Digest *first, const Digest *second)
{
    Digest pair[] = {*first, *second};
    return digest_of(pair, sizeof pair);
}

const char *order_check(Order *order)
{
    Arena *arena = order->request.arena, scratch = {0};
    KilnRequest view = request_view(&order->request);
    bool valid = false;
    char *canonical = kiln_request_canonical(&view, &valid);
    const char *problem =
        valid && canonical ? NULL : arena_printf(arena, "%s", canonical ? canonical : "out of memory");
    if (!problem) {
        const char *text = arena_printf(&scratch, RECORD_FORMAT " %s %s", kiln_build_id(), canonical);
        order->options_key = digest_of(text, strlen(text));
    }
    free(canonical);
    arena_free(&scratch);
    VEC_EACH (input, &order->request.inputs)
        if (!problem && !sources_find(order->sources, *input))
            problem = arena_printf(arena, "the input '%s' is not among the request's files", *input);
    return problem;
}

static int compare_names(const void *a, const void *b)
{
    return strcmp(((const KilnSetting *)a)->name, ((const KilnSetting *)b)->name);
}

// A JSON object has no order, so the defines get one, for the key and for the compile alike.
void order_make_keys(Order *order, Arena *arena)
{
    Request *request = &order->request;
    if (request->defines.count)
        qsort(request->defines.items, request->defines.count, sizeof(KilnSetting), compare_names);
    Text text = {.arena = arena};
    wire_put_digest(&text, &order->options_key);
    wire_put_strings(&text, request->inputs.items, request->inputs.count);
    wire_put_strings(&text, request->include_dirs.items, request->include_dirs.count);
    wire_put_settings(&text, &request->defines);
    order->recipe_key = digest_of_text(&text);
    order->request_key = digest_of_pair(&order->recipe_key, &order->sources->digest);
}

Digest results_view_key(const Order *order, const Strings *paths, Arena *arena)
{
    Text text = {.arena = arena};
    wire_put_digest(&text, &order->recipe_key);
    for (uint32_t i = 0; i < paths->count; i++) {
        const Source *source = sources_find(order->sources, paths->items[i]);
        wire_put_string(&text, paths->items[i]);
        wire_put_bytes(&text, source ? (KilnBytes){&source->digest, sizeof source->digest} : (KilnBytes){0});
    }
    return digest_of_text(&text);
}

Digest results_result_key(const Order *order, const Digest *token_or_view_key)
{
    return digest_of_pair(&order->options_key, token_or_view_key);
}

static bool open_entry(Results *results, uint8_t kind, const Digest *digest, Arena *arena, WireReader *reader)
{
    *reader = (WireReader){.arena = arena};
    return cache_get(results->cache, &(CacheKey){kind, *digest}, arena, &reader->rest);
}

// In the shared store the output is inside the result; here it is a blob, stored once.
static KilnBytes write_result(const Answer *answer, size_t scan_diagnostics, bool with_output, Arena *arena)
{
    Outcome outcome = answer->outcome;
    if (scan_diagnostics) {
        outcome.diagnostics.items += scan_diagnostics;
        outcome.diagnostics.count -= (uint32_t)scan_diagnostics;
    }
    outcome.output.size = with_output ? outcome.output.size : 0;
    Text text = {.arena = arena};
    wire_put_number(&text, answer->cost);
    wire_put_digest(&text, &answer->output_digest);
    wire_put_outcome(&text, &outcome);
    return text_bytes(&text);
}

static bool read_result(WireReader *reader, Answer *answer)
{
    answer->cost = wire_get_number(reader);
    answer->output_digest = wire_get_digest(reader);
    answer->outcome = wire_get_outcome(reader);
    return !reader->failed;
}

static bool find_local_result(Results *results, Arena *arena, Answer *answer)
{
    WireReader reader;
    return open_entry(results, ENTRY_RESULT, &answer->result_key, arena, &reader) &&
           read_result(&reader, answer) &&
           cache_get(results->cache, &(CacheKey){CACHE_BLOB, answer->output_digest}, arena,
                     &answer->outcome.output);
}

static bool find_view(Results *results, Arena *arena, Answer *answer)
{
    WireReader reader;
    if (!open_entry(results, ENTRY_VIEW, &answer->view_key, arena, &reader))
        return false;
    answer->result_key = wire_get_digest(&reader);
    if (!find_local_result(results, arena, answer))
        return false;
    answer->outcome.diagnostics = wire_get_diagnostics(&reader);
    answer->outcome.dependencies = wire_get_strings(&reader);
    return !reader.failed;
}

bool results_find(Results *results, const Order *order, Arena *arena, Answer *answer)
{
    WireReader reader;
    *answer = (Answer){.use = CACHE_HIT};
    if (open_entry(results, ENTRY_REQUEST, &order->request_key, arena, &reader)) {
        answer->view_key = wire_get_digest(&reader);
        return find_view(results, arena, answer);
    }
    for (open_entry(results, ENTRY_RECIPE, &order->recipe_key, arena, &reader);
         reader.rest.size && !reader.failed;) {
        Strings paths = wire_get_strings(&(WireReader){arena, wire_get_bytes(&reader), false});
        answer->view_key = results_view_key(order, &paths, arena);
        if (find_view(results, arena, answer))
            return true;
    }
    return false;
}

static void add_result_entries(const Answer *answer, size_t scan_diagnostics, Arena *arena,
                               CacheEntry entries[2])
{
    entries[0] = (CacheEntry){{CACHE_BLOB, answer->output_digest}, answer->outcome.output};
    entries[1] = (CacheEntry){{ENTRY_RESULT, answer->result_key},
                              write_result(answer, scan_diagnostics, false, arena)};
}

bool results_find_result(Results *results, Arena *arena, Answer *answer)
{
    if (find_local_result(results, arena, answer))
        return true;
    WireReader reader = {.arena = arena};
    if (!results->shared ||
        !shared_get(results->shared, &(CacheKey){ENTRY_RESULT, answer->result_key}, arena, &reader.rest) ||
        !read_result(&reader, answer))
        return false;
    Digest actual = digest_of(answer->outcome.output.data, answer->outcome.output.size);
    if (!digest_equal(&actual, &answer->output_digest))
        return false;
    CacheEntry entries[2];
    add_result_entries(answer, 0, arena, entries);
    cache_put(results->cache, entries, COUNT_OF(entries));
    return true;
}

// The new list, then the older ones that differ from it.
static KilnBytes write_recipe(Results *results, const Order *order, const Strings *paths, Arena *arena)
{
    Text list = {.arena = arena}, recipe = {.arena = arena};
    wire_put_strings(&list, paths->items, paths->count);
    wire_put_bytes(&recipe, text_bytes(&list));
    WireReader reader;
    open_entry(results, ENTRY_RECIPE, &order->recipe_key, arena, &reader);
    for (int count = 1; count < RECIPE_LISTS && reader.rest.size && !reader.failed; count++) {
        KilnBytes older = wire_get_bytes(&reader);
        if (older.size != list.length || memcmp(older.data, list.bytes, older.size) != 0)
            wire_put_bytes(&recipe, older);
    }
    return text_bytes(&recipe);
}

void results_store(Results *results, const Order *order, const Strings *paths, const Answer *answer,
                   bool is_new, size_t scan_diagnostics)
{
    Arena arena = {0};
    const Outcome *outcome = &answer->outcome;
    Text view = {.arena = &arena};
    wire_put_digest(&view, &answer->result_key);
    wire_put_diagnostics(&view, outcome->diagnostics.items, outcome->diagnostics.count);
    wire_put_strings(&view, outcome->dependencies.items, outcome->dependencies.count);
    CacheEntry entries[ANSWER_ENTRIES] = {
        {{ENTRY_REQUEST, order->request_key}, {&answer->view_key, sizeof answer->view_key}},
        {{ENTRY_RECIPE, order->recipe_key}, write_recipe(results, order, paths, &arena)},
        {{ENTRY_VIEW, answer->view_key}, text_bytes(&view)},
    };
    if (is_new)
        add_result_entries(answer, scan_diagnostics, &arena, entries + 3);
    cache_put(results->cache, entries, is_new ? ANSWER_ENTRIES : 3);
    if (is_new && results->shared)
        shared_put(results->shared, &(CacheEntry){{ENTRY_RESULT, answer->result_key},
                                                  write_result(answer, scan_diagnostics, true, &arena)});
    arena_free(&arena);
}

void results_list_entries(const Order *order, const Answer *answer, CacheKey keys[ANSWER_ENTRIES])
{
    keys[0] = (CacheKey){ENTRY_REQUEST, order->request_key};
    keys[1] = (CacheKey){ENTRY_RECIPE, order->recipe_key};
    keys[2] = (CacheKey){ENTRY_VIEW, answer->view_key};
    keys[3] = (CacheKey){ENTRY_RESULT, answer->result_key};
    keys[4] = (CacheKey){CACHE_BLOB, answer->output_digest};
}

// Without its result, every view of it is a miss. The output's blob may be another result's too, and stays.
unsigned results_purge(Results *results, const Digest *view_key)
{
    Arena arena = {0};
    WireReader reader;
    unsigned status = 404;
    if (open_entry(results, ENTRY_VIEW, view_key, &arena, &reader)) {
        CacheKey result = {ENTRY_RESULT, wire_get_digest(&reader)};
        status = !results->shared || shared_remove(results->shared, &result) ? 204 : 503;
        cache_remove(results->cache, &result);
        if (status == 204)
            cache_remove(results->cache, &(CacheKey){ENTRY_VIEW, *view_key});
    }
    arena_free(&arena);
    return status;
}
