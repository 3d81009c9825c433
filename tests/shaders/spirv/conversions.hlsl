// The source's signedness decides how an integer widens, and a shift count wraps.
// run: spirv
// flags: -enable-16bit-types
// input output: -1 33
// expect output: 65535 -1 0 -1 2 1
RWStructuredBuffer<int> output;

[shader("compute")] [numthreads(1, 1, 1)]
void main()
{
    int ones = output[0], count = output[1];
    output[0] = int(uint16_t(ones));
    output[1] = uint(int16_t(ones));
    output[2] = int(int64_t(uint(ones)) >> 32);
    output[3] = int(uint64_t(ones) >> 32);
    output[4] = 1 << count;
    output[5] = bool(count);
}
