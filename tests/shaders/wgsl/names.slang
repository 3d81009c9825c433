// run: spirv wgsl
// input target: 3.0 4.0
// expect target: 5.0 12.0
// contains wgsl: fn area\(
// contains wgsl: let diagonal = 
struct vec2f { float fn; float _; };
RWStructuredBuffer<float> target;

float area(vec2f loop) { return loop.fn * loop._; }

[shader("compute")] [numthreads(1, 1, 1)]
void main()
{
    float __self = target[0], f32 = target[1];
    float diagonal = length(float2(__self, f32));
    float length = area({ __self, f32 });
    target[0] = min(diagonal, diagonal * length);
    target[1] = length;
}
