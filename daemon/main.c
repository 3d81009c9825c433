// kilnd: starts the service's parts, waits for signals, and drains.

#include "api/clock.h"
#include "api/file.h"
#include "daemon/server.h"
#include "daemon/worker/pool.h"
#include "daemon/worker/protocol.h"

#include <errno.h>
#include <malloc.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum {
    READY_REPLY_BYTES = 64 << 20,
    EXTRA_ERRAND_THREADS = 2,
    DRAIN_TIME = 20 * SECOND, // for queued compiles and batches; running ones get their whole time limit
    FAREWELL_TIME = 2 * SECOND,
};

typedef struct Daemon {
    Arena arena;
    Config config;
    Service service;
    Pool *pool;
    Server *server;
} Daemon;

static void log_cache_trouble(void *log, const char *event, const char *detail)
{
    LOG(log, LOG_WARNING, event, LOG_TEXT("detail", detail));
}

// These return NULL, or why kilnd cannot start.
static const char *open_caches(Daemon *daemon)
{
    const Config *config = &daemon->config;
    Service *service = &daemon->service;
    CacheLog log = {log_cache_trouble, service->log};
    const char *problem = NULL;
    if (config->shared_cache && !(service->results.shared = shared_open(config->shared_cache, log, &problem)))
        return arena_printf(&daemon->arena, "--shared-cache %s: %s", config->shared_cache, problem);
    const char *inside = arena_printf(&daemon->arena, "%s/.", config->cache_dir);
    if ((!file_make_directories(config->cache_dir) || access(inside, W_OK) != 0) && errno != ENOSPC)
        return arena_printf(&daemon->arena, "--cache-dir %s: %s", config->cache_dir, strerror(errno));
    service->results.cache = cache_open(config->cache_dir, config->cache_size, log);
    service->replies =
        memory_new(config->cache_size / 4 < READY_REPLY_BYTES ? config->cache_size / 4 : READY_REPLY_BYTES);
    return service->results.cache && service->replies ? NULL : "out of memory";
}

static const char *start(Daemon *daemon)
{
    const Config *config = &daemon->config;
    Service *service = &daemon->service;
    service->config = config;
    service->started_at = clock_now();
    service->log = log_open();
    service->scheduler = scheduler_new(config->queue_size);
    service->errands = errands_start(config->cores / 2 + EXTRA_ERRAND_THREADS);
    if (!service->log || !service->scheduler || !service->errands)
        return "cannot start a thread";
    const char *problem =
        config->tokens ? tokens_load(&service->tokens, config->tokens, &daemon->arena) : NULL;
    if (problem || (problem = open_caches(daemon)) || !(daemon->pool = pool_start(service, &problem)))
        return problem;
    if (!(daemon->server = server_start(service)))
        return arena_printf(&daemon->arena, "cannot listen on %s (--listen): %s", config->listen,
                            strerror(errno));
    LOG(service->log, LOG_INFO, "listening", LOG_TEXT("url", server_url(daemon->server)),
        LOG_TEXT("version", KILN_VERSION), LOG_TEXT("build_id", kiln_build_id()),
        LOG_NUMBER("workers", config->workers), LOG_TEXT("cache_dir", config->cache_dir));
    return NULL;
}

static void stop(Daemon *daemon)
{
    Service *service = &daemon->service;
    server_stop(daemon->server);
    pool_stop(daemon->pool);
    errands_stop(service->errands);
    scheduler_free(service->scheduler);
    shared_close(service->results.shared);
    cache_close(service->results.cache);
    memory_free(service->replies);
    log_close(service->log);
    arena_free(&service->tokens.list.arena);
}

static void reload_tokens(Service *service)
{
    if (!service->config->tokens)
        return;
    Arena arena = {0};
    const char *problem = tokens_load(&service->tokens, service->config->tokens, &arena);
    LOG(service->log, problem ? LOG_ERROR : LOG_INFO, problem ? "tokens_kept" : "tokens_reloaded",
        LOG_TEXT("detail", problem));
    arena_free(&arena);
}

static void serve(Daemon *daemon, const sigset_t *signals)
{
    for (int received; (received = sigtimedwait(signals, NULL, &(struct timespec){.tv_sec = 1})) != SIGTERM &&
                       received != SIGINT;) {
        if (received == SIGHUP)
            reload_tokens(&daemon->service);
        server_hang_up(daemon->server, false);
        cache_flush(daemon->service.results.cache);
    }
}

static bool await_idle(const Daemon *daemon, int64_t patience)
{
    for (int64_t deadline = clock_now() + patience; server_in_hand(daemon->server);
         clock_sleep((int64_t)10 * MILLISECOND))
        if (clock_now() > deadline)
            return false;
    return true;
}

// Returns false if a connection is still suspended, and the server cannot be stopped in good order.
static bool drain(Daemon *daemon)
{
    Service *service = &daemon->service;
    service->phase = PHASE_DRAINING;
    LOG(service->log, LOG_INFO, "draining", LOG_NUMBER("in_hand", server_in_hand(daemon->server)));
    await_idle(daemon, DRAIN_TIME);
    service->phase = PHASE_HALTING;
    if (await_idle(daemon, daemon->config.compile_timeout + FAREWELL_TIME))
        return true;
    server_hang_up(daemon->server, true);
    return await_idle(daemon, FAREWELL_TIME);
}

// Every thread inherits the mask, so only `serve` sees these signals.
static void take_signals(sigset_t *signals)
{
    sigemptyset(signals);
    sigaddset(signals, SIGTERM);
    sigaddset(signals, SIGINT);
    sigaddset(signals, SIGHUP);
    pthread_sigmask(SIG_BLOCK, signals, NULL);
    signal(SIGPIPE, SIG_IGN);
    signal(SIGXFSZ, SIG_IGN);
}

static int run(Daemon *daemon)
{
    enum { MAPPED_BYTES = 1 << 20 };
    // A fixed threshold makes glibc give each large body back to the system when it is freed.
    mallopt(M_MMAP_THRESHOLD, MAPPED_BYTES);
    mallopt(M_TRIM_THRESHOLD, 4 * MAPPED_BYTES);
    json_object_seed(0);
    sigset_t signals;
    take_signals(&signals);
    const char *problem = start(daemon);
    if (!problem) {
        serve(daemon, &signals);
        if (!drain(daemon))
            _exit(0);
    }
    stop(daemon);
    if (problem)
        fprintf(stderr, "kilnd: error: %s\n", problem);
    return problem != NULL;
}

int main(int count, char **arguments)
{
    if (count == 3 && strcmp(arguments[1], "--worker") == 0)
        return worker_main(strtoull(arguments[2], NULL, 10));
    Daemon daemon = {.service.tokens.lock = PTHREAD_MUTEX_INITIALIZER};
    int status = 2;
    if (count > 0 && config_read(&daemon.arena, arguments + 1, &daemon.config, &status))
        status = run(&daemon);
    arena_free(&daemon.arena);
    return status;
}
