// Distances are concatenated by semantic index, whatever the order of declaration.
// run: spirv
// expect target0: 1.0 2.0 3.0 1.0
[shader("vertex")]
float4 vertexMain(uint id : SV_VertexID, out float2 late : SV_ClipDistance1, out float early : SV_ClipDistance0)
    : SV_Position
{
    late = float2(2, 3);
    early = 1;
    return float4(id == 1 ? 3 : -1, id == 2 ? 3 : -1, 0, 1);
}

[shader("pixel")]
float4 fragmentMain(float3 distances : SV_ClipDistance0) : SV_Target
{
    return float4(distances, 1);
}
