// Macro expansion, by C's rules. A replacement goes on a stack and is read again from there; its
// macro cannot expand until it has been popped. Buffers are recycled, so memory follows the depth
// of expansion and not its amount.

#include "core/syntax/literal.h"
#include "core/syntax/preprocessor.h"

#include <string.h>

enum { SPACING = TOKEN_STARTS_LINE | TOKEN_FOLLOWS_SPACE };

typedef struct TokenSpan {
    const Token *begin, *end;
} TokenSpan;

// Argument i has four entries in argument_bounds, from `bounds` + 4i.
enum { RAW_BEGIN, RAW_END, EXPANDED_BEGIN, EXPANDED_END, BOUNDS_PER_ARGUMENT };
#define NOT_EXPANDED UINT32_MAX

typedef struct Invocation {
    Macro *macro;
    Token name;
    uint32_t bounds;
    TokenVec raw, expanded, result;
} Invocation;

TokenVec expand_take_buffer(Preprocessor *preprocessor)
{
    if (!preprocessor->spare_buffers.count)
        return (TokenVec){0};
    return preprocessor->spare_buffers.items[--preprocessor->spare_buffers.count];
}

void expand_return_buffer(Preprocessor *preprocessor, TokenVec buffer)
{
    buffer.count = 0;
    if (buffer.capacity)
        VEC_PUSH(preprocessor->compile->arena, &preprocessor->spare_buffers, buffer);
}

static void append(Preprocessor *preprocessor, TokenVec *tokens, const Token *token)
{
    // Holding a token costs more than passing it on, so work bounds memory too.
    if (tokens->count == tokens->capacity)
        preprocess_count_work(preprocessor, token->position, 4 * (size_t)tokens->capacity);
    VEC_PUSH(preprocessor->compile->arena, tokens, *token);
}

// Reading

static void push_expansion(Preprocessor *preprocessor, Expansion expansion, SourcePosition position)
{
    preprocess_count_work(preprocessor, position, 1 + (size_t)(expansion.end - expansion.next));
    if (expansion.macro)
        expansion.macro->is_expanding = true;
    VEC_PUSH(preprocessor->compile->arena, &preprocessor->expansions, expansion);
}

static void pop_expansion(Preprocessor *preprocessor)
{
    Expansion *top = &preprocessor->expansions.items[--preprocessor->expansions.count];
    if (top->macro)
        top->macro->is_expanding = false;
    expand_return_buffer(preprocessor, top->buffer);
}

static void pop_down_to(Preprocessor *preprocessor, uint32_t depth)
{
    while (preprocessor->expansions.count > depth)
        pop_expansion(preprocessor);
}

void expand_abandon(Preprocessor *preprocessor)
{
    pop_down_to(preprocessor, 0);
    preprocessor->carried_flags = 0;
}

// NULL when the next token comes from a file.
static inline Expansion *current_expansion(Preprocessor *preprocessor)
{
    while (preprocessor->expansions.count) {
        Expansion *top = &VEC_LAST(&preprocessor->expansions);
        if (top->next != top->end || !top->macro)
            return top;
        pop_expansion(preprocessor);
    }
    return NULL;
}

Macro *expand_read(Preprocessor *preprocessor, Token *token)
{
    Expansion *expansion = current_expansion(preprocessor);
    if (!expansion) {
        preprocess_read_file(preprocessor, token);
    } else if (expansion->next == expansion->end) {
        *token = (Token){.kind = TOKEN_END, .position = lexer_position(&preprocessor->lexer)};
    } else {
        *token = *expansion->next++;
        if (expansion->position) {
            token->position = expansion->position;
            token->width = expansion->width;
        }
    }
    token->flags |= preprocessor->carried_flags;
    preprocessor->carried_flags = 0;

    if (token->kind != TOKEN_IDENTIFIER || token->flags & TOKEN_NEVER_EXPANDS)
        return NULL;
    Macro *macro = macro_find(preprocessor, token->text);
    if (!macro || !macro->is_expanding)
        return macro;
    token->flags |= TOKEN_NEVER_EXPANDS;
    return NULL;
}

static bool parenthesis_follows(Preprocessor *preprocessor)
{
    const Expansion *expansion = current_expansion(preprocessor);
    if (!expansion)
        return lexer_peek(&preprocessor->lexer) == '(';
    return expansion->next != expansion->end && expansion->next->kind == TOKEN_LEFT_PAREN;
}

// Arguments

