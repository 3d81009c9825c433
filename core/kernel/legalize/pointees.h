// Infers what opaque pointers point to. Any answer is correct, since a use that needs another pointee
// gets a cast; a good one needs few casts, and finds the images and samplers, which cannot be cast.

#ifndef KILN_KERNEL_LEGALIZE_POINTEES_H
#define KILN_KERNEL_LEGALIZE_POINTEES_H

#include "core/kernel/llvm/build.h"

// A pointee in a union-find forest: unknown, a type, or a pointer to another pointee.
typedef struct Pointee {
    uint32_t parent, size;
    uint32_t inner, space;
    LlType *type;
} Pointee;

typedef struct Inference {
    LlModule *module;
    VEC(Pointee) nodes; // a pointer value's `id` is its node, and a function's is its result's
    Map concrete;
} Inference;

void pointees_infer(Inference *inference);
// The type of a value whose `id` is a node: its own, with every pointee known.
LlType *pointees_resolve(Inference *inference, LlType *type, uint32_t node);
// The same for a type alone. Unknown pointees are bytes.
LlType *pointees_concrete(Inference *inference, LlType *type);
LlType *pointees_member(Inference *inference, LlType *type); // for a member of an aggregate

#endif
