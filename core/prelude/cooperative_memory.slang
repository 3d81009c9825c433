// Cooperative vectors and matrices in memory, and their products. A vector's offset counts bytes. A matrix's
// offset and stride count the elements of the memory that holds it.

[__slang] enum CoopVecMatrixLayout { RowMajor, ColumnMajor, InferencingOptimal, TrainingOptimal }

// The values are SPIR-V's.
[__slang] enum CoopVecComponentType {
    Float16, Float32, Float64, SignedInt8, SignedInt16, SignedInt32, SignedInt64, UnsignedInt8, UnsignedInt16,
    UnsignedInt32, UnsignedInt64, SignedInt8Packed = 1000491000, UnsignedInt8Packed, FloatE4M3, FloatE5M2
}

#let NUMBER __BuiltinArithmeticType
#let VISIBLE Aligned|MakePointerVisible|NonPrivatePointer 16 $scope
#let AVAILABLE Aligned|MakePointerAvailable|NonPrivatePointer 16 $scope

#each Suffix | scope | reading | writing
#            |                     | Aligned 16 | Aligned 16
#   Coherent | , MemoryScope scope | @VISIBLE   | @AVAILABLE
[__slang] V __load_vector@Suffix<V, A>(__constref A memory, int offset @scope)
{
    return spirv_asm { OpCapability CooperativeVectorNV; result:$$V = OpCooperativeVectorLoadNV &memory $offset @reading };
}
[__slang] void __store_vector@Suffix<V, A>(V value, __ref A memory, int offset @scope)
{
    spirv_asm { OpCooperativeVectorStoreNV &memory $offset $value @writing };
}
[__slang] V __load_matrix@Suffix<V, E>(__constref E first, int order, uint stride @scope)
{
    return spirv_asm { result:$$V = OpCooperativeMatrixLoadKHR &first $order $stride @reading };
}
[__slang] void __store_matrix@Suffix<V, E>(V value, __ref E first, int order, uint stride @scope)
{
    spirv_asm { OpCooperativeMatrixStoreKHR &first $value $order $stride @writing };
}
#end

#let WORDS __ir_place<uint[]>(buffer_content, memory)
#let ELEMENTS __ir_place<T[]>(buffer_content, memory)
#let POINTED __ir_place<T[]>(dereference, __ir<Ptr<T[]> >(bitcast, memory))
#let IN_ELEMENTS __ir_place<T>(access, @ELEMENTS, element)
#let IN_BYTES __ir_place<T>(bytes_place, memory, element * uint(sizeof(T)))
#let MATRIX T : @NUMBER, let S : MemoryScope, let M : int, let N : int, let R : linalg::CoopMatMatrixUse
#let LAYOUT let Order : linalg::CoopMatMatrixLayout

#each generics | Memory | array | first
#            | ByteAddressBuffer        | @WORDS    | @IN_BYTES
#            | RWByteAddressBuffer      | @WORDS    | @IN_BYTES
#   , L      | StructuredBuffer<T, L>   | @ELEMENTS | @IN_ELEMENTS
#   , L      | RWStructuredBuffer<T, L> | @ELEMENTS | @IN_ELEMENTS
#            | Ptr<T>                   | @POINTED  | memory[element]
[__slang] CoopVec<T, N> coopVecLoad<let N : int, T : @NUMBER @generics>(@Memory memory, int offset = 0)
{
    return __load_vector<CoopVec<T, N> >(@array, offset);
}
[__slang] extension<T : @NUMBER, let N : int> CoopVec<T, N> {
    static This load<L = DefaultDataLayout>(@Memory memory, int offset = 0) { return __load_vector<This>(@array, offset); }
}
[__slang] extension<@MATRIX> linalg::CoopMat<T, S, M, N, R> {
    static This Load<@LAYOUT @generics>(@Memory memory, uint element, uint stride) { return __load_matrix<This>(@first, int(Order), stride); }
}
namespace linalg {
    [__slang] CoopMat<T, S, M, N, R> coopMatLoad<@MATRIX, @LAYOUT @generics>(@Memory memory, uint element, uint stride)
    {
        return __load_matrix<CoopMat<T, S, M, N, R> >(@first, int(Order), stride);
    }
}
#end

[__slang] extension<T : @NUMBER, let N : int> CoopVec<T, N> {
    void store(RWByteAddressBuffer memory, int offset = 0) { __store_vector(this, @WORDS, offset); }
    void store<L>(RWStructuredBuffer<T, L> memory, int offset = 0) { __store_vector(this, @ELEMENTS, offset); }
    void store(Ptr<T> memory, int offset = 0) { __store_vector(this, @POINTED, offset); }
    void store<let K : int>(__ref T memory[K], int offset = 0) { __store_vector(this, memory, offset); }
    void storeAny<U, let K : int>(__ref U memory[K], int offset = 0) { __store_vector(this, memory, offset); }
    void storeCoherent(Ptr<T> memory, int offset, MemoryScope scope) { __store_vectorCoherent(this, @POINTED, offset, scope); }
    static This loadAny<U, let K : int>(__constref U memory[K], int offset = 0) { return __load_vector<This>(memory, offset); }
}

