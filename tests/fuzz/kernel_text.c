// Reads any bytes as a kernel in LLVM's text.

#include "tests/fuzz/kernel_support.h"

#include <string.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    fuzz_translate("k.ll", data, size, size / 4);
    return 0;
}

static size_t word_length(const uint8_t *data, size_t size, size_t *start)
{
    while (*start && !strchr(" ,()\n", data[*start - 1]))
        --*start;
    size_t end = *start;
    while (end < size && !strchr(" ,()\n", data[end]))
        end++;
    return end - *start;
}

// Random bytes seldom get past the parser, so most changes copy one word over another.
size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t capacity, unsigned seed)
{
    uint64_t state = seed;
    uint8_t word[64];
    if (!size || seed % 4 == 0)
        return LLVMFuzzerMutate(data, size, capacity);
    size_t from = test_random(&state) % size, to = test_random(&state) % size;
    size_t old = word_length(data, size, &to), length = word_length(data, size, &from);
    for (int tries = 0; tries < 30 && data[from] != data[to]; tries++) {
        from = test_random(&state) % size;
        length = word_length(data, size, &from);
    }
    if (length > sizeof word || size - old + length > capacity)
        return size;
    memcpy(word, data + from, length);
    memmove(data + to + length, data + to + old, size - to - old);
    memcpy(data + to, word, length);
    return size - old + length;
}
