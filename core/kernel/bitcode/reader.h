// What the parts of the bitcode reader share.

#ifndef KILN_KERNEL_BITCODE_READER_H
#define KILN_KERNEL_BITCODE_READER_H

#include "core/kernel/bitcode/stream.h"
#include "core/kernel/llvm/build.h"

typedef struct AttributeGroup {
    uint32_t slot; // 0 for the result, 1 + a parameter, or all ones for the function
    uint32_t bits;
    uint8_t alignment;
    uint64_t type; // 1 + an index
} AttributeGroup;

typedef struct BitcodeReader {
    BitReader in;
    LlModule *module;
    Arena *arena;
    const char *strings;
    uint64_t string_size;

    LlTypeVec types;
    Map groups;
    VEC(NumberVec) attribute_lists;
    WordVec scopes;
    Map metadata_kinds;
    NumberVec initializers; // for each variable, 1 + a value's index
    LlGlobalVec bodies;
    uint32_t next_body;

    // A function's own come after the module's, and go when it ends.
    LlValueVec values;
    LlMetaVec metadata;
    Map forward_values, forward_metadata;

    LlGlobal *function;
    LlValueVec instructions, operands;
} BitcodeReader;

LlType *bitcode_type(BitcodeReader *r, uint64_t index);
LlType *bitcode_take_type(BitcodeReader *r);
// `type` is needed only for a value that is defined later.
LlValue *bitcode_value(BitcodeReader *r, uint64_t index, LlType *type);
LlValue *bitcode_define_value(BitcodeReader *r, LlValue *value);
LlOp bitcode_operator(BitcodeReader *r, LlClass class, uint64_t code);
uint64_t bitcode_signed(uint64_t field);
void bitcode_read_constants(BitcodeReader *r, BitBlock *block);

LlMeta *bitcode_metadata(BitcodeReader *r, uint64_t index);
void bitcode_read_metadata(BitcodeReader *r, BitBlock *block);
void bitcode_read_attachments(BitcodeReader *r, BitBlock *block);

void bitcode_read_function(BitcodeReader *r, BitBlock *block);

#endif
