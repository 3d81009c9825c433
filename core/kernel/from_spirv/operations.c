// Instructions that compute a value from others. In a constant, they build constant expressions.

#include "core/kernel/from_spirv/lifter.h"

static uint32_t fast_math_flags(Lifter *l)
{
    uint32_t mode = lift_decoration_word(l, l->at->result, SpvDecorationFPFastMathMode, 0);
    if (mode & SpvFPFastMathModeFastMask)
        return LL_FAST_MATH;
    return (mode & 15) << 1 | (mode & SpvFPFastMathModeAllowContractMask ? LL_CONTRACT : 0) |
           (mode & SpvFPFastMathModeAllowReassocMask ? LL_REASSOCIATE : 0);
}

static LlValue *lift_binary(Lifter *l, LlOp op)
{
    LlValue *left = lift_operand(l, 0), *right = lift_operand(l, 1);
    if (op >= LL_SHL && op <= LL_ASHR)
        right = ll_resize(&l->b, right, left->type, false);
    LlValue *value = ll_binary(&l->b, op, left, right);
    if (!l->slots[l->at->result].notes)
        return value;
    if (lift_decoration_word(l, l->at->result, SpvDecorationFPRoundingMode, SpvFPRoundingModeRTE) !=
        SpvFPRoundingModeRTE)
        lift_reject(l, "cannot have a rounding mode");
    if (op >= LL_FADD)
        value->flags |= fast_math_flags(l);
    else if (op <= LL_MUL || op == LL_SHL)
        value->flags |=
            (lift_decoration(l, l->at->result, SpvDecorationNoSignedWrap) ? LL_NO_SIGNED_WRAP : 0) |
            (lift_decoration(l, l->at->result, SpvDecorationNoUnsignedWrap) ? LL_NO_UNSIGNED_WRAP : 0);
    return value;
}

static LlValue *lift_comparison(Lifter *l, LlPredicate predicate)
{
    LlValue *left = lift_operand(l, 0), *right = lift_operand(l, 1);
    return ll_compare(&l->b, predicate, left,
                      ll_is_pointer(right->type) ? ll_cast(&l->b, LL_BITCAST, right, left->type) : right);
}

// Rounding and saturation need a builtin.
static LlValue *lift_conversion(Lifter *l, LlOp op, LlType *type)
{
    if (lift_decoration(l, l->at->result, SpvDecorationFPRoundingMode) ||
        lift_decoration(l, l->at->result, SpvDecorationSaturatedConversion))
        return NULL;
    LlValue *value = lift_operand(l, 0);
    if (op == LL_TRUNC || op == LL_SEXT)
        return ll_resize(&l->b, value, type, op == LL_SEXT);
    if (op == LL_FPTRUNC && value->type != type && ll_scalar(value->type)->bits == ll_scalar(type)->bits)
        value = ll_cast(&l->b, LL_FPEXT, value, ll_with_scalar(l->module, type, ll_float(l->module, 32)));
    if (op == LL_FPTRUNC && ll_scalar(value->type)->bits < ll_scalar(type)->bits)
        op = LL_FPEXT;
    return ll_cast(&l->b, op, value, type);
}

static LlValue *lift_bitcast(Lifter *l, LlType *type)
{
    LlBuilder *b = &l->b;
    LlValue *value = lift_operand(l, 0);
    LlType *size = builtin_size_type(l->module);
    if (ll_is_pointer(value->type) && ll_is_pointer(type))
        return ll_convert_pointer(b, value, type);
    if (ll_is_pointer(value->type))
        return type->kind == LL_TYPE_INTEGER
                   ? ll_cast(b, LL_PTRTOINT, value, type)
                   : ll_cast(b, LL_BITCAST, ll_cast(b, LL_PTRTOINT, value, size), type);
    if (ll_is_pointer(type))
        return ll_cast(b, LL_INTTOPTR,
                       value->type->kind == LL_TYPE_INTEGER ? value : ll_cast(b, LL_BITCAST, value, size),
                       type);
    return ll_cast(b, LL_BITCAST, value, type);
}

