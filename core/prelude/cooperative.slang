// Cooperative vectors (SPV_NV_cooperative_vector) and matrices (SPV_KHR_cooperative_matrix), and what they
// share: elements, arithmetic and conversions.

[__slang] [__handle(opaque, 5288)] struct CoopVec<T : __BuiltinArithmeticType, let N : int> {}

namespace linalg {
    [__slang] enum CoopMatMatrixUse { MatrixA, MatrixB, MatrixAccumulator }
    [__slang] enum CoopMatMatrixLayout { RowMajor, ColumnMajor }
    [__slang] [__handle(opaque, 4456)] struct CoopMat<T : __BuiltinArithmeticType, let S : MemoryScope, let M : int, let N : int, let R : CoopMatMatrixUse> {}
}

[__slang] extension<T : __BuiltinArithmeticType, let N : int> CoopVec<T, N> {
    static This __splat(T value)
    {
        return spirv_asm { OpCapability CooperativeVectorNV; result:$$This = OpCompositeConstructReplicateEXT $value };
    }
    __init<A : __BuiltinArithmeticType, B : __BuiltinArithmeticType, each C : __BuiltinArithmeticType>(A a, B b, expand each C rest)
    {
        static_assert(countof(C) + 2 == N, "a cooperative vector takes one value, or one for each element");
        this = __splat(T(0));
        int next = 0;
        __put(next, a);
        __put(next, b);
        expand __put(next, each rest);
    }
    __init<U : __BuiltinArithmeticType>(CoopVec<U, N> other) { this = __convert_cooperative<This, T, U>(other); }
    [mutating] void __put<U : __BuiltinArithmeticType>(inout int next, U value) { this[next++] = __ir<T>(convert, value); }
    [mutating] void copyFrom<U : __BuiltinArithmeticType>(CoopVec<U, N> other) { this = __convert_cooperative<This, T, U>(other); }
    static This replicate(T value) { return __splat(value); }
    int getCount() { return N; }
}

#let MATRIX T : __BuiltinArithmeticType, let S : MemoryScope, let M : int, let N : int, let R : linalg::CoopMatMatrixUse
[__slang] extension<@MATRIX> linalg::CoopMat<T, S, M, N, R> {
    static This __splat(T value) { return spirv_asm { result:$$This = OpCompositeConstruct $value }; }
    __init<U : __BuiltinArithmeticType>(linalg::CoopMat<U, S, M, N, R> other) { this = __convert_cooperative<This, T, U>(other); }
    __init<U : __BuiltinArithmeticType, let Q : linalg::CoopMatMatrixUse>(linalg::CoopMat<U, S, M, N, Q> other)
    {
        static_assert(Q == linalg::CoopMatMatrixUse.MatrixAccumulator, "only an accumulator can change its use");
        let converted = __convert_cooperative<linalg::CoopMat<T, S, M, N, Q>, T, U>(other);
        this = spirv_asm { result:$$This = OpCooperativeMatrixConvertNV $converted };
    }
    [mutating] void copyFrom<U : __BuiltinArithmeticType>(linalg::CoopMat<U, S, M, N, R> other) { this = __convert_cooperative<This, T, U>(other); }
    [mutating] void clear() { this = __splat(T(0)); }
    static uint GetLength() { return spirv_asm { result:$$uint = OpCooperativeMatrixLengthKHR $$This }; }
    static int GetRowCount() { return M; }
    static int GetColumnCount() { return N; }
    int getCount() { return int(GetLength()); }
}

// An integer widens by its own signedness, and OpUConvert cannot give a signed type.
[__slang] To __convert_cooperative<To, T, U, From>(From value)
{
    if (__is_float(T) && __is_float(U) && __bits(T) != __bits(U))
        return spirv_asm { result:$$To = OpFConvert $value };
    else if (__is_float(T) && !__is_float(U) && __is_signed(U))
        return spirv_asm { result:$$To = OpConvertSToF $value };
    else if (__is_float(T) && !__is_float(U))
        return spirv_asm { result:$$To = OpConvertUToF $value };
    else if (__is_float(U) && !__is_float(T) && __is_signed(T))
        return spirv_asm { result:$$To = OpConvertFToS $value };
    else if (__is_float(U) && !__is_float(T))
        return spirv_asm { result:$$To = OpConvertFToU $value };
    else if (__bits(T) == __bits(U) && __is_signed(T) == __is_signed(U))
        return spirv_asm { result:$$To = OpCopyObject $value };
    else if (__bits(T) == __bits(U))
        return spirv_asm { result:$$To = OpBitcast $value };
    else if (__is_signed(U) || __bits(T) < __bits(U))
        return spirv_asm { result:$$To = OpSConvert $value };
    static_assert(!__is_signed(T), "widen an unsigned cooperative type to an unsigned one first");
    return spirv_asm { result:$$To = OpUConvert $value };
}

