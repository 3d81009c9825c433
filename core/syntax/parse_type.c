// Types, which become the same nodes as expressions do.

#include "core/syntax/grammar.h"

#include <string.h>

// ( '.' | '::' | '->' ) [ 'template' ] name
Node *parse_member(Parser *p, Node *left)
{
    if (at(p, TOKEN_ARROW)) {
        left = node_over(p, NODE_PREFIX, left);
        left->op = OPERATOR_DEREFERENCE;
    }
    bool is_scoped = at(p, TOKEN_SCOPE);
    advance(p);
    bool is_template =
        p->has_templates && followed_by(p, TOKEN_IDENTIFIER) && accept_keyword(p, KEYWORD_TEMPLATE);
    Node *member = node_over(p, NODE_MEMBER, left);
    member->is_scoped = is_scoped;
    member->name = parse_name(p);
    return is_template && at(p, TOKEN_LESS) ? parse_generic_arguments(p, member) : member;
}

Node *parse_type_or_value(Parser *p)
{
    return at_type_argument(p) ? parse_type(p) : parse_assignment(p);
}

// '<' [ argument { ',' argument } ] '>'
Node *parse_generic_arguments(Parser *p, Node *left)
{
    Node *generic = node_over(p, NODE_GENERIC, left);
    generic->loc = left ? left->loc : p->loc;
    bool in_angles = p->in_angles;
    p->in_angles = true;
    advance(p);
    if (!at(p, TOKEN_GREATER) && !at(p, TOKEN_SHIFT_RIGHT)) {
        do
            PARSER_PUSH(p, &generic->items, parse_type_or_value(p));
        while (accept_token(p, TOKEN_COMMA));
    }
    p->in_angles = in_angles;
    expect_closing_angle(p);
    return generic;
}

static Node *parse_array_suffix(Parser *p, Node *element)
{
    Node *array = node_over(p, NODE_INDEX, element);
    advance(p);
    if (!at(p, TOKEN_RIGHT_BRACKET))
        PARSER_PUSH(p, &array->items, parse_value(p));
    expect(p, TOKEN_RIGHT_BRACKET);
    return array;
}

// { '[' [ size ] ']' }, in C's order: the first is the outermost.
Node *parse_array_suffixes(Parser *p, Node *element)
{
    Node *type = element, **innermost = &type;
    while (at(p, TOKEN_LEFT_BRACKET)) {
        *innermost = parse_array_suffix(p, element);
        innermost = &(*innermost)->left;
    }
    return type;
}

// ( 'signed' | 'unsigned' ) [ 'int' | 'int2' | 'int64_t' | ... ]
static Node *parse_signed_type(Parser *p)
{
    bool is_unsigned = at_keyword(p, KEYWORD_UNSIGNED);
    Node *node = node_new(p, NODE_NAME);
    advance(p);
    const char *base = "int";
    if (is_integer_name(p, p->loc) && !followed_by(p, TOKEN_ASSIGN) && !followed_by(p, TOKEN_SEMICOLON))
        base = expect_name(p)->text;
    const char *signed_part = strstr(base, "int"); // as in min16int
    if (is_unsigned && signed_part && !strstr(base, "uint"))
        base = arena_printf(p->arena, "%.*su%s", (int)(signed_part - base), base, signed_part);
    node->name = parser_name(p, base);
    return node;
}

// '(' [ item { ',' item } ] ')', where an item is { modifier } type
static Node *parse_type_list(Parser *p, NodeKind kind)
{
    Node *list = node_new(p, kind);
    expect(p, TOKEN_LEFT_PAREN);
    while (!at(p, TOKEN_RIGHT_PAREN) && !p->failed) {
        Modifier *modifiers = NULL;
        for (; is_modifier_at(p, p->loc) && !p->failed; advance(p))
            modifier_add(p, &modifiers, p->token.text);
        Node *item = parse_type(p);
        if (modifiers) {
            item = node_over(p, NODE_MODIFIED, item);
            item->modifiers = modifiers;
        }
        PARSER_PUSH(p, &list->items, item);
        if (!accept_token(p, TOKEN_COMMA))
            break;
    }
    expect(p, TOKEN_RIGHT_PAREN);
    return list;
}

// 'functype' '(' types ')' '->' type
static Node *parse_function_type(Parser *p)
{
    advance(p);
    Node *type = parse_type_list(p, NODE_FUNCTION_TYPE);
    expect(p, TOKEN_ARROW);
    type->left = parse_type(p);
    return type;
}

// __first(T) and the other queries of a pack
static Node *parse_pack_query(Parser *p)
{
    Node *name = node_named(p, NODE_NAME, p->token.text);
    advance(p);
    Node *call = parse_type_list(p, NODE_CALL);
    call->left = name;
    return call;
}

