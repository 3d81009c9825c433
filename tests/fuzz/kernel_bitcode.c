// Reads any bytes as a kernel in bitcode.

#include "tests/fuzz/kernel_support.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    fuzz_translate("k.bc", data, size, size / 4);
    return 0;
}
