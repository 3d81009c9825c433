// What the parts of the bitcode writer share. A value's `id` is 1 + its number.

#ifndef KILN_KERNEL_BITCODE_WRITER_H
#define KILN_KERNEL_BITCODE_WRITER_H

#include "core/kernel/bitcode/stream.h"

typedef struct BitcodeWriter {
    BitWriter out;
    LlModule *module;
    bool typed;
    uint32_t *type_numbers; // by LlType.index
    uint32_t type_count, value_count;
    LlValueVec constants;
    Map attribute_lists; // of each function that has one
    VEC(const char *) metadata_kinds;
    Text strings;
} BitcodeWriter;

void bitcode_add_type(BitcodeWriter *w, const LlType *type);
void bitcode_add_attachments(BitcodeWriter *w, const LlAttachment *list, bool with_location);
uint64_t bitcode_encode_signed(int64_t number);
void bitcode_write_function(BitcodeWriter *w, LlGlobal *function);

#endif
