// Look-ups in the prelude's tables. They hold offsets instead of pointers, so loading the program
// touches none of their pages.

#include "core/prelude/prelude.h"

#include "core/ir/ir.h"

#include <stdlib.h>
#include <string.h>

typedef struct Span {
    uint32_t offset, length;
} Span;

// Sorted by the key's length, then by its bytes.
typedef struct Entry {
    Span key;
    Span text[2]; // for HLSL and for Slang
} Entry;

// The vocabulary of intrinsics.def.
enum {
    SCALARS_INT32 = 1 << SCALAR_I32 | 1 << SCALAR_U32,
    SCALARS_UINT = 1 << SCALAR_U32,
    SCALARS_DOUBLE = 1 << SCALAR_F64,
    SCALARS_BITS16 = 1 << SCALAR_I16 | 1 << SCALAR_U16 | 1 << SCALAR_F16,
    SCALARS_BITS32 = SCALARS_INT32 | 1 << SCALAR_F32,
    SCALARS_LOGICAL = SCALARS_INTEGER | SCALARS_BOOL,
    SCALARS_ATOMIC = SCALARS_INT32 | 1 << SCALAR_I64 | 1 << SCALAR_U64,
    SCALARS_ATOMIC_FLOAT = SCALARS_ATOMIC | SCALARS_FLOAT,
    SHAPES_ROWS = SHAPES_ANY | 0x80,
    SHAPES_FLAT = SHAPES_SCALAR | SHAPES_VECTOR,
    SHAPES_NOT_VECTOR = SHAPES_SCALAR | SHAPES_MATRIX,
    DIALECTS_BOTH = DIALECTS_SLANG | DIALECTS_HLSL,
    IR_SOURCE = 0,
};

#define INTRINSIC(name, signature, scalars, shapes, dialects, op)                                            \
    {                                                                                                        \
        #name,                                                                                               \
        #signature,                                                                                          \
        SCALARS_##scalars,                                                                                   \
        SHAPES_##shapes & 0x7F,                                                                              \
        DIALECTS_##dialects,                                                                                 \
        SHAPES_##shapes >> 7,                                                                                \
        IR_##op},

#include "prelude_tables.h"

const Intrinsic *prelude_intrinsics(const Name *name, uint32_t *count)
{
    const Intrinsic *first = INTRINSICS;
    const Intrinsic *end = INTRINSICS + COUNT_OF(INTRINSICS);
    for (const Intrinsic *high = end; first < high;) {
        const Intrinsic *middle = first + (high - first) / 2;
        if (strcmp(middle->name, name->text) < 0)
            first = middle + 1;
        else
            high = middle;
    }
    *count = 0;
    while (first + *count < end && strcmp(first[*count].name, name->text) == 0)
        ++*count;
    return *count ? first : NULL;
}

static int compare_key(const void *wanted, const void *candidate)
{
    const PreludeSource *key = wanted;
    const Entry *entry = candidate;
    if (key->length != entry->key.length)
        return key->length < entry->key.length ? -1 : 1;
    return memcmp(key->text, KEYS + entry->key.offset, key->length);
}

PreludeSource prelude_source(const char *key, size_t length, bool is_slang)
{
    PreludeSource wanted = {key, (uint32_t)length};
    const Entry *entry = bsearch(&wanted, ENTRIES, COUNT_OF(ENTRIES), sizeof(Entry), compare_key);
    if (!entry || !entry->text[is_slang].length)
        return (PreludeSource){0};
    return (PreludeSource){TEXTS + entry->text[is_slang].offset, entry->text[is_slang].length};
}

const char *prelude_key(uint32_t index)
{
    return index < COUNT_OF(ENTRIES) ? KEYS + ENTRIES[index].key.offset : NULL;
}

const char *prelude_missing_feature(const Name *name)
{
    static const struct {
        char part[24], feature[32];
    } missing[] = {
        {"NodeInput", "work graphs"},
        {"NodeOutput", "work graphs"},
        {"RemainingRecursion", "work graphs"},
        {"TessFactors", "tessellation's helpers"},
        {"GetRenderTargetSample", "queries of the render target"},
        {"TorchTensor", "PyTorch tensors"},
        {"UntypedResourceHandle", "untyped descriptors"},
        {"UntypedSamplerHandle", "untyped descriptors"},
        {"TextureFootprint", "texture footprints"},
        {"FeedbackTexture", "sampler feedback"},
        {"TensorView", "PyTorch tensors"},
        {"FloatE4M3", "8-bit floats"},
        {"FloatE5M2", "8-bit floats"},
        {"BFloat16", "bfloat16"},
        {"__DynamicResource", "untyped descriptors"},
    };
    for (size_t i = 0; i < COUNT_OF(missing); i++)
        if (strstr(name->text, missing[i].part))
            return missing[i].feature;
    return NULL;
}
