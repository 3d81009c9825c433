// Writes a build's outputs in ShaderMake's forms, and remembers what they came from.

#include "api/cli/build/outputs.h"

#include "api/cli/format.h"
#include "api/file.h"
#include "api/json.h"
#include "core/base/path.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

typedef struct Forms {
    bool binary, header;
} Forms;

static Forms blob_forms(const Plan *plan)
{
    return (Forms){plan->settings.given[SET_BINARY_BLOB] != NULL,
                   plan->settings.given[SET_HEADER_BLOB] != NULL};
}

// A shader without defines gets a bare module in place of a blob.
static Forms task_forms(const Plan *plan, const Task *task)
{
    Forms bare = *task->key ? (Forms){0} : blob_forms(plan);
    return (Forms){plan->settings.given[SET_BINARY] || bare.binary,
                   plan->settings.given[SET_HEADER] || bare.header};
}

bool task_joins_blob(const Plan *plan, const Task *task)
{
    return *task->key && (blob_forms(plan).binary || blob_forms(plan).header);
}

static bool write_file(Arena *arena, const char *path, KilnBytes bytes)
{
    if (file_write(path, bytes) ||
        (file_make_directories(path_directory(arena, path)) && file_write(path, bytes)))
        return true;
    complain("error", "cannot write '%s': %s", path, strerror(errno));
    return false;
}

static bool write_forms(const Plan *plan, Forms forms, const char *name, KilnBytes bytes)
{
    Arena arena = {0};
    const char *path = arena_printf(&arena, "%s%s", name, plan->extension);
    bool ok = !forms.binary || write_file(&arena, path, bytes);
    if (ok && forms.header) {
        Text text = {.arena = &arena};
        const char *variable =
            arena_printf(&arena, "g_%s_%s", path_file_name(name), plan->is_wgsl ? "wgsl" : "spirv");
        format_embedded(&text, EMBED_BUILD_HEADER, variable, bytes);
        ok = write_file(&arena, arena_printf(&arena, "%s.h", path), (KilnBytes){text.bytes, text.length});
    }
    arena_free(&arena);
    return ok;
}

static bool forms_exist(const Plan *plan, Forms forms, const char *name)
{
    Arena *arena = plan->command.arena;
    return (!forms.binary || access(arena_printf(arena, "%s%s", name, plan->extension), F_OK) == 0) &&
           (!forms.header || access(arena_printf(arena, "%s%s.h", name, plan->extension), F_OK) == 0);
}

bool outputs_write_task(const Plan *plan, const Task *task, KilnBytes code)
{
    return write_forms(plan, task_forms(plan, task), task->name, code);
}

static void add_size(Text *text, size_t size)
{
    for (int shift = 0; shift < 32; shift += 8)
        text_add_char(text, (char)(size >> shift));
}

bool outputs_write_blob(const Plan *plan, const Shader *shader)
{
    Arena arena = {0};
    Text blob = {.arena = &arena};
    text_add(&blob, "NVSP");
    for (uint32_t i = 0; i < shader->tasks.count; i++) {
        const Task *task = shader->tasks.items[i];
        add_size(&blob, strlen(task->key));
        add_size(&blob, task->code.size);
        text_add(&blob, task->key);
        text_append(&blob, task->code.data, task->code.size);
    }
    bool ok = write_forms(plan, blob_forms(plan), shader->name, (KilnBytes){blob.bytes, blob.length});
    arena_free(&arena);
    return ok;
}

static bool is_relaxed(const Plan *plan, const char *path)
{
    const Strings *relaxed = &plan->settings.relaxed_includes;
    for (uint32_t i = 0; i < relaxed->count; i++)
        if (strcmp(path_file_name(relaxed->items[i]), path_file_name(path)) == 0)
            return true;
    return false;
}

Digest task_fingerprint(const Plan *plan, const Task *task, const Request *request, Workspace *workspace)
{
    Arena arena = {0};
    Text text = {.arena = &arena};
    Forms own = task_forms(plan, task), blob = blob_forms(plan);
    text_printf(&text, "%s %d%d%d%d %s\n", kiln_build_id(), own.binary, own.header, blob.binary, blob.header,
                task->key);
    if (task_joins_blob(plan, task))
        text_printf(&text, "%u of %u\n", task->position, task->shader->tasks.count);
    json_t *object = json_from_request(request);
    json_append(&text, object, JSON_COMPACT);
    json_decref(object);
    for (uint32_t i = 0; i < task->reads.count; i++) {
        const char *path = task->reads.items[i];
        WorkspaceFile *file = is_relaxed(plan, path) ? NULL : workspace_file(workspace, path);
        text_append(&text, path, strlen(path) + 1);
        if (file && file->exists)
            text_append(&text, workspace_digest(file), sizeof(Digest));
    }
    Digest digest = digest_of(text.bytes, text.length);
    arena_free(&arena);
    return digest;
}

// Several lists may share one output directory, so each has a record of its own.
static const char *record_path(const Plan *plan)
{
    Arena *arena = plan->command.arena;
    const char *name = arena_printf(arena, "%s%s", plan->settings.given[SET_CONFIG], plan->extension);
    Digest digest = digest_of(name, strlen(name));
    return arena_printf(arena, "%s/.kiln-build-%.8s", plan->settings.given[SET_OUT],
                        digest_format(&digest).text);
}

// The record is {"reads": [[PATH...]...], "tasks": {NAME: [INDEX INTO READS, FINGERPRINT]}}.
void record_load(Plan *plan)
{
    Arena *arena = plan->command.arena;
    json_t *record = json_load_file(record_path(plan), 0, NULL), *list, *item;
    const json_t *lists = json_object_get(record, "reads");
    Strings *reads = ARENA_ARRAY(arena, Strings, json_array_size(lists) + 1);
    size_t i, j;
    json_array_foreach (lists, i, list)
        json_array_foreach (list, j, item)
            if (json_is_string(item))
                VEC_PUSH(arena, &reads[i], json_copy_string(arena, item));
    VEC_EACH (each, &plan->tasks) {
        Task *task = *each;
        int index;
        const char *hex;
        if (json_unpack(record, "{s:{s:[is]}}", "tasks", task->name, &index, &hex) == 0 &&
            (size_t)index < json_array_size(lists) && digest_parse(hex, &task->fingerprint) &&
            forms_exist(plan, task_forms(plan, task), task->name) &&
            (!task_joins_blob(plan, task) || forms_exist(plan, blob_forms(plan), task->shader->name)))
            task->reads = reads[index];
    }
    json_decref(record);
}

void record_save(const Plan *plan)
{
    Arena *arena = plan->command.arena;
    json_t *lists = json_array(), *tasks = json_object(),
           *record = json_pack("{s:o, s:o}", "reads", lists, "tasks", tasks);
    for (uint32_t i = 0; i < plan->tasks.count; i++) {
        const Task *task = plan->tasks.items[i];
        if (task->is_stale || (task_joins_blob(plan, task) && task->shader->unfinished))
            continue;
        // Neighbouring permutations mostly read the same files.
        json_t *reads = json_from_strings(&task->reads);
        if (!json_equal(reads, json_array_get(lists, json_array_size(lists) - 1)))
            json_array_append(lists, reads);
        json_decref(reads);
        DigestText hex = digest_format(&task->fingerprint);
        json_object_set_new(tasks, task->name, json_pack("[is]", (int)json_array_size(lists) - 1, hex.text));
    }
    Text text = {.arena = arena};
    json_append(&text, record, JSON_COMPACT);
    json_decref(record);
    write_file(arena, record_path(plan), (KilnBytes){text.bytes, text.length});
}
