// Building a compile request.

#include "api/request.h"

#include "core/base/map.h"

#include <string.h>

void request_set(Request *request, const char *option, const char *value)
{
    VEC_PUSH(request->arena, &request->options, (KilnSetting){option, value});
}

void request_set_each(Request *request, const char *option, const char *list, const char *separators)
{
    for (list += strspn(list, separators); *list; list += strspn(list, separators)) {
        size_t length = strcspn(list, separators);
        request_set(request, option, arena_string(request->arena, list, length));
        list += length;
    }
}

const char *request_get(const Request *request, const char *option)
{
    for (uint32_t i = request->options.count; i-- > 0;)
        if (strcmp(request->options.items[i].name, option) == 0)
            return request->options.items[i].value;
    return NULL;
}

bool request_flag(const Request *request, const char *option)
{
    const char *value = request_get(request, option);
    return value && strcmp(value, "true") == 0;
}

void request_define(Request *request, const char *text, const char *implied)
{
    size_t length = strcspn(text, "=");
    if (length)
        VEC_PUSH(request->arena, &request->defines,
                 (KilnSetting){arena_string(request->arena, text, length),
                               text[length] ? text + length + 1 : implied});
}

void request_settle_defines(Request *request)
{
    Settings *defines = &request->defines;
    BytesMap seen = {0};
    uint32_t first = defines->count;
    for (uint32_t i = defines->count; i-- > 0;)
        if (!bytes_map_insert(request->arena, &seen, defines->items[i].name, strlen(defines->items[i].name))
                 ->number++)
            defines->items[--first] = defines->items[i];
    if (first)
        *defines = (Settings){defines->items + first, defines->count - first, defines->capacity - first};
}

// A vector with no spare capacity moves to new storage when it grows.
#define UNSHARE(arena, vec)                                                                                  \
    ((vec).capacity = (vec).count,                                                                           \
     (vec).items = (vec).count ? arena_copy(arena, (vec).items, (vec).count * sizeof *(vec).items) : NULL)

Request request_copy(Arena *arena, const Request *request)
{
    Request copy = *request;
    copy.arena = arena;
    UNSHARE(arena, copy.inputs);
    UNSHARE(arena, copy.include_dirs);
    UNSHARE(arena, copy.entry_points);
    UNSHARE(arena, copy.defines);
    UNSHARE(arena, copy.options);
    return copy;
}

KilnRequest request_view(const Request *request)
{
    return (KilnRequest){
        .inputs = request->inputs.items,
        .input_count = request->inputs.count,
        .language = request->language,
        .target = request->target,
        .entry_points = request->entry_points.items,
        .entry_point_count = request->entry_points.count,
        .defines = request->defines.items,
        .define_count = request->defines.count,
        .include_dirs = request->include_dirs.items,
        .include_dir_count = request->include_dirs.count,
        .options = request->options.items,
        .option_count = request->options.count,
    };
}

bool target_is_text(KilnTarget target)
{
    return target != KILN_TARGET_SPIRV && target != KILN_TARGET_LLVM_BITCODE;
}
