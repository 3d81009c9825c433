// Textures, typed buffers, subpass inputs and samplers. All images are one struct, whose arguments are
// the fields of an IrType; Rank counts the coordinates before the layer.

[__handle(sampler, 0)] struct SamplerState {}
[__handle(sampler, 1)] struct SamplerComparisonState {}
[__hlsl] typealias sampler = SamplerState;

#let PARAMETERS T, let Dim : int, let Arrayed : int, let MS : int, let Access : int, let Combined : int, let Shadow : int, let Format : int, let Rank : int
#let TEXTURE __Texture<T, Dim, Arrayed, MS, Access, Combined, Shadow, Format, Rank>
#let EXTEND extension<@PARAMETERS> @TEXTURE
#let VOLUME 2
#let CUBE 3
#let BUFFER 4
#let SUBPASS 5
#let GENERICS <T = float4, let Samples : int = 0, let Format : int = 0>

[__handle(image)] struct __Texture<@PARAMETERS> {}

#each Shape | VkShape | shape | Rank
#   1D        | 1D        | 0, 0, 0 | 1
#   1DArray   | 1DArray   | 0, 1, 0 | 1
#   2D        | 2D        | 1, 0, 0 | 2
#   2DArray   | 2DArray   | 1, 1, 0 | 2
#   2DMS      | 2DMS      | 1, 0, 1 | 2
#   2DMSArray | 2DMSArray | 1, 1, 1 | 2
#   3D        | 3D        | 2, 0, 0 | 3
#   Cube      | CUBE      | 3, 0, 0 | 3
#   CubeArray | CUBEArray | 3, 1, 0 | 3
typealias Texture@Shape@GENERICS = __Texture<T, @shape, 0, 0, 0, Format, @Rank>;
typealias RWTexture@Shape@GENERICS = __Texture<T, @shape, 1, 0, 0, Format, @Rank>;
typealias RasterizerOrderedTexture@Shape@GENERICS = __Texture<T, @shape, 3, 0, 0, Format, @Rank>;
[__slang] typealias WTexture@Shape@GENERICS = __Texture<T, @shape, 2, 0, 0, Format, @Rank>;
[__slang] typealias Sampler@Shape@GENERICS = __Texture<T, @shape, 0, 1, 0, Format, @Rank>;
[__slang] typealias Sampler@ShapeShadow = __Texture<float, @shape, 0, 1, 1, 0, @Rank>;
[__slang] typealias DepthTexture@Shape = __Texture<float, @shape, 0, 0, 1, 0, @Rank>;
[__hlsl] namespace vk { typealias SampledTexture@VkShape@GENERICS = __Texture<T, @shape, 0, 1, 0, Format, @Rank>; }
#end

#each Prefix | Access
#                     | 0
#   RW                | 1
#   RasterizerOrdered | 3
[__hlsl] typealias @PrefixBuffer<T = float4, let Format : int = 0> = __Texture<T, @BUFFER, 0, 0, @Access, 0, 0, Format, 1>;
[__slang] typealias @PrefixBuffer<T, let Format : int = 0> = __Texture<T, @BUFFER, 0, 0, @Access, 0, 0, Format, 1>;
#end

typealias SubpassInput<T = float4> = __Texture<T, @SUBPASS, 0, 0, 0, 0, 0, 0, 2>;
typealias SubpassInputMS<T = float4> = __Texture<T, @SUBPASS, 0, 1, 0, 0, 0, 0, 2>;

#let Location __Vector<float, Rank + Arrayed>
#let Gradient __Vector<float, Rank>
#let Offset __Vector<int, Rank>
#let Texel __Vector<int, Rank + Arrayed>
#let Index __Vector<uint, Rank + Arrayed>
#let Four vector<__Scalar<T>, 4>

// Sampling. A combined image takes no sampler, a cube no offset, and a volume no depth to compare.
#each Combined | plain | comparing | sampler
#   0 | SamplerState s, | SamplerComparisonState s, | s
#   1 |                 |                           | __none
#let SAMPLED Combined == @Combined && Access == 0 && MS == 0 && Dim < @BUFFER
#let COMPARED @SAMPLED && Dim != @VOLUME

