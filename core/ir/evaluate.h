// Arithmetic on the bits of scalar constants.

#ifndef KILN_IR_EVALUATE_H
#define KILN_IR_EVALUATE_H

#include "core/ir/ir.h"

uint64_t evaluate_extend(Scalar integer, uint64_t bits); // to 64 bits, by its sign if it has one
double evaluate_to_real(Scalar scalar, uint64_t bits);
uint64_t evaluate_from_real(Scalar scalar, double value); // integers truncate and saturate

// Applies an EACH operation to operands of type `from`. False where the result is the device's to choose.
bool evaluate_scalar(IrOp op, Scalar from, Scalar to, const uint64_t operands[3], uint64_t *result);

#endif
