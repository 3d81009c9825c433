// A library may build on a link-time constant that this program never defines or uses.
// run: spirv
// expect output: 4.0
extern static const int rank;
static int[rank] position;
struct Shape<let N : int> { int sizes[N]; }
typealias CallShape = Shape<rank>;

[Differentiable] void fill<T : IDifferentiable>(T value, out matrix<T, 2, 2> m)
{
    [ForceUnroll] for (int i = 0; i < 4; i++)
        m[i / 2][i % 2] = value;
}

[Differentiable] float total(float x)
{
    float2x2 m;
    fill(x, m);
    return m[0][0] + m[0][1] + m[1][0] + m[1][1];
}

RWStructuredBuffer<float> output;

[shader("compute")] [numthreads(1, 1, 1)]
void main() { output[0] = fwd_diff(total)(diffPair(3.0, 1.0)).d; }
