// The mark must reach the sampled image, and bring its capability.
// compile: spirv
// contains spirv: OpCapability SampledImageArrayNonUniformIndexing
// contains spirv: OpExtension "SPV_EXT_descriptor_indexing"
// contains spirv: (?s)OpDecorate (%\w+) NonUniform.*\1 = OpSampledImage
Texture2D textures[];
SamplerState nearest;

[shader("pixel")]
float4 main(uint index : INDEX, float2 uv : UV) : SV_Target
{
    return textures[NonUniformResourceIndex(index) + 1].Sample(nearest, uv);
}
