// An extension that the source names needs no flag.
// compile: spirv
// flags: -fspv-extension=SPV_KHR_multiview
// contains spirv: OpExtension "SPV_KHR_shader_clock"
[[vk::ext_capability(/* ShaderClockKHR */ 5055)]] [[vk::ext_extension("SPV_KHR_shader_clock")]]
[[vk::ext_instruction(/* OpReadClockKHR */ 5056)]] uint2 read_clock(uint scope);
RWStructuredBuffer<uint2> output;

[shader("compute")] [numthreads(1, 1, 1)]
void main() { output[0] = read_clock(vk::SubgroupScope); }
