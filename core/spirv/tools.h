// What Kiln asks of SPIRV-Tools: validation, disassembly and extra optimization.

#ifndef KILN_SPIRV_TOOLS_H
#define KILN_SPIRV_TOOLS_H

#include "core/base/compile.h"

// The rules that a module is judged by. The SPIR-V version is the module's own.
typedef struct SpirvEnvironment {
    bool is_vulkan;
    bool scalar_block_layout;
} SpirvEnvironment;

typedef enum SpirvVerdict {
    SPIRV_VALID,
    SPIRV_INVALID,
    SPIRV_UNJUDGED, // the module uses something newer than the linked validator
} SpirvVerdict;

// For SPIRV_INVALID, `*message` says why. A module that spirv_read refuses ends the compile.
SpirvVerdict spirv_validate(Compile *compile, WordVec module, SpirvEnvironment environment,
                            const char **message);

// These end the compile when they fail.
Text spirv_disassemble(Compile *compile, WordVec module);
WordVec spirv_optimize(Compile *compile, WordVec module, SpirvEnvironment environment, bool for_size);

const char *spirv_tools_version(void);

#endif
