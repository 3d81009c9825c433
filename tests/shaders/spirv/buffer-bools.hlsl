// Any word but zero is true in a buffer, and true is written as 1.
// run: spirv
// input flags: 7 _ 0 9
// expect flags: 0 _ 1 1
// expect output: 1 0 1
struct Flags { bool one; bool2 two; };
RWStructuredBuffer<Flags> flags;
RWStructuredBuffer<int> output;
// flags: -fvk-use-gl-layout

[shader("compute")] [numthreads(1, 1, 1)]
void main()
{
    Flags f = flags[0];
    output[0] = f.one;
    output[1] = f.two.x;
    output[2] = f.two.y;
    f.one = !f.one;
    f.two.x = true;
    flags[0] = f;
}
