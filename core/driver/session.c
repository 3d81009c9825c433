// Sessions, and the boundary to which a compile unwinds.

#include "core/driver/driver.h"

#include <stdlib.h>

// Between compiles a session keeps at most this many bytes, and a quarter of its memory limit.
enum { KEPT_NAMES = 16 << 20, KEPT_WORK = 64 << 20 };

static size_t within_limit(const KilnSession *session, size_t size)
{
    return session->memory_limit && session->memory_limit / 4 < size ? session->memory_limit / 4 : size;
}

static void forget(KilnSession *session)
{
    arena_free(&session->names.arena);
    arena_free(&session->kept.arena);
    session->names = (NameTable){0};
    session->kept = (Kept){.budget = within_limit(session, KEPT_WORK)};
    session->has_keywords = false;
}

KilnSession *kiln_session_new(size_t memory_limit)
{
    KilnSession *session = calloc(1, sizeof *session);
    if (session) {
        session->memory_limit = memory_limit;
        forget(session);
    }
    return session;
}

void kiln_session_free(KilnSession *session)
{
    if (session)
        forget(session);
    free(session);
}

void kiln_scan_free(KilnScan *scan)
{
    if (!scan)
        return;
    KilnSession *session = scan->session;
    bool is_worn = session->names.arena.reserved > within_limit(session, KEPT_NAMES) ||
                   !kept_has_room(&session->kept, session->kept.budget / 4) ||
                   scan->result.status == KILN_OUT_OF_MEMORY;
    if (!--session->scan_count && is_worn)
        forget(session);
    session->is_warm = true;
    arena_free(&scan->arena);
    free(scan);
}

// Allocates nothing.
static void run_out_of_memory(void *context)
{
    KilnScan *scan = context;
    scan->result.status = KILN_OUT_OF_MEMORY;
    scan->out_of_memory =
        (KilnDiagnostic){KILN_ERROR, "E0003", .message = "the compile needs more memory than its limit"};
    compile_stop(&scan->compile);
}

void driver_try(KilnScan *scan, void (*step)(KilnScan *))
{
    jmp_buf boundary;
    Arena *arenas[] = {&scan->arena, &scan->session->names.arena, &scan->session->kept.arena};
    for (size_t i = 0; i < COUNT_OF(arenas); i++) {
        arenas[i]->limit = scan->session->memory_limit;
        arenas[i]->exhausted = run_out_of_memory;
        arenas[i]->context = scan;
    }
    scan->compile.boundary = &boundary;
    if (!setjmp(boundary))
        step(scan);
    scan->compile.boundary = NULL;
}

void driver_run(KilnScan *scan, void (*step)(KilnScan *))
{
    KilnResult *result = &scan->result;
    if (result->status != KILN_OUT_OF_MEMORY)
        driver_try(scan, step);
    if (result->status != KILN_OUT_OF_MEMORY)
        driver_try(scan, driver_publish_diagnostics);

    bool has_memory = result->status != KILN_OUT_OF_MEMORY;
    result->diagnostics = has_memory ? scan->diagnostics.items : &scan->out_of_memory;
    result->diagnostic_count = has_memory ? scan->diagnostics.count : 1;
    if (result->status != KILN_OK)
        *result = (KilnResult){result->status, .diagnostics = result->diagnostics,
                               .diagnostic_count = result->diagnostic_count};
}
