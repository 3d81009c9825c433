// Moves values between the source's types and the stage variables that hold them.

#include "core/layout/varyings.h"

static void gather_scalars(IrBuilder *b, IrRef value, IrRefs *scalars)
{
    const IrType *type = ir_type_of(b->module, value);
    if (type->kind == IR_TYPE_SCALAR) {
        VEC_PUSH(b->module->arena, scalars, value);
        return;
    }
    for (uint32_t i = 0; i < type->count; i++)
        gather_scalars(b, ir_extract(b, value, i), scalars);
}

static IrRef assemble(IrBuilder *b, const IrType *type, const IrRefs *scalars, uint32_t *next)
{
    if (type->kind == IR_TYPE_SCALAR)
        return *next < scalars->count ? ir_convert(b, scalars->items[(*next)++], type->scalar)
                                      : ir_zero(b->module, type);
    IrRef *members = ARENA_ARRAY(b->module->arena, IrRef, type->count);
    for (uint32_t i = 0; i < type->count; i++)
        members[i] = assemble(b, ir_type_member(b->module, type, i), scalars, next);
    return ir_build(b, IR_CONSTRUCT, type, members, type->count);
}

IrRef varying_reshape(IrBuilder *b, IrRef value, const IrType *type)
{
    const IrType *from = ir_type_of(b->module, value);
    if (from == type)
        return value;
    if (from->kind == IR_TYPE_ADDRESS || type->kind == IR_TYPE_ADDRESS)
        return IR_BUILD(b, IR_BITCAST, type, value);
    if (from->kind == IR_TYPE_VECTOR && type->kind == IR_TYPE_VECTOR && from->count >= type->count)
        return ir_convert(b, ir_swizzle(b, value, (const uint8_t[]){0, 1, 2, 3}, type->count), type->scalar);
    IrRefs scalars = {0};
    uint32_t next = 0;
    gather_scalars(b, value, &scalars);
    return assemble(b, type, &scalars, &next);
}

IrRef varying_place(IrBuilder *b, const Varying *leaf, IrRef vertex)
{
    return leaf->rate.count ? ir_access_at(b, leaf->global, vertex) : leaf->global;
}

// Each of these is its own inverse, so it serves reads and writes.
static IrRef apply_conventions(IrBuilder *b, const Varying *leaf, IrRef value)
{
    if (leaf->inverts_y)
        return ir_insert(b, value, 1, ir_unary(b, IR_NEGATE, ir_extract(b, value, 1)));
    if (!leaf->inverts_w)
        return value;
    IrRef w = ir_extract(b, value, 3);
    return ir_insert(b, value, 3,
                     ir_binary(b, IR_DIVIDE, ir_number(b->module, ir_type_of(b->module, w), 1), w));
}

static IrRef read_leaf(IrBuilder *b, const Varying *leaf, IrRef vertex)
{
    if (leaf->is_absent)
        return ir_zero(b->module, leaf->type);
    IrRef place = varying_place(b, leaf, vertex);
    const IrType *stored = ir_type_of(b->module, place)->element;
    if (leaf->system && stored->kind == IR_TYPE_ARRAY) {
        IrRefs scalars = {0};
        uint32_t next = 0;
        for (uint32_t i = 0; i < varying_scalar_count(leaf->type) && leaf->offset + i < stored->count; i++)
            VEC_PUSH(b->module->arena, &scalars, ir_load(b, ir_access(b, place, leaf->offset + i)));
        return assemble(b, leaf->type, &scalars, &next);
    }
    IrRef value = apply_conventions(b, leaf, ir_load(b, place));
    if (leaf->base)
        value = ir_binary(b, IR_SUBTRACT, value, ir_load(b, leaf->base));
    return varying_reshape(b, value, leaf->type);
}

IrRef varying_read(IrBuilder *b, const Varying *varying, IrRef vertex)
{
    if (varying->is_leaf)
        return read_leaf(b, varying, vertex);
    if (varying->columns)
        return IR_BUILD(b, IR_TRANSPOSE, varying->type, varying_read(b, varying->columns, vertex));
    if (varying->vertices)
        return varying_read_all(b, varying->vertices, varying->type);
    IrRef *members = ARENA_ARRAY(b->module->arena, IrRef, varying->member_count);
    for (uint32_t i = 0; i < varying->member_count; i++)
        members[i] = varying_read(b, varying->members[i], vertex);
    return ir_build(b, IR_CONSTRUCT, varying->type, members, varying->member_count);
}

IrRef varying_read_all(IrBuilder *b, const Varying *varying, const IrType *array)
{
    IrRef *vertices = ARENA_ARRAY(b->module->arena, IrRef, array->count);
    for (uint32_t i = 0; i < array->count; i++)
        vertices[i] = varying_read(b, varying, ir_uint(b->module, i));
    return ir_build(b, IR_CONSTRUCT, array, vertices, array->count);
}

static void write_leaf(IrBuilder *b, const Varying *leaf, IrRef vertex, IrRef value)
{
    IrRef place = varying_place(b, leaf, vertex);
    const IrType *stored = ir_type_of(b->module, place)->element;
    if (!leaf->system || stored->kind != IR_TYPE_ARRAY) {
        ir_store(b, place, apply_conventions(b, leaf, varying_reshape(b, value, stored)));
        return;
    }
    IrRefs scalars = {0};
    gather_scalars(b, value, &scalars);
    for (uint32_t i = 0; i < scalars.count && leaf->offset + i < stored->count; i++)
        ir_store(b, ir_access(b, place, leaf->offset + i),
                 ir_convert(b, scalars.items[i], stored->element->scalar));
}

void varying_write(IrBuilder *b, const Varying *varying, IrRef vertex, IrRef value)
{
    if (varying->is_leaf && !varying->is_absent)
        write_leaf(b, varying, vertex, value);
    if (varying->columns)
        varying_write(b, varying->columns, vertex, IR_BUILD(b, IR_TRANSPOSE, varying->columns->type, value));
    for (uint32_t i = 0; i < varying->member_count; i++)
        varying_write(b, varying->members[i], vertex, ir_extract(b, value, i));
}
