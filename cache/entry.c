// Checksums of cache entries.

#include "cache/entry.h"

#include <nettle/sha2.h>

_Static_assert(sizeof(CacheKey) == 33, "keys are stored as their bytes");

Digest cache_checksum(const CacheEntry *entry)
{
    struct sha256_ctx context;
    Digest digest;
    sha256_init(&context);
    sha256_update(&context, sizeof entry->key, (const uint8_t *)&entry->key);
    if (entry->value.size)
        sha256_update(&context, entry->value.size, entry->value.data);
    sha256_digest(&context, sizeof digest.bytes, digest.bytes);
    return digest;
}
