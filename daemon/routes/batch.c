// POST /v1/batch. A batch is expanded only as fast as workers and its client keep up, so its memory does not
// grow with its size: a pump starts a few compiles, their ends and the client's reads start the pump again.

#include "daemon/routes/permutations.h"
#include "daemon/routes/routes.h"

#include "api/clock.h"
#include "daemon/wire.h"

#include <stdlib.h>
#include <string.h>

enum {
    BATCH_LIMIT = 128,
    UNREAD_BYTES = 1 << 20,
    PUMP_TURN = 32, // compiles that a pump starts before it lets other errands run
    BLOCK_SIZE = 32 << 10,
};

typedef struct Line {
    STAILQ_ENTRY(Line) link;
    size_t size, sent;
    char bytes[];
} Line;

typedef struct Batch {
    Service *service;
    Arena arena;
    BatchPlan plan;
    Ticket pattern; // what all its tickets share
    Errand pump;
    size_t window;
    int64_t began;
    size_t job, permutation; // the next to start; only the pump uses these

    pthread_mutex_t lock; // guards the rest
    Exchange *exchange;   // NULL once the client has gone
    STAILQ_HEAD(, Line) lines;
    size_t unread, started, running;
    size_t succeeded, failed, faults, uses[CACHE_HIT + 1];
    bool is_pumping, is_waiting, is_cut, has_summary;
} Batch;

typedef struct Item {
    Ticket ticket;
    Arena arena;
    Batch *batch;
    size_t job;
} Item;

static void batch_free(Batch *batch)
{
    for (Line *line = STAILQ_FIRST(&batch->lines), *next; line; line = next) {
        next = STAILQ_NEXT(line, link);
        free(line);
    }
    batch->service->batches--;
    arena_free(&batch->arena);
    free(batch);
}

// NULL if memory is short.
static Line *make_line(const Text *text)
{
    Line *line = malloc(sizeof *line + text->length + 1);
    if (line) {
        *line = (Line){.size = text->length + 1};
        memcpy(line->bytes, text->bytes, text->length);
        line->bytes[text->length] = '\n';
    }
    return line;
}

// The functions from here to `settle` run under the lock.
static void add_line(Batch *batch, Line *line)
{
    if (line) {
        STAILQ_INSERT_TAIL(&batch->lines, line, link);
        batch->unread += line->size;
    }
    if (batch->is_waiting && batch->exchange)
        MHD_resume_connection(batch->exchange->connection);
    batch->is_waiting = false;
}

static bool has_more(const Batch *batch)
{
    return batch->started < batch->plan.count && batch->exchange && !batch->is_cut &&
           batch->service->phase != PHASE_HALTING;
}

static bool can_start(const Batch *batch)
{
    return has_more(batch) && batch->running < batch->window && batch->unread < UNREAD_BYTES;
}

static void add_summary(Batch *batch)
{
    size_t unfinished = batch->plan.count - batch->succeeded - batch->failed - batch->faults;
    batch->has_summary = true;
    json_t *summary = json_pack(
        "{s:{s:i, s:i, s:i, s:i, s:i, s:i, s:i, s:f}}", "summary", "total", (int)batch->plan.count, "ok",
        (int)batch->succeeded, "failed", (int)(batch->failed + batch->faults), "unfinished", (int)unfinished,
        "hits", (int)batch->uses[CACHE_HIT], "joined", (int)batch->uses[CACHE_JOINED], "misses",
        (int)batch->uses[CACHE_MISS], "seconds", (double)(clock_now() - batch->began) / SECOND);
    Text text = {.arena = &(Arena){0}};
    json_append(&text, summary, JSON_COMPACT);
    json_decref(summary);
    add_line(batch, make_line(&text));
    arena_free(text.arena);
}

// After any change: starts the pump, ends the stream or frees the batch, as is due, and unlocks.
static void settle(Batch *batch)
{
    bool is_idle = !batch->is_pumping && !batch->running, is_over = is_idle && !batch->exchange;
    if (!batch->is_pumping && can_start(batch)) {
        batch->is_pumping = true;
        errands_post(batch->service->errands, &batch->pump);
    } else if (is_idle && batch->exchange && !has_more(batch) && !batch->has_summary) {
        add_summary(batch);
    }
    pthread_mutex_unlock(&batch->lock);
    if (is_over)
        batch_free(batch);
}

static Line *describe_item(Item *item, const Answer *answer, unsigned status)
{
    const Request *request = &item->ticket.order.request;
    Answer shown = *answer;
    if (answer->problem.status) {
        shown = (Answer){.view_key = item->ticket.order.request_key};
        shown.outcome = outcome_failure(&item->arena, status == 500 ? KILN_INTERNAL_ERROR : KILN_BAD_REQUEST,
                                        answer->problem.detail);
    }
    json_t *defines = json_object();
    for (uint32_t i = 0; i < request->defines.count; i++)
        json_object_set_new(defines, request->defines.items[i].name,
                            json_from_text(request->defines.items[i].value));
    json_t *line =
        json_pack("{s:i, s:o, s:i}", "job", (int)item->job, "defines", defines, "status", (int)status);
    Text text = {.arena = &item->arena};
    answer_append_json(&text, line, &shown, request->target,
                       item->batch->plan.jobs.items[item->job].omits_output);
    return make_line(&text);
}

