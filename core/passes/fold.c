// Folds instructions whose operands have become simpler, and the control flow that depends on them:
// branches on constants, code that nothing reaches, joins of one value, and loops that never repeat.

#include "core/passes/fold.h"

enum { ROUND_LIMIT = 4 };

Folder folder_new(IrModule *module)
{
    IrTable empty = {.module = module};
    return (Folder){
        .module = module, .b = {.module = module}, .joins = {.jumps = empty}, .order = empty, .facts = empty};
}

void folder_release(Folder *f)
{
    joins_release(&f->joins);
    ir_table_release(&f->order);
    ir_table_release(&f->facts);
}

// Reads one member of an aggregate in memory, instead of reading it all to extract one.
static IrRef narrow_load(Folder *f, IrRef extract)
{
    IrModule *module = f->module;
    IrRef load = ir_operand(module, extract, 0);
    IrRef index = ir_operand(module, extract, 1);
    IrTypeKind kind = ir_type_of(module, load)->kind;
    bool is_known = ir_op(module, index) == IR_CONSTANT;
    if (ir_op(module, load) != IR_LOAD || kind == IR_TYPE_VECTOR || (kind == IR_TYPE_MATRIX && is_known))
        return IR_NONE;
    IrRef place = ir_operand(module, load, 0);
    if (!ir_place_is_read_only(module, place)) {
        if (!is_known)
            return IR_NONE;
        ir_insert_before(&f->b, load); // the memory may change afterwards
    }
    return ir_load(&f->b, ir_access_at(&f->b, place, index));
}

static void fold_instruction(Folder *f, IrRef ref)
{
    IrModule *module = f->module;
    const IrInst *inst = ir_inst(module, ref);
    ir_operands(module, ref);
    int64_t index; // one spelling for each, so that equal places and members are seen to be equal
    if ((inst->op == IR_ACCESS || inst->op == IR_EXTRACT) &&
        ir_as_integer(module, inst->operands[1], &index) && index >= 0 && index <= INT32_MAX)
        inst->operands[1] = ir_uint(module, (uint32_t)index);
    ir_insert_before(&f->b, ref);
    IrRef value = ir_fold(&f->b, inst);
    if (!value && inst->op == IR_EXTRACT)
        value = narrow_load(f, ref);
    if (!value && f->optimizes && !(inst->flags & IR_FLAG_PRECISE))
        value = fold_algebra(&f->b, ref);
    if (value) {
        if (inst->flags)
            ir_add_flags(module, value, inst->flags & (IR_FLAG_PRECISE | IR_FLAG_NON_UNIFORM));
        ir_replace(module, ref, value);
    }
}

static void replace_parameters(IrModule *module, IrRef block, Edge edge)
{
    for (uint32_t i = 0; ir_op(module, ir_inst(module, block)->first) == IR_PARAMETER; i++)
        ir_replace(module, ir_inst(module, block)->first, edge_argument(module, &edge, i));
}

static void become_scope(IrModule *module, IrRef construct, IrRef block)
{
    IrInst *inst = ir_inst(module, construct);
    inst->op = IR_SCOPE;
    inst->flags = 0;
    inst->bits = 0;
    inst->operands[0] = block;
    inst->count = 1;
    ir_inst(module, block)->count = 0;
    ir_inst(module, block)->flags = 0;
}

static uint32_t find_case(const IrModule *module, IrRef construct, uint64_t selector)
{
    uint32_t found = 0;
    for (uint32_t i = 0; i < ir_block_count(module, construct); i++) {
        const IrInst *block = ir_inst(module, ir_block(module, construct, i));
        for (uint32_t j = 0; j < block->count; j++)
            if (ir_inst(module, block->operands[j])->bits == selector)
                return i;
        found = block->flags & IR_FLAG_DEFAULT ? i : found;
    }
    return found;
}

