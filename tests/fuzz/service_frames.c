// Reads any bytes as the frames between kilnd and a worker, from both sides.
//
// For kilnd's side, the real pool, scheduler and cache serve two requests, and the worker is a socket that
// already holds all that it will say. Each frame of that is a byte for the kind, one for the size, and the
// rest.

#include "api/clock.h"
#include "api/file.h"
#include "api/json.h"
#include "daemon/worker/pool.h"
#include "daemon/worker/process.h"
#include "tests/unit/support/compile.h"

#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

#define SOURCE "RWStructuredBuffer<int> output;\nvoid main() { output[0] = 1; }\n"

static KilnBytes script;
static int far_end;

static Text expand_script(Arena *arena)
{
    Text frames = {.arena = arena};
    const uint8_t *bytes = script.data;
    for (size_t at = 0; at + 2 <= script.size; at += 2U + bytes[at + 1]) {
        FrameHeader header = {bytes[at], bytes[at + 1] < UINT8_MAX ? bytes[at + 1] : UINT32_MAX};
        size_t left = script.size - at - 2;
        text_append(&frames, &header, sizeof header);
        text_append(&frames, bytes + at + 2, bytes[at + 1] < left ? bytes[at + 1] : left);
    }
    return frames;
}

// The linker's --wrap sends the pool's calls to these two. A replacement worker says nothing.
const char *__wrap_worker_start(Worker *worker, size_t memory_limit)
{
    (void)memory_limit;
    Arena arena = {0};
    Text frames = expand_script(&arena);
    int ends[2];
    if (socketpair(AF_UNIX, SOCK_STREAM, 0, ends) != 0 ||
        !file_write_descriptor(ends[1], text_bytes(&frames)))
        abort();
    shutdown(far_end = ends[1], SHUT_WR);
    script.size = 0;
    *worker = (Worker){.pid = 1, .socket = ends[0]};
    arena_free(&arena);
    return NULL;
}

int __wrap_worker_stop(Worker *worker)
{
    if (worker->pid) {
        close(worker->socket);
        close(far_end);
    }
    worker->pid = 0;
    return 0;
}

void log_write(Log *log, LogLevel level, const char *event, const LogField *fields, size_t count)
{
    (void)log, (void)level, (void)event, (void)fields, (void)count;
}

static void ignore_trouble(void *context, const char *event, const char *detail)
{
    (void)context, (void)event, (void)detail;
}

static bool is_abandoned(Ticket *ticket)
{
    (void)ticket;
    return false;
}

// Whatever a worker says, the reply is JSON that a client can read.
static void check_answer(Ticket *ticket, const Answer *answer)
{
    if (answer->problem.status)
        return;
    Arena arena = {0};
    Outcome outcome;
    json_t *reply = json_object();
    json_put_outcome(reply, &answer->outcome, &answer->output_digest);
    Text text = {.arena = &arena};
    json_append_with_output(&text, reply, answer->outcome.output,
                            target_is_text(ticket->order.request.target));
    json_decref(reply);
    reply = json_loadb(text.bytes, text.length, JSON_ALLOW_NUL, NULL);
    if (!json_to_outcome(&arena, reply, &outcome))
        abort();
    json_decref(reply);
    arena_free(&arena);
}

static Ticket *make_ticket(Service *service, Arena *arena, const char *text)
{
    Sources *sources = ARENA_NEW(arena, Sources);
    Ticket *ticket = ARENA_NEW(arena, Ticket);
    *sources = (Sources){.arena = arena, .cache = service->results.cache};
    *ticket = (Ticket){.order = {.request = {.arena = arena}, .sources = sources},
                       .is_batch = true,
                       .is_abandoned = is_abandoned,
                       .finish = check_answer};
    VEC_PUSH(arena, &ticket->order.request.inputs, "a.slang");
    if (sources_read_bare(sources, "a.slang", (KilnBytes){text, strlen(text)}).status ||
        order_check(&ticket->order))
        abort();
    order_make_keys(&ticket->order, arena);
    return ticket;
}

static void hear_as_daemon(Arena *arena, KilnBytes bytes)
{
    Service service = {.config = &(Config){.workers = 1, .compile_timeout = SECOND / 10},
                       .results.cache = cache_open("/dev/null", 1 << 20, (CacheLog){ignore_trouble, NULL}),
                       .scheduler = scheduler_new(2)};
    Ticket *tickets[] = {make_ticket(&service, arena, SOURCE), make_ticket(&service, arena, "\n" SOURCE)};
    for (size_t i = 0; i < COUNT_OF(tickets); i++)
        scheduler_submit(service.scheduler, tickets[i]);
    script = bytes;
    pool_stop(pool_start(&service, &(const char *){NULL}));
    for (size_t i = 0; i < COUNT_OF(tickets); i++) {
        Answer answer;
        if (results_find(&service.results, &tickets[i]->order, arena, &answer))
            check_answer(tickets[i], &answer);
    }
    scheduler_free(service.scheduler);
    cache_close(service.results.cache);
}

static KilnBytes encode(Arena *arena, const Request *request)
{
    Text text = {.arena = arena};
    wire_put_request(&text, request);
    return text_bytes(&text);
}

// A job, and then diagnostics to place. The job must survive a round trip.
static void hear_as_worker(Arena *arena, KilnBytes bytes)
{
    WireReader reader = {arena, bytes, false};
    Request request = wire_get_request(&reader);
    if (reader.failed)
        return;
    KilnBytes first = encode(arena, &request);
    Request again = wire_get_request(&(WireReader){arena, first, false});
    KilnBytes second = encode(arena, &again);
    if (first.size != second.size || memcmp(first.data, second.data, first.size) != 0)
        abort();
    TestCompile test = {
        .files = {{"a.slang", SOURCE, 0}}, .request = request_view(&request), .memory_limit = 8 << 20};
    test_scan(&test);
    Diagnostics diagnostics = wire_get_diagnostics(&reader);
    VEC_EACH (diagnostic, &diagnostics)
        kiln_scan_place(test.scan, diagnostic);
    test_release(&test);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    Arena arena = {0};
    hear_as_daemon(&arena, (KilnBytes){data, size});
    hear_as_worker(&arena, (KilnBytes){data, size});
    arena_free(&arena);
    return 0;
}
