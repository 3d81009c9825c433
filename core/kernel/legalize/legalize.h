// The passes that leave an LLVM module with only what SPIR-V can say, in the order that they run.

#ifndef KILN_KERNEL_LEGALIZE_LEGALIZE_H
#define KILN_KERNEL_LEGALIZE_LEGALIZE_H

#include "core/kernel/llvm/build.h"

void kernel_legalize(LlModule *module);

bool kernel_allows_extension(const LlModule *module, const char *name);

// Drops what cannot run, lists each block after its dominators, and gives a phi one entry for each
// predecessor.
void legalize_order_blocks(LlModule *module, LlGlobal *function);
// Gives a kernel that is also called an entry point of its own.
void legalize_called_kernels(LlModule *module);
// Makes instructions of constant expressions, and locals of constants in private memory.
void legalize_constants(LlModule *module, LlGlobal *function);
void legalize_expressions(LlModule *module, LlGlobal *function); // only the first of those
// Replaces intrinsics, builtins and atomic instructions.
void legalize_calls(LlModule *module, LlGlobal *function);
// Spells out what SPIR-V has no instruction for: arithmetic on booleans, and bitcasts and memory
// accesses of types that are about to change.
void legalize_operations(LlModule *module, LlGlobal *function);
// Widens integers and vectors to sizes that SPIR-V has.
void legalize_sizes(LlModule *module);
// Computes with 128-bit integers in two halves.
void legalize_wide_integers(LlModule *module);
// Gives every pointer a pointee, and casts where a use needs another.
void legalize_pointers(LlModule *module);

// ---- Shared by the passes ----

LlValue *legalize_intrinsic(LlBuilder *b, LlValue *call);        // NULL if it is unknown
LlValue *legalize_memory_intrinsic(LlBuilder *b, LlValue *call); // memcpy, memmove and memset
LlValue *legalize_atomic(LlBuilder *b, LlValue *instruction);
LlValue *legalize_byte_offset(LlBuilder *b, const LlValue *address); // of a getelementptr
// The function of that name, read from the text on first use. `$` in the text stands for the name.
LlGlobal *legalize_helper(LlModule *module, const char *name, const char *text);

uint32_t legalize_integer_bits(uint32_t bits);                   // the width that holds these
uint32_t legalize_lanes(const LlModule *module, uint32_t lanes); // likewise

// Changes the types of a whole module, in place.
typedef struct Retyping {
    LlModule *module;
    LlType *(*map_type)(LlModule *module, LlType *type); // of an integer or a vector
    LlValue *(*map_number)(LlModule *module, LlValue *number, LlType *type);
    Map types, constants;
} Retyping;

LlType *retype(Retyping *r, LlType *type);
LlValue *retype_constant(Retyping *r, LlValue *value); // any other value is returned as it is
void retype_module(Retyping *r);

#endif
