// An exclusive prefix sum of each block of 512 numbers, by an up-sweep and a down-sweep.
// groups: 256 1 1
// storage 0: 131072 random uints
// storage 1: 131072 resulting uints
// storage 2: 256 resulting uints

[[vk::binding(0)]] ByteAddressBuffer numbers;
[[vk::binding(1)]] RWByteAddressBuffer sums;
[[vk::binding(2)]] RWStructuredBuffer<uint> blockTotals;

#define GROUP 128
groupshared uint tree[GROUP + GROUP / 32];

uint padded(uint index)
{
    return index + (index >> 5);
}

uint scanGroup(uint value, uint lane, out uint total)
{
    tree[padded(lane)] = value;
    uint stride;
    for (stride = 1; stride < GROUP; stride *= 2) {
        GroupMemoryBarrierWithGroupSync();
        uint index = (lane + 1) * stride * 2 - 1;
        if (index < GROUP)
            tree[padded(index)] += tree[padded(index - stride)];
    }
    GroupMemoryBarrierWithGroupSync();
    total = tree[padded(GROUP - 1)];
    GroupMemoryBarrierWithGroupSync();
    if (lane == 0)
        tree[padded(GROUP - 1)] = 0;
    for (stride = GROUP / 2; stride > 0; stride /= 2) {
        GroupMemoryBarrierWithGroupSync();
        uint index = (lane + 1) * stride * 2 - 1;
        if (index < GROUP) {
            uint lower = tree[padded(index - stride)];
            tree[padded(index - stride)] = tree[padded(index)];
            tree[padded(index)] += lower;
        }
    }
    GroupMemoryBarrierWithGroupSync();
    return tree[padded(lane)];
}

[numthreads(GROUP, 1, 1)]
void main(uint id : SV_DispatchThreadID, uint lane : SV_GroupIndex, uint group : SV_GroupID)
{
    uint4 own = numbers.Load4(id * 16) & 0xffff;
    uint4 partial = uint4(0, own.x, own.x + own.y, own.x + own.y + own.z);
    uint total;
    sums.Store4(id * 16, partial + scanGroup(partial.w + own.w, lane, total));
    if (lane == GROUP - 1)
        blockTotals[group] = total;
}
