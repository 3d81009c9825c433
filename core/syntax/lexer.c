// The lexer. Every file ends with a NUL, so inner loops test for the end only when they meet one.

#include "core/syntax/lexer.h"

#include "core/syntax/codes.h"
#include "core/syntax/literal.h"

#include <string.h>
#ifdef __SSE2__
#include <emmintrin.h>
#endif

static bool is_digit(char character)
{
    return (unsigned)(character - '0') < 10;
}

static bool is_word_character(char character)
{
    // One row for every 32 characters.
    static const char table[256] = "\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0"
                                   "\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0"
                                   "0123456789\0\0\0\0\0\0"
                                   "\0ABCDEFGHIJKLMNOPQRSTUVWXYZ\0\0\0\0_"
                                   "\0abcdefghijklmnopqrstuvwxyz";
    return table[(uint8_t)character];
}

static bool is_line_break(char character)
{
    return character == '\n' || character == '\r';
}

static const char *file_end(const Lexer *lexer)
{
    return lexer->file->text + lexer->file->size;
}

// The length of the backslash and line break at `text`, or 0. Editors leave blanks between the two.
static size_t splice_length(const char *text)
{
    if (*text != '\\')
        return 0;
    size_t length = 1;
    while (text[length] == ' ' || text[length] == '\t')
        length++;
    if (!is_line_break(text[length]))
        return 0;
    return length + 1 + (text[length] == '\r' && text[length + 1] == '\n');
}

static const char *skip_splices(const char *text)
{
    for (size_t length; (length = splice_length(text));)
        text += length;
    return text;
}

// White space and comments

static const char *skip_line_comment(const Lexer *lexer, const char *text)
{
    for (;; text++) {
        text += strcspn(text, "\n\r\\");
        size_t splice = splice_length(text);
        if (splice)
            text += splice - 1;
        else if (is_line_break(*text) || text == file_end(lexer))
            return text;
    }
}

static const char *skip_block_comment(const Lexer *lexer, const char *opening)
{
    const char *end = file_end(lexer);
    for (const char *text = opening + 2; text < end; text++) {
        text = memchr(text, '/', (size_t)(end - text));
        if (!text)
            break;
        if (text[-1] == '*' && text > opening + 2)
            return text + 1;
    }
    report_at(lexer->compile, SEVERITY_ERROR,
              lexer->file->start + (SourcePosition)(opening - lexer->file->text), CODE_UNTERMINATED,
              "this comment has no closing '*/'");
    return end;
}

// Passes a comment, or one of the rarer things that only separate tokens.
static const char *skip_separator(const Lexer *lexer, const char *text)
{
    switch ((uint8_t)*text) {
    case '/':
        if (text[1] == '/')
            return skip_line_comment(lexer, text + 2);
        return text[1] == '*' ? skip_block_comment(lexer, text) : text;
    case '\\': return text + splice_length(text);
    case '\f':
    case '\v':
    case 0x1a: return text + 1; // DOS's end-of-file mark
    case 0xef:
        return strncmp(text, "\xef\xbb\xbf", 3) ? text : text + 3; // concatenated files keep their marks
    default: return text;
    }
}

static inline const char *skip_space(Lexer *lexer)
{
    const char *text = lexer->next;
    for (;;) {
        char character = *text;
        if (character == ' ' || character == '\t') {
            do
                text++;
            while (*text == ' ' || *text == '\t');
        } else if (is_line_break(character)) {
            if (lexer->in_directive)
                return text;
            lexer->flags |= TOKEN_STARTS_LINE;
            text++;
        } else if (character == '/' || character == '\\' || (signed char)character < ' ') {
            const char *after = skip_separator(lexer, text);
            if (after == text)
                return text;
            text = after;
            if (character == '\\')
                continue;
        } else {
            return text;
        }
        lexer->flags |= TOKEN_FOLLOWS_SPACE;
    }
}

char lexer_peek(Lexer *lexer)
{
    lexer->next = skip_space(lexer);
    return *lexer->next;
}

// Words, numbers and strings. Each scanner returns the end of what starts at `text`.

// Any character past ASCII may be part of a name, except the spaces, quotes and dashes that come with pasted
// text.
static size_t letter_length(const char *text)
{
    bool is_punctuation = *text == '\xc2' || !strncmp(text, "\xe2\x80", 2) ||
                          !strncmp(text, "\xe2\x88\x92", 3) || !strncmp(text, "\xe3\x80\x80", 3) ||
                          !strncmp(text, "\xef\xbb\xbf", 3);
    return is_punctuation ? 0 : literal_utf8_length(text);
}

