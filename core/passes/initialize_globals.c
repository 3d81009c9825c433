// Neither target runs code at module scope. Each entry point opens by initializing the globals that it
// reaches, in the order of their declarations, except that each follows those that it reads.

#include "core/passes/reach.h"

#include <stdlib.h>

static bool is_computed(const IrModule *module, IrRef ref)
{
    const IrInst *inst = ir_inst(module, ref);
    return inst->op == IR_GLOBAL && ir_op(module, inst->global->initializer) == IR_FUNCTION;
}

static int compare_keys(const void *left, const void *right)
{
    uint64_t x = *(const uint64_t *)left;
    uint64_t y = *(const uint64_t *)right;
    return (x > y) - (x < y);
}

static void initialize_in(IrModule *module, Reach *reach, IrRef function)
{
    VEC(uint64_t) keys = {0};
    reach_from(reach, function);
    VEC_EACH (ref, &reach->found)
        if (is_computed(module, *ref))
            VEC_PUSH(module->arena, &keys, (uint64_t)ir_inst(module, *ref)->loc << 32 | *ref);
    reach_release(reach);
    if (!keys.count)
        return;

    qsort(keys.items, keys.count, sizeof *keys.items, compare_keys);
    VEC_EACH (key, &keys)
        reach_from(reach, (IrRef)*key);
    IrBuilder b = {.module = module};
    ir_insert_at_start(&b, ir_body(module, function));
    VEC_EACH (ref, &reach->found) {
        b.loc = ir_inst(module, *ref)->loc;
        if (is_computed(module, *ref))
            ir_store(&b, *ref, ir_call(&b, ir_inst(module, *ref)->global->initializer, NULL, 0));
    }
    reach_release(reach);
}

// An initializer that has folded to a constant needs no code.
static bool take_constant(IrModule *module, IrGlobal *global)
{
    IrRef first = ir_inst(module, ir_body(module, global->initializer))->first;
    if (ir_op(module, first) != IR_RETURN || !ir_is_constant(module, ir_operand(module, first, 0)))
        return false;
    global->initializer = ir_operand(module, first, 0);
    return true;
}

void pass_initialize_globals(IrModule *module)
{
    bool needs_code = false;
    VEC_EACH (global, &module->globals)
        needs_code |=
            is_computed(module, *global) && !take_constant(module, ir_inst(module, *global)->global);
    if (!needs_code)
        return;

    Reach reach = reach_new(module);
    VEC_EACH (entry, &module->entry_points)
        initialize_in(module, &reach, (*entry)->function);
    VEC_EACH (global, &module->globals) {
        if (is_computed(module, *global)) {
            ir_inst(module, *global)->global->initializer = IR_NONE;
            ir_inst(module, *global)->global->is_constant = false;
        }
    }
}
