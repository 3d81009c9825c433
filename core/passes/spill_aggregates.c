// Neither target selects between aggregates, and SPIR-V indexes one by a run-time value only in memory.
// Such a select becomes an `if`, and such an aggregate gets a variable, written where it is computed.

#include "core/passes/analysis.h"

typedef struct Spiller {
    IrModule *module;
    IrTable homes; // of aggregates: a place that holds it
    IrTable times; // of a load, its position in the code; of a variable, that of its last write
    uint32_t clock;
} Spiller;

// Moves the extraction of a member out of the loops that its whole comes from outside of.
static void hoist_member(IrModule *module, IrRef value)
{
    IrRef whole = ir_operand(module, value, 0);
    if (ir_op(module, value) != IR_EXTRACT || ir_op(module, ir_operand(module, value, 1)) != IR_CONSTANT)
        return;
    hoist_member(module, whole);
    IrRef home = ir_inst(module, whole)->parent;
    IrRef outermost = IR_NONE;
    for (IrRef at = value; home && ir_inst(module, at)->parent != home && at != ir_owner(module, whole);
         at = ir_owner(module, at))
        if (ir_op(module, ir_owner(module, at)) == IR_LOOP && ir_owner(module, at) != ir_owner(module, whole))
            outermost = ir_owner(module, at);
    if (outermost) {
        IrBuilder b = {.module = module};
        ir_insert_before(&b, outermost);
        ir_move(&b, value);
    }
}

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

    hoist_member(module, value);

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

static void note_time(void *context, IrRef ref)
{
    Spiller *s = context;
    const IrInst *inst = ir_inst(s->module, ref);
    if (inst->op == IR_LOAD)
        ir_table_set(&s->times, ref, ++s->clock);
    for (uint32_t i = 0; inst->op != IR_LOAD && inst->op != IR_ACCESS && i < inst->count; i++)
        if (ir_type_of(s->module, inst->operands[i])->kind == IR_TYPE_PLACE)
            ir_table_set(&s->times, ir_place_root(s->module, inst->operands[i]), ++s->clock);
}

// Whether a loaded value is still in its place wherever it is in scope. A loop that holds an earlier
// write and a later use holds the load too.
static bool stays_in_place(Spiller *s, IrRef load)
{
    IrRef root = ir_place_root(s->module, ir_operand(s->module, load, 0));
    if (ir_op(s->module, root) != IR_LOCAL)
        return ir_place_is_read_only(s->module, root);
    if (!s->clock)
        ir_walk_functions(s->module, note_time, s);
    return ir_table_get(&s->times, root) <= ir_table_get(&s->times, load);
}

static void spill_extract(Spiller *s, IrBuilder *b, IrRef ref)
{
    IrModule *module = s->module;
    IrRef whole = ir_operand(module, ref, 0);
    IrRef place = ir_table_get(&s->homes, whole);
    if (!place && ir_op(module, whole) == IR_LOAD && stays_in_place(s, whole))
        place = ir_operand(module, whole, 0);
    if (!place)
        place = make_home(s, whole, ref);
    IrRef load = ir_load(b, ir_access_at(b, place, ir_operand(module, ref, 1)));
    ir_table_set(&s->times, load, UINT32_MAX);
    ir_replace(module, ref, load);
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
    Spiller s = {.module = module, .homes = {.module = module}, .times = {.module = module}};
    ir_walk_functions(module, visit, &s);
    ir_table_release(&s.homes);
    ir_table_release(&s.times);
}
