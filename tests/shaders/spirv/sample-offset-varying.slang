Texture2D<float> source;
SamplerState nearest;
RWStructuredBuffer<float> output;

[shader("compute")] [numthreads(1, 1, 1)]
void main(int2 id : SV_DispatchThreadID)
{
    output[0] = source.SampleLevel(nearest, float2(0.5), 0, id); // error: E0855 must be a constant
}
