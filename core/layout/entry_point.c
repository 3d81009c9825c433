// Wraps an entry point in a function without parameters, which reads the stage's inputs, calls the user's
// function and writes the outputs. First every parameter is declared, since locations depend on all of them.

#include "core/layout/varyings.h"

#include <string.h>

typedef struct Wrapper {
    ProgramLayout *program;
    EntryLayout *layout;
    IrEntryPoint *entry;
    Signature inputs, outputs;
    VEC(IrField) uniforms;
    VEC(ParameterSource *) uniform_sources;
    uint32_t control_points; // that a hull shader writes
    const EntryParameter *input_patch;
    const EntryParameter *mesh_outputs[3]; // vertices, indices, primitives
    bool has_stream;
    const Varying **global_varyings; // one for each of the program's stage_globals
    IrBuilder builder;
} Wrapper;

IrRef build_spirv_instruction(IrBuilder *b, uint32_t opcode, const IrRef *operands, uint32_t count)
{
    Arena *arena = b->module->arena;
    IrAssemblyItem *items = ARENA_ARRAY(arena, IrAssemblyItem, count + 1);
    items[0] = (IrAssemblyItem){.kind = IR_ASSEMBLY_OPCODE, .number = opcode};
    for (uint32_t i = 0; i < count; i++)
        items[i + 1] = (IrAssemblyItem){.kind = IR_ASSEMBLY_OPERAND, .number = i};
    IrAssembly *assembly = ARENA_NEW(arena, IrAssembly);
    *assembly = (IrAssembly){items, count + 1};
    IrRef ref = ir_build(b, IR_ASSEMBLY, ir_type_void(b->module), operands, count);
    ir_inst(b->module, ref)->assembly = assembly;
    return ref;
}

static bool has_modifier(const EntryParameter *parameter, const char *word)
{
    return annotation_find(parameter->source->annotations, word);
}

static void report_parameter(Wrapper *wrapper, const EntryParameter *parameter, const char *problem)
{
    const IrParameter *source = parameter->source;
    report_error(wrapper->program->compile, source->loc, CODE_BAD_ENTRY_PARAMETER, "'%s' %s",
                 source->name ? source->name->text : "the parameter", problem);
}

// A stand-in that resource resolution replaces.
static ParameterSource *declare_stand_in(Wrapper *wrapper, EntryParameter *parameter)
{
    ProgramLayout *program = wrapper->program;
    parameter->variable = ir_global(program->module, parameter->source->name, parameter->type,
                                    IR_SPACE_PARAMETER, parameter->source->loc);
    ParameterSource *source = ARENA_NEW(program->arena, ParameterSource);
    map_put_pointer(program->arena, &program->sources, parameter->variable, source);
    return source;
}

// Uniforms

static bool has_system_value(const Annotation *annotations, const IrType *type)
{
    const Annotation *semantic = annotation_with_value(annotations, "semantic");
    if (semantic)
        return semantic->values[0].text->length > 3 && semantic->values[0].text->text[2] == '_';
    for (uint32_t i = 0; type->kind == IR_TYPE_STRUCT && i < type->count; i++) {
        if (has_system_value(type->fields[i].annotations, type->fields[i].type))
            return true;
    }
    return annotation_find(annotations, "vk::builtin");
}

// Slang takes a parameter for a uniform when nothing could supply it as an input.
static bool is_uniform(const Wrapper *wrapper, const EntryParameter *parameter)
{
    KilnStage stage = wrapper->entry->stage;
    if (!wrapper->program->is_slang || has_modifier(parameter, "uniform"))
        return wrapper->program->is_slang;
    if (has_system_value(parameter->source->annotations, parameter->type) ||
        parameter->source->direction != IR_IN)
        return false;
    bool takes_only_builtins = stage >= KILN_STAGE_COMPUTE && stage <= KILN_STAGE_INTERSECTION;
    bool is_pointer = parameter->type->kind == IR_TYPE_ADDRESS && !has_modifier(parameter, "semantic");
    return takes_only_builtins || is_pointer || has_resources(parameter->type) ||
           has_modifier(parameter, "vk::push_constant");
}

