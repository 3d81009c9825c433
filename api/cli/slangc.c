// slangc's command line. Entry points, targets and outputs are paired by their order on it.

#include "api/cli/flags.h"

#include <string.h>

enum {
    SLANGC_TARGET = FLAG_ACTIONS,
    SLANGC_ENTRY,
    SLANGC_STAGE,
    SLANGC_SPECIALIZE,
    SLANGC_PROFILE,
    SLANGC_CAPABILITY,
    SLANGC_DEFINE,
    SLANGC_INCLUDE,
    SLANGC_OUTPUT,
    SLANGC_DEPFILE,
    SLANGC_REFLECTION,
    SLANGC_LANGUAGE,
    SLANGC_STANDARD,
    SLANGC_OPTIMIZE,
    SLANGC_DEBUG,
    SLANGC_DISABLE,
    SLANGC_AS_ERRORS,
    SLANGC_PREPROCESS,
    SLANGC_NO_CODE,
    SLANGC_LIST_INCLUDES,
    SLANGC_EMBED_STYLE,
    SLANGC_EMBED_NAME,
    SLANGC_DOWNSTREAM,
    SLANGC_VERSION,
    SLANGC_HELP,
};

// clang-format off
static const Flag flags[] = {
    ACTION("-target", FORM_SEPARATE, SLANGC_TARGET),
    ACTION("-entry", FORM_SEPARATE, SLANGC_ENTRY),
    ACTION("-stage", FORM_SEPARATE, SLANGC_STAGE),
    ACTION("-specialize", FORM_SEPARATE, SLANGC_SPECIALIZE),
    ACTION("-profile", FORM_SEPARATE, SLANGC_PROFILE),
    ACTION("-capability", FORM_SEPARATE, SLANGC_CAPABILITY),
    ACTION("-D", FORM_EITHER, SLANGC_DEFINE),
    ACTION("-I", FORM_EITHER, SLANGC_INCLUDE),
    ACTION("-o", FORM_SEPARATE, SLANGC_OUTPUT),
    ACTION("-depfile", FORM_SEPARATE, SLANGC_DEPFILE),
    ACTION("-reflection-json", FORM_SEPARATE, SLANGC_REFLECTION),
    ACTION("-lang", FORM_SEPARATE, SLANGC_LANGUAGE),
    ACTION("-std", FORM_SEPARATE, SLANGC_STANDARD),
    ACTION("-O", FORM_JOINED, SLANGC_OPTIMIZE),
    ACTION("-g", FORM_JOINED, SLANGC_DEBUG),
    ACTION("-warnings-disable", FORM_SEPARATE, SLANGC_DISABLE),
    ACTION("-Wno-", FORM_JOINED, SLANGC_DISABLE),
    ACTION("-warnings-as-errors", FORM_SEPARATE, SLANGC_AS_ERRORS),
    ACTION("-E", FORM_ALONE, SLANGC_PREPROCESS),
    ACTION("-output-preprocessor", FORM_ALONE, SLANGC_PREPROCESS),
    ACTION("-no-codegen", FORM_ALONE, SLANGC_NO_CODE),
    ACTION("-skip-codegen", FORM_ALONE, SLANGC_NO_CODE),
    ACTION("-output-includes", FORM_ALONE, SLANGC_LIST_INCLUDES),
    ACTION("-source-embed-style", FORM_SEPARATE, SLANGC_EMBED_STYLE),
    ACTION("-source-embed-name", FORM_SEPARATE, SLANGC_EMBED_NAME),
    ACTION("-X", FORM_JOINED, SLANGC_DOWNSTREAM),
    ACTION("-v", FORM_ALONE, SLANGC_VERSION),
    ACTION("-version", FORM_ALONE, SLANGC_VERSION),
    ACTION("--version", FORM_ALONE, SLANGC_VERSION),
    ACTION("-h", FORM_ALONE, SLANGC_HELP),
    ACTION("-help", FORM_ALONE, SLANGC_HELP),
    ACTION("--help", FORM_ALONE, SLANGC_HELP),
    SETS("-module-name", FORM_SEPARATE, "module_name"),
    SETS("-conformance", FORM_SEPARATE, "conformances"),
    SELECT("-matrix-layout-column-major", "matrix_layout", "column_major"),
    SELECT("-matrix-layout-row-major", "matrix_layout", "row_major"),
    SWITCH("-allow-glsl", "allow_glsl"),
    SWITCH("-unscoped-enum", "unscoped_enum"),
    SWITCH("-check-imports", "check_imports"),
    SWITCH("-disable-short-circuit", "disable_short_circuit"),
    SWITCH("-disable-dynamic-dispatch", "disable_dynamic_dispatch"),
    SWITCH("-zero-initialize", "zero_initialize"),
    SWITCH("-msvc-style-bitfield-packing", "msvc_bitfields"),
    SWITCH("-preserve-params", "preserve_bindings"),
    SWITCH("-default-image-format-unknown", "unknown_image_format"),
    SWITCH("-obfuscate", "strip_names"),
    SWITCH("-debug-info-include-source", "debug_source"),
    SETS("-fp-mode", FORM_SEPARATE, "float_mode"),
    SETS("-floating-point-mode", FORM_SEPARATE, "float_mode"),
    SETS("-denorm-mode-fp16", FORM_SEPARATE, "denormals_16"),
    SETS("-denorm-mode-fp32", FORM_SEPARATE, "denormals_32"),
    SETS("-denorm-mode-fp64", FORM_SEPARATE, "denormals_64"),
    SELECT("-force-glsl-scalar-layout", "buffer_layout", "scalar"),
    SELECT("-fvk-use-scalar-layout", "buffer_layout", "scalar"),
    SELECT("-fvk-use-dx-layout", "buffer_layout", "dx"),
    SELECT("-fvk-use-gl-layout", "buffer_layout", "gl"),
    SELECT("-fvk-use-c-layout", "buffer_layout", "c"),
    SHIFT("b"), SHIFT("s"), SHIFT("t"), SHIFT("u"),
    SETS("-fvk-bind-globals", FORM_TWO, "bind_globals"),
    SWITCH("-fvk-invert-y", "invert_y"),
    SWITCH("-fvk-use-dx-position-w", "dx_position_w"),
    SWITCH("-fvk-use-entrypoint-name", "keep_entry_point_name"),
    SWITCH("-fspv-reflect", "reflect_decorations"),
    SETS("-bindless-space-index", FORM_SEPARATE, "bindless_space"),
    SETS("-spirv-resource-heap-stride", FORM_SEPARATE, "resource_heap_stride"),
    SETS("-spirv-sampler-heap-stride", FORM_SEPARATE, "sampler_heap_stride"),
    SELECT("-skip-spirv-validation", "validate", "false"),
    SWITCH("-validate-spirv", "validate"),
    SWITCH("-spirv-opt", "spirv_opt"),
    SWITCH("-dump-ir", "dump_ir"),

    // These are Kiln's way already, or concern other targets, slangc's insides or the look of messages.
    INERT("-W", FORM_JOINED), INERT("-emit-spirv-directly", FORM_ALONE), INERT("-emit-spirv-via-glsl", FORM_ALONE),
    INERT("-whole-program", FORM_ALONE), INERT("-ignore-capabilities", FORM_ALONE),
    INERT("-restrictive-capability-check", FORM_ALONE), INERT("-minimum-slang-optimization", FORM_ALONE),
    INERT("-disable-non-essential-validations", FORM_ALONE), INERT("-disable-source-map", FORM_ALONE),
    INERT("-line-directive-mode", FORM_SEPARATE), INERT("-source-embed-language", FORM_SEPARATE),
    INERT("-enable-effect-annotations", FORM_ALONE), INERT("-experimental-feature", FORM_ALONE),
    INERT("-enable-experimental-", FORM_JOINED), INERT("-diagnostic-color", FORM_SEPARATE),
    INERT("-verbose-paths", FORM_ALONE), INERT("-report-", FORM_JOINED), INERT("-validate-ir", FORM_JOINED),
    INERT("-validate-uniformity", FORM_ALONE), INERT("-dump-ir-ids", FORM_ALONE),
    INERT("-loop-inversion", FORM_ALONE), INERT("-no-mangle", FORM_ALONE), INERT("-no-hlsl-", FORM_JOINED),
    INERT("-parameter-blocks-use-register-spaces", FORM_ALONE), INERT("-file-system", FORM_SEPARATE),
    INERT("-dxc-path", FORM_SEPARATE), INERT("-fxc-path", FORM_SEPARATE), INERT("-glslang-path", FORM_SEPARATE),
    INERT("-default-downstream-compiler", FORM_TWO), INERT("-emit-cpu-via-", FORM_JOINED),

    REFUSED("-trace-", FORM_JOINED), REFUSED("-coverage-manifest-output", FORM_SEPARATE),
    REFUSED("-separate-debug-info", FORM_JOINED), REFUSED("-spirv-core-grammar", FORM_SEPARATE),
    REFUSED("-spirv-unified-descriptor-heap-stride", FORM_ALONE), REFUSED("-incomplete-library", FORM_ALONE),
    REFUSED("-disable-specialization", FORM_ALONE), REFUSED("-track-liveness", FORM_ALONE),
    REFUSED("-enable-machine-readable-diagnostics", FORM_ALONE), REFUSED("-dump-", FORM_JOINED),
    FOREIGN("-emit-ir", FORM_ALONE), FOREIGN("-embed-downstream-ir", FORM_ALONE), FOREIGN("-r", FORM_SEPARATE),
    FOREIGN("-pass-through", FORM_SEPARATE), FOREIGN("-load-repro", FORM_SEPARATE), FOREIGN("-doc", FORM_ALONE),
};

