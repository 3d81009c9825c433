// A WGSL texture's type says whether it holds depths, and a storage texture's says its format and access.
// Infer those from use, then turn each image operation into the built-in function that has its operands.

#include "core/ir/image_operands.h"
#include "core/wgsl/formats.h"
#include "core/wgsl/legalize.h"

enum { USE_COMPARE = 1, USE_READ = 2, USE_WRITE = 4, USE_FILTER = 8 };

typedef struct Arguments {
    IrRef items[8];
    uint32_t count;
} Arguments;

static void add(Arguments *arguments, IrRef value)
{
    if (value)
        arguments->items[arguments->count++] = value;
}

// The variable that an image operation works on.
static IrRef texture_of(const IrModule *module, IrRef ref)
{
    return ir_operand(module, ir_operand(module, ref, IMAGE_OPERAND), 0);
}

static const IrType *texture_type(const IrModule *module, IrRef ref)
{
    return ir_type_of(module, texture_of(module, ref))->element;
}

static IrRef texel_of(const IrModule *module, IrRef ref)
{
    IrOp op = ir_op(module, ref);
    if (op != IR_LOAD && op != IR_STORE && !wgsl_is_atomic(op))
        return IR_NONE;
    IrRef root = ir_place_root(module, ir_operand(module, ref, 0));
    return ir_op(module, root) == IR_IMAGE_TEXEL ? root : IR_NONE;
}

// A texel is no place in WGSL: a store to one component reads the others.
static void split_texel_access(Wgsl *w, IrRef ref)
{
    IrModule *module = w->module;
    IrRef texel = texel_of(module, ref);
    if (!texel)
        return;
    if (wgsl_is_atomic(ir_op(module, ref))) {
        wgsl_refuse(w, ref, "atomic operations on textures");
        return;
    }
    IrRef image = ir_operand(module, texel, 0);
    IrRef at = ir_operand(module, texel, 1);
    IrRef place = ir_operand(module, ref, 0);
    IrRef component = place == texel ? IR_NONE : ir_operand(module, place, 1);
    const IrType *type = ir_type_of(module, texel)->element;
    if (ir_op(module, ref) == IR_LOAD) {
        IrRef whole = IR_BUILD(w->b, IR_IMAGE_LOAD, type, image, at);
        ir_replace(module, ref, component ? ir_extract_at(w->b, whole, component) : whole);
        return;
    }
    IrRef value = ir_operand(module, ref, 1);
    if (component)
        value =
            IR_BUILD(w->b, IR_INSERT, type, IR_BUILD(w->b, IR_IMAGE_LOAD, type, image, at), component, value);
    IR_BUILD(w->b, IR_IMAGE_STORE, NULL, image, at, value);
    ir_remove(module, ref);
}

static void add_use(Wgsl *w, IrRef variable, uint32_t use)
{
    ir_table_set(w->pass, variable, ir_table_get(w->pass, variable) | use);
}

static void note_use(Wgsl *w, IrRef ref)
{
    IrModule *module = w->module;
    IrOp op = ir_op(module, ref);
    if (op == IR_IMAGE_LOAD || op == IR_IMAGE_STORE)
        add_use(w, texture_of(module, ref), op == IR_IMAGE_LOAD ? USE_READ : USE_WRITE);
    if (op != IR_IMAGE_SAMPLE && op != IR_IMAGE_GATHER)
        return;
    uint32_t use = ir_operand(module, ref, SAMPLED_REFERENCE) ? USE_COMPARE : USE_FILTER;
    add_use(w, texture_of(module, ref), use);
    add_use(w, ir_operand(module, ir_operand(module, ref, SAMPLER_OPERAND), 0), use);
}

