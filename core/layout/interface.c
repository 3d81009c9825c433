// The first pass: gathers the program's parameters, wraps its entry points and assigns the bindings.

#include "core/layout/layout.h"

#include "core/layout/program.h"

static ProgramLayout *program_new(IrModule *module)
{
    Compile *compile = module->compile;
    ProgramLayout *program = ARENA_NEW(module->arena, ProgramLayout);
    *program = (ProgramLayout){.module = module,
                               .compile = compile,
                               .arena = module->arena,
                               .options = compile->options,
                               .is_slang = compile->dialect->is_slang,
                               .is_wgsl = compile->options->target == KILN_TARGET_WGSL,
                               .memory = {.module = module}};
    return program;
}

static void gather_parameters(ProgramLayout *program)
{
    IrModule *module = program->module;
    VEC(IrField) fields = {0};
    VEC(ParameterSource *) sources = {0};
    VEC_EACH (ref, &module->globals) {
        const IrInst *inst = ir_inst(module, *ref);
        const IrGlobal *global = inst->global;
        if (inst->op == IR_SPECIALIZATION) {
            VEC_PUSH(program->arena, &program->specializations, *ref);
            VEC_PUSH(program->arena, &program->specialization_ranks, fields.count);
        }
        bool is_varying = global->space == IR_SPACE_INPUT || global->space == IR_SPACE_OUTPUT;
        if (is_varying && global->builtin == IR_UNSET &&
            !annotation_find(global->annotations, "vk::ext_storage_class"))
            VEC_PUSH(program->arena, &program->stage_globals, *ref);
        if (inst->op != IR_GLOBAL || global->space != IR_SPACE_PARAMETER)
            continue;
        ParameterSource *source = ARENA_NEW(program->arena, ParameterSource);
        source->field = fields.count;
        map_put_pointer(program->arena, &program->sources, *ref, source);
        VEC_PUSH(program->arena, &sources, source);
        VEC_PUSH(program->arena, &fields,
                 (IrField){.name = global->name,
                           .type = inst->type->element,
                           .annotations = global->annotations,
                           .loc = inst->loc,
                           .order = global->order});
    }
    if (!fields.count)
        return;
    const char *name = program->is_slang ? "globalParams" : "$Globals";
    program->scope = slot_new_scope(program, name, fields.items, fields.count, IR_SPACE_UNIFORM);
    VEC_EACH (source, &sources)
        (*source)->slot = program->scope;
}

static void number_specializations(ProgramLayout *program)
{
    Map taken = {0};
    VEC_EACH (ref, &program->specializations) {
        IrGlobal *global = ir_inst(program->module, *ref)->global;
        const Annotation *stated = annotation_with_value(global->annotations, "vk::constant_id");
        stated = stated ? stated : annotation_with_value(global->annotations, "layout::constant_id");
        if (!stated)
            continue;
        if (stated->values[0].integer < 0 || stated->values[0].integer > INT32_MAX)
            report_error(program->compile, stated->loc, CODE_BAD_CONSTANT_ID,
                         "the constant id is out of range");
        global->specialization_id = (int32_t)stated->values[0].integer;
        map_put(program->arena, &taken, (uint32_t)global->specialization_id, true);
    }
    uint32_t next = 0;
    VEC_EACH (ref, &program->specializations) {
        IrGlobal *global = ir_inst(program->module, *ref)->global;
        while (map_get(&taken, next))
            next++;
        if (global->specialization_id == IR_UNSET)
            global->specialization_id = (int32_t)next++;
    }
}

// Inline SPIR-V can make a static variable a builtin, or put it in any storage class.
static void apply_inline_spirv(ProgramLayout *program, IrRef ref)
{
    IrInst *inst = ir_inst(program->module, ref);
    IrGlobal *global = inst->global;
    const Annotation *input = annotation_with_value(global->annotations, "vk::ext_builtin_input");
    const Annotation *output = annotation_with_value(global->annotations, "vk::ext_builtin_output");
    const Annotation *storage = annotation_with_value(global->annotations, "vk::ext_storage_class");
    if (input && output)
        report_error(program->compile, output->loc, CODE_BAD_PARAMETER,
                     "a builtin cannot be both input and output");
    else if ((input || output) && global->space != IR_SPACE_PRIVATE)
        report_error(program->compile, inst->loc, CODE_BAD_PARAMETER, "a builtin variable must be static");

    if (input || output) {
        global->builtin = (int32_t)(input ? input : output)->values[0].integer;
        global->storage_class = input ? SpvStorageClassInput : SpvStorageClassOutput;
    } else if (storage) {
        global->storage_class = (uint32_t)storage->values[0].integer;
    }
    if (input || output || storage) {
        global->space = global->storage_class == SpvStorageClassInput       ? IR_SPACE_INPUT
                        : global->storage_class == SpvStorageClassOutput    ? IR_SPACE_OUTPUT
                        : global->storage_class == SpvStorageClassPrivate   ? IR_SPACE_PRIVATE
                        : global->storage_class == SpvStorageClassWorkgroup ? IR_SPACE_WORKGROUP
                                                                            : IR_SPACE_OTHER;
        if (global->space != IR_SPACE_PRIVATE)
            global->initializer = IR_NONE;
    }
    if (global->space != IR_SPACE_PARAMETER)
        variable_decorate(program, ref, global->annotations);
}

void layout_define_interface(IrModule *module)
{
    ProgramLayout *program = module->layout = program_new(module);
    VEC_EACH (ref, &module->globals) {
        if (ir_op(module, *ref) == IR_GLOBAL && ir_inst(module, *ref)->global->annotations)
            apply_inline_spirv(program, *ref);
    }
    gather_parameters(program);
    number_specializations(program);
    VEC_EACH (entry, &module->entry_points)
        entry_point_wrap(program, *entry);
    VEC_EACH (ref, &program->stage_globals) {
        IrGlobal *global = ir_inst(module, *ref)->global;
        global->space = IR_SPACE_PRIVATE;
        global->is_constant = false;
    }
    parameters_check(program);
    bindings_assign(program);
}