static inline const char *scan_word(const char *text)
{
    for (;;) {
        while (is_word_character(*text))
            text++;
        size_t length = *text & 0x80 ? letter_length(text) : 0;
        if (!length)
            return text;
        text += length;
    }
}

// Narrower than C's preprocessing number, so that `1.xxx` and `0.5.xx` are swizzles and `0xe+1` is a sum.
static const char *scan_number(const char *text)
{
    bool is_hexadecimal = text[0] == '0' && (text[1] | 0x20) == 'x';
    char exponent = is_hexadecimal ? 'p' : 'e';
    bool may_have_point = true;
    for (;; text++) {
        if (*text == '.') {
            bool starts_member = is_word_character(text[1]) && !is_digit(text[1]) &&
                                 !strchr(is_hexadecimal ? "abcdefp" : "efhl", text[1] | 0x20);
            if (!may_have_point || starts_member)
                return text;
            may_have_point = false;
        } else if ((*text | 0x20) == exponent && (text[1] == '+' || text[1] == '-')) {
            may_have_point = false;
            text++;
        } else if (!is_word_character(*text)) {
            if (*text != '#' || strncmp(text, "#INF", 4) != 0)
                return text;
        } else if (!is_digit(*text) && !is_hexadecimal) {
            may_have_point = false;
        }
    }
}

// NULL if the line ends first.
static const char *scan_quoted(const Lexer *lexer, const char *text)
{
    char quote = *text++;
    for (bool escaped = false;; text++) {
        text = skip_splices(text);
        if (is_line_break(*text) || text == file_end(lexer))
            return NULL;
        if (*text == quote && !escaped)
            return text + 1;
        escaped = *text == '\\' && !escaped;
    }
}

// R"delimiter( ... )delimiter", from its quote. NULL if it is malformed or never ends.
static const char *scan_raw_string(const char *quote)
{
    const char *delimiter = quote + 1;
    size_t length = strcspn(delimiter, "()\" \t\r\n");
    if (delimiter[length] != '(')
        return NULL;
    for (const char *text = delimiter + length; (text = strchr(text + 1, ')'));)
        if (!strncmp(text + 1, delimiter, length) && text[length + 1] == '"')
            return text + length + 2;
    return NULL;
}

// Punctuators

// The longer tokens that a character starts. Zero, which is TOKEN_END, means none.
typedef struct PunctuatorFamily {
    uint8_t alone, doubled, with_equals, doubled_with_equals;
} PunctuatorFamily;

static const PunctuatorFamily punctuator_families[256] = {
    ['('] = {.alone = TOKEN_LEFT_PAREN},
    [')'] = {.alone = TOKEN_RIGHT_PAREN},
    ['['] = {.alone = TOKEN_LEFT_BRACKET},
    [']'] = {.alone = TOKEN_RIGHT_BRACKET},
    ['{'] = {.alone = TOKEN_LEFT_BRACE},
    ['}'] = {.alone = TOKEN_RIGHT_BRACE},
    [','] = {.alone = TOKEN_COMMA},
    [';'] = {.alone = TOKEN_SEMICOLON},
    ['.'] = {.alone = TOKEN_DOT},
    ['?'] = {.alone = TOKEN_QUESTION},
    ['@'] = {.alone = TOKEN_AT},
    ['~'] = {.alone = TOKEN_TILDE},
    [':'] = {TOKEN_COLON, TOKEN_SCOPE, 0, 0},
    ['#'] = {TOKEN_HASH, TOKEN_HASH_HASH, 0, 0},
    ['$'] = {TOKEN_DOLLAR, TOKEN_DOLLAR_DOLLAR, 0, 0},
    ['='] = {TOKEN_ASSIGN, TOKEN_EQUAL, 0, 0},
    ['!'] = {TOKEN_BANG, 0, TOKEN_NOT_EQUAL, 0},
    ['*'] = {TOKEN_STAR, 0, TOKEN_STAR_ASSIGN, 0},
    ['/'] = {TOKEN_SLASH, 0, TOKEN_SLASH_ASSIGN, 0},
    ['%'] = {TOKEN_PERCENT, 0, TOKEN_PERCENT_ASSIGN, 0},
    ['^'] = {TOKEN_CARET, 0, TOKEN_CARET_ASSIGN, 0},
    ['+'] = {TOKEN_PLUS, TOKEN_INCREMENT, TOKEN_PLUS_ASSIGN, 0},
    ['-'] = {TOKEN_MINUS, TOKEN_DECREMENT, TOKEN_MINUS_ASSIGN, 0},
    ['&'] = {TOKEN_AMPERSAND, TOKEN_AND, TOKEN_AMPERSAND_ASSIGN, 0},
    ['|'] = {TOKEN_PIPE, TOKEN_OR, TOKEN_PIPE_ASSIGN, 0},
    ['<'] = {TOKEN_LESS, TOKEN_SHIFT_LEFT, TOKEN_LESS_EQUAL, TOKEN_SHIFT_LEFT_ASSIGN},
    ['>'] = {TOKEN_GREATER, TOKEN_SHIFT_RIGHT, TOKEN_GREATER_EQUAL, TOKEN_SHIFT_RIGHT_ASSIGN},
};

