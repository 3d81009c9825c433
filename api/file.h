// Whole files, read at once and written atomically. A failure leaves its cause in errno.

#ifndef KILN_API_FILE_H
#define KILN_API_FILE_H

#include "core/base/arena.h"
#include "core/kiln.h"

// The bytes are followed by a NUL.
bool file_read(Arena *arena, const char *path, KilnBytes *contents);
bool file_read_descriptor(Arena *arena, int descriptor, KilnBytes *contents);
bool file_write_descriptor(int descriptor, KilnBytes contents);

// Writes beside `path` and renames. What is not a plain file, such as a pipe or a link, is written through.
bool file_write(const char *path, KilnBytes contents);

bool file_make_directories(const char *path);

// Where Kiln keeps things between runs: $XDG_CACHE_HOME/kiln. NULL if there is no home.
const char *file_cache_directory(Arena *arena);

#endif
