// A buffer that is only given an unset value is still part of the interface.
// compile: spirv
// contains spirv: OpDecorate %output Binding 0
RWStructuredBuffer<float4> output;

[shader("compute")] [numthreads(1, 1, 1)]
void main()
{
    float4 unset;
    output[0] = unset;
}
