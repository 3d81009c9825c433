// Multiplies two matrices in tiles of groupshared memory. Each thread computes a 2x2 block.
// groups: 8 8 1
// storage 0: 16384 random floats
// storage 1: 16384 random floats
// storage 2: 16384 resulting floats
// uniform 3: 128 128 128 0.5

[[vk::binding(0)]] StructuredBuffer<float> left;
[[vk::binding(1)]] StructuredBuffer<float> right;
[[vk::binding(2)]] RWStructuredBuffer<float> product;
[[vk::binding(3)]] cbuffer Sizes { uint rows, columns, depth; float alpha; };

#define TILE 16
#define BLOCK 2
groupshared float leftTile[TILE][TILE];
groupshared float rightTile[TILE][TILE];

[numthreads(TILE / BLOCK, TILE / BLOCK, 1)]
void main(uint2 group : SV_GroupID, uint2 thread : SV_GroupThreadID)
{
    const uint2 local = thread * BLOCK;
    const uint2 corner = group * TILE + local;
    float sums[BLOCK][BLOCK] = { { 0, 0 }, { 0, 0 } };

    for (uint start = 0; start < depth; start += TILE) {
        [unroll] for (uint i = 0; i < BLOCK * BLOCK; i++) {
            uint x = i % BLOCK, y = i / BLOCK;
            leftTile[local.y + y][local.x + x] = corner.y + y < rows ? left[(corner.y + y) * depth + start + local.x + x] : 0;
            rightTile[local.y + y][local.x + x] = corner.x + x < columns ? right[(start + local.y + y) * columns + corner.x + x] : 0;
        }
        GroupMemoryBarrierWithGroupSync();
        for (uint k = 0; k < TILE; k++) {
            [unroll] for (uint y = 0; y < BLOCK; y++) {
                [unroll] for (uint x = 0; x < BLOCK; x++)
                    sums[y][x] += leftTile[local.y + y][k] * rightTile[k][local.x + x];
            }
        }
        GroupMemoryBarrierWithGroupSync();
    }
    for (uint y = 0; y < BLOCK; y++)
        for (uint x = 0; x < BLOCK; x++)
            if (corner.y + y < rows && corner.x + x < columns)
                product[(corner.y + y) * columns + corner.x + x] = alpha * sums[y][x];
}
