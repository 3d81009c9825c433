// Declarations that hold others: structs, interfaces, enums, extensions and namespaces.

#include "core/syntax/grammar.h"

// Tells `struct S {...}` from the `struct S x;` that only mentions S.
bool at_aggregate(const Parser *p)
{
    Keyword keyword = token_keyword(&p->token);
    if (keyword < KEYWORD_STRUCT || keyword > KEYWORD_ENUM)
        return false;
    TokenKind next = kind_at(p, p->loc + 1);
    if (next != TOKEN_IDENTIFIER)
        return next == TOKEN_LEFT_BRACE || next == TOKEN_COLON ||
               (next == TOKEN_LEFT_BRACKET && keyword == KEYWORD_STRUCT);
    if (keyword_at(p, p->loc + 1) == KEYWORD_CLASS || keyword_at(p, p->loc + 1) == KEYWORD_STRUCT)
        return true;
    Loc after = scan_type(p, p->loc + 1);
    return !after || kind_at(p, after) != TOKEN_IDENTIFIER || keyword_at(p, after) == KEYWORD_WHERE;
}

// '{' { declaration } '}'
void parse_members(Parser *p, Decl *parent)
{
    uint32_t scope = p->shadowed.count;
    expect(p, TOKEN_LEFT_BRACE);
    parse_declaration_list(p, parent);
    expect(p, TOKEN_RIGHT_BRACE);
    names_restore(p, scope);
}

// '{' [ case { ',' case } [ ',' ] ] '}', where a case is attributes name [ '=' value ]
static void parse_enum_cases(Parser *p, Decl *enumeration)
{
    expect(p, TOKEN_LEFT_BRACE);
    while (!at(p, TOKEN_RIGHT_BRACE) && !p->failed) {
        Modifiers modifiers = {0};
        parse_attributes(p, &modifiers.first);
        Decl *each =
            parser_new_decl(p, DECL_ENUM_CASE, (Container){enumeration, &enumeration->members}, &modifiers);
        each->name = expect_name(p);
        if (accept_token(p, TOKEN_ASSIGN))
            each->value = parse_value(p);
        if (!accept_token(p, TOKEN_COMMA))
            break;
    }
    expect(p, TOKEN_RIGHT_BRACE);
}

static void parse_aggregate_name(Parser *p, Decl *decl)
{
    decl->loc = p->loc;
    if (at(p, TOKEN_IDENTIFIER) || decl->kind == DECL_INTERFACE) {
        decl->name = expect_name(p);
        return;
    }
    decl->name = parser_name(p, arena_printf(p->arena, "<anonymous %u>", p->loc));
    if (decl->kind == DECL_ENUM && p->is_slang)
        modifier_add(p, &decl->modifiers, parser_name(p, "UnscopedEnum"))->is_attribute = true;
}

// ( 'struct' | 'class' | 'interface' | 'enum' [ 'class' ] ) attributes [ name ] [ generics ] bases where
//     ( members | '=' type | nothing )
Decl *parse_aggregate(Parser *p, Container container, const Modifiers *modifiers)
{
    DeclKind kind = at_keyword(p, KEYWORD_ENUM)        ? DECL_ENUM
                    : at_keyword(p, KEYWORD_INTERFACE) ? DECL_INTERFACE
                                                       : DECL_STRUCT;
    Decl *decl = parser_new_decl(p, kind, container, modifiers);
    if (p->is_slang && at_keyword(p, KEYWORD_CLASS))
        modifier_add(p, &decl->modifiers, p->token.text);
    advance(p);
    if (kind == DECL_ENUM && (accept_keyword(p, KEYWORD_CLASS) || accept_keyword(p, KEYWORD_STRUCT)))
        decl->flags |= DECL_SCOPED;
    if (at(p, TOKEN_LEFT_BRACKET) && p->token.flags & TOKEN_HAS_TUPLES)
        report_error(p->compile, p->loc, CODE_MISPLACED,
                     "since Slang 2026, attributes stand before 'struct'");
    parse_attributes(p, &decl->modifiers);
    parse_aggregate_name(p, decl);
    parse_own_generics(p, decl);
    names_declare(p, decl->name, decl->generics.count ? NAME_GENERIC_TYPE : NAME_TYPE);
    parse_bases(p, decl);
    parse_where_clauses(p, decl);

    if (p->is_slang && kind == DECL_STRUCT && accept_token(p, TOKEN_ASSIGN))
        decl->type = parse_type(p);
    else if (at(p, TOKEN_SEMICOLON))
        decl->flags |= DECL_FORWARD;
    else if (kind == DECL_ENUM)
        parse_enum_cases(p, decl);
    else
        parse_members(p, decl);
    return decl;
}

// 'extension' [ generics ] type bases where members
void parse_extension(Parser *p, Decl *extension)
{
    advance(p);
    parse_own_generics(p, extension);
    VEC_EACH (generic, &extension->generics)
        if ((*generic)->value)
            report_error(p->compile, (*generic)->loc, CODE_MISPLACED,
                         "an extension's parameters are inferred, so they take no default");
    extension->loc = p->loc;
    extension->type = parse_type(p);
    parse_bases(p, extension);
    parse_where_clauses(p, extension);
    parse_members(p, extension);
}

// 'namespace' [ name { ( '.' | '::' ) name } ] members
void parse_namespace(Parser *p, Container container, const Modifiers *modifiers)
{
    uint32_t nesting = p->compile->nesting;
    advance(p);
    // Nothing is linked, so a namespace without a name hides nothing.
    if (!at(p, TOKEN_LEFT_BRACE) || !container.parent) {
        do {
            compile_enter(p->compile, p->loc);
            Decl *space = parser_new_decl(p, DECL_NAMESPACE, container, modifiers);
            space->name = expect_name(p);
            container = (Container){space, &space->members};
        } while (accept_token(p, TOKEN_DOT) || accept_token(p, TOKEN_SCOPE));
    }
    p->compile->nesting = nesting;
    parse_members(p, container.parent);
}