typedef struct Scanned {
    TokenKind kind;
    const char *end;
} Scanned;

static inline Scanned scan_punctuator(const char *text)
{
    PunctuatorFamily family = punctuator_families[(uint8_t)*text];
    if (text[1] == *text) {
        if (family.doubled_with_equals && text[2] == '=')
            return (Scanned){family.doubled_with_equals, text + 3};
        if (family.doubled)
            return (Scanned){family.doubled, text + 2};
        if (*text == '.' && text[2] == '.')
            return (Scanned){TOKEN_ELLIPSIS, text + 3};
    } else if (text[1] == '=' && family.with_equals) {
        return (Scanned){family.with_equals, text + 2};
    } else if (text[1] == '>' && (*text == '-' || *text == '=')) {
        return (Scanned){*text == '-' ? TOKEN_ARROW : TOKEN_FAT_ARROW, text + 2};
    }
    return (Scanned){family.alone, text + 1};
}

// Tokens

static Scanned scan_rare_token(const Lexer *lexer, const char *text)
{
    if (is_line_break(*text) || text == file_end(lexer))
        return (Scanned){TOKEN_END, text};
    if (*text == '"' || *text == '\'') {
        const char *end = scan_quoted(lexer, text);
        if (end)
            return (Scanned){*text == '"' ? TOKEN_STRING : TOKEN_CHARACTER, end};
        // Taking the whole line keeps a line of stray quotes from being scanned once for each.
        return (Scanned){TOKEN_INVALID, text + strcspn(text, "\r\n")};
    }
    if (letter_length(text))
        return (Scanned){TOKEN_IDENTIFIER, scan_word(text)};
    return (Scanned){TOKEN_INVALID, text + (literal_utf8_length(text) ? literal_utf8_length(text) : 1)};
}

static inline Scanned scan_token(const Lexer *lexer, const char *text)
{
    if (is_digit(*text) || (*text == '.' && is_digit(text[1])))
        return (Scanned){TOKEN_NUMBER, scan_number(text)};
    if (punctuator_families[(uint8_t)*text].alone)
        return scan_punctuator(text);
    if (!is_word_character(*text))
        return scan_rare_token(lexer, text);
    if (*text == 'R' && text[1] == '"') {
        const char *end = scan_raw_string(text + 1);
        return end ? (Scanned){TOKEN_STRING, end} : (Scanned){TOKEN_INVALID, text + strlen(text)};
    }
    return (Scanned){TOKEN_IDENTIFIER, scan_word(text + 1)};
}

// A line continuation may split a token. Joins the pieces, scans them again, and returns the end in the file.
static const char *lex_spliced(Lexer *lexer, const char *start, Token *token)
{
    bool is_word = token->kind == TOKEN_IDENTIFIER || token->kind == TOKEN_NUMBER;
    Text joined = {.arena = lexer->compile->arena};
    for (const char *text = start; *text; text = skip_splices(text + 1)) {
        if (is_word ? !is_word_character(*text) && !(*text & 0x80) &&
                          !(token->kind == TOKEN_NUMBER && strchr(".+-", *text))
                    : joined.length == 3)
            break;
        text_add_char(&joined, *text);
    }
    const char *text = text_string(&joined);
    Scanned scanned = scan_token(lexer, text);
    size_t length = (size_t)(scanned.end - text);
    token->kind = (uint8_t)scanned.kind;
    token->text = scanned.kind <= TOKEN_INVALID ? name_intern(lexer->compile->names, text, length) : NULL;
    while (length--)
        start = skip_splices(start) + 1;
    return start;
}

