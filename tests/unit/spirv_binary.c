// The grammar, and modules that go through the builder, the reader and the validator.

#include "core/spirv/builder.h"
#include "core/spirv/codes.h"
#include "core/spirv/reader.h"
#include "core/spirv/tools.h"

#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

#include <cmocka.h>

typedef struct Fixture {
    Arena arena;
    Compile compile;
    SpirvBuilder b;
} Fixture;

static int set_up(void **state)
{
    Fixture *f = calloc(1, sizeof *f);
    if (!f)
        return -1;
    f->compile.arena = &f->arena;
    *state = f;
    return 0;
}

static int tear_down(void **state)
{
    Fixture *f = *state;
    arena_free(&f->arena);
    free(f);
    return 0;
}

// A fragment shader whose body is `op`, if that is not OpNop.
static WordVec build_shader(Fixture *f, uint8_t version, SpvOp op)
{
    SpirvBuilder *b = &f->b;
    spirv_builder_init(b, &f->compile, version);
    SpirvId nothing = spirv_type(b, SpvOpTypeVoid, NULL, 0);
    SpirvId signature = spirv_type(b, SpvOpTypeFunction, &nothing, 1);
    SpirvId function = spirv_op(b, SpvOpFunction, nothing, SPIRV_WORDS(0, signature));
    spirv_statement(b, SpvOpLabel, SPIRV_WORDS(spirv_new_id(b)));
    if (op != SpvOpNop)
        spirv_statement(b, op, NULL, 0);
    spirv_statement(b, SpvOpReturn, NULL, 0);
    spirv_statement(b, SpvOpFunctionEnd, NULL, 0);
    spirv_name(b, function, "main");
    spirv_emit(b, SPIRV_SECTION_MEMORY_MODEL, SpvOpMemoryModel,
               SPIRV_WORDS(SpvAddressingModelLogical, SpvMemoryModelGLSL450));
    spirv_emit(b, SPIRV_SECTION_ENTRY_POINTS, SpvOpEntryPoint,
               SPIRV_WORDS(SpvExecutionModelFragment, function, 'm'));
    spirv_emit(b, SPIRV_SECTION_EXECUTION_MODES, SpvOpExecutionMode,
               SPIRV_WORDS(function, SpvExecutionModeOriginUpperLeft));
    spirv_derive_requirements(b);
    return spirv_finish(b);
}

static SpirvVerdict judge(Fixture *f, WordVec module)
{
    const char *message;
    return spirv_validate(&f->compile, module, (SpirvEnvironment){.is_vulkan = true}, &message);
}

// NULL if the reader refuses it.
static SpirvModule *try_read(Compile *compile, const void *bytes, size_t size)
{
    jmp_buf boundary;
    compile->boundary = &boundary;
    if (setjmp(boundary)) {
        compile->boundary = NULL;
        return NULL;
    }
    SpirvModule *module = spirv_read(compile, bytes, size);
    compile->boundary = NULL;
    return module;
}

static void every_entry_is_found_by_its_name(void **state)
{
    (void)state;
    uint32_t found = 0;
    for (int kind = 0; kind <= SPIRV_KIND_ShaderDebugInfo; kind++)
        for (uint32_t value = 0; value < 7000; value++) {
            const SpirvEntry *entry = spirv_find((SpirvKind)kind, value);
            if (!entry)
                continue;
            const char *name = spirv_entry_name(entry);
            assert_ptr_equal(spirv_find_name((SpirvKind)kind, name, strlen(name)), entry);
            found++;
        }
    assert_true(found > 1500);
    assert_null(spirv_find_name(SPIRV_KIND_Opcode, "OpLoad", 5));
    assert_int_equal(spirv_find_qualified_name("ScopeSubgroup", 13)->value, SpvScopeSubgroup);
}

static void equal_types_and_constants_are_shared(void **state)
{
    Fixture *f = *state;
    spirv_builder_init(&f->b, &f->compile, 0x10);
    SpirvId seven = spirv_constant_uint(&f->b, 7);
    assert_int_equal(spirv_constant_bits(&f->b, spirv_type_int(&f->b, 32, false), 32, 7), seven);
    assert_int_not_equal(spirv_constant_bits(&f->b, spirv_type_int(&f->b, 32, true), 32, 7), seven);
}

