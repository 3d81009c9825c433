// compile: spirv
// contains spirv: InterpolateAtCentroid
// contains spirv: InterpolateAtSample
struct Inputs { float4 color : COLOR; float2 uv : UV; };

float2 at_sample(float2 value) { return EvaluateAttributeAtSample(value, 1); }

[shader("pixel")]
float4 main(Inputs inputs) : SV_Target
{
    return float4(EvaluateAttributeCentroid(inputs.color.zx), at_sample(inputs.uv));
}
