// Sizes, alignments, offsets and strides. The rules differ in a few facts, which one table holds.

#include "core/layout/memory.h"

#include "core/base/dialect.h"
#include "core/options/options.h"

#include <stdlib.h>
#include <string.h>

enum { REGISTER_SIZE = 16 };

typedef struct Rule {
    bool aligns_vectors;  // to their size, with three components counted as four
    bool aligns_to_16;    // arrays, matrices and structs
    bool relaxes_vectors; // a field needs only its scalar's alignment, unless it would straddle 16 bytes
    bool pads_end;        // of arrays, matrices and structs, so that no field can follow in the padding
} Rule;

static const Rule rules[] = {
    [IR_LAYOUT_DEFAULT] = {false, false, false, true},
    [IR_LAYOUT_STD140] = {true, true, false, true},
    [IR_LAYOUT_STD430] = {true, false, false, true},
    [IR_LAYOUT_RELAXED_STD140] = {true, true, true, true},
    [IR_LAYOUT_RELAXED_STD430] = {true, false, true, true},
    [IR_LAYOUT_SCALAR] = {false, false, false, false},
    [IR_LAYOUT_D3D_CONSTANT] = {false, true, true, false},
    [IR_LAYOUT_C] = {false, false, false, true},
};

static uint64_t round_up(uint64_t value, uint32_t alignment)
{
    return (value + alignment - 1) / alignment * alignment;
}

static uint32_t checked_size(MemoryLayouts *layouts, uint64_t size)
{
    if (size > UINT32_MAX)
        report_fatal(layouts->module->compile, 0, CODE_LIMIT, "a type in a buffer is larger than 4 GiB");
    return (uint32_t)size;
}

static uint32_t aggregate_alignment(const Rule *rule, uint32_t alignment)
{
    return rule->aligns_to_16 && alignment < REGISTER_SIZE ? REGISTER_SIZE : alignment;
}

static MemoryLayout vector_layout(const Rule *rule, Scalar scalar, uint32_t count)
{
    uint32_t size = scalar_bits(scalar) / 8;
    uint32_t aligned_count = count == 3 ? 4 : count;
    return (MemoryLayout){.size = size * count,
                          .alignment = rule->aligns_vectors ? size * aligned_count : size};
}

static MemoryLayout sequence_layout(MemoryLayouts *layouts, const Rule *rule, MemoryLayout element,
                                    uint32_t count)
{
    MemoryLayout layout = {.alignment = aggregate_alignment(rule, element.alignment)};
    layout.stride = checked_size(layouts, round_up(element.size, layout.alignment));
    if (count) {
        uint32_t last = rule->pads_end ? layout.stride : element.size;
        layout.size = checked_size(layouts, (uint64_t)layout.stride * (count - 1) + last);
    }
    return layout;
}

// Reads "c12" with an optional component.
static bool register_offset(const Annotation *annotation, uint64_t *offset)
{
    if (!annotation || !annotation->count || !annotation->values[0].text)
        return false;
    const char *text = annotation->values[0].text->text;
    if (text[0] != 'c' && text[0] != 'C')
        return false;
    *offset = (uint64_t)(uint32_t)strtoul(text + 1, NULL, 10) * REGISTER_SIZE;
    if (annotation->count > 1 && annotation->values[1].text && annotation->values[1].text->length == 1) {
        static const char components[] = "xyzwrgba";
        const char *component = strchr(components, annotation->values[1].text->text[0]);
        *offset += component ? (uint64_t)(component - components) % 4 * 4 : 0;
    }
    return true;
}

static bool stated_offset(const IrField *field, uint64_t *offset)
{
    const Annotation *vulkan = annotation_find(field->annotations, "vk::offset");
    if (vulkan && vulkan->count) {
        *offset = (uint32_t)vulkan->values[0].integer;
        return true;
    }
    return register_offset(annotation_find(field->annotations, "packoffset"), offset);
}

static uint64_t next_offset(const Rule *rule, const IrType *type, const MemoryLayout *field, uint64_t end)
{
    if (!rule->relaxes_vectors || type->kind != IR_TYPE_VECTOR)
        return round_up(end, field->alignment);
    uint32_t scalar_size = scalar_bits(type->scalar) / 8;
    uint64_t offset = round_up(end, scalar_size <= 4 ? scalar_size : field->alignment);
    bool straddles = offset / REGISTER_SIZE != (offset + field->size - 1) / REGISTER_SIZE;
    return straddles ? round_up(offset, REGISTER_SIZE) : offset;
}

