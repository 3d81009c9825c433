// The folding walk, for the passes that fold new code as they make it.

#ifndef KILN_PASSES_FOLD_H
#define KILN_PASSES_FOLD_H

#include "core/passes/join.h"

typedef struct Folder {
    IrModule *module;
    IrBuilder b;
    Joins joins;
    IrTable order; // in which blocks and constructs were entered
    IrTable facts; // of a condition, inside an `if` that tests it: the constant that it equals
    uint32_t clock;
    bool optimizes;
    bool again; // code that was already visited may fold now
} Folder;

Folder folder_new(IrModule *module);
void folder_release(Folder *f);
void fold_from(Folder *f, IrRef first); // to the end of its block

// Rewrites that save work, where ir_fold found nothing. Gives IR_NONE if none applies.
IrRef fold_algebra(IrBuilder *b, IrRef ref);

// Turns an `if` that only computes a little into selects, if it can.
bool fold_into_selects(IrBuilder *b, IrRef construct);

#endif
