// A radix-4 Stockham transform of each row of 256 complex numbers.
// groups: 512 1 1
// storage 0: 262144 random floats
// storage 1: 262144 resulting floats
// uniform 2: -1.0 0.0625 0 0

[[vk::binding(0)]] StructuredBuffer<float2> signal;
[[vk::binding(1)]] RWStructuredBuffer<float2> spectrum;
[[vk::binding(2)]] cbuffer Transform { float direction, scale; };

static const uint SIZE = 256;
static const uint RADIX = 4;
static const float PI = 3.14159265;
groupshared float2 exchange[SIZE];

float2 times(float2 a, float2 b)
{
    return float2(a.x * b.x - a.y * b.y, a.x * b.y + a.y * b.x);
}

void butterfly(inout float2 a, inout float2 b)
{
    float2 first = a;
    a = first + b;
    b = first - b;
}

void transform4(inout float2 v[RADIX])
{
    butterfly(v[0], v[2]);
    butterfly(v[1], v[3]);
    v[3] = times(v[3], float2(0, direction));
    butterfly(v[0], v[1]);
    butterfly(v[2], v[3]);
    float2 second = v[1];
    v[1] = v[2];
    v[2] = second;
}

[numthreads(64, 1, 1)]
void main(uint row : SV_GroupID, uint lane : SV_GroupIndex)
{
    float2 v[RADIX];
    uint r;
    for (r = 0; r < RADIX; r++)
        v[r] = signal[row * SIZE + lane + r * (SIZE / RADIX)];

    for (uint span = 1; span < SIZE; span *= RADIX) {
        float angle = direction * 2 * PI * (lane % span) / (span * RADIX);
        for (r = 1; r < RADIX; r++)
            v[r] = times(v[r], float2(cos(r * angle), sin(r * angle)));
        transform4(v);

        uint first = lane / span * span * RADIX + lane % span;
        for (r = 0; r < RADIX; r++)
            exchange[first + r * span] = v[r];
        GroupMemoryBarrierWithGroupSync();
        for (r = 0; r < RADIX; r++)
            v[r] = exchange[lane + r * (SIZE / RADIX)];
        GroupMemoryBarrierWithGroupSync();
    }
    for (r = 0; r < RADIX; r++)
        spectrum[row * SIZE + lane + r * (SIZE / RADIX)] = v[r] * scale;
}
