// ShaderMake's flags, and the compiler's command line that they stand for.

#include "api/cli/build/plan.h"
#include "api/cli/flags.h"
#include "core/base/path.h"

#include <string.h>
#include <strings.h>

#define GIVES(name, form, setting) ACTION(name, form, FLAG_ACTIONS + (setting))
#define VALUED(letter, word, setting) GIVES(letter, FORM_EITHER, setting), GIVES(word, FORM_SEPARATE, setting)
#define PLAIN(letter, word, setting) GIVES(letter, FORM_ALONE, setting), GIVES(word, FORM_ALONE, setting)
#define SHARED_FLAGS                                                                                         \
    VALUED("-m", "--shaderModel", SET_MODEL), VALUED("-O", "--optimization", SET_OPTIMIZATION),              \
        VALUED("-X", "--compilerOptions", SET_COMPILER_OPTIONS), VALUED("-D", "--define", SET_DEFINE),       \
        GIVES("--noRegShifts", FORM_ALONE, SET_NO_SHIFTS)

// clang-format off
static const Flag command_flags[] = {
    VALUED("-p", "--platform", SET_PLATFORM),
    VALUED("-c", "--config", SET_CONFIG),
    VALUED("-o", "--out", SET_OUT),
    PLAIN("-b", "--binary", SET_BINARY),
    PLAIN("-h", "--header", SET_HEADER),
    PLAIN("-B", "--binaryBlob", SET_BINARY_BLOB),
    PLAIN("-H", "--headerBlob", SET_HEADER_BLOB),
    SHARED_FLAGS,
    VALUED("-I", "--include", SET_INCLUDE),
    VALUED("-j", "--jobs", SET_JOBS),
    PLAIN("-f", "--force", SET_FORCE),
    GIVES("--compiler", FORM_SEPARATE, SET_COMPILER),
    GIVES("--WX", FORM_ALONE, SET_AS_ERRORS),
    GIVES("--PDB", FORM_ALONE, SET_DEBUG),
    GIVES("--embedPDB", FORM_ALONE, SET_DEBUG),
    GIVES("--matrixRowMajor", FORM_ALONE, SET_ROW_MAJOR),
    GIVES("--hlsl2021", FORM_ALONE, SET_HLSL_2021),
    GIVES("--slang", FORM_ALONE, SET_SLANG),
    GIVES("--slangHLSL", FORM_ALONE, SET_SLANG_HLSL),
    GIVES("--sourceDir", FORM_SEPARATE, SET_SOURCE_DIR),
    GIVES("--relaxedInclude", FORM_SEPARATE, SET_RELAXED),
    GIVES("--outputExt", FORM_SEPARATE, SET_EXTENSION),
    GIVES("--serial", FORM_ALONE, SET_SERIAL),
    GIVES("--flatten", FORM_ALONE, SET_FLATTEN),
    GIVES("--continue", FORM_ALONE, SET_CONTINUE),
    GIVES("--verbose", FORM_ALONE, SET_VERBOSE),
    GIVES("--ignoreConfigDir", FORM_ALONE, SET_IGNORE_CONFIG_DIR),
    GIVES("--compactProgress", FORM_ALONE, SET_COMPACT),
    GIVES("--vulkanMemoryLayout", FORM_SEPARATE, SET_MEMORY_LAYOUT),
    GIVES("--vulkanVersion", FORM_SEPARATE, SET_VULKAN),
    GIVES("--spirvExt", FORM_SEPARATE, SET_SPIRV_EXTENSION),
    GIVES("--sRegShift", FORM_SEPARATE, SET_S_SHIFT),
    GIVES("--tRegShift", FORM_SEPARATE, SET_T_SHIFT),
    GIVES("--bRegShift", FORM_SEPARATE, SET_B_SHIFT),
    GIVES("--uRegShift", FORM_SEPARATE, SET_U_SHIFT),
    GIVES("--help", FORM_ALONE, SET_HELP),
    GIVES("--version", FORM_ALONE, SET_VERSION),
    INERT("--compilerAlias", FORM_SEPARATE), INERT("--project", FORM_SEPARATE), INERT("--retryCount", FORM_SEPARATE),
    INERT("--allResourcesBound", FORM_ALONE), INERT("--stripReflection", FORM_ALONE),
    INERT("--useAPI", FORM_ALONE), INERT("--colorize", FORM_ALONE),
    REFUSED("--metal", FORM_JOINED),
};

