// Each element of an array of structs has bindings of its own, and may be chosen at run time.
// run: spirv
// input @0.0: 1
// input @0.1: 2
// input @0.2: 3
// input @0.3: 4
// input @0.4: 1 0 0
// expect @0.4: 1 34 12
struct Pair { StructuredBuffer<int> tens; StructuredBuffer<int> ones; };
Pair pairs[2];
RWStructuredBuffer<int> data;

int number(Pair pair) { return pair.tens[0] * 10 + pair.ones[0]; }

[numthreads(1, 1, 1)]
void main()
{
    data[1] = number(pairs[data[0]]);
    data[2] = number(pairs[0]);
}
