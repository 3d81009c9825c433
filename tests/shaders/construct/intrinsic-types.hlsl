// run: spirv wgsl
// input numbers: 4 -3
// expect output: 2.0 1.0 4.5 -11.0 1.0 5.0 1.0
StructuredBuffer<int> numbers;
RWStructuredBuffer<float> output;

[numthreads(1, 1, 1)]
void main()
{
    int four = numbers[0], negative = numbers[1];
    output[0] = sqrt(four);                         // moves to float
    output[1] = max(four, 3) / 3;                   // stays an integer
    output[2] = max(four, 4.5);
    output[3] = mad(four, negative, 1);
    output[4] = max(uint(four), negative) > 100;    // unsigned wins
    output[5] = mul(float3(1, four, 9), float2x2(1, 0, 1, 0)).x;
    output[6] = cross(float4(1, 0, 0, 9), float3(0, 1, 0)).z;
}
