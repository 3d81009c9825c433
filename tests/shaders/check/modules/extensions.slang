// Each module gets the extension that it imports.
// run: spirv wgsl
// expect output: 10 15
import doubling;
import uses_tripling;
RWStructuredBuffer<int> output;

[shader("compute")] [numthreads(1, 1, 1)]
void main()
{
    int five = 5;
    output[0] = five.scaled();
    output[1] = tripled(five);
}
