// A session's memory of lexed files and clean bodies never shows in a result.

#include "api/file.h"
#include "core/base/text.h"
#include "core/driver/driver.h"
#include "tests/unit/support/test.h"

#include <glob.h>
#include <stdlib.h>
#include <string.h>

typedef struct Job {
    Arena *arena;
    const char *path, *text;
    KilnTarget target;
} Job;

static bool read_file(void *context, const char *path, KilnBytes *contents)
{
    const Job *job = context;
    if (strcmp(path, job->path) != 0)
        return file_read(job->arena, path, contents);
    *contents = (KilnBytes){job->text, strlen(job->text)};
    return true;
}

static const char *describe(KilnSession *session, Job job)
{
    KilnSetting options[] = {{"validate", "false"}};
    KilnRequest request = {&job.path, 1, .target = job.target, .options = options, .option_count = 1};
    KilnScan *scan = kiln_scan(session, &request, &(KilnFiles){read_file, &job});
    const KilnResult *result = kiln_finish(scan);
    Text text = {.arena = job.arena};
    text_printf(&text, "%s: %d %zu %llx\n", job.path, result->status, result->output.size,
                (unsigned long long)hash_bytes(result->output.data, result->output.size));
    for (const KilnDiagnostic *each = result->diagnostics;
         each < result->diagnostics + result->diagnostic_count; each++)
        text_printf(&text, "%u:%u:%u %s %s\n", each->line, each->column, each->width, each->code,
                    each->message);
    kiln_scan_free(scan);
    return text_string(&text);
}

static const char *assert_as_cold(KilnSession *warm, Job job)
{
    KilnSession *cold = kiln_session_new(0);
    const char *expected = describe(cold, job);
    kiln_session_free(cold);
    assert_string_equal(describe(warm, job), expected);
    return expected;
}

// Each body is clean under the first text, and under the second gives a diagnostic without having changed.
TEST(a_body_is_checked_again_when_what_it_depends_on_changes)
{
    static const char *const cases[][4] = {
        {"a.hlsl", "struct S { int a; };", "struct S { int b; };", "S g(); int f() { return g().a; }"},
        {"a.hlsl", "int h(); static int v;", "int h(); static const int v = 1;", "void f() { v = h(); }"},
        {"a.hlsl", "cbuffer C { float2 v; }", "cbuffer C { float3 v; }", "float2 f() { return v; }"},
        {"a.hlsl", "enum E { A };", "enum E { B };", "int f() { return A; }"},
        {"a.hlsl", "namespace n { int v; }", "namespace n { int w; }",
         "using namespace n; int f() { return v; }"},
        {"a.hlsl", "void g(); void g(int);", "void g(int);", "void f() { g(); }"},
        {"a.hlsl", "int v; int f() { return v; }", "int f() { return v; } int v;", ""},
        {"a.hlsl", "template <typename T> T g(T x) { return x; }",
         "template <typename T> T g(T x, T y) { return x; }", "int f() { return g(1); }"},
        {"a.slang", "extension int { int m() { return 1; } }", "", "int f(int x) { return x.m(); }"},
        {"a.slang", "S operator+(S a, S b) { return a; }", "", "struct S {} S f(S s) { return s + s; }"},
        {"a.slang", "struct A { B b() { B r; return r; } int x; }", "struct A { B b() { B r; return r; } }",
         "struct B { A a() { A r; return r; } } int f(B b) { return b.a().x; }"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        Arena arena = {0};
        KilnSession *session = kiln_session_new(0);
        Job job = {&arena, cases[i][0], NULL, KILN_TARGET_NONE};
        for (int round = 0; round < 4; round++) {
            job.text = arena_printf(&arena, "%s\n%s", cases[i][1 + round / 3], cases[i][3]);
            bool is_clean = !strchr(assert_as_cold(session, job), '\n')[1];
            assert_int_equal(is_clean, round < 3);
        }
        assert_true(session->kept.clean_bodies.count > 0);
        kiln_session_free(session);
        arena_free(&arena);
    }
}

TEST(a_warning_that_two_bodies_cause_stays_when_the_first_goes)
{
    Arena arena = {0};
    KilnSession *session = kiln_session_new(0);
    for (int round = 0; round < 4; round++) {
        const char *text = arena_printf(&arena, "void g(float2 v = float3(1, 2, 3)) {}\n%s void f() { g(); }",
                                        round < 3 ? "void e() { g(); }" : "");
        assert_non_null(
            strstr(assert_as_cold(session, (Job){&arena, "a.hlsl", text, KILN_TARGET_NONE}), " W0"));
    }
    kiln_session_free(session);
    arena_free(&arena);
}

static const char *without_a_line(Arena *arena, const char *text, uint64_t seed)
{
    const char *start = text + hash_mix(seed) % strlen(text);
    while (start > text && start[-1] != '\n')
        start--;
    return arena_printf(arena, "%.*s%s", (int)(start - text), text, start + strcspn(start, "\n"));
}

TEST(the_shader_tests_and_their_mutants_compile_alike_warm_and_cold)
{
    glob_t found;
    assert_int_equal(glob("tests/shaders/*/*.[hs]l[as][ln]*", 0, NULL, &found), 0);
    size_t mutants = getenv("MUTANTS") ? strtoul(getenv("MUTANTS"), NULL, 10) : 2;
    KilnSession *session = kiln_session_new(0);
    for (size_t i = 0; i < found.gl_pathc; i++) {
        Arena arena = {0};
        KilnBytes bytes;
        assert_true(file_read(&arena, found.gl_pathv[i], &bytes));
        Job job = {&arena, found.gl_pathv[i], arena_string(&arena, bytes.data, bytes.size),
                   KILN_TARGET_PREPROCESSED};
        describe(session, job);
        assert_as_cold(session, job);
        job.target = i % 2 ? KILN_TARGET_SPIRV : KILN_TARGET_NONE;
        describe(session, job);
        assert_as_cold(session, job);
        for (size_t j = 0; j < mutants && *job.text; j++)
            assert_as_cold(session, (Job){&arena, job.path,
                                          without_a_line(&arena, job.text, i * 1000 + j + 1), job.target});
        arena_free(&arena);
    }
    assert_true(session->kept.lexed_files.count > 0);
    kiln_session_free(session);
    globfree(&found);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_body_is_checked_again_when_what_it_depends_on_changes),
        cmocka_unit_test(a_warning_that_two_bodies_cause_stays_when_the_first_goes),
        cmocka_unit_test(the_shader_tests_and_their_mutants_compile_alike_warm_and_cold),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
