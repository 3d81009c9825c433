// Direct3D gives each column of a matrix a register, even if it is one scalar.
// run: spirv
// flags: -fvk-use-dx-layout
// input @0.0: 0.0 4.0 8.0 12.0 16.0 20.0 24.0 28.0 32.0 36.0 40.0 44.0 48.0 52.0 56.0 60.0 64.0 68.0
// expect output: 16.0 32.0 36.0 64.0 68.0
float first;
float1x2 row;
float after;
row_major float2x1 columns[1];
float last;
RWStructuredBuffer<float> output;

[numthreads(1, 1, 1)]
void main()
{
    float1x2 copy = row;
    output[0] = copy._11;
    output[1] = copy._12;
    output[2] = after;
    output[3] = columns[0]._21;
    output[4] = last;
}
