// A split sampler whose next binding is taken gets the first that remains.
// compile: wgsl
// contains wgsl: @binding\(0\)[^;]*first_sampler
// contains wgsl: @binding\(3\)[^;]*second_sampler
[[vk::binding(1)]] Sampler2D first;
[[vk::binding(2)]] Sampler2D second;

[shader("fragment")]
float4 main(float2 uv : UV) : SV_Target
{
    return first.Sample(uv) + second.Sample(uv);
}