// The sampler that was split from a combined image does not say by its type whether it compares.
static void infer_sampler(Wgsl *w, IrRef ref)
{
    IrInst *inst = ir_inst(w->module, ref);
    uint32_t uses = ir_table_get(w->pass, ref);
    if (!uses || inst->type->element->kind != IR_TYPE_SAMPLER)
        return;
    if (uses == (USE_COMPARE | USE_FILTER))
        wgsl_refuse(w, ref, "sampler that serves both with and without a comparison");
    IrType type = {.kind = IR_TYPE_SAMPLER, .comparison = uses == USE_COMPARE};
    inst->type = ir_type_place(w->module, ir_type_intern(w->module, &type));
}

static void infer_storage(Wgsl *w, IrRef ref, IrType *type, uint32_t uses)
{
    uint32_t stated = ir_inst(w->module, ref)->global->format;
    stated = stated ? stated : type->format;
    const WgslFormat *format = stated ? wgsl_find_format(stated) : wgsl_infer_format(type->element);
    Scalar scalar = type->element->scalar == SCALAR_F16 ? SCALAR_F32 : type->element->scalar;
    if (!format || scalar_is_float(scalar) != scalar_is_float(format->scalar)) {
        wgsl_refuse(w, ref, "storage textures of this format and element type");
        return;
    }
    type->format = format->number;
    type->element = ir_type_vector(w->module, format->scalar, 4);

    // WebGPU has read_write for a few formats only, and never in a vertex shader.
    bool only_reads = uses == USE_READ;
    if (only_reads)
        type->access = IR_ACCESS_READ;
    else if (uses & USE_READ)
        type->access = IR_ACCESS_READ_WRITE;
    else if (!format->is_read_write)
        type->access = IR_ACCESS_WRITE;
    w->has_writable_texture |= type->access == IR_ACCESS_READ_WRITE;
}

// Afterwards a texel has four 32-bit components, and only a storage texture has a format.
static void infer_type(Wgsl *w, IrRef ref)
{
    IrInst *inst = ir_inst(w->module, ref);
    if (inst->op != IR_GLOBAL || inst->type->element->kind != IR_TYPE_IMAGE)
        return;
    const IrType *old = inst->type->element;
    IrType type = {.kind = IR_TYPE_IMAGE, .dimension = old->dimension, .arrayed = old->arrayed};
    uint32_t uses = ir_table_get(w->pass, ref);
    if (old->access == IR_ACCESS_READ) {
        Scalar scalar = scalar_is_float(old->element->scalar) ? SCALAR_F32
                        : old->element->scalar == SCALAR_I32  ? SCALAR_I32
                                                              : SCALAR_U32;
        type.element = ir_type_vector(w->module, scalar, 4);
        type.multisampled = old->multisampled;
        type.comparison = old->comparison || uses & USE_COMPARE;
        if (type.comparison && type.dimension != IR_DIM_2D && type.dimension != IR_DIM_CUBE)
            wgsl_refuse(w, ref, "depth textures of one or three dimensions");
    } else {
        type.element = old->element;
        type.access = old->access;
        type.format = old->format;
        infer_storage(w, ref, &type, uses);
    }
    inst->type = ir_type_place(w->module, ir_type_intern(w->module, &type));
}

static IrRef leading(IrBuilder *b, IrRef value, uint32_t count)
{
    static const uint8_t in_order[] = {0, 1, 2, 3};
    return ir_type_width(ir_type_of(b->module, value)) == count ? value
                                                                : ir_swizzle(b, value, in_order, count);
}

// The layer is an argument of its own.
static void add_coordinate(Wgsl *w, Arguments *arguments, const IrType *texture, IrRef at, IrRef offset)
{
    uint32_t rank = ir_type_width(ir_type_of(w->module, at)) - texture->arrayed;
    Scalar scalar = ir_type_of(w->module, at)->scalar;
    IrRef position = leading(w->b, at, rank);
    add(arguments, offset ? ir_binary(w->b, IR_ADD, position, ir_convert(w->b, offset, scalar)) : position);
    if (!texture->arrayed)
        return;
    IrRef layer = ir_extract(w->b, at, rank);
    add(arguments,
        scalar_is_float(scalar) ? ir_convert(w->b, ir_unary(w->b, IR_ROUND, layer), SCALAR_I32) : layer);
}

