// run: spirv
// input input: 0 12
// expect output: 2 34 35 805306368 -1 1 3
StructuredBuffer<uint> input;
RWStructuredBuffer<int> output;

[shader("compute")] [numthreads(1, 1, 1)]
void main()
{
    uint64_t wide = uint64_t(input[1]) << 32 | input[0];
    output[0] = countbits(wide);
    output[1] = firstbitlow(wide);
    output[2] = firstbithigh(wide);
    output[3] = int(reversebits(wide));
    output[4] = firstbitlow(wide & 1);
    output[5] = asdouble(input[0], 0x3FF00000u) == 1.0L;
    output[6] = int(bitfieldExtract(wide, 34, 2));
}
