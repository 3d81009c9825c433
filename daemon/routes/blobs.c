// The routes that name things by digest: blobs, and the purging of results.

#include "daemon/routes/routes.h"

// Returns false after refusing.
static bool read_digest(Exchange *exchange, Digest *digest)
{
    if (digest_parse(exchange->parameter, digest))
        return true;
    reply_refusal(exchange, 400, "the path must end with a SHA-256 digest, in 64 hexadecimal digits");
    return false;
}

void route_put_blob(Exchange *exchange)
{
    CacheEntry entry = {{.kind = CACHE_BLOB}, exchange_body(exchange)};
    if (!read_digest(exchange, &entry.key.digest))
        return;
    if (entry.value.size > LIMIT_FILE_BYTES) {
        reply_refusal(exchange, 413, "the file is larger than the limit of 32 MiB");
        return;
    }
    Digest actual = digest_of(entry.value.data, entry.value.size);
    if (!digest_equal(&actual, &entry.key.digest))
        reply_refusal(exchange, 400,
                      arena_printf(&exchange->arena, "the body does not match its digest: its SHA-256 is %s",
                                   digest_format(&actual).text));
    else if (!cache_put(exchange->service->results.cache, &entry, 1))
        reply_refusal(exchange, 413, "the file does not fit in the cache (--cache-size)");
    else
        reply_bytes(exchange, 201, NULL, (KilnBytes){0});
}

void route_get_blob(Exchange *exchange)
{
    CacheKey key = {.kind = CACHE_BLOB};
    KilnBytes bytes;
    if (!read_digest(exchange, &key.digest))
        return;
    if (cache_get(exchange->service->results.cache, &key, &exchange->arena, &bytes))
        reply_bytes(exchange, 200, "application/octet-stream", bytes);
    else
        reply_refusal(exchange, 404, "there is no blob with this digest");
}

static Problem list_missing(Exchange *exchange, json_t *object, json_t *missing)
{
    json_t *digests, *item;
    json_error_t error;
    size_t i;
    if (json_unpack_ex(object, &error, JSON_STRICT, "{s:o}", "digests", &digests) != 0)
        return (Problem){400, arena_printf(&exchange->arena, "%s", error.text), {0}};
    if (json_array_size(digests) > LIMIT_FILES)
        return (Problem){413, "the request has more than the limit of 20,000 digests", {0}};
    json_array_foreach (digests, i, item) {
        CacheKey key = {.kind = CACHE_BLOB};
        if (!json_is_string(item) || !digest_parse(json_string_value(item), &key.digest))
            return (Problem){400, "each of 'digests' must be 64 hexadecimal digits", {0}};
        if (!cache_has(exchange->service->results.cache, &key))
            json_array_append(missing, item);
    }
    return (Problem){json_is_array(digests) ? 0 : 400, "'digests' must be a list", {0}};
}

void route_missing_blobs(Exchange *exchange)
{
    Problem problem;
    json_t *object = exchange_parse_body(exchange, &problem), *missing = json_array();
    if (object)
        problem = list_missing(exchange, object, missing);
    json_decref(object);
    if (problem.status) {
        json_decref(missing);
        reply_problem(exchange, problem);
    } else {
        reply_json(exchange, 200, json_pack("{s:o}", "missing", missing));
    }
}

void route_purge(Exchange *exchange)
{
    Digest key;
    if (!read_digest(exchange, &key))
        return;
    unsigned status = results_purge(&exchange->service->results, &key);
    memory_clear(exchange->service->replies);
    if (status == 204)
        reply_bytes(exchange, status, NULL, (KilnBytes){0});
    else
        reply_refusal(exchange, status,
                      status == 404 ? "there is no result with this key"
                                    : "the result is purged here, but the shared store failed");
}
