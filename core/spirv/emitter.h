// What the files of the emitter share. It prints a legalized module, making each type, constant, global
// and function when it is first named.

#ifndef KILN_SPIRV_EMITTER_H
#define KILN_SPIRV_EMITTER_H

#include "core/base/dialect.h"
#include "core/options/options.h"
#include "core/spirv/builder.h"
#include "core/spirv/codes.h"
#include "core/spirv/legalize.h"

// What a module is written for.
typedef struct SpirvTarget {
    uint8_t version;
    bool vulkan_memory_model;
    bool nv_ray_tracing; // only the older extension is allowed
} SpirvTarget;

// An execution mode that code asks of whichever entry points reach it.
typedef struct RequestedMode {
    SpvOp op;
    WordVec words; // the mode and its operands
} RequestedMode;

// What a function's own instructions use.
typedef struct FunctionUses {
    IrRefs globals, callees;
    WordVec variables; // made by inline assembly
    VEC(RequestedMode) modes;
    IrRef derivative; // an instruction that needs neighbouring invocations
} FunctionUses;

typedef struct EmittedValue {
    SpirvId id;
    SpirvId where; // for an access, the block in which `id` holds; for a global or function, its latest user
} EmittedValue;

typedef struct Construct Construct;
typedef struct DebugWriter DebugWriter;

typedef struct Emitter {
    SpirvBuilder *b;
    SpirvTarget target;
    IrModule *module;
    Compile *compile;
    Arena *arena;
    const Options *options;
    LaidTypes *laid;
    DebugWriter *debug; // NULL without debug information

    EmittedValue *values; // by IrRef
    Map types;            // from IrType.id
    Map open_structs;     // those being written, and the forward pointer to each if one was needed
    Map non_uniform;      // the ids that have the decoration
    Map uses;             // from a function to its FunctionUses
    Map locations;        // from a payload's variable to one more than its Location, for SPV_NV_ray_tracing
    BytesMap stated;      // the decorations that inline assembly has written
    BytesMap named_extensions; // by the source itself, so they need no other leave
    IrRefs pending_functions;
    SpirvId glsl;
    SpirvId heaps[2]; // of resources, and of samplers
    Map heap_arrays;  // from a descriptor's type

    // The function being written.
    SpirvId function;
    FunctionUses *function_uses;
    SpirvId label; // 0 after a terminator
    WordVec variables, *code;
    Construct *construct;
    Loc loc;
} Emitter;

// Returns false, having raised `target`, if the module turned out to need more.
bool spirv_emit_module(IrModule *module, LaidTypes *laid, SpirvTarget *target, WordVec *words);

// emit_types.c
SpirvId emit_type(Emitter *e, const IrType *type);
SpirvId emit_scalar_type(Emitter *e, Scalar scalar, uint32_t width);
SpirvId emit_image_type(Emitter *e, const IrType *image); // without its sampler
SpirvId emit_constant(Emitter *e, IrRef constant);
SpirvId emit_bits(Emitter *e, const IrType *numeric, uint64_t bits); // in each component
SpirvId emit_number(Emitter *e, const IrType *numeric, uint32_t zero_or_one);
void emit_name(Emitter *e, SpirvId target, const Name *name);

// emit_globals.c
SpirvId emit_global(Emitter *e, IrRef global);
SpirvId emit_specialization(Emitter *e, IrRef constant);
SpvStorageClass emit_storage_class(const Emitter *e, IrRef place);
bool emit_has_decoration(const IrGlobal *global, SpvDecoration decoration);
// The operands of a decoration or mode, after its code. Returns the kind of the last.
SpirvKind emit_parameters(Emitter *e, SpirvKind kind, const IrDecoration *decoration, WordVec *words);

// emit_flow.c
void emit_function(Emitter *e, IrRef function);
SpirvId emit_value(Emitter *e, IrRef ref); // may write instructions, so not between spirv_begin and spirv_end
SpirvId emit_operand(Emitter *e, IrRef ref, uint32_t index);
SpirvId *emit_operands(Emitter *e, IrRef ref, uint32_t first);
void emit_label(Emitter *e, SpirvId label);

// emit_operations.c
uint32_t emit_form(Emitter *e, IrOp op, Scalar scalar); // from operations.def
SpirvId emit_instruction(Emitter *e, IrRef ref);
SpirvId emit_specialized(Emitter *e, IrRef constant);
SpirvId emit_glsl(Emitter *e, uint32_t op, SpirvId type, const uint32_t *words, uint32_t count);

// emit_memory.c
SpirvId emit_memory_instruction(Emitter *e, IrRef ref);
SpirvId emit_access(Emitter *e, IrRef access);
void emit_local(Emitter *e, IrRef local);
void emit_aliasing(Emitter *e, SpirvId variable, const IrType *content);
void emit_non_uniform(Emitter *e, SpirvId id);
SpirvId emit_device_scope(Emitter *e);
bool emit_is_coherent(const Emitter *e, IrRef place); // under the Vulkan memory model

// emit_images.c
SpirvId emit_image_instruction(Emitter *e, IrRef ref);
SpirvId emit_texel_pointer(Emitter *e, IrRef texel);

// emit_assembly.c
SpirvId emit_assembly(Emitter *e, IrRef ref);

// emit_heaps.c
bool emit_is_heap(const Emitter *e, IrRef place);
bool emit_is_heap_element(const Emitter *e, IrRef place);
SpirvId emit_heap(Emitter *e, IrRef heap);
SpirvId emit_heap_element(Emitter *e, IrRef element);
SpirvId emit_heap_load(Emitter *e, IrRef load);

// emit_abort.c
void emit_abort(Emitter *e, IrRef ref);

// emit_attributes.c
void emit_named_extension(Emitter *e, const char *name);
void emit_required_by(Emitter *e, const Annotation *annotations);
// Also does the above. The target is an id, or a struct and its member.
void emit_stated_decorations(Emitter *e, const Annotation *annotations, const uint32_t *target,
                             uint32_t count, bool has_offset);

// emit_debug.c: without debug information, these only state the source language.
void emit_debug_module(Emitter *e);
void emit_debug_global(Emitter *e, IrRef global);
void emit_debug_function(Emitter *e, IrRef function);
void emit_debug_position(Emitter *e);
void emit_debug_variable(Emitter *e, IrRef ref); // any local or value that the user named

#endif
