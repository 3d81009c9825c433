// What a session keeps between compiles, so that a permutation pays mostly for what differs. Keys hold the
// addresses of names, so all this goes when the session's names do. None of it may affect a result.

#ifndef KILN_BASE_KEPT_H
#define KILN_BASE_KEPT_H

#include "core/base/map.h"

typedef struct Kept {
    Arena arena;
    size_t budget;         // in bytes
    Map files_seen;        // by the hash of their text
    BytesMap lexed_files;  // by their text
    BytesMap fingerprints; // of declarations: see core/check/fingerprint.h
    BytesMap clean_bodies; // those that checked without a diagnostic, by fingerprint and offset
} Kept;

static inline bool kept_has_room(const Kept *kept, size_t size)
{
    return kept->arena.reserved + size <= kept->budget;
}

#endif
