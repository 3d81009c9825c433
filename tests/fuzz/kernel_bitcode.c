// Reads any bytes as a kernel in bitcode.

#include "tests/fuzz/kernel_support.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    fuzz_translate("k.bc", data, size, size / 4);
    return 0;
}

// Moving bytes breaks the blocks' lengths, so most changes flip a bit in place.
size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t capacity, unsigned seed)
{
    uint64_t state = seed;
    if (!size || seed % 8 == 0)
        return LLVMFuzzerMutate(data, size, capacity);
    uint64_t bit = test_random(&state) % (size * 8);
    data[bit / 8] ^= (uint8_t)(1U << bit % 8);
    return size;
}
