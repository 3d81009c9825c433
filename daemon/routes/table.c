// The table of routes.

#include "daemon/routes/routes.h"

#include <string.h>

// clang-format off
static const Route routes[] = {
    // method  path                 scope          work   at once              as an errand
    {"POST",   "/v1/compile",       SCOPE_COMPILE, true,  route_compile_ready, route_compile},
    {"POST",   "/v1/batch",         SCOPE_COMPILE, true,  NULL,                route_batch},
    {"POST",   "/v1/blobs/missing", SCOPE_COMPILE, true,  NULL,                route_missing_blobs},
    {"PUT",    "/v1/blobs/",        SCOPE_COMPILE, true,  NULL,                route_put_blob},
    {"GET",    "/v1/blobs/",        SCOPE_READ,    false, NULL,                route_get_blob},
    {"DELETE", "/v1/results/",      SCOPE_ADMIN,   true,  NULL,                route_purge},
    {"GET",    "/v1/info",          SCOPE_ANY,     false, route_info,          NULL},
    {"GET",    "/v1/stats",         SCOPE_READ,    false, route_stats,         NULL},
    {"GET",    "/metrics",          SCOPE_READ,    false, route_metrics,       NULL},
    {"GET",    "/healthz",          SCOPE_NONE,    false, route_health,        NULL},
    {"GET",    "/readyz",           SCOPE_NONE,    false, route_readiness,     NULL},
    {"GET",    "/openapi.json",     SCOPE_NONE,    false, route_asset,         NULL},
    {"GET",    "/assets/",          SCOPE_NONE,    false, route_asset,         NULL},
    {"GET",    "/",                 SCOPE_NONE,    false, route_asset,         NULL},
};
// clang-format on

static bool has_path(const Route *route, const char *path)
{
    size_t length = strlen(route->path);
    bool is_prefix = length > 1 && route->path[length - 1] == '/';
    return strncmp(path, route->path, length) == 0 && (is_prefix || !path[length]);
}

const Route *routes_find(const char *method, const char *path)
{
    if (strcmp(method, "HEAD") == 0)
        method = "GET";
    for (const Route *route = routes; route < routes + COUNT_OF(routes); route++)
        if (strcmp(method, route->method) == 0 && has_path(route, path))
            return route;
    return NULL;
}

const char *routes_list_methods(Arena *arena, const char *path)
{
    Text methods = {.arena = arena};
    for (const Route *route = routes; route < routes + COUNT_OF(routes); route++)
        if (has_path(route, path))
            text_printf(&methods, methods.length ? ", %s" : "%s", route->method);
    return text_string(&methods);
}
