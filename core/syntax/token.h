// The kinds of token, and the words that the preprocessor and parser know by number.
// Token itself is in core/base/compile.h, because diagnostics point at tokens.

#ifndef KILN_SYNTAX_TOKEN_H
#define KILN_SYNTAX_TOKEN_H

#include "core/base/compile.h"

// clang-format off
#define PUNCTUATORS(X) \
    X(LEFT_PAREN, "(")  X(RIGHT_PAREN, ")") X(LEFT_BRACKET, "[") X(RIGHT_BRACKET, "]") \
    X(LEFT_BRACE, "{")  X(RIGHT_BRACE, "}") X(COMMA, ",")        X(SEMICOLON, ";") \
    X(COLON, ":")       X(SCOPE, "::")      X(DOT, ".")          X(ELLIPSIS, "...") \
    X(ARROW, "->")      X(FAT_ARROW, "=>")  X(QUESTION, "?")     X(AT, "@") \
    X(HASH, "#")        X(HASH_HASH, "##")  X(DOLLAR, "$")       X(DOLLAR_DOLLAR, "$$") \
    X(PLUS, "+")        X(MINUS, "-")       X(STAR, "*")         X(SLASH, "/") \
    X(PERCENT, "%")     X(AMPERSAND, "&")   X(PIPE, "|")         X(CARET, "^") \
    X(SHIFT_LEFT, "<<") X(SHIFT_RIGHT, ">>") X(AND, "&&")        X(OR, "||") \
    X(LESS, "<")        X(GREATER, ">")     X(LESS_EQUAL, "<=")  X(GREATER_EQUAL, ">=") \
    X(EQUAL, "==")      X(NOT_EQUAL, "!=")  X(BANG, "!")         X(TILDE, "~") \
    X(INCREMENT, "++")  X(DECREMENT, "--")  X(ASSIGN, "=") \
    X(PLUS_ASSIGN, "+=")    X(MINUS_ASSIGN, "-=")     X(STAR_ASSIGN, "*=") X(SLASH_ASSIGN, "/=") \
    X(PERCENT_ASSIGN, "%=") X(AMPERSAND_ASSIGN, "&=") X(PIPE_ASSIGN, "|=") X(CARET_ASSIGN, "^=") \
    X(SHIFT_LEFT_ASSIGN, "<<=") X(SHIFT_RIGHT_ASSIGN, ">>=")
// clang-format on

typedef enum TokenKind {
    TOKEN_END, // of a file, or of a directive's line
    TOKEN_IDENTIFIER,
    TOKEN_NUMBER,
    TOKEN_STRING, // the text of a string or character has its quotes and escapes
    TOKEN_CHARACTER,
    TOKEN_INVALID, // an error only if it survives preprocessing
#define X(name, spelling) TOKEN_##name,
    PUNCTUATORS(X)
#undef X
        TOKEN_KIND_COUNT
} TokenKind;

typedef enum TokenFlags {
    TOKEN_STARTS_LINE = 1,
    TOKEN_FOLLOWS_SPACE = 2,
    TOKEN_NEVER_EXPANDS = 4, // names a macro, and was met inside that macro
    // The `#pragma pack_matrix` in force at this token, if any.
    TOKEN_PACKS_ROW_MAJOR = 8,
    TOKEN_PACKS_COLUMN_MAJOR = 16,
    TOKEN_HAS_TUPLES = 32, // is Slang 2026 or later, where `(a, b)` is a tuple
    TOKEN_MEANINGS =
        TOKEN_PACKS_ROW_MAJOR | TOKEN_PACKS_COLUMN_MAJOR | TOKEN_HAS_TUPLES, // those that the parser reads
} TokenFlags;

// No word is reserved here: each is an identifier, whose Name carries this number.
typedef enum Keyword {
    KEYWORD_NONE,
#define KEYWORD(name, spelling) KEYWORD_##name,
#include "core/syntax/keywords.def"
#undef KEYWORD
    KEYWORD_COUNT
} Keyword;

// Numbers the keywords in a new table.
void token_intern_keywords(NameTable *names);

const char *token_kind_spelling(TokenKind kind); // of a punctuator
const char *token_spelling(const Token *token);

// How tightly a binary operator binds, from 1 for `||`; 0 for any other token.
unsigned token_precedence(TokenKind kind);

static inline Keyword token_keyword(const Token *token)
{
    return token->kind == TOKEN_IDENTIFIER ? (Keyword)token->text->keyword : KEYWORD_NONE;
}

#endif
