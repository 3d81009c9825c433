// The parser's ways in, its errors, and its record of the names that the text declares.

#include "core/base/dialect.h"
#include "core/syntax/grammar.h"
#include "core/syntax/lexer.h"

#include <string.h>

// Errors

static void stop_reading(Parser *p)
{
    p->failed = true;
    p->token = (Token){.kind = TOKEN_END};
}

void parser_fail(Parser *p, const char *expected)
{
    if (p->failed)
        return;
    const Token *found = at(p, TOKEN_END) ? &p->tokens[p->loc] : &p->token;
    if (found->kind == TOKEN_END)
        report_error(p->compile, p->loc, CODE_EXPECTED, "expected %s before the end of the file", expected);
    else
        report_error(p->compile, p->loc, CODE_EXPECTED, "expected %s before '%.64s'", expected,
                     token_spelling(found));
    stop_reading(p);
}

void parser_refuse(Parser *p, const char *feature)
{
    if (!p->failed)
        report_error(p->compile, p->loc, CODE_UNSUPPORTED, "%s is not supported", feature);
    stop_reading(p);
}

void parser_recover(Parser *p, Loc start)
{
    Loc loc = start;
    for (bool is_over = false; !is_over && loc < p->end;) {
        TokenKind kind = kind_at(p, loc);
        if (kind == TOKEN_RIGHT_BRACE && loc > start && loc >= p->loc)
            break;
        bool is_group =
            kind == TOKEN_LEFT_BRACE || (kind == TOKEN_LEFT_PAREN && keyword_at(p, loc - 1) == KEYWORD_FOR);
        Loc after = is_group ? scan_group(p, loc) : loc + 1;
        loc = after ? after : p->end;
        is_over = loc > p->loc &&
                  (kind == TOKEN_SEMICOLON || kind == TOKEN_LEFT_BRACE || kind == TOKEN_RIGHT_BRACE) &&
                  keyword_at(p, loc) != KEYWORD_ELSE && kind_at(p, loc) != TOKEN_RIGHT_PAREN &&
                  kind_at(p, loc) != TOKEN_COMMA;
    }
    // At the end there is nothing to recover for, and the enclosing rules stay quiet.
    p->failed = false;
    parser_move(p, loc);
    p->failed = loc >= p->end;
}

void expect(Parser *p, TokenKind kind)
{
    if (accept_token(p, kind) || p->failed)
        return;
    if (kind == TOKEN_SEMICOLON && !p->is_slang) {
        // dxc blames the line that lacks the semicolon, and slangc the token that stands in its place.
        report_error(p->compile, p->loc - 1, CODE_EXPECTED, "expected ';' after '%.64s'",
                     token_spelling(&p->tokens[p->loc - 1]));
        stop_reading(p);
    }
    parser_fail(p, arena_printf(p->arena, "'%s'", token_kind_spelling(kind)));
}

void expect_closing_angle(Parser *p)
{
    if (at(p, TOKEN_SHIFT_RIGHT))
        p->token.kind = TOKEN_GREATER;
    else if (at(p, TOKEN_SHIFT_RIGHT_ASSIGN))
        p->token.kind = TOKEN_GREATER_EQUAL;
    else if (at(p, TOKEN_GREATER_EQUAL))
        p->token.kind = TOKEN_ASSIGN;
    else
        expect(p, TOKEN_GREATER);
}

const Name *expect_name(Parser *p)
{
    const Name *name = p->token.text;
    if (accept_token(p, TOKEN_IDENTIFIER))
        return name;
    parser_fail(p, "a name");
    return parser_name(p, "<error>");
}

TokenRange skip_group(Parser *p, TokenKind opening)
{
    TokenRange range = {p->loc, at(p, opening) ? scan_group(p, p->loc) : 0};
    if (range.end) {
        parser_move(p, range.end);
        return range;
    }
    if (at(p, opening)) {
        report_error(p->compile, p->end, CODE_UNBALANCED, "expected '%s' before the end of the file",
                     token_kind_spelling(opening + 1));
        report_note(p->compile, p->loc, "this '%s' is never closed", token_kind_spelling(opening));
        stop_reading(p);
    }
    expect(p, opening);
    return (TokenRange){0};
}

// Trees

#define IN(kind) (1U << DECL_##kind)

enum {
    IN_SCOPES = IN(MODULE) | IN(NAMESPACE),
    IN_TYPES = IN(STRUCT) | IN(EXTENSION) | IN(INTERFACE),
};

// The parents that each kind may have; 0 for any. The checker judges declarations in bodies.
static const uint32_t allowed_parents[DECL_STATIC_ASSERT + 1] = {
    [DECL_NAMESPACE] = IN_SCOPES | IN(BUFFER),
    [DECL_EXTENSION] = IN_SCOPES,
    [DECL_INTERFACE] = IN_SCOPES,
    [DECL_BUFFER] = IN_SCOPES | IN(BUFFER) | IN(STRUCT),
    [DECL_CONSTRUCTOR] = IN_TYPES,
    [DECL_SUBSCRIPT] = IN_TYPES,
    [DECL_PROPERTY] = IN_TYPES | IN_SCOPES,
    [DECL_ASSOCIATED_TYPE] = IN(INTERFACE),
    [DECL_ENUM] = IN_SCOPES | IN(STRUCT) | IN(EXTENSION) | IN(BUFFER),
    [DECL_STRUCT] = IN_SCOPES | IN(STRUCT) | IN(EXTENSION) | IN(BUFFER),
};

const Name *parser_name(Parser *p, const char *text)
{
    return name_of(p->compile->names, text);
}

