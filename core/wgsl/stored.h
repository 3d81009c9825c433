// The types that hold values in buffers and in groupshared memory. WGSL has one layout of its own, no bools
// in buffers, no row order, and atomics that are types, so a value may need another type where it is stored.

#ifndef KILN_WGSL_STORED_H
#define KILN_WGSL_STORED_H

#include "core/layout/memory.h"
#include "core/wgsl/legalize.h"

// The parts of a variable that atomic operations reach. NULL stands for none.
typedef struct AtomicParts {
    struct AtomicParts **members; // one for each field, or one for all elements
} AtomicParts;

typedef enum StoredForm {
    STORED_PLAIN,
    STORED_BOOL,       // a scalar or a vector, as u32
    STORED_ATOMIC,     // a scalar
    STORED_STRUCT,     // with the field for members[i] at positions[i]
    STORED_SEQUENCE,   // an array, a matrix or a vector, as an array of members[0]
    STORED_TRANSPOSED, // a matrix, whose transpose is members[0]
} StoredForm;

typedef struct Stored {
    StoredForm form;
    const IrType *plain, *type;
    uint32_t size, alignment; // of `type`, by WGSL's rules
    bool is_padded;           // each element is the one field of a struct that has the right size
    const struct Stored **members;
    uint32_t *positions;
} Stored;

typedef struct StoredTypes {
    Wgsl *w;
    MemoryLayouts layouts;
    Map known, padded;
    IrRef global; // the one in hand
} StoredTypes;

const Stored *wgsl_stored_global(StoredTypes *types, IrRef global, const AtomicParts *atomics);

#endif
