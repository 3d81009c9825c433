// IEEE binary16, converted exactly and without the host's help.

#ifndef KILN_BASE_HALF_H
#define KILN_BASE_HALF_H

#include <stdint.h>

uint16_t half_from_double(double value); // rounds to nearest, ties to even
double half_to_double(uint16_t bits);

#endif
