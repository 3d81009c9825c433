// run: spirv
// expect target0: 0.25 0.5 0.75 1.0
struct Vertex { float4 position : SV_Position; float4 color : COLOR; };

[shader("mesh")] [numthreads(3, 1, 1)] [outputtopology("triangle")]
void meshMain(uint id : SV_GroupIndex, out vertices Vertex corners[3], out indices uint3 triangles[1])
{
    SetMeshOutputCounts(3, 1);
    corners[id] = { float4(id == 1 ? 3 : -1, id == 2 ? 3 : -1, 0, 1), float4(0.25, 0.5, 0.75, 1) };
    triangles[0] = uint3(0, 1, 2);
}

[shader("fragment")]
float4 fragmentMain(Vertex input) : SV_Target { return input.color; }
