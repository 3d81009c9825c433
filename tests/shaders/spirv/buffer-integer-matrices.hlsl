// Matrices of integers keep their majorness, though SPIR-V has no such type.
// run: spirv
// input data: 1 2 3 4  1 2 3 4  1
// expect data: 1 30 3 40  1 2 50 4
// expect output: 2 4 3 4 3
struct Data { column_major int2x2 columns; row_major int2x2 rows; int index; };
RWStructuredBuffer<Data> data;
RWStructuredBuffer<int> output;

[shader("compute")] [numthreads(1, 1, 1)]
void main()
{
    int i = data[0].index;
    int2 a = data[0].columns[i], b = data[0].rows[i];
    int2x2 whole = data[0].columns;
    output[0] = a.x;
    output[1] = a.y;
    output[2] = b.x;
    output[3] = b.y;
    output[4] = whole[0][i];
    data[0].columns[i] = int2(30, 40);
    data[0].rows[i][0] = 50;
}
