// Translates OpenCL and SYCL kernels between LLVM IR and SPIR-V.

#ifndef KILN_KERNEL_KERNEL_H
#define KILN_KERNEL_KERNEL_H

#include "core/base/compile.h"
#include "core/kiln.h"

// `language` is LLVM (text or bitcode, told apart by content) or SPIRV, and `target` a form of the other.
// The input is raw bytes, and must outlive the compile. Any error stops the compile.
KilnBytes kernel_translate(Compile *compile, const char *path, KilnBytes input, KilnLanguage language,
                           KilnTarget target, bool *validated);

#endif