// An entry point has one block of push constants, which holds all its ordinary data and nothing else.
static const Annotation *without_push_constant(ProgramLayout *program, const Annotation *list)
{
    Annotation *first = NULL, **link = &first;
    for (; list; list = list->next) {
        if (name_is(list->name, "vk::push_constant") || name_is(list->name, "push_constant")) {
            report_warning(program->compile, list->loc, CODE_PLACE_UNUSED,
                           "as in slangc, this attribute has no effect on an entry point's parameter");
            continue;
        }
        *link = arena_copy(program->arena, list, sizeof *list);
        link = &(*link)->next;
    }
    *link = NULL;
    return first;
}

static void declare_uniform(Wrapper *wrapper, EntryParameter *parameter)
{
    ProgramLayout *program = wrapper->program;
    const IrParameter *source = parameter->source;
    ParameterSource *stand_in = declare_stand_in(wrapper, parameter);
    ir_inst(program->module, parameter->variable)->global->is_constant = true;
    stand_in->field = wrapper->uniforms.count;
    VEC_PUSH(program->arena, &wrapper->uniform_sources, stand_in);
    VEC_PUSH(program->arena, &wrapper->uniforms,
             (IrField){.name = source->name ? source->name : name_of(program->compile->names, "value"),
                       .type = parameter->type,
                       .annotations = without_push_constant(program, source->annotations),
                       .loc = source->loc,
                       .order = source->order});
    parameter->uniform_field = wrapper->uniforms.count;
}

static void finish_uniforms(Wrapper *wrapper)
{
    if (!wrapper->uniforms.count)
        return;
    ProgramLayout *program = wrapper->program;
    IrSpace space = program->is_wgsl                                     ? IR_SPACE_UNIFORM
                    : wrapper->entry->stage >= KILN_STAGE_RAY_GENERATION ? IR_SPACE_SHADER_RECORD
                                                                         : IR_SPACE_PUSH_CONSTANT;
    wrapper->layout->scope =
        slot_new_scope(program, "entryPointParams", wrapper->uniforms.items, wrapper->uniforms.count, space);
    VEC_EACH (source, &wrapper->uniform_sources)
        (*source)->slot = wrapper->layout->scope;
}

// Payloads

static void declare_payload(Wrapper *wrapper, EntryParameter *parameter, uint32_t storage_class)
{
    ProgramLayout *program = wrapper->program;
    VEC_EACH (known, &wrapper->entry->interface) {
        if (ir_inst(program->module, *known)->global->storage_class == storage_class)
            report_parameter(wrapper, parameter,
                             "is one too many: the stage takes one parameter of its kind");
    }
    parameter->variable = variable_new_for_stage(program, parameter->source->name, parameter->type,
                                                 storage_class, parameter->source->loc);
    VEC_PUSH(program->arena, &wrapper->entry->interface, parameter->variable);
}

// Payloads and attributes may have semantics too, such as SV_RayPayload, which mean nothing.
static bool is_builtin_input(const EntryParameter *parameter)
{
    const Annotation *semantic = annotation_with_value(parameter->source->annotations, "semantic");
    return parameter->source->direction == IR_IN &&
           (has_modifier(parameter, "vk::builtin") ||
            (semantic && system_value_find(semantic->values[0].text->text, false)));
}

static void declare_ray_parameter(Wrapper *wrapper, EntryParameter *parameter)
{
    KilnStage stage = wrapper->entry->stage;
    bool is_written = parameter->source->direction != IR_IN;
    if (stage == KILN_STAGE_CALLABLE && is_written)
        declare_payload(wrapper, parameter, SpvStorageClassIncomingCallableDataKHR);
    else if (stage >= KILN_STAGE_ANY_HIT && is_written)
        declare_payload(wrapper, parameter, SpvStorageClassIncomingRayPayloadKHR);
    else if (stage == KILN_STAGE_ANY_HIT || stage == KILN_STAGE_CLOSEST_HIT)
        declare_payload(wrapper, parameter, SpvStorageClassHitAttributeKHR);
    else
        report_parameter(wrapper, parameter,
                         is_written ? "cannot be an output of this stage"
                                    : "cannot be an input of this stage");
}

