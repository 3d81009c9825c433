// Stage inputs become an entry point's parameters, and outputs the fields of the struct that it returns.
// Inputs are not gathered in a struct, which WGSL would hold to be as little uniform as its worst field.

#include "core/wgsl/legalize.h"

#include "spirv_enums.h"

typedef struct Builtin {
    uint16_t number;
    char name[24];
    uint16_t reading_stages, writing_stages;
    uint8_t directive; // WGSL_DIRECTIVE_COUNT if it needs none
} Builtin;

static const Builtin BUILTINS[] = {
    {SpvBuiltInPosition, "position", 0, VERTEX, WGSL_DIRECTIVE_COUNT},
    {SpvBuiltInFragCoord, "position", FRAGMENT, 0, WGSL_DIRECTIVE_COUNT},
    {SpvBuiltInVertexIndex, "vertex_index", VERTEX, 0, WGSL_DIRECTIVE_COUNT},
    {SpvBuiltInInstanceIndex, "instance_index", VERTEX, 0, WGSL_DIRECTIVE_COUNT},
    {SpvBuiltInClipDistance, "clip_distances", 0, VERTEX, WGSL_CLIP_DISTANCES},
    {SpvBuiltInFrontFacing, "front_facing", FRAGMENT, 0, WGSL_DIRECTIVE_COUNT},
    {SpvBuiltInFragDepth, "frag_depth", 0, FRAGMENT, WGSL_DIRECTIVE_COUNT},
    {SpvBuiltInPrimitiveId, "primitive_index", FRAGMENT, 0, WGSL_PRIMITIVE_INDEX},
    {SpvBuiltInSampleId, "sample_index", FRAGMENT, 0, WGSL_DIRECTIVE_COUNT},
    {SpvBuiltInSampleMask, "sample_mask", FRAGMENT, FRAGMENT, WGSL_DIRECTIVE_COUNT},
    {SpvBuiltInLocalInvocationId, "local_invocation_id", COMPUTE, 0, WGSL_DIRECTIVE_COUNT},
    {SpvBuiltInLocalInvocationIndex, "local_invocation_index", COMPUTE, 0, WGSL_DIRECTIVE_COUNT},
    {SpvBuiltInGlobalInvocationId, "global_invocation_id", COMPUTE, 0, WGSL_DIRECTIVE_COUNT},
    {SpvBuiltInWorkgroupId, "workgroup_id", COMPUTE, 0, WGSL_DIRECTIVE_COUNT},
    {SpvBuiltInNumWorkgroups, "num_workgroups", COMPUTE, 0, WGSL_DIRECTIVE_COUNT},
    {SpvBuiltInSubgroupSize, "subgroup_size", FRAGMENT | COMPUTE, 0, WGSL_SUBGROUPS},
    {SpvBuiltInSubgroupLocalInvocationId, "subgroup_invocation_id", FRAGMENT | COMPUTE, 0, WGSL_SUBGROUPS},
    {SpvBuiltInSubgroupId, "subgroup_id", COMPUTE, 0, WGSL_SUBGROUPS},
    {SpvBuiltInNumSubgroups, "num_subgroups", COMPUTE, 0, WGSL_SUBGROUPS},
};

enum { MOST_CLIP_DISTANCES = 8 };
enum { USED = 1, NEEDS_VARIABLE = 2, IN_INTERFACE = 4 };

typedef struct Interface {
    IrTable uses;         // of each stage variable
    IrTable replacements; // in the entry point in hand: an input's parameter, an output's place
} Interface;

static const IrDecoration *find_decoration(const IrGlobal *global, uint32_t code)
{
    VEC_EACH (decoration, &global->decorations)
        if (decoration->code == code)
            return decoration;
    return NULL;
}

static const char *builtin_attributes(Wgsl *w, const IrGlobal *global, KilnStage stage)
{
    for (const Builtin *builtin = BUILTINS; builtin < BUILTINS + COUNT_OF(BUILTINS); builtin++) {
        uint32_t stages = global->space == IR_SPACE_INPUT ? builtin->reading_stages : builtin->writing_stages;
        if (builtin->number != global->builtin || !(stages & 1U << stage))
            continue;
        if (builtin->directive != WGSL_DIRECTIVE_COUNT)
            w->directives[builtin->directive] = true;
        bool is_invariant =
            global->builtin == SpvBuiltInPosition && find_decoration(global, SpvDecorationInvariant);
        return arena_printf(w->module->arena, "@builtin(%s)%s", builtin->name,
                            is_invariant ? " @invariant" : "");
    }
    return NULL;
}

