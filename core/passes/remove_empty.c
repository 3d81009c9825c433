// Removes the types that hold nothing, for targets that have no empty structs: their values, variables
// and parameters go, and other structs lose such fields, in place.

#include "core/passes/analysis.h"

typedef struct Remover {
    IrModule *module;
    Map emptiness;          // of structs: 1 if it holds something, 2 if not
    VEC(IrType *) affected; // structs that hold something, and have empty fields
    IrTable constants;      // without their empty members
} Remover;

static bool is_empty(Remover *r, const IrType *type)
{
    while (type->kind == IR_TYPE_ARRAY || type->kind == IR_TYPE_PLACE)
        type = type->element;
    if (type->kind != IR_TYPE_STRUCT)
        return false;
    if (!map_get(&r->emptiness, type->id)) {
        uint32_t empty_fields = 0;
        for (uint32_t i = 0; i < type->count; i++)
            empty_fields += is_empty(r, type->fields[i].type);
        if (empty_fields && empty_fields < type->count)
            VEC_PUSH(r->module->arena, &r->affected, (IrType *)type);
        map_put(r->module->arena, &r->emptiness, type->id, empty_fields == type->count ? 2 : 1);
    }
    return map_get(&r->emptiness, type->id) == 2;
}

static IrRef strip_constant(Remover *r, IrRef constant);

static void strip_operands(Remover *r, IrInst *inst)
{
    uint32_t kept = 0;
    for (uint32_t i = 0; i < inst->count; i++) {
        IrRef operand = ir_resolve(r->module, inst->operands[i]);
        if (!is_empty(r, ir_type_of(r->module, operand)))
            inst->operands[kept++] = strip_constant(r, operand);
    }
    inst->count = kept;
}

static IrRef strip_constant(Remover *r, IrRef constant)
{
    IrInst pattern = *ir_inst(r->module, constant);
    if (pattern.op != IR_COMPOSITE || ir_type_is_numeric(pattern.type))
        return constant;
    if (!ir_table_get(&r->constants, constant)) {
        pattern.operands = arena_copy(r->module->arena, pattern.operands, pattern.count * sizeof(IrRef));
        strip_operands(r, &pattern);
        ir_table_set(&r->constants, constant, ir_intern(r->module, &pattern));
    }
    return ir_table_get(&r->constants, constant);
}

static void renumber_field(Remover *r, IrRef ref)
{
    IrModule *module = r->module;
    const IrType *type = ir_type_of(module, ir_operand(module, ref, 0));
    type = type->kind == IR_TYPE_PLACE ? type->element : type;
    if (type->kind != IR_TYPE_STRUCT)
        return;
    uint32_t index = 0;
    for (uint32_t i = 0; i < ir_inst(module, ir_operand(module, ref, 1))->bits; i++)
        index += !is_empty(r, type->fields[i].type);
    ir_set_operand(module, ref, 1, ir_uint(module, index));
}

static void visit(void *context, IrRef ref)
{
    Remover *r = context;
    IrModule *module = r->module;
    IrInst *inst = ir_inst(module, ref);
    bool takes_empty = (inst->op == IR_STORE || inst->op == IR_INSERT) &&
                       is_empty(r, ir_type_of(module, ir_operand(module, ref, inst->count - 1)));
    if (takes_empty && inst->op == IR_INSERT && !is_empty(r, inst->type)) {
        ir_replace(module, ref, strip_constant(r, ir_operand(module, ref, 0)));
    } else if (takes_empty || (is_empty(r, inst->type) && inst->op != IR_CALL)) {
        ir_remove(module, ref);
    } else {
        if (inst->op == IR_ACCESS || inst->op == IR_EXTRACT || inst->op == IR_INSERT)
            renumber_field(r, ref);
        strip_operands(r, inst);
    }
}

// Afterwards, since a call's type is what tells its users to drop it.
static void clear_result(void *context, IrRef ref)
{
    Remover *r = context;
    if (ir_op(r->module, ref) == IR_CALL && is_empty(r, ir_type_of(r->module, ref)))
        ir_inst(r->module, ref)->type = ir_type_void(r->module);
}

static void strip_signature(Remover *r, IrFunction *function)
{
    IrRef parameter = ir_inst(r->module, function->body)->first;
    uint32_t kept = 0;
    for (uint32_t i = 0; i < function->parameter_count; i++, parameter = ir_next(r->module, parameter))
        if (!is_empty(r, ir_type_of(r->module, parameter)))
            function->parameters[kept++] = function->parameters[i];
    function->parameter_count = kept;
    if (is_empty(r, function->result))
        function->result = ir_type_void(r->module);
}

static void strip_globals(Remover *r)
{
    uint32_t kept = 0;
    VEC_EACH (global, &r->module->globals) {
        const IrInst *inst = ir_inst(r->module, *global);
        if (is_empty(r, inst->type))
            continue;
        inst->global->initializer = strip_constant(r, inst->global->initializer);
        r->module->globals.items[kept++] = *global;
    }
    r->module->globals.count = kept;
}

static void strip_fields(Remover *r, IrType *type)
{
    IrField *fields = ARENA_ARRAY(r->module->arena, IrField, type->count);
    uint32_t kept = 0;
    for (uint32_t i = 0; i < type->count; i++)
        if (!is_empty(r, type->fields[i].type))
            fields[kept++] = type->fields[i];
    ir_type_set_fields(r->module, type, fields, kept);
}

void pass_remove_empty_types(IrModule *module)
{
    Remover r = {.module = module, .constants = {.module = module}};
    VEC_EACH (function, &module->functions)
        strip_signature(&r, ir_inst(module, *function)->function);
    ir_walk_functions(module, visit, &r);
    ir_walk_functions(module, clear_result, &r);
    strip_globals(&r);
    VEC_EACH (type, &r.affected)
        strip_fields(&r, *type);
    ir_table_release(&r.constants);
}
