// run: spirv
// input output: -6
// expect output: 6 -7
[[vk::ext_instruction(/* SAbs */ 5, "GLSL.std.450")]] int magnitude(int value);
[[vk::ext_instruction(/* OpNot */ 200)]] int complement(int value);
RWStructuredBuffer<int> output;

[shader("compute")] [numthreads(1, 1, 1)]
void main()
{
    output[0] = magnitude(output[0]);
    output[1] = complement(output[0]);
}
