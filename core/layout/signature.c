// Assigns locations to a stage's inputs or outputs, and makes their variables.

#include "core/layout/varyings.h"

#include <stdlib.h>
#include <string.h>

typedef struct Ranked {
    const char *key;
    uint32_t position;
    Varying *varying;
} Ranked;

static int compare_ranked(const void *left, const void *right)
{
    const Ranked *a = left, *b = right;
    int order = strcmp(a->key, b->key);
    return order ? order : (a->position > b->position) - (a->position < b->position);
}

// The semantic as the source spells it.
static const char *spelling_of(ProgramLayout *program, const Varying *varying)
{
    const Annotation *own = annotation_with_value(varying->annotations, "semantic");
    if (own)
        return own->values[0].text->text;
    return varying->semantic
               ? arena_printf(program->arena, "%s%u", varying->semantic, varying->semantic_index)
               : "";
}

// A hull shader and a domain shader need not declare their shared data in one order, so dxc sorts it.
static void sort_by_semantic(Signature *signature)
{
    ProgramLayout *program = signature->program;
    KilnStage patch_side = signature->is_output ? KILN_STAGE_HULL : KILN_STAGE_DOMAIN;
    if (program->options->stage_io_order != STAGE_IO_ALPHABETICAL &&
        (program->is_slang || signature->entry->stage != patch_side))
        return;
    uint32_t count = signature->leaves.count;
    Ranked *ranked = ARENA_ARRAY(program->arena, Ranked, count);
    for (uint32_t i = 0; i < count; i++)
        ranked[i] =
            (Ranked){spelling_of(program, signature->leaves.items[i]->whole), i, signature->leaves.items[i]};
    qsort(ranked, count, sizeof *ranked, compare_ranked);
    for (uint32_t i = 0; i < count; i++)
        signature->leaves.items[i] = ranked[i].varying;
}

static void check_repeats(const Signature *signature)
{
    ProgramLayout *program = signature->program;
    Map seen = {0};
    VEC_EACH (each, &signature->leaves) {
        const Varying *leaf = *each;
        bool is_checked = leaf->system ? signature->is_output : !program->is_slang;
        if (!leaf->semantic || !is_checked || signature->entry->stage == KILN_STAGE_GEOMETRY)
            continue;
        const char *name = leaf->system && leaf->builtin == SpvBuiltInFragDepth ? "SV_DEPTH" : leaf->semantic;
        uint64_t key =
            hash_bytes(name, strlen(name)) + (uint64_t)leaf->semantic_index * 2 + leaf->rate.per_patch;
        if (map_get(&seen, key))
            report_error(program->compile, leaf->loc, CODE_REPEATED_SEMANTIC,
                         "the %s semantic '%s' is used twice", signature->is_output ? "output" : "input",
                         spelling_of(program, leaf));
        map_put(program->arena, &seen, key, true);
    }
}

static void take_locations(const Signature *signature, Map *taken, const Varying *leaf)
{
    ProgramLayout *program = signature->program;
    for (uint32_t i = 0, count = varying_location_count(leaf->type); i < count; i++) {
        uint32_t location = (uint32_t)leaf->location + i;
        uint64_t key = (uint64_t)leaf->blend_index << 32 | location;
        const Varying *holder = map_get_pointer(taken, key);
        if (holder) {
            report_error(program->compile, leaf->loc, CODE_BAD_LOCATION,
                         "%s location %u is already taken by '%s'", signature->is_output ? "output" : "input",
                         location, holder->name->text);
            return;
        }
        map_put_pointer(program->arena, taken, key, leaf);
    }
}

static bool is_inline_builtin(const Varying *leaf)
{
    for (const Annotation *each = leaf->annotations; each; each = each->next) {
        if (name_is(each->name, "vk::ext_decorate") && each->count &&
            (each->values[0].integer == SpvDecorationBuiltIn ||
             each->values[0].integer == SpvDecorationLocation))
            return true;
    }
    return false;
}

// For WGSL, slangc takes a semantic's index for the location if it is free, and lets parameters go before
// fields.
static void place_by_semantic_index(Signature *signature, Map *taken)
{
    for (int fields = 0; fields < 2; fields++) {
        uint32_t position = 0;
        VEC_EACH (each, &signature->leaves) {
            Varying *leaf = *each;
            uint32_t wanted = leaf->semantic ? leaf->semantic_index : position;
            position += !leaf->system;
            if (leaf->system || leaf->location != IR_UNSET || leaf->is_member != fields ||
                map_get(taken, wanted))
                continue;
            leaf->location = (int32_t)wanted;
            take_locations(signature, taken, leaf);
        }
    }
}

