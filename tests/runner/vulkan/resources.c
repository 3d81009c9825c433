// Images, samplers and the descriptor sets that bind them. Every image stays in the general layout.

#include "tests/runner/vulkan/runner.h"

static VkImageAspectFlags aspect_of(const Resource *resource)
{
    bool is_depth = resource->format == VK_FORMAT_D16_UNORM || resource->format == VK_FORMAT_D32_SFLOAT;
    return is_depth ? VK_IMAGE_ASPECT_DEPTH_BIT : VK_IMAGE_ASPECT_COLOR_BIT;
}

static uint32_t shrink(uint32_t length, uint32_t mip)
{
    return length >> mip ? length >> mip : 1;
}

static VkBufferImageCopy region_of(const Resource *resource, uint32_t mip)
{
    bool is_3d = resource->view_type == VK_IMAGE_VIEW_TYPE_3D;
    const uint32_t *size = resource->size;
    return (VkBufferImageCopy){
        .imageSubresource = {aspect_of(resource), mip, 0, is_3d ? 1 : size[2]},
        .imageExtent = {shrink(size[0], mip), shrink(size[1], mip), is_3d ? shrink(size[2], mip) : 1},
    };
}

static VkImageUsageFlags usage_of(const Resource *resource)
{
    if (resource->role != ROLE_DESCRIPTOR)
        return resource->role == ROLE_DEPTH ? VK_IMAGE_USAGE_DEPTH_STENCIL_ATTACHMENT_BIT
                                            : VK_IMAGE_USAGE_COLOR_ATTACHMENT_BIT;
    return resource->type == VK_DESCRIPTOR_TYPE_STORAGE_IMAGE ? VK_IMAGE_USAGE_STORAGE_BIT
                                                              : VK_IMAGE_USAGE_SAMPLED_BIT;
}

static void fill_image(const Gpu *gpu, const Resource *resource, VkImageSubresourceRange whole)
{
    VkImageMemoryBarrier transition = {
        VK_STRUCTURE_TYPE_IMAGE_MEMORY_BARRIER, .dstAccessMask = VK_ACCESS_MEMORY_WRITE_BIT,
        .newLayout = VK_IMAGE_LAYOUT_GENERAL, .image = resource->image, .subresourceRange = whole};
    vkCmdPipelineBarrier(gpu->commands, VK_PIPELINE_STAGE_TOP_OF_PIPE_BIT, VK_PIPELINE_STAGE_TRANSFER_BIT, 0,
                         0, NULL, 0, NULL, 1, &transition);
    VkDeviceSize offset = 0;
    for (uint32_t mip = 0; mip < resource->mips; mip++) {
        VkBufferImageCopy region = region_of(resource, mip);
        region.bufferOffset = offset;
        vkCmdCopyBufferToImage(gpu->commands, resource->buffer.handle, resource->image,
                               VK_IMAGE_LAYOUT_GENERAL, 1, &region);
        VkExtent3D extent = region.imageExtent;
        offset += (VkDeviceSize)extent.width * extent.height * extent.depth *
                  region.imageSubresource.layerCount * resource->texel_bytes;
    }
}

