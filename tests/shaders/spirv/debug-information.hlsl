// run: spirv
// flags: -fspv-debug=vulkan-with-source
// input output: 3
// expect output: 6
// contains spirv: DebugFunctionDefinition
// contains spirv: DebugLine %\w+ %uint_17 %uint_17
// contains spirv: OpString "total"
// contains spirv: DebugValue
RWStructuredBuffer<int> output;

[shader("compute")] [numthreads(1, 1, 1)]
void main()
{
    int total = 0;
    // The loop's body is on line 17.
    for (int i = 1; i <= output[0]; i++)
        total += i;
    output[0] = total;
}
