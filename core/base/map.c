// Open addressing with linear probing, at most three quarters full.

#include "core/base/map.h"

#include <string.h>

static void map_grow(Arena *arena, Map *map)
{
    Map grown = {.count = map->count, .capacity = map->capacity ? map->capacity * 2 : 4};
    grown.slots = ARENA_ARRAY(arena, MapSlot, grown.capacity + 1);
    for (uint32_t i = 0; map->slots && i <= map->capacity; i++)
        if (map->slots[i].value)
            *map_slot(&grown, map->slots[i].key) = map->slots[i];
    if (map->slots)
        arena_give_back(arena, map->slots, (map->capacity + 1) * sizeof(MapSlot));
    *map = grown;
}

void map_put(Arena *arena, Map *map, uint64_t key, uint64_t value)
{
    if (map->count >= map->capacity / 4 * 3)
        map_grow(arena, map);
    MapSlot *slot = map_slot(map, key);
    map->count += key ? !slot->key : !slot->value && value;
    *slot = (MapSlot){key, value};
}

void map_put_pointer(Arena *arena, Map *map, uint64_t key, const void *value)
{
    map_put(arena, map, key, MAP_KEY(value));
}

typedef struct BytesEntry {
    MapValue value;
    uint8_t key[];
} BytesEntry;

// The hash is here so that probing and growing need not visit the entries.
struct BytesMapSlot {
    BytesEntry *entry;
    uint32_t hash, size;
};

static BytesMapSlot *bytes_map_slot(const BytesMap *map, const void *key, size_t size, uint32_t hash)
{
    uint32_t mask = map->capacity - 1;
    for (uint32_t index = hash & mask;; index = (index + 1) & mask) {
        BytesMapSlot *slot = &map->slots[index];
        if (!slot->entry ||
            (slot->hash == hash && slot->size == size && (!size || !memcmp(slot->entry->key, key, size))))
            return slot;
    }
}

static void bytes_map_grow(Arena *arena, BytesMap *map)
{
    BytesMap grown = {.count = map->count, .capacity = map->capacity ? map->capacity * 2 : 16};
    grown.slots = ARENA_ARRAY(arena, BytesMapSlot, grown.capacity);
    for (uint32_t i = 0; i < map->capacity; i++) {
        BytesMapSlot slot = map->slots[i];
        if (slot.entry)
            *bytes_map_slot(&grown, slot.entry->key, slot.size, slot.hash) = slot;
    }
    arena_give_back(arena, map->slots, map->capacity * sizeof(BytesMapSlot));
    *map = grown;
}

MapValue *bytes_map_find(const BytesMap *map, const void *key, size_t size)
{
    if (!map->capacity)
        return NULL;
    BytesEntry *entry = bytes_map_slot(map, key, size, (uint32_t)hash_bytes(key, size))->entry;
    return entry ? &entry->value : NULL;
}

MapValue *bytes_map_insert(Arena *arena, BytesMap *map, const void *key, size_t size)
{
    if (map->count >= map->capacity / 4 * 3)
        bytes_map_grow(arena, map);
    uint32_t hash = (uint32_t)hash_bytes(key, size);
    BytesMapSlot *slot = bytes_map_slot(map, key, size, hash);
    if (!slot->entry) {
        slot->entry = arena_alloc(arena, sizeof(BytesEntry) + size);
        slot->hash = hash;
        slot->size = (uint32_t)size;
        if (size)
            memcpy(slot->entry->key, key, size);
        map->count++;
    }
    return &slot->entry->value;
}
