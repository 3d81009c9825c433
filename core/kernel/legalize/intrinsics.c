// LLVM's intrinsics, as instructions of OpenCL.std or as plain arithmetic. The arithmetic may be of
// any width: later passes legalize it.

#include "core/kernel/legalize/legalize.h"

#include "core/kernel/builtins/lower.h"

#include <string.h>

typedef struct Intrinsic {
    LlBuilder *b;
    LlModule *module;
    LlValue *call;
    LlValue **in;
    LlType *type;
    uint32_t bits; // of the first operand's scalar
    uint32_t detail;
} Intrinsic;

static LlValue *number(const Intrinsic *x, uint64_t value)
{
    return ll_number(x->module, x->in[0]->type, value);
}

static LlValue *all_ones(LlBuilder *b, LlType *type)
{
    return ll_splat(b, ll_wide_number(b->module, ll_scalar(type), UINT64_MAX, UINT64_MAX), type);
}

// The lowest signed number, or with `highest` its complement.
static LlValue *signed_limit(LlBuilder *b, LlType *type, bool highest)
{
    uint32_t top = ll_scalar(type)->bits - 1;
    uint64_t low = top < 64 ? (uint64_t)1 << top : 0, high = top < 64 ? 0 : (uint64_t)1 << (top - 64);
    return ll_splat(
        b, ll_wide_number(b->module, ll_scalar(type), highest ? ~low : low, highest ? ~high : high), type);
}

static LlType *with_bits(const Intrinsic *x, uint32_t bits)
{
    return ll_with_scalar(x->module, x->in[0]->type, ll_integer(x->module, bits));
}

static LlValue *is_negative(LlBuilder *b, LlValue *value)
{
    return ll_compare(b, LL_SLT, value, ll_null(b->module, value->type));
}

static bool is_native(uint32_t bits)
{
    return bits >= 8 && bits <= 64 && bits == legalize_integer_bits(bits);
}

static LlValue *extended(const Intrinsic *x, uint32_t instruction, LlType *type, LlValue *const *operands,
                         uint32_t count)
{
    LlValue *value = builtin_extended(x->b, instruction, type, operands, count);
    value->flags |= x->call->flags & LL_FAST_MATH;
    return value;
}

static LlValue *math(const Intrinsic *x)
{
    uint32_t count = spirv_find(SPIRV_KIND_OpenClStd, x->detail)->operand_count;
    LlValue *operands[3];
    for (uint32_t i = 0; i < count; i++) {
        operands[i] = ll_splat(x->b, x->in[i], x->type);
        if (ll_is_integer(operands[i]->type))
            operands[i] = ll_resize(x->b, operands[i], with_bits(x, 32), true);
    }
    return extended(x, x->detail, x->type, operands, count);
}

static LlValue *round_to_integer(const Intrinsic *x)
{
    return ll_cast(x->b, LL_FPTOSI, extended(x, x->detail, x->in[0]->type, x->in, 1), x->type);
}

// modf, frexp and sincos return a pair, where OpenCL returns one part through a pointer.
static LlValue *math_pair(const Intrinsic *x)
{
    LlType *second = ll_member_type(x->type, 1);
    if (!second)
        return NULL;
    LlValue *place = ll_local(x->b, second);
    LlValue *first = extended(x, x->detail, x->in[0]->type, LL_LIST(x->in[0], place));
    return ll_compose(x->b, x->type, LL_LIST(first, ll_load(x->b, second, place)));
}

// minimum and maximum return a NaN if they are given one, and order the zeros by sign.
static LlValue *strict_extreme(const Intrinsic *x, uint32_t instruction, LlValue *left, LlValue *right)
{
    LlBuilder *b = x->b;
    LlType *type = left->type, *bits = ll_with_scalar(x->module, type, ll_integer(x->module, x->bits));
    LlValue *result = extended(x, instruction, type, LL_LIST(left, right));
    LlValue *left_bits = ll_cast(b, LL_BITCAST, left, bits),
            *right_bits = ll_cast(b, LL_BITCAST, right, bits);
    LlValue *merged = ll_binary(b, instruction == OpenCLstd_fmin ? LL_OR : LL_AND, left_bits, right_bits);
    merged = ll_cast(b, LL_BITCAST, merged, type);
    result = ll_select(b, ll_compare(b, LL_OEQ, left, right), merged, result);
    LlValue *sum = ll_binary(b, LL_FADD, left, right);
    return ll_select(b, ll_compare(b, LL_UNO, left, right), sum, result);
}

