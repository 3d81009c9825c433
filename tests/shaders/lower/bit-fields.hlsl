// Bit-fields wrap, keep their sign and leave their neighbours alone.
// run: spirv wgsl
// expect output: 1 -3 1000 8 0 -3
RWStructuredBuffer<int> output;

struct Packed {
    uint low : 3;
    int middle : 5;
    uint high : 24;
    uint next : 1;
};

[shader("compute")] [numthreads(1, 1, 1)]
void main()
{
    Packed p = {output[0] + 9, -3, 1000, 1};
    output[0] = p.low;
    output[1] = p.middle;
    output[2] = p.high;
    output[3] = sizeof(Packed);
    p.low += 7;
    output[4] = p.low;
    output[5] = p.middle;
}
