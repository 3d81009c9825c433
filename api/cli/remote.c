// The client's side of the protocol: files by digest, uploads on 409, retries with jitter, and fallback.

#include "api/cli/remote.h"

#include "api/cli/format.h"
#include "api/clock.h"
#include "api/file.h"
#include "api/http.h"
#include "core/base/path.h"

#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
    CONNECT_MS = 2000,
    DEFAULT_TIMEOUT_SECONDS = 60,
    OUTAGE_SECONDS = 5,
    FIRST_PAUSE = 50 * MILLISECOND,
    LONGEST_PAUSE = 2 * SECOND,
    BUSY_ATTEMPTS = 8,   // when there is a fallback; without one, until the deadline
    BROKEN_ATTEMPTS = 3, // a balancer needs a moment to notice that a replica has died
    UPLOAD_ATTEMPTS = 8,
};

typedef enum Trouble {
    TROUBLE_NONE,
    TROUBLE_REQUEST, // the server could not serve this one
    TROUBLE_OUTAGE,  // it will serve none for a while
    TROUBLE_DENIED,  // the token is wrong, which a fallback would only hide
} Trouble;

struct Remote {
    Arena *arena;
    Http *http;
    const char *url, *token, *outage_path;
    const char *affinity; // calls with the same value meet on one replica
    bool falls_back, has_answered, has_warned;
    int64_t timeout;
    unsigned seed;
    Trouble trouble;
    const char *reason;
};

// One request's way through uploads and retries.
typedef struct Exchange {
    Remote *remote;
    Arena *arena;
    json_t *files;
    BytesMap by_digest;
    int64_t deadline;
    int pauses, breaks, uploads;
} Exchange;

static Remote *remote_new(Arena *arena, const char *url)
{
    const char *fallback = getenv("KILN_FALLBACK"), *timeout = getenv("KILN_TIMEOUT"),
               *token = getenv("KILN_TOKEN");
    const char *cache = file_cache_directory(arena);
    double seconds = timeout ? strtod(timeout, NULL) : 0;
    size_t length = strlen(url);
    while (length && url[length - 1] == '/')
        length--;
    Digest digest = digest_of(url, length);
    Remote *remote = ARENA_NEW(arena, Remote);
    *remote = (Remote){
        .arena = arena,
        .url = arena_string(arena, url, length),
        .token = token && *token ? arena_string(arena, token, strcspn(token, "\r\n")) : NULL,
        .outage_path =
            cache ? arena_printf(arena, "%s/outage-%.16s", cache, digest_format(&digest).text) : NULL,
        .falls_back = !fallback || strcmp(fallback, "never") != 0,
        .timeout =
            (int64_t)((seconds > 0 && seconds < INT32_MAX ? seconds : DEFAULT_TIMEOUT_SECONDS) * SECOND),
        .seed = (unsigned)getpid() ^ (unsigned)clock_now(),
    };
    return remote;
}

Remote *remote_open(Arena *arena)
{
    const char *url = getenv("KILN_SERVER");
    return url && *url ? remote_new(arena, url) : NULL;
}

void remote_close(Remote *remote)
{
    if (remote)
        http_close(remote->http);
}

bool remote_is_usable(const Remote *remote)
{
    return remote->trouble != TROUBLE_OUTAGE || !remote->falls_back;
}

static bool give_up(Remote *remote, Trouble trouble, const char *reason)
{
    remote->trouble = trouble;
    remote->reason = arena_printf(remote->arena, "%s: %s", remote->url, reason);
    return false;
}

static bool note_outage(Remote *remote, const char *reason)
{
    if (remote->outage_path && remote->falls_back &&
        file_make_directories(path_directory(remote->arena, remote->outage_path)))
        file_write(remote->outage_path, (KilnBytes){0});
    return give_up(remote, TROUBLE_OUTAGE, reason);
}

static bool connect_once(Remote *remote)
{
    if (remote->trouble == TROUBLE_REQUEST)
        remote->trouble = TROUBLE_NONE;
    if (remote->http || remote->trouble)
        return !remote->trouble;
    struct stat marker;
    if (remote->falls_back && remote->outage_path && stat(remote->outage_path, &marker) == 0 &&
        llabs(time(NULL) - marker.st_mtime) < OUTAGE_SECONDS)
        return give_up(remote, TROUBLE_OUTAGE, "it failed a moment ago");
    const char *error = NULL;
    remote->http = http_open(&error);
    return remote->http || give_up(remote, TROUBLE_OUTAGE, error);
}

