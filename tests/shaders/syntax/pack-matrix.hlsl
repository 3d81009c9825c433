// run: spirv wgsl
// input matrices: 1.0 2.0 3.0 4.0   1.0 2.0 3.0 4.0
// expect output: 2.0 3.0
struct Matrices {
#pragma pack_matrix(row_major)
    float2x2 byRows;
    _Pragma("pack_matrix(column_major)") float2x2 byColumns;
};
StructuredBuffer<Matrices> matrices;
RWStructuredBuffer<float> output;

[numthreads(1, 1, 1)]
void main()
{
    output[0] = matrices[0].byRows._12;
    output[1] = matrices[0].byColumns._12;
}
