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
