// Expressions, by precedence climbing.

#include "core/syntax/grammar.h"

// What a token means between two operands, before one, and before `=`.
typedef struct OperatorRow {
    uint8_t binary, prefix, assignment;
} OperatorRow;

static const OperatorRow operators[TOKEN_KIND_COUNT] = {
    [TOKEN_PLUS] = {OPERATOR_ADD, OPERATOR_PLUS, 0},
    [TOKEN_MINUS] = {OPERATOR_SUBTRACT, OPERATOR_NEGATE, 0},
    [TOKEN_STAR] = {OPERATOR_MULTIPLY, OPERATOR_DEREFERENCE, 0},
    [TOKEN_AMPERSAND] = {OPERATOR_BIT_AND, OPERATOR_ADDRESS_OF, 0},
    [TOKEN_SLASH] = {.binary = OPERATOR_DIVIDE},
    [TOKEN_PERCENT] = {.binary = OPERATOR_REMAINDER},
    [TOKEN_PIPE] = {.binary = OPERATOR_BIT_OR},
    [TOKEN_CARET] = {.binary = OPERATOR_BIT_XOR},
    [TOKEN_SHIFT_LEFT] = {.binary = OPERATOR_SHIFT_LEFT},
    [TOKEN_SHIFT_RIGHT] = {.binary = OPERATOR_SHIFT_RIGHT},
    [TOKEN_AND] = {.binary = OPERATOR_AND},
    [TOKEN_OR] = {.binary = OPERATOR_OR},
    [TOKEN_LESS] = {.binary = OPERATOR_LESS},
    [TOKEN_GREATER] = {.binary = OPERATOR_GREATER},
    [TOKEN_LESS_EQUAL] = {.binary = OPERATOR_LESS_EQUAL},
    [TOKEN_GREATER_EQUAL] = {.binary = OPERATOR_GREATER_EQUAL},
    [TOKEN_EQUAL] = {.binary = OPERATOR_EQUAL},
    [TOKEN_NOT_EQUAL] = {.binary = OPERATOR_NOT_EQUAL},
    [TOKEN_COMMA] = {.binary = OPERATOR_COMMA},
    [TOKEN_BANG] = {.prefix = OPERATOR_NOT},
    [TOKEN_TILDE] = {.prefix = OPERATOR_BIT_NOT},
    [TOKEN_INCREMENT] = {.prefix = OPERATOR_INCREMENT},
    [TOKEN_DECREMENT] = {.prefix = OPERATOR_DECREMENT},
    [TOKEN_PLUS_ASSIGN] = {.assignment = OPERATOR_ADD},
    [TOKEN_MINUS_ASSIGN] = {.assignment = OPERATOR_SUBTRACT},
    [TOKEN_STAR_ASSIGN] = {.assignment = OPERATOR_MULTIPLY},
    [TOKEN_SLASH_ASSIGN] = {.assignment = OPERATOR_DIVIDE},
    [TOKEN_PERCENT_ASSIGN] = {.assignment = OPERATOR_REMAINDER},
    [TOKEN_AMPERSAND_ASSIGN] = {.assignment = OPERATOR_BIT_AND},
    [TOKEN_PIPE_ASSIGN] = {.assignment = OPERATOR_BIT_OR},
    [TOKEN_CARET_ASSIGN] = {.assignment = OPERATOR_BIT_XOR},
    [TOKEN_SHIFT_LEFT_ASSIGN] = {.assignment = OPERATOR_SHIFT_LEFT},
    [TOKEN_SHIFT_RIGHT_ASSIGN] = {.assignment = OPERATOR_SHIFT_RIGHT},
};

static Node *parse_unary(Parser *p);

// Makes a node at the current token, and passes the token.
static Node *take_operator(Parser *p, NodeKind kind, Operator op, Node *left)
{
    Node *node = node_over(p, kind, left);
    node->op = op;
    advance(p);
    return node;
}

static Node *parse_nested(Parser *p, Node *(*rule)(Parser *))
{
    compile_enter(p->compile, p->loc);
    Node *node = rule(p);
    compile_leave(p->compile);
    return node;
}

// Inside brackets, `>` compares again.
static Node *parse_enclosed(Parser *p, Node *(*rule)(Parser *))
{
    bool in_angles = p->in_angles;
    p->in_angles = false;
    Node *node = rule(p);
    p->in_angles = in_angles;
    return node;
}

