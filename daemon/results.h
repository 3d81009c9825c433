// How compiles are kept in the cache. Each arrow is a look-up:
//
//     request key (all files sent) ----------------------------.
//     recipe key (no files) -> lists of paths -> view key (the files read, and those not found) -> view
//     view, or a scan's token key -> result -> the output's blob
//
// A view has one request's diagnostics and dependencies. A result is what the back end made, and is shared
// by all views whose sources preprocess alike; only results go to the shared store.

#ifndef KILN_DAEMON_RESULTS_H
#define KILN_DAEMON_RESULTS_H

#include "cache/shared.h"
#include "daemon/sources.h"

typedef struct Results {
    Cache *cache;
    SharedCache *shared; // or NULL
} Results;

// A compile that is asked for.
typedef struct Order {
    Request request;
    const Sources *sources;
    Digest options_key, recipe_key, request_key;
} Order;

typedef enum CacheUse { CACHE_MISS, CACHE_JOINED, CACHE_HIT } CacheUse;

enum { ANSWER_ENTRIES = 5 };

typedef struct Answer {
    Problem problem; // if it has no status, the rest counts
    Outcome outcome;
    CacheUse use;
    Digest view_key, result_key, output_digest;
    uint64_t cost; // microseconds that the compile took when it ran
} Answer;

// Checks the request's options, and sets `options_key`. Returns NULL, or what is wrong.
const char *order_check(Order *order);
void order_make_keys(Order *order, Arena *arena);

Digest results_view_key(const Order *order, const Strings *paths, Arena *arena);
Digest results_result_key(const Order *order, const Digest *token_or_view_key);

// Fills the answer, if this machine has it without a scan.
bool results_find(Results *results, const Order *order, Arena *arena, Answer *answer);

// By answer->result_key, here or in the shared store. The diagnostics are those that follow the scan's.
bool results_find_result(Results *results, Arena *arena, Answer *answer);

// Stores the view. With `is_new`, the result too, whose diagnostics are those from `scan_diagnostics` on.
void results_store(Results *results, const Order *order, const Strings *paths, const Answer *answer,
                   bool is_new, size_t scan_diagnostics);

// The entries that an answer rests on.
void results_list_entries(const Order *order, const Answer *answer, CacheKey keys[ANSWER_ENTRIES]);

// Returns 204, 404, or 503 if the shared store may still have the result.
unsigned results_purge(Results *results, const Digest *view_key);

#endif
