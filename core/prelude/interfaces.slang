// The interfaces of numbers and arrays, how the built-in types meet them, and the operators that they give.

interface IDefaultInitializable { __init(); }

interface IComparable {
    bool equals(This other);
    bool lessThan(This other);
    bool lessThanOrEquals(This other);
}

interface IRangedValue {
    static const This maxValue;
    static const This minValue;
}

interface IArithmetic : IComparable {
    __init(int value);
#each name: add, sub, mul, div, mod
    This @name(This other);
#end
    This neg();
}

interface ILogical : IComparable {
    __init(int value);
    This shl(int count);
    This shr(int count);
#each name: bitAnd, bitOr, bitXor, and, or
    This @name(This other);
#end
    This bitNot();
    This not();
}

interface IInteger : IArithmetic, ILogical {
    int toInt();
    int64_t toInt64();
    uint toUInt();
    uint64_t toUInt64();
}

interface IFloat : IArithmetic, IDifferentiable {
    __init(float value);
    float toFloat();
    This scale<S : __BuiltinFloatingPointType>(S factor);
}

// The masks have bit n for Scalar n.
[__scalars(0xFFF)] interface __BuiltinType : IDefaultInitializable, IComparable {}
[__scalars(0xFFE)] interface __BuiltinArithmeticType : __BuiltinType, IArithmetic, IRangedValue {}
[__scalars(0xEAA)] interface __BuiltinSignedArithmeticType : __BuiltinArithmeticType {}
[__scalars(0x1FF)] interface __BuiltinLogicalType : __BuiltinType, ILogical {}
[__scalars(0x1FE)] interface __BuiltinIntegerType : __BuiltinArithmeticType, __BuiltinLogicalType, IInteger {}
[__scalars(0xE00)] interface __BuiltinRealType : __BuiltinSignedArithmeticType {}
[__scalars(0xE00)] interface __BuiltinFloatingPointType : __BuiltinRealType, IFloat {}

[__slang] [__scalars(0xFFE)] interface ICoopElement : __BuiltinArithmeticType {}
[__slang] interface __EnumType : ILogical { associatedtype __Tag; }

[__slang] extension<E : __EnumType> E {
#each name | op
#   equals           | ==
#   lessThan         | <
#   lessThanOrEquals | <=
    bool @name(E other) { return this @op other; }
#end
#each name | Other | op
#   bitAnd | E   | &other
#   bitOr  | E   | |other
#   bitXor | E   | ^other
#   shl    | int | <<other
#   shr    | int | >>other
    E @name(@Other other) { return this @op; }
#end
    E bitNot() { return ~this; }
}

#each size | Self
#                              | T
#   , let N : int              | vector<T, N>
#   , let R : int, let C : int | matrix<T, R, C>
[__slang] extension<T : __BuiltinType @size> @Self {
    __init() { this = (@Self)0; }
    __init(int value) { this = (@Self)value; }
    bool equals(@Self other) { return all(this == other); }
    bool lessThan(@Self other) { return (bool)(this < other); }
    bool lessThanOrEquals(@Self other) { return (bool)(this <= other); }
}

[__slang] extension<T : __BuiltinArithmeticType @size> @Self {
#each name | op
#   add | +
#   sub | -
#   mul | *
#   div | /
#   mod | %
    @Self @name(@Self other) { return this @op other; }
#end
    @Self neg() { return -this; }
}

[__slang] extension<T : __BuiltinLogicalType @size> @Self {
    @Self shl(int count) { return (@Self)(this << count); }
    @Self shr(int count) { return (@Self)(this >> count); }
    @Self bitAnd(@Self other) { return this & other; }
    @Self bitOr(@Self other) { return this | other; }
    @Self bitXor(@Self other) { return this ^ other; }
    @Self and(@Self other) { return (@Self)((this != (@Self)0) & (other != (@Self)0)); }
    @Self or(@Self other) { return (@Self)((this != (@Self)0) | (other != (@Self)0)); }
    @Self bitNot() { return __ir<@Self >(not, this); }
    @Self not() { return (@Self)(this == (@Self)0); }
}

[__slang] extension<T : __BuiltinFloatingPointType @size> @Self {
    __init(float value) { this = (@Self)value; }
    float toFloat() { return (float)this; }
    @Self scale<S : __BuiltinFloatingPointType>(S factor) { return this * (T)factor; }
    typealias Differential = @Self;
    static @Self dzero() { return (@Self)0; }
    static @Self dadd(@Self a, @Self b) { return a + b; }
    static @Self dmul<S : __BuiltinRealType>(S factor, @Self d) { return (T)factor * d; }
}
#end

#each size | Self
#   let N : int              | vector<T, N>
#   let R : int, let C : int | matrix<T, R, C>
[__slang] extension<T : __BuiltinType, @size> @Self : IDefaultInitializable, IComparable {}
[__slang] extension<T : __BuiltinArithmeticType, @size> @Self : IArithmetic {}
[__slang] extension<T : __BuiltinLogicalType, @size> @Self : ILogical {}
[__slang] extension<T : __BuiltinFloatingPointType, @size> @Self : IFloat {}
#end

