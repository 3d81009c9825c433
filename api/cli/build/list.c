// Reads a list of shaders: its conditions, its braces, and the names of its outputs.

#include "api/cli/build/plan.h"
#include "api/file.h"
#include "core/base/map.h"
#include "core/base/path.h"
#include "core/base/text.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

enum { TASK_LIMIT = 1000000, BRACE_LIMIT = 1000 };

typedef struct ListReader {
    Plan *plan;
    Arena *arena;
    uint32_t line_number;
    BytesMap outputs, shaders;
    VEC(bool) conditions;
} ListReader;

static bool fail_at_line(ListReader *reader, const char *message)
{
    Plan *plan = reader->plan;
    return command_fail(&plan->command, "%s:%u: %s", plan->settings.given[SET_CONFIG], reader->line_number,
                        message);
}

// ShaderMake names a permutation by its C++ library's string hash. On Linux that is MurmurHash64A.
static uint32_t hash_permutation(const char *key)
{
    const uint64_t multiplier = 0xc6a4a7935bd1e995U, seed = 0xc70f6907U;
    size_t length = strlen(key);
    uint64_t hash = seed ^ (length * multiplier);
    for (size_t at = 0; at < length; at += 8) {
        uint64_t word = 0;
        for (size_t i = 0; i < 8 && at + i < length; i++)
            word |= (uint64_t)(unsigned char)key[at + i] << (8 * i);
        if (at + 8 <= length) {
            word *= multiplier;
            word = (word ^ word >> 47) * multiplier;
        }
        hash = (hash ^ word) * multiplier;
    }
    hash = (hash ^ hash >> 47) * multiplier;
    hash ^= hash >> 47;
    return (uint32_t)(hash ^ hash >> 32);
}

static int compare_strings(const void *a, const void *b)
{
    return strcmp(*(const char *const *)a, *(const char *const *)b);
}

static const char *join_sorted(Arena *arena, Strings *defines)
{
    Text text = {.arena = arena};
    if (defines->count)
        qsort((void *)defines->items, defines->count, sizeof *defines->items, compare_strings);
    VEC_EACH (define, defines)
        text_printf(&text, text.length ? " %s" : "%s", *define);
    return text_string(&text);
}

// Suffixes go before the first extension that is left: Blur.cs.hlsl gives Blur_Entry_HASH.cs.
static const char *output_name(const Plan *plan, Arena *scratch, const BuildSettings *line,
                               const char *source, const char *hash)
{
    const char *subdirectory = line->given[SET_SUBDIRECTORY], *suffix = line->given[SET_SUFFIX];
    const char *entry = line->given[SET_ENTRY], *path = path_normalize(scratch, source);
    while (strncmp(path, "../", 3) == 0)
        path += 3;
    const char *file = path_file_name(path), *last_dot = strrchr(file, '.');
    if (subdirectory || plan->settings.given[SET_FLATTEN] || *path == '/')
        path = file;
    const char *first_dot = file + strcspn(file, ".");
    bool names_entry = entry && strcmp(entry, "main") != 0;
    const char *name = arena_printf(scratch, "%.*s%s%s%s%s%.*s", (int)(first_dot - path), path,
                                    suffix ? suffix : "", names_entry ? "_" : "", names_entry ? entry : "",
                                    hash, last_dot ? (int)(last_dot - first_dot) : 0, first_dot);
    const char *directory =
        path_join(scratch, plan->settings.given[SET_OUT], subdirectory ? subdirectory : ".");
    name = path_join(scratch, directory, name);
    return arena_string(plan->command.arena, name, strlen(name));
}

static bool file_task(ListReader *reader, Task *task, const char *shader_name)
{
    Arena *arena = reader->arena;
    const char *const *given = reader->plan->settings.given;
    if (bytes_map_insert(arena, &reader->outputs, task->name, strlen(task->name))->number++)
        return fail_at_line(reader,
                            arena_printf(arena, "an earlier permutation also writes '%s'", task->name));
    MapValue *known = bytes_map_insert(arena, &reader->shaders, shader_name, strlen(shader_name));
    if (!known->pointer)
        known->pointer = arena_copy(arena, &(Shader){.name = shader_name}, sizeof(Shader));
    Shader *shader = task->shader = known->pointer;
    if ((given[SET_BINARY_BLOB] || given[SET_HEADER_BLOB]) && shader->tasks.count &&
        (!*task->key || !*shader->tasks.items[0]->key))
        return fail_at_line(
            reader,
            arena_printf(arena, "the blob '%s' would have a permutation without defines", shader_name));
    task->position = shader->tasks.count;
    VEC_PUSH(arena, &shader->tasks, task);
    VEC_PUSH(arena, &reader->plan->tasks, task);
    return true;
}