static const Flag line_flags[] = {
    VALUED("-T", "--profile", SET_PROFILE),
    VALUED("-E", "--entryPoint", SET_ENTRY),
    VALUED("-o", "--output", SET_SUBDIRECTORY),
    VALUED("-s", "--outputSuffix", SET_SUFFIX),
    SHARED_FLAGS,
    GIVES("--compilerSPIRV", FORM_SEPARATE, SET_COMPILER),
    GIVES("--compilerOptionsSPIRV", FORM_SEPARATE, SET_COMPILER_OPTIONS),
    INERT("--compilerDXIL", FORM_SEPARATE), INERT("--compilerOptionsDXIL", FORM_SEPARATE),
    INERT("--metalShaderConverterOptions", FORM_SEPARATE),
};

static const struct {
    const char *vulkan, *capability;
} spirv_versions[] = {
    {"1.0", "spirv_1_0"}, {"1.1", "spirv_1_3"}, {"1.1spirv1.4", "spirv_1_4"},
    {"1.2", "spirv_1_5"}, {"1.3", "spirv_1_6"}, {"1.4", "spirv_1_6"},
};
// clang-format on

static const char usage[] = "Usage: kiln build -p SPIRV|WGSL -c LIST -o DIRECTORY [FLAGS]\n";

// Returns the last argument that is not a flag, or NULL.
static const char *read_settings(FlagReader *reader, BuildSettings *settings)
{
    Arena *arena = reader->command->arena;
    const char *value, *input = NULL;
    for (int action; (action = flags_next(reader, &value)) != FLAGS_END;) {
        if (action == FLAGS_INPUT) {
            if (input)
                command_fail(reader->command, "unexpected '%s' after '%s'", value, input);
            input = value;
            continue;
        }
        Setting setting = (Setting)(action - FLAG_ACTIONS);
        settings->given[setting] = value;
        Strings *list = setting == SET_DEFINE            ? &settings->defines
                        : setting == SET_INCLUDE         ? &settings->include_dirs
                        : setting == SET_RELAXED         ? &settings->relaxed_includes
                        : setting == SET_SPIRV_EXTENSION ? &settings->spirv_extensions
                                                         : NULL;
        if (list)
            VEC_PUSH(arena, list, value);
        else if (setting == SET_COMPILER_OPTIONS)
            arguments_split(arena, value, &settings->compiler_options);
    }
    return input;
}

bool plan_read_arguments(Plan *plan, const Strings *arguments)
{
    Command *command = &plan->command;
    FlagReader reader = {command, NULL, command_flags, COUNT_OF(command_flags), .arguments = arguments};
    const char **given = plan->settings.given, *stray = read_settings(&reader, &plan->settings);
    if (given[SET_HELP] || given[SET_VERSION] || (given[SET_HEADER] && arguments->count == 1)) {
        command->answer = given[SET_VERSION] ? "kiln build " KILN_VERSION "\n" : flags_help(&reader, usage);
        return false;
    }
    if (stray)
        return command_fail(command, "unexpected argument '%s'", stray);
    if (!given[SET_PLATFORM] || !given[SET_CONFIG] || !given[SET_OUT])
        return command_fail(command, "-p, -c and -o are required");
    plan->is_wgsl = strcasecmp(given[SET_PLATFORM], "WGSL") == 0;
    if (!plan->is_wgsl && strcasecmp(given[SET_PLATFORM], "SPIRV") != 0)
        return command_fail(command, "Kiln does not write the platform '%s': it has SPIRV and WGSL",
                            given[SET_PLATFORM]);
    plan->extension = given[SET_EXTENSION] ? given[SET_EXTENSION] : plan->is_wgsl ? ".wgsl" : ".spirv";
    if (!given[SET_HEADER] && !given[SET_BINARY_BLOB] && !given[SET_HEADER_BLOB])
        given[SET_BINARY] = "";
    return !command->error;
}

