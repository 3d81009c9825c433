// Neither target selects between aggregates, and SPIR-V indexes one by a run-time value only in memory.
// Such a select becomes an `if`, and such an aggregate gets a variable, written where it is computed.

#include "core/passes/analysis.h"

typedef struct Spiller {
    IrModule *module;
    IrTable homes; // of aggregates: a place that holds it
} Spiller;

static IrRef make_home(Spiller *s, IrRef value, IrRef user)
{
    IrModule *module = s->module;
    const IrType *type = ir_type_of(module, value);
    IrBuilder b = {.module = module};
    if (ir_is_constant(module, value)) {
        IrRef table = ir_global(module, name_of(module->compile->names, "table"), type, IR_SPACE_PRIVATE, 0);
        ir_inst(module, table)->global->initializer = value;
        ir_inst(module, table)->global->is_constant = true;
        ir_table_set(&s->homes, value, table);
        return table;
    }

    // A continuing block sees the body's parameters, but no local of the body.
    const IrInst *inst = ir_inst(module, value);
    bool is_shared =
        inst->parent && (inst->op != IR_PARAMETER || ir_op(module, ir_owner(module, value)) != IR_LOOP);
    if (is_shared)
        ir_insert_after(&b, value);
    else
        ir_insert_before(&b, user);
    IrRef local = ir_local(&b, type, ir_value_name(module, value));
    ir_store(&b, local, value);
    if (is_shared)
        ir_table_set(&s->homes, value, local);
    return local;
}

static void spill_extract(Spiller *s, IrBuilder *b, IrRef ref)
{
    IrModule *module = s->module;
    IrRef whole = ir_operand(module, ref, 0);
    IrRef home = ir_table_get(&s->homes, whole);
    IrRef place = IR_NONE;
    if (home)
        place = home;
    else if (ir_op(module, whole) == IR_LOAD &&
             ir_table_get(&s->homes, ir_place_root(module, ir_operand(module, whole, 0))))
        place = ir_operand(module, whole, 0); // a part of another home
    else
        place = make_home(s, whole, ref);
    ir_table_set(&s->homes, ir_place_root(module, place), ir_place_root(module, place));
    ir_replace(module, ref, ir_load(b, ir_access_at(b, place, ir_operand(module, ref, 1))));
}

static void spill_insert(IrBuilder *b, IrRef ref)
{
    IrModule *module = b->module;
    IrRef local = ir_local(b, ir_type_of(module, ref), NULL);
    ir_store(b, local, ir_operand(module, ref, 0));
    ir_store(b, ir_access_at(b, local, ir_operand(module, ref, 1)), ir_operand(module, ref, 2));
    ir_replace(module, ref, ir_load(b, local));
}

static void branch_for_select(IrBuilder *b, IrRef ref)
{
    IrModule *module = b->module;
    IrRef construct = ir_if(b, ir_operand(module, ref, 0));
    for (uint32_t i = 0; i < 2; i++) {
        IrRef value = ir_operand(module, ref, 1 + i);
        ir_insert_at_end(b, ir_block(module, construct, i));
        ir_jump(b, IR_EXIT, construct, &value, 1);
    }
    ir_replace(module, ref, ir_add_result(module, construct, ir_type_of(module, ref)));
}

static void visit(void *context, IrRef ref)
{
    Spiller *s = context;
    IrModule *module = s->module;
    IrOp op = ir_op(module, ref);
    if (op != IR_EXTRACT && op != IR_INSERT && op != IR_SELECT)
        return;
    IrTypeKind kind = ir_type_of(module, op == IR_EXTRACT ? ir_operand(module, ref, 0) : ref)->kind;
    if (kind < IR_TYPE_MATRIX || kind > IR_TYPE_STRUCT)
        return;
    IrBuilder b = {.module = module};
    ir_insert_before(&b, ref);
    if (op == IR_SELECT)
        branch_for_select(&b, ref);
    else if (ir_op(module, ir_operand(module, ref, 1)) == IR_CONSTANT)
        return;
    else if (op == IR_EXTRACT)
        spill_extract(s, &b, ref);
    else
        spill_insert(&b, ref);
}

void pass_spill_aggregates(IrModule *module)
{
    Spiller s = {.module = module, .homes = {.module = module}};
    ir_walk_functions(module, visit, &s);
    ir_table_release(&s.homes);
}
