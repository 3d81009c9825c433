RWStructuredBuffer<int> output;

[shader("compute")] [numthreads(1, 1, 1)]
void main()
{
    output[0] = spirv_asm { result : $$int = OpNoSuchThing }; // error: E0852 OpNoSuchThing
}
