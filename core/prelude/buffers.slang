// Constant, structured and byte-address buffers. The numbers are IrBufferKinds, IrAccesses and IrLayoutRules.

interface IBufferDataLayout {}

#each Name | rule
#   Default | 0
#   DefaultPushConstant | 2
#   Std140  | 1
#   Std430  | 2
#   Scalar  | 5
#   C       | 7
[__layout(@rule)] struct @NameDataLayout : IBufferDataLayout {}
#end

#let GENERICS <T, L = DefaultDataLayout>

[__forwards] [__handle(buffer, 0, 0)] struct ConstantBuffer@GENERICS {}
[__forwards] [__handle(buffer, 1, 0)] struct TextureBuffer<T> {}
[__slang] [__forwards] [__handle(buffer, 2, 0)] struct ParameterBlock<T> {}
[__handle(buffer, 3, 0)] struct StructuredBuffer@GENERICS {}
[__handle(buffer, 3, 1)] struct RWStructuredBuffer@GENERICS {}
[__handle(buffer, 3, 3)] struct RasterizerOrderedStructuredBuffer@GENERICS {}
[__handle(buffer, 4, 1)] struct AppendStructuredBuffer@GENERICS {}
[__handle(buffer, 5, 1)] struct ConsumeStructuredBuffer@GENERICS {}
[__handle(buffer, 6, 0)] struct ByteAddressBuffer {}
[__handle(buffer, 6, 1)] struct RWByteAddressBuffer {}
[__handle(buffer, 6, 3)] struct RasterizerOrderedByteAddressBuffer {}

// A block that is one T has the layout of an array's first element.
[__slang] [__forwards] [__handle(buffer, 3, 1)] struct GLSLShaderStorageBuffer<T, L = Std430DataLayout> {
    [__place_result] T __get() { return __ir_place<T>(access, __ir_place<T[]>(buffer_content, this), 0); }
}

#let CONTENT __ir_place<T[]>(buffer_content, this)
#let COUNTER __ir_place<int>(buffer_counter, this)

#each Prefix: , RW, RasterizerOrdered, Append, Consume
extension<T, L> @PrefixStructuredBuffer<T, L> {
    void GetDimensions<N, S>(out N count, out S stride)
    {
        count = N(__ir<uint>(array_length, @CONTENT));
        stride = S(__ir<uint>(buffer_stride, this));
    }
    [__slang] int getCount() { return int(__ir<uint>(array_length, @CONTENT)); }
}
#end

#each Prefix | access | Interface
#                     | constref    | IArray
#   RW                | nonmutating | IRWArray
#   RasterizerOrdered | nonmutating | IRWArray
extension<T, L> @PrefixStructuredBuffer<T, L> {
    __subscript(uint index) -> T { [@access] ref { return __ir_place<T>(access, @CONTENT, index); } }
    T Load(uint index) { return this[index]; }
}
[__slang] extension<T, L> @PrefixStructuredBuffer<T, L> : @Interface<T> {}
#end

#each Prefix: RW, RasterizerOrdered
extension<T, L> @PrefixStructuredBuffer<T, L> {
    uint IncrementCounter() { return uint(__ir<int>(atomic_add, @COUNTER, 1)); }
    uint DecrementCounter() { return uint(__ir<int>(atomic_subtract, @COUNTER, 1) - 1); }
}
#end

extension<T, L> AppendStructuredBuffer<T, L> {
    void Append(T value) { __ir_place<T>(access, @CONTENT, __ir<int>(atomic_add, @COUNTER, 1)) = value; }
}

extension<T, L> ConsumeStructuredBuffer<T, L> {
    T Consume() { return __ir_place<T>(access, @CONTENT, __ir<int>(atomic_subtract, @COUNTER, 1) - 1); }
}

#each Prefix: , RW, RasterizerOrdered
extension @PrefixByteAddressBuffer {
    void GetDimensions<N>(out N size) { size = N(__ir<uint>(array_length, __ir_place<uint[]>(buffer_content, this)) * 4u); }
    uint Load(uint offset) { return __ir<uint>(bytes_load, this, offset); }
    T Load<T>(uint offset) { return __ir<T>(bytes_load, this, offset); }
    [__slang] T Load<T>(uint offset, uint alignment) { return __ir<T>(bytes_load, this, offset); }
    [__slang] T LoadAligned<T>(uint offset, uint alignment = 0) { return __ir<T>(bytes_load, this, offset); }
#each N: 2, 3, 4
    uint@N Load@N(uint offset) { return __ir<uint@N>(bytes_load, this, offset); }
    [__slang] uint@N Load@NAligned(uint offset, uint alignment = 0) { return Load@N(offset); }
#end
}
#end

