// Hit attributes are loaded once, and a payload again after the ray that it went with.
// compile: spirv
// flags: -fspv-target-env=vulkan1.2
// lacks spirv: OpLoad %v2float.*\n(.*\n)*.*OpLoad %v2float
// contains spirv: OpTraceRay.*\n(.*\n)*.*OpLoad
struct Payload { float3 color; };
struct Attributes { float2 weights; };
RaytracingAccelerationStructure scene;

[shader("closesthit")]
void hit(inout Payload payload, Attributes attributes)
{
    Payload next = { float3(1 - attributes.weights.x, attributes.weights.y, attributes.weights.x) };
    TraceRay(scene, 0, 255, 0, 0, 0, (RayDesc)0, next);
    payload.color = next.color;
}
