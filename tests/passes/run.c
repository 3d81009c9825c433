// Runs the passes on the text files that are named as arguments, and on random programs.
//
// A file holds a line `// passes: a b`, a module, a line `// expect`, and the module that must come out.
// PASS_SEEDS sets the number of random programs.

#include "core/base/dialect.h"
#include "core/ir/text.h"
#include "core/ir/verify.h"
#include "core/options/options.h"
#include "tests/passes/support.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include <cmocka.h>

typedef struct Pass {
    const char *name;
    void (*run)(IrModule *module);
} Pass;

// Random programs go through all of them, in this order.
static const Pass passes[] = {
    {"initialize_globals", pass_initialize_globals},
    {"remove_unused_functions", pass_remove_unused_functions},
    {"promote", pass_promote},
    {"inline", pass_inline},
    {"localize_globals", pass_localize_globals},
    {"promote", pass_promote},
    {"fold", pass_fold},
    {"remove_dead_code", pass_remove_dead_code},
    {"unroll", pass_unroll},
    {"propagate_precise", pass_propagate_precise},
    {"flatten_exits", pass_flatten_exits},
    {"number_values", pass_number_values},
    {"optimize", pass_optimize},
    {"spill_aggregates", pass_spill_aggregates},
    {"clean_up", pass_clean_up},
    {"remove_empty_types", pass_remove_empty_types},
};

typedef struct Fixture {
    Arena arena;
    NameTable names;
    Options options;
    Dialect dialect;
    Compile compile;
    jmp_buf boundary;
} Fixture;

typedef struct Case {
    const char *path;
    uint64_t seed;
} Case;

static void run_case(void (*test)(Compile *compile, Case input), Case input)
{
    Fixture *f = test_calloc(1, sizeof *f);
    f->options.optimization = 1;
    f->compile = (Compile){.arena = &f->arena,
                           .names = &f->names,
                           .options = &f->options,
                           .dialect = &f->dialect,
                           .boundary = &f->boundary};
    if (!setjmp(f->boundary))
        test(&f->compile, input);
    bool failed = f->compile.diagnostics.count;
    VEC_EACH (diagnostic, &f->compile.diagnostics)
        print_error("seed %u: %s\n", (unsigned)input.seed, diagnostic->message);
    arena_free(&f->arena);
    arena_free(&f->names.arena);
    test_free(f);
    assert_false(failed);
}

static const char *printed(IrModule *module)
{
    Text text = {.arena = module->arena};
    ir_print(&text, module);
    return text_string(&text);
}

static char *read_file(Arena *arena, const char *path)
{
    enum { SIZE_LIMIT = 1 << 16 };
    char *text = arena_alloc(arena, SIZE_LIMIT);
    FILE *file = fopen(path, "r");
    assert_non_null(file);
    assert_in_range(fread(text, 1, SIZE_LIMIT, file), 1, SIZE_LIMIT - 1);
    assert_int_equal(fclose(file), 0);
    return text;
}

static void run_named(IrModule *module, const char *name, size_t length)
{
    for (size_t i = 0; i < COUNT_OF(passes); i++) {
        if (strlen(passes[i].name) == length && strncmp(passes[i].name, name, length) == 0) {
            passes[i].run(module);
            ir_verify(module, passes[i].name);
            return;
        }
    }
    fail_msg("no pass is called %.*s", (int)length, name);
}

static void check_file(Compile *compile, Case input)
{
    char *text = read_file(compile->arena, input.path);
    const char *names = strstr(text, "// passes:");
    char *expected = strstr(text, "// expect\n");
    if (!names || !expected)
        report_fatal(compile, 0, CODE_REQUEST, "a test needs '// passes:' and '// expect'");
    *expected = '\0';
    IrModule *module = ir_parse(compile, text);
    ir_verify(module, "parsing");
    for (names = strchr(names, ':') + 1; *names == ' '; names += strcspn(names, " \n")) {
        names++;
        run_named(module, names, strcspn(names, " \n"));
    }
    if (strcmp(printed(module), expected + strlen("// expect\n")) != 0)
        report_error(compile, 0, CODE_INTERNAL, "the passes gave\n%s", printed(module));
}

