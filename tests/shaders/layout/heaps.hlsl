// The heaps take the first gaps: resources, samplers, counters.
// compile: spirv
// contains spirv: %ResourceDescriptorHeap Binding 0
// contains spirv: %SamplerDescriptorHeap Binding 2
// contains spirv: %counter_var_ResourceDescriptorHeap Binding 3
Texture2D<float> bound : register(t1);

[numthreads(1, 1, 1)]
void main()
{
    RWStructuredBuffer<float> output = ResourceDescriptorHeap[1];
    SamplerState state = SamplerDescriptorHeap[2];
    output[output.IncrementCounter()] = bound.SampleLevel(state, 0, 0);
}
