// `kiln build`: finds the stale tasks, and compiles them on every core or in batches on a server.

#include "api/cli/build/outputs.h"
#include "api/cli/format.h"
#include "api/cli/remote.h"
#include "api/cli/run.h"
#include "api/clock.h"

#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { BATCH_SIZE = 256, STACK_SIZE = 64 << 20, THREAD_LIMIT = 256, COMPACT_STEPS = 10 };

typedef struct Build {
    Plan plan;
    VEC(Task *) stale;
    uint32_t chunk;       // how many tasks a thread takes at once
    pthread_mutex_t lock; // guards what follows, the plan's arena and the terminal
    uint32_t next, compiled, cached, failed;
    bool is_stopped;
} Build;

typedef struct Builder {
    Build *build;
    pthread_t thread;
    Arena arena;
    Workspace workspace;
    KilnSession *session;
    Remote *remote;
} Builder;

typedef struct Assignment {
    Builder *builder;
    Task *task;
} Assignment;

static void show_progress(const Build *build, const Task *task)
{
    const char *const *given = build->plan.settings.given;
    uint64_t done = build->compiled + build->failed, total = build->stale.count;
    if (!given[SET_COMPACT] || done * COMPACT_STEPS / total != (done - 1) * COMPACT_STEPS / total)
        printf("[%5.1f%%] %s%s {%s}\n", 100.0 * (double)done / (double)total, task->name,
               build->plan.extension, task->key);
}

static void write_blob(Build *build, Shader *shader)
{
    if (!outputs_write_blob(&build->plan, shader)) {
        shader->unfinished++;
        build->failed++;
    }
    VEC_EACH (task, &shader->tasks) {
        free((void *)(*task)->code.data);
        (*task)->code = (KilnBytes){0};
    }
}

static bool keep_code(Task *task, KilnBytes code)
{
    void *copy = malloc(code.size + 1);
    if (copy && code.size)
        memcpy(copy, code.data, code.size);
    task->code = (KilnBytes){copy, code.size};
    return copy != NULL;
}

static bool finish_job(RemoteJob *job, const Outcome *outcome, bool was_cached)
{
    const Assignment *assignment = job->context;
    Builder *builder = assignment->builder;
    Build *build = builder->build;
    Task *task = assignment->task;
    bool joins_blob = task_joins_blob(&build->plan, task);
    bool ok = outcome->status == KILN_OK && outputs_write_task(&build->plan, task, outcome->output) &&
              (!joins_blob || keep_code(task, outcome->output));
    Text messages = {.arena = job->request.arena};
    format_diagnostics(&messages, &builder->workspace, outcome);
    task->fingerprint = task_fingerprint(&build->plan, task, &job->request, &builder->workspace);
    task->is_stale = !ok;

    pthread_mutex_lock(&build->lock);
    *(ok ? &build->compiled : &build->failed) += 1;
    build->cached += ok && was_cached;
    if (ok)
        show_progress(build, task);
    if (ok && joins_blob && --task->shader->unfinished == 0)
        write_blob(build, task->shader);
    if (messages.length)
        fflush(stdout);
    fputs(text_string(&messages), stderr);
    if (!ok)
        complain("error", "%s:%u: failed: %s", build->plan.settings.given[SET_CONFIG], task->line_number,
                 task->line);
    build->is_stopped |= build->failed && !build->plan.settings.given[SET_CONTINUE];
    bool goes_on = !build->is_stopped;
    pthread_mutex_unlock(&build->lock);
    return goes_on;
}

// Notes a job's files and every path that its scan tried, with strings that last for the build.
static void note_reads(Builder *builder, RemoteJob *job, const KilnScanResult *scan)
{
    Task *task = ((Assignment *)job->context)->task;
    task->reads = (Strings){0};
    VEC_RESERVE(&builder->arena, &task->reads, scan->file_count + scan->missing_count);
    for (size_t i = 0; i < scan->file_count + scan->missing_count; i++) {
        const char *path = i < scan->file_count ? scan->files[i] : scan->missing[i - scan->file_count];
        VEC_PUSH(&builder->arena, &task->reads, workspace_file(&builder->workspace, path)->path);
    }
    job->files = (Strings){task->reads.items, (uint32_t)scan->file_count, 0};
}

// Scans a job, and compiles it too unless it can be left to the server. Returns false to stop.
static bool compile_here(Builder *builder, RemoteJob *job, bool may_travel)
{
    KilnRequest view = request_view(&job->request);
    KilnFiles files = workspace_files(&builder->workspace);
    KilnScan *scan = builder->session ? kiln_scan(builder->session, &view, &files) : NULL;
    const char *unreadable = builder->workspace.unreadable;
    if (scan)
        note_reads(builder, job, kiln_scan_result(scan));
    bool goes_on = true;
    if (!may_travel || !scan || unreadable || !kiln_scan_result(scan)->ok) {
        Arena *arena = job->request.arena;
        Outcome outcome =
            unreadable ? outcome_failure(arena, KILN_BAD_REQUEST, unreadable) : outcome_finish(arena, scan);
        job->is_done = true;
        goes_on = finish_job(job, &outcome, false);
    }
    if (scan)
        kiln_scan_free(scan);
    return goes_on;
}

