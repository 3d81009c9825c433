// Dispatches compute shaders, and times them.

#include "tests/runner/vulkan/runner.h"

#include <stdio.h>
#include <time.h>

static void record_dispatch(const Gpu *gpu, const Job *job, uint32_t shader)
{
    vkCmdBindPipeline(gpu->commands, VK_PIPELINE_BIND_POINT_COMPUTE, job->pipelines[shader]);
    vkCmdDispatch(gpu->commands, job->groups[0], job->groups[1], job->groups[2]);
    gpu_barrier(gpu);
}

void compute_dispatch(const Gpu *gpu, Job *job)
{
    resources_bind(gpu, job, VK_PIPELINE_BIND_POINT_COMPUTE);
    for (uint32_t i = 0; i < job->shader_count; i++) {
        VkComputePipelineCreateInfo info = {VK_STRUCTURE_TYPE_COMPUTE_PIPELINE_CREATE_INFO,
                                            .stage = job->shaders[i], .layout = job->layout};
        CHECK(vkCreateComputePipelines(gpu->device, VK_NULL_HANDLE, 1, &info, NULL, &job->pipelines[i]));
        record_dispatch(gpu, job, i);
    }
}

static double processor_milliseconds(void)
{
    struct timespec now;
    require(!clock_gettime(CLOCK_PROCESS_CPUTIME_ID, &now), "reading the clock");
    return (double)now.tv_sec * 1e3 + (double)now.tv_nsec / 1e6;
}

void compute_time(const Gpu *gpu, Job *job)
{
    double best[MOST_SHADERS];
    for (uint32_t round = 0; round < job->timed_rounds; round++) {
        for (uint32_t i = 0; i < job->shader_count; i++) {
            gpu_begin(gpu);
            resources_bind(gpu, job, VK_PIPELINE_BIND_POINT_COMPUTE);
            record_dispatch(gpu, job, i);
            double start = processor_milliseconds();
            gpu_finish(gpu);
            double time = processor_milliseconds() - start;
            if (!round || time < best[i])
                best[i] = time;
        }
    }
    FILE *file = fopen(job->times_path, "wb");
    require(file && fwrite(best, sizeof *best, job->shader_count, file) == job->shader_count && !fclose(file),
            job->times_path);
}
