// Bump allocation. A compile's memory goes all at once, so an exhausted limit can unwind from any depth
// without leaking. Giving some back earlier is optional: it spares the system the clearing of new pages.

#ifndef KILN_BASE_ARENA_H
#define KILN_BASE_ARENA_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef struct ArenaChunk ArenaChunk;

enum { ARENA_SPARE_CLASSES = 16 };

// A zeroed Arena is ready to use, has no limit, and aborts when the system has no memory.
typedef struct Arena {
    char *next, *end;
    char *fresh, *fresh_end; // what is left of a chunk beyond those
    ArenaChunk *chunks;
    ArenaChunk *spare[ARENA_SPARE_CLASSES]; // given back, by powers of two
    struct Arena *parent;                   // if set, chunks come from it, and arena_free gives them back
    size_t reserved, limit;
    bool expects_much;                // take huge pages from now on
    void (*exhausted)(void *context); // must not return
    void *context;
} Arena;

void *arena_alloc_slow(Arena *arena, size_t size);
void arena_free(Arena *arena);

// For memory from this arena that nothing points to any more.
void arena_give_back(Arena *arena, void *memory, size_t size);

// Zeroed memory, aligned to 8 bytes. Never NULL.
static inline void *arena_alloc(Arena *arena, size_t size)
{
    if (size >= (size_t)((uintptr_t)arena->end - (uintptr_t)arena->next))
        return arena_alloc_slow(arena, size);
    void *memory = arena->next;
    arena->next += (size + 7) & ~(size_t)7;
    return memory;
}

void *arena_copy(Arena *arena, const void *bytes, size_t size);
char *arena_string(Arena *arena, const char *text, size_t length);
__attribute__((format(printf, 2, 3))) char *arena_printf(Arena *arena, const char *format, ...);

#define ARENA_NEW(arena, T) ((T *)arena_alloc(arena, sizeof(T)))
#define ARENA_ARRAY(arena, T, count) ((T *)arena_alloc(arena, sizeof(T) * (size_t)(count)))
#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))

#endif