// The remainder, moved to the divisor's sign.
static LlValue *lift_modulo(Lifter *l, bool real)
{
    LlBuilder *b = &l->b;
    LlValue *dividend = lift_operand(l, 0), *divisor = lift_operand(l, 1),
            *zero = ll_null(l->module, divisor->type);
    LlValue *rest = ll_binary(b, real ? LL_FREM : LL_SREM, dividend, divisor);
    LlValue *rest_negative = ll_compare(b, real ? LL_OLT : LL_SLT, rest, zero);
    LlValue *signs_differ =
        ll_binary(b, LL_XOR, rest_negative, ll_compare(b, real ? LL_OLT : LL_SLT, divisor, zero));
    LlValue *moves = ll_binary(b, LL_AND, signs_differ, ll_compare(b, real ? LL_ONE : LL_NE, rest, zero));
    return ll_select(b, moves, ll_binary(b, real ? LL_FADD : LL_ADD, rest, divisor), rest);
}

static LlValue *lift_carry(Lifter *l, LlOp op, LlType *type)
{
    LlValue *left = lift_operand(l, 0), *result = ll_binary(&l->b, op, left, lift_operand(l, 1));
    LlValue *carry = ll_compare(&l->b, op == LL_ADD ? LL_ULT : LL_UGT, result, left);
    return ll_compose(&l->b, type, LL_LIST(result, ll_resize(&l->b, carry, result->type, false)));
}

static LlValue *lift_pointer_difference(Lifter *l, LlType *type)
{
    LlBuilder *b = &l->b;
    LlType *size = builtin_size_type(l->module);
    LlValue *pointer = lift_operand(l, 0), *left = ll_cast(b, LL_PTRTOINT, pointer, size);
    if (!ll_is_pointer(pointer->type))
        lift_reject(l, "needs pointers");
    LlValue *bytes = ll_binary(b, LL_SUB, left, ll_cast(b, LL_PTRTOINT, lift_operand(l, 1), size));
    return ll_resize(b, ll_binary_number(b, LL_SDIV, bytes, ll_size_of(l->module, pointer->type->element)),
                     type, true);
}

bool lift_is_address(SpvOp op)
{
    return (op >= SpvOpAccessChain && op <= SpvOpPtrAccessChain) || op == SpvOpInBoundsPtrAccessChain ||
           op == SpvOpUntypedAccessChainKHR || op == SpvOpUntypedInBoundsAccessChainKHR ||
           op == SpvOpUntypedPtrAccessChainKHR || op == SpvOpUntypedInBoundsPtrAccessChainKHR;
}

uint32_t lift_base_index(SpvOp op)
{
    return op >= SpvOpUntypedAccessChainKHR;
}

LlValue *lift_address(Lifter *l, LlBuilder *b, LlValue *base)
{
    SpvOp op = l->at->op;
    bool steps =
        op == SpvOpPtrAccessChain || op == SpvOpInBoundsPtrAccessChain || op >= SpvOpUntypedPtrAccessChainKHR;
    bool in_bounds = op == SpvOpInBoundsAccessChain || op == SpvOpInBoundsPtrAccessChain ||
                     op == SpvOpUntypedInBoundsAccessChainKHR || op == SpvOpUntypedInBoundsPtrAccessChainKHR;
    uint32_t first = lift_base_index(op) + 1, count = 0;
    if (!ll_is_pointer(base->type))
        lift_reject(l, "needs a pointer");
    LlType *element = first > 1 ? lift_type(l, lift_word(l, 0)) : base->type->element, *type = element;
    LlValue **operands = ARENA_ARRAY(l->arena, LlValue *, l->at->operand_count + 1);
    operands[count++] = ll_view(b, base, element);
    operands[count++] = steps ? lift_operand(l, first++) : ll_int32(l->module, 0);
    for (uint32_t i = first; i < l->at->operand_count; i++) {
        if (!type || handle_is(l->module, type))
            return NULL;
        LlValue *index = lift_operand(l, i);
        bool member = type->kind == LL_TYPE_STRUCT; // LLVM counts those in 32 bits
        operands[count++] = member ? ll_int32(l->module, (uint32_t)lift_number(l, lift_word(l, i))) : index;
        type = member ? ll_member_type(type, index->bits) : type->element;
    }
    LlValue *address = ll_address(b, element, operands, count);
    address->flags |= in_bounds ? LL_IN_BOUNDS : 0;
    return address;
}

