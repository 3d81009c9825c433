// Reading and writing whole files.

#define _GNU_SOURCE // renameat2, where there is one

#include "api/file.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum { PIPE_CHUNK = 4096, TEMPORARY_ATTEMPTS = 1000 };

bool file_read_descriptor(Arena *arena, int descriptor, KilnBytes *contents)
{
    struct stat status;
    if (fstat(descriptor, &status) != 0)
        return false;
    bool is_sized = S_ISREG(status.st_mode) && status.st_size > 0;
    size_t size = 0, capacity = is_sized ? (size_t)status.st_size : PIPE_CHUNK;
    char *bytes = arena_alloc(arena, capacity + 1);
    while (!is_sized || size < capacity) {
        if (size == capacity) {
            capacity *= 2;
            bytes = memcpy(arena_alloc(arena, capacity + 1), bytes, size);
        }
        ssize_t got = read(descriptor, bytes + size, capacity - size);
        if (got == 0)
            break;
        if (got < 0 && errno != EINTR)
            return false;
        size += got > 0 ? (size_t)got : 0;
    }
    *contents = (KilnBytes){bytes, size};
    return true;
}

// Closes without hiding why the work before it failed.
static bool close_after(int descriptor, bool ok)
{
    int cause = errno;
    bool closed = close(descriptor) == 0;
    if (!ok)
        errno = cause;
    return ok && closed;
}

bool file_read(Arena *arena, const char *path, KilnBytes *contents)
{
    int descriptor = open(path, O_RDONLY | O_CLOEXEC);
    return descriptor >= 0 && close_after(descriptor, file_read_descriptor(arena, descriptor, contents));
}

bool file_write_descriptor(int descriptor, KilnBytes contents)
{
    for (size_t done = 0; done < contents.size;) {
        ssize_t written = write(descriptor, (const char *)contents.data + done, contents.size - done);
        if (written < 0 && errno != EINTR)
            return false;
        done += written > 0 ? (size_t)written : 0;
    }
    return true;
}

static int open_temporary(const char *path, char temporary[PATH_MAX])
{
    const char *slash = strrchr(path, '/');
    int directory_length = slash ? (int)(slash + 1 - path) : 0, descriptor = -1;
    for (int attempt = 0; attempt < TEMPORARY_ATTEMPTS; attempt++) {
        snprintf(temporary, PATH_MAX, "%.*s.kiln-%ld-%d.tmp", directory_length, path, (long)getpid(),
                 attempt);
        descriptor = open(temporary, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
        if (descriptor >= 0 || errno != EEXIST)
            break;
    }
    return descriptor;
}

// ext4 starts writing a file out when it is renamed over another, which takes a fifth of a small compile.
// An exchange is as atomic, and does not.
static bool replace(const char *temporary, const char *path, bool exists)
{
#ifdef RENAME_EXCHANGE
    if (exists && renameat2(AT_FDCWD, temporary, AT_FDCWD, path, RENAME_EXCHANGE) == 0)
        return unlink(temporary) == 0;
#else
    (void)exists;
#endif
    return rename(temporary, path) == 0;
}

bool file_write(const char *path, KilnBytes contents)
{
    struct stat status;
    bool exists = lstat(path, &status) == 0;
    if (exists && !S_ISREG(status.st_mode)) {
        int descriptor = open(path, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0666);
        return descriptor >= 0 && close_after(descriptor, file_write_descriptor(descriptor, contents));
    }
    char temporary[PATH_MAX];
    int descriptor = open_temporary(path, temporary);
    if (descriptor < 0)
        return false;
    if (close_after(descriptor, file_write_descriptor(descriptor, contents)) &&
        replace(temporary, path, exists))
        return true;
    int cause = errno;
    unlink(temporary);
    errno = cause;
    return false;
}

bool file_make_directories(const char *path)
{
    char partial[PATH_MAX];
    for (size_t length = strspn(path, "/"); path[length]; length += strspn(path + length, "/")) {
        length += strcspn(path + length, "/");
        snprintf(partial, sizeof partial, "%.*s", (int)length, path);
        if (mkdir(partial, 0777) != 0 && errno != EEXIST)
            return false;
    }
    return true;
}

const char *file_cache_directory(Arena *arena)
{
    const char *cache = getenv("XDG_CACHE_HOME"), *home = getenv("HOME");
    if (cache && *cache)
        return arena_printf(arena, "%s/kiln", cache);
    return home && *home ? arena_printf(arena, "%s/.cache/kiln", home) : NULL;
}