Node *node_new(Parser *p, NodeKind kind)
{
    Node *node = ARENA_NEW(p->arena, Node);
    node->kind = kind;
    node->loc = p->loc;
    return node;
}

Node *node_over(Parser *p, NodeKind kind, Node *left)
{
    Node *node = node_new(p, kind);
    node->left = left;
    return node;
}

Node *node_named(Parser *p, NodeKind kind, const Name *name)
{
    Node *node = node_new(p, kind);
    node->name = name;
    return node;
}

Decl *parser_new_decl(Parser *p, DeclKind kind, Container container, const Modifiers *modifiers)
{
    Decl *decl = ARENA_NEW(p->arena, Decl);
    decl->kind = kind;
    decl->loc = p->loc;
    decl->parent = container.parent;
    decl->flags = (p->token.flags & TOKEN_PACKS_ROW_MAJOR ? DECL_ROW_MAJOR_DEFAULT : 0) |
                  (p->token.flags & TOKEN_PACKS_COLUMN_MAJOR ? DECL_COLUMN_MAJOR_DEFAULT : 0);
    if (decl->parent && allowed_parents[kind] && !(allowed_parents[kind] >> decl->parent->kind & 1))
        report_error(p->compile, p->loc, CODE_MISPLACED, "%s cannot be declared in %s", decl_kind_text(decl),
                     decl_kind_text(decl->parent));
    if (container.decls)
        PARSER_PUSH(p, container.decls, decl);
    if (!modifiers)
        return decl;

    // Several declarators share one set of modifiers, and each adds its own semantics.
    decl->flags |= modifiers->flags;
    Modifier **link = &decl->modifiers;
    for (const Modifier *modifier = modifiers->first; modifier; modifier = modifier->next) {
        *link = arena_copy(p->arena, modifier, sizeof *modifier);
        link = &(*link)->next;
    }
    decl->generics = modifiers->generics;
    VEC_EACH (generic, &decl->generics)
        (*generic)->parent = decl;
    return decl;
}

// Names

void names_declare(Parser *p, const Name *name, NameClass class)
{
    if (p->defers || !name)
        return;
    PARSER_PUSH(p, &p->shadowed, ((ShadowedName){name, (NameClass)map_get(&p->names, MAP_KEY(name))}));
    map_put(p->arena, &p->names, MAP_KEY(name), class);
}

void names_restore(Parser *p, uint32_t shadowed_count)
{
    while (p->shadowed.count > shadowed_count) {
        ShadowedName entry = p->shadowed.items[--p->shadowed.count];
        map_put(p->arena, &p->names, MAP_KEY(entry.name), entry.earlier);
    }
}

NameClass names_classify(Parser *p, const Node *name)
{
    enum { LONGEST_PATH = 32 };
    const Node *root = name;
    for (int i = 0; i < LONGEST_PATH && root->kind == NODE_MEMBER; i++)
        root = root->left;
    if (root->kind != NODE_NAME && root->kind != NODE_GLOBAL_NAME)
        return NAME_UNKNOWN;
    NameClass local =
        root->kind == NODE_NAME ? (NameClass)map_get(&p->names, MAP_KEY(root->name)) : NAME_UNKNOWN;
    if (local)
        return root == name ? local : NAME_UNKNOWN;
    return p->oracle ? p->oracle->classify(p->oracle->context, name) : NAME_UNKNOWN;
}

// Ways in

static Parser parser_start(Compile *compile, TokenRange range, const NameOracle *oracle)
{
    bool is_slang = compile->dialect->is_slang;
    bool is_prelude = compile->prelude_start && range.begin >= compile->prelude_start;
    Parser parser = {.compile = compile,
                     .arena = compile->trees,
                     .tokens = compile->tokens.items,
                     .end = range.end,
                     .oracle = oracle,
                     .is_slang = is_slang || is_prelude,
                     .has_templates = !is_slang || is_prelude};
    parser_move(&parser, range.begin);
    return parser;
}

static TokenRange lex_range(Compile *compile, const char *path, const char *text, size_t length)
{
    Loc begin = lex_text(compile, path, arena_string(compile->arena, text, length), (uint32_t)length);
    return (TokenRange){begin, compile->tokens.count - 1};
}

static Node *parse_whole(Parser *p, Node *(*rule)(Parser *))
{
    Node *node = rule(p);
    if (!at(p, TOKEN_END))
        parser_fail(p, "the end of the expression");
    return p->failed ? node_new(p, NODE_ERROR) : node;
}

void parse_declarations(Compile *compile, TokenRange range, Decl *module)
{
    Parser parser = parser_start(compile, range, NULL);
    parser.defers = true;
    for (parse_declaration_list(&parser, module); !at(&parser, TOKEN_END);
         parse_declaration_list(&parser, module)) {
        report_error(compile, parser.loc, CODE_UNBALANCED, "this '}' closes nothing");
        advance(&parser);
    }
}

void parse_prelude(Compile *compile, const char *text, uint32_t length, Decl *module)
{
    parse_declarations(compile, lex_range(compile, "<prelude>", text, length), module);
}

Node *parse_text(Compile *compile, const char *text, const NameOracle *oracle)
{
    Parser parser = parser_start(compile, lex_range(compile, "<request>", text, strlen(text)), oracle);
    return parse_whole(&parser, parse_type_or_value);
}

Node *parse_body(Compile *compile, Arena *arena, TokenRange range, const NameOracle *oracle)
{
    Parser parser = parser_start(compile, range, oracle);
    parser.arena = arena;
    return parse_block(&parser);
}

Node *parse_deferred(Compile *compile, TokenRange range, const NameOracle *oracle)
{
    Parser parser = parser_start(compile, range, oracle);
    return parse_whole(&parser, parse_assignment);
}
