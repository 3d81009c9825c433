// Arena chunks. Small ones come from the heap, where a long-lived program finds them again without a page
// fault. Large ones are mapped from the system, which zeroes a page only when it is touched.

#define _DEFAULT_SOURCE // MAP_ANONYMOUS, madvise

#include "core/base/arena.h"

#include "core/base/text.h"

#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

struct ArenaChunk {
    ArenaChunk *previous;
    size_t size;
};

enum { FIRST_CHUNK = 8 << 10, SMALL_CHUNK = 256 << 10, LARGEST_STEP = 16 << 20 };
enum { PAGE = 4096, HUGE_PAGE = 2 << 20 };

// AddressSanitizer sees an overrun only if each allocation is a block of the heap.
#if defined(__SANITIZE_ADDRESS__)
#define HAS_SANITIZER true
#elif defined(__has_feature)
#define HAS_SANITIZER __has_feature(address_sanitizer)
#else
#define HAS_SANITIZER false
#endif

static _Noreturn void arena_give_up(Arena *arena)
{
    if (arena->exhausted)
        arena->exhausted(arena->context);
    abort();
}

static size_t round_up(size_t size, size_t step)
{
    return (size + step - 1) & ~(step - 1);
}

static size_t arena_chunk_size(const Arena *arena, size_t needed)
{
    if (HAS_SANITIZER)
        return needed;
    if (!arena->expects_much && !arena->chunks && needed <= FIRST_CHUNK)
        return FIRST_CHUNK;
    if (!arena->expects_much && arena->reserved < 3 * SMALL_CHUNK && needed <= SMALL_CHUNK)
        return SMALL_CHUNK;
    size_t step = arena->reserved < LARGEST_STEP ? arena->reserved : LARGEST_STEP;
    size_t size = round_up(step > needed ? step : needed, HUGE_PAGE);
    return arena->limit && arena->reserved + size > arena->limit ? round_up(needed + FIRST_CHUNK, PAGE)
                                                                 : size;
}

static char *map_pages(size_t size)
{
    void *memory = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    return memory == MAP_FAILED ? NULL : memory;
}

// One fault of a huge page costs about as much as forty of the 512 small ones that it replaces.
static char *map_huge_pages(size_t size)
{
    char *memory = map_pages(size);
    if ((uintptr_t)memory % HUGE_PAGE) {
        munmap(memory, size);
        char *wider = map_pages(size + HUGE_PAGE);
        if (!wider)
            return NULL;
        size_t lead = round_up((uintptr_t)wider, HUGE_PAGE) - (uintptr_t)wider;
        memory = wider + lead;
        if (lead)
            munmap(wider, lead);
        munmap(memory + size, HUGE_PAGE - lead);
    }
    if (memory)
        madvise(memory, size, MADV_HUGEPAGE);
    return memory;
}

static void *arena_chunk_new(size_t size)
{
    if (HAS_SANITIZER || size <= SMALL_CHUNK)
        return calloc(1, size);
    return size % HUGE_PAGE ? map_pages(size) : map_huge_pages(size);
}

void *arena_alloc_slow(Arena *arena, size_t size)
{
    if (size > SIZE_MAX / 4)
        arena_give_up(arena);
    if (!HAS_SANITIZER)
        size = (size + 7) & ~(size_t)7;
    size_t chunk_size = arena_chunk_size(arena, sizeof(ArenaChunk) + size);
    if (arena->limit && arena->reserved + chunk_size > arena->limit)
        arena_give_up(arena);
    ArenaChunk *chunk = arena_chunk_new(chunk_size);
    if (!chunk)
        arena_give_up(arena);
    *chunk = (ArenaChunk){arena->chunks, chunk_size};
    arena->chunks = chunk;
    arena->reserved += chunk_size;

    // Go on in whichever chunk has more room left.
    char *memory = (char *)(chunk + 1);
    if (chunk_size - sizeof(ArenaChunk) - size >= (uintptr_t)arena->end - (uintptr_t)arena->next) {
        arena->next = memory + size;
        arena->end = (char *)chunk + chunk_size;
    }
    return memory;
}

void arena_free(Arena *arena)
{
    ArenaChunk *chunk = arena->chunks;
    arena->next = arena->end = NULL;
    arena->chunks = NULL;
    arena->reserved = 0;
    while (chunk) {
        ArenaChunk *previous = chunk->previous;
        if (HAS_SANITIZER || chunk->size <= SMALL_CHUNK)
            free(chunk);
        else
            munmap(chunk, chunk->size);
        chunk = previous;
    }
}

void *arena_copy(Arena *arena, const void *bytes, size_t size)
{
    void *copy = arena_alloc(arena, size);
    return size ? memcpy(copy, bytes, size) : copy;
}

char *arena_string(Arena *arena, const char *text, size_t length)
{
    char *copy = arena_alloc(arena, length + 1);
    return length ? memcpy(copy, text, length) : copy;
}

char *arena_printf(Arena *arena, const char *format, ...)
{
    Text text = {.arena = arena};
    va_list arguments;
    va_start(arguments, format);
    text_vprintf(&text, format, arguments);
    va_end(arguments);
    return text.bytes;
}
