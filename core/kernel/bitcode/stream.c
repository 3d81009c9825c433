// Reads and writes the bitstream container.

#include "core/kernel/bitcode/stream.h"

#include <string.h>

enum { WIDEST_FIELD = 32, WRITTEN_WIDTH = 3 };

void bits_corrupt(BitReader *in, const char *what)
{
    ll_fail(in->module, CODE_KERNEL_CORRUPT, "corrupt bitcode: %s", what);
}

static uint64_t read_fixed(BitReader *in, uint32_t width)
{
    if (in->end - in->position < width)
        bits_corrupt(in, "the file ends too soon");
    const uint8_t *at = in->bytes + in->position / 8;
    uint32_t shift = in->position % 8;
    uint64_t word = 0;
    for (uint32_t i = 0; i * 8 < shift + width; i++)
        word |= (uint64_t)at[i] << (i * 8);
    in->position += width;
    return word >> shift & ll_mask(width);
}

uint64_t bits_variable(BitReader *in, uint32_t width)
{
    uint64_t more = (uint64_t)1 << (width - 1), value = 0;
    for (uint32_t shift = 0; shift < 64; shift += width - 1) {
        uint64_t chunk = read_fixed(in, width);
        value |= (chunk & (more - 1)) << shift;
        if (!(chunk & more))
            return value;
    }
    bits_corrupt(in, "a number does not end");
}

static void align_reader(BitReader *in)
{
    read_fixed(in, (uint32_t)(-in->position % 32));
}

// A count of things that take at least a bit each.
static uint32_t read_count(BitReader *in, uint32_t width)
{
    uint64_t count = bits_variable(in, width);
    if (count > in->end - in->position || count > INT32_MAX)
        bits_corrupt(in, "a record is longer than the file");
    return (uint32_t)count;
}

static BitField read_field_definition(BitReader *in)
{
    if (read_fixed(in, 1))
        return (BitField){FIELD_LITERAL, bits_variable(in, 8)};
    BitField field = {(uint8_t)read_fixed(in, 3), 0};
    if (field.encoding < FIELD_FIXED || field.encoding > FIELD_BLOB)
        bits_corrupt(in, "an abbreviation has an unknown encoding");
    if (field.encoding > FIELD_VARIABLE)
        return field;
    field.value = bits_variable(in, 5);
    if (field.value > WIDEST_FIELD || (field.encoding == FIELD_VARIABLE && field.value == 1))
        bits_corrupt(in, "an abbreviation has a bad width");
    return field.value ? field : (BitField){FIELD_LITERAL, 0};
}

static void define_abbreviation(BitReader *in, BitAbbreviationVec *list)
{
    enum { MOST_FIELDS = 256 };
    BitAbbreviation fields = {0};
    uint32_t count = read_count(in, 5);
    if (count == 0 || count > MOST_FIELDS)
        bits_corrupt(in, "an abbreviation has a bad length");
    for (uint32_t i = 0; i < count; i++) {
        BitField field = read_field_definition(in);
        bool in_array = i && VEC_LAST(&fields).encoding == FIELD_ARRAY;
        if ((field.encoding == FIELD_ARRAY && i + 2 != count) ||
            (in_array && (field.encoding == FIELD_LITERAL || field.encoding == FIELD_BLOB)))
            bits_corrupt(in, "an abbreviation has a bad array");
        VEC_PUSH(in->module->arena, &fields, field);
    }
    VEC_PUSH(in->module->arena, list, fields);
}

static void read_field(BitReader *in, BitField field)
{
    static const char characters[] = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789._";
    uint64_t value = field.value;
    if (field.encoding == FIELD_FIXED)
        value = read_fixed(in, (uint32_t)field.value);
    else if (field.encoding == FIELD_VARIABLE)
        value = bits_variable(in, (uint32_t)field.value);
    else if (field.encoding == FIELD_CHARACTER)
        value = (uint8_t)characters[read_fixed(in, 6)];
    VEC_PUSH(in->module->arena, &in->fields, value);
}

static void read_blob(BitReader *in)
{
    uint64_t size = read_count(in, 6);
    align_reader(in);
    if (size * 8 > in->end - in->position)
        bits_corrupt(in, "the file ends too soon");
    in->blob = in->bytes + in->position / 8;
    in->blob_size = size;
    in->position += size * 8;
    align_reader(in);
}

static void read_abbreviated(BitReader *in, const BitBlock *block, uint64_t index)
{
    if (index >= (uint64_t)block->shared_count + block->own.count)
        bits_corrupt(in, "a record has an unknown abbreviation");
    const BitAbbreviation *fields = index < block->shared_count
                                        ? &in->shared[block->id].items[index]
                                        : &block->own.items[index - block->shared_count];
    for (uint32_t i = 0; i < fields->count; i++) {
        if (fields->items[i].encoding == FIELD_ARRAY) {
            i++;
            for (uint32_t left = read_count(in, 6); left; left--)
                read_field(in, fields->items[i]);
        } else if (fields->items[i].encoding == FIELD_BLOB) {
            read_blob(in);
        } else {
            read_field(in, fields->items[i]);
        }
    }
}

static void read_record(BitReader *in, const BitBlock *block, uint64_t abbreviation)
{
    const BitField plain = {FIELD_VARIABLE, 6};
    in->fields.count = in->taken = 0;
    in->blob_size = 0;
    if (abbreviation == BITS_PLAIN_RECORD) {
        read_field(in, plain);
        for (uint32_t left = read_count(in, 6); left; left--)
            read_field(in, plain);
    } else {
        read_abbreviated(in, block, abbreviation - BITS_FIRST_ABBREVIATION);
    }
    in->code = (uint32_t)bits_take(in);
}

