// Ray queries and hit objects cannot be loaded or stored. A variable that is given another's value
// becomes that variable, which is also what assigning a ray query means in HLSL.

#include "core/spirv/codes.h"
#include "core/spirv/grammar.h"
#include "core/spirv/legalize.h"

typedef struct Pass {
    IrModule *module;
    IrRef body;
} Pass;

static bool is_uncopyable(const IrType *type)
{
    return type->kind == IR_TYPE_RAY_QUERY ||
           (type->kind == IR_TYPE_OPAQUE &&
            (type->opcode == SpvOpTypeRayQueryKHR || type->opcode == SpvOpTypeHitObjectNV ||
             type->opcode == SpvOpTypeHitObjectEXT));
}

static void merge_variables(const Pass *p, IrRef local, IrRef other)
{
    IrBuilder b = {.module = p->module};
    ir_insert_at_start(&b, p->body);
    if (ir_op(p->module, other) == IR_LOCAL && b.before != other)
        ir_move(&b, other);
    ir_replace(p->module, local, other);
}

static void visit(void *context, IrRef ref)
{
    const Pass *p = context;
    IrModule *m = p->module;
    if (ir_op(m, ref) != IR_STORE || !is_uncopyable(ir_type_of(m, ir_operand(m, ref, 1))))
        return;
    IrRef target = ir_operand(m, ref, 0), value = ir_operand(m, ref, 1);
    IrRef source = ir_op(m, value) == IR_LOAD ? ir_operand(m, value, 0) : IR_NONE;
    if (source && source != target && ir_op(m, target) == IR_LOCAL)
        merge_variables(p, target, source);
    else if (source && source != target && ir_op(m, source) == IR_LOCAL && ir_op(m, target) == IR_GLOBAL)
        merge_variables(p, source, target);
    else if (source != target && !(ir_op_traits(ir_op(m, value)) & IR_TRAIT_MODULE))
        report_fatal(m->compile, ir_inst(m, ref)->loc, CODE_SPIRV_OPERAND,
                     "Vulkan cannot copy a ray query or a hit object");
    ir_remove(m, ref);
}

void spirv_legalize_queries(IrModule *module)
{
    if (!ir_module_has(module, IR_ASSEMBLY))
        return;
    VEC_EACH (function, &module->functions) {
        Pass p = {module, ir_inst(module, *function)->function->body};
        ir_walk(module, p.body, visit, &p);
    }
}
