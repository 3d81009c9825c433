// A short-lived thread for each lingering socket.

#include "daemon/linger.h"

#include "api/clock.h"

#include <fcntl.h>
#include <poll.h>
#include <pthread.h>
#include <stdlib.h>
#include <sys/socket.h>
#include <unistd.h>

enum { LINGER_LIMIT = 16, LINGER_TIME = 3 * SECOND, SILENCE_MS = 500, BUFFER_SIZE = 64 << 10 };

typedef struct Linger {
    atomic_uint *count;
    int socket;
} Linger;

static void *run_linger(void *context)
{
    Linger linger = *(Linger *)context;
    free(context);
    char buffer[BUFFER_SIZE];
    struct pollfd watched = {.fd = linger.socket, .events = POLLIN};
    shutdown(linger.socket, SHUT_WR);
    for (int64_t deadline = clock_now() + LINGER_TIME; clock_now() < deadline;)
        if (poll(&watched, 1, SILENCE_MS) <= 0 || recv(linger.socket, buffer, sizeof buffer, 0) <= 0)
            break;
    close(linger.socket);
    --*linger.count;
    return NULL;
}

void linger_start(atomic_uint *count, int socket)
{
    Linger *linger = ++*count <= LINGER_LIMIT ? malloc(sizeof *linger) : NULL;
    if (linger) {
        pthread_t thread;
        *linger = (Linger){count, fcntl(socket, F_DUPFD_CLOEXEC, 0)};
        if (linger->socket >= 0 && pthread_create(&thread, NULL, run_linger, linger) == 0) {
            pthread_detach(thread);
            return;
        }
        close(linger->socket);
    }
    free(linger);
    --*count;
}
