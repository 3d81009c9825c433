// compile: wgsl
RWStructuredBuffer<uint> output;

[shader("compute")] [numthreads(4, 1, 1)]
void main(uint id : SV_GroupIndex)
{
    if (id > 2)
        return;
    GroupMemoryBarrierWithGroupSync(); // error: E0903
    output[id] = 1;
}
