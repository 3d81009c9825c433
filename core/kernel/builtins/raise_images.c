// SPIR-V's image instructions, as OpenCL C's functions.

#include "core/kernel/builtins/raise.h"

enum {
    EXTENSIONS = SpvImageOperandsSignExtendMask | SpvImageOperandsZeroExtendMask,
    // The operands that have values come first in the mask, and OpenCL's functions take these.
    KNOWN = SpvImageOperandsLodMask | SpvImageOperandsGradMask | SpvImageOperandsSampleMask | EXTENSIONS |
            SpvImageOperandsNontemporalMask,
    MOST_ARGUMENTS = 8,
};

static const char *texel_letters(LlType *texel, uint32_t mask)
{
    if (ll_is_real(texel))
        return ll_scalar(texel)->bits == 16 ? "h" : "f";
    return mask & SpvImageOperandsZeroExtendMask ? "ui" : "i";
}

static LlValue *raise_access(LlBuilder *b, const LlValue *instruction, const Handle *image)
{
    LlModule *module = b->module;
    LlValue **in = instruction->operands, *arguments[MOST_ARGUMENTS];
    bool writes = instruction->spirv == SpvOpImageWrite, sampled = in[0]->op == LL_SPIRV;
    uint32_t fixed = writes ? 3 : 2, count = 0;
    uint32_t mask = instruction->operand_count > fixed ? (uint32_t)in[fixed]->bits : 0;
    if (mask & ~(uint32_t)KNOWN || sampled != (instruction->spirv == SpvOpImageSampleExplicitLod) ||
        instruction->operand_count > fixed + 3)
        return NULL;

    arguments[count++] = sampled ? in[0]->operands[0] : in[0];
    if (sampled)
        arguments[count++] = in[0]->operands[1];
    arguments[count++] = in[1];
    for (uint32_t i = fixed + 1; i < instruction->operand_count; i++)
        if (!(mask & SpvImageOperandsLodMask) || in[i]->op != LL_NUMBER || in[i]->bits)
            arguments[count++] = in[i];
    if (writes)
        arguments[count++] = in[2];

    LlType *type = instruction->type;
    const char *name = arena_printf(module->arena, "%s_image%s", writes ? "write" : "read",
                                    texel_letters(writes ? in[2]->type : type, mask));
    const char *signature = !writes || !(mask & SpvImageOperandsZeroExtendMask) ? "."
                            : count == 3                                        ? "..u"
                                                                                : "...u";
    bool depth = !writes && image->numbers[IMAGE_DEPTH] == 1;
    LlType *returned = writes ? type : depth ? ll_scalar(type) : ll_vector(module, ll_scalar(type), 4);
    LlValue *value = builtin_call(b, (Spelling){name, signature, false, false}, returned, arguments, count);
    if (returned == type)
        return value;
    if (depth)
        return ll_inject(b, ll_null(module, type), value, 0);
    return type->kind == LL_TYPE_VECTOR ? ll_shuffle(b, value, 0, ll_lanes(type)) : ll_extract(b, value, 0);
}

static LlValue *raise_size(LlBuilder *b, const LlValue *instruction, const Handle *image)
{
    LlModule *module = b->module;
    LlValue **in = instruction->operands, *lanes[4];
    uint32_t dimensions = handle_image_dimensions(image), count = 0;
    LlType *word = ll_integer(module, 32), *scalar = ll_scalar(instruction->type);
    if (ll_lanes(instruction->type) != dimensions + (image->numbers[IMAGE_ARRAYED] != 0) ||
        in[0]->op == LL_SPIRV)
        return NULL;

    LlType *type = dimensions == 1 ? word : ll_vector(module, word, dimensions == 2 ? 2 : 4);
    LlValue *sizes = builtin_call(
        b, (Spelling){dimensions == 1 ? "get_image_width" : "get_image_dim", ".", false, true}, type, in, 1);
    LlValue *level = instruction->operand_count > 1 && (in[1]->op != LL_NUMBER || in[1]->bits)
                         ? ll_resize(b, in[1], word, false)
                         : NULL;
    for (; count < dimensions; count++) {
        LlValue *size = dimensions == 1 ? sizes : ll_extract(b, sizes, count);
        if (level) {
            size = ll_binary(b, LL_LSHR, size, level);
            size = ll_select(b, ll_is_nonzero(b, size), size, ll_int32(module, 1));
        }
        lanes[count] = ll_resize(b, size, scalar, false);
    }
    if (image->numbers[IMAGE_ARRAYED]) {
        LlValue *layers = builtin_call(b, (Spelling){"get_image_array_size", ".", false, true},
                                       builtin_size_type(module), in, 1);
        lanes[count++] = ll_resize(b, layers, scalar, false);
    }
    return count == 1 ? lanes[0] : ll_compose(b, instruction->type, lanes, count);
}

LlValue *builtin_raise_image(LlBuilder *b, const LlValue *instruction)
{
    Handle image;
    uint16_t op = instruction->spirv;
    if (!instruction->operand_count || !handle_describe(b->module, instruction->operands[0]->type, &image))
        return NULL;
    if (op == SpvOpImage && instruction->operands[0]->op == LL_SPIRV)
        return instruction->operands[0]->operands[0];
    if (op == SpvOpImageRead || op == SpvOpImageWrite || op == SpvOpImageSampleExplicitLod)
        return raise_access(b, instruction, &image);
    return op == SpvOpImageQuerySize || op == SpvOpImageQuerySizeLod ? raise_size(b, instruction, &image)
                                                                     : NULL;
}
