// Lists every figure once, with its name in JSON and in Prometheus' text format.

#include "daemon/metrics.h"

#include "api/clock.h"
#include "daemon/service.h"

#include <string.h>

static const uint32_t latency_bounds[LATENCY_BUCKETS] = {
    100, 250, 500, 1000, 2500, 5000, 10000, 25000, 50000, 100000, 250000, 1000000, 5000000, 30000000};

typedef struct Figure {
    const char *field, *metric; // a metric whose name ends in _total is a counter
    uint64_t value;
    const char *help;
} Figure;

typedef VEC(Figure) Figures;

void metrics_count_answer(Metrics *metrics, CacheUse use, uint64_t cost)
{
    metrics->answers[use]++;
    if (use != CACHE_MISS)
        metrics->saved_time += cost;
}

void metrics_count_latency(Metrics *metrics, uint64_t microseconds)
{
    size_t bucket = 0;
    while (bucket < LATENCY_BUCKETS && microseconds > latency_bounds[bucket])
        bucket++;
    metrics->latencies[bucket]++;
    metrics->latency_sum += microseconds;
}

static Figures copy_figures(Arena *arena, const Figure *figures, size_t count)
{
    return (Figures){arena_copy(arena, figures, count * sizeof *figures), (uint32_t)count, 0};
}

// Figures whose names have "seconds" in them are counted in microseconds.
static Figures local_figures(Service *service, Arena *arena)
{
    const Metrics *metrics = &service->metrics;
    DatabaseStats cache = cache_stats(service->results.cache);
    SchedulerLoad load = scheduler_load(service->scheduler);
    // clang-format off
    const Figure figures[] = {
        {"hits", "cache_hits_total", metrics->answers[CACHE_HIT], "Compiles answered from a cache"},
        {"joined", "cache_joined_total", metrics->answers[CACHE_JOINED], "Compiles that shared one in flight"},
        {"misses", "cache_misses_total", metrics->answers[CACHE_MISS], "Compiles that no cache had"},
        {"compiles", "compiles_total", metrics->compiles, "Runs of the back end"},
        {"compile_seconds", "compile_seconds_total", metrics->compile_time, "Time that those runs took"},
        {"saved_seconds", "saved_seconds_total", metrics->saved_time, "Time that hits and joins would have taken"},
        {"worker_crashes", "worker_crashes_total", metrics->crashes, "Workers that died in a compile"},
        {"timeouts", "compile_timeouts_total", metrics->timeouts, "Compiles that ran out of time"},
        {"cancelled", "compiles_cancelled_total", metrics->cancelled, "Compiles dropped because their clients left"},
        {"rejected", "rejected_total", metrics->responses[429] + metrics->responses[503], "Answers of 429 and 503"},
        {"workers", "workers", service->config->workers, "Worker processes"},
        {"busy_workers", "workers_busy", load.running, "Workers that have a job"},
        {"queued", "queue_length", load.queued, "Compiles that wait for a worker"},
        {"connections", "connections", metrics->connections, "Open connections"},
        {"cache_bytes", "cache_bytes", cache.bytes, "Size of the cache on disk"},
        {"cache_limit", "cache_limit_bytes", service->config->cache_size, "Its limit"},
        {"cache_evictions", "cache_evictions_total", cache.evictions, "Entries removed to keep to it"},
        {"cache_errors", "cache_errors_total", cache.errors, "Failed writes, and damage found"},
        {"dropped_log_lines", "log_dropped_lines_total", log_dropped_lines(service->log), "Log lines that nobody read in time"},
        {"uptime_seconds", "uptime_seconds", (uint64_t)(clock_now() - service->started_at), "Time since the start"},
    };
    // clang-format on
    return copy_figures(arena, figures, COUNT_OF(figures));
}

static Figures shared_figures(Service *service, Arena *arena)
{
    if (!service->results.shared)
        return (Figures){0};
    SharedStats stats = shared_stats(service->results.shared);
    // clang-format off
    const Figure figures[] = {
        {"up", "shared_cache_up", stats.up, "Whether the latest read and write of the shared store worked"},
        {"hits", "shared_cache_hits_total", stats.hits, "Results read from it"},
        {"misses", "shared_cache_misses_total", stats.misses, "Results that it lacked"},
        {"writes", "shared_cache_writes_total", stats.writes, "Results written to it"},
        {"dropped_writes", "shared_cache_dropped_writes_total", stats.dropped_writes, "Results not written"},
        {"errors", "shared_cache_errors_total", stats.errors, "Calls that failed"},
        {"damaged", "shared_cache_damaged_total", stats.damaged, "Objects that failed their checksum"},
    };
    // clang-format on
    return copy_figures(arena, figures, COUNT_OF(figures));
}

