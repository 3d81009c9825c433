// A request's options, parsed and resolved. The whole compiler reads them as compile->options.
// options.def describes each field that comes straight from the request.

#ifndef KILN_OPTIONS_OPTIONS_H
#define KILN_OPTIONS_OPTIONS_H

#include "core/base/text.h"
#include "core/base/vec.h"
#include "core/kiln.h"

// Each of these lists its values in the order of its row in options.def.
typedef enum DebugInfo { DEBUG_INFO_NONE, DEBUG_INFO_LINES, DEBUG_INFO_FULL } DebugInfo;
typedef enum HlslVersion { HLSL_2021, HLSL_2016, HLSL_2017, HLSL_2018, HLSL_202X } HlslVersion;
typedef enum SlangVersion { SLANG_LEGACY, SLANG_2025, SLANG_2026, SLANG_202C } SlangVersion;
typedef enum FloatMode { FLOAT_MODE_DEFAULT, FLOAT_MODE_PRECISE, FLOAT_MODE_FAST } FloatMode;
typedef enum Denormals { DENORMALS_ANY, DENORMALS_PRESERVE, DENORMALS_FLUSH } Denormals;
typedef enum MatrixOrder { MATRIX_ORDER_COLUMN_MAJOR, MATRIX_ORDER_ROW_MAJOR } MatrixOrder;
typedef enum StageIoOrder { STAGE_IO_DECLARED, STAGE_IO_ALPHABETICAL } StageIoOrder;
typedef enum KernelBuiltins {
    KERNEL_BUILTINS_CL12,
    KERNEL_BUILTINS_CL20,
    KERNEL_BUILTINS_SPV_IR
} KernelBuiltins;
typedef enum BuiltinFormat { BUILTIN_FORMAT_FUNCTION, BUILTIN_FORMAT_GLOBAL } BuiltinFormat;
typedef enum KernelDebugSet { KERNEL_DEBUG_OPENCL, KERNEL_DEBUG_NON_SEMANTIC } KernelDebugSet;
typedef enum FpContract { FP_CONTRACT_ON, FP_CONTRACT_OFF, FP_CONTRACT_FAST } FpContract;
typedef uint32_t SpirvLimit; // minor versions below 1.6; read spirv_version instead

typedef enum BufferRules {
    BUFFER_RULES_DEFAULT,
    BUFFER_RULES_GL,
    BUFFER_RULES_DX,
    BUFFER_RULES_SCALAR,
    BUFFER_RULES_C,
} BufferRules;

typedef enum TargetEnvironment {
    ENVIRONMENT_DEFAULT, // never seen after options_parse
    ENVIRONMENT_VULKAN_1_0,
    ENVIRONMENT_VULKAN_1_1,
    ENVIRONMENT_VULKAN_1_1_SPIRV_1_4,
    ENVIRONMENT_VULKAN_1_2,
    ENVIRONMENT_VULKAN_1_3,
    ENVIRONMENT_VULKAN_1_4,
    ENVIRONMENT_UNIVERSAL_1_5,
} TargetEnvironment;

typedef VEC(const char *) StringList;

typedef struct BindingOption {
    bool given;
    uint32_t binding, set;
} BindingOption;

#define OPTIONS_ALL_SPACES UINT32_MAX

typedef struct RegisterShift {
    char register_class; // 'b', 's', 't' or 'u'
    int32_t shift;
    uint32_t space; // or OPTIONS_ALL_SPACES
} RegisterShift;

typedef struct RegisterBinding {
    char register_class;
    uint32_t index, space, binding, set;
} RegisterBinding;

// `type` and `interface` are source text, and may have generic arguments.
typedef struct ConformanceOption {
    const char *type, *interface;
    bool has_id;
    uint32_t id;
} ConformanceOption;

// As a module's header has it.
#define OPTIONS_SPIRV_VERSION(minor) (0x10000U | (uint32_t)(minor) << 8)

typedef struct Options {
#define FLAG(name, initial, help) bool name;
#define NUMBER(name, initial, maximum, help) uint32_t name;
#define CHOICE(name, Enum, values, help) Enum name;
#define STRING(name, help) const char *name;
#define LIST(name, help) StringList name;
#define BINDING(name, help) BindingOption name;
#include "core/options/options.def"

    // The rest follows from the request and the fields above.
    KilnLanguage language; // never KILN_LANGUAGE_AUTO
    KilnTarget target;
    const KilnEntryPoint *entry_points; // stages filled in from the profile, where it has one
    size_t entry_point_count;
    uint32_t spirv_version; // an OPTIONS_SPIRV_VERSION; for a kernel, the newest allowed
    uint32_t hlsl_year;     // __HLSL_VERSION
    uint32_t shader_model_major, shader_model_minor;
    KilnStage profile_stage; // or else the first entry point's; KILN_STAGE_AUTO for a library
    bool is_library;         // the profile is lib_*
    VEC(RegisterShift) register_shifts;
    VEC(RegisterBinding) register_bindings;
    VEC(ConformanceOption) type_conformances;
} Options;

// Fills `options`, which then points into the request and the arena. Returns NULL, or what is wrong.
const char *options_parse(Arena *arena, const KilnRequest *request, Options *options);

void options_write_canonical(Text *text, const Options *options); // as kiln_request_canonical

bool options_list_has(const StringList *list, const char *item);
bool options_allow_extension(const Options *options, const char *name);

// The last shift given for the space, or else for all spaces. Returns false if there is neither.
bool options_find_shift(const Options *options, char register_class, uint32_t space, int32_t *shift);

#endif
