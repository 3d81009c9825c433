// The cache that replicas share, in an S3-compatible store. A store that is slow, down, hostile to the keys
// or damaged costs only hits. Any thread may call.

#ifndef KILN_CACHE_SHARED_H
#define KILN_CACHE_SHARED_H

#include "cache/entry.h"
#include "core/base/arena.h"

typedef struct SharedCache SharedCache;

typedef struct SharedStats {
    bool up;
    uint64_t hits, misses, writes, dropped_writes, errors, damaged;
} SharedStats;

// `url` is s3://BUCKET/PREFIX; the rest comes from the AWS_* variables. NULL, with `error` set, if they are
// wrong.
SharedCache *shared_open(const char *url, CacheLog log, const char **error);
void shared_close(SharedCache *shared); // gives the writes in hand a few seconds

bool shared_get(SharedCache *shared, const CacheKey *key, Arena *arena, KilnBytes *value);
void shared_put(SharedCache *shared, const CacheEntry *entry); // copies it, and writes in the background
bool shared_remove(SharedCache *shared, const CacheKey *key);

SharedStats shared_stats(SharedCache *shared);

#endif
