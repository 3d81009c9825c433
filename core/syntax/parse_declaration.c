// Declarations: which kind each is, and those that are short.

#include "core/syntax/grammar.h"

// C's declarators

// Old effect files give a variable annotations and states, which dxc ignores too.
static void skip_effect_syntax(Parser *p)
{
    if (at(p, TOKEN_LESS) && p->defers) {
        while (!at(p, TOKEN_GREATER) && !at(p, TOKEN_END))
            advance(p);
        expect(p, TOKEN_GREATER);
    }
    if (at(p, TOKEN_ASSIGN) && name_is(token_at(p, p->loc + 1)->text, "sampler_state"))
        parser_move(p, p->loc + 2);
    if (at(p, TOKEN_LEFT_BRACE) && p->defers && kind_at(p, p->loc + 2) == TOKEN_ASSIGN)
        skip_group(p, TOKEN_LEFT_BRACE);
}

// { '[' size ']' } semantics [ '=' value ]
static void parse_variable_rest(Parser *p, Decl *variable)
{
    for (const Modifier *modifier = variable->modifiers; modifier; modifier = modifier->next)
        variable->flags |= modifier->name->keyword == KEYWORD_CONSTEXPR ? DECL_CONST : 0;
    if (keyword_at(p, variable->loc) == KEYWORD_OPERATOR && !variable->name->keyword)
        report_error(p->compile, variable->loc, CODE_MISPLACED, "only a function can be named '%s'",
                     variable->name->text);
    if (variable->flags & DECL_CONST && variable->type->kind == NODE_POINTER) {
        report_error(p->compile, variable->loc, CODE_MISPLACED,
                     "'const' is ambiguous on a pointer written with '*'");
        report_hint(p->compile, "write 'let', or 'Ptr<T, Access.Read>'");
    }
    variable->type = parse_array_suffixes(p, variable->type);
    parse_semantics(p, variable);
    skip_effect_syntax(p);
    names_declare(p, variable->name, NAME_VALUE);
    if (accept_token(p, TOKEN_ASSIGN))
        variable->value = parse_value(p);
}

static bool at_qualifier(const Parser *p)
{
    Loc after = followed_by(p, TOKEN_LESS) ? scan_angles(p, p->loc + 1) : p->loc + 1;
    return at(p, TOKEN_IDENTIFIER) && kind_at(p, after) == TOKEN_SCOPE;
}

// { name [ '<' arguments '>' ] '::' } name
static void parse_declared_name(Parser *p, Decl *decl)
{
    while (at_qualifier(p)) {
        Node *qualifier = node_over(p, decl->qualifier ? NODE_MEMBER : NODE_NAME, decl->qualifier);
        qualifier->is_scoped = decl->qualifier;
        qualifier->name = expect_name(p);
        decl->qualifier = at(p, TOKEN_LESS) ? parse_generic_arguments(p, qualifier) : qualifier;
        expect(p, TOKEN_SCOPE);
    }
    decl->loc = p->loc;
    bool is_padding = at(p, TOKEN_COLON) && followed_by(p, TOKEN_NUMBER) && !p->is_slang; // int : 8;
    decl->name = is_padding ? parser_name(p, arena_printf(p->arena, "<padding %u>", p->loc)) : parse_name(p);
    parse_own_generics(p, decl);
}

static Node *parse_pointers(Parser *p, Node *type)
{
    for (; p->is_slang && at(p, TOKEN_STAR); advance(p))
        type = node_over(p, NODE_POINTER, type);
    return type;
}

// declarator ( function-rest | variable-rest { ',' declarator variable-rest } ';' )
static void parse_declarators(Parser *p, Container container, const Modifiers *modifiers, Node *type)
{
    bool is_first = true;
    do {
        Decl *decl = parser_new_decl(p, DECL_VARIABLE, container, modifiers);
        decl->type = parse_pointers(p, type);
        parse_declared_name(p, decl);
        if (is_first && at(p, TOKEN_LEFT_PAREN)) {
            decl->kind = DECL_FUNCTION;
            names_declare(p, decl->name, NAME_GENERIC_VALUE);
            parse_function_rest(p, decl);
            return;
        }
        parse_variable_rest(p, decl);
        is_first = false;
    } while (accept_token(p, TOKEN_COMMA));
    expect(p, TOKEN_SEMICOLON);
}

