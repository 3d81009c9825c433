// Both targets can leave only the innermost loop or switch. Working from the inside out:
//
//   - A scope dissolves into plain ifs where it can. `if (c) exit; rest` becomes `if (c) {} else { rest }`.
//   - A jump that crosses a loop, a switch or a remaining scope exits that construct with a flag, and an
//     `if` after the construct makes the jump again.

#include "core/passes/analysis.h"

enum { NESTING_LIMIT = 12 }; // that dissolving one scope may add

typedef struct Flattener {
    IrModule *module;
    IrBuilder b;
    IrTable holds_exit;    // of an `if`: the scope that something inside it exits
    IrTable exited_deeply; // ifs that are exited from inside another construct
    IrRefs results;        // of the construct in hand,
    IrTable positions;     // and where each is in that list
    IrRefs own, crossing;  // the jumps that leave the construct in hand
} Flattener;

static IrRef target_of(const IrModule *module, IrRef jump)
{
    return ir_operand(module, jump, 0);
}

static bool exits(const IrModule *module, IrRef ref, IrRef construct)
{
    return ir_op(module, ref) == IR_EXIT && target_of(module, ref) == construct;
}

// Inner constructs are done, so only an `if` can hold a jump out of `construct`, and a switch a `continue`.
static void collect_jumps(Flattener *f, IrRef construct, IrRef inner, bool in_switch)
{
    IrModule *module = f->module;
    for (uint32_t i = 0; i < ir_block_count(module, inner); i++) {
        IR_EACH (each, module, ir_block(module, inner, i)) {
            IrOp op = ir_op(module, each);
            IrRef target = op == IR_EXIT || op == IR_CONTINUE ? target_of(module, each) : IR_NONE;
            if (op == IR_IF || op == IR_SWITCH)
                collect_jumps(f, construct, each, in_switch || op == IR_SWITCH);
            else if (op == IR_EXIT && target == construct)
                VEC_PUSH(module->arena, &f->own, each);
            else if (op == IR_EXIT
                         ? target != inner && !in_switch
                         : op == IR_CONTINUE && target != construct && ir_op(module, construct) != IR_SWITCH)
                VEC_PUSH(module->arena, &f->crossing, each);
        }
    }
}

static void collect(Flattener *f, IrRef construct)
{
    f->own.count = f->crossing.count = 0;
    collect_jumps(f, construct, construct, false);
}

static void number_results(Flattener *f, IrRef construct)
{
    f->results.count = 0;
    for (IrRef at = ir_next(f->module, construct); ir_op(f->module, at) == IR_RESULT;
         at = ir_next(f->module, at)) {
        ir_table_set(&f->positions, at, f->results.count);
        VEC_PUSH(f->module->arena, &f->results, at);
    }
}

// What the jump that follows the numbered results would carry, if their construct were left by `exit`.
static IrRef argument_through(const Flattener *f, IrRef exit, IrRef follower, uint32_t index)
{
    IrRef value = ir_operand(f->module, follower, index);
    uint32_t position = ir_table_get(&f->positions, value);
    bool is_result = position < f->results.count && f->results.items[position] == value;
    return is_result ? ir_operand(f->module, exit, 1 + position) : value;
}

static bool same_jump(const IrModule *module, IrRef left, IrRef right)
{
    return ir_op(module, left) == ir_op(module, right) && target_of(module, left) == target_of(module, right);
}

// Turns a crossing jump into an exit that carries nothing for the first results, then a flag, then its own.
static void redirect(Flattener *f, IrRef jump, IrRef construct, bool has_flag)
{
    IrModule *module = f->module;
    ir_insert_before(&f->b, jump);
    IrRef exit = ir_jump(&f->b, IR_EXIT, construct, NULL, 0);
    VEC_EACH (result, &f->results)
        ir_add_operand(module, exit, ir_undefined(module, ir_type_of(module, *result)));
    if (has_flag)
        ir_add_operand(module, exit, ir_bool(module, true));
    for (uint32_t i = 1; i < ir_inst(module, jump)->count; i++)
        ir_add_operand(module, exit, ir_operand(module, jump, i));
    ir_remove(module, jump);
    VEC_PUSH(module->arena, &f->own, exit);
}

