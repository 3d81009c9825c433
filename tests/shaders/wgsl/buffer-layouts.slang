// run: spirv wgsl
// flags: -matrix-layout-column-major
// input parameters: 1.0 0.0 0.0 0.0  2.0 0.0 0.0 0.0   3.0 4.0 0.0 0.0  5.0 6.0 0.0 0.0
// input parameters: 7.0 8.0 0.0 0.0  9.0 10.0 0.0 0.0  1 2 0 0  3 4 0 0  1 0 1 1
// expect output: 2.0 5.0 4.0 6.0 9.0 2.0 1.0 13.0 16.0
// expect items: 1.0 3.0 2.0 9.0 1 0
struct Parameters {
    float weights[2];
    float2x2 columns;
    row_major float2x2 rows;
    row_major int2x2 whole;
    bool2 flags;
    bool on;
    int index;
};
struct Item { float2x2 m; bool live; };
ConstantBuffer<Parameters> parameters;
RWStructuredBuffer<float> output;
RWStructuredBuffer<Item> items;

[shader("compute")] [numthreads(1, 1, 1)]
void main()
{
    int i = parameters.index;
    output[0] = parameters.weights[i];
    output[1] = parameters.columns[0][i];
    output[2] = parameters.columns[i].x;
    output[3] = parameters.columns[i].y;
    output[4] = parameters.rows[i][0];
    output[5] = parameters.whole[0][i];
    output[6] = parameters.on && !parameters.flags[i] ? 1 : 0;
    float2 product = mul(parameters.columns, float2(1, 2));
    output[7] = product.x; output[8] = product.y;
    items[0] = { float2x2(1, 2, 3, 4), parameters.on };
    items[0].m[i].y = 9;
}
