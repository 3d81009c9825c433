// A type's own dzero and dadd are the ones that derivatives use.
// run: spirv wgsl
// expect output: 5.0 1.0 42.0 42.0 8.0 8.0
RWStructuredBuffer<float> output;

// Gradients of this type keep the largest term.
struct Largest : IDifferentiable {
    typealias Differential = Largest;
    float2 value;
    [Differentiable] static Largest dadd(Largest a, Largest b) { return {max(a.value, b.value)}; }
}

[Differentiable] float twice(Largest x) { return 3 * x.value.x + 5 * x.value[0] + x.value.y; }

struct Marked : IDifferentiable {
    typealias Differential = Marked;
    float value;
    [Differentiable] static Marked dzero() { return {42}; }
}

struct Holder : IDifferentiable { Marked items[2]; }

[Differentiable] Marked constant(float x) { return {7}; }
[TreatAsDifferentiable] void overwrite(inout Holder holder) { holder.items[1].value = 1; }

struct Plain : IDifferentiable {
    typealias Differential = Plain;
    float values[2];
    [Differentiable] static Plain dadd(Plain a, Plain b)
    {
        [ForceUnroll] for (int i = 0; i < 2; i++)
            a.values[i] += b.values[i];
        return a;
    }
}

[Differentiable] float sum(Plain x) { return 3 * x.values[0] + 5 * x.values[0] + 8 * x.values[1]; }

[shader("compute")] [numthreads(1, 1, 1)]
void main()
{
    var largest = diffPair(Largest(float2(1, 2)));
    bwd_diff(twice)(largest, 1.0);
    output[0] = largest.d.value.x;
    output[1] = largest.d.value.y;
    output[2] = fwd_diff(constant)(diffPair(1.0, 1.0)).d.value;

    Holder holder = {};
    var pair = diffPair(holder, holder);
    fwd_diff(overwrite)(pair);
    output[3] = pair.d.items[1].value;

    var plain = diffPair(Plain({1, 2}));
    bwd_diff(sum)(plain, 1.0);
    output[4] = plain.d.values[0];
    output[5] = plain.d.values[1];
}