const char *plan_read_line(Command *command, const char *line, BuildSettings *settings)
{
    Strings arguments = {0};
    arguments_split(command->arena, line, &arguments);
    FlagReader reader = {command, NULL, line_flags, COUNT_OF(line_flags), .arguments = &arguments};
    const char *source = read_settings(&reader, settings);
    if (!source || !settings->given[SET_PROFILE])
        command_fail(command, "a line needs a source file and a profile (-T)");
    return command->error ? NULL : source;
}

bool plan_uses_slang(const Plan *plan)
{
    const char *compiler = plan->settings.given[SET_COMPILER];
    return plan->settings.given[SET_SLANG] ||
           (compiler && strncmp(path_file_name(compiler), "slangc", 6) == 0);
}

typedef struct Translation {
    Arena *arena;
    const Plan *plan;
    BuildSettings line;
    Strings *arguments;
    bool is_slang;
} Translation;

static const char *setting_or(const Translation *translation, Setting setting, const char *otherwise)
{
    const char *value = translation->line.given[setting];
    value = value ? value : translation->plan->settings.given[setting];
    return value ? value : otherwise;
}

static void add(Translation *translation, const char *flag, const char *value)
{
    VEC_PUSH(translation->arena, translation->arguments, flag);
    if (value)
        VEC_PUSH(translation->arena, translation->arguments, value);
}

static void add_if_set(Translation *translation, Setting setting, const char *flags)
{
    if (setting_or(translation, setting, NULL))
        arguments_split(translation->arena, flags, translation->arguments);
}

static void add_each(Translation *translation, const char *flag, const Strings *values)
{
    for (uint32_t i = 0; i < values->count; i++)
        add(translation, flag, values->items[i]);
}

static void add_dxc_flags(Translation *translation, const char *profile, const char *entry)
{
    const char *model = strchr(profile, '_') + 1;
    add(translation, translation->plan->is_wgsl ? "-wgsl" : "-spirv", NULL);
    add(translation, "-T", profile);
    add(translation, "-E", entry);
    if (strcmp(model, "6_2") >= 0 || strcmp(model, "6_10") == 0)
        add(translation, "-enable-16bit-types", NULL);
    add_if_set(translation, SET_AS_ERRORS, "-WX");
    add_if_set(translation, SET_ROW_MAJOR, "-Zpr");
    add_if_set(translation, SET_HLSL_2021, "-HV 2021");
    add_if_set(translation, SET_DEBUG, "-Zi");
    add(translation, "-fspv-target-env",
        arena_printf(translation->arena, "vulkan%s", setting_or(translation, SET_VULKAN, "1.3")));
    add(translation, "-fspv-extension=SPV_EXT_descriptor_indexing", "-fspv-extension=KHR");
    add_each(translation, "-fspv-extension", &translation->plan->settings.spirv_extensions);
}

static void add_slangc_flags(Translation *translation, const char *profile, const char *entry)
{
    const char *vulkan = setting_or(translation, SET_VULKAN, "1.3");
    size_t version = 0;
    while (version < COUNT_OF(spirv_versions) && strcmp(vulkan, spirv_versions[version].vulkan) != 0)
        version++;
    add(translation, "-target", translation->plan->is_wgsl ? "wgsl" : "spirv");
    if (kiln_stage_from_profile(profile))
        add(translation, "-entry", entry);
    add(translation, "-profile", profile);
    if (version < COUNT_OF(spirv_versions))
        add(translation, "-capability", spirv_versions[version].capability);
    else
        add(translation, arena_printf(translation->arena, "--vulkanVersion=%s", vulkan),
            NULL); // to be refused
    add(translation, "-fvk-use-entrypoint-name", translation->plan->is_wgsl ? NULL : "-D__spirv__=1");
    add_if_set(translation, SET_AS_ERRORS, "-warnings-as-errors all");
    add_if_set(translation, SET_ROW_MAJOR, "-matrix-layout-row-major");
    add_if_set(translation, SET_SLANG_HLSL, "-unscoped-enum");
    add_if_set(translation, SET_DEBUG, "-g");
    add_each(translation, "-capability", &translation->plan->settings.spirv_extensions);
}

