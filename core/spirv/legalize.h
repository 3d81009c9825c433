// The passes that bring a module to what Vulkan can express, in the order that they run. Each leaves dead
// code behind. Afterwards every instruction has a direct spelling in SPIR-V.

#ifndef KILN_SPIRV_LEGALIZE_H
#define KILN_SPIRV_LEGALIZE_H

#include "core/ir/builder.h"
#include "core/spirv/laid_types.h"

void spirv_legalize_addresses(IrModule *module);
void spirv_legalize_images(IrModule *module);
void spirv_legalize_buffers(IrModule *module, LaidTypes *laid);

void spirv_legalize_queries(IrModule *module);
void spirv_legalize_operations(IrModule *module);
void spirv_mark_non_uniform(IrModule *module);

static inline void spirv_walk_functions(IrModule *module, void (*visit)(void *context, IrRef ref),
                                        void *context)
{
    for (uint32_t i = 0; i < module->functions.count; i++)
        ir_walk(module, ir_inst(module, module->functions.items[i])->function->body, visit, context);
}

// Where the optional operands of image instructions stand.
enum { IMAGE_OPERAND, SAMPLER_OPERAND, SAMPLED_COORDINATE, SAMPLED_REFERENCE };
enum {
    SAMPLE_BIAS = 4,
    SAMPLE_LEVEL,
    SAMPLE_DDX,
    SAMPLE_DDY,
    SAMPLE_OFFSET,
    SAMPLE_LEAST_LEVEL,
    SAMPLE_STATUS
};
enum { GATHER_COMPONENT = 4, GATHER_OFFSET, GATHER_STATUS };
enum { LOAD_COORDINATE = 1, LOAD_LEVEL, LOAD_SAMPLE, LOAD_OFFSET, LOAD_STATUS };
enum { STORE_COORDINATE = 1, STORE_VALUE, STORE_SAMPLE };
enum { TEXEL_COORDINATE = 1, TEXEL_SAMPLE };

// The scalar that Vulkan reads and writes an image's texels as.
Scalar spirv_sampled_scalar(const IrType *image);

#endif
