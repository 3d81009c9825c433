// Types as they lie in buffers. SPIR-V wants offsets and strides on those, and forbids them elsewhere, so
// each plain type has a laid-out twin for each rule. A bool becomes an integer, and a matrix that is not of
// floats an array of vectors. Laid-out arrays and structs are the types of places, never of values.

#ifndef KILN_SPIRV_LAID_TYPES_H
#define KILN_SPIRV_LAID_TYPES_H

#include "core/layout/memory.h"

typedef struct LaidMember {
    uint32_t offset;
    uint32_t matrix_stride; // 0 unless it is a matrix of floats, or an array of them
    bool is_row_major;      // as HLSL means it
} LaidMember;

typedef struct LaidType {
    uint32_t stride;
    const LaidMember *members;
    bool is_transposed; // an array of a matrix's columns
    bool is_wrapper;    // a struct around content that cannot stand alone
    bool is_block, is_read_only;
    IrSpace space; // of a block
    // A struct behind a pointer leaves out a last member that has no size. This is the type of its address.
    const IrType *tail_address;
    const Name *name; // of a block, if not its content's
} LaidType;

typedef struct LaidTypes {
    IrModule *module;
    MemoryLayouts layouts;
    Map twins, facts;
} LaidTypes;

const IrType *spirv_lay_out_block(LaidTypes *laid, const IrType *content, const IrGlobal *buffer);
const IrType *spirv_lay_out_pointee(LaidTypes *laid, const IrType *address);
const LaidType *spirv_laid_facts(const LaidTypes *laid, const IrType *type); // NULL for a plain type

#endif
