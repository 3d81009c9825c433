// The values of the dialect table.

#include "core/base/dialect.h"

Dialect dialect_slang(void)
{
    return (Dialect){.is_slang = true, .short_circuits = true, .half_is_16_bit = true};
}

Dialect dialect_hlsl(unsigned year, bool has_16_bit_types)
{
    return (Dialect){
        .declare_before_use = true,
        .this_is_mutable = true,
        .literals_adapt = true,
        .short_circuits = year >= 2021,
        .for_variable_leaks = year < 2021,
        .half_is_16_bit = has_16_bit_types,
        .flat_initializers = true,
        .instance_id_is_biased = true,
    };
}
