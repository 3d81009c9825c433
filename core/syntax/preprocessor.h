// The preprocessor's state, shared by its parts:
//   preprocess.c   the loop over a file        directive.c   #if, #include, #line and the rest
//   macro.c        #define                     expand.c      expansion
//   condition.c    the expression of an #if    pragma.c      #pragma and _Pragma

#ifndef KILN_SYNTAX_PREPROCESSOR_H
#define KILN_SYNTAX_PREPROCESSOR_H

#include "core/base/dialect.h"
#include "core/syntax/codes.h"
#include "core/syntax/lexer.h"
#include "core/syntax/preprocess.h"

typedef VEC(Token) TokenVec;

// Kinds that occur only in a macro's body. A parameter's index is in the token's `position`.
enum { TOKEN_PARAMETER = TOKEN_KIND_COUNT, TOKEN_QUOTED_PARAMETER };

typedef enum MacroKind {
    MACRO_OBJECT,
    MACRO_FUNCTION,
    MACRO_FILE,
    MACRO_LINE,
    MACRO_COUNTER,
    MACRO_PRAGMA
} MacroKind;

typedef struct Macro {
    const Name *name;
    const Token *body;
    uint32_t body_count, parameter_count;
    SourcePosition position;
    uint8_t kind; // a MacroKind
    bool is_variadic, has_paste;
    bool is_expanding;
} Macro;

// Tokens that are read before the file goes on.
typedef struct Expansion {
    const Token *next, *end;
    Macro *macro;            // NULL for a fence, whose end reads as TOKEN_END until it is popped
    SourcePosition position; // if not 0, it replaces each token's,
    uint16_t width;          // and this its width
    TokenVec buffer;         // to recycle afterwards
} Expansion;

typedef struct Conditional {
    SourcePosition position;
    bool was_taken, has_else;
    const Name *guard; // if this is an #ifndef that opens its file
} Conditional;

typedef struct OpenFile {
    LoadedFile *file;
    Lexer paused;               // while it includes another
    SourcePosition first_token; // where an include guard would stand
    uint32_t outer_conditionals;
} OpenFile;

struct Preprocessor {
    Compile *compile;
    Sources *sources;
    WarningRules *rules;
    VEC(Macro *) predefined;
    uint64_t work; // tokens handled so far, which bounds input that expands to nothing
    VEC(TokenVec) spare_buffers;
    MacroFilter macro_filter;

    Lexer lexer;
    VEC(OpenFile) files;
    VEC(Conditional) conditionals;
    VEC(Expansion) expansions;
    WordVec argument_bounds; // of the invocations in progress
    uint8_t carried_flags;   // from a macro's name to the first token that replaces it

    // These start afresh with each preprocess_file.
    Map macros, saved_macros, included_once;
    uint32_t counter;
    uint8_t packing; // a TOKEN_PACKS flag, or 0
    uint32_t warning_rule;
    WordVec pushed_rules;
    SlangVersion version;
};

#define PREPROCESS_ERROR(preprocessor, position, ...)                                                        \
    report_at((preprocessor)->compile, SEVERITY_ERROR, position, __VA_ARGS__)
#define PREPROCESS_WARNING(preprocessor, position, ...)                                                      \
    report_at((preprocessor)->compile, SEVERITY_WARNING, position, __VA_ARGS__)

// preprocess.c
void preprocess_open(Preprocessor *preprocessor, LoadedFile *file);
void preprocess_count_work(Preprocessor *preprocessor, SourcePosition position, size_t tokens);
_Noreturn void preprocess_exceed_tokens(Preprocessor *preprocessor, SourcePosition position);
// The next token of the files, after directives and before expansion.
void preprocess_read_file(Preprocessor *preprocessor, Token *token);
// Lexes generated text into `tokens`, as if it stood at `position`.
void preprocess_lex(Preprocessor *preprocessor, Text *text, SourcePosition position, TokenVec *tokens);

// macro.c
void macro_define(Preprocessor *preprocessor, Macro *macro);
Macro *macro_parse(Preprocessor *preprocessor); // the rest of a #define; NULL after an error

static inline Macro *macro_find(const Preprocessor *preprocessor, const Name *name)
{
    if (!macro_filter_has(&preprocessor->macro_filter, name))
        return NULL;
    return map_get_pointer(&preprocessor->macros, MAP_KEY(name));
}

// predefined.c
void predefine_macros(Preprocessor *preprocessor, const KilnRequest *request);
void predefine_file_macros(Preprocessor *preprocessor, const char *path);

// expand.c
void expand_next(Preprocessor *preprocessor, Token *token);
// Reads without expanding. Returns the macro that the token would invoke.
Macro *expand_read(Preprocessor *preprocessor, Token *token);
void expand_abandon(Preprocessor *preprocessor); // drops the expansions in progress
TokenVec expand_take_buffer(Preprocessor *preprocessor);
void expand_return_buffer(Preprocessor *preprocessor, TokenVec buffer);

// directive.c
void directive_run(Preprocessor *preprocessor, SourcePosition hash);
// Reads the name after #include or __has_include. Returns NULL after an error.
const char *directive_header_name(Preprocessor *preprocessor, bool *is_angled);
LoadedFile *directive_find_header(Preprocessor *preprocessor, const char *name, bool is_angled);

// condition.c
bool condition_evaluate(Preprocessor *preprocessor);
bool condition_is_defined(const Preprocessor *preprocessor, const Name *name);

// pragma.c
void pragma_run(Preprocessor *preprocessor); // reads up to TOKEN_END, or less
void pragma_set_warning_rule(Preprocessor *preprocessor, uint32_t rule);

#endif