#each size | Self | first
#                 | T            | this
#   , let N : int | vector<T, N> | this[0]
[__slang] extension<T : __BuiltinIntegerType @size> @Self {
    int toInt() { return (int)@first; }
    int64_t toInt64() { return (int64_t)@first; }
    uint toUInt() { return (uint)@first; }
    uint64_t toUInt64() { return (uint64_t)@first; }
}
#end
[__slang] extension<T : __BuiltinIntegerType, let N : int> vector<T, N> : IInteger {}

[__slang] extension<T : __BuiltinIntegerType> T {
    static const T maxValue = (T)(0xFFFFFFFFFFFFFFFFull >> (64 - __bits(T) + (__is_signed(T) ? 1 : 0)));
    static const T minValue = (T)(__is_signed(T) ? 1ull << (__bits(T) - 1) : 0ull);
}

#let LARGEST (__bits(T) == 16 ? 65504.0L : __bits(T) == 32 ? 3.4028234663852886e38L : 1.7976931348623157e308L)
[__slang] extension<T : __BuiltinFloatingPointType> T {
    static const T maxValue = (T)@LARGEST;
    static const T minValue = (T)(-@LARGEST);
    static T getPi() { return (T)3.1415926535897932L; }
}

#each op | result
#   == | a.equals(b)
#   != | !a.equals(b)
#   <  | a.lessThan(b)
#   <= | a.lessThanOrEquals(b)
#   >  | b.lessThan(a)
#   >= | b.lessThanOrEquals(a)
[__slang] bool operator@op <T : IComparable>(T a, T b) { return @result; }
#end

#each op | Interface | name
#   +  | IArithmetic | add
#   -  | IArithmetic | sub
#   *  | IArithmetic | mul
#   /  | IArithmetic | div
#   %  | IArithmetic | mod
#   &  | ILogical    | bitAnd
#   ^  | ILogical    | bitXor
#   && | ILogical    | and
#   || | ILogical    | or
[__slang] T operator@op <T : @Interface>(T a, T b) { return a.@name(b); }
#end

[__slang] T operator| <T : ILogical>(T a, T b) { return a.bitOr(b); }
[__slang] T operator<< <T : ILogical>(T a, int count) { return a.shl(count); }
[__slang] T operator>> <T : ILogical>(T a, int count) { return a.shr(count); }
[__slang] __prefix T operator- <T : IArithmetic>(T a) { return a.neg(); }
[__slang] __prefix T operator+ <T : IArithmetic>(T a) { return a; }
#each op | name
#   ++ | add
#   -- | sub
[__slang] __prefix T operator@op <T : IArithmetic>(inout T a) { a = a.@name(T(1)); return a; }
[__slang] __postfix T operator@op <T : IArithmetic>(inout T a) { T old = a; a = a.@name(T(1)); return old; }
#end
[__slang] __prefix T operator~ <T : ILogical>(T a) { return a.bitNot(); }
[__slang] __prefix T operator! <T : ILogical>(T a) { return a.not(); }

// A vector's lessThan gives one answer, so the built-in types keep their own forms.
#each name | order
#   min | a.lessThan(b)
#   max | b.lessThan(a)
[__slang] T @name<T : IComparable>(T a, T b)
{
    if (__is_float(T) || __is_integer(T))
        return __ir<T>(@name, a, b);
    else
        return @order ? a : b;
}
#end

[__slang] interface IArray<T> {
    int getCount();
    __subscript(int index) -> T { get; }
}

[__slang] interface IRWArray<T> : IArray<T> {
    __subscript(int index) -> T { get; set; }
}

#each generics | Self | Element | count
#   T, let N : int              | Array<T, N>     | T            | N
#   T, let N : int              | vector<T, N>    | T            | N
#   T, let R : int, let C : int | matrix<T, R, C> | vector<T, C> | R
[__slang] extension<@generics> @Self : IRWArray<@Element > {
    int getCount() { return @count; }
    __subscript(int index) -> @Element { get { return this[index]; } set { this[index] = newValue; } }
}
#end

[__slang] interface IMutatingFunc<R, each A> { [mutating] R operator()(expand each A arguments); }
[__slang] interface IFunc<R, each A> : IMutatingFunc<R, expand each A> { R operator()(expand each A arguments); }
[__slang] interface IDifferentiableMutatingFunc<R, each A> : IMutatingFunc<R, expand each A> {
    [Differentiable] [mutating] R operator()(expand each A arguments);
}
[__slang] interface IDifferentiableFunc<R, each A> : IFunc<R, expand each A>, IDifferentiableMutatingFunc<R, expand each A> {
    [Differentiable] R operator()(expand each A arguments);
}

[__slang] extension<T> T[] {
    int getCount() { return __ir<int>(array_length, __place(this)); }
}

// Tuples compare member by member, from the first.
[__slang] extension<each T : IComparable> Tuple<expand each T> : IComparable {
    bool equals(This other) { return __order(this, other) == 0; }
    bool lessThan(This other) { return __order(this, other) < 0; }
    bool lessThanOrEquals(This other) { return __order(this, other) <= 0; }
}

[__slang] int __order<T>(T a, T b)
{
    if (countof(T) == 0)
        return 0;
    else if (__first(a).equals(__first(b)))
        return __order(__trimFirst(a), __trimFirst(b));
    else
        return __first(a).lessThan(__first(b)) ? -1 : 1;
}
