// A growing string of text or bytes in an arena.

#ifndef KILN_BASE_TEXT_H
#define KILN_BASE_TEXT_H

#include "core/base/arena.h"

#include <stdarg.h>

// Start one as `Text text = {.arena = arena}`.
typedef struct Text {
    Arena *arena;
    char *bytes;
    size_t length, capacity;
} Text;

void text_append(Text *text, const void *bytes, size_t length);
void text_add(Text *text, const char *string);
void text_add_char(Text *text, char character);
void text_add_unsigned(Text *text, uint64_t number);
__attribute__((format(printf, 2, 3))) void text_printf(Text *text, const char *format, ...);
__attribute__((format(printf, 2, 0))) void text_vprintf(Text *text, const char *format, va_list arguments);

// The text so far, ended by a NUL. Never NULL.
const char *text_string(Text *text);

#endif
