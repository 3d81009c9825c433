// Reads the body of POST /v1/batch.

#include "daemon/routes/permutations.h"

#include "daemon/config.h"

#include <string.h>

static const char *read_axes(Arena *arena, json_t *permutations, BatchJob *job)
{
    static const char wrong[] =
        "'permutations' must map each name to a list of strings and nulls, which is not empty";
    const char *name;
    json_t *values, *value;
    size_t i;
    json_object_foreach (permutations, name, values) {
        Axis axis = {.name = arena_string(arena, name, strlen(name))};
        json_array_foreach (values, i, value) {
            VEC_PUSH(arena, &axis.values, json_copy_string(arena, value));
            if (!VEC_LAST(&axis.values) && !json_is_null(value))
                return wrong;
        }
        if (!axis.values.count)
            return wrong;
        VEC_PUSH(arena, &job->axes, axis);
        if (job->count <= LIMIT_BATCH_COMPILES)
            job->count *= axis.values.count;
    }
    return !permutations || json_is_object(permutations) ? NULL : wrong;
}

// An axis takes the place of a define with its name.
static void drop_permuted(Settings *defines, const json_t *permutations)
{
    uint32_t kept = 0;
    for (uint32_t i = 0; i < defines->count; i++)
        if (!json_object_get(permutations, defines->items[i].name))
            defines->items[kept++] = defines->items[i];
    defines->count = kept;
}

static const char *read_job(BatchPlan *plan, json_t *object)
{
    Arena *arena = plan->sources.arena;
    KilnFiles files = sources_as_files(&plan->sources);
    JsonJob read;
    const char *problem = json_to_job(arena, object, "permutations", &files, &read);
    BatchJob job = {{.request = read.request, .sources = &plan->sources}, read.omits_output, .count = 1};
    if (problem || (problem = read_axes(arena, json_object_get(object, "permutations"), &job)) ||
        (problem = order_check(&job.order)))
        return problem;
    drop_permuted(&job.order.request.defines, json_object_get(object, "permutations"));
    VEC_PUSH(arena, &plan->jobs, job);
    plan->count += job.count;
    return NULL;
}

Problem batch_plan_read(BatchPlan *plan, json_t *object)
{
    Arena *arena = plan->sources.arena;
    const Problem too_many = {413, "the batch has more than the limit of 100,000 compiles", {0}};
    json_t *jobs = json_object_get(object, "jobs"), *value;
    const char *name;
    json_object_foreach (object, name, value)
        if (strcmp(name, "files") != 0 && strcmp(name, "jobs") != 0)
            return (Problem){400, arena_printf(arena, "unknown field '%s'", name), {0}};
    if (!json_is_array(jobs))
        return (Problem){400, "'jobs' must be a list", {0}};
    if (json_array_size(jobs) > LIMIT_BATCH_COMPILES)
        return too_many;
    Problem problem = sources_read_json(&plan->sources, json_object_get(object, "files"));
    for (size_t i = 0; i < json_array_size(jobs) && !problem.status; i++) {
        const char *wrong = read_job(plan, json_array_get(jobs, i));
        if (wrong)
            problem = (Problem){400, arena_printf(arena, "job %zu: %s", i, wrong), {0}};
        else if (plan->count > LIMIT_BATCH_COMPILES)
            problem = too_many;
        else if (arena->reserved > LIMIT_BATCH_BYTES) // each job may name the same large response file
            problem = (Problem){
                413, "with their response files, the jobs take more than the limit of 512 MiB", {0}};
    }
    return problem;
}

Order batch_job_permutation(const BatchJob *job, size_t index, Arena *arena)
{
    Order order = job->order;
    order.request = request_copy(arena, &job->order.request);
    for (uint32_t i = job->axes.count; i-- > 0;) {
        const Axis *axis = &job->axes.items[i];
        const char *value = axis->values.items[index % axis->values.count];
        if (value)
            VEC_PUSH(arena, &order.request.defines, (KilnSetting){axis->name, value});
        index /= axis->values.count;
    }
    order_make_keys(&order, arena);
    return order;
}
