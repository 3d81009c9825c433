// run: spirv wgsl
// expect output: 3 3 3 3
// contains wgsl: workgroupUniformLoad
RWStructuredBuffer<uint> output;
groupshared uint rounds;

uint lane(uint id) { if (id > 100) return 0; return id; }

[shader("compute")] [numthreads(4, 1, 1)]
void main(uint id : SV_GroupIndex, uint3 group : SV_GroupID)
{
    if (lane(id) == 0)
        rounds = 3;
    if (lane(group.x) > 5)
        return;
    GroupMemoryBarrierWithGroupSync();
    uint count = rounds;
    for (uint i = 0; i < count; i++) {
        output[id] += 1;
        GroupMemoryBarrierWithGroupSync();
    }
}
