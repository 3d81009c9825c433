// A mesh shader's invocations write parts of one array of structs, which the target holds as an array for
// each field. So no copy can stand in for it, and each access is redirected where it happens.

#include "core/layout/varyings.h"

static void gather_indices(IrModule *module, IrRef place, IrRefs *indices)
{
    if (ir_op(module, place) != IR_ACCESS)
        return;
    gather_indices(module, ir_operand(module, place, 0), indices);
    VEC_PUSH(module->arena, indices, ir_operand(module, place, 1));
}

// Reads if `value` is IR_NONE.
static IrRef transfer(IrBuilder *b, IrRef place, IrRef value)
{
    if (!value)
        return ir_load(b, place);
    ir_store(b, place, value);
    return IR_NONE;
}

static IrRef follow(IrBuilder *b, IrRef place, const IrRef *indices, uint32_t count)
{
    for (uint32_t i = 0; i < count; i++)
        place = ir_access_at(b, place, indices[i]);
    return place;
}

static IrRef transfer_part(IrBuilder *b, const Varying *varying, IrRef vertex, const IrRef *indices,
                           uint32_t count, IrRef value)
{
    IrModule *module = b->module;
    int64_t index = 0;
    if (!count) {
        if (!value)
            return varying_read(b, varying, vertex);
        varying_write(b, varying, vertex, value);
        return IR_NONE;
    }
    bool is_known = ir_as_integer(module, indices[0], &index);
    if (!varying->is_leaf && is_known && (uint64_t)index < varying->member_count)
        return transfer_part(b, varying->members[index], vertex, indices + 1, count - 1, value);
    if (varying->is_leaf && !varying->is_absent) {
        IrRef place = varying_place(b, varying, vertex);
        bool is_inverted = varying->inverts_y && (!is_known || index == 1);
        if (ir_type_of(module, place)->element == varying->type && !is_inverted)
            return transfer(b, follow(b, place, indices, count), value);
        if (is_inverted && is_known && value)
            return transfer(b, ir_access(b, place, 1), ir_unary(b, IR_NEGATE, value));
        if (varying->system && (varying->system->flags & SYSTEM_PACKED) &&
            varying_scalar_count(varying->type) == varying->type->count) {
            IrRef element =
                ir_binary(b, IR_ADD, ir_convert(b, indices[0], SCALAR_U32), ir_uint(module, varying->offset));
            return transfer(b, ir_access_at(b, place, element), value);
        }
    }
    IrRef copy = ir_local(b, varying->type, varying->name);
    ir_store(b, copy, varying_read(b, varying, vertex));
    IrRef result = transfer(b, follow(b, copy, indices, count), value);
    if (value)
        varying_write(b, varying, vertex, ir_load(b, copy));
    return result;
}

static void redirect(void *context, IrRef ref)
{
    ProgramLayout *program = context;
    IrModule *module = program->module;
    IrOp op = ir_op(module, ref);
    if (op != IR_LOAD && op != IR_STORE)
        return;
    IrRef place = ir_operand(module, ref, 0), value = ir_operand(module, ref, 1), result = IR_NONE;
    const ParameterSource *source = map_get_pointer(&program->sources, ir_place_root(module, place));
    if (!source || !source->mesh_output)
        return;

    IrBuilder builder = {.module = module}, *b = &builder;
    ir_insert_before(b, ref);
    IrRefs indices = {0};
    gather_indices(module, place, &indices);
    const IrType *type = ir_type_of(module, place)->element;
    if (indices.count)
        result = transfer_part(b, source->mesh_output, indices.items[0], indices.items + 1, indices.count - 1,
                               value);
    else if (!value)
        result = varying_read_all(b, source->mesh_output, type);
    for (uint32_t i = 0; !indices.count && value && i < type->count; i++)
        varying_write(b, source->mesh_output, ir_uint(module, i), ir_extract(b, value, i));
    if (result)
        ir_replace(module, ref, result);
    else
        ir_remove(module, ref);
}

void mesh_outputs_resolve(ProgramLayout *program, IrRef function)
{
    ir_walk(program->module, ir_inst(program->module, function)->function->body, redirect, program);
}
