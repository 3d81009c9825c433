// Vulkan reads and writes texels as four components of 32 or 64 bits, knows an image's format from its
// type, and has pointers to texels only for atomics.

#include "core/spirv/legalize.h"

Scalar spirv_sampled_scalar(const IrType *image)
{
    const IrType *texel = image->element;
    while (texel && texel->kind > IR_TYPE_MATRIX)
        texel = texel->kind == IR_TYPE_STRUCT && texel->count ? texel->fields[0].type : texel->element;
    if (!texel || texel->kind == IR_TYPE_VOID || scalar_is_float(texel->scalar))
        return SCALAR_F32;
    if (scalar_bits(texel->scalar) == 64)
        return texel->scalar;
    return scalar_is_signed(texel->scalar) ? SCALAR_I32 : SCALAR_U32;
}

static const IrType *with_format(IrModule *m, const IrType *type, uint32_t format)
{
    IrType pattern = *type;
    if (type->kind == IR_TYPE_IMAGE)
        pattern.format = format;
    else if (type->kind == IR_TYPE_ARRAY || type->kind == IR_TYPE_PLACE)
        pattern.element = with_format(m, type->element, format);
    else
        return type;
    return ir_type_intern(m, &pattern);
}

static bool holds_images(const IrType *type)
{
    while (type->kind == IR_TYPE_ARRAY || type->kind == IR_TYPE_PLACE)
        type = type->element;
    return type->kind == IR_TYPE_IMAGE;
}

// Builds a value of any shape from a texel's components, starting at `*next`.
static IrRef from_texel(IrBuilder *b, IrRef texel, const IrType *type, uint8_t *next)
{
    if (type->kind <= IR_TYPE_VECTOR) {
        uint8_t components[4];
        uint32_t width = ir_type_width(type);
        for (uint32_t i = 0; i < width; i++)
            components[i] = (*next)++ % 4;
        return ir_convert(b, ir_swizzle(b, texel, components, width), type->scalar);
    }
    IrRef *members = ARENA_ARRAY(b->module->arena, IrRef, type->count);
    for (uint32_t i = 0; i < type->count; i++)
        members[i] = from_texel(b, texel, ir_type_member(b->module, type, i), next);
    return ir_build(b, IR_CONSTRUCT, type, members, type->count);
}

static void collect_components(IrBuilder *b, IrRef value, Scalar scalar, IrRef components[4], uint32_t *next)
{
    const IrType *type = ir_type_of(b->module, value);
    if (type->kind == IR_TYPE_SCALAR) {
        components[(*next)++] = ir_convert(b, value, scalar);
        return;
    }
    for (uint32_t i = 0; i < type->count && *next < 4; i++)
        collect_components(b, ir_extract(b, value, i), scalar, components, next);
}

static const IrType *image_type(IrModule *m, IrRef ref)
{
    return ir_type_of(m, ir_operand(m, ref, IMAGE_OPERAND));
}

static void widen_store(IrBuilder *b, IrRef ref)
{
    IrModule *m = b->module;
    Scalar scalar = spirv_sampled_scalar(image_type(m, ref));
    const IrType *texel = ir_type_vector(m, scalar, 4);
    IrRef value = ir_operand(m, ref, STORE_VALUE);
    if (ir_type_of(m, value) == texel)
        return;
    ir_insert_before(b, ref);
    IrRef zero = ir_zero(m, texel->element), components[] = {zero, zero, zero, zero};
    collect_components(b, value, scalar, components, &(uint32_t){0});
    ir_set_operand(m, ref, STORE_VALUE, ir_build(b, IR_CONSTRUCT, texel, components, 4));
}

static IrRef widen_read(IrBuilder *b, IrRef ref)
{
    IrModule *m = b->module;
    IrInst *inst = ir_inst(m, ref);
    bool is_comparison = inst->op == IR_IMAGE_SAMPLE && ir_operand(m, ref, SAMPLED_REFERENCE);
    const IrType *texel = ir_type_vector(m, spirv_sampled_scalar(image_type(m, ref)), is_comparison ? 1 : 4);
    if (inst->type == texel)
        return ref;
    ir_insert_before(b, ref);
    IrRef wide = ir_build(b, (IrOp)inst->op, texel, inst->operands, inst->count);
    IrRef value = from_texel(b, wide, inst->type, &(uint8_t){0});
    ir_replace(m, ref, value);
    return value;
}

// A fetch cannot take an offset that varies, but its coordinate can.
static void fold_load_offset(IrBuilder *b, IrRef ref)
{
    IrModule *m = b->module;
    IrRef offset = ir_operand(m, ref, LOAD_OFFSET), coordinate = ir_operand(m, ref, LOAD_COORDINATE);
    if (!offset || ir_is_constant(m, offset))
        return;
    ir_insert_before(b, ref);
    const IrType *type = ir_type_of(m, coordinate);
    offset = ir_convert(b, offset, type->scalar);
    if (ir_type_of(m, offset) != type)
        offset = IR_BUILD(b, IR_CONSTRUCT, type, offset, ir_zero(m, type->element));
    ir_set_operand(m, ref, LOAD_COORDINATE, ir_binary(b, IR_ADD, coordinate, offset));
    ir_set_operand(m, ref, LOAD_OFFSET, IR_NONE);
}

