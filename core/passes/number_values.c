// Reuses a value that is already in scope instead of computing it again, and one that was loaded or
// stored instead of loading it again.

#include "core/passes/analysis.h"

typedef struct Numbering {
    IrModule *module;
    IrTable open;        // blocks around the instruction in hand
    IrTable first_users; // from a value to the first pure instruction whose newest operand it is
    IrSet others;        // the later ones

    // What a place holds is known if it was seen after the last time that it may have changed.
    IrTable last_access; // of a place: a load or store
    IrTable times;       // of a load or store; and of a variable, when it was last written
    uint32_t clock, all_changed, shared_changed;
} Numbering;

static bool is_in_scope(const Numbering *n, IrRef ref)
{
    return ir_table_get(&n->open, ir_inst(n->module, ref)->parent);
}

static void reuse(Numbering *n, IrRef ref, IrRef value)
{
    uint16_t flags = ir_inst(n->module, ref)->flags;
    if (!(flags & IR_FLAG_RELAXED) && ir_inst(n->module, value)->parent)
        ir_inst(n->module, value)->flags &= (uint16_t)~IR_FLAG_RELAXED;
    ir_add_flags(n->module, value, flags & (IR_FLAG_PRECISE | IR_FLAG_NON_UNIFORM));
    ir_replace(n->module, ref, value);
}

// Most values have one user, so most instructions are settled by a look at their newest operand, which is
// near them in memory. Only the others go to the hash table.
static void number(Numbering *n, IrRef ref)
{
    IrModule *module = n->module;
    const IrInst *inst = ir_inst(module, ref);
    IrRef newest = IR_NONE;
    for (uint32_t i = 0; i < inst->count; i++)
        newest = ir_operand(module, ref, i) > newest ? inst->operands[i] : newest;
    IrRef first = ir_table_get(&n->first_users, newest);
    if (!first) {
        ir_table_set(&n->first_users, newest, ref);
        return;
    }

    IrInst forms[] = {*inst, *inst};
    bool commutes = ir_op_traits(inst->op) & IR_TRAIT_COMMUTES;
    IrRef swapped[] = {commutes ? inst->operands[1] : IR_NONE, commutes ? inst->operands[0] : IR_NONE};
    forms[1].operands = swapped;
    for (int i = 0; i <= commutes; i++) {
        IrRef known = ir_inst_equal(ir_inst(module, first), &forms[i]) && is_in_scope(n, first)
                          ? first
                          : ir_set_find(module, &n->others, &forms[i]);
        if (known && is_in_scope(n, known)) {
            reuse(n, ref, known);
            return;
        }
    }
    *ir_set_place(module, &n->others, inst) = ref;
}

// Whether no other variable can name the same memory.
static bool is_distinct(const IrInst *root)
{
    return root->op == IR_LOCAL || (root->op == IR_GLOBAL && (root->global->space == IR_SPACE_PRIVATE ||
                                                              root->global->space == IR_SPACE_WORKGROUP ||
                                                              root->global->space == IR_SPACE_OUTPUT));
}

// Decorations such as Coherent and Volatile ask for every access to be made.
static bool is_tracked(const IrInst *root)
{
    return root->op == IR_LOCAL || (root->op == IR_GLOBAL && !root->global->decorations.count &&
                                    (is_distinct(root) || root->global->space == IR_SPACE_STORAGE));
}

static void note_access(Numbering *n, IrRef place, IrRef access)
{
    ir_table_set(&n->last_access, place, access);
    ir_table_set(&n->times, access, ++n->clock);
}

static void visit_load(Numbering *n, IrRef load)
{
    IrModule *module = n->module;
    IrRef place = ir_operand(module, load, 0);
    IrRef root = ir_place_root(module, place);
    if (ir_place_is_read_only(module, root)) {
        number(n, load);
        return;
    }
    if (!is_tracked(ir_inst(module, root)))
        return;
    IrRef last = ir_table_get(&n->last_access, place);
    uint32_t time = ir_table_get(&n->times, last);
    uint32_t changed = is_distinct(ir_inst(module, root)) ? ir_table_get(&n->times, root) : n->shared_changed;
    if (time > changed && time > n->all_changed && is_in_scope(n, last))
        ir_replace(module, load, ir_op(module, last) == IR_STORE ? ir_operand(module, last, 1) : last);
    else
        note_access(n, place, load);
}

static void visit_store(Numbering *n, IrRef store)
{
    IrRef place = ir_operand(n->module, store, 0);
    IrRef root = ir_place_root(n->module, place);
    if (is_distinct(ir_inst(n->module, root)))
        ir_table_set(&n->times, root, ++n->clock);
    else if (ir_op(n->module, root) == IR_GLOBAL)
        n->shared_changed = ++n->clock;
    else
        n->all_changed = ++n->clock;
    note_access(n, place, store);
}

static bool is_pure(const IrModule *module, IrRef ref)
{
    if (ir_op(module, ref) == IR_IMAGE_LOAD)
        return ir_type_of(module, ir_operand(module, ref, 0))->access == IR_ACCESS_READ;
    return ir_op_traits(ir_op(module, ref)) & IR_TRAIT_PURE;
}

static void visit_block(Numbering *n, IrRef block)
{
    IrModule *module = n->module;
    ir_table_set(&n->open, block, true);
    IR_EACH_SAFE (each, module, block) {
        IrOp op = ir_op(module, each);
        if (op == IR_LOAD)
            visit_load(n, each);
        else if (op == IR_STORE)
            visit_store(n, each);
        else if (op == IR_LOOP || op == IR_ASSEMBLY || ir_has_effect(module, each))
            n->all_changed = ++n->clock;
        else if (is_pure(module, each))
            number(n, each);
        for (uint32_t i = 0; ir_op_traits(op) & IR_TRAIT_CONSTRUCT && i < ir_block_count(module, each); i++)
            visit_block(n, ir_block(module, each, i));
    }
    ir_table_set(&n->open, block, false);
}

void pass_number_values(IrModule *module)
{
    IrTable empty = {.module = module};
    Numbering n = {
        .module = module, .open = empty, .first_users = empty, .last_access = empty, .times = empty};
    VEC_EACH (function, &module->functions)
        visit_block(&n, ir_body(module, *function));
    ir_table_release(&n.open);
    ir_table_release(&n.first_users);
    ir_table_release(&n.last_access);
    ir_table_release(&n.times);
}
