// Invocations write whole vertices, single fields and single components of the shared outputs.
// run: spirv
// flags: -fspv-target-env=vulkan1.3
// expect target0: 1.0 2.0 7.0 1.0
struct Vertex { float4 position : SV_Position; float2 value : VALUE; };
struct Primitive { float shade : SHADE; };

[shader("mesh")] [numthreads(3, 1, 1)] [outputtopology("triangle")]
void meshMain(uint id : SV_GroupIndex, out vertices Vertex corners[3], out indices uint3 triangles[1],
              out primitives Primitive faces[1])
{
    SetMeshOutputCounts(3, 1);
    Vertex corner = { id == 1 ? 3 : -1, id == 2 ? 3 : -1, 0, 1, 1, 0 };
    corners[id] = corner;
    corners[id].value.y = 2;
    triangles[0] = uint3(0, 1, 2);
    faces[0].shade = 7;
}

[shader("pixel")]
float4 fragmentMain(float2 value : VALUE, nointerpolation float shade : SHADE) : SV_Target
{
    return float4(value, shade, 1);
}
