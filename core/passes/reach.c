// A depth-first search of what functions and globals name, and the passes that drop what it misses.
// It keeps its own stack, since chains of calls may be long.

#include "core/passes/reach.h"

#include "core/passes/codes.h"

enum { UNSEEN, OPEN, DONE };

Reach reach_new(IrModule *module)
{
    return (Reach){.module = module, .states = {.module = module}};
}

static void push(Reach *reach, IrRef target, Loc loc)
{
    const IrInst *inst = ir_inst(reach->module, target);
    uint32_t state = ir_table_get(&reach->states, target);
    if (state == UNSEEN)
        VEC_PUSH(reach->module->arena, &reach->stack, target);
    else if (state == OPEN && inst->op == IR_FUNCTION)
        report_error(reach->module->compile, loc ? loc : inst->loc, CODE_RECURSION,
                     "'%s' calls itself, and shaders cannot be recursive",
                     inst->function->name ? inst->function->name->text : "a function");
}

static void push_operands(void *context, IrRef ref)
{
    Reach *reach = context;
    const IrInst *inst = ir_inst(reach->module, ref);
    if (ir_op_traits(inst->op) & IR_TRAIT_EACH)
        return;
    for (uint32_t i = 0; i < inst->count; i++) {
        IrRef operand = ir_operand(reach->module, ref, i);
        if (ir_op(reach->module, operand) == IR_GLOBAL || ir_op(reach->module, operand) == IR_FUNCTION)
            push(reach, operand, inst->loc);
    }
}

// The first that is named ends on top. Bodies lie in memory in that order, and passes take them as found.
static void push_named(Reach *reach, IrRef body)
{
    uint32_t low = reach->stack.count;
    ir_walk(reach->module, body, push_operands, reach);
    IrRef *items = reach->stack.items;
    for (uint32_t high = reach->stack.count; low + 1 < high; low++, high--) {
        IrRef kept = items[low];
        items[low] = items[high - 1];
        items[high - 1] = kept;
    }
}

void reach_from(Reach *reach, IrRef root)
{
    IrModule *module = reach->module;
    push(reach, root, 0);
    while (reach->stack.count) {
        IrRef ref = VEC_LAST(&reach->stack);
        const IrInst *inst = ir_inst(module, ref);
        uint32_t state = ir_table_get(&reach->states, ref);
        ir_table_set(&reach->states, ref, state == UNSEEN ? OPEN : DONE);
        if (state == OPEN)
            VEC_PUSH(module->arena, &reach->found, ref);
        if (state != UNSEEN)
            reach->stack.count--;
        else if (inst->op == IR_FUNCTION)
            push_named(reach, inst->function->body);
        else if (ir_op(module, inst->global->initializer) == IR_FUNCTION &&
                 ir_table_get(&reach->states, inst->global->initializer) == UNSEEN)
            push(reach, inst->global->initializer, inst->loc);
    }
}

bool reach_has(const Reach *reach, IrRef ref)
{
    return ir_table_get(&reach->states, ref) != UNSEEN;
}

void reach_release(Reach *reach)
{
    ir_table_release(&reach->states);
    reach->found.count = 0;
}

static Reach reach_from_outside(IrModule *module)
{
    Reach reach = reach_new(module);
    VEC_EACH (entry, &module->entry_points)
        reach_from(&reach, (*entry)->function);
    VEC_EACH (function, &module->functions)
        if (ir_inst(module, *function)->function->exported)
            reach_from(&reach, *function);
    return reach;
}

static void list_functions(IrModule *module, const Reach *reach)
{
    module->functions.count = 0;
    VEC_EACH (ref, &reach->found)
        if (ir_op(module, *ref) == IR_FUNCTION)
            VEC_PUSH(module->arena, &module->functions, *ref);
}

void pass_remove_unused_functions(IrModule *module)
{
    Reach reach = reach_from_outside(module);
    list_functions(module, &reach);
    reach_release(&reach);
}

// An input that nothing reads must go, since merely declaring one can change the pipeline. Outputs stay.
static void prune_inputs(Reach *reach, IrEntryPoint *entry)
{
    uint32_t kept = 0;
    VEC_EACH (variable, &entry->interface) {
        const IrGlobal *global = ir_inst(reach->module, *variable)->global;
        if (global->space == IR_SPACE_INPUT && !global->keep && !reach_has(reach, *variable))
            continue;
        reach_from(reach, *variable);
        entry->interface.items[kept++] = *variable;
    }
    entry->interface.count = kept;
}

// Specialization constants stay: types and execution modes may name them, and a pipeline may set them.
void pass_remove_unused_globals(IrModule *module)
{
    Reach reach = reach_from_outside(module);
    list_functions(module, &reach);
    VEC_EACH (entry, &module->entry_points)
        prune_inputs(&reach, *entry);
    uint32_t kept = 0;
    VEC_EACH (global, &module->globals) {
        const IrInst *inst = ir_inst(module, *global);
        if (inst->op == IR_SPECIALIZATION ||
            (inst->op == IR_GLOBAL && (inst->global->keep || reach_has(&reach, *global))))
            module->globals.items[kept++] = *global;
    }
    module->globals.count = kept;
    reach_release(&reach);
}
