// The passes that come last, which a back end runs again after its own.

#include "core/options/options.h"
#include "core/passes/passes.h"

void pass_clean_up(IrModule *module)
{
    pass_promote(module);
    if (module->compile->options->optimization > 0) {
        pass_optimize(module);
        pass_number_values(module);
    } else {
        pass_fold(module);
    }
    pass_spill_aggregates(module);
    pass_flatten_exits(module);
    pass_remove_dead_code(module);
    pass_remove_unused_globals(module);
}
