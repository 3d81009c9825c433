// Runs the IR on constants, with the folder for its arithmetic.

#include "core/passes/join.h"
#include "tests/passes/support.h"

typedef struct Interpreter {
    IrModule *module;
    IrBuilder constants;
    IrTable values; // a place's value is a local, or an access whose operands are values
    IrTable memory; // of locals
    IrRef jump;     // the terminator that is being followed
    IrRefs carried;
} Interpreter;

static IrRef value_of(const Interpreter *in, IrRef ref)
{
    if (ir_op(in->module, ref) == IR_UNDEFINED) // anything will do, and this is the likeliest to be noticed
        return ir_type_is_numeric(ir_type_of(in->module, ref))
                   ? ir_number(in->module, ir_type_of(in->module, ref), 77)
                   : ir_zero(in->module, ir_type_of(in->module, ref));
    return ir_inst(in->module, ref)->parent ? ir_table_get(&in->values, ref) : ref;
}

static IrRef operand(const Interpreter *in, IrRef ref, uint32_t index)
{
    return value_of(in, ir_operand(in->module, ref, index));
}

static IrRef load(Interpreter *in, IrRef place)
{
    const IrInst *inst = ir_inst(in->module, place);
    if (inst->op == IR_ACCESS)
        return ir_extract_at(&in->constants, load(in, inst->operands[0]), inst->operands[1]);
    IrRef content = ir_table_get(&in->memory, place);
    if (!content && inst->op == IR_GLOBAL)
        content = inst->global->initializer;
    return content ? content : value_of(in, ir_undefined(in->module, inst->type->element));
}

static void store(Interpreter *in, IrRef place, IrRef value)
{
    const IrInst *inst = ir_inst(in->module, place);
    if (inst->op != IR_ACCESS) {
        ir_table_set(&in->memory, place, value);
        return;
    }
    IrRef whole = load(in, inst->operands[0]);
    store(
        in, inst->operands[0],
        IR_BUILD(&in->constants, IR_INSERT, ir_type_of(in->module, whole), whole, inst->operands[1], value));
}

static void carry(Interpreter *in, IrRef from, uint32_t first)
{
    in->carried.count = 0;
    for (uint32_t i = first; i < ir_inst(in->module, from)->count; i++)
        VEC_PUSH(in->module->arena, &in->carried, operand(in, from, i));
}

static void run_block(Interpreter *in, IrRef block);

static bool is_following(const Interpreter *in, IrOp op, IrRef construct)
{
    return ir_op(in->module, in->jump) == op && ir_operand(in->module, in->jump, 0) == construct;
}

static void run_switch(Interpreter *in, IrRef construct)
{
    IrModule *module = in->module;
    uint32_t count = ir_block_count(module, construct);
    uint32_t chosen = count;
    Joins joins = {.jumps = {.module = module}};
    for (uint32_t i = 0; i < count; i++) {
        IrRef block = ir_block(module, construct, i);
        if (ir_operand(module, block, 0) == operand(in, construct, 0) ||
            (chosen == count && ir_inst(module, block)->flags & IR_FLAG_DEFAULT))
            chosen = i;
    }
    in->jump = IR_NONE;
    if (chosen < count && join_entry(&joins, ir_block(module, construct, chosen)).from)
        carry(in, construct, join_entry(&joins, ir_block(module, construct, chosen)).first);
    while (chosen < count && (!in->jump || is_following(in, IR_FALLTHROUGH, construct)))
        run_block(in, ir_block(module, construct, chosen++));
}

// Whether the code after the construct runs next.
static bool run_construct(Interpreter *in, IrRef construct)
{
    IrModule *module = in->module;
    IrOp op = ir_op(module, construct);
    if (op == IR_SWITCH) {
        run_switch(in, construct);
    } else if (op == IR_LOOP) {
        carry(in, construct, 2);
        for (run_block(in, ir_block(module, construct, 0)); is_following(in, IR_CONTINUE, construct);
             run_block(in, ir_block(module, construct, 0)))
            run_block(in, ir_block(module, construct, 1));
    } else {
        run_block(in, ir_block(module, construct,
                               op == IR_IF && !ir_inst(module, operand(in, construct, 0))->bits));
    }
    return !in->jump || is_following(in, IR_EXIT, construct);
}

static IrRef run_call(Interpreter *in, IrRef function)
{
    run_block(in, ir_body(in->module, function));
    if (ir_op(in->module, in->jump) != IR_RETURN)
        report_internal(in->module->compile, 0, "the interpreter reached '%s'",
                        ir_op_name(ir_op(in->module, in->jump)));
    return operand(in, in->jump, 0);
}

static IrRef run_instruction(Interpreter *in, IrRef ref)
{
    IrInst pattern = *ir_inst(in->module, ref);
    carry(in, ref, pattern.op == IR_CALL);
    pattern.operands = in->carried.items;
    switch (pattern.op) {
    case IR_LOCAL: ir_table_set(&in->memory, ref, IR_NONE); return ref;
    case IR_ACCESS: return ir_intern(in->module, &pattern);
    case IR_LOAD: return load(in, pattern.operands[0]);
    case IR_STORE: store(in, pattern.operands[0], pattern.operands[1]); return IR_NONE;
    case IR_CALL: return run_call(in, ir_operand(in->module, ref, 0));
    default: break;
    }
    IrRef value = ir_fold(&in->constants, &pattern);
    if (!value)
        report_internal(in->module->compile, 0, "the interpreter cannot fold '%s'", ir_op_name(pattern.op));
    return value;
}

static void run_block(Interpreter *in, IrRef block)
{
    uint32_t received = 0;
    IR_EACH (each, in->module, block) {
        IrOp op = ir_op(in->module, each);
        if (op == IR_PARAMETER || op == IR_RESULT) {
            ir_table_set(&in->values, each, in->carried.items[received++]);
        } else if (ir_is_construct(in->module, each)) {
            received = 0;
            if (!run_construct(in, each))
                return;
        } else if (ir_op_traits(op) & IR_TRAIT_TERMINATOR) {
            carry(in, each, 1);
            in->jump = each;
        } else {
            ir_table_set(&in->values, each, run_instruction(in, each));
        }
    }
}

IrRef interpret(IrModule *module, IrRef function, IrRef *arguments)
{
    Interpreter in = {.module = module,
                      .constants = {.module = module},
                      .values = {.module = module},
                      .memory = {.module = module}};
    IrRef first = ir_inst(module, ir_body(module, function))->first;
    IrRef *argument = arguments;
    for (IrRef at = first; ir_op(module, at) == IR_PARAMETER; at = ir_next(module, at), argument++) {
        ir_table_set(&in.memory, at, *argument);
        VEC_PUSH(module->arena, &in.carried, ir_type_of(module, at)->kind == IR_TYPE_PLACE ? at : *argument);
    }
    IrRef result = run_call(&in, function);
    for (IrRef at = first; ir_op(module, at) == IR_PARAMETER; at = ir_next(module, at))
        *arguments++ = ir_table_get(&in.memory, at);
    ir_table_release(&in.values);
    ir_table_release(&in.memory);
    return result;
}
