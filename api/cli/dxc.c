// dxc's command line.

#include "api/cli/flags.h"

#include <string.h>

enum {
    DXC_SPIRV = FLAG_ACTIONS,
    DXC_WGSL,
    DXC_PROFILE,
    DXC_ENTRY,
    DXC_DEFINE,
    DXC_INCLUDE,
    DXC_OBJECT,
    DXC_ASSEMBLY,
    DXC_HEADER,
    DXC_VARIABLE,
    DXC_DIAGNOSTICS,
    DXC_REFLECTION,
    DXC_PREPROCESS,
    DXC_PREPROCESSED,
    DXC_DEPENDENCIES,
    DXC_DEPEND_TOO,
    DXC_DEPFILE,
    DXC_DEPFILE_TARGET,
    DXC_LIST_INCLUDES,
    DXC_DEBUG,
    DXC_DEBUG_KIND,
    DXC_VERSION,
    DXC_HELP,
};

// clang-format off
static const Flag flags[] = {
    ACTION("-spirv", FORM_ALONE, DXC_SPIRV),
    ACTION("-wgsl", FORM_ALONE, DXC_WGSL),
    ACTION("-T", FORM_EITHER, DXC_PROFILE),
    ACTION("-E", FORM_EITHER, DXC_ENTRY),
    ACTION("-D", FORM_EITHER, DXC_DEFINE),
    ACTION("-I", FORM_EITHER, DXC_INCLUDE),
    ACTION("-Fo", FORM_EITHER, DXC_OBJECT),
    ACTION("-Fc", FORM_EITHER, DXC_ASSEMBLY),
    ACTION("-Fh", FORM_EITHER, DXC_HEADER),
    ACTION("-Vn", FORM_EITHER, DXC_VARIABLE),
    ACTION("-Fe", FORM_EITHER, DXC_DIAGNOSTICS),
    ACTION("-reflection-json", FORM_SEPARATE, DXC_REFLECTION),
    ACTION("-P", FORM_ALONE, DXC_PREPROCESS),
    ACTION("-Fi", FORM_EITHER, DXC_PREPROCESSED),
    ACTION("-Po", FORM_ALONE, DXC_PREPROCESS),
    ACTION("-M", FORM_ALONE, DXC_DEPENDENCIES),
    ACTION("-MD", FORM_ALONE, DXC_DEPEND_TOO),
    ACTION("-MF", FORM_EITHER, DXC_DEPFILE),
    ACTION("-MT", FORM_EITHER, DXC_DEPFILE_TARGET),
    ACTION("-H", FORM_ALONE, DXC_LIST_INCLUDES),
    ACTION("-Vi", FORM_ALONE, DXC_LIST_INCLUDES),
    ACTION("-Zi", FORM_ALONE, DXC_DEBUG),
    ACTION("-fspv-debug", FORM_SEPARATE, DXC_DEBUG_KIND),
    ACTION("--version", FORM_ALONE, DXC_VERSION),
    ACTION("--help", FORM_ALONE, DXC_HELP),
    ACTION("-help", FORM_ALONE, DXC_HELP),
    ACTION("-?", FORM_ALONE, DXC_HELP),
    SETS("-HV", FORM_EITHER, "hlsl_version"),
    SELECT("-O0", "optimization", "0"),
    SELECT("-O1", "optimization", "1"),
    SELECT("-O2", "optimization", "2"),
    SELECT("-O3", "optimization", "3"),
    SELECT("-Od", "optimization", "0"),
    SELECT("-fcgl", "optimization", "0"),
    SELECT("-Vd", "validate", "false"),
    SELECT("-Zpc", "matrix_layout", "column_major"),
    SELECT("-Zpr", "matrix_layout", "row_major"),
    SELECT("-WX", "warnings_as_errors", "all"),
    SELECT("-Werror", "warnings_as_errors", "all"),
    SETS("-Werror=", FORM_JOINED, "warnings_as_errors"),
    SETS("-Wno-", FORM_JOINED, "warnings_disabled"),
    SWITCH("-no-warnings", "no_warnings"),
    SWITCH("-pack-optimized", "pack_signature"),
    SWITCH("-pack_optimized", "pack_signature"),
    SWITCH("-enable-16bit-types", "enable_16bit_types"),
    SWITCH("-flegacy-macro-expansion", "legacy_macro_expansion"),
    SELECT("-Gis", "float_mode", "precise"),
    SELECT("-ffinite-math-only", "float_mode", "fast"),
    SELECT("-fno-finite-math-only", "float_mode", "default"),
    SETS("-denorm", FORM_SEPARATE, "denormals_32"),
    SETS("-auto-binding-space", FORM_SEPARATE, "auto_binding_space"),
    SHIFT("b"), SHIFT("s"), SHIFT("t"), SHIFT("u"),
    SWITCH("-fvk-auto-shift-bindings", "auto_shift_bindings"),
    SETS("-fvk-bind-register", FORM_FOUR, "bind_registers"),
    SETS("-vkbr", FORM_FOUR, "bind_registers"),
    SETS("-fvk-bind-globals", FORM_TWO, "bind_globals"),
    SETS("-fvk-bind-resource-heap", FORM_TWO, "bind_resource_heap"),
    SETS("-fvk-bind-sampler-heap", FORM_TWO, "bind_sampler_heap"),
    SETS("-fvk-bind-counter-heap", FORM_TWO, "bind_counter_heap"),
    SELECT("-fvk-use-gl-layout", "buffer_layout", "gl"),
    SELECT("-fvk-use-dx-layout", "buffer_layout", "dx"),
    SELECT("-fvk-use-scalar-layout", "buffer_layout", "scalar"),
    SWITCH("-fvk-invert-y", "invert_y"),
    SWITCH("-fvk-use-dx-position-w", "dx_position_w"),
    SWITCH("-fvk-support-nonzero-base-instance", "nonzero_base_instance"),
    SWITCH("-fvk-support-nonzero-base-vertex", "nonzero_base_vertex"),
    SETS("-fvk-stage-io-order", FORM_SEPARATE, "stage_io_order"),
    SETS("-fspv-target-env", FORM_SEPARATE, "target_env"),
    SETS("-fspv-extension", FORM_SEPARATE, "extensions"),
    SETS("-fspv-entrypoint-name", FORM_SEPARATE, "entry_point_name"),
    SWITCH("-fspv-reflect", "reflect_decorations"),
    SWITCH("-fspv-flatten-resource-arrays", "flatten_resource_arrays"),
    SWITCH("-fspv-preserve-bindings", "preserve_bindings"),
    SWITCH("-fspv-preserve-interface", "preserve_interface"),
    SWITCH("-fspv-use-legacy-buffer-matrix-order", "legacy_buffer_matrix_order"),
    SWITCH("-fspv-use-unknown-image-format", "unknown_image_format"),
    SWITCH("-fspv-use-vulkan-memory-model", "vulkan_memory_model"),
    SWITCH("-fspv-enable-maximal-reconvergence", "maximal_reconvergence"),
    SELECT("-fspv-use-descriptor-heap", "capabilities", "spvDescriptorHeapEXT"),
    SWITCH("-spirv-opt", "spirv_opt"),
    SWITCH("-dump-ir", "dump_ir"),
    SWITCH("-fspv-print-all", "dump_ir"),

    // These shape only DXIL, the container around it, or the look of messages and listings.
    INERT("-W", FORM_JOINED), INERT("-Wno-error", FORM_JOINED), INERT("-nologo", FORM_ALONE),
    INERT("-Cc", FORM_ALONE), INERT("-Ni", FORM_ALONE), INERT("-No", FORM_ALONE), INERT("-Lx", FORM_ALONE),
    INERT("-Ges", FORM_ALONE), INERT("-Gfa", FORM_ALONE), INERT("-Gfp", FORM_ALONE),
    INERT("-Zss", FORM_ALONE), INERT("-Zsb", FORM_ALONE),
    INERT("-Qembed_debug", FORM_ALONE), INERT("-Qstrip_debug", FORM_ALONE), INERT("-Qstrip_priv", FORM_ALONE),
    INERT("-Qstrip_reflect", FORM_ALONE), INERT("-Qstrip_rootsignature", FORM_ALONE),
    INERT("-Qsource_in_debug_module", FORM_ALONE), INERT("-Qunused-arguments", FORM_ALONE),
    INERT("-all-resources-bound", FORM_ALONE), INERT("-all_resources_bound", FORM_ALONE),
    INERT("-res-may-alias", FORM_ALONE), INERT("-res_may_alias", FORM_ALONE),
    INERT("-pack-prefix-stable", FORM_ALONE), INERT("-pack_prefix_stable", FORM_ALONE),
    INERT("-enable-lifetime-markers", FORM_ALONE), INERT("-disable-lifetime-markers", FORM_ALONE),
    INERT("-enable-payload-qualifiers", FORM_ALONE), INERT("-disable-payload-qualifiers", FORM_ALONE),
    INERT("-flegacy-resource-reservation", FORM_ALONE), INERT("-force-rootsig-ver", FORM_SEPARATE),
    INERT("-rootsig-define", FORM_SEPARATE), INERT("-validator-version", FORM_SEPARATE),
    INERT("-fdiagnostics-", FORM_JOINED), INERT("-fno-diagnostics-", FORM_JOINED),
    INERT("-fcolor-diagnostics", FORM_ALONE), INERT("-fno-color-diagnostics", FORM_ALONE),
    INERT("-ftime-report", FORM_ALONE), INERT("-verbose", FORM_ALONE),
    INERT("-fspv-reduce-load-size", FORM_ALONE), INERT("-fspv-fix-func-call-arguments", FORM_ALONE),
    INERT("-fspv-max-id", FORM_SEPARATE), INERT("-fspv-use-emulated-heap", FORM_ALONE),
    INERT("-fdisable-loc-tracking", FORM_ALONE), INERT("-fnew-inlining-behavior", FORM_ALONE),
    INERT("-v", FORM_ALONE),

    REFUSED("-Oconfig", FORM_SEPARATE), REFUSED("-Gec", FORM_ALONE), REFUSED("-Zs", FORM_ALONE),
    REFUSED("-Fd", FORM_EITHER), REFUSED("-Fre", FORM_EITHER), REFUSED("-Frs", FORM_EITHER),
    REFUSED("-Fsh", FORM_EITHER), REFUSED("-encoding", FORM_SEPARATE), REFUSED("-exports", FORM_SEPARATE),
    REFUSED("-export-shaders-only", FORM_ALONE), REFUSED("-default-linkage", FORM_SEPARATE),
    REFUSED("-ignore-line-directives", FORM_ALONE), REFUSED("-ast-dump", FORM_ALONE),
    REFUSED("-verify", FORM_ALONE), REFUSED("-ftime-trace", FORM_JOINED),
    FOREIGN("-metal", FORM_ALONE), FOREIGN("-dumpbin", FORM_ALONE), FOREIGN("-link", FORM_ALONE),
    FOREIGN("-recompile", FORM_ALONE), FOREIGN("-extractrootsignature", FORM_ALONE),
    FOREIGN("-setrootsignature", FORM_SEPARATE), FOREIGN("-verifyrootsignature", FORM_SEPARATE),
};
// clang-format on

