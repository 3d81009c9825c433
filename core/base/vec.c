// Growth of vectors.

#include "core/base/vec.h"

#include <string.h>

void *vec_grow(Arena *arena, void *items, uint32_t count, uint32_t *capacity, size_t needed, size_t item_size)
{
    if (needed > UINT32_MAX)
        return arena_alloc_slow(arena, SIZE_MAX); // reports exhaustion
    // Most vectors of large items never get a second.
    size_t grown = *capacity ? (size_t)*capacity * 2 : item_size > 24 ? 1 : item_size > 8 ? 2 : 4;
    if (grown < needed || grown > UINT32_MAX)
        grown = needed;
    void *storage = arena_alloc(arena, grown * item_size);
    if (count)
        memcpy(storage, items, count * item_size);
    *capacity = (uint32_t)grown;
    return storage;
}