static double in_seconds(uint64_t microseconds)
{
    return (double)microseconds / SECOND;
}

static json_t *figures_as_json(Figures figures)
{
    json_t *object = json_object();
    VEC_EACH (figure, &figures)
        json_object_set_new(object, figure->field,
                            strstr(figure->field, "seconds")   ? json_real(in_seconds(figure->value))
                            : strcmp(figure->field, "up") == 0 ? json_boolean(figure->value)
                                                               : json_integer((json_int_t)figure->value));
    return object;
}

json_t *metrics_as_json(Service *service)
{
    Arena arena = {0};
    const Metrics *metrics = &service->metrics;
    json_t *stats = figures_as_json(local_figures(service, &arena)), *bounds = json_array(),
           *counts = json_array();
    uint64_t saved = metrics->answers[CACHE_HIT] + metrics->answers[CACHE_JOINED],
             all = saved + metrics->answers[CACHE_MISS];
    json_object_set_new(stats, "hit_rate", json_real(all ? (double)saved / (double)all : 0));
    for (size_t i = 0; i <= LATENCY_BUCKETS; i++) {
        if (i < LATENCY_BUCKETS)
            json_array_append_new(bounds, json_real(in_seconds(latency_bounds[i])));
        json_array_append_new(counts, json_integer((json_int_t)metrics->latencies[i]));
    }
    json_object_set_new(stats, "latency", json_pack("{s:o, s:o}", "bounds", bounds, "counts", counts));
    if (service->results.shared)
        json_object_set_new(stats, "shared_cache", figures_as_json(shared_figures(service, &arena)));
    arena_free(&arena);
    return stats;
}

static void describe(Text *text, const char *metric, const char *type, const char *help)
{
    text_printf(text, "# HELP kiln_%s %s.\n# TYPE kiln_%s %s\n", metric, help, metric, type);
}

static void figures_as_text(Text *text, Figures figures)
{
    VEC_EACH (figure, &figures) {
        describe(text, figure->metric, strstr(figure->metric, "_total") ? "counter" : "gauge", figure->help);
        if (strstr(figure->metric, "seconds"))
            text_printf(text, "kiln_%s %.6f\n", figure->metric, in_seconds(figure->value));
        else
            text_printf(text, "kiln_%s %ju\n", figure->metric, (uintmax_t)figure->value);
    }
}

void metrics_as_text(Service *service, Text *text)
{
    const Metrics *metrics = &service->metrics;
    describe(text, "build_info", "gauge", "The version and build id");
    text_printf(text, "kiln_build_info{version=\"%s\",build_id=\"%s\"} 1\n", KILN_VERSION, kiln_build_id());
    figures_as_text(text, local_figures(service, text->arena));
    figures_as_text(text, shared_figures(service, text->arena));
    describe(text, "http_responses_total", "counter", "Responses by status");
    for (unsigned status = 0; status < STATUS_LIMIT; status++)
        if (metrics->responses[status] || status == 200 || status == 500)
            text_printf(text, "kiln_http_responses_total{code=\"%u\"} %ju\n", status,
                        (uintmax_t)metrics->responses[status]);

    describe(text, "compile_request_seconds", "histogram", "Time to answer POST /v1/compile");
    uintmax_t count = 0;
    for (size_t i = 0; i < LATENCY_BUCKETS; i++)
        text_printf(text, "kiln_compile_request_seconds_bucket{le=\"%g\"} %ju\n",
                    in_seconds(latency_bounds[i]), count += metrics->latencies[i]);
    count += metrics->latencies[LATENCY_BUCKETS];
    text_printf(text, "kiln_compile_request_seconds_bucket{le=\"+Inf\"} %ju\n", count);
    text_printf(text, "kiln_compile_request_seconds_sum %.6f\n", in_seconds(metrics->latency_sum));
    text_printf(text, "kiln_compile_request_seconds_count %ju\n", count);
}
