// Functions and their instructions.

#include "core/kernel/to_spirv/emitter.h"

#include <string.h>

static SpvOp space_cast_opcode(Emitter *e, const LlValue *cast)
{
    uint32_t from = cast->operands[0]->type->space, to = cast->type->space;
    if (kernel_emit_type(e, cast->operands[0]->type) == kernel_emit_type(e, cast->type))
        return SpvOpCopyObject;
    if ((from != LL_GENERIC && to != LL_GENERIC) || from == LL_CONSTANT_SPACE || to == LL_CONSTANT_SPACE)
        ll_fail(e->module, CODE_KERNEL_INEXPRESSIBLE,
                "SPIR-V cannot cast a pointer from address space %u to %u", from, to);
    return to == LL_GENERIC ? SpvOpPtrCastToGeneric : SpvOpGenericCastToPtr;
}

SpvOp kernel_plain_opcode(Emitter *e, const LlValue *value)
{
    static const uint16_t logical[] = {SpvOpLogicalAnd, SpvOpLogicalOr, SpvOpLogicalNotEqual};
    switch (value->op) {
    case LL_AND:
    case LL_OR:
    case LL_XOR: return ll_is_bool(value->type) ? logical[value->op - LL_AND] : builtin_operations[value->op];
    case LL_ICMP:
        if (ll_is_bool(value->operands[0]->type))
            return value->detail == LL_EQ ? SpvOpLogicalEqual : SpvOpLogicalNotEqual;
        return builtin_comparisons[value->detail];
    case LL_FCMP: return builtin_comparisons[value->detail];
    case LL_GETELEMENTPTR:
        return value->flags & LL_IN_BOUNDS ? SpvOpInBoundsPtrAccessChain : SpvOpPtrAccessChain;
    case LL_ADDRSPACECAST: return space_cast_opcode(e, value);
    case LL_BITCAST:
        return kernel_emit_type(e, value->type) == kernel_emit_type(e, value->operands[0]->type)
                   ? SpvOpCopyObject
                   : SpvOpBitcast;
    case LL_BR: return value->operand_count == 1 ? SpvOpBranch : SpvOpBranchConditional;
    case LL_RET: return value->operand_count ? SpvOpReturnValue : SpvOpReturn;
    default: return value->op < LL_SPIRV ? builtin_operations[value->op] : SpvOpNop;
    }
}

static void add_word(Emitter *e, uint64_t word)
{
    VEC_PUSH(e->arena, &e->operands, (uint32_t)word);
}

static void add_ids(Emitter *e, LlValue *const *values, uint32_t count)
{
    for (uint32_t i = 0; i < count; i++)
        add_word(e, kernel_emit_value(e, values[i]));
}

static SpvOp add_access(Emitter *e, const LlValue *access)
{
    add_ids(e, access->operands + access->operand_count - 1, 1);
    add_ids(e, access->operands, access->operand_count - 1);
    uint32_t mask = (access->flags & LL_VOLATILE ? SpvMemoryAccessVolatileMask : 0) |
                    (access->alignment ? SpvMemoryAccessAlignedMask : 0) |
                    (ll_attached(access->attachments, "nontemporal") ? SpvMemoryAccessNontemporalMask : 0);
    if (mask)
        add_word(e, mask);
    if (access->alignment)
        add_word(e, 1U << (access->alignment - 1) % 32);
    return access->op == LL_LOAD ? SpvOpLoad : SpvOpStore;
}

static SpvOp add_switch(Emitter *e, const LlValue *value)
{
    add_ids(e, value->operands, 2);
    for (uint32_t i = 2; i < value->operand_count; i += 2) {
        add_word(e, value->operands[i]->bits);
        if (value->operands[i]->type->bits > 32)
            add_word(e, value->operands[i]->bits >> 32);
        add_ids(e, value->operands + i + 1, 1);
    }
    return SpvOpSwitch;
}

