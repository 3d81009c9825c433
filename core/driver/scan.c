// The first step of a compile: which files does it read, and to which tokens do they preprocess?

#include "core/driver/driver.h"
#include "core/syntax/codes.h"
#include "core/syntax/token.h"

#include <stdlib.h>

// A kernel of this many bytes touches few enough pages that clearing a huge one would cost more.
enum { SMALL_KERNEL = 16 << 10 };

static void read_kernel(KilnScan *scan)
{
    scan->kernel = sources_open(&scan->sources, scan->request->inputs[0]);
    if (!scan->kernel)
        report_error(&scan->compile, 0, CODE_FILE_NOT_FOUND, "cannot find the input '%s'",
                     scan->request->inputs[0]);
    else
        scan->arena.expects_much = scan->kernel->bytes.size > SMALL_KERNEL;
}

static void scan_sources(KilnScan *scan)
{
    Compile *compile = &scan->compile;
    const Options *options = &scan->options;
    const char *problem = options_parse(compile->arena, scan->request, &scan->options);
    if (problem)
        report_fatal(compile, 0, CODE_REQUEST, "%s", problem);
    if (options->language == KILN_LANGUAGE_LLVM || options->language == KILN_LANGUAGE_SPIRV) {
        read_kernel(scan);
        return;
    }

    scan->arena.expects_much = true;
    bool is_slang = options->language == KILN_LANGUAGE_SLANG;
    scan->dialect =
        is_slang ? dialect_slang() : dialect_hlsl(options->hlsl_year, options->enable_16bit_types);
    scan->dialect.short_circuits &= !options->disable_short_circuit;
    if (!scan->session->has_keywords)
        token_intern_keywords(compile->names);
    scan->session->has_keywords = true;
    modules_scan(&scan->modules, &scan->sources, &scan->warning_rules, scan->request,
                 is_slang && options->target != KILN_TARGET_PREPROCESSED);
    compile->prelude_start = compile->tokens.count;
}

KilnScan *kiln_scan(KilnSession *session, const KilnRequest *request, const KilnFiles *files)
{
    KilnScan *scan = calloc(1, sizeof *scan);
    if (!scan)
        return NULL;
    session->scan_count++;
    scan->session = session;
    scan->request = request;
    scan->trees.parent = &scan->arena;
    scan->compile = (Compile){.arena = &scan->arena,
                              .trees = &scan->trees,
                              .names = &session->names,
                              .options = &scan->options,
                              .dialect = &scan->dialect};
    scan->sources = (Sources){.compile = &scan->compile,
                              .kept = session->is_warm ? &session->kept : NULL,
                              .files = *files,
                              .include_dirs = request->include_dirs,
                              .include_dir_count = request->include_dir_count};
    driver_run(scan, scan_sources);
    scan->scan_result = (KilnScanResult){
        .ok = scan->result.status == KILN_OK,
        .files = scan->sources.read.items,
        .file_count = scan->sources.read.count,
        .missing = scan->sources.missing.items,
        .missing_count = scan->sources.missing.count,
        .diagnostics = scan->result.diagnostics,
        .diagnostic_count = scan->result.diagnostic_count,
    };
    return scan;
}

const KilnScanResult *kiln_scan_result(const KilnScan *scan)
{
    return &scan->scan_result;
}
