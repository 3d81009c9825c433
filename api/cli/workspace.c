// Maps between the caller's paths and portable ones, and reads the files.

#include "api/cli/workspace.h"

#include "api/file.h"
#include "core/base/path.h"

#include <errno.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static const char standard_input[] = "<stdin>";

static bool find_base(Workspace *workspace, const char *path)
{
    if (workspace->base)
        return true;
    const char *base = getenv("KILN_BASE_DIR");
    char directory[PATH_MAX];
    if ((!base && *path != '/' && !strstr(path, "..")) || !getcwd(directory, sizeof directory))
        return false;
    workspace->working_directory = path_normalize(workspace->arena, directory);
    workspace->base = path_join(workspace->arena, directory, base ? base : ".");
    return true;
}

static const char *make_portable(Workspace *workspace, const char *path, bool is_directory)
{
    Arena *arena = workspace->arena;
    if (strcmp(path, "-") == 0)
        return standard_input;
    const char *caller = path_normalize(arena, path);
    const char *portable = caller;
    if (find_base(workspace, caller))
        portable =
            path_relative(arena, workspace->base, path_join(arena, workspace->working_directory, caller));
    WorkspaceRoot root = {portable, caller};
    if (!is_directory)
        root = (WorkspaceRoot){path_directory(arena, portable), path_directory(arena, caller)};
    if (!bytes_map_insert(arena, &workspace->known_roots, root.portable, strlen(root.portable))->number++)
        VEC_PUSH(arena, &workspace->roots, root);
    return portable;
}

Request workspace_adopt(Workspace *workspace, const Request *request)
{
    Request adopted = request_copy(request->arena, request);
    VEC_EACH (input, &adopted.inputs)
        *input = make_portable(workspace, *input, false);
    VEC_EACH (directory, &adopted.include_dirs)
        *directory = make_portable(workspace, *directory, true);
    return adopted;
}

// A file is spelled in the manner of the nearest directory that the caller named: absolute or relative.
const char *workspace_caller_path(Workspace *workspace, const char *portable)
{
    if (!workspace->base || *portable == '/' || strcmp(portable, standard_input) == 0)
        return portable;
    const WorkspaceRoot *nearest = workspace->roots.items;
    size_t longest = 0;
    VEC_EACH (root, &workspace->roots) {
        size_t length = strlen(root->portable);
        if (length > longest && strncmp(portable, root->portable, length) == 0 && portable[length] == '/') {
            nearest = root;
            longest = length;
        }
    }
    const char *absolute = path_join(workspace->arena, workspace->base, portable);
    return *nearest->caller == '/' ? absolute
                                   : path_relative(workspace->arena, workspace->working_directory, absolute);
}

WorkspaceFile *workspace_file(Workspace *workspace, const char *portable)
{
    Arena *arena = workspace->arena;
    MapValue *known = bytes_map_insert(arena, &workspace->files, portable, strlen(portable));
    if (known->pointer)
        return known->pointer;
    WorkspaceFile *file = known->pointer = ARENA_NEW(arena, WorkspaceFile);
    file->path = arena_string(arena, portable, strlen(portable));
    const char *path = workspace_caller_path(workspace, portable);
    file->exists = strcmp(path, standard_input) == 0
                       ? file_read_descriptor(arena, STDIN_FILENO, &file->contents)
                       : file_read(arena, path, &file->contents);
    if (!file->exists && errno != ENOENT && errno != ENOTDIR && errno != EISDIR && errno != ENAMETOOLONG)
        file->unreadable = arena_printf(arena, "cannot read '%s': %s", path, strerror(errno));
    return file;
}

const Digest *workspace_digest(WorkspaceFile *file)
{
    if (!file->has_digest)
        file->digest = digest_of(file->contents.data, file->contents.size);
    file->has_digest = true;
    return &file->digest;
}

static bool read_for_compiler(void *context, const char *path, KilnBytes *contents)
{
    Workspace *workspace = context;
    const WorkspaceFile *file = workspace_file(workspace, path);
    if (file->unreadable)
        workspace->unreadable = file->unreadable;
    *contents = file->contents;
    return file->exists;
}

KilnFiles workspace_files(Workspace *workspace)
{
    workspace->unreadable = NULL;
    return (KilnFiles){read_for_compiler, workspace};
}