static SpvOp add_member_access(Emitter *e, const LlValue *value)
{
    LlValue **in = value->operands;
    bool inserts = value->op == LL_INSERTELEMENT || value->op == LL_INSERTVALUE;
    const LlValue *index = in[1 + inserts];
    if (in[0]->type->kind == LL_TYPE_VECTOR && in[0]->type->count == 1) {
        add_ids(e, in + inserts, 1);
        return SpvOpCopyObject;
    }
    if (index->op != LL_NUMBER || index->bits >= ll_member_count(in[0]->type)) {
        add_ids(e, in, value->operand_count);
        return inserts ? SpvOpVectorInsertDynamic : SpvOpVectorExtractDynamic;
    }
    add_ids(e, in + 1, inserts);
    add_ids(e, in, 1);
    for (uint32_t i = 1 + inserts; i < value->operand_count; i++)
        add_word(e, in[i]->bits);
    return inserts ? SpvOpCompositeInsert : SpvOpCompositeExtract;
}

static SpvOp add_shuffle(Emitter *e, const LlValue *shuffle)
{
    add_ids(e, shuffle->operands, 2);
    for (uint32_t i = 0; i < ll_lanes(shuffle->type); i++) {
        const LlValue *lane = ll_constant_member(e->module, shuffle->operands[2], i);
        add_word(e, lane->op == LL_NUMBER ? lane->bits : UINT32_MAX);
    }
    return SpvOpVectorShuffle;
}

// What the grammar leaves to the operands' types.
static void require_for_types(Emitter *e, const LlValue *value)
{
    SpvOp op = value->spirv;
    const char *name = spirv_value_name(SPIRV_KIND_Opcode, op);
    LlType *first = value->operand_count ? value->operands[0]->type : value->type;
    uint32_t bits = ll_is_pointer(first) && first->element ? first->element->bits : 0;
    if (op == SpvOpAtomicFAddEXT)
        kernel_require_capability(e,
                                  bits == 16   ? SpvCapabilityAtomicFloat16AddEXT
                                  : bits == 32 ? SpvCapabilityAtomicFloat32AddEXT
                                               : SpvCapabilityAtomicFloat64AddEXT,
                                  name);
    else if (op == SpvOpAtomicFMinEXT || op == SpvOpAtomicFMaxEXT)
        kernel_require_capability(e,
                                  bits == 16   ? SpvCapabilityAtomicFloat16MinMaxEXT
                                  : bits == 32 ? SpvCapabilityAtomicFloat32MinMaxEXT
                                               : SpvCapabilityAtomicFloat64MinMaxEXT,
                                  name);
    else if (op >= SpvOpAtomicLoad && op <= SpvOpAtomicXor && bits == 64)
        kernel_require_capability(e, SpvCapabilityInt64Atomics, name);
    else if (op == SpvOpDot && value->type->kind == LL_TYPE_BFLOAT)
        kernel_require_capability(e, SpvCapabilityBFloat16DotProductKHR, name);
    else if (op >= SpvOpSDot && op <= SpvOpSUDotAccSat && first->kind != LL_TYPE_VECTOR)
        kernel_require_capability(e, SpvCapabilityDotProductInput4x8BitPacked, name);
    else if (op >= SpvOpSDot && op <= SpvOpSUDotAccSat)
        kernel_require_capability(e,
                                  first->count == 4 && first->element->bits == 8
                                      ? SpvCapabilityDotProductInput4x8Bit
                                      : SpvCapabilityDotProductInputAll,
                                  name);
    else if (op == SpvOpExtInst && value->bits == OpenCLstd_printf && first->space != LL_CONSTANT_SPACE)
        kernel_require_extension(e, "SPV_EXT_relaxed_printf_string_address_space",
                                 "a format outside constant memory");
}

