// The preprocessor, seen through preprocess-only output.

#include "core/base/text.h"
#include "tests/unit/support/compile.h"
#include "tests/unit/support/test.h"

#include <string.h>

static const KilnSetting no_markers = {"line_markers", "false"};

static const KilnResult *preprocess(TestCompile *test)
{
    test->request.target = KILN_TARGET_PREPROCESSED;
    test->request.options = &no_markers;
    test->request.option_count = 1;
    return test_compile(test);
}

// Compares with white space removed, outside strings.
static void assert_gives(TestCompile test, const char *expected)
{
    const KilnResult *result = preprocess(&test);
    assert_int_equal(result->status, KILN_OK);
    char found[256] = {0};
    const char *output = result->output.data;
    bool in_string = false;
    for (size_t i = 0, length = 0; i < result->output.size && length + 1 < sizeof found; i++) {
        in_string ^= output[i] == '"' && (!i || output[i - 1] != '\\');
        if (in_string || (output[i] != ' ' && output[i] != '\n'))
            found[length++] = output[i];
    }
    assert_string_equal(found, expected);
    test_release(&test);
}

static void assert_expands(const char *source, const char *expected)
{
    assert_gives((TestCompile){.files = {{"a.hlsl", source, 0}}}, expected);
}

static void assert_refused(const char *source, const char *cause)
{
    TestCompile test = {.files = {{"a.hlsl", source, 0}}, .memory_limit = 1 << 30};
    const KilnResult *result = preprocess(&test);
    assert_int_equal(result->status, KILN_FAILED);
    assert_non_null(strstr(result->diagnostics[0].message, cause));
    test_release(&test);
}

TEST(rescanning_follows_c)
{
    assert_expands("#define A B\n#define B A\nA B", "AB");
    assert_expands("#define F(x) x * G\n#define G(x) F(x)\nF(2)(9)", "2*9*G");
    assert_expands("#define F(x) [x]\n#define OPEN F(\nOPEN 1) F F\n(2)", "[1]F[2]");
    assert_expands("#define SELF SELF + 1\n#define SAME(x) x\nSAME(SAME(SELF))", "SELF+1");
    assert_expands("#define F() 1\n#define G(x) <x>\nF() G() G((a, b))", "1<><(a,b)>");
    assert_expands("#define F(a, b) a b\nF(1,\n#ifdef X\n2\n#else\n3\n#endif\n)", "13");
}

TEST(pasting_and_quoting)
{
    const char *paste =
        "#define N 1\n#define P(a, b) a ## b\n#define Q(a, b) P(a, b)\n#define x1 found\n"
        "#define T(a, b, c) [a ## b ## c]\nP(x, N) Q(x, N) P(+, =) T(,,) T(x,,1) T(,4,) T(a b,c,d e)";
    assert_expands(paste, "xNfound+=[][found][4][abcde]");
    assert_expands("#define S(x) #x\nS( a  +\n\"b\\n\" ) S()", "\"a + \\\"b\\\\n\\\"\"\"\"");
}

TEST(variadic_macros)
{
    assert_expands("#define F(a, ...) a(__VA_ARGS__)\nF(f) F(g, 1, (2, 3))", "f()g(1,(2,3))");
    assert_expands("#define F(a, rest...) f(a, ## rest)\nF(1) F(1, 2)", "f(1)f(1,2)");
}

TEST(conditions)
{
    static const char *const truths[] = {
        "1 + 2 * 3 == 7", "-1 < 0",    "!(-1 < 0u)",      "-7 / 2 == -3 && -7 % 2 == -1", "1 || 1 / 0",
        "0 ? 1 / 0 : 5",  "'a' == 97", "(-8 >> 1) == -4", "defined A && !defined(B)",     "HAS_A",
        "!UNKNOWN",       "true",
    };
    Arena arena = {0};
    for (size_t i = 0; i < COUNT_OF(truths); i++)
        assert_expands(arena_printf(&arena,
                                    "#define A\n#define HAS_A defined(A)\n#if %s\nyes\n#else\nno\n#endif",
                                    truths[i]),
                       "yes");
    arena_free(&arena);
    assert_expands(
        "#if 0\ndon't\n/*\n#endif\n*/\n#if 1\n#else\n#endif\n\"/*\"\n#elif 1\na\n#elif 1 / 0\nb\n#endif",
        "a");
}

