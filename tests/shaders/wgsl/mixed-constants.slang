// Constants of different widths that arrive together, and an offset that is not constant.
// run: spirv wgsl
// input texels 2x2 r32float: 1.0 2.0 3.0 4.0
// input output: 1.0
// expect output: 1.0 16.0 4.0
Texture2D<float> texels;
SamplerState nearest;
RWStructuredBuffer<float> output;

[shader("compute")] [numthreads(1, 1, 1)]
void main()
{
    float4 wide = float4(1, 2, 3, 4);
    float2 narrow = float2(3, 4);
    for (int i = 0; i < output[0]; i++) { wide += 1; narrow *= wide.xy; }
    output[1] = wide.z + narrow.y;
    output[2] = texels.Gather(nearest, float2(0), int2(output[0])).y;
}
