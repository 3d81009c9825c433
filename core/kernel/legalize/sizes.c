// Widens integers such as i24 and vectors such as <5 x float>. The added bits and lanes hold anything,
// so an operation that would see them cleans them first.

#include "core/kernel/legalize/legalize.h"

static LlType *widen_type(LlModule *module, LlType *type)
{
    LlType *scalar = ll_scalar(type);
    if (scalar->kind == LL_TYPE_INTEGER)
        scalar = ll_integer(module, legalize_integer_bits(scalar->bits));
    return type->kind == LL_TYPE_VECTOR ? ll_vector(module, scalar, legalize_lanes(module, ll_lanes(type)))
                                        : scalar;
}

static LlValue *widen_number(LlModule *module, LlValue *number, LlType *type)
{
    return ll_wide_number(module, type, number->bits, number->high_bits);
}

// The type that each instruction's operands had. It is noted before any changes.
static void note_operand_types(LlModule *module, Map *notes)
{
    VEC_EACH (function, &module->functions) {
        VEC_EACH (block, &(*function)->blocks) {
            for (LlValue *each = (*block)->first; each; each = each->next) {
                LlType **types = NULL;
                for (uint32_t i = 0; i < each->operand_count; i++) {
                    LlType *type = each->operands[i]->type;
                    if (widen_type(module, type) == type)
                        continue;
                    if (!types)
                        map_put_pointer(module->arena, notes, MAP_KEY(each),
                                        types = ARENA_ARRAY(module->arena, LlType *, each->operand_count));
                    types[i] = type;
                }
            }
        }
    }
}

static LlValue *extend(LlBuilder *b, LlValue *value, LlType *old, bool is_signed)
{
    uint32_t spare = ll_scalar(value->type)->bits - ll_scalar(old)->bits;
    if (!spare || (value->op == LL_NUMBER && !is_signed))
        return value;
    if (!is_signed && ll_scalar(old)->bits < 64)
        return ll_binary_number(b, LL_AND, value, ll_mask(ll_scalar(old)->bits));
    return ll_binary_number(b, is_signed ? LL_ASHR : LL_LSHR, ll_binary_number(b, LL_SHL, value, spare),
                            spare);
}

typedef enum Extension { ANY_BITS, ZEROS, SIGNS } Extension;

static Extension needed_extension(const LlValue *value, uint32_t index)
{
    switch (value->op) {
    case LL_UDIV:
    case LL_UREM:
    case LL_LSHR:
    case LL_ZEXT:
    case LL_UITOFP:
    case LL_INTTOPTR:
    case LL_SWITCH:
    case LL_ALLOCA:
    case LL_CALL:
    case LL_RET:
    case LL_SPIRV: return ZEROS;
    case LL_SDIV:
    case LL_SREM:
    case LL_SEXT:
    case LL_SITOFP:
    case LL_GETELEMENTPTR: return SIGNS;
    case LL_SHL:
    case LL_EXTRACTELEMENT: return index == 1 ? ZEROS : ANY_BITS;
    case LL_INSERTELEMENT: return index == 2 ? ZEROS : ANY_BITS;
    case LL_ASHR: return index == 1 ? ZEROS : SIGNS;
    case LL_ICMP: return value->detail >= LL_SGT ? SIGNS : ZEROS;
    default: return ANY_BITS;
    }
}

// The second vector's lanes start later than they did.
static void renumber_mask(LlModule *module, LlValue *shuffle, uint32_t old_lanes)
{
    LlValue *mask = shuffle->operands[2];
    uint32_t added = ll_lanes(shuffle->operands[0]->type) - old_lanes;
    shuffle->operands[2] = ll_new_value(module, LL_AGGREGATE, mask->type, ll_lanes(mask->type));
    for (uint32_t i = 0; i < ll_lanes(mask->type); i++) {
        LlValue *lane = ll_constant_member(module, mask, i);
        shuffle->operands[2]->operands[i] = lane->op == LL_NUMBER && lane->bits >= old_lanes
                                                ? ll_int32(module, (uint32_t)lane->bits + added)
                                                : lane;
    }
}

static LlValue *clean_operands(LlBuilder *b, LlValue *value, void *context)
{
    LlType **old = map_get_pointer(context, MAP_KEY(value));
    if (ll_class(value) == LL_CLASS_INTEGER && old)
        value->flags &= ~(uint32_t)(LL_NO_SIGNED_WRAP | LL_NO_UNSIGNED_WRAP);
    for (uint32_t i = 0; old && i < value->operand_count; i++) {
        Extension extension = old[i] ? needed_extension(value, i) : ANY_BITS;
        if (extension != ANY_BITS)
            value->operands[i] = extend(b, value->operands[i], old[i], extension == SIGNS);
    }
    if (old && old[0] && value->op == LL_SHUFFLEVECTOR)
        renumber_mask(b->module, value, ll_lanes(old[0]));
    if (old && value->op >= LL_UDIV && value->op <= LL_SREM)
        for (uint32_t lane = ll_lanes(old[1]); lane < ll_lanes(value->type); lane++)
            value->operands[1] =
                ll_inject(b, value->operands[1], ll_number(b->module, value->type->element, 1), lane);
    bool resizes = value->op == LL_TRUNC || value->op == LL_ZEXT || value->op == LL_SEXT;
    return resizes && value->operands[0]->type == value->type ? value->operands[0] : NULL;
}

void legalize_sizes(LlModule *module)
{
    bool needed = false;
    for (uint32_t i = 0; i < module->types.count; i++)
        needed |= widen_type(module, module->types.items[i]) != module->types.items[i];
    if (!needed)
        return;

    Map notes = {0};
    note_operand_types(module, &notes);
    retype_module(&(Retyping){.module = module, .map_type = widen_type, .map_number = widen_number});
    VEC_EACH (function, &module->functions)
        ll_rewrite(module, *function, clean_operands, &notes);
}
