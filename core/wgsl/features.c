// Refuses the types, operations and stages that WGSL lacks, and what it allows only in another stage.

#include "core/wgsl/codes.h"
#include "core/wgsl/legalize.h"

#include <string.h>

typedef struct Features {
    Map missing_in_struct; // by the type's id; "" if nothing is
    Map reported;          // by the feature's text: one message for each is enough
    IrTable written;       // storage buffers
    Map bindings;          // the latest global at each
    IrTable sharers;       // the one before it
    Map identifiers;       // of specialization constants
} Features;

static const char *missing_in_type(Wgsl *w, const IrType *type);

static const char *missing_scalar(Scalar scalar)
{
    switch (scalar) {
    case SCALAR_I8:
    case SCALAR_U8: return "8-bit integers";
    case SCALAR_I16:
    case SCALAR_U16: return "16-bit integers";
    case SCALAR_I64:
    case SCALAR_U64: return "64-bit integers";
    case SCALAR_F64: return "double-precision numbers";
    default: return NULL;
    }
}

static const char *missing_in_struct(Wgsl *w, const IrType *type)
{
    Features *features = w->pass;
    const char *missing = map_get_pointer(&features->missing_in_struct, type->id);
    if (missing)
        return *missing ? missing : NULL;
    for (uint32_t i = 0; i < type->count && !missing; i++)
        missing = missing_in_type(w, type->fields[i].type);
    map_put_pointer(w->module->arena, &features->missing_in_struct, type->id, missing ? missing : "");
    return missing;
}

static const char *missing_image(const IrType *type)
{
    if (type->dimension == IR_DIM_BUFFER)
        return "typed buffers (Buffer and RWBuffer)";
    if (type->dimension == IR_DIM_SUBPASS)
        return "subpass inputs";
    if (type->arrayed && (type->dimension == IR_DIM_1D || type->multisampled))
        return "arrays of one-dimensional or multisampled layers";
    if (type->access != IR_ACCESS_READ && (type->multisampled || type->dimension == IR_DIM_CUBE))
        return "writable cube or multisampled textures";
    if (type->access == IR_ACCESS_ORDERED)
        return "rasterizer-ordered views";
    return missing_scalar(type->element->scalar);
}

static const char *missing_in_type(Wgsl *w, const IrType *type)
{
    switch (type->kind) {
    case IR_TYPE_SCALAR:
    case IR_TYPE_VECTOR:
    case IR_TYPE_MATRIX: return missing_scalar(type->scalar);
    case IR_TYPE_ARRAY:
        if (ir_type_is_handle(type->element))
            return "arrays of textures or samplers as values";
        if (type->count_value)
            return "arrays sized by a specialization constant, but for whole groupshared variables";
        return missing_in_type(w, type->element);
    case IR_TYPE_PLACE: return missing_in_type(w, type->element);
    case IR_TYPE_STRUCT: return missing_in_struct(w, type);
    case IR_TYPE_IMAGE: return missing_image(type);
    case IR_TYPE_ADDRESS: return "pointers to device memory";
    case IR_TYPE_ACCELERATION_STRUCTURE:
    case IR_TYPE_RAY_QUERY: return "ray tracing";
    case IR_TYPE_BUFFER: return "buffers that are chosen at run time";
    case IR_TYPE_STREAM: return "geometry streams";
    case IR_TYPE_OPAQUE: return "inline SPIR-V types";
    default: return NULL;
    }
}

static const char *missing_in_value(Wgsl *w, IrRef ref)
{
    const IrInst *inst = ir_inst(w->module, ref);
    bool may_be_overridden = inst->op == IR_GLOBAL && inst->global->space == IR_SPACE_WORKGROUP &&
                             inst->type->element->count_value;
    return missing_in_type(w, may_be_overridden ? inst->type->element->element : inst->type);
}

static void refuse_once(Wgsl *w, IrRef ref, const char *feature)
{
    Features *features = w->pass;
    if (!feature || map_get(&features->reported, hash_bytes(feature, strlen(feature))))
        return;
    map_put(w->module->arena, &features->reported, hash_bytes(feature, strlen(feature)), 1);
    wgsl_refuse(w, ref, feature);
}

static const char *missing_assembly(Wgsl *w, const IrAssembly *assembly)
{
    const Name *opcode = assembly->count ? assembly->items[0].name : NULL;
    if (opcode && name_is(opcode, "OpExtInst"))
        return "printf, or other extended SPIR-V instructions";
    return arena_printf(w->module->arena, "equivalent of SPIR-V's %s",
                        opcode ? opcode->text : "instructions");
}