// Geometry shaders

static void declare_stream(Wrapper *wrapper, EntryParameter *parameter)
{
    static const uint16_t modes[] = {SpvExecutionModeOutputPoints, SpvExecutionModeOutputLineStrip,
                                     SpvExecutionModeOutputTriangleStrip};
    ProgramLayout *program = wrapper->program;
    if (wrapper->entry->stage != KILN_STAGE_GEOMETRY) {
        report_parameter(wrapper, parameter, "is a stream, which only a geometry shader can have");
        return;
    }
    parameter->output =
        varying_declare(&wrapper->outputs, parameter->source, parameter->type->element, (VaryingRate){0});
    wrapper->has_stream = true;
    Slot *slot = declare_stand_in(wrapper, parameter)->slot = ARENA_NEW(program->arena, Slot);
    *slot = (Slot){.kind = SLOT_STREAM, .type = parameter->type, .vertex = parameter->output};
    decorations_add(program, &wrapper->entry->modes, modes[parameter->type->count - 1]);
}

static void declare_vertex_array(Wrapper *wrapper, EntryParameter *parameter)
{
    VaryingRate rate = {.count = parameter->type->count};
    parameter->input = varying_declare(&wrapper->inputs, parameter->source, parameter->type->element, rate);
}

static bool declare_primitive(Wrapper *wrapper, EntryParameter *parameter)
{
    static const struct {
        char modifier[12];
        uint16_t mode;
    } primitives[] = {{"point", SpvExecutionModeInputPoints},
                      {"line", SpvExecutionModeInputLines},
                      {"triangle", SpvExecutionModeTriangles},
                      {"lineadj", SpvExecutionModeInputLinesAdjacency},
                      {"triangleadj", SpvExecutionModeInputTrianglesAdjacency}};
    const IrType *type = parameter->type;
    for (size_t i = 0; i < COUNT_OF(primitives); i++) {
        if (!has_modifier(parameter, primitives[i].modifier))
            continue;
        decorations_add(wrapper->program, &wrapper->entry->modes, primitives[i].mode);
        if (type->kind != IR_TYPE_ARRAY)
            report_parameter(wrapper, parameter,
                             "must be an array with an element for each vertex of its primitive");
    }
    if (type->kind != IR_TYPE_ARRAY || !type->count || parameter->source->direction != IR_IN)
        return false;
    declare_vertex_array(wrapper, parameter);
    return true;
}

// Mesh shaders

enum { MESH_VERTICES, MESH_INDICES, MESH_PRIMITIVES };
static const char mesh_modifiers[][12] = {"vertices", "indices", "primitives"};

static const Varying *declare_indices(Wrapper *wrapper, const EntryParameter *parameter)
{
    const Annotation *topology = annotation_with_value(wrapper->layout->annotations, "outputtopology");
    const Name *shape = topology ? topology->values[0].text : NULL;
    uint32_t width = name_is(shape, "point") ? 1 : name_is(shape, "line") ? 2 : 3;
    const IrType *element = parameter->type->element;
    if (element->kind > IR_TYPE_VECTOR || !scalar_is_integer(element->scalar) ||
        ir_type_width(element) != width) {
        if (topology)
            report_parameter(wrapper, parameter,
                             "must have one integer for each vertex of the output topology");
        return NULL;
    }
    const char name[] = {'i', 'n', 'd', 'i', 'c', 'e', 's', (char)('0' + width), '\0'};
    return varying_declare_builtin(&wrapper->outputs, system_value_find(name, true), element,
                                   (VaryingRate){.count = parameter->type->count}, parameter->source->loc);
}

