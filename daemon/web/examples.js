// The playground's examples.

/** @type {{title: string, language: string, entry: string, stage: string, source: string}[]} */
export const examples = [
  {
    title: "Compute: tone mapping", language: "slang", entry: "", stage: "",
    source: `struct Settings
{
    float exposure;
    uint count;
};

ConstantBuffer<Settings> settings;
RWStructuredBuffer<float4> pixels;

[shader("compute")]
[numthreads(64, 1, 1)]
void main(uint3 id : SV_DispatchThreadID)
{
    if (id.x >= settings.count)
        return;
    float3 color = pixels[id.x].rgb * settings.exposure;
    pixels[id.x] = float4(color / (1.0 + color), 1.0);
}
`,
  },
  {
    title: "Interfaces and generics", language: "slang", entry: "", stage: "",
    source: `interface IShape
{
    float distance(float2 at);
}

struct Circle : IShape
{
    float radius;
    float distance(float2 at) { return length(at) - radius; }
}

float coverage<S : IShape>(S shape, float2 at)
{
    return 1.0 - smoothstep(-0.01, 0.01, shape.distance(at));
}

ConstantBuffer<Circle> circle;

[shader("fragment")]
float4 main(float2 uv : TEXCOORD0) : SV_Target
{
    Circle shape = circle;
    return float4(1.0, 0.5, 0.1, coverage(shape, uv * 2.0 - 1.0));
}
`,
  },
  {
    title: "HLSL: a lit texture", language: "hlsl", entry: "main", stage: "fragment",
    source: `cbuffer Light : register(b0)
{
    float3 direction;
    float ambient;
};

Texture2D albedo : register(t1);
SamplerState trilinear : register(s2);

float4 main(float3 normal : NORMAL, float2 uv : TEXCOORD0) : SV_Target
{
    float lit = saturate(dot(normalize(normal), -direction)) + ambient;
    return albedo.Sample(trilinear, uv) * float4(lit.xxx, 1.0);
}
`,
  },
];
