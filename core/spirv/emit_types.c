// Writes types and constants.

#include "core/spirv/emitter.h"

enum { NO_FORWARD_POINTER = 1, DEPTH_UNKNOWN = 2, WITH_SAMPLER = 1, WITHOUT_SAMPLER = 2 };

void emit_name(Emitter *e, SpirvId target, const Name *name)
{
    if (name && name->length && !e->options->strip_names)
        spirv_name(e->b, target, name->text);
}

static SpirvId scalar_type(Emitter *e, Scalar scalar)
{
    static const uint8_t capabilities[SCALAR_COUNT] = {
        [SCALAR_I8] = SpvCapabilityInt8,     [SCALAR_U8] = SpvCapabilityInt8,
        [SCALAR_I16] = SpvCapabilityInt16,   [SCALAR_U16] = SpvCapabilityInt16,
        [SCALAR_I64] = SpvCapabilityInt64,   [SCALAR_U64] = SpvCapabilityInt64,
        [SCALAR_F16] = SpvCapabilityFloat16, [SCALAR_F64] = SpvCapabilityFloat64,
    };
    if (capabilities[scalar])
        spirv_require_capability(e->b, capabilities[scalar]);
    if (scalar == SCALAR_BOOL)
        return spirv_type(e->b, SpvOpTypeBool, NULL, 0);
    if (scalar_is_float(scalar))
        return spirv_type(e->b, SpvOpTypeFloat, SPIRV_WORDS(scalar_bits(scalar)));
    return spirv_type_int(e->b, scalar_bits(scalar), scalar_is_signed(scalar));
}

SpirvId emit_scalar_type(Emitter *e, Scalar scalar, uint32_t width)
{
    return emit_type(e, ir_type_vector(e->module, scalar, width));
}

static SpirvId array_type(Emitter *e, const IrType *type)
{
    uint32_t words[] = {emit_type(e, type->element), 0};
    if (type->count_value)
        words[1] = emit_value(e, type->count_value);
    else if (type->count)
        words[1] = spirv_constant_uint(e->b, type->count);
    SpvOp op = words[1] ? SpvOpTypeArray : SpvOpTypeRuntimeArray;
    const LaidType *facts = spirv_laid_facts(e->laid, type);
    if (!facts)
        return spirv_type(e->b, op, words, words[1] ? 2 : 1);
    SpirvId id = spirv_global(e->b, op, 0, words, words[1] ? 2 : 1);
    spirv_decorate(e->b, id, SPIRV_WORDS(SpvDecorationArrayStride, facts->stride));
    return id;
}

static void decorate_layout(Emitter *e, SpirvId id, const IrType *type, const LaidType *facts)
{
    if (facts->is_block) {
        bool is_old_storage = facts->space == IR_SPACE_STORAGE && e->target.version < 0x13;
        spirv_decorate(e->b, id, SPIRV_WORDS(is_old_storage ? SpvDecorationBufferBlock : SpvDecorationBlock));
    }
    for (uint32_t i = 0; i < type->count; i++) {
        const LaidMember *member = &facts->members[i];
        spirv_decorate_member(e->b, id, i, SPIRV_WORDS(SpvDecorationOffset, member->offset));
        if (member->matrix_stride) {
            SpvDecoration order = member->is_row_major ? SpvDecorationColMajor : SpvDecorationRowMajor;
            spirv_decorate_member(e->b, id, i, SPIRV_WORDS(SpvDecorationMatrixStride, member->matrix_stride));
            spirv_decorate_member(e->b, id, i, SPIRV_WORDS(order));
        }
        if (facts->space == IR_SPACE_INPUT || facts->space == IR_SPACE_OUTPUT)
            spirv_decorate_member(e->b, id, i, SPIRV_WORDS(SpvDecorationPerTaskNV));
        if (facts->is_read_only)
            spirv_decorate_member(e->b, id, i, SPIRV_WORDS(SpvDecorationNonWritable));
    }
}

