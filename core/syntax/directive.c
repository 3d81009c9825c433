// The directives. Each handler reads what it needs of its line; directive_run passes the rest.

#include "core/syntax/literal.h"
#include "core/syntax/preprocessor.h"

#include <string.h>
#include <strings.h>

static void expect_line_end(Preprocessor *preprocessor, const char *directive)
{
    Token token;
    expand_read(preprocessor, &token);
    if (token.kind != TOKEN_END)
        PREPROCESS_WARNING(preprocessor, token.position, CODE_EXTRA_TOKENS, "ignoring extra text after '#%s'",
                           directive);
}

static const Name *read_macro_name(Preprocessor *preprocessor, const char *directive)
{
    Token name;
    lexer_next(&preprocessor->lexer, &name);
    if (name.kind != TOKEN_IDENTIFIER) {
        PREPROCESS_ERROR(preprocessor, name.position, CODE_BAD_DIRECTIVE,
                         "expected a macro's name after '#%s'", directive);
        return NULL;
    }
    expect_line_end(preprocessor, directive);
    return name.text;
}

static void finish_line(Preprocessor *preprocessor)
{
    expand_abandon(preprocessor);
    lexer_skip_line(&preprocessor->lexer);
    preprocessor->lexer.in_directive = false;
}

// Conditionals

static void close_conditional(Preprocessor *preprocessor)
{
    const Name *guard = preprocessor->conditionals.items[--preprocessor->conditionals.count].guard;
    if (!guard)
        return;
    Lexer rest = preprocessor->lexer;
    lexer_skip_line(&rest);
    rest.in_directive = false;
    lexer_peek(&rest);
    if (lexer_at_end(&rest))
        VEC_LAST(&preprocessor->files).file->guard = guard;
}

// Handles the #elif, #else or #endif of the innermost conditional. Returns whether the text after it counts.
static bool continue_conditional(Preprocessor *preprocessor, const Token *directive)
{
    Keyword keyword = token_keyword(directive);
    if (keyword == KEYWORD_ENDIF) {
        close_conditional(preprocessor);
        return true;
    }
    Conditional *conditional = &VEC_LAST(&preprocessor->conditionals);
    if (conditional->has_else)
        PREPROCESS_ERROR(preprocessor, directive->position, CODE_UNBALANCED_CONDITIONAL,
                         "'#%s' follows '#else'", directive->text->text);
    conditional->guard = NULL;
    conditional->has_else |= keyword == KEYWORD_ELSE;
    if (conditional->was_taken)
        return false;
    return conditional->was_taken = keyword == KEYWORD_ELSE || condition_evaluate(preprocessor);
}

// Passes lines up to the branch that is taken, or the #endif.
static void skip_branches(Preprocessor *preprocessor)
{
    uint32_t depth = 0;
    while (lexer_skip_to_directive(&preprocessor->lexer)) {
        Token directive;
        lexer_next(&preprocessor->lexer, &directive);
        Keyword keyword = token_keyword(&directive);
        if (keyword == KEYWORD_IF || keyword == KEYWORD_IFDEF || keyword == KEYWORD_IFNDEF)
            depth++;
        else if (depth)
            depth -= keyword == KEYWORD_ENDIF;
        else if ((keyword == KEYWORD_ELIF || keyword == KEYWORD_ELSE || keyword == KEYWORD_ENDIF) &&
                 continue_conditional(preprocessor, &directive))
            return;
    }
}

static void open_conditional(Preprocessor *preprocessor, const Token *directive, SourcePosition hash)
{
    Conditional conditional = {.position = directive->position};
    if (token_keyword(directive) == KEYWORD_IF) {
        conditional.was_taken = condition_evaluate(preprocessor);
    } else {
        const Name *name = read_macro_name(preprocessor, directive->text->text);
        bool is_negated = token_keyword(directive) == KEYWORD_IFNDEF;
        conditional.was_taken = name && condition_is_defined(preprocessor, name) != is_negated;
        if (is_negated && hash == VEC_LAST(&preprocessor->files).first_token)
            conditional.guard = name;
    }
    VEC_PUSH(preprocessor->compile->arena, &preprocessor->conditionals, conditional);
    if (!conditional.was_taken)
        skip_branches(preprocessor);
}

static void end_taken_branch(Preprocessor *preprocessor, const Token *directive)
{
    if (preprocessor->conditionals.count == VEC_LAST(&preprocessor->files).outer_conditionals)
        PREPROCESS_ERROR(preprocessor, directive->position, CODE_UNBALANCED_CONDITIONAL, "'#%s' has no '#if'",
                         directive->text->text);
    else if (!continue_conditional(preprocessor, directive))
        skip_branches(preprocessor);
}

// Inclusion

