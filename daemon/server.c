// libmicrohttpd's callbacks. They never compile and never wait: a request that needs either is suspended,
// and its route goes on as an errand.

#include "daemon/server.h"

#include "api/clock.h"
#include "daemon/admission.h"
#include "daemon/linger.h"

#include <errno.h>
#include <netdb.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/random.h>
#include <sys/resource.h>
#include <unistd.h>

enum {
    IDLE_SECONDS = 75,
    CONNECTION_MEMORY = 16 << 10,
    FREE_BODY_BYTES = 64 << 10, // so that big uploads cannot crowd out small requests
    BODY_BUDGET = 256 << 20,    // for all the larger ones together
    SLOWEST_BYTES_PER_SECOND = 64 << 10,
    DRAINED_BYTES = 2 * LIMIT_BODY_BYTES,
    SPARE_DESCRIPTORS = 128,
};

// The library's timeout measures only silence, so a client that drips bytes needs a deadline too.
typedef struct Peer {
    LIST_ENTRY(Peer) link;
    int socket;
    _Atomic int64_t deadline; // 0 while it is kilnd's turn
    size_t uploaded;
} Peer;

struct Server {
    Service *service;
    struct MHD_Daemon *daemon;
    char url[128];
    bool logs_requests;
    _Atomic uint64_t next_id;
    atomic_size_t in_hand, body_bytes;
    atomic_uint lingering;
    pthread_mutex_t lock;
    LIST_HEAD(, Peer) peers;
};

static Peer *peer_of(struct MHD_Connection *connection)
{
    return MHD_get_connection_info(connection, MHD_CONNECTION_INFO_SOCKET_CONTEXT)->socket_context;
}

static void on_connection(void *context, struct MHD_Connection *connection, void **state,
                          enum MHD_ConnectionNotificationCode code)
{
    Server *server = context;
    Peer *peer = *state;
    pthread_mutex_lock(&server->lock);
    if (code == MHD_CONNECTION_NOTIFY_STARTED && (peer = *state = calloc(1, sizeof *peer))) {
        peer->socket = MHD_get_connection_info(connection, MHD_CONNECTION_INFO_CONNECTION_FD)->connect_fd;
        peer->deadline = clock_now() + server->service->config->request_timeout;
        LIST_INSERT_HEAD(&server->peers, peer, link);
        server->service->metrics.connections++;
    } else if (peer) {
        LIST_REMOVE(peer, link);
        free(peer);
        server->service->metrics.connections--;
    }
    pthread_mutex_unlock(&server->lock);
}

void server_hang_up(Server *server, bool on_all)
{
    int64_t now = clock_now();
    Peer *peer;
    pthread_mutex_lock(&server->lock);
    LIST_FOREACH(peer, &server->peers, link)
    {
        int64_t deadline = peer->deadline;
        if (on_all || (deadline && deadline < now))
            shutdown(peer->socket, SHUT_RDWR);
    }
    pthread_mutex_unlock(&server->lock);
}

static size_t charge_for(size_t capacity)
{
    return capacity > FREE_BODY_BYTES ? capacity : 0;
}

static void drop_body(Server *server, Exchange *exchange)
{
    server->body_bytes -= charge_for(exchange->capacity);
    free(exchange->received);
    exchange->received = NULL;
    exchange->capacity = exchange->size = exchange->prefix_size = 0;
}

// Memory is taken as bytes arrive, not as Content-Length promises them.
static bool make_room(Server *server, Exchange *exchange, size_t needed)
{
    enum { FIRST_CAPACITY = 1000 };
    if (needed <= exchange->capacity)
        return true;
    size_t capacity = exchange->capacity + exchange->capacity / 2;
    capacity = capacity > needed ? capacity : needed > FIRST_CAPACITY ? needed : FIRST_CAPACITY;
    size_t charge = charge_for(capacity) - charge_for(exchange->capacity);
    bool fits = !charge || atomic_fetch_add(&server->body_bytes, charge) + charge <= BODY_BUDGET;
    char *grown = fits ? realloc(exchange->received, capacity) : NULL;
    if (!grown) {
        server->body_bytes -= charge;
        return false;
    }
    exchange->received = grown;
    exchange->capacity = capacity;
    return true;
}

