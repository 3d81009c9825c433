// The tokens of LLVM's assembly language, one at a time.

#include "core/kernel/text/parser.h"

static bool is_digit(char c)
{
    return c >= '0' && c <= '9';
}

static bool is_name_character(char c)
{
    return (unsigned)((c | 32) - 'a') < 26 || is_digit(c) || c == '.' || c == '_' || c == '-' || c == '$';
}

static int hex_digit(char c)
{
    if (is_digit(c))
        return c - '0';
    return (unsigned)((c | 32) - 'a') < 6 ? (c | 32) - 'a' + 10 : -1;
}

static const char *skip_space(LlParser *p, const char *at)
{
    p->token.starts_line = at == p->start;
    for (;;) {
        if (*at == ' ' || *at == '\t' || *at == '\r') {
            at++;
        } else if (*at == '\n') {
            p->token.starts_line = true;
            at++;
        } else if (*at == ';') {
            const char *end = memchr(at, '\n', (size_t)(p->end - at));
            at = end ? end : p->end;
        } else if (at[0] == '/' && at[1] == '*') {
            const char *end = strstr(at + 2, "*/");
            at = end ? end + 2 : p->end;
        } else {
            return at;
        }
    }
}

// string = '"' { character | '\' hex hex | '\\' } '"'
static const char *read_string(LlParser *p, const char *at)
{
    const char *end = memchr(at + 1, '"', (size_t)(p->end - at - 1));
    if (!end)
        ll_fail(p->module, CODE_KERNEL_SYNTAX, "a string has no closing quote");
    char *text = arena_alloc(p->arena, (size_t)(end - at));
    p->token.text = text;
    for (at++; at < end; at++) {
        if (at[0] == '\\' && hex_digit(at[1]) >= 0 && hex_digit(at[2]) >= 0) {
            *text++ = (char)(hex_digit(at[1]) * 16 + hex_digit(at[2]));
            at += 2;
        } else {
            *text++ = *at;
            at += at[0] == '\\' && at[1] == '\\';
        }
    }
    p->token.length = (uint32_t)(text - p->token.text);
    return end + 1;
}

static const char *read_name(LlParser *p, const char *at)
{
    const char *start = at;
    while (is_digit(*at))
        at++;
    p->token.numbered = at > start && !is_name_character(*at);
    bool number = is_digit(start[*start == '-' || *start == '+']);
    while (is_name_character(*at) || (number && *at == '+' && (at == start || (at[-1] | 32) == 'e')))
        at++;
    p->token.text = start;
    p->token.length = (uint32_t)(at - start);
    return at;
}

static int sigil_kind(const char *at)
{
    switch (*at) {
    case '%': return LL_TOKEN_LOCAL;
    case '@': return LL_TOKEN_GLOBAL;
    case '#': return LL_TOKEN_HASH;
    case '$': return LL_TOKEN_COMDAT;
    case '!': return is_name_character(at[1]) ? LL_TOKEN_METADATA : 0;
    default: return 0;
    }
}

void ll_advance(LlParser *p)
{
    LlToken *token = &p->token;
    const char *at = skip_space(p, p->next);
    if (p->tracks_position)
        p->module->position = (uint32_t)(at - p->start);
    token->numbered = false;

    bool signed_number = (*at == '-' || *at == '+') && is_digit(at[1]);
    if ((token->kind = sigil_kind(at))) {
        at = at[1] == '"' ? read_string(p, at + 1) : read_name(p, at + 1);
    } else if (*at == '"' || is_name_character(*at) || signed_number) {
        token->kind = is_digit(*at) || signed_number ? LL_TOKEN_NUMBER : LL_TOKEN_WORD;
        if (*at == '"')
            token->kind = LL_TOKEN_STRING;
        at = *at == '"' ? read_string(p, at) : read_name(p, at);
        if (*at == ':') {
            token->kind = LL_TOKEN_LABEL;
            at++;
        }
    } else {
        token->kind = at == p->end ? LL_TOKEN_END : (unsigned char)*at;
        token->text = at;
        token->length = at < p->end;
        at += token->length;
    }
    p->next = at;
}

void ll_expected(LlParser *p, const char *what)
{
    enum { SHOWN = 40 };
    if (p->token.kind == LL_TOKEN_END)
        ll_fail(p->module, CODE_KERNEL_SYNTAX, "expected %s, but the file ends", what);
    if (p->token.kind < ' ' || (p->token.kind > '~' && p->token.kind < LL_TOKEN_END))
        ll_fail(p->module, CODE_KERNEL_SYNTAX, "expected %s, not the byte 0x%02x", what, p->token.kind);
    ll_fail(p->module, CODE_KERNEL_SYNTAX, "expected %s, not '%.*s'", what,
            p->token.length < SHOWN ? (int)p->token.length : SHOWN, p->token.text);
}

void ll_expect(LlParser *p, int punctuation)
{
    if (!ll_accept(p, punctuation))
        ll_expected(p, (char[]){'\'', (char)punctuation, '\'', 0});
}

uint64_t ll_token_number(const LlToken *token)
{
    uint64_t number = 0;
    for (uint32_t i = 0; i < token->length; i++)
        number = number * 10 + (uint64_t)(token->text[i] - '0');
    return number;
}

uint64_t ll_parse_count(LlParser *p)
{
    if (p->token.kind != LL_TOKEN_NUMBER || !p->token.numbered)
        ll_expected(p, "a whole number");
    uint64_t number = ll_token_number(&p->token);
    ll_advance(p);
    return number;
}

const char *ll_take_text(LlParser *p, int kind)
{
    if (p->token.kind != kind)
        ll_expected(p, kind == LL_TOKEN_STRING ? "a string" : "a name");
    const char *text = arena_string(p->arena, p->token.text, p->token.length);
    ll_advance(p);
    return text;
}

void ll_skip_group(LlParser *p)
{
    uint32_t depth = 0;
    do {
        int kind = p->token.kind;
        if (kind == LL_TOKEN_END)
            ll_expected(p, "a closing bracket");
        if (kind == '(' || kind == '[' || kind == '{')
            depth++;
        else if (depth && (kind == ')' || kind == ']' || kind == '}'))
            depth--;
        ll_advance(p);
    } while (depth);
}
