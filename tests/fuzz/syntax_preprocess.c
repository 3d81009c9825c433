// Fuzzes the lexer and preprocessor. The input can include itself, and must scan without a fault. By the
// third time a session has kept its tokens, and must still give the same.

#include "core/base/hash.h"
#include "tests/unit/support/compile.h"

#include <stdlib.h>

// 0 if memory ran out.
static uint64_t preprocess(KilnSession *session, const uint8_t *data, size_t size)
{
    TestCompile test = {.files = {{size % 2 ? "a.slang" : "a.hlsl", size ? (const char *)data : "", size}},
                        .request = {.target = KILN_TARGET_PREPROCESSED},
                        .session = session};
    const KilnResult *result = test_compile(&test);
    if (result->status == KILN_INTERNAL_ERROR)
        abort();
    uint64_t hash = hash_bytes(result->output.data, result->output.size);
    for (size_t i = 0; i < result->diagnostic_count; i++)
        hash = hash_mix(hash ^ ((uint64_t)result->diagnostics[i].line << 32 | result->diagnostics[i].column));
    hash = result->status == KILN_OUT_OF_MEMORY ? 0 : hash | 1;
    test_release(&test);
    return hash;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    KilnSession *session = kiln_session_new(8 << 20);
    uint64_t cold = preprocess(session, data, size);
    for (int round = 0; round < 2 && cold; round++) {
        uint64_t warm = preprocess(session, data, size);
        if (warm && warm != cold)
            abort();
    }
    kiln_session_free(session);
    return 0;
}
