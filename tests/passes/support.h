// An interpreter for the IR, and a generator of programs for it.

#ifndef KILN_TESTS_PASSES_SUPPORT_H
#define KILN_TESTS_PASSES_SUPPORT_H

#include "core/passes/analysis.h"

// Values are constants. An argument for a place parameter is replaced with what the place then holds.
IrRef interpret(IrModule *module, IrRef function, IrRef *arguments);

// A function from two numbers of that type, and two uints, to a number, with every kind of construct, jump
// and variable. On floats it is smooth, as it branches only on integers.
IrRef generate_function(IrModule *module, Scalar scalar, uint64_t seed);

const IrType *pair_type(IrModule *module, const IrType *type);

#endif
