// compile: spirv wgsl
[[vk::binding(-1)]] Texture2D negative; // error: E0700
Texture2D wrapping : register(t4294967297); // error: E0700
Texture2D far : register(t0, space2147420894);

[shader("pixel")]
float4 main([[vk::location(-5)]] float2 uv : UV) : SV_Target // error: E0724
{
    return negative[uv] + wrapping[uv] + far[uv];
}