static void place_parts(Varying *varying, uint32_t *location, uint32_t component)
{
    if (varying->is_leaf) {
        varying->location = (int32_t)*location;
        varying->component = component;
        *location += varying_location_count(varying->type);
    }
    for (uint32_t i = 0; i < varying->member_count; i++)
        place_parts(varying->members[i], location, component);
}

// Finds the first run of locations that all have the same room. `filled` counts the components in use at
// each.
static void pack(ProgramLayout *program, const Map *taken, Map *filled, const Varying *leaf)
{
    uint32_t step = leaf->type->kind == IR_TYPE_ADDRESS || scalar_bits(leaf->type->scalar) == 64 ? 2 : 1;
    uint32_t width = varying_scalar_count(leaf->type) * step,
             count = varying_location_count(leaf->whole->type);
    uint32_t first = 0, component = 0;
    width = width > 4 ? 4 : width;
    for (uint32_t location = 0; location - first < count; location++) {
        uint32_t used =
            map_get(taken, location) ? 4 : ((uint32_t)map_get(filled, location) + step - 1) / step * step;
        if (used + width > 4)
            first = location + 1;
        else if (used != component)
            first = location;
        component = used;
    }
    for (uint32_t i = 0; i < count; i++)
        map_put(program->arena, filled, first + i, component + width);
    place_parts(leaf->whole, &first, component);
}

static void assign_locations(Signature *signature)
{
    ProgramLayout *program = signature->program;
    Map taken = {0}, filled = {0};
    bool any_stated = false;
    VEC_EACH (leaf, &signature->leaves) {
        any_stated |= (*leaf)->has_stated_location;
        // For WGSL, slangc moves a render target whose number is taken.
        if (program->is_slang && program->is_wgsl && !(*leaf)->has_stated_location &&
            map_get(&taken, (uint32_t)(*leaf)->location))
            (*leaf)->location = IR_UNSET;
        if ((*leaf)->location != IR_UNSET)
            take_locations(signature, &taken, *leaf);
    }
    if (program->is_slang && program->is_wgsl)
        place_by_semantic_index(signature, &taken);
    uint32_t next = 0;
    VEC_EACH (each, &signature->leaves) {
        Varying *leaf = *each;
        if (leaf->system || leaf->location != IR_UNSET || is_inline_builtin(leaf))
            continue;
        if (any_stated && !program->is_slang)
            report_error(program->compile, leaf->loc, CODE_BAD_LOCATION,
                         "'%s' needs a vk::location, since another %s has one", leaf->name->text,
                         signature->is_output ? "output" : "input");
        if (program->options->pack_signature && !program->is_wgsl && !program->is_slang) {
            pack(program, &taken, &filled, leaf);
            continue;
        }
        uint32_t count = leaf->location_count;
        for (uint32_t location = next; location - next < count; location++) {
            if (map_get(&taken, location))
                next = location + 1;
        }
        leaf->location = (int32_t)next;
        next += count;
    }
}

static bool needs_flat(const IrType *type)
{
    type = ir_type_without_arrays(type);
    return type->kind == IR_TYPE_ADDRESS || !scalar_is_float(type->scalar) || type->scalar == SCALAR_F64;
}

static IrRef new_variable(const Signature *signature, const Varying *leaf, const Name *name,
                          const IrType *type)
{
    ProgramLayout *program = signature->program;
    if (leaf->rate.count)
        type = ir_type_array(program->module, type, leaf->rate.count);
    IrRef ref = variable_new_for_stage(
        program, name, type, signature->is_output ? SpvStorageClassOutput : SpvStorageClassInput, leaf->loc);
    IrGlobal *global = ir_inst(program->module, ref)->global;
    global->annotations = leaf->annotations;
    bool is_tessellation_level =
        leaf->builtin == SpvBuiltInTessLevelOuter || leaf->builtin == SpvBuiltInTessLevelInner;
    if (leaf->system ? is_tessellation_level : leaf->rate.per_patch)
        decorations_add(program, &global->decorations, SpvDecorationPatch);
    if (leaf->rate.per_vertex)
        decorations_add(program, &global->decorations, SpvDecorationPerVertexKHR);
    if (leaf->rate.per_primitive)
        decorations_add(program, &global->decorations, SpvDecorationPerPrimitiveEXT);
    if (leaf->is_invariant && signature->is_output && leaf->system && leaf->builtin == SpvBuiltInPosition)
        decorations_add(program, &global->decorations, SpvDecorationInvariant);
    VEC_PUSH(program->arena, &signature->entry->interface, ref);
    return ref;
}

