// Replaces a small `if` with selects. Both of its branches then run, so they must be cheap and harmless.

#include "core/passes/fold.h"

enum { COST_LIMIT = 6, FLATTEN_COST_LIMIT = 40, SLOW = 4, TOO_COSTLY = 1000 };

// A uniform buffer is not such a place: behind a false condition it may be unbound, or too short.
static bool is_always_there(const IrModule *module, IrRef place)
{
    for (; ir_op(module, place) == IR_ACCESS; place = ir_operand(module, place, 0))
        if (ir_op(module, ir_operand(module, place, 1)) != IR_CONSTANT)
            return false;
    const IrInst *root = ir_inst(module, place);
    return root->op == IR_GLOBAL && root->global->space == IR_SPACE_PUSH_CONSTANT;
}

static uint32_t cost_of(const IrModule *module, IrRef ref)
{
    const IrInst *inst = ir_inst(module, ref);
    uint32_t traits = ir_op_traits(inst->op);
    switch (inst->op) {
    case IR_CONSTRUCT:
    case IR_SHUFFLE: return 0;
    case IR_EXTRACT:
    case IR_INSERT:
    case IR_ACCESS: return ir_op(module, ir_operand(module, ref, 1)) == IR_CONSTANT ? 0 : TOO_COSTLY;
    case IR_LOAD: return is_always_there(module, ir_operand(module, ref, 0)) ? 1 : TOO_COSTLY;
    case IR_SELECT:
    case IR_BITCAST:
    case IR_ANY:
    case IR_ALL:
    case IR_DOT: return 1;
    case IR_DIVIDE:
    case IR_REMAINDER: return scalar_is_float(inst->type->scalar) ? 2 : TOO_COSTLY; // may divide by zero
    default:
        if (!(traits & IR_TRAIT_EACH) || traits & IR_TRAIT_LANES)
            return TOO_COSTLY;
        return inst->op >= IR_SQRT && inst->op <= IR_ATANH ? SLOW : 1;
    }
}

static uint32_t branch_cost(const IrModule *module, IrRef construct, uint32_t index)
{
    IrRef block = ir_block(module, construct, index);
    IrRef last = ir_terminator(module, block);
    if (ir_op(module, last) != IR_EXIT || ir_operand(module, last, 0) != construct)
        return TOO_COSTLY;
    uint32_t cost = 0;
    for (IrRef at = ir_inst(module, block)->first; at != last && cost < TOO_COSTLY; at = ir_next(module, at))
        cost += cost_of(module, at);
    return cost;
}

bool fold_into_selects(IrBuilder *b, IrRef construct)
{
    IrModule *module = b->module;
    uint32_t flags = ir_inst(module, construct)->flags;
    uint32_t cost = branch_cost(module, construct, 0) + branch_cost(module, construct, 1);
    for (IrRef at = ir_next(module, construct); ir_op(module, at) == IR_RESULT; at = ir_next(module, at))
        if (ir_type_of(module, at)->kind > IR_TYPE_VECTOR)
            return false;
    if (cost > (flags & IR_FLAG_BRANCH ? 0 : flags & IR_FLAG_FLATTEN ? FLATTEN_COST_LIMIT : COST_LIMIT))
        return false;

    IrRef exits[2];
    ir_insert_before(b, construct);
    for (uint32_t i = 0; i < 2; i++) {
        IrRef block = ir_block(module, construct, i);
        exits[i] = ir_terminator(module, block);
        while (ir_inst(module, block)->first != exits[i])
            ir_move(b, ir_inst(module, block)->first);
    }
    for (uint32_t i = 1; ir_op(module, ir_next(module, construct)) == IR_RESULT; i++)
        ir_replace(module, ir_next(module, construct),
                   ir_select(b, ir_operand(module, construct, 0), ir_operand(module, exits[0], i),
                             ir_operand(module, exits[1], i)));
    ir_remove(module, construct);
    return true;
}