// items: opening [ item { ',' item } ] closing, with a last comma allowed in braces and in Slang
static Node *parse_items(Parser *p, Node *node, TokenKind closing, Node *(*rule)(Parser *))
{
    advance(p);
    bool wants_item = !at(p, closing);
    while (wants_item) {
        PARSER_PUSH(p, &node->items, parse_enclosed(p, rule));
        wants_item = accept_token(p, TOKEN_COMMA) &&
                     !((closing == TOKEN_RIGHT_BRACE || p->is_slang) && at(p, closing));
    }
    expect(p, closing);
    return node;
}

// name: identifier | 'operator' ( punctuator | '(' ')' | '[' ']' | '?' ':' )
const Name *parse_name(Parser *p)
{
    if (!at_keyword(p, KEYWORD_OPERATOR))
        return expect_name(p);
    TokenKind kind = kind_at(p, p->loc + 1), second = kind_at(p, p->loc + 2);
    bool is_pair = (kind == TOKEN_LEFT_PAREN && second == TOKEN_RIGHT_PAREN) ||
                   (kind == TOKEN_LEFT_BRACKET && second == TOKEN_RIGHT_BRACKET) ||
                   (kind == TOKEN_QUESTION && second == TOKEN_COLON);
    OperatorRow row = operators[kind];
    if (!is_pair && !row.binary && !row.prefix && !row.assignment && kind != TOKEN_ASSIGN &&
        kind != TOKEN_ARROW)
        return expect_name(p);
    Text name = {.arena = p->arena};
    text_add(&name, "operator");
    text_add(&name, token_kind_spelling(kind));
    text_add(&name, is_pair ? token_kind_spelling(second) : "");
    parser_move(p, p->loc + 2 + is_pair);
    return name_intern(p->compile->names, name.bytes, name.length);
}

// lambda: parameters '=>' ( block | assignment )
static Node *parse_lambda(Parser *p)
{
    uint32_t scope = p->shadowed.count;
    Node *lambda = node_new(p, NODE_LAMBDA);
    lambda->decl = parser_new_decl(p, DECL_FUNCTION, (Container){0}, NULL);
    lambda->decl->name = parser_name(p, "operator()");
    parse_parameters(p, lambda->decl);
    VEC_EACH (parameter, &lambda->decl->parameters)
        names_declare(p, (*parameter)->name, NAME_VALUE);
    expect(p, TOKEN_FAT_ARROW);
    if (at(p, TOKEN_LEFT_BRACE)) {
        lambda->body = parse_enclosed(p, parse_block);
    } else {
        lambda->body = node_new(p, NODE_RETURN);
        lambda->body->left = parse_assignment(p);
    }
    names_restore(p, scope);
    return lambda;
}

// '(' expression ')' | '(' [ assignment { ',' assignment } ] ')'
static Node *parse_parenthesized(Parser *p)
{
    Node *inner;
    if (p->token.flags & TOKEN_HAS_TUPLES || (p->is_slang && followed_by(p, TOKEN_RIGHT_PAREN))) {
        Node *tuple = parse_items(p, node_new(p, NODE_TUPLE), TOKEN_RIGHT_PAREN, parse_assignment);
        if (tuple->items.count != 1)
            return tuple;
        inner = tuple->items.items[0];
    } else {
        advance(p);
        inner = parse_enclosed(p, parse_expression);
        expect(p, TOKEN_RIGHT_PAREN);
    }
    inner->parenthesized = true;
    return inner;
}

// sizeof and its like take a type as readily as a value.
static Node *parse_query(Parser *p)
{
    Node *call = node_over(p, NODE_CALL, node_named(p, NODE_NAME, p->token.text));
    advance(p);
    if (at(p, TOKEN_LEFT_PAREN))
        return parse_items(p, call, TOKEN_RIGHT_PAREN, parse_type_or_value);
    PARSER_PUSH(p, &call->items, parse_unary(p));
    return call;
}

