// Reads kilnd's settings by one table, which also gives the variables' names and --help.

#include "daemon/config.h"

#include "api/clock.h"
#include "api/file.h"

#include <ctype.h>
#include <netdb.h>
#include <netinet/in.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

typedef enum ValueKind { VALUE_TEXT, VALUE_SIZE, VALUE_COUNT, VALUE_SECONDS, VALUE_SWITCH } ValueKind;

typedef struct Setting {
    const char *name, *placeholder;
    ValueKind kind;
    size_t offset;
    const char *initial, *help;
} Setting;

#define FIELD(name) offsetof(Config, name)

// clang-format off
static const Setting settings[] = {
    {"listen", "HOST:PORT", VALUE_TEXT, FIELD(listen), "127.0.0.1:7433",
     "Where to listen. Any other than a loopback address needs --tokens or --allow-anonymous"},
    {"cache-dir", "DIR", VALUE_TEXT, FIELD(cache_dir), NULL, "Where results are kept ($XDG_CACHE_HOME/kiln)"},
    {"cache-size", "SIZE", VALUE_SIZE, FIELD(cache_size), "10G", "The limit of that directory"},
    {"workers", "N", VALUE_COUNT, FIELD(workers), NULL, "Compiler processes (the cores that kilnd may use)"},
    {"queue-size", "N", VALUE_COUNT, FIELD(queue_size), NULL, "Compiles that may wait for one (64 for each worker)"},
    {"compile-timeout", "SECONDS", VALUE_SECONDS, FIELD(compile_timeout), "30", "The time for one compile"},
    {"request-timeout", "SECONDS", VALUE_SECONDS, FIELD(request_timeout), "30",
     "The time for a client to send a request, plus a second for each 64 KiB"},
    {"worker-memory", "SIZE", VALUE_SIZE, FIELD(worker_memory), "1G", "The memory for one compile"},
    {"tokens", "FILE", VALUE_TEXT, FIELD(tokens), NULL, "Lines of TOKEN NAME SCOPE...; read again on SIGHUP"},
    {"allow-anonymous", "", VALUE_SWITCH, FIELD(allow_anonymous), NULL, "Let clients without a token compile and read"},
    {"allow-host", "NAME,...", VALUE_TEXT, FIELD(allow_host), NULL,
     "Host names that a proxy may pass to a loopback address"},
    {"shared-cache", "s3://BUCKET/PREFIX", VALUE_TEXT, FIELD(shared_cache), NULL,
     "Share results through this store, with the keys in AWS_*"},
    {"log-level", "LEVEL", VALUE_TEXT, FIELD(log_level), "info", "info logs every request, and warning only trouble"},
};
// clang-format on

static const char *const expectations[] = {
    [VALUE_TEXT] = "some text",
    [VALUE_SIZE] = "a size above zero, such as 512M or 10G",
    [VALUE_COUNT] = "a whole number from 1 to 65536",
    [VALUE_SECONDS] = "a number of seconds above zero",
    [VALUE_SWITCH] = "1, 0, true or false",
};

static bool parse_size(const char *text, uint64_t *size)
{
    static const char units[] = "BKMGT";
    char *end;
    double number = strtod(text, &end);
    const char *unit = *end ? strchr(units, toupper((unsigned char)*end++)) : units;
    if (!unit || (*end && strcmp(end, "B") != 0 && strcmp(end, "iB") != 0))
        return false;
    number *= (double)(UINT64_C(1) << 10 * (unit - units));
    *size = number >= 1 && number < 0x1p60 ? (uint64_t)number : 0;
    return *size != 0;
}

static bool parse_value(ValueKind kind, const char *text, void *field)
{
    char *end;
    switch (kind) {
    case VALUE_TEXT: *(const char **)field = text; return *text != 0;
    case VALUE_SIZE: return parse_size(text, field);
    case VALUE_COUNT:
        *(uint64_t *)field = strtoull(text, &end, 10);
        return !*end && *(uint64_t *)field >= 1 && *(uint64_t *)field <= 65536;
    case VALUE_SECONDS: {
        double seconds = strtod(text, &end);
        *(int64_t *)field = seconds > 0 && seconds < 1e9 ? (int64_t)(seconds * SECOND) : 0;
        return !*end && *(int64_t *)field;
    }
    case VALUE_SWITCH:
        *(bool *)field = strcmp(text, "1") == 0 || strcmp(text, "true") == 0;
        return *(bool *)field || strcmp(text, "0") == 0 || strcmp(text, "false") == 0;
    }
    return false;
}

// These return NULL, or what is wrong.
static const char *apply(Arena *arena, Config *config, const Setting *setting, const char *origin,
                         const char *text)
{
    if (text && parse_value(setting->kind, text, (char *)config + setting->offset))
        return NULL;
    return arena_printf(arena, "%s must be %s, not '%s'", origin, expectations[setting->kind],
                        text ? text : "");
}

static char *variable_name(Arena *arena, const Setting *setting)
{
    char *name = arena_printf(arena, "KILN_%s", setting->name);
    for (char *at = name; *at; at++)
        *at = (char)(*at == '-' ? '_' : toupper((unsigned char)*at));
    return name;
}

