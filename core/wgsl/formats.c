// The texel formats of WGSL's storage textures.

#include "core/wgsl/formats.h"

static const WgslFormat FORMATS[] = {
    {"rgba32float", 1, SCALAR_F32, false},   {"rgba16float", 2, SCALAR_F32, false},
    {"r32float", 3, SCALAR_F32, true},       {"rgba8unorm", 4, SCALAR_F32, false},
    {"rgba8snorm", 5, SCALAR_F32, false},    {"rg32float", 6, SCALAR_F32, false},
    {"rg16float", 7, SCALAR_F32, false},     {"rg11b10ufloat", 8, SCALAR_F32, false},
    {"r16float", 9, SCALAR_F32, false},      {"rgba16unorm", 10, SCALAR_F32, false},
    {"rgb10a2unorm", 11, SCALAR_F32, false}, {"rg16unorm", 12, SCALAR_F32, false},
    {"rg8unorm", 13, SCALAR_F32, false},     {"r16unorm", 14, SCALAR_F32, false},
    {"r8unorm", 15, SCALAR_F32, false},      {"rgba16snorm", 16, SCALAR_F32, false},
    {"rg16snorm", 17, SCALAR_F32, false},    {"rg8snorm", 18, SCALAR_F32, false},
    {"r16snorm", 19, SCALAR_F32, false},     {"r8snorm", 20, SCALAR_F32, false},
    {"rgba32sint", 21, SCALAR_I32, false},   {"rgba16sint", 22, SCALAR_I32, false},
    {"rgba8sint", 23, SCALAR_I32, false},    {"r32sint", 24, SCALAR_I32, true},
    {"rg32sint", 25, SCALAR_I32, false},     {"rg16sint", 26, SCALAR_I32, false},
    {"rg8sint", 27, SCALAR_I32, false},      {"r16sint", 28, SCALAR_I32, false},
    {"r8sint", 29, SCALAR_I32, false},       {"rgba32uint", 30, SCALAR_U32, false},
    {"rgba16uint", 31, SCALAR_U32, false},   {"rgba8uint", 32, SCALAR_U32, false},
    {"r32uint", 33, SCALAR_U32, true},       {"rgb10a2uint", 34, SCALAR_U32, false},
    {"rg32uint", 35, SCALAR_U32, false},     {"rg16uint", 36, SCALAR_U32, false},
    {"rg8uint", 37, SCALAR_U32, false},      {"r16uint", 38, SCALAR_U32, false},
    {"r8uint", 39, SCALAR_U32, false},
};

const WgslFormat *wgsl_find_format(uint32_t number)
{
    return number >= 1 && number <= COUNT_OF(FORMATS) ? &FORMATS[number - 1] : NULL;
}

const WgslFormat *wgsl_infer_format(const IrType *texel)
{
    // By the number of components. Every device can store these.
    static const uint8_t numbers[SCALAR_COUNT][4] = {
        [SCALAR_F32] = {3, 6, 1, 1},
        [SCALAR_F16] = {2, 2, 2, 2},
        [SCALAR_I32] = {24, 25, 21, 21},
        [SCALAR_U32] = {33, 35, 30, 30},
    };
    return wgsl_find_format(numbers[texel->scalar][ir_type_width(texel) - 1]);
}
