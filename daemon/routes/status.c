// The routes that describe the service: its limits, counters and health, and the pages built into it.

#include "daemon/routes/routes.h"

#include "api/clock.h"
#include "core/base/compile.h"
#include "daemon/web/assets.h"
#include "daemon/wire.h"

#include <string.h>

static json_t *describe_options(void)
{
    static const char *const kinds[] = {"flag", "number", "choice", "string", "list", "binding"};
    size_t count;
    const KilnOption *options = kiln_options(&count);
    json_t *object = json_object();
    for (const KilnOption *option = options; option < options + count; option++)
        json_object_set_new(object, option->name,
                            json_pack("{s:s, s:s*, s:s}", "kind", kinds[option->kind], "choices",
                                      option->choices, "help", option->help));
    return object;
}

static json_t *describe_limits(const Config *config)
{
    const struct {
        const char *name;
        uint64_t value;
    } rows[] = {
        {"body_bytes", LIMIT_BODY_BYTES},
        {"file_bytes", LIMIT_FILE_BYTES},
        {"files", LIMIT_FILES},
        {"batch_compiles", LIMIT_BATCH_COMPILES},
        {"json_values", LIMIT_JSON_VALUES},
        {"include_depth", LIMIT_INCLUDE_DEPTH},
        {"nesting", LIMIT_NESTING},
        {"tokens", LIMIT_TOKENS},
        {"instantiation_depth", LIMIT_INSTANTIATION},
        {"worker_memory_bytes", config->worker_memory},
        {"queue_size", config->queue_size},
    };
    json_t *limits = json_pack("{s:f}", "compile_seconds", (double)config->compile_timeout / SECOND);
    for (size_t i = 0; i < COUNT_OF(rows); i++)
        json_object_set_new(limits, rows[i].name, json_integer((json_int_t)rows[i].value));
    return limits;
}

bool route_info(Exchange *exchange)
{
    json_t *targets = json_array(), *languages = json_array();
    for (KilnTarget target = KILN_TARGET_SPIRV; target <= KILN_TARGET_NONE; target++)
        json_array_append_new(targets, json_string(kiln_target_name(target)));
    for (KilnLanguage language = KILN_LANGUAGE_SLANG; language <= KILN_LANGUAGE_SPIRV; language++)
        json_array_append_new(languages, json_string(kiln_language_name(language)));
    reply_json(exchange, 200,
               json_pack("{s:s, s:s, s:o, s:o, s:o, s:o}", "version", KILN_VERSION, "build_id",
                         kiln_build_id(), "targets", targets, "languages", languages, "limits",
                         describe_limits(exchange->service->config), "options", describe_options()));
    return true;
}

bool route_stats(Exchange *exchange)
{
    reply_json(exchange, 200, metrics_as_json(exchange->service));
    return true;
}

bool route_metrics(Exchange *exchange)
{
    Text text = {.arena = &exchange->arena};
    metrics_as_text(exchange->service, &text);
    reply_bytes(exchange, 200, "text/plain; version=0.0.4; charset=utf-8", text_bytes(&text));
    return true;
}

bool route_health(Exchange *exchange)
{
    reply_json(exchange, 200, json_pack("{s:s}", "status", "ok"));
    return true;
}

bool route_readiness(Exchange *exchange)
{
    if (exchange->service->phase == PHASE_SERVING)
        return route_health(exchange);
    reply_refusal(exchange, 503, "kilnd is stopping");
    return true;
}

bool route_asset(Exchange *exchange)
{
    const Asset *asset = web_assets;
    while (asset->path && strcmp(asset->path, exchange->path) != 0)
        asset++;
    if (!asset->path) {
        reply_refusal(exchange, 404, "there is no such asset");
        return true;
    }
    struct MHD_Response *response =
        MHD_create_response_from_buffer(asset->size, (void *)asset->bytes, MHD_RESPMEM_PERSISTENT);
    // The editor and the charts set styles on their elements.
    if (response)
        MHD_add_response_header(response, "Content-Security-Policy",
                                "default-src 'self'; style-src 'self' 'unsafe-inline'; img-src 'self' data:; "
                                "frame-ancestors 'none'; base-uri 'none'");
    reply_with(exchange, 200, asset->type, response);
    return true;
}
