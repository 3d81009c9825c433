// Reads and checks the `files` of a request.

#include "daemon/sources.h"

#include "core/base/map.h"
#include "core/base/path.h"
#include "daemon/config.h"
#include "daemon/wire.h"

#include <stdlib.h>
#include <string.h>

static Problem refuse(Sources *sources, unsigned status, const char *path, const char *reason)
{
    return (Problem){status, arena_printf(sources->arena, "the file '%s' %s", path, reason), {0}};
}

static Problem add_contents(Sources *sources, const char *path, KilnBytes contents)
{
    if (contents.size > LIMIT_FILE_BYTES)
        return refuse(sources, 413, path, "is larger than the limit of 32 MiB");
    VEC_PUSH(
        sources->arena, &sources->files,
        (Source){path_normalize(sources->arena, path), digest_of(contents.data, contents.size), contents});
    return (Problem){0};
}

static Problem add_json(Sources *sources, const char *path, const json_t *file)
{
    const json_t *named = json_object_get(file, "sha256");
    KilnBytes contents;
    Digest digest;
    if (json_object_size(file) != 1 ||
        !(named || json_object_get(file, "text") || json_object_get(file, "base64")))
        return refuse(sources, 400, path, "must have exactly one of 'text', 'base64' and 'sha256'");
    if (!named)
        return json_get_bytes(sources->arena, file, &contents)
                   ? add_contents(sources, path, contents)
                   : refuse(sources, 400, path, "has a wrong 'text' or 'base64'");
    if (!json_is_string(named) || !digest_parse(json_string_value(named), &digest))
        return refuse(sources, 400, path, "needs 64 hexadecimal digits in 'sha256'");
    VEC_PUSH(sources->arena, &sources->files, (Source){path_normalize(sources->arena, path), digest, {0}});
    return (Problem){0};
}

static int compare_paths(const void *a, const void *b)
{
    return strcmp(((const Source *)a)->path, ((const Source *)b)->path);
}

static Problem seal(Sources *sources)
{
    Arena *arena = sources->arena;
    Problem problem = {0};
    BytesMap seen = {0};
    Text listing = {.arena = arena};
    if (sources->files.count)
        qsort(sources->files.items, sources->files.count, sizeof(Source), compare_paths);
    VEC_EACH (file, &sources->files) {
        if (file > sources->files.items && compare_paths(file - 1, file) == 0)
            return refuse(sources, 400, file->path, "is given twice");
        wire_put_string(&listing, file->path);
        wire_put_digest(&listing, &file->digest);
        if (!file->contents.data &&
            !bytes_map_insert(arena, &seen, &file->digest, sizeof(Digest))->number++ &&
            !cache_has(sources->cache, &(CacheKey){CACHE_BLOB, file->digest}))
            VEC_PUSH(arena, &problem.missing, arena_printf(arena, "%s", digest_format(&file->digest).text));
    }
    sources->digest = digest_of(text_string(&listing), listing.length);
    if (problem.missing.count) {
        problem.status = 409;
        problem.detail = "files named by digest are not here: upload those in 'missing'";
    }
    return problem;
}

Problem sources_read_json(Sources *sources, json_t *files)
{
    if (!json_is_object(files))
        return (Problem){400, files ? "'files' must be an object" : "'files' is missing", {0}};
    if (json_object_size(files) > LIMIT_FILES)
        return (Problem){413, "the request has more than the limit of 20,000 files", {0}};
    const char *path;
    json_t *file;
    json_object_foreach (files, path, file) {
        Problem problem = add_json(sources, path, file);
        if (problem.status)
            return problem;
    }
    return seal(sources);
}

Problem sources_read_bare(Sources *sources, const char *path, KilnBytes contents)
{
    Problem problem = add_contents(sources, path, contents);
    return problem.status ? problem : seal(sources);
}

const Source *sources_find(const Sources *sources, const char *path)
{
    if (!sources->files.count)
        return NULL;
    return bsearch(&(Source){.path = path}, sources->files.items, sources->files.count, sizeof(Source),
                   compare_paths);
}

bool sources_load(const Sources *sources, const Source *source, Arena *arena, KilnBytes *contents)
{
    *contents = source->contents;
    return contents->data ||
           cache_get(sources->cache, &(CacheKey){CACHE_BLOB, source->digest}, arena, contents);
}

static bool read_source(void *context, const char *path, KilnBytes *contents)
{
    Sources *sources = context;
    const Source *source = sources_find(sources, path_normalize(sources->arena, path));
    return source && sources_load(sources, source, sources->arena, contents);
}

KilnFiles sources_as_files(Sources *sources)
{
    return (KilnFiles){read_source, sources};
}
