// Interned strings. Two names are equal exactly when their addresses are.

#ifndef KILN_BASE_NAME_H
#define KILN_BASE_NAME_H

#include "core/base/arena.h"

enum { NAME_READABLE = 16 }; // bytes of `text`, however short it is

typedef struct Name {
    uint32_t length;
    uint32_t hash;
    uint16_t keyword; // a Keyword of core/syntax/token.h, or 0
    char text[];      // ended by a NUL
} Name;

typedef struct NameTable {
    Arena arena;
    uint32_t *hashes; // of the slots, or 0 for a free one, so that probing and growing need not visit names
    Name **slots;
    uint32_t count, capacity;
} NameTable;

const Name *name_intern(NameTable *table, const char *text, size_t length);
const Name *name_of(NameTable *table, const char *string);
bool name_is(const Name *name, const char *string); // false for NULL

#endif