static void enter_block(BitReader *in, BitBlock *inner)
{
    uint64_t id = bits_variable(in, 8), width = bits_variable(in, 4);
    align_reader(in);
    uint64_t size = read_fixed(in, 32) * 32;
    if (width < 2 || width > WIDEST_FIELD)
        bits_corrupt(in, "a block has a bad header");
    if (size > in->end - in->position)
        bits_corrupt(in, "the file ends inside this block");
    *inner = (BitBlock){.id = id < BLOCK_COUNT ? (uint32_t)id : BLOCK_COUNT - 1,
                        .width = (uint32_t)width,
                        .end = in->position + size};
    inner->shared_count = in->shared[inner->id].count;
}

BitEntry bits_next(BitReader *in, BitBlock *block, BitBlock *inner)
{
    for (;;) {
        in->module->position = (uint32_t)(in->position / 8);
        uint64_t abbreviation = read_fixed(in, block->width);
        if (abbreviation == BITS_DEFINE_ABBREVIATION) {
            define_abbreviation(in, &block->own);
        } else if (abbreviation == BITS_ENTER_BLOCK) {
            enter_block(in, inner);
            return BIT_BLOCK;
        } else if (abbreviation == BITS_END_BLOCK) {
            align_reader(in);
            if (in->position != block->end)
                bits_corrupt(in, "a block does not end where it says");
            return BIT_END;
        } else {
            read_record(in, block, abbreviation);
            return BIT_RECORD;
        }
    }
}

bool bits_next_record(BitReader *in, BitBlock *block)
{
    BitBlock inner;
    BitEntry entry;
    while ((entry = bits_next(in, block, &inner)) == BIT_BLOCK)
        in->position = inner.end;
    return entry == BIT_RECORD;
}

// Each record names the block that the abbreviations after it are for.
void bits_read_block_info(BitReader *in, BitBlock *block)
{
    enum { SET_BLOCK = 1 };
    uint64_t target = BLOCK_COUNT;
    for (bool more = true; more;) {
        more = bits_next_record(in, block);
        for (uint32_t i = 0; target < BLOCK_COUNT && i < block->own.count; i++)
            VEC_PUSH(in->module->arena, &in->shared[target], block->own.items[i]);
        block->own.count = 0;
        if (more && in->code == SET_BLOCK)
            target = bits_take(in);
    }
}

const char *bits_take_text(BitReader *in)
{
    char *text = arena_alloc(in->module->arena, (size_t)bits_left(in) + 1);
    for (char *at = text; bits_left(in);)
        *at++ = (char)bits_take(in);
    return text;
}

static void store_word(char *bytes, uint32_t word)
{
    for (int i = 0; i < 4; i++)
        bytes[i] = (char)(word >> (8 * i));
}

static void write_fixed(BitWriter *out, uint64_t value, uint32_t width)
{
    out->pending |= value << out->pending_bits;
    out->pending_bits += width;
    if (out->pending_bits < 32)
        return;
    char bytes[4];
    store_word(bytes, (uint32_t)out->pending);
    text_append(out->out, bytes, sizeof bytes);
    out->pending >>= 32;
    out->pending_bits -= 32;
}

static void write_variable(BitWriter *out, uint64_t value, uint32_t width)
{
    uint64_t more = (uint64_t)1 << (width - 1);
    for (; value >= more; value >>= width - 1)
        write_fixed(out, (value & (more - 1)) | more, width);
    write_fixed(out, value, width);
}

static void align_writer(BitWriter *out)
{
    write_fixed(out, 0, -out->pending_bits % 32);
}

BitOpenBlock bits_open(BitWriter *out, uint32_t id)
{
    write_fixed(out, BITS_ENTER_BLOCK, out->width);
    write_variable(out, id, 8);
    write_variable(out, WRITTEN_WIDTH, 4);
    align_writer(out);
    BitOpenBlock block = {out->out->length, out->width};
    write_fixed(out, 0, 32);
    out->width = WRITTEN_WIDTH;
    return block;
}

void bits_close(BitWriter *out, BitOpenBlock block)
{
    write_fixed(out, BITS_END_BLOCK, out->width);
    align_writer(out);
    store_word(out->out->bytes + block.length_at, (uint32_t)((out->out->length - block.length_at) / 4 - 1));
    out->width = block.outer_width;
}

void bits_add(BitWriter *out, uint64_t field)
{
    VEC_PUSH(out->out->arena, &out->fields, field);
}

void bits_add_text(BitWriter *out, const char *text)
{
    for (; *text; text++)
        bits_add(out, (uint8_t)*text);
}

void bits_record(BitWriter *out, uint32_t code)
{
    write_fixed(out, BITS_PLAIN_RECORD, out->width);
    write_variable(out, code, 6);
    write_variable(out, out->fields.count, 6);
    VEC_EACH (field, &out->fields)
        write_variable(out, *field, 6);
    out->fields.count = 0;
}

void bits_blob_record(BitWriter *out, uint32_t code, const Text *blob)
{
    write_fixed(out, BITS_DEFINE_ABBREVIATION, out->width);
    write_variable(out, 2, 5);
    write_fixed(out, 1, 1);
    write_variable(out, code, 8);
    write_fixed(out, FIELD_BLOB << 1, 4);

    write_fixed(out, BITS_FIRST_ABBREVIATION, out->width);
    write_variable(out, blob->length, 6);
    align_writer(out);
    for (size_t i = 0; i < blob->length; i++)
        write_fixed(out, (uint8_t)blob->bytes[i], 8);
    align_writer(out);
}
