// The containers and conversions of core/base.

#include "core/base/compile.h"
#include "core/base/half.h"
#include "tests/unit/support/test.h"

#include <math.h>
#include <string.h>

TEST(arena_memory_is_zeroed_and_apart)
{
    Arena arena = {0};
    uint64_t seed = 1;
    for (int i = 0; i < 2000; i++) {
        size_t size = test_random(&seed) % (i % 100 ? 300 : 3000000) + 1;
        char *memory = arena_alloc(&arena, size);
        assert_int_equal((uintptr_t)memory % 8, 0);
        assert_true(!memory[0] && !memcmp(memory, memory + 1, size - 1));
        memset(memory, 0xff, size);
    }
    arena_free(&arena);
}

typedef struct Block {
    unsigned char *bytes;
    size_t size;
} Block;

static bool is_all(Block block, unsigned char byte)
{
    return block.bytes[0] == byte && !memcmp(block.bytes, block.bytes + 1, block.size - 1);
}

TEST(memory_given_back_returns_zeroed_and_spares_the_rest)
{
    enum { BLOCKS = 200 };
    Arena parent = {0}, child = {.parent = &parent};
    Block blocks[BLOCKS] = {0}; // the odd ones are the child's
    uint64_t seed = 4;
    for (int step = 1; step <= 20000; step++) {
        size_t i = test_random(&seed) % BLOCKS;
        Arena *arena = i % 2 ? &child : &parent;
        if (blocks[i].size) {
            assert_true(is_all(blocks[i], (unsigned char)(i + 1)));
            arena_give_back(arena, blocks[i].bytes, blocks[i].size);
        }
        size_t size = test_random(&seed) % ((size_t)1 << test_random(&seed) % 18) + 1;
        blocks[i] = (Block){arena_alloc(arena, size), size};
        assert_int_equal((uintptr_t)blocks[i].bytes % 8, 0);
        assert_true(is_all(blocks[i], 0));
        memset(blocks[i].bytes, (int)i + 1, size);
        if (step % 1000 == 0) {
            arena_free(&child);
            for (i = 1; i < BLOCKS; i += 2)
                blocks[i].size = 0;
        }
    }
    arena_free(&parent);
}

// The sanitizer's arenas forbid what was given back, instead of reusing it.
#ifndef __SANITIZE_ADDRESS__
TEST(a_freed_child_leaves_its_memory_to_the_next)
{
    Arena parent = {0};
    size_t first = 0;
    for (int round = 0; round < 50; round++) {
        Arena child = {.parent = &parent};
        for (int i = 0; i < 20000; i++)
            arena_alloc(&child, 72);
        arena_free(&child);
        first = round ? first : parent.reserved;
    }
    assert_int_equal(parent.reserved, first);
    arena_free(&parent);
}
#endif

TEST(map_agrees_with_an_array)
{
    enum { KEYS = 3000 };
    Arena arena = {0};
    Map map = {0};
    uint64_t expected[KEYS] = {0}, seed = 2;
    for (int i = 0; i < 20000; i++) {
        uint64_t key = test_random(&seed) % KEYS;
        expected[key] = test_random(&seed) % 4;
        map_put(&arena, &map, key << 40, expected[key]);
        key = test_random(&seed) % KEYS;
        assert_int_equal(map_get(&map, key << 40), expected[key]);
    }
    arena_free(&arena);
}

TEST(equal_strings_intern_alike)
{
    NameTable names = {0};
    BytesMap map = {0};
    uint64_t seed = 3;
    for (int i = 0; i < 50000; i++) {
        char text[20];
        size_t length = test_random(&seed) % sizeof text;
        for (size_t j = 0; j < length; j++)
            text[j] = (char)(test_random(&seed) % 2);
        const Name *name = name_intern(&names, text, length);
        assert_true(name->length == length && !memcmp(name->text, text, length));
        MapValue *first = bytes_map_insert(&names.arena, &map, text, length);
        if (!first->number)
            first->number = MAP_KEY(name);
        assert_int_equal(first->number, MAP_KEY(name));
    }
    assert_int_equal(names.count, map.count);
    arena_free(&names.arena);
}

TEST(halves_round_to_nearest_even)
{
    for (uint16_t bits = 0; bits < 0x7c00; bits++) {
        double value = half_to_double(bits), above = bits == 0x7bff ? 65536 : half_to_double(bits + 1);
        double middle = (value + above) / 2;
        assert_int_equal(half_from_double(value), bits);
        assert_int_equal(half_from_double(-value), bits | 0x8000);
        assert_int_equal(half_from_double(nextafter(middle, 0)), bits);
        assert_int_equal(half_from_double(middle), bits + (bits & 1));
        assert_int_equal(half_from_double(nextafter(middle, INFINITY)), bits + 1);
    }
    assert_true(half_to_double(0x3c00) == 1 && isnan(half_to_double(half_from_double(NAN))));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(arena_memory_is_zeroed_and_apart),
        cmocka_unit_test(memory_given_back_returns_zeroed_and_spares_the_rest),
#ifndef __SANITIZE_ADDRESS__
        cmocka_unit_test(a_freed_child_leaves_its_memory_to_the_next),
#endif
        cmocka_unit_test(map_agrees_with_an_array),
        cmocka_unit_test(equal_strings_intern_alike),
        cmocka_unit_test(halves_round_to_nearest_even),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
