// What core/kiln.h promises of scans, keys and sessions.

#include "core/base/text.h"
#include "tests/unit/support/compile.h"
#include "tests/unit/support/test.h"

#include <string.h>

static bool share_key(const char *first, const char *second)
{
    uint8_t keys[2][32];
    for (int i = 0; i < 2; i++) {
        TestCompile test = {.files = {{"a.slang", "import b;", 0}, {"b.slang", i ? second : first, 0}}};
        test_scan(&test);
        assert_true(kiln_scan_token_key(test.scan, keys[i]));
        test_release(&test);
    }
    return !memcmp(keys[0], keys[1], sizeof keys[0]);
}

TEST(the_key_follows_meaning_and_not_spelling)
{
    assert_true(share_key("int x = 1;", "// note\n#define ONE 1\nint x\n= ONE;"));
    assert_false(share_key("int x = 1;", "int x = 2;"));
    assert_false(share_key("int ab;", "int a b;"));
    assert_false(share_key("float2x2 m;", "#pragma pack_matrix(row_major)\nfloat2x2 m;"));
    assert_false(share_key("int x;", "#language slang 2025\nint x;"));
    assert_false(share_key("int x;", "#pragma warning(error : 30081)\nint x;"));
}

TEST(a_scan_lists_what_it_read_and_missed)
{
    const char *directory = "lib";
    TestCompile test = {.files = {{"src/a.slang", "import b;", 0},
                                  {"lib/b.slang", "#include \"c.h\"", 0},
                                  {"lib/c.h", " ", 0}},
                        .request = {.include_dirs = &directory, .include_dir_count = 1}};
    const KilnScanResult *scan = test_scan(&test);
    assert_true(scan->ok && scan->file_count == 3 && scan->missing_count == 1);
    for (size_t i = 0; i < scan->file_count; i++)
        assert_string_equal(scan->files[i], test.files[i].path);
    assert_string_equal(scan->missing[0], "src/b.slang");
    test_release(&test);
}

TEST(a_diagnostic_moves_to_another_scans_position)
{
    TestCompile first = {.files = {{"a.hlsl", "int x = ;", 0}}},
                second = {.files = {{"a.hlsl", "\n\n  int x =  ;", 0}}};
    KilnDiagnostic diagnostic = test_compile(&first)->diagnostics[0];
    assert_true(diagnostic.line == 1 && diagnostic.column == 9);
    test_scan(&second);
    kiln_scan_place(second.scan, &diagnostic);
    assert_true(diagnostic.line == 3 && diagnostic.column == 12);
    assert_string_equal(diagnostic.source_line, "  int x =  ;");
    test_release(&first);
    test_release(&second);
}

TEST(a_wrong_option_is_the_requests_fault)
{
    TestCompile test = {.files = {{"a.hlsl", " ", 0}},
                        .request = {.options = &(KilnSetting){"absent", "1"}, .option_count = 1}};
    assert_int_equal(test_compile(&test)->status, KILN_BAD_REQUEST);
    test_release(&test);
}

TEST(a_session_outlives_a_compile_that_exhausts_its_memory)
{
    Arena arena = {0};
    Text large = {.arena = &arena};
    for (int i = 0; i < 200000; i++)
        text_printf(&large, "static int v%d;\n", i);
    KilnSession *session = kiln_session_new(8 << 20);
    TestCompile first = {.files = {{"a.hlsl", text_string(&large), 0}}, .session = session};
    const KilnResult *result = test_compile(&first);
    assert_true(result->status == KILN_OUT_OF_MEMORY && result->diagnostic_count == 1 &&
                !result->output.size);
    test_release(&first);
    TestCompile second = {.files = {{"a.hlsl", "#if 0\n#error\n#endif", 0}}, .session = session};
    assert_true(test_scan(&second)->ok);
    test_release(&second);
    kiln_session_free(session);
    arena_free(&arena);
}

TEST(deep_nesting_is_refused)
{
    static const char *const openings[] = {"(",    "-",     "{",       "a[",
                                           "1 ? ", "(int)", "vector<", "spirv_asm { OpNop $"};
    Arena arena = {0};
    for (size_t i = 0; i < COUNT_OF(openings); i++) {
        Text source = {.arena = &arena};
        text_add(&source, "void main() { int a = ");
        for (int depth = 0; depth < 5000; depth++)
            text_printf(&source, "%s ", openings[i]);
        for (int depth = 0; depth < 5000 && strchr(openings[i], '{'); depth++)
            text_add(&source, "}");
        text_add(&source, "; }");
        TestCompile test = {.files = {{"a.slang", text_string(&source), 0}}};
        const KilnResult *result = test_compile(&test);
        assert_int_equal(result->status, KILN_FAILED);
        assert_non_null(strstr(result->diagnostics[0].message, "limit of 1000"));
        test_release(&test);
    }
    arena_free(&arena);
}

TEST(what_a_few_lines_multiply_is_refused)
{
    static const char *const cases[][2] = {
        {"struct P<T> { T a, b; } typealias Q<T> = P<P<P<P<P<T>>>>>; void f() { Q<Q<Q<Q<Q<int>>>>> v = {}; }",
         "1000000 fields"},
        {"void f() { $for (i in Range(200)) $for (j in Range(200)) ; }", "in one function"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        TestCompile test = {.files = {{"a.slang", cases[i][0], 0}}, .request.target = KILN_TARGET_NONE};
        const KilnResult *result = test_compile(&test);
        assert_int_equal(result->status, KILN_FAILED);
        assert_non_null(strstr(result->diagnostics[0].message, cases[i][1]));
        test_release(&test);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_key_follows_meaning_and_not_spelling),
        cmocka_unit_test(a_scan_lists_what_it_read_and_missed),
        cmocka_unit_test(a_diagnostic_moves_to_another_scans_position),
        cmocka_unit_test(a_wrong_option_is_the_requests_fault),
        cmocka_unit_test(a_session_outlives_a_compile_that_exhausts_its_memory),
        cmocka_unit_test(deep_nesting_is_refused),
        cmocka_unit_test(what_a_few_lines_multiply_is_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
