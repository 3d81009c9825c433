// An input is traced through a struct and a call to its variable.
// compile: spirv
// contains spirv: InterpolateAtSample %in_var_UV
// contains spirv: OpDecorate %in_var_TINT PerVertex
struct Input { float2 uv : UV; nointerpolation float4 tint : TINT; };

float2 atSample(Input input) { return EvaluateAttributeAtSample(input.uv, 1); }

[shader("pixel")]
float4 main(Input input) : SV_Target
{
    return float4(atSample(input), GetAttributeAtVertex(input.tint, 2).x, input.tint.y);
}