static bool is_legal_offset(Wgsl *w, IrRef offset)
{
    const IrType *type = ir_type_of(w->module, offset);
    bool fits = type->kind == IR_TYPE_VECTOR && ir_is_constant(w->module, offset);
    for (uint32_t i = 0; fits && i < type->count; i++) {
        int64_t texels;
        fits = ir_as_integer(w->module, ir_extract(w->b, offset, i), &texels) && texels >= -8 && texels <= 7;
    }
    return fits;
}

// At level 0 the size of a texel is known, so an offset that WGSL would refuse can move the coordinate.
static IrRef offset_at_level_zero(Wgsl *w, IrRef ref, IrRef *offset)
{
    if (!*offset || is_legal_offset(w, *offset))
        return IR_NONE;
    IrRef image = ir_operand(w->module, ref, IMAGE_OPERAND);
    const IrType *type = ir_type_with_scalar(w->module, ir_type_of(w->module, *offset), SCALAR_U32);
    IrRef size = ir_convert(w->b, wgsl_native(w, "textureDimensions", type, &image, 1, true), SCALAR_F32);
    IrRef shift = ir_binary(w->b, IR_DIVIDE, ir_convert(w->b, *offset, SCALAR_F32), size);
    *offset = IR_NONE;
    return shift;
}

static void add_offset(Wgsl *w, Arguments *arguments, IrRef ref, IrRef offset)
{
    if (!offset || ir_is_number(w->module, offset, 0))
        return;
    if (!is_legal_offset(w, offset))
        wgsl_refuse(w, ref, "sampling offsets beyond level 0 but constants from -8 to 7");
    add(arguments, offset);
}

// A depth texture gives one number, which other targets read as (depth, 0, 0, 1).
static IrRef widen(IrBuilder *b, IrRef value, uint32_t count)
{
    const IrType *type = ir_type_of(b->module, value);
    const IrType *scalar = ir_type_scalar(b->module, type->scalar);
    IrRef parts[4] = {value};
    uint32_t used = 1;
    for (uint32_t i = ir_type_width(type); i < count; i++)
        parts[used++] = ir_number(b->module, scalar, i == 3);
    return used == 1 ? value
                     : ir_build(b, IR_CONSTRUCT, ir_type_vector(b->module, type->scalar, count), parts, used);
}

static void replace_with_call(Wgsl *w, IrRef ref, const char *name, const Arguments *arguments)
{
    const IrType *texture = texture_type(w->module, ref);
    const IrType *wanted = ir_type_of(w->module, ref);
    const IrType *given = texture->comparison ? ir_type_scalar(w->module, SCALAR_F32) : texture->element;
    IrRef texel =
        wgsl_native(w, name, given, arguments->items, arguments->count, texture->access == IR_ACCESS_READ);
    uint32_t width = ir_type_width(wanted);
    ir_replace(w->module, ref,
               ir_convert(w->b, leading(w->b, widen(w->b, texel, width), width), wanted->scalar));
}

// WebGPU has no sparse textures, so every texel is mapped.
static void report_resident(Wgsl *w, IrRef status)
{
    if (status)
        ir_store(w->b, status, ir_number(w->module, ir_type_of(w->module, status)->element, 1));
}

static const char *missing_sampling(const IrModule *module, IrRef ref, IrRef level)
{
    const IrType *texture = texture_type(module, ref);
    bool adjusts = ir_operand(module, ref, SAMPLE_BIAS) || ir_operand(module, ref, SAMPLE_DDX);
    if (ir_operand(module, ref, SAMPLE_LEAST_LEVEL))
        return "clamp on the level of detail";
    if (texture->element->scalar != SCALAR_F32)
        return "sampling of integer textures";
    if (adjusts && (texture->comparison || texture->dimension == IR_DIM_1D))
        return "bias or gradients for depth and one-dimensional textures";
    if (ir_operand(module, ref, SAMPLED_REFERENCE) && level && !ir_is_number(module, level, 0))
        return "comparison sampling at a level other than 0";
    return NULL;
}