// A word of slangc's, and what it is in Kiln.
typedef struct Synonym {
    const char *word, *value;
} Synonym;

static const Synonym target_names[] = {
    {"spirv", "spirv"}, {"spv", "spirv"}, {"spirv-asm", "spirv-asm"}, {"spirv-assembly", "spirv-asm"},
    {"spv-asm", "spirv-asm"}, {"wgsl", "wgsl"}, {"none", "none"}, {0},
};
static const Synonym standards[] = {
    {"legacy", "legacy"}, {"default", "legacy"}, {"2018", "legacy"}, {"2025", "2025"}, {"202a", "2025"},
    {"2026", "2026"}, {"202b", "2026"}, {"latest", "2026"}, {"202c", "202c"}, {"next", "202c"}, {0},
};
static const Synonym optimization_levels[] = {
    {"0", "0"}, {"none", "0"}, {"", "1"}, {"1", "1"}, {"default", "1"}, {"2", "2"}, {"high", "2"},
    {"3", "3"}, {"maximal", "3"}, {0},
};
static const Synonym debug_levels[] = {
    {"0", "none"}, {"none", "none"}, {"1", "lines"}, {"minimal", "lines"}, {"", "full"}, {"2", "full"},
    {"standard", "full"}, {"3", "full"}, {"maximal", "full"}, {0},
};
static const Synonym languages[] = {{"slang", "slang"}, {"hlsl", "slang"}, {0}};

