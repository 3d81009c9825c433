// JSON values and replies.

#include "api/json.h"

#include <nettle/base64.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

json_t *json_from_text(const char *text)
{
    json_t *value = json_string(text);
    if (value || !text)
        return value;
    Arena arena = {0};
    Text valid = {.arena = &arena};
    for (size_t rest = strlen(text), size; rest; text += size, rest -= size) {
        unsigned char lead = (unsigned char)*text;
        size = lead < 0xC0 ? 1 : lead < 0xE0 ? 2 : lead < 0xF0 ? 3 : 4;
        json_t *character = size <= rest ? json_stringn(text, size) : NULL;
        text_append(&valid, character ? text : "\xEF\xBF\xBD", character ? size : 3);
        size = character ? size : 1;
        json_decref(character);
    }
    value = json_string(text_string(&valid));
    arena_free(&arena);
    return value;
}

json_t *json_from_strings(const Strings *strings)
{
    json_t *array = json_array();
    for (uint32_t i = 0; i < strings->count; i++)
        json_array_append_new(array, json_from_text(strings->items[i]));
    return array;
}

const char *json_copy_string(Arena *arena, const json_t *value)
{
    const char *string = json_string_value(value);
    if (!string || strlen(string) != json_string_length(value))
        return NULL;
    return arena_string(arena, string, json_string_length(value));
}

static int append_piece(const char *piece, size_t size, void *text)
{
    text_append(text, piece, size);
    return 0;
}

void json_append(Text *text, const json_t *value, size_t flags)
{
    json_dump_callback(value, append_piece, text, flags | JSON_ENCODE_ANY);
}

void json_put_bytes(json_t *object, KilnBytes bytes, bool as_text)
{
    if (as_text &&
        json_object_set_new(object, "text", json_stringn(bytes.size ? bytes.data : "", bytes.size)) == 0)
        return;
    Arena arena = {0};
    size_t length = BASE64_ENCODE_RAW_LENGTH(bytes.size);
    char *encoded = arena_alloc(&arena, length + 1);
    base64_encode_raw(encoded, bytes.size, bytes.data);
    json_object_set_new(object, "base64", json_stringn_nocheck(encoded, length));
    arena_free(&arena);
}

// jansson looks at every character for one to escape, which is most of the cost of writing a reply.
void json_append_with_output(Text *text, json_t *reply, KilnBytes output, bool as_text)
{
    json_t *described = json_incref(json_object_get(reply, "output"));
    json_object_del(reply, "output");
    json_object_set_new(reply, "output", described); // so that it is the last
    if (described && as_text)
        json_put_bytes(described, output, true);
    json_append(text, reply, JSON_COMPACT);
    if (!described || as_text)
        return;
    text->length -= strlen("}}");
    text_add(text, ",\"base64\":\"");
    size_t length = BASE64_ENCODE_RAW_LENGTH(output.size);
    char *encoded = arena_alloc(text->arena, length + 1);
    base64_encode_raw(encoded, output.size, output.data);
    text_append(text, encoded, length);
    text_add(text, "\"}}");
}

bool json_get_bytes(Arena *arena, const json_t *object, KilnBytes *bytes)
{
    const json_t *text = json_object_get(object, "text"), *encoded = json_object_get(object, "base64");
    if (json_is_string(text)) {
        size_t size = json_string_length(text);
        *bytes = (KilnBytes){arena_string(arena, json_string_value(text), size), size};
        return true;
    }
    if (!json_is_string(encoded))
        return false;
    size_t length = json_string_length(encoded), size = BASE64_DECODE_LENGTH(length);
    uint8_t *data = arena_alloc(arena, size + 1);
    struct base64_decode_ctx context;
    base64_decode_init(&context);
    bool ok = base64_decode_update(&context, &size, data, length, json_string_value(encoded)) &&
              base64_decode_final(&context);
    *bytes = (KilnBytes){data, size};
    return ok;
}

