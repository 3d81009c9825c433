// Conversions between binary16 and binary64, on their bits.

#include "core/base/half.h"

#include <string.h>

enum { HALF_INFINITY = 0x7c00, HALF_QUIET = 0x200, HALF_BIAS = 15, DOUBLE_BIAS = 1023 };

uint16_t half_from_double(double value)
{
    uint64_t bits;
    memcpy(&bits, &value, sizeof bits);
    uint16_t sign = (uint16_t)(bits >> 48 & 0x8000);
    int exponent = (int)(bits >> 52 & 0x7ff) - DOUBLE_BIAS;
    uint64_t fraction = bits & ((UINT64_C(1) << 52) - 1);

    if (exponent > DOUBLE_BIAS && fraction)
        return (uint16_t)(sign | HALF_INFINITY | HALF_QUIET | fraction >> 42);
    if (exponent > HALF_BIAS)
        return sign | HALF_INFINITY;
    if (exponent < -25)
        return sign;

    // The implicit bit is added to the exponent field, so rounding up carries into it by itself.
    int subnormal_shift = exponent < 1 - HALF_BIAS ? 1 - HALF_BIAS - exponent : 0;
    int shift = 42 + subnormal_shift;
    uint64_t significand = fraction | UINT64_C(1) << 52;
    uint64_t kept = significand >> shift, rest = significand - (kept << shift);
    uint64_t tie = UINT64_C(1) << (shift - 1);
    kept += rest > tie || (rest == tie && (kept & 1));
    return (uint16_t)(sign | (((uint64_t)(exponent + subnormal_shift + HALF_BIAS - 1) << 10) + kept));
}

double half_to_double(uint16_t bits)
{
    uint64_t exponent = bits >> 10 & 0x1f, fraction = bits & 0x3ff;
    if (!exponent)
        return (bits & 0x8000 ? -0x1p-24 : 0x1p-24) * (double)fraction;
    exponent = exponent == 0x1f ? 0x7ff : exponent + DOUBLE_BIAS - HALF_BIAS;
    uint64_t wide = (uint64_t)(bits & 0x8000) << 48 | exponent << 52 | fraction << 42;
    double value;
    memcpy(&value, &wide, sizeof value);
    return value;
}
