// One JSON object a line, on standard error. A thread of its own does the writing, so a reader that
// stalls costs lines, never requests.

#ifndef KILN_DAEMON_LOG_H
#define KILN_DAEMON_LOG_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef struct Log Log;

typedef enum LogLevel { LOG_INFO, LOG_WARNING, LOG_ERROR } LogLevel;

// A field has text or, without, a number. One with neither a text nor `is_number` is left out.
typedef struct LogField {
    const char *name, *text;
    bool is_number;
    uint64_t number;
} LogField;

#define LOG_TEXT(name, text) ((LogField){name, text, false, 0})
#define LOG_NUMBER(name, number) ((LogField){name, NULL, true, (uint64_t)(number)})
#define LOG(log, level, event, ...)                                                                          \
    log_write(log, level, event, (LogField[]){__VA_ARGS__},                                                  \
              sizeof((LogField[]){__VA_ARGS__}) / sizeof(LogField))

Log *log_open(void);
void log_close(Log *log);
void log_write(Log *log, LogLevel level, const char *event, const LogField *fields, size_t count);
uint64_t log_dropped_lines(Log *log);

#endif
