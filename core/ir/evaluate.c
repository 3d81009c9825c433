// Floats are computed as doubles and rounded once more. For the basic operations that is exact, as a
// double has more than twice the digits of a float.

#include "core/ir/evaluate.h"

#include "core/base/half.h"
#include "core/ir/real.h"

#include <math.h> // only for its macros
#include <string.h>

uint64_t evaluate_extend(Scalar integer, uint64_t bits)
{
    uint64_t sign = (uint64_t)1 << (scalar_bits(integer) - 1);
    return scalar_is_signed(integer) ? (bits ^ sign) - sign : bits;
}

double evaluate_to_real(Scalar scalar, uint64_t bits)
{
    uint32_t word = (uint32_t)bits;
    float single;
    double value;
    switch (scalar) {
    case SCALAR_F16: return half_to_double((uint16_t)bits);
    case SCALAR_F32: memcpy(&single, &word, sizeof single); return single;
    case SCALAR_F64: memcpy(&value, &bits, sizeof value); return value;
    default: return scalar_is_signed(scalar) ? (double)(int64_t)evaluate_extend(scalar, bits) : (double)bits;
    }
}

static uint64_t saturate_integer(Scalar scalar, double value)
{
    uint64_t largest = UINT64_MAX >> (64 - scalar_bits(scalar) + scalar_is_signed(scalar));
    if (value >= (double)largest)
        return largest;
    if (value >= 0)
        return (uint64_t)value;
    if (isnan(value) || !scalar_is_signed(scalar))
        return 0;
    return value <= -(double)largest - 1 ? ~largest : (uint64_t)(int64_t)value;
}

uint64_t evaluate_from_real(Scalar scalar, double value)
{
    if (isnan(value))
        value = NAN; // hosts disagree on the sign of a fresh one
    float single = (float)value;
    uint32_t word;
    uint64_t bits;
    switch (scalar) {
    case SCALAR_BOOL: return value != 0;
    case SCALAR_F16: return half_from_double(value);
    case SCALAR_F32: memcpy(&word, &single, sizeof word); return word;
    case SCALAR_F64: memcpy(&bits, &value, sizeof bits); return bits;
    default: return saturate_integer(scalar, value);
    }
}

static uint64_t convert(Scalar from, Scalar to, uint64_t bits)
{
    if (scalar_is_float(from))
        return evaluate_from_real(to, evaluate_to_real(from, bits));
    uint64_t wide = evaluate_extend(from, bits);
    if (to == SCALAR_F32) // going through a double would round a 64-bit integer twice
        return evaluate_from_real(to, scalar_is_signed(from) ? (float)(int64_t)wide : (float)wide);
    return scalar_is_float(to) ? evaluate_from_real(to, evaluate_to_real(from, bits)) : wide;
}

static bool compare(IrOp op, bool less, bool equal, bool greater)
{
    switch (op) {
    case IR_EQUAL: return equal;
    case IR_NOT_EQUAL: return !equal;
    case IR_LESS: return less;
    case IR_LESS_EQUAL: return less || equal;
    case IR_GREATER: return greater;
    default: return greater || equal;
    }
}

static bool is_less(Scalar scalar, uint64_t x, uint64_t y)
{
    return scalar_is_signed(scalar) ? (int64_t)x < (int64_t)y : x < y;
}

static uint64_t divide(IrOp op, Scalar scalar, uint64_t x, uint64_t y)
{
    if (!scalar_is_signed(scalar))
        return op == IR_DIVIDE ? x / y : x % y;
    if (y == UINT64_MAX)
        return op == IR_DIVIDE ? 0 - x : 0;
    return (uint64_t)(op == IR_DIVIDE ? (int64_t)x / (int64_t)y : (int64_t)x % (int64_t)y);
}

static uint64_t reverse_bits(uint64_t x, uint32_t width)
{
    uint64_t reversed = 0;
    for (uint32_t i = 0; i < width; i++)
        reversed = reversed << 1 | (x >> i & 1);
    return reversed;
}

static bool evaluate_integer(IrOp op, Scalar scalar, const uint64_t operands[3], uint64_t *result)
{
    uint64_t x = evaluate_extend(scalar, operands[0]);
    uint64_t y = evaluate_extend(scalar, operands[1]);
    uint64_t z = evaluate_extend(scalar, operands[2]);
    uint32_t shift = operands[1] & (scalar_bits(scalar) - 1);
    uint64_t sign = is_less(scalar, x, 0) ? UINT64_MAX : 0;
    if (op >= IR_EQUAL && op <= IR_GREATER_EQUAL) {
        *result = compare(op, is_less(scalar, x, y), x == y, is_less(scalar, y, x));
        return true;
    }
    switch (op) {
    case IR_NEGATE: *result = 0 - x; break;
    case IR_ADD: *result = x + y; break;
    case IR_SUBTRACT: *result = x - y; break;
    case IR_MULTIPLY: *result = x * y; break;
    case IR_DIVIDE:
    case IR_REMAINDER: *result = y ? divide(op, scalar, x, y) : 0; return y != 0;
    case IR_NOT: *result = scalar == SCALAR_BOOL ? !x : ~x; break;
    case IR_AND: *result = x & y; break;
    case IR_OR: *result = x | y; break;
    case IR_XOR: *result = x ^ y; break;
    case IR_SHIFT_LEFT: *result = x << shift; break;
    case IR_SHIFT_RIGHT: *result = (x ^ sign) >> shift ^ sign; break;
    case IR_ABS: *result = (x ^ sign) - sign; break;
    case IR_SIGN: *result = sign | (x != 0); break;
    case IR_MIN: *result = is_less(scalar, x, y) ? x : y; break;
    case IR_MAX: *result = is_less(scalar, x, y) ? y : x; break;
    case IR_CLAMP:
        x = is_less(scalar, x, y) ? y : x;
        *result = is_less(scalar, x, z) ? x : z;
        break;
    case IR_COUNT_BITS: *result = (uint64_t)__builtin_popcountll(operands[0]); break;
    case IR_REVERSE_BITS: *result = reverse_bits(x, scalar_bits(scalar)); break;
    case IR_FIRST_BIT_LOW: *result = x ? (uint64_t)__builtin_ctzll(x) : UINT64_MAX; break;
    case IR_FIRST_BIT_HIGH:
        *result = x ^ sign ? (uint64_t)(63 - __builtin_clzll(x ^ sign)) : UINT64_MAX;
        break;
    default: return false;
    }
    return true;
}

