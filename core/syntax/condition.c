// Evaluates the expression of an #if or #elif, in 64 bits, as C does.

#include "core/syntax/literal.h"
#include "core/syntax/preprocessor.h"

typedef struct Value {
    uint64_t bits;
    bool is_unsigned;
} Value;

typedef struct Condition {
    Preprocessor *preprocessor;
    Token token;
    uint32_t unevaluated; // inside this many operands that a short circuit skips
    bool failed;
} Condition;

static Value evaluate(Condition *condition);

static Value truth(bool value)
{
    return (Value){value, false};
}

static void advance(Condition *condition)
{
    if (!condition->failed)
        expand_next(condition->preprocessor, &condition->token);
}

// The rest of the line then reads as its end.
static Value fail(Condition *condition, const char *message)
{
    if (!condition->failed && message)
        PREPROCESS_ERROR(condition->preprocessor, condition->token.position, CODE_BAD_CONDITION,
                         "%s in this condition", message);
    condition->failed = true;
    condition->token.kind = TOKEN_END;
    return truth(false);
}

static Value close_parenthesis(Condition *condition, Value value)
{
    if (condition->token.kind != TOKEN_RIGHT_PAREN)
        return fail(condition, "expected ')'");
    advance(condition);
    return value;
}

bool condition_is_defined(const Preprocessor *preprocessor, const Name *name)
{
    return macro_find(preprocessor, name) ||
           (name->keyword >= KEYWORD_HAS_INCLUDE && name->keyword <= KEYWORD_HAS_BUILTIN);
}

static bool has_feature(const Token *name)
{
    return name_is(name->text, "hlsl_vk_buffer_pointer");
}

// 'defined' name | ( 'defined' | '__has_feature' | ... ) '(' name ')'
static Value evaluate_query(Condition *condition, Keyword query)
{
    Preprocessor *preprocessor = condition->preprocessor;
    expand_read(preprocessor, &condition->token);
    bool has_parentheses = condition->token.kind == TOKEN_LEFT_PAREN;
    if (has_parentheses)
        expand_read(preprocessor, &condition->token);
    if (condition->token.kind != TOKEN_IDENTIFIER)
        return fail(condition, "expected a name");
    Value value = truth(query == KEYWORD_DEFINED ? condition_is_defined(preprocessor, condition->token.text)
                                                 : has_feature(&condition->token));
    advance(condition);
    return has_parentheses ? close_parenthesis(condition, value) : value;
}

static Value evaluate_has_include(Condition *condition)
{
    expand_read(condition->preprocessor, &condition->token);
    if (condition->token.kind != TOKEN_LEFT_PAREN)
        return fail(condition, "expected '('");
    bool is_angled;
    const char *name = directive_header_name(condition->preprocessor, &is_angled);
    if (!name)
        return fail(condition, NULL);
    advance(condition);
    return close_parenthesis(condition,
                             truth(directive_find_header(condition->preprocessor, name, is_angled)));
}

static Value evaluate_word(Condition *condition)
{
    Keyword keyword = token_keyword(&condition->token);
    if (keyword == KEYWORD_HAS_INCLUDE)
        return evaluate_has_include(condition);
    if (keyword == KEYWORD_DEFINED || (keyword > KEYWORD_HAS_INCLUDE && keyword <= KEYWORD_HAS_BUILTIN))
        return evaluate_query(condition, keyword);
    advance(condition);
    return truth(keyword == KEYWORD_TRUE);
}

static Value evaluate_literal(Condition *condition)
{
    const Token *token = &condition->token;
    NumberLiteral number = {0};
    uint32_t character = 0;
    if (token->kind == TOKEN_NUMBER
            ? literal_number(condition->preprocessor->compile->arena, token->text, &number) || number.is_float
            : token->kind != TOKEN_CHARACTER || literal_character(token->text, &character))
        return fail(condition, "expected an integer");
    advance(condition);
    return (Value){number.integer | character, number.is_unsigned || number.integer > INT64_MAX};
}

static bool enter(Condition *condition)
{
    if (++condition->preprocessor->compile->nesting > LIMIT_NESTING)
        fail(condition, arena_printf(condition->preprocessor->compile->arena,
                                     "nesting passes the limit of %d", LIMIT_NESTING));
    return !condition->failed;
}

static Value evaluate_unary(Condition *condition)
{
    TokenKind kind = condition->token.kind;
    if (kind == TOKEN_IDENTIFIER)
        return evaluate_word(condition);
    if (kind == TOKEN_LEFT_PAREN) {
        advance(condition);
        return close_parenthesis(condition, evaluate(condition));
    }
    if (kind != TOKEN_BANG && kind != TOKEN_TILDE && kind != TOKEN_MINUS && kind != TOKEN_PLUS)
        return evaluate_literal(condition);
    advance(condition);
    Value value = enter(condition) ? evaluate_unary(condition) : truth(false);
    compile_leave(condition->preprocessor->compile);
    if (kind == TOKEN_BANG)
        return truth(!value.bits);
    value.bits = kind == TOKEN_TILDE ? ~value.bits : kind == TOKEN_MINUS ? -value.bits : value.bits;
    return value;
}

