// S3 over libcurl. An object is its entry's checksum, then its value, under PREFIX/v1/KIND/DIGEST.

#include "cache/shared.h"

#include "api/clock.h"
#include "api/http.h"

#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <sys/queue.h>

enum {
    CONNECT_MS = 500,
    READ_MS = 1000,
    WRITE_MS = 5000,
    FIRST_BACKOFF = SECOND,
    LONGEST_BACKOFF = 30 * SECOND,
    CLOSING_TIME = 3 * SECOND,
    WRITER_COUNT = 4,
    IDLE_LIMIT = 256,
    PENDING_BYTES_LIMIT = 64 << 20,
};

typedef struct Write {
    STAILQ_ENTRY(Write) link;
    CacheKey key;
    size_t size;
    char object[];
} Write;

struct SharedCache {
    Arena arena;
    const char *base_url, *provider, *keys, *token_header;
    CacheLog log;
    pthread_t writers[WRITER_COUNT];
    int writer_count;

    pthread_mutex_t lock; // guards the rest
    pthread_cond_t wake;
    STAILQ_HEAD(, Write) pending;
    size_t pending_bytes;
    Http *idle[IDLE_LIMIT];
    size_t idle_count;
    int64_t closes_at;
    // Reads and writes back off apart: keys that may only read still give hits.
    struct Backoff {
        int64_t pause, until;
    } reads, writes;
    SharedStats stats;
};

static void count(SharedCache *shared, uint64_t *counter)
{
    pthread_mutex_lock(&shared->lock);
    ++*counter;
    pthread_mutex_unlock(&shared->lock);
}

// While backing off, one call at a time tries the store again.
static Http *begin_call(SharedCache *shared, struct Backoff *backoff)
{
    pthread_mutex_lock(&shared->lock);
    bool may_call = clock_now() >= backoff->until;
    if (may_call && backoff->pause)
        backoff->until = clock_now() + backoff->pause;
    Http *http = may_call && shared->idle_count ? shared->idle[--shared->idle_count] : NULL;
    pthread_mutex_unlock(&shared->lock);
    const char *error;
    return may_call && !http ? http_open(&error) : http;
}

static void end_call(SharedCache *shared, struct Backoff *backoff, Http *http, const char *failure)
{
    pthread_mutex_lock(&shared->lock);
    bool is_kept = shared->idle_count < IDLE_LIMIT;
    if (is_kept)
        shared->idle[shared->idle_count++] = http;
    int64_t doubled = backoff->pause ? 2 * backoff->pause : FIRST_BACKOFF;
    backoff->pause = !failure ? 0 : doubled < LONGEST_BACKOFF ? doubled : LONGEST_BACKOFF;
    backoff->until = failure ? clock_now() + backoff->pause : 0;
    shared->stats.errors += failure != NULL;
    pthread_mutex_unlock(&shared->lock);
    if (!is_kept)
        http_close(http);
    if (failure)
        shared->log.warn(shared->log.context, "shared_cache_error", failure);
}

// A missing bucket is a 404 too, and only the error's code tells them apart.
static const char *describe_failure(Arena *arena, HttpCall *call)
{
    if (call->error)
        return arena_printf(arena, "%s: %s", call->method, call->error);
    const char *code = call->status / 100 == 2 ? NULL : strstr(text_string(&call->reply), "<Code>");
    code = code ? arena_string(arena, code + 6, strcspn(code + 6, "<")) : "";
    if (call->status / 100 == 2 ||
        (call->status == 404 && call->method[0] != 'P' && strcmp(code, "NoSuchBucket") != 0))
        return NULL;
    return arena_printf(arena, "%s: status %ld %s", call->method, call->status, code);
}

