// Writes global variables and specialization constants, with their decorations.

#include "core/spirv/emitter.h"

enum { HOLDS_8_BITS = 1, HOLDS_16_BITS = 2 };

SpvStorageClass emit_storage_class(const Emitter *e, IrRef place)
{
    static const uint16_t classes[] = {
        [IR_SPACE_FUNCTION] = SpvStorageClassFunction,
        [IR_SPACE_PRIVATE] = SpvStorageClassPrivate,
        [IR_SPACE_WORKGROUP] = SpvStorageClassWorkgroup,
        [IR_SPACE_HANDLE] = SpvStorageClassUniformConstant,
        [IR_SPACE_UNIFORM] = SpvStorageClassUniform,
        [IR_SPACE_STORAGE] = SpvStorageClassStorageBuffer,
        [IR_SPACE_PUSH_CONSTANT] = SpvStorageClassPushConstant,
        [IR_SPACE_SHADER_RECORD] = SpvStorageClassShaderRecordBufferKHR,
        [IR_SPACE_INPUT] = SpvStorageClassInput,
        [IR_SPACE_OUTPUT] = SpvStorageClassOutput,
        [IR_SPACE_PHYSICAL] = SpvStorageClassPhysicalStorageBuffer,
        [IR_SPACE_TEXEL] = SpvStorageClassImage,
    };
    const IrInst *root = ir_inst(e->module, ir_place_root(e->module, place));
    if (root->op == IR_DEREFERENCE)
        return SpvStorageClassPhysicalStorageBuffer;
    if (root->op == IR_IMAGE_TEXEL)
        return SpvStorageClassImage;
    if (root->op != IR_GLOBAL)
        return SpvStorageClassFunction;
    if (root->global->space == IR_SPACE_OTHER)
        return (SpvStorageClass)root->global->storage_class;
    if (root->global->space == IR_SPACE_STORAGE && e->target.version < 0x13)
        return SpvStorageClassUniform;
    return classes[root->global->space];
}

static void add_parameter(Emitter *e, IrRef ref, bool is_id, WordVec *words)
{
    const IrInst *inst = ir_inst(e->module, ref);
    if (inst->op == IR_STRING)
        spirv_add_string(e->b, words, inst->name->text, inst->name->length);
    else if (inst->op == IR_LITERAL && is_id)
        VEC_PUSH(e->arena, words, spirv_constant_uint(e->b, (uint32_t)inst->bits));
    else if (inst->op == IR_LITERAL || (inst->op == IR_CONSTANT && !is_id))
        VEC_PUSH(e->arena, words, (uint32_t)inst->bits);
    else
        VEC_PUSH(e->arena, words, emit_value(e, ref));
}

SpirvKind emit_parameters(Emitter *e, SpirvKind kind, const IrDecoration *decoration, WordVec *words)
{
    const SpirvEntry *entry = spirv_find(kind, decoration->code);
    SpirvKind last = SPIRV_KIND_LiteralInteger;
    VEC_PUSH(e->arena, words, decoration->code);
    for (uint32_t i = 0; i < decoration->count; i++) {
        IrRef operand = ir_resolve(e->module, decoration->operands[i]);
        if (ir_op(e->module, operand) == IR_STRING)
            last = SPIRV_KIND_LiteralString;
        else if (entry && i < entry->operand_count)
            last = (SpirvKind)spirv_entry_operands(entry)[i].kind;
        else if (ir_op(e->module, operand) != IR_LITERAL && !entry)
            last = SPIRV_KIND_IdRef;
        add_parameter(e, operand, spirv_kind_category(last) == SPIRV_CATEGORY_ID, words);
    }
    return last;
}

static void decorate(Emitter *e, SpirvId target, const IrDecoration *decoration)
{
    // The Vulkan memory model says these of each access instead.
    if (e->target.vulkan_memory_model &&
        (decoration->code == SpvDecorationCoherent || decoration->code == SpvDecorationVolatile))
        return;
    WordVec words = {0};
    VEC_PUSH(e->arena, &words, target);
    SpirvKind last = emit_parameters(e, SPIRV_KIND_Decoration, decoration, &words);
    SpvOp op = last == SPIRV_KIND_LiteralString                 ? SpvOpDecorateString
               : spirv_kind_category(last) == SPIRV_CATEGORY_ID ? SpvOpDecorateId
                                                                : SpvOpDecorate;
    spirv_emit(e->b, SPIRV_SECTION_ANNOTATIONS, op, words.items, words.count);
}

bool emit_has_decoration(const IrGlobal *global, SpvDecoration decoration)
{
    for (uint32_t i = 0; i < global->decorations.count; i++)
        if (global->decorations.items[i].code == decoration)
            return true;
    return false;
}

static void decorate_if_set(Emitter *e, SpirvId target, SpvDecoration decoration, int32_t value)
{
    if (value != IR_UNSET)
        spirv_decorate(e->b, target, SPIRV_WORDS(decoration, (uint32_t)value));
}

