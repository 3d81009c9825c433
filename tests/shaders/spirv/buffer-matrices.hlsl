// run: spirv
// variant: -fspv-target-env=vulkan1.0
// variant: -fspv-target-env=vulkan1.3
// input frame: 1.0 2.0 _ _ 3.0 4.0 _ _  1.0 2.0 _ _ 3.0 4.0 _ _
// input bare: 1.0 2.0 3.0 4.0
// expect output: 3.0 2.0 31.0 42.0 21.0 43.0 3.0
struct Frame { column_major float2x2 columns; row_major float2x2 rows; };
ConstantBuffer<Frame> frame;
StructuredBuffer<float2x2> bare;
RWStructuredBuffer<float> output;

[shader("compute")] [numthreads(1, 1, 1)]
void main()
{
    output[0] = frame.columns[0][1];
    output[1] = frame.rows[0][1];
    float2 right = mul(frame.columns, float2(1, 10)), left = mul(float2(1, 10), frame.columns);
    output[2] = right.x;
    output[3] = right.y;
    output[4] = left.x;
    output[5] = left.y;
    output[6] = bare[0][0][1];
}
