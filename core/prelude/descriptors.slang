// Bindless access: HLSL's descriptor heaps and Slang's DescriptorHandle. Images have their part in textures.slang.

#each Kind: Resource, Sampler
struct __Heap@Kind { uint index; }
struct __@KindHeap {
    __subscript(uint index) -> __Heap@Kind { get { return {index}; } }
}
static const __@KindHeap @KindDescriptorHeap = {};
#end

[__slang] enum DescriptorKind { Unknown, Texture, CombinedTextureSampler, Buffer, Sampler, AccelerationStructure, TexelBuffer }
[__slang] enum BindlessDescriptorOptions { None, VkMutable }
[__slang] interface IOpaqueDescriptor { static const DescriptorKind kind; }

#each generics | Type | Heap | kind
#          | SamplerState                            | Sampler  | Sampler
#          | SamplerComparisonState                  | Sampler  | Sampler
#          | RaytracingAccelerationStructure         | Resource | AccelerationStructure
#          | ByteAddressBuffer                       | Resource | Buffer
#          | RWByteAddressBuffer                     | Resource | Buffer
#          | RasterizerOrderedByteAddressBuffer      | Resource | Buffer
#   <T>    | TextureBuffer<T>                        | Resource | Buffer
#   <T, L> | ConstantBuffer<T, L>                    | Resource | Buffer
#   <T, L> | StructuredBuffer<T, L>                  | Resource | Buffer
#   <T, L> | RWStructuredBuffer<T, L>                | Resource | Buffer
#   <T, L> | RasterizerOrderedStructuredBuffer<T, L> | Resource | Buffer
#   <T, L> | AppendStructuredBuffer<T, L>            | Resource | Buffer
#   <T, L> | ConsumeStructuredBuffer<T, L>           | Resource | Buffer
extension@generics @Type {
    [__implicit] __init(__Heap@Heap resource) { this = __ir<This>(heap_handle, resource.index); }
}
[__slang] extension@generics @Type : IOpaqueDescriptor {
    typealias Handle = DescriptorHandle<This>;
    static const DescriptorKind kind = DescriptorKind.@kind;
    [__implicit] __init(DescriptorHandle<This> handle) { this = handle.__get(); }
}
#end

// In memory it is a uint2.
[__slang] [__forwards] [__handle(same)] struct __Descriptor<Bits, T> {
    __init(uint2 bits) { this = __ir<This>(bitcast, bits); }
    __init(uint64_t bits) { this = __ir<This>(bitcast, bits); }
    [__implicit] __init(__HeapResource resource) { this = __ir<This>(bitcast, uint2(resource.index, 0)); }
    [__implicit] __init(__HeapSampler resource) { this = __ir<This>(bitcast, uint2(resource.index, 0)); }
    T __get() { return getDescriptorFromHandle<T>(this); }
}
[__slang] typealias DescriptorHandle<T : IOpaqueDescriptor> = __Descriptor<uint2, T>;

[__slang] extension vector<uint, 2> {
    __init<T>(DescriptorHandle<T> handle) { this = __ir<uint2>(bitcast, handle); }
}

[__slang] extension<T : __BuiltinIntegerType> T {
    __init<D>(DescriptorHandle<D> handle) { this = T(__ir<uint64_t>(bitcast, handle)); }
}

[__slang] T operator*<T>(DescriptorHandle<T> handle) { return handle.__get(); }

// A program may export its own.
[__slang] extern T getDescriptorFromHandle<T>(DescriptorHandle<T> handle) { return defaultGetDescriptorFromHandle<T>(handle); }

[__slang] T defaultGetDescriptorFromHandle<T>(DescriptorHandle<T> handle, BindlessDescriptorOptions options = BindlessDescriptorOptions.VkMutable)
{
    if (T is RaytracingAccelerationStructure) {
        uint2 address = __ir<uint2>(bitcast, handle);
        return spirv_asm { result:$$T = OpConvertUToAccelerationStructureKHR $address };
    } else {
        return __ir<T>(heap_handle, __ir<uint2>(bitcast, handle).x, options == BindlessDescriptorOptions.None);
    }
}

[__slang] DescriptorHandle<T> nonuniform<T>(DescriptorHandle<T> handle)
{
    uint2 bits = __ir<uint2>(bitcast, handle);
    return DescriptorHandle<T>(uint2(NonUniformResourceIndex(bits.x), bits.y));
}
