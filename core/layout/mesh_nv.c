// Before SPIR-V 1.4, dxc writes mesh and amplification shaders for SPV_NV_mesh_shader, which has variables
// where SPV_EXT_mesh_shader has instructions. This rewrites a resolved entry point from the one to the other.

#include "core/layout/program.h"

typedef struct Rewriter {
    ProgramLayout *program;
    IrEntryPoint *entry;
    IrBuilder builder;
    IrRef indices, flat_indices, count;
} Rewriter;

bool mesh_nv_is_chosen(const ProgramLayout *program, KilnStage stage)
{
    const Options *options = program->options;
    if (program->is_slang || (stage != KILN_STAGE_MESH && stage != KILN_STAGE_AMPLIFICATION) ||
        options_list_has(&options->extensions, "SPV_EXT_mesh_shader"))
        return false;
    return options->spirv_version < OPTIONS_SPIRV_VERSION(4) ||
           options_list_has(&options->extensions, "SPV_NV_mesh_shader");
}

static IrRef new_output(Rewriter *rewriter, uint32_t builtin, const IrType *type)
{
    ProgramLayout *program = rewriter->program;
    const Name *name = name_of(program->compile->names, spirv_value_name(SPIRV_KIND_BuiltIn, builtin));
    IrRef ref = variable_new_for_stage(program, name, type, SpvStorageClassOutput, 0);
    ir_inst(program->module, ref)->global->builtin = (int32_t)builtin;
    return ref;
}

static void rewrite_variable(Rewriter *rewriter, IrRef *ref)
{
    IrModule *module = rewriter->program->module;
    const IrInst *inst = ir_inst(module, *ref);
    IrGlobal *global = inst->global;
    if (global->builtin >= SpvBuiltInPrimitivePointIndicesEXT &&
        global->builtin <= SpvBuiltInPrimitiveTriangleIndicesEXT) {
        const IrType *array = inst->type->element;
        const IrType *flat = ir_type_array(module, ir_type_scalar(module, SCALAR_U32),
                                           array->count * ir_type_width(array->element));
        global->keep = false;
        rewriter->indices = *ref;
        *ref = rewriter->flat_indices = new_output(rewriter, SpvBuiltInPrimitiveIndicesNV, flat);
    } else if (global->storage_class == SpvStorageClassTaskPayloadWorkgroupEXT) {
        bool is_read = rewriter->entry->stage == KILN_STAGE_MESH;
        global->space = is_read ? IR_SPACE_INPUT : IR_SPACE_OUTPUT;
        global->storage_class = is_read ? SpvStorageClassInput : SpvStorageClassOutput;
        global->rule = memory_default_rule(module, false);
        decorations_add(rewriter->program, &global->decorations, SpvDecorationPerTaskNV);
    }
}

static void rewrite_index_store(Rewriter *rewriter, IrRef store)
{
    IrBuilder *b = &rewriter->builder;
    IrModule *module = b->module;
    IrRef place = ir_operand(module, store, 0), value = ir_operand(module, store, 1),
          component = ir_uint(module, 0);
    if (ir_operand(module, place, 0) != rewriter->indices) {
        component = ir_convert(b, ir_operand(module, place, 1), SCALAR_U32);
        place = ir_operand(module, place, 0);
    }
    IrRef primitive = ir_convert(b, ir_operand(module, place, 1), SCALAR_U32);
    IrRef width = ir_uint(module, ir_type_width(ir_type_of(module, place)->element));
    IrRef first = ir_binary(b, IR_ADD, ir_binary(b, IR_MULTIPLY, primitive, width), component);
    uint32_t count = ir_type_width(ir_type_of(module, value));
    for (uint32_t i = 0; i < count; i++) {
        IrRef element =
            ir_access_at(b, rewriter->flat_indices, ir_binary(b, IR_ADD, first, ir_uint(module, i)));
        ir_store(b, element, count > 1 ? ir_extract(b, value, i) : value);
    }
}

static void rewrite_instruction(void *context, IrRef ref)
{
    Rewriter *rewriter = context;
    IrBuilder *b = &rewriter->builder;
    IrModule *module = b->module;
    const IrInst *inst = ir_inst(module, ref);
    const Name *opcode =
        inst->op == IR_ASSEMBLY && inst->assembly->count ? inst->assembly->items[0].name : NULL;
    ir_insert_before(b, ref);
    if (name_is(opcode, "OpSetMeshOutputsEXT")) {
        ir_store(b, rewriter->count, ir_operand(module, ref, 1));
    } else if (name_is(opcode, "OpEmitMeshTasksEXT")) {
        IrRef area = ir_binary(b, IR_MULTIPLY, ir_operand(module, ref, 0), ir_operand(module, ref, 1));
        ir_store(b, rewriter->count, ir_binary(b, IR_MULTIPLY, area, ir_operand(module, ref, 2)));
    } else if (inst->op == IR_STORE &&
               ir_place_root(module, ir_operand(module, ref, 0)) == rewriter->indices) {
        rewrite_index_store(rewriter, ref);
    } else {
        return;
    }
    ir_remove(module, ref);
}

void mesh_nv_rewrite(ProgramLayout *program, IrEntryPoint *entry)
{
    IrModule *module = program->module;
    Rewriter rewriter = {.program = program, .entry = entry, .builder = {.module = module}};
    entry->is_nv_mesh = true;
    VEC_EACH (ref, &entry->interface)
        rewrite_variable(&rewriter, ref);
    uint32_t count = entry->stage == KILN_STAGE_MESH ? SpvBuiltInPrimitiveCountNV : SpvBuiltInTaskCountNV;
    rewriter.count = new_output(&rewriter, count, ir_type_scalar(module, SCALAR_U32));
    VEC_PUSH(program->arena, &entry->interface, rewriter.count);
    ir_walk(module, ir_inst(module, entry->function)->function->body, rewrite_instruction, &rewriter);
}