// WGSL sees a byte-address buffer only as uints, so there another type is updated by compare-and-exchange.
#each op | updated
#   add      | old + value
#   min      | min(old, value)
#   max      | max(old, value)
#   and      | old & value
#   or       | old|value
#   xor      | old ^ value
#   exchange | value
template<typename Bytes, typename T> T __bytes_@op(Bytes bytes, uint offset, T value)
{
    __target_switch {
    case spirv:
        return __ir<T>(atomic_@op, __ir_place<T>(bytes_place, bytes, offset), value);
    case wgsl:
        if (T is uint || __bits(T) != 32) {
            return __ir<T>(atomic_@op, __ir_place<T>(bytes_place, bytes, offset), value);
        } else {
            uint seen = bytes.Load(offset);
            uint expected;
            do {
                expected = seen;
                T old = __ir<T>(bitcast, seen);
                bytes.InterlockedCompareExchange(offset, expected, __ir<uint>(bitcast, @updated), seen);
            } while (seen != expected);
            return __ir<T>(bitcast, seen);
        }
    }
}
#end

#each Prefix: RW, RasterizerOrdered
extension @PrefixByteAddressBuffer {
    void Store<T>(uint offset, T value) { __ir<void>(bytes_store, this, offset, value); }
    [__slang] void Store<T>(uint offset, T value, uint alignment) { __ir<void>(bytes_store, this, offset, value); }
    [__slang] void StoreAligned<T>(uint offset, T value, uint alignment = 0) { __ir<void>(bytes_store, this, offset, value); }
#each N: 2, 3, 4
    void Store@N(uint offset, uint@N value) { __ir<void>(bytes_store, this, offset, value); }
    [__slang] void Store@N(uint offset, uint@N value, uint alignment) { Store@N(offset, value); }
    [__slang] void Store@NAligned(uint offset, uint@N value, uint alignment = 0) { Store@N(offset, value); }
#end

#each Name | op | T
#   Add           | add      | uint
#   And           | and      | uint
#   Or            | or       | uint
#   Xor           | xor      | uint
#   Exchange      | exchange | uint
#   ExchangeFloat | exchange | float
#   Add64         | add      | uint64_t
#   And64         | and      | uint64_t
#   Or64          | or       | uint64_t
#   Xor64         | xor      | uint64_t
#   Exchange64    | exchange | uint64_t
#   AddF16        | add      | half
#   AddF32        | add      | float
#   AddF64        | add      | double
#   AddI64        | add      | int64_t
#let UPDATE __bytes_@op<This, @T>(this, offset, value)
    void Interlocked@Name(uint offset, @T value) { @UPDATE; }
    void Interlocked@Name<O>(uint offset, @T value, out O original) { original = O(@UPDATE); }
#end

// In HLSL the value's type says whether the comparison is signed.
#each Name | op | Signed | Unsigned
#   Min   | min | int     | uint
#   Max   | max | int     | uint
#   Min64 | min | int64_t | uint64_t
#   Max64 | max | int64_t | uint64_t
    void Interlocked@Name<V>(uint offset, V value) { V original; this.Interlocked@Name(offset, value, original); }
    void Interlocked@Name<V, O>(uint offset, V value, out O original)
    {
        if (__is_signed(V) && !(__is_slang && sizeof(@Signed) == 4))
            original = O(__bytes_@op<This, @Signed>(this, offset, @Signed(value)));
        else
            original = O(__bytes_@op<This, @Unsigned>(this, offset, @Unsigned(value)));
    }
#end

#each Name | op
#   Add      | add
#   Min      | min
#   Max      | max
#   And      | and
#   Or       | or
#   Xor      | xor
#   Exchange | exchange
    [__slang] uint64_t Interlocked@NameU64(uint offset, uint64_t value)
    {
        return __bytes_@op<This, uint64_t>(this, offset, value);
    }
#end

    [__slang] uint _NvInterlockedAddFp16x2(uint offset, uint pair)
    {
        return bit_cast<uint>(__bytes_add<This, half2>(this, offset, bit_cast<half2>(pair)));
    }

    // For devices that add halves only in pairs.
    [__slang] void InterlockedAddF16Emulated(uint offset, half value, out half original)
    {
        bool is_second = (offset & 2u) != 0u;
        half2 both = __bytes_add<This, half2>(this, offset & ~2u, is_second ? half2(0, value) : half2(value, 0));
        original = is_second ? both.y : both.x;
    }

#each Suffix | T | Bits
#                | uint     | uint
#   64           | uint64_t | uint64_t
#   U64          | uint64_t | uint64_t
#   FloatBitwise | float    | uint
#let UPDATE __ir<@Bits>(atomic_compare_exchange, __ir_place<@Bits>(bytes_place, this, offset), __ir<@Bits>(bitcast, expected), __ir<@Bits>(bitcast, value))
    void InterlockedCompareStore@Suffix(uint offset, @T expected, @T value) { @UPDATE; }
    void InterlockedCompareExchange@Suffix<O>(uint offset, @T expected, @T value, out O original)
    {
        original = O(__ir<@T>(bitcast, @UPDATE));
    }
#end
}
#end

[__slang] static const bool __is_slang = true;
[__hlsl] static const bool __is_slang = false;
