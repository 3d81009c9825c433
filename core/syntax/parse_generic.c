// Generic and template parameters, and the constraints on them.

#include "core/syntax/grammar.h"

#include <string.h>

static bool accept_before_name(Parser *p, Keyword keyword)
{
    return followed_by(p, TOKEN_IDENTIFIER) && accept_keyword(p, keyword);
}

// [ 'template' parameters ] [ 'typename' | 'class' | 'each' ] name [ ':' type ] [ '=' type ]
// 'let' [ 'each' ] name [ ':' type ] [ '=' value ]
// [ 'each' ] type name [ '=' value ]
static void parse_generic_parameter(Parser *p, DeclVec *generics)
{
    bool is_template = !p->is_slang && followed_by(p, TOKEN_LESS) && accept_keyword(p, KEYWORD_TEMPLATE);
    if (is_template) {
        compile_enter(p->compile, p->loc);
        parse_generic_parameters(p, &(DeclVec){0});
        compile_leave(p->compile);
    }
    bool is_let = p->is_slang && accept_before_name(p, KEYWORD_LET);
    bool is_pack = p->is_slang && accept_before_name(p, KEYWORD_EACH);
    Loc after_type = scan_type(p, p->loc);
    bool is_dependent_type = at_keyword(p, KEYWORD_TYPENAME) && kind_at(p, after_type) == TOKEN_IDENTIFIER;
    bool is_type =
        !is_dependent_type && (accept_keyword(p, KEYWORD_TYPENAME) || accept_keyword(p, KEYWORD_CLASS));
    bool has_leading_type =
        !is_let && !is_type && (!p->is_slang || (after_type && kind_at(p, after_type) == TOKEN_IDENTIFIER));
    Node *type = has_leading_type ? parse_type(p) : NULL;

    Decl *parameter = parser_new_decl(p, is_let || type ? DECL_GENERIC_VALUE : DECL_GENERIC_TYPE,
                                      (Container){NULL, generics}, NULL);
    parameter->flags |= is_pack ? DECL_PACK : is_template ? DECL_TEMPLATE : 0;
    parameter->type = type;
    if (at(p, TOKEN_IDENTIFIER) || p->is_slang)
        parameter->name = expect_name(p);
    else
        parameter->name = parser_name(p, arena_printf(p->arena, "<parameter %u>", generics->count));
    if (!type && accept_token(p, TOKEN_COLON)) {
        if (is_let)
            parameter->type = parse_type(p);
        else
            PARSER_PUSH(p, &parameter->bases, parse_type(p));
    }
    if (accept_token(p, TOKEN_ASSIGN))
        parameter->value = parameter->kind == DECL_GENERIC_TYPE ? parse_type(p) : parse_assignment(p);
}

// '<' [ parameter { ',' parameter } ] '>'
void parse_generic_parameters(Parser *p, DeclVec *generics)
{
    bool in_angles = p->in_angles;
    p->in_angles = true;
    advance(p);
    if (!at(p, TOKEN_GREATER)) {
        do
            parse_generic_parameter(p, generics);
        while (accept_token(p, TOKEN_COMMA));
    }
    p->in_angles = in_angles;
    expect_closing_angle(p);
}

void parse_own_generics(Parser *p, Decl *decl)
{
    if (decl->flags & DECL_TEMPLATE && !p->is_slang)
        map_put(p->compile->arena, &p->compile->template_names, MAP_KEY(decl->name), true);
    if (!at(p, TOKEN_LESS))
        return;
    if (decl->flags & DECL_TEMPLATE) {
        decl->flags |= DECL_SPECIALIZED;
        decl->specialized = parse_generic_arguments(p, NULL)->items;
    } else if (p->is_slang) {
        parse_generic_parameters(p, &decl->generics);
        VEC_EACH (generic, &decl->generics)
            (*generic)->parent = decl;
    }
}

// [ ':' type { ',' type } ]
void parse_bases(Parser *p, Decl *decl)
{
    if (!accept_token(p, TOKEN_COLON))
        return;
    do {
        if (!p->is_slang)
            accept_before_name(p, KEYWORD_PUBLIC);
        PARSER_PUSH(p, &decl->bases, parse_type(p));
    } while (accept_token(p, TOKEN_COMMA));
}

static bool accept_word(Parser *p, const char *word)
{
    return name_is(p->token.text, word) && accept_token(p, TOKEN_IDENTIFIER);
}

static bool clause_is_compound(const Parser *p)
{
    for (Loc loc = p->loc; keyword_at(p, loc) != KEYWORD_WHERE; loc++) {
        TokenKind kind = kind_at(p, loc);
        if (kind == TOKEN_AND || kind == TOKEN_OR)
            return true;
        if (kind == TOKEN_END || kind == TOKEN_COMMA || kind == TOKEN_LEFT_BRACE || kind == TOKEN_SEMICOLON)
            break;
    }
    return false;
}

// Whether what follows starts with a type, and not with a query such as nonempty(T) or a comparison.
static bool at_type_constraint(const Parser *p)
{
    TokenKind next = kind_at(p, scan_type(p, p->loc));
    if (next != TOKEN_LEFT_PAREN)
        return next == TOKEN_COLON || (next == TOKEN_EQUAL && !clause_is_compound(p));
    const Name *name = p->token.text;
    return name && !name->keyword && !name_is(name, "nonempty") && strncmp(name->text, "__", 2) != 0;
}

// [ 'optional' ] ( type ':' type { ',' type } | type '==' type | type '(' type ')' [ 'implicit' ] |
// expression )
void parse_constraint(Parser *p, Decl *decl)
{
    Constraint constraint = {.kind = CONSTRAINT_CONDITION, .loc = p->loc};
    constraint.is_optional = followed_by(p, TOKEN_IDENTIFIER) && accept_word(p, "optional");
    bool starts_with_type = at_type_constraint(p);
    constraint.left = starts_with_type ? parse_type(p) : parse_binary(p, 1);
    if (accept_token(p, TOKEN_COLON)) {
        constraint.kind = CONSTRAINT_CONFORMS;
        constraint.right = parse_type(p);
        while (at(p, TOKEN_COMMA) && kind_at(p, scan_type(p, p->loc + 1)) != TOKEN_COLON) {
            PARSER_PUSH(p, &decl->constraints, constraint);
            advance(p);
            constraint.right = parse_type(p);
        }
    } else if (accept_token(p, TOKEN_EQUAL)) {
        constraint.kind = CONSTRAINT_EQUAL;
        Loc end = scan_type(p, p->loc);
        bool is_type = end && !token_precedence(kind_at(p, end)) && kind_at(p, end) != TOKEN_LEFT_PAREN;
        constraint.right = is_type ? parse_type(p) : parse_binary(p, 1);
    } else if (starts_with_type) {
        constraint.kind = CONSTRAINT_CONVERTS;
        expect(p, TOKEN_LEFT_PAREN);
        constraint.right = parse_type(p);
        expect(p, TOKEN_RIGHT_PAREN);
        constraint.is_implicit = accept_word(p, "implicit");
    }
    PARSER_PUSH(p, &decl->constraints, constraint);
}

// { 'where' constraint { ',' constraint } }
void parse_where_clauses(Parser *p, Decl *decl)
{
    while (p->is_slang && accept_keyword(p, KEYWORD_WHERE)) {
        do
            parse_constraint(p, decl);
        while (accept_token(p, TOKEN_COMMA));
    }
}
