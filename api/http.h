// An HTTP client. libcurl is loaded on first use, because loading it takes longer than most compiles.

#ifndef KILN_API_HTTP_H
#define KILN_API_HTTP_H

#include "api/request.h"
#include "core/base/text.h"

typedef struct Http Http; // keeps its connection open; serves one thread at a time

typedef struct HttpCall {
    const char *method, *url;
    Strings headers; // "Name: value"
    KilnBytes body;
    long connect_ms, total_ms;           // 0 is no limit on the total,
    long stall_seconds;                  // or on a silence
    const char *aws_provider, *aws_keys; // to sign with SigV4: "aws:amz:REGION:s3" and "KEY:SECRET"
    // If set, gets each line of a 200 reply as it arrives, and may return false to hang up.
    bool (*on_line)(void *context, const char *line, size_t length);
    void *context;

    long status;       // 0 if no reply began
    const char *error; // why the reply is missing or cut short; or NULL
    bool timed_out;
    long retry_after; // in seconds
    Text reply;
} HttpCall;

// NULL, with `error` set, if libcurl is missing.
Http *http_open(const char **error);
void http_close(Http *http);
void http_perform(Http *http, Arena *arena, HttpCall *call);

#endif
