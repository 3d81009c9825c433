// With GLSL allowed, * is the product of linear algebra, by columns, and == compares wholes.
// run: spirv wgsl
// flags: -allow-glsl
// input numbers: 1.0 2.0 3.0 4.0
// expect output: 7.0 10.0 5.0 11.0 23.0 2.0 0.0 1.0
StructuredBuffer<float> numbers;
RWStructuredBuffer<float> output;

[shader("compute")] [numthreads(1, 1, 1)]
void main()
{
    float2x2 m = float2x2(numbers[0], numbers[1], numbers[2], numbers[3]);
    float2 v = float2(1, 2);
    output[0] = (m * v).x;
    output[1] = (m * v).y;
    output[2] = (v * m).x;
    output[3] = (v * m).y;
    output[4] = (m * float2x2(5, 6, 7, 8))[0][0];
    output[5] = (m * 2)[0][0];
    output[6] = v == float2(1, 3);
    output[7] = v != float2(1, 3);
}
