// As in C++, a prefix step names its target, and a field may have the name of its type.
// run: spirv wgsl
// expect output: 4 14 1 1
RWStructuredBuffer<int> output;

struct Light { int power; };
struct Scene { Light Light; };
void twice(inout int x) { x *= 2; }

[numthreads(1, 1, 1)]
void main()
{
    int values[2] = {1, 2}, i = 0, single = 3;
    twice(++values[i++]);
    twice(single += 4);
    Scene scene = {i};
    output[0] = values[0];
    output[1] = single;
    output[2] = scene.Light.power;
    output[3] = __has_feature(hlsl_vk_buffer_pointer);
}
