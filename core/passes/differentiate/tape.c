// Inside loops, whatever is pure is computed again, so only what crosses a join or comes from memory is
// recorded. Outside them a record is a plain local, which promotion turns into a value.

#include "core/passes/differentiate/tape.h"

#include "core/passes/codes.h"

enum { RECOMPUTE_DEPTH_LIMIT = 200 };

uint32_t tape_open_segment(Tape *tape, IrBuilder *b, TapeLoop *loop)
{
    IrRef marker = ir_local(b, ir_type_scalar(tape->module, SCALAR_BOOL), NULL);
    VEC_PUSH(tape->module->arena, &tape->segments, (Segment){loop, marker, tape->segments.count == 0});
    return tape->segments.count - 1;
}

static const Segment *segment_of(const Tape *tape, IrRef value)
{
    return &tape->segments.items[ir_table_get(&tape->segment_of, value)];
}

IrBuilder tape_prologue(const Tape *tape, IrRef value)
{
    IrBuilder b = {.module = tape->module};
    ir_insert_before(&b, segment_of(tape, value)->prologue_end);
    b.loc = ir_inst(tape->module, value)->loc;
    return b;
}

IrRef tape_new_record(Tape *tape, const IrType *type, TapeLoop *loop)
{
    IrModule *module = tape->module;
    for (; loop; loop = loop->outer) {
        if (!loop->bound)
            report_fatal(
                module->compile, ir_inst(module, loop->loop)->loc, CODE_UNBOUNDED_LOOP,
                "a backward derivative must know how often this loop can run; give it [MaxIters(n)]");
        type = ir_type_array(module, type, loop->bound + 1); // the last test begins one more iteration
    }
    IrBuilder b = {.module = module};
    ir_insert_at_start(&b, tape->body);
    return ir_local(&b, type, NULL);
}

static IrRef entry_of(IrBuilder *b, IrRef record, const TapeLoop *loop, bool is_forward)
{
    if (!loop)
        return record;
    IrRef outer = entry_of(b, record, loop->outer, is_forward);
    return ir_access_at(b, outer, is_forward ? ir_load(b, loop->counter) : loop->index);
}

void tape_write(IrBuilder *forward, IrRef record, const TapeLoop *loop, IrRef value)
{
    ir_store(forward, entry_of(forward, record, loop, true), value);
}

IrRef tape_read(IrBuilder *reverse, IrRef record, const TapeLoop *loop)
{
    return ir_load(reverse, entry_of(reverse, record, loop, false));
}

static bool recomputes(const Tape *tape, IrRef value)
{
    const IrInst *inst = ir_inst(tape->module, value);
    uint32_t traits = ir_op_traits(inst->op);
    bool repeatable = inst->op == IR_LOAD
                          ? ir_place_is_read_only(tape->module, ir_operand(tape->module, value, 0))
                          : traits & IR_TRAIT_PURE && !(traits & IR_TRAIT_LANES);
    bool cannot_be_stored = inst->type->kind == IR_TYPE_PLACE || ir_type_holds_handles(inst->type);
    return repeatable &&
           (cannot_be_stored || (segment_of(tape, value)->loop && tape->depth < RECOMPUTE_DEPTH_LIMIT));
}

static IrRef recompute(Tape *tape, IrRef value)
{
    IrInst pattern = *ir_inst(tape->module, value);
    pattern.operands = ARENA_ARRAY(tape->module->arena, IrRef, pattern.count);
    tape->depth++;
    for (uint32_t i = 0; i < pattern.count; i++)
        pattern.operands[i] = tape_recall(tape, ir_operand(tape->module, value, i));
    tape->depth--;
    IrBuilder b = tape_prologue(tape, value);
    return ir_emit(&b, &pattern);
}

static IrRef record(Tape *tape, IrRef value)
{
    IrModule *module = tape->module;
    TapeLoop *loop = segment_of(tape, value)->loop;
    IrRef record = tape_new_record(tape, ir_type_of(module, value), loop);
    IrBuilder b = {.module = module};
    ir_insert_after(&b, value);
    // An iteration is counted just after the body's parameters.
    if (loop && ir_op(module, value) == IR_PARAMETER &&
        ir_inst(module, value)->parent == ir_block(module, loop->loop, 0))
        ir_insert_after(&b, loop->counted);
    tape_write(&b, record, loop, value);
    b = tape_prologue(tape, value);
    return tape_read(&b, record, loop);
}

// A counter that moves by a constant step follows from the number of the iteration. Otherwise IR_NONE.
static IrRef recompute_counter(Tape *tape, IrRef value)
{
    IrModule *module = tape->module;
    const IrInst *inst = ir_inst(module, value);
    const TapeLoop *loop = segment_of(tape, value)->loop;
    if (!loop || inst->op != IR_PARAMETER || inst->parent != ir_block(module, loop->loop, 0) ||
        inst->type->kind != IR_TYPE_SCALAR || !scalar_is_integer(inst->type->scalar))
        return IR_NONE;
    uint32_t index = 0;
    for (IrRef at = inst->previous; at; at = ir_inst(module, at)->previous)
        index++;
    IrRef next = ir_operand(module, ir_terminator(module, ir_block(module, loop->loop, 1)), 1 + index);
    IrOp op = ir_op(module, next);
    IrRef step = ir_operand(module, next, 1);
    if ((op != IR_ADD && op != IR_SUBTRACT) || ir_operand(module, next, 0) != value ||
        !ir_is_constant(module, step))
        return IR_NONE;
    IrRef start = tape_recall(tape, ir_operand(module, loop->loop, 2 + index));
    IrBuilder b = tape_prologue(tape, value);
    return ir_binary(&b, op, start,
                     ir_binary(&b, IR_MULTIPLY, ir_convert(&b, loop->index, inst->type->scalar), step));
}

IrRef tape_recall(Tape *tape, IrRef value)
{
    if (!ir_inst(tape->module, value)->parent || segment_of(tape, value)->is_first)
        return value;
    IrRef recalled = ir_table_get(&tape->recalled, value);
    if (!recalled)
        recalled = recomputes(tape, value) ? recompute(tape, value) : recompute_counter(tape, value);
    if (!recalled)
        recalled = record(tape, value);
    ir_table_set(&tape->recalled, value, recalled);
    return recalled;
}

void tape_finish(Tape *tape)
{
    VEC_EACH (segment, &tape->segments)
        ir_remove(tape->module, segment->prologue_end);
    ir_table_release(&tape->segment_of);
    ir_table_release(&tape->recalled);
}
