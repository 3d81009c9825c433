// Path arithmetic.

#include "core/base/path.h"

#include "core/base/text.h"

#include <string.h>

char *path_normalize(Arena *arena, const char *path)
{
    char *result = arena_alloc(arena, strlen(path) + 2);
    bool absolute = *path == '/';
    size_t length = 0;
    if (absolute)
        result[length++] = '/';
    size_t root = length, floor = length; // `..` removes nothing below the floor
    for (size_t size; *(path += strspn(path, "/\\")); path += size) {
        size = strcspn(path, "/\\");
        bool is_parent = size == 2 && path[0] == '.' && path[1] == '.';
        if (is_parent && length > floor) {
            while (length > floor && result[--length] != '/')
                continue;
        } else if (!(size == 1 && *path == '.') && !(is_parent && absolute)) {
            if (length > root)
                result[length++] = '/';
            memcpy(result + length, path, size);
            length += size;
            floor = is_parent ? length : floor;
        }
    }
    if (!length)
        result[length++] = '.';
    result[length] = 0;
    return result;
}

char *path_join(Arena *arena, const char *directory, const char *path)
{
    return path_normalize(arena, *path == '/' ? path : arena_printf(arena, "%s/%s", directory, path));
}

char *path_relative(Arena *arena, const char *base, const char *path)
{
    for (;;) {
        base += *base == '/';
        path += *path == '/';
        size_t size = strcspn(base, "/");
        if (!size || size != strcspn(path, "/") || memcmp(base, path, size) != 0)
            break;
        base += size;
        path += size;
    }
    Text text = {.arena = arena};
    for (; *base; base += *base == '/') {
        text_add(&text, "../");
        base += strcspn(base, "/");
    }
    text_add(&text, path);
    return path_normalize(arena, text_string(&text));
}

char *path_directory(Arena *arena, const char *path)
{
    return path_normalize(arena, arena_string(arena, path, (size_t)(path_file_name(path) - path)));
}

const char *path_file_name(const char *path)
{
    const char *slash = strrchr(path, '/');
    return slash ? slash + 1 : path;
}
