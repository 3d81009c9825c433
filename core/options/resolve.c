// Works out the language, the shader model and the SPIR-V version, and parses the options whose values
// have a structure.

#include "core/options/resolve.h"

#include <string.h>

enum { DEFAULT_SHADER_MODEL_MINOR = 8, NEWEST_SHADER_MODEL_MINOR = 10 };

static const uint8_t spirv_minor_of_environment[] = {
    [ENVIRONMENT_VULKAN_1_0] = 0,    [ENVIRONMENT_VULKAN_1_1] = 3, [ENVIRONMENT_VULKAN_1_1_SPIRV_1_4] = 4,
    [ENVIRONMENT_VULKAN_1_2] = 5,    [ENVIRONMENT_VULKAN_1_3] = 6, [ENVIRONMENT_VULKAN_1_4] = 6,
    [ENVIRONMENT_UNIVERSAL_1_5] = 5,
};

static const uint8_t environment_of_spirv_minor[] = {
    ENVIRONMENT_VULKAN_1_0,           ENVIRONMENT_VULKAN_1_1, ENVIRONMENT_VULKAN_1_1, ENVIRONMENT_VULKAN_1_1,
    ENVIRONMENT_VULKAN_1_1_SPIRV_1_4, ENVIRONMENT_VULKAN_1_2, ENVIRONMENT_VULKAN_1_3,
};

static const uint16_t hlsl_years[] = {
    [HLSL_2021] = 2021, [HLSL_2016] = 2016, [HLSL_2017] = 2017, [HLSL_2018] = 2018, [HLSL_202X] = 2029};

bool options_read_number(const char **cursor, uint32_t *number)
{
    const char *at = *cursor;
    uint64_t value = 0;
    for (; *at >= '0' && *at <= '9' && value <= UINT32_MAX; at++)
        value = value * 10 + (uint64_t)(*at - '0');
    if (at == *cursor || value > UINT32_MAX)
        return false;
    *number = (uint32_t)value;
    *cursor = at + strspn(at, " ");
    return true;
}

static bool skip(const char **cursor, const char *prefix)
{
    size_t length = strlen(prefix);
    if (strncmp(*cursor, prefix, length) != 0)
        return false;
    *cursor += length;
    return true;
}

static bool read_register_class(const char **cursor, char *register_class)
{
    *register_class = (char)(**cursor | ('a' - 'A'));
    if (!strchr("bstu", *register_class))
        return false;
    *cursor += 1 + strspn(*cursor + 1, " ");
    return true;
}

static bool parse_shift(const char *text, RegisterShift *shift)
{
    uint32_t amount;
    if (!read_register_class(&text, &shift->register_class))
        return false;
    bool negative = skip(&text, "-");
    if (!options_read_number(&text, &amount) || amount > INT32_MAX)
        return false;
    shift->shift = negative ? -(int32_t)amount : (int32_t)amount;
    shift->space = OPTIONS_ALL_SPACES;
    return (skip(&text, "all") || options_read_number(&text, &shift->space)) && !*text;
}

static bool parse_register_binding(const char *text, RegisterBinding *place)
{
    return read_register_class(&text, &place->register_class) && options_read_number(&text, &place->index) &&
           options_read_number(&text, &place->space) && options_read_number(&text, &place->binding) &&
           options_read_number(&text, &place->set) && !*text;
}

// The colon that parts the two names is the one that is not half of a `::`.
static bool parse_conformance(Arena *arena, const char *text, ConformanceOption *conformance)
{
    const char *colon = strchr(text, ':');
    while (colon && colon[1] == ':')
        colon = strchr(colon + 2, ':');
    if (!colon || colon == text)
        return false;
    size_t length = strcspn(colon + 1, "=");
    const char *rest = colon + 1 + length;
    *conformance = (ConformanceOption){.type = arena_string(arena, text, (size_t)(colon - text)),
                                       .interface = arena_string(arena, colon + 1, length)};
    conformance->has_id = skip(&rest, "=");
    return length && (!conformance->has_id || (options_read_number(&rest, &conformance->id) && !*rest));
}

static const char *parse_lists(Arena *arena, Options *options)
{
    VEC_EACH (text, &options->shifts) {
        RegisterShift shift;
        if (!parse_shift(*text, &shift))
            return arena_printf(arena, "the shift '%s' must be a class, a number and a space or 'all'",
                                *text);
        VEC_PUSH(arena, &options->register_shifts, shift);
    }
    VEC_EACH (text, &options->bind_registers) {
        RegisterBinding place;
        if (!parse_register_binding(*text, &place))
            return arena_printf(arena, "'%s' must be a register, a space, a binding and a set", *text);
        VEC_PUSH(arena, &options->register_bindings, place);
    }
    VEC_EACH (text, &options->conformances) {
        ConformanceOption conformance;
        if (!parse_conformance(arena, *text, &conformance))
            return arena_printf(arena, "the conformance '%s' must be TYPE:INTERFACE[=ID]", *text);
        VEC_PUSH(arena, &options->type_conformances, conformance);
    }
    if (options->shifts.count && options->bind_registers.count)
        return "register shifts and -fvk-bind-register cannot be used together";
    return NULL;
}

