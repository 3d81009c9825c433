// WGSL has no arrays of textures, samplers or buffers. Each element becomes a variable at the next binding,
// and an operation on an element that is chosen at run time becomes a switch with a case for each.

#include "core/passes/passes.h"
#include "core/wgsl/legalize.h"

enum { MOST_ELEMENTS = 64 };

static bool leads_to_resource(const IrModule *module, IrRef ref)
{
    const IrInst *inst = ir_inst(module, ref);
    return inst->op == IR_ACCESS || inst->op == IR_IMAGE_TEXEL ||
           (inst->op == IR_LOAD && ir_type_is_handle(inst->type));
}

// The access to an element of a split array that a place or a handle comes from, or IR_NONE.
static IrRef find_element(const Wgsl *w, IrRef ref)
{
    for (; leads_to_resource(w->module, ref); ref = ir_operand(w->module, ref, 0))
        if (map_get_pointer(w->pass, ir_operand(w->module, ref, 0)))
            return ref;
    return IR_NONE;
}

static IrRef copy_with_operand(Wgsl *w, IrRef ref, uint32_t index, IrRef operand)
{
    IrRef copy = ir_emit(w->b, ir_inst(w->module, ref));
    ir_set_operand(w->module, copy, index, operand);
    return copy;
}

static IrRef rebase(Wgsl *w, IrRef ref, IrRef element, IrRef variable)
{
    return ref == element
               ? variable
               : copy_with_operand(w, ref, 0, rebase(w, ir_operand(w->module, ref, 0), element, variable));
}

static void choose_elements(Wgsl *w, IrRef ref);

static void switch_on_element(Wgsl *w, IrRef ref, uint32_t index, IrRef element)
{
    IrModule *module = w->module;
    const IrRefs *variables = map_get_pointer(w->pass, ir_operand(module, element, 0));
    bool has_value = ir_type_of(module, ref)->kind != IR_TYPE_VOID;
    ir_insert_before(w->b, ref);
    IrRef choice = ir_switch(w->b, ir_convert(w->b, ir_operand(module, element, 1), SCALAR_U32));
    for (uint32_t i = 0; i < variables->count; i++) {
        IrRef label = ir_uint(module, i);
        bool is_last = i + 1 == variables->count;
        ir_insert_at_end(w->b, ir_switch_add_case(module, choice, &label, !is_last, is_last));
        IrRef copy = copy_with_operand(
            w, ref, index, rebase(w, ir_operand(module, ref, index), element, variables->items[i]));
        ir_jump(w->b, IR_EXIT, choice, &copy, has_value);
        choose_elements(w, copy);
    }
    if (has_value)
        ir_replace(module, ref, ir_add_result(module, choice, ir_type_of(module, ref)));
    else
        ir_remove(module, ref);
}

static void choose_elements(Wgsl *w, IrRef ref)
{
    IrModule *module = w->module;
    IrRef element = find_element(w, ref);
    int64_t position;
    if (element == ref && ir_as_integer(module, ir_operand(module, ref, 1), &position)) {
        const IrRefs *variables = map_get_pointer(w->pass, ir_operand(module, ref, 0));
        ir_replace(module, ref,
                   variables->items[(uint64_t)position < variables->count ? position : variables->count - 1]);
    }
    if (element || ir_op_traits(ir_op(module, ref)) & IR_TRAIT_TERMINATOR ||
        ir_op(module, ref) == IR_SELECT || ir_op(module, ref) == IR_LOOP)
        return;
    for (uint32_t i = 0; i < ir_inst(module, ref)->count; i++) {
        element = find_element(w, ir_operand(module, ref, i));
        if (element) {
            switch_on_element(w, ref, i, element);
            return;
        }
    }
}

static void split_array(Wgsl *w, IrRef ref)
{
    IrModule *module = w->module;
    const IrInst *array = ir_inst(module, ref);
    if (array->op != IR_GLOBAL || !array->global->descriptor_rank)
        return;
    const IrType *type = array->type->element;
    if (!type->count || type->count > MOST_ELEMENTS) {
        wgsl_refuse(w, ref,
                    type->count ? "arrays of more than 64 resources"
                                : "descriptor heaps or unbounded arrays of resources");
        return;
    }
    IrRefs *variables = ARENA_NEW(module->arena, IrRefs);
    for (uint32_t i = 0; i < type->count; i++) {
        IrRef element = ir_global(module, NULL, type->element, array->global->space, array->loc);
        IrGlobal *global = ir_inst(module, element)->global;
        *global = *array->global;
        global->name =
            name_of(module->compile->names,
                    arena_printf(module->arena, "%s_%u", global->name ? global->name->text : "element", i));
        global->binding += (int32_t)i;
        global->descriptor_rank = 0;
        VEC_PUSH(module->arena, variables, element);
    }
    array->global->keep = false;
    map_put_pointer(module->arena, w->pass, ref, variables);
}

void wgsl_split_resource_arrays(Wgsl *w)
{
    Map arrays = {0};
    w->pass = &arrays;
    for (uint32_t i = 0, count = w->module->globals.count; i < count; i++)
        split_array(w, w->module->globals.items[i]);
    if (arrays.count) {
        wgsl_walk(w, choose_elements);
        pass_remove_dead_code(w->module);
        pass_remove_unused_globals(w->module);
    }
    w->pass = NULL;
}
