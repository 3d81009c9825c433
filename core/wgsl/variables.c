// Leaves SSA: each block parameter and result becomes a load of a variable that the jumps to it store.
// Those that pass one source variable along share one again, so the text assigns it as the user did.
// Sharing is always safe: a value is loaded where it arrives, and the plan copies it if it is needed after
// the variable has changed.

#include "core/wgsl/legalize.h"

#include <stdlib.h>

// The parameters and results that share a variable. Until they are all known, a node of a union-find forest.
typedef struct Web {
    uint32_t parent;
    const Name *name;
    IrRef anchor; // the construct before which it is declared
    IrRef target; // the latest whose values include it
    IrRef variable;
} Web;

typedef struct Variables {
    VEC(Web) webs;
    IrTable web_of; // counted from 1
    IrRefs merges;  // all the parameters and results
} Variables;

static bool is_merge(const IrModule *module, IrRef ref)
{
    IrOp op = ir_op(module, ref);
    return op == IR_RESULT || (op == IR_PARAMETER && ir_op(module, ir_owner(module, ref)) != IR_FUNCTION);
}

static uint32_t add_web(Wgsl *w, IrRef merge)
{
    Variables *v = w->pass;
    VEC_PUSH(w->module->arena, &v->webs,
             (Web){.parent = v->webs.count, .name = ir_value_name(w->module, merge)});
    ir_table_set(&v->web_of, merge, v->webs.count);
    return v->webs.count - 1;
}

static uint32_t find_web(Wgsl *w, IrRef merge)
{
    Variables *v = w->pass;
    uint32_t known = ir_table_get(&v->web_of, merge);
    uint32_t at = known ? known - 1 : add_web(w, merge);
    Web *webs = v->webs.items;
    while (webs[at].parent != at)
        at = webs[at].parent = webs[webs[at].parent].parent;
    return at;
}

// The first of the merges that an instruction passes values to, and the index of the first value.
static IrRef first_merge(const IrModule *module, IrRef ref, uint32_t *index)
{
    IrRef target = ir_operand(module, ref, 0);
    *index = 1;
    switch (ir_op(module, ref)) {
    case IR_EXIT: return ir_inst(module, target)->next;
    case IR_CONTINUE: return ir_inst(module, ir_block(module, target, 1))->first;
    case IR_REPEAT: return ir_inst(module, ir_block(module, target, 0))->first;
    case IR_LOOP: *index = 2; return ir_inst(module, target)->first;
    default: return IR_NONE;
    }
}

static void join_webs(Wgsl *w, IrRef ref)
{
    IrModule *module = w->module;
    uint32_t index;
    IrRef merge = first_merge(module, ref, &index);
    for (; merge && index < ir_inst(module, ref)->count; index++, merge = ir_inst(module, merge)->next) {
        IrRef value = ir_operand(module, ref, index);
        uint32_t to = find_web(w, merge);
        uint32_t from = is_merge(module, value) ? find_web(w, value) : to;
        Web *webs = ((Variables *)w->pass)->webs.items;
        if (!webs[to].name && !is_merge(module, value) && ir_op(module, value) != IR_PARAMETER)
            webs[to].name = ir_value_name(module, value);
        if (from == to || (webs[from].name && webs[to].name && webs[from].name != webs[to].name))
            continue;
        webs[from].parent = to;
        webs[to].name = webs[to].name ? webs[to].name : webs[from].name;
    }
}

static bool is_inside(const IrModule *module, IrRef ref, IrRef block)
{
    while (ref && ref != block)
        ref = ir_inst(module, ref)->parent;
    return ref == block;
}

static void place_merges(Wgsl *w, IrRef construct, IrRef first)
{
    IrModule *module = w->module;
    Variables *v = w->pass;
    for (IrRef merge = first; merge && is_merge(module, merge); merge = ir_inst(module, merge)->next) {
        uint32_t at = find_web(w, merge);
        if (v->webs.items[at].target == first) // values that arrive together need a variable each
            at = add_web(w, merge);
        Web *web = &v->webs.items[at];
        web->target = first;
        if (!web->anchor)
            web->anchor = construct;
        while (!is_inside(module, construct, ir_inst(module, web->anchor)->parent))
            web->anchor = ir_owner(module, web->anchor);
        VEC_PUSH(module->arena, &v->merges, merge);
    }
}

static void place_webs(Wgsl *w, IrRef ref)
{
    IrModule *module = w->module;
    if (!(ir_op_traits(ir_op(module, ref)) & IR_TRAIT_CONSTRUCT))
        return;
    for (uint32_t i = 0; i < ir_block_count(module, ref); i++)
        place_merges(w, ref, ir_inst(module, ir_block(module, ref, i))->first);
    place_merges(w, ref, ir_inst(module, ref)->next);
}

static IrRef variable_of(Wgsl *w, IrRef merge)
{
    uint32_t at = find_web(w, merge);
    return ((Variables *)w->pass)->webs.items[at].variable;
}

typedef struct Copy {
    uint64_t order;
    IrRef operands[2];
} Copy;

static int compare_copies(const void *left, const void *right)
{
    const Copy *a = left;
    const Copy *b = right;
    return (a->order != b->order ? a->order < b->order : a->operands[0] < b->operands[0]) ? -1 : 1;
}

// Stores follow the order in which their values were made, which is usually that of the source, so few
// values need a copy. Those that probably change nothing come last, where they hinder no other.
static void store_values(Wgsl *w, IrRef ref)
{
    IrModule *module = w->module;
    IrInst *inst = ir_inst(module, ref);
    uint32_t first_index;
    IrRef merge = first_merge(module, ref, &first_index);
    if (!merge || inst->count == first_index)
        return;
    uint32_t count = inst->count - first_index;
    Copy *copies = ARENA_ARRAY(module->arena, Copy, count);
    for (uint32_t i = 0; i < count; i++, merge = ir_inst(module, merge)->next) {
        IrRef value = ir_operand(module, ref, first_index + i);
        IrRef variable = variable_of(w, merge);
        uint64_t rank = !is_merge(module, value) ? 1 : variable_of(w, value) == variable ? 2 : 0;
        copies[i] = (Copy){rank << 32 | value, {variable, value}};
    }
    qsort(copies, count, sizeof *copies, compare_copies);
    uint16_t flags = inst->op == IR_LOOP ? 0 : WGSL_FLAG_EDGE;
    for (uint32_t i = 0; i < count; i++)
        if (ir_op(module, copies[i].operands[1]) != IR_UNDEFINED)
            ir_emit(w->b,
                    &(IrInst){.op = IR_STORE, .flags = flags, .operands = copies[i].operands, .count = 2});
    inst->count = first_index;
}

void wgsl_leave_ssa(Wgsl *w)
{
    IrModule *module = w->module;
    Variables v = {.web_of = {.module = module}};
    w->pass = &v;
    wgsl_walk(w, join_webs);
    wgsl_walk(w, place_webs);
    VEC_EACH (merge, &v.merges) {
        Web *web = &v.webs.items[find_web(w, *merge)];
        if (web->variable)
            continue;
        ir_insert_before(w->b, web->anchor);
        web->variable = ir_local(w->b, ir_type_of(module, *merge), web->name);
    }
    if (v.merges.count)
        wgsl_walk(w, store_values);
    VEC_EACH (merge, &v.merges) {
        IrInst *inst = ir_inst(module, *merge);
        ir_add_operand(module, *merge, variable_of(w, *merge));
        inst->op = IR_LOAD;
        inst->flags = WGSL_FLAG_EDGE;
    }
    ir_table_release(&v.web_of);
    w->pass = NULL;
}
