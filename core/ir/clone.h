// The one cloner. It copies through the builder, so copies fold, and of an `if` whose condition
// has become a constant it copies only the block that runs.

#ifndef KILN_IR_CLONE_H
#define KILN_IR_CLONE_H

#include "core/ir/builder.h"

typedef struct IrCloner IrCloner;

struct IrCloner {
    IrBuilder b;
    IrTable copies;  // of originals; an operand that has none stays as it is
    Loc default_loc; // for instructions that have no place of their own

    // Optional. Sees each instruction first, and returns true if it has dealt with it.
    bool (*intercept)(IrCloner *cloner, IrRef original);
    void *context;
};

IrCloner ir_cloner(IrModule *module);
void ir_clone_map(IrCloner *cloner, IrRef original, IrRef copy);
IrRef ir_cloned(const IrCloner *cloner, IrRef original);

// These copy to the builder's place. Parameters of the outermost block are not copied: map them first.
IrRef ir_clone(IrCloner *cloner, IrRef original);  // with its blocks, but without its results
void ir_clone_from(IrCloner *cloner, IrRef first); // to the end of its block
void ir_clone_block(IrCloner *cloner, IrRef block);

// A new function. A parameter that is already mapped is left out of its signature.
IrRef ir_clone_function(IrCloner *cloner, IrRef function);

#endif
