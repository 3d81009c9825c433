// Conditions among template arguments, templates as arguments, and __decltype.
// run: spirv wgsl
// expect output: 1 0 1 10 20 7 5 1
template <bool B> struct Flag { static const bool value = B; };
template <bool B, typename T = void> struct EnableIf {};
template <typename T> struct EnableIf<true, T> { using type = T; };
template <bool B, typename T> using Enabled = typename EnableIf<B, T>::type;

template <typename T> struct IsFloat : Flag<false> {};
template <> struct IsFloat<float> : Flag<true> {};
template <typename T> static const bool is_float = IsFloat<T>::value;
template <typename A, typename B> struct Either : Flag<is_float<A> || is_float<B> > {};

template <template <typename> class Trait, typename T> struct OfElement : Trait<T> {};
template <template <typename> class Trait, typename T, int N> struct OfElement<Trait, vector<T, N> > : Trait<T> {};

template <typename T> Enabled<is_float<T> && sizeof(T) == 4, int> kind(T x) { return 10; }
template <typename T> Enabled<!is_float<T> || sizeof(T) != 4, int> kind(T x) { return 20; }

template <typename T> struct Box { T value; };
template <template <typename> class Holder = Box> int held(int x)
{
    Holder<int> holder = {x};
    return holder.value;
}

static int seed = 5;
using Seed = __decltype(seed);

RWStructuredBuffer<int> output : register(u0);

[shader("compute")] [numthreads(1, 1, 1)]
void main()
{
    output[0] = Either<int, float>::value;
    output[1] = OfElement<IsFloat, int3>::value;
    output[2] = OfElement<IsFloat, float2>::value;
    output[3] = kind(float(1));
    output[4] = kind(uint(1));
    output[5] = held<Box>(3) + held(4);
    Seed copy = seed;
    output[6] = copy;
    int held = 1, two = 2;
    output[7] = held < two && two > (held);
}
