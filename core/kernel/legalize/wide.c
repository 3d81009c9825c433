// Integers of 128 bits become vectors of their two halves. The optimizer makes them for the closed
// forms of 64-bit loops, and for products' high halves.

#include "core/kernel/legalize/legalize.h"

#include "core/kernel/builtins/lower.h"

typedef struct Halves {
    LlValue *low, *high;
} Halves;

static bool is_wide(LlType *type)
{
    return ll_scalar(type)->bits == 128;
}

static LlType *pair_type(LlModule *module, LlType *type)
{
    return type->bits == 128 ? ll_vector(module, ll_integer(module, 64), 2) : type;
}

static LlValue *pair_number(LlModule *module, LlValue *number, LlType *type)
{
    LlValue *halves[] = {ll_number(module, type->element, number->bits),
                         ll_number(module, type->element, number->high_bits)};
    return ll_compose(&(LlBuilder){.module = module}, type, halves, 2);
}

static Halves split(LlBuilder *b, LlValue *value)
{
    LlValue *low = ll_extract(b, value, 0);
    return (Halves){low, ll_extract(b, value, 1)};
}

static LlValue *as_one(LlBuilder *b, LlValue *test)
{
    LlType *half = ll_integer(b->module, 64);
    return ll_select(b, test, ll_number(b->module, half, 1), ll_null(b->module, half));
}

static Halves add(LlBuilder *b, LlOp op, Halves x, Halves y)
{
    LlValue *low = ll_binary(b, op, x.low, y.low), *high = ll_binary(b, op, x.high, y.high);
    return (Halves){
        low, ll_binary(b, op, high, as_one(b, ll_compare(b, op == LL_ADD ? LL_ULT : LL_UGT, low, x.low)))};
}

static Halves multiply(LlBuilder *b, Halves x, Halves y)
{
    LlValue *high = builtin_extended(b, OpenCLstd_u_mul_hi, x.low->type, LL_LIST(x.low, y.low));
    high = ll_binary(b, LL_ADD, high, ll_binary(b, LL_MUL, x.low, y.high));
    high = ll_binary(b, LL_ADD, high, ll_binary(b, LL_MUL, x.high, y.low));
    return (Halves){ll_binary(b, LL_MUL, x.low, y.low), high};
}

// Bits leave the `source` half and enter the `target` half.
static Halves shift(LlBuilder *b, LlOp op, Halves x, LlValue *amount)
{
    bool left = op == LL_SHL;
    LlValue *source = left ? x.low : x.high, *target = left ? x.high : x.low;
    LlOp back = left ? LL_LSHR : LL_SHL;
    LlValue *within = ll_binary_number(b, LL_AND, amount, 63),
            *rest = ll_binary_number(b, LL_XOR, within, 63);
    LlValue *crossing = ll_binary(b, back, ll_binary_number(b, back, source, 1), rest);
    LlValue *filled = ll_binary(b, LL_OR, ll_binary(b, left ? LL_SHL : LL_LSHR, target, within), crossing);
    LlValue *moved = ll_binary(b, op, source, within);
    LlValue *emptied = op == LL_ASHR ? ll_binary_number(b, op, source, 63) : ll_null(b->module, source->type);

    LlValue *far = ll_is_nonzero(b, ll_binary_number(b, LL_AND, amount, 64));
    target = ll_select(b, far, moved, filled);
    source = ll_select(b, far, emptied, moved);
    return left ? (Halves){source, target} : (Halves){target, source};
}

static LlValue *compare(LlBuilder *b, LlPredicate predicate, Halves x, Halves y)
{
    LlValue *by_low =
        ll_compare(b, predicate >= LL_SGT ? predicate - (LL_SGT - LL_UGT) : predicate, x.low, y.low);
    LlValue *by_high = ll_compare(b, predicate, x.high, y.high);
    return ll_select(b, ll_compare(b, LL_EQ, x.high, y.high), by_low, by_high);
}

