// The built-in library: a table of intrinsics, and Slang source that is indexed by name at build time
// and parsed only when a shader names it.

#ifndef KILN_PRELUDE_H
#define KILN_PRELUDE_H

#include "core/base/scalar.h"

// Sets of scalars, with bit n for Scalar n.
enum {
    SCALARS_BOOL = 1 << SCALAR_BOOL,
    SCALARS_SIGNED = 1 << SCALAR_I8 | 1 << SCALAR_I16 | 1 << SCALAR_I32 | 1 << SCALAR_I64,
    SCALARS_UNSIGNED = 1 << SCALAR_U8 | 1 << SCALAR_U16 | 1 << SCALAR_U32 | 1 << SCALAR_U64,
    SCALARS_INTEGER = SCALARS_SIGNED | SCALARS_UNSIGNED,
    SCALARS_FLOAT = 1 << SCALAR_F16 | 1 << SCALAR_F32 | 1 << SCALAR_F64,
    SCALARS_NUMBER = SCALARS_INTEGER | SCALARS_FLOAT,
    SCALARS_ANY = SCALARS_NUMBER | SCALARS_BOOL,
};

enum {
    SHAPES_SCALAR = 1,
    SHAPES_VECTOR = 2,
    SHAPES_MATRIX = 4,
    SHAPES_ANY = 7,
    SHAPES_VECTOR3 = 8, // only that vector
    SHAPES_SQUARE = 16, // only square matrices
};

enum { DIALECTS_SLANG = 1, DIALECTS_HLSL = 2 };

// A family of overloads over one numeric type T, which is the common type of the arguments, moved to
// the nearest of `scalars` and `shapes`. The signature has a letter for the result and one for each
// parameter:
//
//   T  T itself        S  its element        X  it transposed        v  void
//   b i u f h d l q s w  its shape of bool, int, uint, float, half, double, int64, uint64, int16, uint16
//   B I U F H D L Q      a scalar of those
//   &  makes the next parameter `out`; * passes its place, and takes T from it alone
//
// With no `op`, the row calls the prelude's `template<typename T> __NAME` that has as many parameters.
typedef struct Intrinsic {
    char name[32];
    char signature[10];
    uint16_t scalars;
    uint8_t shapes;
    uint8_t dialects;
    bool by_row; // lowering applies it to each row of a matrix, so the op or template never sees one
    uint16_t op; // an IrOp, or 0
} Intrinsic;

// The rows with this name, which are adjacent. The checker itself knows `mul` and `select`.
const Intrinsic *prelude_intrinsics(const Name *name, uint32_t *count);

typedef struct PreludeSource {
    const char *text; // NULL if there is none
    uint32_t length;
} PreludeSource;

// The declarations filed under a key, for one dialect.
//
//   "Name"         every declaration of that name at module scope, such as "Texture2D", "vk" or "operator+"
//   "Space::name"  the same in a namespace, wrapped in it; the key "Space" has only `namespace Space {}`
//   "Type.name"    the extensions of Type, each cut down to its members of that name, and without its bases
//   "Type:"        the extensions of Type that have bases, without their members
//
// Type is a struct's or an interface's name, or `scalar` (also `extension<T : I> T`), `vector`, `matrix`,
// `Array`, `Tuple`, `Ptr`, `String` or `enum`. A constructor is named __init and a subscript operator[].
PreludeSource prelude_source(const char *key, size_t length, bool is_slang);

// The feature that a name of a peer's library belongs to, if Kiln lacks it; else NULL.
const char *prelude_missing_feature(const Name *name);

// Every key in turn, then NULL.
const char *prelude_key(uint32_t index);

#endif