#each Name | Result | Which | parameters | operands
#   Sample        | T     | @SAMPLED  | @plain @Location at                                             | __none, __none, __none, __none, __none
#   SampleBias    | T     | @SAMPLED  | @plain @Location at, float bias                                 | __none, bias, __none, __none, __none
#   SampleGrad    | T     | @SAMPLED  | @plain @Location at, @Gradient x, @Gradient y                   | __none, __none, __none, x, y
#   SampleCmp     | float | @COMPARED | @comparing @Location at, float depth                            | depth, __none, __none, __none, __none
#   SampleCmpBias | float | @COMPARED | @comparing @Location at, float depth, float bias                | depth, bias, __none, __none, __none
#   SampleCmpGrad | float | @COMPARED | @comparing @Location at, float depth, @Gradient x, @Gradient y  | depth, __none, __none, x, y
#let BODY return __ir<@Result>(image_sample, this, @sampler, at, @operands
@EXTEND where @Which {
    @Result @Name(@parameters) { @BODY); }
    @Result @Name(@parameters, @Offset offset) where Dim != @CUBE { @BODY, offset); }
    @Result @Name(@parameters, @Offset offset, float least) where Dim != @CUBE { @BODY, offset, least); }
    @Result @Name(@parameters, @Offset offset, float least, out uint status) where Dim != @CUBE
    { @BODY, offset, least, __place(status)); }
    @Result @Name(@parameters, float least) where Dim == @CUBE { @BODY, __none, least); }
    @Result @Name(@parameters, float least, out uint status) where Dim == @CUBE
    { @BODY, __none, least, __place(status)); }
}
#end

// Where HLSL has a least level, these two have the status in Slang.
#each Name | parameters | operands
#   SampleCmpBias | float bias               | bias, __none, __none, __none
#   SampleCmpGrad | @Gradient x, @Gradient y | __none, __none, x, y
[__slang] @EXTEND where @COMPARED && Dim != @CUBE {
    float @Name(@comparing @Location at, float depth, @parameters, @Offset offset, out uint status)
    { return __ir<float>(image_sample, this, @sampler, at, depth, @operands, offset, __none, __place(status)); }
}
#end

#each Name | Result | Which | parameters | operands
#   SampleLevel        | T     | @SAMPLED  | @plain @Location at, float level                  | __none, __none, level
#   SampleLevelZero    | T     | @SAMPLED  | @plain @Location at                               | __none, __none, 0.0f
#   SampleCmpLevel     | float | @COMPARED | @comparing @Location at, float depth, float level | depth, __none, level
#   SampleCmpLevelZero | float | @COMPARED | @comparing @Location at, float depth              | depth, __none, 0.0f
#let BODY return __ir<@Result>(image_sample, this, @sampler, at, @operands, __none, __none
@EXTEND where @Which {
    @Result @Name(@parameters) { @BODY); }
    @Result @Name(@parameters, @Offset offset) where Dim != @CUBE { @BODY, offset); }
    @Result @Name(@parameters, @Offset offset, out uint status) where Dim != @CUBE
    { @BODY, offset, __none, __place(status)); }
    @Result @Name(@parameters, out uint status) where Dim == @CUBE { @BODY, __none, __none, __place(status)); }
}
#end

#each Name | parameters | operands
#   Gather       | @plain @Location at                  | __none, 0
#   GatherRed    | @plain @Location at                  | __none, 0
#   GatherGreen  | @plain @Location at                  | __none, 1
#   GatherBlue   | @plain @Location at                  | __none, 2
#   GatherAlpha  | @plain @Location at                  | __none, 3
#   GatherCmp    | @comparing @Location at, float depth | depth, __none
#   GatherCmpRed | @comparing @Location at, float depth | depth, __none
#let BODY return __ir<@Four >(image_gather, this, @sampler, at, @operands
@EXTEND where @SAMPLED && (Dim == 1 || Dim == @CUBE) {
    @Four @Name(@parameters) { @BODY); }
    @Four @Name(@parameters, out uint status) where Dim == @CUBE { @BODY, __none, __place(status)); }
    @Four @Name(@parameters, int2 offset) where Dim == 1 { @BODY, offset); }
    @Four @Name(@parameters, int2 offset, out uint status) where Dim == 1 { @BODY, offset, __place(status)); }
    @Four @Name(@parameters, int2 a, int2 b, int2 c, int2 d) where Dim == 1
    { int2 offsets[4] = {a, b, c, d}; @BODY, offsets); }
    @Four @Name(@parameters, int2 a, int2 b, int2 c, int2 d, out uint status) where Dim == 1
    { int2 offsets[4] = {a, b, c, d}; @BODY, offsets, __place(status)); }
}
#end

