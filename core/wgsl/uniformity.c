// WGSL rejects a barrier unless its own analysis proves that the whole workgroup reaches it together. This
// pass runs the same analysis, as a graph of what depends on what. Where only loads of groupshared memory
// stand in the way they become workgroupUniformLoad; anything else is reported at the barrier.

#include "core/wgsl/codes.h"
#include "core/wgsl/legalize.h"

#include "spirv_enums.h"

// A node is an IrRef. A value's is the value; a variable's, its content; a block's, whether it is entered;
// a construct's, whether its end is reached; a function's, all that a call gives back.
typedef struct Edge {
    IrRef node;
    uint32_t next; // counted from 1
} Edge;

typedef struct Edges {
    IrTable first;
    VEC(Edge) list;
} Edges;

typedef struct Uniformity {
    Wgsl *w;
    Edges forward, backward;
    IrRefs sources, barriers, shared_loads;
    IrTable has_barrier; // functions
} Uniformity;

// What may leave a block other than by its end.
enum { ESCAPE_BREAK = 1, ESCAPE_CONTINUE = 2, ESCAPE_RETURN = 4 };

static void add_edge(Arena *arena, Edges *edges, IrRef from, IrRef to)
{
    VEC_PUSH(arena, &edges->list, (Edge){to, ir_table_get(&edges->first, from)});
    ir_table_set(&edges->first, from, edges->list.count);
}

static void depend(Uniformity *u, IrRef node, IrRef on)
{
    if (!on)
        return;
    add_edge(u->w->module->arena, &u->forward, on, node);
    add_edge(u->w->module->arena, &u->backward, node, on);
}

static void depend_on_operands(Uniformity *u, IrRef ref)
{
    for (uint32_t i = 0; i < ir_inst(u->w->module, ref)->count; i++)
        depend(u, ref, ir_operand(u->w->module, ref, i));
}

static void pass_values(Uniformity *u, IrRef first, IrRef source, uint32_t index, IrRef flow)
{
    IrModule *module = u->w->module;
    for (; index < ir_inst(module, source)->count; index++, first = ir_inst(module, first)->next) {
        depend(u, first, ir_operand(module, source, index));
        depend(u, first, flow);
    }
}

static bool is_uniform_global(const IrInst *inst)
{
    const IrGlobal *global = inst->global;
    switch (global->space) {
    case IR_SPACE_UNIFORM:
    case IR_SPACE_HANDLE: return true;
    case IR_SPACE_STORAGE: return global->access == IR_ACCESS_READ;
    case IR_SPACE_INPUT:
        return global->builtin == SpvBuiltInWorkgroupId || global->builtin == SpvBuiltInNumWorkgroups;
    default: return false;
    }
}

static void trace_load(Uniformity *u, IrRef ref, IrRef flow)
{
    IrModule *module = u->w->module;
    const IrInst *root = ir_inst(module, ir_place_root(module, ir_operand(module, ref, 0)));
    if (root->op != IR_GLOBAL)
        return;
    // Only an entry point has its inputs as parameters; other functions read private copies.
    if (is_uniform_global(root) && (root->global->space != IR_SPACE_INPUT || wgsl_entry_point(u->w)))
        return;
    if (root->global->space == IR_SPACE_WORKGROUP && ir_table_get(&u->has_barrier, u->w->function)) {
        depend(u, ref, flow);
        VEC_PUSH(module->arena, &u->shared_loads, ref);
    } else {
        VEC_PUSH(module->arena, &u->sources, ref);
    }
}

static void trace_write(Uniformity *u, IrRef ref, IrRef place, IrRef flow)
{
    IrRef root = ir_place_root(u->w->module, place);
    if (ir_op(u->w->module, root) == IR_GLOBAL)
        return;
    depend(u, root, ref);
    depend(u, root, flow);
    if (ir_op(u->w->module, root) == IR_PARAMETER)
        depend(u, u->w->function, root);
}

// Arguments are followed into a callee only if it has a barrier, so that other calls do not taint each other.
static void trace_call(Uniformity *u, IrRef ref, IrRef flow)
{
    IrModule *module = u->w->module;
    IrRef callee = ir_operand(module, ref, 0);
    IrRef body = ir_inst(module, callee)->function->body;
    for (uint32_t i = 1; i < ir_inst(module, ref)->count; i++)
        if (ir_type_of(module, ir_operand(module, ref, i))->kind == IR_TYPE_PLACE)
            trace_write(u, ref, ir_operand(module, ref, i), flow);
    if (ir_table_get(&u->has_barrier, callee)) {
        depend(u, body, flow);
        pass_values(u, ir_inst(module, body)->first, ref, 1, IR_NONE);
    }
}

static void trace_instruction(Uniformity *u, IrRef ref, IrRef flow)
{
    IrModule *module = u->w->module;
    const IrInst *inst = ir_inst(module, ref);
    if (inst->op == IR_BARRIER) {
        depend(u, ref, flow);
        VEC_PUSH(module->arena, &u->barriers, ref);
        return;
    }
    depend_on_operands(u, ref);
    if (inst->op == IR_LOAD)
        trace_load(u, ref, flow);
    else if (inst->op == IR_STORE)
        trace_write(u, ref, ir_operand(module, ref, 0), flow);
    else if (inst->op == IR_CALL)
        trace_call(u, ref, flow);
    else if (ir_op_traits(inst->op) & (IR_TRAIT_WRITES | IR_TRAIT_LANES) && !(inst->flags & IR_FLAG_PURE))
        VEC_PUSH(module->arena, &u->sources, ref);
}