static void declare_mesh_output(Wrapper *wrapper, EntryParameter *parameter, uint32_t kind)
{
    const IrType *type = parameter->type;
    if (wrapper->mesh_outputs[kind])
        report_parameter(wrapper, parameter, "is one too many: the stage takes one parameter of its kind");
    wrapper->mesh_outputs[kind] = parameter;
    if (type->kind != IR_TYPE_ARRAY || !type->count ||
        (type->element->kind == IR_TYPE_ARRAY && !wrapper->program->is_slang)) {
        report_parameter(wrapper, parameter, "must be an array of one dimension");
        return;
    }
    if (!parameter->is_place) {
        report_parameter(wrapper, parameter, "must be an out parameter");
        return;
    }
    VaryingRate rate = {.count = type->count, .per_primitive = kind == MESH_PRIMITIVES};
    parameter->output = kind == MESH_INDICES
                            ? declare_indices(wrapper, parameter)
                            : varying_declare(&wrapper->outputs, parameter->source, type->element, rate);
    declare_stand_in(wrapper, parameter)->mesh_output = parameter->output;
    wrapper->program->has_mesh_outputs = true;
}

static bool declare_mesh_parameter(Wrapper *wrapper, EntryParameter *parameter)
{
    if (has_modifier(parameter, "payload")) {
        if (parameter->source->direction != IR_IN && !wrapper->program->is_slang)
            report_parameter(wrapper, parameter, "must be an in parameter");
        declare_payload(wrapper, parameter, SpvStorageClassTaskPayloadWorkgroupEXT);
        return true;
    }
    for (uint32_t kind = MESH_VERTICES; kind <= MESH_PRIMITIVES; kind++) {
        if (has_modifier(parameter, mesh_modifiers[kind]) ||
            parameter->type->role == IR_ROLE_MESH_VERTICES + kind) {
            declare_mesh_output(wrapper, parameter, kind);
            return true;
        }
    }
    return false;
}

static void finish_mesh(Wrapper *wrapper)
{
    static const uint16_t modes[] = {SpvExecutionModeOutputVertices, SpvExecutionModeOutputPrimitivesEXT};
    ProgramLayout *program = wrapper->program;
    for (uint32_t kind = MESH_VERTICES; kind <= MESH_INDICES; kind++) {
        if (wrapper->mesh_outputs[kind])
            decorations_add_number(program, &wrapper->entry->modes, modes[kind],
                                   wrapper->mesh_outputs[kind]->type->count);
        else
            report_error(program->compile, wrapper->layout->loc, CODE_BAD_ENTRY_PARAMETER,
                         "a mesh shader needs an '%s' output", mesh_modifiers[kind]);
    }
    const EntryParameter *indices = wrapper->mesh_outputs[MESH_INDICES],
                         *primitives = wrapper->mesh_outputs[MESH_PRIMITIVES];
    if (indices && primitives && indices->type->count != primitives->type->count)
        report_error(program->compile, wrapper->layout->loc, CODE_BAD_ENTRY_PARAMETER,
                     "a mesh shader needs as many primitives as indices");
}

// Tessellation

static bool declare_patch(Wrapper *wrapper, EntryParameter *parameter, bool in_patch_function)
{
    const IrType *type = parameter->type;
    if (type->role != IR_ROLE_INPUT_PATCH && type->role != IR_ROLE_OUTPUT_PATCH)
        return false;
    if (in_patch_function && type->role == IR_ROLE_OUTPUT_PATCH) {
        parameter->input = wrapper->layout->main.result.output;
        if (!parameter->input || parameter->input->type != type->element ||
            type->count != wrapper->control_points)
            report_parameter(wrapper, parameter,
                             "must match the control points that the hull shader returns");
    } else if (in_patch_function && wrapper->input_patch) {
        parameter->input = wrapper->input_patch->input;
        if (wrapper->input_patch->type != type)
            report_parameter(wrapper, parameter, "must match the hull shader's input patch");
    } else {
        declare_vertex_array(wrapper, parameter);
        wrapper->input_patch = parameter;
    }
    return true;
}

// Declaring

static VaryingRate output_rate(const Wrapper *wrapper, bool in_patch_function)
{
    return (VaryingRate){.count = in_patch_function ? 0 : wrapper->control_points,
                         .per_patch = in_patch_function};
}