static const struct {
    const char *name;
    bool full, source;
} debug_kinds[] = {
    {"file", false, false},  {"line", false, false},
    {"tool", false, false},  {"source", false, true},
    {"rich", true, false},   {"rich-with-source", true, true},
    {"vulkan", true, false}, {"vulkan-with-source", true, true},
};

typedef struct Dxc {
    FlagReader reader;
    Request request;
    // The last value of each action, or NULL if it was not given.
    const char *given[DXC_HELP + 1];
    const char *input, *earlier_input;
    bool debug_full, debug_source;
} Dxc;

static void add_debug_kind(Dxc *dxc, const char *name)
{
    for (size_t i = 0; i < COUNT_OF(debug_kinds); i++) {
        if (strcmp(name, debug_kinds[i].name) == 0) {
            dxc->debug_full |= debug_kinds[i].full;
            dxc->debug_source |= debug_kinds[i].source;
            return;
        }
    }
    command_fail(dxc->reader.command, "unknown value '%s' of -fspv-debug", name);
}

static void read_arguments(Dxc *dxc)
{
    const char *value;
    for (int action; (action = flags_next(&dxc->reader, &value)) != FLAGS_END;) {
        if (action == FLAGS_INPUT) {
            dxc->earlier_input = dxc->input;
            dxc->input = value;
            continue;
        }
        dxc->given[action] = value;
        if (action == DXC_DEFINE)
            request_define(&dxc->request, value, "1");
        else if (action == DXC_INCLUDE && *value)
            VEC_PUSH(dxc->request.arena, &dxc->request.include_dirs, value);
        else if (action == DXC_DEBUG_KIND)
            add_debug_kind(dxc, value);
    }
}

