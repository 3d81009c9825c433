// Formats log lines without allocating, since every cache hit writes one.

#include "daemon/log.h"

#include "api/clock.h"
#include "api/file.h"

#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { BUFFER_SIZE = 1 << 20, LINE_SIZE = 8192, FIELD_SIZE = 1024, GATHER_TIME = 20 * MILLISECOND };

struct Log {
    pthread_t thread;
    pthread_mutex_t lock;
    pthread_cond_t wake;
    bool is_closing;
    uint64_t dropped;
    time_t second;
    char stamp[32]; // of that second
    char *filling;  // one of the buffers; the thread writes the other
    size_t size;
    char buffers[2][BUFFER_SIZE];
};

static void *run_log(void *context)
{
    Log *log = context;
    pthread_mutex_lock(&log->lock);
    while (log->size || !log->is_closing) {
        if (!log->size) {
            pthread_cond_wait(&log->wake, &log->lock);
            continue;
        }
        KilnBytes full = {log->filling, log->size};
        log->filling = log->buffers[log->filling == log->buffers[0]];
        log->size = 0;
        pthread_mutex_unlock(&log->lock);
        file_write_descriptor(STDERR_FILENO, full);
        clock_sleep(GATHER_TIME);
        pthread_mutex_lock(&log->lock);
    }
    pthread_mutex_unlock(&log->lock);
    return NULL;
}

Log *log_open(void)
{
    Log *log = calloc(1, sizeof *log);
    if (!log)
        return NULL;
    pthread_mutex_init(&log->lock, NULL);
    pthread_cond_init(&log->wake, NULL);
    log->filling = log->buffers[0];
    if (pthread_create(&log->thread, NULL, run_log, log) == 0)
        return log;
    free(log);
    return NULL;
}

void log_close(Log *log)
{
    if (!log)
        return;
    pthread_mutex_lock(&log->lock);
    log->is_closing = true;
    pthread_cond_signal(&log->wake);
    pthread_mutex_unlock(&log->lock);
    // If nobody reads the log, the thread stays stuck, and the process ends without it.
    if (pthread_timedjoin_np(log->thread, NULL, &(struct timespec){.tv_sec = time(NULL) + 2}) == 0)
        free(log);
}

// Every byte outside printable ASCII is escaped, so no client can break a line or its encoding.
static char *put_string(char *at, const char *text)
{
    const char *limit = at + FIELD_SIZE - sizeof "\\u0000\"";
    *at++ = '"';
    for (; *text && at < limit; text++) {
        unsigned char byte = (unsigned char)*text;
        if (byte < ' ' || byte > '~' || byte == '"' || byte == '\\')
            at += snprintf(at, sizeof "\\u0000", "\\u%04x", byte);
        else
            *at++ = *text;
    }
    *at++ = '"';
    return at;
}

static char *put_number(char *at, uint64_t number, int width)
{
    if (number > 9 || width > 1)
        at = put_number(at, number / 10, width - 1);
    *at = (char)('0' + number % 10);
    return at + 1;
}

static char *put_field(char *at, const LogField *field)
{
    if (!field->text && !field->is_number)
        return at;
    *at++ = ',';
    at = put_string(at, field->name);
    *at++ = ':';
    return field->text ? put_string(at, field->text) : put_number(at, field->number, 1);
}

// Runs under the lock.
static void append(Log *log, const char *rest, size_t size)
{
    struct timespec now;
    clock_gettime(CLOCK_REALTIME, &now);
    if (now.tv_sec != log->second)
        strftime(log->stamp, sizeof log->stamp, "{\"time\":\"%Y-%m-%dT%H:%M:%S.",
                 gmtime_r(&now.tv_sec, &(struct tm){0}));
    log->second = now.tv_sec;
    if (!log->size)
        pthread_cond_signal(&log->wake);
    char *at = put_number(stpcpy(log->filling + log->size, log->stamp), (uint64_t)now.tv_nsec / 1000000, 3);
    at = mempcpy(stpcpy(at, "Z\""), rest, size);
    log->size = (size_t)(at - log->filling);
}

void log_write(Log *log, LogLevel level, const char *event, const LogField *fields, size_t count)
{
    static const char *const levels[] = {"info", "warning", "error"};
    char line[LINE_SIZE],
        *at = put_field(put_field(line, &LOG_TEXT("level", levels[level])), &LOG_TEXT("event", event));
    for (size_t i = 0; i < count && line + LINE_SIZE - at > (ptrdiff_t)2 * FIELD_SIZE; i++)
        at = put_field(at, &fields[i]);
    at = stpcpy(at, "}\n");
    pthread_mutex_lock(&log->lock);
    if (log->size + LINE_SIZE + sizeof log->stamp < BUFFER_SIZE)
        append(log, line, (size_t)(at - line));
    else
        log->dropped++;
    pthread_mutex_unlock(&log->lock);
}

uint64_t log_dropped_lines(Log *log)
{
    pthread_mutex_lock(&log->lock);
    uint64_t dropped = log->dropped;
    pthread_mutex_unlock(&log->lock);
    return dropped;
}
