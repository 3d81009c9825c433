// Executes the jobs of tests/runner/drivers.py on Vulkan. It trusts its input, ends at any failure, and
// frees nothing: the process is replaced after a few hundred jobs.

#ifndef KILN_TESTS_RUNNER_H
#define KILN_TESTS_RUNNER_H

#include <stdbool.h>
#include <vulkan/vulkan.h>

enum {
    MOST_RESOURCES = 256,
    MOST_SHADERS = 16,
    MOST_CONSTANTS = 32,
    MOST_SETS = 8,
    MOST_TARGETS = 8,
    PUSH_BYTES = 128
};

typedef struct Gpu {
    VkPhysicalDevice physical;
    VkDevice device;
    VkQueue queue;
    VkCommandBuffer commands;
} Gpu;

typedef struct Buffer {
    VkBuffer handle;
    VkDeviceAddress address;
    char *bytes;
    size_t size;
} Buffer;

typedef enum Role { ROLE_DESCRIPTOR, ROLE_PUSH, ROLE_MEMORY, ROLE_VERTICES, ROLE_TARGET, ROLE_DEPTH } Role;

typedef struct Resource {
    const char *path;
    Role role;
    VkDescriptorType type;
    uint32_t set, binding, element;
    VkImageViewType view_type;
    VkFormat format;
    uint32_t size[3], mips, texel_bytes;
    bool is_linear, repeats, compares;

    Buffer buffer; // an image is copied from and to it
    VkImage image;
    VkImageView view;
    VkBufferView texels;
    VkSampler sampler;
    VkAccelerationStructureKHR scene;
} Resource;

typedef struct Job {
    VkPipelineShaderStageCreateInfo shaders[MOST_SHADERS];
    Resource resources[MOST_RESOURCES];
    VkSpecializationMapEntry constants[MOST_CONSTANTS];
    uint64_t constant_values[MOST_CONSTANTS];
    VkSpecializationInfo specialization;
    uint32_t shader_count, resource_count;
    VkShaderStageFlags stages;
    uint32_t groups[3], width, height;
    uint32_t vertices, instances, first_vertex, first_instance, patch;
    VkPipelineLayout layout;
    VkPipeline pipelines[MOST_SHADERS]; // of compute shaders
    uint32_t timed_rounds;
    const char *times_path;
} Job;

#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))
#define CHECK(call) require((call) == VK_SUCCESS, #call)
#define EXTENSION_FUNCTION(gpu, name) ((PFN_##name)gpu_function(gpu, #name))
#define EACH_RESOURCE(each, job)                                                                             \
    Resource *each = (job)->resources;                                                                       \
    each < (job)->resources + (job)->resource_count;                                                         \
    each++

// gpu.c
void require(bool condition, const char *what);
Gpu gpu_open(void);
PFN_vkVoidFunction gpu_function(const Gpu *gpu, const char *name);
VkDeviceMemory gpu_allocate(const Gpu *gpu, VkDeviceSize size);
Buffer gpu_buffer(const Gpu *gpu, const void *contents, size_t size); // NULL contents are zeros
void gpu_barrier(const Gpu *gpu);
void gpu_begin(const Gpu *gpu);
void gpu_finish(const Gpu *gpu); // executes what was recorded

// resources.c
void resource_create(const Gpu *gpu, Resource *resource);
void resource_copy_back(const Gpu *gpu, const Resource *resource);
void resources_bind(const Gpu *gpu, Job *job, VkPipelineBindPoint point);

// compute.c
void compute_dispatch(const Gpu *gpu, Job *job); // several shaders run in turn, on the same resources
void compute_time(const Gpu *gpu, Job *job); // afterwards: writes each one's best milliseconds, as doubles

// draw.c
void draw(const Gpu *gpu, Job *job);

// rays.c
VkAccelerationStructureKHR rays_build_scene(const Gpu *gpu, Buffer triangles);
void rays_trace(const Gpu *gpu, Job *job);

#endif