static const char *input_with_extension(const Dxc *dxc, const char *extension)
{
    const char *dot = strrchr(dxc->input, '.');
    size_t length = dot && !strchr(dot, '/') ? (size_t)(dot - dxc->input) : strlen(dxc->input);
    return arena_printf(dxc->request.arena, "%.*s%s", (int)length, dxc->input, extension);
}

static Job *add_job(Dxc *dxc, KilnTarget target, const char *path)
{
    Job *job = command_add_job(dxc->reader.command);
    job->request = request_copy(dxc->request.arena, &dxc->request);
    job->request.target = target;
    if (path)
        job_add_output(job, path);
    return job;
}

static void finish_request(Dxc *dxc)
{
    Request *request = &dxc->request;
    const char *profile = dxc->given[DXC_PROFILE], *entry = dxc->given[DXC_ENTRY];
    VEC_PUSH(request->arena, &request->inputs, dxc->input);
    request_settle_defines(request);
    if (profile)
        request_set(request, "profile", profile);
    if (profile && kiln_stage_from_profile(profile))
        VEC_PUSH(request->arena, &request->entry_points,
                 (KilnEntryPoint){.name = entry && *entry ? entry : "main",
                                  .stage = kiln_stage_from_profile(profile)});
    if (dxc->given[DXC_DEBUG] || dxc->given[DXC_DEBUG_KIND])
        request_set(request, "debug_info", dxc->debug_full ? "full" : "lines");
    if (dxc->debug_source || (dxc->given[DXC_DEBUG] && !dxc->given[DXC_DEBUG_KIND]))
        request_set(request, "debug_source", "true");
    if (dxc->given[DXC_REFLECTION])
        request_set(request, "reflection", "true");
    if (!dxc->given[DXC_SPIRV] && !dxc->given[DXC_WGSL])
        request_set(request, "spirv_macros", "false");
}

