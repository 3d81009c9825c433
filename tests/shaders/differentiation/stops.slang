// Where a derivative stops: at a no_diff local, and forward at a function that has only a backward rule.
// run: spirv wgsl
// expect output: 9.0 18.0 0.0 12.0 1.0 1.0
RWStructuredBuffer<float> output;

[Differentiable] float held(float x)
{
    no_diff float square;
    square = x * x;
    return square * x;
}

void double_backward(inout DifferentialPair<float> x) { x = diffPair(x.p, 2 * x.d); }
[BackwardDerivative(double_backward)] void double_in_place(inout float x) { x *= 2; }
[Differentiable] float doubled(float x)
{
    x *= x;
    double_in_place(x);
    return x;
}

struct View : IDifferentiablePtrType { typealias Differential = View; int at; }
void load_backward(DifferentialPtrPair<View[2]> views, float d) { output[views.d[1].at] = d; }
[BackwardDerivative(load_backward)] float load(View[2] views) { return 0; }
[Differentiable] float through_array(View view) { return load({view, view}); }

[shader("compute")] [numthreads(1, 1, 1)]
void main()
{
    output[0] = fwd_diff(held)(diffPair(3.0, 1.0)).d;
    let forward = fwd_diff(doubled)(diffPair(3.0, 1.0));
    output[1] = forward.p;
    output[2] = forward.d;
    var x = diffPair(3.0);
    bwd_diff(doubled)(x, 1.0);
    output[3] = x.d;

    bwd_diff(through_array)(DifferentialPtrPair<View>({0}, {4}), 1.0);
    var angle = diffPair(0.0);
    bwd_diff(sincos)(angle, 1.0, 1.0);
    output[5] = angle.d;
}
