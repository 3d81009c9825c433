// Reuses a value that is already in scope instead of computing it again, and one that was loaded or
// stored instead of loading it again.

#include "core/passes/analysis.h"
#include "core/spirv/grammar.h"

// How many stores a load looks past, so that the pass stays linear.
enum { STORE_LIMIT = 16 };
enum { LISTED_USERS = 4 };

typedef struct Numbering {
    IrModule *module;
    IrTable open; // blocks around the instruction in hand

    // For each value, a list of the first few pure instructions whose newest operand it is.
    IrTable latest_users, earlier_users;
    IrSet others; // the later ones

    // What a place holds is known if nothing may have changed it since it was last seen.
    IrTable last_access; // of a place: a load or store
    IrTable times;       // of a load or store
    IrTable stores;      // from a variable to its latest store, and from a store to the one before
    uint32_t clock, all_changed;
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

// Most values have few users, so most instructions are settled among those of their newest operand, which are
// near them in memory. Only the others go to the hash table.
static void number(Numbering *n, IrRef ref)
{
    IrModule *module = n->module;
    const IrInst *inst = ir_inst(module, ref);
    IrRef newest = IR_NONE;
    for (uint32_t i = 0; i < inst->count; i++)
        newest = ir_operand(module, ref, i) > newest ? inst->operands[i] : newest;
    IrRef latest = ir_table_get(&n->latest_users, newest);
    if (!latest) {
        ir_table_set(&n->latest_users, newest, ref);
        return;
    }

    IrInst forms[] = {*inst, *inst};
    bool commutes = ir_op_traits(inst->op) & IR_TRAIT_COMMUTES;
    IrRef swapped[] = {commutes ? inst->operands[1] : IR_NONE, commutes ? inst->operands[0] : IR_NONE};
    forms[1].operands = swapped;
    uint32_t listed = 0;
    for (int i = 0; i <= commutes; i++) {
        IrRef known = latest;
        for (listed = 0;
             known && !(ir_inst_equal(ir_inst(module, known), &forms[i]) && is_in_scope(n, known)); listed++)
            known = ir_table_get(&n->earlier_users, known);
        if (listed == LISTED_USERS)
            known = ir_set_find(module, &n->others, &forms[i]);
        if (known && is_in_scope(n, known)) {
            reuse(n, ref, known);
            return;
        }
    }
    if (listed == LISTED_USERS) {
        *ir_set_place(module, &n->others, inst) = ref;
    } else {
        ir_table_set(&n->earlier_users, ref, latest);
        ir_table_set(&n->latest_users, newest, ref);
    }
}

// Whether no other variable can name the same memory.
static bool is_distinct(const IrInst *root)
{
    return root->op == IR_LOCAL || (root->op == IR_GLOBAL && (root->global->space == IR_SPACE_PRIVATE ||
                                                              root->global->space == IR_SPACE_WORKGROUP ||
                                                              root->global->space == IR_SPACE_OUTPUT));
}

// Variables that may alias share one list of stores, under a key that is no variable or store.
static IrRef store_list(const IrModule *module, IrRef root)
{
    return is_distinct(ir_inst(module, root)) ? root : module->functions.items[0];
}

static bool is_ray_data(const IrGlobal *global)
{
    switch (global->storage_class) {
    case SpvStorageClassRayPayloadKHR:
    case SpvStorageClassIncomingRayPayloadKHR:
    case SpvStorageClassHitAttributeKHR:
    case SpvStorageClassCallableDataKHR:
    case SpvStorageClassIncomingCallableDataKHR: return true;
    default: return false;
    }
}

// Decorations such as Coherent and Volatile ask for every access to be made.
static bool is_tracked(const IrInst *root)
{
    if (root->op != IR_GLOBAL)
        return root->op == IR_LOCAL;
    IrSpace space = root->global->space;
    return !root->global->decorations.count && (is_distinct(root) || space == IR_SPACE_STORAGE ||
                                                space == IR_SPACE_INPUT || is_ray_data(root->global));
}

static uint32_t depth_of(const IrModule *module, IrRef place)
{
    uint32_t depth = 0;
    for (; ir_op(module, place) == IR_ACCESS; place = ir_operand(module, place, 0))
        depth++;
    return depth;
}

// Whether they are different parts of one variable. Two descriptors of an array may name one buffer.
static bool are_disjoint(const IrModule *module, IrRef left, IrRef right)
{
    uint32_t left_depth = depth_of(module, left);
    uint32_t right_depth = depth_of(module, right);
    for (; left_depth > right_depth; left_depth--)
        left = ir_operand(module, left, 0);
    for (; right_depth > left_depth; right_depth--)
        right = ir_operand(module, right, 0);
    bool differ = false;
    for (; left_depth; left_depth--) {
        int64_t i;
        int64_t j;
        differ |= ir_as_integer(module, ir_operand(module, left, 1), &i) &&
                  ir_as_integer(module, ir_operand(module, right, 1), &j) && i != j;
        left = ir_operand(module, left, 0);
        right = ir_operand(module, right, 0);
    }
    const IrInst *root = ir_inst(module, left);
    return differ && left == right && (root->op == IR_LOCAL || !root->global->descriptor_rank);
}

static bool is_unchanged_since(const Numbering *n, IrRef place, IrRef root, uint32_t time)
{
    if (time <= n->all_changed)
        return false;
    IrRef store = ir_table_get(&n->stores, store_list(n->module, root));
    for (int i = 0; ir_table_get(&n->times, store) > time; i++, store = ir_table_get(&n->stores, store))
        if (i == STORE_LIMIT || !are_disjoint(n->module, place, ir_operand(n->module, store, 0)))
            return false;
    return true;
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
    if (is_unchanged_since(n, place, root, ir_table_get(&n->times, last)) && is_in_scope(n, last))
        ir_replace(module, load, ir_op(module, last) == IR_STORE ? ir_operand(module, last, 1) : last);
    else
        note_access(n, place, load);
}

static void visit_store(Numbering *n, IrRef store)
{
    IrRef place = ir_operand(n->module, store, 0);
    IrRef root = ir_place_root(n->module, place);
    if (ir_op(n->module, root) == IR_LOCAL || ir_op(n->module, root) == IR_GLOBAL) {
        IrRef list = store_list(n->module, root);
        ir_table_set(&n->stores, store, ir_table_get(&n->stores, list));
        ir_table_set(&n->stores, list, store);
    } else {
        n->all_changed = ++n->clock;
    }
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
    Numbering n = {.module = module,
                   .open = empty,
                   .latest_users = empty,
                   .earlier_users = empty,
                   .last_access = empty,
                   .times = empty,
                   .stores = empty};
    VEC_EACH (function, &module->functions)
        visit_block(&n, ir_body(module, *function));
    ir_table_release(&n.open);
    ir_table_release(&n.latest_users);
    ir_table_release(&n.earlier_users);
    ir_set_release(module, &n.others);
    ir_table_release(&n.last_access);
    ir_table_release(&n.times);
    ir_table_release(&n.stores);
}
