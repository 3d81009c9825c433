// run: spirv wgsl
// expect output: 30.0 30.0 70.0 5.0 3.0 18.0 0.0
RWStructuredBuffer<float> output;

[Differentiable] [ForwardDerivative(slope_ten)]
float only_forward(float x) { return x; }
DifferentialPair<float> slope_ten(DifferentialPair<float> x) { return diffPair(only_forward(x.p), 10 * x.d); }

[BackwardDerivative(scatter)]
float fetch(int index) { return 7; }
void scatter(int index, float adjoint) { output[index] = adjoint * 7; }

[Differentiable] float tripled(float x) { return 3 * only_forward(x); }
[Differentiable] float weighted(no_diff float weight) { return weight * fetch(2); }

struct Sample : IDifferentiable { float value; no_diff float weight; }

[Differentiable]
float through_field(float x)
{
    Sample s = {x, x};
    return s.value * s.weight;
}

[Differentiable] float detached(float x) { return x * detach(x); }
[Differentiable] float cube(float x) { return x * x * x; }
[TreatAsDifferentiable] void overwrite(inout float x) { x = 7; }

[shader("compute")] [numthreads(1, 1, 1)]
void main()
{
    output[0] = fwd_diff(tripled)(diffPair(1.0, 1.0)).d;
    var pair = diffPair(1.0);
    bwd_diff(tripled)(pair, 1.0);
    output[1] = pair.d;
    bwd_diff(weighted)(10.0, 1.0);
    output[3] = fwd_diff(through_field)(diffPair(5.0, 1.0)).d;
    output[4] = fwd_diff(detached)(diffPair(3.0, 1.0)).d;
    output[5] = fwd_diff(fwd_diff(cube))(diffPair(diffPair(3.0, 1.0), diffPair(1.0, 0.0))).d.d;
    fwd_diff(overwrite)(pair);
    output[6] = pair.d;
}