// These two ignore a NaN, as HLSL's do.
static double minimum(double x, double y)
{
    return y < x || isnan(x) ? y : x;
}

static double maximum(double x, double y)
{
    return y > x || isnan(x) ? y : x;
}

static double arc_tangent(double y, double x)
{
    if (x == 0)
        return y == 0 ? NAN : y > 0 ? REAL_PI / 2 : -REAL_PI / 2;
    return real_atan(y / x) + (x > 0 ? 0 : signbit(y) ? -REAL_PI : REAL_PI);
}

static double hyperbolic(IrOp op, double x)
{
    double growth = real_exp2(x / REAL_LN2);
    double sine = x * x < 1e-10 ? x : (growth - 1 / growth) / 2;
    double cosine = (growth + 1 / growth) / 2;
    return op == IR_SINH ? sine : op == IR_COSH ? cosine : sine / cosine;
}

static double smooth_step(double low, double high, double x)
{
    double t = minimum(maximum((x - low) / (high - low), 0), 1);
    return low == high ? NAN : t * t * (3 - 2 * t);
}

// The functions that devices approximate. NaN stands for no answer.
static double approximate(IrOp op, double x, double y, double z)
{
    switch (op) {
    case IR_REMAINDER: return real_remainder(x, y);
    case IR_SQRT: return real_sqrt(x);
    case IR_RSQRT: return 1 / real_sqrt(x);
    case IR_EXP: return real_exp2(x / REAL_LN2);
    case IR_EXP2: return real_exp2(x);
    case IR_LOG: return real_log2(x) * REAL_LN2;
    case IR_LOG2: return real_log2(x);
    case IR_POW: return x == 0 && y > 0 ? 0 : real_exp2(y * real_log2(x));
    case IR_SIN: return real_sin(x);
    case IR_COS: return real_cos(x);
    case IR_TAN: return real_sin(x) / real_cos(x);
    case IR_ASIN: return arc_tangent(x, real_sqrt(1 - x * x));
    case IR_ACOS: return arc_tangent(real_sqrt(1 - x * x), x);
    case IR_ATAN: return real_atan(x);
    case IR_ATAN2: return arc_tangent(x, y);
    case IR_SINH:
    case IR_COSH:
    case IR_TANH: return hyperbolic(op, x);
    case IR_RADIANS: return x * (REAL_PI / 180);
    case IR_DEGREES: return x * (180 / REAL_PI);
    case IR_MIX: return x * (1 - z) + y * z;
    case IR_SMOOTHSTEP: return smooth_step(x, y, z);
    case IR_FMA: return x * y + z;
    default: return NAN;
    }
}

static bool evaluate_float(IrOp op, Scalar scalar, const uint64_t operands[3], uint64_t *result)
{
    double x = evaluate_to_real(scalar, operands[0]);
    double y = evaluate_to_real(scalar, operands[1]);
    double z = evaluate_to_real(scalar, operands[2]);
    uint64_t sign = (uint64_t)1 << (scalar_bits(scalar) - 1);
    if (op >= IR_EQUAL && op <= IR_GREATER_EQUAL) {
        *result = compare(op, x < y, x == y, y < x);
        return true;
    }
    double value;
    switch (op) {
    case IR_NEGATE: *result = operands[0] ^ sign; return true;
    case IR_ABS: *result = operands[0] & ~sign; return true;
    case IR_IS_NAN: *result = isnan(x) != 0; return true;
    case IR_IS_INFINITE: *result = isinf(x) != 0; return true;
    case IR_ADD: value = x + y; break;
    case IR_SUBTRACT: value = x - y; break;
    case IR_MULTIPLY: value = x * y; break;
    case IR_DIVIDE: value = x / y; break;
    case IR_SIGN: value = (x > 0) - (x < 0); break;
    case IR_MIN: value = minimum(x, y); break;
    case IR_MAX: value = maximum(x, y); break;
    case IR_CLAMP: value = minimum(maximum(x, y), z); break;
    case IR_SATURATE: value = minimum(maximum(x, 0), 1); break;
    case IR_FLOOR: value = real_floor(x); break;
    case IR_CEIL: value = -real_floor(-x); break;
    case IR_ROUND: value = real_round(x); break;
    case IR_TRUNC: value = real_trunc(x); break;
    case IR_FRACT: value = x - real_floor(x); break;
    case IR_STEP: value = y < x ? 0 : 1; break;
    default:
        value = approximate(op, x, y, z);
        if (scalar == SCALAR_F64 || !isfinite(value))
            return false;
    }
    *result = evaluate_from_real(scalar, value);
    return true;
}

bool evaluate_scalar(IrOp op, Scalar from, Scalar to, const uint64_t operands[3], uint64_t *result)
{
    if (op == IR_CONVERT) {
        *result = convert(from, to, operands[0]);
        return true;
    }
    return (scalar_is_float(from) ? evaluate_float : evaluate_integer)(op, from, operands, result);
}
