// A quick hash for tables. No output may depend on it.

#ifndef KILN_BASE_HASH_H
#define KILN_BASE_HASH_H

#include <stdint.h>
#include <string.h>

#define HASH_MULTIPLIER 0x9e3779b97f4a7c15u

static inline uint64_t hash_mix(uint64_t word)
{
    word = (word ^ (word >> 32)) * HASH_MULTIPLIER;
    return word ^ (word >> 29);
}

static inline uint64_t hash_load(const uint8_t *bytes, size_t size)
{
    uint64_t word = 0;
    memcpy(&word, bytes, size);
    return word;
}

// The tail is read with overlapping loads, which need no loop.
static inline uint64_t hash_bytes(const void *bytes, size_t size)
{
    const uint8_t *next = (const uint8_t *)bytes;
    uint64_t hash = size * HASH_MULTIPLIER, tail = 0;
    if (size >= 8) {
        const uint8_t *last = next + size - 8;
        for (; next < last; next += 8)
            hash = hash_mix(hash ^ hash_load(next, 8));
        tail = hash_load(last, 8);
    } else if (size >= 4) {
        tail = hash_load(next, 4) | hash_load(next + size - 4, 4) << 32;
    } else if (size) {
        tail = next[0] | (uint64_t)next[size / 2] << 8 | (uint64_t)next[size - 1] << 16;
    }
    return hash_mix(hash_mix(hash ^ tail));
}

#endif
