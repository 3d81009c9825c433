// The binary form of requests and outcomes, for workers' frames and for cache entries. An entry's key
// has the build id in it, but a change here must also change RECORD_FORMAT in results.c.

#ifndef KILN_DAEMON_WIRE_H
#define KILN_DAEMON_WIRE_H

#include "api/digest.h"
#include "api/outcome.h"
#include "core/base/text.h"

// What is read points into the bytes. Past their end, reads give zeros and set `failed`.
typedef struct WireReader {
    Arena *arena;
    KilnBytes rest;
    bool failed;
} WireReader;

void wire_put_number(Text *text, uint64_t number);
void wire_put_bytes(Text *text, KilnBytes bytes);
void wire_put_string(Text *text, const char *string); // NULL too
void wire_put_strings(Text *text, const char *const *strings, size_t count);
void wire_put_digest(Text *text, const Digest *digest);
void wire_put_settings(Text *text, const Settings *settings);
void wire_put_diagnostics(Text *text, const KilnDiagnostic *diagnostics, size_t count);
void wire_put_request(Text *text, const Request *request);
void wire_put_outcome(Text *text, const Outcome *outcome); // without its dependencies

uint64_t wire_get_number(WireReader *reader);
KilnBytes wire_get_bytes(WireReader *reader);
const char *wire_get_string(WireReader *reader);
Strings wire_get_strings(WireReader *reader);
Digest wire_get_digest(WireReader *reader);
Diagnostics wire_get_diagnostics(WireReader *reader);
Request wire_get_request(WireReader *reader);
Outcome wire_get_outcome(WireReader *reader);

static inline KilnBytes text_bytes(const Text *text)
{
    return (KilnBytes){text->bytes, text->length};
}

#endif
