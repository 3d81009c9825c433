// What the source says about a declaration beside its type: attributes, semantics, registers and
// modifiers. The checker evaluates the arguments; layout and the back ends give them meaning.
//
//   [[vk::binding(1, 2)]], [vk::binding(1, 2)]   "vk::binding"  1, 2
//   [NumThreads(8, 8, 1)]                        "numthreads"   8, 8, 1     (known names are lower-cased)
//   : TEXCOORD3                                  "semantic"     "TEXCOORD3"
//   : register(t3, space1)                       "register"     "t3", "space1"
//   : packoffset(c1.y)                           "packoffset"   "c1", "y"
//   nointerpolation, row_major, triangle, ...    the modifier's own word
//   layout(binding = 2, std430)                  "vk::binding" ..., and "layout::std430" for the rest

#ifndef KILN_BASE_ANNOTATION_H
#define KILN_BASE_ANNOTATION_H

#include "core/base/compile.h"

typedef enum AnnotationValueKind {
    ANNOTATION_INTEGER,
    ANNOTATION_REAL,
    ANNOTATION_TEXT,       // a string or a bare word
    ANNOTATION_EXPRESSION, // not a plain constant, such as a specialization constant or a function
} AnnotationValueKind;

typedef struct AnnotationValue {
    AnnotationValueKind kind;
    int64_t integer;
    double real;
    const Name *text;
    struct Expr *expression; // checked; gone after lowering, which the annotation itself outlives
    uint32_t value;          // its IrRef, set by lowering in its own copy
} AnnotationValue;

typedef struct Annotation {
    const Name *name;
    Loc loc;
    bool user_defined; // one of Slang's user attributes, which only reflection reads
    uint32_t count;
    AnnotationValue *values;
    struct Annotation *next; // in source order
} Annotation;

// The first with that name from `list` on, or NULL.
static inline const Annotation *annotation_find(const Annotation *list, const char *name)
{
    while (list && !name_is(list->name, name))
        list = list->next;
    return list;
}

#endif
