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

typedef struct Span {
    char *start;
    size_t size;
} Span;

enum { FIRST_CHUNK = 8 << 10, SMALL_CHUNK = 256 << 10, LARGEST_STEP = 16 << 20 };
enum { PAGE = 4096, HUGE_PAGE = 2 << 20 };
enum { FIRST_BORROWED = 2 << 10, LARGEST_BORROWED = 4 << 20, SMALLEST_SPARE = 512 };

// Small allocations get this much at a time, so that they soon move on to what was given back.
enum { WINDOW = 32 << 10 };

// AddressSanitizer sees an overrun only if each allocation is a block of the heap.
#if defined(__SANITIZE_ADDRESS__)
#define HAS_SANITIZER true
#elif defined(__has_feature)
#define HAS_SANITIZER __has_feature(address_sanitizer)
#else
#define HAS_SANITIZER false
#endif

#if HAS_SANITIZER
#include <sanitizer/asan_interface.h>
#define FORBID(memory, size) ASAN_POISON_MEMORY_REGION(memory, size)
#else
#define FORBID(memory, size) ((void)0)
#endif

static _Noreturn void arena_give_up(Arena *arena)
{
    while (arena->parent)
        arena = arena->parent;
    if (arena->exhausted)
        arena->exhausted(arena->context);
    abort();
}

static size_t round_up(size_t size, size_t step)
{
    return (size + step - 1) & ~(step - 1);
}

static unsigned log2_floor(size_t size)
{
    return 63 - (unsigned)__builtin_clzll(size);
}

// A power of two, so that a chunk that was given back serves the same request again.
static size_t borrowed_chunk_size(const Arena *arena, size_t needed)
{
    size_t size = (size_t)1 << log2_floor(arena->reserved / 4 + FIRST_BORROWED);
    size = size < LARGEST_BORROWED ? size : LARGEST_BORROWED;
    return size > needed ? size : needed;
}

static size_t arena_chunk_size(const Arena *arena, size_t needed)
{
    if (HAS_SANITIZER)
        return needed;
    if (arena->parent)
        return borrowed_chunk_size(arena, needed);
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

static void *arena_chunk_new(Arena *arena, size_t size)
{
    if (arena->parent)
        return arena_alloc(arena->parent, size);
    if (HAS_SANITIZER || size <= SMALL_CHUNK)
        return calloc(1, size);
    return size % HUGE_PAGE ? map_pages(size) : map_huge_pages(size);
}

static Span add_chunk(Arena *arena, size_t size)
{
    size_t chunk_size = arena_chunk_size(arena, sizeof(ArenaChunk) + size);
    if (arena->limit && arena->reserved + chunk_size > arena->limit)
        arena_give_up(arena);
    ArenaChunk *chunk = arena_chunk_new(arena, chunk_size);
    if (!chunk)
        arena_give_up(arena);
    *chunk = (ArenaChunk){arena->chunks, chunk_size};
    arena->chunks = chunk;
    arena->reserved += chunk_size;
    return (Span){(char *)(chunk + 1), chunk_size - sizeof *chunk};
}

static size_t room(const char *start, const char *end)
{
    return (uintptr_t)end - (uintptr_t)start;
}

static Span take_fresh(Arena *arena, size_t size, size_t wanted)
{
    Span span = {arena->fresh, room(arena->fresh, arena->fresh_end)};
    if (span.size < size)
        span = add_chunk(arena, size);
    size_t taken = span.size < wanted ? span.size : wanted;
    // Go on in whichever chunk has more room left.
    if (span.start == arena->fresh || span.size - taken >= room(arena->fresh, arena->fresh_end)) {
        arena->fresh = span.start + taken;
        arena->fresh_end = span.start + span.size;
    }
    return (Span){span.start, taken};
}

void arena_give_back(Arena *arena, void *memory, size_t size)
{
    FORBID(memory, size);
    if (HAS_SANITIZER || size < SMALLEST_SPARE)
        return;
    unsigned order = log2_floor(size / SMALLEST_SPARE);
    ArenaChunk **list = &arena->spare[order < ARENA_SPARE_CLASSES ? order : ARENA_SPARE_CLASSES - 1];
    *(ArenaChunk *)memory = (ArenaChunk){*list, size & ~(size_t)7};
    *list = memory;
}

// The smallest piece that is sure to fit, or none. Of those, the latest is the likeliest to be in the cache.
static Span take_spare(Arena *arena, size_t size, size_t wanted)
{
    unsigned order = size <= SMALLEST_SPARE ? 0 : log2_floor((size - 1) / SMALLEST_SPARE) + 1;
    while (order < ARENA_SPARE_CLASSES && !arena->spare[order])
        order++;
    if (order >= ARENA_SPARE_CLASSES)
        return (Span){0};
    ArenaChunk *piece = arena->spare[order];
    arena->spare[order] = piece->previous;
    Span span = {(char *)piece, piece->size};
    if (span.size >= wanted + SMALLEST_SPARE) {
        arena_give_back(arena, span.start + wanted, span.size - wanted);
        span.size = wanted;
    }
    memset(span.start, 0, span.size);
    return span;
}

void *arena_alloc_slow(Arena *arena, size_t size)
{
    if (size > SIZE_MAX / 4)
        arena_give_up(arena);
    if (HAS_SANITIZER)
        return add_chunk(arena, size).start;
    size = size ? round_up(size, 8) : 8;
    size_t wanted = size > WINDOW / 4 ? size : WINDOW;
    Span span = take_spare(arena, size, wanted);
    if (!span.start)
        span = take_fresh(arena, size, wanted);
    if (span.size - size > room(arena->next, arena->end)) {
        arena_give_back(arena, arena->next, room(arena->next, arena->end));
        arena->next = span.start + size;
        arena->end = span.start + span.size;
    }
    return span.start;
}

void arena_free(Arena *arena)
{
    ArenaChunk *chunk = arena->chunks;
    arena->next = arena->end = arena->fresh = arena->fresh_end = NULL;
    memset((void *)arena->spare, 0, sizeof arena->spare);
    arena->chunks = NULL;
    arena->reserved = 0;
    while (chunk) {
        ArenaChunk *previous = chunk->previous;
        if (arena->parent)
            arena_give_back(arena->parent, chunk, chunk->size);
        else if (HAS_SANITIZER || chunk->size <= SMALL_CHUNK)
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
