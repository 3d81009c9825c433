// What one compile came to, wherever it ran: in this process, in a worker, or long ago.

#ifndef KILN_API_OUTCOME_H
#define KILN_API_OUTCOME_H

#include "api/request.h"

typedef VEC(KilnDiagnostic) Diagnostics;

typedef struct Outcome {
    KilnStatus status;
    KilnBytes output;
    bool validated;
    const char *reflection; // JSON, or NULL
    Diagnostics diagnostics;
    Strings dependencies;
} Outcome;

// Finishes a scan. The outcome points into it.
Outcome outcome_finish(Arena *arena, KilnScan *scan);

// A failure that no source line caused.
Outcome outcome_failure(Arena *arena, KilnStatus status, const char *message);

const char *severity_name(KilnSeverity severity);

#endif
