// Digests, by Nettle.

#include "api/digest.h"

#include <nettle/base16.h>
#include <nettle/sha2.h>
#include <string.h>

Digest digest_of(const void *bytes, size_t size)
{
    struct sha256_ctx context;
    Digest digest;
    sha256_init(&context);
    sha256_update(&context, size, bytes);
    sha256_digest(&context, sizeof digest.bytes, digest.bytes);
    return digest;
}

bool digest_equal(const Digest *a, const Digest *b)
{
    return memcmp(a->bytes, b->bytes, sizeof a->bytes) == 0;
}

DigestText digest_format(const Digest *digest)
{
    DigestText hex = {0};
    base16_encode_update(hex.text, sizeof digest->bytes, digest->bytes);
    return hex;
}

bool digest_parse(const char *text, Digest *digest)
{
    struct base16_decode_ctx context;
    size_t length = 2 * sizeof digest->bytes, size = sizeof digest->bytes;
    base16_decode_init(&context);
    return strlen(text) == length && base16_decode_update(&context, &size, digest->bytes, length, text) &&
           size == sizeof digest->bytes;
}
