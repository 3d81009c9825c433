// Checks the IR's invariants: links, lexical scoping, exits and types.

#ifndef KILN_IR_VERIFY_H
#define KILN_IR_VERIFY_H

#include "core/ir/ir.h"

// Reports the first fault as an internal error, which names the step that came before.
void ir_verify(IrModule *module, const char *after);

#endif