static LlValue *extreme(LlBuilder *b, LlPredicate predicate, LlValue *left, LlValue *right)
{
    return ll_select(b, ll_compare(b, predicate, left, right), left, right);
}

static LlValue *absolute(const Intrinsic *x)
{
    if (is_native(x->bits))
        return extended(x, OpenCLstd_s_abs, x->type, x->in, 1);
    LlValue *negated = ll_binary(x->b, LL_SUB, number(x, 0), x->in[0]);
    return ll_select(x->b, is_negative(x->b, x->in[0]), negated, x->in[0]);
}

static LlValue *three_way(const Intrinsic *x)
{
    LlValue *less = ll_resize(x->b, ll_compare(x->b, x->detail, x->in[0], x->in[1]), x->type, false);
    LlValue *greater = ll_resize(x->b, ll_compare(x->b, x->detail, x->in[1], x->in[0]), x->type, false);
    return ll_binary(x->b, LL_SUB, greater, less);
}

enum { SIGNED = 1 << 8, OPERATOR = 0xff };

static LlValue *product_overflows(const Intrinsic *x, LlValue *product)
{
    LlBuilder *b = x->b;
    bool is_signed = x->detail & SIGNED;
    if (is_native(x->bits)) {
        LlValue *high =
            extended(x, is_signed ? OpenCLstd_s_mul_hi : OpenCLstd_u_mul_hi, product->type, x->in, 2);
        return ll_compare(b, LL_NE, high,
                          is_signed ? ll_binary_number(b, LL_ASHR, product, x->bits - 1) : number(x, 0));
    }
    LlType *wide = with_bits(x, x->bits * 2);
    LlValue *left = ll_resize(b, x->in[0], wide, is_signed), *right = ll_resize(b, x->in[1], wide, is_signed);
    LlValue *exact = ll_binary(b, LL_MUL, left, right);
    return ll_compare(b, LL_NE, exact, ll_resize(b, product, wide, is_signed));
}

static LlValue *overflows(const Intrinsic *x, LlValue *result)
{
    LlBuilder *b = x->b;
    LlOp op = x->detail & OPERATOR;
    bool is_signed = x->detail & SIGNED;
    if (op == LL_MUL)
        return product_overflows(x, result);
    if (op == LL_SHL)
        return ll_compare(b, LL_NE, ll_binary(b, is_signed ? LL_ASHR : LL_LSHR, result, x->in[1]), x->in[0]);
    if (!is_signed)
        return ll_compare(b, op == LL_ADD ? LL_ULT : LL_UGT, result, x->in[0]);
    LlValue *moved_down = ll_compare(b, op == LL_ADD ? LL_SLT : LL_SGT, result, x->in[0]);
    return ll_binary(b, LL_XOR, moved_down, is_negative(b, x->in[1]));
}

static LlValue *with_overflow(const Intrinsic *x)
{
    LlValue *result = ll_binary(x->b, x->detail & OPERATOR, x->in[0], x->in[1]);
    return ll_compose(x->b, x->type, LL_LIST(result, overflows(x, result)));
}

static LlValue *saturate(const Intrinsic *x)
{
    LlBuilder *b = x->b;
    LlOp op = x->detail & OPERATOR;
    bool is_signed = x->detail & SIGNED;
    if (is_native(x->bits) && op != LL_SHL) {
        uint32_t add = is_signed ? OpenCLstd_s_add_sat : OpenCLstd_u_add_sat;
        return extended(x,
                        op == LL_ADD ? add
                        : is_signed  ? OpenCLstd_s_sub_sat
                                     : OpenCLstd_u_sub_sat,
                        x->type, x->in, 2);
    }
    LlValue *result = ll_binary(b, op, x->in[0], x->in[1]),
            *limit = op == LL_SUB ? number(x, 0) : all_ones(b, x->type);
    if (is_signed)
        limit = ll_select(b, is_negative(b, x->in[0]), signed_limit(b, x->type, false),
                          signed_limit(b, x->type, true));
    return ll_select(b, overflows(x, result), limit, result);
}

