// OpenCL C's image functions.

#include "core/kernel/builtins/lower.h"

#include "core/options/options.h"

#include <string.h>

static Handle image_argument(const BuiltinCall *call)
{
    Handle image;
    if (!handle_describe(call->module, builtin_argument(call, 0)->type, &image) || image.op != SpvOpTypeImage)
        builtin_reject(call);
    return image;
}

// Before SPIR-V 1.4, only the image's format says how an integer texel is extended.
static uint32_t texel_extension(const BuiltinCall *call)
{
    const char *name = call->symbol->name;
    size_t length = strlen(name);
    if (name[length - 1] != 'i' || call->module->compile->options->spirv_version < OPTIONS_SPIRV_VERSION(4))
        return 0;
    return name[length - 2] == 'u' ? SpvImageOperandsZeroExtendMask : SpvImageOperandsSignExtendMask;
}

// The bits of a sampler: normalized coordinates, three of addressing, and two of filtering.
static LlValue *constant_sampler(BuiltinCall *call, LlValue *value, LlType *type)
{
    LlModule *module = call->module;
    if (value->op == LL_LOAD && value->operands[0]->op == LL_VARIABLE &&
        ll_as_global(value->operands[0])->constant && ll_as_global(value->operands[0])->initializer)
        value = ll_as_global(value->operands[0])->initializer;
    if (value->op != LL_NUMBER)
        ll_fail(module, CODE_KERNEL_INEXPRESSIBLE, "a sampler's initializer must be a constant");
    uint32_t bits = (uint32_t)value->bits;
    return builtin_instruction(call->b, SpvOpConstantSampler, type,
                               LL_LIST(ll_int32(module, bits >> 1 & 7), ll_int32(module, bits & 1),
                                       ll_int32(module, bits >> 5 & 1)));
}

// read_imageT(image, sampler, coordinate [, level | gradient x, gradient y])
static LlValue *lower_sample(BuiltinCall *call, Handle image)
{
    LlModule *module = call->module;
    LlValue **in = call->arguments;
    if (ll_is_integer(in[1]->type)) // as SPIR 1.2 had it
        in[1] = constant_sampler(call, in[1], handle_target_type(module, &(Handle){.op = SpvOpTypeSampler}));
    image.op = SpvOpTypeSampledImage;
    LlValue *sampled =
        builtin_instruction(call->b, SpvOpSampledImage, handle_target_type(module, &image), in, 2);

    bool gradients = call->count > 4;
    uint32_t mask = texel_extension(call) | (gradients ? SpvImageOperandsGradMask : SpvImageOperandsLodMask);
    LlValue *operands[] = {sampled, builtin_argument(call, 2), ll_int32(module, mask),
                           call->count > 3 ? in[3] : ll_null(module, ll_float(module, 32)),
                           gradients ? in[4] : NULL};
    LlType *texel = ll_vector(module, ll_scalar(call->type), 4);
    LlValue *value = ll_spirv(call->b, SpvOpImageSampleExplicitLod, texel, operands, 4 + gradients);
    return texel == call->type ? value : ll_extract(call->b, value, 0);
}

// read_imageT(image, coordinate [, sample])
static LlValue *lower_read(BuiltinCall *call)
{
    Handle image = image_argument(call);
    const LlType *second = call->symbol->parameters.count > 1 ? call->symbol->parameters.items[1].type : NULL;
    if (!ll_is_integer(builtin_argument(call, 1)->type) || (second && ll_is_pointer(second)))
        return lower_sample(call, image);
    bool sample = call->count > 2;
    uint32_t mask = texel_extension(call) | (sample ? SpvImageOperandsSampleMask : 0);
    LlValue *operands[] = {call->arguments[0], call->arguments[1], ll_int32(call->module, mask),
                           call->arguments[call->count - 1]};
    return ll_spirv(call->b, SpvOpImageRead, call->type, operands, 2U + (mask != 0) + sample);
}

// write_imageT(image, coordinate [, level], texel)
static LlValue *lower_write(BuiltinCall *call)
{
    image_argument(call);
    bool level = call->count > 3;
    uint32_t mask = texel_extension(call) | (level ? SpvImageOperandsLodMask : 0);
    LlValue *texel = builtin_argument(call, 2 + level);
    LlValue *operands[] = {call->arguments[0], call->arguments[1], texel, ll_int32(call->module, mask),
                           call->arguments[2]};
    return ll_spirv(call->b, SpvOpImageWrite, NULL, operands, 3U + (mask != 0) + level);
}

static LlValue *lower_size(BuiltinCall *call)
{
    LlBuilder *b = call->b;
    LlModule *module = call->module;
    Handle image = image_argument(call);
    uint32_t dimensions = handle_image_dimensions(&image),
             lanes = dimensions + (image.numbers[IMAGE_ARRAYED] != 0);
    LlType *word = ll_integer(module, 32), *type = lanes > 1 ? ll_vector(module, word, lanes) : word;
    bool has_levels = image.numbers[IMAGE_DIM] != SpvDimBuffer && !image.numbers[IMAGE_MULTISAMPLED];
    LlValue *sizes = ll_spirv(b, has_levels ? SpvOpImageQuerySizeLod : SpvOpImageQuerySize, type,
                              (LlValue *[]){call->arguments[0], ll_int32(module, 0)}, 1 + has_levels);

    char which = call->row->recipe[0];
    if (lanes == 1 || sizes->type == call->type)
        return ll_resize(b, sizes, call->type, false);
    if (which != 'a')
        return ll_resize(b, ll_extract(b, sizes, which == 'l' ? dimensions : (uint32_t)(which - '0')),
                         call->type, false);
    sizes = ll_shuffle(b, sizes, 0, ll_lanes(call->type));
    return dimensions == 3 ? ll_inject(b, sizes, ll_int32(module, 0), 3) : sizes;
}

LlValue *builtin_lower_image(BuiltinCall *call)
{
    if (call->row->form == FORM_SAMPLER)
        return constant_sampler(call, builtin_argument(call, 0), call->type);
    if (!call->count || !handle_is(call->module, call->arguments[0]->type))
        return NULL; // the user's own function, with a name that starts alike
    return call->row->form == FORM_READ_IMAGE    ? lower_read(call)
           : call->row->form == FORM_WRITE_IMAGE ? lower_write(call)
                                                 : lower_size(call);
}
