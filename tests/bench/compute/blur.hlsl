// A horizontal Gaussian blur that keeps edges, from a row of texels in groupshared memory.
// groups: 4 256 1
// texture 0: 256x256 random floats
// image 1: 256x256 resulting floats
// uniform 2: 256 256 4.0 0

[[vk::binding(0)]] Texture2D<float4> source;
[[vk::binding(1)]] RWTexture2D<float4> blurred;
[[vk::binding(2)]] cbuffer Settings { int2 size; float sharpness; };

static const int RADIUS = 6;
static const int GROUP = 64;
static const float WEIGHTS[RADIUS + 1] = { 0.1585, 0.1465, 0.1157, 0.0781, 0.0450, 0.0222, 0.0093 };
groupshared float4 row[GROUP + 2 * RADIUS];

float luminance(float3 color)
{
    return dot(color, float3(0.2126, 0.7152, 0.0722));
}

float4 fetch(int2 at)
{
    float3 color = source[clamp(at, 0, size - 1)].rgb;
    return float4(color, luminance(color));
}

[numthreads(64, 1, 1)]
void main(int2 pixel : SV_DispatchThreadID, int2 thread : SV_GroupThreadID)
{
    row[thread.x + RADIUS] = fetch(pixel);
    if (thread.x < RADIUS)
        row[thread.x] = fetch(pixel - int2(RADIUS, 0));
    else if (thread.x >= GROUP - RADIUS)
        row[thread.x + 2 * RADIUS] = fetch(pixel + int2(RADIUS, 0));
    GroupMemoryBarrierWithGroupSync();

    float4 total = 0;
    [unroll] for (int i = -RADIUS; i <= RADIUS; i++) {
        float4 tap = row[thread.x + RADIUS + i];
        float difference = tap.a - row[thread.x + RADIUS].a;
        total += float4(tap.rgb, 1) * WEIGHTS[abs(i)] * exp2(-sharpness * difference * difference);
    }
    blurred[pixel] = float4(total.rgb / total.a, 1);
}
