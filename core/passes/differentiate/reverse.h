// What the two halves of reverse mode share: reverse.c undoes control flow, and adjoint.c instructions.

#ifndef KILN_PASSES_REVERSE_H
#define KILN_PASSES_REVERSE_H

#include "core/passes/differentiate/tape.h"

typedef struct Reverse {
    Differentiator *differentiator;
    IrModule *module;
    IrRef function;
    IrBuilder b; // the end of the reverse sweep
    Tape tape;
    Joins joins;
    IrTable active;
    IrTable adjoints; // of a value, the local that sums its adjoint; of a local, that of its content
    IrTable escapes;  // constructs that may be left for somewhere other than their end
} Reverse;

void adjoint_propagate(Reverse *r, IrRef ref);                // from an instruction to its operands
void adjoint_transfer(Reverse *r, IrRef receiver, Edge edge); // from a join's first receiver on

#endif
