// These integers do not survive a trip through float.
// run: spirv wgsl
// input large: 16777217 3
// expect output: 16777217 50331650 50331649 16777217 1 48 16777221
StructuredBuffer<int> large;
RWStructuredBuffer<int> output;

void bump<T : IArithmeticAtomicable>(RWStructuredBuffer<T> counts, T by) { InterlockedAdd(counts[6], by); }
uint highest<T : __BuiltinIntegerType>(T value) { return firstbithigh(value); }

[shader("compute")] [numthreads(1, 1, 1)]
void main()
{
    int big = large[0], three = large[1];
    output[0] = transpose(int2x2(0, big, 0, 0))[1][0];
    output[1] = cross(int3(big, 1, 0), int3(1, three, 0)).z;
    output[2] = determinant(int2x2(big, 1, 2, three));
    output[3] = determinant(int3x3(0, 0, 1, big, 0, 0, three, 1, 0));
    output[4] = firstbithigh(three - 3) > highest(three) ? 1 : 0;
    output[5] = int(ldexp(float(three), three + 1));
    bump(output, big + 4);
}
