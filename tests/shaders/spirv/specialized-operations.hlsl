// Operations on specialization constants mean what they do in code, even in SPIR-V 1.0.
// run: spirv
// constant 1: 33
// expect output: 4000000000l 4000000000l -3l 2l 1l 2l
[[vk::constant_id(0)]] const uint large = 4000000000u;
[[vk::constant_id(1)]] const uint count = 0;
[[vk::constant_id(2)]] const int negative = -3;
static const int64_t as_signed = large;
static const uint64_t as_unsigned = large;
static const uint64_t extended = negative;
static const uint shifted = 1u << count;
static const uint2 chosen = count > 0 ? uint2(1, 2) : uint2(3, 4);
RWStructuredBuffer<int64_t> output;

[shader("compute")] [numthreads(1, 1, 1)]
void main()
{
    output[0] = as_signed;
    output[1] = as_unsigned;
    output[2] = extended;
    output[3] = shifted;
    output[4] = chosen.x;
    output[5] = chosen.y;
}
