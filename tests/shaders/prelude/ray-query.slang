// run: spirv
// input scene: -1.0 -1.0 4.0   1.0 -1.0 4.0   0.0 1.0 4.0
// expect output: 4.0 7.0 0.0 0.25 0.5 1.0
RaytracingAccelerationStructure scene;
RWStructuredBuffer<float> output;

[shader("compute")] [numthreads(1, 1, 1)]
void main()
{
    RayQuery<RAY_FLAG_FORCE_OPAQUE> query;
    RayDesc ray = {float3(0, 0, 0), 0, float3(0, 0, 1), 100};
    query.TraceRayInline(scene, RAY_FLAG_NONE, 0xff, ray);
    while (query.Proceed()) {}
    output[0] = query.CommittedRayT();
    output[1] = query.CommittedRayInstanceCustomIndex();
    output[2] = query.CommittedRayInstanceId();
    output[3] = query.CommittedRayBarycentrics().x;
    output[4] = query.CommittedRayBarycentrics().y;
    output[5] = query.CommittedRayObjectRayDirection().z;
}
