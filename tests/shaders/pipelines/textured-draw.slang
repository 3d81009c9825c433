// run: spirv wgsl
// draw: 2x2
// input location0 rg32float: -1.0 -1.0  3.0 -1.0  -1.0 3.0
// input albedo 2x2: 1.0 0.0 0.0 1.0   0.0 1.0 0.0 1.0
// input albedo:     0.0 0.0 1.0 1.0   1.0 1.0 1.0 1.0
// input tint: 0.5 0.5 0.5 1.0
// expect target0: 0.5 0.0 0.0 1.0   0.0 0.5 0.0 1.0   0.0 0.0 0.5 1.0   0.5 0.5 0.5 1.0
// expect depth: 0.25*4
struct Tint { float4 color; };
ConstantBuffer<Tint> tint;
Texture2D<float4> albedo;
SamplerState nearest;

struct Varyings { float4 position : SV_Position; float2 uv : TEXCOORD0; };

[shader("vertex")]
Varyings vertexMain(float2 corner : POSITION)
{
    return { float4(corner, 0.25, 1), float2(corner.x, -corner.y) * 0.5 + 0.5 };
}

[shader("fragment")]
float4 fragmentMain(Varyings input) : SV_Target { return albedo.Sample(nearest, input.uv) * tint.color; }
