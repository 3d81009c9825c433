// As in slangc, reflection gives a shader record's register, though the module binds nothing there.
// compile: spirv
// contains reflection: "name": "record", "bindings": \[ \{ "kind": "descriptorTableSlot", "space": 1, "index": 2 \}, \{ "kind": "shaderRecord"
// lacks spirv: Binding 2
struct Record { float3 color; };
[vk::shader_record] ConstantBuffer<Record> record : register(b2, space1);

[shader("miss")]
void main(inout Record payload) { payload.color = record.color; }