// See thin_matrices.c.
static const IrType *spread_vectors(IrModule *module, const IrType *type)
{
    if (type->kind == IR_TYPE_ARRAY)
        return ir_type_array(module, spread_vectors(module, type->element), type->count);
    return type->kind == IR_TYPE_VECTOR
               ? ir_type_array(module, ir_type_scalar(module, type->scalar), type->count)
               : type;
}

const IrType *memory_field_type(IrModule *module, const IrField *field, IrLayoutRule rule)
{
    const char *shape = memory_is_row_major(module, field->order) ? "one_column" : "one_row";
    bool is_spread = rule == IR_LAYOUT_D3D_CONSTANT && annotation_find(field->annotations, shape);
    return is_spread ? spread_vectors(module, field->type) : field->type;
}

// Loose uniforms with `register(cN)` are placed first, and the others follow the last of them.
static uint64_t place_registers(MemoryLayouts *layouts, const IrType *type, IrLayoutRule rule)
{
    uint64_t end = 0, offset;
    for (const IrField *field = type->fields; field < type->fields + type->count; field++) {
        if (!register_offset(annotation_find(field->annotations, "register"), &offset))
            continue;
        offset += memory_layout(layouts, field->type, rule, field->order)->size;
        end = offset > end ? offset : end;
    }
    return end;
}

static MemoryLayout struct_layout(MemoryLayouts *layouts, const IrType *type, IrLayoutRule rule)
{
    uint32_t *offsets = ARENA_ARRAY(layouts->module->arena, uint32_t, type->count);
    uint32_t alignment = 1;
    uint64_t next = type->count ? place_registers(layouts, type, rule) : 0, end = next;
    for (uint32_t i = 0; i < type->count; i++) {
        const IrField *field = &type->fields[i];
        const IrType *stored = memory_field_type(layouts->module, field, rule);
        const MemoryLayout *inner = memory_layout(layouts, stored, rule, field->order);
        uint64_t offset;
        if (!register_offset(annotation_find(field->annotations, "register"), &offset)) {
            if (!stated_offset(field, &offset))
                offset = next_offset(&rules[rule], stored, inner, next);
            next = offset + inner->size;
        }
        offsets[i] = checked_size(layouts, offset);
        end = next > end ? next : end;
        alignment = inner->alignment > alignment ? inner->alignment : alignment;
    }
    if (end || alignment > 1)
        alignment = aggregate_alignment(&rules[rule], alignment);
    uint32_t size = checked_size(layouts, rules[rule].pads_end ? round_up(end, alignment) : end);
    return (MemoryLayout){.size = size, .alignment = alignment, .offsets = offsets};
}

// An array that a specialization constant sizes is laid out for the constant's default.
static uint32_t array_count(const IrModule *module, const IrType *array)
{
    if (array->count || !array->count_value)
        return array->count;
    int64_t count = 1;
    if (ir_op(module, array->count_value) == IR_SPECIALIZATION)
        ir_as_integer(module, ir_inst(module, array->count_value)->global->initializer, &count);
    return (uint32_t)count;
}

Scalar memory_stored_scalar(const IrModule *module, Scalar scalar, IrLayoutRule rule)
{
    if (scalar != SCALAR_BOOL)
        return scalar;
    return rule == IR_LAYOUT_C && module->compile->dialect->is_slang ? SCALAR_U8 : SCALAR_U32;
}

static MemoryLayout compute_layout(MemoryLayouts *layouts, const IrType *type, IrLayoutRule rule,
                                   IrMatrixOrder order)
{
    Scalar scalar = memory_stored_scalar(layouts->module, type->scalar, rule);
    switch (type->kind) {
    case IR_TYPE_SCALAR: return vector_layout(&rules[rule], scalar, 1);
    case IR_TYPE_VECTOR: return vector_layout(&rules[rule], scalar, type->count);
    case IR_TYPE_ADDRESS: return vector_layout(&rules[rule], SCALAR_U64, 1);
    case IR_TYPE_STRUCT: return struct_layout(layouts, type, rule);
    case IR_TYPE_MATRIX: {
        bool by_rows = memory_is_row_major(layouts->module, order);
        uint32_t rows = type->count, columns = type->element->count;
        MemoryLayout vector = vector_layout(&rules[rule], scalar, by_rows ? columns : rows);
        return sequence_layout(layouts, &rules[rule], vector, by_rows ? rows : columns);
    }
    case IR_TYPE_ARRAY: {
        const MemoryLayout *element = memory_layout(layouts, type->element, rule, order);
        if (!element->size && ir_type_holds_handles(type))
            return *element;
        return sequence_layout(layouts, &rules[rule], *element, array_count(layouts->module, type));
    }
    default: return (MemoryLayout){.alignment = 1};
    }
}