static LlValue *lift_extract(Lifter *l)
{
    LlValue *value = lift_operand(l, 0);
    for (uint32_t i = 1; i < l->at->operand_count; i++) {
        if (handle_is(l->module, value->type))
            return NULL;
        value = ll_extract(&l->b, value, lift_word(l, i));
    }
    return value;
}

static LlValue *lift_insert(Lifter *l, LlValue *composite, uint32_t depth)
{
    if (depth == l->at->operand_count)
        return lift_operand(l, 0);
    uint32_t index = lift_word(l, depth);
    compile_enter(l->module->compile, 0);
    LlValue *member = lift_insert(
        l, depth + 1 < l->at->operand_count ? ll_extract(&l->b, composite, index) : NULL, depth + 1);
    compile_leave(l->module->compile);
    if (composite->op != LL_AGGREGATE || l->b.block || index >= composite->operand_count)
        return ll_inject(&l->b, composite, member, index);
    composite = ll_compose(&l->b, composite->type, composite->operands, composite->operand_count);
    composite->operands[index] = member;
    return composite;
}

static LlValue *lift_construct(Lifter *l, LlType *type)
{
    LlValueVec members = {0};
    for (uint32_t i = 0; i < l->at->operand_count; i++) {
        LlValue *part = lift_operand(l, i);
        bool splits = type->kind == LL_TYPE_VECTOR && part->type->kind == LL_TYPE_VECTOR;
        for (uint32_t lane = 0; lane < (splits ? ll_lanes(part->type) : 1); lane++)
            VEC_PUSH(l->arena, &members, splits ? ll_extract(&l->b, part, lane) : part);
    }
    return ll_compose(&l->b, type, members.items, members.count);
}

// LLVM shuffles two vectors of one length.
static LlValue *lift_shuffle(Lifter *l, LlType *type)
{
    LlModule *module = l->module;
    LlValue *in[3] = {lift_operand(l, 0), NULL, NULL};
    in[1] = lift_operand(l, 1);
    uint32_t first = ll_lanes(in[0]->type),
             longest = first > ll_lanes(in[1]->type) ? first : ll_lanes(in[1]->type);
    for (int i = 0; i < 2; i++)
        if (ll_lanes(in[i]->type) < longest)
            in[i] = ll_shuffle(&l->b, in[i], 0, longest);

    LlType *word = ll_integer(module, 32);
    in[2] = ll_new_value(module, LL_AGGREGATE, ll_vector(module, word, ll_lanes(type)), ll_lanes(type));
    for (uint32_t i = 0; i < ll_lanes(type); i++) {
        uint32_t lane = lift_word(l, i + 2);
        in[2]->operands[i] = lane == UINT32_MAX
                                 ? ll_undefined(module, word)
                                 : ll_int32(module, lane < first ? lane : lane - first + longest);
    }
    return ll_build(&l->b, LL_SHUFFLEVECTOR, type, in, 3);
}

