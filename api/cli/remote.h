// Compiling on the kilnd that KILN_SERVER names, and giving up on it gracefully.

#ifndef KILN_API_CLI_REMOTE_H
#define KILN_API_CLI_REMOTE_H

#include "api/cli/workspace.h"
#include "api/json.h"

typedef struct Remote Remote; // serves one thread at a time

Remote *remote_open(Arena *arena); // NULL if KILN_SERVER is not set
void remote_close(Remote *remote);
bool remote_is_usable(const Remote *remote); // false once every compile would fall back

// Returns false, perhaps after a warning, if the caller must compile here instead.
bool remote_compile(Remote *remote, Workspace *workspace, const Request *request, const KilnScanResult *scan,
                    Outcome *outcome);

typedef struct RemoteJob {
    Request request; // with portable paths
    Strings files;   // those that its scan read
    void *context;
    bool is_done;
} RemoteJob;

// Gets each job's outcome, which lasts only for the call. Returning false ends the batch.
typedef bool RemoteFinished(RemoteJob *job, const Outcome *outcome, bool was_cached);

// The jobs that are not done afterwards are for the caller to compile here. Returns false if `finished`
// ended the batch.
bool remote_batch(Remote *remote, Workspace *workspace, RemoteJob *jobs, size_t count,
                  RemoteFinished *finished);

// The JSON at a route, or NULL after an error message.
json_t *remote_get(Arena *arena, const char *route);

#endif
