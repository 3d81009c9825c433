// The scalar types, and the annotations that travel from the source to layout and the back ends.

#ifndef KILN_BASE_SCALAR_H
#define KILN_BASE_SCALAR_H

#include "core/base/compile.h"

typedef enum Scalar {
    SCALAR_BOOL,
    SCALAR_I8,
    SCALAR_U8,
    SCALAR_I16,
    SCALAR_U16,
    SCALAR_I32,
    SCALAR_U32,
    SCALAR_I64,
    SCALAR_U64,
    SCALAR_F16,
    SCALAR_F32,
    SCALAR_F64,
    SCALAR_COUNT,
} Scalar;

static inline bool scalar_is_float(Scalar scalar)
{
    return scalar >= SCALAR_F16;
}

static inline bool scalar_is_integer(Scalar scalar)
{
    return scalar > SCALAR_BOOL && scalar < SCALAR_F16;
}

static inline bool scalar_is_signed(Scalar scalar)
{
    return scalar_is_integer(scalar) && scalar % 2 == 1;
}

// A bool takes 32 bits in memory.
static inline uint32_t scalar_bits(Scalar scalar)
{
    static const uint8_t bits[SCALAR_COUNT] = {32, 8, 8, 16, 16, 32, 32, 64, 64, 16, 32, 64};
    return bits[scalar];
}

static inline const char *scalar_spelling(Scalar scalar)
{
    static const char names[SCALAR_COUNT][9] = {"bool",     "int8_t", "uint8_t", "int16_t",
                                                "uint16_t", "int",    "uint",    "int64_t",
                                                "uint64_t", "half",   "float",   "double"};
    return names[scalar];
}

#endif