static bool parse_profile(Options *options)
{
    const char *text = options->profile;
    uint32_t number;
    if (options_spirv_minor(text, &number) || (skip(&text, "glsl_") && options_read_number(&text, &number)))
        return true;
    options->profile_stage = kiln_stage_from_profile(text);
    options->is_library = strncmp(text, "lib_", 4) == 0;
    if (!options->profile_stage && !options->is_library && strncmp(text, "sm_", 3) != 0)
        return false;
    text = strchr(text, '_') + 1;
    if (!options_read_number(&text, &options->shader_model_major) || !skip(&text, "_"))
        return false;
    if (options->is_library && strcmp(text, "x") == 0)
        return true;
    return options_read_number(&text, &options->shader_model_minor) && !*text &&
           options->shader_model_major >= 4 && options->shader_model_major <= 6 &&
           options->shader_model_minor <= NEWEST_SHADER_MODEL_MINOR;
}

// The minor version of SPIR-V that slangc writes for a profile.
static uint32_t spirv_minor_of_profile(const Options *options)
{
    const char *text = options->profile;
    uint32_t number = 0, model = options->shader_model_major * 100 + options->shader_model_minor;
    if (!text)
        return 5;
    if (options_spirv_minor(text, &number))
        return number;
    if (skip(&text, "glsl_"))
        return options_read_number(&text, &number) && number >= 400 ? 3 : 0;
    return model < 600 ? 0 : model < 603 ? 3 : model < 608 ? 4 : 5;
}

// A capability can only raise the version.
static void resolve_spirv_version(Options *options)
{
    if (options->language == KILN_LANGUAGE_LLVM || options->language == KILN_LANGUAGE_SPIRV) {
        options->spirv_version = OPTIONS_SPIRV_VERSION(NEWEST_SPIRV_MINOR - options->spirv_max_version);
        return;
    }
    uint32_t minor = spirv_minor_of_environment[options->target_env], named;
    if (!options->target_env && options->language == KILN_LANGUAGE_SLANG)
        minor = spirv_minor_of_profile(options);
    else if (options->profile && options_spirv_minor(options->profile, &named) && named > minor)
        minor = named;
    VEC_EACH (name, &options->capabilities)
        if (options_spirv_minor(*name, &named) && named > minor)
            minor = named;
    if (!options->target_env || minor > spirv_minor_of_environment[options->target_env])
        options->target_env = environment_of_spirv_minor[minor];
    options->spirv_version = OPTIONS_SPIRV_VERSION(minor);
}

static void resolve_entry_points(Arena *arena, const KilnRequest *request, Options *options)
{
    static const KilnEntryPoint implied = {.name = "main"};
    bool is_implied = !request->entry_point_count && options->profile_stage;
    size_t count = is_implied ? 1 : request->entry_point_count;
    KilnEntryPoint *entries = ARENA_ARRAY(arena, KilnEntryPoint, count);
    for (size_t i = 0; i < count; i++) {
        entries[i] = is_implied ? implied : request->entry_points[i];
        if (!entries[i].stage)
            entries[i].stage = options->profile_stage;
    }
    if (count && !options->is_library && !options->profile_stage)
        options->profile_stage = entries[0].stage;
    options->entry_points = entries;
    options->entry_point_count = count;
}

static const char *check_target(Arena *arena, const Options *options)
{
    bool is_kernel = options->language == KILN_LANGUAGE_LLVM || options->language == KILN_LANGUAGE_SPIRV;
    bool for_kernels = options->target == KILN_TARGET_LLVM || options->target == KILN_TARGET_LLVM_BITCODE;
    bool for_shaders = options->target == KILN_TARGET_WGSL || options->target == KILN_TARGET_PREPROCESSED;
    if (is_kernel ? for_shaders : for_kernels)
        return arena_printf(arena, "the language '%s' cannot be compiled to the target '%s'",
                            kiln_language_name(options->language), kiln_target_name(options->target));
    return NULL;
}

const char *options_resolve(Arena *arena, const KilnRequest *request, Options *options)
{
    if (!request->input_count)
        return "there is no input";
    options->target = request->target;
    options->language = request->language ? request->language : kiln_language_from_path(request->inputs[0]);
    if (!options->language)
        return arena_printf(arena, "the name '%s' does not tell its language", request->inputs[0]);
    options->hlsl_year = hlsl_years[options->hlsl_version];
    options->shader_model_major = 6;
    options->shader_model_minor = DEFAULT_SHADER_MODEL_MINOR;
    if (options->profile && !parse_profile(options))
        return arena_printf(arena, "unknown profile '%s'", options->profile);
    if (options->language == KILN_LANGUAGE_HLSL && options->shader_model_major < 6) { // as dxc promotes it
        options->shader_model_major = 6;
        options->shader_model_minor = 0;
    }
    if (options->language == KILN_LANGUAGE_HLSL && options->enable_16bit_types &&
        (options->shader_model_minor < 2 || options->hlsl_year < 2018))
        return "16-bit types need shader model 6.2 and HLSL 2018";
    if (options->debug_source && !options->debug_info)
        options->debug_info = DEBUG_INFO_LINES;
    options->vulkan_memory_model |= options_name_memory_model(options);
    resolve_spirv_version(options);
    resolve_entry_points(arena, request, options);
    const char *problem = check_target(arena, options);
    problem = problem ? problem : options_check_names(arena, options);
    return problem ? problem : parse_lists(arena, options);
}