[__slang] CoopVec<T, N> coopVecLoadGroupshared<let N : int, T : @NUMBER, let K : int>(__constref T memory[K], int offset = 0)
{
    return __load_vector<CoopVec<T, N> >(memory, offset);
}

[__slang] CoopVec<T, N> coopVecLoadCoherent<let N : int, T : @NUMBER>(Ptr<T> memory, int offset, MemoryScope scope)
{
    return __load_vectorCoherent<CoopVec<T, N> >(@POINTED, offset, scope);
}

[__slang] extension<@MATRIX> linalg::CoopMat<T, S, M, N, R> {
#each generics | parameter | first
#                    | RWByteAddressBuffer memory      | @IN_BYTES
#   , L              | RWStructuredBuffer<T, L> memory | memory[element]
#                    | Ptr<T> memory                   | memory[element]
#   , U, let K : int | __ref U memory[K]               | memory[element]
    void Store<@LAYOUT @generics>(@parameter, uint element, uint stride) { __store_matrix(this, @first, int(Order), stride); }
#end
    void Store<@LAYOUT, U>(Ptr<U> memory, uint stride) { __store_matrix(this, *memory, int(Order), stride); }
    void StoreCoherent<@LAYOUT>(Ptr<T> memory, uint element, uint stride, MemoryScope scope)
    {
        __store_matrixCoherent(this, memory[element], int(Order), stride, scope);
    }
    static This Load<@LAYOUT, U>(Ptr<U> memory, uint stride) { return __load_matrix<This>(*memory, int(Order), stride); }
    static This Load<@LAYOUT, U, let K : int>(__constref U memory[K], uint element, uint stride)
    {
        return __load_matrix<This>(memory[element], int(Order), stride);
    }
}

namespace linalg {
    [__slang] CoopMat<T, S, M, N, R> coopMatLoad<@MATRIX, @LAYOUT, U, let K : int>(__constref U memory[K], uint element, uint stride)
    {
        return __load_matrix<CoopMat<T, S, M, N, R> >(memory[element], int(Order), stride);
    }

    [__slang] CoopMat<T, S, M, N, R> coopMatLoadCoherent<@MATRIX, @LAYOUT>(Ptr<T> memory, uint element, uint stride, MemoryScope scope)
    {
        return __load_matrixCoherent<CoopMat<T, S, M, N, R> >(memory[element], int(Order), stride, scope);
    }

    [__slang] CoopMat<T, S, M, N, CoopMatMatrixUse.MatrixAccumulator> coopMatMulAdd<T : @NUMBER, let Saturates : bool, U : @NUMBER, V : @NUMBER, W : @NUMBER, let S : MemoryScope, let M : int, let K : int, let N : int>(
        CoopMat<U, S, M, K, CoopMatMatrixUse.MatrixA> a, CoopMat<V, S, K, N, CoopMatMatrixUse.MatrixB> b, CoopMat<W, S, M, N, CoopMatMatrixUse.MatrixAccumulator> c)
    {
        typealias Product = CoopMat<T, S, M, N, CoopMatMatrixUse.MatrixAccumulator>;
        uint mask = __sign_bit<U>(0) | __sign_bit<V>(1) | __sign_bit<W>(2) | __sign_bit<T>(3) | (Saturates ? 16u : 0u);
        return spirv_asm { result:$$Product = OpCooperativeMatrixMulAddKHR $a $b $c $mask };
    }
}

// A bit of CooperativeMatrixOperands, set if T is a signed integer.
[__slang] uint __sign_bit<T>(uint bit) { return !__is_float(T) && __is_signed(T) ? 1u << bit : 0u; }

#let KIND CoopVecComponentType
#let SHAPE CoopVecMatrixLayout order, bool transpose, uint stride
#let OPERANDS $rows $k $order $transpose $stride $mask
#let PREPARE int rows = M; uint mask = __sign_bit<U>(1) | __sign_bit<T>(3);

[__slang] CoopVec<T, M> __multiply_vector<T : @NUMBER, let M : int, U : @NUMBER, let N : int, A>(
    CoopVec<U, N> input, @KIND input_kind, int k, __constref A weights, int offset, @KIND kind, @SHAPE)
{
    @PREPARE
    return spirv_asm { result:$$CoopVec<T, M> = OpCooperativeVectorMatrixMulNV $input $input_kind &weights $offset $kind @OPERANDS };
}