static void an_extension_is_declared_only_before_it_is_core(void **state)
{
    Fixture *f = *state;
    assert_int_equal(judge(f, build_shader(f, 0x10, SpvOpDemoteToHelperInvocation)), SPIRV_VALID);
    assert_true(spirv_has_extension(&f->b, "SPV_EXT_demote_to_helper_invocation"));
    assert_int_equal(judge(f, build_shader(f, 0x16, SpvOpDemoteToHelperInvocation)), SPIRV_VALID);
    assert_int_equal(f->b.extensions.count, 0);
    assert_true(spirv_has_capability(&f->b, SpvCapabilityDemoteToHelperInvocation));
}

static void a_wrong_module_is_invalid(void **state)
{
    assert_int_equal(judge(*state, build_shader(*state, 0x10, SpvOpEmitVertex)), SPIRV_INVALID);
}

static void either_byte_order_is_read(void **state)
{
    Fixture *f = *state;
    WordVec words = build_shader(f, 0x13, SpvOpNop);
    uint32_t count = spirv_read(&f->compile, words.items, (size_t)words.count * 4)->instructions.count;
    VEC_EACH (word, &words)
        *word = __builtin_bswap32(*word);
    const SpirvModule *module = spirv_read(&f->compile, words.items, (size_t)words.count * 4);
    assert_int_equal(module->instructions.count, count);
    assert_int_equal(module->version, 0x13);
}

static void a_cut_instruction_is_reported_with_its_offset(void **state)
{
    Fixture *f = *state;
    WordVec words = build_shader(f, 0x10, SpvOpNop);
    assert_null(try_read(&f->compile, words.items, 24));
    assert_string_equal(f->compile.diagnostics.items[0].message,
                        "OpCapability at byte 20: it runs past the end of the module");
}

static void a_surplus_operand_is_refused(void **state)
{
    Fixture *f = *state;
    const uint32_t words[] = {SPIRV_MAGIC, 0x10000, 0, 2, 0, 3 << 16 | SpvOpTypeEvent, 1, 7};
    assert_null(try_read(&f->compile, words, sizeof words));
    assert_string_equal(f->compile.diagnostics.items[0].message,
                        "OpTypeEvent at byte 20: it has too many operands");
}

static void damaged_modules_are_refused_or_stay_in_bounds(void **state)
{
    WordVec words = build_shader(*state, 0x10, SpvOpNop);
    uint32_t seed = 1, refused = 0;
    for (int round = 0; round < 5000; round++) {
        Arena arena = {0};
        Compile compile = {.arena = &arena};
        uint32_t *damaged = arena_copy(&arena, words.items, (size_t)words.count * 4);
        seed = seed * 1664525 + 1013904223;
        damaged[(seed >> 8) % words.count] ^= 1U << (seed >> 27);
        const SpirvModule *module = try_read(&compile, damaged, (size_t)words.count * 4);
        if (module) {
            VEC_EACH (instruction, &module->instructions)
                assert_true(instruction->operands + instruction->operand_count <=
                            module->words + words.count);
        } else {
            assert_int_equal(compile.diagnostics.items[0].code, CODE_SPIRV_MALFORMED);
            refused++;
        }
        arena_free(&arena);
    }
    assert_true(refused > 1000);
}

int main(void)
{
#define TEST(name) cmocka_unit_test_setup_teardown(name, set_up, tear_down)
    const struct CMUnitTest tests[] = {
        TEST(every_entry_is_found_by_its_name),
        TEST(equal_types_and_constants_are_shared),
        TEST(an_extension_is_declared_only_before_it_is_core),
        TEST(a_wrong_module_is_invalid),
        TEST(either_byte_order_is_read),
        TEST(a_cut_instruction_is_reported_with_its_offset),
        TEST(a_surplus_operand_is_refused),
        TEST(damaged_modules_are_refused_or_stay_in_bounds),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
