// What layout knows about a program's parameters. It lasts from the first pass to reflection.
//
// The global parameters are the fields of one made-up struct in one made-up constant buffer, a scope, and so
// are each entry point's uniforms. A tree of Slots mirrors the parts of that type that hold resources.
// The rest is ordinary data, which lives in the nearest enclosing block.

#ifndef KILN_LAYOUT_PROGRAM_H
#define KILN_LAYOUT_PROGRAM_H

#include "core/base/dialect.h"
#include "core/ir/builder.h"
#include "core/layout/codes.h"
#include "core/layout/memory.h"
#include "core/options/options.h"
#include "core/spirv/grammar.h"

typedef struct Slot Slot;
typedef struct Varying Varying;

typedef struct Binding {
    Slot *slot;
    uint32_t set, index;
    char shifted_class; // Slang: the register class that numbers it, if the options shift that class
    bool is_assigned;
    IrRef global; // made on first use
} Binding;

typedef enum SlotKind {
    SLOT_RESOURCE,
    SLOT_STRUCT, // a member for each field, NULL if the field is ordinary data
    SLOT_ARRAY,  // one member for all elements, or one for each if the array is spread
    SLOT_BLOCK,  // a constant buffer or parameter block; one member, NULL if it holds only ordinary data
    SLOT_STREAM,
} SlotKind;

struct Slot {
    SlotKind kind;
    const IrType *type;
    const Name *name;
    const Annotation *annotations;
    Loc loc;
    IrMatrixOrder order;
    Slot *parent;
    Slot **members;
    uint32_t member_count;
    bool is_spread;

    // The enclosing arrays become one array of descriptors, with a count of 0 if one is unbounded.
    bool is_arrayed;
    uint32_t descriptor_count;
    IrRef descriptor_count_value; // a specialization constant

    const IrType *data; // a struct, array or block's content without its resources; NULL if nothing is left
    uint32_t *data_fields; // for each field of a struct, its place in `data` counted from 1, or 0

    IrSpace space;
    bool is_implicit;      // a block that the source declares as its bare content
    bool owns_set;         // a parameter block that has bindings
    Binding binding;       // its `set` also holds a parameter block's own
    Binding companion;     // a buffer's counter, or the sampler of a combined image in WGSL
    Binding idle;          // Slang: the register of a push constant or shader record, where nothing is bound
    uint32_t token;        // tells it from other resources at run time; 0 until that is needed
    const Varying *vertex; // what a stream takes
};

// One of an entry point's parameters, or its result.
typedef struct EntryParameter {
    const IrParameter *source;
    const IrType *type; // not the place
    bool is_place;
    const Varying *input, *output;
    IrRef variable;         // a global to pass: a uniform, stream, payload or mesh output
    uint32_t uniform_field; // in the scope, counted from 1
} EntryParameter;

typedef struct EntryFunction {
    IrRef function;
    EntryParameter *parameters;
    uint32_t count;
    EntryParameter result;
} EntryFunction;

typedef struct EntryLayout {
    IrEntryPoint *entry;
    const Name *source_name;
    const Annotation *annotations;
    Loc loc;
    EntryFunction main, patch;
    Slot *scope; // NULL if it has no uniforms
    bool uses_ordered_view;
} EntryLayout;

// What an IR_SPACE_PARAMETER global stands for.
typedef struct ParameterSource {
    Slot *slot; // a scope or a stream
    uint32_t field;
    const Varying *mesh_output;
} ParameterSource;

typedef struct ProgramLayout {
    IrModule *module;
    Compile *compile;
    Arena *arena;
    const Options *options;
    bool is_slang, is_wgsl;
    MemoryLayouts memory;

    Slot *scope; // NULL if there are no global parameters
    VEC(EntryLayout *) entries;
    IrRefs specializations;
    WordVec specialization_ranks; // how many parameters are declared before each
    IrRefs stage_globals;         // declared `in` or `out` at module scope
    Map sources;                  // ParameterSources, by global
    bool has_mesh_outputs;
    Map per_vertex_inputs; // the globals that code reads at a vertex

    Map taken;      // Bindings, by class, set and index
    Map first_free; // by class and set
    Map used_sets;
    uint32_t default_set;

    Map ordered_types;  // structs whose matrices have been given their order
    Map shared_globals; // builtins, payloads and aliases
    Map heap_slots;     // by type
    VEC(Slot *) heaps;
    bool heaps_by_kind; // BindlessDescriptorOptions.None: a binding for each Vulkan descriptor type
} ProgramLayout;