static void end_argument(Preprocessor *preprocessor, uint32_t begin, uint32_t end)
{
    WordVec *bounds = &preprocessor->argument_bounds;
    VEC_RESERVE(preprocessor->compile->arena, bounds, bounds->count + BOUNDS_PER_ARGUMENT);
    uint32_t entry[BOUNDS_PER_ARGUMENT] = {
        [RAW_BEGIN] = begin, [RAW_END] = end, [EXPANDED_BEGIN] = NOT_EXPANDED};
    memcpy(bounds->items + bounds->count, entry, sizeof entry);
    bounds->count += BOUNDS_PER_ARGUMENT;
}

static bool check_argument_count(Preprocessor *preprocessor, const Invocation *call, uint32_t count)
{
    const Macro *macro = call->macro;
    if (macro->is_variadic && count + 1 == macro->parameter_count) {
        end_argument(preprocessor, 0, 0);
        return true;
    }
    if (count == macro->parameter_count || (count == 1 && !macro->parameter_count && !call->raw.count))
        return true;
    uint32_t wanted = macro->parameter_count - macro->is_variadic;
    PREPROCESS_ERROR(preprocessor, call->name.position, CODE_MACRO_ARGUMENTS,
                     "the macro '%s' takes %s%u argument%s, not %u", macro->name->text,
                     macro->is_variadic ? "at least " : "", wanted, wanted == 1 ? "" : "s", count);
    return false;
}

// Reads from the opening parenthesis to the closing one.
static bool collect_arguments(Preprocessor *preprocessor, Invocation *call)
{
    const Macro *macro = call->macro;
    uint32_t depth = 0, count = 0, begin = 0;
    Token token;
    expand_read(preprocessor, &token);
    for (expand_read(preprocessor, &token); token.kind != TOKEN_END; expand_read(preprocessor, &token)) {
        bool separates =
            token.kind == TOKEN_COMMA && !(macro->is_variadic && count + 1 == macro->parameter_count);
        if (depth || !(separates || token.kind == TOKEN_RIGHT_PAREN)) {
            depth += (uint32_t)((token.kind == TOKEN_LEFT_PAREN) - (token.kind == TOKEN_RIGHT_PAREN));
            append(preprocessor, &call->raw, &token);
            continue;
        }
        end_argument(preprocessor, begin, call->raw.count);
        begin = call->raw.count;
        count++;
        if (!separates)
            return check_argument_count(preprocessor, call, count);
    }
    PREPROCESS_ERROR(preprocessor, call->name.position, CODE_MACRO_ARGUMENTS,
                     "the arguments of the macro '%s' have no closing ')'", macro->name->text);
    return false;
}

static uint32_t *argument_bounds(Preprocessor *preprocessor, const Invocation *call, uint32_t index)
{
    return preprocessor->argument_bounds.items + call->bounds + (size_t)index * BOUNDS_PER_ARGUMENT;
}

static TokenSpan span_of(const TokenVec *tokens, uint32_t begin, uint32_t end)
{
    static const Token none;
    return begin == end ? (TokenSpan){&none, &none} : (TokenSpan){tokens->items + begin, tokens->items + end};
}

static TokenSpan raw_argument(Preprocessor *preprocessor, const Invocation *call, uint32_t index)
{
    const uint32_t *bounds = argument_bounds(preprocessor, call, index);
    return span_of(&call->raw, bounds[RAW_BEGIN], bounds[RAW_END]);
}

static void enter_arguments(Preprocessor *preprocessor, SourcePosition position)
{
    if (++preprocessor->compile->nesting <= LIMIT_NESTING)
        return;
    PREPROCESS_ERROR(preprocessor, position, CODE_LIMIT,
                     "macro arguments are nested deeper than the limit of %d", LIMIT_NESTING);
    compile_stop(preprocessor->compile);
}