static void legalize_sample(Wgsl *w, IrRef ref)
{
    IrModule *module = w->module;
    const IrType *texture = texture_type(module, ref);
    IrRef reference = ir_operand(module, ref, SAMPLED_REFERENCE);
    IrRef bias = ir_operand(module, ref, SAMPLE_BIAS);
    IrRef level = ir_operand(module, ref, SAMPLE_LEVEL);
    IrRef gradient = ir_operand(module, ref, SAMPLE_DDX);
    if (!level && !gradient && ir_table_get(&w->stages, w->function) != FRAGMENT) {
        if (bias || ir_table_get(&w->stages, w->function) & FRAGMENT)
            wgsl_refuse(w, ref, "implicit level of detail outside a fragment shader");
        level = ir_number(module, ir_type_scalar(module, SCALAR_F32), 0);
    }
    report_resident(w, ir_operand(module, ref, SAMPLE_STATUS));
    const char *missing = missing_sampling(module, ref, level);
    if (missing)
        wgsl_refuse(w, ref, missing);

    Arguments arguments = {{ir_operand(module, ref, IMAGE_OPERAND), ir_operand(module, ref, SAMPLER_OPERAND)},
                           2};
    IrRef offset = ir_operand(module, ref, SAMPLE_OFFSET);
    IrRef shift = level && ir_is_number(module, level, 0) ? offset_at_level_zero(w, ref, &offset) : IR_NONE;
    add_coordinate(w, &arguments, texture, ir_operand(module, ref, SAMPLED_COORDINATE), shift);
    const char *name = "textureSample";
    if (reference) {
        name = level ? "textureSampleCompareLevel" : "textureSampleCompare";
        add(&arguments, reference);
    } else if (level) {
        name = "textureSampleLevel";
        add(&arguments,
            texture->comparison ? ir_convert(w->b, ir_unary(w->b, IR_ROUND, level), SCALAR_I32) : level);
    } else if (gradient) {
        name = "textureSampleGrad";
        add(&arguments, gradient);
        add(&arguments, ir_operand(module, ref, SAMPLE_DDY));
    } else if (bias) {
        name = "textureSampleBias";
        add(&arguments, bias);
    }
    add_offset(w, &arguments, ref, offset);
    w->directives[WGSL_ANY_DERIVATIVE_FLOW] |= !level && !gradient;
    replace_with_call(w, ref, name, &arguments);
}

static IrRef gather(Wgsl *w, IrRef ref, IrRef offset)
{
    IrModule *module = w->module;
    const IrType *texture = texture_type(module, ref);
    IrRef reference = ir_operand(module, ref, SAMPLED_REFERENCE);
    Arguments arguments = {0};
    if (!texture->comparison)
        add(&arguments, ir_operand(module, ref, GATHER_COMPONENT));
    add(&arguments, ir_operand(module, ref, IMAGE_OPERAND));
    add(&arguments, ir_operand(module, ref, SAMPLER_OPERAND));
    add_coordinate(w, &arguments, texture, ir_operand(module, ref, SAMPLED_COORDINATE),
                   offset_at_level_zero(w, ref, &offset));
    add(&arguments, reference);
    add_offset(w, &arguments, ref, offset);
    return wgsl_native(w, reference ? "textureGatherCompare" : "textureGather", texture->element,
                       arguments.items, arguments.count, true);
}

static void legalize_gather(Wgsl *w, IrRef ref)
{
    IrModule *module = w->module;
    report_resident(w, ir_operand(module, ref, GATHER_STATUS));
    IrRef offset = ir_operand(module, ref, GATHER_OFFSET);
    IrRef texels;
    if (offset && ir_type_of(module, offset)->kind == IR_TYPE_ARRAY) {
        IrRef parts[4];
        for (uint32_t i = 0; i < 4; i++) // the last texel of a gather is the one at the offset itself
            parts[i] = ir_extract(w->b, gather(w, ref, ir_extract(w->b, offset, i)), 3);
        texels = ir_build(w->b, IR_CONSTRUCT, texture_type(module, ref)->element, parts, 4);
    } else {
        texels = gather(w, ref, offset);
    }
    ir_replace(module, ref, ir_convert(w->b, texels, ir_type_of(module, ref)->scalar));
}

