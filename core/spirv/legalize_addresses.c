// In Vulkan only memory behind a pointer has an address. An address that was taken from any other place,
// such as groupshared memory, is traced from each use back to that place.

#include "core/spirv/legalize.h"

// The place that an address is known to point at, or IR_NONE.
static IrRef trace(IrBuilder *b, IrRef address)
{
    IrModule *m = b->module;
    IrRef source = ir_operand(m, address, 0);
    if (ir_op(m, address) == IR_ADDRESS_OF)
        return ir_op(m, ir_place_root(m, source)) == IR_DEREFERENCE ? IR_NONE : source;
    if (ir_op(m, address) == IR_BITCAST && ir_type_of(m, source)->kind == IR_TYPE_ADDRESS)
        return ir_type_of(m, source)->element == ir_type_of(m, address)->element ? trace(b, source) : IR_NONE;
    if (ir_op(m, address) != IR_ADDRESS_OFFSET)
        return IR_NONE;

    compile_enter(m->compile, b->loc);
    IrRef start = trace(b, source), count = ir_operand(m, address, 1);
    compile_leave(m->compile);
    int64_t known;
    if (!start || (ir_as_integer(m, count, &known) && known == 0))
        return start;
    if (ir_op(m, start) != IR_ACCESS)
        return IR_NONE;
    IrRef array = ir_operand(m, start, 0), index = ir_operand(m, start, 1);
    if (ir_type_of(m, array)->element->kind == IR_TYPE_STRUCT)
        return IR_NONE;
    count = ir_convert(b, count, ir_type_of(m, index)->scalar);
    return ir_access_at(b, array, ir_binary(b, IR_ADD, index, count));
}

static void visit(void *context, IrRef ref)
{
    IrBuilder *b = context;
    if (ir_op(b->module, ref) != IR_DEREFERENCE)
        return;
    ir_insert_before(b, ref);
    IrRef place = trace(b, ir_operand(b->module, ref, 0));
    if (place)
        ir_replace(b->module, ref, place);
}

// An initializer must be a constant, and no constant holds an address.
static void initialize_in_code(IrModule *module, IrRef ref)
{
    IrGlobal *global = ir_inst(module, ref)->global;
    if (!module->entry_points.count)
        report_error(module->compile, ir_inst(module, ref)->loc, CODE_UNSUPPORTED,
                     "a static variable that holds a pointer needs an entry point to initialize it");
    IrBuilder b = {.module = module};
    VEC_EACH (entry, &module->entry_points) {
        ir_insert_at_start(&b, ir_inst(module, (*entry)->function)->function->body);
        ir_store(&b, ref, ir_resolve(module, global->initializer));
    }
    global->initializer = IR_NONE;
    global->is_constant = false;
}

void spirv_legalize_addresses(IrModule *module)
{
    VEC_EACH (ref, &module->globals) {
        const IrInst *inst = ir_inst(module, *ref);
        if (inst->op == IR_GLOBAL && inst->global->initializer &&
            ir_type_holds_addresses(inst->type->element))
            initialize_in_code(module, *ref);
    }
    if (ir_module_has(module, IR_ADDRESS_OF))
        spirv_walk_functions(module, visit, &(IrBuilder){.module = module});
}
