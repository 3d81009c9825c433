// compile: spirv
// flags: -Zi
// contains spirv: OpLine %\w+ 9\b
RWStructuredBuffer<int> output;

[shader("compute")] [numthreads(1, 1, 1)]
void main()
{
    output[0] = 1;
}
