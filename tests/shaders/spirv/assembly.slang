// Local names, extended instructions and enumerants in inline SPIR-V.
// run: spirv
// input output: -6
// expect output: 42 1 5
RWStructuredBuffer<int> output;

[shader("compute")] [numthreads(1, 1, 1)]
void main()
{
    int x = output[0];
    output[0] = spirv_asm {
        %size : $$int = OpExtInst glsl450 SAbs $x;
        result : $$int = OpIMul %size $(7)
    };
    output[1] = spirv_asm { result : $$int = OpGroupNonUniformIAdd Subgroup Reduce $(1) };
    int y = 0;
    spirv_asm { OpStore &y $(5) };
    output[2] = y;
}
