// Where data lies in a buffer: sizes, alignments, offsets and strides under each layout rule.

#ifndef KILN_LAYOUT_MEMORY_H
#define KILN_LAYOUT_MEMORY_H

#include "core/ir/ir.h"

typedef struct MemoryLayout {
    uint32_t size; // 0 for a run-time array; without trailing padding, where the rule lets members use it
    uint32_t alignment;
    uint32_t stride;         // between an array's elements, or the vectors that a matrix is stored as
    const uint32_t *offsets; // of a struct's fields, which need not ascend
} MemoryLayout;

// Remembers what it has worked out. Start one as `MemoryLayouts layouts = {.module = module}`.
typedef struct MemoryLayouts {
    IrModule *module;
    Map known;
} MemoryLayouts;

// `order` applies if the type is a matrix or an array of them; a struct's fields state their own.
// A bool takes 4 bytes, an address 8, and a resource none.
const MemoryLayout *memory_layout(MemoryLayouts *layouts, const IrType *type, IrLayoutRule rule,
                                  IrMatrixOrder order);

// The field's own type, unless it is a matrix of one row or column that the rule stores as an array.
const IrType *memory_field_type(IrModule *module, const IrField *field, IrLayoutRule rule);

// What memory holds for a scalar: itself, or an integer for a bool.
Scalar memory_stored_scalar(const IrModule *module, Scalar scalar, IrLayoutRule rule);

// The distance between consecutive values, as in an array or behind a pointer.
uint32_t memory_stride(MemoryLayouts *layouts, const IrType *type, IrLayoutRule rule, IrMatrixOrder order);

// Whether a matrix is stored row by row, as HLSL means it (SPIR-V's ColMajor). Resolves the default.
bool memory_is_row_major(const IrModule *module, IrMatrixOrder order);

// The rule for what a buffer type holds, or an address type points at. Never IR_LAYOUT_DEFAULT.
IrLayoutRule memory_rule_of(const IrModule *module, const IrType *buffer_or_address);

// The rule that the dialect and the options choose for uniform buffers, or else for all others.
IrLayoutRule memory_default_rule(const IrModule *module, bool is_uniform);

#endif
