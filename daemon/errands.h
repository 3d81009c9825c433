// A few threads for whatever an HTTP thread must not wait for: parsing, the disk, the shared store.

#ifndef KILN_DAEMON_ERRANDS_H
#define KILN_DAEMON_ERRANDS_H

#include <stddef.h>
#include <sys/queue.h>

typedef struct Errands Errands;

typedef struct Errand {
    void (*run)(void *context);
    void *context;
    STAILQ_ENTRY(Errand) link;
} Errand;

Errands *errands_start(size_t thread_count);
void errands_stop(Errands *errands); // after those that were posted

// The errand must last until it starts to run.
void errands_post(Errands *errands, Errand *errand);

#endif
