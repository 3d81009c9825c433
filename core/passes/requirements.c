// Reports the requirements that optimization has neither met nor shown to be unreachable.

#include "core/passes/analysis.h"
#include "core/passes/codes.h"

static void check(void *context, IrRef ref)
{
    IrModule *module = context;
    if (ir_op(module, ref) != IR_REQUIRE)
        return;
    if (!ir_is_number(module, ir_operand(module, ref, 0), 1))
        report_error(module->compile, ir_inst(module, ref)->loc, CODE_REQUIREMENT, "%s",
                     ir_inst(module, ir_operand(module, ref, 1))->name->text);
    ir_remove(module, ref);
}

void pass_report_requirements(IrModule *module)
{
    ir_walk_functions(module, check, module);
}
