// The JSON form of a compile request.

#include "api/cli/command.h"
#include "api/json.h"
#include "core/base/path.h"

#include <stdlib.h>
#include <string.h>

static bool are_utf8(const char *const *strings, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        json_t *value = json_string(strings[i]);
        if (strings[i] && !value)
            return false;
        json_decref(value);
    }
    return true;
}

static bool are_utf8_settings(const Settings *settings)
{
    for (uint32_t i = 0; i < settings->count; i++)
        if (!are_utf8(&settings->items[i].name, 1) || !are_utf8(&settings->items[i].value, 1))
            return false;
    return true;
}

bool json_can_carry(const Request *request)
{
    for (uint32_t i = 0; i < request->entry_points.count; i++) {
        const KilnEntryPoint *entry = &request->entry_points.items[i];
        if (!are_utf8(&entry->name, 1) || !are_utf8(entry->specializations, entry->specialization_count))
            return false;
    }
    return are_utf8(request->inputs.items, request->inputs.count) &&
           are_utf8(request->include_dirs.items, request->include_dirs.count) &&
           are_utf8_settings(&request->defines) && are_utf8_settings(&request->options);
}

static json_t *json_from_entry_point(const KilnEntryPoint *entry)
{
    json_t *object = json_pack("{s:o}", "name", json_from_text(entry->name));
    if (entry->stage)
        json_object_set_new(object, "stage", json_string(kiln_stage_name(entry->stage)));
    Strings types = {.items = (const char **)entry->specializations,
                     .count = (uint32_t)entry->specialization_count};
    if (types.count)
        json_object_set_new(object, "specializations", json_from_strings(&types));
    return object;
}

static void put_option(json_t *options, const KilnSetting *setting)
{
    const KilnOption *option = kiln_option_find(setting->name);
    KilnOptionKind kind = option ? option->kind : KILN_OPTION_STRING;
    if (kind == KILN_OPTION_LIST) {
        if (!json_object_get(options, setting->name))
            json_object_set_new(options, setting->name, json_array());
        json_array_append_new(json_object_get(options, setting->name), json_from_text(setting->value));
        return;
    }
    json_object_set_new(options, setting->name,
                        kind == KILN_OPTION_FLAG     ? json_boolean(strcmp(setting->value, "true") == 0)
                        : kind == KILN_OPTION_NUMBER ? json_integer(strtoll(setting->value, NULL, 10))
                                                     : json_from_text(setting->value));
}

static void put_unless_empty(json_t *object, const char *key, json_t *value)
{
    if (json_array_size(value) || json_object_size(value))
        json_object_set(object, key, value);
    json_decref(value);
}

json_t *json_from_request(const Request *request)
{
    json_t *object = json_object(), *entries = json_array(), *defines = json_object(),
           *options = json_object();
    json_object_set_new(object, "input",
                        request->inputs.count == 1 ? json_from_text(request->inputs.items[0])
                                                   : json_from_strings(&request->inputs));
    if (request->language)
        json_object_set_new(object, "language", json_string(kiln_language_name(request->language)));
    json_object_set_new(object, "target", json_string(kiln_target_name(request->target)));
    for (uint32_t i = 0; i < request->entry_points.count; i++)
        json_array_append_new(entries, json_from_entry_point(&request->entry_points.items[i]));
    for (uint32_t i = 0; i < request->defines.count; i++)
        json_object_set_new(defines, request->defines.items[i].name,
                            json_from_text(request->defines.items[i].value));
    for (uint32_t i = 0; i < request->options.count; i++)
        put_option(options, &request->options.items[i]);
    put_unless_empty(object, "entry_points", entries);
    put_unless_empty(object, "defines", defines);
    put_unless_empty(object, "include_dirs", json_from_strings(&request->include_dirs));
    put_unless_empty(object, "options", options);
    return object;
}