static Node *name_declared_type(Parser *p, const Decl *decl)
{
    Node *type = node_named(p, NODE_NAME, decl->name);
    type->loc = decl->loc;
    return type;
}

// Slang needs no `;` after a closing brace, so what follows may be the next declaration.
static bool at_trailing_declarator(const Parser *p)
{
    if (!at(p, TOKEN_IDENTIFIER))
        return false;
    Loc after = p->loc + 1;
    while (after && kind_at(p, after) == TOKEN_LEFT_BRACKET)
        after = scan_group(p, after);
    TokenKind kind = kind_at(p, after);
    bool is_statement = token_keyword(&p->token) >= KEYWORD_IF && token_keyword(&p->token) <= KEYWORD_DISCARD;
    return !is_statement &&
           (kind == TOKEN_SEMICOLON || kind == TOKEN_COMMA || kind == TOKEN_ASSIGN || kind == TOKEN_COLON);
}

// aggregate [ declarators | ';' ]
static void parse_aggregate_declaration(Parser *p, Container container, const Modifiers *modifiers)
{
    Decl *decl = parse_aggregate(p, container, modifiers);
    if (at_trailing_declarator(p)) {
        decl->flags &= ~(uint32_t)(DECL_STATIC | DECL_CONST | DECL_UNIFORM | DECL_GROUPSHARED | DECL_EXTERN);
        decl->modifiers = decl->kind == DECL_STRUCT ? NULL : decl->modifiers;
        parse_declarators(p, container, modifiers, name_declared_type(p, decl));
    } else if (!accept_token(p, TOKEN_SEMICOLON) && (!p->is_slang || decl->type)) {
        expect(p, TOKEN_SEMICOLON);
    }
}

// 'typedef' ( type | aggregate ) name { '[' size ']' } { ',' ... } ';'
static void parse_typedef(Parser *p, Container container, const Modifiers *modifiers)
{
    advance(p);
    Decl *aggregate = at_aggregate(p) ? parse_aggregate(p, container, modifiers) : NULL;
    Node *type = aggregate ? name_declared_type(p, aggregate) : parse_type(p);
    do {
        // `typedef struct S {...} S;` declares nothing more.
        bool repeats = aggregate && p->token.text == aggregate->name;
        Decl *alias = parser_new_decl(p, DECL_TYPEDEF, repeats ? (Container){0} : container, modifiers);
        alias->name = expect_name(p);
        alias->type = parse_array_suffixes(p, type);
        names_declare(p, alias->name, NAME_TYPE);
    } while (accept_token(p, TOKEN_COMMA));
    if (!p->is_slang || at(p, TOKEN_SEMICOLON)) // slangc needs none
        expect(p, TOKEN_SEMICOLON);
}

// Declarations that open with a word

static Decl *parse_keyword_and_name(Parser *p, DeclKind kind, Container container, const Modifiers *modifiers)
{
    advance(p);
    Decl *decl = parser_new_decl(p, kind, container, modifiers);
    decl->name = parse_name(p);
    parse_own_generics(p, decl);
    return decl;
}

// ( 'typealias' | 'using' ) name [ generics ] where '=' type where ';'
static void parse_alias(Parser *p, Container container, const Modifiers *modifiers)
{
    Decl *alias = parse_keyword_and_name(p, DECL_TYPEDEF, container, modifiers);
    parse_attributes(p, &alias->modifiers);
    parse_where_clauses(p, alias);
    expect(p, TOKEN_ASSIGN);
    alias->type = parse_type(p);
    parse_where_clauses(p, alias);
    names_declare(p, alias->name, alias->generics.count ? NAME_GENERIC_TYPE : NAME_TYPE);
    expect(p, TOKEN_SEMICOLON);
}

