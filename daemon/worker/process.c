// Starts, talks to and kills worker processes.

#include "daemon/worker/process.h"

#include "api/clock.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <spawn.h>
#include <stdio.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

enum { START_TIME = 10 * SECOND, CHECK_MS = 250 };

// By /proc/self/exe, so that workers match the daemon even after an upgrade has replaced its file. They get
// no variables, since those may hold keys.
static bool spawn(Worker *worker, int socket, size_t memory_limit)
{
    char limit[24];
    snprintf(limit, sizeof limit, "%zu", memory_limit);
    char *arguments[] = {"kilnd", "--worker", limit, NULL}, *environment[] = {NULL};
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, socket, WORKER_SOCKET);
    posix_spawn_file_actions_addclosefrom_np(&actions, WORKER_SOCKET + 1);
    posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, "/dev/null", O_RDWR, 0);
    posix_spawn_file_actions_adddup2(&actions, STDIN_FILENO, STDOUT_FILENO);
#ifndef KILN_VERIFY
    posix_spawn_file_actions_adddup2(&actions, STDIN_FILENO, STDERR_FILENO); // only kilnd writes the log
#endif
    bool ok = posix_spawn(&worker->pid, "/proc/self/exe", &actions, NULL, arguments, environment) == 0;
    posix_spawn_file_actions_destroy(&actions);
    return ok;
}

const char *worker_start(Worker *worker, size_t memory_limit)
{
    int ends[2];
    *worker = (Worker){.deadline = clock_now() + START_TIME};
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) != 0)
        return "cannot make a socket pair for a worker";
    bool started = spawn(worker, ends[1], memory_limit);
    close(ends[1]);
    worker->socket = ends[0];
    if (!started) {
        close(ends[0]);
        worker->pid = 0;
        return "cannot start a worker process";
    }
    Arena arena = {0};
    FrameKind kind;
    WireReader hello;
    const char *build_id = worker_receive(worker, &arena, &kind, &hello) ? wire_get_string(&hello) : NULL;
    const char *problem = !build_id ? "a worker died as it started; it needs seccomp"
                          : strcmp(build_id, kiln_build_id()) != 0 ? "a worker has another build id"
                                                                   : NULL;
    arena_free(&arena);
    if (problem)
        worker_stop(worker);
    return problem;
}

int worker_stop(Worker *worker)
{
    int status = 0;
    if (worker->pid) {
        kill(worker->pid, SIGKILL);
        waitpid(worker->pid, &status, 0);
        close(worker->socket);
    }
    worker->pid = 0;
    return status;
}

static void await_socket(Worker *worker, short event)
{
    int64_t left = (worker->deadline - clock_now()) / MILLISECOND + 1;
    struct pollfd watched = {.fd = worker->socket, .events = event};
    if (left <= 0)
        worker->fault = WORKER_LATE;
    else if (poll(&watched, 1, left < CHECK_MS ? (int)left : CHECK_MS) == 0 && worker->is_unwanted &&
             worker->is_unwanted(worker->context))
        worker->fault = WORKER_UNWANTED;
}

// Returns how many bytes a call moved, after waiting if it would have blocked.
static size_t progress(Worker *worker, ssize_t result, short event)
{
    if (result < 0 && (errno == EAGAIN || errno == EINTR))
        await_socket(worker, event);
    else if (result <= 0)
        worker->fault = WORKER_DIED;
    return result > 0 ? (size_t)result : 0;
}

bool worker_send(Worker *worker, FrameKind kind, KilnBytes payload)
{
    FrameHeader header = {kind, (uint32_t)payload.size};
    struct iovec parts[] = {{&header, sizeof header}, {(void *)payload.data, payload.size}};
    while (!worker->fault && parts[0].iov_len + parts[1].iov_len) {
        struct msghdr message = {.msg_iov = parts, .msg_iovlen = COUNT_OF(parts)};
        size_t sent =
            progress(worker, sendmsg(worker->socket, &message, MSG_DONTWAIT | MSG_NOSIGNAL), POLLOUT);
        for (struct iovec *part = parts; sent; part++) {
            size_t share = sent < part->iov_len ? sent : part->iov_len;
            *part = (struct iovec){(char *)part->iov_base + share, part->iov_len - share};
            sent -= share;
        }
    }
    return !worker->fault;
}

static bool receive_exactly(Worker *worker, void *buffer, size_t size)
{
    for (size_t done = 0; done < size && !worker->fault;)
        done +=
            progress(worker, recv(worker->socket, (char *)buffer + done, size - done, MSG_DONTWAIT), POLLIN);
    return !worker->fault;
}

bool worker_receive(Worker *worker, Arena *arena, FrameKind *kind, WireReader *payload)
{
    FrameHeader header = {0};
    if (!worker->fault)
        await_socket(worker, POLLIN);
    if (receive_exactly(worker, &header, sizeof header) && header.size > FRAME_LIMIT)
        worker->fault = WORKER_DIED;
    if (worker->fault)
        return false;
    void *bytes = arena_alloc(arena, (size_t)header.size + 1);
    *kind = header.kind;
    *payload = (WireReader){arena, {bytes, header.size}, false};
    return receive_exactly(worker, bytes, header.size);
}
