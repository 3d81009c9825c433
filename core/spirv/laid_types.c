// Makes the laid-out twins of types, from the offsets and strides that core/layout/memory.h gives.

#include "core/spirv/laid_types.h"

#include "core/base/dialect.h"

static const IrType *lay_out(LaidTypes *laid, const IrType *type, IrLayoutRule rule, IrMatrixOrder order);

const LaidType *spirv_laid_facts(const LaidTypes *laid, const IrType *type)
{
    return map_get_pointer(&laid->facts, type->id);
}

// Like a struct, a laid-out array is a type of its own, whatever its element and length.
static IrType *new_type(LaidTypes *laid, IrTypeKind kind, const Name *name, LaidType facts)
{
    IrType *type = ir_type_struct(laid->module, facts.name ? facts.name : name);
    type->kind = kind;
    map_put_pointer(laid->module->arena, &laid->facts, type->id,
                    arena_copy(laid->module->arena, &facts, sizeof facts));
    return type;
}

static LaidMember describe_member(LaidTypes *laid, const IrType *type, IrLayoutRule rule, IrMatrixOrder order)
{
    type = ir_type_without_arrays(type);
    if (type->kind != IR_TYPE_MATRIX || !scalar_is_float(type->scalar))
        return (LaidMember){0};
    return (LaidMember){.matrix_stride = memory_layout(&laid->layouts, type, rule, order)->stride,
                        .is_row_major = memory_is_row_major(laid->module, order)};
}

static const IrType *lay_out_struct(LaidTypes *laid, const IrType *type, IrLayoutRule rule, LaidType facts)
{
    Arena *arena = laid->module->arena;
    const uint32_t *offsets = memory_layout(&laid->layouts, type, rule, IR_ORDER_DEFAULT)->offsets;
    LaidMember *members = ARENA_ARRAY(arena, LaidMember, type->count);
    IrField *fields = ARENA_ARRAY(arena, IrField, type->count);
    for (uint32_t i = 0; i < type->count; i++) {
        fields[i] = type->fields[i];
        members[i] = describe_member(laid, fields[i].type, rule, fields[i].order);
        members[i].offset = offsets[i];
        fields[i].type = lay_out(laid, fields[i].type, rule, fields[i].order);
    }
    facts.members = members;
    IrType *twin = new_type(laid, IR_TYPE_STRUCT, type->name, facts);
    ir_type_set_fields(laid->module, twin, fields, facts.tail_address ? type->count - 1 : type->count);
    return twin;
}

static const IrType *lay_out_array(LaidTypes *laid, const IrType *type, IrLayoutRule rule,
                                   IrMatrixOrder order)
{
    LaidType facts = {.stride = memory_layout(&laid->layouts, type, rule, order)->stride};
    // No stride may be 0, so an array of empty structs is itself an empty struct where it can be.
    if (facts.stride == 0 && type->count)
        return new_type(laid, IR_TYPE_STRUCT, NULL, facts);
    if (facts.stride == 0)
        facts.stride = 16;
    IrType *twin = new_type(laid, IR_TYPE_ARRAY, NULL, facts);
    twin->element = lay_out(laid, type->element, rule, order);
    twin->count = type->count;
    twin->count_value = type->count_value;
    return twin;
}

static const IrType *lay_out_matrix(LaidTypes *laid, const IrType *type, IrLayoutRule rule,
                                    IrMatrixOrder order)
{
    LaidType facts = {.stride = memory_layout(&laid->layouts, type, rule, order)->stride,
                      .is_transposed = !memory_is_row_major(laid->module, order)};
    uint32_t rows = type->count, columns = type->element->count;
    Scalar scalar = memory_stored_scalar(laid->module, type->scalar, rule);
    IrType *twin = new_type(laid, IR_TYPE_ARRAY, NULL, facts);
    twin->element = ir_type_vector(laid->module, scalar, facts.is_transposed ? rows : columns);
    twin->count = facts.is_transposed ? columns : rows;
    return twin;
}

static bool ends_unsized(const IrType *type)
{
    const IrType *last = type->count ? type->fields[type->count - 1].type : NULL;
    return last && last->kind == IR_TYPE_ARRAY && !last->count && !last->count_value;
}

static const IrType *make_twin(LaidTypes *laid, const IrType *type, IrLayoutRule rule, IrMatrixOrder order)
{
    switch (type->kind) {
    case IR_TYPE_SCALAR:
    case IR_TYPE_VECTOR:
        return ir_type_with_scalar(laid->module, type,
                                   memory_stored_scalar(laid->module, type->scalar, rule));
    case IR_TYPE_MATRIX:
        return scalar_is_float(type->scalar) ? type : lay_out_matrix(laid, type, rule, order);
    case IR_TYPE_ARRAY: return lay_out_array(laid, type, rule, order);
    case IR_TYPE_STRUCT: return lay_out_struct(laid, type, rule, (LaidType){0});
    default: return type;
    }
}

