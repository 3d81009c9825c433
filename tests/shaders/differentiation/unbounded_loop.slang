// compile: spirv
RWStructuredBuffer<float> output;

[Differentiable]
float power(float base, int count)
{
    float product = 1;
    for (int i = 0; i < count; i++) // error: E0804
        product *= base;
    return product;
}

[shader("compute")] [numthreads(1, 1, 1)]
void main()
{
    var pair = diffPair(output[0]);
    bwd_diff(power)(pair, int(output[1]), 1.0);
    output[0] = pair.d;
}
