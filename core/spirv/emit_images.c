// Writes the instructions that sample, read, write and query images.

#include "core/spirv/emitter.h"

// An image instruction's operands. The optional ones must be added in the order of their mask bits.
typedef struct ImageCall {
    Emitter *e;
    IrRef ref;
    const IrType *image;
    uint32_t words[12], count;
    uint32_t mask_index; // 0 until there is an optional operand
} ImageCall;

static IrRef given(const ImageCall *call, uint32_t index)
{
    return ir_operand(call->e->module, call->ref, index);
}

static void add(ImageCall *call, SpirvId id)
{
    call->words[call->count++] = id;
}

static void add_operand(ImageCall *call, uint32_t index)
{
    add(call, emit_operand(call->e, call->ref, index));
}

static void add_mask(ImageCall *call, uint32_t mask)
{
    if (!call->mask_index) {
        call->mask_index = call->count;
        add(call, 0);
    }
    call->words[call->mask_index] |= mask;
}

static void add_optional(ImageCall *call, SpvImageOperandsMask mask, uint32_t index)
{
    if (!given(call, index))
        return;
    add_mask(call, mask);
    add_operand(call, index);
}

static void add_offset(ImageCall *call, uint32_t index)
{
    IrRef offset = given(call, index);
    IrModule *m = call->e->module;
    if (!offset)
        return;
    if (ir_type_of(m, offset)->kind == IR_TYPE_ARRAY)
        add_optional(call, SpvImageOperandsConstOffsetsMask, index);
    else if (ir_op_traits(ir_op(m, offset)) & IR_TRAIT_MODULE)
        add_optional(call, SpvImageOperandsConstOffsetMask, index);
    else if (ir_op(m, call->ref) == IR_IMAGE_GATHER)
        add_optional(call, SpvImageOperandsOffsetMask, index);
    else
        report_fatal(call->e->compile, call->e->loc, CODE_SPIRV_OPERAND,
                     "the offset of a sample must be a constant");
}

// The place that the instruction's image was loaded from.
static IrRef image_place(const Emitter *e, IrRef ref)
{
    IrRef image = ir_operand(e->module, ref, IMAGE_OPERAND);
    return ir_op(e->module, image) == IR_LOAD ? ir_operand(e->module, image, 0) : IR_NONE;
}

static void add_coherence(ImageCall *call, SpvImageOperandsMask publish)
{
    IrRef place = image_place(call->e, call->ref);
    if (!place || !emit_is_coherent(call->e, place))
        return;
    add_mask(call, publish | SpvImageOperandsNonPrivateTexelMask);
    add(call, emit_device_scope(call->e));
}

static bool is_non_uniform(const ImageCall *call, uint32_t index)
{
    return given(call, index) && ir_inst(call->e->module, given(call, index))->flags & IR_FLAG_NON_UNIFORM;
}

static void add_image(ImageCall *call)
{
    Emitter *e = call->e;
    SpirvId image = emit_operand(e, call->ref, IMAGE_OPERAND);
    if (call->image->combined) {
        image = spirv_op(e->b, SpvOpImage, emit_image_type(e, call->image), &image, 1);
        if (is_non_uniform(call, IMAGE_OPERAND))
            emit_non_uniform(e, image);
    }
    add(call, image);
}

static void add_sampled_image(ImageCall *call)
{
    Emitter *e = call->e;
    if (given(call, SAMPLER_OPERAND)) {
        add_image(call);
        add_operand(call, SAMPLER_OPERAND);
        SpirvId type = spirv_type(e->b, SpvOpTypeSampledImage, SPIRV_WORDS(emit_image_type(e, call->image)));
        call->words[0] = spirv_op(e->b, SpvOpSampledImage, type, call->words, 2);
        call->count = 1;
        if (is_non_uniform(call, IMAGE_OPERAND) || is_non_uniform(call, SAMPLER_OPERAND))
            emit_non_uniform(e, call->words[0]);
    } else {
        add_operand(call, IMAGE_OPERAND);
    }
    add_operand(call, SAMPLED_COORDINATE);
}

