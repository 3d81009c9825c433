// The worker process: compiles one job after another, with sources that it asks kilnd for.

#include "daemon/worker/protocol.h"

#include "api/file.h"
#include "daemon/wire.h"

#include <signal.h>
#include <string.h>
#include <unistd.h>

// A session's interned names only grow, so it is replaced after this much source.
enum { SESSION_SOURCE_BYTES = 64 << 20 };

typedef struct Child {
    Arena arena; // of the job
    KilnSession *session;
    size_t source_bytes;
} Child;

// When kilnd has gone, there is nothing to clean up and nobody to tell.
static void read_exactly(void *buffer, size_t size)
{
    for (ssize_t got; size; size -= (size_t)got, buffer = (char *)buffer + got)
        if ((got = read(WORKER_SOCKET, buffer, size)) <= 0)
            _exit(0);
}

static FrameKind receive(Child *child, WireReader *reader)
{
    FrameHeader header;
    read_exactly(&header, sizeof header);
    void *bytes = arena_alloc(&child->arena, (size_t)header.size + 1);
    read_exactly(bytes, header.size);
    *reader = (WireReader){&child->arena, {bytes, header.size}, false};
    return header.kind;
}

static Text frame_begin(Child *child)
{
    Text frame = {.arena = &child->arena};
    text_append(&frame, &(FrameHeader){0}, sizeof(FrameHeader));
    return frame;
}

static void frame_send(Text *frame, FrameKind kind)
{
    FrameHeader header = {kind, (uint32_t)(frame->length - sizeof header)};
    memcpy(frame->bytes, &header, sizeof header);
    if (!file_write_descriptor(WORKER_SOCKET, text_bytes(frame)))
        _exit(0);
}

static bool read_source(void *context, const char *path, KilnBytes *contents)
{
    Child *child = context;
    Text frame = frame_begin(child);
    wire_put_string(&frame, path);
    frame_send(&frame, FRAME_READ);
    WireReader reply;
    bool found = receive(child, &reply) == FRAME_FILE;
    *contents = reply.rest;
    child->source_bytes += contents->size;
    return found;
}

static void report_scan(Child *child, KilnScan *scan)
{
    const KilnScanResult *result = scan ? kiln_scan_result(scan) : &(KilnScanResult){0};
    Digest key;
    Text frame = frame_begin(child);
    wire_put_bytes(&frame, (KilnBytes){&key, scan && kiln_scan_token_key(scan, key.bytes) ? sizeof key : 0});
    wire_put_strings(&frame, result->files, result->file_count);
    wire_put_strings(&frame, result->missing, result->missing_count);
    wire_put_number(&frame, result->diagnostic_count);
    frame_send(&frame, FRAME_SCANNED);
}

static void finish(Child *child, KilnScan *scan)
{
    Outcome outcome = outcome_finish(&child->arena, scan);
    if (outcome.output.size > FRAME_LIMIT / 2)
        outcome = outcome_failure(&child->arena, KILN_OUT_OF_MEMORY,
                                  "the output is larger than the limit of 128 MiB");
    if (outcome.status != KILN_OK && outcome.status != KILN_FAILED)
        child->source_bytes = SESSION_SOURCE_BYTES;
    Text frame = frame_begin(child);
    wire_put_outcome(&frame, &outcome);
    frame_send(&frame, FRAME_DONE);
}

static void place(Child *child, KilnScan *scan, WireReader *order)
{
    const KilnScanResult *result = kiln_scan_result(scan);
    Diagnostics later = wire_get_diagnostics(order), all = {0};
    for (size_t i = 0; i < result->diagnostic_count; i++)
        VEC_PUSH(&child->arena, &all, result->diagnostics[i]);
    VEC_EACH (diagnostic, &later) {
        if (diagnostic->token)
            kiln_scan_place(scan, diagnostic);
        VEC_PUSH(&child->arena, &all, *diagnostic);
    }
    Text frame = frame_begin(child);
    wire_put_diagnostics(&frame, all.items, all.count);
    frame_send(&frame, FRAME_PLACED);
}

static void serve_job(Child *child)
{
    WireReader order;
    receive(child, &order);
    Request request = wire_get_request(&order);
    request_set(&request, "dump_ir", "false");
    KilnRequest view = request_view(&request);
    KilnFiles files = {read_source, child};
    KilnScan *scan = kiln_scan(child->session, &view, &files);
    report_scan(child, scan);
    FrameKind kind = receive(child, &order);
    if (kind == FRAME_FINISH)
        finish(child, scan);
    else if (kind == FRAME_PLACE)
        place(child, scan, &order);
    if (scan)
        kiln_scan_free(scan);
}

int worker_main(size_t memory_limit)
{
    // A terminal or a service manager signals the whole group, and the work in hand must still finish.
    signal(SIGTERM, SIG_IGN);
    signal(SIGINT, SIG_IGN);
    signal(SIGHUP, SIG_IGN);
    if (!sandbox_enter(memory_limit))
        return 1;
    Child child = {0};
    Text frame = frame_begin(&child);
    wire_put_string(&frame, kiln_build_id());
    frame_send(&frame, FRAME_HELLO);
    while ((child.session = kiln_session_new(memory_limit))) {
        for (child.source_bytes = 0; child.source_bytes < SESSION_SOURCE_BYTES; child.arena = (Arena){0}) {
            serve_job(&child);
            arena_free(&child.arena);
        }
        kiln_session_free(child.session);
    }
    return 1;
}
