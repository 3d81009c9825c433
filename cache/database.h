// The cache on disk: one SQLite file. Nothing that happens to the file is an error for the caller:
// trouble is logged and reads as a miss, and a damaged file is replaced. Any thread may call.

#ifndef KILN_CACHE_DATABASE_H
#define KILN_CACHE_DATABASE_H

#include "cache/entry.h"
#include "core/base/arena.h"

typedef struct Database Database;

typedef struct DatabaseStats {
    uint64_t bytes, evictions, errors;
} DatabaseStats;

Database *database_open(const char *directory, uint64_t limit, CacheLog log);
void database_close(Database *database);

bool database_has(Database *database, const CacheKey *key);
bool database_get(Database *database, const CacheKey *key, Arena *arena, KilnBytes *value);
void database_remove(Database *database, const CacheKey *key);

// In one transaction: marks `used` as just used, stores the entries, and evicts down to the limit.
// Once this returns true, the entries survive the death of the process.
bool database_write(Database *database, const CacheKey *used, size_t used_count, const CacheEntry *entries,
                    size_t entry_count);

DatabaseStats database_stats(Database *database);

#endif
