// run: spirv wgsl
// input levels 2x2 mips=2 r32float: 1.0 2.0 3.0 4.0  100.0
// expect output: 2.0 100.0 4.0 100.0 1.0 2.0 3.0 4.0 2.0 1.0
Texture2D<float> levels : register(t0);
SamplerState nearest : register(s1);
RWStructuredBuffer<float> output : register(u2);

[shader("compute")] [numthreads(1, 1, 1)]
void main()
{
    output[0] = levels[uint2(1, 0)];
    output[1] = levels.mips[1][uint2(0, 0)];
    output[2] = levels.Load(int3(0, 0, 0), int2(1, 1));
    output[3] = levels.SampleLevel(nearest, float2(0.5, 0.5), 1);
    float height;
    levels.GetDimensions(1, output[4], height, output[5]);
    float4 corners = levels.Gather(nearest, float2(0.5, 0.5));
    output[6] = corners.x; output[7] = corners.y; output[8] = corners.z; output[9] = corners.w;
}
