// run: spirv wgsl
// input input: -2.5 100.0 0.5 8.0
// expect output: -1.0 2.0 0.125 -0.5 -2.0 0.5 4.0 -0.5 128.0 2.5 -1.0 1.0 0.0 1.0 -20.0 26.0 0.25 1.0
StructuredBuffer<float> input;
RWStructuredBuffer<float> output;

[shader("compute")] [numthreads(1, 1, 1)]
void main()
{
    float a = input[0], hundred = input[1], b = input[2], eight = input[3];
    output[0] = sign(a);
    output[1] = log10(hundred);
    output[2] = rcp(eight);
    output[3] = modf(a, output[4]);
    output[5] = frexp(eight, output[6]);
    output[7] = fmod(a, 2);
    output[8] = ldexp(b, eight);
    output[9] = length(a);
    output[10] = normalize(a);
    sincos(b - 0.5, output[12], output[11]);
    output[13] = all(float2x2(a, b, a, b)) && !any(float3(a, b, eight) == 0);
    output[14] = determinant(float2x2(a, 0, 0, eight));
    output[15] = dot(int3(eight, 1, 2), int3(3, 0, 1));
    output[16] = lit(b, b, 2).z;
    output[17] = isfinite(a) && isnormal(b);
}