static Node *parse_word(Parser *p)
{
    Keyword keyword = token_keyword(&p->token);
    if (keyword == KEYWORD_TRUE || keyword == KEYWORD_FALSE) {
        Node *node = take_operator(p, NODE_BOOL, OPERATOR_NONE, NULL);
        node->integer = keyword == KEYWORD_TRUE;
        return node;
    }
    if (keyword >= KEYWORD_SIZEOF && keyword <= KEYWORD_DECLTYPE &&
        (followed_by(p, TOKEN_LEFT_PAREN) || (keyword == KEYWORD_SIZEOF && starts_operand(p, p->loc + 1))))
        return parse_query(p);
    if (keyword == KEYWORD_NEW && p->is_slang && starts_operand(p, p->loc + 1))
        parser_refuse(p, "'new'");
    if (keyword == KEYWORD_SPIRV_ASM && p->is_slang)
        return parse_nested(p, parse_assembly);
    if (keyword == KEYWORD_UNSIGNED || keyword == KEYWORD_SIGNED ||
        (keyword == KEYWORD_TYPENAME && (followed_by(p, TOKEN_IDENTIFIER) || followed_by(p, TOKEN_SCOPE)) &&
         keyword_at(p, p->loc + 1) != KEYWORD_TYPENAME))
        return parse_named_type(p);
    if (keyword >= KEYWORD_IF && keyword <= KEYWORD_RETURN && keyword != KEYWORD_DEFAULT) {
        parser_fail(p, "an expression");
        return node_new(p, NODE_ERROR);
    }
    Node *node = node_new(p, NODE_NAME);
    node->name = parse_name(p);
    return node;
}

Node *parse_primary(Parser *p)
{
    switch (p->token.kind) {
    case TOKEN_IDENTIFIER: return parse_word(p);
    case TOKEN_NUMBER: return parse_number(p);
    case TOKEN_CHARACTER: return parse_character(p);
    case TOKEN_STRING: return parse_string(p);
    case TOKEN_LEFT_PAREN: return at_lambda(p) ? parse_lambda(p) : parse_parenthesized(p);
    case TOKEN_LEFT_BRACE: return parse_items(p, node_new(p, NODE_LIST), TOKEN_RIGHT_BRACE, parse_assignment);
    case TOKEN_SCOPE: {
        advance(p);
        Node *node = node_new(p, NODE_GLOBAL_NAME);
        node->name = parse_name(p);
        return node;
    }
    default: parser_fail(p, "an expression"); return node_new(p, NODE_ERROR);
    }
}

// postfix: primary { '(' items ')' | '[' items ']' | '<' arguments '>' | ( '.' | '::' | '->' ) name | '++' |
// '--' }
static Node *parse_postfix(Parser *p)
{
    for (Node *node = parse_primary(p);;) {
        switch (p->token.kind) {
        case TOKEN_LEFT_PAREN:
            node = parse_items(p, node_over(p, NODE_CALL, node), TOKEN_RIGHT_PAREN, parse_assignment);
            break;
        case TOKEN_LEFT_BRACKET:
            node = parse_items(p, node_over(p, NODE_INDEX, node), TOKEN_RIGHT_BRACKET,
                               p->is_slang ? parse_assignment : parse_expression);
            break;
        case TOKEN_DOT:
        case TOKEN_SCOPE:
        case TOKEN_ARROW: node = parse_member(p, node); break;
        case TOKEN_INCREMENT:
        case TOKEN_DECREMENT:
            node = take_operator(p, NODE_POSTFIX, operators[p->token.kind].prefix, node);
            break;
        case TOKEN_LESS:
            if (!at_generic_arguments(p, node))
                return node;
            node = parse_generic_arguments(p, node);
            break;
        default: return node;
        }
    }
}

// Slang's prefix words are not reserved, so `expand(x)` may call a function.
static bool at_prefix_word(Parser *p)
{
    Keyword keyword = token_keyword(&p->token);
    if (!p->is_slang || (keyword != KEYWORD_TRY && keyword != KEYWORD_EACH && keyword != KEYWORD_EXPAND &&
                         keyword != KEYWORD_NO_DIFF))
        return false;
    if (starts_operand(p, p->loc + 1))
        return true;
    bool may_follow = followed_by(p, TOKEN_LEFT_PAREN) || followed_by(p, TOKEN_MINUS) ||
                      followed_by(p, TOKEN_BANG) || followed_by(p, TOKEN_TILDE) ||
                      followed_by(p, TOKEN_INCREMENT) || followed_by(p, TOKEN_DECREMENT);
    return may_follow && names_classify(p, node_named(p, NODE_NAME, p->token.text)) == NAME_UNKNOWN;
}

static Node *parse_prefix_word(Parser *p)
{
    Keyword keyword = token_keyword(&p->token);
    Node *node = node_new(p, keyword == KEYWORD_TRY    ? NODE_TRY
                             : keyword == KEYWORD_EACH ? NODE_EACH
                                                       : NODE_EXPAND);
    if (keyword == KEYWORD_NO_DIFF) {
        node->kind = NODE_MODIFIED;
        modifier_add(p, &node->modifiers, p->token.text);
    }
    advance(p);
    node->left = keyword == KEYWORD_EXPAND ? parse_assignment(p) : parse_unary(p);
    return node;
}

