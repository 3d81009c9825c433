// run: spirv wgsl
// expect output: 6.0 6.0 6.0 6.0  0.0 0.5 1.0 1.5  1.0 0.0 3.0 2.0
// contains wgsl: enable f16;
// contains wgsl: enable subgroups;
RWStructuredBuffer<float> output;

[shader("compute")] [numthreads(4, 1, 1)]
void main(uint id : SV_GroupIndex)
{
    output[id] = WaveActiveSum(id);
    output[id + 4] = half(WavePrefixCountBits(true)) * 0.5h;
    output[id + 8] = WaveReadLaneAt(id, id ^ 1);
}
