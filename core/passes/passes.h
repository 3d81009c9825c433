// The target-independent passes, in the order in which they first run. Each has a file of its own, which
// says what it does. A back end may run any of them again.

#ifndef KILN_PASSES_PASSES_H
#define KILN_PASSES_PASSES_H

#include "core/ir/builder.h"

void pass_differentiate(IrModule *module);
void pass_initialize_globals(IrModule *module);
void pass_remove_unused_functions(IrModule *module); // also sorts callees first, and reports recursion
void pass_promote(IrModule *module);
void pass_fold(IrModule *module);
void pass_remove_dead_code(IrModule *module);
void pass_inline(IrModule *module);
void pass_localize_globals(IrModule *module);
void pass_unroll(IrModule *module);
void pass_propagate_precise(IrModule *module);
void pass_optimize(IrModule *module); // pass_fold, and the rewrites that may change a float's last bits
void pass_number_values(IrModule *module);
void pass_report_requirements(IrModule *module);
void pass_spill_aggregates(IrModule *module);
void pass_flatten_exits(IrModule *module);
void pass_remove_unused_globals(IrModule *module);
void pass_remove_empty_types(IrModule *module);

// Simplifies what a back end's legalization has left, and restores all that passes_run promises.
void pass_clean_up(IrModule *module);

// Runs a pass as if the module had no other function.
void pass_run_on(IrModule *module, IrRef function, void (*pass)(IrModule *module));

// Inlines the calls that `wanted` picks, and those that inlining brings in. There must be no recursion.
void pass_inline_calls(IrModule *module, IrRef function, bool (*wanted)(void *context, IrRef call),
                       void *context);

#endif