static void receive(Server *server, Exchange *exchange, const void *bytes, size_t size)
{
    if (exchange->refusal.status)
        return;
    if (exchange->size - exchange->prefix_size + size > LIMIT_BODY_BYTES)
        exchange->refusal = (Problem){413, "the body is larger than the limit of 64 MiB", {0}};
    else if (!make_room(server, exchange, exchange->size + size))
        exchange->refusal = (Problem){503, "too many large requests are arriving at once", {0}};
    if (exchange->refusal.status) {
        drop_body(server, exchange);
        return;
    }
    memcpy(exchange->received + exchange->size, bytes, size);
    exchange->size += size;
}

typedef struct PrefixWriter {
    Server *server;
    Exchange *exchange;
} PrefixWriter;

static enum MHD_Result add_to_prefix(void *context, enum MHD_ValueKind kind, const char *name,
                                     size_t name_size, const char *value, size_t value_size)
{
    (void)kind;
    const PrefixWriter *writer = context;
    size_t sizes[] = {name_size + 1, value ? value_size + 1 : 0};
    receive(writer->server, writer->exchange, sizes, sizeof sizes);
    receive(writer->server, writer->exchange, name, name_size);
    receive(writer->server, writer->exchange, value ? value : "", value_size);
    return MHD_YES;
}

// The zero that ends the prefix cannot begin an argument, so no body can pass for part of a query.
static void write_prefix(Server *server, Exchange *exchange)
{
    size_t end[] = {0, exchange_wants_bytes(exchange)};
    MHD_get_connection_values_n(exchange->connection, MHD_GET_ARGUMENT_KIND, add_to_prefix,
                                &(PrefixWriter){server, exchange});
    receive(server, exchange, end, sizeof end);
    exchange->prefix_size = exchange->size;
}

// A proxy's id is kept, if it is plain.
static void assign_id(Server *server, Exchange *exchange)
{
    static const char plain[] = "0123456789abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ-_.:";
    const char *given = exchange_header(exchange, "X-Request-Id");
    size_t length = given ? strspn(given, plain) : 0;
    if (length && !given[length] && length < sizeof exchange->id) {
        memcpy(exchange->id, given, length);
        return;
    }
    uint64_t number = server->next_id++;
    for (int i = 16; i-- > 0; number >>= 4)
        exchange->id[i] = plain[number & 15];
}

static enum MHD_Result send_reply(Exchange *exchange)
{
    return exchange->response ? MHD_queue_response(exchange->connection, exchange->status, exchange->response)
                              : MHD_NO;
}

// A refusal before the body costs the connection, so a small body is read and dropped instead.
static bool refuses_at_once(const Exchange *exchange)
{
    const char *length = exchange_header(exchange, "Content-Length");
    return exchange_header(exchange, "Expect") || (length && strtoull(length, NULL, 10) > FREE_BODY_BYTES);
}

static enum MHD_Result begin(Server *server, Exchange *exchange, Peer *peer)
{
    exchange->service = server->service;
    exchange->socket = peer->socket;
    exchange->began = clock_now();
    peer->deadline = exchange->began + server->service->config->request_timeout;
    peer->uploaded = 0;
    assign_id(server, exchange);
    exchange->refusal = admission_check(exchange);
    write_prefix(server, exchange);
    if (!exchange->refusal.status || !refuses_at_once(exchange))
        return MHD_YES;
    reply_problem(exchange, exchange->refusal);
    return send_reply(exchange);
}

static void run_route(void *context)
{
    Exchange *exchange = context;
    exchange->route->run(exchange);
}

