// Narrow texels, parts of a texel, atomics on one, and an offset that is not constant.
// run: spirv
// input source 2x1: 1.0 2.0 3.0 4.0  5.0 6.0 7.0 8.0
// input counts 2x1: 1 10
// input pairs 1x1: 1.0 2.0
// expect counts: 1 15
// expect pairs: 1.0 6.0
// expect output: 10
Texture2D<float2> source;
RWTexture2D<uint> counts;
RWTexture2D<float2> pairs;
RWStructuredBuffer<uint> output;

[shader("compute")] [numthreads(1, 1, 1)]
void main()
{
    InterlockedAdd(counts[uint2(1, 0)], 5, output[0]);
    float2 pair = pairs[uint2(0, 0)];
    pair.y = source.Load(int3(0, 0, 0), int2(counts[uint2(0, 0)], 0)).y;
    pairs[uint2(0, 0)] = pair;
}