static void add_shifts(Translation *translation)
{
    static const char *const flags[] = {"-fvk-s-shift", "-fvk-t-shift", "-fvk-b-shift", "-fvk-u-shift"};
    static const char *const defaults[] = {"100", "200", "300", "400"};
    static const char *const spaces[] = {"0", "1", "2", "3", "4", "5", "6", "7"};
    for (size_t i = 0; i < COUNT_OF(flags); i++) {
        for (size_t space = 0; space < COUNT_OF(spaces); space++) {
            add(translation, flags[i], setting_or(translation, (Setting)(SET_S_SHIFT + i), defaults[i]));
            add(translation, spaces[space], NULL);
        }
    }
}

// For Slang, a few of dxc's flags stand for their equivalents.
static void add_compiler_options(Translation *translation, const Strings *options)
{
    for (uint32_t i = 0; i < options->count; i++) {
        const char *option = options->items[i];
        if (translation->is_slang && strncmp(option, "-fspv-extension=", 16) == 0)
            add(translation, "-capability", option + 16);
        else if (translation->is_slang && strcmp(option, "-fspv-use-unknown-image-format") == 0)
            add(translation, "-default-image-format-unknown", NULL);
        else
            add(translation, option, NULL);
    }
}

static void add_common_flags(Translation *translation, const char *source)
{
    Arena *arena = translation->arena;
    const BuildSettings *global = &translation->plan->settings;
    const char *layout = global->given[SET_MEMORY_LAYOUT];
    const char *root =
        global->given[SET_IGNORE_CONFIG_DIR] ? "." : path_directory(arena, global->given[SET_CONFIG]);
    add(translation, arena_printf(arena, "-O%s", setting_or(translation, SET_OPTIMIZATION, "3")), NULL);
    add_each(translation, "-D", &translation->line.defines);
    add_each(translation, "-D", &global->defines);
    for (uint32_t i = 0; i < global->include_dirs.count; i++)
        add(translation, "-I", path_join(arena, root, global->include_dirs.items[i]));
    if (layout)
        add(translation, arena_printf(arena, "-fvk-use-%s-layout", layout), NULL);
    if (!setting_or(translation, SET_NO_SHIFTS, NULL))
        add_shifts(translation);
    add_compiler_options(translation, &global->compiler_options);
    add_compiler_options(translation, &translation->line.compiler_options);
    add(translation, "--",
        path_join(arena, path_join(arena, root, setting_or(translation, SET_SOURCE_DIR, ".")), source));
}

bool task_make_request(const Plan *plan, const Task *task, Command *command, Strings *arguments)
{
    Translation translation = {command->arena, plan, .arguments = arguments};
    const char *source = plan_read_line(command, task->line, &translation.line);
    if (!source)
        return false;
    const char *chosen = translation.line.given[SET_COMPILER];
    bool by_extension =
        !plan->settings.given[SET_COMPILER] && kiln_language_from_path(source) == KILN_LANGUAGE_SLANG;
    translation.is_slang = chosen ? strcasecmp(chosen, "SLANG") == 0 : plan_uses_slang(plan) || by_extension;
    const char *profile = arena_printf(command->arena, "%s_%s", translation.line.given[SET_PROFILE],
                                       setting_or(&translation, SET_MODEL, "6_5"));
    command->program = translation.is_slang ? "slangc" : "dxc";
    command->is_served = true;
    add(&translation, command->program, NULL);
    (translation.is_slang ? add_slangc_flags : add_dxc_flags)(&translation, profile,
                                                              setting_or(&translation, SET_ENTRY, "main"));
    add_common_flags(&translation, source);
    tool_find(command->program)->parse(command, &(Strings){arguments->items + 1, arguments->count - 1, 0});
    if (command->jobs.count != 1)
        command_fail(command, "the compiler's options must ask for exactly one compile");
    return !command->error;
}
