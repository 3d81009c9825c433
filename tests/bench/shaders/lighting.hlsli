// Punctual lights with shadows, and light from the environment.
#ifndef LIGHTING_HLSLI
#define LIGHTING_HLSLI

#define PI 3.14159265
#define CASCADES 4
#define LIGHT_DIRECTIONAL 0
#define LIGHT_POINT 1
#define LIGHT_SPOT 2

struct Light
{
    float3 position;
    float range;
    float3 direction;
    uint kind;
    float3 color;
    float coneCosine;
};

struct Surface
{
    float3 position;
    float3 normal;
    float3 albedo;
    float3 emission;
    float roughness;
    float metalness;
    float occlusion;
};

struct Varyings
{
    float3 position : POSITION0;
    float3 normal : NORMAL0;
    float4 tangent : TANGENT0;
    float2 uv : TEXCOORD0;
};

[[vk::binding(0)]] cbuffer Frame
{
    float4x4 shadowTransforms[CASCADES];
    float4 cascadeEnds;
    float3 eye;
    uint lightCount;
    float3 fogColor;
    float fogDensity;
    float time;
};

[[vk::binding(1)]] StructuredBuffer<Light> lights;
[[vk::binding(2)]] Texture2DArray<float> shadowMap;
[[vk::binding(3)]] TextureCube<float4> environment;
[[vk::binding(4)]] Texture2DArray<float4> materials;
[[vk::binding(5)]] SamplerState trilinear;
[[vk::binding(6)]] SamplerComparisonState shadowSampler;

float distribution(float normalDotHalf, float alpha)
{
    float d = normalDotHalf * normalDotHalf * (alpha * alpha - 1) + 1;
    return alpha * alpha / (PI * d * d);
}

float visibility(float normalDotView, float normalDotLight, float alpha)
{
    float view = normalDotLight * lerp(normalDotView, 1, alpha);
    float light = normalDotView * lerp(normalDotLight, 1, alpha);
    return 0.5 / max(view + light, 1e-5);
}

float3 fresnel(float3 reflectance, float cosine)
{
    return reflectance + (1 - reflectance) * pow(1 - cosine, 5);
}

float3 reflectanceOf(Surface surface)
{
    return lerp(float3(0.04, 0.04, 0.04), surface.albedo, surface.metalness);
}

float shadow(float3 position)
{
    float depth = length(position - eye);
    uint cascade = 0;
    for (uint i = 0; i < CASCADES - 1; i++)
    {
        if (depth > cascadeEnds[i])
            cascade = i + 1;
    }
    float4 projected = mul(shadowTransforms[cascade], float4(position, 1));
    projected.xyz /= projected.w;

    float lit = 0;
    for (int y = -1; y <= 1; y++)
    {
        for (int x = -1; x <= 1; x++)
        {
            float2 uv = projected.xy * 0.5 + 0.5 + float2(x, y) / 2048;
            lit += shadowMap.SampleCmpLevelZero(shadowSampler, float3(uv, cascade), projected.z);
        }
    }
    return lit / 9;
}

float3 incoming(Light light, float3 position, out float3 direction)
{
    if (light.kind == LIGHT_DIRECTIONAL)
    {
        direction = -light.direction;
        return light.color * shadow(position);
    }
    float3 offset = light.position - position;
    float squared = dot(offset, offset);
    direction = offset * rsqrt(squared);
    float window = saturate(1 - squared / (light.range * light.range));
    float strength = window * window / max(squared, 1e-4);
    if (light.kind == LIGHT_SPOT)
        strength *= smoothstep(light.coneCosine, 1, dot(-direction, light.direction));
    return light.color * strength;
}

float3 direct(Surface surface, float3 view)
{
    float alpha = surface.roughness * surface.roughness;
    float normalDotView = saturate(dot(surface.normal, view));
    float3 total = 0;
    for (uint i = 0; i < lightCount; i++)
    {
        float3 direction;
        float3 radiance = incoming(lights[i], surface.position, direction);
        float normalDotLight = dot(surface.normal, direction);
        if (normalDotLight <= 0)
            continue;
        float3 middle = normalize(view + direction);
        float3 specular = fresnel(reflectanceOf(surface), saturate(dot(view, middle)));
        float3 diffuse = (1 - specular) * (1 - surface.metalness) * surface.albedo / PI;
        specular *= distribution(saturate(dot(surface.normal, middle)), alpha);
        specular *= visibility(normalDotView, normalDotLight, alpha);
        total += (diffuse + specular) * radiance * normalDotLight;
    }
    return total;
}

float3 ambient(Surface surface, float3 view)
{
    float3 weight = fresnel(reflectanceOf(surface), saturate(dot(surface.normal, view)));
    float3 blurred = environment.SampleLevel(trilinear, surface.normal, 8).rgb;
    float3 mirrored = environment.SampleLevel(trilinear, reflect(-view, surface.normal), surface.roughness * 8).rgb;
    return lerp(blurred * surface.albedo, mirrored, weight) * surface.occlusion;
}

Surface baseSurface(Varyings input)
{
    float3 normal = normalize(input.normal);
    float3x3 frame = float3x3(input.tangent.xyz, cross(normal, input.tangent.xyz) * input.tangent.w, normal);
    float3 properties = materials.Sample(trilinear, float3(input.uv, 2)).rgb;

    Surface surface;
    surface.position = input.position;
    surface.albedo = materials.Sample(trilinear, float3(input.uv, 0)).rgb;
    surface.normal = normalize(mul(materials.Sample(trilinear, float3(input.uv, 1)).xyz * 2 - 1, frame));
    surface.emission = 0;
    surface.occlusion = properties.r;
    surface.roughness = max(properties.g, 0.04);
    surface.metalness = properties.b;
    return surface;
}

float4 shade(Surface surface)
{
    float3 view = normalize(eye - surface.position);
    float3 color = direct(surface, view) + ambient(surface, view) + surface.emission;
    return float4(lerp(fogColor, color, exp(-fogDensity * distance(eye, surface.position))), 1);
}

#endif
