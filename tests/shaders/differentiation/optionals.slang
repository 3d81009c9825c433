// An Optional's derivative is an Optional, which is none until something flows into it.
// run: spirv wgsl
// expect output: 6.0 1.0 0.0 6.0 1.0 0.0
RWStructuredBuffer<float> output;

[Differentiable] Optional<float> square(Optional<float> x)
{
    if (let value = x)
        return value * value;
    return none;
}

[shader("compute")] [numthreads(1, 1, 1)]
void main()
{
    var given = diffPair<Optional<float>>(3.0);
    var missing = diffPair<Optional<float>>(none);
    bwd_diff(square)(given, 1.0);
    bwd_diff(square)(missing, 1.0);
    output[0] = given.d.value;
    output[1] = given.d.hasValue;
    output[2] = missing.d.hasValue;

    let forward = fwd_diff(square)(diffPair<Optional<float>>(3.0, 1.0));
    output[3] = forward.d.value;
    output[4] = forward.d.hasValue;
    output[5] = fwd_diff(square)(missing).d.hasValue;
}
