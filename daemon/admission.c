// Routing, origins, tokens and sizes.

#include "daemon/admission.h"

#include "core/base/map.h"
#include "daemon/routes/routes.h"

#include <arpa/inet.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static Problem refuse(unsigned status, const char *detail)
{
    return (Problem){status, detail, {0}};
}

static bool list_has(const char *list, const char *name)
{
    for (size_t length; list && *list; list += length + (list[length] != 0)) {
        length = strcspn(list, ",");
        if (length == strlen(name) && strncasecmp(list, name, length) == 0)
            return true;
    }
    return false;
}

// A page can make its own name resolve to 127.0.0.1, but its requests then carry that name.
static bool is_local_host(const Config *config, const char *host)
{
    char name[256];
    size_t length = *host == '[' ? strcspn(host, "]") + 1 : strcspn(host, ":");
    if (length >= sizeof name || length > strlen(host))
        return false;
    *(char *)mempcpy(name, host, length) = 0;
    struct in_addr address;
    if (inet_pton(AF_INET, name, &address) == 1 && ntohl(address.s_addr) >> 24 == IN_LOOPBACKNET)
        return true;
    return list_has("localhost,[::1]", name) || list_has(config->allow_host, name);
}

static Problem check_origin(const Exchange *exchange)
{
    const Config *config = exchange->service->config;
    const char *host = exchange_header(exchange, "Host"), *origin = exchange_header(exchange, "Origin");
    if (host && config->is_loopback && !is_local_host(config, host))
        return refuse(403, "the Host header does not name this machine; see --allow-host");
    const char *authority = origin ? strstr(origin, "://") : NULL;
    if (origin && (!host || !authority || strcasecmp(authority + 3, host) != 0))
        return refuse(403, "the Origin header names another site");
    return (Problem){0};
}

static Problem authorize(Exchange *exchange)
{
    static const char scheme[] = "Bearer ";
    const Config *config = exchange->service->config;
    const char *header = config->tokens ? exchange_header(exchange, "Authorization") : NULL;
    Identity *identity = &exchange->identity;
    Scope needed = exchange->route->scope;
    if (needed == SCOPE_NONE)
        return (Problem){0};
    if (header) {
        if (strncasecmp(header, scheme, strlen(scheme)) != 0 ||
            !tokens_identify(&exchange->service->tokens, header + strlen(scheme), identity))
            return refuse(401, "the token is not valid");
    } else if (!config->tokens && config->is_loopback) {
        identity->scopes = SCOPE_ANY;
    } else if (config->allow_anonymous) {
        identity->scopes = SCOPE_COMPILE | SCOPE_READ;
    }
    if (identity->scopes & needed)
        return (Problem){0};
    if (config->tokens && !header)
        return refuse(401, "this needs a token, as Authorization: Bearer TOKEN");
    return refuse(
        403, arena_printf(&exchange->arena, "this needs a token with the scope '%s'", scope_name(needed)));
}

// A client is a token at an address. A proxy's word for the address is taken, since only turns depend on it.
static uint64_t identify_client(const Exchange *exchange)
{
    const char *forwarded = exchange_header(exchange, "X-Forwarded-For");
    const struct sockaddr *peer =
        MHD_get_connection_info(exchange->connection, MHD_CONNECTION_INFO_CLIENT_ADDRESS)->client_addr;
    KilnBytes address = forwarded ? (KilnBytes){forwarded, strlen(forwarded)}
                        : peer->sa_family == AF_INET
                            ? (KilnBytes){&((const struct sockaddr_in *)peer)->sin_addr, 4}
                            : (KilnBytes){&((const struct sockaddr_in6 *)peer)->sin6_addr, 16};
    return hash_bytes(address.data, address.size) * 3 +
           hash_bytes(exchange->identity.name, strlen(exchange->identity.name));
}

static Problem check_body(const Exchange *exchange)
{
    const char *length = exchange_header(exchange, "Content-Length"),
               *encoding = exchange_header(exchange, "Content-Encoding");
    if (length && strtoull(length, NULL, 10) > LIMIT_BODY_BYTES)
        return refuse(413, "the body is larger than the limit of 64 MiB");
    if (encoding && strcasecmp(encoding, "identity") != 0)
        return refuse(400, "a body with a Content-Encoding is not supported");
    if (exchange->route->is_work && exchange->service->phase != PHASE_SERVING)
        return refuse(503, "kilnd is stopping");
    return (Problem){0};
}

Problem admission_check(Exchange *exchange)
{
    Problem problem = check_origin(exchange);
    if (problem.status)
        return problem;
    exchange->route = routes_find(exchange->method, exchange->path);
    if (!exchange->route && *routes_list_methods(&exchange->arena, exchange->path))
        return refuse(405, arena_printf(&exchange->arena, "%s does not take the method %s", exchange->path,
                                        exchange->method));
    if (!exchange->route)
        return refuse(404, arena_printf(&exchange->arena, "there is no route %s", exchange->path));
    exchange->parameter = exchange->path + strlen(exchange->route->path);
    problem = authorize(exchange);
    exchange->client = identify_client(exchange);
    return problem.status ? problem : check_body(exchange);
}