#each Name | component
#   CalculateLevelOfDetail          | x
#   CalculateLevelOfDetailUnclamped | y
@EXTEND where @SAMPLED {
    float @Name(@plain @Gradient at) { return __ir<float2>(image_lod, this, @sampler, at).@component; }
    float @Name(SamplerComparisonState s, @Gradient at) where Combined == 0
    { return __ir<float2>(image_lod, this, s, at).@component; }
}
#end
#end

// Reading and writing single texels.
#let MIPPED Access == 0 && MS == 0 && Dim < @CUBE
#let Leveled __Vector<int, Rank + Arrayed + 1>
#let LOAD return __ir<T>(image_load, this,

@EXTEND where @MIPPED {
    T Load(@Leveled at) { @LOAD (@Texel)at, at[Rank + Arrayed]); }
    T Load(@Leveled at, @Offset offset) { @LOAD (@Texel)at, at[Rank + Arrayed], __none, offset); }
    T Load(@Leveled at, @Offset offset, out uint status)
    { @LOAD (@Texel)at, at[Rank + Arrayed], __none, offset, __place(status)); }
    __subscript(@Index at) -> T { get { @LOAD at, 0); } }
    property __Slices<This, T, @Index, 0> mips { get { return {this}; } }
}

@EXTEND where MS != 0 && Dim != @SUBPASS {
    [__slang] T Load(__Vector<int, Rank + Arrayed + 1> at) { @LOAD (@Texel)at, __none, at[Rank + Arrayed]); }
    T Load(@Texel at, int index) { @LOAD at, __none, index); }
    T Load(@Texel at, int index, @Offset offset) where Access == 0 { @LOAD at, __none, index, offset); }
    T Load(@Texel at, int index, @Offset offset, out uint status) where Access == 0
    { @LOAD at, __none, index, offset, __place(status)); }
    T Load(@Texel at, int index, out uint status) where Access != 0
    { @LOAD at, __none, index, __none, __place(status)); }
    property __Slices<This, T, @Index, 1> sample { get { return {this}; } }
}

@EXTEND where MS != 0 && Dim != @SUBPASS && Access == 0 {
    __subscript(@Index at) -> T { get { @LOAD at, __none, 0); } }
    [__slang] __subscript(@Index at, int index) -> T { get { @LOAD at, __none, index); } }
}

@EXTEND where MS != 0 && Access != 0 {
    __subscript(@Index at, int index = 0) -> T {
        get { @LOAD at, __none, index); }
        [nonmutating] set { __ir<void>(image_store, this, at, newValue, index); }
        [nonmutating] ref { return __ir_place<T>(image_texel, this, at, index); }
    }
}

@EXTEND where MS == 0 && (Access == 1 || Access == 3 || Dim == @BUFFER) {
    T Load(@Texel at) { @LOAD at); }
    T Load(@Texel at, out uint status) { @LOAD at, __none, __none, __none, __place(status)); }
}

[__slang] @EXTEND where (Access == 1 || Access == 3) && Dim != @BUFFER {
    T Load(@Texel at, @Texel offset) where MS == 0 { return Load(at + offset); }
    T Load(@Texel at, @Texel offset, out uint status) where MS == 0
    { @LOAD at + offset, __none, __none, __none, __place(status)); }
    T Load(@Texel at, int index, @Texel offset) where MS != 0 { return Load(at + offset, index); }
}

@EXTEND where Dim == @BUFFER && Access == 0 {
    __subscript(uint at) -> T { get { @LOAD at); } }
}

@EXTEND where MS == 0 && Access != 0 {
    __subscript(@Index at) -> T {
        get { @LOAD at); }
        [nonmutating] set { __ir<void>(image_store, this, at, newValue); }
        [nonmutating] ref { return __ir_place<T>(image_texel, this, at); }
    }
    [__slang] void Store(@Index at, T value) { __ir<void>(image_store, this, at, value); }
}

[__slang] @EXTEND where MS == 0 && Access == 1 {
    void InterlockedAddF32(@Index at, float value) { InterlockedAdd(this[at], value); }
    void InterlockedAddF32(@Index at, float value, out float original) { InterlockedAdd(this[at], value, original); }
}

@EXTEND where Dim == @SUBPASS {
    T SubpassLoad() where MS == 0 { @LOAD __none); }
    T SubpassLoad(int index) where MS != 0 { @LOAD __none, __none, index); }
}

