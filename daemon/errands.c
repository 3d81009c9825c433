// A thread pool, first come first served.

#include "daemon/errands.h"

#include <pthread.h>
#include <stdbool.h>
#include <stdlib.h>

struct Errands {
    pthread_mutex_t lock;
    pthread_cond_t wake;
    STAILQ_HEAD(, Errand) waiting;
    bool is_stopping;
    size_t thread_count;
    pthread_t threads[];
};

static void *run_errands(void *context)
{
    Errands *errands = context;
    pthread_mutex_lock(&errands->lock);
    while (!errands->is_stopping || !STAILQ_EMPTY(&errands->waiting)) {
        const Errand *errand = STAILQ_FIRST(&errands->waiting);
        if (!errand) {
            pthread_cond_wait(&errands->wake, &errands->lock);
            continue;
        }
        STAILQ_REMOVE_HEAD(&errands->waiting, link);
        pthread_mutex_unlock(&errands->lock);
        errand->run(errand->context);
        pthread_mutex_lock(&errands->lock);
    }
    pthread_mutex_unlock(&errands->lock);
    return NULL;
}

Errands *errands_start(size_t thread_count)
{
    Errands *errands = calloc(1, sizeof *errands + thread_count * sizeof(pthread_t));
    if (!errands)
        return NULL;
    pthread_mutex_init(&errands->lock, NULL);
    pthread_cond_init(&errands->wake, NULL);
    STAILQ_INIT(&errands->waiting);
    for (; errands->thread_count < thread_count; errands->thread_count++) {
        if (pthread_create(&errands->threads[errands->thread_count], NULL, run_errands, errands) != 0) {
            errands_stop(errands);
            return NULL;
        }
    }
    return errands;
}

void errands_stop(Errands *errands)
{
    if (!errands)
        return;
    pthread_mutex_lock(&errands->lock);
    errands->is_stopping = true;
    pthread_cond_broadcast(&errands->wake);
    pthread_mutex_unlock(&errands->lock);
    for (size_t i = 0; i < errands->thread_count; i++)
        pthread_join(errands->threads[i], NULL);
    free(errands);
}

void errands_post(Errands *errands, Errand *errand)
{
    pthread_mutex_lock(&errands->lock);
    STAILQ_INSERT_TAIL(&errands->waiting, errand, link);
    pthread_mutex_unlock(&errands->lock);
    pthread_cond_signal(&errands->wake);
}
