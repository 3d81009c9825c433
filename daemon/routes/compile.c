// POST /v1/compile, with a JSON request or a bare source file.

#include "daemon/routes/routes.h"

#include "daemon/wire.h"

#include <stdlib.h>
#include <string.h>

enum { READY_REQUEST_BYTES = 1 << 20 };

// What a hit needs besides its body, which follows it in Service.replies.
typedef struct ReadyReply {
    uint64_t cost;
    unsigned status;
    bool is_json;
    CacheKey entries[ANSWER_ENTRIES];
} ReadyReply;

typedef struct Compilation {
    Exchange *exchange;
    Sources sources;
    JsonJob job;
    Ticket ticket;
} Compilation;

const char *cache_use_name(CacheUse use)
{
    return use == CACHE_HIT ? "hit" : use == CACHE_JOINED ? "joined" : "miss";
}

void answer_append_json(Text *text, json_t *reply, const Answer *answer, KilnTarget target, bool omits_output)
{
    DigestText key = digest_format(&answer->view_key);
    json_object_update_new(reply, json_pack("{s:b, s:s, s:s, s:s}", "ok", false, "key", key.text, "build_id",
                                            kiln_build_id(), "cache", cache_use_name(answer->use)));
    json_put_outcome(reply, &answer->outcome, &answer->output_digest);
    if (omits_output)
        json_append(text, reply, JSON_COMPACT);
    else
        json_append_with_output(text, reply, answer->outcome.output, target_is_text(target));
    json_decref(reply);
}

static const char *content_type(const ReadyReply *ready)
{
    return ready->is_json ? "application/json" : "application/octet-stream";
}

static void release_ready(void *held)
{
    memory_release(held);
}

bool route_compile_ready(Exchange *exchange)
{
    Service *service = exchange->service;
    KilnBytes raw = {exchange->received, exchange->size};
    MemoryValue *held = raw.size <= READY_REQUEST_BYTES ? memory_hold(service->replies, raw) : NULL;
    if (!held)
        return false;
    const ReadyReply *ready = held->bytes.data;
    struct MHD_Response *response = MHD_create_response_from_buffer_with_free_callback_cls(
        held->bytes.size - sizeof *ready, (void *)(ready + 1), release_ready, held);
    if (!response) {
        memory_release(held);
        return false;
    }
    cache_note_use(service->results.cache, held, ready->entries, ANSWER_ENTRIES);
    metrics_count_answer(&service->metrics, CACHE_HIT, ready->cost);
    exchange->cache = cache_use_name(CACHE_HIT);
    reply_with(exchange, ready->status, content_type(ready), response);
    return true;
}

static void reply_answer(Ticket *ticket, const Answer *answer)
{
    const Compilation *compilation = ticket->context;
    Exchange *exchange = compilation->exchange;
    if (answer->problem.status) {
        reply_problem(exchange, answer->problem);
        return;
    }
    bool ok = answer->outcome.status == KILN_OK;
    ReadyReply ready = {answer->cost, ok ? 200 : 422, .is_json = !ok || !exchange_wants_bytes(exchange)};
    results_list_entries(&ticket->order, answer, ready.entries);
    Text text = {.arena = &exchange->arena};
    text_append(&text, &ready, sizeof ready);
    if (ready.is_json) {
        answer_append_json(&text, json_object(), answer, ticket->order.request.target,
                           compilation->job.omits_output);
        text_add_char(&text, '\n');
    } else {
        text_append(&text, answer->outcome.output.data, answer->outcome.output.size);
    }
    // A reply without its output promises a blob, which may be evicted; so it is checked each time.
    if (answer->use == CACHE_HIT && !compilation->job.omits_output && exchange->size <= READY_REQUEST_BYTES)
        memory_put(exchange->service->replies, (KilnBytes){exchange->received, exchange->size},
                   text_bytes(&text));
    metrics_count_answer(&exchange->service->metrics, answer->use, answer->cost);
    exchange->cache = cache_use_name(answer->use);
    reply_bytes(exchange, ready.status, content_type(&ready),
                (KilnBytes){text.bytes + sizeof ready, text.length - sizeof ready});
}

// The query of a bare file, on its way to the JSON request that it stands for.
typedef struct Query {
    Arena *arena;
    json_t *request;
    const char *problem;
} Query;

static json_t *member(json_t *object, const char *name, json_t *(*make)(void))
{
    if (!json_object_get(object, name))
        json_object_set_new(object, name, make());
    return json_object_get(object, name);
}