[__slang] CoopVec<T, M> __multiply_vector<T : @NUMBER, let M : int, U : @NUMBER, let N : int, A, B>(
    CoopVec<U, N> input, @KIND input_kind, int k, __constref A weights, int offset, @KIND kind, __constref B bias, int bias_offset, @KIND bias_kind, @SHAPE)
{
    @PREPARE
    return spirv_asm {
        result:$$CoopVec<T, M> = OpCooperativeVectorMatrixMulAddNV $input $input_kind &weights $offset $kind &bias $bias_offset $bias_kind @OPERANDS
    };
}

#each more | Weights | Bias | weights | bias
#            | ByteAddressBuffer        | ByteAddressBuffer        | __ir_place<uint[]>(buffer_content, memory) | __ir_place<uint[]>(buffer_content, bias)
#            | RWByteAddressBuffer      | RWByteAddressBuffer      | __ir_place<uint[]>(buffer_content, memory) | __ir_place<uint[]>(buffer_content, bias)
#   , E, F = E | StructuredBuffer<E>    | StructuredBuffer<F>      | __ir_place<E[]>(buffer_content, memory)    | __ir_place<F[]>(buffer_content, bias)
#   , E, F = E | RWStructuredBuffer<E>  | RWStructuredBuffer<F>    | __ir_place<E[]>(buffer_content, memory)    | __ir_place<F[]>(buffer_content, bias)
#each Add | with_bias | pass_bias
#       |                                                |
#   Add | @Bias bias, int bias_offset, @KIND bias_kind,  | @bias, bias_offset, bias_kind,
#each Packed | with_k | columns
#          |        | K
#   Packed | int k, | k
#let PARAMETERS CoopVec<U, K> input, @KIND input_kind, @with_k @Weights memory, int offset, @KIND kind, @with_bias @SHAPE
#let PRODUCT __multiply_vector<T, M>(input, input_kind, @columns, @weights, offset, kind, @pass_bias order, transpose, stride)
[__slang] CoopVec<T, M> coopVecMatMul@Add@Packed<T : @NUMBER, let M : int, let K : int, U : @NUMBER @more>(@PARAMETERS) { return @PRODUCT; }
[__slang] extension<T : @NUMBER, let M : int> CoopVec<T, M> {
    [mutating] void matMul@AddAccum@Packed<U : @NUMBER, let K : int @more>(@PARAMETERS) { this = this.add(@PRODUCT); }
}
#end
#end
#end

#let BYTES_AT __ir_place<uint[]>(dereference, __ir<Ptr<uint[]> >(bitcast,
#each Add | with_bias | pass_bias
#       |                                    |
#   Add | Ptr<void> bias, @KIND bias_kind,   | @BYTES_AT bias)), 0, bias_kind,
#each Packed | with_k | columns
#          |        | K
#   Packed | int k, | k
[__slang] CoopVec<T, M> coopVecMatMul@Add@Packed<T : @NUMBER, let M : int, let K : int, U : @NUMBER>(
    CoopVec<U, K> input, @KIND input_kind, @with_k Ptr<void> memory, @KIND kind, @with_bias @SHAPE)
{
    return __multiply_vector<T, M>(input, input_kind, @columns, @BYTES_AT memory)), 0, kind, @pass_bias order, transpose, stride);
}
#end
#end

[__slang] void __accumulate_product<V, W, A>(V a, W b, __ref A memory, int offset, uint stride, CoopVecMatrixLayout order, @KIND kind)
{
    spirv_asm { OpCooperativeVectorOuterProductAccumulateNV &memory $offset $a $b $order $kind $stride };
}

[__slang] void __accumulate_sum<V, A>(V value, __ref A memory, int offset)
{
    spirv_asm { OpCooperativeVectorReduceSumAccumulateNV &memory $offset $value };
}

#each generics | Memory | array
#       | RWByteAddressBuffer   | @WORDS
#   , E | RWStructuredBuffer<E> | __ir_place<E[]>(buffer_content, memory)
[__slang] void coopVecOuterProductAccumulate<T : @NUMBER, let M : int, let N : int @generics>(
    CoopVec<T, M> a, CoopVec<T, N> b, @Memory memory, int offset, uint stride, CoopVecMatrixLayout order, @KIND kind)
{
    __accumulate_product(a, b, @array, offset, stride, order, kind);
}

[__slang] void coopVecReduceSumAccumulate<T : @NUMBER, let N : int @generics>(CoopVec<T, N> value, @Memory memory, int offset)
{
    __accumulate_sum(value, @array, offset);
}
#end

[__slang] void coopVecOuterProductAccumulate<T : @NUMBER, let M : int, let N : int>(
    CoopVec<T, M> a, CoopVec<T, N> b, Ptr<void> memory, uint stride, CoopVecMatrixLayout order, @KIND kind)
{
    __accumulate_product(a, b, @BYTES_AT memory)), 0, stride, order, kind);
}

[__slang] void coopVecReduceSumAccumulate<T : @NUMBER, let N : int>(CoopVec<T, N> value, Ptr<void> memory)
{
    __accumulate_sum(value, @BYTES_AT memory)), 0);
}