static void choose_case(Folder *f, IrRef construct, uint64_t selector)
{
    IrModule *module = f->module;
    ir_ensure_default(module, construct);
    uint32_t index = find_case(module, construct, selector);
    IrRef block = ir_block(module, construct, index);
    joins_read_edges(&f->joins, block);
    if (f->joins.edges.count)
        replace_parameters(module, block, f->joins.edges.items[0]);
    while (ir_op(module, ir_terminator(module, block)) == IR_FALLTHROUGH) {
        IrRef next = ir_block(module, construct, ++index);
        replace_parameters(module, next, (Edge){ir_terminator(module, block), 1});
        ir_remove(module, ir_terminator(module, block));
        ir_insert_at_end(&f->b, block);
        ir_move_from(&f->b, ir_inst(module, next)->first);
    }
    become_scope(module, construct, block);
}

static void choose_branch(Folder *f, IrRef construct)
{
    IrModule *module = f->module;
    IrInst *inst = ir_inst(module, construct);
    IrRef selector = ir_operand(module, construct, 0);
    if (ir_op(module, selector) == IR_NOT && inst->op == IR_IF) {
        IrRef then_block = inst->operands[1];
        inst->operands[0] = selector = ir_operand(module, selector, 0);
        inst->operands[1] = inst->operands[2];
        inst->operands[2] = then_block;
    }
    if (ir_table_get(&f->facts, selector))
        selector = ir_table_get(&f->facts, selector);
    if (ir_op(module, selector) != IR_CONSTANT && ir_op(module, selector) != IR_UNDEFINED)
        return;
    if (inst->op == IR_IF)
        become_scope(module, construct, ir_block(module, construct, !ir_inst(module, selector)->bits));
    else
        choose_case(f, construct, ir_inst(module, selector)->bits);
}

// For a value that is used inside the construct.
static bool is_from_outside(const Folder *f, IrRef value, IrRef construct)
{
    return ir_table_get(&f->order, ir_inst(f->module, value)->parent) < ir_table_get(&f->order, construct);
}

// The one value, other than itself and undefined ones, that a receiver of the join gets.
static IrRef sole_argument(Folder *f, uint32_t index)
{
    IrRef receiver = f->joins.receivers.items[index];
    IrRef sole = IR_NONE;
    VEC_EACH (edge, &f->joins.edges) {
        IrRef argument = edge_argument(f->module, edge, index);
        if (argument == receiver || argument == sole || ir_op(f->module, argument) == IR_UNDEFINED)
            continue;
        if (sole)
            return IR_NONE;
        sole = argument;
    }
    return sole ? sole : ir_undefined(f->module, ir_type_of(f->module, receiver));
}

// `shared` is a block whose parameters the join can see.
static bool fold_join(Folder *f, IrRef construct, IrRef target, IrRef shared)
{
    bool changed = false;
    joins_read(&f->joins, target);
    for (uint32_t i = 0; i < f->joins.receivers.count; i++) {
        IrRef value = sole_argument(f, i);
        const IrInst *inst = ir_inst(f->module, value);
        if (value &&
            (is_from_outside(f, value, construct) || (inst->op == IR_PARAMETER && inst->parent == shared))) {
            ir_replace(f->module, f->joins.receivers.items[i], value);
            changed = true;
        }
    }
    if (changed)
        joins_compact(&f->joins);
    return changed;
}

static void fold_block(Folder *f, IrRef block)
{
    ir_table_set(&f->order, block, ++f->clock);
    fold_from(f, ir_inst(f->module, block)->first);
}

static void fold_loop(Folder *f, IrRef loop)
{
    IrModule *module = f->module;
    IrRef body = ir_block(module, loop, 0);
    IrRef continuing = ir_block(module, loop, 1);
    fold_block(f, body);
    if (!ir_table_get(&f->joins.jumps, continuing)) {
        f->again |= ir_inst(module, loop)->count > 2;
        replace_parameters(module, body, (Edge){loop, 2});
        become_scope(module, loop, body);
        return;
    }
    fold_join(f, loop, continuing, body);
    fold_block(f, continuing);
    f->again |= fold_join(f, loop, body, IR_NONE);
}

static void fold_branches(Folder *f, IrRef construct)
{
    IrModule *module = f->module;
    IrRef condition = ir_op(module, construct) == IR_IF ? ir_operand(module, construct, 0) : IR_NONE;
    for (uint32_t i = 0; i < ir_block_count(module, construct); i++) {
        IrRef block = ir_block(module, construct, i);
        if (condition)
            ir_table_set(&f->facts, condition, ir_bool(module, i == 0));
        if (ir_op(module, ir_inst(module, block)->first) == IR_PARAMETER)
            fold_join(f, construct, block, IR_NONE);
        fold_block(f, block);
    }
    if (condition)
        ir_table_set(&f->facts, condition, IR_NONE);
}

