// run: spirv wgsl
// flags: -Iinclude -DEXTRA=1
// expect output: 42 1
#define HEADER "include/outer.h"
#include HEADER
#include <outer.h>
#include <nested/inner.h>
RWStructuredBuffer<int> output;

[numthreads(1, 1, 1)]
void main()
{
    output[0] = outer + EXTRA;
#if __has_include(<outer.h>) && !__has_include("absent.h") && __SHADER_TARGET_STAGE == __SHADER_STAGE_COMPUTE
    output[1] = 1;
#endif
}