// Makes the jump again after the construct, with new results. It needs no flag if it comes next anyway.
static void resume(Flattener *f, IrRef construct, IrRef model, IrRef follower, bool has_flag)
{
    IrModule *module = f->module;
    IrBuilder results = {.module = module};
    ir_insert_before(&f->b, follower);
    if (has_flag) {
        follower = ir_if(&f->b, ir_add_result(module, construct, ir_type_scalar(module, SCALAR_BOOL)));
        ir_insert_at_end(&f->b, ir_block(module, follower, 1));
        ir_jump(&f->b, IR_EXIT, follower, NULL, 0);
        ir_insert_at_end(&f->b, ir_block(module, follower, 0));
    }
    IrRef jump = ir_jump(&f->b, ir_op(module, model), target_of(module, model), NULL, 0);
    if (!has_flag)
        ir_remove(module, follower);
    ir_insert_after(&results, construct);
    for (uint32_t i = 1; i < ir_inst(module, model)->count; i++) {
        const IrType *type = ir_type_of(module, ir_operand(module, model, i));
        ir_add_operand(module, jump, ir_emit(&results, &(IrInst){.op = IR_RESULT, .type = type}));
    }
}

// Lifts all the crossing jumps that go where `model` does.
static void lift_group(Flattener *f, IrRef construct, IrRef model)
{
    IrModule *module = f->module;
    number_results(f, construct);
    IrRef follower = ir_after_results(module, construct);
    bool has_flag =
        !same_jump(module, follower, model) && (f->own.count || ir_op(module, follower) != IR_UNREACHABLE);
    VEC_EACH (exit, &f->own) {
        if (has_flag)
            ir_add_operand(module, *exit, ir_bool(module, false));
        for (uint32_t i = 1; i < ir_inst(module, model)->count; i++)
            ir_add_operand(module, *exit,
                           has_flag ? ir_undefined(module, ir_type_of(module, ir_operand(module, model, i)))
                                    : argument_through(f, *exit, follower, i));
    }
    VEC_EACH (jump, &f->crossing)
        if (same_jump(module, *jump, model))
            redirect(f, *jump, construct, has_flag);
    resume(f, construct, model, follower, has_flag);
}

static void lift_crossing_jumps(Flattener *f, IrRef construct)
{
    collect(f, construct);
    if (f->crossing.count && ir_op(f->module, construct) == IR_SWITCH) {
        ir_ensure_default(f->module, construct);
        collect(f, construct);
    }
    VEC_EACH (jump, &f->crossing)
        if (ir_inst(f->module, *jump)->parent)
            lift_group(f, construct, *jump);
}

// Moves all that follows an `if` into it, so that it is never exited. False if that would copy code.
static bool absorb_rest(Flattener *f, IrRef construct, IrRef scope)
{
    IrModule *module = f->module;
    IrRef ends[2];
    uint32_t count = 0;
    for (uint32_t i = 0; i < 2; i++)
        if (exits(module, ir_terminator(module, ir_block(module, construct, i)), construct))
            ends[count++] = ir_terminator(module, ir_block(module, construct, i));
    IrRef rest = ir_after_results(module, construct);
    if (count == 2 && !exits(module, rest, scope))
        return false;

    if (count == 1) {
        ir_replace_results(module, construct, ends[0]);
        ir_insert_before(&f->b, ends[0]);
        ir_move_from(&f->b, rest);
    }
    number_results(f, construct);
    for (uint32_t i = 0; i < count; i++) {
        if (count == 2) {
            ir_insert_before(&f->b, ends[i]);
            IrRef copy = ir_jump(&f->b, IR_EXIT, scope, NULL, 0);
            for (uint32_t j = 1; j < ir_inst(module, rest)->count; j++)
                ir_add_operand(module, copy, argument_through(f, ends[i], rest, j));
        }
        ir_remove(module, ends[i]);
    }
    ir_remove_from(module, ir_next(module, construct));
    return true;
}

// Ends the block of `inner` by passing results like the scope's on to `outer`.
static void pass_results_on(Flattener *f, IrRef scope, IrRef inner, IrRef outer)
{
    IrModule *module = f->module;
    ir_insert_at_end(&f->b, ir_inst(module, inner)->parent);
    IrRef exit = ir_jump(&f->b, IR_EXIT, outer, NULL, 0);
    ir_insert_before(&f->b, exit);
    for (IrRef at = ir_next(module, scope); ir_op(module, at) == IR_RESULT; at = ir_next(module, at))
        ir_add_operand(module, exit,
                       ir_emit(&f->b, &(IrInst){.op = IR_RESULT, .type = ir_type_of(module, at)}));
}