static bool add_task(ListReader *reader, const char *line)
{
    Arena scratch = {0}, *arena = reader->arena;
    Command command = {.arena = &scratch};
    BuildSettings settings = {0};
    const char *source = plan_read_line(&command, line, &settings);
    bool ok = source || fail_at_line(reader, command.error);
    if (ok) {
        Task *task = ARENA_NEW(arena, Task);
        *task = (Task){line, reader->line_number, .key = join_sorted(arena, &settings.defines)};
        const char *hash = *task->key ? arena_printf(&scratch, "_%08X", hash_permutation(task->key)) : "";
        task->name = output_name(reader->plan, &scratch, &settings, source, hash);
        ok = file_task(reader, task, output_name(reader->plan, &scratch, &settings, source, ""));
    }
    arena_free(&scratch);
    return ok;
}

static bool expand_braces(ListReader *reader, const char *line)
{
    const char *open = strchr(line, '{'), *close = open ? strchr(open, '}') : NULL;
    if (!open)
        return add_task(reader, line);
    for (const char *choice = open + 1; choice <= close;) {
        size_t length = strcspn(choice, ",}");
        if (!expand_braces(reader, arena_printf(reader->arena, "%.*s%.*s%s", (int)(open - line), line,
                                                (int)length, choice, close + 1)))
            return false;
        choice += length + 1;
    }
    return true;
}

// Counts before expanding, so that a line with too many permutations is refused at once.
static bool read_shader_line(ListReader *reader, const char *line)
{
    uint64_t count = 1;
    uint32_t braces = 0;
    for (const char *at = line; (at = strchr(at, '{')); braces++) {
        uint64_t choices = 1;
        while (*++at && *at != '}' && *at != '{')
            choices += *at == ',';
        if (*at != '}')
            return fail_at_line(reader, "a '{' has no '}'");
        count *= choices;
        if (count + reader->plan->tasks.count > TASK_LIMIT || braces == BRACE_LIMIT)
            return fail_at_line(
                reader, "the list is past the limit of 1,000,000 permutations, or 1,000 braces on a line");
    }
    return expand_braces(reader, line);
}

static bool is_defined(const Plan *plan, const char *name)
{
    size_t length = strlen(name);
    for (uint32_t i = 0; i < plan->settings.defines.count; i++) {
        const char *define = plan->settings.defines.items[i];
        if (strncmp(define, name, length) == 0 && (!define[length] || define[length] == '='))
            return true;
    }
    return strcmp(name, "__spirv__") == 0 ? !plan->is_wgsl
                                          : strcmp(name, "__SLANG__") == 0 && plan_uses_slang(plan);
}

// Each entry of `conditions` says whether its lines count, given those around it.
static bool read_directive(ListReader *reader, const char *line)
{
    Strings words = {0};
    arguments_split(reader->arena, line + 1, &words);
    const char *name = words.count ? words.items[0] : "", *operand = words.count > 1 ? words.items[1] : "";
    bool active = VEC_LAST(&reader->conditions), is_else = strcmp(name, "else") == 0;
    if (strcmp(name, "ifdef") == 0 && *operand) {
        VEC_PUSH(reader->arena, &reader->conditions, active && is_defined(reader->plan, operand));
    } else if (strcmp(name, "if") == 0 && (strcmp(operand, "0") == 0 || strcmp(operand, "1") == 0)) {
        VEC_PUSH(reader->arena, &reader->conditions, active && *operand == '1');
    } else if (is_else || strcmp(name, "endif") == 0) {
        if (--reader->conditions.count == 0)
            return fail_at_line(reader, "#else or #endif without #if");
        if (is_else)
            VEC_PUSH(reader->arena, &reader->conditions, VEC_LAST(&reader->conditions) && !active);
    } else {
        return fail_at_line(reader, "the directives are #ifdef NAME, #if 0, #if 1, #else and #endif");
    }
    return true;
}

static const char *without_comment(Arena *arena, const char *line, size_t length)
{
    size_t end = 0;
    while (end < length &&
           !(line[end] == '/' && line[end + 1] == '/' && (!end || strchr(" \t", line[end - 1]))))
        end++;
    line = arena_string(arena, line, end);
    return line + strspn(line, " \t\r");
}

bool plan_read_list(Plan *plan)
{
    ListReader reader = {plan, plan->command.arena, .line_number = 1};
    const char *path = plan->settings.given[SET_CONFIG];
    KilnBytes bytes;
    if (!file_read(reader.arena, path, &bytes))
        return command_fail(&plan->command, "cannot read '%s': %s", path, strerror(errno));
    const char *text = arguments_text(reader.arena, bytes);
    if (!text)
        return command_fail(&plan->command, "'%s' is not UTF-8 text", path);
    VEC_PUSH(reader.arena, &reader.conditions, true);
    for (size_t length; *text; text += length + (text[length] != 0), reader.line_number++) {
        length = strcspn(text, "\n");
        const char *line = without_comment(reader.arena, text, length);
        bool ok = *line == '#' ? read_directive(&reader, line)
                               : !*line || !VEC_LAST(&reader.conditions) || read_shader_line(&reader, line);
        if (!ok)
            return false;
    }
    return reader.conditions.count == 1 || fail_at_line(&reader, "an #if has no #endif");
}
