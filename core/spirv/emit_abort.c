// Writes OpAbortKHR. Its message is a struct in scalar layout: the format as words, then the arguments.

#include "core/spirv/emitter.h"

static SpirvId format_words(Emitter *e, const Name *format, SpirvId *type, uint32_t *size)
{
    WordVec words = {0};
    spirv_add_string(e->b, &words, format->text, format->length);
    VEC_EACH (word, &words)
        *word = spirv_constant_uint(e->b, *word);
    SpirvId element = emit_scalar_type(e, SCALAR_U32, 1);
    *type =
        spirv_global(e->b, SpvOpTypeArray, 0, SPIRV_WORDS(element, spirv_constant_uint(e->b, words.count)));
    spirv_decorate(e->b, *type, SPIRV_WORDS(SpvDecorationArrayStride, sizeof(uint32_t)));
    *size = words.count * (uint32_t)sizeof(uint32_t);
    return spirv_constant(e->b, SpvOpConstantComposite, *type, words.items, words.count);
}

void emit_abort(Emitter *e, IrRef ref)
{
    uint32_t count = ir_inst(e->module, ref)->count, end;
    SpirvId *types = ARENA_ARRAY(e->arena, SpirvId, count), *members = ARENA_ARRAY(e->arena, SpirvId, count);
    uint32_t *offsets = ARENA_ARRAY(e->arena, uint32_t, count);
    const IrInst *format = ir_inst(e->module, ir_operand(e->module, ref, 0));
    if (format->op != IR_STRING)
        report_fatal(e->compile, e->loc, CODE_SPIRV_OPERAND, "the format of abort must be a string literal");
    members[0] = format_words(e, format->name, &types[0], &end);

    for (uint32_t i = 1; i < count; i++) {
        const IrType *type = ir_type_of(e->module, ir_operand(e->module, ref, i));
        if (type->kind > IR_TYPE_VECTOR)
            report_fatal(e->compile, e->loc, CODE_SPIRV_OPERAND, "abort takes only scalars and vectors");
        members[i] = emit_operand(e, ref, i);
        if (type->scalar == SCALAR_BOOL) {
            type = ir_type_with_scalar(e->module, type, SCALAR_U32);
            SpirvId zero = emit_number(e, type, 0), one = emit_number(e, type, 1);
            members[i] = spirv_op(e->b, SpvOpSelect, emit_type(e, type), SPIRV_WORDS(members[i], one, zero));
        }
        uint32_t size = scalar_bits(type->scalar) / 8;
        types[i] = emit_type(e, type);
        offsets[i] = (end + size - 1) / size * size;
        end = offsets[i] + size * ir_type_width(type);
    }
    SpirvId message = spirv_global(e->b, SpvOpTypeStruct, 0, types, count);
    for (uint32_t i = 0; i < count; i++)
        spirv_decorate_member(e->b, message, i, SPIRV_WORDS(SpvDecorationOffset, offsets[i]));
    SpirvId value = spirv_op(e->b, SpvOpCompositeConstruct, message, members, count);
    spirv_statement(e->b, SpvOpAbortKHR, SPIRV_WORDS(message, value));
    e->label = 0;
}
