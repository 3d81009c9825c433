// cmocka, with the headers that it needs first, and seeded random numbers.

#ifndef KILN_TESTS_SUPPORT_TEST_H
#define KILN_TESTS_SUPPORT_TEST_H

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#define TEST(name) static void name(__attribute__((unused)) void **state)

static inline uint64_t test_random(uint64_t *seed)
{
    *seed = *seed * 6364136223846793005U + 1442695040888963407U;
    uint64_t bits = (*seed ^ *seed >> 32) * 0xd6e8feb86659fd93U;
    return bits ^ bits >> 32;
}

#endif