static void add_query_option(Query *query, const char *name, const char *value)
{
    const KilnOption *option = kiln_option_find(name);
    KilnOptionKind kind = option ? option->kind : KILN_OPTION_FLAG;
    json_t *options = member(query->request, "options", json_object);
    if (!option && strcmp(name, "inline") != 0) {
        query->problem = arena_printf(query->arena, "unknown query parameter '%s'", name);
    } else if (kind == KILN_OPTION_LIST) {
        json_array_append_new(member(options, name, json_array), json_from_text(value));
    } else {
        bool is_literal = kind == KILN_OPTION_FLAG || kind == KILN_OPTION_NUMBER;
        json_t *literal = is_literal ? json_loads(*value ? value : "true", JSON_DECODE_ANY, NULL) : NULL;
        json_object_set_new(options, name, literal ? literal : json_from_text(value));
    }
}

// `entry` begins an entry point, and `stage` completes the latest, or else one named main.
static void add_query_entry(Query *query, bool is_stage, const char *value)
{
    json_t *entries = member(query->request, "entry_points", json_array);
    if (!is_stage || !json_array_size(entries))
        json_array_append_new(entries, json_pack("{s:s}", "name", "main"));
    json_object_set_new(json_array_get(entries, json_array_size(entries) - 1), is_stage ? "stage" : "name",
                        json_from_text(value));
}

static enum MHD_Result add_query_argument(void *context, enum MHD_ValueKind kind, const char *name,
                                          const char *value)
{
    (void)kind;
    Query *query = context;
    value = value ? value : "";
    if (strcmp(name, "input") == 0 || strcmp(name, "target") == 0 || strcmp(name, "language") == 0) {
        json_object_set_new(query->request, name, json_from_text(value));
    } else if (strcmp(name, "entry") == 0 || strcmp(name, "stage") == 0) {
        add_query_entry(query, *name == 's', value);
    } else if (strcmp(name, "define") == 0) {
        size_t length = strcspn(value, "=");
        if (json_object_setn_new(member(query->request, "defines", json_object), value, length,
                                 json_from_text(value[length] ? value + length + 1 : "1")) != 0)
            query->problem = "a 'define' is not UTF-8";
    } else {
        add_query_option(query, name, value);
    }
    return MHD_YES;
}

static Problem read_job(Compilation *compilation, json_t *object)
{
    KilnFiles files = sources_as_files(&compilation->sources);
    const char *problem =
        json_to_job(&compilation->exchange->arena, object, "files", &files, &compilation->job);
    return (Problem){problem ? 400 : 0, problem, {0}};
}

static Problem read_bare_request(Compilation *compilation)
{
    Exchange *exchange = compilation->exchange;
    Query query = {&exchange->arena, json_object(), NULL};
    MHD_get_connection_values(exchange->connection, MHD_GET_ARGUMENT_KIND, add_query_argument, &query);
    Problem problem =
        query.problem ? (Problem){400, query.problem, {0}} : read_job(compilation, query.request);
    json_decref(query.request);
    if (problem.status)
        return problem;
    return sources_read_bare(&compilation->sources, compilation->job.request.inputs.items[0],
                             exchange_body(exchange));
}

static Problem read_json_request(Compilation *compilation)
{
    Problem problem;
    json_t *object = exchange_parse_body(compilation->exchange, &problem);
    if (!object)
        return problem;
    problem = sources_read_json(&compilation->sources, json_object_get(object, "files"));
    if (!problem.status)
        problem = read_job(compilation, object);
    json_decref(object);
    return problem;
}

static bool is_abandoned(Ticket *ticket)
{
    return exchange_is_abandoned(((Compilation *)ticket->context)->exchange);
}

void route_compile(Exchange *exchange)
{
    Service *service = exchange->service;
    Arena *arena = &exchange->arena;
    Compilation *compilation = ARENA_NEW(arena, Compilation);
    compilation->exchange = exchange;
    compilation->sources = (Sources){.arena = arena, .cache = service->results.cache};
    bool is_bare = MHD_get_connection_values(exchange->connection, MHD_GET_ARGUMENT_KIND, NULL, NULL) > 0;
    Problem problem = is_bare ? read_bare_request(compilation) : read_json_request(compilation);

    Ticket *ticket = &compilation->ticket;
    *ticket = (Ticket){.order = {.request = compilation->job.request, .sources = &compilation->sources},
                       .client = exchange->client,
                       .request_id = exchange->id,
                       .is_abandoned = is_abandoned,
                       .finish = reply_answer,
                       .context = compilation};
    if (!problem.status && (problem.detail = order_check(&ticket->order)))
        problem.status = 400;
    if (problem.status) {
        reply_problem(exchange, problem);
        return;
    }
    order_make_keys(&ticket->order, arena);
    Answer answer;
    if (results_find(&service->results, &ticket->order, arena, &answer))
        reply_answer(ticket, &answer);
    else if (!scheduler_submit(service->scheduler, ticket))
        reply_refusal(exchange, 429, "the queue of compiles is full (--queue-size)");
}