// Returns false if the store failed, or was not asked.
static bool call_store(SharedCache *shared, Arena *arena, const CacheKey *key, HttpCall *call)
{
    bool reads = call->method[0] == 'G';
    struct Backoff *backoff = reads ? &shared->reads : &shared->writes;
    Http *http = begin_call(shared, backoff);
    if (!http)
        return false;
    Digest payload = digest_of(call->body.size ? call->body.data : "", call->body.size);
    call->url =
        arena_printf(arena, "%s/v1/%c/%s", shared->base_url, key->kind, digest_format(&key->digest).text);
    call->connect_ms = CONNECT_MS;
    call->total_ms = reads ? READ_MS : WRITE_MS;
    call->aws_provider = shared->provider;
    call->aws_keys = shared->keys;
    VEC_PUSH(arena, &call->headers,
             arena_printf(arena, "x-amz-content-sha256: %s", digest_format(&payload).text));
    if (call->body.size)
        VEC_PUSH(arena, &call->headers, "Content-Type: application/octet-stream");
    if (shared->token_header)
        VEC_PUSH(arena, &call->headers, shared->token_header);
    http_perform(http, arena, call);
    const char *failure = describe_failure(arena, call);
    end_call(shared, backoff, http, failure);
    return !failure;
}

bool shared_get(SharedCache *shared, const CacheKey *key, Arena *arena, KilnBytes *value)
{
    HttpCall call = {.method = "GET"};
    if (!call_store(shared, arena, key, &call))
        return false;
    if (call.status == 404) {
        count(shared, &shared->stats.misses);
        return false;
    }
    bool is_whole = call.reply.length >= sizeof(Digest);
    if (is_whole) {
        *value = (KilnBytes){call.reply.bytes + sizeof(Digest), call.reply.length - sizeof(Digest)};
        Digest checksum = cache_checksum(&(CacheEntry){*key, *value});
        is_whole = memcmp(&checksum, call.reply.bytes, sizeof checksum) == 0;
    }
    count(shared, is_whole ? &shared->stats.hits : &shared->stats.damaged);
    if (!is_whole)
        shared->log.warn(shared->log.context, "shared_cache_damaged", call.url);
    return is_whole;
}

bool shared_remove(SharedCache *shared, const CacheKey *key)
{
    Arena arena = {0};
    bool ok = call_store(shared, &arena, key, &(HttpCall){.method = "DELETE"});
    arena_free(&arena);
    return ok;
}

void shared_put(SharedCache *shared, const CacheEntry *entry)
{
    size_t size = sizeof(Digest) + entry->value.size;
    Digest checksum = cache_checksum(entry);
    Write *write = malloc(sizeof *write + size);
    if (!write)
        return;
    *write = (Write){.key = entry->key, .size = size};
    memcpy(write->object, &checksum, sizeof checksum);
    memcpy(write->object + sizeof checksum, entry->value.data, entry->value.size);
    pthread_mutex_lock(&shared->lock);
    if (shared->pending_bytes + size <= PENDING_BYTES_LIMIT) {
        STAILQ_INSERT_TAIL(&shared->pending, write, link);
        shared->pending_bytes += size;
        pthread_cond_signal(&shared->wake);
    } else {
        shared->stats.dropped_writes++;
        free(write);
    }
    pthread_mutex_unlock(&shared->lock);
}

static void *run_writer(void *context)
{
    SharedCache *shared = context;
    pthread_mutex_lock(&shared->lock);
    while (!shared->closes_at || !STAILQ_EMPTY(&shared->pending)) {
        Write *write = STAILQ_FIRST(&shared->pending);
        if (!write) {
            pthread_cond_wait(&shared->wake, &shared->lock);
            continue;
        }
        STAILQ_REMOVE_HEAD(&shared->pending, link);
        bool has_time = !shared->closes_at || clock_now() < shared->closes_at;
        pthread_mutex_unlock(&shared->lock);
        Arena arena = {0};
        bool ok = has_time && call_store(shared, &arena, &write->key,
                                         &(HttpCall){.method = "PUT", .body = {write->object, write->size}});
        arena_free(&arena);
        pthread_mutex_lock(&shared->lock);
        ++*(ok ? &shared->stats.writes : &shared->stats.dropped_writes);
        shared->pending_bytes -= write->size;
        free(write);
    }
    pthread_mutex_unlock(&shared->lock);
    return NULL;
}

