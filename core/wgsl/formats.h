// The texel formats of WGSL's storage textures.

#ifndef KILN_WGSL_FORMATS_H
#define KILN_WGSL_FORMATS_H

#include "core/ir/type.h"

typedef struct WgslFormat {
    char name[14];
    uint8_t number;     // SPIR-V's ImageFormat
    uint8_t scalar;     // what a shader reads
    bool is_read_write; // on every device
} WgslFormat;

// These give NULL if WGSL has no such format.
const WgslFormat *wgsl_find_format(uint32_t number);
const WgslFormat *wgsl_infer_format(const IrType *texel);

#endif
