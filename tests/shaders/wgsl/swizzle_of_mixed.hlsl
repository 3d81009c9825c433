// A swizzle of a vector that was mixed from two others reads both of them.
// run: spirv wgsl
// input inputs: 1 2 3 4 10 20 30 40 100 200 300 400
// expect output: 1 20 30 4 1 20 100 200
StructuredBuffer<uint4> inputs;
RWStructuredBuffer<uint4> output;

[numthreads(1, 1, 1)]
void main()
{
    uint4 mixed = inputs[0];
    mixed.yz = inputs[1].yz;
    output[0] = mixed;
    mixed.zw = inputs[2].xy;
    output[1] = mixed;
}
