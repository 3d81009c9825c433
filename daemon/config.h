// kilnd's settings, from flags and KILN_* variables, and its fixed limits.

#ifndef KILN_DAEMON_CONFIG_H
#define KILN_DAEMON_CONFIG_H

#include "core/base/arena.h"

#include <sys/socket.h>

enum {
    LIMIT_BODY_BYTES = 64 << 20,
    LIMIT_FILE_BYTES = 32 << 20,
    LIMIT_FILES = 20000,
    LIMIT_BATCH_COMPILES = 100000,
    LIMIT_BATCH_BYTES = 512 << 20,
    LIMIT_JSON_VALUES = 2000000,
    LIMIT_CONNECTIONS = 16384,
};

typedef struct Config {
    const char *listen, *cache_dir, *tokens, *shared_cache, *allow_host, *log_level;
    uint64_t cache_size, worker_memory, workers, queue_size;
    int64_t compile_timeout, request_timeout; // in microseconds
    bool allow_anonymous;

    struct sockaddr_storage address;
    socklen_t address_size;
    bool is_loopback;
    unsigned cores;
} Config;

// Returns false if kilnd should exit with `status`, having printed why.
bool config_read(Arena *arena, char **arguments, Config *config, int *status);

#endif
