// run: spirv
// input data: 5
// input pointers: &data
// expect output: 5 1 5
RWStructuredBuffer<int> output;
struct Pointers { vk::BufferPointer<int> first; };
ConstantBuffer<Pointers> pointers;

[numthreads(1, 1, 1)]
void main()
{
    output[0] = vk::RawBufferLoad<int>((uint64_t)pointers.first);
    output[1] = (bool)pointers.first;
    output[2] = Pointers(pointers.first).first.Get();
}
