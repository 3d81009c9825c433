// kilnd's handle on one worker process. It serves one thread, and every wait has a deadline.

#ifndef KILN_DAEMON_WORKER_PROCESS_H
#define KILN_DAEMON_WORKER_PROCESS_H

#include "daemon/wire.h"
#include "daemon/worker/protocol.h"

#include <sys/types.h>

typedef enum WorkerFault { WORKER_SOUND, WORKER_DIED, WORKER_LATE, WORKER_UNWANTED } WorkerFault;

typedef struct Worker {
    pid_t pid; // 0 while there is no process
    int socket;
    WorkerFault fault; // sticks until the next start
    int64_t deadline;
    // If set, it is asked now and then during a wait whether anybody still wants the result.
    bool (*is_unwanted)(void *context);
    void *context;
} Worker;

// Returns NULL, or why there is no worker. The process dies with the thread that started it.
const char *worker_start(Worker *worker, size_t memory_limit);
int worker_stop(Worker *worker); // returns the status from waitpid

// These return false on a fault.
bool worker_send(Worker *worker, FrameKind kind, KilnBytes payload);
bool worker_receive(Worker *worker, Arena *arena, FrameKind *kind, WireReader *payload);

#endif