static void test_file(void **state)
{
    run_case(check_file, (Case){.path = *state});
}

static void add_entry_point(IrModule *module, IrRef function)
{
    IrEntryPoint *entry = ARENA_NEW(module->arena, IrEntryPoint);
    entry->function = function;
    VEC_PUSH(module->arena, &module->entry_points, entry);
}

// What pipeline.h promises the back ends about jumps.
static void check_jump(void *context, IrRef ref)
{
    IrModule *module = context;
    IrOp op = ir_op(module, ref);
    if (op != IR_EXIT && op != IR_CONTINUE)
        return;
    IrRef target = ir_operand(module, ref, 0);
    for (IrRef at = ir_owner(module, ref); at != target; at = ir_owner(module, at))
        if (ir_op(module, target) == IR_IF ||
            (ir_op(module, at) != IR_IF && (op == IR_EXIT || ir_op(module, at) != IR_SWITCH)))
            report_internal(module->compile, 0, "a jump is still deep");
}

enum { RUNS = 6 };

static IrRef run_on_integers(IrModule *module, IrRef function, uint32_t run)
{
    return interpret(module, function,
                     (IrRef[]){ir_uint(module, 3 + run), ir_uint(module, 1000 - run), ir_uint(module, run),
                               ir_uint(module, run * 5 / 2 + 1)});
}

static void check_optimization(Compile *compile, Case input)
{
    IrModule *module = ir_module_new(compile);
    IrRef function = generate_function(module, SCALAR_U32, input.seed);
    add_entry_point(module, function);
    ir_verify(module, "generation");
    IrRef expected[RUNS];
    for (uint32_t run = 0; run < RUNS; run++)
        expected[run] = run_on_integers(module, function, run);
    for (size_t i = 0; i < COUNT_OF(passes); i++) {
        passes[i].run(module);
        ir_verify(module, passes[i].name);
        for (uint32_t run = 0; run < RUNS; run++)
            if (run_on_integers(module, function, run) != expected[run])
                report_internal(compile, 0, "%s changed a result", passes[i].name);
    }
    ir_walk_functions(module, check_jump, module);
    assert_string_equal(printed(module), printed(ir_parse(compile, printed(module))));
}

static double real_of(IrModule *module, IrRef constant)
{
    double value = 0;
    assert_true(ir_as_real(module, constant, &value));
    return value;
}

static double differential_of(IrModule *module, IrRef pair)
{
    return real_of(module, ir_extract(&(IrBuilder){.module = module}, pair, 1));
}

static IrRef make_pair(IrModule *module, const IrType *pair, double primal, double differential)
{
    const IrType *type = pair->fields[0].type;
    return IR_BUILD(&(IrBuilder){.module = module}, IR_CONSTRUCT, pair, ir_number(module, type, primal),
                    ir_number(module, type, differential));
}

typedef struct Derivatives {
    IrRef primal, forward, backward;
    const IrType *number, *pair;
} Derivatives;

static Derivatives request_derivatives(IrModule *module, IrRef primal)
{
    const IrType *number = ir_inst(module, primal)->function->result;
    const IrType *pair = pair_type(module, number);
    Derivatives d = {primal, ir_function(module, NULL, pair, 0), ir_function(module, NULL, NULL, 0), number,
                     pair};
    for (uint32_t i = 0; i < 4; i++) {
        const IrType *selector = ir_type_scalar(module, SCALAR_U32);
        ir_function_add_parameter(module, d.forward, i < 2 ? pair : selector, (IrParameter){0});
        ir_function_add_parameter(module, d.backward, i < 2 ? ir_type_place(module, pair) : selector,
                                  (IrParameter){.direction = i < 2 ? IR_IN_OUT : IR_IN});
    }
    ir_function_add_parameter(module, d.backward, number, (IrParameter){0});
    ir_inst(module, d.forward)->function->derivative_of = primal;
    ir_inst(module, d.backward)->function->derivative_of = primal;
    ir_inst(module, d.backward)->function->derivative = IR_DERIVATIVE_BACKWARD;
    add_entry_point(module, primal);
    add_entry_point(module, d.forward);
    add_entry_point(module, d.backward);
    pass_differentiate(module);
    ir_verify(module, "differentiation");
    return d;
}