static SpirvId struct_type(Emitter *e, const IrType *type)
{
    map_put(e->arena, &e->open_structs, type->id, NO_FORWARD_POINTER);
    SpirvId *members = ARENA_ARRAY(e->arena, SpirvId, type->count);
    for (uint32_t i = 0; i < type->count; i++)
        members[i] = emit_type(e, type->fields[i].type);
    // A member's pointer may have led back here through a struct that holds this one.
    if (map_get(&e->types, type->id))
        return (SpirvId)map_get(&e->types, type->id);
    SpirvId id = spirv_global(e->b, SpvOpTypeStruct, 0, members, type->count);
    SpirvId forward = (SpirvId)(map_get(&e->open_structs, type->id) >> 32);
    map_put(e->arena, &e->open_structs, type->id, 0);
    if (forward)
        spirv_define_pointer(e->b, forward, SpvStorageClassPhysicalStorageBuffer, id);

    const LaidType *facts = spirv_laid_facts(e->laid, type);
    emit_name(e, id, type->name);
    for (uint32_t i = 0; i < type->count; i++) {
        if (type->fields[i].name && !e->options->strip_names)
            spirv_member_name(e->b, id, i, type->fields[i].name->text);
        emit_stated_decorations(e, type->fields[i].annotations, SPIRV_WORDS(id, i), facts != NULL);
    }
    if (facts)
        decorate_layout(e, id, type, facts);
    return id;
}

static SpirvId address_type(Emitter *e, const IrType *type)
{
    spirv_require_capability(e->b, SpvCapabilityPhysicalStorageBufferAddresses);
    const IrType *pointee = spirv_lay_out_pointee(e->laid, type);
    uint64_t open = map_get(&e->open_structs, pointee->id);
    if (!open)
        return spirv_type_pointer(e->b, SpvStorageClassPhysicalStorageBuffer, emit_type(e, pointee));
    if (open == NO_FORWARD_POINTER) {
        open = (uint64_t)spirv_forward_pointer(e->b, SpvStorageClassPhysicalStorageBuffer) << 32;
        map_put(e->arena, &e->open_structs, pointee->id, open);
    }
    return (SpirvId)(open >> 32);
}

static void require_image_capabilities(Emitter *e, const IrType *image, bool is_storage)
{
    if (image->dimension == IR_DIM_1D)
        spirv_require_capability(e->b, is_storage ? SpvCapabilityImage1D : SpvCapabilitySampled1D);
    if (image->dimension == IR_DIM_BUFFER)
        spirv_require_capability(e->b, is_storage ? SpvCapabilityImageBuffer : SpvCapabilitySampledBuffer);
    if (image->dimension == IR_DIM_CUBE && image->arrayed)
        spirv_require_capability(e->b,
                                 is_storage ? SpvCapabilityImageCubeArray : SpvCapabilitySampledCubeArray);
    if (is_storage && image->multisampled)
        spirv_require_capability(e->b, SpvCapabilityStorageImageMultisample);
    if (is_storage && image->multisampled && image->arrayed)
        spirv_require_capability(e->b, SpvCapabilityImageMSArray);
    if (scalar_bits(spirv_sampled_scalar(image)) == 64)
        spirv_require_capability(e->b, SpvCapabilityInt64ImageEXT);
}

SpirvId emit_image_type(Emitter *e, const IrType *image)
{
    static const uint8_t dimensions[] = {
        [IR_DIM_1D] = SpvDim1D,     [IR_DIM_2D] = SpvDim2D,         [IR_DIM_3D] = SpvDim3D,
        [IR_DIM_CUBE] = SpvDimCube, [IR_DIM_BUFFER] = SpvDimBuffer, [IR_DIM_SUBPASS] = SpvDimSubpassData,
    };
    bool is_storage = image->access != IR_ACCESS_READ;
    require_image_capabilities(e, image, is_storage);
    uint32_t use = is_storage || image->dimension == IR_DIM_SUBPASS ? WITHOUT_SAMPLER : WITH_SAMPLER;
    return spirv_type(e->b, SpvOpTypeImage,
                      SPIRV_WORDS(emit_scalar_type(e, spirv_sampled_scalar(image), 1),
                                  dimensions[image->dimension], image->comparison ? 1 : DEPTH_UNKNOWN,
                                  image->arrayed, image->multisampled, use, image->format));
}

static SpirvId opaque_type(Emitter *e, const IrType *type)
{
    uint32_t *words = ARENA_ARRAY(e->arena, uint32_t, type->operand_count);
    for (uint32_t i = 0; i < type->operand_count; i++)
        words[i] = emit_value(e, type->operands[i]);
    return spirv_type(e->b, (SpvOp)type->opcode, words, type->operand_count);
}

