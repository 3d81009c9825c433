// compile: spirv wgsl
// contains wgsl: shadow: texture_depth_2d_array
// contains wgsl: result: texture_storage_2d<rgba8unorm, write>
// contains wgsl: counts: texture_storage_3d<r32uint, read_write>
// contains wgsl: source: texture_storage_2d<rgba32float, read>
Texture2DArray<float> shadow;
SamplerComparisonState comparer;
SamplerState linear;
TextureCube sky;
Texture2D<uint2> ids;
Texture2DMS<float4> samples;
[format("rgba8")] RWTexture2D<float4> result;
RWTexture3D<uint> counts;
RWTexture2D<float4> source;

[shader("compute")] [numthreads(1, 1, 1)]
void main(uint3 id : SV_DispatchThreadID)
{
    float3 at = float3(id);
    uint width, height, layers, levels;
    shadow.GetDimensions(1, width, height, layers, levels);
    float4 sum = shadow.SampleCmpLevelZero(comparer, at, 0.5, int2(1, -1)) + shadow.GatherCmp(comparer, at, 0.5);
    sum += shadow.SampleLevel(linear, at, 1) + shadow.Load(int4(id, 0)) + sky.SampleGrad(linear, at, at, at);
    sum += ids.GatherGreen(linear, at.xy, int2(0, 0), int2(1, 0), int2(0, 1), int2(1, 1)) + ids[id.xy].y;
    result[id.xy] = sum + samples.Load(id.xy, 1) + source[id.xy] + width + height + layers + levels;
    counts[id] += 1;
}