// Returns true if the trouble is the job's outcome, and false if the caller should compile here.
static bool settle(Remote *remote, Outcome *outcome)
{
    if (remote->trouble == TROUBLE_DENIED || !remote->falls_back) {
        *outcome = outcome_failure(remote->arena, KILN_BAD_REQUEST, remote->reason);
        return true;
    }
    if (!remote->has_warned)
        complain("warning", "%s; compiling locally", remote->reason);
    remote->has_warned = true;
    return false;
}

static HttpCall prepare(Remote *remote, Arena *arena, const char *method, const char *route, KilnBytes body)
{
    HttpCall call = {.method = method,
                     .url = arena_printf(arena, "%s%s", remote->url, route),
                     .body = body,
                     .connect_ms = CONNECT_MS,
                     .total_ms = remote->timeout / MILLISECOND + 1};
    bool is_upload = strcmp(method, "PUT") == 0;
    VEC_PUSH(arena, &call.headers,
             is_upload ? "Content-Type: application/octet-stream" : "Content-Type: application/json");
    if (remote->token)
        VEC_PUSH(arena, &call.headers, arena_printf(arena, "Authorization: Bearer %s", remote->token));
    if (remote->affinity)
        VEC_PUSH(arena, &call.headers, arena_printf(arena, "Kiln-Affinity: %s", remote->affinity));
    return call;
}

static json_t *parse_reply(const HttpCall *call)
{
    return call->reply.length ? json_loadb(call->reply.bytes, call->reply.length, JSON_ALLOW_NUL, NULL)
                              : NULL;
}

static const char *describe_failure(Arena *arena, const HttpCall *call)
{
    if (call->error)
        return call->error;
    json_t *problem = parse_reply(call);
    const char *detail = json_string_value(json_object_get(problem, "detail"));
    const char *text =
        arena_printf(arena, "status %ld%s%s", call->status, detail ? ": " : "", detail ? detail : "");
    json_decref(problem);
    return text;
}

// Waits before another try, unless that would pass the deadline.
static bool pause_for_retry(Exchange *exchange, long retry_after)
{
    Remote *remote = exchange->remote;
    int64_t pause = exchange->pauses < 6 ? (int64_t)FIRST_PAUSE << exchange->pauses : LONGEST_PAUSE;
    pause = pause / 2 + rand_r(&remote->seed) % pause;
    if (retry_after > remote->timeout / SECOND)
        return false;
    pause += retry_after * SECOND;
    if ((remote->falls_back && exchange->pauses >= BUSY_ATTEMPTS) || clock_now() + pause > exchange->deadline)
        return false;
    exchange->pauses++;
    clock_sleep(pause);
    return true;
}

// Decides what follows a call that did not succeed. Returns true to try again.
static bool recover(Exchange *exchange, const HttpCall *call)
{
    Remote *remote = exchange->remote;
    const char *reason = describe_failure(exchange->arena, call);
    long status = call->status;
    remote->has_answered |= status != 0;
    if (status == 401 || status == 403)
        return give_up(remote, TROUBLE_DENIED, reason);
    if (status == 429 || (status == 503 && call->retry_after))
        return pause_for_retry(exchange, call->retry_after) || note_outage(remote, reason);
    if (call->error || status == 200 || (status >= 502 && status <= 504)) {
        bool may_mend = remote->has_answered && !call->timed_out &&
                        (exchange->breaks++ < BROKEN_ATTEMPTS || !remote->falls_back);
        return (may_mend && pause_for_retry(exchange, 0)) || note_outage(remote, reason);
    }
    return give_up(remote, TROUBLE_REQUEST, reason);
}

static bool upload_missing(Exchange *exchange, const HttpCall *refusal)
{
    Remote *remote = exchange->remote;
    if (exchange->uploads++ == UPLOAD_ATTEMPTS)
        return give_up(remote, TROUBLE_REQUEST, "it does not keep the files that were uploaded");
    json_t *problem = parse_reply(refusal), *item;
    size_t i;
    bool goes_on = true;
    json_array_foreach (json_object_get(problem, "missing"), i, item) {
        const char *hex = json_string_value(item);
        const MapValue *known = hex ? bytes_map_find(&exchange->by_digest, hex, strlen(hex)) : NULL;
        if (!known)
            continue;
        const WorkspaceFile *file = known->pointer;
        HttpCall call = prepare(remote, exchange->arena, "PUT",
                                arena_printf(exchange->arena, "/v1/blobs/%s", hex), file->contents);
        http_perform(remote->http, exchange->arena, &call);
        if (call.error || call.status / 100 != 2) {
            goes_on = recover(exchange, &call);
            break;
        }
    }
    json_decref(problem);
    return goes_on;
}