static void add_interpolation(Text *text, const IrInst *variable)
{
    uint32_t modes = variable->global->interpolation;
    const char *sampling = modes & IR_INTERPOLATE_SAMPLE     ? ", sample"
                           : modes & IR_INTERPOLATE_CENTROID ? ", centroid"
                                                             : "";
    if (modes & IR_INTERPOLATE_FLAT || !scalar_is_float(variable->type->element->scalar))
        text_add(text, " @interpolate(flat)");
    else if (modes)
        text_printf(text, " @interpolate(%s%s)",
                    modes & IR_INTERPOLATE_NO_PERSPECTIVE ? "linear" : "perspective", sampling);
}

static bool blends_two_sources(const IrModule *module, const IrEntryPoint *entry)
{
    VEC_EACH (each, &entry->interface) {
        const IrDecoration *index = find_decoration(ir_inst(module, *each)->global, SpvDecorationIndex);
        if (index && ir_inst(module, index->operands[0])->bits)
            return true;
    }
    return false;
}

// NULL if WGSL has no such variable, which matters only if the shader uses it.
static const Annotation *attributes_of(Wgsl *w, const IrEntryPoint *entry, IrRef ref)
{
    IrModule *module = w->module;
    const IrInst *variable = ir_inst(module, ref);
    const IrGlobal *global = variable->global;
    if (global->builtin != IR_UNSET) {
        const char *text = builtin_attributes(w, global, entry->stage);
        if (global->builtin == SpvBuiltInClipDistance && variable->type->element->count > MOST_CLIP_DISTANCES)
            wgsl_refuse(w, ref, "more than 8 clip distances");
        if (!text && ir_table_get(&((Interface *)w->pass)->uses, ref) & USED)
            wgsl_refuse(w, ref,
                        arena_printf(module->arena, "system value for '%s' in a %s shader",
                                     global->name ? global->name->text : "this",
                                     kiln_stage_name(entry->stage)));
        return text ? wgsl_attribute(w, text) : NULL;
    }
    if (find_decoration(global, SpvDecorationComponent))
        wgsl_refuse(w, ref, "stage variables that share a location");
    Text text = {.arena = module->arena};
    text_printf(&text, "@location(%d)", global->location);
    if ((global->space == IR_SPACE_INPUT) == (entry->stage == KILN_STAGE_FRAGMENT)) {
        add_interpolation(&text, variable);
    } else if (global->space == IR_SPACE_OUTPUT && blends_two_sources(module, entry)) {
        const IrDecoration *index = find_decoration(global, SpvDecorationIndex);
        text_printf(&text, " @blend_src(%d)", index && ir_inst(module, index->operands[0])->bits);
        w->directives[WGSL_DUAL_SOURCE_BLENDING] = true;
    }
    return wgsl_attribute(w, text_string(&text));
}

static bool is_stage_variable(const IrModule *module, IrRef ref)
{
    const IrInst *inst = ir_inst(module, ref);
    return inst->op == IR_GLOBAL &&
           (inst->global->space == IR_SPACE_INPUT || inst->global->space == IR_SPACE_OUTPUT);
}

// One that another function uses is copied to or from a private variable.
static void note_use(Wgsl *w, IrRef ref)
{
    IrTable *uses = &((Interface *)w->pass)->uses;
    IrRef place = ir_operand(w->module, ref, 0);
    if (is_stage_variable(w->module, place))
        ir_table_set(uses, place,
                     ir_table_get(uses, place) | USED | (wgsl_entry_point(w) ? 0 : NEEDS_VARIABLE));
}

static IrRef read_input(Wgsl *w, IrRef place)
{
    if (ir_op(w->module, place) != IR_ACCESS)
        return ir_table_get(&((Interface *)w->pass)->replacements, place);
    return ir_extract_at(w->b, read_input(w, ir_operand(w->module, place, 0)),
                         ir_operand(w->module, place, 1));
}

static void redirect(void *context, IrRef ref)
{
    Wgsl *w = context;
    IrModule *module = w->module;
    const IrTable *replacements = &((Interface *)w->pass)->replacements;
    IrRef place = ir_operand(module, ref, 0);
    IrRef replacement = ir_table_get(replacements, ir_place_root(module, place));
    if (!replacement)
        return;
    if (ir_op(module, replacement) != IR_PARAMETER) {
        ir_set_operand(module, ref, 0, replacement);
    } else if (ir_op(module, ref) == IR_LOAD) {
        ir_insert_before(w->b, ref);
        ir_replace(module, ref, read_input(w, place));
    }
}

static void add_input(Wgsl *w, const IrEntryPoint *entry, IrRef ref, const Annotation *attributes)
{
    IrModule *module = w->module;
    Interface *interface = w->pass;
    const IrInst *variable = ir_inst(module, ref);
    IrParameter description = {.name = variable->global->name, .annotations = attributes};
    IrRef parameter =
        ir_function_add_parameter(module, entry->function, variable->type->element, description);
    if (ir_table_get(&interface->uses, ref) & NEEDS_VARIABLE) {
        ir_insert_at_start(w->b, ir_inst(module, entry->function)->function->body);
        ir_store(w->b, ref, parameter);
    } else {
        ir_table_set(&interface->replacements, ref, parameter);
    }
}

