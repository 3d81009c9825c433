// A lane that is not constant, in versions with and without an instruction for it.
// run: spirv
// variant: -fspv-target-env=vulkan1.1
// variant: -fspv-target-env=vulkan1.3
// input output: 2
// expect output: 20 20 20 20
RWStructuredBuffer<uint> output;

[shader("compute")] [numthreads(4, 1, 1)]
void main(uint index : SV_GroupIndex)
{
    uint value = QuadReadLaneAt(index * 10, output[0]);
    AllMemoryBarrierWithGroupSync();
    output[index] = value;
}
