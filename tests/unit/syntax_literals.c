// The values of literals.

#include "core/syntax/literal.h"
#include "tests/unit/support/test.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

static const char *decode(const char *spelling, NumberLiteral *number)
{
    NameTable names = {0};
    const char *problem = literal_number(&names.arena, name_of(&names, spelling), number);
    arena_free(&names.arena);
    return problem;
}

TEST(integers)
{
    static const struct {
        const char *spelling;
        uint64_t value;
    } cases[] = {{"0", 0},       {"017", 15},     {"0b101", 5},
                 {"0xFFu", 255}, {"1_000", 1000}, {"18446744073709551615ULL", UINT64_MAX}};
    NumberLiteral number;
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        assert_null(decode(cases[i].spelling, &number));
        assert_true(!number.is_float && number.integer == cases[i].value);
    }
}

TEST(malformed_numbers)
{
    static const char *const cases[] = {
        "08", "0b2", "0x", "1e", "1e+", "0x1.8", "1.0u", "12ab", "18446744073709551616"};
    NumberLiteral number;
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        assert_non_null(decode(cases[i], &number));
}

TEST(floats_match_strtod)
{
    NumberLiteral number;
    uint64_t seed = 4;
    for (int i = 0; i < 20000; i++) {
        char spelling[80];
        unsigned long long whole = test_random(&seed) >> (test_random(&seed) % 64),
                           fraction = test_random(&seed) >> (test_random(&seed) % 64);
        snprintf(spelling, sizeof spelling, i % 4 ? "%llu.%llue%d" : "0x%llx.%llxp%d", whole, fraction,
                 (int)(test_random(&seed) % 60) - 30);
        assert_null(decode(spelling, &number));
        assert_true(number.is_float && number.real == strtod(spelling, NULL));
    }
    assert_true(!decode("8388608.5000000000000000001f", &number) && number.real == 8388609);
    assert_true(!decode("1.#INF", &number) && isinf(number.real));
    assert_true(!decode(".5hf", &number) && number.real == 0.5 && number.width == 'h');
}

TEST(strings_and_characters)
{
    NameTable names = {0};
    Text value = {.arena = &names.arena};
    assert_null(literal_string(name_of(&names, "\"\\110\\x{41}\\t\\\"\\u00e9\""), &value));
    assert_null(literal_string(name_of(&names, "R\"x(\\n)\")x\""), &value));
    assert_string_equal(text_string(&value), "HA\t\"\xc3\xa9\\n)\"");
    assert_non_null(literal_string(name_of(&names, "\"\\x100\""), &value));
    uint32_t character;
    assert_true(!literal_character(name_of(&names, "'\xf0\x9f\x98\x8a'"), &character) &&
                character == 0x1f60a);
    assert_non_null(literal_character(name_of(&names, "'ab'"), &character));
    arena_free(&names.arena);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(integers),
        cmocka_unit_test(malformed_numbers),
        cmocka_unit_test(floats_match_strtod),
        cmocka_unit_test(strings_and_characters),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
