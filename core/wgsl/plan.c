// Walks each function backwards, so that the statements in which a value would be printed are known before
// it is. A load moves to those statements only if nothing can write its variable on the way there.

#include "core/wgsl/plan.h"

enum { DEEPEST_EXPRESSION = 8, MOST_REPEATS = 16 };

// Memory that is written without being named: by any call, and by any effect at all.
#define KEY_PRIVATE UINT64_MAX
#define KEY_SHARED (UINT64_MAX - 1)

typedef struct Site {
    IrRef statement;
    uint32_t next; // counted from 1
} Site;

typedef struct Plan {
    IrModule *module;
    IrTable roles, positions, ends, depths;
    IrTable first_site, site_counts;
    IrTable first_mention; // of each local
    VEC(Site) sites;
    Map writes;      // from a variable to its ascending positions
    Map edge_stores; // from a variable and a block to a position
    uint32_t position;
} Plan;

static uint32_t position_of(const Plan *p, IrRef ref)
{
    return ir_table_get(&p->positions, ref);
}

static bool has_effect(const IrInst *inst)
{
    uint32_t traits = ir_op_traits(inst->op);
    return traits & (IR_TRAIT_WRITES | IR_TRAIT_CONSTRUCT | IR_TRAIT_TERMINATOR) &&
           !(inst->flags & IR_FLAG_PURE);
}

static void note_write(Plan *p, uint64_t key)
{
    WordVec *positions = map_get_pointer(&p->writes, key);
    if (!positions) {
        positions = ARENA_NEW(p->module->arena, WordVec);
        map_put_pointer(p->module->arena, &p->writes, key, positions);
    }
    VEC_PUSH(p->module->arena, positions, p->position);
}

// A store before a jump counts where the jump lands, at the load that follows it, and not in the code
// between.
static void note_writes(Plan *p, IrRef ref)
{
    IrModule *module = p->module;
    const IrInst *inst = ir_inst(module, ref);
    IrRef root = ir_place_root(module, ir_operand(module, ref, 0));
    if (inst->op == IR_STORE && inst->flags & WGSL_FLAG_EDGE) {
        map_put(module->arena, &p->edge_stores, (uint64_t)root << 32 | inst->parent, p->position);
    } else if (inst->op == IR_STORE || inst->flags & WGSL_FLAG_EDGE) {
        note_write(p, wgsl_is_shared(wgsl_root_global(module, root)) ? KEY_SHARED : root);
    } else if (ir_op_traits(inst->op) & IR_TRAIT_WRITES && has_effect(inst)) {
        note_write(p, KEY_SHARED);
        if (inst->op == IR_CALL)
            note_write(p, KEY_PRIVATE);
        for (uint32_t i = 1; inst->op == IR_CALL && i < inst->count; i++)
            if (ir_type_of(module, ir_operand(module, ref, i))->kind == IR_TYPE_PLACE)
                note_write(p, ir_operand(module, ref, i));
    }
}

static void number_block(Plan *p, IrRef block)
{
    IrModule *module = p->module;
    ir_table_set(&p->positions, block, ++p->position);
    IR_EACH (each, module, block) {
        ir_table_set(&p->positions, each, ++p->position);
        note_writes(p, each);
        for (uint32_t i = 0; i < ir_block_count(module, each); i++)
            number_block(p, ir_block(module, each, i));
    }
    ir_table_set(&p->ends, block, ++p->position);
}

static bool has_write(const Plan *p, uint64_t key, uint32_t after, uint32_t before)
{
    const WordVec *positions = map_get_pointer(&p->writes, key);
    if (!positions)
        return false;
    uint32_t low = 0;
    for (uint32_t high = positions->count; low < high;) {
        uint32_t middle = low + (high - low) / 2;
        if (positions->items[middle] <= after)
            low = middle + 1;
        else
            high = middle;
    }
    return low < positions->count && positions->items[low] < before;
}

// Whether a write can run between a load and a statement. The other arms of a branch cannot.
static bool is_written_between(const Plan *p, uint64_t key, IrRef load, IrRef at)
{
    IrModule *module = p->module;
    IrRef home = ir_inst(module, load)->parent;
    for (IrRef block; (block = ir_inst(module, at)->parent) != home; at = ir_inst(module, block)->parent) {
        IrRef owner = ir_inst(module, block)->parent;
        if (has_write(p, key, position_of(p, block), position_of(p, at)))
            return true;
        if (ir_op(module, owner) != IR_LOOP)
            continue;
        if (ir_block(module, owner, 0) == home) // seen from the continuing block
            return has_write(p, key, position_of(p, load), ir_table_get(&p->ends, home));
        if (has_write(p, key, position_of(p, owner), ir_table_get(&p->ends, ir_block(module, owner, 1))))
            return true;
    }
    return has_write(p, key, position_of(p, load), position_of(p, at));
}