// Along the direction (1, 2), at a point that the run chooses.
static void compare_with_differences(IrModule *module, const Derivatives *d, uint32_t run)
{
    double step = d->number->scalar == SCALAR_F64 ? 1e-6 : 2e-3;
    double tolerance = d->number->scalar == SCALAR_F64 ? 1e-5 : 1e-2;
    double x = 0.31 + 0.03 * run;
    double y = 0.77 - 0.02 * run;
    IrRef first = ir_uint(module, run);
    IrRef second = ir_uint(module, run * 5 / 2 + 1);
    double ends[2];
    for (int i = 0; i < 2; i++) {
        double offset = i ? step : -step;
        ends[i] = real_of(module,
                          interpret(module, d->primal,
                                    (IrRef[]){ir_number(module, d->number, x + offset),
                                              ir_number(module, d->number, y + 2 * offset), first, second}));
    }
    IrRef arguments[] = {make_pair(module, d->pair, x, 1), make_pair(module, d->pair, y, 2), first, second,
                         ir_number(module, d->number, 1)};
    double found[2] = {differential_of(module, interpret(module, d->forward, arguments))};
    interpret(module, d->backward, arguments);
    found[1] = differential_of(module, arguments[0]) + 2 * differential_of(module, arguments[1]);

    double expected = (ends[1] - ends[0]) / (2 * step);
    for (int i = 0; i < 2; i++)
        if (!((found[i] - expected) * (found[i] - expected) <
              tolerance * tolerance * (1 + expected * expected)))
            report_internal(module->compile, 0, "the %s derivative is %g, not %g", i ? "backward" : "forward",
                            found[i], expected);
}

static void check_differentiation(Compile *compile, Case input)
{
    IrModule *module = ir_module_new(compile);
    Derivatives d = request_derivatives(module, generate_function(module, SCALAR_F64, input.seed));
    for (uint32_t run = 0; run < RUNS; run++)
        compare_with_differences(module, &d, run);
    for (size_t i = 0; i < COUNT_OF(passes); i++) {
        passes[i].run(module);
        ir_verify(module, passes[i].name);
    }
    compare_with_differences(module, &d, 1);
}

