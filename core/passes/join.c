// Lists of the jumps to each join.

#include "core/passes/join.h"

IrRef join_of_jump(const IrModule *module, IrRef jump)
{
    const IrInst *inst = ir_inst(module, jump);
    IrRef construct = inst->operands[0];
    if (inst->op == IR_EXIT)
        return construct;
    if (inst->op != IR_FALLTHROUGH)
        return ir_block(module, construct, inst->op == IR_CONTINUE);
    uint32_t index = 0;
    while (ir_block(module, construct, index) != inst->parent)
        index++;
    return ir_block(module, construct, index + 1);
}

void joins_note(Joins *joins, IrRef jump)
{
    IrRef target = join_of_jump(joins->jumps.module, jump);
    ir_table_set(&joins->jumps, jump, ir_table_get(&joins->jumps, target));
    ir_table_set(&joins->jumps, target, jump);
}

Edge join_entry(const IrModule *module, IrRef block)
{
    IrRef construct = ir_inst(module, block)->parent;
    if (ir_op(module, construct) == IR_LOOP && ir_block(module, construct, 0) == block)
        return (Edge){construct, 2};
    if (ir_op(module, construct) != IR_SWITCH || ir_op(module, ir_inst(module, block)->first) != IR_PARAMETER)
        return (Edge){0};
    Edge edge = {construct, 1 + ir_block_count(module, construct)};
    for (uint32_t i = 0; ir_block(module, construct, i) != block; i++)
        for (IrRef at = ir_inst(module, ir_block(module, construct, i))->first;
             ir_op(module, at) == IR_PARAMETER; at = ir_next(module, at))
            edge.first++;
    return edge;
}

void joins_read_edges(Joins *joins, IrRef target)
{
    IrModule *module = joins->jumps.module;
    joins->edges.count = 0;
    Edge entry = ir_op(module, target) == IR_BLOCK ? join_entry(module, target) : (Edge){0};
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
        for (uint32_t i = edge->first; i < from->count; i++) {
            uint32_t receiver = i - edge->first;
            if (receiver >= joins->receivers.count ||
                ir_inst(module, joins->receivers.items[receiver])->parent)
                from->operands[kept++] = from->operands[i];
        }
        from->count = kept;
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
    ir_table_release(&receivers->joins.jumps);
    ir_table_release(&receivers->targets);
    ir_table_release(&receivers->indices);
}
