// A top-level declaration's fingerprint stands for its tokens, the options, and all that it could depend on:
// whatever declares a name that it spells, what those depend on, and what takes effect without being named.
// Within one session, two declarations with the same fingerprint check alike.

#ifndef KILN_CHECK_FINGERPRINT_H
#define KILN_CHECK_FINGERPRINT_H

#include "core/base/kept.h"
#include "core/check/checker.h"

typedef struct Fingerprints Fingerprints;

Fingerprints *fingerprints_new(Checker *c, Kept *kept);
uint64_t fingerprint_of(Fingerprints *f, const Decl *top_level); // 0 if it has none

#endif
