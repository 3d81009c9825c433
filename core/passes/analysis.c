// Effects of instructions, and surgery on blocks.

#include "core/passes/analysis.h"

#include "core/spirv/grammar.h"

bool ir_has_effect(const IrModule *module, IrRef ref)
{
    const IrInst *inst = ir_inst(module, ref);
    if (inst->op == IR_IMAGE_SAMPLE || inst->op == IR_IMAGE_GATHER || inst->op == IR_IMAGE_LOAD) {
        for (uint32_t i = 2; i < inst->count; i++) // one that is a place receives the status
            if (ir_type_of(module, inst->operands[i])->kind == IR_TYPE_PLACE)
                return true;
    }
    return ir_op_traits(inst->op) & IR_TRAIT_WRITES && !(inst->flags & IR_FLAG_PURE);
}

// By `discard`, by reporting a hit, or when tracing a ray moves the invocation to another wave.
static bool builtin_may_change(int32_t builtin)
{
    return builtin == SpvBuiltInHelperInvocation || builtin == SpvBuiltInRayTmaxKHR ||
           builtin == SpvBuiltInSubgroupSize || builtin == SpvBuiltInSubgroupLocalInvocationId ||
           (builtin >= SpvBuiltInSubgroupEqMask && builtin <= SpvBuiltInSubgroupLtMask);
}

bool ir_place_is_read_only(const IrModule *module, IrRef place)
{
    const IrInst *root = ir_inst(module, ir_place_root(module, place));
    if (root->op == IR_BUFFER_CONTENT) {
        const IrType *buffer = ir_type_of(module, root->operands[0]);
        return buffer->buffer <= IR_BUFFER_PARAMETER_BLOCK;
    }
    if (root->op != IR_GLOBAL)
        return false;
    switch (root->global->space) {
    case IR_SPACE_PARAMETER:
    case IR_SPACE_HANDLE:
    case IR_SPACE_UNIFORM:
    case IR_SPACE_PUSH_CONSTANT: return true;
    case IR_SPACE_INPUT: return !builtin_may_change(root->global->builtin);
    case IR_SPACE_STORAGE: return root->global->access == IR_ACCESS_READ;
    case IR_SPACE_PRIVATE: return root->global->is_constant;
    default: return false;
    }
}

IrRef ir_after_results(const IrModule *module, IrRef construct)
{
    IrRef ref = ir_next(module, construct);
    while (ir_op(module, ref) == IR_RESULT)
        ref = ir_next(module, ref);
    return ref;
}

void ir_walk_functions(IrModule *module, void (*visit)(void *context, IrRef ref), void *context)
{
    for (uint32_t i = 0; i < module->functions.count; i++)
        ir_walk(module, ir_body(module, module->functions.items[i]), visit, context);
}

void ir_move_from(IrBuilder *b, IrRef first)
{
    while (first) {
        IrRef next = ir_next(b->module, first);
        ir_move(b, first);
        first = next;
    }
}

void ir_remove_from(IrModule *module, IrRef first)
{
    for (; first; first = ir_next(module, first))
        ir_remove(module, first);
}

void ir_replace_results(IrModule *module, IrRef construct, IrRef exit)
{
    for (uint32_t i = 1; ir_op(module, ir_next(module, construct)) == IR_RESULT; i++)
        ir_replace(module, ir_next(module, construct), ir_operand(module, exit, i));
}

bool ir_has_default(const IrModule *module, IrRef construct)
{
    for (uint32_t i = 0; i < ir_block_count(module, construct); i++)
        if (ir_inst(module, ir_block(module, construct, i))->flags & IR_FLAG_DEFAULT)
            return true;
    return false;
}

void ir_ensure_default(IrModule *module, IrRef construct)
{
    if (ir_has_default(module, construct))
        return;
    IrBuilder b = {.module = module, .block = ir_switch_add_case(module, construct, NULL, 0, true)};
    ir_jump(&b, IR_EXIT, construct, NULL, 0);
}

void ir_splice_scope(IrModule *module, IrRef scope)
{
    IrRef block = ir_block(module, scope, 0);
    IrRef last = ir_terminator(module, block);
    if (ir_op(module, last) == IR_EXIT && ir_operand(module, last, 0) == scope) {
        ir_replace_results(module, scope, last);
        ir_remove(module, last);
    } else {
        ir_remove_from(module, ir_next(module, scope));
    }
    IrBuilder b = {.module = module};
    ir_insert_before(&b, scope);
    ir_move_from(&b, ir_inst(module, block)->first);
    ir_remove(module, scope);
}

void pass_run_on(IrModule *module, IrRef function, void (*pass)(IrModule *module))
{
    IrRefs all = module->functions;
    bool had_locals = module->has_locals;
    module->functions = (IrRefs){.items = &function, .count = 1, .capacity = 1};
    pass(module);
    module->functions = all;
    module->has_locals |= had_locals;
}
