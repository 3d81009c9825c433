// Derivatives flow through a differentiable interface, whichever type it holds.
// run: spirv wgsl
// expect output: 27 6 3
RWStructuredBuffer<int> output;

interface ICurve : IDifferentiable {
    [Differentiable] float at(float x);
}

struct Scaled : ICurve {
    float factor;
    [Differentiable] __init(float factor) { this.factor = factor; }
    [Differentiable] float at(float x) { return factor * x * x; }
}

struct Shifted : ICurve {
    int unused;
    float offset;
    [Differentiable] __init(float offset) { unused = 1; this.offset = offset; }
    [Differentiable] float at(float x) { return offset * x; }
}

[Differentiable] float evaluate(int which, float x)
{
    ICurve curve;
    if (which == 0)
        curve = Scaled(x);
    else
        curve = Shifted(x);
    return curve.at(x);
}

[shader("compute")] [numthreads(1, 1, 1)]
void main()
{
    int zero = output[0];
    output[0] = int(fwd_diff(evaluate)(zero, diffPair(3.0, 1.0)).d);
    var x = diffPair(3.0, 0.0);
    bwd_diff(evaluate)(zero + 1, x, 1.0);
    output[1] = int(x.d);
    output[2] = int(round(fwd_diff(sqrt)(diffPair(4.0, 12.0)).d));
}