// Wraps the code from `first` on in a smaller scope, which takes over the exits of `scope`.
static void narrow_scope(Flattener *f, IrRef scope, IrRef first, IrRef outer)
{
    IrModule *module = f->module;
    ir_insert_before(&f->b, first);
    IrRef inner = ir_scope(&f->b);
    ir_insert_at_end(&f->b, ir_block(module, inner, 0));
    ir_move_from(&f->b, first);
    collect(f, inner);
    VEC_EACH (jump, &f->crossing)
        if (exits(module, *jump, scope))
            ir_set_operand(module, *jump, 0, inner);
    pass_results_on(f, scope, inner, outer);
    lift_crossing_jumps(f, inner);
}

// To reach the end of `block`, which belongs to `owner`, is to leave the scope.
static void settle(Flattener *f, IrRef scope, IrRef block, IrRef owner, uint32_t depth)
{
    IrModule *module = f->module;
    IrRef at = ir_inst(module, block)->first;
    while (at && (ir_op(module, at) != IR_IF || ir_table_get(&f->holds_exit, at) != scope))
        at = ir_next(module, at);
    if (!at) {
        if (exits(module, ir_terminator(module, block), scope))
            ir_set_operand(module, ir_terminator(module, block), 0, owner);
    } else if (depth < NESTING_LIMIT && absorb_rest(f, at, scope)) {
        pass_results_on(f, scope, at, owner);
        settle(f, scope, ir_block(module, at, 0), at, depth + 1);
        settle(f, scope, ir_block(module, at, 1), at, depth + 1);
    } else {
        narrow_scope(f, scope, at, owner);
    }
}

static void dissolve_scope(Flattener *f, IrRef scope)
{
    IrModule *module = f->module;
    collect(f, scope);
    VEC_EACH (exit, &f->own)
        for (IrRef at = ir_owner(module, *exit); at != scope && ir_table_get(&f->holds_exit, at) != scope;
             at = ir_owner(module, at))
            ir_table_set(&f->holds_exit, at, scope);
    settle(f, scope, ir_block(module, scope, 0), scope, 0);
    ir_splice_scope(module, scope);
}

// Makes it a scope around a new `if`, so that its exits, which still name it, are those of a scope.
static void wrap_in_scope(Flattener *f, IrRef construct)
{
    IrModule *module = f->module;
    IrInst *inst = ir_inst(module, construct);
    IrInst original = *inst;
    original.operands = (IrRef[]){inst->operands[0], inst->operands[1], inst->operands[2]};
    inst->op = IR_SCOPE;
    inst->flags = 0;
    inst->count = 0;
    ir_insert_at_end(&f->b, ir_add_block(module, construct));
    IrRef inner = ir_emit(&f->b, &original);
    ir_build(&f->b, IR_UNREACHABLE, NULL, NULL, 0);
    for (uint32_t i = 0; i < 2; i++)
        ir_inst(module, ir_block(module, inner, i))->parent = inner;
}

static void flatten(Flattener *f, IrRef construct)
{
    if (ir_op(f->module, construct) == IR_IF && ir_table_get(&f->exited_deeply, construct))
        wrap_in_scope(f, construct);
    if (ir_op(f->module, construct) == IR_SCOPE)
        dissolve_scope(f, construct);
    else if (ir_op(f->module, construct) != IR_IF)
        lift_crossing_jumps(f, construct);
}

// Backwards, so that what flattening puts in a construct's place, or after it, is not visited again.
static void visit_block(Flattener *f, IrRef block)
{
    IrModule *module = f->module;
    for (IrRef at = ir_terminator(module, block), previous; at; at = previous) {
        ir_fetch_ahead(ir_inst(module, at), -1);
        previous = ir_inst(module, at)->previous;
        if (ir_op(module, at) == IR_EXIT && ir_owner(module, at) != target_of(module, at))
            ir_table_set(&f->exited_deeply, target_of(module, at), true);
        if (!ir_is_construct(module, at))
            continue;
        for (uint32_t i = 0; i < ir_block_count(module, at); i++)
            visit_block(f, ir_block(module, at, i));
        flatten(f, at);
    }
}

void pass_flatten_exits(IrModule *module)
{
    IrTable empty = {.module = module};
    Flattener f = {.module = module,
                   .b = {.module = module},
                   .holds_exit = empty,
                   .exited_deeply = empty,
                   .positions = empty};
    VEC_EACH (function, &module->functions)
        visit_block(&f, ir_body(module, *function));
    ir_table_release(&f.holds_exit);
    ir_table_release(&f.exited_deeply);
    ir_table_release(&f.positions);
}