// 'using' [ 'namespace' ] type ';' | alias
static void parse_using(Parser *p, Container container, const Modifiers *modifiers)
{
    if (kind_at(p, p->loc + 2) == TOKEN_ASSIGN || kind_at(p, p->loc + 2) == TOKEN_LEFT_BRACKET) {
        parse_alias(p, container, modifiers);
        return;
    }
    advance(p);
    accept_keyword(p, KEYWORD_NAMESPACE);
    parser_new_decl(p, DECL_USING, container, modifiers)->type = parse_type(p);
    expect(p, TOKEN_SEMICOLON);
}

// ( 'let' | 'var' | '__generic_value_param' ) name [ ':' type ] semantics [ '=' value ] ';'
static void parse_binding(Parser *p, DeclKind kind, Container container, const Modifiers *modifiers)
{
    bool is_let = at_keyword(p, KEYWORD_LET);
    Decl *variable = parse_keyword_and_name(p, kind, container, modifiers);
    variable->flags |= is_let ? DECL_CONST : 0;
    if (accept_token(p, TOKEN_COLON))
        variable->type = parse_type(p);
    parse_semantics(p, variable);
    if (accept_token(p, TOKEN_ASSIGN))
        variable->value = parse_value(p);
    names_declare(p, variable->name, NAME_VALUE);
    expect(p, TOKEN_SEMICOLON);
}

// ( 'associatedtype' | 'type_param' ) name bases where ';'
static void parse_abstract_type(Parser *p, DeclKind kind, Container container, const Modifiers *modifiers)
{
    Decl *type = parse_keyword_and_name(p, kind, container, modifiers);
    parse_bases(p, type);
    parse_where_clauses(p, type);
    expect(p, TOKEN_SEMICOLON);
}

// In Slang, `cbuffer C {...} c;` declares a struct C and a ConstantBuffer<C>.
static void parse_buffer_variable(Parser *p, Container container, Decl *buffer)
{
    Node *type = node_over(
        p, NODE_GENERIC,
        node_named(p, NODE_GLOBAL_NAME,
                   parser_name(p, buffer->flags & DECL_TEXTURE_BUFFER ? "TextureBuffer" : "ConstantBuffer")));
    PARSER_PUSH(p, &type->items, name_declared_type(p, buffer));
    Modifiers modifiers = {.flags = buffer->flags & ~(uint32_t)DECL_TEXTURE_BUFFER,
                           .first = buffer->modifiers};
    buffer->kind = DECL_STRUCT;
    buffer->modifiers = NULL;
    parse_declarators(p, container, &modifiers, type);
}

// ( 'cbuffer' | 'tbuffer' ) name semantics members [ declarators ]
static void parse_buffer(Parser *p, Container container, const Modifiers *modifiers)
{
    bool is_texture = at_keyword(p, KEYWORD_TBUFFER);
    Decl *buffer = parse_keyword_and_name(p, DECL_BUFFER, container, modifiers);
    buffer->flags |= is_texture ? DECL_TEXTURE_BUFFER : 0;
    parse_semantics(p, buffer);
    parse_members(p, buffer);
    if (p->is_slang && at_trailing_declarator(p))
        parse_buffer_variable(p, container, buffer);
}

// ( 'import' | '__include' | 'module' | 'implementing' ) ( string | name { '.' name } ) ';'
// The scan has already followed these; see modules.c.
static void parse_module_line(Parser *p, Container container, const Modifiers *modifiers)
{
    Keyword keyword = token_keyword(&p->token);
    if (!container.parent ||
        (container.parent->kind != DECL_MODULE && container.parent->kind != DECL_NAMESPACE))
        report_error(p->compile, p->loc, CODE_MISPLACED, "'%s' belongs at the top level of a file",
                     p->token.text->text);
    advance(p);
    if (keyword == KEYWORD_IMPORT || keyword == KEYWORD_OLD_IMPORT)
        parser_new_decl(p, DECL_IMPORT, container, modifiers);
    else if (keyword == KEYWORD_MODULE && container.parent)
        container.parent->flags |= DECL_HAS_MODULE_NAME | modifiers->flags;
    if (!accept_token(p, TOKEN_STRING) && !(keyword == KEYWORD_MODULE && at(p, TOKEN_SEMICOLON))) {
        do
            expect_name(p);
        while (accept_token(p, TOKEN_DOT));
    }
    expect(p, TOKEN_SEMICOLON);
}