// A compile that is worth sending again (409, 503) gets no line: the batch stops, and its summary says so.
static void finish_item(Ticket *ticket, const Answer *answer)
{
    Item *item = ticket->context;
    Batch *batch = item->batch;
    unsigned status = answer->problem.status              ? answer->problem.status
                      : answer->outcome.status == KILN_OK ? 200
                                                          : 422;
    bool cuts = status == 409 || status == 503;
    Line *line = cuts ? NULL : describe_item(item, answer, status);
    if (!answer->problem.status)
        metrics_count_answer(&batch->service->metrics, answer->use, answer->cost);

    pthread_mutex_lock(&batch->lock);
    batch->running--;
    batch->is_cut |= !line;
    if (line) {
        ++*(status == 200 ? &batch->succeeded : status == 422 ? &batch->failed : &batch->faults);
        batch->uses[answer->use] += !answer->problem.status;
        add_line(batch, line);
    }
    arena_free(&item->arena);
    free(item);
    settle(batch);
}

static bool is_abandoned(Ticket *ticket)
{
    Batch *batch = ((Item *)ticket->context)->batch;
    pthread_mutex_lock(&batch->lock);
    bool is_gone = !batch->exchange || exchange_is_abandoned(batch->exchange);
    pthread_mutex_unlock(&batch->lock);
    return is_gone;
}

static void start_item(Batch *batch, Item *item)
{
    const BatchJob *job = &batch->plan.jobs.items[batch->job];
    *item = (Item){.ticket = batch->pattern, .batch = batch, .job = batch->job};
    item->ticket.context = item;
    item->ticket.order = batch_job_permutation(job, batch->permutation, &item->arena);
    if (++batch->permutation == job->count) {
        batch->job++;
        batch->permutation = 0;
    }
    Answer answer;
    if (results_find(&batch->service->results, &item->ticket.order, &item->arena, &answer))
        finish_item(&item->ticket, &answer);
    else if (!scheduler_submit(batch->service->scheduler, &item->ticket))
        finish_item(&item->ticket, &(Answer){.problem.status = 503});
}

static void pump(void *context)
{
    Batch *batch = context;
    pthread_mutex_lock(&batch->lock);
    for (int turn = 0; turn < PUMP_TURN && can_start(batch); turn++) {
        Item *item = malloc(sizeof *item);
        batch->is_cut |= !item;
        if (!item)
            break;
        batch->started++;
        batch->running++;
        pthread_mutex_unlock(&batch->lock);
        start_item(batch, item);
        pthread_mutex_lock(&batch->lock);
    }
    batch->is_pumping = false;
    settle(batch);
}

static size_t take_lines(Batch *batch, char *buffer, size_t capacity)
{
    size_t size = 0;
    for (Line *line; size < capacity && (line = STAILQ_FIRST(&batch->lines));) {
        size_t share = line->size - line->sent < capacity - size ? line->size - line->sent : capacity - size;
        memcpy(buffer + size, line->bytes + line->sent, share);
        size += share;
        line->sent += share;
        if (line->sent == line->size) {
            STAILQ_REMOVE_HEAD(&batch->lines, link);
            free(line);
        }
    }
    batch->unread -= size;
    return size;
}

static ssize_t read_stream(void *context, uint64_t position, char *buffer, size_t capacity)
{
    (void)position;
    Batch *batch = context;
    pthread_mutex_lock(&batch->lock);
    ssize_t size = (ssize_t)take_lines(batch, buffer, capacity);
    if (!size && batch->has_summary) {
        size = MHD_CONTENT_READER_END_OF_STREAM;
    } else if (!size && !batch->is_waiting) {
        MHD_suspend_connection(batch->exchange->connection);
        batch->is_waiting = true;
    }
    settle(batch);
    return size;
}

static void close_stream(void *context)
{
    Batch *batch = context;
    pthread_mutex_lock(&batch->lock);
    batch->exchange = NULL;
    settle(batch);
}

static Problem read_batch(Batch *batch, Exchange *exchange)
{
    if (++batch->service->batches > BATCH_LIMIT)
        return (Problem){429, "the limit of 128 batches at once is reached", {0}};
    Problem problem;
    json_t *object = exchange_parse_body(exchange, &problem);
    if (object)
        problem = batch_plan_read(&batch->plan, object);
    json_decref(object);
    return problem;
}

// The pump first runs when the client first reads.
void route_batch(Exchange *exchange)
{
    Service *service = exchange->service;
    Batch *batch = malloc(sizeof *batch);
    if (!batch) {
        reply_refusal(exchange, 503, "out of memory");
        return;
    }
    *batch = (Batch){
        .service = service,
        .plan.sources = {.arena = &batch->arena, .cache = service->results.cache},
        .pattern = {.client = exchange->client,
                    .is_batch = true,
                    .is_abandoned = is_abandoned,
                    .finish = finish_item},
        .pump = {.run = pump, .context = batch},
        .window = 2 * service->config->workers + 2,
        .began = exchange->began,
        .lock = PTHREAD_MUTEX_INITIALIZER,
        .exchange = exchange,
    };
    STAILQ_INIT(&batch->lines);
    batch->pattern.request_id = arena_printf(&batch->arena, "%s", exchange->id);
    exchange->closed = close_stream;
    exchange->context = batch;
    Problem problem = read_batch(batch, exchange);
    if (problem.status)
        reply_problem(exchange, problem);
    else
        reply_with(exchange, 200, "application/x-ndjson",
                   MHD_create_response_from_callback(MHD_SIZE_UNKNOWN, BLOCK_SIZE, read_stream, batch, NULL));
}