static const struct {
    const char *name;
    Embedding embedding;
} embed_styles[] = {
    {"none", EMBED_NONE}, {"default", EMBED_TEXT}, {"text", EMBED_TEXT}, {"binary-text", EMBED_U8},
    {"u8", EMBED_U8}, {"u16", EMBED_U16}, {"u32", EMBED_U32}, {"u64", EMBED_U64},
};
// clang-format on

enum { NO_ENTRY = -1 };

typedef struct PendingOutput {
    const char *path;
    int entry; // the one to its left
    uint32_t targets_before;
    KilnTarget target;
} PendingOutput;

typedef struct Slangc {
    FlagReader reader;
    Command *command;
    Request request;
    const char *given[SLANGC_HELP + 1]; // the last value of each action, or NULL
    VEC(KilnTarget) targets;
    VEC(PendingOutput) outputs;
    Strings specializations; // of the latest entry point
    KilnStage early_stage;   // given before any -entry
    const char *spirv_profile, *debug_level;
    Embedding embedding;
} Slangc;

static const char *find_synonym(const Synonym *table, const char *word)
{
    while (table->word && strcmp(table->word, word) != 0)
        table++;
    return table->value;
}

static const char *need_synonym(Slangc *slangc, const Synonym *table, const char *flag, const char *word)
{
    const char *value = find_synonym(table, word);
    if (!value)
        command_fail(slangc->command, "Kiln does not support '%s%s'", flag, word);
    return value ? value : table->value;
}

