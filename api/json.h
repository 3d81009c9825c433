// The JSON forms of requests and replies, in both directions. api/openapi.yaml describes them.
// What is read is copied into an arena. A function that returns a string returns NULL, or what is wrong.

#ifndef KILN_API_JSON_H
#define KILN_API_JSON_H

#include "api/digest.h"
#include "api/outcome.h"
#include "core/base/text.h"

#include <jansson.h>

// Bytes that are not UTF-8 become U+FFFD. NULL stays NULL.
json_t *json_from_text(const char *text);
json_t *json_from_strings(const Strings *strings);
const char *json_copy_string(Arena *arena, const json_t *value); // NULL unless it is a string without NULs
void json_append(Text *text, const json_t *value, size_t flags);

// Sets `text` if `as_text` and the bytes are UTF-8, and `base64` otherwise.
void json_put_bytes(json_t *object, KilnBytes bytes, bool as_text);
bool json_get_bytes(Arena *arena, const json_t *object, KilnBytes *bytes);

// Everything but `files`. It means the same only if JSON can carry the request: all its text is UTF-8.
bool json_can_carry(const Request *request);
json_t *json_from_request(const Request *request);

typedef struct JsonJob {
    Request request;
    bool omits_output; // "inline": false
} JsonJob;

// Reads a request in either form, but for the field `other`, which is the caller's. `files` has the
// response files of `args`.
const char *json_to_job(Arena *arena, json_t *object, const char *other, const KilnFiles *files,
                        JsonJob *job);

// Adds `ok`, `validated`, `output`, `diagnostics`, `dependencies` and `reflection` to a reply.
void json_put_outcome(json_t *reply, const Outcome *outcome, const Digest *output_digest);
// Writes a reply that json_put_outcome has filled, with the output's own bytes if it describes one.
void json_append_with_output(Text *text, json_t *reply, KilnBytes output, bool as_text);
bool json_to_outcome(Arena *arena, const json_t *reply, Outcome *outcome);

#endif
