// Scenes of triangles, and pipelines that trace rays through them.

#include "tests/runner/vulkan/runner.h"

// lavapipe's shader group handles have 32 bytes.
enum { HANDLE_BYTES = 32, RECORD_BYTES = 64, VERTEX_BYTES = 12, INSTANCE_ID = 7 };

static VkAccelerationStructureKHR build(const Gpu *gpu, VkAccelerationStructureTypeKHR level,
                                        VkGeometryTypeKHR type, VkAccelerationStructureGeometryDataKHR data,
                                        uint32_t count)
{
    VkAccelerationStructureGeometryKHR geometry = {VK_STRUCTURE_TYPE_ACCELERATION_STRUCTURE_GEOMETRY_KHR,
                                                   NULL, type, data, VK_GEOMETRY_OPAQUE_BIT_KHR};
    VkAccelerationStructureBuildGeometryInfoKHR info = {
        VK_STRUCTURE_TYPE_ACCELERATION_STRUCTURE_BUILD_GEOMETRY_INFO_KHR, .type = level, .geometryCount = 1,
        .pGeometries = &geometry};
    VkAccelerationStructureBuildSizesInfoKHR sizes = {
        .sType = VK_STRUCTURE_TYPE_ACCELERATION_STRUCTURE_BUILD_SIZES_INFO_KHR};
    EXTENSION_FUNCTION(gpu, vkGetAccelerationStructureBuildSizesKHR)
    (gpu->device, VK_ACCELERATION_STRUCTURE_BUILD_TYPE_DEVICE_KHR, &info, &count, &sizes);
    VkAccelerationStructureCreateInfoKHR structure = {
        VK_STRUCTURE_TYPE_ACCELERATION_STRUCTURE_CREATE_INFO_KHR,
        .buffer = gpu_buffer(gpu, NULL, sizes.accelerationStructureSize).handle,
        .size = sizes.accelerationStructureSize, .type = level};
    CHECK(EXTENSION_FUNCTION(gpu, vkCreateAccelerationStructureKHR)(gpu->device, &structure, NULL,
                                                                    &info.dstAccelerationStructure));
    info.scratchData.deviceAddress = gpu_buffer(gpu, NULL, sizes.buildScratchSize + 1).address;
    const VkAccelerationStructureBuildRangeInfoKHR *range =
        &(VkAccelerationStructureBuildRangeInfoKHR){.primitiveCount = count};
    EXTENSION_FUNCTION(gpu, vkCmdBuildAccelerationStructuresKHR)(gpu->commands, 1, &info, &range);
    gpu_barrier(gpu);
    return info.dstAccelerationStructure;
}

VkAccelerationStructureKHR rays_build_scene(const Gpu *gpu, Buffer triangles)
{
    uint32_t vertices = (uint32_t)(triangles.size / VERTEX_BYTES);
    VkAccelerationStructureGeometryDataKHR mesh = {
        .triangles = {VK_STRUCTURE_TYPE_ACCELERATION_STRUCTURE_GEOMETRY_TRIANGLES_DATA_KHR,
                      .vertexFormat = VK_FORMAT_R32G32B32_SFLOAT,
                      .vertexData.deviceAddress = triangles.address, .vertexStride = VERTEX_BYTES,
                      .maxVertex = vertices - 1, .indexType = VK_INDEX_TYPE_NONE_KHR}};
    VkAccelerationStructureDeviceAddressInfoKHR bottom = {
        VK_STRUCTURE_TYPE_ACCELERATION_STRUCTURE_DEVICE_ADDRESS_INFO_KHR, NULL,
        build(gpu, VK_ACCELERATION_STRUCTURE_TYPE_BOTTOM_LEVEL_KHR, VK_GEOMETRY_TYPE_TRIANGLES_KHR, mesh,
              vertices / 3)};
    VkAccelerationStructureInstanceKHR instance = {
        .transform = {{{1, 0, 0, 0}, {0, 1, 0, 0}, {0, 0, 1, 0}}},
        .instanceCustomIndex = INSTANCE_ID,
        .mask = 0xff,
        .accelerationStructureReference =
            EXTENSION_FUNCTION(gpu, vkGetAccelerationStructureDeviceAddressKHR)(gpu->device, &bottom),
    };
    VkAccelerationStructureGeometryDataKHR instances = {
        .instances = {VK_STRUCTURE_TYPE_ACCELERATION_STRUCTURE_GEOMETRY_INSTANCES_DATA_KHR,
                      .data.deviceAddress = gpu_buffer(gpu, &instance, sizeof instance).address}};
    return build(gpu, VK_ACCELERATION_STRUCTURE_TYPE_TOP_LEVEL_KHR, VK_GEOMETRY_TYPE_INSTANCES_KHR, instances,
                 1);
}

