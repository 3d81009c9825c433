// Draws triangles, patches or mesh tasks. The viewport is flipped, so that y points up as in WebGPU.

#include "tests/runner/vulkan/runner.h"

typedef struct Attachments {
    VkRenderingAttachmentInfo colors[MOST_TARGETS], depth;
    VkFormat color_formats[MOST_TARGETS], depth_format;
    VkPipelineColorBlendAttachmentState blends[MOST_TARGETS];
    uint32_t color_count;
} Attachments;

typedef struct VertexInputs {
    VkVertexInputBindingDescription buffers[MOST_RESOURCES];
    VkVertexInputAttributeDescription attributes[MOST_RESOURCES];
    uint32_t count;
} VertexInputs;

static VkRenderingAttachmentInfo attachment_of(VkImageView view)
{
    return (VkRenderingAttachmentInfo){VK_STRUCTURE_TYPE_RENDERING_ATTACHMENT_INFO, .imageView = view,
                                       .imageLayout = VK_IMAGE_LAYOUT_GENERAL};
}

static void find_attachments(Job *job, Attachments *found)
{
    found->depth = attachment_of(VK_NULL_HANDLE);
    for (uint32_t i = 0; i < MOST_TARGETS; i++) {
        found->colors[i] = attachment_of(VK_NULL_HANDLE);
        found->blends[i].colorWriteMask = 0xf;
    }
    for (EACH_RESOURCE(each, job)) {
        if (each->role == ROLE_DEPTH) {
            found->depth.imageView = each->view;
            found->depth_format = each->format;
        } else if (each->role == ROLE_TARGET) {
            found->colors[each->binding].imageView = each->view;
            found->color_formats[each->binding] = each->format;
            found->color_count = each->binding < found->color_count ? found->color_count : each->binding + 1;
        }
    }
}

static void bind_vertices(const Gpu *gpu, Job *job, VertexInputs *inputs)
{
    for (EACH_RESOURCE(each, job)) {
        if (each->role != ROLE_VERTICES)
            continue;
        uint32_t slot = inputs->count++;
        inputs->buffers[slot] =
            (VkVertexInputBindingDescription){slot, each->texel_bytes, VK_VERTEX_INPUT_RATE_VERTEX};
        inputs->attributes[slot] = (VkVertexInputAttributeDescription){each->binding, slot, each->format, 0};
        vkCmdBindVertexBuffers(gpu->commands, slot, 1, &each->buffer.handle, &(VkDeviceSize){0});
    }
}

static VkPipeline create_pipeline(const Gpu *gpu, const Job *job, const Attachments *attachments,
                                  const VertexInputs *inputs)
{
    bool has_patches = job->stages & VK_SHADER_STAGE_TESSELLATION_CONTROL_BIT;
    VkViewport viewport = {0, (float)job->height, (float)job->width, -(float)job->height, 0, 1};
    VkRect2D scissor = {.extent = {job->width, job->height}};
    VkPipelineRenderingCreateInfo rendering = {VK_STRUCTURE_TYPE_PIPELINE_RENDERING_CREATE_INFO,
                                               .colorAttachmentCount = attachments->color_count,
                                               attachments->color_formats, attachments->depth_format};
    VkPipelineVertexInputStateCreateInfo vertices = {
        VK_STRUCTURE_TYPE_PIPELINE_VERTEX_INPUT_STATE_CREATE_INFO,
        NULL,
        0,
        inputs->count,
        inputs->buffers,
        inputs->count,
        inputs->attributes};
    VkPipelineInputAssemblyStateCreateInfo assembly = {
        VK_STRUCTURE_TYPE_PIPELINE_INPUT_ASSEMBLY_STATE_CREATE_INFO,
        .topology = has_patches ? VK_PRIMITIVE_TOPOLOGY_PATCH_LIST : VK_PRIMITIVE_TOPOLOGY_TRIANGLE_LIST};
    VkPipelineTessellationStateCreateInfo patches = {
        VK_STRUCTURE_TYPE_PIPELINE_TESSELLATION_STATE_CREATE_INFO, .patchControlPoints = job->patch};
    VkPipelineViewportStateCreateInfo view = {
        VK_STRUCTURE_TYPE_PIPELINE_VIEWPORT_STATE_CREATE_INFO, NULL, 0, 1, &viewport, 1, &scissor};
    VkPipelineRasterizationStateCreateInfo raster = {
        VK_STRUCTURE_TYPE_PIPELINE_RASTERIZATION_STATE_CREATE_INFO, .lineWidth = 1};
    VkPipelineMultisampleStateCreateInfo samples = {VK_STRUCTURE_TYPE_PIPELINE_MULTISAMPLE_STATE_CREATE_INFO,
                                                    .rasterizationSamples = VK_SAMPLE_COUNT_1_BIT};
    VkPipelineDepthStencilStateCreateInfo depth = {VK_STRUCTURE_TYPE_PIPELINE_DEPTH_STENCIL_STATE_CREATE_INFO,
                                                   .depthTestEnable = true, .depthWriteEnable = true,
                                                   .depthCompareOp = VK_COMPARE_OP_ALWAYS};
    VkPipelineColorBlendStateCreateInfo blend = {VK_STRUCTURE_TYPE_PIPELINE_COLOR_BLEND_STATE_CREATE_INFO,
                                                 .attachmentCount = attachments->color_count,
                                                 .pAttachments = attachments->blends};
    VkGraphicsPipelineCreateInfo info = {
        VK_STRUCTURE_TYPE_GRAPHICS_PIPELINE_CREATE_INFO,
        &rendering,
        .stageCount = job->shader_count,
        .pStages = job->shaders,
        .pVertexInputState = &vertices,
        .pInputAssemblyState = &assembly,
        .pTessellationState = &patches,
        .pViewportState = &view,
        .pRasterizationState = &raster,
        .pMultisampleState = &samples,
        .pDepthStencilState = &depth,
        .pColorBlendState = &blend,
        .layout = job->layout,
    };
    VkPipeline pipeline;
    CHECK(vkCreateGraphicsPipelines(gpu->device, VK_NULL_HANDLE, 1, &info, NULL, &pipeline));
    return pipeline;
}

void draw(const Gpu *gpu, Job *job)
{
    Attachments attachments = {0};
    VertexInputs inputs = {0};
    find_attachments(job, &attachments);
    bind_vertices(gpu, job, &inputs);
    resources_bind(gpu, job, VK_PIPELINE_BIND_POINT_GRAPHICS);
    vkCmdBindPipeline(gpu->commands, VK_PIPELINE_BIND_POINT_GRAPHICS,
                      create_pipeline(gpu, job, &attachments, &inputs));

    VkRenderingInfo rendering = {VK_STRUCTURE_TYPE_RENDERING_INFO,
                                 .renderArea.extent = {job->width, job->height},
                                 .layerCount = 1,
                                 .colorAttachmentCount = attachments.color_count,
                                 .pColorAttachments = attachments.colors,
                                 .pDepthAttachment = &attachments.depth};
    vkCmdBeginRendering(gpu->commands, &rendering);
    if (job->stages & VK_SHADER_STAGE_MESH_BIT_EXT)
        EXTENSION_FUNCTION(gpu, vkCmdDrawMeshTasksEXT)
    (gpu->commands, job->groups[0], job->groups[1], job->groups[2]);
    else vkCmdDraw(gpu->commands, job->vertices, job->instances, job->first_vertex, job->first_instance);
    vkCmdEndRendering(gpu->commands);
}
