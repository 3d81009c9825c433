// Reverse mode. The function's own code is the forward sweep, and the reverse sweep follows it, with
// the same structure backwards. The forward sweep records the path that it takes: how often each loop
// ran, which cases it entered, and whether it got past each construct that holds an early exit.

#include "core/passes/differentiate/reverse.h"

// A block's instructions as they were before any recording was added.
static IrRefs list_block(Reverse *r, IrRef block)
{
    IrRefs list = {0};
    IR_EACH (each, r->module, block)
        VEC_PUSH(r->module->arena, &list, each);
    return list;
}

static void mark_escapes(void *context, IrRef ref)
{
    Reverse *r = context;
    IrOp op = ir_op(r->module, ref);
    if (op != IR_EXIT && op != IR_CONTINUE)
        return;
    for (IrRef at = ir_owner(r->module, ref); at != ir_operand(r->module, ref, 0);
         at = ir_owner(r->module, at))
        ir_table_set(&r->escapes, at, true);
}

static bool overwrites_active(Reverse *r, IrRef jump)
{
    IrRef at = ir_inst(r->module, join_of_jump(&r->joins, jump))->first;
    while (ir_op(r->module, at) == IR_PARAMETER && !ir_table_get(&r->active, at))
        at = ir_next(r->module, at);
    return ir_op(r->module, at) == IR_PARAMETER;
}

// Whether there is anything to undo in it: it holds, hands on or overwrites an active value.
static bool matters(Reverse *r, IrRef ref)
{
    if (ir_op(r->module, ref) == IR_CONTINUE && overwrites_active(r, ref))
        return true;
    const IrInst *inst = ir_inst(r->module, ref);
    for (uint32_t i = 0; i < inst->count; i++) {
        IrRef operand = ir_operand(r->module, ref, i);
        bool hands_on =
            inst->op == IR_STORE || ir_op_traits(inst->op) & (IR_TRAIT_TERMINATOR | IR_TRAIT_CONSTRUCT);
        if (hands_on && ir_table_get(&r->active, operand))
            return true;
        for (IrRef at = ir_op(r->module, operand) == IR_BLOCK ? ir_inst(r->module, operand)->first : IR_NONE;
             at; at = ir_next(r->module, at))
            if (matters(r, at))
                return true;
    }
    return ir_table_get(&r->active, ref);
}

// Opens an `if` in the reverse sweep. Gives the place after it.
static IrBuilder begin_guard(Reverse *r, IrRef condition)
{
    IrRef guard = ir_if(&r->b, condition);
    IrBuilder after = r->b;
    for (uint32_t i = 2; i-- > 0;) {
        ir_insert_at_end(&r->b, ir_block(r->module, guard, i));
        ir_insert_before(&r->b, ir_jump(&r->b, IR_EXIT, guard, NULL, 0));
    }
    return after;
}

// Whether the forward sweep, having come to `construct`, went on to `later`.
static IrRef was_reached(Reverse *r, IrRef construct, IrBuilder later, TapeLoop *loop)
{
    IrRef record = tape_new_record(&r->tape, ir_type_scalar(r->module, SCALAR_BOOL), loop);
    tape_write(&later, record, loop, ir_bool(r->module, true));
    ir_insert_before(&later, construct);
    tape_write(&later, record, loop, ir_bool(r->module, false));
    return tape_read(&r->b, record, loop);
}

// Whether the forward sweep got past a construct. For a loop's test, its condition tells.
static IrRef was_passed(Reverse *r, IrRef construct, IrBuilder later, TapeLoop *loop)
{
    IrModule *module = r->module;
    bool is_test = ir_op(module, construct) == IR_IF;
    bool passes[2] = {0};
    for (uint32_t i = 0; is_test && i < 2; i++) {
        IR_EACH (each, module, ir_block(module, construct, i)) {
            is_test &= !ir_table_get(&r->escapes, each);
            passes[i] = ir_op(module, each) == IR_EXIT && ir_operand(module, each, 0) == construct;
        }
    }
    if (!is_test || passes[0] == passes[1])
        return was_reached(r, construct, later, loop);
    IrRef condition = tape_recall(&r->tape, ir_operand(module, construct, 0));
    return passes[0] ? condition : ir_unary(&r->b, IR_NOT, condition);
}