static LlValue *count_bits(const Intrinsic *x)
{
    LlBuilder *b = x->b;
    if (x->bits > 64)
        return NULL;
    uint32_t bits = legalize_integer_bits(x->bits < 8 ? 8 : x->bits);
    LlValue *value = ll_resize(b, x->in[0], with_bits(x, bits), false);
    if (bits != x->bits && x->detail == OpenCLstd_ctz)
        value = ll_binary_number(b, LL_OR, value, (uint64_t)1 << x->bits);
    value = extended(x, x->detail, value->type, &value, 1);
    if (bits != x->bits && x->detail == OpenCLstd_clz)
        value = ll_binary_number(b, LL_SUB, value, bits - x->bits);
    return ll_resize(b, value, x->type, false);
}

// Reverses groups of `detail` bits, by swapping neighbours of twice the size each time.
static LlValue *reverse(const Intrinsic *x)
{
    LlBuilder *b = x->b;
    if (x->bits > 64)
        return NULL;
    uint32_t bits = legalize_integer_bits(x->bits);
    if (x->detail == 1 && is_native(x->bits) &&
        kernel_allows_extension(x->module, "SPV_KHR_bit_instructions"))
        return ll_spirv(b, SpvOpBitReverse, x->type, x->in, 1);
    LlValue *value = ll_resize(b, x->in[0], with_bits(x, bits), false);
    for (uint32_t step = x->detail; step < bits; step *= 2) {
        uint64_t mask = UINT64_MAX / (((uint64_t)1 << step) + 1);
        LlValue *up = ll_binary_number(b, LL_SHL, ll_binary_number(b, LL_AND, value, mask), step);
        LlValue *down = ll_binary_number(b, LL_AND, ll_binary_number(b, LL_LSHR, value, step), mask);
        value = ll_binary(b, LL_OR, up, down);
    }
    if (bits != x->bits)
        value = ll_binary_number(b, LL_LSHR, value, bits - x->bits);
    return ll_resize(b, value, x->type, false);
}

// The far side is shifted in two steps, since a shift by the whole width is undefined.
static LlValue *funnel_shift(const Intrinsic *x)
{
    LlBuilder *b = x->b;
    bool left = x->detail == LL_SHL, power_of_two = (x->bits & (x->bits - 1)) == 0;
    LlValue *amount = ll_binary_number(b, power_of_two ? LL_AND : LL_UREM, x->in[2], x->bits - power_of_two);
    LlValue *rest = ll_binary(b, LL_SUB, number(x, x->bits - 1), amount);
    LlValue *near = ll_binary(b, x->detail, x->in[!left], amount);
    LlOp back = left ? LL_LSHR : LL_SHL;
    return ll_binary(b, LL_OR, near, ll_binary(b, back, ll_binary_number(b, back, x->in[left], 1), rest));
}

static LlValue *saturating_conversion(const Intrinsic *x)
{
    LlBuilder *b = x->b;
    uint32_t bits = ll_scalar(x->type)->bits;
    bool is_signed = x->detail == SpvOpConvertFToS;
    if (!ll_is_integer(x->type) || bits > 64)
        return NULL;
    LlType *native = with_bits(x, is_native(bits) ? bits : 64);
    LlValue *value = ll_spirv(b, x->detail, native, x->in, 1);
    value->flags |= LL_SATURATED;
    if (native != x->type) {
        uint64_t highest = ll_mask(bits - is_signed);
        value = extreme(b, is_signed ? LL_SLT : LL_ULT, value, ll_number(x->module, native, highest));
        value = is_signed ? extreme(b, LL_SGT, value, ll_number(x->module, native, ~highest)) : value;
    }
    return ll_resize(b, value, x->type, false);
}

