// Fuzzes the whole shader compiler, in both dialects and for both targets. An internal error is a finding.

#include "tests/unit/support/compile.h"

#include <stdio.h>
#include <stdlib.h>

static void compile(const char *path, KilnTarget target, const uint8_t *data, size_t size)
{
    KilnEntryPoint entry_point = {.name = "main", .stage = KILN_STAGE_COMPUTE};
    TestCompile test = {
        .files = {{path, size ? (const char *)data : "", size}},
        .request = {.target = target, .entry_points = &entry_point, .entry_point_count = size % 8 < 6},
        .memory_limit = 64 << 20};
    const KilnResult *result = test_compile(&test);
    if (result->status == KILN_INTERNAL_ERROR) {
        fprintf(stderr, "%s: %s\n", path, result->diagnostics[result->diagnostic_count - 1].message);
        abort();
    }
    test_release(&test);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    KilnTarget target = size % 2 ? KILN_TARGET_SPIRV : KILN_TARGET_WGSL;
    compile("a.slang", target, data, size);
    compile("a.hlsl", target, data, size);
    return 0;
}
