// Fills in the functions that ask for a derivative.

#include "core/passes/analysis.h"

static void remove_detach(void *context, IrRef ref)
{
    if (ir_op(context, ref) == IR_DETACH)
        ir_replace(context, ref, ir_operand(context, ref, 0));
}

void pass_differentiate(IrModule *module)
{
    if (module->has_derivatives)
        report_error(module->compile, 0, CODE_UNSUPPORTED, "automatic differentiation is not supported yet");
    ir_walk_functions(module, remove_detach, module);
}
