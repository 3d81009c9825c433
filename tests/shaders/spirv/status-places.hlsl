// A read's status may go to any place, and is wanted even if the texel is not.
// compile: spirv
// contains spirv: (?s)OpImageSparseSampleImplicitLod.*OpImageSparseGather.*OpImageSparseFetch.*OpImageWrite
Texture2D image;
SamplerState nearest;
RWStructuredBuffer<uint> statuses;
RWTexture2D<uint> marks;

[shader("pixel")]
void main(float2 uv : UV)
{
    image.Sample(nearest, uv, 0, 0, statuses[0]);
    image.Gather(nearest, uv, 0, statuses[1]);
    image.Load(int3(uv, 0), 0, marks[uv]);
}
