// Sees a ticket through a worker: scan, look for a result by the token key, and finish only if there is none.

#include "daemon/worker/pool.h"

#include "api/clock.h"
#include "daemon/worker/process.h"

#include <semaphore.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>

// A single compile that has waited this long is refused, since its client would soon give up.
enum { LONGEST_WAIT = 20 * SECOND };

typedef struct Station {
    Pool *pool;
    pthread_t thread;
    Worker worker;
    const char *start_error;
} Station;

struct Pool {
    Service *service;
    sem_t started;
    size_t count;
    Station stations[];
};

// One ticket's time at a station.
typedef struct Visit {
    Service *service;
    Worker *worker;
    Ticket *ticket;
    Arena arena;
    int64_t began;
    bool has_spoken; // the worker was alive when the job came
    KilnBytes token_key;
    Strings files, paths; // those read; and those, then the ones not found
    size_t scan_diagnostics;
    Answer answer;
} Visit;

static bool is_unwanted(void *context)
{
    Visit *visit = context;
    return scheduler_is_unwanted(visit->service->scheduler, visit->ticket);
}

// A worker that talks nonsense is as good as dead.
static bool believe(Visit *visit, bool makes_sense)
{
    if (!makes_sense && !visit->worker->fault)
        visit->worker->fault = WORKER_DIED;
    return !visit->worker->fault;
}

static void serve_read(Visit *visit, const char *path)
{
    const Sources *sources = visit->ticket->order.sources;
    const Source *source = path ? sources_find(sources, path) : NULL;
    Arena arena = {0};
    KilnBytes contents = {0};
    bool found = source && sources_load(sources, source, &arena, &contents);
    if (source && !found) {
        Problem *problem = &visit->answer.problem;
        problem->status = 409;
        problem->detail = "a file named by digest is no longer here: upload those in 'missing'";
        VEC_PUSH(&visit->arena, &problem->missing,
                 arena_printf(&visit->arena, "%s", digest_format(&source->digest).text));
    }
    worker_send(visit->worker,
                found    ? FRAME_FILE
                : source ? FRAME_LOST
                         : FRAME_NO_FILE,
                found ? contents : (KilnBytes){0});
    arena_free(&arena);
}

static bool scan(Visit *visit)
{
    Text job = {.arena = &visit->arena};
    wire_put_request(&job, &visit->ticket->order.request);
    wire_put_digest(&job, &visit->ticket->order.sources->digest);
    worker_send(visit->worker, FRAME_JOB, text_bytes(&job));
    FrameKind kind = FRAME_READ;
    WireReader frame = {0};
    while (worker_receive(visit->worker, &visit->arena, &kind, &frame) && kind == FRAME_READ) {
        visit->has_spoken = true;
        serve_read(visit, wire_get_string(&frame));
    }
    if (!believe(visit, kind == FRAME_SCANNED))
        return false;
    visit->has_spoken = true;
    visit->token_key = wire_get_bytes(&frame);
    visit->paths = visit->files = wire_get_strings(&frame);
    Strings missing = wire_get_strings(&frame);
    VEC_EACH (path, &missing)
        VEC_PUSH(&visit->arena, &visit->paths, *path);
    visit->scan_diagnostics = wire_get_number(&frame);
    return believe(visit,
                   !frame.failed && (visit->token_key.size == 0 || visit->token_key.size == sizeof(Digest)));
}

static bool ask(Visit *visit, FrameKind question, KilnBytes payload, FrameKind expected, WireReader *reply)
{
    FrameKind kind;
    return worker_send(visit->worker, question, payload) &&
           worker_receive(visit->worker, &visit->arena, &kind, reply) && believe(visit, kind == expected);
}

static bool reuse_result(Visit *visit)
{
    Diagnostics *diagnostics = &visit->answer.outcome.diagnostics;
    if (!diagnostics->count && !visit->scan_diagnostics)
        return worker_send(visit->worker, FRAME_DROP, (KilnBytes){0});
    Text order = {.arena = &visit->arena};
    wire_put_diagnostics(&order, diagnostics->items, diagnostics->count);
    WireReader reply;
    if (!ask(visit, FRAME_PLACE, text_bytes(&order), FRAME_PLACED, &reply))
        return false;
    *diagnostics = wire_get_diagnostics(&reply);
    return believe(visit, !reply.failed);
}