// Adds the operand at `*next` as the grammar wants it, and then the parameters that an enumerant has.
static void add_builtin_operand(Emitter *e, const LlValue *value, uint32_t *next, SpirvKind kind)
{
    const char *name = spirv_value_name(SPIRV_KIND_Opcode, value->spirv);
    if (*next == value->operand_count)
        ll_fail(e->module, CODE_KERNEL_INVALID, "the call that means %s has too few arguments", name);
    LlValue *operand = value->operands[(*next)++];
    SpirvCategory category = spirv_kind_category(kind);
    if (*next == 1 && (value->spirv == SpvOpAbortKHR || value->spirv == SpvOpCooperativeMatrixLengthKHR)) {
        add_word(e, kernel_emit_type(e, operand->type)); // these start with a type, and a value stands for it
        return;
    }
    if (category == SPIRV_CATEGORY_ID) {
        add_ids(e, &operand, 1);
        return;
    }
    if (operand->op != LL_NUMBER)
        ll_fail(e->module, CODE_KERNEL_INEXPRESSIBLE, "%s needs a constant for its %s", name,
                spirv_kind_name(kind));
    add_word(e, operand->bits);
    for (uint32_t left = (uint32_t)operand->bits, first = true;
         category >= SPIRV_CATEGORY_VALUE && (left || first); first = false) {
        uint32_t part = category == SPIRV_CATEGORY_MASK ? left & -left : left;
        const SpirvEntry *entry = spirv_find(kind, part);
        if (!entry)
            ll_fail(e->module, CODE_KERNEL_INVALID, "%u is no %s", part, spirv_kind_name(kind));
        kernel_require_entry(e, entry);
        for (uint32_t i = 0; i < entry->operand_count; i++)
            add_builtin_operand(e, value, next, spirv_entry_operands(entry)[i].kind);
        left -= part;
    }
}

static SpvOp add_builtin(Emitter *e, const LlValue *value)
{
    const SpirvEntry *entry = spirv_find(SPIRV_KIND_Opcode, value->spirv);
    if (spirv_entry_has_result(entry) != spirv_entry_has_type(entry))
        ll_fail(e->module, CODE_KERNEL_INVALID, "%s cannot be called", spirv_entry_name(entry));
    require_for_types(e, value);
    if (value->spirv == SpvOpExtInst) {
        entry = spirv_find(SPIRV_KIND_OpenClStd, (uint32_t)value->bits);
        add_word(e, e->opencl);
        add_word(e, value->bits);
    } else {
        kernel_require_entry(e, entry);
    }

    uint32_t next = 0;
    for (uint32_t i = 0; i < entry->operand_count; i++) {
        SpirvOperandSpec spec = spirv_entry_operands(entry)[i];
        if (spec.kind == SPIRV_KIND_IdResultType || spec.kind == SPIRV_KIND_IdResult)
            continue;
        if (spec.quantifier == SPIRV_ONE || next < value->operand_count)
            add_builtin_operand(e, value, &next, spec.kind);
        while (spec.quantifier == SPIRV_ANY && next < value->operand_count)
            add_builtin_operand(e, value, &next, spec.kind);
    }
    if (next < value->operand_count)
        ll_fail(e->module, CODE_KERNEL_INVALID, "the call that means %s has too many arguments",
                spirv_entry_name(entry));
    return value->spirv;
}

static SpvOp add_operands(Emitter *e, const LlValue *value)
{
    switch (value->op) {
    case LL_LOAD:
    case LL_STORE: return add_access(e, value);
    case LL_SWITCH: return add_switch(e, value);
    case LL_EXTRACTELEMENT:
    case LL_INSERTELEMENT:
    case LL_EXTRACTVALUE:
    case LL_INSERTVALUE: return add_member_access(e, value);
    case LL_SHUFFLEVECTOR: return add_shuffle(e, value);
    case LL_SPIRV: return add_builtin(e, value);
    case LL_CALL:
        add_ids(e, value->operands + value->operand_count - 1, 1);
        add_ids(e, value->operands, value->operand_count - 1);
        return SpvOpFunctionCall;
    case LL_SELECT:
        if (value->type->kind == LL_TYPE_STRUCT || value->type->kind == LL_TYPE_ARRAY)
            kernel_require_version(e, 0x14, "a select of aggregates");
        // fall through
    default: add_ids(e, value->operands, value->operand_count); return kernel_plain_opcode(e, value);
    }
}

// These only help an optimizer, so they are left out where they are not allowed.
static void decorate_wrapping(Emitter *e, const LlValue *value)
{
    const SpirvEntry *entry = spirv_find(SPIRV_KIND_Decoration, SpvDecorationNoSignedWrap);
    if (!kernel_is_available(e, entry))
        return;
    kernel_require_entry(e, entry);
    if (value->flags & LL_NO_SIGNED_WRAP)
        spirv_decorate(&e->b, value->id, SPIRV_WORDS(SpvDecorationNoSignedWrap));
    if (value->flags & LL_NO_UNSIGNED_WRAP)
        spirv_decorate(&e->b, value->id, SPIRV_WORDS(SpvDecorationNoUnsignedWrap));
}