static enum MHD_Result dispatch(Server *server, Exchange *exchange)
{
    // Counted before the phase is read, so that a drain either waits for this request or refuses it.
    exchange->is_in_hand = true;
    server->in_hand++;
    const Route *route = exchange->route;
    if (exchange->refusal.status) {
        reply_problem(exchange, exchange->refusal);
    } else if (server->service->phase == PHASE_HALTING) {
        reply_refusal(exchange, 503, "kilnd is stopping");
    } else if (!route->try_now || !route->try_now(exchange)) {
        exchange->is_suspended = true;
        exchange->errand = (Errand){.run = run_route, .context = exchange};
        MHD_suspend_connection(exchange->connection);
        errands_post(server->service->errands, &exchange->errand);
        return MHD_YES;
    }
    return send_reply(exchange);
}

static enum MHD_Result on_request(void *context, struct MHD_Connection *connection, const char *path,
                                  const char *method, const char *version, const char *upload,
                                  size_t *upload_size, void **state)
{
    (void)version;
    Server *server = context;
    Exchange *exchange = *state;
    Peer *peer = peer_of(connection);
    if (!exchange) {
        if (!peer || !(exchange = *state = malloc(sizeof *exchange)))
            return MHD_NO;
        *exchange = (Exchange){.connection = connection, .method = method, .path = path};
        return begin(server, exchange, peer);
    }
    if (*upload_size) {
        receive(server, exchange, upload, *upload_size);
        peer->uploaded += *upload_size;
        // Time that a burst earns is not saved up, or a large body could hold its memory for an hour.
        int64_t earned = peer->deadline + (int64_t)*upload_size * SECOND / SLOWEST_BYTES_PER_SECOND;
        int64_t latest = clock_now() + server->service->config->request_timeout;
        peer->deadline = earned < latest ? earned : latest;
        *upload_size = 0;
        return peer->uploaded > DRAINED_BYTES ? MHD_NO : MHD_YES;
    }
    peer->deadline = 0;
    return exchange->is_in_hand ? send_reply(exchange) : dispatch(server, exchange);
}

static void account(Server *server, const Exchange *exchange, bool was_sent)
{
    Service *service = server->service;
    uint64_t duration = (uint64_t)(clock_now() - exchange->began);
    bool is_probe = exchange->route && exchange->route->scope == SCOPE_NONE,
         is_fault = exchange->status == 500;
    if (exchange->status)
        service->metrics.responses[exchange->status]++;
    if (exchange->cache)
        metrics_count_latency(&service->metrics, duration);
    if (is_fault || (server->logs_requests && !is_probe))
        LOG(service->log, is_fault ? LOG_ERROR : LOG_INFO, was_sent ? "request" : "request_broken",
            LOG_TEXT("request_id", exchange->id), LOG_TEXT("method", exchange->method),
            LOG_TEXT("path", exchange->path), LOG_NUMBER("status", exchange->status),
            LOG_NUMBER("microseconds", duration),
            LOG_TEXT("client", *exchange->identity.name ? exchange->identity.name : NULL),
            LOG_TEXT("cache", exchange->cache), LOG_TEXT("detail", exchange->detail));
}

static void on_completed(void *context, struct MHD_Connection *connection, void **state,
                         enum MHD_RequestTerminationCode code)
{
    Server *server = context;
    Exchange *exchange = *state;
    *state = NULL;
    if (!exchange)
        return;
    peer_of(connection)->deadline = clock_now() + (int64_t)IDLE_SECONDS * SECOND;
    account(server, exchange, code == MHD_REQUEST_TERMINATED_COMPLETED_OK);
    if (exchange->response && !exchange->is_in_hand && code == MHD_REQUEST_TERMINATED_COMPLETED_OK)
        linger_start(&server->lingering, exchange->socket);
    if (exchange->closed)
        exchange->closed(exchange->context);
    if (exchange->response)
        MHD_destroy_response(exchange->response);
    drop_body(server, exchange);
    server->service->reply_bytes -= exchange->reply_bytes;
    server->in_hand -= exchange->is_in_hand;
    arena_free(&exchange->arena);
    free(exchange);
}

