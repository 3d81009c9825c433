// Time, for deadlines and measurements.

#ifndef KILN_API_CLOCK_H
#define KILN_API_CLOCK_H

#include <stdint.h>
#include <time.h>

enum { MILLISECOND = 1000, SECOND = 1000000 };

// Microseconds since some fixed moment.
static inline int64_t clock_now(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (int64_t)now.tv_sec * SECOND + now.tv_nsec / 1000;
}

static inline void clock_sleep(int64_t microseconds)
{
    nanosleep(&(struct timespec){microseconds / SECOND, microseconds % SECOND * 1000}, NULL);
}

#endif