// An argument is expanded once, and only if it is used, which `__COUNTER__` can tell.
static TokenSpan expanded_argument(Preprocessor *preprocessor, Invocation *call, uint32_t index)
{
    if (argument_bounds(preprocessor, call, index)[EXPANDED_BEGIN] == NOT_EXPANDED) {
        TokenSpan raw = raw_argument(preprocessor, call, index);
        uint32_t begin = call->expanded.count;
        enter_arguments(preprocessor, call->name.position);
        push_expansion(preprocessor, (Expansion){.next = raw.begin, .end = raw.end}, call->name.position);
        Token token;
        for (expand_next(preprocessor, &token); token.kind != TOKEN_END; expand_next(preprocessor, &token))
            append(preprocessor, &call->expanded, &token);
        pop_expansion(preprocessor);
        compile_leave(preprocessor->compile);
        argument_bounds(preprocessor, call, index)[EXPANDED_BEGIN] = begin;
        argument_bounds(preprocessor, call, index)[EXPANDED_END] = call->expanded.count;
    }
    const uint32_t *bounds = argument_bounds(preprocessor, call, index);
    return span_of(&call->expanded, bounds[EXPANDED_BEGIN], bounds[EXPANDED_END]);
}

// Substitution

// Most generated tokens are short, and this keeps them out of the arena.
#define SHORT_TEXT(preprocessor)                                                                             \
    ((Text){.arena = (preprocessor)->compile->arena, .bytes = (char[256]){0}, .capacity = 256})

static void set_text(Preprocessor *preprocessor, Token *token, TokenKind kind, const Text *text)
{
    preprocess_count_work(preprocessor, token->position, text->length);
    token->kind = (uint8_t)kind;
    token->text = name_intern(preprocessor->compile->names, text->bytes, text->length);
}

static void quote_argument(Preprocessor *preprocessor, TokenSpan argument, Token *result)
{
    Text plain = SHORT_TEXT(preprocessor), quoted = SHORT_TEXT(preprocessor);
    for (const Token *token = argument.begin; token < argument.end; token++) {
        if (token > argument.begin && token->flags & SPACING)
            text_add_char(&plain, ' ');
        text_add(&plain, token_spelling(token));
        preprocess_count_work(preprocessor, token->position, token->text ? token->text->length : 1);
    }
    literal_add_quoted(&quoted, text_string(&plain));
    set_text(preprocessor, result, TOKEN_STRING, &quoted);
}

// Joins `right` to the last token of the result.
static void paste(Preprocessor *preprocessor, Invocation *call, const Token *right)
{
    Token left = call->result.items[--call->result.count];
    uint32_t first = call->result.count;
    Text joined = SHORT_TEXT(preprocessor);
    text_add(&joined, token_spelling(&left));
    text_add(&joined, token_spelling(right));
    preprocess_lex(preprocessor, &joined, call->name.position, &call->result);
    if (call->result.count == first)
        return;
    call->result.items[first].flags = left.flags & SPACING;
    call->result.items[first].width = call->name.width;

    // Shaders written for fxc paste things like `a.##b`, so a result of several tokens stands.
    if (call->result.count > first + 1 && !preprocessor->compile->dialect->is_slang)
        PREPROCESS_WARNING(preprocessor, call->name.position, CODE_BAD_PASTE,
                           "pasting gives '%s', which is not one token", joined.bytes);
}

// What one token of the body stands for. `own` is storage for a span of one.
static TokenSpan replace_token(Preprocessor *preprocessor, Invocation *call, const Token *token,
                               bool is_pasted, Token *own)
{
    if (token->kind == TOKEN_PARAMETER)
        return is_pasted && !preprocessor->compile->options->legacy_macro_expansion
                   ? raw_argument(preprocessor, call, token->position)
                   : expanded_argument(preprocessor, call, token->position);
    *own = (Token){token->kind, token->flags, call->name.width, call->name.position, token->text};
    if (token->kind == TOKEN_QUOTED_PARAMETER)
        quote_argument(preprocessor, raw_argument(preprocessor, call, token->position), own);
    return (TokenSpan){own, own + 1};
}

// `, ## __VA_ARGS__` pastes nothing, but drops the comma when there are no such arguments.
static bool is_optional_comma(const Macro *macro, const Token *operand)
{
    return macro->is_variadic && operand->kind == TOKEN_PARAMETER &&
           operand->position + 1 == macro->parameter_count && operand[-2].kind == TOKEN_COMMA;
}

