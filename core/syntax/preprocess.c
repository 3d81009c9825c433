// Runs the preprocessor over a file and what it includes, and bounds the work that takes.

#include "core/syntax/preprocessor.h"

#include "core/syntax/lexed.h"

// Arguments are copied as they are collected, expanded and substituted, so work exceeds the tokens that
// result.
enum { LIMIT_WORK = 3 * LIMIT_TOKENS, BYTES_PER_WORK = 4, WORK_PER_FILE = 16 };

void preprocess_exceed_tokens(Preprocessor *preprocessor, SourcePosition position)
{
    PREPROCESS_ERROR(preprocessor, position, CODE_LIMIT,
                     "the source expands to more than the limit of %d million tokens",
                     LIMIT_TOKENS / 1000000);
    compile_stop(preprocessor->compile);
}

void preprocess_count_work(Preprocessor *preprocessor, SourcePosition position, size_t tokens)
{
    preprocessor->work += tokens;
    if (preprocessor->work > LIMIT_WORK)
        preprocess_exceed_tokens(preprocessor, position);
}

void preprocess_open(Preprocessor *preprocessor, LoadedFile *file)
{
    Compile *compile = preprocessor->compile;
    const SourceFile *source = sources_text(preprocessor->sources, file);
    preprocess_count_work(preprocessor, source->start, WORK_PER_FILE + source->size / BYTES_PER_WORK);
    if (preprocessor->files.count)
        VEC_LAST(&preprocessor->files).paused = preprocessor->lexer;
    preprocessor->lexer = lexer_start(compile, source);
    preprocessor->lexer.lexed = file->lexed;
    lexer_peek(&preprocessor->lexer);
    OpenFile open = {.file = file,
                     .first_token = lexer_position(&preprocessor->lexer),
                     .outer_conditionals = preprocessor->conditionals.count};
    VEC_PUSH(compile->arena, &preprocessor->files, open);
}

// Returns whether a file that included this one goes on.
static bool close_file(Preprocessor *preprocessor)
{
    while (preprocessor->conditionals.count > VEC_LAST(&preprocessor->files).outer_conditionals) {
        PREPROCESS_ERROR(preprocessor, VEC_LAST(&preprocessor->conditionals).position,
                         CODE_UNBALANCED_CONDITIONAL, "this conditional has no '#endif'");
        preprocessor->conditionals.count--;
    }
    if (preprocessor->files.count == 1)
        return false;
    preprocessor->files.count--;
    preprocessor->lexer = VEC_LAST(&preprocessor->files).paused;
    return true;
}

void preprocess_read_file(Preprocessor *preprocessor, Token *token)
{
    for (;;) {
        lexer_next(&preprocessor->lexer, token);
        if (token->kind == TOKEN_HASH && token->flags & TOKEN_STARTS_LINE)
            directive_run(preprocessor, token->position);
        else if (token->kind != TOKEN_END || preprocessor->lexer.in_directive || !close_file(preprocessor))
            return;
    }
}

void preprocess_lex(Preprocessor *preprocessor, Text *text, SourcePosition position, TokenVec *tokens)
{
    preprocess_count_work(preprocessor, position, text->length);
    SourceFile file = {.text = text_string(text), .size = (uint32_t)text->length, .start = position};
    Lexer lexer = {.compile = preprocessor->compile, .file = &file, .next = file.text};
    Token token;
    for (lexer_next(&lexer, &token); token.kind != TOKEN_END; lexer_next(&lexer, &token)) {
        token.position = position;
        VEC_PUSH(preprocessor->compile->arena, tokens, token);
    }
}

// Room costs little until it is used, and copying uses it, so the tokens grow in long strides.
static void grow_tokens(Preprocessor *preprocessor, SourcePosition position)
{
    enum { FIRST_CAPACITY = 32768, STRIDE = 8 };
    Compile *compile = preprocessor->compile;
    if (compile->tokens.count >= LIMIT_TOKENS)
        preprocess_exceed_tokens(preprocessor, position);
    size_t capacity = compile->tokens.count ? (size_t)compile->tokens.count * STRIDE : FIRST_CAPACITY;
    capacity = capacity > LIMIT_TOKENS / 2 ? LIMIT_TOKENS : capacity;
    size_t limit = compile->arena->limit;
    if (limit && capacity * sizeof(Token) > limit / 2)
        capacity = compile->tokens.count + 1; // only double
    VEC_RESERVE(compile->arena, &compile->tokens, capacity);
}

Preprocessor *preprocessor_new(Sources *sources, WarningRules *rules, const KilnRequest *request)
{
    Compile *compile = sources->compile;
    Preprocessor *preprocessor = ARENA_NEW(compile->arena, Preprocessor);
    preprocessor->compile = compile;
    preprocessor->sources = sources;
    preprocessor->rules = rules;
    predefine_macros(preprocessor, request);
    if (!compile->tokens.count) {
        grow_tokens(preprocessor, 0);
        VEC_PUSH(compile->arena, &compile->tokens, (Token){0}); // Loc 0 is no place
    }
    return preprocessor;
}

static void start_file(Preprocessor *preprocessor, LoadedFile *file)
{
    preprocessor->macros = preprocessor->saved_macros = preprocessor->included_once = (Map){0};
    preprocessor->files.count = preprocessor->pushed_rules.count = 0;
    preprocessor->counter = 0;
    preprocessor->packing = 0;
    preprocessor->version = preprocessor->compile->options->slang_version;
    pragma_set_warning_rule(preprocessor, 0);
    VEC_EACH (macro, &preprocessor->predefined)
        macro_define(preprocessor, *macro);
    predefine_file_macros(preprocessor, file->path);
    preprocess_open(preprocessor, file);
}

// What the directives so far say of each token.
static uint8_t mode_flags(const Preprocessor *preprocessor)
{
    return preprocessor->packing | (preprocessor->version >= SLANG_2026 ? TOKEN_HAS_TUPLES : 0);
}

static void copy_plain_tokens(Preprocessor *preprocessor)
{
    Compile *compile = preprocessor->compile;
    Token *tokens = compile->tokens.items;
    Token *end = (preprocessor->lexer.lexed ? lexed_copy : lexer_run)(
        &preprocessor->lexer, tokens + compile->tokens.count, tokens + compile->tokens.capacity,
        &preprocessor->macro_filter, mode_flags(preprocessor));
    compile->tokens.count = (uint32_t)(end - tokens);
}

PreprocessedFile preprocess_file(Preprocessor *preprocessor, LoadedFile *file)
{
    Compile *compile = preprocessor->compile;
    Loc first = compile->tokens.count;
    start_file(preprocessor, file);
    Token token;
    do {
        if (!preprocessor->expansions.count)
            copy_plain_tokens(preprocessor);
        expand_next(preprocessor, &token);
        if (token.kind == TOKEN_INVALID) {
            lexer_report_invalid(compile, &token);
            continue;
        }
        if (compile->tokens.count == compile->tokens.capacity || compile->tokens.count >= LIMIT_TOKENS)
            grow_tokens(preprocessor, token.position);
        token.flags |= mode_flags(preprocessor);
        compile->tokens.items[compile->tokens.count++] = token;
    } while (token.kind != TOKEN_END);
    return (PreprocessedFile){first, compile->tokens.count - 1, preprocessor->version};
}
