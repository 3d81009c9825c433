// The files that a build leaves: modules, C headers, blobs, and the record of what they were made from.

#ifndef KILN_API_CLI_BUILD_OUTPUTS_H
#define KILN_API_CLI_BUILD_OUTPUTS_H

#include "api/cli/build/plan.h"
#include "api/cli/workspace.h"

bool task_joins_blob(const Plan *plan, const Task *task);

// These return false after an error message.
bool outputs_write_task(const Plan *plan, const Task *task, KilnBytes code);
bool outputs_write_blob(const Plan *plan, const Shader *shader);

// A digest of all that decides a task's outputs: this Kiln, the request, and what is at each of task->reads.
Digest task_fingerprint(const Plan *plan, const Task *task, const Request *request, Workspace *workspace);

// Gives each task the reads and fingerprint of the last build, if its outputs are still there.
void record_load(Plan *plan);
void record_save(const Plan *plan); // of the tasks that are not stale

#endif
