// Functions, subscripts and properties: their parameters, accessors and bodies.

#include "core/syntax/grammar.h"

// { modifier } ( type [ name ] { '[' size ']' } | name ':' { modifier } type ) semantics [ '=' value ]
static void parse_parameter(Parser *p, Decl *function)
{
    Modifiers modifiers = {0};
    parse_modifiers(p, &modifiers);
    Node *type = NULL;
    Loc name = 0;
    bool is_untyped = function->kind == DECL_ACCESSOR && followed_by(p, TOKEN_RIGHT_PAREN);
    if (p->is_slang && at(p, TOKEN_IDENTIFIER) && (followed_by(p, TOKEN_COLON) || is_untyped)) {
        name = p->loc;
        advance(p);
        if (accept_token(p, TOKEN_COLON)) {
            parse_modifiers(p, &modifiers);
            type = parse_type(p);
        }
    } else {
        type = parse_type(p);
        if (is_modifier_at(p, p->loc))
            parse_modifiers(p, &modifiers);
        if (at(p, TOKEN_IDENTIFIER)) {
            name = p->loc;
            advance(p);
        }
        type = parse_array_suffixes(p, type);
    }

    Decl *parameter =
        parser_new_decl(p, DECL_PARAMETER, (Container){function, &function->parameters}, &modifiers);
    parameter->loc = name ? name : p->loc - 1;
    parameter->name =
        name ? p->tokens[name].text
             : parser_name(p, arena_printf(p->arena, "<parameter %u>", function->parameters.count));
    parameter->type = type;
    parse_semantics(p, parameter);
    if (accept_token(p, TOKEN_ASSIGN))
        parameter->value = parse_value(p);
}

// '(' [ 'void' | parameter { ',' parameter } ] ')'
void parse_parameters(Parser *p, Decl *function)
{
    expect(p, TOKEN_LEFT_PAREN);
    if (followed_by(p, TOKEN_RIGHT_PAREN) && name_is(p->token.text, "void"))
        advance(p);
    if (!at(p, TOKEN_RIGHT_PAREN)) {
        do
            parse_parameter(p, function);
        while (accept_token(p, TOKEN_COMMA) && !(p->is_slang && at(p, TOKEN_RIGHT_PAREN)));
    }
    expect(p, TOKEN_RIGHT_PAREN);
}

static void skip_body(Parser *p, Decl *function)
{
    if (at(p, TOKEN_SEMICOLON) && followed_by(p, TOKEN_LEFT_BRACE) && p->defers) {
        report_error(p->compile, p->loc, CODE_MISPLACED, "this ';' separates the function from its body");
        advance(p);
    }
    if (at(p, TOKEN_LEFT_BRACE))
        function->body = skip_group(p, TOKEN_LEFT_BRACE);
    else if (!accept_token(p, TOKEN_SEMICOLON))
        parser_fail(p, "a body or ';'");
}

// parameters { '[' size ']' } { 'const' | 'throws' type | '->' type | semantics | where } ( body | ';' )
void parse_function_rest(Parser *p, Decl *function)
{
    parse_parameters(p, function);
    if (!p->is_slang)
        function->type = parse_array_suffixes(p, function->type);
    for (;;) {
        if (accept_keyword(p, KEYWORD_CONST))
            function->flags |= DECL_CONST;
        else if (p->is_slang && accept_keyword(p, KEYWORD_THROWS))
            function->throws = parse_type(p);
        else if (accept_token(p, TOKEN_ARROW))
            function->type = parse_type(p);
        else if (at(p, TOKEN_COLON))
            parse_semantics(p, function);
        else if (p->is_slang && at_keyword(p, KEYWORD_WHERE))
            parse_where_clauses(p, function);
        else
            break;
    }
    skip_body(p, function);
}

// '__func_extension' [ generics ] ( 'fwd_diff' | 'bwd_diff' ) '(' function ')' function-rest
// It becomes a function with the attribute that says the same.
void parse_function_extension(Parser *p, Decl *function)
{
    function->name = parser_name(p, arena_printf(p->arena, "<derivative %u>", p->loc));
    advance(p);
    parse_own_generics(p, function);
    bool is_forward = name_is(p->token.text, "fwd_diff");
    if (!is_forward && !name_is(p->token.text, "bwd_diff"))
        parser_refuse(p, "'__func_extension' of anything but 'fwd_diff' and 'bwd_diff'");
    Modifier *attribute = modifier_add(
        p, &function->modifiers, parser_name(p, is_forward ? "ForwardDerivativeOf" : "BackwardDerivativeOf"));
    attribute->is_attribute = true;
    advance(p);
    expect(p, TOKEN_LEFT_PAREN);
    PARSER_PUSH(p, &attribute->arguments, parse_value(p));
    expect(p, TOKEN_RIGHT_PAREN);
    parse_function_rest(p, function);
}

// { modifier } ( 'get' | 'set' | 'ref' ) [ parameters ] ( body | ';' )
static void parse_accessor(Parser *p, Decl *owner)
{
    Modifiers modifiers = {0};
    parse_modifiers(p, &modifiers);
    const Name *name = p->token.text;
    if (!name_is(name, "get") && !name_is(name, "set") && !name_is(name, "ref"))
        parser_fail(p, "'get', 'set' or 'ref'");
    Decl *accessor = parser_new_decl(p, DECL_ACCESSOR, (Container){owner, &owner->members}, &modifiers);
    accessor->name = expect_name(p);
    if (at(p, TOKEN_LEFT_PAREN))
        parse_parameters(p, accessor);
    parse_semantics(p, accessor);
    skip_body(p, accessor);
}

// ';' | '{' { accessor } '}'
static void parse_accessors(Parser *p, Decl *owner)
{
    if (!accept_token(p, TOKEN_SEMICOLON)) {
        expect(p, TOKEN_LEFT_BRACE);
        while (!at(p, TOKEN_RIGHT_BRACE) && !at(p, TOKEN_END))
            if (!accept_token(p, TOKEN_SEMICOLON))
                parse_accessor(p, owner);
        expect(p, TOKEN_RIGHT_BRACE);
    }
    if (!owner->members.count) {
        Decl *getter = parser_new_decl(p, DECL_ACCESSOR, (Container){owner, &owner->members}, NULL);
        getter->name = parser_name(p, "get");
        getter->loc = owner->loc;
    }
}

// '__subscript' [ generics ] parameters '->' type where accessors
void parse_subscript(Parser *p, Decl *subscript)
{
    subscript->name = parser_name(p, "operator[]");
    advance(p);
    parse_own_generics(p, subscript);
    parse_parameters(p, subscript);
    expect(p, TOKEN_ARROW);
    subscript->type = parse_type(p);
    parse_where_clauses(p, subscript);
    parse_accessors(p, subscript);
}

// 'property' ( name ':' type | type name { '[' size ']' } ) accessors
void parse_property(Parser *p, Decl *property)
{
    advance(p);
    Node *type = followed_by(p, TOKEN_COLON) ? NULL : parse_type(p);
    property->loc = p->loc;
    property->name = expect_name(p);
    if (!type)
        advance(p);
    property->type = type ? parse_array_suffixes(p, type) : parse_type(p);
    parse_accessors(p, property);
}