static void decorate_result(Emitter *e, const LlValue *value)
{
    LlClass class = ll_class(value);
    if (class == LL_CLASS_INTEGER && value->flags & (LL_NO_SIGNED_WRAP | LL_NO_UNSIGNED_WRAP) &&
        !ll_is_bool(value->type))
        decorate_wrapping(e, value);
    // The first four of LLVM's flags are SPIR-V's, one place higher.
    uint32_t mode =
        (value->flags & LL_FAST_MATH) == LL_FAST_MATH ? SpvFPFastMathModeFastMask : value->flags >> 1 & 15;
    if (class == LL_CLASS_REAL && mode && !ll_attached(value->attachments, "spirv.Decorations"))
        spirv_decorate(&e->b, value->id, SPIRV_WORDS(SpvDecorationFPFastMathMode, mode));
    if ((class == LL_CLASS_CAST || value->op == LL_SPIRV) && value->detail)
        kernel_decorate(e, value->id, SPIRV_WORDS(SpvDecorationFPRoundingMode, value->detail - 1U));
    if (value->flags & LL_SATURATED)
        kernel_decorate(e, value->id, SPIRV_WORDS(SpvDecorationSaturatedConversion));
    if (value->attachments)
        kernel_emit_decorations(e, value->id, ll_attached(value->attachments, "spirv.Decorations"));
}

static void note_half(Emitter *e, LlType *type)
{
    if (ll_scalar(type)->kind == LL_TYPE_FLOAT && ll_scalar(type)->bits == 16)
        spirv_require_capability(&e->b, SpvCapabilityFloat16);
}

static bool has_result(const LlValue *value)
{
    if (value->op == LL_SPIRV)
        return spirv_entry_has_result(spirv_find(SPIRV_KIND_Opcode, value->spirv));
    return value->op == LL_CALL || value->type->kind != LL_TYPE_VOID;
}

static void emit_instruction(Emitter *e, LlValue *value)
{
    e->module->position = value->position;
    bool after_abort =
        value->previous && value->previous->op == LL_SPIRV && value->previous->spirv == SpvOpAbortKHR;
    if (value->op == LL_ALLOCA || after_abort || kernel_emit_specialized(e, value))
        return;
    e->operands.count = 0;
    bool gives = has_result(value);
    if (gives) {
        add_word(e, kernel_emit_type(e, value->type));
        add_word(e, 0);
    }
    SpvOp op = add_operands(e, value);
    if (op == SpvOpCopyObject && !value->id && value->op != LL_SPIRV) {
        value->id = VEC_LAST(&e->operands);
        return;
    }
    if (gives) {
        e->operands.items[1] = kernel_emit_value(e, value);
        decorate_result(e, value);
    }
    note_half(e, value->op == LL_STORE ? value->operands[0]->type : value->type);
    kernel_emit_line(e, value);
    spirv_statement(&e->b, op, e->operands.items, e->operands.count);
}

static SpirvId local_length(Emitter *e, const LlValue *local)
{
    LlValue *count = local->operand_count ? local->operands[0] : NULL;
    if (!count || (count->op == LL_NUMBER && count->bits <= 1))
        return 0;
    return kernel_emit_value(e, count);
}

// Variables must open the function. An array's first element is found after them all.
static void emit_locals(Emitter *e, LlGlobal *function)
{
    WordVec arrays = {0};
    VEC_EACH (block, &function->blocks) {
        for (LlValue *each = (*block)->first; each; each = each->next) {
            if (each->op != LL_ALLOCA)
                continue;
            e->module->position = each->position;
            if (each->type->space != LL_PRIVATE)
                ll_fail(e->module, CODE_KERNEL_INEXPRESSIBLE, "SPIR-V's locals are all in private memory");
            SpirvId length = local_length(e, each), type = kernel_emit_type(e, each->element);
            type = length ? spirv_type(&e->b, SpvOpTypeArray, SPIRV_WORDS(type, length)) : type;
            type = spirv_type_pointer(&e->b, SpvStorageClassFunction, type);
            SpirvId id = each->id =
                spirv_op(&e->b, SpvOpVariable, type, SPIRV_WORDS(SpvStorageClassFunction));
            if (each->name)
                spirv_name(&e->b, id, each->name);
            kernel_emit_decorations(e, id, ll_attached(each->attachments, "spirv.Decorations"));
            kernel_decorate_alignment(e, each, id);
            if (length)
                spirv_add(&e->b, &arrays,
                          SPIRV_WORDS(4U << 16 | SpvOpBitcast, kernel_emit_type(e, each->type),
                                      each->id = spirv_new_id(&e->b), id));
        }
    }
    spirv_add(&e->b, e->b.code, arrays.items, arrays.count);
}

