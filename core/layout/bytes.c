// Typed loads and stores on a byte-address buffer, which the targets hold as an array of 32-bit words.

#include "core/layout/program.h"

typedef struct Bytes {
    ProgramLayout *program;
    IrBuilder *b;
    IrRef words, offset;
    IrRef first_word; // offset / 4
    IrLayoutRule rule;
} Bytes;

static IrRef constant(const Bytes *bytes, uint32_t number)
{
    return ir_uint(bytes->b->module, number);
}

static IrRef plus(const Bytes *bytes, IrRef value, uint32_t number)
{
    return number ? ir_binary(bytes->b, IR_ADD, value, constant(bytes, number)) : value;
}

static IrRef word_at(const Bytes *bytes, uint32_t at)
{
    return ir_access_at(bytes->b, bytes->words, plus(bytes, bytes->first_word, at / 4));
}

// The word that holds a small scalar, and how far it is shifted there.
static IrRef word_around(const Bytes *bytes, uint32_t at, IrRef *shift)
{
    IrBuilder *b = bytes->b;
    IrRef address = plus(bytes, bytes->offset, at);
    *shift =
        ir_binary(b, IR_SHIFT_LEFT, ir_binary(b, IR_AND, address, constant(bytes, 3)), constant(bytes, 3));
    return ir_access_at(b, bytes->words, ir_binary(b, IR_SHIFT_RIGHT, address, constant(bytes, 2)));
}

static IrRef load_scalar(const Bytes *bytes, const IrType *type, uint32_t at)
{
    IrBuilder *b = bytes->b;
    IrModule *module = b->module;
    uint32_t bits = type->kind == IR_TYPE_ADDRESS ? 64 : scalar_bits(type->scalar);
    if (bits == 64) {
        IrRef low = ir_load(b, word_at(bytes, at)), high = ir_load(b, word_at(bytes, at + 4));
        return IR_BUILD(b, IR_BITCAST, type,
                        IR_BUILD(b, IR_CONSTRUCT, ir_type_vector(module, SCALAR_U32, 2), low, high));
    }
    if (bits == 32) {
        IrRef word = ir_load(b, word_at(bytes, at));
        return scalar_is_float(type->scalar) ? IR_BUILD(b, IR_BITCAST, type, word)
                                             : ir_convert(b, word, type->scalar);
    }
    IrRef shift, word = ir_load(b, word_around(bytes, at, &shift));
    word = ir_binary(b, IR_SHIFT_RIGHT, word, shift);
    if (type->scalar == SCALAR_F16)
        return ir_extract(b, IR_BUILD(b, IR_BITCAST, ir_type_vector(module, SCALAR_F16, 2), word), 0);
    return ir_convert(b, word, type->scalar);
}

// Another invocation may be storing the rest of the word, so only this scalar's bits are touched.
static void store_small(const Bytes *bytes, IrRef value, uint32_t at)
{
    IrBuilder *b = bytes->b;
    IrModule *module = b->module;
    const IrType *type = ir_type_of(module, value), *word_type = ir_type_scalar(module, SCALAR_U32);
    IrRef mask = constant(bytes, (1U << scalar_bits(type->scalar)) - 1), bits;
    if (type->scalar == SCALAR_F16) {
        IrRef pair =
            IR_BUILD(b, IR_CONSTRUCT, ir_type_vector(module, SCALAR_F16, 2), value, ir_zero(module, type));
        bits = IR_BUILD(b, IR_BITCAST, word_type, pair);
    } else {
        bits = ir_binary(b, IR_AND, ir_convert(b, value, SCALAR_U32), mask);
    }
    IrRef shift, place = word_around(bytes, at, &shift);
    IR_BUILD(b, IR_ATOMIC_AND, word_type, place,
             ir_unary(b, IR_NOT, ir_binary(b, IR_SHIFT_LEFT, mask, shift)));
    IR_BUILD(b, IR_ATOMIC_OR, word_type, place, ir_binary(b, IR_SHIFT_LEFT, bits, shift));
}