static void lack_target(Slangc *slangc, const char *name)
{
    slangc->command->is_foreign = true;
    command_fail(slangc->command, "Kiln does not write the target '%s': it has spirv, spirv-asm and wgsl",
                 name);
}

static void add_target(Slangc *slangc, const char *word)
{
    const char *name = find_synonym(target_names, word);
    KilnTarget target;
    if (name && kiln_target_from_name(name, &target))
        VEC_PUSH(slangc->request.arena, &slangc->targets, target);
    else
        lack_target(slangc, word);
}

static void set_stage(Slangc *slangc, KilnStage stage)
{
    if (slangc->request.entry_points.count)
        VEC_LAST(&slangc->request.entry_points).stage = stage;
    else
        slangc->early_stage = stage;
}

static void add_specialization(Slangc *slangc, const char *type)
{
    if (!slangc->request.entry_points.count) {
        command_fail(slangc->command, "'-specialize' must follow an -entry");
        return;
    }
    KilnEntryPoint *entry = &VEC_LAST(&slangc->request.entry_points);
    if (!entry->specialization_count)
        slangc->specializations = (Strings){0};
    VEC_PUSH(slangc->request.arena, &slangc->specializations, type);
    entry->specializations = slangc->specializations.items;
    entry->specialization_count++;
}

// A profile is a SPIR-V version or a shader model, then capabilities. Either may name a stage.
static void set_profile(Slangc *slangc, const char *value)
{
    Arena *arena = slangc->request.arena;
    const char *name = arena_string(arena, value, strcspn(value, "+"));
    request_set_each(&slangc->request, "capabilities", value + strlen(name), "+");
    for (const char *plus = value; (plus = strchr(plus, '+')); plus++) {
        KilnStage stage = kiln_stage_from_name(arena_string(arena, plus + 1, strcspn(plus + 1, "+")));
        if (stage)
            set_stage(slangc, stage);
    }
    if (strncmp(name, "spirv_1_", 8) == 0) {
        slangc->spirv_profile = name;
        return;
    }
    if (kiln_stage_from_profile(name)) {
        set_stage(slangc, kiln_stage_from_profile(name));
        name = arena_printf(arena, "sm%s", name + 2);
    }
    request_set(&slangc->request, "profile", name);
}

static void set_embedding(Slangc *slangc, const char *style)
{
    for (size_t i = 0; i < COUNT_OF(embed_styles); i++) {
        if (strcmp(style, embed_styles[i].name) == 0) {
            slangc->embedding = embed_styles[i].embedding;
            return;
        }
    }
    command_fail(slangc->command, "unknown source embed style '%s'", style);
}

// -XTOOL takes one argument, and -XTOOL... all up to -X. Only some tools would have seen SPIR-V.
static void skip_downstream(Slangc *slangc, const char *tool)
{
    FlagReader *reader = &slangc->reader;
    if (strncmp(tool, "spirv", 5) == 0 || strncmp(tool, "slang", 5) == 0 || strncmp(tool, "glslang", 7) == 0)
        command_fail(slangc->command, "Kiln does not support '-X%s'", tool);
    bool takes_many = strstr(tool, "...") != NULL;
    while (reader->next < reader->arguments->count)
        if (strcmp(reader->arguments->items[reader->next++], "-X.") == 0 || !takes_many)
            break;
}

static void add_input(Slangc *slangc, const char *path)
{
    const char *extension = strrchr(path, '.');
    if (extension && (strcmp(extension, ".slang-module") == 0 || strcmp(extension, ".slang-library") == 0))
        command_fail(slangc->command, "Kiln does not read precompiled modules such as '%s'", path);
    VEC_PUSH(slangc->request.arena, &slangc->request.inputs, path);
}