static void undo_construct(Reverse *r, IrRef construct, TapeLoop *loop);

static void undo_jump(Reverse *r, IrRef jump)
{
    IrModule *module = r->module;
    IrRef target = join_of_jump(&r->joins, jump);
    adjoint_transfer(
        r, ir_op(module, target) == IR_BLOCK ? ir_inst(module, target)->first : ir_next(module, target),
        (Edge){jump, 1});
}

// Assigns instructions to a new segment, up to the results of the first construct that may be escaped.
static uint32_t open_segment(Reverse *r, const IrRefs *list, uint32_t start, TapeLoop *loop)
{
    uint32_t segment = tape_open_segment(&r->tape, &r->b, loop);
    bool ends = false;
    uint32_t end = start;
    for (; end < list->count && (!ends || ir_op(r->module, list->items[end]) == IR_RESULT); end++) {
        ir_table_set(&r->tape.segment_of, list->items[end], segment);
        ends |= ir_table_get(&r->escapes, list->items[end]);
    }
    return end;
}

// Undoes an open segment, after the later ones.
static void undo_segment(Reverse *r, const IrRefs *list, uint32_t start, uint32_t end, TapeLoop *loop)
{
    IrModule *module = r->module;
    if (end < list->count && ir_op(module, list->items[end]) != IR_UNREACHABLE) {
        uint32_t construct = end - 1;
        while (ir_op(module, list->items[construct]) == IR_RESULT)
            construct--;
        IrBuilder later = {.module = module};
        ir_insert_before(&later, list->items[end]);
        IrBuilder after = begin_guard(r, was_passed(r, list->items[construct], later, loop));
        compile_enter(module->compile, later.loc);
        undo_segment(r, list, end, open_segment(r, list, end, loop), loop);
        compile_leave(module->compile);
        r->b = after;
    }
    for (uint32_t i = end; i-- > start;) {
        IrRef ref = list->items[i];
        if (ir_is_jump(module, ref))
            undo_jump(r, ref);
        else if (!ir_is_construct(module, ref))
            adjoint_propagate(r, ref);
        else if (matters(r, ref))
            undo_construct(r, ref, loop);
    }
}

static void undo_block(Reverse *r, IrRef block, TapeLoop *loop)
{
    IrRefs list = list_block(r, block);
    undo_segment(r, &list, 0, open_segment(r, &list, 0, loop), loop);
}

static void undo_if(Reverse *r, IrRef construct, TapeLoop *loop)
{
    IrRef condition = tape_recall(&r->tape, ir_operand(r->module, construct, 0));
    IrBuilder after = begin_guard(r, condition);
    IrRef guard = ir_inst(r->module, r->b.block)->parent;
    for (uint32_t i = 0; i < 2; i++) {
        ir_insert_before(&r->b, ir_terminator(r->module, ir_block(r->module, guard, i)));
        undo_block(r, ir_block(r->module, construct, i), loop);
    }
    r->b = after;
}

// A fallthrough takes the adjoints of the next case's parameters. Those that remain came from the switch.
static void undo_switch(Reverse *r, IrRef construct, TapeLoop *loop)
{
    IrModule *module = r->module;
    for (uint32_t i = ir_block_count(module, construct); i-- > 0;) {
        IrBuilder entered = {.module = module};
        ir_insert_at_start(&entered, ir_block(module, construct, i));
        IrRefs list = list_block(r, entered.block);
        IrBuilder after = begin_guard(r, was_reached(r, construct, entered, loop));
        undo_segment(r, &list, 0, open_segment(r, &list, 0, loop), loop);
        r->b = after;
    }
    for (uint32_t i = 0; i < ir_block_count(module, construct); i++) {
        IrRef block = ir_block(module, construct, i);
        adjoint_transfer(r, ir_inst(module, block)->first, join_entry(&r->joins, block));
    }
}