static bool retry(Exchange *exchange, const HttpCall *call)
{
    exchange->remote->has_answered |= call->status != 0;
    return call->status == 409 && !call->error ? upload_missing(exchange, call) : recover(exchange, call);
}

// A file's single compiles share a replica, so that those which preprocess alike share a compile. Batches
// differ by their first defines too, so that one file with many permutations spreads over all replicas.
static Exchange exchange_begin(Remote *remote, Arena *arena, const Request *first, bool is_batch)
{
    Text name = {.arena = arena};
    text_add(&name, first->inputs.items[0]);
    for (uint32_t i = 0; is_batch && i < first->defines.count; i++)
        text_printf(&name, " %s=%s", first->defines.items[i].name, first->defines.items[i].value);
    Digest digest = digest_of(name.bytes, name.length);
    remote->affinity = arena_printf(remote->arena, "%.16s", digest_format(&digest).text);
    return (Exchange){remote, arena, json_object(), .deadline = clock_now() + remote->timeout};
}

static bool exchange_add_file(Exchange *exchange, Workspace *workspace, const char *path)
{
    if (json_object_get(exchange->files, path))
        return true;
    WorkspaceFile *file = workspace_file(workspace, path);
    DigestText hex = digest_format(workspace_digest(file));
    bytes_map_insert(exchange->arena, &exchange->by_digest, hex.text, strlen(hex.text))->pointer = file;
    return json_object_set_new(exchange->files, path, json_pack("{s:s}", "sha256", hex.text)) == 0 ||
           give_up(exchange->remote, TROUBLE_REQUEST, "a path is not UTF-8");
}

static bool can_send(Remote *remote, const Request *request)
{
    return json_can_carry(request) || give_up(remote, TROUBLE_REQUEST, "an argument is not UTF-8");
}

// Takes `object` over, and returns it as text with the files in it.
static KilnBytes exchange_body(Exchange *exchange, json_t *object)
{
    Text body = {.arena = exchange->arena};
    json_object_set(object, "files", exchange->files);
    json_append(&body, object, JSON_COMPACT);
    json_decref(object);
    return (KilnBytes){body.bytes, body.length};
}

static bool accept_outcome(Remote *remote, Arena *arena, const json_t *reply, Outcome *outcome)
{
    const char *build_id = json_string_value(json_object_get(reply, "build_id"));
    if (build_id && strcmp(build_id, kiln_build_id()) != 0)
        return note_outage(remote, "it has another build id than this kiln");
    return (build_id && json_to_outcome(arena, reply, outcome)) ||
           give_up(remote, TROUBLE_REQUEST, "its reply is damaged");
}

static bool exchange_compile(Exchange *exchange, const Request *request, Outcome *outcome)
{
    Remote *remote = exchange->remote;
    HttpCall call = prepare(remote, exchange->arena, "POST", "/v1/compile",
                            exchange_body(exchange, json_from_request(request)));
    do {
        http_perform(remote->http, exchange->arena, &call);
        if (!call.error && (call.status == 200 || call.status == 422)) {
            json_t *reply = parse_reply(&call);
            bool ok = accept_outcome(remote, exchange->arena, reply, outcome);
            json_decref(reply);
            return ok;
        }
    } while (retry(exchange, &call));
    return false;
}

bool remote_compile(Remote *remote, Workspace *workspace, const Request *request, const KilnScanResult *scan,
                    Outcome *outcome)
{
    if (!connect_once(remote))
        return settle(remote, outcome);
    Exchange exchange = exchange_begin(remote, remote->arena, request, false);
    bool ok = can_send(remote, request);
    for (size_t i = 0; i < scan->file_count && ok; i++)
        ok = exchange_add_file(&exchange, workspace, scan->files[i]);
    ok = ok && exchange_compile(&exchange, request, outcome);
    json_decref(exchange.files);
    return ok || settle(remote, outcome);
}

typedef struct Batch {
    Exchange exchange;
    RemoteFinished *finished;
    VEC(RemoteJob *) sent;
    bool is_whole, is_stopped;
} Batch;

