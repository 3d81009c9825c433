// Reads requests and builds replies.

#include "daemon/exchange.h"

#include "daemon/routes/routes.h"
#include "daemon/wire.h"

#include <poll.h>
#include <string.h>

enum { FREE_REPLY_BYTES = 256 << 10, REPLY_BUDGET = 512 << 20 };

const char *exchange_header(const Exchange *exchange, const char *name)
{
    return MHD_lookup_connection_value(exchange->connection, MHD_HEADER_KIND, name);
}

bool exchange_wants_bytes(const Exchange *exchange)
{
    const char *accept = exchange_header(exchange, "Accept");
    return accept && strcasestr(accept, "application/octet-stream");
}

// libmicrohttpd does not watch a suspended connection, so the socket itself is asked.
bool exchange_is_abandoned(const Exchange *exchange)
{
    struct pollfd watched = {.fd = exchange->socket, .events = POLLRDHUP};
    return poll(&watched, 1, 0) > 0;
}

// A parsed value takes some 100 bytes, however short its text.
static bool has_too_many_values(KilnBytes body)
{
    const char *text = body.data;
    size_t values = 0;
    bool in_string = false;
    for (size_t i = 0; i < body.size && body.size > LIMIT_JSON_VALUES; i++) {
        if (text[i] == '"')
            in_string = !in_string;
        else if (in_string)
            i += text[i] == '\\';
        else
            values += text[i] == ',' || text[i] == '[' || text[i] == '{';
    }
    return values > LIMIT_JSON_VALUES;
}

json_t *exchange_parse_body(Exchange *exchange, Problem *problem)
{
    KilnBytes body = exchange_body(exchange);
    if (body.size >= 3 && memcmp(body.data, "\xEF\xBB\xBF", 3) == 0)
        body = (KilnBytes){(const char *)body.data + 3, body.size - 3};
    if (has_too_many_values(body)) {
        *problem = (Problem){413, "the body has more than the limit of 2,000,000 JSON values", {0}};
        return NULL;
    }
    json_error_t error;
    json_t *value = json_loadb(body.data, body.size, JSON_REJECT_DUPLICATES | JSON_ALLOW_NUL, &error);
    if (json_is_object(value))
        return value;
    const char *detail =
        value ? "the body must be a JSON object"
              : arena_printf(&exchange->arena, "the body is not JSON: %s, at line %d, column %d", error.text,
                             error.line, error.column);
    *problem = (Problem){400, detail, {0}};
    json_decref(value);
    return NULL;
}

void reply_with(Exchange *exchange, unsigned status, const char *type, struct MHD_Response *response)
{
    if (response) {
        if (type)
            MHD_add_response_header(response, "Content-Type", type);
        MHD_add_response_header(response, "X-Request-Id", exchange->id);
        if (exchange->cache)
            MHD_add_response_header(response, "Kiln-Cache", exchange->cache);
        else
            MHD_add_response_header(response, "X-Content-Type-Options", "nosniff");
        if (exchange->service->phase != PHASE_SERVING)
            MHD_add_response_header(response, "Connection", "close");
    }
    exchange->status = status;
    exchange->response = response;
    if (exchange->is_suspended)
        MHD_resume_connection(exchange->connection);
}

static struct MHD_Response *response_from_bytes(KilnBytes bytes)
{
    return MHD_create_response_from_buffer(bytes.size, (void *)bytes.data, MHD_RESPMEM_PERSISTENT);
}

void reply_bytes(Exchange *exchange, unsigned status, const char *type, KilnBytes bytes)
{
    exchange->reply_bytes = bytes.size > FREE_REPLY_BYTES ? exchange->arena.reserved : 0;
    if (exchange->reply_bytes &&
        atomic_fetch_add(&exchange->service->reply_bytes, exchange->reply_bytes) > REPLY_BUDGET) {
        exchange->service->reply_bytes -= exchange->reply_bytes;
        exchange->reply_bytes = 0;
        exchange->cache = NULL;
        arena_free(&exchange->arena);
        exchange->arena = (Arena){0};
        reply_refusal(exchange, 503, "too many large replies are waiting for their clients");
        return;
    }
    reply_with(exchange, status, type, response_from_bytes(bytes));
}

static struct MHD_Response *response_from_json(Exchange *exchange, json_t *value)
{
    enum { SHORTEST_EXACT_DIGITS = 15 };
    Text text = {.arena = &exchange->arena};
    json_append(&text, value, JSON_COMPACT | JSON_REAL_PRECISION(SHORTEST_EXACT_DIGITS));
    text_add_char(&text, '\n');
    json_decref(value);
    return response_from_bytes(text_bytes(&text));
}

void reply_json(Exchange *exchange, unsigned status, json_t *value)
{
    reply_with(exchange, status, "application/json", response_from_json(exchange, value));
}

void reply_problem(Exchange *exchange, Problem problem)
{
    unsigned status = problem.status;
    json_t *value =
        json_pack("{s:s, s:s, s:i, s:o}", "type", "about:blank", "title", MHD_get_reason_phrase_for(status),
                  "status", (int)status, "detail", json_from_text(problem.detail));
    if (problem.missing.count)
        json_object_set_new(value, "missing", json_from_strings(&problem.missing));
    struct MHD_Response *response = response_from_json(exchange, value);
    if (response && (status == 429 || status == 503))
        MHD_add_response_header(response, "Retry-After", "1");
    if (response && status == 401)
        MHD_add_response_header(response, "WWW-Authenticate", "Bearer");
    if (response && status == 405)
        MHD_add_response_header(response, "Allow", routes_list_methods(&exchange->arena, exchange->path));
    exchange->detail = arena_printf(&exchange->arena, "%s", problem.detail);
    reply_with(exchange, status, "application/problem+json", response);
}

void reply_refusal(Exchange *exchange, unsigned status, const char *detail)
{
    reply_problem(exchange, (Problem){status, detail, {0}});
}
