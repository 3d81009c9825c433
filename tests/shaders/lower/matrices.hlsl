// Integer matrices, matrices of one row or column, and matrix swizzles.
// run: spirv wgsl
// expect output: 19 50 17 39 23 34 11 8 4 7 5
RWStructuredBuffer<int> output;

[shader("compute")] [numthreads(1, 1, 1)]
void main()
{
    int one = output[0] + 1;
    int2x2 a = int2x2(one, 2, 3, 4), b = int2x2(5, 6, 7, 8);
    int2x2 product = mul(a, b);
    output[0] = product[0][0];
    output[1] = product._22;
    output[2] = mul(a, int2(5, 6)).x;
    output[3] = mul(a, int2(5, 6)).y;
    output[4] = mul(int2(5, 6), a).x;
    output[5] = mul(int2(5, 6), a).y;

    float1x2 row = float1x2(one, 2);
    float2x1 column = float2x1(3, 4);
    output[6] = mul(row, column)[0][0];
    output[7] = mul(column, row)[1][1];

    a._m00_m11 = a._m11_m00;
    output[8] = a[0][0];
    output[9] = (a + b)[0][one] - a[1][1];
    output[10] = ((int2x2)int3x3(1, 2, 3, 4, 5, 6, 7, 8, 9))[one][one];
}