// The seed is an opcode. Its operands are made of x and y, and its result is summed.
static void check_partials(Compile *compile, Case input)
{
    IrModule *module = ir_module_new(compile);
    IrOp op = (IrOp)input.seed;
    const IrType *number = ir_type_scalar(module, SCALAR_F32);
    const IrType *vector = ir_type_vector(module, SCALAR_F32, 3);
    IrRef function = ir_function(module, NULL, number, 0);
    IrRef inputs[4];
    for (uint32_t i = 0; i < 4; i++)
        inputs[i] = ir_function_add_parameter(
            module, function, i < 2 ? number : ir_type_scalar(module, SCALAR_U32), (IrParameter){0});

    IrBuilder b = {.module = module, .block = ir_body(module, function)};
    IrRef product = ir_binary(&b, IR_MULTIPLY, inputs[0], inputs[1]);
    IrRef x = IR_BUILD(&b, IR_CONSTRUCT, vector, inputs[0], inputs[1], product);
    IrRef y = IR_BUILD(&b, IR_CONSTRUCT, vector, inputs[1], product, inputs[0]);
    IrRef z = ir_binary(&b, IR_ADD, ir_binary(&b, IR_MULTIPLY, x, y), ir_number(module, vector, 0.3));
    IrRef value;
    if (op == IR_MATRIX_MULTIPLY) {
        IrRef matrix = IR_BUILD(&b, IR_CONSTRUCT, ir_type_matrix(module, SCALAR_F32, 3, 3), x, y, z);
        matrix = ir_binary(&b, op, matrix, ir_unary(&b, IR_TRANSPOSE, ir_insert(&b, matrix, 0, z)));
        value = ir_binary(&b, op, ir_binary(&b, op, matrix, x), matrix);
    } else if (op == IR_MIX || op == IR_FMA || op == IR_SMOOTHSTEP) {
        value = IR_BUILD(&b, op, vector, x, y, z);
    } else if ((op >= IR_ADD && op <= IR_REMAINDER) || op == IR_MIN || op == IR_MAX || op == IR_POW ||
               op == IR_ATAN2 || op == IR_DOT || op == IR_CROSS || op == IR_DISTANCE) {
        value = ir_binary(&b, op, x, y);
    } else {
        value = ir_unary(&b, op, x);
    }
    ir_return(&b, ir_type_of(module, value) == number ? value : ir_binary(&b, IR_DOT, value, z));
    Derivatives d = request_derivatives(module, function);
    compare_with_differences(module, &d, 0);
}

static void run_seeds(void (*test)(Compile *compile, Case input))
{
    const char *setting = getenv("PASS_SEEDS");
    uint64_t count = setting ? strtoull(setting, NULL, 10) : 100;
    for (uint64_t seed = 0; seed < count; seed++)
        run_case(test, (Case){.seed = seed});
}

static void test_optimization_keeps_results(void **state)
{
    (void)state;
    run_seeds(check_optimization);
}

static void test_derivatives_match_differences(void **state)
{
    (void)state;
    run_seeds(check_differentiation);
}

static void test_partials_match_differences(void **state)
{
    static const IrOp ops[] = {IR_NEGATE,    IR_ADD,    IR_SUBTRACT,   IR_MULTIPLY,  IR_DIVIDE,
                               IR_REMAINDER, IR_ABS,    IR_MIN,        IR_MAX,       IR_SATURATE,
                               IR_FLOOR,     IR_FRACT,  IR_SQRT,       IR_RSQRT,     IR_EXP,
                               IR_EXP2,      IR_LOG,    IR_LOG2,       IR_POW,       IR_SIN,
                               IR_COS,       IR_TAN,    IR_ASIN,       IR_ACOS,      IR_ATAN,
                               IR_ATAN2,     IR_SINH,   IR_COSH,       IR_TANH,      IR_RADIANS,
                               IR_DEGREES,   IR_MIX,    IR_SMOOTHSTEP, IR_FMA,       IR_DOT,
                               IR_CROSS,     IR_LENGTH, IR_DISTANCE,   IR_NORMALIZE, IR_MATRIX_MULTIPLY};
    (void)state;
    for (size_t i = 0; i < COUNT_OF(ops); i++)
        run_case(check_partials, (Case){.seed = ops[i]});
}

int main(int count, char **arguments)
{
    static const struct CMUnitTest random_tests[] = {
        cmocka_unit_test(test_optimization_keeps_results),
        cmocka_unit_test(test_derivatives_match_differences),
        cmocka_unit_test(test_partials_match_differences),
    };
    Arena arena = {0};
    size_t total = COUNT_OF(random_tests);
    struct CMUnitTest *tests = ARENA_ARRAY(&arena, struct CMUnitTest, total + count);
    memcpy(tests, random_tests, sizeof random_tests);
    for (int i = 1; i < count; i++)
        tests[total++] =
            (struct CMUnitTest){.name = arguments[i], .test_func = test_file, .initial_state = arguments[i]};
    int failures = _cmocka_run_group_tests("passes", tests, total, NULL, NULL);
    arena_free(&arena);
    return failures;
}
