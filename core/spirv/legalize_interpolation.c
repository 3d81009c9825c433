// HLSL interpolates a value that came from a stage input; SPIR-V interpolates the input variable itself.
// So the request moves back through whatever only rearranged the value, until it reaches the loads.

#include "core/spirv/codes.h"
#include "core/spirv/legalize.h"

static IrRef interpolate_place(IrBuilder *b, IrRef request, IrRef place)
{
    IrModule *m = b->module;
    const IrType *type = ir_type_of(m, place)->element;
    if (type->kind > IR_TYPE_VECTOR) {
        IrRef *members = ARENA_ARRAY(m->arena, IrRef, type->count);
        for (uint32_t i = 0; i < type->count; i++)
            members[i] = interpolate_place(b, request, ir_access(b, place, i));
        return ir_build(b, IR_CONSTRUCT, type, members, type->count);
    }
    if (type->scalar != SCALAR_F32)
        return ir_load(b, place);
    IrRef operands[] = {place, ir_operand(m, request, 1), ir_operand(m, request, 2)};
    return ir_build(b, IR_INTERPOLATE, type, operands, ir_inst(m, request)->count);
}

static bool is_input(const IrModule *m, IrRef place)
{
    const IrInst *root = ir_inst(m, ir_place_root(m, place));
    return root->op == IR_GLOBAL && root->global->space == IR_SPACE_INPUT;
}

static IrRef interpolate(IrBuilder *b, IrRef request, IrRef value, Map *done)
{
    IrModule *m = b->module;
    IrInst copy = *ir_inst(m, value);
    if (ir_op_traits((IrOp)copy.op) & IR_TRAIT_MODULE)
        return value;
    if (copy.op == IR_LOAD && is_input(m, ir_operand(m, value, 0)))
        return interpolate_place(b, request, ir_operand(m, value, 0));
    if (copy.op != IR_CONVERT && (copy.op < IR_CONSTRUCT || copy.op > IR_SHUFFLE))
        report_fatal(m->compile, b->loc, CODE_SPIRV_OPERAND,
                     "only an input of a fragment shader can be interpolated");
    if (map_get(done, value))
        return (IrRef)map_get(done, value);

    compile_enter(m->compile, b->loc);
    copy.operands = arena_copy(m->arena, ir_operands(m, value), copy.count * sizeof(IrRef));
    for (uint32_t i = 0; i < copy.count; i++)
        if (i != 1 || (copy.op != IR_EXTRACT && copy.op != IR_INSERT))
            copy.operands[i] = interpolate(b, request, copy.operands[i], done);
    compile_leave(m->compile);
    IrRef result = ir_build_like(b, &copy);
    map_put(m->arena, done, value, result);
    return result;
}

static void visit(void *context, IrRef ref)
{
    IrBuilder *b = context;
    if (ir_op(b->module, ref) != IR_INTERPOLATE)
        return;
    ir_insert_before(b, ref);
    ir_replace(b->module, ref, interpolate(b, ref, ir_operand(b->module, ref, 0), &(Map){0}));
}

void spirv_legalize_interpolation(IrModule *module)
{
    if (ir_module_has(module, IR_INTERPOLATE))
        spirv_walk_functions(module, visit, &(IrBuilder){.module = module});
}
