// The parts of a running kilnd that its routes and its workers share.

#ifndef KILN_DAEMON_SERVICE_H
#define KILN_DAEMON_SERVICE_H

#include "daemon/config.h"
#include "daemon/errands.h"
#include "daemon/log.h"
#include "daemon/metrics.h"
#include "daemon/scheduler.h"
#include "daemon/tokens.h"

typedef enum Phase {
    PHASE_SERVING,
    PHASE_DRAINING, // new work is refused, and the work in hand goes on
    PHASE_HALTING,  // only running compiles go on
} Phase;

struct Service {
    const Config *config;
    Log *log;
    Tokens tokens;
    Results results;
    Memory *replies; // ready replies to POST /v1/compile, by the raw request
    Scheduler *scheduler;
    Errands *errands;
    Metrics metrics;
    _Atomic Phase phase;
    atomic_uint batches;
    atomic_size_t reply_bytes; // of large replies that their clients have not read yet
    int64_t started_at;
};

#endif
