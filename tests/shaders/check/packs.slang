// Variadic generics, tuples and functions as arguments.
// run: spirv wgsl
// expect output: 6 0 60 3 2 1 14
RWStructuredBuffer<int> output;

void accumulate(inout int sum, int value) { sum += value; }
int sum<each T : IInteger>(expand each T values)
{
    int result = 0;
    expand accumulate(result, (each values).toInt());
    return result;
}
int sizes<let each N : int>() { return sum(expand each N); }
int apply(functype(int) -> int f, int value) { return f(value); }
int twice(int value) { return 2 * value; }

[shader("compute")] [numthreads(1, 1, 1)]
void main()
{
    output[0] = sum(1, 2u, 3);
    output[1] = sum();
    output[2] = sizes<10, 20, 30>();
    var tuple = makeTuple(1, 2, 3);
    tuple._0_2 = tuple._2_0;
    output[3] = tuple._0;
    output[4] = tuple._1;
    output[5] = tuple._2;
    output[6] = apply(twice, 7);
}
