// What kilnd counts. Any thread may add to these.

#ifndef KILN_DAEMON_METRICS_H
#define KILN_DAEMON_METRICS_H

#include "daemon/results.h"

#include <stdatomic.h>

enum { LATENCY_BUCKETS = 14, STATUS_LIMIT = 600 };

typedef _Atomic uint64_t Counter;

typedef struct Metrics {
    Counter answers[CACHE_HIT + 1];             // by CacheUse
    Counter compiles, compile_time, saved_time; // times are in microseconds
    Counter crashes, timeouts, cancelled;
    Counter responses[STATUS_LIMIT];
    Counter latencies[LATENCY_BUCKETS + 1], latency_sum; // of POST /v1/compile; the last has no bound
    Counter connections;
} Metrics;

typedef struct Service Service;

void metrics_count_answer(Metrics *metrics, CacheUse use, uint64_t cost);
void metrics_count_latency(Metrics *metrics, uint64_t microseconds);

// The same figures for /v1/stats and for Prometheus.
json_t *metrics_as_json(Service *service);
void metrics_as_text(Service *service, Text *text);

#endif
