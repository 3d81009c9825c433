// run: spirv wgsl
// input output: 4
// expect output: 4 11 19 8 1 1
RWStructuredBuffer<int> output;

int apply<F : IFunc<int, int>>(F f, int x) { return f(x); }
int twice(int x) { return x * 2; }
struct Scale { int factor; int of(int x) { return apply((int y) => y * factor - 1, x); } }

[shader("compute")] [numthreads(1, 1, 1)]
void main()
{
    int base = output[0];
    Scale scale = { 3 };
    output[1] = scale.of(base);
    let outer = (int a) => { let inner = (int b) => a + b + base; return inner(10); };
    base = 100;
    output[2] = outer(5);
    output[3] = apply(twice, output[0]);
    output[4] = makeTuple(output[0], 2.0) < makeTuple(4, 3.0);
    output[5] = countof(makeTuple(1, 2)) == sizeof(half);
}