static void decorate_parameter(Emitter *e, SpirvId id, uint32_t attributes)
{
    // LLVM's are listed in SPIR-V's order.
    for (uint32_t i = SpvFunctionParameterAttributeZext; i <= SpvFunctionParameterAttributeNoReadWrite; i++)
        if (attributes >> i & 1)
            kernel_decorate(e, id, SPIRV_WORDS(SpvDecorationFuncParamAttr, i));
}

static void emit_parameter(Emitter *e, const LlGlobal *function, uint32_t index)
{
    LlValue *argument = &function->arguments[index];
    const LlAttachment *metadata = function->value.attachments;
    SpirvId id = argument->id =
        spirv_op(&e->b, SpvOpFunctionParameter, kernel_emit_type(e, argument->type), NULL, 0);
    const char *name = ll_meta_string(ll_attached(metadata, "kernel_arg_name"), index);
    if (name || argument->name)
        spirv_name(&e->b, id, name ? name : argument->name);
    note_half(e, argument->type);
    kernel_emit_decorations(e, id,
                            ll_meta_operand(ll_attached(metadata, "spirv.ParameterDecorations"), index));
    if (handle_is(e->module, argument->type))
        return;

    const char *qualifiers = ll_meta_string(ll_attached(metadata, "kernel_arg_type_qual"), index);
    bool pointer = ll_is_pointer(argument->type);
    decorate_parameter(e, id,
                       argument->flags |
                           (pointer && qualifiers && strstr(qualifiers, "restrict") ? LL_HAS(NO_ALIAS) : 0));
    if (pointer && qualifiers && strstr(qualifiers, "volatile"))
        kernel_decorate(e, id, SPIRV_WORDS(SpvDecorationVolatile));
    if (pointer)
        kernel_decorate_alignment(e, argument, id);
}

void kernel_emit_function(Emitter *e, LlGlobal *function)
{
    e->module->position = function->value.position;
    e->b.code = &e->b.sections[function->blocks.count ? SPIRV_SECTION_FUNCTIONS : SPIRV_SECTION_DECLARATIONS];
    uint32_t control = function->attributes & LL_HAS(NO_INLINE)       ? SpvFunctionControlDontInlineMask
                       : function->attributes & LL_HAS(ALWAYS_INLINE) ? SpvFunctionControlInlineMask
                                                                      : 0;
    SpirvId result = kernel_emit_type(e, function->content->element),
            type = kernel_emit_type(e, function->content);
    spirv_statement(&e->b, SpvOpFunction, SPIRV_WORDS(result, function->value.id, control, type));
    kernel_emit_linkage(e, function, function->blocks.count);
    decorate_parameter(e, function->value.id,
                       function->result_attributes & (LL_HAS(ZERO_EXTEND) | LL_HAS(SIGN_EXTEND)));
    for (uint32_t i = 0; i < function->content->member_count; i++)
        emit_parameter(e, function, i);

    VEC_EACH (block, &function->blocks) {
        (*block)->value.id = spirv_new_id(&e->b);
        if ((*block)->value.name)
            spirv_name(&e->b, (*block)->value.id, (*block)->value.name);
        for (LlValue *each = (*block)->first; each; each = each->next)
            each->id = 0;
    }
    VEC_EACH (block, &function->blocks) {
        spirv_statement(&e->b, SpvOpLabel, &(*block)->value.id, 1);
        e->location = NULL;
        e->in_scope = false;
        if (block == function->blocks.items) {
            emit_locals(e, function);
            kernel_emit_routine(e, function);
        }
        for (LlValue *each = (*block)->first; each; each = each->next)
            emit_instruction(e, each);
    }
    spirv_statement(&e->b, SpvOpFunctionEnd, NULL, 0);
}
