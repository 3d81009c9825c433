// What every tier of the cache stores: values under typed keys, each with a checksum.

#ifndef KILN_CACHE_ENTRY_H
#define KILN_CACHE_ENTRY_H

#include "api/digest.h"

// The key of a blob is the digest of its bytes. The other kinds are their user's to choose.
enum { CACHE_BLOB = 'b' };

typedef struct CacheKey {
    uint8_t kind;
    Digest digest;
} CacheKey;

typedef struct CacheEntry {
    CacheKey key;
    KilnBytes value;
} CacheEntry;

// It covers the key too, so a value that strays under another key is caught.
Digest cache_checksum(const CacheEntry *entry);

// Hears of trouble that cost hits.
typedef struct CacheLog {
    void (*warn)(void *context, const char *event, const char *detail);
    void *context;
} CacheLog;

#endif
