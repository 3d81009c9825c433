// The layout rules, against the offsets that dxc's manual states and against properties of random types.

#include "core/base/dialect.h"
#include "core/layout/memory.h"
#include "core/options/options.h"
#include "tests/unit/support/test.h"

typedef struct Fixture {
    Arena arena;
    NameTable names;
    Options options;
    Dialect dialect;
    Compile compile;
    MemoryLayouts layouts;
} Fixture;

static IrModule *fixture_start(Fixture *fixture)
{
    *fixture = (Fixture){.dialect = dialect_hlsl(2021, false)};
    fixture->compile = (Compile){.arena = &fixture->arena,
                                 .names = &fixture->names,
                                 .options = &fixture->options,
                                 .dialect = &fixture->dialect};
    return fixture->layouts.module = ir_module_new(&fixture->compile);
}

static void fixture_end(Fixture *fixture)
{
    arena_free(&fixture->arena);
    arena_free(&fixture->names.arena);
}

static const IrType *struct_of(IrModule *module, const IrField *fields, uint32_t count)
{
    IrType *type = ir_type_struct(module, NULL);
    ir_type_set_fields(module, type, arena_copy(module->arena, fields, sizeof *fields * count), count);
    return type;
}

TEST(each_rule_gives_the_known_offsets)
{
    static const struct {
        IrLayoutRule rule;
        uint32_t offsets[7];
    } expected[] = {
        {IR_LAYOUT_RELAXED_STD140, {0, 4, 16, 32, 80, 112, 160}},
        {IR_LAYOUT_D3D_CONSTANT, {0, 4, 16, 32, 80, 112, 160}},
        {IR_LAYOUT_STD140, {0, 16, 32, 48, 96, 128, 176}},
        {IR_LAYOUT_RELAXED_STD430, {0, 4, 16, 32, 64, 96, 112}},
        {IR_LAYOUT_STD430, {0, 16, 32, 48, 80, 112, 128}},
        {IR_LAYOUT_SCALAR, {0, 4, 16, 28, 52, 76, 88}},
    };
    Fixture fixture;
    IrModule *module = fixture_start(&fixture);
    IrField vector = {.type = ir_type_vector(module, SCALAR_F32, 3)};
    IrField fields[] = {
        {.type = ir_type_scalar(module, SCALAR_F32)},
        vector,
        {.type = struct_of(module, &vector, 1)},
        {.type = ir_type_matrix(module, SCALAR_F32, 2, 3)},
        {.type = ir_type_matrix(module, SCALAR_F32, 2, 3), .order = IR_ORDER_ROW_MAJOR},
        {.type = ir_type_array(module, ir_type_scalar(module, SCALAR_I32), 3)},
        {.type = ir_type_array(module, ir_type_vector(module, SCALAR_F32, 2), 2)},
    };
    const IrType *type = struct_of(module, fields, COUNT_OF(fields));
    for (size_t i = 0; i < COUNT_OF(expected); i++) {
        const MemoryLayout *layout =
            memory_layout(&fixture.layouts, type, expected[i].rule, IR_ORDER_DEFAULT);
        assert_memory_equal(layout->offsets, expected[i].offsets, sizeof expected[i].offsets);
    }
    fixture_end(&fixture);
}

static uint32_t below(uint32_t *seed, uint32_t limit)
{
    *seed = *seed * 1664525 + 1013904223;
    return (*seed >> 16) % limit;
}

static const IrType *random_type(IrModule *module, uint32_t *seed, uint32_t depth)
{
    Scalar scalar = (Scalar)below(seed, SCALAR_COUNT);
    uint32_t count = 1 + below(seed, 4), kind = below(seed, depth ? 5 : 2);
    if (kind == 0)
        return ir_type_vector(module, scalar, count);
    if (kind == 1)
        return ir_type_matrix(module, scalar, 2 + count % 3, 2 + below(seed, 3));
    if (kind == 2)
        return ir_type_array(module, random_type(module, seed, depth - 1), count);
    IrField fields[4] = {0};
    for (uint32_t i = 0; i < count; i++) {
        fields[i].type = random_type(module, seed, depth - 1);
        fields[i].order = (IrMatrixOrder)below(seed, 3);
    }
    return struct_of(module, fields, count);
}

// Checks that the type's scalars are aligned and that its parts follow one another. Returns where they end.
static uint32_t walk(MemoryLayouts *layouts, const IrType *type, IrLayoutRule rule, IrMatrixOrder order,
                     uint32_t at)
{
    const MemoryLayout *layout = memory_layout(layouts, type, rule, order);
    if (ir_type_is_numeric(type)) {
        assert_int_equal(at % (scalar_bits(type->scalar) / 8), 0);
        return at + layout->size;
    }
    uint32_t end = at;
    for (uint32_t i = 0; i < type->count; i++) {
        bool is_struct = type->kind == IR_TYPE_STRUCT;
        uint32_t start = at + (is_struct ? layout->offsets[i] : i * layout->stride);
        assert_true(start >= end);
        end = walk(layouts, ir_type_member(layouts->module, type, i), rule,
                   is_struct ? type->fields[i].order : order, start);
    }
    assert_true(end <= at + layout->size);
    return end;
}

TEST(members_are_aligned_and_never_overlap)
{
    Fixture fixture;
    IrModule *module = fixture_start(&fixture);
    uint32_t seed = 1;
    for (int i = 0; i < 500; i++) {
        const IrType *type = random_type(module, &seed, 3);
        for (IrLayoutRule rule = IR_LAYOUT_STD140; rule <= IR_LAYOUT_C; rule++)
            walk(&fixture.layouts, type, rule, IR_ORDER_DEFAULT, 0);
    }
    fixture_end(&fixture);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_rule_gives_the_known_offsets),
        cmocka_unit_test(members_are_aligned_and_never_overlap),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
