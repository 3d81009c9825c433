// The table of interned strings.

#include "core/base/name.h"

#include "core/base/map.h"

#include <string.h>

enum { FIRST_CAPACITY = 2048 };

static void name_table_grow(NameTable *table)
{
    uint32_t capacity = table->capacity ? table->capacity * 2 : FIRST_CAPACITY;
    Name **slots = ARENA_ARRAY(&table->arena, Name *, capacity);
    for (uint32_t i = 0; i < table->capacity; i++) {
        Name *name = table->slots[i];
        if (!name)
            continue;
        uint32_t index = name->hash & (capacity - 1);
        while (slots[index])
            index = (index + 1) & (capacity - 1);
        slots[index] = name;
    }
    table->slots = slots;
    table->capacity = capacity;
}

const Name *name_intern(NameTable *table, const char *text, size_t length)
{
    if (table->count >= table->capacity / 8 * 5)
        name_table_grow(table);
    if (!length)
        text = "";
    uint32_t hash = (uint32_t)hash_bytes(text, length), mask = table->capacity - 1;
    uint32_t index = hash & mask;
    for (const Name *name; (name = table->slots[index]); index = (index + 1) & mask)
        if (name->hash == hash && name->length == length && !memcmp(name->text, text, length))
            return name;

    Name *name = arena_alloc(&table->arena, offsetof(Name, text) + length + 1);
    name->length = (uint32_t)length;
    name->hash = hash;
    memcpy(name->text, text, length);
    table->slots[index] = name;
    table->count++;
    return name;
}

const Name *name_of(NameTable *table, const char *string)
{
    return name_intern(table, string, strlen(string));
}

bool name_is(const Name *name, const char *string)
{
    return name && !strcmp(name->text, string);
}
