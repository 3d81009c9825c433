// The prelude declares each kind of resource as an empty struct with `[__handle(kind, numbers...)]`.
// This gives them their IR types.

#include "core/lower/context.h"

#include "core/spirv/grammar.h"

typedef struct Handle {
    const Annotation *annotation;
    const TypeList *arguments;
} Handle;

static const Annotation *struct_annotation(Lowering *l, const Type *type, const char *name)
{
    if (type->kind != TYPE_STRUCT || !type->decl->modifiers || !check_is_prelude(l->checker, type->decl))
        return NULL;
    return annotation_find(check_annotations(l->checker, (Ref){type->decl, type->arguments, 0}), name);
}

const Annotation *lower_handle_annotation(Lowering *l, const Type *type)
{
    return struct_annotation(l, type, "__handle");
}

IrLayoutRule lower_layout_rule(Lowering *l, const Type *marker)
{
    const Annotation *layout = struct_annotation(l, marker, "__layout");
    return layout ? (IrLayoutRule)layout->values[0].integer : IR_LAYOUT_DEFAULT;
}

static uint32_t number(Handle handle, uint32_t index)
{
    return (uint32_t)handle.annotation->values[index + 1].integer;
}

static uint32_t argument_count(Handle handle)
{
    return handle.arguments ? handle.arguments->count : 0;
}

static uint32_t value_argument(Lowering *l, Handle handle, uint32_t index)
{
    return lower_count(l, handle.arguments->items[index]);
}

static const IrType *element_argument(Lowering *l, Handle handle)
{
    return argument_count(handle) ? lower_type(l, handle.arguments->items[0])
                                  : ir_type_scalar(l->module, SCALAR_U32);
}

// dxc gives a storage image of `unorm` or `snorm` texels the format of plain floats; slangc, of bytes.
static uint32_t normalized_format(Lowering *l, const Type *texel)
{
    static const uint8_t formats[2][4] = {
        {SpvImageFormatR8, SpvImageFormatRg8, SpvImageFormatUnknown, SpvImageFormatRgba8},
        {SpvImageFormatR8Snorm, SpvImageFormatRg8Snorm, SpvImageFormatUnknown, SpvImageFormatRgba8Snorm},
    };
    if (!l->compile->dialect->is_slang || !lower_is_numeric(texel))
        return SpvImageFormatUnknown;
    Shape shape = lower_shape(l, texel);
    Flavor flavor = shape.element->flavor;
    if ((flavor != FLAVOR_UNORM && flavor != FLAVOR_SNORM) || shape.columns > 4)
        return SpvImageFormatUnknown;
    return formats[flavor == FLAVOR_SNORM][shape.columns - 1];
}

static IrType image_pattern(Lowering *l, Handle handle)
{
    IrType image = {.kind = IR_TYPE_IMAGE,
                    .element = element_argument(l, handle),
                    .dimension = (IrDimension)value_argument(l, handle, 1),
                    .arrayed = value_argument(l, handle, 2),
                    .multisampled = value_argument(l, handle, 3),
                    .access = (IrAccess)value_argument(l, handle, 4),
                    .combined = value_argument(l, handle, 5),
                    .comparison = value_argument(l, handle, 6),
                    .format = value_argument(l, handle, 7)};
    if (!image.format && image.access != IR_ACCESS_READ)
        image.format = normalized_format(l, handle.arguments->items[0]);
    return image;
}

static IrType buffer_pattern(Lowering *l, Handle handle)
{
    IrType buffer = {.kind = IR_TYPE_BUFFER,
                     .element = element_argument(l, handle),
                     .buffer = (IrBufferKind)number(handle, 0),
                     .access = (IrAccess)number(handle, 1)};
    if (argument_count(handle) > 0)
        buffer.order = lower_stated_order(handle.arguments->items[0]);
    if (argument_count(handle) > 1)
        buffer.rule = lower_layout_rule(l, handle.arguments->items[1]);
    return buffer;
}

static bool is_handle_of_kind(Lowering *l, const Type *type, const char *kind)
{
    const Annotation *handle = lower_handle_annotation(l, type);
    return handle && name_is(handle->values[0].text, kind);
}