static uint32_t find_shader(const Job *job, VkShaderStageFlagBits stage)
{
    for (uint32_t i = 0; i < job->shader_count; i++)
        if (job->shaders[i].stage == stage)
            return i;
    return VK_SHADER_UNUSED_KHR;
}

// Group i belongs to shader i. The groups of a closest-hit and of an any-hit shader each hold both.
static VkPipeline create_pipeline(const Gpu *gpu, const Job *job)
{
    VkRayTracingShaderGroupCreateInfoKHR groups[MOST_SHADERS];
    for (uint32_t i = 0; i < job->shader_count; i++) {
        bool is_hit =
            job->shaders[i].stage & (VK_SHADER_STAGE_CLOSEST_HIT_BIT_KHR | VK_SHADER_STAGE_ANY_HIT_BIT_KHR);
        groups[i] = (VkRayTracingShaderGroupCreateInfoKHR){
            VK_STRUCTURE_TYPE_RAY_TRACING_SHADER_GROUP_CREATE_INFO_KHR,
            .type = is_hit ? VK_RAY_TRACING_SHADER_GROUP_TYPE_TRIANGLES_HIT_GROUP_KHR
                           : VK_RAY_TRACING_SHADER_GROUP_TYPE_GENERAL_KHR,
            .generalShader = is_hit ? VK_SHADER_UNUSED_KHR : i,
            .closestHitShader =
                is_hit ? find_shader(job, VK_SHADER_STAGE_CLOSEST_HIT_BIT_KHR) : VK_SHADER_UNUSED_KHR,
            .anyHitShader = is_hit ? find_shader(job, VK_SHADER_STAGE_ANY_HIT_BIT_KHR) : VK_SHADER_UNUSED_KHR,
            .intersectionShader = VK_SHADER_UNUSED_KHR,
        };
    }
    VkRayTracingPipelineCreateInfoKHR info = {VK_STRUCTURE_TYPE_RAY_TRACING_PIPELINE_CREATE_INFO_KHR,
                                              .stageCount = job->shader_count,
                                              .pStages = job->shaders,
                                              .groupCount = job->shader_count,
                                              .pGroups = groups,
                                              .maxPipelineRayRecursionDepth = 4,
                                              .layout = job->layout};
    VkPipeline pipeline;
    CHECK(EXTENSION_FUNCTION(gpu, vkCreateRayTracingPipelinesKHR)(gpu->device, VK_NULL_HANDLE, VK_NULL_HANDLE,
                                                                  1, &info, NULL, &pipeline));
    return pipeline;
}

// The records of these stages' shaders, in the order of the source.
static VkStridedDeviceAddressRegionKHR create_table(const Gpu *gpu, const Job *job, VkPipeline pipeline,
                                                    VkShaderStageFlags stages)
{
    Buffer table = gpu_buffer(gpu, NULL, (size_t)MOST_SHADERS * RECORD_BYTES);
    VkStridedDeviceAddressRegionKHR region = {table.address, RECORD_BYTES, 0};
    for (uint32_t i = 0; i < job->shader_count; i++) {
        if (!(job->shaders[i].stage & stages))
            continue;
        CHECK(EXTENSION_FUNCTION(gpu, vkGetRayTracingShaderGroupHandlesKHR)(
            gpu->device, pipeline, i, 1, HANDLE_BYTES, table.bytes + region.size));
        region.size += RECORD_BYTES;
    }
    return region;
}

void rays_trace(const Gpu *gpu, Job *job)
{
    resources_bind(gpu, job, VK_PIPELINE_BIND_POINT_RAY_TRACING_KHR);
    VkPipeline pipeline = create_pipeline(gpu, job);
    VkStridedDeviceAddressRegionKHR tables[] = {
        create_table(gpu, job, pipeline, VK_SHADER_STAGE_RAYGEN_BIT_KHR),
        create_table(gpu, job, pipeline, VK_SHADER_STAGE_MISS_BIT_KHR),
        create_table(gpu, job, pipeline,
                     VK_SHADER_STAGE_CLOSEST_HIT_BIT_KHR | VK_SHADER_STAGE_ANY_HIT_BIT_KHR),
        create_table(gpu, job, pipeline, VK_SHADER_STAGE_CALLABLE_BIT_KHR),
    };
    vkCmdBindPipeline(gpu->commands, VK_PIPELINE_BIND_POINT_RAY_TRACING_KHR, pipeline);
    EXTENSION_FUNCTION(gpu, vkCmdTraceRaysKHR)
    (gpu->commands, &tables[0], &tables[1], &tables[2], &tables[3], job->groups[0], job->groups[1],
     job->groups[2]);
}
