// Removes what cannot affect the shader's effects: values, whole constructs, results and block
// parameters, and locals that are only written. Everything is dead until something live needs it.

#include "core/passes/join.h"

typedef struct Liveness {
    IrModule *module;
    Receivers receivers;
    IrTable live;
    IrTable stores; // from a local to its latest store, and from a store to the one before
    IrRefs pending;
} Liveness;

static void mark(Liveness *l, IrRef ref)
{
    if (!ir_inst(l->module, ref)->parent || ir_table_get(&l->live, ref))
        return;
    ir_table_set(&l->live, ref, true);
    VEC_PUSH(l->module->arena, &l->pending, ref);
}

static void find_roots(void *context, IrRef ref)
{
    Liveness *l = context;
    IrOp op = ir_op(l->module, ref);
    IrRef root = op == IR_STORE ? ir_place_root(l->module, ir_operand(l->module, ref, 0)) : IR_NONE;
    if (ir_op(l->module, root) == IR_LOCAL) {
        ir_table_set(&l->stores, ref, ir_table_get(&l->stores, root));
        ir_table_set(&l->stores, root, ref);
    } else if (op == IR_RETURN || op == IR_TERMINATE || ir_has_effect(l->module, ref)) {
        mark(l, ref);
    } else {
        receivers_note(&l->receivers, ref);
    }
}

static void mark_jumps(Liveness *l, IrRef target)
{
    const IrTable *jumps = &l->receivers.joins.jumps;
    for (IrRef jump = ir_table_get(jumps, target); jump; jump = ir_table_get(jumps, jump))
        mark(l, jump);
}

static void mark_construct(Liveness *l, IrRef construct)
{
    IrOp op = ir_op(l->module, construct);
    if (op == IR_IF || op == IR_SWITCH)
        mark(l, ir_operand(l->module, construct, 0));
    mark_jumps(l, construct);
    for (uint32_t i = 0; i < ir_block_count(l->module, construct); i++)
        mark_jumps(l, ir_block(l->module, construct, i));
}

static void mark_needs(Liveness *l, IrRef ref)
{
    IrModule *module = l->module;
    const IrInst *inst = ir_inst(module, ref);
    ir_fetch_ahead(inst, -1); // down a chain of operands,
    ir_fetch_ahead(inst, 1);  // and up again for what was left pending
    mark(l, ir_owner(module, ref));
    if (ir_is_construct(module, ref)) {
        mark_construct(l, ref);
    } else if (inst->op == IR_PARAMETER || inst->op == IR_RESULT) {
        uint32_t index = receivers_read(&l->receivers, ref);
        VEC_EACH (edge, &l->receivers.joins.edges)
            mark(l, edge_argument(module, edge, index));
        if (inst->op == IR_RESULT)
            mark(l, ir_table_get(&l->receivers.targets, ref));
    } else if (inst->op == IR_LOCAL) {
        for (IrRef store = ir_table_get(&l->stores, ref); store; store = ir_table_get(&l->stores, store))
            mark(l, store);
    } else if (!ir_is_jump(module, ref)) {
        for (uint32_t i = 0; i < inst->count; i++)
            mark(l, ir_operand(module, ref, i));
    }
}

static void sweep_join(Liveness *l, IrRef target)
{
    Joins *joins = &l->receivers.joins;
    joins_read(joins, target);
    VEC_EACH (receiver, &joins->receivers)
        if (!ir_table_get(&l->live, *receiver))
            ir_remove(l->module, *receiver);
    joins_compact(joins);
}

static void sweep(void *context, IrRef ref)
{
    Liveness *l = context;
    IrModule *module = l->module;
    IrOp op = ir_op(module, ref);
    if (!ir_table_get(&l->live, ref)) {
        if (op != IR_PARAMETER && op != IR_UNREACHABLE)
            ir_remove(module, ref);
    } else if (ir_is_construct(module, ref)) {
        sweep_join(l, ref);
        for (uint32_t i = 0; (op == IR_LOOP || op == IR_SWITCH) && i < ir_block_count(module, ref); i++)
            sweep_join(l, ir_block(module, ref, i));
    }
}

void pass_remove_dead_code(IrModule *module)
{
    Liveness l = {.module = module,
                  .receivers = receivers_new(module),
                  .live = {.module = module},
                  .stores = {.module = module}};
    VEC_EACH (function, &module->functions) {
        ir_walk(module, ir_body(module, *function), find_roots, &l);
        while (l.pending.count)
            mark_needs(&l, l.pending.items[--l.pending.count]);
        ir_walk(module, ir_body(module, *function), sweep, &l);
    }
    receivers_release(&l.receivers);
    ir_table_release(&l.live);
    ir_table_release(&l.stores);
}
