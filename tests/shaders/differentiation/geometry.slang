// Each derivative, in both modes, less a central difference.
// run: spirv wgsl
// tolerance: 1e-2
// input point: 0.3 -0.7 0.5
// expect output: 0.0*12
StructuredBuffer<float> point;
RWStructuredBuffer<float> output;

static const float3 weights = float3(1, 2, -1);

[Differentiable] float reflected(float3 v) { return dot(reflect(v, normalize(v.yzx)), weights); }
[Differentiable] float refracted(float3 v) { return dot(refract(normalize(v), normalize(v.zxy), v.z), weights); }
[Differentiable] float volume(float3 v) { return determinant(float3x3(v, v.yzx * v, weights)); }
[Differentiable] float hyperbolic(float3 v) { return asinh(v.x) + acosh(2 + v.y) + atanh(v.z); }
[Differentiable] float clamped(float3 v) { return clamp(v.x, v.y, v.z) + clamp(v.y, v.x, v.z) * ldexp(v.z, 2); }
[Differentiable] float rotated(float3 v) { return length(mul(v.xy, float2x3(v, v * v))); }

#define CHECK(at, function)                                                          \
    {                                                                                \
        float slope = (function(v + 0.005 * along) - function(v - 0.005 * along)) / 0.01; \
        output[at] = fwd_diff(function)(diffPair(v, along)).d - slope;               \
        var pair = diffPair(v);                                                      \
        bwd_diff(function)(pair, 1.0);                                               \
        output[at + 1] = dot(pair.d, along) - slope;                                 \
    }

[shader("compute")] [numthreads(1, 1, 1)]
void main()
{
    float3 v = float3(point[0], point[1], point[2]);
    float3 along = float3(0.5, 1, -0.25);
    CHECK(0, reflected)
    CHECK(2, refracted)
    CHECK(4, volume)
    CHECK(6, hyperbolic)
    CHECK(8, clamped)
    CHECK(10, rotated)
}