// When one branch of an `if` never reaches its end, the other can stand after it, and needs no results.
static void hoist_branch(Folder *f, IrRef construct, IrRef exit)
{
    IrModule *module = f->module;
    IrRef block = ir_inst(module, exit)->parent;
    ir_replace_results(module, construct, exit);
    ir_inst(module, exit)->count = 1;
    ir_insert_after(&f->b, construct);
    while (ir_inst(module, block)->first != exit)
        ir_move(&f->b, ir_inst(module, block)->first);
}

// Gives the next instruction to fold.
static IrRef fold_construct(Folder *f, IrRef construct)
{
    IrModule *module = f->module;
    if (ir_op(module, construct) == IR_IF || ir_op(module, construct) == IR_SWITCH)
        choose_branch(f, construct);
    ir_table_set(&f->order, construct, ++f->clock);
    if (ir_op(module, construct) == IR_LOOP)
        fold_loop(f, construct);
    else
        fold_branches(f, construct);

    IrOp op = ir_op(module, construct);
    IrRef exit = ir_table_get(&f->joins.jumps, construct);
    if (!exit && (op != IR_SWITCH || ir_has_default(module, construct))) {
        ir_remove_from(module, ir_next(module, construct));
        ir_insert_after(&f->b, construct);
        ir_build(&f->b, IR_UNREACHABLE, NULL, NULL, 0);
        if (op == IR_SCOPE)
            ir_splice_scope(module, construct);
        return IR_NONE;
    }

    fold_join(f, construct, construct, IR_NONE);
    IrRef next = ir_after_results(module, construct);
    bool has_one_end = f->joins.edges.count == 1 && ir_owner(module, exit) == construct;
    if (has_one_end && op == IR_SCOPE)
        ir_splice_scope(module, construct);
    else if (has_one_end && op == IR_IF && next != ir_next(module, construct))
        hoist_branch(f, construct, exit);
    else if (op == IR_IF && f->optimizes)
        fold_into_selects(&f->b, construct);
    return next;
}

// A store to a buffer stays even so, or the buffer could leave the interface that the application binds.
static bool stores_nothing(const IrModule *module, IrRef store)
{
    if (ir_op(module, ir_operand(module, store, 1)) != IR_UNDEFINED)
        return false;
    const IrInst *root = ir_inst(module, ir_place_root(module, ir_operand(module, store, 0)));
    return root->op == IR_LOCAL || (root->op == IR_GLOBAL && root->global->space != IR_SPACE_STORAGE);
}

void fold_from(Folder *f, IrRef first)
{
    IrModule *module = f->module;
    for (IrRef at = first, next; at; at = next) {
        IrOp op = ir_op(module, at);
        next = ir_next(module, at);
        if (ir_op_traits(op) & (IR_TRAIT_PURE | IR_TRAIT_READS))
            fold_instruction(f, at);
        else if (ir_is_construct(module, at))
            next = fold_construct(f, at);
        else if (ir_is_jump(module, at))
            joins_note(&f->joins, at);
        else if (op == IR_STORE && stores_nothing(module, at))
            ir_remove(module, at);
    }
}

static void fold_module(IrModule *module, bool optimizes)
{
    Folder f = folder_new(module);
    f.optimizes = optimizes;
    IrRefs functions = module->functions;
    for (int round = 0; round < ROUND_LIMIT && functions.count; round++) {
        IrRefs unfinished = {0};
        VEC_EACH (function, &functions) {
            f.again = false;
            fold_block(&f, ir_body(module, *function));
            if (f.again)
                VEC_PUSH(module->arena, &unfinished, *function);
        }
        folder_release(&f);
        functions = unfinished;
    }
}

void pass_fold(IrModule *module)
{
    fold_module(module, false);
}

void pass_optimize(IrModule *module)
{
    fold_module(module, true);
}
