// The WGSL back end.

#ifndef KILN_WGSL_H
#define KILN_WGSL_H

#include "core/ir/ir.h"

// Legalizes a module that has been through passes_run, and gives its text. What WGSL cannot express is
// reported, and then there is none.
KilnBytes wgsl_compile(IrModule *module);

#endif