const MemoryLayout *memory_layout(MemoryLayouts *layouts, const IrType *type, IrLayoutRule rule,
                                  IrMatrixOrder order)
{
    IrModule *module = layouts->module;
    bool by_rows = type->kind != IR_TYPE_STRUCT && memory_is_row_major(module, order);
    uint64_t key = (uint64_t)type->id << 8 | (uint64_t)rule << 1 | by_rows;
    MemoryLayout *layout = map_get_pointer(&layouts->known, key);
    if (!layout) {
        layout = ARENA_NEW(module->arena, MemoryLayout);
        *layout = compute_layout(layouts, type, rule, order);
        map_put_pointer(module->arena, &layouts->known, key, layout);
    }
    return layout;
}

uint32_t memory_stride(MemoryLayouts *layouts, const IrType *type, IrLayoutRule rule, IrMatrixOrder order)
{
    return sequence_layout(layouts, &rules[rule], *memory_layout(layouts, type, rule, order), 0).stride;
}

bool memory_is_row_major(const IrModule *module, IrMatrixOrder order)
{
    if (order == IR_ORDER_DEFAULT)
        return module->compile->options->matrix_layout == MATRIX_ORDER_ROW_MAJOR;
    return order == IR_ORDER_ROW_MAJOR;
}

IrLayoutRule memory_default_rule(const IrModule *module, bool is_uniform)
{
    const Compile *compile = module->compile;
    bool is_slang = compile->dialect->is_slang;
    BufferRules asked = compile->options->buffer_layout;
    if (compile->options->target == KILN_TARGET_WGSL || (asked == BUFFER_RULES_DEFAULT && is_slang))
        asked = BUFFER_RULES_GL;
    IrLayoutRule scalar = is_slang ? IR_LAYOUT_SCALAR : IR_LAYOUT_C;
    switch (asked) {
    case BUFFER_RULES_GL: return is_uniform ? IR_LAYOUT_STD140 : IR_LAYOUT_STD430;
    case BUFFER_RULES_DX: return is_uniform ? IR_LAYOUT_D3D_CONSTANT : scalar;
    case BUFFER_RULES_SCALAR: return scalar;
    case BUFFER_RULES_C: return IR_LAYOUT_C;
    default: return is_uniform ? IR_LAYOUT_RELAXED_STD140 : IR_LAYOUT_RELAXED_STD430;
    }
}

IrLayoutRule memory_rule_of(const IrModule *module, const IrType *type)
{
    if (type->rule != IR_LAYOUT_DEFAULT)
        return type->rule;
    bool is_slang = module->compile->dialect->is_slang;
    if (type->kind == IR_TYPE_ADDRESS) {
        bool is_natural = is_slang && module->compile->options->buffer_layout != BUFFER_RULES_C;
        return is_natural ? IR_LAYOUT_SCALAR : memory_default_rule(module, false);
    }
    if (type->buffer == IR_BUFFER_BYTE_ADDRESS && is_slang)
        return module->compile->options->buffer_layout == BUFFER_RULES_GL ? IR_LAYOUT_STD430
                                                                          : IR_LAYOUT_SCALAR;
    if (type->buffer == IR_BUFFER_BYTE_ADDRESS)
        return IR_LAYOUT_C;
    bool is_uniform = type->buffer == IR_BUFFER_CONSTANT || type->buffer == IR_BUFFER_PARAMETER_BLOCK;
    if (type->buffer == IR_BUFFER_TEXTURE && module->compile->options->buffer_layout == BUFFER_RULES_DX)
        is_uniform = true;
    return memory_default_rule(module, is_uniform);
}
