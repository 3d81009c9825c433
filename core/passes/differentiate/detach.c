// Derivatives stop at `no_diff` parameters, locals and calls, and at fields that have no differential.
// Inlining and promotion erase those boundaries, so they are first spelled out as IR_DETACH.

#include "core/passes/differentiate/differentiate.h"

static bool has_differential(IrModule *module, IrRef ref)
{
    return ir_type_differential(module, content_type(module, ref));
}

static void detach_result(IrModule *module, IrRef ref)
{
    if (!has_differential(module, ref))
        return;
    IrBuilder b = {.module = module};
    ir_insert_before(&b, ref);
    IrRef copy = ir_emit(&b, ir_inst(module, ref));
    ir_replace(module, ref, ir_unary(&b, IR_DETACH, copy));
}

static void detach_place(IrBuilder *b, IrRef place)
{
    IrOp root = ir_op(b->module, ir_place_root(b->module, place));
    if (root == IR_LOCAL || root == IR_PARAMETER)
        ir_store(b, place, ir_unary(b, IR_DETACH, ir_load(b, place)));
}

static void detach_call(IrModule *module, IrRef call)
{
    const IrFunction *callee = ir_inst(module, ir_operand(module, call, 0))->function;
    bool has_rule = callee->primal_substitute || callee->custom_derivatives[IR_DERIVATIVE_FORWARD] ||
                    callee->custom_derivatives[IR_DERIVATIVE_BACKWARD];
    bool is_constant = (callee->no_diff && !has_rule) || ir_inst(module, call)->flags & IR_FLAG_NO_DIFF;
    IrBuilder b = {.module = module};
    for (uint32_t i = 0; i < callee->parameter_count; i++) {
        IrRef argument = ir_operand(module, call, 1 + i);
        if (!(is_constant || callee->parameters[i].no_diff) || !has_differential(module, argument))
            continue;
        if (ir_type_of(module, argument)->kind != IR_TYPE_PLACE) {
            ir_insert_before(&b, call);
            ir_set_operand(module, call, 1 + i, ir_unary(&b, IR_DETACH, argument));
        } else if (callee->parameters[i].direction != IR_IN) {
            ir_insert_before(&b, call);
            detach_place(&b, argument);
            ir_insert_after(&b, call);
            detach_place(&b, argument);
        }
    }
    if (callee->no_diff_result && !is_constant)
        detach_result(module, call);
}

static bool crosses_constant_field(IrModule *module, IrRef place)
{
    for (; ir_op(module, place) == IR_ACCESS; place = ir_operand(module, place, 0))
        if (!differential_index(module, content_type(module, ir_operand(module, place, 0)),
                                ir_operand(module, place, 1)))
            return true;
    return ir_op(module, place) == IR_LOCAL && ir_inst(module, place)->flags & IR_FLAG_NO_DIFF;
}

static void visit(void *context, IrRef ref)
{
    IrModule *module = context;
    IrOp op = ir_op(module, ref);
    IrRef source = ir_operand(module, ref, 0);
    if (op == IR_CALL)
        detach_call(module, ref);
    else if ((op == IR_LOAD && crosses_constant_field(module, source)) ||
             (op == IR_EXTRACT &&
              !differential_index(module, ir_type_of(module, source), ir_operand(module, ref, 1))))
        detach_result(module, ref);
}

void detach_constants(IrModule *module, IrRef function)
{
    ir_walk(module, ir_body(module, function), visit, module);
}
