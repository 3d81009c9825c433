// run: spirv wgsl
// expect output: 3.0 4.0 3.0 6.0 3.0 2.0
RWStructuredBuffer<float> output;
struct Tagged { float3 v; int tag; };

[numthreads(1, 1, 1)]
void main()
{
    float2 low = { 1, 2 }, high = { { 3 }, { 4.5 } };
    Tagged straddled = { low, high };
    output[0] = straddled.v.z;
    output[1] = straddled.tag;
    float2 sized[] = { straddled, 5, 6 };
    output[2] = sizeof(sized) / sizeof(float2);
    output[3] = sized[2].y;
    output[4] = float2x2(low, high)[1][0];
    output[5] = float4(0, float2x1(1, 2), 3).z;
}
