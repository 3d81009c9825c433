// compile: wgsl
RWStructuredBuffer<uint> output;
Buffer<uint> texels;

[shader("compute")] [numthreads(1, 1, 1)]
void main()
{
    output[0] = uint(uint64_t(output[1]) * output[2] >> 32); // error: E0900 64-bit integers
    output[1] = uint(double(output[2]) / 3); // error: E0900 double-precision
    output[2] = texels[0]; // error: E0900 typed buffers
}
