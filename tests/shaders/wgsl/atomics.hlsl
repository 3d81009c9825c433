// run: spirv wgsl
// input records: 0 0 0 0  7 100 0 0
// expect records: 0 28 0 0  7 -7 42 8
// expect bytes: 8 255 -7
// contains wgsl: atomic<i32>
struct Record { int4 counts; int plain; int least; int once; int copied; };
RWStructuredBuffer<Record> records;
RWByteAddressBuffer bytes;
groupshared uint arrivals;

[shader("compute")] [numthreads(8, 1, 1)]
void main(uint id : SV_GroupIndex)
{
    if (id == 0)
        arrivals = 0;
    GroupMemoryBarrierWithGroupSync();
    InterlockedAdd(arrivals, 1);
    InterlockedAdd(records[0].counts.y, id);
    InterlockedMin(records[0].least, -int(id));
    int before;
    InterlockedCompareExchange(records[0].once, 0, 42, before);
    bytes.InterlockedAdd(0, 1);
    bytes.InterlockedMin(8, -int(id));
    bytes.InterlockedOr(4, 1u << id);
    GroupMemoryBarrierWithGroupSync();
    if (id == 0)
        records[0].copied = arrivals;
}
