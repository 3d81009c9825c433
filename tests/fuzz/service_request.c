// Reads any bytes as a JSON request, as a reply, and as each namesake's command line with a response file. A
// request that is accepted must survive a round trip.

#include "api/cli/command.h"
#include "api/json.h"

#include <stdlib.h>
#include <string.h>

// Every response file holds the input's second half.
static bool read_half(void *context, const char *path, KilnBytes *contents)
{
    const char *text = context;
    *contents = (KilnBytes){text + strlen(text) / 2, strlen(text) - strlen(text) / 2};
    return *path != 0;
}

static char *canonical(const Request *request, bool *valid)
{
    KilnRequest view = request_view(request);
    return kiln_request_canonical(&view, valid);
}

static void check_round_trip(const Request *request)
{
    bool valid;
    char *before = canonical(request, &valid);
    if (valid && json_can_carry(request)) {
        json_t *object = json_from_request(request);
        JsonJob again;
        if (json_to_job(request->arena, object, "files", NULL, &again))
            abort();
        char *after = canonical(&again.request, &valid);
        if (strcmp(before, after) != 0)
            abort();
        free(after);
        json_decref(object);
    }
    free(before);
}

// Takes the object over.
static void check_request(Arena *arena, json_t *object, const KilnFiles *files)
{
    JsonJob job;
    if (object && !json_to_job(arena, object, "files", files, &job) && job.request.language)
        check_round_trip(&job.request);
    json_decref(object);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    static const char *const tools[] = {"dxc", "slangc", "llvm-spirv"};
    Arena arena = {0};
    Strings arguments = {0};
    char *text = arena_string(&arena, (const char *)data, size);
    KilnFiles files = {read_half, text};
    json_t *object = json_loadb(text, size, JSON_ALLOW_NUL, NULL);
    json_to_outcome(&arena, object, &(Outcome){0});
    check_request(&arena, object, &files);
    arguments_split(&arena, text, &arguments);
    for (size_t i = 0; i < COUNT_OF(tools); i++)
        check_request(
            &arena, json_pack("{s:s, s:o}", "tool", tools[i], "args", json_from_strings(&arguments)), &files);
    arena_free(&arena);
    return 0;
}
