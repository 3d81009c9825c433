// Files that a session has met before are lexed once, and their tokens copied from then on.

#ifndef KILN_SYNTAX_LEXED_H
#define KILN_SYNTAX_LEXED_H

#include "core/base/kept.h"
#include "core/syntax/lexer.h"

// NULL the first time that a text is seen, and for one that is not worth keeping.
const LexedFile *lexed_find(Kept *kept, Compile *compile, const SourceFile *file);

// As lexer_run, for a lexer that has a LexedFile. It may stop sooner.
Token *lexed_copy(Lexer *lexer, Token *tokens, const Token *end, const MacroFilter *filter, uint8_t flags);

#endif
