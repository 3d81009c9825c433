// The WGSL back end's diagnostics.

#ifndef KILN_WGSL_CODES_H
#define KILN_WGSL_CODES_H

enum {
    CODE_WGSL_FEATURE = 900,
    CODE_WGSL_STAGE = 901,
    CODE_WGSL_LAYOUT = 902,
    CODE_WGSL_UNIFORMITY = 903,
    CODE_WGSL_NESTING = 904,
};

#endif
