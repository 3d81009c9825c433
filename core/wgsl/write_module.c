// Prints declarations. Directives and structs come first in the text but are printed last, once it is known
// which of them the rest needs.

#include "core/wgsl/writer.h"

static const char DIRECTIVES[WGSL_DIRECTIVE_COUNT][44] = {
    [WGSL_F16] = "enable f16;\n",
    [WGSL_SUBGROUPS] = "enable subgroups;\n",
    [WGSL_CLIP_DISTANCES] = "enable clip_distances;\n",
    [WGSL_DUAL_SOURCE_BLENDING] = "enable dual_source_blending;\n",
    [WGSL_PRIMITIVE_INDEX] = "enable primitive_index;\n",
    [WGSL_ANY_SUBGROUP_FLOW] = "diagnostic(off, subgroup_uniformity);\n",
    [WGSL_ANY_DERIVATIVE_FLOW] = "diagnostic(off, derivative_uniformity);\n",
};

static void set_name(Writer *writer, IrRef ref, const Name *name)
{
    map_put_pointer(writer->module->arena, &writer->names, ref, name);
}

void write_name(Writer *writer, IrRef ref)
{
    const Name *name = map_get_pointer(&writer->names, ref);
    if (!name)
        report_internal(writer->module->compile, wgsl_locate(writer->w, ref), "'%s' has no name in WGSL",
                        ir_op_name(ir_op(writer->module, ref)));
    text_append(&writer->text, name->text, name->length);
}

void write_new_local_name(Writer *writer, IrRef ref)
{
    set_name(writer, ref, namer_local(&writer->namer, ir_value_name(writer->module, ref), "v"));
    write_name(writer, ref);
}

void write_attributes(Writer *writer, const Annotation *annotations)
{
    if (annotations && annotations->name->text[0] == '@') {
        write_text(writer, annotations->name->text);
        write_text(writer, " ");
    }
}

// Entry points choose first, since the host asks for them by name.
static void name_declarations(Writer *writer)
{
    IrModule *module = writer->module;
    VEC_EACH (entry, &module->entry_points)
        set_name(writer, (*entry)->function, namer_global(&writer->namer, (*entry)->name, "main"));
    VEC_EACH (global, &module->globals)
        set_name(writer, *global,
                 namer_global(&writer->namer, ir_inst(module, *global)->global->name, "global"));
    VEC_EACH (function, &module->functions)
        if (!map_get_pointer(&writer->names, *function))
            set_name(writer, *function,
                     namer_global(&writer->namer, ir_inst(module, *function)->function->name, "helper"));
}

static const char *declarer(const IrInst *inst)
{
    if (inst->op == IR_SPECIALIZATION)
        return "override ";
    switch (inst->global->space) {
    case IR_SPACE_WORKGROUP: return "var<workgroup> ";
    case IR_SPACE_HANDLE: return "var ";
    case IR_SPACE_UNIFORM: return "var<uniform> ";
    case IR_SPACE_STORAGE:
        return inst->global->access == IR_ACCESS_READ ? "var<storage, read> " : "var<storage, read_write> ";
    default: return "var<private> ";
    }
}

static void write_global(Writer *writer, IrRef ref)
{
    const IrInst *inst = ir_inst(writer->module, ref);
    const IrGlobal *global = inst->global;
    if (global->binding != IR_UNSET)
        text_printf(&writer->text, "@group(%d) @binding(%d) ", global->set, global->binding);
    if (global->specialization_id != IR_UNSET)
        text_printf(&writer->text, "@id(%d) ", global->specialization_id);
    write_text(writer, declarer(inst));
    write_name(writer, ref);
    write_text(writer, ": ");
    write_type(writer, inst->op == IR_GLOBAL ? inst->type->element : inst->type);
    if (global->initializer && (inst->op == IR_SPECIALIZATION || global->space == IR_SPACE_PRIVATE)) {
        write_text(writer, " = ");
        write_value(writer, global->initializer);
    }
    write_text(writer, ";\n");
}

// The sizes must have one type. A plain number takes that of the others.
static void write_workgroup_size(Writer *writer, const IrEntryPoint *entry)
{
    write_text(writer, " @workgroup_size(");
    for (uint32_t i = 0; i < 3; i++) {
        int64_t size = 1;
        write_text(writer, i ? ", " : "");
        if (!entry->workgroup_size[i] || ir_as_integer(writer->module, entry->workgroup_size[i], &size)) {
            text_add_unsigned(&writer->text, (uint64_t)size);
        } else {
            write_text(writer, "u32(");
            write_value(writer, entry->workgroup_size[i]);
            write_text(writer, ")");
        }
    }
    write_text(writer, ")");
}

static void write_function(Writer *writer, IrRef ref)
{
    IrModule *module = writer->module;
    const IrFunction *function = ir_inst(module, ref)->function;
    writer->w->function = ref;
    const IrEntryPoint *entry = wgsl_entry_point(writer->w);
    namer_open_scope(&writer->namer);
    if (entry) {
        text_printf(&writer->text, "\n@%s", kiln_stage_name(entry->stage));
        if (entry->stage == KILN_STAGE_COMPUTE)
            write_workgroup_size(writer, entry);
    }
    write_text(writer, "\nfn ");
    write_name(writer, ref);
    write_text(writer, "(");
    bool is_tall = entry && function->parameter_count > 1;
    IrRef parameter = ir_inst(module, function->body)->first;
    for (uint32_t i = 0; i < function->parameter_count; i++, parameter = ir_inst(module, parameter)->next) {
        write_text(writer, is_tall ? (i ? ",\n    " : "\n    ") : (i ? ", " : ""));
        write_attributes(writer, function->parameters[i].annotations);
        write_new_local_name(writer, parameter);
        write_text(writer, ": ");
        write_type(writer, ir_type_of(module, parameter));
    }
    write_text(writer, is_tall ? "\n)" : ")");
    if (function->result->kind != IR_TYPE_VOID) {
        write_text(writer, " -> ");
        write_type(writer, function->result);
    }
    write_body(writer, function->body);
}

static void write_struct(Writer *writer, const IrType *type)
{
    write_text(writer, "struct ");
    write_type(writer, type);
    write_text(writer, " {\n");
    for (uint32_t i = 0; i < type->count; i++) {
        write_text(writer, "    ");
        write_attributes(writer, type->fields[i].annotations);
        write_member_name(writer, type, i);
        write_text(writer, ": ");
        write_type(writer, type->fields[i].type);
        write_text(writer, ",\n");
    }
    write_text(writer, "}\n\n");
}

void wgsl_write(Wgsl *w, Text *output)
{
    IrModule *module = w->module;
    Writer writer = {.w = w, .module = module, .text = {.arena = module->arena}, .roles = wgsl_plan(module)};
    writer.namer = writer.member_namer = (Namer){.compile = module->compile};
    name_declarations(&writer);
    VEC_EACH (global, &module->globals)
        write_global(&writer, *global);
    VEC_EACH (function, &module->functions)
        write_function(&writer, *function);
    size_t structs_start = writer.text.length;
    for (uint32_t i = 0; i < writer.structs.count; i++)
        write_struct(&writer, writer.structs.items[i]);

    size_t start = output->length;
    for (uint32_t i = 0; i < WGSL_DIRECTIVE_COUNT; i++)
        text_add(output, w->directives[i] ? DIRECTIVES[i] : "");
    text_add(output, output->length > start ? "\n" : "");
    const char *text = text_string(&writer.text);
    size_t blank = *text == '\n';
    text_add(output, text + structs_start);
    text_append(output, text + blank, structs_start - blank);
}
