// run: spirv wgsl
// flags: -T cs_6_6
// input input: 240 -256 33554947
// expect output: 4 4 7 7 251658240 15360 2 17 -1 255
StructuredBuffer<int> input;
RWStructuredBuffer<int> output;

[shader("compute")] [numthreads(1, 1, 1)]
void main()
{
    uint bits = input[0];
    output[0] = countbits(bits);
    output[1] = firstbitlow(bits);
    output[2] = firstbithigh(bits);
    output[3] = firstbithigh(input[1]);
    output[4] = reversebits(bits);
    output[5] = f32tof16(float2(bits, bits) / 240).y;
    output[6] = int(f16tof32(0x4000 - 240 + bits));
    output[7] = dot4add_u8packed(input[2], input[2], 0);
    output[8] = unpack_s8s32(input[1]).y;
    output[9] = pack_clamp_u8(int4(bits * 2, -4, 0, 0));
}
