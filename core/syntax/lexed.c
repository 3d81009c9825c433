// A lexed file holds what lexer_run gives for the whole text, with no macro defined and no branch skipped.
// Each token there is what comes of lexing from the end of the one before. That is so in any context, so
// copying may start wherever a lexer stands at the end of one of them.

#include "core/syntax/lexed.h"

// Positions count from the file's start. A TOKEN_END without width follows what lexer_run does not read.
struct LexedFile {
    uint32_t count;
    Token tokens[];
};

static void pass_obstacle(Lexer *lexer)
{
    Token token;
    lexer_next(lexer, &token);
    if (token.kind == TOKEN_HASH)
        lexer_skip_line(lexer);
}

// NULL if the lexer has something to report, since it must do so in each compile.
static const LexedFile *lex_whole(Kept *kept, const Compile *compile, const SourceFile *file)
{
    static const MacroFilter no_macros;
    Compile quiet = {.arena = compile->arena, .names = compile->names, .boundary = compile->boundary};
    SourceFile text = {.text = file->text, .size = file->size};
    Lexer lexer = {.compile = &quiet, .file = &text, .next = text.text};
    VEC(Token) tokens = {0};
    for (;;) {
        VEC_PUSH(quiet.arena, &tokens, (Token){.position = lexer_position(&lexer)});
        if (lexer_at_end(&lexer) || quiet.diagnostics.count)
            break;
        do {
            VEC_RESERVE(quiet.arena, &tokens, (size_t)tokens.count + 1);
            Token *end =
                lexer_run(&lexer, tokens.items + tokens.count, tokens.items + tokens.capacity, &no_macros, 0);
            tokens.count = (uint32_t)(end - tokens.items);
        } while (tokens.count == tokens.capacity);
        pass_obstacle(&lexer);
    }
    if (quiet.diagnostics.count)
        return NULL;
    LexedFile *lexed = arena_alloc(&kept->arena, sizeof *lexed + tokens.count * sizeof(Token));
    lexed->count = tokens.count;
    memcpy(lexed->tokens, tokens.items, tokens.count * sizeof(Token));
    return lexed;
}

const LexedFile *lexed_find(Kept *kept, Compile *compile, const SourceFile *file)
{
    const MapValue *known = bytes_map_find(&kept->lexed_files, file->text, file->size);
    if (known)
        return known->pointer;
    if (!kept_has_room(kept, (size_t)file->size * (1 + sizeof(Token))))
        return NULL;
    uint64_t hash = hash_bytes(file->text, file->size);
    if (!map_get(&kept->files_seen, hash)) {
        map_put(&kept->arena, &kept->files_seen, hash, true);
        return NULL;
    }
    const LexedFile *lexed = lex_whole(kept, compile, file);
    bytes_map_insert(&kept->arena, &kept->lexed_files, file->text, file->size)->pointer = (void *)lexed;
    return lexed;
}

static uint32_t end_of(const Token *token)
{
    return token->position + token->width;
}

Token *lexed_copy(Lexer *lexer, Token *tokens, const Token *end, const MacroFilter *filter, uint8_t flags)
{
    const LexedFile *lexed = lexer->lexed;
    const Token *at = lexed->tokens + lexer->lexed_count, *last = lexed->tokens + lexed->count - 1;
    uint32_t offset = (uint32_t)(lexer->next - lexer->file->text);
    while (at < last && end_of(at) < offset)
        at++;
    if (at < last && end_of(at) == offset && !lexer->flags) {
        SourcePosition start = lexer->file->start;
        for (; tokens < end && at[1].kind != TOKEN_END; at++, tokens++) {
            if (at[1].text && macro_filter_has(filter, at[1].text))
                break;
            *tokens = at[1];
            tokens->flags |= flags;
            tokens->position += start;
        }
        lexer->next = lexer->file->text + end_of(at);
    }
    lexer->lexed_count = (uint32_t)(at - lexed->tokens);
    return tokens;
}
