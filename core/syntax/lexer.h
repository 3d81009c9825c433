// Turns a file's bytes into tokens, one at a time, so that text which `#if` skips is never lexed.

#ifndef KILN_SYNTAX_LEXER_H
#define KILN_SYNTAX_LEXER_H

#include "core/syntax/token.h"

typedef struct LexedFile LexedFile;

typedef struct Lexer {
    Compile *compile;
    const SourceFile *file;
    const char *next;
    uint8_t flags;          // for the next token
    bool in_directive;      // a line's end reads as TOKEN_END, and is not consumed
    const LexedFile *lexed; // or NULL
    uint32_t lexed_count;   // how many of its tokens lie behind
} Lexer;

Lexer lexer_start(Compile *compile, const SourceFile *file);
void lexer_next(Lexer *lexer, Token *token);

// Bytes that must be readable after the NUL of a file that lexer_run reads.
enum { LEXER_PADDING = 16 };

// By a name's hash: could it be a macro?
typedef struct MacroFilter {
    uint8_t bits[2048];
} MacroFilter;

static inline bool macro_filter_has(const MacroFilter *filter, const Name *name)
{
    return filter->bits[name->hash / 8 % sizeof filter->bits] >> name->hash % 8 & 1;
}

static inline void macro_filter_add(MacroFilter *filter, const Name *name)
{
    filter->bits[name->hash / 8 % sizeof filter->bits] |= (uint8_t)(1 << name->hash % 8);
}

// The fast path. Lexes names, numbers and punctuators from `tokens` on, adding `flags` to each, and stops
// at `end` or before anything else: a `#`, a name that the filter has, a string. Returns where it stopped.
Token *lexer_run(Lexer *lexer, Token *tokens, const Token *end, const MacroFilter *filter, uint8_t flags);

// Passes white space and comments, and returns the character that the next token starts with.
char lexer_peek(Lexer *lexer);

// Moves to the end of the line, with its continuations and comments.
void lexer_skip_line(Lexer *lexer);

// Moves past the `#` of the next directive. False at the end of the file.
bool lexer_skip_to_directive(Lexer *lexer);

// Reads "name" or <name>, in which a backslash escapes nothing. NULL, with nothing read, if neither is next.
const char *lexer_header_name(Lexer *lexer, bool *is_angled);

static inline SourcePosition lexer_position(const Lexer *lexer)
{
    return lexer->file->start + (SourcePosition)(lexer->next - lexer->file->text);
}

static inline bool lexer_at_end(const Lexer *lexer)
{
    return lexer->next == lexer->file->text + lexer->file->size;
}

// Appends the tokens of a text that needs no preprocessing, then TOKEN_END, to the compile's.
// The text ends with a NUL and outlives the compile. Returns the first token.
Loc lex_text(Compile *compile, const char *path, const char *text, uint32_t size);

// Says why a TOKEN_INVALID is not a token.
void lexer_report_invalid(Compile *compile, const Token *token);

#endif