static uint32_t interpolation_of(const Signature *signature, const Varying *leaf)
{
    KilnStage stage = signature->entry->stage;
    if ((stage == KILN_STAGE_FRAGMENT) == signature->is_output || stage == KILN_STAGE_HULL)
        return 0;
    if (needs_flat(leaf->type) &&
        (!signature->is_output || signature->program->is_wgsl || !signature->program->is_slang))
        return IR_INTERPOLATE_FLAT;
    return leaf->interpolation & IR_INTERPOLATE_FLAT ? IR_INTERPOLATE_FLAT : leaf->interpolation;
}

// Stages cannot pass bools or pointers, and must agree on the integers that stand in for them.
static const IrType *stored_type(ProgramLayout *program, const Varying *leaf)
{
    const IrType *type = leaf->type;
    bool is_slang_spirv = program->is_slang && !program->is_wgsl;
    if (type->kind == IR_TYPE_ADDRESS)
        return ir_type_scalar(program->module, SCALAR_U64);
    if (type->kind == IR_TYPE_ARRAY || is_inline_builtin(leaf))
        return type;
    if (type->scalar == SCALAR_BOOL)
        return ir_type_with_scalar(program->module, type, is_slang_spirv ? SCALAR_I32 : SCALAR_U32);
    bool is_instance = is_slang_spirv && leaf->semantic && !strcmp(leaf->semantic, "SV_INSTANCEID");
    return is_instance ? ir_type_with_scalar(program->module, type, SCALAR_I32) : type;
}

static void make_ordinary(const Signature *signature, Varying *leaf)
{
    ProgramLayout *program = signature->program;
    const IrType *type = stored_type(program, leaf);
    const Name *name = leaf->name;
    if (!program->is_slang && !program->is_wgsl) {
        name = name_of(program->compile->names,
                       arena_printf(program->arena, "%s.var.%s", signature->is_output ? "out" : "in",
                                    spelling_of(program, leaf)));
    }
    leaf->global = new_variable(signature, leaf, name, type);
    IrGlobal *global = ir_inst(program->module, leaf->global)->global;
    global->location = leaf->location;
    global->interpolation = leaf->rate.per_vertex ? 0 : interpolation_of(signature, leaf);
    if (leaf->component)
        decorations_add_number(program, &global->decorations, SpvDecorationComponent, leaf->component);
    if (leaf->blend_index || annotation_find(leaf->annotations, "vk::index"))
        decorations_add_number(program, &global->decorations, SpvDecorationIndex, leaf->blend_index);
    variable_decorate(program, leaf->global, leaf->annotations);
}

static const IrType *builtin_type(ProgramLayout *program, const SystemValue *system)
{
    const IrType *type = ir_type_vector(program->module, (Scalar)system->scalar, system->width);
    bool is_array = system->array_count && !(program->is_wgsl && system->builtin == SpvBuiltInSampleMask);
    return is_array ? ir_type_array(program->module, type, system->array_count) : type;
}

static const Name *builtin_name(ProgramLayout *program, uint32_t builtin)
{
    return name_of(program->compile->names, spirv_value_name(SPIRV_KIND_BuiltIn, builtin));
}

// These may change while a shader runs: after a demotion, or when a ray stage is rescheduled.
static bool is_volatile(const ProgramLayout *program, KilnStage stage, uint32_t builtin)
{
    if (program->options->vulkan_memory_model)
        return false;
    if (builtin == SpvBuiltInHelperInvocation)
        return program->options->spirv_version >= OPTIONS_SPIRV_VERSION(6);
    if (builtin == SpvBuiltInRayTmaxKHR)
        return stage == KILN_STAGE_INTERSECTION;
    bool is_subgroup = builtin == SpvBuiltInSubgroupSize || builtin == SpvBuiltInSubgroupLocalInvocationId ||
                       (builtin >= SpvBuiltInSubgroupEqMask && builtin <= SpvBuiltInSubgroupLtMask);
    return is_subgroup && stage >= KILN_STAGE_RAY_GENERATION;
}

IrRef signature_builtin_input(ProgramLayout *program, IrEntryPoint *entry, uint32_t builtin,
                              const IrType *type)
{
    KilnStage stage = entry ? entry->stage : KILN_STAGE_AUTO;
    uint64_t key = (uint64_t)stage << 32 | builtin;
    IrRef ref = (IrRef)map_get(&program->shared_globals, key);
    if (!ref) {
        const SystemValue *system = system_value_of_builtin(builtin);
        type = system ? builtin_type(program, system) : type;
        ref = variable_new_for_stage(program, builtin_name(program, builtin), type, SpvStorageClassInput, 0);
        IrGlobal *global = ir_inst(program->module, ref)->global;
        global->builtin = (int32_t)builtin;
        if (stage == KILN_STAGE_FRAGMENT && !program->is_wgsl && needs_flat(type) &&
            type->scalar != SCALAR_BOOL)
            global->interpolation = IR_INTERPOLATE_FLAT;
        if (builtin == SpvBuiltInSampleMask && !program->is_wgsl)
            global->interpolation = IR_INTERPOLATE_FLAT;
        if (is_volatile(program, stage, builtin))
            decorations_add(program, &global->decorations, SpvDecorationVolatile);
        map_put(program->arena, &program->shared_globals, key, ref);
    }
    if (entry)
        variable_add_to_interface(program, entry, ref);
    return ref;
}

