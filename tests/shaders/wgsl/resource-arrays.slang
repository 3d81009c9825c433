// compile: spirv wgsl
// contains wgsl: @binding\(2\) var layers_2: texture_2d<f32>
// contains wgsl: @binding\(9\) var<storage, read_write> outputs_1
[vk::binding(0)] Texture2D layers[3];
[vk::binding(4)] SamplerState filters[2];
[vk::binding(8)] RWStructuredBuffer<float4> outputs[2];

[shader("compute")] [numthreads(1, 1, 1)]
void main(uint3 id : SV_GroupID)
{
    outputs[id.z][0] = layers[id.x].SampleLevel(filters[id.y], float2(0.5), 0) + layers[1].Load(int3(0));
    outputs[1][1] += outputs[id.x][2];
}