static void declare_parameter(Wrapper *wrapper, EntryParameter *parameter, bool in_patch_function)
{
    KilnStage stage = wrapper->entry->stage;
    const IrParameter *source = parameter->source;
    if (parameter->type->kind == IR_TYPE_STREAM) {
        declare_stream(wrapper, parameter);
    } else if (stage == KILN_STAGE_MESH && declare_mesh_parameter(wrapper, parameter)) {
        return;
    } else if (is_uniform(wrapper, parameter)) {
        declare_uniform(wrapper, parameter);
    } else if (stage >= KILN_STAGE_RAY_GENERATION && !is_builtin_input(parameter)) {
        declare_ray_parameter(wrapper, parameter);
    } else if (!(stage == KILN_STAGE_GEOMETRY && declare_primitive(wrapper, parameter)) &&
               !declare_patch(wrapper, parameter, in_patch_function)) {
        VaryingRate rate = {.per_patch = stage == KILN_STAGE_DOMAIN};
        if (source->direction != IR_OUT)
            parameter->input = varying_declare(&wrapper->inputs, source, parameter->type, rate);
        if (source->direction != IR_IN)
            parameter->output = varying_declare(&wrapper->outputs, source, parameter->type,
                                                output_rate(wrapper, in_patch_function));
    }
}

static void declare_result(Wrapper *wrapper, EntryFunction *target, bool is_patch_function)
{
    const IrInst *inst = ir_inst(wrapper->program->module, target->function);
    if (inst->function->result->kind == IR_TYPE_VOID)
        return;
    if (inst->function->result->kind == IR_TYPE_ARRAY && wrapper->program->is_slang)
        report_error(wrapper->program->compile, inst->loc, CODE_BAD_ENTRY_PARAMETER,
                     "an entry point cannot return an array");
    IrParameter *source = ARENA_NEW(wrapper->program->arena, IrParameter);
    *source = (IrParameter){
        .name = inst->function->name, .annotations = inst->function->annotations, .loc = inst->loc};
    target->result = (EntryParameter){.source = source, .type = inst->function->result};
    target->result.output = varying_declare(&wrapper->outputs, source, inst->function->result,
                                            output_rate(wrapper, is_patch_function));
}

// dxc numbers the result before the out parameters, and slangc after them.
static void declare_function(Wrapper *wrapper, EntryFunction *target, IrRef ref, bool is_patch_function)
{
    ProgramLayout *program = wrapper->program;
    const IrFunction *function = ir_inst(program->module, ref)->function;
    target->function = ref;
    target->count = function->parameter_count;
    target->parameters = ARENA_ARRAY(program->arena, EntryParameter, target->count);
    if (!program->is_slang)
        declare_result(wrapper, target, is_patch_function);
    IrRef value = ir_inst(program->module, function->body)->first;
    for (uint32_t i = 0; i < target->count; i++, value = ir_inst(program->module, value)->next) {
        const IrType *type = ir_type_of(program->module, value);
        bool is_place = type->kind == IR_TYPE_PLACE;
        target->parameters[i] = (EntryParameter){.source = &function->parameters[i],
                                                 .type = is_place ? type->element : type,
                                                 .is_place = is_place};
        declare_parameter(wrapper, &target->parameters[i], is_patch_function);
    }
    if (program->is_slang)
        declare_result(wrapper, target, is_patch_function);
}

// A variable declared `in` or `out` at module scope becomes a private copy of a varying.
static void declare_stage_globals(Wrapper *wrapper)
{
    ProgramLayout *program = wrapper->program;
    wrapper->global_varyings = ARENA_ARRAY(program->arena, const Varying *, program->stage_globals.count);
    for (uint32_t i = 0; i < program->stage_globals.count; i++) {
        const IrInst *inst = ir_inst(program->module, program->stage_globals.items[i]);
        KilnStage stage = wrapper->entry->stage;
        if (stage != KILN_STAGE_VERTEX && stage != KILN_STAGE_FRAGMENT && stage != KILN_STAGE_COMPUTE)
            report_error(program->compile, inst->loc, CODE_UNSUPPORTED,
                         "the %s stage takes its inputs and outputs only as parameters",
                         kiln_stage_name(stage));
        IrParameter source = {
            .name = inst->global->name, .annotations = inst->global->annotations, .loc = inst->loc};
        Signature *signature = inst->global->space == IR_SPACE_INPUT ? &wrapper->inputs : &wrapper->outputs;
        wrapper->global_varyings[i] =
            varying_declare(signature, &source, inst->type->element, (VaryingRate){0});
    }
}