static Halves compute(LlBuilder *b, const LlValue *value)
{
    if (value->op == LL_ZEXT || value->op == LL_SEXT) {
        LlValue *low = ll_resize(b, value->operands[0], ll_integer(b->module, 64), value->op == LL_SEXT);
        return (Halves){low, value->op == LL_SEXT ? ll_binary_number(b, LL_ASHR, low, 63)
                                                  : ll_null(b->module, low->type)};
    }
    Halves x = split(b, value->operands[0]), y = split(b, value->operands[1]);
    if (value->op == LL_MUL)
        return multiply(b, x, y);
    return value->op >= LL_SHL ? shift(b, value->op, x, y.low) : add(b, value->op, x, y);
}

static LlValue *lower(LlBuilder *b, LlValue *value, void *context)
{
    if (!map_get(context, MAP_KEY(value)))
        return NULL;
    if (value->op == LL_SELECT) {
        value->operands[0] = ll_splat(b, value->operands[0], value->type);
        return NULL;
    }
    if (value->op == LL_TRUNC)
        return ll_resize(b, ll_extract(b, value->operands[0], 0), value->type, false);
    if (value->op == LL_ICMP) {
        Halves x = split(b, value->operands[0]);
        return compare(b, value->detail, x, split(b, value->operands[1]));
    }
    Halves result = compute(b, value);
    return ll_compose(b, value->type, LL_LIST(result.low, result.high));
}

// Whether the instruction must be rewritten. Those that only move a value work on the pair as it is.
static bool needs_work(LlModule *module, const LlValue *value)
{
    bool wide = is_wide(value->type), vector = value->type->kind == LL_TYPE_VECTOR;
    for (uint32_t i = 0; i < value->operand_count; i++)
        wide |= is_wide(value->operands[i]->type);
    LlOp op = value->op;
    if (!wide || (!vector && ((op >= LL_AND && op <= LL_XOR) || op == LL_PHI || op == LL_CALL ||
                              op == LL_RET || op == LL_EXTRACTVALUE || op == LL_INSERTVALUE)))
        return false;
    if (!vector && (op <= LL_MUL || (op >= LL_SHL && op <= LL_ASHR) || (op >= LL_TRUNC && op <= LL_SEXT) ||
                    op == LL_ICMP || op == LL_SELECT))
        return true;
    module->position = value->position;
    ll_fail(module, CODE_UNSUPPORTED, "%s on %sintegers of more than 64 bits is not supported",
            op < LL_SPIRV ? ll_ops[op].text : "a builtin", vector ? "vectors of " : "");
}

// A pair is aligned to 16 bytes, and the integer only to 8.
static void check_layout(LlModule *module, LlType *type)
{
    for (uint32_t i = 0;
         type->kind == LL_TYPE_STRUCT && type->name && !type->packed && i < type->member_count; i++)
        if (is_wide(type->members[i]) &&
            (ll_offset_of(module, type, i) % 16 || ll_size_of(module, type) % 16))
            ll_fail(module, CODE_UNSUPPORTED, "a 128-bit member of '%s' is not aligned to 16 bytes",
                    type->name);
}

void legalize_wide_integers(LlModule *module)
{
    bool needed = false;
    VEC_EACH (type, &module->types) {
        needed |= is_wide(*type);
        check_layout(module, *type);
    }
    if (!needed)
        return;

    Map work = {0};
    VEC_EACH (function, &module->functions)
        VEC_EACH (block, &(*function)->blocks)
            for (LlValue *each = (*block)->first; each; each = each->next)
                if (needs_work(module, each))
                    map_put(module->arena, &work, MAP_KEY(each), 1);
    retype_module(&(Retyping){.module = module, .map_type = pair_type, .map_number = pair_number});
    VEC_EACH (function, &module->functions)
        ll_rewrite(module, *function, lower, &work);
}
