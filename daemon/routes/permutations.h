// The jobs of a batch, and the compiles that their permutations stand for.

#ifndef KILN_DAEMON_ROUTES_PERMUTATIONS_H
#define KILN_DAEMON_ROUTES_PERMUTATIONS_H

#include "daemon/results.h"

typedef struct Axis {
    const char *name;
    Strings values; // NULL is undefined
} Axis;

typedef struct BatchJob {
    Order order;
    bool omits_output;
    VEC(Axis) axes;
    size_t count; // of its permutations
} BatchJob;

typedef struct BatchPlan {
    Sources sources;
    VEC(BatchJob) jobs;
    size_t count; // of all permutations
} BatchPlan;

// Reads and checks a whole batch into the arena of plan->sources, so that a wrong job fails it before any
// runs.
Problem batch_plan_read(BatchPlan *plan, json_t *object);

// The last axis changes fastest.
Order batch_job_permutation(const BatchJob *job, size_t index, Arena *arena);

#endif
