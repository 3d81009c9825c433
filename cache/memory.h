// Values in memory under a size limit; the least recently used go first. Any thread may call.

#ifndef KILN_CACHE_MEMORY_H
#define KILN_CACHE_MEMORY_H

#include "core/kiln.h"

typedef struct Memory Memory;

// A value stays whole while it is held, even if it is evicted meanwhile.
typedef struct MemoryValue {
    KilnBytes bytes;
    _Atomic uint64_t mark; // the caller's; 0 at first
} MemoryValue;

Memory *memory_new(size_t limit);
void memory_free(Memory *memory);

MemoryValue *memory_hold(Memory *memory, KilnBytes key); // or NULL
void memory_release(MemoryValue *value);

// Copies both. Returns false if they do not fit.
bool memory_put(Memory *memory, KilnBytes key, KilnBytes value);
void memory_remove(Memory *memory, KilnBytes key);
void memory_clear(Memory *memory);
size_t memory_size(Memory *memory);

#endif
