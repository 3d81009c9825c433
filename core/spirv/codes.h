// The diagnostics of the SPIR-V reader and back end.

#ifndef KILN_SPIRV_CODES_H
#define KILN_SPIRV_CODES_H

enum {
    CODE_SPIRV_MALFORMED = 850, // a binary that cannot be read
    CODE_SPIRV_INVALID = 851,   // the validator refuses the module
    CODE_SPIRV_ASSEMBLY = 852,  // a mistake in inline SPIR-V
    CODE_SPIRV_EXTENSION = 853, // an extension is needed, but not allowed
    CODE_SPIRV_VERSION = 854,   // a newer target environment is needed
    CODE_SPIRV_OPERAND = 855,   // an operand that Vulkan cannot take
    CODE_SPIRV_OPTIMIZER = 856,
};

#endif
