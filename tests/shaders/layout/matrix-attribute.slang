// A column-major matrix takes its columns from consecutive locations, and a row-major one its rows.
// run: spirv wgsl
// input location0 rg32float: 1.0 2.0 1.0 2.0 1.0 2.0
// input location1 rg32float: 3.0 4.0 3.0 4.0 3.0 4.0
// input location2 rg32float: 5.0 6.0 5.0 6.0 5.0 6.0
// input location3 rg32float: 7.0 8.0 7.0 8.0 7.0 8.0
// expect target0: 1.0 3.0 5.0 6.0
struct Vertex { float4 position : SV_Position; float4 rows; }

[shader("vertex")]
Vertex vertexMain(uint id : SV_VertexID, float2x2 byColumns, row_major float2x2 byRows)
{
    return { float4(id == 1 ? 3 : -1, id == 2 ? 3 : -1, 0, 1), float4(byColumns[0], byRows[0]) };
}

[shader("fragment")]
float4 fragmentMain(Vertex input) : SV_Target
{
    return input.rows;
}
