// Joins the two local tiers, and gathers uses so that a hit is not a write.

#include "cache/cache.h"

#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

enum { MEMORY_LIMIT = 128 << 20, USES_LIMIT = 16384 };

struct Cache {
    Memory *memory;
    Database *database;
    pthread_mutex_t lock;
    _Atomic uint64_t round; // a value's mark equals this once its use is among `uses`
    size_t use_count;
    CacheKey uses[USES_LIMIT];
};

static KilnBytes key_bytes(const CacheKey *key)
{
    return (KilnBytes){key, sizeof *key};
}

Cache *cache_open(const char *directory, uint64_t limit, CacheLog log)
{
    Cache *cache = calloc(1, sizeof *cache);
    if (!cache)
        return NULL;
    pthread_mutex_init(&cache->lock, NULL);
    cache->round = 1;
    cache->memory = memory_new(limit / 2 < MEMORY_LIMIT ? limit / 2 : MEMORY_LIMIT);
    cache->database = database_open(directory, limit, log);
    if (cache->memory && cache->database)
        return cache;
    cache_close(cache);
    return NULL;
}

void cache_close(Cache *cache)
{
    if (!cache)
        return;
    cache_flush(cache);
    database_close(cache->database);
    memory_free(cache->memory);
    free(cache);
}

void cache_note_use(Cache *cache, MemoryValue *derived, const CacheKey *keys, size_t count)
{
    uint64_t round = cache->round;
    if (derived && atomic_exchange(&derived->mark, round) == round)
        return;
    pthread_mutex_lock(&cache->lock);
    for (size_t i = 0; i < count && cache->use_count < USES_LIMIT; i++)
        cache->uses[cache->use_count++] = keys[i];
    pthread_mutex_unlock(&cache->lock);
}

bool cache_has(Cache *cache, const CacheKey *key)
{
    MemoryValue *held = memory_hold(cache->memory, key_bytes(key));
    bool found = held || database_has(cache->database, key);
    if (found)
        cache_note_use(cache, held, key, 1);
    if (held)
        memory_release(held);
    return found;
}

bool cache_get(Cache *cache, const CacheKey *key, Arena *arena, KilnBytes *value)
{
    MemoryValue *held = memory_hold(cache->memory, key_bytes(key));
    if (!held && !database_get(cache->database, key, arena, value))
        return false;
    cache_note_use(cache, held, key, 1);
    if (held) {
        *value = (KilnBytes){arena_copy(arena, held->bytes.data, held->bytes.size), held->bytes.size};
        memory_release(held);
    } else {
        memory_put(cache->memory, key_bytes(key), *value);
    }
    return true;
}

void cache_remove(Cache *cache, const CacheKey *key)
{
    database_remove(cache->database, key);
    memory_remove(cache->memory, key_bytes(key));
}

static bool write_with_uses(Cache *cache, const CacheEntry *entries, size_t count)
{
    Arena arena = {0};
    pthread_mutex_lock(&cache->lock);
    size_t use_count = cache->use_count;
    const CacheKey *uses = use_count ? arena_copy(&arena, cache->uses, use_count * sizeof *uses) : NULL;
    cache->use_count = 0;
    cache->round++;
    pthread_mutex_unlock(&cache->lock);
    bool ok = (!count && !use_count) || database_write(cache->database, uses, use_count, entries, count);
    arena_free(&arena);
    return ok;
}

// The disk comes first, so that nothing is served from memory that a crash could still lose.
bool cache_put(Cache *cache, const CacheEntry *entries, size_t count)
{
    bool on_disk = write_with_uses(cache, entries, count), in_memory = true;
    for (size_t i = 0; i < count; i++)
        in_memory &= memory_put(cache->memory, key_bytes(&entries[i].key), entries[i].value);
    return on_disk || in_memory;
}

void cache_flush(Cache *cache)
{
    write_with_uses(cache, NULL, 0);
}

DatabaseStats cache_stats(Cache *cache)
{
    return database_stats(cache->database);
}
