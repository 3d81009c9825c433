// Until HLSL 202x a literal takes the width of what it meets, and is exact until then.
// run: spirv
// input numbers: 3
// expect output: 0xdaa66d13 1 0x100 0 1 120
// lacks spirv: OpIMul %u?long
StructuredBuffer<uint> numbers;
RWStructuredBuffer<uint> output;

template <int N> struct Factorial { enum { value = N * Factorial<N - 1>::value }; };
template <> struct Factorial<0> { enum { value = 1 }; };

int rank(min16float x) { return 0; }
int rank(min10float x) { return 1; }

[shader("compute")] [numthreads(1, 1, 1)]
void main()
{
    uint three = numbers[0];
    output[0] = three * 2654435761;
    double tenth = three ? 0.1 : 0.2;
    output[1] = tenth == 0.1L;
    output[2] = (1 << 40) >> 32;
    output[3] = rank((min16float)three);
    output[4] = rank((min10float)three);
    output[5] = Factorial<5>::value;
}
