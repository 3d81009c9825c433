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

static void compile_shader(KilnScan *scan)
{
    Compile *compile = &scan->compile;
    const Options *options = &scan->options;
    Modules *modules = &scan->modules;

    modules_parse(compile, modules);
    stop_after_errors(compile);
    Program *program = check_program(compile, scan->request, modules->decls.items, modules->decls.count,
                                     modules->input_count);
    stop_after_errors(compile);
    if (options->target == KILN_TARGET_NONE && !options->reflection)
        return;
    IrModule *module = lower_program(compile, program);
    stop_after_errors(compile);
    passes_run(module);
    stop_after_errors(compile);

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
    if (scan->kernel)
        driver_run(scan, translate_kernel);
    else
        driver_run(scan, scan->options.target == KILN_TARGET_PREPROCESSED ? print_tokens : compile_shader);
    return &scan->result;
}
