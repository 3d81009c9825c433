// Elementary functions made of exactly rounded operations, so that folding gives the same bits on
// every host. Rounding and remainders are exact; the rest are good to about 1e-14, far beyond a float.

#ifndef KILN_IR_REAL_H
#define KILN_IR_REAL_H

#define REAL_PI 3.14159265358979323846
#define REAL_LN2 0.69314718055994530942

double real_trunc(double x);
double real_floor(double x);
double real_round(double x); // ties to even

// These give NaN outside the range in which they are accurate.
double real_remainder(double x, double y);
double real_sqrt(double x);
double real_exp2(double x);
double real_log2(double x);
double real_sin(double x);
double real_cos(double x);
double real_atan(double x);

#endif
