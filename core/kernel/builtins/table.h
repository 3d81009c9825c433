// The table of builtins, and the facts about them that both directions use.

#ifndef KILN_KERNEL_BUILTINS_TABLE_H
#define KILN_KERNEL_BUILTINS_TABLE_H

#include "core/kernel/llvm/build.h"
#include "core/spirv/grammar.h"

typedef enum BuiltinForm {
    FORM_RECIPE,
    FORM_TEST, // a recipe whose boolean result OpenCL gives as an integer
    FORM_WORK_ITEM,
    FORM_EXCHANGE,
    FORM_INITIALIZE,
    FORM_SIGN_TEST,
    FORM_DOT,
    FORM_CONVERT,
    FORM_VECTOR_ACCESS,
    FORM_BLOCK_ACCESS,
    FORM_FENCE_OF,
    FORM_READ_IMAGE,
    FORM_WRITE_IMAGE,
    FORM_SAMPLER,
    FORM_IMAGE_SIZE,
    FORM_IMAGE_FORMAT,
    FORM_RANGE,
    FORM_ENQUEUE,
    FORM_BLOCK_QUERY,
} BuiltinForm;

// Every row is read from LLVM IR. USE_OLD rows are written only for OpenCL 1.2.
typedef enum BuiltinUse { USE_BOTH, USE_OLD, USE_READ } BuiltinUse;

typedef enum NumberKind { NUMBER_SIGNED, NUMBER_UNSIGNED, NUMBER_FLOAT } NumberKind;

typedef struct Builtin {
    char name[56]; // a final * stands for any ending
    uint8_t form, use;
    uint16_t opcodes[3]; // by NumberKind; a work-item function has its variable first
    char recipe[14];
    char signature[8];
} Builtin;

extern const Builtin builtin_rows[];
extern const uint32_t builtin_row_count;

#define BUILTIN_PREFIX "__spirv_"
#define BUILTIN_VARIABLE_PREFIX "__spirv_BuiltIn"
#define BUILTIN_EXTENDED_PREFIX "__spirv_ocl_"

enum { OPENCL_FIRST_CHANNEL_ORDER = 0x10B0, OPENCL_FIRST_CHANNEL_TYPE = 0x10D0 };

// Two numberings of one thing. What is in neither column maps as the last row does.
typedef struct Correspondence {
    uint8_t count;
    uint16_t rows[5][2]; // OpenCL's, SPIR-V's
} Correspondence;

extern const Correspondence builtin_orders, builtin_scopes;
extern const char builtin_roundings[4][5]; // "_rte" and the rest, by SPIR-V's number

extern const uint16_t builtin_operations[LL_SPIRV];    // by LlOp
extern const uint16_t builtin_comparisons[LL_SLE + 1]; // by LlPredicate

// A kernel's metadata that is an execution mode.
typedef struct KernelMode {
    char name[27];
    uint8_t mode;
} KernelMode;

extern const KernelMode builtin_modes[4];

const Builtin *builtin_for_variable(uint32_t variable);                 // or NULL
const char *builtin_variable_name(LlModule *module, uint32_t variable); // in SPIR-V friendly IR
LlType *builtin_variable_type(LlModule *module, const Builtin *row);
LlType *builtin_size_type(LlModule *module);
const char *builtin_after(const char *name, const char *prefix); // NULL if it does not start so

// These fold constants, and otherwise compute at run time.
LlValue *builtin_translate(LlBuilder *b, const Correspondence *table, LlValue *value, bool to_spirv);
LlValue *builtin_flags_to_semantics(LlBuilder *b, LlValue *flags, LlValue *ordering);
LlValue *builtin_semantics_to_flags(LlBuilder *b, LlValue *semantics);
LlValue *builtin_semantics_to_order(LlBuilder *b, LlValue *semantics);

// ---- Handles: images, samplers, events and the other types that only SPIR-V can look into ----

enum {
    IMAGE_DIM,
    IMAGE_DEPTH,
    IMAGE_ARRAYED,
    IMAGE_MULTISAMPLED,
    IMAGE_SAMPLED,
    IMAGE_FORMAT,
    IMAGE_ACCESS,
    IMAGE_FIELDS
};

typedef struct Handle {
    SpvOp op;
    LlType *element; // an image's sampled type, or a matrix's component
    uint32_t numbers[IMAGE_FIELDS], number_count;
} Handle;

// A handle is a target type, or before LLVM 17 a pointer to an opaque struct such as `opencl.event_t`.
bool handle_describe(LlModule *module, const LlType *type, Handle *handle);
bool handle_is(LlModule *module, const LlType *type);
LlType *handle_target_type(LlModule *module, const Handle *handle);
LlType *handle_struct_named(LlModule *module, const char *name); // NULL if the name is no handle's
LlType *handle_struct(LlModule *module, const Handle *handle, bool as_opencl);
uint32_t handle_address_space(const Handle *handle);
const char *handle_struct_name(LlModule *module, const Handle *handle, bool as_opencl);
uint32_t handle_image_dimensions(const Handle *image); // without the layer

#endif