// The mask's bits: two kinds of NaN, then from negative infinity up to positive infinity.
static LlValue *classify(const Intrinsic *x)
{
    LlBuilder *b = x->b;
    const LlType *real = ll_scalar(x->in[0]->type);
    uint32_t fraction = real->kind == LL_TYPE_BFLOAT ? 7 : x->bits == 16 ? 10 : x->bits == 32 ? 23 : 52;
    uint64_t sign = (uint64_t)1 << (x->bits - 1), normal = (uint64_t)1 << fraction, infinity = sign - normal;
    const uint64_t starts[] = {0, 1, normal, infinity, infinity + 1, infinity + normal / 2, sign};
    static const uint8_t classes[2][6] = {{6, 7, 8, 9, 0, 1}, {5, 4, 3, 2, 0, 1}};

    LlValue *bits = ll_cast(b, LL_BITCAST, x->in[0], with_bits(x, x->bits)),
            *result = ll_null(x->module, x->type);
    for (uint32_t i = 0; i < 12; i++) {
        if (!(x->in[1]->bits >> classes[i / 6][i % 6] & 1))
            continue;
        LlValue *offset = ll_binary_number(b, LL_SUB, bits, starts[i % 6] + sign * (i / 6));
        LlValue *size = ll_number(x->module, bits->type, starts[i % 6 + 1] - starts[i % 6]);
        result = ll_binary(b, LL_OR, result, ll_compare(b, LL_ULT, offset, size));
    }
    return result;
}

static LlValue *mask_pointer(const Intrinsic *x)
{
    LlValue *address = ll_cast(x->b, LL_PTRTOINT, x->in[0], x->in[1]->type);
    return ll_cast(x->b, LL_INTTOPTR, ll_binary(x->b, LL_AND, address, x->in[1]), x->type);
}

// llvm.experimental.constrained.NAME takes the plain operation's operands, then metadata strings.
static LlValue *constrained(const Intrinsic *x)
{

    uint32_t count = 0;
    while (x->in[count]->op != LL_METADATA && count + 1 < x->call->operand_count)
        count++;
    const char *mode =
        x->in[count]->op == LL_METADATA && x->in[count]->meta ? x->in[count]->meta->string : NULL;

    for (uint8_t i = LL_FALSE; x->detail == LL_FCMP && mode && i <= LL_TRUE; i++)
        if (strcmp(mode, ll_predicate_names[i]) == 0)
            return ll_compare(x->b, i, x->in[0], x->in[1]);
    bool fits = count == (x->detail < LL_TRUNC ? 2 : 1) && x->detail != LL_FCMP;
    return fits ? ll_build(x->b, x->detail, x->type, x->in, count) : NULL;
}

// Only conversions can be told how to round.
static void apply_rounding(LlModule *module, LlValue *result, const LlValue *call)
{
    static const char roundings[][17] = {"round.tonearest", "round.towardzero", "round.upward",
                                         "round.downward"};
    for (uint32_t operand = 0; operand < call->operand_count; operand++) {
        const LlMeta *meta =
            call->operands[operand]->op == LL_METADATA ? call->operands[operand]->meta : NULL;
        for (size_t i = 0; meta && meta->string && i < COUNT_OF(roundings); i++) {
            if (strcmp(meta->string, roundings[i]) != 0)
                continue;
            if (ll_class(result) == LL_CLASS_CAST)
                result->detail = (uint8_t)(i + 1);
            else if (i != SpvFPRoundingModeRTE)
                ll_fail(module, CODE_KERNEL_INEXPRESSIBLE,
                        "SPIR-V rounds arithmetic to nearest, not with '%s'", meta->string);
        }
    }
}

// clang-format off
typedef enum Rule {
    DROP, PASS, NUMBER, MATH, ROUND, PAIR, STRICT, EXTREME, ABSOLUTE, THREE_WAY, OVERFLOW, SATURATE, COUNT,
    REVERSE, FUNNEL, CONVERT, CLASSIFY, MASK, MEMORY, BINARY, CONSTRAINED, ABORT, STACK,
} Rule;

// The operands' classes: i an integer, f a float, p a pointer, and = the type of the first.
typedef struct Row {
    char name[32];
    char operands[5];
    uint8_t rule;
    uint16_t detail;
} Row;

