// Hash tables in an arena. A zeroed one is empty. Neither can be iterated, so no output
// can depend on an address. Growing gives the old slots back, so a table has one arena and is never copied.

#ifndef KILN_BASE_MAP_H
#define KILN_BASE_MAP_H

#include "core/base/arena.h"
#include "core/base/hash.h"

typedef struct MapSlot {
    uint64_t key, value;
} MapSlot;

// From any 64-bit key, or an address, to a number or a pointer. An absent key reads as 0 or NULL.
typedef struct Map {
    MapSlot *slots;
    uint32_t count, capacity;
} Map;

// Key 0 has a slot of its own, after the others, so that a zero key can mark a free slot.
static inline MapSlot *map_slot(const Map *map, uint64_t key)
{
    if (!key)
        return &map->slots[map->capacity];
    uint32_t mask = map->capacity - 1;
    uint32_t index = (uint32_t)(hash_mix(key) >> 32) & mask;
    while (map->slots[index].key && map->slots[index].key != key)
        index = (index + 1) & mask;
    return &map->slots[index];
}

static inline uint64_t map_get(const Map *map, uint64_t key)
{
    return map->capacity ? map_slot(map, key)->value : 0;
}

static inline void *map_get_pointer(const Map *map, uint64_t key)
{
    return (void *)(uintptr_t)map_get(map, key);
}

void map_put(Arena *arena, Map *map, uint64_t key, uint64_t value);
void map_put_pointer(Arena *arena, Map *map, uint64_t key, const void *value);

#define MAP_KEY(pointer) ((uint64_t)(uintptr_t)(pointer))

typedef struct BytesMapSlot BytesMapSlot;

typedef union MapValue {
    uint64_t number;
    void *pointer;
} MapValue;

// From a string of bytes, for interning.
typedef struct BytesMap {
    BytesMapSlot *slots;
    uint32_t count, capacity;
} BytesMap;

// The key's value, or NULL.
MapValue *bytes_map_find(const BytesMap *map, const void *key, size_t size);
// The key's value, added as zero if it is absent. The key is copied, and the value never moves.
MapValue *bytes_map_insert(Arena *arena, BytesMap *map, const void *key, size_t size);

#endif
