// One struct under each rule. Every word of the input holds its own offset.
// run: spirv
// variant: -DB=4 -DC=16 -DD=32 -DE=80
// variant: -fvk-use-gl-layout -DB=16 -DC=32 -DD=48 -DE=96
// variant: -fvk-use-dx-layout -DB=4 -DC=16 -DD=32 -DE=80
// variant: -fvk-use-scalar-layout -DB=4 -DC=16 -DD=28 -DE=52
// input @0.0: 0.0 4.0 8.0 12.0 16.0 20.0 24.0 28.0 32.0 36.0 40.0 44.0 48.0 52.0 56.0 60.0 64.0 68.0 72.0 76.0
// input @0.0: 80.0 84.0 88.0 92.0 96.0 100.0 104.0 108.0 112.0 116.0 120.0 124.0
// expect output: 0.0 0.0 0.0 0.0
struct Inner { float3 f; };
cbuffer Data { float a; float3 b; Inner c; float2x3 d; row_major float2x3 e; }
RWStructuredBuffer<float> output;

[numthreads(1, 1, 1)]
void main()
{
    output[0] = b.x - B;
    output[1] = c.f.x - C;
    output[2] = d[1][0] - (D + 4);
    output[3] = e[0][1] - (E + 4);
}
