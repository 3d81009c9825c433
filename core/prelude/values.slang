// Slang's generic value types: optionals, conditional fields and differential pairs.

[__slang] struct Optional<T> {
    T value;
    bool hasValue;
}

[__slang] extension<T : IDifferentiable> Optional<T> : IDifferentiable {
    typealias Differential = Optional<T.Differential>;
    static Differential dzero() { return none; }
    static Differential dadd(Differential a, Differential b)
    {
        return !a.hasValue ? b : !b.hasValue ? a : Differential(T.dadd(a.value, b.value), true);
    }
}

// T itself when it is present, and otherwise an empty struct.
[__slang] [__handle(conditional)] struct Conditional<T, let Present : bool> {
    [__implicit] __init(T value) { this.set(value); }
    [__implicit] __init(Optional<T> value) { this.set(value.value); }

    [mutating] void set(T value)
    {
        if (Present)
            this = bit_cast<This>(value);
    }

    Optional<T> get()
    {
        if (Present)
            return bit_cast<T>(this);
        else
            return none;
    }
}

[__slang] extension<T> Optional<T> {
    [__implicit] __init<let Present : bool>(Conditional<T, Present> field) { this = field.get(); }
}

// Lowering knows the size of the argument behind an unsized parameter.
[__slang] extension<T> Array<T> {
    int getCount() { return __ir<int>(array_length, __place(this)); }
}

[__slang] Array<T, N> makeArrayFromElement<T, let N : int>(T element)
{
    Array<T, N> array;
    for (int i = 0; i < N; i++)
        array[i] = element;
    return array;
}

[__slang] Tuple<expand each T, expand each U> concat<each T, each U>(Tuple<expand each T> a, Tuple<expand each U> b)
{
    return makeTuple(expand each a, expand each b);
}

// Generic libraries use these, though Slang's manual does not list them.
#each name: __realCast, __intCast, __int_cast, __arithmetic_cast, floatCast
[__slang] To @name<To, From>(From value) { return To(value); }
#end
[__slang] To __slang_noop_cast<To, From>(From value) { return bit_cast<To>(value); }
[__slang] bool __type_equals<A, B>() { return A is B; }
[__slang] T __default<T>() { return {}; }
[__slang] T asDynamicUniform<T>(T value) { return value; }
#each Name | test
#   Float       | __is_float(T)
#   Half        | __is_float(T) && __bits(T) == 16
#   Int         | __is_integer(T)
#   SignedInt   | __is_integer(T) && __is_signed(T)
#   UnsignedInt | __is_integer(T) && !__is_signed(T)
#   Bool        | __is_bool(T)
#   Vector      | __is_vector(T)
[__slang] bool __is@Name<T>() { return @test; }
#end
#each Real | Bits
#   half   | int16_t
#   float  | int
#   double | int64_t
[__slang] @Bits __floatAsInt(@Real value) { return bit_cast<@Bits>(value); }
#end

// Lowering implements these two.
[__slang] T createDynamicObject<T, U>(uint id, U value);
[__slang] int getStringHash(String text);

[__slang] T createDynamicObject<T>(uint id) { return createDynamicObject<T, uint>(id, 0); }

[__slang] void unused<T>(inout T value) {}
[__slang] void unmodified<T>(out T value) {}

interface IDifferentiable {
    associatedtype Differential : IDifferentiable;
    static Differential dzero();
    static Differential dadd(Differential a, Differential b);
}

[__slang] struct NullDifferential : IDifferentiable {}

[__slang] interface IDifferentiablePtrType { associatedtype Differential : IDifferentiablePtrType; }

[__slang] struct DifferentialPair<T : IDifferentiable> : IDifferentiable {
    T p;
    T.Differential d;

    typealias Differential = DifferentialPair<T.Differential>;
    typealias DifferentialElementType = T.Differential;

    __init(T primal, T.Differential differential) { p = primal; d = differential; }
    __init(T primal) { p = primal; d = T.dzero(); }

    static Differential dzero() { return Differential(T.dzero(), T.Differential.dzero()); }
    static Differential dadd(Differential a, Differential b)
    {
        return Differential(T.dadd(a.p, b.p), T.Differential.dadd(a.d, b.d));
    }
}

[__slang] extension<T : IDifferentiable> DifferentialPair<T> {
    property T v { get { return p; } }
    T getPrimal() { return p; }
    T.Differential getDifferential() { return d; }
}

[__slang] struct DifferentialPtrPair<T : IDifferentiablePtrType> : IDifferentiablePtrType {
    T p;
    T.Differential d;

    typealias Differential = DifferentialPtrPair<T.Differential>;
    property T v { get { return p; } }
}

#let T <T : IDifferentiable>
[__slang] DifferentialPair<T> diffPair@T(T primal, T.Differential differential) { return DifferentialPair<T>(primal, differential); }
[__slang] DifferentialPair<T> diffPair@T(T primal) { return DifferentialPair<T>(primal); }
[__slang] void updatePrimal@T(inout DifferentialPair<T> pair, T primal) { pair.p = primal; }
[__slang] void updateDiff@T(inout DifferentialPair<T> pair, T.Differential differential) { pair.d = differential; }
[__slang] void updatePair@T(inout DifferentialPair<T> pair, T primal, T.Differential differential)
{
    pair = DifferentialPair<T>(primal, differential);
}