static SpirvId finish(const ImageCall *call, SpvOp op)
{
    Emitter *e = call->e;
    return spirv_op(e->b, op, emit_type(e, ir_type_of(e->module, call->ref)), call->words, call->count);
}

// A read with a status takes its sparse form, which gives the status and the texel together.
static SpirvId finish_read(const ImageCall *call, SpvOp op, SpvOp sparse_op, uint32_t status_index)
{
    Emitter *e = call->e;
    if (!given(call, status_index))
        return finish(call, op);
    SpirvId texel = emit_type(e, ir_type_of(e->module, call->ref));
    SpirvId status = emit_type(e, ir_type_of(e->module, given(call, status_index))->element);
    SpirvId place = emit_operand(e, call->ref, status_index);
    SpirvId pair = spirv_op(e->b, sparse_op, spirv_type(e->b, SpvOpTypeStruct, SPIRV_WORDS(status, texel)),
                            call->words, call->count);
    spirv_statement(e->b, SpvOpStore,
                    SPIRV_WORDS(place, spirv_op(e->b, SpvOpCompositeExtract, status, SPIRV_WORDS(pair, 0))));
    return spirv_op(e->b, SpvOpCompositeExtract, texel, SPIRV_WORDS(pair, 1));
}

static SpirvId emit_sample(ImageCall *call)
{
    add_sampled_image(call);
    if (given(call, SAMPLED_REFERENCE))
        add_operand(call, SAMPLED_REFERENCE);
    add_optional(call, SpvImageOperandsBiasMask, SAMPLE_BIAS);
    add_optional(call, SpvImageOperandsLodMask, SAMPLE_LEVEL);
    add_optional(call, SpvImageOperandsGradMask, SAMPLE_DDX);
    add_optional(call, SpvImageOperandsGradMask, SAMPLE_DDY);
    add_offset(call, SAMPLE_OFFSET);
    add_optional(call, SpvImageOperandsMinLodMask, SAMPLE_LEAST_LEVEL);
    bool is_explicit = given(call, SAMPLE_LEVEL) || given(call, SAMPLE_DDX);
    if (!is_explicit)
        call->e->function_uses->derivative = call->ref;
    // The opcodes run: implicit, explicit, implicit with a reference, explicit with a reference.
    uint32_t variant = is_explicit + (given(call, SAMPLED_REFERENCE) ? 2U : 0U);
    return finish_read(call, SpvOpImageSampleImplicitLod + variant,
                       SpvOpImageSparseSampleImplicitLod + variant, SAMPLE_STATUS);
}

static SpirvId emit_gather(ImageCall *call)
{
    bool compares = given(call, SAMPLED_REFERENCE);
    add_sampled_image(call);
    if (compares || given(call, GATHER_COMPONENT))
        add_operand(call, compares ? SAMPLED_REFERENCE : GATHER_COMPONENT);
    else
        add(call, spirv_constant_uint(call->e->b, 0));
    add_offset(call, GATHER_OFFSET);
    return compares ? finish_read(call, SpvOpImageDrefGather, SpvOpImageSparseDrefGather, GATHER_STATUS)
                    : finish_read(call, SpvOpImageGather, SpvOpImageSparseGather, GATHER_STATUS);
}

static bool has_levels(const IrType *image)
{
    return image->access == IR_ACCESS_READ && image->dimension <= IR_DIM_CUBE && !image->multisampled;
}

static void add_level(ImageCall *call, uint32_t index)
{
    add(call,
        given(call, index) ? emit_operand(call->e, call->ref, index) : spirv_constant_uint(call->e->b, 0));
}

