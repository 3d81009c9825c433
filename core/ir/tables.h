// What a module keeps to itself. Only core/ir includes this.

#ifndef KILN_IR_TABLES_H
#define KILN_IR_TABLES_H

#include "core/ir/ir.h"

struct IrTables {
    BytesMap types;
    const IrType *void_type;
    const IrType *vectors[SCALAR_COUNT][4]; // by width, less one

    IrSet constants;
    IrRef small_uints[16];

    Map value_names;
    VEC(uint32_t *) free_pages; // of released IrTables
};

// A copy of the pattern's op, type, flags, bits and operands, in no block.
IrRef ir_allocate(IrModule *module, const IrInst *pattern);

// Puts an instruction that is in no block before another, or at the end for IR_NONE.
void ir_link(IrModule *module, IrRef ref, IrRef block, IrRef before);

#endif
