// Here an unsigned variable after the offset takes the status; it is no least level.
// compile: spirv
// contains spirv: (?s)OpImageSparseSampleDrefImplicitLod.*OpImageSparseSampleDrefExplicitLod
// lacks spirv: MinLod
// contains spirv: OpDecorate %\S+ PerVertex
Texture2D<float> depths;
SamplerComparisonState nearer;

[shader("fragment")]
float main(float2 uv, float3 tint) : SV_Target
{
    uint biased, sloped;
    float lit = depths.SampleCmpBias(nearer, uv, 0.5, 1, int2(1, 0), biased);
    lit += depths.SampleCmpGrad(nearer, uv, 0.5, uv, uv, int2(1, 0), sloped);
    return CheckAccessFullyMapped(biased) && CheckAccessFullyMapped(sloped) ? lit : GetAttributeAtVertex(tint, 1).x;
}