// Four offsets must be constant. Otherwise each takes a gather of its own, whose last component is the
// texel at the offset itself.
static bool split_gather(IrBuilder *b, IrRef ref)
{
    IrModule *m = b->module;
    IrRef offsets = ir_operand(m, ref, GATHER_OFFSET);
    if (!offsets || ir_type_of(m, offsets)->kind != IR_TYPE_ARRAY || ir_is_constant(m, offsets))
        return false;
    IrInst *inst = ir_inst(m, ref);
    IrRef components[4];
    for (uint32_t i = 0; i < 4; i++) {
        ir_insert_before(b, ref);
        ir_set_operand(m, ref, GATHER_OFFSET, ir_extract(b, offsets, i));
        IrRef gather = widen_read(b, ir_build(b, IR_IMAGE_GATHER, inst->type, inst->operands, inst->count));
        ir_insert_before(b, ref);
        components[i] = ir_extract(b, gather, 3);
    }
    ir_replace(m, ref, ir_build(b, IR_CONSTRUCT, inst->type, components, 4));
    return true;
}

static IrRef load_texel(IrBuilder *b, IrRef place)
{
    IrModule *m = b->module;
    if (ir_op(m, place) == IR_ACCESS)
        return ir_extract_at(b, load_texel(b, ir_operand(m, place, 0)), ir_operand(m, place, 1));
    const IrType *wide = ir_type_vector(m, spirv_sampled_scalar(image_type(m, place)), 4);
    IrRef texel =
        IR_BUILD(b, IR_IMAGE_LOAD, wide, ir_operand(m, place, IMAGE_OPERAND),
                 ir_operand(m, place, TEXEL_COORDINATE), IR_NONE, ir_operand(m, place, TEXEL_SAMPLE));
    return from_texel(b, texel, ir_type_of(m, place)->element, &(uint8_t){0});
}

static void store_texel(IrBuilder *b, IrRef place, IrRef value)
{
    IrModule *m = b->module;
    if (ir_op(m, place) == IR_ACCESS) {
        IrRef whole = ir_operand(m, place, 0), old = load_texel(b, whole);
        store_texel(b, whole,
                    IR_BUILD(b, IR_INSERT, ir_type_of(m, old), old, ir_operand(m, place, 1), value));
        return;
    }
    widen_store(b,
                IR_BUILD(b, IR_IMAGE_STORE, ir_type_void(m), ir_operand(m, place, IMAGE_OPERAND),
                         ir_operand(m, place, TEXEL_COORDINATE), value, ir_operand(m, place, TEXEL_SAMPLE)));
}

static void legalize_place_user(IrBuilder *b, IrRef ref)
{
    IrModule *m = b->module;
    IrInst *inst = ir_inst(m, ref);
    IrRef place = ir_operand(m, ref, 0), root = ir_place_root(m, place);
    if (ir_op(m, root) == IR_GLOBAL && inst->op != IR_STORE && holds_images(inst->type))
        inst->type = with_format(m, inst->type, ir_inst(m, root)->global->format);
    if (ir_op(m, root) != IR_IMAGE_TEXEL || inst->op == IR_ACCESS)
        return;
    ir_insert_before(b, ref);
    if (inst->op == IR_LOAD) {
        ir_replace(m, ref, load_texel(b, place));
    } else {
        store_texel(b, place, ir_operand(m, ref, 1));
        ir_remove(m, ref);
    }
}

// The read stores its status itself, so that goes to a local, and from there to wherever it belongs.
static void receive_status(IrBuilder *b, IrRef ref, uint32_t index)
{
    IrModule *m = b->module;
    IrRef place = ir_operand(m, ref, index);
    if (!place || ir_op(m, place) == IR_LOCAL)
        return;
    ir_insert_before(b, ref);
    IrRef local = ir_local(b, ir_type_of(m, place)->element, NULL);
    ir_set_operand(m, ref, index, local);
    ir_insert_after(b, ref);
    IrRef status = ir_load(b, local);
    if (ir_op(m, ir_place_root(m, place)) == IR_IMAGE_TEXEL)
        store_texel(b, place, status);
    else
        ir_store(b, place, status);
}

static void visit(void *context, IrRef ref)
{
    IrBuilder *b = context;
    switch (ir_op(b->module, ref)) {
    case IR_ACCESS:
    case IR_LOAD:
    case IR_STORE: legalize_place_user(b, ref); break;
    case IR_IMAGE_STORE: widen_store(b, ref); break;
    case IR_IMAGE_SAMPLE:
        receive_status(b, ref, SAMPLE_STATUS);
        widen_read(b, ref);
        break;
    case IR_IMAGE_LOAD:
        receive_status(b, ref, LOAD_STATUS);
        fold_load_offset(b, ref);
        widen_read(b, ref);
        break;
    case IR_IMAGE_GATHER:
        receive_status(b, ref, GATHER_STATUS);
        if (!split_gather(b, ref))
            widen_read(b, ref);
        break;
    default: break;
    }
}

void spirv_legalize_images(IrModule *module)
{
    bool any = false;
    VEC_EACH (ref, &module->globals) {
        IrInst *inst = ir_inst(module, *ref);
        if (holds_images(inst->type)) {
            inst->type = with_format(module, inst->type, inst->global->format);
            any = true;
        }
    }
    if (any)
        spirv_walk_functions(module, visit, &(IrBuilder){.module = module});
}