static void plan_compile(Dxc *dxc)
{
    const char *const *given = dxc->given;
    bool wants_code =
        given[DXC_OBJECT] || given[DXC_HEADER] || (dxc->reader.command->is_served && !given[DXC_ASSEMBLY]);
    const char *listing = given[DXC_ASSEMBLY] || wants_code ? given[DXC_ASSEMBLY] : "-";
    Job *job = NULL;
    if (wants_code)
        job = add_job(dxc, given[DXC_WGSL] ? KILN_TARGET_WGSL : KILN_TARGET_SPIRV, given[DXC_OBJECT]);
    if (given[DXC_HEADER]) {
        const char *variable = given[DXC_VARIABLE];
        if (!variable)
            variable = arena_printf(dxc->request.arena, "g_%s", given[DXC_ENTRY] ? given[DXC_ENTRY] : "main");
        VEC_PUSH(dxc->request.arena, &job->outputs, (Output){given[DXC_HEADER], EMBED_DXC_HEADER, variable});
    }
    if (listing)
        job = add_job(dxc, given[DXC_WGSL] ? KILN_TARGET_WGSL : KILN_TARGET_SPIRV_ASM, listing);
    job->reflection_path = given[DXC_REFLECTION];
}

static void plan(Dxc *dxc)
{
    Command *command = dxc->reader.command;
    const char *const *given = dxc->given;
    finish_request(dxc);
    command->diagnostics_path = given[DXC_DIAGNOSTICS];
    command->list_includes = given[DXC_LIST_INCLUDES] != NULL;
    command->depfile = given[DXC_DEPFILE];
    command->depfile_target = given[DXC_DEPFILE_TARGET];
    command->only_dependencies = given[DXC_DEPENDENCIES] && !given[DXC_DEPEND_TOO];
    if (!command->depfile && (given[DXC_DEPEND_TOO] || given[DXC_DEPENDENCIES]))
        command->depfile = given[DXC_DEPEND_TOO] ? input_with_extension(dxc, ".d") : "-";
    if (command->only_dependencies) {
        add_job(dxc, KILN_TARGET_PREPROCESSED, given[DXC_OBJECT] ? given[DXC_OBJECT] : dxc->input);
    } else if (given[DXC_PREPROCESS]) {
        // The older form is `-P OUTPUT INPUT`.
        const char *path = given[DXC_PREPROCESSED] ? given[DXC_PREPROCESSED] : dxc->earlier_input;
        add_job(dxc, KILN_TARGET_PREPROCESSED, path ? path : input_with_extension(dxc, ".i"));
    } else {
        plan_compile(dxc);
    }
}