#define SAME_NAME(name, operands) {#name, operands, MATH, OpenCLstd_##name}

static const Row rows[] = {
    {"lifetime", "", DROP, 0},   {"dbg", "", DROP, 0},        {"assume", "", DROP, 0},
    {"donothing", "", DROP, 0},  {"sideeffect", "", DROP, 0}, {"fake.use", "", DROP, 0},
    {"prefetch", "", DROP, 0},   {"invariant", "", DROP, 0},  {"var.annotation", "", DROP, 0},
    {"stacksave", "", STACK, SpvOpSaveMemoryINTEL}, {"stackrestore", "p", STACK, SpvOpRestoreMemoryINTEL},
    {"instrprof", "", DROP, 0},
    {"debugtrap", "", DROP, 0},  {"trap", "", ABORT, 0},      {"ubsantrap", "", ABORT, 0},
    {"experimental.noalias.scope.decl", "", DROP, 0},
    {"expect", "i", PASS, 0},    {"annotation", "i", PASS, 0}, {"ptr.annotation", "p", PASS, 0},
    {"launder.invariant.group", "p", PASS, 0}, {"strip.invariant.group", "p", PASS, 0},
    {"arithmetic.fence", "f", PASS, 1}, {"canonicalize", "f", PASS, 0},
    {"is.constant", "", NUMBER, 0}, {"objectsize", "pi", NUMBER, 1},
    {"memcpy", "ppii", MEMORY, 0}, {"memmove", "ppii", MEMORY, 0}, {"memset", "piii", MEMORY, 0},
    {"ptrmask", "pi", MASK, 0},

    {"fmuladd", "f==", MATH, OpenCLstd_mad}, {"powi", "fi", MATH, OpenCLstd_pown},
    {"maxnum", "f=", MATH, OpenCLstd_fmax}, {"maximumnum", "f=", MATH, OpenCLstd_fmax}, {"fmax", "f=", MATH, OpenCLstd_fmax},
    {"minnum", "f=", MATH, OpenCLstd_fmin}, {"minimumnum", "f=", MATH, OpenCLstd_fmin}, {"fmin", "f=", MATH, OpenCLstd_fmin},
    {"maximum", "f=", STRICT, OpenCLstd_fmax}, {"fmaximum", "f=", STRICT, OpenCLstd_fmax},
    {"minimum", "f=", STRICT, OpenCLstd_fmin}, {"fminimum", "f=", STRICT, OpenCLstd_fmin},
    {"nearbyint", "f", MATH, OpenCLstd_rint}, {"roundeven", "f", MATH, OpenCLstd_rint},
    SAME_NAME(acos, "f"), SAME_NAME(asin, "f"), SAME_NAME(atan, "f"), SAME_NAME(atan2, "f="), SAME_NAME(ceil, "f"),
    SAME_NAME(copysign, "f="), SAME_NAME(cos, "f"), SAME_NAME(cosh, "f"), SAME_NAME(exp, "f"), SAME_NAME(exp2, "f"),
    SAME_NAME(exp10, "f"), SAME_NAME(fabs, "f"), SAME_NAME(floor, "f"), SAME_NAME(fma, "f=="), SAME_NAME(ldexp, "fi"),
    SAME_NAME(log, "f"), SAME_NAME(log2, "f"), SAME_NAME(log10, "f"), SAME_NAME(pow, "f="), SAME_NAME(rint, "f"),
    SAME_NAME(round, "f"), SAME_NAME(sin, "f"), SAME_NAME(sinh, "f"), SAME_NAME(sqrt, "f"), SAME_NAME(tan, "f"),
    SAME_NAME(tanh, "f"), SAME_NAME(trunc, "f"),
    {"lround", "f", ROUND, OpenCLstd_round}, {"llround", "f", ROUND, OpenCLstd_round},
    {"lrint", "f", ROUND, OpenCLstd_rint},   {"llrint", "f", ROUND, OpenCLstd_rint},
    {"modf", "f", PAIR, OpenCLstd_modf}, {"frexp", "f", PAIR, OpenCLstd_frexp}, {"sincos", "f", PAIR, OpenCLstd_sincos},
    {"fptosi.sat", "f", CONVERT, SpvOpConvertFToS}, {"fptoui.sat", "f", CONVERT, SpvOpConvertFToU},
    {"is.fpclass", "fi", CLASSIFY, 0},

    {"smax", "i=", EXTREME, LL_SGT}, {"smin", "i=", EXTREME, LL_SLT}, {"umax", "i=", EXTREME, LL_UGT},
    {"umin", "i=", EXTREME, LL_ULT}, {"abs", "i", ABSOLUTE, 0},
    {"scmp", "i=", THREE_WAY, LL_SLT}, {"ucmp", "i=", THREE_WAY, LL_ULT},
    {"sadd.with.overflow", "i=", OVERFLOW, LL_ADD | SIGNED}, {"uadd.with.overflow", "i=", OVERFLOW, LL_ADD},
    {"ssub.with.overflow", "i=", OVERFLOW, LL_SUB | SIGNED}, {"usub.with.overflow", "i=", OVERFLOW, LL_SUB},
    {"smul.with.overflow", "i=", OVERFLOW, LL_MUL | SIGNED}, {"umul.with.overflow", "i=", OVERFLOW, LL_MUL},
    {"sadd.sat", "i=", SATURATE, LL_ADD | SIGNED}, {"uadd.sat", "i=", SATURATE, LL_ADD},
    {"ssub.sat", "i=", SATURATE, LL_SUB | SIGNED}, {"usub.sat", "i=", SATURATE, LL_SUB},
    {"sshl.sat", "i=", SATURATE, LL_SHL | SIGNED}, {"ushl.sat", "i=", SATURATE, LL_SHL},
    {"ctpop", "i", COUNT, OpenCLstd_popcount}, {"ctlz", "i", COUNT, OpenCLstd_clz}, {"cttz", "i", COUNT, OpenCLstd_ctz},
    {"bitreverse", "i", REVERSE, 1}, {"bswap", "i", REVERSE, 8},
    {"fshl", "i==", FUNNEL, LL_SHL}, {"fshr", "i==", FUNNEL, LL_LSHR},

    // Only after vector.reduce or experimental.constrained.
    {"add", "i=", BINARY, LL_ADD}, {"mul", "i=", BINARY, LL_MUL}, {"and", "i=", BINARY, LL_AND},
    {"or", "i=", BINARY, LL_OR},   {"xor", "i=", BINARY, LL_XOR},
    {"fadd", "f=", CONSTRAINED, LL_FADD}, {"fsub", "f=", CONSTRAINED, LL_FSUB}, {"fmul", "f=", CONSTRAINED, LL_FMUL},
    {"fdiv", "f=", CONSTRAINED, LL_FDIV}, {"frem", "f=", CONSTRAINED, LL_FREM}, {"fcmp", "f=", CONSTRAINED, LL_FCMP},
    {"fcmps", "f=", CONSTRAINED, LL_FCMP}, {"fpext", "f", CONSTRAINED, LL_FPEXT}, {"fptrunc", "f", CONSTRAINED, LL_FPTRUNC},
    {"fptosi", "f", CONSTRAINED, LL_FPTOSI}, {"fptoui", "f", CONSTRAINED, LL_FPTOUI},
    {"sitofp", "i", CONSTRAINED, LL_SITOFP}, {"uitofp", "i", CONSTRAINED, LL_UITOFP},
};
// clang-format on