// Building

static void copy_stage_globals(Wrapper *wrapper, IrSpace space)
{
    IrBuilder *b = &wrapper->builder;
    for (uint32_t i = 0; i < wrapper->program->stage_globals.count; i++) {
        IrRef global = wrapper->program->stage_globals.items[i];
        if (ir_inst(b->module, global)->global->space != space)
            continue;
        if (space == IR_SPACE_INPUT)
            ir_store(b, global, varying_read(b, wrapper->global_varyings[i], IR_NONE));
        else
            varying_write(b, wrapper->global_varyings[i], IR_NONE, ir_load(b, global));
    }
}

static IrRef build_argument(Wrapper *wrapper, const EntryParameter *parameter)
{
    IrBuilder *b = &wrapper->builder;
    b->loc = parameter->source->loc;
    bool is_copied = parameter->uniform_field || parameter->type->kind == IR_TYPE_STREAM;
    if (parameter->variable && parameter->is_place && !is_copied)
        return parameter->variable;
    IrRef value = IR_NONE;
    if (parameter->variable)
        value = ir_load(b, parameter->variable);
    else if (parameter->input && parameter->input->type != parameter->type)
        value = varying_read_all(b, parameter->input, parameter->type);
    else if (parameter->input)
        value = varying_read(b, parameter->input, IR_NONE);
    if (!parameter->is_place)
        return value;
    IrRef local = ir_local(b, parameter->type, parameter->source->name);
    if (value)
        ir_store(b, local, value);
    return local;
}

static void build_call(Wrapper *wrapper, const EntryFunction *function, IrRef vertex)
{
    IrBuilder *b = &wrapper->builder;
    IrRef *arguments = ARENA_ARRAY(wrapper->program->arena, IrRef, function->count);
    for (uint32_t i = 0; i < function->count; i++)
        arguments[i] = build_argument(wrapper, &function->parameters[i]);
    b->loc = wrapper->layout->loc;
    IrRef result = ir_call(b, function->function, arguments, function->count);
    if (function->result.output)
        varying_write(b, function->result.output, vertex, result);
    for (uint32_t i = 0; i < function->count; i++) {
        const EntryParameter *parameter = &function->parameters[i];
        if (parameter->output && !parameter->variable)
            varying_write(b, parameter->output, vertex, ir_load(b, arguments[i]));
    }
}

// Each invocation writes its own control point. When all have, the first runs the patch-constant function.
static void build_hull(Wrapper *wrapper)
{
    IrBuilder *b = &wrapper->builder;
    IrModule *module = b->module;
    IrRef invocation =
        ir_load(b, signature_builtin_input(wrapper->program, wrapper->entry, SpvBuiltInInvocationId, NULL));
    build_call(wrapper, &wrapper->layout->main, invocation);
    if (!wrapper->layout->patch.function)
        return;
    IrRef barrier[] = {ir_uint(module, SpvScopeWorkgroup), ir_uint(module, SpvScopeInvocation),
                       ir_uint(module, 0)};
    build_spirv_instruction(b, SpvOpControlBarrier, barrier, COUNT_OF(barrier));
    IrRef body = b->block, first = ir_if(b, ir_binary(b, IR_EQUAL, invocation, ir_uint(module, 0)));
    ir_insert_at_end(b, ir_block(module, first, 0));
    build_call(wrapper, &wrapper->layout->patch, IR_NONE);
    ir_jump(b, IR_EXIT, first, NULL, 0);
    ir_insert_at_end(b, ir_block(module, first, 1));
    ir_jump(b, IR_EXIT, first, NULL, 0);
    ir_insert_at_end(b, body);
}

