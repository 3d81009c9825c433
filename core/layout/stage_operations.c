// Operations that reach a stage's variables from anywhere in the code: builtins, payloads, and the
// intrinsics that evaluate a fragment shader's input somewhere else.

#include "core/layout/varyings.h"

static uint32_t constant_operand(const IrModule *module, IrRef ref, uint32_t index)
{
    int64_t number = 0;
    ir_as_integer(module, ir_operand(module, ref, index), &number);
    return (uint32_t)number;
}

static IrRef workgroup_size(IrBuilder *b, const IrEntryPoint *entry, const IrType *type)
{
    IrRef sizes[3];
    for (uint32_t i = 0; i < 3; i++) {
        IrRef size = entry && entry->workgroup_size[i] ? entry->workgroup_size[i] : ir_uint(b->module, 1);
        sizes[i] = ir_convert(b, size, type->scalar);
    }
    return ir_build(b, IR_CONSTRUCT, type, sizes, 3);
}

static IrRef read_builtin(ProgramLayout *program, IrBuilder *b, IrEntryPoint *entry, IrRef ref)
{
    const IrType *type = ir_type_of(b->module, ref);
    uint32_t builtin = constant_operand(b->module, ref, 0);
    if (builtin == SpvBuiltInWorkgroupSize)
        return workgroup_size(b, entry, type);
    return varying_reshape(b, ir_load(b, signature_builtin_input(program, entry, builtin, type)), type);
}

static IrRef stage_variable(ProgramLayout *program, IrEntryPoint *entry, IrRef ref)
{
    IrModule *module = program->module;
    const IrType *type = ir_type_of(module, ref)->element;
    uint32_t storage_class = constant_operand(module, ref, 0);
    uint64_t key = (uint64_t)2 << 62 | (uint64_t)storage_class << 32 | type->id;
    IrRef global = (IrRef)map_get(&program->shared_globals, key);
    if (!global) {
        const Name *name =
            name_of(program->compile->names, spirv_value_name(SPIRV_KIND_StorageClass, storage_class));
        global = variable_new_for_stage(program, name, type, storage_class, ir_inst(module, ref)->loc);
        map_put(program->arena, &program->shared_globals, key, global);
    }
    if (entry)
        variable_add_to_interface(program, entry, global);
    return global;
}

// Evaluating an input

static IrRef interpolate(IrBuilder *b, IrRef request, IrRef place)
{
    IrModule *module = b->module;
    IrRef operands[] = {place, ir_operand(module, request, 2)};
    const IrType *type = ir_type_of(module, place)->element;
    IrRef arguments[] = {ir_type_operand(module, type), operands[0], operands[1]};
    const IrAssemblyItem items[] = {
        {.kind = IR_ASSEMBLY_OPCODE, .number = SpvOpExtInst},
        {.kind = IR_ASSEMBLY_OPERAND, .number = 0},
        {.kind = IR_ASSEMBLY_RESULT},
        {.kind = IR_ASSEMBLY_SET, .name = name_of(module->compile->names, "GLSL.std.450")},
        {.kind = IR_ASSEMBLY_NUMBER, .number = constant_operand(module, request, 1)},
        {.kind = IR_ASSEMBLY_OPERAND, .number = 1},
        {.kind = IR_ASSEMBLY_OPERAND, .number = 2},
    };
    IrAssembly *assembly = ARENA_NEW(module->arena, IrAssembly);
    *assembly = (IrAssembly){arena_copy(module->arena, items, sizeof items), COUNT_OF(items) - !operands[1]};
    IrInst pattern = {
        .op = IR_ASSEMBLY, .flags = IR_FLAG_PURE, .type = type, .operands = arguments, .assembly = assembly};
    pattern.count = operands[1] ? 3 : 2;
    return ir_emit(b, &pattern);
}