static SpirvId emit_read(ImageCall *call)
{
    Emitter *e = call->e;
    bool is_storage = call->image->access != IR_ACCESS_READ,
         is_subpass = call->image->dimension == IR_DIM_SUBPASS;
    add_image(call);
    if (is_subpass)
        add(call, emit_number(e, ir_type_vector(e->module, SCALAR_I32, 2), 0));
    else
        add_operand(call, LOAD_COORDINATE);
    if (has_levels(call->image)) {
        add_mask(call, SpvImageOperandsLodMask);
        add_level(call, LOAD_LEVEL);
    }
    add_offset(call, LOAD_OFFSET);
    if (call->image->multisampled) {
        add_mask(call, SpvImageOperandsSampleMask);
        add_level(call, LOAD_SAMPLE);
    }
    if (!is_storage && !is_subpass)
        return finish_read(call, SpvOpImageFetch, SpvOpImageSparseFetch, LOAD_STATUS);
    add_coherence(call, SpvImageOperandsMakeTexelVisibleMask);
    if (is_storage && call->image->format == SpvImageFormatUnknown)
        spirv_require_capability(e->b, SpvCapabilityStorageImageReadWithoutFormat);
    return finish_read(call, SpvOpImageRead, SpvOpImageSparseRead, LOAD_STATUS);
}

static void emit_write(ImageCall *call)
{
    add_image(call);
    add_operand(call, STORE_COORDINATE);
    add_operand(call, STORE_VALUE);
    if (call->image->multisampled) {
        add_mask(call, SpvImageOperandsSampleMask);
        add_level(call, STORE_SAMPLE);
    }
    add_coherence(call, SpvImageOperandsMakeTexelAvailableMask);
    if (call->image->format == SpvImageFormatUnknown)
        spirv_require_capability(call->e->b, SpvCapabilityStorageImageWriteWithoutFormat);
    spirv_statement(call->e->b, SpvOpImageWrite, call->words, call->count);
}

static SpirvId emit_query(ImageCall *call, IrOp op)
{
    if (op == IR_IMAGE_LOD) {
        call->e->function_uses->derivative = call->ref;
        add_sampled_image(call);
        return finish(call, SpvOpImageQueryLod);
    }
    add_image(call);
    if (op != IR_IMAGE_SIZE)
        return finish(call, op == IR_IMAGE_LEVELS ? SpvOpImageQueryLevels : SpvOpImageQuerySamples);
    if (!has_levels(call->image))
        return finish(call, SpvOpImageQuerySize);
    add_level(call, 1);
    return finish(call, SpvOpImageQuerySizeLod);
}

static ImageCall begin_call(Emitter *e, IrRef ref)
{
    return (ImageCall){
        .e = e, .ref = ref, .image = ir_type_of(e->module, ir_operand(e->module, ref, IMAGE_OPERAND))};
}

SpirvId emit_image_instruction(Emitter *e, IrRef ref)
{
    ImageCall call = begin_call(e, ref);
    switch (ir_op(e->module, ref)) {
    case IR_IMAGE_SAMPLE: return emit_sample(&call);
    case IR_IMAGE_GATHER: return emit_gather(&call);
    case IR_IMAGE_LOAD: return emit_read(&call);
    case IR_IMAGE_STORE: emit_write(&call); return 0;
    default: return emit_query(&call, ir_op(e->module, ref));
    }
}

SpirvId emit_texel_pointer(Emitter *e, IrRef texel)
{
    ImageCall call = begin_call(e, texel);
    if (!image_place(e, texel))
        report_fatal(e->compile, e->loc, CODE_SPIRV_OPERAND,
                     "an atomic operation needs an image that is a shader parameter");
    bool is_untyped = emit_is_heap_element(e, image_place(e, texel));
    if (is_untyped)
        add(&call, emit_type(e, call.image));
    add(&call, emit_value(e, image_place(e, texel)));
    add_operand(&call, TEXEL_COORDINATE);
    add_level(&call, TEXEL_SAMPLE);
    SpirvId type =
        spirv_type_pointer(e->b, SpvStorageClassImage, emit_type(e, ir_type_of(e->module, texel)->element));
    SpirvId id = spirv_op(e->b, is_untyped ? SpvOpUntypedImageTexelPointerEXT : SpvOpImageTexelPointer, type,
                          call.words, call.count);
    if (is_non_uniform(&call, IMAGE_OPERAND))
        emit_non_uniform(e, id);
    return id;
}
