// The device, with every feature that it has, and its memory. All of lavapipe's memory is the host's.

#include "tests/runner/vulkan/runner.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const VkStructureType feature_types[] = {
    VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_FEATURES_2,
    VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_1_FEATURES,
    VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_2_FEATURES,
    VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_3_FEATURES,
    VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_SHADER_ATOMIC_FLOAT_FEATURES_EXT,
    VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_MESH_SHADER_FEATURES_EXT,
    VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_ACCELERATION_STRUCTURE_FEATURES_KHR,
    VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_RAY_QUERY_FEATURES_KHR,
    VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_RAY_TRACING_PIPELINE_FEATURES_KHR,
};

typedef struct Features {
    VkBaseOutStructure header;
    VkBool32 flags[64];
} Features;

void require(bool condition, const char *what)
{
    if (condition)
        return;
    fprintf(stderr, "failed: %s\n", what);
    exit(1);
}

static VkDevice open_device(VkPhysicalDevice physical)
{
    Features features[COUNT_OF(feature_types)] = {0};
    for (size_t i = 0; i < COUNT_OF(features); i++)
        features[i].header = (VkBaseOutStructure){
            feature_types[i], i + 1 < COUNT_OF(features) ? &features[i + 1].header : NULL};
    vkGetPhysicalDeviceFeatures2(physical, (VkPhysicalDeviceFeatures2 *)features);

    enum { MOST_EXTENSIONS = 512 };
    VkExtensionProperties extensions[MOST_EXTENSIONS];
    const char *names[MOST_EXTENSIONS];
    uint32_t count = MOST_EXTENSIONS;
    CHECK(vkEnumerateDeviceExtensionProperties(physical, NULL, &count, extensions));
    for (uint32_t i = 0; i < count; i++)
        names[i] = extensions[i].extensionName;

    VkDeviceQueueCreateInfo queue = {VK_STRUCTURE_TYPE_DEVICE_QUEUE_CREATE_INFO, .queueCount = 1,
                                     .pQueuePriorities = &(float){1}};
    VkDeviceCreateInfo info = {VK_STRUCTURE_TYPE_DEVICE_CREATE_INFO,
                               features,
                               .queueCreateInfoCount = 1,
                               .pQueueCreateInfos = &queue,
                               .enabledExtensionCount = count,
                               .ppEnabledExtensionNames = names};
    VkDevice device;
    CHECK(vkCreateDevice(physical, &info, NULL, &device));
    return device;
}

Gpu gpu_open(void)
{
    Gpu gpu = {0};
    VkApplicationInfo application = {VK_STRUCTURE_TYPE_APPLICATION_INFO, .apiVersion = VK_API_VERSION_1_3};
    VkInstanceCreateInfo info = {VK_STRUCTURE_TYPE_INSTANCE_CREATE_INFO, .pApplicationInfo = &application};
    VkInstance instance;
    CHECK(vkCreateInstance(&info, NULL, &instance));
    vkEnumeratePhysicalDevices(instance, &(uint32_t){1}, &gpu.physical);
    require(gpu.physical, "finding lavapipe");
    gpu.device = open_device(gpu.physical);
    vkGetDeviceQueue(gpu.device, 0, 0, &gpu.queue);

    VkCommandPoolCreateInfo pool = {VK_STRUCTURE_TYPE_COMMAND_POOL_CREATE_INFO,
                                    .flags = VK_COMMAND_POOL_CREATE_RESET_COMMAND_BUFFER_BIT};
    VkCommandBufferAllocateInfo commands = {VK_STRUCTURE_TYPE_COMMAND_BUFFER_ALLOCATE_INFO,
                                            .commandBufferCount = 1};
    CHECK(vkCreateCommandPool(gpu.device, &pool, NULL, &commands.commandPool));
    CHECK(vkAllocateCommandBuffers(gpu.device, &commands, &gpu.commands));
    return gpu;
}

