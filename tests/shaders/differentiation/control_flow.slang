// run: spirv wgsl
// input x: 2.0
// expect output: 12.0 12.0 4.0 4.0 1.0 1.0 29.0 29.0
StructuredBuffer<float> x;
RWStructuredBuffer<float> output;

[Differentiable]
float power(float base, int count)
{
    float product = 1;
    [MaxIters(8)]
    for (int i = 0; ; i++) {
        if (i == count)
            return product;
        if (i == 100)
            continue;
        product *= base;
    }
}

[Differentiable]
float choose(float v, int which)
{
    switch (which) {
    case 0: v *= v;
    case 1: v += 3; break;
    default: return 0;
    }
    return v;
}

// v + 2v^2 + v^3 + 2v^2, through an array and a loop whose bound is inferred.
[Differentiable]
float table(float v, int unused)
{
    float powers[3];
    powers[0] = v;
    for (int i = 1; i < 3; i++)
        powers[i] = powers[i - 1] * v;
    return powers[0] + 4 * powers[1] + powers[2];
}

#define BOTH(at, function, argument)                                  \
    {                                                                 \
        output[at] = fwd_diff(function)(diffPair(x[0], 1.0), argument).d; \
        var pair = diffPair(x[0]);                                    \
        bwd_diff(function)(pair, argument, 1.0);                      \
        output[at + 1] = pair.d;                                      \
    }

[shader("compute")] [numthreads(1, 1, 1)]
void main()
{
    BOTH(0, power, 3)
    BOTH(2, choose, 0)
    BOTH(4, choose, 1)
    BOTH(6, table, 0)
}
