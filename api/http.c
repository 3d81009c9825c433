// HTTP through a libcurl that is opened at run time.

#include "api/http.h"

#define CURL_DISABLE_TYPECHECK
#include <curl/curl.h>
#include <dlfcn.h>
#include <stdlib.h>
#include <string.h>

#ifdef __APPLE__
#define LIBCURL "libcurl.4.dylib"
#else
#define LIBCURL "libcurl.so.4"
#endif

enum { REPLY_LIMIT = 1 << 30 };

#define CURL_FUNCTIONS(X)                                                                                    \
    X(easy_init)                                                                                             \
    X(easy_cleanup)                                                                                          \
    X(easy_reset)                                                                                            \
    X(easy_setopt) X(easy_perform) X(easy_getinfo) X(easy_strerror) X(slist_append) X(slist_free_all)

struct Http {
#define DECLARE(name) __typeof__(curl_##name) *(name);
    CURL_FUNCTIONS(DECLARE)
    CURL *handle;
    HttpCall *call;
};

Http *http_open(const char **error)
{
    void *library = dlopen(LIBCURL, RTLD_LAZY | RTLD_LOCAL);
    Http *http = library ? calloc(1, sizeof *http) : NULL;
    bool whole = http != NULL;
#define LOAD(name) whole = whole && (*(void **)&http->name = dlsym(library, "curl_" #name));
    CURL_FUNCTIONS(LOAD)
    if (whole)
        http->handle = http->easy_init();
    if (whole && http->handle)
        return http;
    *error = "cannot load " LIBCURL;
    free(http);
    return NULL;
}

void http_close(Http *http)
{
    if (http)
        http->easy_cleanup(http->handle);
    free(http);
}

// Hands over each whole line, and keeps the rest. Only the last `fresh` bytes can hold a line's end.
static bool deliver_lines(HttpCall *call, size_t fresh)
{
    char *start = call->reply.bytes, *end = start + call->reply.length, *newline;
    for (char *from = end - fresh; (newline = memchr(from, '\n', (size_t)(end - from))); from = start) {
        if (!call->on_line(call->context, start, (size_t)(newline - start)))
            return false;
        start = newline + 1;
    }
    call->reply.length = (size_t)(end - start);
    if (start != call->reply.bytes)
        memmove(call->reply.bytes, start, call->reply.length);
    return true;
}

static size_t receive(char *bytes, size_t size, size_t count, void *context)
{
    Http *http = context;
    HttpCall *call = http->call;
    size *= count;
    if (!size || call->reply.length > REPLY_LIMIT)
        return 0;
    text_append(&call->reply, bytes, size);
    http->easy_getinfo(http->handle, CURLINFO_RESPONSE_CODE, &call->status);
    return call->on_line && call->status == 200 && !deliver_lines(call, size) ? 0 : size;
}

static void configure(Http *http, const HttpCall *call)
{
    CURL *handle = http->handle;
    http->easy_reset(handle);
    http->easy_setopt(handle, CURLOPT_URL, call->url);
    http->easy_setopt(handle, CURLOPT_PROTOCOLS_STR, "http,https");
    http->easy_setopt(handle, CURLOPT_CUSTOMREQUEST, call->method);
    http->easy_setopt(handle, CURLOPT_USERAGENT, "kiln/" KILN_VERSION);
    http->easy_setopt(handle, CURLOPT_NOSIGNAL, 1L);
    http->easy_setopt(handle, CURLOPT_CONNECTTIMEOUT_MS, call->connect_ms);
    http->easy_setopt(handle, CURLOPT_TIMEOUT_MS, call->total_ms);
    http->easy_setopt(handle, CURLOPT_LOW_SPEED_LIMIT, 1L);
    http->easy_setopt(handle, CURLOPT_LOW_SPEED_TIME, call->stall_seconds);
    http->easy_setopt(handle, CURLOPT_WRITEFUNCTION, receive);
    http->easy_setopt(handle, CURLOPT_WRITEDATA, http);
    if (getenv("KILN_CA_FILE"))
        http->easy_setopt(handle, CURLOPT_CAINFO, getenv("KILN_CA_FILE"));
    if (call->method[0] == 'P') {
        http->easy_setopt(handle, CURLOPT_POSTFIELDSIZE_LARGE, (curl_off_t)call->body.size);
        http->easy_setopt(handle, CURLOPT_POSTFIELDS, call->body.size ? call->body.data : "");
    }
    if (call->aws_provider) {
        http->easy_setopt(handle, CURLOPT_AWS_SIGV4, call->aws_provider);
        http->easy_setopt(handle, CURLOPT_USERPWD, call->aws_keys);
    }
}

void http_perform(Http *http, Arena *arena, HttpCall *call)
{
    // Waiting for "100 Continue" would cost a round trip. libcurl 7.88 would sign the empty header.
    struct curl_slist *headers = call->aws_provider ? NULL : http->slist_append(NULL, "Expect:");
    VEC_EACH (header, &call->headers)
        headers = http->slist_append(headers, *header);
    http->call = call;
    call->reply = (Text){.arena = arena};
    configure(http, call);
    http->easy_setopt(http->handle, CURLOPT_HTTPHEADER, headers);

    CURLcode code = http->easy_perform(http->handle);
    curl_off_t retry_after = 0;
    http->easy_getinfo(http->handle, CURLINFO_RESPONSE_CODE, &call->status);
    http->easy_getinfo(http->handle, CURLINFO_RETRY_AFTER, &retry_after);
    call->retry_after = (long)retry_after;
    call->error = code == CURLE_OK ? NULL : http->easy_strerror(code);
    call->timed_out = code == CURLE_OPERATION_TIMEDOUT;
    http->slist_free_all(headers);
}
