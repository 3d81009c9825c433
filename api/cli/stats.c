// `kiln stats`: a server's counters, for people.

#include "api/cli/format.h"
#include "api/cli/remote.h"
#include "api/cli/run.h"

#include <stdio.h>
#include <string.h>

static double number(const json_t *object, const char *name)
{
    return json_number_value(json_object_get(object, name));
}

static void print_stats(const json_t *stats)
{
    const double mebibyte = 1 << 20;
    double hits = number(stats, "hits"), joined = number(stats, "joined"), misses = number(stats, "misses");
    printf("Hit rate    %.1f%% (%.0f hits, %.0f joined, %.0f misses)\n", 100 * number(stats, "hit_rate"),
           hits, joined, misses);
    printf("Time saved  %.3f s\n", number(stats, "saved_seconds"));
    printf("Compiles    %.0f, in %.3f s\n", number(stats, "compiles"), number(stats, "compile_seconds"));
    printf("Workers     %.0f, with %.0f busy and %.0f jobs queued\n", number(stats, "workers"),
           number(stats, "busy_workers"), number(stats, "queued"));
    printf("Cache       %.1f of %.1f MiB\n", number(stats, "cache_bytes") / mebibyte,
           number(stats, "cache_limit") / mebibyte);
    const json_t *shared = json_object_get(stats, "shared_cache");
    if (shared)
        printf("Shared      %s (%.0f hits, %.0f writes, %.0f errors)\n",
               json_is_true(json_object_get(shared, "up")) ? "up" : "down", number(shared, "hits"),
               number(shared, "writes"), number(shared, "errors"));
}

int run_stats(Arena *arena, char **arguments)
{
    bool as_json = *arguments && strcmp(*arguments, "--json") == 0;
    if (arguments[as_json]) {
        bool asked = strcmp(arguments[as_json], "--help") == 0;
        fputs("Usage: kiln stats [--json]\nShows the counters of the kilnd at KILN_SERVER, or at "
              "127.0.0.1:7433.\n",
              asked ? stdout : stderr);
        return asked ? 0 : 2;
    }
    json_t *stats = remote_get(arena, "/v1/stats");
    if (!stats)
        return 1;
    if (as_json) {
        json_dumpf(stats, stdout, JSON_INDENT(2));
        putchar('\n');
    } else {
        print_stats(stats);
    }
    json_decref(stats);
    return 0;
}
