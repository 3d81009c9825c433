// The table of interned strings.

#include "core/base/name.h"

#include "core/base/hash.h"

#include <string.h>

enum { FIRST_CAPACITY = 2048 };

static void place_name(NameTable *table, Name *name, uint32_t hash)
{
    uint32_t index = hash & (table->capacity - 1);
    while (table->hashes[index])
        index = (index + 1) & (table->capacity - 1);
    table->hashes[index] = hash;
    table->slots[index] = name;
}

static void name_table_grow(NameTable *table)
{
    NameTable grown = {.capacity = table->capacity ? table->capacity * 2 : FIRST_CAPACITY};
    grown.hashes = ARENA_ARRAY(&table->arena, uint32_t, grown.capacity);
    grown.slots = ARENA_ARRAY(&table->arena, Name *, grown.capacity);
    for (uint32_t i = 0; i < table->capacity; i++)
        if (table->hashes[i])
            place_name(&grown, table->slots[i], table->hashes[i]);
    arena_give_back(&table->arena, table->hashes, table->capacity * sizeof(uint32_t));
    arena_give_back(&table->arena, (void *)table->slots, table->capacity * sizeof(Name *));
    table->hashes = grown.hashes;
    table->slots = grown.slots;
    table->capacity = grown.capacity;
}

__attribute__((noinline)) static const Name *name_add(NameTable *table, const char *text, size_t length,
                                                      uint32_t hash)
{
    if (table->count >= table->capacity / 4 * 3)
        name_table_grow(table);
    Name *name = arena_alloc(&table->arena,
                             offsetof(Name, text) + (length < NAME_READABLE ? NAME_READABLE : length + 1));
    name->length = (uint32_t)length;
    name->hash = hash;
    if (length)
        memcpy(name->text, text, length);
    place_name(table, name, hash);
    table->count++;
    return name;
}

// Most names are too short to repay a call of memcmp.
static inline bool same_text(const char *first, const char *second, size_t length)
{
    const uint8_t *a = (const uint8_t *)first, *b = (const uint8_t *)second;
    if (length > 16)
        return !memcmp(a, b, length);
    if (length >= 8)
        return hash_load(a, 8) == hash_load(b, 8) &&
               hash_load(a + length - 8, 8) == hash_load(b + length - 8, 8);
    if (length >= 4)
        return hash_load(a, 4) == hash_load(b, 4) &&
               hash_load(a + length - 4, 4) == hash_load(b + length - 4, 4);
    return !length || (a[0] == b[0] && a[length / 2] == b[length / 2] && a[length - 1] == b[length - 1]);
}

const Name *name_intern(NameTable *table, const char *text, size_t length)
{
    uint32_t hash = (uint32_t)hash_bytes(text, length) | 1U << 31, mask = table->capacity - 1;
    for (uint32_t index = hash & mask; table->capacity && table->hashes[index]; index = (index + 1) & mask) {
        if (table->hashes[index] != hash)
            continue;
        const Name *name = table->slots[index];
        if (name->length == length && same_text(name->text, text, length))
            return name;
    }
    return name_add(table, text, length, hash);
}

const Name *name_of(NameTable *table, const char *string)
{
    return name_intern(table, string, strlen(string));
}

bool name_is(const Name *name, const char *string)
{
    return name && !strcmp(name->text, string);
}
