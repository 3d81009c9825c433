// Reads a job from each line of input, executes it, rewrites its resources' files, and prints "ok".

#include "tests/runner/vulkan/runner.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const struct {
    const char *name;
    Role role;
    VkDescriptorType type; // says what to create, for a resource that has no descriptor too
} kinds[] = {
    {"storage", ROLE_DESCRIPTOR, VK_DESCRIPTOR_TYPE_STORAGE_BUFFER},
    {"uniform", ROLE_DESCRIPTOR, VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER},
    {"sampler", ROLE_DESCRIPTOR, VK_DESCRIPTOR_TYPE_SAMPLER},
    {"texture", ROLE_DESCRIPTOR, VK_DESCRIPTOR_TYPE_SAMPLED_IMAGE},
    {"combined", ROLE_DESCRIPTOR, VK_DESCRIPTOR_TYPE_COMBINED_IMAGE_SAMPLER},
    {"image", ROLE_DESCRIPTOR, VK_DESCRIPTOR_TYPE_STORAGE_IMAGE},
    {"texel-buffer", ROLE_DESCRIPTOR, VK_DESCRIPTOR_TYPE_UNIFORM_TEXEL_BUFFER},
    {"storage-texel-buffer", ROLE_DESCRIPTOR, VK_DESCRIPTOR_TYPE_STORAGE_TEXEL_BUFFER},
    {"scene", ROLE_DESCRIPTOR, VK_DESCRIPTOR_TYPE_ACCELERATION_STRUCTURE_KHR},
    {"push", ROLE_PUSH, VK_DESCRIPTOR_TYPE_STORAGE_BUFFER},
    {"memory", ROLE_MEMORY, VK_DESCRIPTOR_TYPE_STORAGE_BUFFER},
    {"vertices", ROLE_VERTICES, VK_DESCRIPTOR_TYPE_STORAGE_BUFFER},
    {"target", ROLE_TARGET, VK_DESCRIPTOR_TYPE_STORAGE_IMAGE},
    {"depth", ROLE_DEPTH, VK_DESCRIPTOR_TYPE_STORAGE_IMAGE},
};

static char *next_word(void)
{
    char *word = strtok(NULL, " \n");
    require(word, "reading a job");
    return word;
}

static uint32_t next_number(void)
{
    return (uint32_t)strtoul(next_word(), NULL, 10);
}

static Buffer load_file(const Gpu *gpu, const char *path)
{
    FILE *file = fopen(path, "rb");
    require(file && !fseek(file, 0, SEEK_END), path);
    Buffer buffer = gpu_buffer(gpu, NULL, (size_t)ftell(file));
    rewind(file);
    require(fread(buffer.bytes, buffer.size, 1, file) == 1 && !fclose(file), path);
    return buffer;
}

static void save_file(const Resource *resource)
{
    FILE *file = fopen(resource->path, "r+b");
    require(file && fwrite(resource->buffer.bytes, resource->buffer.size, 1, file) == 1 && !fclose(file),
            resource->path);
}

static void read_shader(const Gpu *gpu, Job *job)
{
    require(job->shader_count < MOST_SHADERS, "keeping to the limit on shaders");
    VkPipelineShaderStageCreateInfo *shader = &job->shaders[job->shader_count++];
    shader->sType = VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_CREATE_INFO;
    job->stages |= shader->stage = next_number();
    Buffer code = load_file(gpu, next_word());
    VkShaderModuleCreateInfo info = {VK_STRUCTURE_TYPE_SHADER_MODULE_CREATE_INFO, .codeSize = code.size,
                                     .pCode = (uint32_t *)code.bytes};
    CHECK(vkCreateShaderModule(gpu->device, &info, NULL, &shader->module));
    shader->pName = next_word();
    shader->pSpecializationInfo = &job->specialization;
}

static void read_resource(const Gpu *gpu, Job *job)
{
    require(job->resource_count < MOST_RESOURCES, "keeping to the limit on resources");
    Resource *resource = &job->resources[job->resource_count++];
    const char *kind = next_word();
    for (size_t i = 0; i < COUNT_OF(kinds); i++)
        if (!strcmp(kinds[i].name, kind))
            *resource = (Resource){.role = kinds[i].role, .type = kinds[i].type};
    resource->path = next_word();
    resource->buffer = load_file(gpu, resource->path);
    resource->set = next_number();
    resource->binding = next_number();
    resource->element = next_number();
    resource->view_type = next_number();
    resource->format = next_number();
    for (size_t axis = 0; axis < 3; axis++)
        resource->size[axis] = next_number();
    resource->mips = next_number();
    resource->texel_bytes = next_number();
    resource->is_linear = next_number();
    resource->repeats = next_number();
    resource->compares = next_number();
    resource_create(gpu, resource);
}

static void read_address(Job *job)
{
    char *place = job->resources[next_number()].buffer.bytes;
    place += next_number();
    memcpy(place, &job->resources[next_number()].buffer.address, sizeof(VkDeviceAddress));
}

static void read_constant(Job *job)
{
    uint32_t index = job->specialization.mapEntryCount++;
    require(index < MOST_CONSTANTS, "keeping to the limit on constants");
    job->constants[index].constantID = next_number();
    job->constants[index].offset = index * sizeof(uint64_t);
    job->constants[index].size = next_number();
    job->constant_values[index] = strtoull(next_word(), NULL, 10);
}

static void read_timing(Job *job)
{
    job->timed_rounds = next_number();
    job->times_path = next_word();
}

static void read_job(const Gpu *gpu, Job *job, char *line)
{
    job->specialization =
        (VkSpecializationInfo){0, job->constants, sizeof job->constant_values, job->constant_values};
    for (const char *word = strtok(line, " "); strcmp(word, "run") != 0; word = next_word()) {
        if (!strcmp(word, "shader"))
            read_shader(gpu, job);
        else if (!strcmp(word, "resource"))
            read_resource(gpu, job);
        else if (!strcmp(word, "address"))
            read_address(job);
        else if (!strcmp(word, "time"))
            read_timing(job);
        else
            read_constant(job);
    }
    uint32_t *counts[] = {&job->groups[0],      &job->groups[1], &job->groups[2], &job->width,
                          &job->height,         &job->vertices,  &job->instances, &job->first_vertex,
                          &job->first_instance, &job->patch};
    for (size_t i = 0; i < COUNT_OF(counts); i++)
        *counts[i] = next_number();
}

static void execute(const Gpu *gpu, char *line)
{
    Job job = {0};
    gpu_begin(gpu);
    read_job(gpu, &job, line);
    gpu_barrier(gpu);
    if (job.stages == VK_SHADER_STAGE_COMPUTE_BIT)
        compute_dispatch(gpu, &job);
    else if (job.stages & VK_SHADER_STAGE_RAYGEN_BIT_KHR)
        rays_trace(gpu, &job);
    else
        draw(gpu, &job);
    gpu_barrier(gpu);
    for (EACH_RESOURCE(each, &job))
        resource_copy_back(gpu, each);
    gpu_barrier(gpu);
    gpu_finish(gpu);
    for (EACH_RESOURCE(each, &job))
        save_file(each);
    if (job.timed_rounds)
        compute_time(gpu, &job);
}

int main(void)
{
    Gpu gpu = gpu_open();
    char *line = NULL;
    for (size_t capacity = 0; getline(&line, &capacity, stdin) > 0;) {
        execute(&gpu, line);
        puts("ok");
        fflush(stdout);
    }
    free(line);
    return 0;
}
