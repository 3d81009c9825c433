// The IR's types. All but structs are interned, so equal types have equal addresses.

#ifndef KILN_IR_TYPE_H
#define KILN_IR_TYPE_H

#include "core/base/annotation.h"
#include "core/base/scalar.h"

typedef struct IrModule IrModule;
typedef struct IrType IrType;

// Names a constant, global, function, block or instruction of a module.
typedef uint32_t IrRef;
enum { IR_NONE = 0 };

typedef enum IrTypeKind {
    IR_TYPE_VOID,
    IR_TYPE_SCALAR,
    IR_TYPE_VECTOR,  // 2 to 4 scalars; lowering turns a vector of one into a scalar
    IR_TYPE_MATRIX,  // `count` rows (2 to 4) of the vector `element`; of any scalar. A row is a SPIR-V column
    IR_TYPE_ARRAY,   // with `count` 0 it is sized at run time, unless `count_value` names a specialization
                     // constant
    IR_TYPE_STRUCT,  // nominal; may be empty, and may hold handles, until legalization
    IR_TYPE_PLACE,   // somewhere that holds an `element`. Its address space and layout are its root's
    IR_TYPE_ADDRESS, // a physical pointer to an `element`: 64 bits that can be stored
    // Handles:
    IR_TYPE_IMAGE, // textures, typed buffers and subpass inputs; `element` is the texel
    IR_TYPE_SAMPLER,
    IR_TYPE_BUFFER, // `buffer` says which kind; `element` is the content, or one element of it
    IR_TYPE_ACCELERATION_STRUCTURE,
    IR_TYPE_RAY_QUERY,
    IR_TYPE_STREAM, // a geometry shader's output of `element`s; `count` vertices make a primitive
    IR_TYPE_OPAQUE, // a SPIR-V type given by `opcode` and `operands`
} IrTypeKind;

typedef enum IrBufferKind {
    IR_BUFFER_CONSTANT, // cbuffer, ConstantBuffer<T>
    IR_BUFFER_TEXTURE,  // tbuffer, TextureBuffer<T>
    IR_BUFFER_PARAMETER_BLOCK,
    IR_BUFFER_STRUCTURED,
    IR_BUFFER_APPEND,
    IR_BUFFER_CONSUME,
    IR_BUFFER_BYTE_ADDRESS, // `element` is uint
} IrBufferKind;

typedef enum IrDimension {
    IR_DIM_1D,
    IR_DIM_2D,
    IR_DIM_3D,
    IR_DIM_CUBE,
    IR_DIM_BUFFER,
    IR_DIM_SUBPASS
} IrDimension;
typedef enum IrAccess { IR_ACCESS_READ, IR_ACCESS_READ_WRITE, IR_ACCESS_WRITE, IR_ACCESS_ORDERED } IrAccess;
typedef enum IrMatrixOrder { IR_ORDER_DEFAULT, IR_ORDER_ROW_MAJOR, IR_ORDER_COLUMN_MAJOR } IrMatrixOrder;

typedef enum IrLayoutRule {
    IR_LAYOUT_DEFAULT, // what the options choose for this kind of buffer; for a variable, none
    IR_LAYOUT_STD140,
    IR_LAYOUT_STD430,
    IR_LAYOUT_RELAXED_STD140, // dxc's defaults: vectors are aligned to their scalar where they can be
    IR_LAYOUT_RELAXED_STD430,
    IR_LAYOUT_SCALAR,
    IR_LAYOUT_D3D_CONSTANT,
    IR_LAYOUT_C,
} IrLayoutRule;

// What the source called a type that the IR holds as something plainer, where the interface depends on it.
typedef enum IrRole {
    IR_ROLE_NONE,
    IR_ROLE_INPUT_PATCH, // arrays
    IR_ROLE_OUTPUT_PATCH,
    IR_ROLE_MESH_VERTICES,
    IR_ROLE_MESH_INDICES,
    IR_ROLE_MESH_PRIMITIVES,
    IR_ROLE_EXISTENTIAL, // structs
} IrRole;

typedef struct IrField {
    const Name *name;
    const IrType *type;
    const Annotation *annotations;
    Loc loc;
    IrMatrixOrder order; // of the matrices in it, as HLSL means the words
    bool is_base;        // the struct that this one inherits from; it comes first
    // In the struct's differential, the field that holds this one's derivative, counted from 1; 0 if none.
    // A bool that has one says whether the struct holds anything, and so does its counterpart.
    uint32_t differential_field;
} IrField;

struct IrType {
    IrTypeKind kind;
    uint32_t id;   // counts from 1, for side tables and for ordering
    Scalar scalar; // of a scalar, vector or matrix
    uint32_t count;
    const IrType *element;
    IrRef count_value;
    IrRole role;

    // Handles, and addresses.
    IrBufferKind buffer;
    IrDimension dimension;
    IrAccess access;
    IrLayoutRule rule;
    IrMatrixOrder order;
    bool arrayed, multisampled;
    bool combined;   // an image with its own sampler
    bool comparison; // a comparison sampler, or a depth image
    uint32_t format; // SPIR-V's ImageFormat, when the type states one
    uint32_t opcode, operand_count;
    const IrRef *operands; // of an opaque type: constants, IR_LITERAL and IR_TYPE_OPERAND

    // Structs, which have `count` fields.
    const Name *name;
    IrField *fields;
    const Annotation *annotations;
    const IrType *differential; // NULL if it is not differentiable
    IrRef zero, sum; // of a differential: the functions behind the user's own dzero and dadd, if any
    bool holds_handles, holds_addresses;

    const IrType *place; // remembers ir_type_place
};

const IrType *ir_type_void(IrModule *module);
const IrType *ir_type_scalar(IrModule *module, Scalar scalar);
const IrType *ir_type_vector(IrModule *module, Scalar scalar, uint32_t count); // a scalar, if count is 1
const IrType *ir_type_matrix(IrModule *module, Scalar scalar, uint32_t rows, uint32_t columns);
const IrType *ir_type_array(IrModule *module, const IrType *element, uint32_t count);
const IrType *ir_type_place(IrModule *module, const IrType *element);
const IrType *ir_type_intern(IrModule *module, const IrType *pattern); // any kind but a struct

// A new struct. Give it its fields afterwards, so that they can hold its address.
IrType *ir_type_struct(IrModule *module, const Name *name);
void ir_type_set_fields(IrModule *module, IrType *type, IrField *fields, uint32_t count);

const IrType *ir_type_member(IrModule *module, const IrType *composite, uint32_t index);
const IrType *ir_type_with_scalar(IrModule *module, const IrType *numeric, Scalar scalar);
uint32_t ir_type_width(const IrType *scalar_or_vector);
bool ir_type_is_handle(const IrType *type);
bool ir_type_holds_handles(const IrType *type); // is one, or has one inside
bool ir_type_holds_addresses(const IrType *type);
bool ir_type_is_numeric(const IrType *type);                              // a scalar, vector or matrix
const IrType *ir_type_differential(IrModule *module, const IrType *type); // NULL if it has none

static inline const IrType *ir_type_without_arrays(const IrType *type)
{
    while (type->kind == IR_TYPE_ARRAY)
        type = type->element;
    return type;
}

#endif
