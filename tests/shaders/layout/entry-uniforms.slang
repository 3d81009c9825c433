// run: spirv
// input @push: 3 4
// input @0.1: 5
// expect @0.0: 17
struct Inputs { StructuredBuffer<int> values; int scale; }

[shader("compute")] [numthreads(1, 1, 1)]
void main([vk::push_constant] uniform int bias, // warning: W0708
          RWStructuredBuffer<int> output, uniform Inputs inputs, uint id : SV_DispatchThreadID)
{
    output[id] = inputs.values[0] * inputs.scale - bias;
}
