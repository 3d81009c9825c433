// A pointer argument must name a whole variable of the function, and two may not name the same one.
// Pass any other place through a temporary that is written back after the call.

#include "core/wgsl/legalize.h"

static bool can_point_at(const IrModule *module, IrRef call, uint32_t index)
{
    IrRef place = ir_operand(module, call, index);
    if (ir_op(module, place) != IR_LOCAL && ir_op(module, place) != IR_PARAMETER)
        return false;
    for (uint32_t i = 1; i < index; i++)
        if (ir_operand(module, call, i) == place)
            return false;
    return true;
}

static void legalize_call(Wgsl *w, IrRef call)
{
    IrModule *module = w->module;
    if (ir_op(module, call) != IR_CALL)
        return;
    const IrFunction *callee = ir_inst(module, ir_operand(module, call, 0))->function;
    IrBuilder after = {.module = module};
    ir_insert_after(&after, call);
    for (uint32_t i = 1; i < ir_inst(module, call)->count; i++) {
        IrRef place = ir_operand(module, call, i);
        const IrType *type = ir_type_of(module, place);
        if (type->kind != IR_TYPE_PLACE || can_point_at(module, call, i))
            continue;
        IrRef temporary = ir_local(w->b, type->element, callee->parameters[i - 1].name);
        ir_store(w->b, temporary, ir_load(w->b, place));
        ir_set_operand(module, call, i, temporary);
        const IrGlobal *global = wgsl_root_global(module, place);
        if (!global || !global->is_constant)
            ir_store(&after, place, ir_load(&after, temporary));
    }
}

void wgsl_legalize_calls(Wgsl *w)
{
    if (w->module->functions.count > 1)
        wgsl_walk(w, legalize_call);
}
