// SHA-256 digests, which name files, outputs and cache entries.

#ifndef KILN_API_DIGEST_H
#define KILN_API_DIGEST_H

#include "core/kiln.h"

typedef struct Digest {
    uint8_t bytes[32];
} Digest;

typedef struct DigestText {
    char text[65];
} DigestText;

Digest digest_of(const void *bytes, size_t size);
bool digest_equal(const Digest *a, const Digest *b);
DigestText digest_format(const Digest *digest);
bool digest_parse(const char *text, Digest *digest); // from exactly 64 hexadecimal digits

#endif
