// The passes that give a program its interface: bindings, stage inputs and outputs, and reflection.

#ifndef KILN_LAYOUT_LAYOUT_H
#define KILN_LAYOUT_LAYOUT_H

#include "core/ir/ir.h"

// Runs first, while every parameter is still there. Assigns bindings and specialization ids, and replaces
// each entry point's function with a wrapper that reads and writes flat stage variables.
void layout_define_interface(IrModule *module);

// Runs after inlining and promotion to SSA, and leaves dead code behind. A call that passes a place outside
// the function and private spaces must have been inlined. Afterwards no code names an IR_SPACE_PARAMETER
// global: a handle is load(global) or load(access(global, index)), and a buffer is a plain place.
void layout_resolve_resources(IrModule *module);

// The interface in slangc's JSON form. Call it after layout_define_interface; it is best after the last
// pass, when it can tell which parameters are used.
const char *layout_reflect(IrModule *module);

#endif
