// One HTTP request and its reply, as a route sees them.

#ifndef KILN_DAEMON_EXCHANGE_H
#define KILN_DAEMON_EXCHANGE_H

#include "daemon/service.h"

#include <microhttpd.h>

typedef struct Route Route;

typedef struct Exchange {
    Service *service;
    struct MHD_Connection *connection;
    int socket;
    const Route *route;
    const char *method, *path;
    const char *parameter; // what follows the route's prefix
    char id[64];
    Identity identity;
    uint64_t client; // for fairness
    int64_t began;
    Arena arena;

    // The body follows a prefix that stands for the query and Accept; together they name a ready reply.
    char *received;
    size_t prefix_size, size, capacity;
    Problem refusal; // decided in the middle of the upload, and sent after it

    Errand errand;
    bool is_in_hand, is_suspended;
    struct MHD_Response *response;
    unsigned status;
    size_t reply_bytes;            // its share of Service.reply_bytes
    const char *cache, *detail;    // for the log
    void (*closed)(void *context); // when the connection is done with the reply
    void *context;
} Exchange;

struct Route {
    const char *method, *path; // a path that ends with a slash is a prefix, but for "/"
    Scope scope;
    bool is_work;                        // refused while draining
    bool (*try_now)(Exchange *exchange); // on the HTTP thread: replies at once, or returns false
    void (*run)(Exchange *exchange);     // otherwise, as an errand: replies then or later
};

static inline KilnBytes exchange_body(const Exchange *exchange)
{
    return (KilnBytes){exchange->received + exchange->prefix_size, exchange->size - exchange->prefix_size};
}

const char *exchange_header(const Exchange *exchange, const char *name);
bool exchange_wants_bytes(const Exchange *exchange);

// Whether the client has hung up. Only while the exchange is sure to exist.
bool exchange_is_abandoned(const Exchange *exchange);

// The body as JSON, or NULL with `problem` set.
json_t *exchange_parse_body(Exchange *exchange, Problem *problem);

// A reply may free the exchange at any moment, so it is the last thing done with it.
void reply_with(Exchange *exchange, unsigned status, const char *type, struct MHD_Response *response);
void reply_bytes(Exchange *exchange, unsigned status, const char *type, KilnBytes bytes); // in its arena
void reply_json(Exchange *exchange, unsigned status, json_t *value);                      // takes it over
void reply_problem(Exchange *exchange, Problem problem);
void reply_refusal(Exchange *exchange, unsigned status, const char *detail);

#endif
