// A variable, a function or a field may have the name of a struct.
// run: spirv wgsl
// input Light: 2.0
// input Pair: 3.0 4.0
// expect output: 2.0 7.0 5.0 6.0
struct Light { float power; };
struct Pair { float a, b; };
struct Scale { float by; };
template <typename T> struct Box { T value; };

ConstantBuffer<Light> Light : register(b0);
StructuredBuffer<Pair> Pair : register(t1);
RWStructuredBuffer<float> output : register(u2);

struct Holder {
    Box<Scale> before;
    Box<Scale> Scale;
    float sum() { return before.value.by + Scale.value.by; }
};

float Scale(float x) { return 3 * x; }

[shader("compute")] [numthreads(1, 1, 1)]
void main()
{
    output[0] = Light.power;
    output[1] = Pair[0].a + Pair[0].b;
    Holder holder = {Light.power, 3};
    output[2] = holder.sum();
    output[3] = Scale(Light.power);
}
