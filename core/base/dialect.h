// The two dialects of the one front end: Slang as slangc reads it, and HLSL as dxc does.

#ifndef KILN_BASE_DIALECT_H
#define KILN_BASE_DIALECT_H

#include <stdbool.h>

typedef struct Dialect {
    bool is_slang;
    bool declare_before_use;    // a global is visible only after its declaration
    bool this_is_mutable;       // every method may write its object
    bool literals_adapt;        // an unsuffixed literal takes its width from its context
    bool short_circuits;        // &&, || and ?: skip operands, when they are scalar
    bool for_variable_leaks;    // a for loop's variable outlives the loop
    bool half_is_16_bit;        // otherwise `half` is a float
    bool flat_initializers;     // braces and casts match aggregates scalar by scalar
    bool instance_id_is_biased; // SV_InstanceID and SV_VertexID count from the draw's base
} Dialect;

Dialect dialect_slang(void);
Dialect dialect_hlsl(unsigned year, bool has_16_bit_types);

#endif
