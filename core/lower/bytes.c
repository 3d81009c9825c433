// Values as their bytes: sizes, bit casts and bit-fields.

#include "core/lower/context.h"

// A value's natural layout, as 32-bit words. IR_NONE stands for zero.
typedef struct Words {
    IrRef *items;
    uint32_t count;
    IrMatrixOrder order; // of the matrices that state none
} Words;

static IrLayoutRule natural_rule(const Lowering *l)
{
    return l->compile->dialect->is_slang ? IR_LAYOUT_SCALAR : IR_LAYOUT_C;
}

static const MemoryLayout *layout_of(Lowering *l, const IrType *type)
{
    return memory_layout(&l->layouts, type, natural_rule(l), IR_ORDER_ROW_MAJOR);
}

const MemoryLayout *lower_natural_layout(Lowering *l, const IrType *type)
{
    if (l->existentials.count)
        lower_seal(l, type);
    return layout_of(l, type);
}

// Slang's sizeof leaves out the padding at the end, under every rule.
static uint32_t unpadded_size(Lowering *l, const IrType *type, IrLayoutRule rule, IrMatrixOrder order)
{
    const MemoryLayout *layout = memory_layout(&l->layouts, type, rule, order);
    if (type->count == 0 || rule == IR_LAYOUT_C)
        return layout->size;
    uint32_t last = type->count - 1;
    if (type->kind == IR_TYPE_ARRAY)
        return last * layout->stride + unpadded_size(l, type->element, rule, order);
    if (type->kind != IR_TYPE_STRUCT)
        return layout->size;
    return layout->offsets[last] +
           memory_layout(&l->layouts, type->fields[last].type, rule, type->fields[last].order)->size;
}

// As in slangc, a bool takes one byte where the checker answers, and four in an instance of a generic.
uint32_t lower_size_of(Lowering *l, const Expr *expr)
{
    bool is_alignment = expr->kind == EXPR_ALIGN_OF;
    IrLayoutRule rule =
        expr->target ? lower_layout_rule(l, lower_concrete(l, expr->target)) : IR_LAYOUT_DEFAULT;
    if (!expr->target && !expr->subject->symbolic && !l->frame->in_prelude) {
        int64_t known = check_natural_size(l->checker, expr->subject, is_alignment);
        if (known >= 0)
            return (uint32_t)known;
    }
    const IrType *type = lower_type(l, lower_concrete(l, expr->subject));
    const MemoryLayout *natural = lower_natural_layout(l, type);

    if (is_alignment)
        return rule ? memory_layout(&l->layouts, type, rule, IR_ORDER_DEFAULT)->alignment
                    : natural->alignment;
    return rule ? unpadded_size(l, type, rule, IR_ORDER_DEFAULT) : natural->size;
}

static Scalar integer_of(uint32_t bits, bool is_signed)
{
    Scalar scalar = bits == 8 ? SCALAR_U8 : bits == 16 ? SCALAR_U16 : bits == 32 ? SCALAR_U32 : SCALAR_U64;
    return (Scalar)(scalar - is_signed);
}

static IrRef cast(Lowering *l, IrRef value, const IrType *type)
{
    return ir_type_of(l->module, value) == type ? value : IR_BUILD(&l->builder, IR_BITCAST, type, value);
}

static IrRef shift(Lowering *l, IrOp op, IrRef value, uint32_t count)
{
    return count ? IR_BUILD(&l->builder, op, ir_type_of(l->module, value), value, ir_uint(l->module, count))
                 : value;
}

IrRef lower_extract_bits(Lowering *l, IrRef storage, uint32_t offset, uint32_t width, Scalar scalar)
{
    uint32_t bits = scalar_bits(ir_type_of(l->module, storage)->scalar);
    IrRef value = ir_convert(&l->builder, storage, integer_of(bits, scalar_is_signed(scalar)));
    value = shift(l, IR_SHIFT_RIGHT, shift(l, IR_SHIFT_LEFT, value, bits - offset - width), bits - width);
    return ir_convert(&l->builder, value, scalar);
}

IrRef lower_insert_bits(Lowering *l, IrRef storage, uint32_t offset, uint32_t width, IrRef value)
{
    IrBuilder *b = &l->builder;
    const IrType *type = ir_type_of(l->module, storage);
    uint64_t all = UINT64_MAX >> (64 - scalar_bits(type->scalar)), mask = UINT64_MAX >> (64 - width)
                                                                                            << offset;
    IrRef kept = ir_binary(b, IR_AND, storage, ir_constant(l->module, type, all & ~mask));
    IrRef moved = shift(l, IR_SHIFT_LEFT, ir_convert(b, value, type->scalar), offset);
    return ir_binary(b, IR_OR, kept, ir_binary(b, IR_AND, moved, ir_constant(l->module, type, mask)));
}

static uint32_t leaf_bits(Lowering *l, const IrType *leaf)
{
    if (leaf->kind != IR_TYPE_SCALAR && leaf->kind != IR_TYPE_ADDRESS)
        lower_fail(l, 0, CODE_NO_BYTES, "a resource has no bytes that could be reinterpreted");
    return leaf->kind == IR_TYPE_ADDRESS ? 64 : scalar_bits(leaf->scalar);
}

static void put_word(Lowering *l, Words *words, uint32_t index, IrRef word)
{
    if (index < words->count)
        words->items[index] =
            words->items[index] ? ir_binary(&l->builder, IR_OR, words->items[index], word) : word;
}

