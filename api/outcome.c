// Turns the compiler's results into outcomes.

#include "api/outcome.h"

#include "core/base/compile.h"

#include <stdio.h>

Outcome outcome_finish(Arena *arena, KilnScan *scan)
{
    if (!scan)
        return outcome_failure(arena, KILN_OUT_OF_MEMORY, "out of memory");
    const KilnResult *result = kiln_finish(scan);
    const KilnScanResult *scanned = kiln_scan_result(scan);
    Outcome outcome = {.status = result->status};
    if (result->status == KILN_OK) {
        outcome.output = result->output;
        outcome.validated = result->validated;
        outcome.reflection = result->reflection;
    }
    for (size_t i = 0; i < result->diagnostic_count; i++)
        VEC_PUSH(arena, &outcome.diagnostics, result->diagnostics[i]);
    for (size_t i = 0; i < scanned->file_count; i++)
        VEC_PUSH(arena, &outcome.dependencies, scanned->files[i]);
    return outcome;
}

Outcome outcome_failure(Arena *arena, KilnStatus status, const char *message)
{
    static const uint8_t codes[] = {[KILN_FAILED] = CODE_LIMIT,
                                    [KILN_BAD_REQUEST] = CODE_REQUEST,
                                    [KILN_OUT_OF_MEMORY] = CODE_OUT_OF_MEMORY,
                                    [KILN_INTERNAL_ERROR] = CODE_INTERNAL};
    Outcome outcome = {.status = status};
    KilnDiagnostic diagnostic = {.severity = KILN_ERROR, .message = message};
    snprintf(diagnostic.code, sizeof diagnostic.code, "E%04u", codes[status]);
    VEC_PUSH(arena, &outcome.diagnostics, diagnostic);
    return outcome;
}

const char *severity_name(KilnSeverity severity)
{
    return severity == KILN_ERROR ? "error" : severity == KILN_WARNING ? "warning" : "note";
}
