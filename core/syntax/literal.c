// Decodes literals. Results depend on neither the host's locale nor its floating-point library.

#include "core/syntax/literal.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

typedef struct Suffix {
    char spelling[4];
    char width;
    bool is_unsigned;
} Suffix;

static const Suffix integer_suffixes[] = {
    {"", 0, false},    {"u", 0, true},     {"l", 'l', false},  {"ul", 'l', true},
    {"lu", 'l', true}, {"ll", 'L', false}, {"ull", 'L', true}, {"llu", 'L', true},
    {"z", 'z', false}, {"uz", 'z', true},  {"zu", 'z', true},
};

static const Suffix float_suffixes[] = {
    {"", 0, false},     {"f", 'f', false}, {"h", 'h', false},  {"hf", 'h', false},
    {"fh", 'h', false}, {"l", 'l', false}, {"lf", 'l', false}, {"fl", 'l', false},
};

static bool match_suffix(const char *text, const Suffix *suffixes, size_t count, NumberLiteral *number)
{
    for (const Suffix *suffix = suffixes; suffix < suffixes + count; suffix++) {
        if (!*text || !strcasecmp(text, suffix->spelling)) {
            number->width = suffix->width;
            number->is_unsigned = suffix->is_unsigned;
            return true;
        }
    }
    return false;
}

// 16 for a character that is no digit.
static unsigned digit_value(char character)
{
    if (character >= '0' && character <= '9')
        return (unsigned)(character - '0');
    unsigned letter = (unsigned)((character | 0x20) - 'a');
    return letter < 6 ? letter + 10 : 16;
}

static const char *skip_digits(const char *text, unsigned base)
{
    while (digit_value(*text) < base || *text == '_')
        text++;
    return text;
}

static const char *decode_integer(const char *digits, const char *end, unsigned base, NumberLiteral *number)
{
    if (!match_suffix(end, integer_suffixes, COUNT_OF(integer_suffixes), number))
        return "is not a valid number";
    for (; digits < end; digits++) {
        if (*digits == '_')
            continue;
        if (digit_value(*digits) >= base)
            return base == 8 ? "starts with 0, so it is octal, but has a larger digit"
                             : "has a digit that is not binary";
        if (__builtin_mul_overflow(number->integer, base, &number->integer) ||
            __builtin_add_overflow(number->integer, digit_value(*digits), &number->integer))
            return "does not fit in 64 bits";
    }
    return NULL;
}

// The digits from `digits` to `end`, which may hold a point, times 10 (or for base 16, 2) to the `exponent`.
static double scale_digits(Arena *arena, const char *digits, const char *end, unsigned base, long exponent,
                           bool is_single)
{
    enum { EXACT_DIGITS = 15, EXACT_POWER = 22 };
    uint64_t significand = 0;
    long count = 0;
    bool after_point = false;
    for (const char *text = digits; text < end; text++) {
        after_point |= *text == '.';
        if (digit_value(*text) == 16)
            continue;
        significand = significand * base + digit_value(*text);
        count++;
        exponent -= after_point ? (base == 16 ? 4 : 1) : 0;
    }

    // With both operands exact, one multiplication or division rounds correctly.
    if (base == 10 && count <= EXACT_DIGITS && labs(exponent) <= EXACT_POWER) {
        double power = 1;
        for (long i = labs(exponent); i > 0; i--)
            power *= 10;
        return exponent < 0 ? (double)significand / power : (double)significand * power;
    }

    // strtod rounds correctly too, and without a point it ignores the locale.
    Text plain = {.arena = arena};
    text_add(&plain, base == 16 ? "0x" : "");
    for (; digits < end; digits++)
        if (digit_value(*digits) < 16)
            text_add_char(&plain, *digits);
    text_printf(&plain, "%c%ld", base == 16 ? 'p' : 'e', exponent);
    return is_single ? (double)strtof(plain.bytes, NULL) : strtod(plain.bytes, NULL);
}

static const char *decode_float(Arena *arena, const char *digits, const char *end, unsigned base,
                                NumberLiteral *number)
{
    enum { HUGE_EXPONENT = 1 << 30 };
    const char *suffix = end;
    long exponent = 0;
    bool is_infinite = *end == '#';
    if (is_infinite) {
        suffix += strlen("#INF");
    } else if ((*end | 0x20) == (base == 16 ? 'p' : 'e')) {
        suffix += 1 + (end[1] == '+' || end[1] == '-');
        if (digit_value(*suffix) >= 10)
            return "has an exponent without digits";
        for (; digit_value(*suffix) < 10; suffix++)
            exponent = exponent > HUGE_EXPONENT / 10 ? exponent : exponent * 10 + (*suffix - '0');
        exponent = end[1] == '-' ? -exponent : exponent;
    } else if (base == 16) {
        return "is a hexadecimal float, and needs an exponent";
    }
    if (!match_suffix(suffix, float_suffixes, COUNT_OF(float_suffixes), number))
        return "is not a valid number";
    number->is_float = true;
    number->real = is_infinite ? (double)INFINITY
                               : scale_digits(arena, digits, end, base, exponent, number->width == 'f');
    return NULL;
}

