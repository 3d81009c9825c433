// The system-value semantics, and the builtins that they stand for.

#ifndef KILN_LAYOUT_SEMANTICS_H
#define KILN_LAYOUT_SEMANTICS_H

#include "core/ir/ir.h"

#define STAGE_BIT(stage) (1U << KILN_STAGE_##stage)

typedef enum SystemValueFlag {
    SYSTEM_PER_VERTEX = 1 << 0, // has an element for each vertex of a patch or primitive
    SYSTEM_PASSES = 1 << 1,     // an ordinary varying wherever it is not a builtin
    SYSTEM_VANISHES = 1 << 2,   // a fragment shader may declare it as an input, and reads zero
    SYSTEM_PACKED = 1 << 3,     // all the variables that have it share one array
    SYSTEM_IN_WGSL = 1 << 4,
    SYSTEM_SLANG_ONLY = 1 << 5,
    SYSTEM_BY_ATTRIBUTE = 1 << 6, // named by vk::builtin, and no semantic
} SystemValueFlag;

typedef struct SystemValue {
    char name[28];
    uint16_t builtin;
    uint8_t scalar, width, array_count;
    uint8_t flags;
    uint16_t inputs, outputs; // the stages in which it is a builtin
    uint16_t mode;            // an execution mode that writing it implies, or 0
} SystemValue;

// `name` is without its index, in any case. These return NULL if there is none.
const SystemValue *system_value_find(const char *name, bool by_attribute);
const SystemValue *system_value_of_builtin(uint32_t builtin);

#endif