static uint32_t trace_terminator(Uniformity *u, IrRef ref, IrRef flow)
{
    IrModule *module = u->w->module;
    IrRef target = ir_operand(module, ref, 0);
    switch (ir_op(module, ref)) {
    case IR_EXIT:
        pass_values(u, ir_inst(module, target)->next, ref, 1, flow);
        return ir_op(module, target) == IR_IF ? 0 : ESCAPE_BREAK;
    case IR_CONTINUE:
        pass_values(u, ir_inst(module, ir_block(module, target, 1))->first, ref, 1, flow);
        return ESCAPE_CONTINUE;
    case IR_REPEAT:
        pass_values(u, ir_inst(module, ir_block(module, target, 0))->first, ref, 1, flow);
        return 0;
    case IR_RETURN:
        depend(u, u->w->function, target);
        depend(u, u->w->function, flow);
        return ESCAPE_RETURN;
    default: return 0;
    }
}

static uint32_t trace_block(Uniformity *u, IrRef block, IrRef *flow);

// Invocations meet again after a construct unless some can leave it another way. Those of a loop that
// parted in one iteration stay parted in the next.
static uint32_t trace_construct(Uniformity *u, IrRef ref, IrRef *flow)
{
    IrModule *module = u->w->module;
    IrOp op = ir_op(module, ref);
    uint32_t escapes = 0;
    depend(u, ref, *flow);
    if (op == IR_LOOP)
        pass_values(u, ir_inst(module, ir_block(module, ref, 0))->first, ref, 2, *flow);
    for (uint32_t i = 0; i < ir_block_count(module, ref); i++) {
        IrRef block = ir_block(module, ref, i);
        depend(u, block, op == IR_LOOP ? ref : *flow);
        if (op == IR_IF || op == IR_SWITCH)
            depend(u, block, ir_operand(module, ref, 0));
        IrRef inner = block;
        escapes |= trace_block(u, block, &inner);
        depend(u, ref, inner);
    }
    if (op != IR_IF)
        escapes &= op == IR_LOOP ? ESCAPE_RETURN : ~(uint32_t)ESCAPE_BREAK;
    if (escapes)
        *flow = ref;
    return escapes;
}

static uint32_t trace_block(Uniformity *u, IrRef block, IrRef *flow)
{
    uint32_t escapes = 0;
    IR_EACH (each, u->w->module, block) {
        uint32_t traits = ir_op_traits(ir_op(u->w->module, each));
        if (traits & IR_TRAIT_CONSTRUCT)
            escapes |= trace_construct(u, each, flow);
        else if (traits & IR_TRAIT_TERMINATOR)
            escapes |= trace_terminator(u, each, *flow);
        else
            trace_instruction(u, each, *flow);
    }
    return escapes;
}

// Marks each node that can be reached with the start that it was reached from.
static IrTable spread(IrModule *module, const Edges *edges, const IrRefs *starts)
{
    IrTable origins = {.module = module};
    IrRefs pending = {0};
    VEC_EACH (start, starts) {
        ir_table_set(&origins, *start, *start);
        VEC_PUSH(module->arena, &pending, *start);
    }
    while (pending.count) {
        IrRef node = pending.items[--pending.count];
        for (uint32_t at = ir_table_get(&edges->first, node); at; at = edges->list.items[at - 1].next) {
            IrRef reached = edges->list.items[at - 1].node;
            if (ir_table_get(&origins, reached))
                continue;
            ir_table_set(&origins, reached, ir_table_get(&origins, node));
            VEC_PUSH(module->arena, &pending, reached);
        }
    }
    return origins;
}

static void note_barrier(Wgsl *w, IrRef ref)
{
    Uniformity *u = w->pass;
    IrOp op = ir_op(w->module, ref);
    if (op == IR_BARRIER || (op == IR_CALL && ir_table_get(&u->has_barrier, ir_operand(w->module, ref, 0))))
        ir_table_set(&u->has_barrier, w->function, true);
}

static void report_divergent_barriers(Uniformity *u)
{
    Compile *compile = u->w->module->compile;
    IrTable tainted = spread(u->w->module, &u->forward, &u->sources);
    VEC_EACH (barrier, &u->barriers) {
        IrRef source = ir_table_get(&tainted, *barrier);
        if (!source)
            continue;
        report_error(
            compile, wgsl_locate(u->w, *barrier), CODE_WGSL_UNIFORMITY,
            "WGSL allows a barrier only where every invocation of the workgroup is sure to reach it");
        report_note(compile, wgsl_locate(u->w, source), "whether it is reached depends on this value");
    }
}

void wgsl_check_uniformity(Wgsl *w)
{
    IrModule *module = w->module;
    if (!ir_module_has(module, IR_BARRIER))
        return;
    Uniformity u = {.w = w};
    u.forward.first = u.backward.first = u.has_barrier = (IrTable){.module = module};
    w->pass = &u;
    wgsl_walk(w, note_barrier);
    w->pass = NULL;
    VEC_EACH (function, &module->functions) {
        w->function = *function;
        IrRef flow = ir_inst(module, *function)->function->body;
        trace_block(&u, flow, &flow);
    }
    report_divergent_barriers(&u);

    IrTable needed = spread(module, &u.backward, &u.barriers);
    VEC_EACH (load, &u.shared_loads) {
        if (!ir_table_get(&needed, *load))
            continue;
        IrRef place = ir_operand(module, *load, 0);
        ir_insert_before(w->b, *load);
        ir_replace(module, *load,
                   wgsl_native(w, "workgroupUniformLoad", ir_type_of(module, *load), &place, 1, false));
    }
}