static void act(Slangc *slangc, int action, const char *value)
{
    Request *request = &slangc->request;
    switch (action) {
    case SLANGC_TARGET: add_target(slangc, value); break;
    case SLANGC_ENTRY:
        VEC_PUSH(request->arena, &request->entry_points, (KilnEntryPoint){.name = value});
        break;
    case SLANGC_STAGE:
        if (!kiln_stage_from_name(value))
            command_fail(slangc->command, "Kiln does not support the stage '%s'", value);
        set_stage(slangc, kiln_stage_from_name(value));
        break;
    case SLANGC_SPECIALIZE: add_specialization(slangc, value); break;
    case SLANGC_PROFILE: set_profile(slangc, value); break;
    case SLANGC_CAPABILITY: request_set_each(request, "capabilities", value, "+"); break;
    case SLANGC_DEFINE: request_define(request, value, ""); break;
    case SLANGC_INCLUDE: VEC_PUSH(request->arena, &request->include_dirs, value); break;
    case SLANGC_OUTPUT:
        VEC_PUSH(request->arena, &slangc->outputs,
                 (PendingOutput){value, (int)request->entry_points.count - 1, slangc->targets.count,
                                 KILN_TARGET_NONE});
        break;
    case SLANGC_LANGUAGE: need_synonym(slangc, languages, "-lang ", value); break;
    case SLANGC_STANDARD:
        request_set(request, "slang_version", need_synonym(slangc, standards, "-std ", value));
        break;
    case SLANGC_OPTIMIZE:
        request_set(request, "optimization", need_synonym(slangc, optimization_levels, "-O", value));
        break;
    case SLANGC_DEBUG: slangc->debug_level = need_synonym(slangc, debug_levels, "-g", value); break;
    case SLANGC_DISABLE: request_set_each(request, "warnings_disabled", value, ","); break;
    case SLANGC_AS_ERRORS: request_set_each(request, "warnings_as_errors", value, ","); break;
    case SLANGC_EMBED_STYLE: set_embedding(slangc, value); break;
    case SLANGC_DOWNSTREAM: skip_downstream(slangc, value); break;
    default: break;
    }
}

static void finish_request(Slangc *slangc)
{
    Request *request = &slangc->request;
    request_settle_defines(request);
    if (slangc->early_stage && !request->entry_points.count)
        VEC_PUSH(request->arena, &request->entry_points, (KilnEntryPoint){.name = "main"});
    if (request->entry_points.count == 1 && !request->entry_points.items[0].stage)
        request->entry_points.items[0].stage = slangc->early_stage;
    if (slangc->spirv_profile)
        request_set(request, request_get(request, "profile") ? "capabilities" : "profile",
                    slangc->spirv_profile);
    if (slangc->debug_level)
        request_set(request, "debug_info", slangc->debug_level);
    if (slangc->debug_level && strcmp(slangc->debug_level, "full") == 0)
        request_set(request, "debug_source", "true");
}

static void choose_target(Slangc *slangc, PendingOutput *output)
{
    const char *dot = strrchr(output->path, '.');
    const char *name = dot ? find_synonym(target_names, dot + 1) : NULL;
    bool inferred = name && kiln_target_from_name(name, &output->target);
    if (slangc->targets.count == 1 || (slangc->targets.count && !inferred))
        output->target = slangc->targets.items[output->targets_before ? output->targets_before - 1 : 0];
    else if (!inferred && dot)
        lack_target(slangc, dot + 1);
    else if (!inferred)
        command_fail(slangc->command, "the name '%s' does not tell its target: add -target", output->path);
}

static Output describe_output(const Slangc *slangc, const char *path, KilnTarget target)
{
    const char *variable = slangc->given[SLANGC_EMBED_NAME], *dot = strrchr(path, '.');
    Output output = {path, slangc->embedding, variable ? variable : "data"};
    if (output.embedding == EMBED_TEXT && !target_is_text(target))
        output.embedding = EMBED_U32;
    bool is_source = dot && strstr(".h .c .cpp .hpp ", arena_printf(slangc->request.arena, "%s ", dot));
    if (output.embedding && !is_source && strcmp(path, "-") != 0)
        output.path = arena_printf(slangc->request.arena, "%s.h", path);
    return output;
}

