// The second step of a compile, from tokens to the target. Each stage runs only if all before it succeeded.

#include "core/check/check.h"
#include "core/driver/driver.h"
#include "core/kernel/kernel.h"
#include "core/layout/layout.h"
#include "core/lower/lower.h"
#include "core/passes/pipeline.h"
#include "core/spirv/spirv.h"
#include "core/wgsl/wgsl.h"

static void stop_after_errors(Compile *compile)
{
    if (compile->error_count)
        compile_stop(compile);
}

static void print_tokens(KilnScan *scan)
{
    Text text = {.arena = &scan->arena};
    VEC_EACH (file, &scan->modules.files)
        preprocess_print(&scan->compile, file->tokens, scan->options.line_markers, &text);
    const char *string = text_string(&text);
    scan->result.output = (KilnBytes){string, text.length};
}

static void check_and_lower(KilnScan *scan, BodyOrder order)
{
    Compile *compile = &scan->compile;
    Modules *modules = &scan->modules;
    modules_parse(compile, modules);
    stop_after_errors(compile);
    Program *program =
        check_program(compile, modules->decls.items, modules->decls.count, modules->input_count, order);
    stop_after_errors(compile);
    if (scan->options.target != KILN_TARGET_NONE || scan->options.reflection)
        scan->module = lower_program(compile, program);
    stop_after_errors(compile);
    if (order == BODIES_POSTPONED)
        check_postponed(program->checker, scan->sources.kept);
    stop_after_errors(compile);
    arena_free(&scan->trees);
    scan->is_lowered = true;
}

static void lower_what_is_used(KilnScan *scan)
{
    check_and_lower(scan, BODIES_POSTPONED);
}

// That order stops at the first mistake it meets. A wrong program is read again, to report them all.
static void start_again(KilnScan *scan)
{
    Compile *compile = &scan->compile;
    compile->diagnostics.count = scan->published_count;
    compile->error_count = compile->nesting = 0;
    compile->tokens.count = compile->prelude_start;
    check_and_lower(scan, BODIES_IN_SOURCE_ORDER);
}

static void compile_shader(KilnScan *scan)
{
    const Options *options = &scan->options;
    if (!scan->is_lowered)
        start_again(scan);
    IrModule *module = scan->module;
    if (!module)
        return;
    passes_run(module);
    stop_after_errors(&scan->compile);

    if (options->reflection)
        scan->result.reflection = layout_reflect(module);
    if (options->target == KILN_TARGET_WGSL)
        scan->result.output = wgsl_compile(module);
    else if (options->target != KILN_TARGET_NONE)
        scan->result.output = spirv_compile(module, &scan->result.validated);
}

static void translate_kernel(KilnScan *scan)
{
    scan->result.output =
        kernel_translate(&scan->compile, scan->kernel->path, scan->kernel->bytes, scan->options.language,
                         scan->options.target, &scan->result.validated);
}

const KilnResult *kiln_finish(KilnScan *scan)
{
    if (scan->result.status != KILN_OK)
        return &scan->result;
    if (scan->kernel) {
        driver_run(scan, translate_kernel);
    } else if (scan->options.target == KILN_TARGET_PREPROCESSED) {
        driver_run(scan, print_tokens);
    } else {
        driver_try(scan, lower_what_is_used);
        driver_run(scan, compile_shader);
    }
    return &scan->result;
}
