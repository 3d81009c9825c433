// run: spirv wgsl
// flags: -DSCALE=2
// expect output: 12 18
import modules.shape_tools;
import "modules/shape-tools.slang";
RWStructuredBuffer<int> output;

[shader("compute")] [numthreads(1, 1, 1)]
void main()
{
    output[0] = perimeter(3);
    output[1] = area(3);
}