#each generics | Self | Scale
#   T : __BuiltinArithmeticType, let N : int | CoopVec<T, N> | OpVectorTimesScalar
#   @MATRIX | linalg::CoopMat<T, S, M, N, R> | OpMatrixTimesScalar
[__slang] extension<@generics> @Self : IArithmetic, IRWArray<T> {}
[__slang] extension<@generics> @Self {
    __init() { this = __splat(T(0)); }
    __init(T value) { this = __splat(value); }
    __init(int value) { this = __splat(T(value)); }
    [mutating] void fill(T value) { this = __splat(value); }

    __subscript(int index) -> T {
        get {
            This copy = this;
            return spirv_asm {
                %pointer = OpTypePointer Function $$T;
                %element:%pointer = OpAccessChain &copy $index;
                result:$$T = OpLoad %element
            };
        }
        set {
            This copy = this;
            spirv_asm {
                %pointer = OpTypePointer Function $$T;
                %element:%pointer = OpAccessChain &copy $index;
                OpStore %element $newValue
            };
            this = copy;
        }
    }

#each name | Float | Signed | Unsigned
#   add | FAdd | IAdd | IAdd
#   sub | FSub | ISub | ISub
#   mul | FMul | IMul | IMul
#   div | FDiv | SDiv | UDiv
    This @name(This other)
    {
        if (__is_float(T))
            return spirv_asm { result:$$This = Op@Float $this $other };
        else if (__is_signed(T))
            return spirv_asm { result:$$This = Op@Signed $this $other };
        else
            return spirv_asm { result:$$This = Op@Unsigned $this $other };
    }
#end
    This mod(This other)
    {
        This remainder = this;
        for (int i = 0; i < getCount(); i++)
            remainder[i] = this[i] % other[i];
        return remainder;
    }
    This neg()
    {
        if (__is_float(T))
            return spirv_asm { result:$$This = OpFNegate $this };
        else
            return spirv_asm { result:$$This = OpSNegate $this };
    }
    This __scale(T factor)
    {
        if (__is_float(T))
            return spirv_asm { result:$$This = @Scale $this $factor };
        else
            return this.mul(__splat(factor));
    }

    // The first elements that differ decide.
    bool lessThan(This other)
    {
        for (int i = 0; i < getCount(); i++)
            if (this[i] != other[i])
                return this[i] < other[i];
        return false;
    }
    bool lessThanOrEquals(This other) { return !other.lessThan(this); }
    bool equals(This other)
    {
        for (int i = 0; i < getCount(); i++)
            if (this[i] != other[i])
                return false;
        return true;
    }
}
[__slang] @Self operator*<@generics>(@Self value, T factor) { return value.__scale(factor); }
[__slang] @Self operator*<@generics>(T factor, @Self value) { return value.__scale(factor); }
#end

#let VECTOR CoopVec<T, N>
#each name | parameters | operands | Name
#   min   | @VECTOR a, @VECTOR b            | $a $b    | Min
#   max   | @VECTOR a, @VECTOR b            | $a $b    | Max
#   clamp | @VECTOR a, @VECTOR b, @VECTOR c | $a $b $c | Clamp
[__slang] @VECTOR @name<T : __BuiltinArithmeticType, let N : int>(@parameters)
{
    if (__is_float(T))
        return spirv_asm { result:$$@VECTOR = OpExtInst glsl450 F@Name @operands };
    else if (__is_signed(T))
        return spirv_asm { result:$$@VECTOR = OpExtInst glsl450 S@Name @operands };
    else
        return spirv_asm { result:$$@VECTOR = OpExtInst glsl450 U@Name @operands };
}
#end

#each name | parameters | operands
#   exp  | @VECTOR a                       | Exp $a
#   log  | @VECTOR a                       | Log $a
#   tanh | @VECTOR a                       | Tanh $a
#   atan | @VECTOR a                       | Atan $a
#   step | @VECTOR a, @VECTOR b            | Step $a $b
#   fma  | @VECTOR a, @VECTOR b, @VECTOR c | Fma $a $b $c
[__slang] @VECTOR @name<T : __BuiltinFloatingPointType, let N : int>(@parameters)
{
    return spirv_asm { result:$$@VECTOR = OpExtInst glsl450 @operands };
}
#end

#each name: exp2, log2, sin, cos
[__slang] @VECTOR @name<T : __BuiltinFloatingPointType, let N : int>(@VECTOR a)
{
    for (int i = 0; i < N; i++)
        a[i] = @name(a[i]);
    return a;
}
#end
