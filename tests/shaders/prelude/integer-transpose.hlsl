// run: spirv wgsl
// input large: 16777217
// expect output: 16777217
StructuredBuffer<int> large : register(t0);
RWStructuredBuffer<int> output : register(u1);

[shader("compute")] [numthreads(1, 1, 1)]
void main() { output[0] = transpose(int2x3(0, 0, large[0], 0, 0, 0))[2][0]; }
