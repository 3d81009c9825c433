// The Itanium C++ names that builtins have in LLVM IR. They hold what its types do not: signedness,
// pointees, and which handle an opaque pointer is.

#ifndef KILN_KERNEL_BUILTINS_MANGLE_H
#define KILN_KERNEL_BUILTINS_MANGLE_H

#include "core/kernel/builtins/table.h"

typedef struct MangledType {
    LlType *type;     // NULL if unknown; a handle is a pointer to its struct
    bool is_unsigned; // of the scalar under any pointers and vectors
} MangledType;

typedef struct Symbol {
    const char *name; // without the mangling
    bool mangled;
    VEC(MangledType) parameters; // as many as were understood
    const Builtin *row;          // the first with this name
} Symbol;

Symbol *symbol_demangle(LlModule *module, const char *text);

// A letter of `signature` for each argument, of which the last repeats:
//   i, u  signed, unsigned      .  as `is_unsigned` says      o, s  memory_order, memory_scope
//   k, v, a  like `.`, and the pointee is const, volatile, a volatile _Atomic
//   g  like `.`, after the caller has made the pointer generic
//   n  a pointer to void      z  the rest are variadic      -  no mangling at all
const char *symbol_mangle(LlModule *module, const char *name, LlValue *const *arguments, uint32_t count,
                          const char *signature, bool is_unsigned);

// OpenCL C's name for a scalar or a vector, such as "uchar4".
const char *symbol_type_name(LlModule *module, LlType *type, bool is_unsigned);

#endif
