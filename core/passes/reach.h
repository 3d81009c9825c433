// Finds the functions and globals that others depend on.

#ifndef KILN_PASSES_REACH_H
#define KILN_PASSES_REACH_H

#include "core/passes/analysis.h"

typedef struct Reach {
    IrModule *module;
    IrTable states;
    IrRefs found; // each after all that it names, or that its initializer does
    IrRefs stack;
} Reach;

Reach reach_new(IrModule *module);
void reach_from(Reach *reach, IrRef root); // reports recursion
bool reach_has(const Reach *reach, IrRef ref);
void reach_release(Reach *reach); // and starts afresh

#endif