PFN_vkVoidFunction gpu_function(const Gpu *gpu, const char *name)
{
    PFN_vkVoidFunction function = vkGetDeviceProcAddr(gpu->device, name);
    require(function, name);
    return function;
}

VkDeviceMemory gpu_allocate(const Gpu *gpu, VkDeviceSize size)
{
    VkMemoryAllocateFlagsInfo flags = {VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_FLAGS_INFO,
                                       .flags = VK_MEMORY_ALLOCATE_DEVICE_ADDRESS_BIT};
    VkMemoryAllocateInfo info = {VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_INFO, &flags, .allocationSize = size};
    VkDeviceMemory memory;
    CHECK(vkAllocateMemory(gpu->device, &info, NULL, &memory));
    return memory;
}

Buffer gpu_buffer(const Gpu *gpu, const void *contents, size_t size)
{
    enum { CORE_USAGES = VK_BUFFER_USAGE_INDIRECT_BUFFER_BIT - 1 };
    VkBufferCreateInfo info = {VK_STRUCTURE_TYPE_BUFFER_CREATE_INFO, .size = size,
                               .usage = CORE_USAGES | VK_BUFFER_USAGE_SHADER_DEVICE_ADDRESS_BIT |
                                        VK_BUFFER_USAGE_ACCELERATION_STRUCTURE_BUILD_INPUT_READ_ONLY_BIT_KHR |
                                        VK_BUFFER_USAGE_ACCELERATION_STRUCTURE_STORAGE_BIT_KHR |
                                        VK_BUFFER_USAGE_SHADER_BINDING_TABLE_BIT_KHR};
    Buffer buffer = {.size = size};
    CHECK(vkCreateBuffer(gpu->device, &info, NULL, &buffer.handle));
    VkMemoryRequirements needs;
    vkGetBufferMemoryRequirements(gpu->device, buffer.handle, &needs);
    VkDeviceMemory memory = gpu_allocate(gpu, needs.size);
    CHECK(vkBindBufferMemory(gpu->device, buffer.handle, memory, 0));
    CHECK(vkMapMemory(gpu->device, memory, 0, VK_WHOLE_SIZE, 0, (void **)&buffer.bytes));
    if (contents)
        memcpy(buffer.bytes, contents, size);
    else
        memset(buffer.bytes, 0, size);
    VkBufferDeviceAddressInfo address = {VK_STRUCTURE_TYPE_BUFFER_DEVICE_ADDRESS_INFO,
                                         .buffer = buffer.handle};
    buffer.address = vkGetBufferDeviceAddress(gpu->device, &address);
    return buffer;
}

void gpu_barrier(const Gpu *gpu)
{
    VkMemoryBarrier barrier = {VK_STRUCTURE_TYPE_MEMORY_BARRIER, NULL, VK_ACCESS_MEMORY_WRITE_BIT,
                               VK_ACCESS_MEMORY_READ_BIT | VK_ACCESS_MEMORY_WRITE_BIT |
                                   VK_ACCESS_HOST_READ_BIT};
    vkCmdPipelineBarrier(gpu->commands, VK_PIPELINE_STAGE_ALL_COMMANDS_BIT,
                         VK_PIPELINE_STAGE_ALL_COMMANDS_BIT | VK_PIPELINE_STAGE_HOST_BIT, 0, 1, &barrier, 0,
                         NULL, 0, NULL);
}

void gpu_begin(const Gpu *gpu)
{
    VkCommandBufferBeginInfo info = {.sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO};
    CHECK(vkBeginCommandBuffer(gpu->commands, &info));
}

void gpu_finish(const Gpu *gpu)
{
    CHECK(vkEndCommandBuffer(gpu->commands));
    VkSubmitInfo submission = {VK_STRUCTURE_TYPE_SUBMIT_INFO, .commandBufferCount = 1,
                               .pCommandBuffers = &gpu->commands};
    CHECK(vkQueueSubmit(gpu->queue, 1, &submission, VK_NULL_HANDLE));
    CHECK(vkQueueWaitIdle(gpu->queue));
}
