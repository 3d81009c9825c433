// Stage inputs and outputs: an entry point's parameters, split into one variable for each leaf.

#ifndef KILN_LAYOUT_VARYINGS_H
#define KILN_LAYOUT_VARYINGS_H

#include "core/layout/program.h"
#include "core/layout/semantics.h"

// How often a value occurs in the stage's input or output.
typedef struct VaryingRate {
    uint32_t count; // of vertices or primitives, or 0 for a single value
    bool per_patch, per_primitive;
    bool per_vertex; // a fragment input that is not interpolated, but given for each of three vertices
} VaryingRate;

struct Varying {
    const IrType *type;
    const Name *name;
    const Annotation *annotations;
    Loc loc;
    VaryingRate rate;
    const char *semantic; // in upper case, without its index; NULL if it has none
    uint32_t semantic_index;

    bool is_leaf, is_member;
    Varying **members; // fields or elements
    uint32_t member_count;
    Varying *whole;    // the array or matrix that a leaf was split from, or else the leaf itself
    Varying *columns;  // instead, for a matrix that is passed transposed
    Varying *vertices; // instead, for a `pervertex` array

    const SystemValue *system; // if it is a builtin
    uint32_t builtin;
    bool is_absent;   // the stage has no such variable
    int32_t location; // IR_UNSET until it is assigned
    uint32_t location_count;
    bool has_stated_location;
    uint32_t component, blend_index;
    uint32_t interpolation;
    bool is_invariant;

    IrRef global;
    uint32_t offset; // in a builtin array
    IrRef base;      // a builtin to subtract
    bool inverts_y, inverts_w;
};

typedef struct Signature {
    ProgramLayout *program;
    IrEntryPoint *entry;
    bool is_output;
    VEC(Varying *) leaves;
} Signature;

// varyings.c
Varying *varying_declare(Signature *signature, const IrParameter *source, const IrType *type,
                         VaryingRate rate);
Varying *varying_declare_builtin(Signature *signature, const SystemValue *system, const IrType *type,
                                 VaryingRate rate, Loc loc);
uint32_t varying_location_count(const IrType *type);
uint32_t varying_scalar_count(const IrType *type);

// signature.c
void signature_finish(Signature *signature); // assigns the locations and makes the variables
// The input that all of a stage's code shares. `type` counts only if no semantic names the builtin.
IrRef signature_builtin_input(ProgramLayout *program, IrEntryPoint *entry, uint32_t builtin,
                              const IrType *type);

// transfer.c. `vertex` is IR_NONE for a single value.
IrRef varying_read(IrBuilder *b, const Varying *varying, IrRef vertex);
IrRef varying_read_all(IrBuilder *b, const Varying *varying, const IrType *array);
void varying_write(IrBuilder *b, const Varying *varying, IrRef vertex, IrRef value);
IrRef varying_place(IrBuilder *b, const Varying *leaf, IrRef vertex);
IrRef varying_reshape(IrBuilder *b, IrRef value, const IrType *type); // scalar by scalar, padded with zeros

#endif
