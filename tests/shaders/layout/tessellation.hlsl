// The patch-constant function reads what the other invocations wrote, and passes on data of its own.
// run: spirv
// expect target0: 60.0 20.0 0.0 1.0
struct Corner { float4 position : POSITION; float weight : WEIGHT; };
struct Patch { float edges[3] : SV_TessFactor; float inside : SV_InsideTessFactor; float total : TOTAL; };
struct Vertex { float4 position : SV_Position; float2 data : DATA; };

[shader("vertex")]
Corner vertexMain(uint id : SV_VertexID)
{
    Corner corner = { id == 1 ? 3 : -1, id == 2 ? 3 : -1, 0, 1, id + 1 };
    return corner;
}

Patch perPatch(const OutputPatch<Corner, 3> corners)
{
    Patch patch = { 1, 1, 1, 1, corners[0].weight + corners[1].weight + corners[2].weight };
    return patch;
}

[shader("hull")] [domain("tri")] [partitioning("integer")] [outputtopology("triangle_cw")]
[outputcontrolpoints(3)] [patchconstantfunc("perPatch")]
Corner hullMain(InputPatch<Corner, 3> corners, uint id : SV_OutputControlPointID)
{
    Corner corner = corners[id];
    corner.weight *= 10;
    return corner;
}

[shader("domain")] [domain("tri")]
Vertex domainMain(const OutputPatch<Corner, 3> corners, float3 at : SV_DomainLocation, Patch patch)
{
    Vertex result = { corners[0].position * at.x + corners[1].position * at.y + corners[2].position * at.z,
                      patch.total, corners[1].weight };
    return result;
}

[shader("pixel")]
float4 fragmentMain(Vertex input) : SV_Target
{
    return float4(input.data, 0, 1);
}
