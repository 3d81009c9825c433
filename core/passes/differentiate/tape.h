// Carries primal values from the forward sweep of a backward derivative to its reverse sweep.

#ifndef KILN_PASSES_TAPE_H
#define KILN_PASSES_TAPE_H

#include "core/passes/differentiate/differentiate.h"

typedef struct TapeLoop {
    struct TapeLoop *outer;
    IrRef loop;
    uint32_t bound;
    IrRef counter; // a local: the iteration that the forward sweep is in
    IrRef counted; // the store to it that opens the body
    IrRef index;   // a value: the one that the reverse sweep is undoing
} TapeLoop;

// A run of instructions that either all ran or were all skipped. Its reverse opens with a prologue,
// which holds what it recalls of the run's values, and their adjoints.
typedef struct Segment {
    TapeLoop *loop;
    IrRef prologue_end;
    bool is_first; // of the function, so its values are still in scope
} Segment;

typedef struct Tape {
    IrModule *module;
    IrRef body;
    VEC(Segment) segments;
    IrTable segment_of, recalled;
    uint32_t depth;
} Tape;

// Starts a segment at the builder's place, and gives its number.
uint32_t tape_open_segment(Tape *tape, IrBuilder *b, TapeLoop *loop);
IrBuilder tape_prologue(const Tape *tape, IrRef value); // of the value's segment
IrRef tape_recall(Tape *tape, IrRef value);
void tape_finish(Tape *tape);

// A record holds one value for each iteration of the loops around it.
IrRef tape_new_record(Tape *tape, const IrType *type, TapeLoop *loop);
void tape_write(IrBuilder *forward, IrRef record, const TapeLoop *loop, IrRef value);
IrRef tape_read(IrBuilder *reverse, IrRef record, const TapeLoop *loop);

#endif
