// The worker process: compiles one job after another, with sources that it asks kilnd for.

#include "daemon/worker/protocol.h"

#include "api/file.h"
#include "core/base/map.h"
#include "daemon/wire.h"

#include <signal.h>
#include <string.h>
#include <unistd.h>

enum { KEPT_FILE_BYTES = 32 << 20 };

// What kilnd has said of one request's files. The jobs of a batch share theirs, and so ask only once.
typedef struct KnownFiles {
    Arena arena;
    Digest digest;
    BytesMap by_path; // to KilnBytes, whose `data` is NULL if there is no such file
} KnownFiles;

typedef struct Child {
    Arena arena; // of the job
    KilnSession *session;
    KnownFiles files;
    bool has_failed; // not for the shader's fault, so the session is not to be trusted
} Child;

// When kilnd has gone, there is nothing to clean up and nobody to tell.
static void read_exactly(void *buffer, size_t size)
{
    for (ssize_t got; size; size -= (size_t)got, buffer = (char *)buffer + got)
        if ((got = read(WORKER_SOCKET, buffer, size)) <= 0)
            _exit(0);
}

static FrameKind receive(Arena *arena, WireReader *reader)
{
    FrameHeader header;
    read_exactly(&header, sizeof header);
    void *bytes = arena_alloc(arena, (size_t)header.size + 1);
    read_exactly(bytes, header.size);
    *reader = (WireReader){arena, {bytes, header.size}, false};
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
    KnownFiles *files = &child->files;
    MapValue *known = bytes_map_insert(&files->arena, &files->by_path, path, strlen(path));
    if (!known->pointer) {
        Text frame = frame_begin(child);
        wire_put_string(&frame, path);
        frame_send(&frame, FRAME_READ);
        WireReader reply;
        FrameKind kind = receive(&files->arena, &reply);
        if (kind == FRAME_LOST)
            return false;
        known->pointer =
            arena_copy(&files->arena, kind == FRAME_FILE ? &reply.rest : &(KilnBytes){0}, sizeof reply.rest);
    }
    *contents = *(const KilnBytes *)known->pointer;
    return contents->data;
}

static void expect_files(KnownFiles *files, Digest digest)
{
    if (digest_equal(&digest, &files->digest) && files->arena.reserved <= KEPT_FILE_BYTES)
        return;
    arena_free(&files->arena);
    *files = (KnownFiles){.digest = digest};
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
    child->has_failed = outcome.status != KILN_OK && outcome.status != KILN_FAILED;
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
    receive(&child->arena, &order);
    Request request = wire_get_request(&order);
    expect_files(&child->files, wire_get_digest(&order));
    request_set(&request, "dump_ir", "false");
    KilnRequest view = request_view(&request);
    KilnFiles files = {read_source, child};
    KilnScan *scan = kiln_scan(child->session, &view, &files);
    report_scan(child, scan);
    FrameKind kind = receive(&child->arena, &order);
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
        for (child.has_failed = false; !child.has_failed; child.arena = (Arena){0}) {
            serve_job(&child);
            arena_free(&child.arena);
        }
        kiln_session_free(child.session);
    }
    return 1;
}