static void skip_past_semicolon(Parser *p)
{
    while (!at(p, TOKEN_SEMICOLON) && !at(p, TOKEN_END))
        advance(p);
    expect(p, TOKEN_SEMICOLON);
}

// 'func' name [ generics ] function-rest | '__init' [ generics ] function-rest
static void parse_keyword_function(Parser *p, Container container, const Modifiers *modifiers)
{
    DeclKind kind = accept_keyword(p, KEYWORD_FUNC) ? DECL_FUNCTION : DECL_CONSTRUCTOR;
    Decl *function = parser_new_decl(p, kind, container, modifiers);
    function->name = parse_name(p);
    parse_own_generics(p, function);
    names_declare(p, function->name, NAME_GENERIC_VALUE);
    parse_function_rest(p, function);
}

// 'operator' type function-rest
static void parse_conversion(Parser *p, Container container, const Modifiers *modifiers)
{
    Decl *function = parser_new_decl(p, DECL_FUNCTION, container, modifiers);
    function->name = parser_name(p, "operator cast");
    advance(p);
    function->type = parse_type(p);
    parse_function_rest(p, function);
}

static void parse_bare_constraint(Parser *p, Decl *parent)
{
    if (!parent || parent->kind != DECL_INTERFACE) {
        parser_fail(p, "a declaration");
        return;
    }
    advance(p);
    parse_constraint(p, parent);
    expect(p, TOKEN_SEMICOLON);
}

// ( '__ignored_block' | '__transparent_block' | '__file_decl' ) members. Returns false if it is none of
// those.
static bool parse_scoping_block(Parser *p, Decl *parent)
{
    const Name *word = p->token.text;
    bool is_ignored = name_is(word, "__ignored_block");
    if (!is_ignored && !(parent && (name_is(word, "__transparent_block") || name_is(word, "__file_decl"))))
        return false;
    advance(p);
    if (is_ignored)
        skip_group(p, TOKEN_LEFT_BRACE);
    else
        parse_members(p, parent);
    return true;
}

// Each of these two returns false if the word opens no declaration of its own.
static bool parse_slang_form(Parser *p, Container container, const Modifiers *modifiers)
{
    bool has_name = followed_by(p, TOKEN_IDENTIFIER);
    switch (token_keyword(&p->token)) {
    case KEYWORD_LET:
    case KEYWORD_VAR: parse_binding(p, DECL_VARIABLE, container, modifiers); return true;
    case KEYWORD_GENERIC_VALUE_PARAM: parse_binding(p, DECL_GENERIC_VALUE, container, modifiers); return true;
    case KEYWORD_FUNC:
    case KEYWORD_INIT: parse_keyword_function(p, container, modifiers); return true;
    case KEYWORD_FUNC_EXTENSION:
        parse_function_extension(p, parser_new_decl(p, DECL_FUNCTION, container, modifiers));
        return true;
    case KEYWORD_SUBSCRIPT:
        parse_subscript(p, parser_new_decl(p, DECL_SUBSCRIPT, container, modifiers));
        return true;
    case KEYWORD_PROPERTY:
        parse_property(p, parser_new_decl(p, DECL_PROPERTY, container, modifiers));
        return true;
    case KEYWORD_EXTENSION:
    case KEYWORD_OLD_EXTENSION:
        parse_extension(p, parser_new_decl(p, DECL_EXTENSION, container, modifiers));
        return true;
    case KEYWORD_TYPEALIAS: parse_alias(p, container, modifiers); return true;
    case KEYWORD_ASSOCIATEDTYPE:
        parse_abstract_type(p, DECL_ASSOCIATED_TYPE, container, modifiers);
        return true;
    case KEYWORD_TYPE_PARAM: parse_abstract_type(p, DECL_GENERIC_TYPE, container, modifiers); return true;
    case KEYWORD_CONSTRAINT: parse_bare_constraint(p, container.parent); return true;
    case KEYWORD_REQUIRE_CAPABILITY: skip_past_semicolon(p); return true;
    case KEYWORD_IMPORT:
    case KEYWORD_OLD_IMPORT:
    case KEYWORD_MODULE_INCLUDE:
    case KEYWORD_MODULE:
    case KEYWORD_IMPLEMENTING:
        if (!has_name && !followed_by(p, TOKEN_STRING) && !followed_by(p, TOKEN_SEMICOLON))
            return false;
        parse_module_line(p, container, modifiers);
        return true;
    default: return followed_by(p, TOKEN_LEFT_BRACE) && parse_scoping_block(p, container.parent);
    }
}

