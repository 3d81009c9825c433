// Everything between lowering and a back end.

#ifndef KILN_PASSES_PIPELINE_H
#define KILN_PASSES_PIPELINE_H

#include "core/ir/ir.h"

// Stops after a pass that reports an error. Otherwise, a back end may then assume that:
//   - an exit names an `if` only at the end of one of its own blocks, and else the innermost loop, switch
//     or scope; a `continue` names the innermost loop, and crosses no scope
//   - only vectors are indexed by a value that is not constant, and only they and scalars are selected
//   - there is no IR_DETACH or IR_REQUIRE, and a global's initializer is a constant or IR_NONE
//   - the module lists only the functions and globals that are needed, callees first
//   - for WGSL, no struct is empty
void passes_run(IrModule *module);

// For a back end's own passes: prints the IR under -dump-ir, and verifies it in test builds.
void passes_check(IrModule *module, const char *after);

#endif