static void store_scalar(const Bytes *bytes, IrRef value, uint32_t at)
{
    IrBuilder *b = bytes->b;
    IrModule *module = b->module;
    const IrType *type = ir_type_of(module, value);
    uint32_t bits = type->kind == IR_TYPE_ADDRESS ? 64 : scalar_bits(type->scalar);
    if (bits == 64) {
        IrRef pair = IR_BUILD(b, IR_BITCAST, ir_type_vector(module, SCALAR_U32, 2), value);
        for (uint32_t i = 0; i < 2; i++) {
            IrRef half = ir_extract(b, pair, i);
            ir_store(b, word_at(bytes, at + 4 * i), half);
        }
    } else if (bits == 32) {
        IrRef word = scalar_is_float(type->scalar)
                         ? IR_BUILD(b, IR_BITCAST, ir_type_scalar(module, SCALAR_U32), value)
                         : ir_convert(b, value, SCALAR_U32);
        ir_store(b, word_at(bytes, at), word);
    } else {
        store_small(bytes, value, at);
    }
}

// Where a value lies. `step` separates a vector's components, which matters in a column-major matrix.
typedef struct Position {
    uint32_t at, step;
    IrMatrixOrder order;
} Position;

static Position member_position(const Bytes *bytes, const IrType *type, Position whole, uint32_t index)
{
    ProgramLayout *program = bytes->program;
    uint32_t scalar_size = scalar_bits(type->scalar) / 8;
    if (type->kind == IR_TYPE_VECTOR)
        return (Position){.at = whole.at + index * (whole.step ? whole.step : scalar_size)};
    IrMatrixOrder order = whole.order;
    if (!program->is_slang)
        order = program->options->legacy_buffer_matrix_order ? IR_ORDER_ROW_MAJOR : IR_ORDER_COLUMN_MAJOR;
    const MemoryLayout *layout = memory_layout(&program->memory, type, bytes->rule, order);
    if (type->kind == IR_TYPE_STRUCT)
        return (Position){.at = whole.at + layout->offsets[index], .order = type->fields[index].order};
    if (type->kind == IR_TYPE_MATRIX && !memory_is_row_major(program->module, order))
        return (Position){.at = whole.at + index * scalar_size, .step = layout->stride};
    return (Position){.at = whole.at + index * layout->stride, .order = order};
}

static bool is_single(const IrType *type)
{
    return type->kind == IR_TYPE_SCALAR || type->kind == IR_TYPE_ADDRESS;
}

static IrRef load_value(const Bytes *bytes, const IrType *type, Position position)
{
    if (is_single(type))
        return load_scalar(bytes, type, position.at);
    IrModule *module = bytes->b->module;
    IrRef *members = ARENA_ARRAY(module->arena, IrRef, type->count);
    for (uint32_t i = 0; i < type->count; i++)
        members[i] =
            load_value(bytes, ir_type_member(module, type, i), member_position(bytes, type, position, i));
    return ir_build(bytes->b, IR_CONSTRUCT, type, members, type->count);
}

static void store_value(const Bytes *bytes, IrRef value, Position position)
{
    const IrType *type = ir_type_of(bytes->b->module, value);
    if (is_single(type)) {
        store_scalar(bytes, value, position.at);
        return;
    }
    for (uint32_t i = 0; i < type->count; i++)
        store_value(bytes, ir_extract(bytes->b, value, i), member_position(bytes, type, position, i));
}

static bool begin(Bytes *bytes, ProgramLayout *program, IrBuilder *b, IrRef words, IrRef offset,
                  const IrType *type)
{
    if (ir_type_holds_handles(type)) {
        report_error(program->compile, b->loc, CODE_UNSUPPORTED,
                     "a byte-address buffer cannot hold resources");
        return false;
    }
    offset = ir_convert(b, offset, SCALAR_U32);
    *bytes = (Bytes){.program = program,
                     .b = b,
                     .words = words,
                     .offset = offset,
                     .first_word = ir_binary(b, IR_SHIFT_RIGHT, offset, ir_uint(b->module, 2)),
                     .rule = memory_rule_of(
                         b->module, &(IrType){.kind = IR_TYPE_BUFFER, .buffer = IR_BUFFER_BYTE_ADDRESS})};
    return true;
}

IrRef bytes_load(ProgramLayout *program, IrBuilder *b, IrRef words, IrRef offset, const IrType *type)
{
    Bytes bytes;
    if (!begin(&bytes, program, b, words, offset, type))
        compile_stop(program->compile);
    return load_value(&bytes, type, (Position){0});
}

void bytes_store(ProgramLayout *program, IrBuilder *b, IrRef words, IrRef offset, IrRef value)
{
    Bytes bytes;
    if (begin(&bytes, program, b, words, offset, ir_type_of(b->module, value)))
        store_value(&bytes, value, (Position){0});
}
