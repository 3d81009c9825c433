// Paths as text: nothing here looks at a file system.

#ifndef KILN_BASE_PATH_H
#define KILN_BASE_PATH_H

#include "core/base/arena.h"

// With forward slashes, and without any `.` or `..` that can be resolved. An empty path becomes ".".
char *path_normalize(Arena *arena, const char *path);

// `path` as seen from `directory`, normalized. An absolute path stays as it is.
char *path_join(Arena *arena, const char *directory, const char *path);

// The way from `base` to `path`. Both are absolute and normalized.
char *path_relative(Arena *arena, const char *base, const char *path);

char *path_directory(Arena *arena, const char *path); // "." if it has none
const char *path_file_name(const char *path);

#endif