static IrRef interpolate_parts(IrBuilder *b, IrRef request, IrRef place)
{
    const IrType *type = ir_type_of(b->module, place)->element;
    if (type->kind == IR_TYPE_SCALAR || type->kind == IR_TYPE_VECTOR)
        return scalar_is_float(type->scalar) ? interpolate(b, request, place) : ir_load(b, place);
    IrRef *members = ARENA_ARRAY(b->module->arena, IrRef, type->count);
    for (uint32_t i = 0; i < type->count; i++)
        members[i] = interpolate_parts(b, request, ir_access(b, place, i));
    return ir_build(b, IR_CONSTRUCT, type, members, type->count);
}

// The variable becomes an array over the triangle's vertices when all code is resolved. Until then the
// request stays, with the variable for its operand.
static IrRef read_at_vertex(ProgramLayout *program, IrBuilder *b, IrRef request, IrRef global)
{
    IrModule *module = b->module;
    IrGlobal *input = ir_inst(module, global)->global;
    // slangc lets a vector pass without the modifier, and shaders rely on it.
    bool is_excused = program->is_slang && ir_type_of(module, global)->element->kind == IR_TYPE_VECTOR;
    if (!is_excused && !(input->interpolation & IR_INTERPOLATE_FLAT))
        report_error(program->compile, b->loc, CODE_NOT_AN_INPUT,
                     "only a nointerpolation input can be read at a vertex");
    decorations_add(program, &input->decorations, SpvDecorationPerVertexKHR);
    map_put(program->arena, &program->per_vertex_inputs, global, true);
    IrRef operands[] = {global, ir_operand(module, request, 1)};
    IrInst pattern = {.op = IR_VERTEX_ATTRIBUTE,
                      .type = ir_type_of(module, global)->element,
                      .operands = operands,
                      .count = 2};
    return ir_emit(b, &pattern);
}

// Computes `value` again, from the inputs as the request evaluates them. IR_NONE if it is not just their
// parts.
static IrRef reevaluate(ProgramLayout *program, IrBuilder *b, IrRef request, IrRef value)
{
    IrModule *module = b->module;
    IrInst pattern = *ir_inst(module, value);
    if (pattern.op == IR_LOAD) {
        IrRef place = ir_operand(module, value, 0);
        const IrInst *root = ir_inst(module, ir_place_root(module, place));
        if (root->op != IR_GLOBAL || root->global->space != IR_SPACE_INPUT)
            return IR_NONE;
        if (ir_op(module, request) == IR_INTERPOLATE)
            return interpolate_parts(b, request, place);
        return ir_op(module, place) == IR_GLOBAL ? read_at_vertex(program, b, request, place) : IR_NONE;
    }
    if (ir_op_traits(pattern.op) & IR_TRAIT_MODULE)
        return value;
    bool picks = pattern.op == IR_EXTRACT;
    if (!picks && pattern.op != IR_SHUFFLE && pattern.op != IR_CONSTRUCT && pattern.op != IR_CONVERT &&
        pattern.op != IR_BITCAST && pattern.op != IR_NOT_EQUAL)
        return IR_NONE;
    pattern.operands = arena_copy(module->arena, ir_operands(module, value), sizeof(IrRef) * pattern.count);
    for (uint32_t i = 0; i < (picks ? 1 : pattern.count); i++) {
        pattern.operands[i] = reevaluate(program, b, request, pattern.operands[i]);
        if (!pattern.operands[i])
            return IR_NONE;
    }
    return ir_build_like(b, &pattern);
}

static IrRef evaluate_input(ProgramLayout *program, IrBuilder *b, const IrEntryPoint *entry, IrRef ref)
{
    IrRef value = ir_operand(b->module, ref, 0), result = IR_NONE;
    if (entry && entry->stage != KILN_STAGE_FRAGMENT)
        report_error(program->compile, b->loc, CODE_WRONG_STAGE,
                     "only a fragment shader can evaluate its inputs");
    else if (program->is_wgsl)
        report_error(program->compile, b->loc, CODE_UNSUPPORTED,
                     "WGSL cannot evaluate an input at another position");
    else if (!(result = reevaluate(program, b, ref, value)))
        report_error(program->compile, b->loc, CODE_NOT_AN_INPUT,
                     "the argument must be an input of the shader, unchanged");
    return result ? result : value;
}

