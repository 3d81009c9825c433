// The little JSON that reflection needs. The compiler's library links no JSON package, to start faster.

#include "core/layout/json.h"

static void new_line(JsonWriter *json)
{
    text_add_char(&json->text, '\n');
    for (uint32_t i = 0; i < json->depth; i++)
        text_add(&json->text, "    ");
}

void json_write_raw(JsonWriter *json, const char *key, const char *value)
{
    if (json->needs_comma)
        text_add_char(&json->text, ',');
    if (json->depth)
        new_line(json);
    if (key)
        text_printf(&json->text, "\"%s\": ", key);
    text_add(&json->text, value);
    json->needs_comma = true;
}

void json_write_open(JsonWriter *json, const char *key, char bracket)
{
    json_write_raw(json, key, (const char[]){bracket, '\0'});
    json->depth++;
    json->needs_comma = false;
}

void json_write_close(JsonWriter *json, char bracket)
{
    json->depth--;
    if (json->needs_comma)
        new_line(json);
    text_add_char(&json->text, bracket);
    json->needs_comma = true;
}

void json_write_string(JsonWriter *json, const char *key, const char *value)
{
    json_write_raw(json, key, "\"");
    for (; *value; value++) {
        if (*value == '"' || *value == '\\' || (unsigned char)*value < ' ')
            text_printf(&json->text, "\\u%04x", (unsigned)*value);
        else
            text_add_char(&json->text, *value);
    }
    text_add_char(&json->text, '"');
}

void json_write_integer(JsonWriter *json, const char *key, int64_t value)
{
    json_write_raw(json, key, "");
    text_printf(&json->text, "%lld", (long long)value);
}