static bool at_pack_query(const Parser *p)
{
    const Name *name = p->token.text;
    return followed_by(p, TOKEN_LEFT_PAREN) &&
           (name_is(name, "__first") || name_is(name, "__last") || name_is(name, "__packBranch") ||
            name_is(name, "__trimFirst") || name_is(name, "__trimLast"));
}

static Node *parse_type_head(Parser *p)
{
    Keyword keyword = token_keyword(&p->token);
    bool is_noise = keyword == KEYWORD_TYPENAME || keyword == KEYWORD_STRUCT || keyword == KEYWORD_ENUM ||
                    (keyword == KEYWORD_CLASS && !p->is_slang);
    if (is_noise && (followed_by(p, TOKEN_IDENTIFIER) || followed_by(p, TOKEN_SCOPE)))
        advance(p);
    if (keyword == KEYWORD_UNSIGNED || keyword == KEYWORD_SIGNED)
        return parse_signed_type(p);
    if (keyword == KEYWORD_FUNCTYPE && followed_by(p, TOKEN_LEFT_PAREN))
        return parse_function_type(p);
    if (at(p, TOKEN_LEFT_PAREN) && p->is_slang) {
        Node *tuple = parse_type_list(p, NODE_TUPLE);
        tuple->is_scoped = true;
        return tuple->items.count == 1 ? tuple->items.items[0] : tuple;
    }
    if (at_pack_query(p))
        return parse_pack_query(p);
    if (at(p, TOKEN_SCOPE) ||
        (at(p, TOKEN_IDENTIFIER) && !(keyword >= KEYWORD_IF && keyword <= KEYWORD_RETURN)))
        return parse_primary(p);
    parser_fail(p, "a type");
    return node_new(p, NODE_ERROR);
}

// named-type: head { '<' arguments '>' | ( '::' | '.' ) name }
Node *parse_named_type(Parser *p)
{
    for (Node *type = parse_type_head(p);;) {
        if (at(p, TOKEN_LESS) && type->kind != NODE_GENERIC)
            type = parse_generic_arguments(p, type);
        else if (at(p, TOKEN_SCOPE) || (at(p, TOKEN_DOT) && p->is_slang))
            type = parse_member(p, type);
        else
            return type;
    }
}

// named-type { '[' [ size ] ']' | '*' }
static Node *parse_suffixed_type(Parser *p)
{
    Node *type = parse_named_type(p);
    if (!p->is_slang)
        return parse_array_suffixes(p, type);
    for (;;) {
        if (at(p, TOKEN_LEFT_BRACKET)) {
            type = parse_array_suffix(p, type);
        } else if (at(p, TOKEN_STAR)) {
            type = node_over(p, NODE_POINTER, type);
            advance(p);
        } else {
            return type;
        }
    }
}

static bool at_type_modifier(const Parser *p)
{
    Keyword keyword = token_keyword(&p->token);
    if (keyword == KEYWORD_DYN || keyword == KEYWORD_SOME)
        return p->is_slang && followed_by(p, TOKEN_IDENTIFIER);
    return keyword >= KEYWORD_CONST && keyword <= KEYWORD_REORDERCOHERENT &&
           (followed_by(p, TOKEN_IDENTIFIER) || followed_by(p, TOKEN_SCOPE));
}

// type: ( modifier | 'expand' | 'each' ) type | suffixed { '&' suffixed }
Node *parse_type(Parser *p)
{
    Node *type;
    compile_enter(p->compile, p->loc);
    bool is_pack_word = p->is_slang && (at_keyword(p, KEYWORD_EXPAND) || at_keyword(p, KEYWORD_EACH)) &&
                        (followed_by(p, TOKEN_IDENTIFIER) || followed_by(p, TOKEN_LEFT_PAREN));
    if (is_pack_word) {
        type = node_new(p, at_keyword(p, KEYWORD_EXPAND) ? NODE_EXPAND : NODE_EACH);
        advance(p);
        type->left = parse_type(p);
    } else if (at_type_modifier(p)) {
        type = node_new(p, NODE_MODIFIED);
        for (; at_type_modifier(p); advance(p)) {
            if (p->is_slang && at_keyword(p, KEYWORD_VOLATILE))
                report_error(p->compile, p->loc, CODE_MISPLACED, "'volatile' cannot be part of a type");
            modifier_add(p, &type->modifiers, p->token.text);
        }
        type->left = parse_type(p);
    } else {
        type = parse_suffixed_type(p);
        while (p->is_slang && at(p, TOKEN_AMPERSAND)) {
            type = node_over(p, NODE_BINARY, type);
            type->op = OPERATOR_BIT_AND;
            advance(p);
            type->right = parse_suffixed_type(p);
        }
    }
    compile_leave(p->compile);
    return type;
}
