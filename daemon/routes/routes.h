// kilnd's routes. api/openapi.yaml is their contract.

#ifndef KILN_DAEMON_ROUTES_ROUTES_H
#define KILN_DAEMON_ROUTES_ROUTES_H

#include "daemon/exchange.h"

const Route *routes_find(const char *method, const char *path);
const char *routes_list_methods(Arena *arena, const char *path); // empty if no route has the path

bool route_compile_ready(Exchange *exchange);
void route_compile(Exchange *exchange);
void route_batch(Exchange *exchange);
void route_put_blob(Exchange *exchange);
void route_get_blob(Exchange *exchange);
void route_missing_blobs(Exchange *exchange);
void route_purge(Exchange *exchange);
bool route_info(Exchange *exchange);
bool route_stats(Exchange *exchange);
bool route_metrics(Exchange *exchange);
bool route_health(Exchange *exchange);
bool route_readiness(Exchange *exchange);
bool route_asset(Exchange *exchange);

// The reply to one compile, or a line of a batch. The answer has no problem.
// Adds the answer to an object, which it takes over, and writes that.
void answer_append_json(Text *text, json_t *reply, const Answer *answer, KilnTarget target,
                        bool omits_output);
const char *cache_use_name(CacheUse use);

#endif