static const char *read_environment(Arena *arena, Config *config)
{
    const char *problem = NULL;
    for (const Setting *setting = settings; setting < settings + COUNT_OF(settings) && !problem; setting++) {
        const char *name = variable_name(arena, setting), *text = getenv(name);
        text = text && *text ? text : setting->initial;
        if (text)
            problem = apply(arena, config, setting, name, text);
    }
    return problem;
}

static const char *read_flag(Arena *arena, Config *config, char ***arguments)
{
    const char *argument = *(*arguments)++;
    size_t length = strcspn(argument, "=");
    const char *flag = arena_string(arena, argument, length);
    for (const Setting *setting = settings; setting < settings + COUNT_OF(settings); setting++) {
        if (strncmp(flag, "--", 2) != 0 || strcmp(flag + 2, setting->name) != 0)
            continue;
        const char *text = argument[length]                ? argument + length + 1
                           : setting->kind == VALUE_SWITCH ? "1"
                                                           : NULL;
        if (!text && **arguments)
            text = *(*arguments)++;
        return apply(arena, config, setting, flag, text);
    }
    return arena_printf(arena, "unknown flag '%s'; try kilnd --help", argument);
}

static const char *resolve_address(Arena *arena, Config *config)
{
    const char *text = config->listen, *colon = strrchr(text, ':');
    char *end = NULL;
    if (!colon || !isdigit((unsigned char)colon[1]) || strtoul(colon + 1, &end, 10) > UINT16_MAX || *end)
        return arena_printf(arena, "--listen must be HOST:PORT, not '%s'", text);
    size_t brackets = *text == '[' && colon[-1] == ']';
    const char *host = arena_string(arena, text + brackets, (size_t)(colon - text) - 2 * brackets);
    struct addrinfo hints = {.ai_flags = AI_PASSIVE, .ai_socktype = SOCK_STREAM}, *found;
    int code = getaddrinfo(*host ? host : NULL, colon + 1, &hints, &found);
    if (code != 0)
        return arena_printf(arena, "--listen %s: %s", text, gai_strerror(code));
    memcpy(&config->address, found->ai_addr, found->ai_addrlen);
    config->address_size = found->ai_addrlen;
    freeaddrinfo(found);
    config->is_loopback =
        config->address.ss_family == AF_INET
            ? ntohl(((struct sockaddr_in *)&config->address)->sin_addr.s_addr) >> 24 == IN_LOOPBACKNET
            : IN6_IS_ADDR_LOOPBACK(&((struct sockaddr_in6 *)&config->address)->sin6_addr);
    if (!config->is_loopback && !config->tokens && !config->allow_anonymous)
        return arena_printf(
            arena, "--listen %s is not a loopback address, so it needs --tokens or --allow-anonymous", text);
    return NULL;
}

// A container's CPU quota counts as well as the cores that the scheduler offers.
static unsigned count_cores(Arena *arena)
{
    cpu_set_t allowed;
    unsigned long cores =
        sched_getaffinity(0, sizeof allowed, &allowed) == 0 ? (unsigned long)CPU_COUNT(&allowed) : 1;
    KilnBytes limit;
    if (file_read(arena, "/sys/fs/cgroup/cpu.max", &limit)) {
        char *end;
        unsigned long quota = strtoul(limit.data, &end, 10), period = strtoul(end, NULL, 10);
        if (quota && period && (quota + period - 1) / period < cores)
            cores = (quota + period - 1) / period;
    }
    return (unsigned)cores;
}

static const char *complete(Arena *arena, Config *config)
{
    enum { QUEUE_PER_WORKER = 64 };
    config->cores = count_cores(arena);
    config->workers = config->workers ? config->workers : config->cores;
    config->queue_size = config->queue_size ? config->queue_size : QUEUE_PER_WORKER * config->workers;
    config->cache_dir = config->cache_dir ? config->cache_dir : file_cache_directory(arena);
    if (!config->cache_dir)
        return "there is no HOME, so --cache-dir is needed";
    if (strcmp(config->log_level, "info") != 0 && strcmp(config->log_level, "warning") != 0)
        return arena_printf(arena, "--log-level must be info or warning, not '%s'", config->log_level);
    return resolve_address(arena, config);
}

static void print_help(Arena *arena)
{
    puts("Usage: kilnd [FLAGS]\nCompiles shaders over HTTP. SIGTERM finishes the work in hand and exits.\n");
    for (const Setting *setting = settings; setting < settings + COUNT_OF(settings); setting++) {
        printf("  --%s %s  [%s]\n      %s", setting->name, setting->placeholder,
               variable_name(arena, setting), setting->help);
        printf(setting->initial ? " (%s)\n" : "\n", setting->initial);
    }
}

bool config_read(Arena *arena, char **arguments, Config *config, int *status)
{
    *status = 0;
    const char *problem = read_environment(arena, config);
    while (*arguments && !problem) {
        if (strcmp(*arguments, "--help") == 0 || strcmp(*arguments, "-h") == 0) {
            print_help(arena);
            return false;
        }
        if (strcmp(*arguments, "--version") == 0) {
            printf("kilnd %s (build %s)\n", KILN_VERSION, kiln_build_id());
            return false;
        }
        problem = read_flag(arena, config, &arguments);
    }
    problem = problem ? problem : complete(arena, config);
    if (problem) {
        fprintf(stderr, "kilnd: error: %s\n", problem);
        *status = 2;
    }
    return !problem;
}