static IrRef get_word(Lowering *l, const Words *words, uint32_t index)
{
    return index < words->count && words->items[index] ? words->items[index] : ir_uint(l->module, 0);
}

// A half goes through a vector of two, so that the module needs no 16-bit integers.
static void put_leaf(Lowering *l, Words *words, uint32_t offset, IrRef value)
{
    IrBuilder *b = &l->builder;
    const IrType *type = ir_type_of(l->module, value), *word = ir_type_scalar(l->module, SCALAR_U32);
    uint32_t bits = leaf_bits(l, type);
    if (bits == 64) {
        IrRef pair = cast(l, value, ir_type_vector(l->module, SCALAR_U32, 2));
        put_word(l, words, offset / 4, ir_extract(b, pair, 0));
        put_word(l, words, offset / 4 + 1, ir_extract(b, pair, 1));
        return;
    }
    if (type->scalar == SCALAR_F16) {
        const IrType *pair = ir_type_vector(l->module, SCALAR_F16, 2);
        value = cast(l, IR_BUILD(b, IR_CONSTRUCT, pair, value, ir_zero(l->module, type)), word);
    } else if (type->scalar == SCALAR_F32) {
        value = cast(l, value, word);
    } else {
        value = ir_convert(b, ir_convert(b, value, integer_of(bits, false)), SCALAR_U32);
    }
    put_word(l, words, offset / 4, shift(l, IR_SHIFT_LEFT, value, offset % 4 * 8));
}

static IrRef get_leaf(Lowering *l, const Words *words, uint32_t offset, const IrType *type)
{
    IrBuilder *b = &l->builder;
    IrRef word = get_word(l, words, offset / 4);
    if (leaf_bits(l, type) == 64) {
        const IrType *pair = ir_type_vector(l->module, SCALAR_U32, 2);
        return cast(l, IR_BUILD(b, IR_CONSTRUCT, pair, word, get_word(l, words, offset / 4 + 1)), type);
    }
    if (type->scalar == SCALAR_F16)
        return ir_extract(b, cast(l, word, ir_type_vector(l->module, SCALAR_F16, 2)), offset % 4 / 2);
    if (type->scalar == SCALAR_F32)
        return cast(l, word, type);
    return ir_convert(b, shift(l, IR_SHIFT_RIGHT, word, offset % 4 * 8), type->scalar);
}

static bool is_composite(const IrType *type)
{
    return type->kind >= IR_TYPE_VECTOR && type->kind <= IR_TYPE_STRUCT;
}

// Where a part of a value lies. `step` is the distance between the components of a matrix's row.
typedef struct Position {
    uint32_t offset, step;
    IrMatrixOrder order;
} Position;

static Position member_position(Lowering *l, const Words *words, const IrType *type, uint32_t index,
                                Position at)
{
    if (type->kind == IR_TYPE_STRUCT) {
        IrMatrixOrder order = type->fields[index].order;
        return (Position){at.offset + layout_of(l, type)->offsets[index], 0, order ? order : words->order};
    }
    if (type->kind == IR_TYPE_ARRAY)
        return (Position){at.offset + index * layout_of(l, type)->stride, 0, at.order};
    uint32_t size = scalar_bits(type->scalar) / 8;
    if (type->kind == IR_TYPE_VECTOR)
        return (Position){at.offset + index * (at.step ? at.step : size), 0, at.order};
    if (memory_is_row_major(l->module, at.order))
        return (Position){at.offset + index * size * type->element->count, size, at.order};
    return (Position){at.offset + index * size, size * type->count, at.order};
}

static void put_value(Lowering *l, Words *words, Position at, IrRef value)
{
    const IrType *type = ir_type_of(l->module, value);
    if (!is_composite(type)) {
        put_leaf(l, words, at.offset, value);
        return;
    }
    for (uint32_t i = 0; i < type->count; i++)
        put_value(l, words, member_position(l, words, type, i, at), ir_extract(&l->builder, value, i));
}

static IrRef get_value(Lowering *l, const Words *words, Position at, const IrType *type)
{
    if (!is_composite(type))
        return get_leaf(l, words, at.offset, type);
    if (type->count == 0)
        return ir_zero(l->module, type);
    IrRef *members = ARENA_ARRAY(l->arena, IrRef, type->count);
    for (uint32_t i = 0; i < type->count; i++)
        members[i] =
            get_value(l, words, member_position(l, words, type, i, at), ir_type_member(l->module, type, i));
    return ir_build(&l->builder, IR_CONSTRUCT, type, members, type->count);
}

// 0 unless one instruction can reinterpret it.
static uint32_t plain_bits(const IrType *type)
{
    if (type->kind == IR_TYPE_ADDRESS)
        return 64;
    bool is_plain =
        (type->kind == IR_TYPE_SCALAR || type->kind == IR_TYPE_VECTOR) && type->scalar != SCALAR_BOOL;
    return is_plain ? scalar_bits(type->scalar) * ir_type_width(type) : 0;
}

IrRef lower_bit_cast(Lowering *l, IrRef value, const IrType *type, IrMatrixOrder order)
{
    const IrType *source = ir_type_of(l->module, value);
    if (source == type || (plain_bits(source) && plain_bits(source) == plain_bits(type)))
        return cast(l, value, type);
    lower_natural_layout(l, source);
    Words words = {.count = (lower_natural_layout(l, type)->size + 3) / 4, .order = order};
    words.items = ARENA_ARRAY(l->arena, IrRef, words.count);
    put_value(l, &words, (Position){0, 0, order}, value);
    return get_value(l, &words, (Position){0, 0, order}, type);
}
