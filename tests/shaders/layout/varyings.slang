// Nested structs, arrays, matrices, integers and bools cross from one stage to the next.
// run: spirv wgsl
// expect target0: 6.0 7.0 9.0 1.0
struct Inner { float pair[2]; bool flag; }
struct Varyings { float4 position : SV_Position; float2x2 matrix; Inner inner; int number; }

[shader("vertex")]
Varyings vertexMain(int id : SV_VertexID)
{
    return { float4(id == 1 ? 3 : -1, id == 2 ? 3 : -1, 0, 1), float2x2(1, 2, 6, 4), { { 5, 7 }, true }, 9 };
}

[shader("fragment")]
float4 fragmentMain(Varyings v) : SV_Target
{
    return float4(v.matrix[1][0], v.inner.pair[1], v.number, v.inner.flag ? 1 : 0);
}