const char *literal_number(Arena *arena, const Name *spelling, NumberLiteral *number)
{
    const char *text = spelling->text;
    int prefix = text[0] == '0' ? text[1] | 0x20 : 0;
    unsigned base = prefix == 'x' ? 16 : prefix == 'b' ? 2 : 10;
    const char *digits = base == 10 ? text : text + 2;
    const char *end = skip_digits(digits, base == 16 ? 16 : 10);
    *number = (NumberLiteral){.is_decimal = base == 10};

    if (base != 2 && *end == '.')
        return decode_float(arena, digits, skip_digits(end + 1, base), base, number);
    if (end == digits)
        return "has no digits";
    if (base != 2 && (*end == '#' || (*end | 0x20) == (base == 16 ? 'p' : 'e')))
        return decode_float(arena, digits, end, base, number);
    if (base == 10 && *digits == '0' && end > digits + 1) {
        base = 8;
        number->is_decimal = false;
    }
    return decode_integer(digits, end, base, number);
}

size_t literal_utf8_length(const char *text)
{
    uint8_t lead = (uint8_t)*text;
    size_t length = lead < 0xc2 || lead > 0xf4 ? 0 : 2 + (lead >= 0xe0) + (lead >= 0xf0);
    for (size_t i = 1; i < length; i++)
        if ((text[i] & 0xc0) != 0x80)
            return 0;
    return length;
}

void literal_add_utf8(Text *text, uint32_t code_point)
{
    int following = (code_point >= 0x80) + (code_point >= 0x800) + (code_point >= 0x10000);
    text_add_char(text, (char)((following ? 0xff80u >> following : 0) | code_point >> 6 * following));
    while (following--)
        text_add_char(text, (char)(0x80 | (code_point >> 6 * following & 0x3f)));
}

// Reads from `least` to `most` digits. NULL if there are too few, or their value passes 32 bits.
static const char *decode_digits(const char *text, unsigned base, size_t least, size_t most, uint32_t *value)
{
    size_t count = 0;
    for (*value = 0; count < most && digit_value(text[count]) < base; count++)
        if (__builtin_mul_overflow(*value, base, value) ||
            __builtin_add_overflow(*value, digit_value(text[count]), value))
            return NULL;
    return count < least ? NULL : text + count;
}

// `text` follows a backslash. Returns the end of the escape, or NULL.
static const char *decode_escape(const char *text, uint32_t *value)
{
    if ((*text == 'x' || *text == 'u') && text[1] == '{') {
        text = decode_digits(text + 2, 16, 1, SIZE_MAX, value);
        return text && *text == '}' ? text + 1 : NULL;
    }
    if (*text == 'x')
        return decode_digits(text + 1, 16, 1, SIZE_MAX, value);
    if ((*text | 0x20) == 'u')
        return decode_digits(text + 1, 16, *text == 'u' ? 4 : 8, *text == 'u' ? 4 : 8, value);
    if (digit_value(*text) < 8)
        return decode_digits(text, 8, 1, 3, value);
    static const char letters[] = "abfnrtv", controls[] = "\a\b\f\n\r\t\v";
    const char *letter = memchr(letters, *text, sizeof letters - 1);
    *value = (uint8_t)(letter ? controls[letter - letters] : *text);
    return text + 1;
}

const char *literal_string(const Name *spelling, Text *value)
{
    const char *text = spelling->text, *end = text + spelling->length - 1;
    if (*text == 'R') {
        size_t opening = strcspn(text, "(") + 1;
        text_append(value, text + opening, spelling->length - opening - (opening - 1));
        return NULL;
    }
    for (text++; text < end;) {
        if (*text != '\\') {
            text_add_char(value, *text++);
            continue;
        }
        bool is_unicode = (text[1] | 0x20) == 'u';
        uint32_t code;
        text = decode_escape(text + 1, &code);
        if (!text || code > (is_unicode ? 0x10ffffu : 0xffu))
            return "has an invalid escape sequence";
        if (is_unicode)
            literal_add_utf8(value, code);
        else
            text_add_char(value, (char)code);
    }
    return NULL;
}

const char *literal_character(const Name *spelling, uint32_t *value)
{
    const char *text = spelling->text + 1, *end = spelling->text + spelling->length - 1;
    *value = (uint8_t)*text++;
    if (*value == '\\') {
        text = decode_escape(text, value);
        if (!text)
            return "has an invalid escape sequence";
    } else if (*value >= 0x80) {
        if (text - 1 + literal_utf8_length(text - 1) != end)
            return "must hold exactly one character of UTF-8";
        *value &= *value >= 0xf0 ? 0x07 : *value >= 0xe0 ? 0x0f : 0x1f;
        for (; (*text & 0xc0) == 0x80; text++)
            *value = *value << 6 | (*text & 0x3f);
    }
    return text == end ? NULL : "must hold exactly one character";
}

void literal_add_quoted(Text *text, const char *value)
{
    text_add_char(text, '"');
    for (; *value; value++) {
        if (*value == '"' || *value == '\\')
            text_add_char(text, '\\');
        if ((uint8_t)*value < ' ')
            text_printf(text, "\\%03o", (unsigned)*value);
        else
            text_add_char(text, *value);
    }
    text_add_char(text, '"');
}
