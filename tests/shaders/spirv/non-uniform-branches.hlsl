// The mark survives a join of branches.
// compile: spirv
// contains spirv: (?s)OpDecorate (%\w+) NonUniform.*\1 = OpSampledImage
Texture2D textures[];
SamplerState nearest;

uint pick(uint index)
{
    [branch] if (index > 7)
        return NonUniformResourceIndex(index / 3);
    return 0;
}

[shader("pixel")]
float4 main(uint index : INDEX, float2 uv : UV) : SV_Target
{
    return textures[pick(index)].Sample(nearest, uv);
}
