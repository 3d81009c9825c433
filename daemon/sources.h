// The files of one request. They are all that a compile can read.

#ifndef KILN_DAEMON_SOURCES_H
#define KILN_DAEMON_SOURCES_H

#include "api/json.h"
#include "cache/cache.h"

typedef struct Source {
    const char *path;
    Digest digest;
    KilnBytes contents; // `data` is NULL if the file was named by its digest
} Source;

typedef struct Sources {
    Arena *arena;
    Cache *cache;
    VEC(Source) files; // by path, once sealed
    Digest digest;     // of all paths and digests
} Sources;

// Why a request cannot be served. A zeroed one is no problem.
typedef struct Problem {
    unsigned status;
    const char *detail;
    Strings missing; // digests, for 409
} Problem;

// These two fill an empty set. The bytes of a bare file are not copied.
Problem sources_read_json(Sources *sources, json_t *files);
Problem sources_read_bare(Sources *sources, const char *path, KilnBytes contents);

const Source *sources_find(const Sources *sources, const char *path);

// Returns false if the file's blob has been lost since the request came.
bool sources_load(const Sources *sources, const Source *source, Arena *arena, KilnBytes *contents);

KilnFiles sources_as_files(Sources *sources);

#endif
