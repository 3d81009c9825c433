// Decides how each instruction appears in the text: as a statement, as a `let`, nested in the expressions
// that use it, or not at all.

#ifndef KILN_WGSL_PLAN_H
#define KILN_WGSL_PLAN_H

#include "core/wgsl/legalize.h"

typedef enum Role {
    ROLE_NONE,
    ROLE_NESTED,
    ROLE_LET,
    ROLE_STATEMENT,
    ROLE_INITIALIZER, // a store that also declares its variable
} Role;

// Gives each instruction's Role.
IrTable wgsl_plan(IrModule *module);

#endif