static const char *missing_operation(Wgsl *w, const IrInst *inst)
{
    switch (inst->op) {
    case IR_ASSEMBLY: return missing_assembly(w, inst->assembly);
    case IR_TERMINATE: return "way to end an invocation but return and discard";
    case IR_IMAGE_LOD: return "query of the level of detail";
    case IR_INTERPOLATE: return "interpolation at a chosen position (EvaluateAttribute)";
    case IR_HEAP_HANDLE: return "descriptor heaps";
    case IR_SELECT:
    case IR_RESULT:
    case IR_PARAMETER:
    case IR_LOCAL: {
        const IrType *type = inst->op == IR_LOCAL ? inst->type->element : inst->type;
        if (ir_type_holds_handles(type))
            return "textures or samplers that are chosen at run time";
        if (type->kind == IR_TYPE_ARRAY && !type->count)
            return "local arrays whose size is not a constant";
        bool is_argument = ir_op(w->module, ir_inst(w->module, inst->parent)->parent) == IR_FUNCTION &&
                           inst->op == IR_PARAMETER;
        return type->kind == IR_TYPE_PLACE && !is_argument ? "variables that are chosen at run time" : NULL;
    }
    default: return NULL;
    }
}

static void require_stages(Wgsl *w, IrRef ref, uint32_t allowed, const char *what)
{
    uint32_t wrong = ir_table_get(&w->stages, w->function) & ~allowed;
    if (wrong)
        report_error(w->module->compile, wgsl_locate(w, ref), CODE_WGSL_STAGE,
                     "WGSL does not allow %s in a %s shader", what,
                     kiln_stage_name((KilnStage)__builtin_ctz(wrong)));
}

static void check_memory(Wgsl *w, IrRef ref, bool writes)
{
    IrRef root = ir_place_root(w->module, ir_operand(w->module, ref, 0));
    const IrGlobal *global = wgsl_root_global(w->module, root);
    if (global && global->space == IR_SPACE_WORKGROUP)
        require_stages(w, ref, COMPUTE, "groupshared memory");
    if (writes && ((global && global->space == IR_SPACE_STORAGE) || ir_op(w->module, root) == IR_IMAGE_TEXEL))
        require_stages(w, ref, FRAGMENT | COMPUTE, "writing to a buffer or a texture");
    if (global && global->space == IR_SPACE_STORAGE) {
        Features *features = w->pass;
        uint32_t uses = (writes ? COMPUTE : 0) | (ir_table_get(&w->stages, w->function) & VERTEX);
        ir_table_set(&features->written, root, ir_table_get(&features->written, root) | uses);
    }
}

static void check_stage(Wgsl *w, IrRef ref, IrOp op)
{
    if (op == IR_LOAD || op == IR_STORE || op == IR_ARRAY_LENGTH || wgsl_is_atomic(op))
        check_memory(w, ref, op != IR_LOAD && op != IR_ARRAY_LENGTH);
    else if (op >= IR_DDX && op <= IR_FWIDTH_COARSE)
        require_stages(w, ref, FRAGMENT, "derivatives");
    else if (op >= IR_WAVE_ELECT && op <= IR_QUAD_SWAP)
        require_stages(w, ref, FRAGMENT | COMPUTE, "wave operations");
    else if (op == IR_DISCARD)
        require_stages(w, ref, FRAGMENT, "discard");
    else if (op == IR_BARRIER)
        require_stages(w, ref, COMPUTE, "barriers");
    else if (op == IR_IMAGE_STORE)
        require_stages(w, ref, FRAGMENT | COMPUTE, "writing to a texture");
}

static void check_instruction(Wgsl *w, IrRef ref)
{
    const IrInst *inst = ir_inst(w->module, ref);
    const char *missing = missing_in_type(w, inst->type);
    refuse_once(w, ref, missing ? missing : missing_operation(w, inst));
    check_stage(w, ref, (IrOp)inst->op);

    // A constant index or shift count may have any type.
    bool counts = inst->op == IR_ACCESS || inst->op == IR_EXTRACT || inst->op == IR_INSERT ||
                  inst->op == IR_SHIFT_LEFT || inst->op == IR_SHIFT_RIGHT;
    for (uint32_t i = 0; i < inst->count; i++) {
        IrRef used = ir_operand(w->module, ref, i);
        const IrInst *operand = ir_inst(w->module, used);
        if (operand->op == IR_GLOBAL)
            ir_table_set(&w->stages, used,
                         ir_table_get(&w->stages, used) | ir_table_get(&w->stages, w->function));
        if (ir_op_traits(operand->op) & IR_TRAIT_MODULE && !(counts && i == 1))
            refuse_once(w, ref, missing_in_value(w, used));
    }
}

