// run: spirv wgsl
// input levels 2x1 mips=2 r32float: 1.0 2.0  100.0
// input image 2x1 r32float: 5.0 6.0
// expect output: 2.0 6.0
Texture2D<float> levels;
SamplerState nearest;
[format("r32f")] RWTexture2D<float> image;
RWStructuredBuffer<float> output;

[shader("compute")] [numthreads(1, 1, 1)]
void main()
{
    output[0] = levels.SampleLevelZero(nearest, float2(0.75, 0.5));
    output[1] = image.Load(int2(0, 0), int2(1, 0));
}