// Whether loading again at a statement gives the same value.
static bool is_intact(const Plan *p, IrRef load, IrRef site)
{
    IrModule *module = p->module;
    IrRef root = ir_place_root(module, ir_operand(module, load, 0));
    const IrGlobal *global = wgsl_root_global(module, root);
    if (wgsl_is_shared(global))
        return !is_written_between(p, KEY_SHARED, load, site);
    if (global && global->space != IR_SPACE_PRIVATE)
        return true;
    uint64_t edge = map_get(&p->edge_stores, (uint64_t)root << 32 | ir_inst(module, site)->parent);
    return !(edge && edge < position_of(p, site)) && !is_written_between(p, root, load, site) &&
           !(global && is_written_between(p, KEY_PRIVATE, load, site));
}

static bool can_move_load(const Plan *p, IrRef load)
{
    for (uint32_t at = ir_table_get(&p->first_site, load); at; at = p->sites.items[at - 1].next)
        if (!is_intact(p, load, p->sites.items[at - 1].statement))
            return false;
    return true;
}

static bool has_fixed_indices(const IrModule *module, IrRef place)
{
    for (; ir_op(module, place) == IR_ACCESS; place = ir_operand(module, place, 0))
        if (ir_op(module, ir_operand(module, place, 1)) != IR_CONSTANT)
            return false;
    return true;
}

// Whether it is only a path to a variable or a member, which costs nothing to repeat.
static bool is_path(const IrModule *module, IrRef ref)
{
    const IrInst *inst = ir_inst(module, ref);
    if (inst->op == IR_SHUFFLE ||
        (inst->op == IR_EXTRACT && ir_op(module, ir_operand(module, ref, 1)) == IR_CONSTANT))
        return true;
    IrRef place = ir_operand(module, ref, 0);
    return inst->op == IR_LOAD && has_fixed_indices(module, place) &&
           !wgsl_is_shared(wgsl_root_global(module, place));
}

// A value keeps the user's name, unless it goes straight into a variable or a field of that name.
static bool wants_name(const Plan *p, IrRef ref, IrRef site)
{
    IrModule *module = p->module;
    const IrInst *inst = ir_inst(module, ref);
    if (!ir_value_name(module, ref) || inst->flags & WGSL_FLAG_EDGE)
        return false;
    if (inst->op == IR_LOAD && ir_op(module, ir_operand(module, ref, 0)) == IR_LOCAL)
        return false;
    return ir_op(module, site) != IR_STORE || ir_operand(module, site, 1) != ref ||
           ir_table_get(&p->site_counts, ref) > 1;
}

// A call may stand in the next statement if nothing else is evaluated there.
static bool is_used_at_once(const IrModule *module, IrRef ref, IrRef site)
{
    if (ir_inst(module, ref)->next != site)
        return false;
    return ir_op(module, site) == IR_RETURN ||
           (ir_op(module, site) == IR_STORE && has_fixed_indices(module, ir_operand(module, site, 0)));
}

// A continuing block sees the body's values only when it is the body's sole continuation.
static bool runs_as_often(const IrModule *module, IrRef ref, IrRef site)
{
    IrRef owner = ir_owner(module, ref);
    return ir_inst(module, site)->parent == ir_inst(module, ref)->parent ||
           (ir_op(module, owner) == IR_LOOP && ir_owner(module, site) == owner);
}

static Role choose_role(const Plan *p, IrRef ref)
{
    IrModule *module = p->module;
    const IrInst *inst = ir_inst(module, ref);
    uint32_t uses = ir_table_get(&p->site_counts, ref);
    if (!uses)
        return has_effect(inst) ? ROLE_STATEMENT : ROLE_NONE;
    if (inst->op == IR_ACCESS || inst->op == IR_PARAMETER || ir_type_is_handle(inst->type))
        return ROLE_NESTED;
    IrRef site = p->sites.items[ir_table_get(&p->first_site, ref) - 1].statement;
    if (inst->op == IR_DETACH || wants_name(p, ref, site))
        return ROLE_LET;
    if (has_effect(inst) ||
        ir_op_traits(inst->op) & IR_TRAIT_LANES) // not behind && or ||, which would skip it
        return uses == 1 && is_used_at_once(module, ref, site) ? ROLE_NESTED : ROLE_LET;
    bool is_single =
        uses == 1 && runs_as_often(module, ref, site) && ir_table_get(&p->depths, ref) < DEEPEST_EXPRESSION;
    bool repeats = is_path(module, ref) &&
                   (inst->op == IR_LOAD ||
                    (uses <= MOST_REPEATS && ir_table_get(&p->depths, ref) < 2 * DEEPEST_EXPRESSION));
    if (!is_single && !repeats)
        return ROLE_LET;
    return inst->op != IR_LOAD || can_move_load(p, ref) ? ROLE_NESTED : ROLE_LET;
}