static bool parse_common_form(Parser *p, Container container, const Modifiers *modifiers)
{
    switch (token_keyword(&p->token)) {
    case KEYWORD_TYPEDEF: parse_typedef(p, container, modifiers); return true;
    case KEYWORD_USING: parse_using(p, container, modifiers); return true;
    case KEYWORD_NAMESPACE: parse_namespace(p, container, modifiers); return true;
    case KEYWORD_CBUFFER:
    case KEYWORD_TBUFFER: parse_buffer(p, container, modifiers); return true;
    case KEYWORD_OPERATOR: parse_conversion(p, container, modifiers); return true;
    case KEYWORD_STATIC_ASSERT:
    case KEYWORD_C_STATIC_ASSERT:
        if (!followed_by(p, TOKEN_LEFT_PAREN))
            return false;
        Decl *assertion = parser_new_decl(p, DECL_STATIC_ASSERT, container, modifiers);
        assertion->value = parse_value(p);
        expect(p, TOKEN_SEMICOLON);
        return true;
    case KEYWORD_TEMPLATE: // an explicit instantiation; Kiln makes each instance when it is used
        if (p->has_templates)
            skip_past_semicolon(p);
        return p->has_templates;
    default: return false;
    }
}

// buffer Name {...}, uniform Name {...} and layout(...) in;
static bool at_glsl_form(const Parser *p, const Modifiers *modifiers)
{
    if (!p->is_slang || !p->defers)
        return false;
    if (name_is(p->token.text, "buffer"))
        return kind_at(p, p->loc + 2) == TOKEN_LEFT_BRACE;
    return (modifiers->flags & (DECL_UNIFORM | DECL_IN | DECL_OUT) && followed_by(p, TOKEN_LEFT_BRACE)) ||
           (at_keyword(p, KEYWORD_IN) && followed_by(p, TOKEN_SEMICOLON));
}

// declaration: { modifier } ( ';' | aggregate | a form with its own word | type { modifier } declarators )
void parse_declaration(Parser *p, Container container, Modifier *attributes)
{
    Modifiers modifiers = {.first = attributes};
    compile_enter(p->compile, p->loc);
    parse_modifiers(p, &modifiers);
    if (at_aggregate(p)) {
        parse_aggregate_declaration(p, container, &modifiers);
    } else if (!accept_token(p, TOKEN_SEMICOLON) && !parse_common_form(p, container, &modifiers) &&
               !(p->is_slang && parse_slang_form(p, container, &modifiers))) {
        if (at_glsl_form(p, &modifiers))
            parser_refuse(p, "GLSL's syntax for blocks and layouts");
        if (!at(p, TOKEN_IDENTIFIER) && !at(p, TOKEN_SCOPE) && !at(p, TOKEN_LEFT_PAREN))
            parser_fail(p, "a declaration");
        Node *type = parse_type(p);
        if (is_modifier_at(p, p->loc))
            parse_modifiers(p, &modifiers);
        parse_declarators(p, container, &modifiers, type);
    }
    compile_leave(p->compile);
}

void parse_declaration_list(Parser *p, Decl *parent)
{
    while (!at(p, TOKEN_RIGHT_BRACE) && !at(p, TOKEN_END)) {
        Loc start = p->loc;
        uint32_t first = parent->members.count;
        parse_declaration(p, (Container){parent, &parent->members}, NULL);
        if (p->failed)
            parser_recover(p, start);
        for (uint32_t i = first; i < parent->members.count; i++)
            parent->members.items[i]->extent = (TokenRange){start, p->loc};
    }
}
