// A stream can be passed to a function.
// run: spirv
// expect target0: 3.0 3.0 3.0 3.0
struct Vertex { float4 position : SV_Position; float value; }

[shader("vertex")]
Vertex vertexMain(uint id : SV_VertexID)
{
    return { float4(id == 1 ? 3 : -1, id == 2 ? 3 : -1, 0, 1), id };
}

void emit(inout TriangleStream<Vertex> stream, float4 position, float value)
{
    stream.Append(Vertex(position, value));
}

[shader("geometry")] [maxvertexcount(3)]
void geometryMain(triangle Vertex corners[3], inout TriangleStream<Vertex> stream)
{
    for (int i = 0; i < 3; i++)
        emit(stream, corners[i].position, corners[1].value + corners[2].value);
    stream.RestartStrip();
}

[shader("fragment")]
float4 fragmentMain(Vertex input) : SV_Target
{
    return input.value;
}
