// Stated places go first, and the rest fill the gaps in order. Unused resources count.
// run: spirv
// flags: -fvk-t-shift 10 0 -fvk-t-shift 20 1
// input @0.10: 1
// input @1.21: 2
// input @0.3: 3
// input @0.2: 4
// input @0.0: 5
// expect @0.4: 1 2 3 4 5
StructuredBuffer<int> shifted : register(t0);
StructuredBuffer<int> spaced : register(t1, space1);
[[vk::binding(3)]] StructuredBuffer<int> stated : register(t5, space2);
SamplerState unused;
int loose;
RWStructuredBuffer<int> output;
cbuffer Constants : register(b0) { int constant; }

[numthreads(1, 1, 1)]
void main()
{
    output[0] = shifted[0];
    output[1] = spaced[0];
    output[2] = stated[0];
    output[3] = loose;
    output[4] = constant;
}
