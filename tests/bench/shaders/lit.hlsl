#include "lighting.hlsli"

float4 main(Varyings input) : SV_Target
{
    return shade(baseSurface(input));
}
