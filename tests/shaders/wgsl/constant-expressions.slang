// None of these may reach WGSL as a constant expression.
// run: spirv wgsl
// input input: 5
// expect output: 1 1 10 1 1
StructuredBuffer<int> input;
RWStructuredBuffer<int> output;
static float limits[2] = { 1.0 / 0.0, 3.4028235e38 };

[shader("compute")] [numthreads(1, 1, 1)]
void main()
{
    int five = input[0];
    output[0] = float(five) < 1.0 / 0.0;
    output[1] = isnan(asfloat(0x7FC00000u + five));
    output[2] = five << 1;
    output[3] = isinf(limits[five - 5]);
    output[4] = isfinite(limits[five - 4]);
    if (five == 0) {
        int zero = 0;
        output[0] = five / zero + five % zero + (five << 40) + clamp(five, 3, 1);
        output[1] = int(sqrt(-1.0) + smoothstep(1.0, 1.0, float(five)) + log(0.0));
    }
}
