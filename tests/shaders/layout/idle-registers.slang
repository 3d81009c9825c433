// As in slangc, the register of a shader record or a push constant is taken, though nothing is bound there.
// compile: spirv
// contains reflection: "record", "bindings": \[ \{ "kind": "shaderRecord", "index": 0 \}, \{ "kind": "descriptorTableSlot", "index": 1 \}
// contains spirv: OpDecorate %image Binding 2
// lacks spirv: Binding [01]
struct Record { float3 color; };
[vk::shader_record] ConstantBuffer<Record> record : register(b1);
[vk::push_constant] ConstantBuffer<Record> pushed : register(b0);
Texture2D<float3> image;

[shader("miss")]
void main(inout Record payload) { payload.color = record.color + pushed.color + image[uint2(0)]; }
