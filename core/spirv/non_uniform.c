// Vulkan wants NonUniform on the very operand that reaches a resource: the pointer, or the image. So the
// mark spreads from NonUniformResourceIndex through arithmetic, branches and accesses to the loads of
// handles.

#include "core/spirv/legalize.h"

static bool passes_mark_on(const IrModule *m, IrRef ref)
{
    IrOp op = ir_op(m, ref);
    if (op == IR_LOAD)
        return ir_type_is_handle(ir_type_of(m, ref));
    return op == IR_ACCESS || op == IR_IMAGE_TEXEL || op == IR_BITCAST || op == IR_SELECT ||
           op == IR_EXTRACT || ir_op_traits(op) & IR_TRAIT_EACH;
}

static void mark_results(IrModule *m, IrRef exit)
{
    IrRef result = ir_operand(m, exit, 0);
    for (uint32_t i = 1; i < ir_inst(m, exit)->count; i++) {
        result = ir_next(m, result);
        ir_inst(m, result)->flags |= ir_inst(m, ir_operand(m, exit, i))->flags & IR_FLAG_NON_UNIFORM;
    }
}

static void visit(void *context, IrRef ref)
{
    IrModule *m = context;
    IrInst *inst = ir_inst(m, ref);
    if (inst->op == IR_NON_UNIFORM)
        inst->flags |= IR_FLAG_NON_UNIFORM;
    if (inst->op == IR_EXIT)
        mark_results(m, ref);
    if (!passes_mark_on(m, ref))
        return;
    for (uint32_t i = 0; i < inst->count; i++)
        if (ir_operand(m, ref, i))
            inst->flags |= ir_inst(m, ir_operand(m, ref, i))->flags & IR_FLAG_NON_UNIFORM;
}

void spirv_mark_non_uniform(IrModule *module)
{
    if (ir_module_has(module, IR_NON_UNIFORM))
        spirv_walk_functions(module, visit, module);
}
