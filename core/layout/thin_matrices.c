// The IR holds a matrix with one row or column as a vector. Direct3D's constant buffers give each of its
// components a register when it is stored across its length, so there it becomes an array, converted at
// loads.

#include "core/layout/program.h"

typedef struct Spreader {
    ProgramLayout *program;
    Map stored_types; // of structs, by type
    Map places;       // those that were retyped, with the types that they held
} Spreader;

static const IrType *stored_type(Spreader *spreader, const IrType *type);

static const IrType *stored_struct(Spreader *spreader, const IrType *type)
{
    IrModule *module = spreader->program->module;
    IrField *fields = NULL;
    for (uint32_t i = 0; i < type->count; i++) {
        const IrField *field = &type->fields[i];
        const IrType *stored =
            stored_type(spreader, memory_field_type(module, field, IR_LAYOUT_D3D_CONSTANT));
        if (stored == field->type)
            continue;
        fields = fields ? fields : arena_copy(module->arena, type->fields, sizeof *fields * type->count);
        fields[i].type = stored;
    }
    if (!fields)
        return type;
    IrType *stored = ir_type_struct(module, type->name);
    ir_type_set_fields(module, stored, fields, type->count);
    return stored;
}

static const IrType *stored_type(Spreader *spreader, const IrType *type)
{
    IrModule *module = spreader->program->module;

    if (type->kind == IR_TYPE_ARRAY) {
        IrType pattern = *type;
        pattern.element = stored_type(spreader, type->element);
        return pattern.element == type->element ? type : ir_type_intern(module, &pattern);
    }
    if (type->kind != IR_TYPE_STRUCT)
        return type;
    const IrType *stored = map_get_pointer(&spreader->stored_types, type->id);
    if (!stored) {
        stored = stored_struct(spreader, type);
        map_put_pointer(module->arena, &spreader->stored_types, type->id, stored);
    }
    return stored;
}

static void retype(Spreader *spreader, IrRef place, const IrType *stored)
{
    IrModule *module = spreader->program->module;
    IrInst *inst = ir_inst(module, place);
    if (stored == inst->type->element)
        return;
    map_put_pointer(module->arena, &spreader->places, place, inst->type->element);
    inst->type = ir_type_place(module, stored);
}

static IrRef load_as(IrBuilder *b, IrRef place, const IrType *type)
{
    if (ir_type_of(b->module, place)->element == type)
        return ir_load(b, place);
    IrRef *members = ARENA_ARRAY(b->module->arena, IrRef, type->count);
    for (uint32_t i = 0; i < type->count; i++)
        members[i] = load_as(b, ir_access(b, place, i), ir_type_member(b->module, type, i));
    return ir_build(b, IR_CONSTRUCT, type, members, type->count);
}

static void follow_place(void *context, IrRef ref)
{
    Spreader *spreader = context;
    IrModule *module = spreader->program->module;
    IrRef place = ir_operand(module, ref, 0);
    const IrType *declared = map_get_pointer(&spreader->places, place);
    if (declared && ir_op(module, ref) == IR_ACCESS) {
        int64_t index = 0;
        ir_as_integer(module, ir_operand(module, ref, 1), &index);
        retype(spreader, ref, ir_type_member(module, ir_type_of(module, place)->element, (uint32_t)index));
    } else if (declared && ir_op(module, ref) == IR_LOAD) {
        IrBuilder b = {.module = module};
        ir_insert_before(&b, ref);
        ir_replace(module, ref, load_as(&b, place, declared));
    }
}

void thin_matrices_spread(ProgramLayout *program)
{
    IrModule *module = program->module;
    Spreader spreader = {.program = program};
    VEC_EACH (ref, &module->globals) {
        const IrInst *inst = ir_inst(module, *ref);
        if (inst->op == IR_GLOBAL && inst->global->rule == IR_LAYOUT_D3D_CONSTANT)
            retype(&spreader, *ref, stored_type(&spreader, inst->type->element));
    }
    if (!spreader.places.count)
        return;
    VEC_EACH (function, &module->functions)
        ir_walk(module, ir_inst(module, *function)->function->body, follow_place, &spreader);
}