// The two types have the same shape, and differ in their structs' identities.
static LlValue *copy_logically(Lifter *l, LlValue *value, LlType *type)
{
    if (value->type == type)
        return value;
    if (value->type->kind != type->kind || ll_member_count(type) != ll_member_count(value->type) ||
        !l->b.block)
        lift_reject(l, "needs types of the same shape");
    LlValue *place = ll_local(&l->b, value->type);
    ll_store(&l->b, value, place);
    return ll_load(&l->b, type, ll_view(&l->b, place, type));
}

static LlValue *lift_operands_as(Lifter *l, LlOp op, uint32_t count)
{
    LlValue *in[3];
    for (uint32_t i = 0; i < count; i++)
        in[i] = lift_operand(l, i);
    return ll_build(&l->b, op, NULL, in, count);
}

static LlValue *lift_from_tables(Lifter *l, LlType *type)
{
    for (int op = 0; op < LL_BITCAST; op++)
        if (builtin_operations[op] == l->at->op)
            return op < LL_TRUNC ? lift_binary(l, (LlOp)op) : lift_conversion(l, (LlOp)op, type);
    for (int predicate = 0; predicate <= LL_SLE; predicate++)
        if (builtin_comparisons[predicate] == l->at->op && l->at->op != SpvOpNop)
            return lift_comparison(l, (LlPredicate)predicate);
    return NULL;
}

LlValue *lift_operation(Lifter *l, LlType *type)
{
    LlBuilder *b = &l->b;
    SpvOp op = l->at->op;
    if (lift_is_address(op))
        return lift_address(l, b, lift_operand(l, lift_base_index(op)));
    bool moves =
        op == SpvOpSelect || op == SpvOpCopyObject || op == SpvOpCompositeExtract || op == SpvOpBitcast;
    if (!moves && !type->bits && handle_is(l->module, type))
        return NULL;

    switch (op) {
    case SpvOpBitcast: return lift_bitcast(l, type);
    case SpvOpPtrCastToGeneric:
    case SpvOpGenericCastToPtr:
    case SpvOpPtrCastToCrossWorkgroupINTEL:
    case SpvOpCrossWorkgroupCastToPtrINTEL: return ll_convert_pointer(b, lift_operand(l, 0), type);
    case SpvOpCopyObject:
    case SpvOpExpectKHR: return lift_operand(l, 0);
    case SpvOpCopyLogical: return copy_logically(l, lift_operand(l, 0), type);
    case SpvOpFreezeKHR: return lift_operands_as(l, LL_FREEZE, 1);
    case SpvOpFNegate: return lift_operands_as(l, LL_FNEG, 1);
    case SpvOpSNegate: return ll_binary(b, LL_SUB, ll_null(l->module, type), lift_operand(l, 0));
    case SpvOpNot:
    case SpvOpLogicalNot: return ll_binary_number(b, LL_XOR, lift_operand(l, 0), UINT64_MAX);
    case SpvOpLogicalAnd: return lift_binary(l, LL_AND);
    case SpvOpLogicalOr: return lift_binary(l, LL_OR);
    case SpvOpLogicalEqual:
    case SpvOpPtrEqual: return lift_comparison(l, LL_EQ);
    case SpvOpLogicalNotEqual:
    case SpvOpPtrNotEqual: return lift_comparison(l, LL_NE);
    case SpvOpLessOrGreater: return lift_comparison(l, LL_ONE);
    case SpvOpPtrDiff: return lift_pointer_difference(l, type);
    case SpvOpSMod:
    case SpvOpFMod: return lift_modulo(l, op == SpvOpFMod);
    case SpvOpIAddCarry:
    case SpvOpISubBorrow: return lift_carry(l, op == SpvOpIAddCarry ? LL_ADD : LL_SUB, type);
    case SpvOpVectorTimesScalar: {
        LlValue *vector = lift_operand(l, 0);
        return ll_binary(b, LL_FMUL, vector, ll_splat(b, lift_operand(l, 1), type));
    }
    case SpvOpSelect: return lift_operands_as(l, LL_SELECT, 3);
    case SpvOpVectorExtractDynamic: return lift_operands_as(l, LL_EXTRACTELEMENT, 2);
    case SpvOpVectorInsertDynamic: return lift_operands_as(l, LL_INSERTELEMENT, 3);
    case SpvOpCompositeExtract: return lift_extract(l);
    case SpvOpCompositeInsert: return lift_insert(l, lift_operand(l, 1), 2);
    case SpvOpCompositeConstruct: return lift_construct(l, type);
    case SpvOpVectorShuffle: return lift_shuffle(l, type);
    default: return lift_from_tables(l, type);
    }
}

