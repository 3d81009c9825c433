// Reflection libraries report these names, which are dxc's.
// compile: spirv
// contains spirv: OpSource HLSL 6\d0
// contains spirv: "type\.Frame"
// contains spirv: "type\.ConstantBuffer\.Light"
// contains spirv: "type\.RWStructuredBuffer\.Light"
struct Light { float4 color; };
cbuffer Frame { float exposure; };
ConstantBuffer<Light> sun;
RWStructuredBuffer<Light> lights;

[shader("compute")] [numthreads(1, 1, 1)]
void main() { lights[0].color = sun.color * exposure; }