// Numbers the forward iterations from 0. Gives the last one's number, in the reverse sweep.
static IrRef count_iterations(Reverse *r, TapeLoop *loop)
{
    IrModule *module = r->module;
    const IrType *type = ir_type_scalar(module, SCALAR_I32);
    IrRef record = tape_new_record(&r->tape, type, loop->outer);
    IrBuilder b = {.module = module};
    ir_insert_before(&b, loop->loop);
    loop->counter = ir_local(&b, type, NULL);
    ir_store(&b, loop->counter, ir_int(module, -1));
    ir_insert_at_start(&b, ir_block(module, loop->loop, 0));
    IrRef count = ir_binary(&b, IR_ADD, ir_load(&b, loop->counter), ir_int(module, 1));
    loop->counted = IR_BUILD(&b, IR_STORE, NULL, loop->counter, count);
    tape_write(&b, record, loop->outer, count);
    return tape_read(&r->b, record, loop->outer);
}

// Opens a loop in the reverse sweep that counts from `last` down to 0. Gives the place after it.
static IrBuilder begin_countdown(Reverse *r, IrRef last, IrRef *index)
{
    IrModule *module = r->module;
    IrRef loop = ir_loop(&r->b);
    IrBuilder after = r->b;
    ir_add_operand(module, loop, last);
    *index = ir_add_parameter(module, ir_block(module, loop, 0), ir_type_of(module, last));
    ir_insert_at_end(&r->b, ir_block(module, loop, 1));
    ir_jump(&r->b, IR_REPEAT, loop, (IrRef[]){ir_binary(&r->b, IR_SUBTRACT, *index, ir_int(module, 1))}, 1);

    ir_insert_at_end(&r->b, ir_block(module, loop, 0));
    IrRef test = ir_if(&r->b, ir_binary(&r->b, IR_LESS, *index, ir_int(module, 0)));
    IrRef end = ir_jump(&r->b, IR_CONTINUE, loop, NULL, 0);
    for (uint32_t i = 0; i < 2; i++) {
        ir_insert_at_end(&r->b, ir_block(module, test, i));
        ir_jump(&r->b, IR_EXIT, i ? test : loop, NULL, 0);
    }
    ir_insert_before(&r->b, end);
    return after;
}

// The body's first segment opens before the continuing block is undone, since that sees its parameters.
static void undo_loop(Reverse *r, IrRef construct, TapeLoop *outer)
{
    IrModule *module = r->module;
    IrRef body = ir_block(module, construct, 0);
    IrRefs list = list_block(r, body);
    TapeLoop *loop = ARENA_NEW(module->arena, TapeLoop);
    *loop = (TapeLoop){.outer = outer, .loop = construct, .bound = loop_bound(module, construct)};
    IrRef last = count_iterations(r, loop);
    IrBuilder after_loop = begin_countdown(r, last, &loop->index);
    uint32_t end = open_segment(r, &list, 0, loop);

    IrBuilder after_guard = begin_guard(r, ir_binary(&r->b, IR_LESS, loop->index, last));
    undo_block(r, ir_block(module, construct, 1), loop);
    r->b = after_guard;
    undo_segment(r, &list, 0, end, loop);
    r->b = after_loop;
    adjoint_transfer(r, ir_inst(module, body)->first, join_entry(&r->joins, body));
}

static void undo_construct(Reverse *r, IrRef construct, TapeLoop *loop)
{
    switch (ir_op(r->module, construct)) {
    case IR_IF: undo_if(r, construct, loop); break;
    case IR_SWITCH: undo_switch(r, construct, loop); break;
    case IR_LOOP: undo_loop(r, construct, loop); break;
    default: undo_block(r, ir_block(r->module, construct, 0), loop);
    }
}

void differentiate_reverse(Differentiator *d, IrRef function)
{
    IrModule *module = d->module;
    IrRef body = ir_body(module, function);
    IrTable empty = {.module = module};
    Reverse r = {.differentiator = d,
                 .module = module,
                 .function = function,
                 .b = {.module = module},
                 .tape = {.module = module, .body = body, .segment_of = empty, .recalled = empty},
                 .active = activity_find(module, function, IR_DERIVATIVE_BACKWARD),
                 .joins = {.jumps = empty},
                 .adjoints = empty,
                 .escapes = empty};
    ir_walk(module, body, mark_escapes, &r);
    ir_insert_before(&r.b, ir_terminator(module, body));
    undo_block(&r, body, NULL);
    tape_finish(&r.tape);
    ir_table_release(&r.active);
    ir_table_release(&r.adjoints);
    ir_table_release(&r.escapes);
}