static void substitute(Preprocessor *preprocessor, Invocation *call)
{
    const Macro *macro = call->macro;
    const Token *end = macro->body + macro->body_count;
    bool has_left_operand = false;
    preprocess_count_work(preprocessor, call->name.position, macro->body_count / 2);
    for (const Token *token = macro->body; token < end; token++) {
        if (token->kind == TOKEN_HASH_HASH)
            continue;
        bool follows_paste = token > macro->body && token[-1].kind == TOKEN_HASH_HASH;
        bool precedes_paste = token + 1 < end && token[1].kind == TOKEN_HASH_HASH;
        Token own;
        TokenSpan span = replace_token(preprocessor, call, token, follows_paste || precedes_paste, &own);
        bool is_empty = span.begin == span.end;
        if (follows_paste && has_left_operand && is_optional_comma(macro, token))
            call->result.count -= is_empty;
        else if (follows_paste && has_left_operand && !is_empty)
            paste(preprocessor, call, span.begin++);
        else if (!is_empty) {
            Token first = *span.begin++;
            first.flags = (first.flags & TOKEN_NEVER_EXPANDS) | token->flags;
            append(preprocessor, &call->result, &first);
        }
        for (; span.begin < span.end; span.begin++)
            append(preprocessor, &call->result, span.begin);
        has_left_operand = call->result.count && (!is_empty || (follows_paste && has_left_operand));
    }
}

static void invoke(Preprocessor *preprocessor, Macro *macro, const Token *name)
{
    Expansion expansion = {macro->body, macro->body + macro->body_count, macro, name->position, name->width,
                           {0}};
    if (macro->kind == MACRO_FUNCTION || macro->has_paste) {
        Invocation call = {.macro = macro, .name = *name, .bounds = preprocessor->argument_bounds.count};
        call.result = expand_take_buffer(preprocessor);
        call.raw = expand_take_buffer(preprocessor);
        call.expanded = expand_take_buffer(preprocessor);
        if (macro->kind != MACRO_FUNCTION || collect_arguments(preprocessor, &call))
            substitute(preprocessor, &call);
        preprocessor->argument_bounds.count = call.bounds;
        expand_return_buffer(preprocessor, call.expanded);
        expand_return_buffer(preprocessor, call.raw);
        TokenSpan result = span_of(&call.result, 0, call.result.count);
        expansion = (Expansion){result.begin, result.end, macro, .buffer = call.result};
    }
    push_expansion(preprocessor, expansion, name->position);
    preprocessor->carried_flags = name->flags & SPACING;
}

// Built-in macros

static void replace_builtin(Preprocessor *preprocessor, MacroKind kind, Token *token)
{
    Text text = SHORT_TEXT(preprocessor);
    if (kind == MACRO_COUNTER)
        text_add_unsigned(&text, preprocessor->counter++);
    else if (kind == MACRO_LINE)
        text_add_unsigned(&text, source_locate(preprocessor->compile, token->position).line);
    else
        literal_add_quoted(&text, source_locate(preprocessor->compile, token->position).path);
    set_text(preprocessor, token, kind == MACRO_FILE ? TOKEN_STRING : TOKEN_NUMBER, &text);
}

// _Pragma '(' string ')'
static void run_pragma_operator(Preprocessor *preprocessor, SourcePosition position)
{
    Token opening, string, closing;
    enter_arguments(preprocessor, position);
    expand_read(preprocessor, &opening);
    expand_next(preprocessor, &string);
    expand_read(preprocessor, &closing);
    Text text = SHORT_TEXT(preprocessor);
    if (string.kind != TOKEN_STRING || closing.kind != TOKEN_RIGHT_PAREN ||
        literal_string(string.text, &text)) {
        PREPROCESS_ERROR(preprocessor, position, CODE_BAD_PRAGMA, "'_Pragma' takes one string");
    } else {
        TokenVec tokens = expand_take_buffer(preprocessor);
        preprocess_lex(preprocessor, &text, position, &tokens);
        TokenSpan span = span_of(&tokens, 0, tokens.count);
        uint32_t depth = preprocessor->expansions.count;
        push_expansion(preprocessor, (Expansion){span.begin, span.end, .buffer = tokens}, position);
        pragma_run(preprocessor);
        pop_down_to(preprocessor, depth);
    }
    compile_leave(preprocessor->compile);
}

void expand_next(Preprocessor *preprocessor, Token *token)
{
    for (Macro *macro; (macro = expand_read(preprocessor, token));) {
        if ((macro->kind == MACRO_FUNCTION || macro->kind == MACRO_PRAGMA) &&
            !parenthesis_follows(preprocessor))
            return;
        if (macro->kind == MACRO_PRAGMA) {
            run_pragma_operator(preprocessor, token->position);
        } else if (macro->kind == MACRO_OBJECT || macro->kind == MACRO_FUNCTION) {
            invoke(preprocessor, macro, token);
        } else {
            replace_builtin(preprocessor, macro->kind, token);
            return;
        }
    }
}
