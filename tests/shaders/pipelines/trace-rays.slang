// run: spirv
// dispatch: 2
// input scene: -1.0 -1.0 4.0   1.0 -1.0 4.0   0.0 1.0 4.0
// expect output: 11.0 -1.0
RaytracingAccelerationStructure scene;
RWStructuredBuffer<float> output;

struct Payload { float value; };

[shader("raygeneration")]
void generate()
{
    uint index = DispatchRaysIndex().x;
    RayDesc ray = { float3(5.0 * index, 0, 0), 0, float3(0, 0, 1), 100 };
    Payload payload = { 0 };
    TraceRay(scene, RAY_FLAG_NONE, 0xff, 0, 0, 0, ray, payload);
    output[index] = payload.value;
}

[shader("closesthit")]
void hit(inout Payload payload, BuiltInTriangleIntersectionAttributes attributes)
{
    payload.value = RayTCurrent() + InstanceID();
}

[shader("miss")]
void miss(inout Payload payload) { payload.value = -1; }
