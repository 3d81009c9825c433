// Tiled deferred shading: finds the lights that touch each tile's frustum, and shades its pixels with them.
// groups: 16 16 1
// texture 0: 128x128 random floats
// storage 1: 2048 random floats
// storage 2: 65536 resulting floats
// uniform 3: 1.0 0.0 0.0 0.0 0.0 1.0 0.0 0.0 0.0 0.0 0.0 -0.45 0.0 0.0 1.0 0.5 128 128 256 0.4

struct Light {
    float3 position;
    float radius;
    float3 color;
    float cone;
};

struct Frustum {
    float4 planes[4];
    float nearest, farthest;
};

struct Camera {
    float4x4 inverseProjection;
    uint2 size;
    uint lightCount;
    float roughness;
};

[[vk::binding(0)]] Texture2D<float4> normalAndDepth;
[[vk::binding(1)]] StructuredBuffer<Light> lights;
[[vk::binding(2)]] RWStructuredBuffer<float4> picture;
[[vk::binding(3)]] ConstantBuffer<Camera> camera;

#define TILE 8
#define MASKS 8
groupshared uint nearestBits, farthestBits;
groupshared uint visible[MASKS];

float3 toView(float2 pixel, float depth)
{
    float4 view = mul(camera.inverseProjection, float4(pixel / camera.size * 2 - 1, depth, 1));
    return view.xyz / view.w;
}

Light placedLight(uint index)
{
    Light light = lights[index];
    light.position = (light.position - float3(0.5, 0.5, -0.1)) * 16;
    light.radius = 1 + 2 * light.radius;
    return light;
}

Frustum tileFrustum(uint2 tile)
{
    static const uint2 OFFSETS[4] = { uint2(0, 0), uint2(1, 0), uint2(1, 1), uint2(0, 1) };
    float3 corners[4];
    [unroll] for (uint i = 0; i < 4; i++)
        corners[i] = toView((tile + OFFSETS[i]) * TILE, 1);
    Frustum frustum;
    [unroll] for (uint j = 0; j < 4; j++)
        frustum.planes[j] = float4(normalize(cross(corners[j], corners[(j + 1) % 4])), 0);
    frustum.nearest = asfloat(nearestBits);
    frustum.farthest = asfloat(farthestBits);
    return frustum;
}

bool touches(Frustum frustum, Light light)
{
    if (light.position.z + light.radius < frustum.nearest || light.position.z - light.radius > frustum.farthest)
        return false;
    for (uint i = 0; i < 4; i++) {
        if (dot(frustum.planes[i], float4(light.position, 1)) < -light.radius)
            return false;
    }
    return true;
}

float3 shade(Light light, float3 position, float3 normal)
{
    float3 toLight = light.position - position;
    float falloff = saturate(1 - dot(toLight, toLight) / (light.radius * light.radius));
    float3 l = normalize(toLight), h = normalize(l - normalize(position));
    if (light.cone > 0.5)
        falloff *= smoothstep(light.cone - 0.2, light.cone, -l.z);
    float a2 = pow(camera.roughness, 4);
    float d = pow(saturate(dot(normal, h)), 2) * (a2 - 1) + 1;
    float fresnel = 0.04 + 0.96 * pow(1 - saturate(dot(l, h)), 5);
    return light.color * (1 - fresnel + fresnel * a2 / (3.14159265 * d * d)) * saturate(dot(normal, l)) * falloff * falloff;
}

[numthreads(TILE, TILE, 1)]
void main(uint2 pixel : SV_DispatchThreadID, uint2 tile : SV_GroupID, uint lane : SV_GroupIndex)
{
    if (lane == 0) {
        nearestBits = 0x7f7fffff;
        farthestBits = 0;
    }
    if (lane < MASKS)
        visible[lane] = 0;
    GroupMemoryBarrierWithGroupSync();

    float4 surface = normalAndDepth.Load(int3(pixel, 0));
    float3 position = toView(pixel + 0.5, surface.w);
    InterlockedMin(nearestBits, asuint(position.z));
    InterlockedMax(farthestBits, asuint(position.z));
    GroupMemoryBarrierWithGroupSync();

    Frustum frustum = tileFrustum(tile);
    for (uint index = lane; index < camera.lightCount; index += TILE * TILE) {
        if (touches(frustum, placedLight(index)))
            InterlockedOr(visible[index / 32], 1u << (index % 32));
    }
    GroupMemoryBarrierWithGroupSync();

    float3 color = 0;
    for (uint word = 0; word < MASKS; word++) {
        for (uint mask = visible[word]; mask != 0; mask &= mask - 1)
            color += shade(placedLight(word * 32 + firstbitlow(mask)), position, normalize(surface.xyz * 2 - 1));
    }
    picture[pixel.y * camera.size.x + pixel.x] = float4(color, 1);
}
