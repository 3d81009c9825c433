// A histogram of the luminance of packed pixels, for automatic exposure, weighted towards the centre.
// groups: 16 16 1
// storage 0: 262144 random uints
// storage 1: 64 resulting uints
// uniform 2: 512 512 -8.0 0.125

[[vk::binding(0)]] StructuredBuffer<uint> pixels;
[[vk::binding(1)]] RWStructuredBuffer<uint> histogram;
[[vk::binding(2)]] cbuffer Exposure { uint2 size; float darkest, inverseRange; };

#define BINS 64
groupshared uint bins[BINS];

float3 unpackColor(uint packed)
{
    return float3(packed & 0xff, (packed >> 8) & 0xff, (packed >> 16) & 0xff) / 256.0;
}

uint binOf(float3 color)
{
    float luminance = dot(color * color, float3(0.25, 0.625, 0.125));
    if (luminance < 0.004)
        return 0;
    return uint(saturate((log2(luminance) - darkest) * inverseRange) * (BINS - 2) + 1);
}

[numthreads(8, 8, 1)]
void main(uint2 id : SV_DispatchThreadID, uint lane : SV_GroupIndex)
{
    bins[lane] = 0;
    GroupMemoryBarrierWithGroupSync();
    for (uint y = 0; y < 4; y++) {
        for (uint x = 0; x < 4; x++) {
            uint2 pixel = id * 4 + uint2(x, y);
            if (any(pixel >= size))
                continue;
            int2 offset = abs(int2(pixel) - int2(size / 2));
            uint weight = max(offset.x, offset.y) < int(size.y / 4) ? 4 : 1;
            InterlockedAdd(bins[binOf(unpackColor(pixels[pixel.y * size.x + pixel.x]))], weight);
        }
    }
    GroupMemoryBarrierWithGroupSync();
    if (bins[lane] != 0)
        InterlockedAdd(histogram[lane], bins[lane]);
}