typedef struct Outputs {
    VEC(IrField) fields;
    IrRefs variables; // one for each field that the shader has
    IrRef result;
    Wgsl *w;
} Outputs;

static void return_outputs(void *context, IrRef ref)
{
    Outputs *outputs = context;
    Wgsl *w = outputs->w;
    if (ir_op(w->module, ref) != IR_RETURN)
        return;
    ir_insert_before(w->b, ref);
    for (uint32_t i = 0; i < outputs->variables.count; i++)
        if (ir_table_get(&((Interface *)w->pass)->uses, outputs->variables.items[i]) & NEEDS_VARIABLE)
            ir_store(w->b, ir_access(w->b, outputs->result, i), ir_load(w->b, outputs->variables.items[i]));
    ir_set_operand(w->module, ref, 0, ir_load(w->b, outputs->result));
}

static void add_result(Wgsl *w, const IrEntryPoint *entry, Outputs *outputs)
{
    IrModule *module = w->module;
    Interface *interface = w->pass;
    IrFunction *function = ir_inst(module, entry->function)->function;
    const char *name = entry->stage == KILN_STAGE_VERTEX ? "VertexOutput" : "FragmentOutput";
    IrType *type = ir_type_struct(module, name_of(module->compile->names, name));
    ir_type_set_fields(module, type, outputs->fields.items, outputs->fields.count);
    function->result = type;

    ir_insert_at_start(w->b, function->body);
    outputs->result = ir_local(w->b, type, name_of(module->compile->names, "output"));
    for (uint32_t i = 0; i < outputs->variables.count; i++)
        if (!(ir_table_get(&interface->uses, outputs->variables.items[i]) & NEEDS_VARIABLE))
            ir_table_set(&interface->replacements, outputs->variables.items[i],
                         ir_access(w->b, outputs->result, i));
    ir_walk(module, function->body, return_outputs, outputs);
}

static void legalize_entry_point(Wgsl *w, const IrEntryPoint *entry)
{
    IrModule *module = w->module;
    Outputs outputs = {.w = w};
    bool has_position = false;
    VEC_EACH (each, &entry->interface) {
        const Annotation *attributes =
            is_stage_variable(module, *each) ? attributes_of(w, entry, *each) : NULL;
        const IrInst *variable = ir_inst(module, *each);
        IrTable *uses = &((Interface *)w->pass)->uses;
        ir_table_set(uses, *each, ir_table_get(uses, *each) | IN_INTERFACE);
        if (attributes && variable->global->space == IR_SPACE_INPUT) {
            add_input(w, entry, *each, attributes);
        } else if (attributes) {
            IrField field = {
                .name = variable->global->name, .type = variable->type->element, .annotations = attributes};
            VEC_PUSH(module->arena, &outputs.fields, field);
            VEC_PUSH(module->arena, &outputs.variables, *each);
            has_position |= variable->global->builtin == SpvBuiltInPosition;
        }
    }
    if (entry->stage == KILN_STAGE_VERTEX && !has_position) { // WGSL requires one
        IrField field = {.name = name_of(module->compile->names, "position"),
                         .type = ir_type_vector(module, SCALAR_F32, 4)};
        field.annotations = wgsl_attribute(w, "@builtin(position)");
        VEC_PUSH(module->arena, &outputs.fields, field);
    }
    if (outputs.fields.count)
        add_result(w, entry, &outputs);
    ir_walk(module, ir_inst(module, entry->function)->function->body, redirect, w);
    ir_table_release(&((Interface *)w->pass)->replacements);
}

void wgsl_legalize_entry_points(Wgsl *w)
{
    IrModule *module = w->module;
    Interface interface = {{.module = module}, {.module = module}};
    w->pass = &interface;
    wgsl_walk(w, note_use);
    VEC_EACH (entry, &module->entry_points)
        legalize_entry_point(w, *entry);

    uint32_t kept = 0;
    VEC_EACH (each, &module->globals) {
        uint32_t uses = ir_table_get(&interface.uses, *each);
        if (uses & USED && !(uses & IN_INTERFACE))
            wgsl_refuse(w, *each, "stage variables that are declared as globals");
        if (uses & NEEDS_VARIABLE)
            ir_inst(module, *each)->global->space = IR_SPACE_PRIVATE;
        if (!is_stage_variable(module, *each))
            module->globals.items[kept++] = *each;
    }
    module->globals.count = kept;
    ir_table_release(&interface.uses);
    w->pass = NULL;
}
