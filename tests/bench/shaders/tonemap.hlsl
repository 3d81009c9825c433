// Exposure, a filmic curve and a vignette.
struct Settings { float exposure; float vignette; };
[[vk::binding(0)]] ConstantBuffer<Settings> settings;
[[vk::binding(1)]] Texture2D<float4> scene;
[[vk::binding(2)]] SamplerState bilinear;

float3 filmic(float3 color)
{
    return saturate(color * (2.5 * color + 0.03) / (color * (2.4 * color + 0.6) + 0.14));
}

float4 main(float2 uv : TEXCOORD0) : SV_Target
{
    float3 color = scene.Sample(bilinear, uv).rgb * exp2(settings.exposure);
    float2 offset = uv * 2 - 1;
    color *= 1 - settings.vignette * dot(offset, offset);
    color = filmic(color);
    color = pow(color, 1 / 2.2);
    return float4(color, 1);
}
