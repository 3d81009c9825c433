// Spellings of tokens and keywords.

#include "core/syntax/token.h"

void token_intern_keywords(NameTable *names)
{
    static const char spellings[] =
#define KEYWORD(name, spelling) spelling "\0"
#include "core/syntax/keywords.def"
#undef KEYWORD
        ;
    const char *spelling = spellings;
    for (unsigned keyword = KEYWORD_NONE + 1; keyword < KEYWORD_COUNT; keyword++) {
        Name *name = (Name *)name_of(names, spelling);
        name->keyword = (uint16_t)keyword;
        spelling += name->length + 1;
    }
    ((Name *)name_of(names, "__decltype"))->keyword = KEYWORD_DECLTYPE;
}

const char *token_kind_spelling(TokenKind kind)
{
    static const char spellings[TOKEN_KIND_COUNT][4] = {
#define X(name, spelling) [TOKEN_##name] = {spelling},
        PUNCTUATORS(X)
#undef X
    };
    return spellings[kind];
}

const char *token_spelling(const Token *token)
{
    return token->text ? token->text->text : token_kind_spelling(token->kind);
}

unsigned token_precedence(TokenKind kind)
{
    // clang-format off
    static const uint8_t precedences[TOKEN_KIND_COUNT] = {
        [TOKEN_OR] = 1,
        [TOKEN_AND] = 2,
        [TOKEN_PIPE] = 3,
        [TOKEN_CARET] = 4,
        [TOKEN_AMPERSAND] = 5,
        [TOKEN_EQUAL] = 6, [TOKEN_NOT_EQUAL] = 6,
        [TOKEN_LESS] = 7, [TOKEN_GREATER] = 7, [TOKEN_LESS_EQUAL] = 7, [TOKEN_GREATER_EQUAL] = 7,
        [TOKEN_SHIFT_LEFT] = 8, [TOKEN_SHIFT_RIGHT] = 8,
        [TOKEN_PLUS] = 9, [TOKEN_MINUS] = 9,
        [TOKEN_STAR] = 10, [TOKEN_SLASH] = 10, [TOKEN_PERCENT] = 10,
    };
    // clang-format on
    return precedences[kind];
}
