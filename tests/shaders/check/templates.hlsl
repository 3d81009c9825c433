// Templates are checked for each instance, and may be specialized.
// run: spirv wgsl
// expect output: 120 1 2 3 8 50 7
RWStructuredBuffer<int> output;

template <int N> struct Factorial { static const int value = N * Factorial<N - 1>::value; };
template <> struct Factorial<0> { static const int value = 1; };

template <typename T> struct Kind { static int get() { return 1; } };
template <typename T, int N> struct Kind<vector<T, N> > { static int get() { return N; } };

template <typename T> int size(T value) { return value.size; }
template <> int size<int>(int value) { return 50; }
struct Sized { int size; };

template <bool Condition, typename T> struct EnableIf {};
template <typename T> struct EnableIf<true, T> { typedef T type; };
template <int N> typename EnableIf<(N > 2), int>::type chosen() { return 7; }
template <int N> typename EnableIf<(N <= 2), int>::type chosen() { return 0; }

[shader("compute")] [numthreads(1, 1, 1)]
void main()
{
    Sized sized = {8};
    output[0] = Factorial<5>::value;
    output[1] = Kind<float>::get();
    output[2] = Kind<float2>::get();
    output[3] = Kind<int3>::get();
    output[4] = size(sized);
    output[5] = size(1);
    output[6] = chosen<3>();
}
