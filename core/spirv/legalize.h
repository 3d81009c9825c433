// The passes that bring a module to what Vulkan can express, in the order that they run. Each leaves dead
// code behind. Afterwards every instruction has a direct spelling in SPIR-V.

#ifndef KILN_SPIRV_LEGALIZE_H
#define KILN_SPIRV_LEGALIZE_H

#include "core/ir/builder.h"
#include "core/ir/image_operands.h"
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

// The scalar that Vulkan reads and writes an image's texels as.
Scalar spirv_sampled_scalar(const IrType *image);

#endif