static void pass_stages_to_callee(void *context, IrRef ref)
{
    Wgsl *w = context;
    if (ir_op(w->module, ref) != IR_CALL)
        return;
    IrRef callee = ir_operand(w->module, ref, 0);
    ir_table_set(&w->stages, callee,
                 ir_table_get(&w->stages, callee) | ir_table_get(&w->stages, w->function));
}

static void find_stages(Wgsl *w)
{
    IrModule *module = w->module;
    VEC_EACH (each, &module->entry_points) {
        const IrEntryPoint *entry = *each;
        ir_table_set(&w->stages, entry->function, 1U << entry->stage);
        if (!(1U << entry->stage & (VERTEX | FRAGMENT | COMPUTE)))
            wgsl_refuse(w, entry->function,
                        arena_printf(module->arena, "%s shaders", kiln_stage_name(entry->stage)));
    }
    for (uint32_t i = module->functions.count; i-- > 1;) { // callees come first
        w->function = module->functions.items[i];
        ir_walk(module, ir_inst(module, w->function)->function->body, pass_stages_to_callee, w);
    }
}

static void check_global(Wgsl *w, IrRef ref)
{
    const IrInst *inst = ir_inst(w->module, ref);
    IrGlobal *global = inst->global;
    refuse_once(w, ref, missing_in_value(w, ref));
    if (inst->op != IR_GLOBAL)
        return;
    if (global->space == IR_SPACE_STORAGE && global->access == IR_ACCESS_ORDERED)
        refuse_once(w, ref, "rasterizer-ordered views");
    else if (global->space == IR_SPACE_SHADER_RECORD || global->space == IR_SPACE_OTHER)
        refuse_once(w, ref, "such storage class");

    // A vertex shader may not even name a writable buffer.
    uint32_t uses = ir_table_get(&((Features *)w->pass)->written, ref);
    if (uses == VERTEX)
        global->access = IR_ACCESS_READ;
    else if (uses & VERTEX && !w->module->compile->error_count)
        report_error(w->module->compile, inst->loc, CODE_WGSL_STAGE,
                     "WGSL does not allow a vertex shader to use a buffer that another stage writes");
}

// Vulkan lets two variables share a binding. WGSL does only if no entry point uses both.
static void check_binding(Wgsl *w, IrRef ref)
{
    Features *features = w->pass;
    const IrGlobal *global = ir_inst(w->module, ref)->global;
    uint64_t key = (uint64_t)(uint32_t)global->set << 32 | (uint32_t)global->binding;
    for (IrRef other = (IrRef)map_get(&features->bindings, key); other;
         other = ir_table_get(&features->sharers, other))
        if (ir_table_get(&w->stages, other) & ir_table_get(&w->stages, ref))
            report_error(w->module->compile, wgsl_locate(w, ref), CODE_WGSL_LAYOUT,
                         "WGSL does not let two resources share binding %d of group %d", global->binding,
                         global->set);
    ir_table_set(&features->sharers, ref, (IrRef)map_get(&features->bindings, key));
    if (global->binding != IR_UNSET)
        map_put(w->module->arena, &features->bindings, key, ref);
}

static void check_identifier(Wgsl *w, IrRef ref)
{
    Features *features = w->pass;
    int32_t id = ir_inst(w->module, ref)->global->specialization_id;
    if (id == IR_UNSET)
        return;
    if (id < 0 || id > UINT16_MAX || map_get(&features->identifiers, (uint64_t)id))
        wgsl_refuse(w, ref, "specialization constants whose ids repeat or exceed 65535");
    map_put(w->module->arena, &features->identifiers, (uint64_t)id, true);
}

void wgsl_check_features(Wgsl *w)
{
    Features features = {.written = {.module = w->module}, .sharers = {.module = w->module}};
    w->pass = &features;
    find_stages(w);
    if (!w->module->compile->error_count) {
        wgsl_walk(w, check_instruction);
        VEC_EACH (global, &w->module->globals) {
            check_global(w, *global);
            check_binding(w, *global);
            check_identifier(w, *global);
        }
    }
    ir_table_release(&features.written);
    w->pass = NULL;
}