static void read_batch_result(Batch *batch, const json_t *line)
{
    Exchange *exchange = &batch->exchange;
    const json_t *index = json_object_get(line, "job");
    size_t position = (size_t)json_integer_value(index);
    // A job that the server failed on is left for the fallback.
    if (!json_is_integer(index) || position >= batch->sent.count || batch->sent.items[position]->is_done ||
        json_integer_value(json_object_get(line, "status")) >= 500)
        return;
    RemoteJob *job = batch->sent.items[position];
    const char *cache = json_string_value(json_object_get(line, "cache"));
    Arena arena = {0};
    Outcome outcome;
    if (accept_outcome(exchange->remote, &arena, line, &outcome)) {
        job->is_done = true;
        batch->is_stopped = !batch->finished(job, &outcome, cache && strcmp(cache, "miss") != 0);
        exchange->deadline = clock_now() + exchange->remote->timeout;
        exchange->pauses = exchange->breaks = exchange->uploads = 0;
    }
    arena_free(&arena);
}

static bool read_batch_line(void *context, const char *text, size_t length)
{
    Batch *batch = context;
    json_t *line = json_loadb(text, length, JSON_ALLOW_NUL, NULL);
    const json_t *summary = json_object_get(line, "summary");
    if (summary)
        batch->is_whole = !json_integer_value(json_object_get(summary, "unfinished"));
    else
        read_batch_result(batch, line);
    json_decref(line);
    return !batch->is_stopped && !batch->exchange.remote->trouble;
}

// Sends the jobs that are not done yet. Returns true if it should be called again.
static bool send_batch(Batch *batch, RemoteJob *jobs, size_t count)
{
    Exchange *exchange = &batch->exchange;
    Remote *remote = exchange->remote;
    json_t *list = json_array();
    batch->sent.count = 0;
    for (RemoteJob *job = jobs; job < jobs + count; job++) {
        if (!job->is_done) {
            VEC_PUSH(exchange->arena, &batch->sent, job);
            json_array_append_new(list, json_from_request(&job->request));
        }
    }
    HttpCall call = prepare(remote, exchange->arena, "POST", "/v1/batch",
                            exchange_body(exchange, json_pack("{s:o}", "jobs", list)));
    if (!batch->sent.count)
        return false;
    call.total_ms = 0;
    call.stall_seconds = remote->timeout / SECOND + 1;
    call.on_line = read_batch_line;
    call.context = batch;
    http_perform(remote->http, exchange->arena, &call);
    return !batch->is_whole && !batch->is_stopped && !remote->trouble && retry(exchange, &call);
}

bool remote_batch(Remote *remote, Workspace *workspace, RemoteJob *jobs, size_t count,
                  RemoteFinished *finished)
{
    Arena arena = {0};
    Batch batch = {exchange_begin(remote, &arena, &jobs->request, true), .finished = finished};
    bool ok = connect_once(remote);
    for (RemoteJob *job = jobs; job < jobs + count; job++) {
        ok = ok && can_send(remote, &job->request);
        VEC_EACH (path, &job->files)
            ok = ok && exchange_add_file(&batch.exchange, workspace, *path);
    }
    while (ok && send_batch(&batch, jobs, count))
        continue;
    for (RemoteJob *job = jobs; job < jobs + count && !batch.is_stopped; job++) {
        Outcome outcome;
        if (!job->is_done && !remote->trouble)
            give_up(remote, TROUBLE_REQUEST, "it failed on a job");
        if (!job->is_done && settle(remote, &outcome)) {
            job->is_done = true;
            batch.is_stopped = !finished(job, &outcome, false);
        }
    }
    json_decref(batch.exchange.files);
    arena_free(&arena);
    return !batch.is_stopped;
}

json_t *remote_get(Arena *arena, const char *route)
{
    Remote *remote = remote_open(arena);
    if (!remote)
        remote = remote_new(arena, "http://127.0.0.1:7433");
    remote->falls_back = false;
    json_t *reply = NULL;
    if (connect_once(remote)) {
        HttpCall call = prepare(remote, arena, "GET", route, (KilnBytes){0});
        http_perform(remote->http, arena, &call);
        reply = call.status == 200 ? parse_reply(&call) : NULL;
        if (!reply)
            give_up(remote, TROUBLE_REQUEST, describe_failure(arena, &call));
    }
    if (!reply)
        complain("error", "%s", remote->reason);
    remote_close(remote);
    return reply;
}
