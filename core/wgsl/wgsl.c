// The order of the WGSL passes, and what they share.

#include "core/wgsl/wgsl.h"

#include "core/wgsl/codes.h"
#include "core/wgsl/writer.h"

typedef struct Walk {
    Wgsl *w;
    void (*visit)(Wgsl *w, IrRef ref);
} Walk;

static void visit_with_builder(void *context, IrRef ref)
{
    Walk *walk = context;
    ir_insert_before(walk->w->b, ref);
    walk->visit(walk->w, ref);
}

void wgsl_walk(Wgsl *w, void (*visit)(Wgsl *w, IrRef ref))
{
    VEC_EACH (function, &w->module->functions) {
        w->function = *function;
        ir_walk(w->module, ir_inst(w->module, *function)->function->body, visit_with_builder,
                &(Walk){w, visit});
    }
}

Loc wgsl_locate(const Wgsl *w, IrRef ref)
{
    while (ref && !ir_inst(w->module, ref)->loc)
        ref = ir_inst(w->module, ref)->parent;
    return ir_inst(w->module, ref)->loc;
}

void wgsl_refuse(Wgsl *w, IrRef ref, const char *feature)
{
    report_error(w->module->compile, wgsl_locate(w, ref), CODE_WGSL_FEATURE, "WGSL has no %s", feature);
}

IrRef wgsl_native(Wgsl *w, const char *name, const IrType *type, const IrRef *operands, uint32_t count,
                  bool is_pure)
{
    IrInst pattern = {.op = IR_NATIVE, .type = type, .operands = (IrRef *)operands, .count = count};
    pattern.flags = is_pure ? IR_FLAG_PURE : 0;
    pattern.name = name_of(w->module->compile->names, name);
    return ir_emit(w->b, &pattern);
}

const Annotation *wgsl_attribute(Wgsl *w, const char *text)
{
    Annotation *attribute = ARENA_NEW(w->module->arena, Annotation);
    attribute->name = name_of(w->module->compile->names, text);
    return attribute;
}

IrGlobal *wgsl_root_global(const IrModule *module, IrRef place)
{
    const IrInst *root = ir_inst(module, ir_place_root(module, place));
    return root->op == IR_GLOBAL ? root->global : NULL;
}

bool wgsl_is_atomic(IrOp op)
{
    return op >= IR_ATOMIC_LOAD && op <= IR_ATOMIC_XOR;
}

bool wgsl_is_shared(const IrGlobal *global)
{
    return global && (global->space == IR_SPACE_WORKGROUP ||
                      (global->space == IR_SPACE_STORAGE && global->access != IR_ACCESS_READ));
}

bool wgsl_is_splat(const IrModule *module, IrRef ref)
{
    const IrInst *inst = ir_inst(module, ref);
    bool is_splat = (inst->op == IR_CONSTRUCT || inst->op == IR_COMPOSITE) &&
                    inst->type->kind == IR_TYPE_VECTOR && inst->count == inst->type->count;
    for (uint32_t i = 1; is_splat && i < inst->count; i++)
        is_splat = ir_operand(module, ref, i) == ir_operand(module, ref, 0);
    return is_splat;
}

const IrEntryPoint *wgsl_entry_point(const Wgsl *w)
{
    VEC_EACH (entry, &w->module->entry_points)
        if ((*entry)->function == w->function)
            return *entry;
    return NULL;
}

KilnBytes wgsl_compile(IrModule *module)
{
    void (*const passes[])(Wgsl *) = {
        wgsl_split_resource_arrays,
        wgsl_check_features,
        wgsl_legalize_textures,
        wgsl_legalize_calls,
        wgsl_legalize_storage,
        wgsl_legalize_control,
        wgsl_check_uniformity, // on the control flow that will be printed, while inputs are still globals
        wgsl_legalize_operations,
        wgsl_legalize_entry_points,
        wgsl_legalize_constants, // after all that can make one
        wgsl_split_shuffles,     // after all that folds, which would join them again
        wgsl_leave_ssa,
    };
    IrBuilder builder = {.module = module};
    Wgsl w = {.module = module, .b = &builder, .stages = {.module = module}};
    for (size_t i = 0; i < COUNT_OF(passes); i++) {
        passes[i](&w);
        if (module->compile->error_count)
            return (KilnBytes){0};
    }
    Text output = {.arena = module->arena};
    wgsl_write(&w, &output);
    const char *text = text_string(&output);
    return (KilnBytes){text, output.length};
}
