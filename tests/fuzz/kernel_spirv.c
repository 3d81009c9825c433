// Reads any bytes as a kernel in SPIR-V.

#include "tests/fuzz/kernel_support.h"

#include <string.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    fuzz_translate("k.spv", data, size, size / 4);
    return 0;
}

// Most changes keep the instructions' lengths, and give one another opcode or operand.
size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t capacity, unsigned seed)
{
    enum { IDS = 80, OPCODES = 410 };
    uint64_t state = seed;
    if (size < 4 || seed % 8 == 0)
        return LLVMFuzzerMutate(data, size, capacity);
    uint8_t *place = data + test_random(&state) % (size / 4) * 4;
    uint32_t word, number = (uint32_t)test_random(&state);
    memcpy(&word, place, sizeof word);
    word = word >> 16 ? (word & 0xffff0000) | number % OPCODES
           : seed & 1 ? number % IDS
                      : word + number % 9 - 4;
    memcpy(place, &word, sizeof word);
    return size;
}
