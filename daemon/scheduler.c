// Each client has a lane for its single compiles and one for its batches; lanes are served round robin.

#include "daemon/scheduler.h"

#include "api/clock.h"

#include <pthread.h>
#include <stdlib.h>

enum {
    BUCKET_COUNT = 4096,
    BATCH_TURN = 8,       // one pick in this many goes to a batch, so that none starves
    GUARANTEED_SHARE = 4, // a client with fewer tickets may overfill a queue that others filled
};

typedef struct Lane {
    uint64_t client;
    bool is_batch;
    size_t count;
    TAILQ_HEAD(, Ticket) tickets;
    TAILQ_ENTRY(Lane) link;
} Lane;

struct Scheduler {
    pthread_mutex_t lock;
    pthread_cond_t has_work, has_released;
    TAILQ_HEAD(, Lane) lanes[2]; // indexed by is_batch
    size_t queued[2], running, queue_size;
    unsigned picks;
    bool is_stopped;
    LIST_HEAD(, Claim) claims;
    LIST_HEAD(Bucket, Ticket) buckets[BUCKET_COUNT]; // the tickets that can be joined
};

Scheduler *scheduler_new(size_t queue_size)
{
    Scheduler *scheduler = calloc(1, sizeof *scheduler);
    if (!scheduler)
        return NULL;
    pthread_mutex_init(&scheduler->lock, NULL);
    pthread_cond_init(&scheduler->has_work, NULL);
    pthread_cond_init(&scheduler->has_released, NULL);
    TAILQ_INIT(&scheduler->lanes[0]);
    TAILQ_INIT(&scheduler->lanes[1]);
    scheduler->queue_size = queue_size;
    return scheduler;
}

void scheduler_free(Scheduler *scheduler)
{
    free(scheduler);
}

static struct Bucket *bucket_of(Scheduler *scheduler, const Ticket *ticket)
{
    const uint8_t *key = ticket->order.request_key.bytes;
    return &scheduler->buckets[(key[0] << 8 | key[1]) % BUCKET_COUNT];
}

// The lane that a ticket belongs in, or NULL if there is no room in it.
static Lane *find_room(Scheduler *scheduler, const Ticket *ticket)
{
    Lane *lane;
    TAILQ_FOREACH(lane, &scheduler->lanes[ticket->is_batch], link)
    if (lane->client == ticket->client)
        break;
    size_t limit = scheduler->queue_size;
    if (!lane || (lane->count < GUARANTEED_SHARE && lane->count < limit / 2))
        limit *= 2;
    if (!ticket->is_batch && scheduler->queued[0] >= limit)
        return NULL;
    if (!lane && (lane = malloc(sizeof *lane))) {
        *lane = (Lane){.client = ticket->client, .is_batch = ticket->is_batch};
        TAILQ_INIT(&lane->tickets);
        TAILQ_INSERT_TAIL(&scheduler->lanes[lane->is_batch], lane, link);
    }
    return lane;
}

static void enter_lane(Scheduler *scheduler, Ticket *ticket, Lane *lane)
{
    ticket->lane = lane;
    ticket->queued_at = clock_now();
    TAILQ_INSERT_TAIL(&lane->tickets, ticket, in_lane);
    lane->count++;
    scheduler->queued[lane->is_batch]++;
}

// The lane goes to the back of the line.
static void leave_lane(Scheduler *scheduler, Ticket *ticket)
{
    Lane *lane = ticket->lane;
    ticket->lane = NULL;
    TAILQ_REMOVE(&lane->tickets, ticket, in_lane);
    TAILQ_REMOVE(&scheduler->lanes[lane->is_batch], lane, link);
    scheduler->queued[lane->is_batch]--;
    if (--lane->count)
        TAILQ_INSERT_TAIL(&scheduler->lanes[lane->is_batch], lane, link);
    else
        free(lane);
}

// A single compile that joins a batch's ticket takes it along to the faster lane.
static void join(Scheduler *scheduler, Ticket *leader, Ticket *ticket)
{
    ticket->next_follower = leader->followers;
    leader->followers = ticket;
    Lane *faster =
        !ticket->is_batch && leader->lane && leader->lane->is_batch ? find_room(scheduler, ticket) : NULL;
    if (faster) {
        leave_lane(scheduler, leader);
        enter_lane(scheduler, leader, faster);
    }
}