static void add_site(Plan *p, IrRef value, IrRef statement)
{
    VEC_PUSH(p->module->arena, &p->sites, (Site){statement, ir_table_get(&p->first_site, value)});
    ir_table_set(&p->first_site, value, p->sites.count);
    ir_table_set(&p->site_counts, value, ir_table_get(&p->site_counts, value) + 1);
}

// How many operands the text shows.
static uint32_t printed_operands(const IrModule *module, IrRef ref)
{
    const IrInst *inst = ir_inst(module, ref);
    if (inst->op == IR_IF || inst->op == IR_SWITCH || inst->op == IR_SHUFFLE)
        return 1;
    if (ir_op_traits(inst->op) & (IR_TRAIT_CONSTRUCT | IR_TRAIT_TERMINATOR) && inst->op != IR_RETURN)
        return 0;
    return wgsl_is_splat(module, ref) ? 1 : inst->count;
}

static void use_operands(Plan *p, IrRef ref, Role role)
{
    IrModule *module = p->module;
    uint32_t depth = role == ROLE_NESTED ? ir_table_get(&p->depths, ref) + 1 : 0;
    for (uint32_t i = printed_operands(module, ref); i-- > 0;) {
        IrRef operand = ir_operand(module, ref, i);
        if (ir_op(module, operand) == IR_LOCAL)
            ir_table_set(&p->first_mention, operand, ref);
        if (ir_op(module, operand) == IR_LOCAL || !ir_inst(module, operand)->parent)
            continue;
        if (depth > ir_table_get(&p->depths, operand))
            ir_table_set(&p->depths, operand, depth);
        if (role != ROLE_NESTED)
            add_site(p, operand, ref);
        for (uint32_t at = role == ROLE_NESTED ? ir_table_get(&p->first_site, ref) : 0; at;
             at = p->sites.items[at - 1].next)
            add_site(p, operand, p->sites.items[at - 1].statement);
    }
}

static void plan_local(Plan *p, IrRef local)
{
    IrModule *module = p->module;
    IrRef first = ir_table_get(&p->first_mention, local);
    if (ir_op(module, first) == IR_STORE && ir_inst(module, first)->parent == ir_inst(module, local)->parent)
        ir_table_set(&p->roles, first, ROLE_INITIALIZER);
    else if (first)
        ir_table_set(&p->roles, local, ROLE_STATEMENT);
}

// Drops the stores that would read `x = x`.
static void drop_copies_to_itself(Plan *p, IrRef load)
{
    IrModule *module = p->module;
    for (uint32_t at = ir_table_get(&p->first_site, load); at; at = p->sites.items[at - 1].next) {
        IrRef site = p->sites.items[at - 1].statement;
        if (ir_op(module, site) == IR_STORE && ir_operand(module, site, 1) == load &&
            ir_operand(module, site, 0) == ir_operand(module, load, 0) && is_intact(p, load, site))
            ir_table_set(&p->roles, site, ROLE_NONE);
    }
}

static void plan_block(Plan *p, IrRef block)
{
    IrModule *module = p->module;
    for (IrRef ref = ir_inst(module, block)->last; ref; ref = ir_inst(module, ref)->previous) {
        for (uint32_t i = ir_block_count(module, ref); i-- > 0;)
            plan_block(p, ir_block(module, ref, i));
        if (ir_op(module, ref) == IR_LOCAL) {
            plan_local(p, ref);
            continue;
        }
        Role role = choose_role(p, ref);
        ir_table_set(&p->roles, ref, role);
        if (role != ROLE_NONE)
            use_operands(p, ref, role);
        if (ir_inst(module, ref)->flags & WGSL_FLAG_EDGE && ir_op(module, ref) == IR_LOAD)
            drop_copies_to_itself(p, ref);
    }
}

IrTable wgsl_plan(IrModule *module)
{
    Plan p = {.module = module};
    p.roles = p.positions = p.ends = p.depths = p.first_site = p.site_counts = p.first_mention =
        (IrTable){.module = module};
    VEC_EACH (function, &module->functions) {
        number_block(&p, ir_inst(module, *function)->function->body);
        plan_block(&p, ir_inst(module, *function)->function->body);
    }
    return p.roles;
}