const char *directive_header_name(Preprocessor *preprocessor, bool *is_angled)
{
    const char *written =
        preprocessor->expansions.count ? NULL : lexer_header_name(&preprocessor->lexer, is_angled);
    if (written)
        return written;

    Text name = {.arena = preprocessor->compile->arena};
    Token token;
    expand_next(preprocessor, &token);
    *is_angled = token.kind == TOKEN_LESS;
    if (token.kind == TOKEN_STRING)
        return arena_string(name.arena, token.text->text + 1, token.text->length - 2);
    while (*is_angled && token.kind != TOKEN_END) {
        expand_next(preprocessor, &token);
        if (token.kind == TOKEN_GREATER)
            return text_string(&name);
        text_add(&name, token_spelling(&token));
    }
    PREPROCESS_ERROR(preprocessor, token.position, CODE_BAD_DIRECTIVE,
                     "expected a file's name, in quotes or angle brackets");
    return NULL;
}

// dxc, like Microsoft's C compiler, also looks beside each file that led here.
static LoadedFile *find_nearby(Preprocessor *preprocessor, const char *name)
{
    uint32_t outermost = preprocessor->compile->dialect->is_slang ? preprocessor->files.count - 1 : 0;
    LoadedFile *file = NULL;
    for (uint32_t i = preprocessor->files.count; i > outermost && !file; i--)
        file = sources_open_beside(preprocessor->sources, preprocessor->files.items[i - 1].file->path, name);
    return file;
}

LoadedFile *directive_find_header(Preprocessor *preprocessor, const char *name, bool is_angled)
{
    LoadedFile *file = is_angled ? NULL : find_nearby(preprocessor, name);
    if (!file)
        file = sources_search(preprocessor->sources, name);
    if (!file && is_angled)
        file = find_nearby(preprocessor, name);
    return file ? file : sources_open(preprocessor->sources, name);
}

static bool adds_nothing(const Preprocessor *preprocessor, const LoadedFile *file)
{
    return (file->guard && macro_find(preprocessor, file->guard)) ||
           (file->identity && map_get(&preprocessor->included_once, MAP_KEY(file->identity)));
}

// The cause is usually a cycle, so blame the line that first closed one.
static _Noreturn void exceed_include_depth(Preprocessor *preprocessor, SourcePosition position)
{
    Map seen = {0};
    const OpenFile *open = preprocessor->files.items, *end = open + preprocessor->files.count;
    for (; open < end && !map_get(&seen, MAP_KEY(open->file)); open++)
        map_put(preprocessor->compile->arena, &seen, MAP_KEY(open->file), true);
    PREPROCESS_ERROR(preprocessor, open < end ? lexer_position(&open[-1].paused) : position, CODE_LIMIT,
                     "includes are nested deeper than the limit of %d", LIMIT_INCLUDE_DEPTH);
    if (open < end)
        report_hint(preprocessor->compile, "'%s' includes itself; does it lack a guard?", open->file->path);
    compile_stop(preprocessor->compile);
}

static void include_file(Preprocessor *preprocessor)
{
    enum { WORK_PER_INCLUDE = 64 };
    lexer_peek(&preprocessor->lexer);
    SourcePosition position = lexer_position(&preprocessor->lexer);
    bool is_angled;
    const char *name = directive_header_name(preprocessor, &is_angled);
    if (!name)
        return;
    expect_line_end(preprocessor, "include");
    preprocess_count_work(preprocessor, position, WORK_PER_INCLUDE);
    LoadedFile *file = directive_find_header(preprocessor, name, is_angled);
    if (!file && is_angled && !strncmp(name, "vk/", 3)) {
        PREPROCESS_ERROR(preprocessor, position, CODE_UNSUPPORTED,
                         "dxc's built-in header <%s> is not supported", name);
        report_hint(preprocessor->compile, "name the folder that holds dxc's copy with -I");
    } else if (!file) {
        PREPROCESS_ERROR(preprocessor, position, CODE_FILE_NOT_FOUND, "cannot find the included file '%s'",
                         name);
    } else if (!adds_nothing(preprocessor, file)) {
        if (preprocessor->files.count > LIMIT_INCLUDE_DEPTH)
            exceed_include_depth(preprocessor, position);
        finish_line(preprocessor);
        preprocess_open(preprocessor, file);
    }
}

// The rest

// line: number [ string ] | 'default' | nothing
static void renumber_lines(Preprocessor *preprocessor, const Token *first)
{
    Compile *compile = preprocessor->compile;
    NumberLiteral number = {.integer = SOURCE_TRUE_LINE};
    Text path = {.arena = compile->arena};
    Token token = *first;
    if (token.kind == TOKEN_NUMBER && !literal_number(compile->arena, token.text, &number) &&
        !number.is_float && number.integer <= INT32_MAX) {
        expand_next(preprocessor, &token);
        if (token.kind == TOKEN_STRING && literal_string(token.text, &path)) {
            path.length = 0; // a Windows path, whose backslashes were never meant as escapes
            text_append(&path, token.text->text + 1, token.text->length - 2);
        }
    } else if (token.kind != TOKEN_END && token_keyword(&token) != KEYWORD_DEFAULT) {
        PREPROCESS_ERROR(preprocessor, token.position, CODE_BAD_DIRECTIVE,
                         "expected a line number after '#line'");
        return;
    }
    lexer_skip_line(&preprocessor->lexer);
    source_renumber(compile, lexer_position(&preprocessor->lexer), path.length ? text_string(&path) : NULL,
                    (uint32_t)number.integer);
}

