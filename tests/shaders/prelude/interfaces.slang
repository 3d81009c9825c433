// run: spirv wgsl
// input input: 3.0 4.0
// expect output: 13.0 19.0 7.0 7.0 6.0 -1.0 4.0 2147483647.0
StructuredBuffer<float> input;
RWStructuredBuffer<float> output;

T polynomial<T : IArithmetic>(T x) { return x * x + x + T(1); }
T larger<T : IComparable>(T a, T b) { return max(a, b); }
float total<A : IArray<float>>(A items)
{
    float sum = 0;
    for (int i = 0; i < items.getCount(); i++)
        sum += items[i];
    return sum;
}

[shader("compute")] [numthreads(1, 1, 1)]
void main()
{
    float a = input[0], b = input[1];
    output[0] = polynomial(int(a));
    output[1] = polynomial(float2(a, b)).y - 2;
    output[2] = total(float2(a, b));
    output[3] = total(Array<float, 2>(a, b));
    Conditional<float, true> present = a * 2;
    Conditional<float, false> absent = a;
    output[4] = present.get().value;
    output[5] = absent.get().hasValue ? 1 : -1;
    output[6] = larger(a, b);
    output[7] = int.maxValue;
}