TEST(built_in_macros)
{
    assert_expands("#define L __LINE__\n\nL\n#line 40 \"b.h\"\nL __FILE__\n#line default\nL", "340\"b.h\"7");
    assert_expands("#define TWICE(x) x x\n__COUNTER__ TWICE(__COUNTER__) __COUNTER__", "0112");
    assert_expands("#define A 1\n#pragma push_macro(\"A\")\n#undef A\nA\n#pragma pop_macro(\"A\")\nA", "A1");
    assert_gives((TestCompile){.files = {{"a.slang", "__SLANG__ __HLSL__ __HLSL_VERSION", 0}}}, "102018");
}

TEST(a_define_stays_one_macro)
{
    KilnSetting defines[] = {{"A", "1\n#error injected"}, {"F(x)", "x + x\\"}, {"B", "2"}};
    assert_gives(
        (TestCompile){.files = {{"a.hlsl", "B", 0}}, .request = {.defines = defines, .define_count = 3}},
        "2");
}

TEST(files_as_people_save_them)
{
    static const char little[] = "\xff\xfe"
                                 "a\0\r\0\n\0\xe9\0",
                      big[] = "\xfe\xff\0a\xd8\x3d\xde\x0a";
    assert_gives((TestCompile){.files = {{"a.hlsl", little, sizeof little - 1}}}, "a\xc3\xa9");
    assert_gives((TestCompile){.files = {{"a.hlsl", big, sizeof big - 1}}}, "a\xf0\x9f\x98\x8a");
    assert_expands("\xef\xbb\xbf#define A 1 \\\r\n + 2\r\nA // caf\xe9\r\n__LINE__\r__LINE__", "1+245");
    assert_expands("#def\\\nine AB 1\nA\\\nB +\\\n= // \\\nhidden\n\"x\\\ny\"", "1+=\"xy\"");
    assert_refused("float\xc2\xa0x;", "non-ASCII");
    assert_refused("/* open", "no closing");
}

TEST(one_file_by_two_paths_is_included_once)
{
    const char *header = "#pragma once\nonce";
    assert_gives(
        (TestCompile){
            .files = {{"a.hlsl", "#include \"h.h\"\n#include \"/top/h.h\"\n#include \"x/../h.h\"", 0},
                      {"h.h", header, 0},
                      {"/top/h.h", header, 0}}},
        "once");
}

TEST(only_a_whole_guard_skips_a_file)
{
    const char *twice = "#include \"h.h\"\n#include \"h.h\"";
    assert_gives(
        (TestCompile){.files = {{"a.hlsl", twice, 0}, {"h.h", "#ifndef H\n#define H\na\n#endif\nb", 0}}},
        "abb");
    assert_gives((TestCompile){.files = {{"a.hlsl", twice, 0},
                                         {"h.h", "#ifndef H\n#define H\na\n#else\nb\n#endif", 0}}},
                 "ab");
}

static const char *doubling_macros(Arena *arena, const char *leaf)
{
    Text source = {.arena = arena};
    text_printf(&source, "#define M0 %s\n", leaf);
    for (int i = 1; i <= 40; i++)
        text_printf(&source, "#define M%d M%d M%d\n", i, i - 1, i - 1);
    text_add(&source, "M40");
    return text_string(&source);
}

TEST(limits_are_named)
{
    Arena arena = {0};
    assert_refused("#include \"a.hlsl\"", "limit of 200");
    assert_refused(doubling_macros(&arena, "/* nothing */"), "20 million tokens");
    assert_refused(doubling_macros(&arena, "a b c d e f g h i j k l m n o p"), "20 million tokens");
    Text nested = {.arena = &arena};
    text_add(&nested, "#define F(x) x\n");
    for (int i = 0; i < 2400; i++)
        text_add(&nested, i < 1200 ? "F(" : ")");
    assert_refused(text_string(&nested), "limit of 1000");
    arena_free(&arena);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(rescanning_follows_c),
        cmocka_unit_test(pasting_and_quoting),
        cmocka_unit_test(variadic_macros),
        cmocka_unit_test(conditions),
        cmocka_unit_test(built_in_macros),
        cmocka_unit_test(a_define_stays_one_macro),
        cmocka_unit_test(files_as_people_save_them),
        cmocka_unit_test(one_file_by_two_paths_is_included_once),
        cmocka_unit_test(only_a_whole_guard_skips_a_file),
        cmocka_unit_test(limits_are_named),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
