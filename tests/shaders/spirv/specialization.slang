// Specialization constants size arrays and workgroups.
// run: spirv
// constant 3: 4
// expect output: 8 7 6 5
[vk::constant_id(3)] const int size = 2;
RWStructuredBuffer<int> output;
groupshared int shared_values[size * 2];

[shader("compute")] [numthreads(size, 1, 1)]
void main(uint index : SV_GroupIndex)
{
    shared_values[size + index] = size + index + 1;
    GroupMemoryBarrierWithGroupSync();
    output[index] = shared_values[size * 2 - 1 - index];
}