// Drops line continuations, and carriage returns so that a file's line endings never change a value.
static const Name *intern_quoted(Compile *compile, const char *start, const char *end)
{
    if (!memchr(start, '\n', (size_t)(end - start)) && !memchr(start, '\r', (size_t)(end - start)))
        return name_intern(compile->names, start, (size_t)(end - start));
    Text clean = {.arena = compile->arena};
    for (const char *text = start; text < end; text = *start == 'R' ? text + 1 : skip_splices(text + 1))
        if (*text != '\r')
            text_add_char(&clean, *text);
    return name_intern(compile->names, clean.bytes, clean.length);
}

void lexer_next(Lexer *lexer, Token *token)
{
    const char *start = lexer->next = skip_space(lexer);
    Scanned scanned = scan_token(lexer, start);
    *token = (Token){.kind = (uint8_t)scanned.kind, .flags = lexer->flags, .position = lexer_position(lexer)};

    if (scanned.kind == TOKEN_STRING || scanned.kind == TOKEN_CHARACTER)
        token->text = intern_quoted(lexer->compile, start, scanned.end);
    else if (*scanned.end == '\\' && scanned.kind != TOKEN_INVALID && splice_length(scanned.end))
        scanned.end = lex_spliced(lexer, start, token);
    else if (scanned.kind != TOKEN_END && scanned.kind <= TOKEN_INVALID)
        token->text = name_intern(lexer->compile->names, start, (size_t)(scanned.end - start));

    token->width = scanned.end - start > UINT16_MAX ? UINT16_MAX : (uint16_t)(scanned.end - start);
    lexer->next = scanned.end;
    lexer->flags = 0;
}

// The fast path. Most words and indentations fit in one vector, and then end without a mispredicted branch.

#ifdef __SSE2__
static inline __m128i bytes_between(__m128i bytes, char low, char high)
{
    return _mm_and_si128(_mm_cmpgt_epi8(bytes, _mm_set1_epi8((char)(low - 1))),
                         _mm_cmplt_epi8(bytes, _mm_set1_epi8((char)(high + 1))));
}

static inline const char *run_over(const char *text, bool is_word)
{
    for (;; text += sizeof(__m128i)) {
        __m128i bytes = _mm_loadu_si128((const __m128i *)text), matches = bytes_between(bytes, ' ', ' ');
        if (is_word)
            matches =
                _mm_or_si128(_mm_or_si128(bytes_between(bytes, '0', '9'), bytes_between(bytes, '_', '_')),
                             bytes_between(_mm_or_si128(bytes, _mm_set1_epi8(0x20)), 'a', 'z'));
        unsigned others = (uint16_t)~_mm_movemask_epi8(matches);
        if (others)
            return text + __builtin_ctz(others);
    }
}
#else
static inline const char *run_over(const char *text, bool is_word)
{
    while (is_word ? is_word_character(*text) : *text == ' ')
        text++;
    return text;
}
#endif

// TOKEN_END for what the fast path leaves to lexer_next.
static inline Scanned scan_plain_token(const char *text)
{
    Scanned scanned = {TOKEN_END, text};
    if (is_digit(*text) || (*text == '.' && is_digit(text[1])))
        scanned = (Scanned){TOKEN_NUMBER, scan_number(text)};
    else if (is_word_character(*text))
        scanned = (Scanned){TOKEN_IDENTIFIER, run_over(text, true)};
    else if (punctuator_families[(uint8_t)*text].alone && *text != '#')
        scanned = scan_punctuator(text);
    bool may_go_on = *scanned.end == '\\' || *scanned.end == '"' || *scanned.end & 0x80;
    return may_go_on || scanned.end - text > UINT16_MAX ? (Scanned){TOKEN_END, text} : scanned;
}