static void create_image(const Gpu *gpu, Resource *resource)
{
    VkImageViewType shape = resource->view_type;
    bool is_1d = shape == VK_IMAGE_VIEW_TYPE_1D || shape == VK_IMAGE_VIEW_TYPE_1D_ARRAY;
    bool is_cube = shape == VK_IMAGE_VIEW_TYPE_CUBE || shape == VK_IMAGE_VIEW_TYPE_CUBE_ARRAY;
    VkBufferImageCopy top = region_of(resource, 0);
    VkImageCreateInfo info = {
        VK_STRUCTURE_TYPE_IMAGE_CREATE_INFO,
        .flags = is_cube ? VK_IMAGE_CREATE_CUBE_COMPATIBLE_BIT : 0,
        .imageType = is_1d                            ? VK_IMAGE_TYPE_1D
                     : shape == VK_IMAGE_VIEW_TYPE_3D ? VK_IMAGE_TYPE_3D
                                                      : VK_IMAGE_TYPE_2D,
        .format = resource->format,
        .extent = top.imageExtent,
        .mipLevels = resource->mips,
        .arrayLayers = top.imageSubresource.layerCount,
        .samples = VK_SAMPLE_COUNT_1_BIT,
        .usage = usage_of(resource) | VK_IMAGE_USAGE_TRANSFER_SRC_BIT | VK_IMAGE_USAGE_TRANSFER_DST_BIT,
    };
    CHECK(vkCreateImage(gpu->device, &info, NULL, &resource->image));
    VkMemoryRequirements needs;
    vkGetImageMemoryRequirements(gpu->device, resource->image, &needs);
    CHECK(vkBindImageMemory(gpu->device, resource->image, gpu_allocate(gpu, needs.size), 0));
    VkImageViewCreateInfo view = {
        VK_STRUCTURE_TYPE_IMAGE_VIEW_CREATE_INFO, .image = resource->image, .viewType = shape,
        .format = resource->format,
        .subresourceRange = {aspect_of(resource), 0, info.mipLevels, 0, info.arrayLayers}};
    CHECK(vkCreateImageView(gpu->device, &view, NULL, &resource->view));
    fill_image(gpu, resource, view.subresourceRange);
}

static void create_sampler(const Gpu *gpu, Resource *resource)
{
    VkFilter filter = resource->is_linear ? VK_FILTER_LINEAR : VK_FILTER_NEAREST;
    VkSamplerAddressMode address =
        resource->repeats ? VK_SAMPLER_ADDRESS_MODE_REPEAT : VK_SAMPLER_ADDRESS_MODE_CLAMP_TO_EDGE;
    VkSamplerCreateInfo info = {
        VK_STRUCTURE_TYPE_SAMPLER_CREATE_INFO,
        .magFilter = filter,
        .minFilter = filter,
        .mipmapMode = resource->is_linear ? VK_SAMPLER_MIPMAP_MODE_LINEAR : VK_SAMPLER_MIPMAP_MODE_NEAREST,
        .addressModeU = address,
        .addressModeV = address,
        .addressModeW = address,
        .compareEnable = resource->compares,
        .compareOp = VK_COMPARE_OP_LESS,
        .maxLod = VK_LOD_CLAMP_NONE,
    };
    CHECK(vkCreateSampler(gpu->device, &info, NULL, &resource->sampler));
}

static void create_texel_view(const Gpu *gpu, Resource *resource)
{
    VkBufferViewCreateInfo info = {VK_STRUCTURE_TYPE_BUFFER_VIEW_CREATE_INFO,
                                   .buffer = resource->buffer.handle, .format = resource->format,
                                   .range = VK_WHOLE_SIZE};
    CHECK(vkCreateBufferView(gpu->device, &info, NULL, &resource->texels));
}

void resource_create(const Gpu *gpu, Resource *resource)
{
    switch (resource->type) {
    case VK_DESCRIPTOR_TYPE_SAMPLER: create_sampler(gpu, resource); break;
    case VK_DESCRIPTOR_TYPE_COMBINED_IMAGE_SAMPLER:
        create_sampler(gpu, resource);
        create_image(gpu, resource);
        break;
    case VK_DESCRIPTOR_TYPE_SAMPLED_IMAGE:
    case VK_DESCRIPTOR_TYPE_STORAGE_IMAGE: create_image(gpu, resource); break;
    case VK_DESCRIPTOR_TYPE_UNIFORM_TEXEL_BUFFER:
    case VK_DESCRIPTOR_TYPE_STORAGE_TEXEL_BUFFER: create_texel_view(gpu, resource); break;
    case VK_DESCRIPTOR_TYPE_ACCELERATION_STRUCTURE_KHR:
        resource->scene = rays_build_scene(gpu, resource->buffer);
        break;
    default: break;
    }
}

void resource_copy_back(const Gpu *gpu, const Resource *resource)
{
    VkBufferImageCopy region = region_of(resource, 0);
    if (resource->image)
        vkCmdCopyImageToBuffer(gpu->commands, resource->image, VK_IMAGE_LAYOUT_GENERAL,
                               resource->buffer.handle, 1, &region);
}

