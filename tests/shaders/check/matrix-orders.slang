// A matrix's fourth generic argument is its order in memory: 1 for rows, 2 for columns.
// run: spirv wgsl
// input rows: 1.0 2.0 3.0 4.0
// input columns: 1.0 2.0 3.0 4.0
// expect output: 2.0 3.0 1.0 2.0 5.0 5.0
struct Stored<let Order : int> { matrix<float, 2, 2, Order> m; }

StructuredBuffer<Stored<1>> rows;
StructuredBuffer<Stored<2>> columns;
RWStructuredBuffer<float> output;

int orderOf<let Order : int>(matrix<float, 2, 2, Order> m) { return Order; }

interface ITraced { float trace(); }
extension<let N : int, let Order : int> matrix<float, N, N, Order> : ITraced {
    float trace() { return this[0][0] + this[N - 1][N - 1]; }
}
float traceOf<T : ITraced>(T value) { return value.trace(); }

[shader("compute")] [numthreads(1, 1, 1)]
void main()
{
    output[0] = rows[0].m[0][1];
    output[1] = columns[0].m[0][1];
    output[2] = orderOf(rows[0].m);
    output[3] = orderOf(columns[0].m);
    output[4] = traceOf(rows[0].m);
    output[5] = traceOf(float2x2(2, 0, 0, 3));
}
