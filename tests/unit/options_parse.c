// The table of options: every row reaches the cache key, and the derived fields follow from the rows.

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include "core/options/options.h"

#include <cmocka.h>
#include <stdlib.h>
#include <string.h>

static KilnRequest request_for(const char *const *input, const KilnSetting *settings, size_t count)
{
    return (KilnRequest){.inputs = input, .input_count = 1, .options = settings, .option_count = count};
}

static const char *canonical(Arena *arena, const KilnSetting *settings, size_t count)
{
    static const char *const input = "a.slang";
    KilnRequest request = request_for(&input, settings, count);
    bool valid;
    char *text = kiln_request_canonical(&request, &valid);
    const char *copy = arena_printf(arena, "%s", text);
    free(text);
    if (!valid)
        fail_msg("%s", copy);
    return copy;
}

static const char *unusual_value(Arena *arena, const KilnOption *option)
{
    static const KilnSetting structured[] = {{"profile", "sm_6_5"},          {"shifts", "t 1 all"},
                                             {"bind_registers", "t1 0 2 3"}, {"conformances", "A:B"},
                                             {"extensions", "KHR"},          {"capabilities", "spirv_1_6"}};
    for (size_t i = 0; i < COUNT_OF(structured); i++)
        if (strcmp(option->name, structured[i].name) == 0)
            return structured[i].value;
    switch (option->kind) {
    case KILN_OPTION_FLAG: return option->initial ? "false" : "true";
    case KILN_OPTION_NUMBER: return arena_printf(arena, "%u", option->initial ? option->initial - 1 : 1);
    case KILN_OPTION_CHOICE: return strrchr(option->choices, '|') + 1;
    default: return "0 0";
    }
}

static void each_option_gives_a_key_of_its_own(void **state)
{
    (void)state;
    Arena arena = {0};
    StringList keys = {0};
    VEC_PUSH(&arena, &keys, canonical(&arena, NULL, 0));
    size_t count;
    const KilnOption *options = kiln_options(&count);
    for (const KilnOption *option = options; option < options + count; option++) {
        const char *key = canonical(&arena, &(KilnSetting){option->name, unusual_value(&arena, option)}, 1);
        if (options_list_has(&keys, key))
            fail_msg("'%s' is not in the key", option->name);
        VEC_PUSH(&arena, &keys, key);
    }
    arena_free(&arena);
}

static void order_and_defaults_leave_the_key_alone(void **state)
{
    (void)state;
    Arena arena = {0};
    const KilnSetting plain[] = {{"invert_y", "true"}, {"optimization", "0"}};
    const KilnSetting wordy[] = {
        {"optimization", "3"}, {"optimization", "0"}, {"validate", "false"}, {"invert_y", "true"}};
    assert_string_equal(canonical(&arena, plain, COUNT_OF(plain)), canonical(&arena, wordy, COUNT_OF(wordy)));
    const KilnSetting one[] = {{"warnings_disabled", "A1:B"}},
                      two[] = {{"warnings_disabled", "A"}, {"warnings_disabled", "B"}};
    assert_string_not_equal(canonical(&arena, one, 1), canonical(&arena, two, 2));
    arena_free(&arena);
}

static void spirv_version_follows_language_environment_and_profile(void **state)
{
    (void)state;
    static const struct {
        const char *input;
        KilnSetting setting;
        uint32_t minor;
    } cases[] = {
        {"a.hlsl", {"validate", "true"}, 0},
        {"a.hlsl", {"target_env", "vulkan1.1"}, 3},
        {"a.slang", {"profile", "sm_6_5"}, 4},
        {"a.slang", {"profile", "spirv_1_3"}, 3},
        {"a.slang", {"capabilities", "spirv_1_6"}, 6},
        {"a.slang", {"capabilities", "SPIRV_1_6"}, 6},
        {"a.slang", {"capabilities", "spirv_latest"}, 6},
        {"a.ll", {"spirv_max_version", "1.2"}, 2},
    };
    Arena arena = {0};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        KilnRequest request = request_for(&cases[i].input, &cases[i].setting, 1);
        Options options;
        assert_null(options_parse(&arena, &request, &options));
        assert_int_equal(options.spirv_version, OPTIONS_SPIRV_VERSION(cases[i].minor));
    }
    arena_free(&arena);
}

static void a_shift_for_one_space_beats_one_for_all(void **state)
{
    (void)state;
    static const char *const input = "a.hlsl";
    const KilnSetting settings[] = {{"shifts", "t 1 2"}, {"shifts", "t -7 2"}, {"shifts", "t 5 all"}};
    KilnRequest request = request_for(&input, settings, COUNT_OF(settings));
    Arena arena = {0};
    Options options;
    int32_t shift;
    assert_null(options_parse(&arena, &request, &options));
    assert_true(options_find_shift(&options, 't', 2, &shift) && shift == -7);
    assert_true(options_find_shift(&options, 't', 0, &shift) && shift == 5);
    assert_false(options_find_shift(&options, 'u', 2, &shift));
    arena_free(&arena);
}

static void misspelt_extensions_and_capabilities_are_refused(void **state)
{
    (void)state;
    static const char *const input = "a.slang";
    static const KilnSetting pairs[][2] = {
        {{"extensions", "SPV_KHR_non_semantic_info"}, {"extensions", "SPV_KHR_nonsemantic_info"}},
        {{"extensions", "SPV_NV_compute_shader_derivatives"}, {"extensions", "NV"}},
        {{"capabilities", "spvDescriptorHeapEXT"}, {"capabilities", "spvDescriptorHeapExt"}},
        {{"capabilities", "SPV_KHR_ray_query"}, {"capabilities", "SPV_KHR_rayquery"}},
        {{"capabilities", "vk_mem_model"}, {"capabilities", "vk_memory_model"}},
        {{"capabilities", "spirv_1_6"}, {"capabilities", "spirv_1_7"}},
        {{"capabilities", "subgroup_basic"}, {"capabilities", "subgroups_basic"}},
    };
    Arena arena = {0};
    for (size_t i = 0; i < COUNT_OF(pairs); i++) {
        KilnRequest right = request_for(&input, &pairs[i][0], 1),
                    wrong = request_for(&input, &pairs[i][1], 1);
        Options options;
        assert_null(options_parse(&arena, &right, &options));
        const char *problem = options_parse(&arena, &wrong, &options);
        assert_true(problem && strstr(problem, pairs[i][1].value));
    }
    arena_free(&arena);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_option_gives_a_key_of_its_own),
        cmocka_unit_test(order_and_defaults_leave_the_key_alone),
        cmocka_unit_test(spirv_version_follows_language_environment_and_profile),
        cmocka_unit_test(misspelt_extensions_and_capabilities_are_refused),
        cmocka_unit_test(a_shift_for_one_space_beats_one_for_all),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
