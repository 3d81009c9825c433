// A join is where control flow meets: the end of a construct, whose results receive values, or the
// start of a block, whose parameters do. The IR keeps no lists of jumps, so a pass notes those it meets.

#ifndef KILN_PASSES_JOIN_H
#define KILN_PASSES_JOIN_H

#include "core/passes/analysis.h"

// An instruction that leads to a join, and its operand for the first receiver.
typedef struct Edge {
    IrRef from;
    uint32_t first;
} Edge;

typedef struct Joins {
    IrTable jumps;                    // from a target to its latest jump, and from a jump to the one before
    Map case_numbers, case_arguments; // of case blocks: which it is, and where its arguments start

    // The join that was read last.
    IrRefs receivers;
    VEC(Edge) edges;
} Joins;

IrRef join_of_jump(Joins *joins, IrRef jump); // the construct or block that it leads to
Edge join_entry(Joins *joins, IrRef block);   // from a loop to its body, or a switch to a case

void joins_release(Joins *joins);
void joins_note(Joins *joins, IrRef jump);
void joins_read_edges(Joins *joins, IrRef target); // a construct or a block
void joins_read(Joins *joins, IrRef target);       // its receivers too

// Drops the arguments of those receivers that were removed or replaced since they were read.
void joins_compact(Joins *joins);

static inline IrRef edge_argument(const IrModule *module, const Edge *edge, uint32_t receiver)
{
    return ir_operand(module, edge->from, edge->first + receiver);
}

// Finds each receiver's join and its index there, for passes that follow values backwards.
typedef struct Receivers {
    Joins joins;
    IrTable targets, indices;
} Receivers;

Receivers receivers_new(IrModule *module);
void receivers_note(void *context, IrRef ref); // a visitor for ir_walk, whose context is the Receivers
uint32_t receivers_read(Receivers *receivers, IrRef receiver); // reads its join's edges, and gives its index
void receivers_release(Receivers *receivers);

#endif
