// Source files: paths, the search for them, and their encodings.

#include "core/syntax/sources.h"

#include "core/base/path.h"
#include "core/syntax/codes.h"
#include "core/syntax/lexed.h"
#include "core/syntax/literal.h"

#include <string.h>

enum { LIMIT_FILE_SIZE = 32 << 20 };

LoadedFile *sources_open(Sources *sources, const char *path)
{
    Arena *arena = sources->compile->arena;
    path = path_normalize(arena, path);
    uint32_t known = sources->by_path.count;
    MapValue *entry = bytes_map_insert(arena, &sources->by_path, path, strlen(path));
    if (sources->by_path.count == known)
        return entry->pointer;

    KilnBytes bytes = {0};
    if (!sources->files.read(sources->files.context, path, &bytes)) {
        VEC_PUSH(arena, &sources->missing, path);
        return NULL;
    }
    VEC_PUSH(arena, &sources->read, path);
    if (bytes.size > LIMIT_FILE_SIZE)
        report_fatal(sources->compile, 0, CODE_LIMIT, "'%s' is larger than the limit of %d MiB for one file",
                     path, LIMIT_FILE_SIZE >> 20);
    LoadedFile *file = entry->pointer = ARENA_NEW(arena, LoadedFile);
    *file = (LoadedFile){.path = path, .bytes = bytes};
    return file;
}

static LoadedFile *sources_open_in(Sources *sources, const char *directory, size_t length, const char *name)
{
    if (!length || *name == '/')
        return sources_open(sources, name);
    Text path = {.arena = sources->compile->arena};
    text_append(&path, directory, length);
    text_add_char(&path, '/');
    text_add(&path, name);
    return sources_open(sources, text_string(&path));
}

LoadedFile *sources_open_beside(Sources *sources, const char *other_file, const char *name)
{
    return sources_open_in(sources, other_file, (size_t)(path_file_name(other_file) - other_file), name);
}

LoadedFile *sources_search(Sources *sources, const char *name)
{
    LoadedFile *file = NULL;
    for (size_t i = 0; i < sources->include_dir_count && !file; i++)
        file = sources_open_in(sources, sources->include_dirs[i], strlen(sources->include_dirs[i]), name);
    return file;
}

// `bytes` starts with its byte-order mark. The sandbox keeps iconv from loading its modules.
static Text decode_utf16(Arena *arena, const uint8_t *bytes, size_t size)
{
    size_t high = bytes[0] == 0xff;
    Text text = {.arena = arena};
    for (size_t i = 2; i + 1 < size; i += 2) {
        uint32_t unit = (uint32_t)bytes[i + high] << 8 | bytes[i + !high];
        uint32_t following = i + 3 < size ? (uint32_t)bytes[i + 2 + high] << 8 | bytes[i + 2 + !high] : 0;
        if (unit >> 10 == 0xd800 >> 10 && following >> 10 == 0xdc00 >> 10) {
            unit = 0x10000 + ((unit & 0x3ff) << 10 | (following & 0x3ff));
            i += 2;
        }
        literal_add_utf8(&text, unit);
    }
    return text;
}

static bool starts_with(KilnBytes bytes, const char *mark, size_t length)
{
    return bytes.size >= length && !memcmp(bytes.data, mark, length);
}

static const SourceFile *add_padded(Compile *compile, const char *path, KilnBytes bytes)
{
    char *text = arena_alloc(compile->arena, bytes.size + 1 + LEXER_PADDING);
    if (bytes.size)
        memcpy(text, bytes.data, bytes.size);
    return source_add(compile, path, text, (uint32_t)bytes.size);
}

const SourceFile *sources_text(Sources *sources, LoadedFile *file)
{
    if (file->source)
        return file->source;
    Compile *compile = sources->compile;
    KilnBytes bytes = file->bytes;
    if (starts_with(bytes, "\xff\xfe\0\0", 4) || starts_with(bytes, "\0\0\xfe\xff", 4))
        report_fatal(compile, 0, CODE_BAD_ENCODING, "'%s' is UTF-32; save it as UTF-8 or UTF-16", file->path);
    if (starts_with(bytes, "\xff\xfe", 2) || starts_with(bytes, "\xfe\xff", 2)) {
        Text text = decode_utf16(compile->arena, bytes.data, bytes.size);
        bytes = (KilnBytes){text.bytes, text.length};
    } else if (starts_with(bytes, "\xef\xbb\xbf", 3)) {
        bytes = (KilnBytes){(const char *)bytes.data + 3, bytes.size - 3};
    }
    file->source = add_padded(compile, file->path, bytes);
    file->lexed = sources->kept ? lexed_find(sources->kept, compile, file->source) : NULL;
    return file->source;
}

const void *sources_identity(Sources *sources, LoadedFile *file)
{
    if (file->identity)
        return file->identity;
    const char *name = path_file_name(file->path);
    uint64_t key[] = {hash_bytes(name, strlen(name)), hash_bytes(file->bytes.data, file->bytes.size),
                      file->bytes.size};
    MapValue *entry = bytes_map_insert(sources->compile->arena, &sources->by_contents, key, sizeof key);
    if (!entry->pointer)
        entry->pointer = file;
    const LoadedFile *twin = entry->pointer;
    bool is_same =
        twin == file || (file->bytes.size && !memcmp(twin->bytes.data, file->bytes.data, file->bytes.size));
    return file->identity = is_same ? twin : file;
}