// Clip and cull distances are concatenated in the order of their semantic indices. Returns the total.
static uint32_t pack_distances(const Signature *signature, Varying *leaf)
{
    uint32_t total = 0;
    VEC_EACH (each, &signature->leaves) {
        const Varying *other = *each;
        if (other->system != leaf->system)
            continue;
        total += varying_scalar_count(other->type);
        leaf->offset += other->semantic_index < leaf->semantic_index ? varying_scalar_count(other->type) : 0;
    }
    return total;
}

static IrRef earlier_variable(const Signature *signature, const Varying *leaf)
{
    VEC_EACH (other, &signature->leaves) {
        if ((*other)->global && (*other)->system && (*other)->builtin == leaf->builtin)
            return (*other)->global;
    }
    return IR_NONE;
}

// Direct3D counts vertices and instances from zero in each draw, and Vulkan from the draw's base.
static IrRef base_of(const Signature *signature, const Varying *leaf)
{
    ProgramLayout *program = signature->program;
    const Options *options = program->options;
    const char *name = leaf->system->name;
    if (program->is_wgsl)
        return IR_NONE;
    if (!strcmp(name, "SV_VertexID") && (program->is_slang || options->nonzero_base_vertex))
        return signature_builtin_input(program, signature->entry, SpvBuiltInBaseVertex, NULL);
    if (!strcmp(name, "SV_InstanceID") && (program->is_slang || options->nonzero_base_instance))
        return signature_builtin_input(program, signature->entry, SpvBuiltInBaseInstance, NULL);
    return IR_NONE;
}

static void make_builtin(const Signature *signature, Varying *leaf)
{
    ProgramLayout *program = signature->program;
    const SystemValue *system = leaf->system;
    IrEntryPoint *entry = signature->entry;
    const IrType *type = builtin_type(program, system);
    if (system->flags & SYSTEM_PACKED)
        type = ir_type_array(program->module, type->element, pack_distances(signature, leaf));

    leaf->global = earlier_variable(signature, leaf);
    bool is_shared = !signature->is_output && !leaf->rate.count &&
                     (!system->array_count || system->outputs == system->inputs);
    if (!leaf->global && is_shared) {
        leaf->global = signature_builtin_input(program, entry, leaf->builtin, type);
    } else if (!leaf->global) {
        leaf->global = new_variable(signature, leaf, builtin_name(program, leaf->builtin), type);
        ir_inst(program->module, leaf->global)->global->builtin = (int32_t)leaf->builtin;
    }
    if (entry->stage == KILN_STAGE_FRAGMENT && !signature->is_output && system->scalar == SCALAR_F32 &&
        !program->is_wgsl)
        ir_inst(program->module, leaf->global)->global->interpolation |=
            leaf->interpolation & (IR_INTERPOLATE_CENTROID | IR_INTERPOLATE_SAMPLE);

    leaf->base = base_of(signature, leaf);
    leaf->inverts_w = leaf->builtin == SpvBuiltInFragCoord && program->options->dx_position_w;
    leaf->inverts_y = leaf->builtin == SpvBuiltInPosition && program->options->invert_y &&
                      signature->is_output && entry->stage != KILN_STAGE_HULL;
    if (leaf->builtin == SpvBuiltInFragDepth)
        decorations_add(program, &entry->modes, SpvExecutionModeDepthReplacing);
    if (system->mode)
        decorations_add(program, &entry->modes, system->mode);
}

static void add_semantic(ProgramLayout *program, const Varying *leaf)
{
    IrDecorations *decorations = &ir_inst(program->module, leaf->global)->global->decorations;
    VEC_EACH (known, decorations) {
        if (known->code == SpvDecorationUserSemantic)
            return;
    }
    decorations_add_text(program, decorations, SpvDecorationUserSemantic, spelling_of(program, leaf));
}

void signature_finish(Signature *signature)
{
    ProgramLayout *program = signature->program;
    check_repeats(signature);
    sort_by_semantic(signature);
    assign_locations(signature);
    VEC_EACH (leaf, &signature->leaves) {
        if ((*leaf)->system)
            make_builtin(signature, *leaf);
        else
            make_ordinary(signature, *leaf);
        if (program->options->reflect_decorations && (*leaf)->semantic)
            add_semantic(program, *leaf);
    }
}