typedef struct Gatherer {
    Lifter *l;
    const uint32_t *words;
    LlValueVec operands;
} Gatherer;

static void gather_operand(void *context, const SpirvOperand *operand)
{
    Gatherer *g = context;
    Lifter *l = g->l;
    const uint32_t *word = g->words + operand->index;
    if (word < l->at->operands)
        return;
    // A mask is visited once for each of its bits.
    if (g->operands.count > (uint32_t)(word - l->at->operands))
        return;
    LlValue *value = ll_int32(l->module, *word);
    if (spirv_kind_category(operand->kind) == SPIRV_CATEGORY_ID) {
        const Slot *slot = lift_slot(l, *word);
        bool is_pair =
            slot->value && slot->value->op == LL_SPIRV && slot->owner == l->b.function && !g->operands.count;
        bool is_type = l->at->op == SpvOpCooperativeMatrixLengthKHR;
        value = is_pair   ? slot->value
                : is_type ? ll_undefined(l->module, lift_type(l, *word))
                          : lift_value(l, *word);
    }
    VEC_PUSH(l->arena, &g->operands, value);
}

// The operands that OpenCL.std gives as literals are all last.
static void gather_extended(Gatherer *g)
{
    Lifter *l = g->l;
    const SpirvEntry *entry = spirv_find(SPIRV_KIND_OpenClStd, lift_word(l, 1));
    for (uint32_t i = 0; i + 2 < l->at->operand_count; i++) {
        bool literal = entry && i < entry->operand_count &&
                       spirv_kind_category(spirv_entry_operands(entry)[i].kind) != SPIRV_CATEGORY_ID;
        VEC_PUSH(l->arena, &g->operands,
                 literal ? ll_int32(l->module, lift_word(l, i + 2)) : lift_operand(l, i + 2));
    }
}

LlValue *lift_builtin(Lifter *l, LlType *type)
{
    const SpirvInstruction *at = l->at;
    Gatherer g = {l, l->spirv->words + at->offset / 4, {0}};
    if (at->op == SpvOpExtInst)
        gather_extended(&g);
    else
        spirv_visit_operands(g.words, false, gather_operand, &g);

    LlValue shape = {.op = LL_SPIRV,
                     .spirv = (uint16_t)at->op,
                     .type = type,
                     .bits = at->op == SpvOpExtInst ? lift_word(l, 1) : 0};
    shape.detail =
        (uint8_t)(lift_decoration_word(l, at->result, SpvDecorationFPRoundingMode, UINT32_MAX) + 1);
    shape.flags = lift_decoration(l, at->result, SpvDecorationSaturatedConversion) ? LL_SATURATED : 0;
    LlValue *instruction = ll_from_shape(l->module, &shape, g.operands.items, g.operands.count);
    if (at->op == SpvOpSampledImage && builtin_wants_opencl(l->module) &&
        instruction->operands[0]->op != LL_SPIRV)
        return instruction;
    bool takes_pair = at->op == SpvOpImage || at->op == SpvOpImageSampleExplicitLod;
    if (!takes_pair && g.operands.count && instruction->operands[0]->op == LL_SPIRV)
        lift_reject(l, "cannot take a sampled image");
    LlValue *value = builtin_raise(&l->b, instruction);
    if (value->op == LL_CALL && ll_is_real(value->type))
        value->flags |= fast_math_flags(l);
    return value;
}
