// run: spirv wgsl
// input input: 1 2 3 8
// expect output: 4 8 -1 1 0 3 2 1 9 1 4
StructuredBuffer<int> input;
RWStructuredBuffer<int> output;

[shader("compute")] [numthreads(1, 1, 1)]
void main()
{
    int one = input[0], two = input[1], three = input[2], eight = input[3];
    int2 shifted = int2(one, two) << two;
    output[0] = shifted.x; output[1] = shifted.y;
    output[2] = int(-uint(one));
    bool2 both = bool2(one < two, three > eight) ^ bool2(one > two, two == three);
    output[3] = both.x; output[4] = both.y;
    output[5] = one | two & three ^ eight >> 3 << 4 & 15;
    float2x2 quotient = float2x2(eight, two, three, one) / float2x2(4, 2, 1, 1);
    output[6] = int(quotient[0][0]);
    output[7] = (one < two) > (two < one);
    int2x2 m = int2x2(one, two, three, eight);
    m[one][0] = 9;
    output[8] = transpose(m)[0][one];
    output[9] = all(select(bool2(one < two, three > eight), true, eight > one));
    float4 v = float4(one, two, three, eight);
    v.zx = v.xy * 2;
    output[10] = int(v.x);
}
