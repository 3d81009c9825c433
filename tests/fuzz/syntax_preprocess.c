// Fuzzes the lexer and preprocessor. The input can include itself, and must scan without a fault.

#include "tests/unit/support/compile.h"

#include <stdlib.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    const char *text = size ? (const char *)data : "";
    TestCompile test = {.files = {{size % 2 ? "a.slang" : "a.hlsl", text, size}},
                        .request = {.target = KILN_TARGET_PREPROCESSED},
                        .memory_limit = 8 << 20};
    if (test_compile(&test)->status == KILN_INTERNAL_ERROR)
        abort();
    test_release(&test);
    return 0;
}