static json_t *json_from_diagnostic(const KilnDiagnostic *diagnostic)
{
    json_t *object = json_pack("{s:s, s:s, s:o, s:o*}", "severity", severity_name(diagnostic->severity),
                               "code", diagnostic->code, "message", json_from_text(diagnostic->message),
                               "file", json_from_text(diagnostic->file));
    if (diagnostic->line) {
        json_object_set_new(object, "line", json_integer(diagnostic->line));
        json_object_set_new(object, "column", json_integer(diagnostic->column));
        json_object_set_new(object, "width", json_integer(diagnostic->width));
    }
    if (diagnostic->source_line)
        json_object_set_new(object, "source_line", json_from_text(diagnostic->source_line));
    if (diagnostic->hint)
        json_object_set_new(object, "hint", json_from_text(diagnostic->hint));
    return object;
}

void json_put_outcome(json_t *reply, const Outcome *outcome, const Digest *output_digest)
{
    json_object_set_new(reply, "ok", json_boolean(outcome->status == KILN_OK));
    json_object_set_new(reply, "validated", json_boolean(outcome->validated));
    if (outcome->status == KILN_OK) {
        DigestText hex = digest_format(output_digest);
        json_t *output =
            json_pack("{s:s, s:I}", "sha256", hex.text, "size", (json_int_t)outcome->output.size);
        json_object_set_new(reply, "output", output);
    }
    json_t *diagnostics = json_array();
    for (uint32_t i = 0; i < outcome->diagnostics.count; i++)
        json_array_append_new(diagnostics, json_from_diagnostic(&outcome->diagnostics.items[i]));
    json_object_set_new(reply, "diagnostics", diagnostics);
    json_object_set_new(reply, "dependencies", json_from_strings(&outcome->dependencies));
    if (outcome->reflection) {
        json_t *text = json_from_text(outcome->reflection);
        json_object_set_new(reply, "reflection", json_loads(json_string_value(text), JSON_ALLOW_NUL, NULL));
        json_decref(text);
    }
}

static KilnDiagnostic json_to_diagnostic(Arena *arena, const json_t *object)
{
    const char *severity = json_string_value(json_object_get(object, "severity"));
    const char *code = json_string_value(json_object_get(object, "code"));
    const char *message = json_copy_string(arena, json_object_get(object, "message"));
    KilnDiagnostic diagnostic = {
        .severity = KILN_ERROR,
        .message = message ? message : "",
        .hint = json_copy_string(arena, json_object_get(object, "hint")),
        .file = json_copy_string(arena, json_object_get(object, "file")),
        .line = (uint32_t)json_integer_value(json_object_get(object, "line")),
        .column = (uint32_t)json_integer_value(json_object_get(object, "column")),
        .width = (uint32_t)json_integer_value(json_object_get(object, "width")),
        .source_line = json_copy_string(arena, json_object_get(object, "source_line")),
    };
    for (KilnSeverity each = KILN_NOTE; each < KILN_ERROR && severity; each++)
        if (strcmp(severity, severity_name(each)) == 0)
            diagnostic.severity = each;
    snprintf(diagnostic.code, sizeof diagnostic.code, "%s", code ? code : "");
    return diagnostic;
}

static bool json_to_output(Arena *arena, const json_t *output, KilnBytes *bytes)
{
    const char *stated = json_string_value(json_object_get(output, "sha256"));
    if (!stated || !json_get_bytes(arena, output, bytes))
        return false;
    Digest expected, actual = digest_of(bytes->data, bytes->size);
    return digest_parse(stated, &expected) && digest_equal(&expected, &actual);
}

bool json_to_outcome(Arena *arena, const json_t *reply, Outcome *outcome)
{
    const json_t *ok = json_object_get(reply, "ok"), *reflection = json_object_get(reply, "reflection"),
                 *item;
    *outcome = (Outcome){.status = json_is_true(ok) ? KILN_OK : KILN_FAILED,
                         .validated = json_is_true(json_object_get(reply, "validated"))};
    size_t i;
    json_array_foreach (json_object_get(reply, "diagnostics"), i, item)
        VEC_PUSH(arena, &outcome->diagnostics, json_to_diagnostic(arena, item));
    json_array_foreach (json_object_get(reply, "dependencies"), i, item) {
        const char *path = json_copy_string(arena, item);
        if (!path)
            return false;
        VEC_PUSH(arena, &outcome->dependencies, path);
    }
    if (reflection) {
        Text text = {.arena = arena};
        json_append(&text, reflection, JSON_COMPACT);
        outcome->reflection = text_string(&text);
    }
    return json_is_true(ok) ? json_to_output(arena, json_object_get(reply, "output"), &outcome->output)
                            : json_is_false(ok);
}
