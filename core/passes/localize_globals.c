// A private global that only entry points name becomes a local of each, which can then be promoted.

#include "core/passes/analysis.h"

typedef struct Localizer {
    IrModule *module;
    IrTable is_entry;
    IrTable shared; // globals that other functions name
    IrTable locals; // of the entry point in hand
    IrRef body;
} Localizer;

static bool is_variable(const IrModule *module, IrRef ref)
{
    const IrInst *inst = ir_inst(module, ref);
    return inst->op == IR_GLOBAL && inst->global->space == IR_SPACE_PRIVATE && !inst->global->is_constant &&
           !inst->global->keep && !inst->global->decorations.count;
}

static void note_shared(void *context, IrRef ref)
{
    Localizer *l = context;
    for (uint32_t i = 0; i < ir_inst(l->module, ref)->count; i++)
        if (is_variable(l->module, ir_operand(l->module, ref, i)))
            ir_table_set(&l->shared, ir_operand(l->module, ref, i), true);
}

static IrRef local_for(Localizer *l, IrRef variable)
{
    if (!ir_table_get(&l->locals, variable)) {
        const IrInst *inst = ir_inst(l->module, variable);
        IrBuilder b = {.module = l->module, .loc = inst->loc};
        ir_insert_at_start(&b, l->body);
        IrRef local = ir_local(&b, inst->type->element, inst->global->name);
        ir_add_flags(l->module, local, inst->flags);
        if (inst->global->initializer)
            ir_store(&b, local, inst->global->initializer);
        ir_table_set(&l->locals, variable, local);
    }
    return ir_table_get(&l->locals, variable);
}

static void localize(void *context, IrRef ref)
{
    Localizer *l = context;
    for (uint32_t i = 0; i < ir_inst(l->module, ref)->count; i++) {
        IrRef operand = ir_operand(l->module, ref, i);
        if (is_variable(l->module, operand) && !ir_table_get(&l->shared, operand))
            ir_set_operand(l->module, ref, i, local_for(l, operand));
    }
}

void pass_localize_globals(IrModule *module)
{
    bool has_variables = false;
    VEC_EACH (global, &module->globals)
        has_variables |= is_variable(module, *global);
    if (!has_variables)
        return;

    IrTable empty = {.module = module};
    Localizer l = {.module = module, .is_entry = empty, .shared = empty, .locals = empty};
    VEC_EACH (entry, &module->entry_points)
        ir_table_set(&l.is_entry, (*entry)->function, true);
    VEC_EACH (function, &module->functions)
        if (!ir_table_get(&l.is_entry, *function))
            ir_walk(module, ir_body(module, *function), note_shared, &l);
    VEC_EACH (entry, &module->entry_points) {
        l.body = ir_body(module, (*entry)->function);
        ir_walk(module, l.body, localize, &l);
        ir_table_release(&l.locals);
    }
    ir_table_release(&l.is_entry);
    ir_table_release(&l.shared);
}