static const Row *find_row(const char *name)
{
    for (size_t i = 0; i < COUNT_OF(rows); i++) {
        const char *rest = name[0] == rows[i].name[0] ? builtin_after(name, rows[i].name) : NULL;
        if (rest && (*rest == 0 || *rest == '.'))
            return &rows[i];
    }
    return NULL;
}

static bool operands_fit(const Row *row, LlValue *const *in, uint32_t count)
{
    for (uint32_t i = 0; row->operands[i]; i++) {
        char class = row->operands[i];
        if (i == count || (class == '=' && in[i]->type != in[0]->type) ||
            (class == 'i' && !ll_is_integer(in[i]->type)) || (class == 'f' && !ll_is_real(in[i]->type)) ||
            (class == 'p' && !ll_is_pointer(in[i]->type)))
            return false;
    }
    return true;
}

static LlValue *pass_through(const Intrinsic *x)
{
    if (x->detail && kernel_allows_extension(x->module, "SPV_EXT_arithmetic_fence"))
        return ll_spirv(x->b, SpvOpArithmeticFenceEXT, x->type, x->in, 1);
    return x->in[0];
}

static LlValue *apply(Intrinsic *x, const Row *row)
{
    x->detail = row->detail;
    x->bits = ll_scalar(x->in[0]->type)->bits;
    switch ((Rule)row->rule) {
    case STACK: // without the extension, nothing can have grown the stack
        if (kernel_allows_extension(x->module, "SPV_INTEL_variable_length_array"))
            return builtin_instruction(x->b, x->detail, x->type, x->in, x->call->operand_count - 1);
        // fall through
    case ABORT: // a kernel cannot stop; the `unreachable` that follows says so
    case DROP: return x->type->kind == LL_TYPE_VOID ? x->call : ll_undefined(x->module, x->type);
    case PASS: return pass_through(x);
    case NUMBER:
        return ll_is_integer(x->type)
                   ? ll_number(x->module, x->type, x->detail && !x->in[1]->bits ? UINT64_MAX : 0)
                   : NULL;
    case MATH: return math(x);
    case ROUND: return round_to_integer(x);
    case PAIR: return math_pair(x);
    case STRICT: return strict_extreme(x, x->detail, x->in[0], x->in[1]);
    case EXTREME: return extreme(x->b, x->detail, x->in[0], x->in[1]);
    case ABSOLUTE: return absolute(x);
    case THREE_WAY: return three_way(x);
    case OVERFLOW: return with_overflow(x);
    case SATURATE: return saturate(x);
    case COUNT: return count_bits(x);
    case REVERSE: return reverse(x);
    case FUNNEL: return funnel_shift(x);
    case CONVERT: return saturating_conversion(x);
    case CLASSIFY: return classify(x);
    case MASK: return mask_pointer(x);
    case MEMORY: return legalize_memory_intrinsic(x->b, x->call);
    case BINARY: return ll_binary(x->b, x->detail, x->in[0], x->in[1]);
    default: return constrained(x);
    }
}

