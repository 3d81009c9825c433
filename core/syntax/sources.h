// Finds, reads and decodes source files, and remembers every look-up for the cache's keys.

#ifndef KILN_SYNTAX_SOURCES_H
#define KILN_SYNTAX_SOURCES_H

#include "core/base/compile.h"
#include "core/base/kept.h"
#include "core/kiln.h"

typedef struct LoadedFile {
    const char *path;
    KilnBytes bytes;
    const SourceFile *source;      // the decoded text, once sources_text has asked for it
    const struct LexedFile *lexed; // and its tokens, if the session keeps them
    const Name *guard;             // a macro whose definition makes the whole file empty
    const void *identity;          // see sources_identity
} LoadedFile;

typedef struct Sources {
    Compile *compile;
    Kept *kept; // or NULL
    KilnFiles files;
    const char *const *include_dirs;
    size_t include_dir_count;
    BytesMap by_path, by_contents;
    VEC(const char *) read, missing;
} Sources;

// Each returns NULL if there is no such file.
LoadedFile *sources_open(Sources *sources, const char *path);
LoadedFile *sources_open_beside(Sources *sources, const char *other_file, const char *name);
LoadedFile *sources_search(Sources *sources, const char *name); // in the include directories

const SourceFile *sources_text(Sources *sources, LoadedFile *file);

// Equal for one file reached by two paths, such as an absolute and a relative one. Only the
// `files` callback sees the file system, so such files are known by their name and contents.
const void *sources_identity(Sources *sources, LoadedFile *file);

#endif
