// One step of an all-pairs gravity simulation.
// groups: 32 1 1
// storage 0: 16384 random floats
// storage 1: 16384 resulting floats
// uniform 2: 2048 0.001 0.01 0.995

struct Body {
    float3 position;
    float mass;
    float3 velocity;
    float heat;
};

[[vk::binding(0)]] StructuredBuffer<Body> before;
[[vk::binding(1)]] RWStructuredBuffer<Body> after;
[[vk::binding(2)]] cbuffer Step { uint bodyCount; float timeStep, softening, damping; };

#define GROUP 64
groupshared float4 neighbours[GROUP];

void attract(inout float3 acceleration, float3 position, float4 other)
{
    float3 offset = other.xyz - position;
    float inverse = rsqrt(dot(offset, offset) + softening);
    acceleration += offset * (other.w * inverse * inverse * inverse);
}

[numthreads(GROUP, 1, 1)]
void main(uint id : SV_DispatchThreadID, uint lane : SV_GroupIndex)
{
    Body body = before[id];
    float3 acceleration = 0;
    for (uint first = 0; first < bodyCount; first += GROUP) {
        Body other = before[first + lane];
        neighbours[lane] = float4(other.position, other.mass);
        GroupMemoryBarrierWithGroupSync();
        for (uint i = 0; i < GROUP; i += 2) {
            attract(acceleration, body.position, neighbours[i]);
            attract(acceleration, body.position, neighbours[i + 1]);
        }
        GroupMemoryBarrierWithGroupSync();
    }
    body.velocity = (body.velocity + acceleration * timeStep) * damping;
    body.position += body.velocity * timeStep;
    body.heat = lerp(body.heat, length(acceleration), 0.1);
    after[id] = body;
}