// `variant` tells apart the blocks and wrappers of one type; it is 0 for the type as a member.
static uint64_t twin_key(const IrType *type, IrLayoutRule rule, IrMatrixOrder order, uint32_t variant)
{
    if (ir_type_without_arrays(type)->kind != IR_TYPE_MATRIX)
        order = IR_ORDER_DEFAULT;
    return (uint64_t)type->id << 32 | variant << 16 | (uint32_t)rule << 8 | order;
}

static const IrType *lay_out(LaidTypes *laid, const IrType *type, IrLayoutRule rule, IrMatrixOrder order)
{
    uint64_t key = twin_key(type, rule, order, 0);
    const IrType *twin = map_get_pointer(&laid->twins, key);
    if (!twin) {
        twin = make_twin(laid, type, rule, order);
        map_put_pointer(laid->module->arena, &laid->twins, key, twin);
    }
    return twin;
}

static const IrType *wrap(LaidTypes *laid, const IrType *content, IrLayoutRule rule, IrMatrixOrder order,
                          LaidType facts)
{
    Arena *arena = laid->module->arena;
    LaidMember member = describe_member(laid, content, rule, order);
    facts.members = arena_copy(arena, &member, sizeof member);
    facts.is_wrapper = true;
    IrField *field = ARENA_NEW(arena, IrField);
    field->type = lay_out(laid, content, rule, order);
    IrType *wrapper = new_type(laid, IR_TYPE_STRUCT, NULL, facts);
    ir_type_set_fields(laid->module, wrapper, field, 1);
    return wrapper;
}

static const IrType *lay_out_root(LaidTypes *laid, const IrType *content, IrLayoutRule rule,
                                  IrMatrixOrder order, LaidType facts)
{
    uint64_t key = twin_key(content, rule, order, (uint32_t)facts.space * 2 + facts.is_read_only);
    const IrType *root = map_get_pointer(&laid->twins, key);
    if (!root) {
        root = content->kind == IR_TYPE_STRUCT ? lay_out_struct(laid, content, rule, facts)
                                               : wrap(laid, content, rule, order, facts);
        map_put_pointer(laid->module->arena, &laid->twins, key, root);
    }
    return root;
}

// Reflection libraries report a block's name, so in HLSL it is dxc's. That leaves out an element type that is
// no struct.
static const Name *block_name(const LaidTypes *laid, const IrType *content, const IrGlobal *buffer)
{
    Compile *compile = laid->module->compile;
    const Name *element = ir_type_without_arrays(content)->name;
    if (compile->dialect->is_slang)
        return NULL;
    const char *kind = element && element == buffer->name        ? ""
                       : buffer->space == IR_SPACE_UNIFORM       ? ".ConstantBuffer"
                       : buffer->space == IR_SPACE_PUSH_CONSTANT ? ".PushConstant"
                       : content->kind != IR_TYPE_ARRAY          ? ""
                       : buffer->access == IR_ACCESS_READ        ? ".StructuredBuffer"
                                                                 : ".RWStructuredBuffer";
    return name_of(compile->names, arena_printf(compile->arena, "type%s%s%s", kind, element ? "." : "",
                                                element ? element->text : ""));
}

const IrType *spirv_lay_out_block(LaidTypes *laid, const IrType *content, const IrGlobal *buffer)
{
    IrLayoutRule rule = buffer->rule;
    if (rule == IR_LAYOUT_DEFAULT)
        rule = memory_default_rule(laid->module, buffer->space == IR_SPACE_UNIFORM);
    bool is_read_only = buffer->space == IR_SPACE_STORAGE && buffer->access == IR_ACCESS_READ;
    LaidType facts = {.is_block = true,
                      .is_read_only = is_read_only,
                      .space = buffer->space,
                      .name = block_name(laid, content, buffer)};
    return lay_out_root(laid, content, rule, buffer->order, facts);
}

const IrType *spirv_lay_out_pointee(LaidTypes *laid, const IrType *address)
{
    const IrType *content = address->element;
    IrLayoutRule rule = memory_rule_of(laid->module, address);
    if (content->kind == IR_TYPE_VOID)
        return ir_type_scalar(laid->module, SCALAR_U32);
    if (content->kind == IR_TYPE_STRUCT && ends_unsized(content)) {
        IrType tail = *address;
        tail.element = content->fields[content->count - 1].type;
        tail.order = content->fields[content->count - 1].order;
        LaidType facts = {.space = IR_SPACE_PHYSICAL, .tail_address = ir_type_intern(laid->module, &tail)};
        return lay_out_root(laid, content, rule, address->order, facts);
    }
    // Only a struct's member can state a matrix's stride.
    if (describe_member(laid, content, rule, address->order).matrix_stride)
        return lay_out_root(laid, content, rule, address->order, (LaidType){.space = IR_SPACE_PHYSICAL});
    return lay_out(laid, content, rule, address->order);
}