// The elements of an array are neighbours, in order.
static VkDescriptorSet create_set(const Gpu *gpu, Job *job, uint32_t set, VkDescriptorSetLayout *layout)
{
    VkDescriptorSetLayoutBinding bindings[MOST_RESOURCES];
    VkDescriptorPoolSize sizes[MOST_RESOURCES];
    uint32_t count = 0;
    for (EACH_RESOURCE(each, job)) {
        if (each->role != ROLE_DESCRIPTOR || each->set != set)
            continue;
        count += !each->element;
        bindings[count - 1] = (VkDescriptorSetLayoutBinding){each->binding, each->type, each->element + 1,
                                                             VK_SHADER_STAGE_ALL, NULL};
        sizes[count - 1] = (VkDescriptorPoolSize){each->type, each->element + 1};
    }
    VkDescriptorSetLayoutCreateInfo info = {VK_STRUCTURE_TYPE_DESCRIPTOR_SET_LAYOUT_CREATE_INFO,
                                            .bindingCount = count, .pBindings = bindings};
    CHECK(vkCreateDescriptorSetLayout(gpu->device, &info, NULL, layout));
    VkDescriptorPoolCreateInfo pool = {VK_STRUCTURE_TYPE_DESCRIPTOR_POOL_CREATE_INFO, .maxSets = 1,
                                       .poolSizeCount = count, .pPoolSizes = sizes};
    VkDescriptorSetAllocateInfo allocation = {VK_STRUCTURE_TYPE_DESCRIPTOR_SET_ALLOCATE_INFO,
                                              .descriptorSetCount = 1, .pSetLayouts = layout};
    CHECK(vkCreateDescriptorPool(gpu->device, &pool, NULL, &allocation.descriptorPool));
    VkDescriptorSet result;
    CHECK(vkAllocateDescriptorSets(gpu->device, &allocation, &result));
    return result;
}

static void write_descriptor(const Gpu *gpu, VkDescriptorSet set, const Resource *resource)
{
    VkDescriptorImageInfo image = {resource->sampler, resource->view, VK_IMAGE_LAYOUT_GENERAL};
    VkDescriptorBufferInfo buffer = {resource->buffer.handle, 0, VK_WHOLE_SIZE};
    VkWriteDescriptorSetAccelerationStructureKHR scene = {
        VK_STRUCTURE_TYPE_WRITE_DESCRIPTOR_SET_ACCELERATION_STRUCTURE_KHR, NULL, 1, &resource->scene};
    VkWriteDescriptorSet write = {VK_STRUCTURE_TYPE_WRITE_DESCRIPTOR_SET,
                                  resource->scene ? &scene : NULL,
                                  set,
                                  resource->binding,
                                  resource->element,
                                  1,
                                  resource->type,
                                  &image,
                                  &buffer,
                                  &resource->texels};
    vkUpdateDescriptorSets(gpu->device, 1, &write, 0, NULL);
}

void resources_bind(const Gpu *gpu, Job *job, VkPipelineBindPoint point)
{
    VkDescriptorSetLayout layouts[MOST_SETS];
    VkDescriptorSet sets[MOST_SETS];
    uint32_t count = 1;
    for (EACH_RESOURCE(each, job))
        count = each->set < count ? count : each->set + 1;
    require(count <= MOST_SETS, "keeping to 8 descriptor sets");
    for (uint32_t set = 0; set < count; set++)
        sets[set] = create_set(gpu, job, set, &layouts[set]);
    VkPushConstantRange push = {VK_SHADER_STAGE_ALL, 0, PUSH_BYTES};
    VkPipelineLayoutCreateInfo info = {
        VK_STRUCTURE_TYPE_PIPELINE_LAYOUT_CREATE_INFO, NULL, 0, count, layouts, 1, &push};
    CHECK(vkCreatePipelineLayout(gpu->device, &info, NULL, &job->layout));

    for (EACH_RESOURCE(each, job)) {
        if (each->role == ROLE_DESCRIPTOR)
            write_descriptor(gpu, sets[each->set], each);
        else if (each->role == ROLE_PUSH)
            vkCmdPushConstants(gpu->commands, job->layout, VK_SHADER_STAGE_ALL, 0, PUSH_BYTES,
                               each->buffer.bytes);
    }
    vkCmdBindDescriptorSets(gpu->commands, point, job->layout, 0, count, sets, 0, NULL);
}