static int open_listener(Server *server)
{
    const Config *config = server->service->config;
    struct sockaddr_storage address = config->address;
    socklen_t size = config->address_size;
    char host[64], port[8];
    int listener = socket(address.ss_family, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0);
    if (listener < 0)
        return -1;
    if (setsockopt(listener, SOL_SOCKET, SO_REUSEADDR, &(int){1}, sizeof(int)) != 0 ||
        bind(listener, (struct sockaddr *)&address, size) != 0 || listen(listener, SOMAXCONN) != 0 ||
        getsockname(listener, (struct sockaddr *)&address, &size) != 0 ||
        getnameinfo((struct sockaddr *)&address, size, host, sizeof host, port, sizeof port,
                    NI_NUMERICHOST | NI_NUMERICSERV) != 0) {
        int cause = errno;
        close(listener);
        errno = cause;
        return -1;
    }
    snprintf(server->url, sizeof server->url,
             address.ss_family == AF_INET6 ? "http://[%s]:%s" : "http://%s:%s", host, port);
    return listener;
}

// Connections must leave descriptors for workers, the cache and the shared store.
static unsigned raise_connection_limit(const Config *config)
{
    struct rlimit files = {0};
    getrlimit(RLIMIT_NOFILE, &files);
    files.rlim_cur = files.rlim_max;
    setrlimit(RLIMIT_NOFILE, &files);
    rlim_t spare = SPARE_DESCRIPTORS + 4 * config->workers;
    rlim_t left = files.rlim_max > 2 * spare ? files.rlim_max - spare : files.rlim_max / 2;
    return left < LIMIT_CONNECTIONS ? (unsigned)left : LIMIT_CONNECTIONS;
}

Server *server_start(Service *service)
{
    enum { MOST_THREADS = 16 };
    Server *server = calloc(1, sizeof *server);
    if (!server)
        return NULL;
    uint64_t first_id = 0;
    server->service = service;
    server->next_id =
        getrandom(&first_id, sizeof first_id, GRND_NONBLOCK) > 0 ? first_id : (uint64_t)clock_now();
    server->logs_requests = strcmp(service->config->log_level, "info") == 0;
    pthread_mutex_init(&server->lock, NULL);
    unsigned threads = (service->config->cores + 1) / 2;
    threads = threads < MOST_THREADS ? threads : MOST_THREADS;
    int listener = open_listener(server);
    if (listener >= 0)
        server->daemon = MHD_start_daemon(
            MHD_USE_EPOLL_INTERNAL_THREAD | MHD_ALLOW_SUSPEND_RESUME | MHD_USE_TURBO, 0, NULL, NULL,
            on_request, server, MHD_OPTION_LISTEN_SOCKET, listener, MHD_OPTION_THREAD_POOL_SIZE,
            threads > 1 ? threads : 0U, MHD_OPTION_CONNECTION_LIMIT, raise_connection_limit(service->config),
            MHD_OPTION_CONNECTION_TIMEOUT, (unsigned)IDLE_SECONDS, MHD_OPTION_CONNECTION_MEMORY_LIMIT,
            (size_t)CONNECTION_MEMORY, MHD_OPTION_SIGPIPE_HANDLED_BY_APP, 1, MHD_OPTION_NOTIFY_CONNECTION,
            on_connection, server, MHD_OPTION_NOTIFY_COMPLETED, on_completed, server, MHD_OPTION_END);
    if (server->daemon)
        return server;
    free(server);
    return NULL;
}

void server_stop(Server *server)
{
    if (!server)
        return;
    MHD_stop_daemon(server->daemon);
    while (server->lingering)
        clock_sleep(MILLISECOND);
    free(server);
}

const char *server_url(const Server *server)
{
    return server->url;
}

size_t server_in_hand(const Server *server)
{
    return server->in_hand;
}
