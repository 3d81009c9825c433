// Each function reduces its argument to a small interval, and sums a series there.

#include "core/ir/real.h"

#include <math.h> // only for its macros
#include <stdint.h>
#include <string.h>

static double power_of_two(int exponent)
{
    uint64_t bits = (uint64_t)(exponent + 1023) << 52;
    double result;
    memcpy(&result, &bits, sizeof result);
    return result;
}

static int exponent_of(double x)
{
    uint64_t bits;
    memcpy(&bits, &x, sizeof bits);
    return (int)(bits >> 52 & 0x7FF) - 1023;
}

static int is_moderate(double x)
{
    return x > 0x1p-1000 && x < 0x1p1000;
}

double real_trunc(double x)
{
    if (!(x > -0x1p52 && x < 0x1p52))
        return x;
    double whole = (double)(int64_t)x;
    return whole == 0 ? x * 0 : whole;
}

double real_floor(double x)
{
    double whole = real_trunc(x);
    return whole > x ? whole - 1 : whole;
}

double real_round(double x)
{
    double whole = real_trunc(x);
    double rest = x < 0 ? whole - x : x - whole;
    if (rest > 0.5 || (rest == 0.5 && real_trunc(whole / 2) * 2 != whole))
        return x < 0 ? whole - 1 : whole + 1;
    return whole;
}

double real_remainder(double x, double y)
{
    double rest = x < 0 ? -x : x;
    double divisor = y < 0 ? -y : y;
    if (!is_moderate(divisor) || !(rest < 0x1p1000))
        return NAN;
    double step = divisor;
    while (step * 2 <= rest)
        step *= 2;
    while (step >= divisor) {
        rest -= rest >= step ? step : 0;
        step /= 2;
    }
    return x < 0 ? -rest : rest;
}

double real_sqrt(double x)
{
    if (!is_moderate(x))
        return x == 0 ? x : NAN;
    double root = power_of_two(exponent_of(x) / 2);
    for (int i = 0; i < 8; i++)
        root = (root + x / root) / 2;
    return root;
}

double real_exp2(double x)
{
    if (!(x > -1000 && x < 1000))
        return NAN;
    double whole = real_round(x);
    double rest = (x - whole) * REAL_LN2;
    double sum = 1;
    for (int n = 16; n > 0; n--)
        sum = 1 + sum * rest / n;
    return sum * power_of_two((int)whole);
}

double real_log2(double x)
{
    if (!is_moderate(x))
        return NAN;
    int exponent = exponent_of(x * 1.4142135623730951);
    double fraction = x * power_of_two(-exponent);
    double ratio = (fraction - 1) / (fraction + 1);
    double sum = 0;
    for (int n = 25; n > 0; n -= 2)
        sum = 1.0 / n + sum * ratio * ratio;
    return exponent + 2 * ratio * sum / REAL_LN2;
}

// The sine of x plus some quarter turns.
static double turned_sine(double x, int quarters)
{
    if (!(x > -1e5 && x < 1e5))
        return NAN;
    double turns = real_round(x / (REAL_PI / 2));
    double rest = x - turns * 0x1.921FB544p0 - turns * 0x1.0B4611A626331p-34; // pi/2, in two parts
    unsigned quadrant = (unsigned)((int)turns + quarters);
    double sum = 1;
    for (int n = quadrant & 1 ? 18 : 19; n > 1; n -= 2)
        sum = 1 - sum * rest * rest / (n * (n - 1));
    double value = quadrant & 1 ? sum : sum * rest;
    return quadrant & 2 ? -value : value;
}

double real_sin(double x)
{
    return turned_sine(x, 0);
}

double real_cos(double x)
{
    return turned_sine(x, 1);
}

double real_atan(double x)
{
    if (x > 1 || x < -1)
        return (x > 0 ? REAL_PI : -REAL_PI) / 2 - real_atan(1 / x);
    for (int halving = 0; halving < 2; halving++)
        x /= 1 + real_sqrt(1 + x * x);
    double sum = 0;
    for (int n = 25; n > 0; n -= 2)
        sum = 1.0 / n - sum * x * x;
    return 4 * x * sum;
}
