// run: spirv wgsl
// draw: 2x1
// input albedo 1x1: 0.25 0.5 0.75 1.0
// expect target0: 0.25 0.5 0.75 1.0  7.0 2.0 3.0 1.0
// contains wgsl: diagnostic\(off, derivative_uniformity\)
// contains wgsl: @interpolate\(flat\)
Texture2D albedo;
SamplerState nearest;
struct Inner { int id; float2 pair[2]; };
struct Varyings { float4 position : SV_Position; Inner inner : DATA; };

[shader("vertex")]
Varyings vertexMain(uint id : SV_VertexID)
{
    return { float4(id == 1 ? 3 : -1, id == 2 ? 3 : -1, 0, 1), { 7, { float2(1, 2), float2(3, 4) } } };
}

[shader("fragment")]
float4 fragmentMain(Varyings input) : SV_Target
{
    if (input.position.x < 1)
        return albedo.Sample(nearest, float2(0.5));
    return float4(input.inner.id, input.inner.pair[0].y, input.inner.pair[1].x, 1);
}
