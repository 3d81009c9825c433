// Marches rays through a distance field, with soft shadows and ambient occlusion.
// groups: 16 16 1
// storage 0: 65536 resulting floats
// uniform 1: 0.5 1.5 -4.0 0.7 0.48 0.8 -0.36 128

[[vk::binding(0)]] RWStructuredBuffer<float4> picture;
[[vk::binding(1)]] cbuffer View { float3 eye; float time; float3 sun; uint width; };

struct Hit {
    float distance;
    float3 color;
};

Hit makeHit(float distance, float3 color)
{
    Hit hit = { distance, color };
    return hit;
}

Hit blend(Hit a, Hit b, float radius)
{
    float h = saturate(0.5 + 0.5 * (b.distance - a.distance) / radius);
    return makeHit(lerp(b.distance, a.distance, h) - radius * h * (1 - h), lerp(b.color, a.color, h));
}

float box(float3 p, float3 extent)
{
    float3 q = abs(p) - extent;
    return length(max(q, 0)) + min(max(q.x, max(q.y, q.z)), 0);
}

Hit scene(float3 p)
{
    float s, c;
    sincos(time, s, c);
    float3 turned = p - float3(1, 0.6, 0);
    turned.xz = mul(float2x2(c, -s, s, c), turned.xz);
    Hit nearest = blend(makeHit(length(p - float3(-0.4, 0.8, 0)) - 0.8, float3(0.9, 0.2, 0.1)),
                        makeHit(box(turned, 0.5) - 0.05, float3(0.1, 0.4, 0.9)), 0.3);
    float ring = length(float2(length(p.xz) - 2.2, p.y - 0.2)) - 0.15;
    if (ring < nearest.distance)
        nearest = makeHit(ring, float3(0.9, 0.8, 0.2));
    if (p.y < nearest.distance)
        nearest = makeHit(p.y, 0.6);
    return nearest;
}

bool march(float3 direction, out float3 position, out Hit hit)
{
    float travelled = 0;
    for (int i = 0; i < 64 && travelled < 20; i++) {
        position = eye + direction * travelled;
        hit = scene(position);
        if (hit.distance < 0.001 * travelled)
            return true;
        travelled += hit.distance;
    }
    return false;
}

float3 normalAt(float3 p)
{
    const float2 e = float2(0.01, -0.01);
    return normalize(e.xyy * scene(p + e.xyy).distance + e.yyx * scene(p + e.yyx).distance +
                     e.yxy * scene(p + e.yxy).distance + e.xxx * scene(p + e.xxx).distance);
}

float shadow(float3 p)
{
    float light = 1;
    for (float t = 0.1; t < 4; t += 0.15) {
        light = min(light, 8 * scene(p + sun * t).distance / t);
        if (light <= 0)
            return 0;
    }
    return light;
}

[numthreads(8, 8, 1)]
void main(uint2 pixel : SV_DispatchThreadID)
{
    float2 uv = (pixel + 0.5) / width * 2 - 1;
    float3 forward = normalize(float3(0, 0.5, 0) - eye);
    float3 side = normalize(cross(float3(0, 1, 0), forward));
    float3 direction = normalize(mul(float3(uv.x, -uv.y, 1.5), float3x3(side, cross(forward, side), forward)));

    float3 color = lerp(float3(0.7, 0.8, 0.9), float3(0.2, 0.4, 0.8), saturate(direction.y));
    float3 position;
    Hit hit;
    if (march(direction, position, hit)) {
        float3 normal = normalAt(position);
        float open = 1;
        [unroll] for (int i = 1; i <= 3; i++)
            open -= (0.1 * i - scene(position + normal * 0.1 * i).distance) / i;
        color = hit.color * (saturate(dot(normal, sun)) * shadow(position) + 0.2 * saturate(open));
    }
    picture[pixel.y * width + pixel.x] = float4(pow(color, 1 / 2.2), 1);
}
