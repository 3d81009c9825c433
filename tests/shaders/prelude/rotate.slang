// run: spirv
// expect output: 11 10 13 12
RWStructuredBuffer<uint> output;

[shader("compute")] [numthreads(4, 1, 1)]
void main(uint index : SV_GroupIndex) { output[index] = WaveClusteredRotate(index + 10, 1, 2); }
