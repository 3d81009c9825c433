// Lists of the jumps to each join.

#include "core/passes/join.h"

#include <string.h>

static uint32_t case_index(Joins *joins, IrRef block)
{
    IrModule *module = joins->jumps.module;
    IrRef construct = ir_inst(module, block)->parent;
    if (!map_get(&joins->case_numbers, block))
        for (uint32_t i = 0; i < ir_block_count(module, construct); i++)
            map_put(module->arena, &joins->case_numbers, ir_block(module, construct, i), i + 1);
    return (uint32_t)map_get(&joins->case_numbers, block) - 1;
}

IrRef join_of_jump(Joins *joins, IrRef jump)
{
    const IrModule *module = joins->jumps.module;
    const IrInst *inst = ir_inst(module, jump);
    if (inst->op == IR_EXIT)
        return inst->operands[0];
    return ir_block(module, inst->operands[0],
                    inst->op == IR_FALLTHROUGH ? case_index(joins, inst->parent) + 1
                                               : inst->op == IR_CONTINUE);
}

void joins_note(Joins *joins, IrRef jump)
{
    IrRef target = join_of_jump(joins, jump);
    ir_table_set(&joins->jumps, jump, ir_table_get(&joins->jumps, target));
    ir_table_set(&joins->jumps, target, jump);
}

// Counts on from the nearest earlier case that is known. That stays right while cases change in order.
static uint32_t case_arguments(Joins *joins, IrRef construct, uint32_t index)
{
    IrModule *module = joins->jumps.module;
    uint32_t known = index ? index - 1 : 0;
    while (known && !map_get(&joins->case_arguments, ir_block(module, construct, known)))
        known--;
    uint32_t first = known ? (uint32_t)map_get(&joins->case_arguments, ir_block(module, construct, known))
                           : 1 + ir_block_count(module, construct);
    while (known < index) {
        for (IrRef at = ir_inst(module, ir_block(module, construct, known))->first;
             ir_op(module, at) == IR_PARAMETER; at = ir_next(module, at))
            first++;
        map_put(module->arena, &joins->case_arguments, ir_block(module, construct, ++known), first);
    }
    return first;
}

Edge join_entry(Joins *joins, IrRef block)
{
    const IrModule *module = joins->jumps.module;
    IrRef construct = ir_inst(module, block)->parent;
    if (ir_op(module, construct) == IR_LOOP && ir_block(module, construct, 0) == block)
        return (Edge){construct, 2};
    if (ir_op(module, construct) != IR_SWITCH ||
        ir_inst(module, construct)->count == 1 + ir_block_count(module, construct))
        return (Edge){0};
    return (Edge){construct, case_arguments(joins, construct, case_index(joins, block))};
}

void joins_release(Joins *joins)
{
    ir_table_release(&joins->jumps);
    joins->case_numbers = joins->case_arguments = (Map){0};
}

void joins_read_edges(Joins *joins, IrRef target)
{
    IrModule *module = joins->jumps.module;
    joins->edges.count = 0;
    Edge entry = ir_op(module, target) == IR_BLOCK ? join_entry(joins, target) : (Edge){0};
    if (entry.from)
        VEC_PUSH(module->arena, &joins->edges, entry);
    for (IrRef jump = ir_table_get(&joins->jumps, target); jump; jump = ir_table_get(&joins->jumps, jump))
        VEC_PUSH(module->arena, &joins->edges, (Edge){jump, 1});
}

void joins_read(Joins *joins, IrRef target)
{
    IrModule *module = joins->jumps.module;
    bool is_block = ir_op(module, target) == IR_BLOCK;
    joins_read_edges(joins, target);
    joins->receivers.count = 0;
    for (IrRef at = is_block ? ir_inst(module, target)->first : ir_next(module, target);
         ir_op(module, at) == (is_block ? IR_PARAMETER : IR_RESULT); at = ir_next(module, at))
        VEC_PUSH(module->arena, &joins->receivers, at);
}

void joins_compact(Joins *joins)
{
    IrModule *module = joins->jumps.module;
    VEC_EACH (edge, &joins->edges) {
        IrInst *from = ir_inst(module, edge->from);
        uint32_t kept = edge->first;
        uint32_t end = edge->first;
        VEC_EACH (receiver, &joins->receivers) {
            from->operands[kept] = from->operands[end++];
            kept += ir_inst(module, *receiver)->parent != IR_NONE;
        }
        if (kept < end)
            memmove(from->operands + kept, from->operands + end, (from->count - end) * sizeof(IrRef));
        from->count -= end - kept;
    }
}

Receivers receivers_new(IrModule *module)
{
    IrTable empty = {.module = module};
    return (Receivers){.joins = {.jumps = empty}, .targets = empty, .indices = empty};
}

void receivers_note(void *context, IrRef ref)
{
    Receivers *receivers = context;
    const IrModule *module = receivers->targets.module;
    const IrInst *inst = ir_inst(module, ref);
    if (ir_is_jump(module, ref)) {
        joins_note(&receivers->joins, ref);
    } else if (inst->op == IR_PARAMETER || inst->op == IR_RESULT) {
        bool is_first = ir_op(module, inst->previous) != inst->op;
        IrRef target = inst->op == IR_PARAMETER ? inst->parent : inst->previous;
        ir_table_set(&receivers->targets, ref,
                     is_first ? target : ir_table_get(&receivers->targets, inst->previous));
        ir_table_set(&receivers->indices, ref,
                     is_first ? 0 : ir_table_get(&receivers->indices, inst->previous) + 1);
    }
}

uint32_t receivers_read(Receivers *receivers, IrRef receiver)
{
    joins_read_edges(&receivers->joins, ir_table_get(&receivers->targets, receiver));
    return ir_table_get(&receivers->indices, receiver);
}

void receivers_release(Receivers *receivers)
{
    joins_release(&receivers->joins);
    ir_table_release(&receivers->targets);
    ir_table_release(&receivers->indices);
}
