// Unrolls the loops that ask for it. Iterations are copied and folded one after another, until one
// cannot reach the next. A loop whose end does not show that way stays a loop.

#include "core/base/dialect.h"
#include "core/ir/clone.h"
#include "core/passes/fold.h"

enum { ITERATION_LIMIT = 4096, GROWTH_LIMIT = 500000, TOTAL_GROWTH_LIMIT = 1000000 };

typedef struct Unroller {
    IrModule *module;
    IrCloner cloner;
    Folder folder;
    uint32_t wanted; // the flags that ask for it
    IrRef loop, iteration;
    uint32_t first_made;
    uint32_t exits; // of the loop
    bool changed;
    bool has_varying_offset;
} Unroller;

static void count_exit(void *context, IrRef ref)
{
    Unroller *u = context;
    u->exits += ir_op(u->module, ref) == IR_EXIT && ir_operand(u->module, ref, 0) == u->loop;
}

static bool redirect_continue(IrCloner *cloner, IrRef original)
{
    Unroller *u = cloner->context;
    if (ir_op(u->module, original) != IR_CONTINUE || ir_operand(u->module, original, 0) != u->loop)
        return false;
    IrInst *copy = ir_inst(u->module, ir_clone(cloner, original));
    copy->op = IR_EXIT;
    copy->operands[0] = u->iteration;
    return true;
}

static void map_parameters(Unroller *u, IrRef from, uint32_t first)
{
    for (IrRef at = ir_inst(u->module, ir_block(u->module, u->loop, 0))->first;
         ir_op(u->module, at) == IR_PARAMETER; at = ir_next(u->module, at))
        ir_clone_map(&u->cloner, at, ir_operand(u->module, from, first++));
}

// Appends the body, as a scope that `continue` exits, and then the continuing block.
static void copy_iteration(Unroller *u, IrRef block)
{
    IrModule *module = u->module;
    IrCloner *cloner = &u->cloner;
    ir_insert_at_end(&cloner->b, block);
    u->iteration = ir_scope(&cloner->b);
    ir_insert_at_end(&cloner->b, ir_block(module, u->iteration, 0));
    ir_clone_block(cloner, ir_block(module, u->loop, 0));

    ir_insert_at_end(&cloner->b, block);
    IrRef at = ir_inst(module, ir_block(module, u->loop, 1))->first;
    for (; ir_op(module, at) == IR_PARAMETER; at = ir_next(module, at))
        ir_clone_map(cloner, at,
                     ir_emit(&cloner->b, &(IrInst){.op = IR_RESULT, .type = ir_type_of(module, at)}));
    ir_clone_from(cloner, at);
    IrRef repeat = ir_terminator(module, block);
    ir_inst(module, repeat)->operands[0] = u->loop; // until the next iteration takes its place
    fold_from(&u->folder, u->iteration);
}

// The exits that folding has met since `last`.
static uint32_t exits_since(const Unroller *u, IrRef scope, IrRef last)
{
    uint32_t count = 0;
    for (IrRef at = ir_table_get(&u->folder.joins.jumps, scope); at != last;
         at = ir_table_get(&u->folder.joins.jumps, at))
        count++;
    return count;
}

static bool fill(Unroller *u, IrRef scope)
{
    IrModule *module = u->module;
    IrRef block = ir_block(module, scope, 0);
    uint32_t start = module->inst_count;
    u->exits = 0;
    ir_walk(module, ir_block(module, u->loop, 0), count_exit, u);

    map_parameters(u, u->loop, 2);
    for (uint32_t i = 0; i <= ITERATION_LIMIT && module->inst_count - start < GROWTH_LIMIT; i++) {
        IrRef last_exit = ir_table_get(&u->folder.joins.jumps, scope);
        copy_iteration(u, block);
        IrRef repeat = ir_terminator(module, block);
        if (ir_op(module, repeat) != IR_REPEAT)
            return true;
        if (exits_since(u, scope, last_exit) >= u->exits)
            return false; // no test of the loop was decided
        map_parameters(u, repeat, 1);
        ir_remove(module, repeat);
    }
    return false;
}

// Gives the construct that stands in the loop's place.
static IrRef unroll(Unroller *u, IrRef loop)
{
    IrModule *module = u->module;
    ir_table_release(&u->cloner.copies);
    ir_insert_before(&u->cloner.b, loop);
    IrRef scope = ir_scope(&u->cloner.b);
    u->loop = loop;
    ir_clone_map(&u->cloner, loop, scope);
    bool done = fill(u, scope);
    ir_remove(module, done ? loop : scope);
    u->changed |= done;
    return done ? scope : loop;
}

static void find_varying_offset(void *context, IrRef ref)
{
    enum { SAMPLE_OFFSET = 8 };
    Unroller *u = context;
    IrRef offset =
        ir_op(u->module, ref) == IR_IMAGE_SAMPLE ? ir_operand(u->module, ref, SAMPLE_OFFSET) : IR_NONE;
    u->has_varying_offset |= offset && !(ir_op_traits(ir_op(u->module, offset)) & IR_TRAIT_MODULE);
}

// A sample's offset must be a constant, which is as good as asking.
static bool should_unroll(Unroller *u, IrRef loop)
{
    if (u->module->inst_count - u->first_made > TOTAL_GROWTH_LIMIT)
        return false;
    if (ir_inst(u->module, loop)->flags & u->wanted)
        return true;
    u->has_varying_offset = false;
    if (ir_module_has(u->module, IR_IMAGE_SAMPLE))
        ir_walk(u->module, ir_block(u->module, loop, 0), find_varying_offset, u);
    return u->has_varying_offset;
}

static void visit_block(Unroller *u, IrRef block)
{
    IrModule *module = u->module;
    IR_EACH_SAFE (each, module, block) {
        const IrInst *inst = ir_inst(module, each);
        IrRef construct = inst->op == IR_LOOP && should_unroll(u, each) ? unroll(u, each) : each;
        for (uint32_t i = 0; i < ir_block_count(module, construct); i++)
            visit_block(u, ir_block(module, construct, i));
    }
}

// Unrolling makes indices constant, which frees more locals, which may decide more loops.
void pass_unroll(IrModule *module)
{
    enum { ROUND_LIMIT = 3 };
    Unroller u = {.module = module, .cloner = ir_cloner(module), .folder = folder_new(module)};
    u.cloner.intercept = redirect_continue;
    u.cloner.context = &u;
    u.first_made = module->inst_count;
    // slangc leaves [unroll] to the driver. Code for dxc relies on it, for constant texture offsets.
    u.wanted = IR_FLAG_FORCE_UNROLL | (module->compile->dialect->is_slang ? 0 : IR_FLAG_UNROLL);
    for (int round = 0; round < ROUND_LIMIT; round++) {
        u.changed = false;
        VEC_EACH (function, &module->functions)
            visit_block(&u, ir_body(module, *function));
        folder_release(&u.folder);
        if (!u.changed)
            break;
        pass_fold(module);
        pass_promote(module);
        pass_fold(module);
    }
    ir_table_release(&u.cloner.copies);
}