static void add_opaque_operand(Lowering *l, IrRefs *operands, const Type *operand)
{
    if (operand->kind == TYPE_PACK) {
        for (uint32_t i = 0; i < operand->arguments->count; i++)
            add_opaque_operand(l, operands, operand->arguments->items[i]);
        return;
    }
    bool is_literal = is_handle_of_kind(l, operand, "literal");
    if (is_literal)
        operand = operand->arguments->items[0];
    if (is_handle_of_kind(l, operand, "integral_constant")) {
        const Type *const *parts = operand->arguments->items;
        VEC_PUSH(l->arena, operands,
                 is_literal ? ir_literal(l->module, (uint32_t)parts[1]->value)
                            : lower_type_value(l, parts[1], parts[0]));
    } else if (is_literal) {
        lower_fail(l, 0, CODE_BAD_INLINE_SPIRV, "vk::Literal takes a vk::integral_constant");
    } else {
        VEC_PUSH(l->arena, operands, ir_type_operand(l->module, lower_type(l, operand)));
    }
}

static IrType spirv_type_pattern(Lowering *l, Handle handle, uint32_t first_operand)
{
    IrRefs operands = {0};
    for (uint32_t i = first_operand; i < handle.arguments->count; i++)
        add_opaque_operand(l, &operands, handle.arguments->items[i]);
    return (IrType){.kind = IR_TYPE_OPAQUE,
                    .opcode = value_argument(l, handle, 0),
                    .operands = operands.items,
                    .operand_count = operands.count};
}

// Any generic arguments, an element type and then numbers, are the operands of the SPIR-V type.
static IrType opaque_pattern(Lowering *l, Handle handle)
{
    uint32_t count = handle.arguments ? handle.arguments->count : 0;
    IrRef *operands = ARENA_ARRAY(l->arena, IrRef, count);
    for (uint32_t i = 0; i < count; i++)
        operands[i] = i == 0 ? ir_type_operand(l->module, element_argument(l, handle))
                             : ir_uint(l->module, value_argument(l, handle, i));
    return (IrType){
        .kind = IR_TYPE_OPAQUE, .opcode = number(handle, 0), .operands = operands, .operand_count = count};
}

static IrType handle_pattern(Lowering *l, const Type *type, Handle handle)
{
    const Name *kind = handle.annotation->values[0].text;
    if (name_is(kind, "image"))
        return image_pattern(l, handle);
    if (name_is(kind, "buffer"))
        return buffer_pattern(l, handle);
    if (name_is(kind, "sampler"))
        return (IrType){.kind = IR_TYPE_SAMPLER, .comparison = number(handle, 0)};
    if (name_is(kind, "acceleration_structure"))
        return (IrType){.kind = IR_TYPE_ACCELERATION_STRUCTURE};
    if (name_is(kind, "ray_query"))
        return (IrType){.kind = IR_TYPE_RAY_QUERY};
    if (name_is(kind, "stream"))
        return (IrType){
            .kind = IR_TYPE_STREAM, .element = element_argument(l, handle), .count = number(handle, 0)};
    if (name_is(kind, "array"))
        return (IrType){.kind = IR_TYPE_ARRAY,
                        .element = element_argument(l, handle),
                        .count = value_argument(l, handle, 1),
                        .role = (IrRole)number(handle, 0)};
    if (name_is(kind, "opaque"))
        return opaque_pattern(l, handle);
    if (name_is(kind, "address"))
        return (IrType){.kind = IR_TYPE_ADDRESS, .element = element_argument(l, handle)};
    if (name_is(kind, "spirv_type"))
        return spirv_type_pattern(l, handle, 3);
    if (name_is(kind, "spirv_opaque_type"))
        return spirv_type_pattern(l, handle, 1);
    lower_fail(l, 0, CODE_BAD_INLINE_SPIRV, "'%s' can only be an operand of a SPIR-V type",
               type_text(l->checker, type));
}

const IrType *lower_handle_type(Lowering *l, const Type *type, const Annotation *annotation)
{
    Handle handle = {annotation, type->arguments};
    if (name_is(annotation->values[0].text, "same"))
        return element_argument(l, handle);
    if (name_is(annotation->values[0].text, "conditional"))
        return value_argument(l, handle, 1) ? element_argument(l, handle)
                                            : ir_type_struct(l->module, name_of(l->compile->names, "Empty"));
    IrType pattern = handle_pattern(l, type, handle);
    return ir_type_intern(l->module, &pattern);
}