static SpirvId make_type(Emitter *e, const IrType *type)
{
    switch (type->kind) {
    case IR_TYPE_VOID: return spirv_type(e->b, SpvOpTypeVoid, NULL, 0);
    case IR_TYPE_SCALAR: return scalar_type(e, type->scalar);
    case IR_TYPE_VECTOR:
        return spirv_type(e->b, SpvOpTypeVector,
                          SPIRV_WORDS(emit_scalar_type(e, type->scalar, 1), type->count));
    case IR_TYPE_MATRIX:
        if (!scalar_is_float(type->scalar))
            return array_type(e, type);
        return spirv_type(e->b, SpvOpTypeMatrix, SPIRV_WORDS(emit_type(e, type->element), type->count));
    case IR_TYPE_ARRAY: return array_type(e, type);
    case IR_TYPE_STRUCT: return struct_type(e, type);
    case IR_TYPE_PLACE: return spirv_type_pointer(e->b, SpvStorageClassFunction, emit_type(e, type->element));
    case IR_TYPE_ADDRESS: return address_type(e, type);
    case IR_TYPE_IMAGE:
        if (type->combined)
            return spirv_type(e->b, SpvOpTypeSampledImage, SPIRV_WORDS(emit_image_type(e, type)));
        return emit_image_type(e, type);
    case IR_TYPE_SAMPLER: return spirv_type(e->b, SpvOpTypeSampler, NULL, 0);
    case IR_TYPE_ACCELERATION_STRUCTURE: return spirv_type(e->b, SpvOpTypeAccelerationStructureKHR, NULL, 0);
    case IR_TYPE_RAY_QUERY: return spirv_type(e->b, SpvOpTypeRayQueryKHR, NULL, 0);
    case IR_TYPE_OPAQUE: return opaque_type(e, type);
    default:
        report_fatal(e->compile, e->loc, CODE_UNSUPPORTED,
                     "SPIR-V cannot hold a buffer or a stream as a value");
    }
}

SpirvId emit_type(Emitter *e, const IrType *type)
{
    SpirvId id = (SpirvId)map_get(&e->types, type->id);
    if (!id) {
        compile_enter(e->compile, e->loc);
        id = make_type(e, type);
        compile_leave(e->compile);
        emit_required_by(e, type->annotations);
        map_put(e->arena, &e->types, type->id, id);
    }
    return id;
}

static SpirvId scalar_constant(Emitter *e, Scalar scalar, uint64_t bits)
{
    SpirvId type = emit_scalar_type(e, scalar, 1);
    uint32_t width = scalar_bits(scalar);
    if (scalar == SCALAR_BOOL)
        return spirv_constant(e->b, bits ? SpvOpConstantTrue : SpvOpConstantFalse, type, NULL, 0);
    if (width < 32 && scalar_is_signed(scalar) && bits >> (width - 1))
        bits |= UINT64_MAX << width;
    return spirv_constant_bits(e->b, type, width, bits);
}

SpirvId emit_bits(Emitter *e, const IrType *numeric, uint64_t bits)
{
    SpirvId id = scalar_constant(e, numeric->scalar, bits);
    if (numeric->kind == IR_TYPE_SCALAR)
        return id;
    return spirv_constant(e->b, SpvOpConstantComposite, emit_type(e, numeric), (SpirvId[]){id, id, id, id},
                          numeric->count);
}

SpirvId emit_number(Emitter *e, const IrType *numeric, uint32_t zero_or_one)
{
    static const uint64_t float_ones[] = {0x3C00, 0x3F800000, 0x3FF0000000000000};
    uint64_t one = scalar_is_float(numeric->scalar) ? float_ones[numeric->scalar - SCALAR_F16] : 1;
    return emit_bits(e, numeric, one * zero_or_one);
}

static SpirvId composite_constant(Emitter *e, IrRef ref)
{
    const IrInst *inst = ir_inst(e->module, ref);
    SpvOp op = ir_is_constant(e->module, ref) ? SpvOpConstantComposite : SpvOpSpecConstantComposite;
    SpirvId type = emit_type(e, inst->type);
    return spirv_constant(e->b, op, type, emit_operands(e, ref, 0), inst->count);
}

SpirvId emit_constant(Emitter *e, IrRef constant)
{
    const IrInst *inst = ir_inst(e->module, constant);
    switch (inst->op) {
    case IR_CONSTANT: return scalar_constant(e, inst->type->scalar, inst->bits);
    case IR_COMPOSITE: return composite_constant(e, constant);
    case IR_ZERO: return spirv_constant(e->b, SpvOpConstantNull, emit_type(e, inst->type), NULL, 0);
    case IR_UNDEFINED: return spirv_constant(e->b, SpvOpUndef, emit_type(e, inst->type), NULL, 0);
    case IR_STRING: return spirv_string(e->b, inst->name->text, inst->name->length);
    case IR_TYPE_OPERAND: return emit_type(e, inst->type);
    case IR_SPECIALIZATION: return emit_specialization(e, constant);
    case IR_SPECIALIZED: return emit_specialized(e, constant);
    default:
        report_internal(e->compile, e->loc, "'%s' is used before it is made", ir_op_name((IrOp)inst->op));
    }
}
