// Reporting a hit changes the ray's length, and tracing may change the lane, so both are read again.
// compile: spirv
// flags: -fspv-target-env=vulkan1.2
// contains spirv: OpReportIntersection.*\n(.*\n)*.*OpLoad %float %RayTmax
// contains spirv: OpTraceRay.*\n(.*\n)*.*OpLoad %uint %SubgroupLocalInvocationId
struct Data { float2 value; };
RWStructuredBuffer<float> output;
RaytracingAccelerationStructure scene;

[shader("intersection")]
void intersect()
{
    output[0] = RayTCurrent();
    ReportHit(1.0, 0, (Data)0);
    output[1] = RayTCurrent();
}

[shader("raygeneration")]
void generate()
{
    Data payload = (Data)0;
    output[0] = WaveGetLaneIndex();
    TraceRay(scene, 0, 255, 0, 0, 0, (RayDesc)0, payload);
    output[1] = WaveGetLaneIndex();
}
