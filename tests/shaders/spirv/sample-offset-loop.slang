// A loop is unrolled when that makes the offset of a sample constant.
// run: spirv
// input source 3x1 r32float: 1.0 20.0 300.0
// expect output: 321.0
Texture2D<float> source;
SamplerState nearest;
RWStructuredBuffer<float> output;

[shader("compute")] [numthreads(1, 1, 1)]
void main()
{
    float sum = 0;
    for (int i = -1; i <= 1; i++)
        sum += source.SampleLevel(nearest, float2(0.5), 0, int2(i, 0));
    output[0] = sum;
}
