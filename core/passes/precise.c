// Whatever a precise value is computed from is precise too.

#include "core/passes/join.h"

typedef struct Propagation {
    IrModule *module;
    Receivers receivers;
    IrRefs pending;
} Propagation;

static void mark(Propagation *p, IrRef ref)
{
    IrInst *inst = ir_inst(p->module, ref);
    if (inst->parent && !(inst->flags & IR_FLAG_PRECISE)) {
        inst->flags |= IR_FLAG_PRECISE;
        VEC_PUSH(p->module->arena, &p->pending, ref);
    }
}

static void find_marked(void *context, IrRef ref)
{
    Propagation *p = context;
    if (ir_inst(p->module, ref)->flags & IR_FLAG_PRECISE)
        VEC_PUSH(p->module->arena, &p->pending, ref);
}

static void mark_stored(void *context, IrRef ref)
{
    Propagation *p = context;
    if (ir_op(p->module, ref) != IR_STORE)
        return;
    IrRef root = ir_place_root(p->module, ir_operand(p->module, ref, 0));
    if (ir_inst(p->module, root)->flags & IR_FLAG_PRECISE)
        mark(p, ir_operand(p->module, ref, 1));
}

static void mark_sources(Propagation *p, IrRef ref)
{
    IrOp op = ir_op(p->module, ref);
    if (op == IR_PARAMETER || op == IR_RESULT) {
        uint32_t index = receivers_read(&p->receivers, ref);
        VEC_EACH (edge, &p->receivers.joins.edges)
            mark(p, edge_argument(p->module, edge, index));
    } else if (!ir_is_construct(p->module, ref)) {
        for (uint32_t i = 0; i < ir_inst(p->module, ref)->count; i++)
            mark(p, ir_operand(p->module, ref, i));
    }
}

void pass_propagate_precise(IrModule *module)
{
    if (!(module->flags_seen & IR_FLAG_PRECISE))
        return;
    Propagation p = {.module = module, .receivers = receivers_new(module)};
    ir_walk_functions(module, find_marked, &p);
    if (p.pending.count)
        ir_walk_functions(module, receivers_note, &p.receivers);
    while (p.pending.count) {
        while (p.pending.count)
            mark_sources(&p, p.pending.items[--p.pending.count]);
        ir_walk_functions(module, mark_stored, &p);
    }
    receivers_release(&p.receivers);
}