static bool read_strings(Arena *arena, const json_t *array, Strings *strings)
{
    for (size_t i = 0; i < json_array_size(array); i++) {
        const char *string = json_copy_string(arena, json_array_get(array, i));
        if (!string)
            return false;
        VEC_PUSH(arena, strings, string);
    }
    return json_is_array(array);
}

static const char *read_input(JsonJob *job, json_t *value)
{
    Request *request = &job->request;
    const char *path = json_copy_string(request->arena, value);
    if (path)
        VEC_PUSH(request->arena, &request->inputs, path);
    return path || read_strings(request->arena, value, &request->inputs)
               ? NULL
               : "'input' must be a path, or a list of them";
}

static const char *read_target(JsonJob *job, json_t *value)
{
    const char *name = json_copy_string(job->request.arena, value);
    if (name && kiln_target_from_name(name, &job->request.target))
        return NULL;
    return arena_printf(job->request.arena,
                        "'target' must be spirv, spirv-asm, wgsl, llvm, llvm-bitcode, "
                        "preprocessed or none, not '%s'",
                        name ? name : "a value of another type");
}

static const char *read_language(JsonJob *job, json_t *value)
{
    const char *name = json_copy_string(job->request.arena, value);
    job->request.language = kiln_language_from_name(name ? name : "");
    return job->request.language ? NULL
                                 : arena_printf(job->request.arena,
                                                "'language' must be slang, hlsl, llvm "
                                                "or spirv, not '%s'",
                                                name ? name : "a value of another type");
}

static const char *read_entry_point(Request *request, json_t *object)
{
    const char *name, *stage = NULL;
    json_t *specializations = NULL;
    json_error_t error;
    Strings types = {0};
    if (json_unpack_ex(object, &error, JSON_STRICT, "{s:s, s?s, s?o}", "name", &name, "stage", &stage,
                       "specializations", &specializations) != 0)
        return arena_printf(request->arena, "in 'entry_points': %s", error.text);
    if (strlen(name) != json_string_length(json_object_get(object, "name")))
        return "an entry point's name cannot hold a NUL";
    if (stage && !kiln_stage_from_name(stage))
        return arena_printf(request->arena, "unknown stage '%s'", stage);
    if (specializations && !read_strings(request->arena, specializations, &types))
        return "'specializations' must be a list of strings";
    VEC_PUSH(request->arena, &request->entry_points,
             (KilnEntryPoint){arena_string(request->arena, name, strlen(name)),
                              kiln_stage_from_name(stage ? stage : ""), types.items, types.count});
    return NULL;
}

static const char *read_entry_points(JsonJob *job, json_t *value)
{
    const char *problem = json_is_array(value) ? NULL : "'entry_points' must be a list";
    for (size_t i = 0; i < json_array_size(value) && !problem; i++)
        problem = read_entry_point(&job->request, json_array_get(value, i));
    return problem;
}

static const char *read_defines(JsonJob *job, json_t *object)
{
    Arena *arena = job->request.arena;
    const char *name;
    json_t *value;
    json_object_foreach (object, name, value) {
        const char *text = json_copy_string(arena, value);
        if (!text)
            return arena_printf(arena, "in 'defines', the value of '%s' must be a string", name);
        VEC_PUSH(arena, &job->request.defines, (KilnSetting){arena_string(arena, name, strlen(name)), text});
    }
    return json_is_object(object) ? NULL : "'defines' must be an object";
}

static const char *read_include_dirs(JsonJob *job, json_t *value)
{
    return read_strings(job->request.arena, value, &job->request.include_dirs)
               ? NULL
               : "'include_dirs' must be a list of paths";
}