// What `mips` and `sample` give, before and after their first index.
struct __Slices<Image, T, Index, let MS : int> {
    Image image;
    __subscript(uint slice) -> __Slice<Image, T, Index, MS> { get { return {image, slice}; } }
}

struct __Slice<Image, T, Index, let MS : int> {
    Image image;
    uint slice;
    __subscript(Index at) -> T {
        get {
            if (MS != 0)
                return __ir<T>(image_load, image, at, __none, slice);
            else
                return __ir<T>(image_load, image, at, slice);
        }
        [nonmutating] set { __ir<void>(image_store, image, at, newValue, slice); }
    }
}

bool CheckAccessFullyMapped(uint status)
{
    __target_switch {
    case spirv: return spirv_asm { result:$$bool = OpImageSparseTexelsResident $status };
    case wgsl: return status != 0u;
    }
}

// Sizes. Each result may have any scalar type.
#each Count | generics | results | assign
#   1 | X       | out X x                   | x = X(size);
#   2 | X, Y    | out X x, out Y y          | x = X(size.x); y = Y(size.y);
#   3 | X, Y, Z | out X x, out Y y, out Z z | x = X(size.x); y = Y(size.y); z = Z(size.z);
#let Size __Vector<uint, @Count>
@EXTEND where (Dim == @CUBE ? 2 : Rank) + Arrayed == @Count && Dim != @SUBPASS {
    void GetDimensions<@generics>(@results)
    {
        @Size size;
        if (Access == 0 && MS == 0 && Dim != @BUFFER)
            size = __ir<@Size >(image_size, this, 0);
        else
            size = __ir<@Size >(image_size, this);
        @assign
    }
    void GetDimensions<@generics, N>(uint level, @results, out N levels) where Access == 0 && MS == 0 && Dim != @BUFFER
    {
        @Size size = __ir<@Size >(image_size, this, level);
        @assign
        levels = N(__ir<uint>(image_levels, this));
    }
    void GetDimensions<@generics, N>(@results, out N samples) where MS != 0
    {
        @Size size = __ir<@Size >(image_size, this);
        @assign
        samples = N(__ir<uint>(image_samples, this));
    }
}
#end

@EXTEND where MS != 0 {
    float2 GetSamplePosition(int index) { return __standard_sample_position(__ir<uint>(image_samples, this), uint(index)); }
}

// Vulkan's standard sample locations, in sixteenths of a pixel from its centre. The pattern of N samples starts at N.
float2 __standard_sample_position(uint count, uint index)
{
    const int2 positions[32] = {
        int2(0, 0), int2(0, 0), int2(4, 4), int2(-4, -4),
        int2(-2, -6), int2(6, -2), int2(-6, 2), int2(2, 6),
        int2(1, -3), int2(-1, 3), int2(5, 1), int2(-3, -5), int2(-5, 5), int2(-7, -1), int2(3, 7), int2(7, -7),
        int2(1, 1), int2(-1, -3), int2(-3, 2), int2(4, -1), int2(-5, -2), int2(2, 5), int2(5, 3), int2(3, -5),
        int2(-2, 6), int2(0, -7), int2(-4, -6), int2(-6, 4), int2(-8, 0), int2(7, -4), int2(6, 7), int2(-7, -8)
    };
    return float2(positions[index < count && count <= 16u ? count + index : 0u]) / 16.0f;
}

[__slang] @EXTEND : IOpaqueDescriptor {
    typealias Handle = DescriptorHandle<This>;
    static const DescriptorKind kind = Combined != 0 ? DescriptorKind.CombinedTextureSampler
        : Dim == @BUFFER ? DescriptorKind.TexelBuffer : DescriptorKind.Texture;
    [__implicit] __init(DescriptorHandle<This> handle) { this = handle.__get(); }
}

@EXTEND {
    [__implicit] __init(__HeapResource resource) { this = __ir<This>(heap_handle, resource.index); }
}

[__slang] interface ITexelElement { associatedtype Element : __BuiltinArithmeticType; static const int elementCount; __init(Element value); }
[__slang] extension<T : __BuiltinArithmeticType> T : ITexelElement { typealias Element = T; static const int elementCount = 1; }
[__slang] extension<T : __BuiltinArithmeticType, let N : int> vector<T, N> : ITexelElement {
    typealias Element = T;
    static const int elementCount = N;
}
