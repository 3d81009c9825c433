// flags: -T lib_6_8
export void main()
{
    float3 few = { 1, 2 };            // error: E0325 has 3 scalars, but the list gives 2
    float4 many = float4(few, 1, 2);  // error: E0342 has 4 components, but the arguments give 5
}
