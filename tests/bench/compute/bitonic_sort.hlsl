// Sorts each block of 256 particles by depth, with their indices.
// groups: 64 1 1
// storage 0: 16384 random floats
// storage 1: 16384 resulting uints
// uniform 2: 16300 1 0 0

[[vk::binding(0)]] StructuredBuffer<float> depths;
[[vk::binding(1)]] RWStructuredBuffer<uint> order;
[[vk::binding(2)]] cbuffer Settings { uint count; uint farthestFirst; };

struct Item {
    float key;
    uint index;
};

#define BLOCK 256
groupshared Item items[BLOCK];

Item loadItem(uint index)
{
    Item item = { -1.0, index };
    if (index < count)
        item.key = depths[index];
    return item;
}

bool precedes(Item a, Item b)
{
    if (a.key == b.key)
        return a.index < b.index;
    return farthestFirst ? a.key > b.key : a.key < b.key;
}

[numthreads(BLOCK / 2, 1, 1)]
void main(uint group : SV_GroupID, uint lane : SV_GroupIndex)
{
    const uint first = group * BLOCK;
    items[lane] = loadItem(first + lane);
    items[lane + BLOCK / 2] = loadItem(first + lane + BLOCK / 2);
    GroupMemoryBarrierWithGroupSync();

    for (uint run = 2; run <= BLOCK; run <<= 1) {
        for (uint gap = run >> 1; gap > 0; gap >>= 1) {
            uint low = (lane & ~(gap - 1)) << 1 | (lane & (gap - 1));
            uint high = low | gap;
            Item a = items[low], b = items[high];
            if (precedes(b, a) == ((low & run) == 0)) {
                items[low] = b;
                items[high] = a;
            }
            GroupMemoryBarrierWithGroupSync();
        }
    }
    order[first + lane] = items[lane].index;
    order[first + lane + BLOCK / 2] = items[lane + BLOCK / 2].index;
}
