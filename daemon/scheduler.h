// Compiles that wait for a worker. The queue is bounded, takes clients in turn, lets single compiles
// overtake batches, and joins identical requests. Any thread may call.

#ifndef KILN_DAEMON_SCHEDULER_H
#define KILN_DAEMON_SCHEDULER_H

#include "daemon/results.h"

#include <sys/queue.h>

typedef struct Scheduler Scheduler;
typedef struct Ticket Ticket;

struct Ticket {
    Order order;
    uint64_t client;
    bool is_batch;
    const char *request_id;
    bool (*is_abandoned)(Ticket *ticket); // called under the scheduler's lock
    // Called exactly once for an accepted ticket, which the scheduler then forgets.
    void (*finish)(Ticket *ticket, const Answer *answer);
    void *context;

    // The scheduler's own.
    struct Lane *lane; // NULL once it is running
    TAILQ_ENTRY(Ticket) in_lane;
    LIST_ENTRY(Ticket) in_bucket;
    bool is_joinable;
    Ticket *followers, *next_follower;
    int64_t queued_at;
};

typedef struct SchedulerLoad {
    size_t queued, running;
} SchedulerLoad;

Scheduler *scheduler_new(size_t queue_size);
void scheduler_free(Scheduler *scheduler);

// Returns false if the queue is full. A batch's tickets always fit: the batch limits them itself.
bool scheduler_submit(Scheduler *scheduler, Ticket *ticket);

// Waits for a ticket. NULL once the scheduler has stopped.
Ticket *scheduler_take(Scheduler *scheduler);
void scheduler_finish(Scheduler *scheduler, Ticket *ticket, const Answer *answer);

// True if all who asked for a running ticket have left; nobody can join it afterwards.
bool scheduler_is_unwanted(Scheduler *scheduler, Ticket *ticket);

// Requests that differ can still preprocess alike. A claim lets one of them make the result while the others
// wait. Returns true if it had to wait.
typedef struct Claim {
    Digest key;
    LIST_ENTRY(Claim) link;
} Claim;
bool scheduler_claim(Scheduler *scheduler, Claim *claim);
void scheduler_release(Scheduler *scheduler, Claim *claim);

void scheduler_stop(Scheduler *scheduler); // once no tickets are left
SchedulerLoad scheduler_load(Scheduler *scheduler);

#endif
