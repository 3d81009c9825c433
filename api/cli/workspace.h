// The caller's files. The compiler, here or on a server, knows each by its path from KILN_BASE_DIR, so two
// checkouts give the same bytes; messages and depfiles turn those paths back into the caller's.

#ifndef KILN_API_CLI_WORKSPACE_H
#define KILN_API_CLI_WORKSPACE_H

#include "api/digest.h"
#include "api/request.h"
#include "core/base/map.h"

typedef struct WorkspaceFile {
    const char *path;
    const char *unreadable; // why it could not be read, though it may exist
    bool exists, has_digest;
    KilnBytes contents;
    Digest digest;
} WorkspaceFile;

// A directory that the caller named, in both spellings.
typedef struct WorkspaceRoot {
    const char *portable, *caller;
} WorkspaceRoot;

// Start one as `Workspace workspace = {.arena = arena}`. It serves one thread, and reads each file once.
typedef struct Workspace {
    Arena *arena;
    const char *working_directory, *base; // absolute; NULL while every path is portable as it stands
    VEC(WorkspaceRoot) roots;
    BytesMap known_roots, files;
    const char *unreadable; // from a file that was asked for since workspace_files
} Workspace;

// A copy of the request with portable paths.
Request workspace_adopt(Workspace *workspace, const Request *request);

const char *workspace_caller_path(Workspace *workspace, const char *portable);
WorkspaceFile *workspace_file(Workspace *workspace, const char *portable);
const Digest *workspace_digest(WorkspaceFile *file);
KilnFiles workspace_files(Workspace *workspace); // for one compile

#endif