static bool is_less(Value a, Value b)
{
    return a.is_unsigned || b.is_unsigned ? a.bits < b.bits : (int64_t)a.bits < (int64_t)b.bits;
}

static uint64_t divide(Condition *condition, Value a, Value b, bool wants_remainder)
{
    if (!b.bits)
        return condition->unevaluated ? 0 : fail(condition, "division by zero").bits;
    uint64_t quotient = a.is_unsigned || b.is_unsigned ? a.bits / b.bits
                        : b.bits == UINT64_MAX         ? -a.bits
                                                       : (uint64_t)((int64_t)a.bits / (int64_t)b.bits);
    return wants_remainder ? a.bits - quotient * b.bits : quotient;
}

static Value apply(Condition *condition, TokenKind operation, Value a, Value b)
{
    bool is_unsigned = a.is_unsigned || b.is_unsigned;
    unsigned shift = b.bits < 63 ? (unsigned)b.bits : 63;
    switch (operation) {
    case TOKEN_OR: return truth(a.bits || b.bits);
    case TOKEN_AND: return truth(a.bits && b.bits);
    case TOKEN_EQUAL: return truth(a.bits == b.bits);
    case TOKEN_NOT_EQUAL: return truth(a.bits != b.bits);
    case TOKEN_LESS: return truth(is_less(a, b));
    case TOKEN_GREATER: return truth(is_less(b, a));
    case TOKEN_LESS_EQUAL: return truth(!is_less(b, a));
    case TOKEN_GREATER_EQUAL: return truth(!is_less(a, b));
    case TOKEN_SHIFT_LEFT: return (Value){a.bits << shift, a.is_unsigned};
    case TOKEN_SHIFT_RIGHT:
        return (Value){a.is_unsigned ? a.bits >> shift : (uint64_t)((int64_t)a.bits >> shift), a.is_unsigned};
    case TOKEN_PIPE: return (Value){a.bits | b.bits, is_unsigned};
    case TOKEN_CARET: return (Value){a.bits ^ b.bits, is_unsigned};
    case TOKEN_AMPERSAND: return (Value){a.bits & b.bits, is_unsigned};
    case TOKEN_PLUS: return (Value){a.bits + b.bits, is_unsigned};
    case TOKEN_MINUS: return (Value){a.bits - b.bits, is_unsigned};
    case TOKEN_STAR: return (Value){a.bits * b.bits, is_unsigned};
    default: return (Value){divide(condition, a, b, operation == TOKEN_PERCENT), is_unsigned};
    }
}

static Value evaluate_binary(Condition *condition, unsigned weakest)
{
    Value left = evaluate_unary(condition);
    while (token_precedence(condition->token.kind) >= weakest) {
        TokenKind operation = condition->token.kind;
        bool is_skipped = (operation == TOKEN_AND && !left.bits) || (operation == TOKEN_OR && left.bits);
        advance(condition);
        condition->unevaluated += is_skipped;
        Value right = evaluate_binary(condition, token_precedence(operation) + 1);
        condition->unevaluated -= is_skipped;
        left = apply(condition, operation, left, right);
    }
    return left;
}

static Value evaluate_arm(Condition *condition, bool is_chosen)
{
    advance(condition);
    condition->unevaluated += !is_chosen;
    Value value = evaluate(condition);
    condition->unevaluated -= !is_chosen;
    return value;
}

// expression: binary [ '?' expression ':' expression ]
static Value evaluate(Condition *condition)
{
    Value value = enter(condition) ? evaluate_binary(condition, 1) : truth(false);
    if (condition->token.kind == TOKEN_QUESTION) {
        Value yes = evaluate_arm(condition, value.bits);
        Value no = condition->token.kind == TOKEN_COLON ? evaluate_arm(condition, !value.bits)
                                                        : fail(condition, "expected ':'");
        value = (Value){value.bits ? yes.bits : no.bits, yes.is_unsigned || no.is_unsigned};
    }
    compile_leave(condition->preprocessor->compile);
    return value;
}

bool condition_evaluate(Preprocessor *preprocessor)
{
    Condition condition = {.preprocessor = preprocessor};
    advance(&condition);
    Value value = evaluate(&condition);
    if (condition.token.kind != TOKEN_END)
        fail(&condition, "expected an operator");
    expand_abandon(preprocessor);
    return value.bits && !condition.failed;
}