bool stage_operation_resolve(ProgramLayout *program, IrEntryPoint *entry, IrRef ref)
{
    IrOp op = ir_op(program->module, ref);
    if (op != IR_BUILTIN && op != IR_STAGE_VARIABLE && op != IR_INTERPOLATE && op != IR_VERTEX_ATTRIBUTE)
        return false;
    IrBuilder b = {.module = program->module};
    ir_insert_before(&b, ref);
    ir_replace(program->module, ref,
               op == IR_BUILTIN          ? read_builtin(program, &b, entry, ref)
               : op == IR_STAGE_VARIABLE ? stage_variable(program, entry, ref)
                                         : evaluate_input(program, &b, entry, ref));
    return true;
}

// Finishing

// An ordinary read of a per-vertex input takes the first vertex, as flat interpolation would.
static void index_per_vertex_input(void *context, IrRef ref)
{
    ProgramLayout *program = context;
    IrModule *module = program->module;
    IrRef global = ir_operand(module, ref, 0);
    if (!map_get(&program->per_vertex_inputs, global))
        return;
    IrBuilder b = {.module = module};
    ir_insert_before(&b, ref);
    if (ir_op(module, ref) == IR_VERTEX_ATTRIBUTE)
        ir_replace(module, ref, ir_load(&b, ir_access_at(&b, global, ir_operand(module, ref, 1))));
    else
        ir_set_operand(module, ref, 0, ir_access(&b, global, 0));
}

static void widen_per_vertex_inputs(ProgramLayout *program)
{
    IrModule *module = program->module;
    VEC_EACH (ref, &module->globals) {
        IrInst *inst = ir_inst(module, *ref);
        if (!map_get(&program->per_vertex_inputs, *ref))
            continue;
        inst->type = ir_type_place(module, ir_type_array(module, inst->type->element, 3));
        if (program->is_slang)
            inst->global->interpolation = 0;
    }
    VEC_EACH (function, &module->functions)
        ir_walk(module, ir_inst(module, *function)->function->body, index_per_vertex_input, program);
}

static uint32_t interlock_mode(const IrModule *module, const IrEntryPoint *entry)
{
    uint32_t mode = SpvExecutionModePixelInterlockOrderedEXT;
    VEC_EACH (ref, &entry->interface) {
        int32_t builtin = ir_inst(module, *ref)->global->builtin;
        if (builtin == SpvBuiltInSampleId)
            mode = SpvExecutionModeSampleInterlockOrderedEXT;
        else if (builtin == SpvBuiltInShadingRateKHR)
            mode = SpvExecutionModeShadingRateInterlockOrderedEXT;
    }
    return mode;
}

// Accesses to rasterizer-ordered views belong in the critical section, which must begin and end exactly once.
static void add_interlock(ProgramLayout *program, IrEntryPoint *entry)
{
    IrModule *module = program->module;
    IrRef body = ir_inst(module, entry->function)->function->body;
    IrBuilder b = {.module = module};
    ir_insert_at_start(&b, body);
    build_spirv_instruction(&b, SpvOpBeginInvocationInterlockEXT, NULL, 0);
    ir_insert_before(&b, ir_inst(module, body)->last);
    build_spirv_instruction(&b, SpvOpEndInvocationInterlockEXT, NULL, 0);
    decorations_add(program, &entry->modes, interlock_mode(module, entry));
}

void stage_operations_finish(ProgramLayout *program)
{
    if (program->per_vertex_inputs.count)
        widen_per_vertex_inputs(program);
    VEC_EACH (each, &program->entries) {
        const EntryLayout *layout = *each;
        if (mesh_nv_is_chosen(program, layout->entry->stage))
            mesh_nv_rewrite(program, layout->entry);
        if (!layout->uses_ordered_view || layout->entry->stage != KILN_STAGE_FRAGMENT)
            continue;
        if (program->is_wgsl)
            report_error(program->compile, layout->loc, CODE_UNSUPPORTED,
                         "WGSL has no rasterizer-ordered views");
        else
            add_interlock(program, layout->entry);
    }
}
