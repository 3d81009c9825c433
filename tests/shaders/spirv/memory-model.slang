// slangc has four names for Vulkan's memory model.
// compile: spirv
// variant: -capability vk_mem_model
// variant: -capability mem_model
// variant: -capability spvVulkanMemoryModelKHR
// variant: -capability SPV_KHR_vulkan_memory_model
// contains spirv: OpMemoryModel Logical Vulkan
[shader("compute")] [numthreads(1, 1, 1)]
void main() {}
