// What a body declares is used after the body's own check: by lowering, and by the checks of local types.
// run: spirv wgsl
// expect output: 7 21 9 5 6
RWStructuredBuffer<int> output;

int withStruct(int x)
{
    struct Pair {
        int a = 3, b;
        int sum() { return a + b; }
    }
    Pair pair;
    pair.a = 3;
    pair.b = x;
    return pair.sum();
}

int withLambda(int x)
{
    let scale = (int y) => y * x;
    return scale(7);
}

int withEnum(int x)
{
    enum Level { Low = 2 + 2, High }
    return int(Level.High) + x;
}

int withStatic()
{
    static int count = 2 * 2;
    return ++count;
}

[shader("compute")] [numthreads(1, 1, 1)]
void main()
{
    int zero = output[0];
    output[0] = withStruct(zero + 4);
    output[1] = withLambda(zero + 3);
    output[2] = withEnum(zero + 4);
    output[3] = withStatic();
    output[4] = withStatic();
}
