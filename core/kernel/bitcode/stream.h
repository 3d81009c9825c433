// The bitstream that bitcode is made of: nested blocks of records, each a list of numbers.

#ifndef KILN_KERNEL_BITCODE_STREAM_H
#define KILN_KERNEL_BITCODE_STREAM_H

#include "core/kernel/bitcode/format.h"
#include "core/kernel/llvm/module.h"

typedef struct BitField {
    uint8_t encoding;
    uint64_t value; // a literal, or a width
} BitField;

typedef VEC(BitField) BitAbbreviation;
typedef VEC(BitAbbreviation) BitAbbreviationVec;
typedef VEC(uint64_t) NumberVec;

typedef struct BitReader {
    LlModule *module;
    const uint8_t *bytes;
    uint64_t position, end; // in bits
    BitAbbreviationVec shared[BLOCK_COUNT];

    // The latest record.
    uint32_t code, taken;
    NumberVec fields;
    const uint8_t *blob;
    uint64_t blob_size;
} BitReader;

typedef struct BitBlock {
    uint32_t id, width;
    uint64_t end;
    uint32_t shared_count;
    BitAbbreviationVec own;
} BitBlock;

typedef enum BitEntry { BIT_END, BIT_BLOCK, BIT_RECORD } BitEntry;

_Noreturn void bits_corrupt(BitReader *in, const char *what);
uint64_t bits_variable(BitReader *in, uint32_t width);
// Moves to the block's next record or inner block. The caller reads or skips an inner block.
BitEntry bits_next(BitReader *in, BitBlock *block, BitBlock *inner);
bool bits_next_record(BitReader *in, BitBlock *block); // skips inner blocks
void bits_read_block_info(BitReader *in, BitBlock *block);
const char *bits_take_text(BitReader *in); // the rest of the record

static inline uint32_t bits_left(const BitReader *in)
{
    return in->fields.count - in->taken;
}

static inline uint64_t bits_take(BitReader *in)
{
    if (!bits_left(in))
        bits_corrupt(in, "a record is too short");
    return in->fields.items[in->taken++];
}

static inline uint64_t bits_take_optional(BitReader *in)
{
    return bits_left(in) ? bits_take(in) : 0;
}

typedef struct BitWriter {
    Text *out;
    uint64_t pending;
    uint32_t pending_bits, width;
    NumberVec fields; // of the next record
} BitWriter;

typedef struct BitOpenBlock {
    size_t length_at;
    uint32_t outer_width;
} BitOpenBlock;

BitOpenBlock bits_open(BitWriter *out, uint32_t id);
void bits_close(BitWriter *out, BitOpenBlock block);
void bits_add(BitWriter *out, uint64_t field);
void bits_add_text(BitWriter *out, const char *text);
void bits_record(BitWriter *out, uint32_t code);
void bits_blob_record(BitWriter *out, uint32_t code, const Text *blob); // once in a block

#endif