static void run_chunk(Builder *builder, Task **tasks, uint32_t count)
{
    Arena arena = {0};
    RemoteJob *jobs = ARENA_ARRAY(&arena, RemoteJob, count);
    Assignment *assignments = ARENA_ARRAY(&arena, Assignment, count);
    bool travels = builder->remote && remote_is_usable(builder->remote), goes_on = true;
    for (uint32_t i = 0; i < count && goes_on; i++) {
        Command command = {.arena = &arena};
        task_make_request(&builder->build->plan, tasks[i], &command, &(Strings){0});
        assignments[i] = (Assignment){builder, tasks[i]};
        jobs[i] = (RemoteJob){workspace_adopt(&builder->workspace, &command.jobs.items[0]->request),
                              .context = &assignments[i]};
        goes_on = compile_here(builder, &jobs[i], travels);
    }
    if (goes_on && travels)
        goes_on = remote_batch(builder->remote, &builder->workspace, jobs, count, finish_job);
    for (uint32_t i = 0; i < count && goes_on; i++)
        goes_on = jobs[i].is_done || compile_here(builder, &jobs[i], false);
    arena_free(&arena);
}

static void *run_builder(void *context)
{
    Builder *builder = context;
    Build *build = builder->build;
    builder->workspace.arena = &builder->arena;
    builder->session = kiln_session_new(0);
    builder->remote = remote_open(&builder->arena);
    for (uint32_t count = 1; count;) {
        pthread_mutex_lock(&build->lock);
        uint32_t first = build->next, left = build->is_stopped ? 0 : build->stale.count - first;
        count = left < build->chunk ? left : build->chunk;
        build->next += count;
        pthread_mutex_unlock(&build->lock);
        if (count)
            run_chunk(builder, build->stale.items + first, count);
    }
    remote_close(builder->remote);
    if (builder->session)
        kiln_session_free(builder->session);
    return NULL;
}

static uint32_t count_threads(const Build *build)
{
    const char *const *given = build->plan.settings.given;
    long count = given[SET_SERIAL] ? 1 : given[SET_JOBS] ? strtol(given[SET_JOBS], NULL, 10) : 0;
    if (count <= 0)
        count = sysconf(_SC_NPROCESSORS_ONLN);
    count = count < 1 ? 1 : count < THREAD_LIMIT ? count : THREAD_LIMIT;
    return count < build->stale.count ? (uint32_t)count : build->stale.count;
}

static void run_builders(Build *build)
{
    uint32_t count = count_threads(build), started = 0, share = (build->stale.count + count - 1) / count;
    build->chunk = !getenv("KILN_SERVER") ? 1 : share < BATCH_SIZE ? share : BATCH_SIZE;
    Builder *builders = ARENA_ARRAY(build->plan.command.arena, Builder, count);
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, STACK_SIZE);
    for (uint32_t i = 0; i < count; i++)
        builders[i].build = build;
    while (started < count &&
           pthread_create(&builders[started].thread, &attributes, run_builder, &builders[started]) == 0)
        started++;
    pthread_attr_destroy(&attributes);
    if (!started)
        run_builder(builders);
    for (uint32_t i = 0; i < started; i++)
        pthread_join(builders[i].thread, NULL);
    record_save(&build->plan);
    for (uint32_t i = 0; i < count; i++)
        arena_free(&builders[i].arena);
}

// Checks a task's flags, and whether what it was last made from has changed.
static bool examine_task(Plan *plan, Task *task, Workspace *workspace, bool prints_request)
{
    Arena arena = {0};
    Command command = {.arena = &arena};
    Strings arguments = {0};
    bool ok = task_make_request(plan, task, &command, &arguments);
    if (!ok) {
        complain("error", "%s:%u: %s", plan->settings.given[SET_CONFIG], task->line_number, command.error);
    } else if (prints_request) {
        ok = print_requests(&command) == 0;
    } else {
        Request request = workspace_adopt(workspace, &command.jobs.items[0]->request);
        Digest now = task->reads.count ? task_fingerprint(plan, task, &request, workspace) : (Digest){0};
        task->is_stale = !task->reads.count || !digest_equal(&now, &task->fingerprint);
        task->shader->unfinished |= task->is_stale;
    }
    for (uint32_t i = 0; i < arguments.count && task->is_stale && plan->settings.given[SET_VERBOSE]; i++)
        printf("%s%c", arguments.items[i], i + 1 < arguments.count ? ' ' : '\n');
    arena_free(&arena);
    return ok;
}

// A blob is written whole, so one stale permutation makes all of them stale.
static void collect_stale(Build *build)
{
    Plan *plan = &build->plan;
    VEC_EACH (each, &plan->tasks) {
        Task *task = *each;
        if (task_joins_blob(plan, task) && task->shader->unfinished) {
            task->is_stale = true;
            task->shader->unfinished = task->shader->tasks.count;
        }
        if (task->is_stale)
            VEC_PUSH(plan->command.arena, &build->stale, task);
    }
}

int run_build(Arena *arena, char **given, bool prints_request)
{
    int64_t start = clock_now();
    Build build = {.plan.command.arena = arena, .lock = PTHREAD_MUTEX_INITIALIZER};
    Plan *plan = &build.plan;
    Strings arguments = {0};
    if (!arguments_read(&plan->command, given, &arguments) || !plan_read_arguments(plan, &arguments) ||
        !plan_read_list(plan)) {
        if (plan->command.answer)
            return fputs(plan->command.answer, stdout) < 0;
        complain("error", "%s", plan->command.error);
        return 1;
    }
    if (!plan->settings.given[SET_FORCE])
        record_load(plan);
    Workspace workspace = {.arena = arena};
    VEC_EACH (task, &plan->tasks)
        if (!examine_task(plan, *task, &workspace, prints_request))
            return 1;
    if (prints_request)
        return 0;
    collect_stale(&build);
    if (build.stale.count)
        run_builders(&build);
    printf("%u compiled (%u from the cache), %u up to date, %u failed, in %.2f s\n", build.compiled,
           build.cached, plan->tasks.count - build.stale.count, build.failed,
           (double)(clock_now() - start) / SECOND);
    return build.failed != 0;
}
