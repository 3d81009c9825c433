// Growing strings. There is always room for a closing NUL.

#include "core/base/text.h"

#include <stdio.h>
#include <string.h>

static void text_reserve(Text *text, size_t more)
{
    if (text->length + more < text->capacity)
        return;
    size_t capacity = text->capacity ? text->capacity * 2 : 64;
    if (capacity <= text->length + more)
        capacity = text->length + more + 1;
    char *bytes = arena_alloc(text->arena, capacity);
    if (text->length)
        memcpy(bytes, text->bytes, text->length);
    text->bytes = bytes;
    text->capacity = capacity;
}

void text_append(Text *text, const void *bytes, size_t length)
{
    text_reserve(text, length);
    if (length)
        memcpy(text->bytes + text->length, bytes, length);
    text->length += length;
}

void text_add(Text *text, const char *string)
{
    text_append(text, string, strlen(string));
}

void text_add_char(Text *text, char character)
{
    text_reserve(text, 1);
    text->bytes[text->length++] = character;
}

void text_add_unsigned(Text *text, uint64_t number)
{
    char digits[20];
    size_t first = sizeof digits;
    do {
        digits[--first] = (char)('0' + number % 10);
        number /= 10;
    } while (number);
    text_append(text, digits + first, sizeof digits - first);
}

void text_vprintf(Text *text, const char *format, va_list arguments)
{
    va_list again;
    va_copy(again, arguments);
    text_reserve(text, 0);
    size_t room = text->capacity - text->length;
    int length = vsnprintf(text->bytes + text->length, room, format, arguments);
    if (length > 0 && (size_t)length >= room) {
        text_reserve(text, (size_t)length);
        length = vsnprintf(text->bytes + text->length, (size_t)length + 1, format, again);
    }
    va_end(again);
    if (length > 0)
        text->length += (size_t)length;
}

void text_printf(Text *text, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    text_vprintf(text, format, arguments);
    va_end(arguments);
}

const char *text_string(Text *text)
{
    text_reserve(text, 0);
    text->bytes[text->length] = '\0';
    return text->bytes;
}