// A diagnostic with a place but no token cannot move to another request's sources.
static bool can_share(const Visit *visit)
{
    const Diagnostics *diagnostics = &visit->answer.outcome.diagnostics;
    for (size_t i = visit->scan_diagnostics; i < diagnostics->count; i++)
        if (diagnostics->items[i].file && !diagnostics->items[i].token)
            return false;
    return true;
}

// Returns true if the result may be kept.
static bool make_result(Visit *visit)
{
    Answer *answer = &visit->answer;
    Metrics *metrics = &visit->service->metrics;
    WireReader reply;
    metrics->compiles++;
    bool done = ask(visit, FRAME_FINISH, (KilnBytes){0}, FRAME_DONE, &reply);
    answer->use = CACHE_MISS;
    answer->cost = (uint64_t)(clock_now() - visit->began);
    metrics->compile_time += answer->cost;
    if (!done)
        return false;
    answer->outcome = wire_get_outcome(&reply);
    answer->output_digest = digest_of(answer->outcome.output.data, answer->outcome.output.size);
    if (!believe(visit, !reply.failed) || answer->outcome.status > KILN_FAILED ||
        answer->outcome.diagnostics.count < visit->scan_diagnostics)
        return false;
    if (!can_share(visit))
        answer->result_key = results_result_key(&visit->ticket->order, &answer->view_key);
    return true;
}

static void conclude(Visit *visit)
{
    Service *service = visit->service;
    const Order *order = &visit->ticket->order;
    Answer *answer = &visit->answer;
    answer->view_key = results_view_key(order, &visit->paths, &visit->arena);
    answer->result_key =
        results_result_key(order, visit->token_key.size ? visit->token_key.data : &answer->view_key);

    int64_t paused = clock_now();
    Claim claim = {.key = answer->result_key};
    answer->use = scheduler_claim(service->scheduler, &claim) ? CACHE_JOINED : CACHE_HIT;
    bool is_known = results_find_result(&service->results, &visit->arena, answer);
    // The wait for another worker or for the shared store is not this compile's time.
    paused = clock_now() - paused;
    visit->worker->deadline += paused;
    visit->began += paused;

    bool keeps = is_known ? reuse_result(visit) : make_result(visit);
    answer->outcome.dependencies = visit->files;
    if (keeps)
        results_store(&service->results, order, &visit->paths, answer, !is_known, visit->scan_diagnostics);
    scheduler_release(service->scheduler, &claim);
}

static void attempt(Visit *visit)
{
    Worker *worker = visit->worker;
    const Config *config = visit->service->config;
    const char *problem = worker->pid ? NULL : worker_start(worker, config->worker_memory);
    if (problem) {
        visit->answer.problem = (Problem){503, problem, {0}};
        LOG(visit->service->log, LOG_ERROR, "worker_error", LOG_TEXT("detail", problem));
        worker->fault = WORKER_SOUND;
        return;
    }
    visit->began = clock_now();
    worker->deadline = visit->began + config->compile_timeout;
    worker->is_unwanted = is_unwanted;
    worker->context = visit;
    if (!scan(visit))
        return;
    if (visit->answer.problem.status)
        worker_send(worker, FRAME_DROP, (KilnBytes){0});
    else
        conclude(visit);
}

static void cancel(Visit *visit)
{
    visit->service->metrics.cancelled++;
    visit->answer.problem = (Problem){503, "the compile was cancelled, because its client had left", {0}};
}