static void legalize_load(Wgsl *w, IrRef ref)
{
    IrModule *module = w->module;
    const IrType *texture = texture_type(module, ref);
    report_resident(w, ir_operand(module, ref, LOAD_STATUS));
    Arguments arguments = {{ir_operand(module, ref, IMAGE_OPERAND)}, 1};
    add_coordinate(w, &arguments, texture, ir_operand(module, ref, LOAD_COORDINATE),
                   ir_operand(module, ref, LOAD_OFFSET));
    add(&arguments, ir_operand(module, ref, texture->multisampled ? LOAD_SAMPLE : LOAD_LEVEL));
    replace_with_call(w, ref, "textureLoad", &arguments);
}

static void legalize_store(Wgsl *w, IrRef ref)
{
    IrModule *module = w->module;
    const IrType *texture = texture_type(module, ref);
    Arguments arguments = {{ir_operand(module, ref, IMAGE_OPERAND)}, 1};
    add_coordinate(w, &arguments, texture, ir_operand(module, ref, 1), IR_NONE);
    add(&arguments, widen(w->b, ir_convert(w->b, ir_operand(module, ref, 2), texture->element->scalar), 4));
    wgsl_native(w, "textureStore", NULL, arguments.items, arguments.count, false);
    ir_remove(module, ref);
}

static IrRef query(Wgsl *w, IrRef ref, const char *name, uint32_t width, IrRef level)
{
    IrRef operands[] = {ir_operand(w->module, ref, IMAGE_OPERAND), level};
    return wgsl_native(w, name, ir_type_vector(w->module, SCALAR_U32, width), operands, level ? 2 : 1, true);
}

static void legalize_size(Wgsl *w, IrRef ref)
{
    const IrType *type = ir_type_of(w->module, ref);
    bool arrayed = texture_type(w->module, ref)->arrayed;
    IrRef size =
        query(w, ref, "textureDimensions", ir_type_width(type) - arrayed, ir_operand(w->module, ref, 1));
    if (arrayed)
        size = IR_BUILD(w->b, IR_CONSTRUCT, type, size, query(w, ref, "textureNumLayers", 1, IR_NONE));
    ir_replace(w->module, ref, size);
}

static void legalize_operation(Wgsl *w, IrRef ref)
{
    switch (ir_op(w->module, ref)) {
    case IR_IMAGE_SAMPLE: legalize_sample(w, ref); break;
    case IR_IMAGE_GATHER: legalize_gather(w, ref); break;
    case IR_IMAGE_LOAD: legalize_load(w, ref); break;
    case IR_IMAGE_STORE: legalize_store(w, ref); break;
    case IR_IMAGE_SIZE: legalize_size(w, ref); break;
    case IR_IMAGE_LEVELS: ir_replace(w->module, ref, query(w, ref, "textureNumLevels", 1, IR_NONE)); break;
    case IR_IMAGE_SAMPLES: ir_replace(w->module, ref, query(w, ref, "textureNumSamples", 1, IR_NONE)); break;
    default: break;
    }
}

void wgsl_legalize_textures(Wgsl *w)
{
    bool has_handles = false;
    VEC_EACH (global, &w->module->globals)
        has_handles |= ir_inst(w->module, *global)->global->space == IR_SPACE_HANDLE;
    if (!has_handles)
        return;
    IrTable uses = {.module = w->module};
    w->pass = &uses;
    if (ir_module_has(w->module, IR_IMAGE_TEXEL))
        wgsl_walk(w, split_texel_access);
    wgsl_walk(w, note_use);
    VEC_EACH (global, &w->module->globals) {
        infer_type(w, *global);
        infer_sampler(w, *global);
    }
    wgsl_walk(w, legalize_operation);
    ir_table_release(&uses);
    w->pass = NULL;
}