// The most negative integer is written as the negation of one that its type cannot hold.
static void narrow_negated_literal(Node *literal)
{
    if (literal->kind != NODE_INTEGER || literal->has_suffix || literal->parenthesized)
        return;
    if (literal->scalar == SCALAR_I64 && literal->integer == (uint64_t)INT32_MAX + 1)
        literal->scalar = SCALAR_I32;
    else if (literal->integer == (uint64_t)INT64_MAX + 1)
        literal->scalar = SCALAR_I64;
}

// unary: ( operator | '(' type ')' | 'try' | 'each' | 'no_diff' ) unary | 'expand' assignment | postfix
static Node *parse_unary(Parser *p)
{
    Node *node;
    compile_enter(p->compile, p->loc);
    if (operators[p->token.kind].prefix) {
        node = take_operator(p, NODE_PREFIX, operators[p->token.kind].prefix, NULL);
        node->left = parse_unary(p);
        if (node->op == OPERATOR_NEGATE && p->is_slang)
            narrow_negated_literal(node->left);
    } else if (at(p, TOKEN_LEFT_PAREN) && at_cast(p)) {
        node = take_operator(p, NODE_CAST, OPERATOR_NONE, NULL);
        node->left = parse_enclosed(p, parse_type);
        accept_keyword(p, KEYWORD_CONST);
        expect(p, TOKEN_RIGHT_PAREN);
        node->right = parse_unary(p);
    } else {
        node = at_prefix_word(p) ? parse_prefix_word(p) : parse_postfix(p);
    }
    compile_leave(p->compile);
    return node;
}

static unsigned current_precedence(const Parser *p)
{
    if (p->in_angles && (at(p, TOKEN_GREATER) || at(p, TOKEN_SHIFT_RIGHT) || at(p, TOKEN_GREATER_EQUAL)))
        return 0;
    bool tests_type = p->is_slang && (at_keyword(p, KEYWORD_IS) || at_keyword(p, KEYWORD_AS));
    return token_precedence(tests_type ? TOKEN_LESS : p->token.kind);
}

// binary: unary { operator binary | ( 'is' | 'as' ) type }
Node *parse_binary(Parser *p, unsigned weakest)
{
    Node *node = parse_unary(p);
    for (unsigned precedence; (precedence = current_precedence(p)) >= weakest;) {
        if (at(p, TOKEN_IDENTIFIER)) {
            node = take_operator(p, at_keyword(p, KEYWORD_IS) ? NODE_IS : NODE_AS, OPERATOR_NONE, node);
            node->right = parse_type(p);
        } else {
            node = take_operator(p, NODE_BINARY, operators[p->token.kind].binary, node);
            node->right = parse_binary(p, precedence + 1);
        }
    }
    return node;
}

// assignment: binary [ '?' expression ':' assignment | assignment-operator assignment ]
Node *parse_assignment(Parser *p)
{
    Node *left = parse_binary(p, 1), *node;
    if (at(p, TOKEN_QUESTION)) {
        node = take_operator(p, NODE_CONDITIONAL, OPERATOR_NONE, NULL);
        node->condition = left;
        node->left = parse_nested(p, parse_expression);
        expect(p, TOKEN_COLON);
    } else if (at(p, TOKEN_ASSIGN) || operators[p->token.kind].assignment) {
        if (p->in_angles)
            return left;
        node = take_operator(p, NODE_ASSIGN, operators[p->token.kind].assignment, left);
    } else {
        return left;
    }
    node->right = parse_nested(p, parse_assignment);
    return node;
}

// expression: assignment { ',' assignment }
Node *parse_expression(Parser *p)
{
    Node *node = parse_assignment(p);
    while (at(p, TOKEN_COMMA)) {
        node = take_operator(p, NODE_BINARY, OPERATOR_COMMA, node);
        node->right = parse_assignment(p);
    }
    return node;
}

Node *parse_value(Parser *p)
{
    Loc end = p->defers && !p->failed ? scan_expression(p, p->loc) : 0;
    if (end <= p->loc + 1)
        return parse_enclosed(p, parse_assignment);
    Node *node = node_new(p, NODE_DEFERRED);
    node->range = (TokenRange){p->loc, end};
    parser_move(p, end);
    return node;
}