static const char *variable(const char *name, const char *otherwise)
{
    const char *value = getenv(name);
    return value && *value ? value : otherwise;
}

static int length_without_slashes(const char *text)
{
    size_t length = strlen(text);
    while (length && text[length - 1] == '/')
        length--;
    return (int)length;
}

static const char *configure(SharedCache *shared, const char *url)
{
    // libcurl signs a path as it is given, so only characters that need no escape are allowed.
    static const char plain[] = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789-._/";
    Arena *arena = &shared->arena;
    const char *path = strncmp(url, "s3://", 5) == 0 ? url + 5 : "";
    int bucket_length = (int)strcspn(path, "/"), length = length_without_slashes(path);
    if (!bucket_length || path[strspn(path, plain)] || strstr(path, "//"))
        return "it must be s3://BUCKET/PREFIX, in letters, digits and -._/";
    const char *key = variable("AWS_ACCESS_KEY_ID", NULL), *secret = variable("AWS_SECRET_ACCESS_KEY", NULL);
    const char *region = variable("AWS_REGION", variable("AWS_DEFAULT_REGION", "us-east-1"));
    const char *endpoint = variable("AWS_ENDPOINT_URL_S3", variable("AWS_ENDPOINT_URL", NULL));
    const char *token = variable("AWS_SESSION_TOKEN", NULL);
    if (!key || !secret)
        return "it needs AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY";
    shared->keys = arena_printf(arena, "%s:%s", key, secret);
    shared->provider = arena_printf(arena, "aws:amz:%s:s3", region);
    shared->token_header = token ? arena_printf(arena, "x-amz-security-token: %s", token) : NULL;
    if (endpoint)
        shared->base_url =
            arena_printf(arena, "%.*s/%.*s", length_without_slashes(endpoint), endpoint, length, path);
    else if (memchr(path, '.', (size_t)bucket_length)) // Amazon's certificate covers only one label
        shared->base_url = arena_printf(arena, "https://s3.%s.amazonaws.com/%.*s", region, length, path);
    else
        shared->base_url = arena_printf(arena, "https://%.*s.s3.%s.amazonaws.com%.*s", bucket_length, path,
                                        region, length - bucket_length, path + bucket_length);
    const char *error = NULL;
    http_close(http_open(&error));
    return error;
}

SharedCache *shared_open(const char *url, CacheLog log, const char **error)
{
    SharedCache *shared = calloc(1, sizeof *shared);
    *error = "out of memory";
    if (!shared)
        return NULL;
    shared->log = log;
    pthread_mutex_init(&shared->lock, NULL);
    pthread_cond_init(&shared->wake, NULL);
    STAILQ_INIT(&shared->pending);
    *error = configure(shared, url);
    while (!*error && shared->writer_count < WRITER_COUNT) {
        if (pthread_create(&shared->writers[shared->writer_count], NULL, run_writer, shared) == 0)
            shared->writer_count++;
        else
            *error = "cannot start a thread";
    }
    if (!*error)
        return shared;
    shared_close(shared);
    return NULL;
}

void shared_close(SharedCache *shared)
{
    if (!shared)
        return;
    pthread_mutex_lock(&shared->lock);
    shared->closes_at = clock_now() + CLOSING_TIME;
    pthread_cond_broadcast(&shared->wake);
    pthread_mutex_unlock(&shared->lock);
    for (int i = 0; i < shared->writer_count; i++)
        pthread_join(shared->writers[i], NULL);
    for (size_t i = 0; i < shared->idle_count; i++)
        http_close(shared->idle[i]);
    arena_free(&shared->arena);
    free(shared);
}

SharedStats shared_stats(SharedCache *shared)
{
    pthread_mutex_lock(&shared->lock);
    SharedStats stats = shared->stats;
    stats.up = !shared->reads.pause && !shared->writes.pause;
    pthread_mutex_unlock(&shared->lock);
    return stats;
}