// The jobs share their lists, which a vector without spare capacity leaves alone when it grows.
static void add_job(Slangc *slangc, KilnTarget target, const char *path, int entry)
{
    Job *job = command_add_job(slangc->command);
    job->request = slangc->request;
    job->request.options.capacity = job->request.options.count;
    job->request.target = target;
    if (entry != NO_ENTRY) {
        job->request.entry_points.items += entry;
        job->request.entry_points.count = job->request.entry_points.capacity = 1;
    }
    if (target != KILN_TARGET_NONE)
        VEC_PUSH(job->request.arena, &job->outputs, describe_output(slangc, path, target));
}

// A target with one output gets every entry point in it; with several, each gets the one to its left.
static void plan_outputs(Slangc *slangc)
{
    uint32_t counts[KILN_TARGET_NONE + 1] = {0};
    VEC_EACH (output, &slangc->outputs) {
        choose_target(slangc, output);
        counts[output->target]++;
    }
    VEC_EACH (output, &slangc->outputs)
        add_job(slangc, output->target, output->path, counts[output->target] > 1 ? output->entry : NO_ENTRY);
    VEC_EACH (target, &slangc->targets) {
        bool is_listing = *target == KILN_TARGET_SPIRV && !slangc->embedding && !slangc->command->is_served &&
                          !slangc->command->is_piped;
        if (!counts[*target]++)
            add_job(slangc, is_listing ? KILN_TARGET_SPIRV_ASM : *target, "-", NO_ENTRY);
    }
}

static void plan(Slangc *slangc)
{
    Command *command = slangc->command;
    finish_request(slangc);
    command->depfile = slangc->given[SLANGC_DEPFILE];
    command->list_includes = slangc->given[SLANGC_LIST_INCLUDES] != NULL;
    if (slangc->given[SLANGC_PREPROCESS]) {
        request_set(&slangc->request, "line_markers", "false");
        add_job(slangc, KILN_TARGET_PREPROCESSED, "-", NO_ENTRY);
        return;
    }
    if (!slangc->given[SLANGC_NO_CODE])
        plan_outputs(slangc);
    // The reflection covers every entry point, so it may need a job of its own.
    size_t entry_count = slangc->request.entry_points.count;
    bool reflects = slangc->given[SLANGC_REFLECTION] != NULL;
    if (!command->jobs.count ||
        (reflects && VEC_LAST(&command->jobs)->request.entry_points.count != entry_count))
        add_job(slangc, KILN_TARGET_NONE, NULL, NO_ENTRY);
    if (reflects) {
        VEC_LAST(&command->jobs)->reflection_path = slangc->given[SLANGC_REFLECTION];
        request_set(&VEC_LAST(&command->jobs)->request, "reflection", "true");
    }
}

void slangc_parse(Command *command, const Strings *arguments)
{
    Slangc slangc = {.command = command,
                     .request = {.arena = command->arena, .language = KILN_LANGUAGE_SLANG}};
    slangc.reader = (FlagReader){command, &slangc.request, flags, COUNT_OF(flags), .arguments = arguments};
    const char *value;
    for (int action; (action = flags_next(&slangc.reader, &value)) != FLAGS_END;) {
        if (action == FLAGS_INPUT) {
            add_input(&slangc, value);
        } else {
            slangc.given[action] = value;
            act(&slangc, action, value);
        }
    }
    if (slangc.given[SLANGC_HELP]) {
        command->answer =
            flags_help(&slangc.reader, "Usage: kiln slangc [FLAGS] INPUT... -target TARGET -o OUTPUT\n");
    } else if (slangc.given[SLANGC_VERSION]) {
        command->answer = "2026.16\n";
        command->answer_on_stderr = true;
    } else if (!slangc.request.inputs.count) {
        command_fail(command, "no input file");
    } else {
        plan(&slangc);
    }
}