// Lane by lane and in order, after the start value that sums and products of floats have.
static LlValue *reduce(Intrinsic *x, const Row *row)
{
    bool has_start = x->call->operand_count > 2;
    LlValue *vector = x->in[has_start];
    if (vector->type->kind != LL_TYPE_VECTOR || strlen(row->operands) != 2)
        return NULL;
    LlValue *pair[] = {has_start ? x->in[0] : ll_extract(x->b, vector, 0), NULL};
    x->in = pair;
    for (uint32_t i = !has_start; pair[0] && i < ll_lanes(vector->type); i++) {
        pair[1] = ll_extract(x->b, vector, i);
        if (!operands_fit(row, pair, 2))
            return NULL;
        pair[0] = row->rule == CONSTRAINED ? ll_binary(x->b, row->detail, pair[0], pair[1]) : apply(x, row);
    }
    return pair[0];
}

LlValue *legalize_intrinsic(LlBuilder *b, LlValue *call)
{
    const char *name = ll_callee(call)->value.name + strlen("llvm.");
    const char *reduced = builtin_after(name, "vector.reduce."),
               *strict = builtin_after(name, "experimental.constrained.");
    const Row *row = find_row(reduced ? reduced : strict ? strict : name);
    Intrinsic x = {.b = b, .module = b->module, .call = call, .in = call->operands, .type = call->type};
    if (!row || (!reduced && !operands_fit(row, call->operands, call->operand_count - 1)))
        return NULL;
    LlValue *result = reduced ? reduce(&x, row) : apply(&x, row);
    if (result && !ll_same_type(b->module, result->type, call->type))
        ll_fail(b->module, CODE_KERNEL_INVALID, "the intrinsic 'llvm.%s' has the wrong result type", name);
    if (result && strict)
        apply_rounding(b->module, result, call);
    return result;
}