// Returns NULL, or what the value should have been.
static const char *read_option(Request *request, const KilnOption *option, const json_t *value)
{
    Strings values = {0};
    const char *text = json_copy_string(request->arena, value);
    switch (option->kind) {
    case KILN_OPTION_FLAG:
        request_set(request, option->name, json_is_true(value) ? "true" : "false");
        return json_is_boolean(value) ? NULL : "true or false";
    case KILN_OPTION_NUMBER:
        request_set(request, option->name, arena_printf(request->arena, "%lld", json_integer_value(value)));
        return json_is_integer(value) ? NULL : "an integer";
    case KILN_OPTION_LIST:
        if (!read_strings(request->arena, value, &values))
            return "a list of strings";
        VEC_EACH (item, &values)
            request_set(request, option->name, *item);
        return NULL;
    default: request_set(request, option->name, text); return text ? NULL : "a string";
    }
}

static const char *read_options(JsonJob *job, json_t *object)
{
    const char *name, *wanted;
    json_t *value;
    json_object_foreach (object, name, value) {
        const KilnOption *option = kiln_option_find(name);
        if (strcmp(name, "inline") == 0) {
            job->omits_output = json_is_false(value);
            wanted = json_is_boolean(value) ? NULL : "true or false";
        } else if (option) {
            wanted = read_option(&job->request, option, value);
        } else {
            return arena_printf(job->request.arena, "unknown option '%s'", name);
        }
        if (wanted)
            return arena_printf(job->request.arena, "option '%s' must be %s", name, wanted);
    }
    return json_is_object(object) ? NULL : "'options' must be an object";
}

static const struct {
    const char *name;
    const char *(*read)(JsonJob *job, json_t *value);
    bool follows_args; // it may be added to a command line
} fields[] = {
    {"input", read_input, false},       {"target", read_target, false},
    {"language", read_language, false}, {"entry_points", read_entry_points, false},
    {"defines", read_defines, false},   {"include_dirs", read_include_dirs, false},
    {"options", read_options, true},
};

static const char *read_command(Arena *arena, const json_t *object, const KilnFiles *files, JsonJob *job)
{
    Command command = {.arena = arena,
                       .program = json_copy_string(arena, json_object_get(object, "tool")),
                       .is_served = true};
    const Tool *tool = command.program ? tool_find(command.program) : NULL;
    Strings arguments = {0};
    if (!tool)
        return "'tool' must be dxc, slangc or llvm-spirv";
    if (!read_strings(arena, json_object_get(object, "args"), &arguments))
        return "'args' must be a list of strings";
    if (arguments_expand(&command, files, &arguments))
        tool->parse(&command, &arguments);
    if (command.error)
        return command.error;
    if (command.jobs.count != 1)
        return "'args' must ask for exactly one compile";
    job->request = command.jobs.items[0]->request;
    return NULL;
}

const char *json_to_job(Arena *arena, json_t *object, const char *other, const KilnFiles *files, JsonJob *job)
{
    *job = (JsonJob){.request = {.arena = arena}};
    if (!json_is_object(object))
        return "a request must be a JSON object";
    bool is_command = json_object_get(object, "tool") || json_object_get(object, "args");
    const char *problem = is_command ? read_command(arena, object, files, job) : NULL, *name;
    json_t *value;
    json_object_foreach (object, name, value) {
        if (problem || strcmp(name, other) == 0 || strcmp(name, "tool") == 0 || strcmp(name, "args") == 0)
            continue;
        size_t i = 0;
        while (i < COUNT_OF(fields) && strcmp(name, fields[i].name) != 0)
            i++;
        if (i == COUNT_OF(fields))
            return arena_printf(arena, "unknown field '%s'", name);
        if (is_command && !fields[i].follows_args)
            return arena_printf(arena, "'%s' cannot go with 'tool' and 'args'", name);
        problem = fields[i].read(job, value);
    }
    if (problem)
        return problem;
    if (!job->request.inputs.count)
        return "'input' is missing";
    if (!is_command && !json_object_get(object, "target"))
        return "'target' is missing";
    VEC_EACH (path, &job->request.inputs)
        *path = path_normalize(arena, *path);
    VEC_EACH (path, &job->request.include_dirs)
        *path = path_normalize(arena, *path);
    return NULL;
}
