// The parser's state, and the rules of the grammar that its files share.
//
// It never backtracks: where the grammar is ambiguous, lookahead.c scans the tokens ahead. After a
// syntax error every token reads as TOKEN_END, so all rules return, up to a list that can recover.

#ifndef KILN_SYNTAX_GRAMMAR_H
#define KILN_SYNTAX_GRAMMAR_H

#include "core/syntax/codes.h"
#include "core/syntax/parser.h"
#include "core/syntax/token.h"

typedef struct ShadowedName {
    const Name *name;
    NameClass earlier;
} ShadowedName;

typedef struct Parser {
    Compile *compile;
    Arena *arena;
    const Token *tokens;
    Loc loc, end;
    Token token; // the one at `loc`, or what is left of a `>>` there
    const NameOracle *oracle;
    bool is_slang, has_templates;
    bool defers;    // outside a body, where names are not yet known
    bool in_angles; // `>` closes a list, and is no operator
    bool failed;
    Map names; // the NameClass of what the text itself declares
    VEC(ShadowedName) shadowed;
} Parser;

// All that may stand before a declaration.
typedef struct Modifiers {
    uint32_t flags;
    Modifier *first;
    DeclVec generics;
} Modifiers;

// Where declarations go.
typedef struct Container {
    Decl *parent;
    DeclVec *decls;
} Container;

#define PARSER_PUSH(p, vec, item) VEC_PUSH((p)->arena, vec, item)

static inline const Token *token_at(const Parser *p, Loc loc)
{
    return &p->tokens[loc < p->end ? loc : 0];
}

static inline TokenKind kind_at(const Parser *p, Loc loc)
{
    return (TokenKind)token_at(p, loc)->kind;
}

static inline Keyword keyword_at(const Parser *p, Loc loc)
{
    return token_keyword(token_at(p, loc));
}

static inline void parser_move(Parser *p, Loc loc)
{
    if (p->failed)
        return;
    p->loc = loc < p->end ? loc : p->end;
    p->token = *token_at(p, loc);
}

static inline void advance(Parser *p)
{
    parser_move(p, p->loc + 1);
}

static inline bool at(const Parser *p, TokenKind kind)
{
    return p->token.kind == kind;
}

static inline bool at_keyword(const Parser *p, Keyword keyword)
{
    return token_keyword(&p->token) == keyword;
}

static inline bool followed_by(const Parser *p, TokenKind kind)
{
    return kind_at(p, p->loc + 1) == kind;
}

static inline bool accept_token(Parser *p, TokenKind kind)
{
    bool is_there = at(p, kind);
    if (is_there)
        advance(p);
    return is_there;
}

static inline bool accept_keyword(Parser *p, Keyword keyword)
{
    bool is_there = at_keyword(p, keyword);
    if (is_there)
        advance(p);
    return is_there;
}

// parser.c
void parser_fail(Parser *p, const char *expected);
void parser_refuse(Parser *p, const char *feature);
void parser_recover(Parser *p, Loc start); // passes the statement or declaration that began there
void expect(Parser *p, TokenKind kind);
void expect_closing_angle(Parser *p);
const Name *expect_name(Parser *p);
TokenRange skip_group(Parser *p, TokenKind opening);
Node *node_new(Parser *p, NodeKind kind); // at the current token
Node *node_over(Parser *p, NodeKind kind, Node *left);
Node *node_named(Parser *p, NodeKind kind, const Name *name);
Decl *parser_new_decl(Parser *p, DeclKind kind, Container container, const Modifiers *modifiers);
const Name *parser_name(Parser *p, const char *text);
void names_declare(Parser *p, const Name *name, NameClass class);
void names_restore(Parser *p, uint32_t shadowed_count);
NameClass names_classify(Parser *p, const Node *name);

// lookahead.c: each scan returns the place after what starts at `loc`, or 0 if no such thing does.
Loc scan_group(const Parser *p, Loc loc); // (...), [...] or {...}
Loc scan_angles(const Parser *p, Loc loc);
Loc scan_type(const Parser *p, Loc loc);
Loc scan_expression(const Parser *p, Loc loc);  // up to a comma or closing bracket; never 0
bool starts_operand(const Parser *p, Loc loc);  // whether a word or literal there can begin one
bool is_integer_name(const Parser *p, Loc loc); // one that `unsigned` may precede
bool is_modifier_at(const Parser *p, Loc loc);
bool at_declaration(Parser *p);
bool at_cast(Parser *p);
bool at_lambda(const Parser *p);
bool at_generic_arguments(Parser *p, const Node *left);
bool at_type_argument(Parser *p);

// parse_expression.c
Node *parse_expression(Parser *p);
Node *parse_assignment(Parser *p);
Node *parse_binary(Parser *p, unsigned weakest);
Node *parse_primary(Parser *p);
Node *parse_value(Parser *p);      // an initializer or argument, deferred if need be
const Name *parse_name(Parser *p); // also an operator's

// parse_literal.c
Node *parse_number(Parser *p);
Node *parse_character(Parser *p);
Node *parse_string(Parser *p);

// parse_type.c
Node *parse_type(Parser *p);
Node *parse_named_type(Parser *p);
Node *parse_array_suffixes(Parser *p, Node *element);
Node *parse_type_or_value(Parser *p);
Node *parse_member(Parser *p, Node *left);
Node *parse_generic_arguments(Parser *p, Node *left);

// parse_modifier.c
void parse_attributes(Parser *p, Modifier **list);
void parse_modifiers(Parser *p, Modifiers *modifiers);
void parse_semantics(Parser *p, Decl *decl);
Modifier *modifier_add(Parser *p, Modifier **list, const Name *name);

// parse_generic.c
void parse_generic_parameters(Parser *p, DeclVec *generics);
void parse_own_generics(Parser *p, Decl *decl); // the <...> after a name, if any
void parse_bases(Parser *p, Decl *decl);
void parse_constraint(Parser *p, Decl *decl);
void parse_where_clauses(Parser *p, Decl *decl);

// parse_declaration.c, parse_function.c and parse_aggregate.c
void parse_declaration(Parser *p, Container container, Modifier *attributes);
void parse_declaration_list(Parser *p, Decl *parent); // up to `}` or the end
void parse_members(Parser *p, Decl *parent);
void parse_parameters(Parser *p, Decl *function);
void parse_function_rest(Parser *p, Decl *function); // from its parameters on
void parse_function_extension(Parser *p, Decl *function);
void parse_subscript(Parser *p, Decl *subscript);
void parse_property(Parser *p, Decl *property);
bool at_aggregate(const Parser *p);
Decl *parse_aggregate(Parser *p, Container container, const Modifiers *modifiers);
void parse_extension(Parser *p, Decl *extension);
void parse_namespace(Parser *p, Container container, const Modifiers *modifiers);

// parse_statement.c and parse_assembly.c
Node *parse_block(Parser *p);
Node *parse_assembly(Parser *p);

#endif
