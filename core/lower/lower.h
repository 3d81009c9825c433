// Turns the checked program into IR: one instance of each generic, and only what the entry points reach.

#ifndef KILN_LOWER_H
#define KILN_LOWER_H

#include "core/check/check.h"
#include "core/ir/ir.h"

// Lowering asks the checker for bodies as it reaches them, so it may report errors. The module must not be
// used if it did.
IrModule *lower_program(Compile *compile, Program *program);

#endif