static inline const Annotation *annotation_with_value(const Annotation *list, const char *name)
{
    const Annotation *found = annotation_find(list, name);
    return found && found->count ? found : NULL;
}

// slots.c
bool has_resources(const IrType *type); // handles that descriptors supply, so not ray queries
bool is_resource_type(const IrType *type);
Slot *slot_new_scope(ProgramLayout *program, const char *name, IrField *fields, uint32_t count,
                     IrSpace space);
Slot *slot_new_heap(ProgramLayout *program, const IrType *type);
const Annotation *slot_annotation(const Slot *slot, const char *name); // its own, or an enclosing one's
bool slot_has_binding(const Slot *slot);
bool slot_has_eager_companion(const ProgramLayout *program, const Slot *slot);
char slot_register_class(const Slot *slot);
IrLayoutRule slot_rule(const ProgramLayout *program, const Slot *slot);

// variables.c
IrRef variable_of_slot(ProgramLayout *program, Slot *slot);
IrRef variable_of_companion(ProgramLayout *program, Slot *slot);
IrRef variable_of_alias(ProgramLayout *program, Slot *byte_buffer, const IrType *element);
void variable_keep_all(ProgramLayout *program, Slot *slot);
IrRef variable_new_for_stage(ProgramLayout *program, const Name *name, const IrType *type,
                             uint32_t storage_class, Loc loc);
void variable_decorate(ProgramLayout *program, IrRef global, const Annotation *annotations);
void variable_add_to_interface(ProgramLayout *program, IrEntryPoint *entry, IrRef global);
void decorations_add(ProgramLayout *program, IrDecorations *list, uint32_t code); // once
void decorations_add_text(ProgramLayout *program, IrDecorations *list, uint32_t code, const char *text);
void decorations_add_number(ProgramLayout *program, IrDecorations *list, uint32_t code, uint32_t number);

// bindings.c
bool slot_states_place(const Slot *slot);

void bindings_assign(ProgramLayout *program);
void bindings_assign_counter(ProgramLayout *program, Slot *slot);

// heaps.c
void heaps_assign(ProgramLayout *program);

// checks.c
void parameters_check(ProgramLayout *program);

// entry_point.c
void entry_point_wrap(ProgramLayout *program, IrEntryPoint *entry);
IrRef build_spirv_instruction(IrBuilder *b, uint32_t opcode, const IrRef *operands,
                              uint32_t count); // no result

// modes.c
void modes_from_attributes(ProgramLayout *program, EntryLayout *layout);

// stage_limits.c
void stage_limits_check(ProgramLayout *program, const IrEntryPoint *entry, IrRef ref);

// stage_operations.c
bool stage_operation_resolve(ProgramLayout *program, IrEntryPoint *entry,
                             IrRef ref); // false for other operations
void stage_operations_finish(ProgramLayout *program);

// mesh_outputs.c
void mesh_outputs_resolve(ProgramLayout *program, IrRef function);

// mesh_nv.c
bool mesh_nv_is_chosen(const ProgramLayout *program, KilnStage stage);
void mesh_nv_rewrite(ProgramLayout *program, IrEntryPoint *entry);

// thin_matrices.c
void thin_matrices_spread(ProgramLayout *program);

// bytes.c
IrRef bytes_load(ProgramLayout *program, IrBuilder *b, IrRef words, IrRef offset, const IrType *type);
void bytes_store(ProgramLayout *program, IrBuilder *b, IrRef words, IrRef offset, IrRef value);

#endif
