// Bounds a loop by running the part of it that depends only on constants: its counters, and the tests
// at the top level of its body that leave it.

#include "core/passes/differentiate/differentiate.h"

enum { ITERATION_LIMIT = 1 << 16, DEPTH_LIMIT = 12 };

typedef struct Simulation {
    IrModule *module;
    IrRef loop;
    Receivers receivers;
    IrTable values; // of the body's parameters in this iteration, where they are known
} Simulation;

static IrRef evaluate(Simulation *s, IrRef ref, uint32_t depth);

// The value that every edge brings.
static IrRef evaluate_join(Simulation *s, IrRef receiver, uint32_t depth)
{
    uint32_t index = receivers_read(&s->receivers, receiver);
    IrRef argument = IR_NONE;
    VEC_EACH (edge, &s->receivers.joins.edges) {
        if (argument && argument != edge_argument(s->module, edge, index))
            return IR_NONE;
        argument = edge_argument(s->module, edge, index);
    }
    return argument ? evaluate(s, argument, depth + 1) : IR_NONE;
}

static IrRef evaluate(Simulation *s, IrRef ref, uint32_t depth)
{
    IrModule *module = s->module;
    IrInst pattern = *ir_inst(module, ref);
    IrRef operands[3];
    if (ir_is_constant(module, ref))
        return ref;
    if (pattern.op == IR_PARAMETER && pattern.parent == ir_block(module, s->loop, 0))
        return ir_table_get(&s->values, ref);
    if (depth > DEPTH_LIMIT || pattern.count > COUNT_OF(operands))
        return IR_NONE;
    if (pattern.op == IR_PARAMETER || pattern.op == IR_RESULT)
        return evaluate_join(s, ref, depth);
    if (!(ir_op_traits(pattern.op) & IR_TRAIT_PURE))
        return IR_NONE;
    for (uint32_t i = 0; i < pattern.count; i++)
        if (!(operands[i] = evaluate(s, ir_operand(module, ref, i), depth + 1)))
            return IR_NONE;
    pattern.operands = operands;
    return ir_fold(&(IrBuilder){.module = module}, &pattern);
}

static bool leaves_loop(const Simulation *s, IrRef block)
{
    IrRef last = ir_terminator(s->module, block);
    IrRef target = ir_operand(s->module, last, 0);
    if (ir_op(s->module, last) != IR_EXIT)
        return false;
    for (IrRef at = s->loop; at; at = ir_owner(s->module, at))
        if (at == target)
            return true;
    return false;
}

typedef enum Outcome { OUTCOME_UNKNOWN, OUTCOME_REPEATS, OUTCOME_ENDS } Outcome;

static Outcome run_tests(Simulation *s, const IrRefs *tests)
{
    Outcome outcome = OUTCOME_UNKNOWN;
    VEC_EACH (test, tests) {
        IrRef condition = evaluate(s, ir_operand(s->module, *test, 0), 0);
        if (condition && leaves_loop(s, ir_block(s->module, *test, !ir_inst(s->module, condition)->bits)))
            return OUTCOME_ENDS;
        outcome = condition ? OUTCOME_REPEATS : outcome;
    }
    return outcome;
}

static void advance(Simulation *s, const IrRefs *parameters, IrRef *next, Edge edge)
{
    for (uint32_t i = 0; i < parameters->count; i++)
        next[i] = evaluate(s, edge_argument(s->module, &edge, i), 0);
    for (uint32_t i = 0; i < parameters->count; i++)
        ir_table_set(&s->values, parameters->items[i], next[i]);
}

static uint32_t simulate(Simulation *s)
{
    IrModule *module = s->module;
    IrRefs parameters = {0};
    IrRefs tests = {0};
    IR_EACH (each, module, ir_block(module, s->loop, 0)) {
        if (ir_op(module, each) == IR_PARAMETER)
            VEC_PUSH(module->arena, &parameters, each);
        else if (ir_op(module, each) == IR_IF &&
                 (leaves_loop(s, ir_block(module, each, 0)) || leaves_loop(s, ir_block(module, each, 1))))
            VEC_PUSH(module->arena, &tests, each);
    }
    IrRef *next = ARENA_ARRAY(module->arena, IrRef, parameters.count);
    IrRef repeat = ir_terminator(module, ir_block(module, s->loop, 1));
    advance(s, &parameters, next, (Edge){s->loop, 2});
    for (uint32_t repeats = 0; repeats < ITERATION_LIMIT; repeats++) {
        Outcome outcome = run_tests(s, &tests);
        if (outcome != OUTCOME_REPEATS)
            return outcome == OUTCOME_ENDS ? repeats + (repeats == 0) : 0;
        advance(s, &parameters, next, (Edge){repeat, 1});
    }
    return 0;
}

uint32_t loop_bound(IrModule *module, IrRef loop)
{
    if (ir_inst(module, loop)->bits)
        return (uint32_t)ir_inst(module, loop)->bits;
    Simulation s = {
        .module = module, .loop = loop, .receivers = receivers_new(module), .values = {.module = module}};
    for (uint32_t i = 0; i < 2; i++)
        ir_walk(module, ir_block(module, loop, i), receivers_note, &s.receivers);
    uint32_t bound = simulate(&s);
    receivers_release(&s.receivers);
    ir_table_release(&s.values);
    return bound;
}
