// Growable arrays in an arena. A zeroed one is empty.

#ifndef KILN_BASE_VEC_H
#define KILN_BASE_VEC_H

#include "core/base/arena.h"

#define VEC(T)                                                                                               \
    struct {                                                                                                 \
        T *items;                                                                                            \
        uint32_t count, capacity;                                                                            \
    }

// Returns storage for at least `needed` items that holds the first `count`. The old storage stays readable.
void *vec_grow(Arena *arena, void *items, uint32_t count, uint32_t *capacity, size_t needed,
               size_t item_size);

#define VEC_RESERVE(arena, vec, needed)                                                                      \
    ((size_t)(needed) > (vec)->capacity                                                                      \
         ? (void)((vec)->items = vec_grow(arena, (void *)(vec)->items, (vec)->count, &(vec)->capacity,       \
                                          needed, sizeof(__typeof__(*(vec)->items))))                        \
         : (void)0)

// The item is evaluated first, so computing it may push to the same vector.
#define VEC_PUSH(arena, vec, ...)                                                                            \
    do {                                                                                                     \
        __typeof__(*(vec)->items) pushed_ = (__VA_ARGS__);                                                   \
        VEC_RESERVE(arena, vec, (size_t)(vec)->count + 1);                                                   \
        (vec)->items[(vec)->count++] = pushed_;                                                              \
    } while (0)

#define VEC_LAST(vec) ((vec)->items[(vec)->count - 1])

// Runs with `each` pointing at every item in turn. The vector must not grow meanwhile.
#define VEC_EACH(each, vec)                                                                                  \
    for (__typeof__(&*(vec)->items) each = (vec)->items; each && each < (vec)->items + (vec)->count; each++)

typedef VEC(uint32_t) WordVec;

#endif