static void build_wrapper(Wrapper *wrapper)
{
    IrModule *module = wrapper->program->module;
    IrEntryPoint *entry = wrapper->entry;
    IrRef function =
        ir_function(module, wrapper->layout->source_name, ir_type_void(module), wrapper->layout->loc);
    ir_inst(module, function)->function->annotations = wrapper->layout->annotations;
    wrapper->builder = (IrBuilder){.module = module, .loc = wrapper->layout->loc};
    ir_insert_at_end(&wrapper->builder, ir_inst(module, function)->function->body);
    ir_inst(module, entry->function)->function->inlining = IR_INLINE_ALWAYS;
    copy_stage_globals(wrapper, IR_SPACE_INPUT);
    if (entry->stage == KILN_STAGE_HULL)
        build_hull(wrapper);
    else
        build_call(wrapper, &wrapper->layout->main, IR_NONE);
    copy_stage_globals(wrapper, IR_SPACE_OUTPUT);
    ir_return(&wrapper->builder, IR_NONE);
    entry->function = function;
    entry->patch_function = IR_NONE;
}

static const Name *output_name(const ProgramLayout *program, const IrEntryPoint *entry)
{
    const Options *options = program->options;
    bool is_alone = program->module->entry_points.count == 1;
    if (options->entry_point_name && is_alone)
        return name_of(program->compile->names, options->entry_point_name);
    bool is_renamed = program->is_slang && !program->is_wgsl && is_alone && !options->keep_entry_point_name;
    return is_renamed ? name_of(program->compile->names, "main") : entry->name;
}

static void declare_stage(Wrapper *wrapper)
{
    ProgramLayout *program = wrapper->program;
    EntryLayout *layout = wrapper->layout;
    IrEntryPoint *entry = wrapper->entry;
    if (entry->stage == KILN_STAGE_HULL) {
        const Annotation *points = annotation_with_value(layout->annotations, "outputcontrolpoints");
        wrapper->control_points =
            points && points->values[0].integer > 0 ? (uint32_t)points->values[0].integer : 1;
        if (!entry->patch_function && !program->is_slang)
            report_error(program->compile, layout->loc, CODE_MISSING_STAGE_ATTRIBUTE,
                         "a hull shader needs a [patchconstantfunc] attribute");
    }
    declare_stage_globals(wrapper);
    declare_function(wrapper, &layout->main, entry->function, false);
    if (entry->patch_function)
        declare_function(wrapper, &layout->patch, entry->patch_function, true);
    if (entry->stage == KILN_STAGE_MESH)
        finish_mesh(wrapper);
    if (entry->stage == KILN_STAGE_GEOMETRY && !wrapper->has_stream && program->is_slang)
        report_error(program->compile, layout->loc, CODE_BAD_ENTRY_PARAMETER,
                     "a geometry shader needs an output stream");
    finish_uniforms(wrapper);
    signature_finish(&wrapper->inputs);
    signature_finish(&wrapper->outputs);
}

void entry_point_wrap(ProgramLayout *program, IrEntryPoint *entry)
{
    const IrInst *function = ir_inst(program->module, entry->function);
    EntryLayout *layout = ARENA_NEW(program->arena, EntryLayout);
    *layout = (EntryLayout){.entry = entry,
                            .source_name = entry->name,
                            .annotations = function->function->annotations,
                            .loc = function->loc};
    VEC_PUSH(program->arena, &program->entries, layout);
    KilnStage stage = entry->stage;
    if (program->is_wgsl && stage != KILN_STAGE_VERTEX && stage != KILN_STAGE_FRAGMENT &&
        stage != KILN_STAGE_COMPUTE) {
        report_error(program->compile, layout->loc, CODE_UNSUPPORTED, "WGSL has no %s stage",
                     kiln_stage_name(stage));
        return;
    }
    Wrapper wrapper = {.program = program,
                       .layout = layout,
                       .entry = entry,
                       .inputs = {.program = program, .entry = entry},
                       .outputs = {.program = program, .entry = entry, .is_output = true}};
    modes_from_attributes(program, layout);
    declare_stage(&wrapper);
    if (!program->compile->error_count)
        build_wrapper(&wrapper);
    entry->name = output_name(program, entry);
}
