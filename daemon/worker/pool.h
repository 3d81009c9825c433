// The workers, each with a thread that brings it tickets from the scheduler.

#ifndef KILN_DAEMON_WORKER_POOL_H
#define KILN_DAEMON_WORKER_POOL_H

#include "daemon/service.h"

typedef struct Pool Pool;

// NULL, with `error` set, unless every worker has started.
Pool *pool_start(Service *service, const char **error);
void pool_stop(Pool *pool);

#endif