Token *lexer_run(Lexer *lexer, Token *tokens, const Token *end, const MacroFilter *filter, uint8_t flags)
{
    NameTable *names = lexer->compile->names;
    const char *text = lexer->next, *base = lexer->file->text;
    SourcePosition start = lexer->file->start;
    uint8_t spacing = lexer->flags;
    while (tokens < end) {
        spacing |= *text == ' ' ? TOKEN_FOLLOWS_SPACE : 0;
        text += *text == ' ';
        if ((uint8_t)*text <= ' ' || (*text == '/' && (text[1] == '/' || text[1] == '*'))) {
            bool is_blank = *text == ' ' || *text == '\t' || is_line_break(*text);
            const char *after = is_blank ? run_over(text + 1, false) : skip_separator(lexer, text);
            if (after == text)
                break;
            spacing |= TOKEN_FOLLOWS_SPACE | (is_line_break(*text) ? TOKEN_STARTS_LINE : 0);
            text = after;
            continue;
        }
        Scanned scanned = scan_plain_token(text);
        if (scanned.kind == TOKEN_END)
            break;
        size_t length = (size_t)(scanned.end - text);
        const Name *name = scanned.kind <= TOKEN_NUMBER ? name_intern(names, text, length) : NULL;
        if (name && macro_filter_has(filter, name))
            break;
        *tokens++ = (Token){(uint8_t)scanned.kind, spacing | flags, (uint16_t)length,
                            start + (SourcePosition)(text - base), name};
        text = scanned.end;
        spacing = 0;
    }
    lexer->next = text;
    lexer->flags = spacing;
    return tokens;
}

Lexer lexer_start(Compile *compile, const SourceFile *file)
{
    return (Lexer){.compile = compile, .file = file, .next = file->text, .flags = TOKEN_STARTS_LINE};
}

// Skipping

void lexer_skip_line(Lexer *lexer)
{
    const char *text = lexer->next;
    for (;;) {
        text += strcspn(text, "\n\r/\\\"'");
        if (is_line_break(*text) || text == file_end(lexer))
            break;
        const char *after =
            *text == '"' || *text == '\'' ? scan_rare_token(lexer, text).end : skip_separator(lexer, text);
        text = after == text ? text + 1 : after;
    }
    lexer->next = text;
}

bool lexer_skip_to_directive(Lexer *lexer)
{
    lexer->in_directive = false;
    do {
        lexer_skip_line(lexer);
        lexer_peek(lexer);
        if (lexer_at_end(lexer))
            return false;
    } while (*lexer->next != '#');
    lexer->next++;
    lexer->flags = 0;
    lexer->in_directive = true;
    return true;
}

const char *lexer_header_name(Lexer *lexer, bool *is_angled)
{
    char opening = lexer_peek(lexer);
    if (opening != '<' && opening != '"')
        return NULL;
    *is_angled = opening == '<';
    const char *name = lexer->next + 1;
    size_t length = strcspn(name, *is_angled ? ">\r\n" : "\"\r\n");
    if (name[length] != (*is_angled ? '>' : '"'))
        return NULL;
    lexer->next = name + length + 1;
    return arena_string(lexer->compile->arena, name, length);
}

void lexer_report_invalid(Compile *compile, const Token *token)
{
    const char *text = token->text->text;
    uint8_t first = (uint8_t)*text;
    if (first == '"' || first == '\'' || first == 'R')
        report_at(compile, SEVERITY_ERROR, token->position, CODE_UNTERMINATED, "this %s has no closing quote",
                  first == '\'' ? "character literal" : "string");
    else if (!first)
        report_at(compile, SEVERITY_ERROR, token->position, CODE_BAD_ENCODING,
                  "the file holds a NUL byte: it is binary, or UTF-16 without a byte-order mark");
    else if (token->text->length > 1)
        report_at(compile, SEVERITY_ERROR, token->position, CODE_INVALID_CHARACTER,
                  "the non-ASCII character '%s' is not allowed here", text);
    else if (first < ' ' || first > '~')
        report_at(compile, SEVERITY_ERROR, token->position, CODE_INVALID_CHARACTER, "stray byte 0x%02X%s",
                  first, first & 0x80 ? ", which is not UTF-8" : "");
    else
        report_at(compile, SEVERITY_ERROR, token->position, CODE_INVALID_CHARACTER, "stray '%s'", text);
    if (!first)
        compile_stop(compile);
}

Loc lex_text(Compile *compile, const char *path, const char *text, uint32_t size)
{
    Lexer lexer = lexer_start(compile, source_add(compile, path, text, size));
    if (!compile->tokens.count)
        VEC_PUSH(compile->arena, &compile->tokens, (Token){0});
    Loc first = compile->tokens.count;
    Token token;
    do {
        lexer_next(&lexer, &token);
        if (token.kind == TOKEN_INVALID)
            lexer_report_invalid(compile, &token);
        else
            VEC_PUSH(compile->arena, &compile->tokens, token);
    } while (token.kind != TOKEN_END);
    return first;
}
