// The kernel translator's diagnostics.

#ifndef KILN_KERNEL_CODES_H
#define KILN_KERNEL_CODES_H

enum {
    CODE_KERNEL_SYNTAX = 1000,        // LLVM text that does not parse
    CODE_KERNEL_CORRUPT = 1001,       // truncated or damaged bitcode or SPIR-V
    CODE_KERNEL_INVALID = 1002,       // a module that breaks its language's rules
    CODE_KERNEL_INEXPRESSIBLE = 1003, // the target has no way to say it
    CODE_KERNEL_EXTENSION = 1004,     // needs an extension or a version that is not allowed
};

#endif
