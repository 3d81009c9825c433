// Translates a fuzzer's input. An internal error is a finding, and so is SPIR-V that Kiln cannot read back
// safely.

#ifndef KILN_TESTS_FUZZ_KERNEL_SUPPORT_H
#define KILN_TESTS_FUZZ_KERNEL_SUPPORT_H

#include "tests/unit/support/compile.h"
#include "tests/unit/support/test.h"

#include <stdlib.h>

size_t LLVMFuzzerMutate(uint8_t *data, size_t size, size_t capacity);

// `variant` picks the spelling of builtins, the version of LLVM, and text or bitcode.
static inline void fuzz_translate(const char *path, const void *bytes, size_t size, size_t variant)
{
    static const char *const spellings[] = {"CL1.2", "CL2.0", "SPV-IR"};
    bool reverse = path[2] == 's';
    const KilnSetting options[] = {{"spirv_ext", "+all"},
                                   {"kernel_builtins", spellings[variant % 3]},
                                   {"llvm_version", variant & 4 ? "15" : "22"}};
    TestCompile test = {.files = {{path, size ? bytes : "", size}}, .memory_limit = (size_t)256 << 20};
    test.request.options = options;
    test.request.option_count = 3;
    test.request.target = !reverse      ? KILN_TARGET_SPIRV
                          : variant & 8 ? KILN_TARGET_LLVM
                                        : KILN_TARGET_LLVM_BITCODE;

    const KilnResult *result = test_compile(&test);
    if (result->status == KILN_INTERNAL_ERROR)
        abort();
    if (result->status == KILN_OK && !reverse)
        fuzz_translate("k.spv", result->output.data, result->output.size, variant);
    test_release(&test);
}

#endif