static void report_directive(Preprocessor *preprocessor, const Token *directive)
{
    Lexer *lexer = &preprocessor->lexer;
    const char *message = lexer->next + strspn(lexer->next, " \t");
    int length = (int)strcspn(message, "\r\n");
    bool is_error = token_keyword(directive) == KEYWORD_ERROR;
    report_at(preprocessor->compile, is_error ? SEVERITY_ERROR : SEVERITY_WARNING, directive->position,
              is_error ? CODE_ERROR_DIRECTIVE : CODE_WARNING_DIRECTIVE, "#%s: %.*s", directive->text->text,
              length, message);
}

// language: [ 'slang' ] version
static void choose_language(Preprocessor *preprocessor)
{
    static const struct {
        char name[8];
        SlangVersion version;
    } versions[] = {
        {"2018", SLANG_LEGACY}, {"legacy", SLANG_LEGACY}, {"default", SLANG_LEGACY}, {"2025", SLANG_2025},
        {"202a", SLANG_2025},   {"2026", SLANG_2026},     {"202b", SLANG_2026},      {"latest", SLANG_2026},
        {"202c", SLANG_202C},   {"next", SLANG_202C},
    };
    Token token;
    lexer_next(&preprocessor->lexer, &token);
    if (!strcasecmp(token_spelling(&token), "slang"))
        lexer_next(&preprocessor->lexer, &token);
    for (size_t i = 0; i < COUNT_OF(versions); i++) {
        if (!strcmp(token_spelling(&token), versions[i].name)) {
            preprocessor->version = versions[i].version;
            return;
        }
    }
    PREPROCESS_ERROR(preprocessor, token.position, CODE_BAD_LANGUAGE, "'%s' is not a version of Slang",
                     token_spelling(&token));
    report_hint(preprocessor->compile, "try legacy, 2025, 2026 or latest");
}

static void run_other(Preprocessor *preprocessor, const Token *directive)
{
    Keyword keyword = token_keyword(directive);
    bool is_slang = preprocessor->compile->dialect->is_slang;
    if (directive->kind == TOKEN_NUMBER) {
        renumber_lines(preprocessor, directive); // as another preprocessor wrote it
    } else if (is_slang && (keyword == KEYWORD_LANG || keyword == KEYWORD_LANGUAGE)) {
        choose_language(preprocessor);
    } else if (keyword == KEYWORD_VERSION) {
        PREPROCESS_ERROR(preprocessor, directive->position, CODE_UNSUPPORTED,
                         "GLSL source ('#version') is not supported");
    } else if (directive->kind != TOKEN_END && !(is_slang && keyword == KEYWORD_EXTENSION)) {
        PREPROCESS_ERROR(preprocessor, directive->position, CODE_BAD_DIRECTIVE, "unknown directive '#%s'",
                         token_spelling(directive));
    }
}

static void define_macro(Preprocessor *preprocessor)
{
    Macro *macro = macro_parse(preprocessor);
    if (macro)
        macro_define(preprocessor, macro);
}

static void undefine_macro(Preprocessor *preprocessor)
{
    const Name *name = read_macro_name(preprocessor, "undef");
    if (name && macro_find(preprocessor, name))
        map_put_pointer(preprocessor->compile->arena, &preprocessor->macros, MAP_KEY(name), NULL);
}

void directive_run(Preprocessor *preprocessor, SourcePosition hash)
{
    Token token;
    preprocessor->lexer.in_directive = true;
    preprocessor->carried_flags = 0;
    lexer_next(&preprocessor->lexer, &token);
    switch (token_keyword(&token)) {
    case KEYWORD_DEFINE: define_macro(preprocessor); break;
    case KEYWORD_UNDEF: undefine_macro(preprocessor); break;
    case KEYWORD_IF:
    case KEYWORD_IFDEF:
    case KEYWORD_IFNDEF: open_conditional(preprocessor, &token, hash); break;
    case KEYWORD_ELIF:
    case KEYWORD_ELSE:
    case KEYWORD_ENDIF: end_taken_branch(preprocessor, &token); break;
    case KEYWORD_INCLUDE: include_file(preprocessor); break;
    case KEYWORD_PRAGMA: pragma_run(preprocessor); break;
    case KEYWORD_ERROR:
    case KEYWORD_WARNING: report_directive(preprocessor, &token); break;
    case KEYWORD_LINE:
        expand_next(preprocessor, &token);
        renumber_lines(preprocessor, &token);
        break;
    default: run_other(preprocessor, &token); break;
    }
    if (preprocessor->lexer.in_directive)
        finish_line(preprocessor);
}
