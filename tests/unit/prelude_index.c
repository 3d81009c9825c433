// Everything that the prelude files under a key parses, and every intrinsic has what it calls.

#include "core/base/dialect.h"
#include "core/options/options.h"
#include "core/prelude/prelude.h"
#include "core/syntax/parser.h"
#include "core/syntax/token.h"

#include <stdarg.h>
#include <string.h>

#include <cmocka.h>

static void parse_bodies(Compile *compile, const Decl *decl)
{
    if (decl->body.end)
        parse_body(compile, compile->trees, decl->body, NULL);
    if (decl->value && decl->value->kind == NODE_DEFERRED)
        parse_deferred(compile, decl->value->range, NULL);
    VEC_EACH (member, &decl->members)
        parse_bodies(compile, *member);
}

static uint32_t count_errors(NameTable *names, const char *key, bool is_slang)
{
    PreludeSource source = prelude_source(key, strlen(key), is_slang);
    if (!source.text)
        return 0;
    Arena arena = {0};
    Options options = {0};
    Dialect dialect = {.is_slang = is_slang};
    Compile compile = {
        .arena = &arena, .trees = &arena, .names = names, .options = &options, .dialect = &dialect};
    VEC_PUSH(&arena, &compile.tokens, (Token){0});
    compile.prelude_start = 1;
    Decl module = {.kind = DECL_MODULE};
    parse_prelude(&compile, source.text, source.length, &module);
    parse_bodies(&compile, &module);
    if (compile.error_count)
        print_error("%s: %s\n", key, compile.diagnostics.items[0].message);
    uint32_t errors = compile.error_count + !module.members.count;
    arena_free(&arena);
    return errors;
}

static void every_declaration_parses(void **state)
{
    (void)state;
    NameTable names = {0};
    token_intern_keywords(&names);
    uint32_t errors = 0;
    uint32_t count = 0;
    for (; prelude_key(count); count++)
        errors +=
            count_errors(&names, prelude_key(count), false) + count_errors(&names, prelude_key(count), true);
    arena_free(&names.arena);
    assert_in_range(count, 500, 10000);
    assert_int_equal(errors, 0);
}

static void keys_follow_the_dialect(void **state)
{
    (void)state;
    assert_non_null(prelude_source("Optional", 8, true).text);
    assert_null(prelude_source("Optional", 8, false).text);
    assert_null(prelude_source("Optiona", 7, true).text);
    assert_string_equal(prelude_source("vk", 2, false).text, "namespace vk {}");
    assert_null(strstr(prelude_source("__Texture.Sample", 16, false).text, "SampleLevel"));
}

static void rows_of_one_name_are_adjacent(void **state)
{
    (void)state;
    NameTable names = {0};
    uint32_t count;
    const Intrinsic *rows = prelude_intrinsics(name_of(&names, "dot"), &count);
    assert_int_equal(count, 3);
    assert_string_equal(rows[2].name, "dot");
    assert_null(prelude_intrinsics(name_of(&names, "dots"), &count));
    assert_int_equal(count, 0);
    arena_free(&names.arena);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_declaration_parses),
        cmocka_unit_test(keys_follow_the_dialect),
        cmocka_unit_test(rows_of_one_name_are_adjacent),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
