// run: spirv wgsl
// expect output: 1.0 0.0 7.0 3.0 9.0 5.0 0.0 6.0 8.0 12.0 4.0 2.0 3.0 14.0 12.0
RWStructuredBuffer<float> output;
struct Tagged { float3 v; int tag; }
struct Defaults { int a = 5; int b; int c = a + 1; }
struct Doubler { int value; __init(int x) { value = 2 * x; } }
interface IMade { __init(); }
T made<T : IMade>() { T result; return result; }
Optional<int> present(int value) { return { value }; }
struct Fresh : IMade { int value; __init() { this = {}; value += 12; } }
struct Base { int first; }
struct Derived : Base { int second; }

[numthreads(1, 1, 1)]
void main()
{
    float3 spread = { 1 }, padded = { 1, 2 };
    output[0] = spread.z;
    output[1] = padded.z;
    Tagged whole = { 7, 2 }, flat = { 1, 2, 3, 4 };
    output[2] = whole.v.y;
    output[3] = flat.v.z;
    float3 rows[2] = { 8, 9 };
    output[4] = rows[0].y;
    Defaults many[2] = {};
    output[5] = many[1].a;
    output[6] = many[1].b;
    output[7] = many[1].c;
    Doubler doubled[] = { { 3 }, { 4 } };
    output[8] = doubled[1].value;
    Fresh fresh = {};
    output[9] = fresh.value;
    output[10] = Derived(3, 4).second;
    output[11] = float2x2(1, 2)[1][0];
    output[12] = float4(float2(1, 2), 3).w;
    output[13] = present(7).value + Optional<int>(7).value * int(present(0).hasValue);
    output[14] = made<Fresh>().value;
}
