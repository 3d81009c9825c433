// Chooses WGSL identifiers: the user's own, wherever they are legal and free.

#ifndef KILN_WGSL_NAMER_H
#define KILN_WGSL_NAMER_H

#include "core/base/compile.h"

// Start one as `Namer namer = {.compile = compile}`.
typedef struct Namer {
    Compile *compile;
    Map owners;   // the scope that last took each name
    Map suffixes; // the scope, and the last number that it added to each name
    uint32_t scope;
} Namer;

// Starts a function or a struct, whose names may repeat those of an earlier one.
void namer_open_scope(Namer *namer);

// `wanted` may be NULL, which asks for `fallback`.
const Name *namer_global(Namer *namer, const Name *wanted, const char *fallback);
const Name *namer_local(Namer *namer, const Name *wanted, const char *fallback);
const Name *namer_member(Namer *namer, const Name *wanted); // for a Namer that names nothing else

#endif