static void report_fault(Visit *visit)
{
    Service *service = visit->service;
    WorkerFault fault = visit->worker->fault;
    int status = worker_stop(visit->worker);
    const char *detail;
    visit->answer = (Answer){.view_key = visit->ticket->order.request_key};
    if (fault == WORKER_UNWANTED) {
        cancel(visit);
        return;
    }
    if (fault == WORKER_LATE) {
        service->metrics.timeouts++;
        detail = arena_printf(&visit->arena,
                              "the compile ran past the time limit of %g seconds (--compile-timeout)",
                              (double)service->config->compile_timeout / SECOND);
        visit->answer.outcome = outcome_failure(&visit->arena, KILN_FAILED, detail);
    } else {
        service->metrics.crashes++;
        detail = arena_printf(&visit->arena, "internal compiler error: the worker crashed (%s)",
                              WIFSIGNALED(status) ? strsignal(WTERMSIG(status)) : "it exited");
        visit->answer.problem = (Problem){500, detail, {0}};
    }
    LOG(service->log, fault == WORKER_LATE ? LOG_WARNING : LOG_ERROR, "worker_replaced",
        LOG_TEXT("request_id", visit->ticket->request_id),
        LOG_TEXT("input", visit->ticket->order.request.inputs.items[0]), LOG_TEXT("detail", detail));
}

// The compiler's own verdict that the request or Kiln is at fault is no answer about the shader.
static void blame(Visit *visit)
{
    const Outcome *outcome = &visit->answer.outcome;
    if (outcome->status != KILN_BAD_REQUEST && outcome->status != KILN_INTERNAL_ERROR)
        return;
    const char *detail =
        outcome->diagnostics.count ? VEC_LAST(&outcome->diagnostics).message : "the compiler failed";
    visit->answer.problem = (Problem){outcome->status == KILN_BAD_REQUEST ? 400 : 500, detail, {0}};
    if (outcome->status == KILN_INTERNAL_ERROR)
        LOG(visit->service->log, LOG_ERROR, "internal_error",
            LOG_TEXT("request_id", visit->ticket->request_id), LOG_TEXT("detail", detail));
}

static void run_visit(Visit *visit)
{
    const Ticket *ticket = visit->ticket;
    if (is_unwanted(visit)) {
        cancel(visit);
    } else if (visit->service->phase == PHASE_HALTING) {
        visit->answer.problem = (Problem){503, "kilnd is stopping", {0}};
    } else if (!ticket->is_batch && clock_now() - ticket->queued_at > LONGEST_WAIT) {
        visit->answer.problem = (Problem){503, "no worker was free for 20 seconds", {0}};
    } else {
        attempt(visit);
        if (visit->worker->fault == WORKER_DIED && !visit->has_spoken) { // it died while idle
            worker_stop(visit->worker);
            attempt(visit);
        }
        if (visit->worker->fault)
            report_fault(visit);
        blame(visit);
    }
}

static void *run_station(void *context)
{
    Station *station = context;
    Service *service = station->pool->service;
    station->start_error = worker_start(&station->worker, service->config->worker_memory);
    sem_post(&station->pool->started);
    for (Ticket *ticket; (ticket = scheduler_take(service->scheduler));) {
        Visit visit = {.service = service, .worker = &station->worker, .ticket = ticket};
        run_visit(&visit);
        scheduler_finish(service->scheduler, ticket, &visit.answer);
        arena_free(&visit.arena);
        if (!station->worker.pid)
            worker_start(&station->worker, service->config->worker_memory);
    }
    worker_stop(&station->worker);
    return NULL;
}

Pool *pool_start(Service *service, const char **error)
{
    Pool *pool = calloc(1, sizeof *pool + service->config->workers * sizeof(Station));
    *error = pool ? NULL : "out of memory";
    if (!pool)
        return NULL;
    pool->service = service;
    sem_init(&pool->started, 0, 0);
    while (pool->count < service->config->workers && !*error) {
        Station *station = &pool->stations[pool->count];
        station->pool = pool;
        *error = "cannot start a thread";
        if (pthread_create(&station->thread, NULL, run_station, station) == 0) {
            pool->count++;
            sem_wait(&pool->started);
            *error = station->start_error;
        }
    }
    if (!*error)
        return pool;
    pool_stop(pool);
    return NULL;
}

void pool_stop(Pool *pool)
{
    if (!pool)
        return;
    scheduler_stop(pool->service->scheduler);
    for (size_t i = 0; i < pool->count; i++)
        pthread_join(pool->stations[i].thread, NULL);
    free(pool);
}
