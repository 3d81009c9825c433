// Writes indented JSON. A key is NULL inside an array.

#ifndef KILN_LAYOUT_JSON_H
#define KILN_LAYOUT_JSON_H

#include "core/base/text.h"

typedef struct JsonWriter {
    Text text;
    uint32_t depth;
    bool needs_comma;
} JsonWriter;

void json_write_open(JsonWriter *json, const char *key, char bracket);
void json_write_close(JsonWriter *json, char bracket);
void json_write_string(JsonWriter *json, const char *key, const char *value);
void json_write_integer(JsonWriter *json, const char *key, int64_t value);
void json_write_raw(JsonWriter *json, const char *key, const char *value);

#endif
