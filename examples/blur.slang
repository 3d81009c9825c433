// One direction of a separable Gaussian blur. Compile it with -DRADIUS=N for another width.

#ifndef RADIUS
#define RADIUS 4
#endif

struct Params
{
    int2 direction; // (1, 0) or (0, 1)
    float sigma;
};

ConstantBuffer<Params> params;
Texture2D<float4> source;
[format("rgba16f")] WTexture2D<float4> destination;

float gaussian(float distance, float sigma)
{
    return exp(-distance * distance / (2 * sigma * sigma));
}

[shader("compute")]
[numthreads(8, 8, 1)]
void main(uint2 pixel : SV_DispatchThreadID)
{
    uint2 size;
    source.GetDimensions(size.x, size.y);
    if (any(pixel >= size))
        return;

    float4 sum = 0;
    float total = 0;
    for (int offset = -RADIUS; offset <= RADIUS; offset++)
    {
        int2 neighbour = clamp(int2(pixel) + offset * params.direction, 0, int2(size) - 1);
        float weight = gaussian(float(offset), params.sigma);
        sum += weight * source.Load(int3(neighbour, 0));
        total += weight;
    }
    destination.Store(pixel, sum / total);
}
