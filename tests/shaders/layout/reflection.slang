// compile: spirv
// contains reflection: "name": "scale", "binding": \{ "kind": "uniform", "offset": 12, "size": 4
// contains reflection: "name": "quality", "binding": \{ "kind": "specializationConstant", "index": 0
// contains reflection: "name": "unused", "binding": \{ "kind": "descriptorTableSlot", "index": 1, "used": 0
// contains reflection: "name": "output", "binding": \{ "kind": "descriptorTableSlot", "index": 0 \}
// contains reflection: "parameterStart": \{ "binding": \{ "kind": "descriptorTableSlot", "index": 2
// contains reflection: "threadGroupSize": \[ 4, 2, 1 \]
uniform float3 direction;
uniform float scale;
[SpecializationConstant] const int quality = 1;
Texture2D unused;

[shader("compute")] [numthreads(4, 2, 1)]
void main(RWStructuredBuffer<float> output) { output[0] = direction.x * scale * quality; }
