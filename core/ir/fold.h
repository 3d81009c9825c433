// The parts of ir_fold. Each gives IR_NONE when it finds nothing simpler.

#ifndef KILN_IR_FOLD_H
#define KILN_IR_FOLD_H

#include "core/ir/builder.h"

IrRef fold_constants(IrBuilder *b, const IrInst *pattern); // all of whose operands are constants
IrRef fold_construct(IrBuilder *b, const IrInst *pattern);
IrRef fold_extract(IrBuilder *b, const IrInst *pattern);
IrRef fold_insert(IrBuilder *b, const IrInst *pattern);
IrRef fold_vector(IrBuilder *b, const IrInst *pattern); // a construct, insert or shuffle

#endif