static void decorate_variable(Emitter *e, SpirvId id, const IrGlobal *global, const IrType *content)
{
    static const uint8_t interpolations[] = {SpvDecorationFlat, SpvDecorationNoPerspective,
                                             SpvDecorationCentroid, SpvDecorationSample};
    decorate_if_set(e, id, SpvDecorationDescriptorSet, global->set);
    decorate_if_set(e, id, SpvDecorationBinding, global->binding);
    decorate_if_set(e, id, SpvDecorationLocation, global->location);
    decorate_if_set(e, id, SpvDecorationBuiltIn, global->builtin);
    for (uint32_t i = 0; i < COUNT_OF(interpolations); i++)
        if (global->interpolation >> i & 1)
            spirv_decorate(e->b, id, SPIRV_WORDS(interpolations[i]));
    for (uint32_t i = 0; i < global->decorations.count; i++)
        decorate(e, id, &global->decorations.items[i]);

    content = ir_type_without_arrays(content);
    if (content->kind == IR_TYPE_IMAGE && content->access == IR_ACCESS_WRITE &&
        !emit_has_decoration(global, SpvDecorationNonReadable))
        spirv_decorate(e->b, id, SPIRV_WORDS(SpvDecorationNonReadable));
}

static uint32_t narrow_widths(const IrType *type)
{
    type = ir_type_without_arrays(type);
    if (type->kind >= IR_TYPE_SCALAR && type->kind <= IR_TYPE_MATRIX)
        return scalar_bits(type->scalar) == 8    ? HOLDS_8_BITS
               : scalar_bits(type->scalar) == 16 ? HOLDS_16_BITS
                                                 : 0;
    uint32_t widths = 0;
    for (uint32_t i = 0; type->kind == IR_TYPE_STRUCT && i < type->count; i++)
        widths |= narrow_widths(type->fields[i].type);
    return widths;
}

static void require_narrow_storage(Emitter *e, IrSpace space, const IrType *content)
{
    static const uint16_t capabilities[IR_SPACE_OTHER + 1][2] = {
        [IR_SPACE_UNIFORM] = {SpvCapabilityUniformAndStorageBuffer8BitAccess,
                              SpvCapabilityUniformAndStorageBuffer16BitAccess},
        [IR_SPACE_STORAGE] = {SpvCapabilityStorageBuffer8BitAccess, SpvCapabilityStorageBuffer16BitAccess},
        [IR_SPACE_PUSH_CONSTANT] = {SpvCapabilityStoragePushConstant8, SpvCapabilityStoragePushConstant16},
        [IR_SPACE_INPUT] = {0, SpvCapabilityStorageInputOutput16},
        [IR_SPACE_OUTPUT] = {0, SpvCapabilityStorageInputOutput16},
    };
    uint32_t widths = capabilities[space][1] ? narrow_widths(content) : 0;
    for (uint32_t i = 0; i < 2; i++)
        if (widths >> i & 1 && capabilities[space][i])
            spirv_require_capability(e->b, capabilities[space][i]);
}

SpirvId emit_global(Emitter *e, IrRef ref)
{
    const IrInst *inst = ir_inst(e->module, ref);
    const IrGlobal *global = inst->global;
    const IrType *content = inst->type->element;
    if (emit_is_heap(e, ref))
        return emit_heap(e, ref);
    if (global->space == IR_SPACE_PARAMETER)
        report_internal(e->compile, e->loc, "the parameter '%s' has no place",
                        global->name ? global->name->text : "");
    SpvStorageClass storage = emit_storage_class(e, ref);
    SpirvId type = spirv_type_pointer(e->b, storage, emit_type(e, content));
    uint32_t words[] = {storage,
                        global->initializer ? emit_value(e, ir_resolve(e->module, global->initializer)) : 0};
    SpirvId id = spirv_global(e->b, SpvOpVariable, type, words, words[1] ? 2 : 1);
    e->values[ref].id = id;

    emit_name(e, id, global->name);
    decorate_variable(e, id, global, content);
    emit_required_by(e, global->annotations);
    emit_aliasing(e, id, content);
    if (inst->flags & IR_FLAG_RELAXED)
        spirv_decorate(e->b, id, SPIRV_WORDS(SpvDecorationRelaxedPrecision));
    require_narrow_storage(e, global->space, content);
    if (content->kind == IR_TYPE_ARRAY && !content->count && !content->count_value)
        spirv_require_capability(e->b, SpvCapabilityRuntimeDescriptorArray);
    emit_debug_global(e, ref);
    return id;
}

SpirvId emit_specialization(Emitter *e, IrRef constant)
{
    const IrInst *inst = ir_inst(e->module, constant);
    const IrInst *initial = ir_inst(e->module, ir_resolve(e->module, inst->global->initializer));
    if (initial->op != IR_CONSTANT)
        report_fatal(e->compile, inst->loc, CODE_SPIRV_OPERAND,
                     "a specialization constant needs a scalar constant as its default");
    Scalar scalar = inst->type->scalar;
    int64_t bits = (int64_t)initial->bits;
    if (scalar_is_signed(scalar))
        ir_as_integer(e->module, inst->global->initializer, &bits);
    uint32_t words[] = {(uint32_t)bits, (uint32_t)((uint64_t)bits >> 32)};
    SpirvId type = emit_type(e, inst->type), id;
    if (scalar == SCALAR_BOOL)
        id = spirv_global(e->b, bits ? SpvOpSpecConstantTrue : SpvOpSpecConstantFalse, type, NULL, 0);
    else
        id = spirv_global(e->b, SpvOpSpecConstant, type, words, scalar_bits(scalar) == 64 ? 2 : 1);
    emit_name(e, id, inst->global->name);
    decorate_if_set(e, id, SpvDecorationSpecId, inst->global->specialization_id);
    return id;
}