// `-P OUTPUT` may also follow the input, and then the last name is not the input.
static void order_old_preprocess_form(Dxc *dxc)
{
    const Strings *arguments = dxc->reader.arguments;
    for (uint32_t i = 1; i < arguments->count && dxc->earlier_input && !dxc->given[DXC_PREPROCESSED]; i++) {
        if (arguments->items[i] == dxc->input && *arguments->items[i - 1] &&
            arguments->items[i - 1][1] == 'P') {
            dxc->given[DXC_PREPROCESSED] = dxc->input;
            dxc->input = dxc->earlier_input;
        }
    }
}

void dxc_parse(Command *command, const Strings *arguments)
{
    Dxc dxc = {.request = {.arena = command->arena, .language = KILN_LANGUAGE_HLSL}};
    dxc.reader =
        (FlagReader){command, &dxc.request, flags, COUNT_OF(flags), .slashes = true, .arguments = arguments};
    request_set(&dxc.request, "validate", "true");
    read_arguments(&dxc);
    order_old_preprocess_form(&dxc);

    const char *profile = dxc.given[DXC_PROFILE];
    bool compiles = !dxc.given[DXC_PREPROCESS] && !dxc.given[DXC_DEPENDENCIES];
    if (dxc.given[DXC_HELP]) {
        command->answer = flags_help(&dxc.reader, "Version: libdxcompiler.so: 1.9(kiln-" KILN_VERSION ")\n"
                                                  "Usage: kiln dxc -spirv|-wgsl -T PROFILE [FLAGS] INPUT\n");
    } else if (dxc.given[DXC_VERSION]) {
        command->answer = "libdxcompiler.so: 1.9(kiln-" KILN_VERSION ")\n";
    } else if (!dxc.input) {
        command_fail(command, "no input file");
    } else if (compiles && !dxc.given[DXC_SPIRV] && !dxc.given[DXC_WGSL]) {
        command->is_foreign = true;
        command_fail(command, "Kiln does not write DXIL: add -spirv or -wgsl");
    } else if (compiles && !profile) {
        command_fail(command, "no profile: add one, such as -T ps_6_0");
    } else if (profile && !kiln_stage_from_profile(profile) && strncmp(profile, "lib_", 4) != 0) {
        command_fail(command, "unknown profile '%s'", profile);
    } else {
        plan(&dxc);
    }
}
