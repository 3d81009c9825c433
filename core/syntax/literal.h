// The values of number, string and character tokens.

#ifndef KILN_SYNTAX_LITERAL_H
#define KILN_SYNTAX_LITERAL_H

#include "core/base/compile.h"

typedef struct NumberLiteral {
    bool is_float;
    bool is_decimal;
    bool is_unsigned; // has a `u`
    // The rest of the suffix: 0, 'l', 'L' for `ll`, or 'z' on an integer; 0, 'h', 'f' or 'l' on a float.
    char width;
    uint64_t integer;
    double real;
} NumberLiteral;

// Each returns NULL, or what is wrong with the spelling.
const char *literal_number(Arena *arena, const Name *spelling, NumberLiteral *number);
const char *literal_string(const Name *spelling, Text *value); // appends
const char *literal_character(const Name *spelling, uint32_t *value);

size_t literal_utf8_length(const char *text); // of a well-formed character past ASCII, or 0
void literal_add_utf8(Text *text, uint32_t code_point);
void literal_add_quoted(Text *text, const char *value); // as a string token

#endif
