// This machine's cache: memory in front of SQLite. Any thread may call.

#ifndef KILN_CACHE_CACHE_H
#define KILN_CACHE_CACHE_H

#include "cache/database.h"
#include "cache/memory.h"

typedef struct Cache Cache;

// The directory must exist. NULL if memory is short.
Cache *cache_open(const char *directory, uint64_t limit, CacheLog log);
void cache_close(Cache *cache);

bool cache_has(Cache *cache, const CacheKey *key);
bool cache_get(Cache *cache, const CacheKey *key, Arena *arena, KilnBytes *value);
void cache_remove(Cache *cache, const CacheKey *key);

// Returns false if neither tier could keep them all.
bool cache_put(Cache *cache, const CacheEntry *entries, size_t count);

// Counts a use of `derived`, which the caller made from these entries and keeps elsewhere, as a use of them.
// It never waits for the disk.
void cache_note_use(Cache *cache, MemoryValue *derived, const CacheKey *keys, size_t count);

// Uses reach the disk with the next cache_put, or this.
void cache_flush(Cache *cache);

DatabaseStats cache_stats(Cache *cache);

#endif