bool scheduler_submit(Scheduler *scheduler, Ticket *ticket)
{
    Ticket *leader;
    pthread_mutex_lock(&scheduler->lock);
    LIST_FOREACH(leader, bucket_of(scheduler, ticket), in_bucket)
    if (digest_equal(&leader->order.request_key, &ticket->order.request_key))
        break;
    Lane *lane = leader ? NULL : find_room(scheduler, ticket);
    if (leader)
        join(scheduler, leader, ticket);
    if (lane) {
        enter_lane(scheduler, ticket, lane);
        LIST_INSERT_HEAD(bucket_of(scheduler, ticket), ticket, in_bucket);
        ticket->is_joinable = true;
        pthread_cond_signal(&scheduler->has_work);
    }
    pthread_mutex_unlock(&scheduler->lock);
    return leader || lane;
}

Ticket *scheduler_take(Scheduler *scheduler)
{
    Ticket *ticket = NULL;
    pthread_mutex_lock(&scheduler->lock);
    while (!scheduler->is_stopped && !scheduler->queued[0] && !scheduler->queued[1])
        pthread_cond_wait(&scheduler->has_work, &scheduler->lock);
    if (scheduler->queued[0] || scheduler->queued[1]) {
        bool for_batch =
            !scheduler->queued[0] || (scheduler->queued[1] && ++scheduler->picks % BATCH_TURN == 0);
        ticket = TAILQ_FIRST(&TAILQ_FIRST(&scheduler->lanes[for_batch])->tickets);
        leave_lane(scheduler, ticket);
        scheduler->running++;
    }
    pthread_mutex_unlock(&scheduler->lock);
    return ticket;
}

static void forbid_joins(Ticket *ticket)
{
    if (ticket->is_joinable)
        LIST_REMOVE(ticket, in_bucket);
    ticket->is_joinable = false;
}

bool scheduler_is_unwanted(Scheduler *scheduler, Ticket *ticket)
{
    pthread_mutex_lock(&scheduler->lock);
    bool is_unwanted = ticket->is_abandoned(ticket);
    for (Ticket *follower = ticket->followers; follower && is_unwanted; follower = follower->next_follower)
        is_unwanted = follower->is_abandoned(follower);
    if (is_unwanted)
        forbid_joins(ticket);
    pthread_mutex_unlock(&scheduler->lock);
    return is_unwanted;
}

void scheduler_finish(Scheduler *scheduler, Ticket *ticket, const Answer *answer)
{
    pthread_mutex_lock(&scheduler->lock);
    forbid_joins(ticket);
    scheduler->running--;
    pthread_mutex_unlock(&scheduler->lock);
    Answer shared = *answer;
    shared.use = answer->use == CACHE_HIT ? CACHE_HIT : CACHE_JOINED;
    for (Ticket *follower = ticket->followers, *next; follower; follower = next) {
        next = follower->next_follower;
        follower->finish(follower, &shared);
    }
    ticket->finish(ticket, answer);
}

static bool is_claimed(const Scheduler *scheduler, const Digest *key)
{
    const Claim *claim;
    LIST_FOREACH(claim, &scheduler->claims, link)
    if (digest_equal(&claim->key, key))
        return true;
    return false;
}

bool scheduler_claim(Scheduler *scheduler, Claim *claim)
{
    bool waited = false;
    pthread_mutex_lock(&scheduler->lock);
    for (; is_claimed(scheduler, &claim->key); waited = true)
        pthread_cond_wait(&scheduler->has_released, &scheduler->lock);
    LIST_INSERT_HEAD(&scheduler->claims, claim, link);
    pthread_mutex_unlock(&scheduler->lock);
    return waited;
}

void scheduler_release(Scheduler *scheduler, Claim *claim)
{
    pthread_mutex_lock(&scheduler->lock);
    LIST_REMOVE(claim, link);
    pthread_cond_broadcast(&scheduler->has_released);
    pthread_mutex_unlock(&scheduler->lock);
}

void scheduler_stop(Scheduler *scheduler)
{
    pthread_mutex_lock(&scheduler->lock);
    scheduler->is_stopped = true;
    pthread_cond_broadcast(&scheduler->has_work);
    pthread_mutex_unlock(&scheduler->lock);
}

SchedulerLoad scheduler_load(Scheduler *scheduler)
{
    pthread_mutex_lock(&scheduler->lock);
    SchedulerLoad load = {scheduler->queued[0] + scheduler->queued[1], scheduler->running};
    pthread_mutex_unlock(&scheduler->lock);
    return load;
}
