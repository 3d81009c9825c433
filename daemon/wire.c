// Numbers are LEB128. Bytes carry their size, and a string is bytes that end with a NUL, or none for NULL.

#include "daemon/wire.h"

#include <stdio.h>
#include <string.h>

void wire_put_number(Text *text, uint64_t number)
{
    for (; number >= 0x80; number >>= 7)
        text_add_char(text, (char)(number | 0x80));
    text_add_char(text, (char)number);
}

static const uint8_t *take(WireReader *reader, uint64_t size)
{
    reader->failed |= size > reader->rest.size;
    if (reader->failed)
        return NULL;
    const uint8_t *bytes = reader->rest.data;
    reader->rest = (KilnBytes){bytes + size, reader->rest.size - size};
    return bytes;
}

uint64_t wire_get_number(WireReader *reader)
{
    uint64_t number = 0;
    const uint8_t *byte;
    for (int shift = 0; shift < 64 && (byte = take(reader, 1)); shift += 7) {
        number |= (uint64_t)(*byte & 0x7F) << shift;
        if (*byte < 0x80)
            return number;
    }
    reader->failed = true;
    return 0;
}

static unsigned get_enumerator(WireReader *reader, unsigned last)
{
    uint64_t number = wire_get_number(reader);
    reader->failed |= number > last;
    return reader->failed ? 0 : (unsigned)number;
}

void wire_put_bytes(Text *text, KilnBytes bytes)
{
    wire_put_number(text, bytes.size);
    if (bytes.size)
        text_append(text, bytes.data, bytes.size);
}

KilnBytes wire_get_bytes(WireReader *reader)
{
    uint64_t size = wire_get_number(reader);
    const uint8_t *bytes = take(reader, size);
    return bytes ? (KilnBytes){bytes, size} : (KilnBytes){"", 0};
}

void wire_put_string(Text *text, const char *string)
{
    wire_put_bytes(text, (KilnBytes){string, string ? strlen(string) + 1 : 0});
}

const char *wire_get_string(WireReader *reader)
{
    KilnBytes bytes = wire_get_bytes(reader);
    reader->failed |= bytes.size && ((const char *)bytes.data)[bytes.size - 1];
    return bytes.size && !reader->failed ? bytes.data : NULL;
}

static const char *need_string(WireReader *reader)
{
    const char *string = wire_get_string(reader);
    reader->failed |= !string;
    return string ? string : "";
}

void wire_put_strings(Text *text, const char *const *strings, size_t count)
{
    wire_put_number(text, count);
    for (size_t i = 0; i < count; i++)
        wire_put_string(text, strings[i]);
}

Strings wire_get_strings(WireReader *reader)
{
    Strings strings = {0};
    for (uint64_t left = wire_get_number(reader); left && !reader->failed; left--)
        VEC_PUSH(reader->arena, &strings, need_string(reader));
    return strings;
}

void wire_put_digest(Text *text, const Digest *digest)
{
    text_append(text, digest, sizeof *digest);
}

Digest wire_get_digest(WireReader *reader)
{
    Digest digest = {0};
    const uint8_t *bytes = take(reader, sizeof digest);
    if (bytes)
        memcpy(&digest, bytes, sizeof digest);
    return digest;
}

void wire_put_settings(Text *text, const Settings *settings)
{
    wire_put_number(text, settings->count);
    for (uint32_t i = 0; i < settings->count; i++) {
        wire_put_string(text, settings->items[i].name);
        wire_put_string(text, settings->items[i].value);
    }
}

static Settings get_settings(WireReader *reader)
{
    Settings settings = {0};
    for (uint64_t left = wire_get_number(reader); left && !reader->failed; left--) {
        const char *name = need_string(reader);
        VEC_PUSH(reader->arena, &settings, (KilnSetting){name, wire_get_string(reader)});
    }
    return settings;
}

void wire_put_diagnostics(Text *text, const KilnDiagnostic *diagnostics, size_t count)
{
    wire_put_number(text, count);
    for (size_t i = 0; i < count; i++) {
        const KilnDiagnostic *each = &diagnostics[i];
        const char *strings[] = {each->code, each->message, each->hint, each->file, each->source_line};
        const uint32_t numbers[] = {each->severity, each->line, each->column, each->width, each->token};
        for (size_t j = 0; j < COUNT_OF(strings); j++)
            wire_put_string(text, strings[j]);
        for (size_t j = 0; j < COUNT_OF(numbers); j++)
            wire_put_number(text, numbers[j]);
    }
}

Diagnostics wire_get_diagnostics(WireReader *reader)
{
    Diagnostics diagnostics = {0};
    for (uint64_t left = wire_get_number(reader); left && !reader->failed; left--) {
        KilnDiagnostic each = {0};
        snprintf(each.code, sizeof each.code, "%s", need_string(reader));
        each.message = need_string(reader);
        each.hint = wire_get_string(reader);
        each.file = wire_get_string(reader);
        each.source_line = wire_get_string(reader);
        each.severity = get_enumerator(reader, KILN_ERROR);
        each.line = (uint32_t)wire_get_number(reader);
        each.column = (uint32_t)wire_get_number(reader);
        each.width = (uint32_t)wire_get_number(reader);
        each.token = (uint32_t)wire_get_number(reader);
        VEC_PUSH(reader->arena, &diagnostics, each);
    }
    return diagnostics;
}

void wire_put_request(Text *text, const Request *request)
{
    wire_put_strings(text, request->inputs.items, request->inputs.count);
    wire_put_strings(text, request->include_dirs.items, request->include_dirs.count);
    wire_put_number(text, request->language);
    wire_put_number(text, request->target);
    wire_put_settings(text, &request->defines);
    wire_put_settings(text, &request->options);
    wire_put_number(text, request->entry_points.count);
    for (uint32_t i = 0; i < request->entry_points.count; i++) {
        const KilnEntryPoint *entry = &request->entry_points.items[i];
        wire_put_string(text, entry->name);
        wire_put_number(text, entry->stage);
        wire_put_strings(text, entry->specializations, entry->specialization_count);
    }
}

Request wire_get_request(WireReader *reader)
{
    Request request = {.arena = reader->arena};
    request.inputs = wire_get_strings(reader);
    request.include_dirs = wire_get_strings(reader);
    request.language = get_enumerator(reader, KILN_LANGUAGE_SPIRV);
    request.target = get_enumerator(reader, KILN_TARGET_NONE);
    request.defines = get_settings(reader);
    request.options = get_settings(reader);
    for (uint64_t left = wire_get_number(reader); left && !reader->failed; left--) {
        const char *name = need_string(reader);
        KilnStage stage = get_enumerator(reader, KILN_STAGE_CALLABLE);
        Strings types = wire_get_strings(reader);
        VEC_PUSH(reader->arena, &request.entry_points,
                 (KilnEntryPoint){name, stage, types.items, types.count});
    }
    return request;
}

void wire_put_outcome(Text *text, const Outcome *outcome)
{
    wire_put_number(text, outcome->status);
    wire_put_number(text, outcome->validated);
    wire_put_bytes(text, outcome->output);
    wire_put_string(text, outcome->reflection);
    wire_put_diagnostics(text, outcome->diagnostics.items, outcome->diagnostics.count);
}

Outcome wire_get_outcome(WireReader *reader)
{
    Outcome outcome = {.status = get_enumerator(reader, KILN_INTERNAL_ERROR)};
    outcome.validated = wire_get_number(reader);
    outcome.output = wire_get_bytes(reader);
    outcome.reflection = wire_get_string(reader);
    outcome.diagnostics = wire_get_diagnostics(reader);
    return outcome;
}
