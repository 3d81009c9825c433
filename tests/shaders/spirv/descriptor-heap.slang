// With the extension, every kind of descriptor comes from one of two built-in variables.
// compile: spirv
// flags: -capability spvDescriptorHeapEXT
// contains spirv: BuiltIn ResourceHeapEXT
// contains spirv: BuiltIn SamplerHeapEXT
// contains spirv: OpBufferPointerEXT
// contains spirv: OpUntypedImageTexelPointerEXT
// needs: recent
struct Tint { float4 color; };
struct Handles {
    ConstantBuffer<Tint>.Handle tint;
    RWStructuredBuffer<float4>.Handle output;
    Texture2D.Handle albedo;
    SamplerState.Handle nearest;
    RWTexture2D<uint>.Handle counts;
};
[vk::push_constant] ConstantBuffer<Handles> handles;

[shader("compute")] [numthreads(1, 1, 1)]
void main()
{
    RWTexture2D<uint> counts = handles.counts;
    InterlockedAdd(counts[int2(0)], 1);
    handles.output[0] = handles.tint.color * handles.albedo.SampleLevel(handles.nearest, float2(0), 0);
}
