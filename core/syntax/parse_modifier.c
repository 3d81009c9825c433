// What qualifies a declaration: attributes and modifiers before it, semantics and registers after it.

#include "core/syntax/grammar.h"

#include <stdlib.h>
#include <string.h>

static const uint32_t keyword_flags[KEYWORD_COUNT] = {
    [KEYWORD_STATIC] = DECL_STATIC,
    [KEYWORD_CONST] = DECL_CONST,
    [KEYWORD_UNIFORM] = DECL_UNIFORM,
    [KEYWORD_GROUPSHARED] = DECL_GROUPSHARED,
    [KEYWORD_IN] = DECL_IN,
    [KEYWORD_OUT] = DECL_OUT,
    [KEYWORD_INOUT] = DECL_IN | DECL_OUT,
    [KEYWORD_REF] = DECL_REF,
    [KEYWORD_CONSTREF] = DECL_REF | DECL_CONST,
    [KEYWORD_EXTERN] = DECL_EXTERN,
    [KEYWORD_EXPORT] = DECL_EXPORT,
    [KEYWORD_EXPORTED] = DECL_EXPORT,
    [KEYWORD_PUBLIC] = DECL_PUBLIC,
    [KEYWORD_INTERNAL] = DECL_INTERNAL,
    [KEYWORD_PRIVATE] = DECL_PRIVATE,
    [KEYWORD_OVERRIDE] = DECL_OVERRIDE,
    [KEYWORD_PREFIX] = DECL_PREFIX,
    [KEYWORD_POSTFIX] = DECL_POSTFIX,
};

Modifier *modifier_add(Parser *p, Modifier **list, const Name *name)
{
    for (uint32_t count = 1; *list; list = &(*list)->next)
        if (++count > LIMIT_NESTING)
            report_fatal(p->compile, p->loc, CODE_LIMIT, "more than the limit of %d modifiers stand together",
                         LIMIT_NESTING);
    *list = ARENA_NEW(p->arena, Modifier);
    (*list)->name = name;
    (*list)->loc = p->loc;
    return *list;
}

static Node *parse_bare_word(Parser *p)
{
    Node *word = node_new(p, NODE_STRING);
    word->name = expect_name(p);
    return word;
}

// [ '::' ] name { '::' name }. Slang reads `vk_binding` as `vk::binding`.
static const Name *parse_attribute_name(Parser *p)
{
    accept_token(p, TOKEN_SCOPE);
    const Name *name = expect_name(p);
    if (p->is_slang && !strncmp(name->text, "vk_", 3))
        return parser_name(p, arena_printf(p->arena, "vk::%s", name->text + 3));
    if (!at(p, TOKEN_SCOPE))
        return name;
    Text path = {.arena = p->arena};
    text_add(&path, name->text);
    while (accept_token(p, TOKEN_SCOPE)) {
        text_add(&path, "::");
        text_add(&path, expect_name(p)->text);
    }
    return name_intern(p->compile->names, path.bytes, path.length);
}

// attribute: name [ '(' [ value { ',' value } ] ')' ]
static void parse_attribute(Parser *p, Modifier **list)
{
    Modifier *attribute = modifier_add(p, list, NULL);
    attribute->is_attribute = true;
    attribute->name = parse_attribute_name(p);
    if (!accept_token(p, TOKEN_LEFT_PAREN))
        return;
    if (!at(p, TOKEN_RIGHT_PAREN)) {
        do
            PARSER_PUSH(p, &attribute->arguments, parse_value(p));
        while (accept_token(p, TOKEN_COMMA));
    }
    expect(p, TOKEN_RIGHT_PAREN);
}

// { '[' attributes ']' | '[' '[' attributes ']' ']' }
void parse_attributes(Parser *p, Modifier **list)
{
    while (accept_token(p, TOKEN_LEFT_BRACKET)) {
        bool is_doubled = accept_token(p, TOKEN_LEFT_BRACKET);
        while (at(p, TOKEN_IDENTIFIER) || at(p, TOKEN_SCOPE)) {
            parse_attribute(p, list);
            accept_token(p, TOKEN_COMMA);
        }
        expect(p, TOKEN_RIGHT_BRACKET);
        if (is_doubled)
            expect(p, TOKEN_RIGHT_BRACKET);
    }
}

static bool has_vulkan_attribute(const Name *qualifier)
{
    static const char names[][24] = {"location", "index", "push_constant", "constant_id",
                                     "input_attachment_index"};
    for (size_t i = 0; i < COUNT_OF(names); i++)
        if (name_is(qualifier, names[i]))
            return true;
    return false;
}

// 'layout' '(' name [ '=' value ] { ',' name [ '=' value ] } ')'
static void parse_layout(Parser *p, Modifier **list)
{
    Node *binding = NULL, *set = NULL;
    advance(p);
    advance(p);
    do {
        const Name *qualifier = expect_name(p);
        Node *value = accept_token(p, TOKEN_ASSIGN) ? parse_value(p) : NULL;
        if (value && (name_is(qualifier, "binding") || name_is(qualifier, "set"))) {
            *(name_is(qualifier, "set") ? &set : &binding) = value;
            continue;
        }
        const char *space = has_vulkan_attribute(qualifier) ? "vk" : "layout";
        Modifier *modifier =
            modifier_add(p, list, parser_name(p, arena_printf(p->arena, "%s::%s", space, qualifier->text)));
        if (value)
            PARSER_PUSH(p, &modifier->arguments, value);
    } while (accept_token(p, TOKEN_COMMA));
    if (binding || set) {
        Node *zero = node_new(p, NODE_INTEGER);
        zero->scalar = SCALAR_I32;
        Modifier *modifier = modifier_add(p, list, parser_name(p, "vk::binding"));
        PARSER_PUSH(p, &modifier->arguments, binding ? binding : zero);
        PARSER_PUSH(p, &modifier->arguments, set ? set : zero);
    }
    expect(p, TOKEN_RIGHT_PAREN);
}

// slangc's own modifiers, such as __target_intrinsic(hlsl, "..."), speak of targets that Kiln lacks.
static bool at_compiler_modifier(const Parser *p)
{
    static const char prefixes[][20] = {
        "__target_intrinsic", "__specialized_for_", "__intrinsic_", "__glsl_",
        "__spirv_",           "__cuda_sm_version",  "__wgsl_",      "__extern_cpp",
        "__implicit_conv"};
    if (!p->is_slang || !at(p, TOKEN_IDENTIFIER) || strncmp(p->token.text->text, "__", 2) != 0)
        return false;
    for (size_t i = 0; i < COUNT_OF(prefixes); i++)
        if (!strncmp(p->token.text->text, prefixes[i], strlen(prefixes[i])))
            return true;
    return false;
}

// Only a first argument that is a word is kept.
static void parse_compiler_modifier(Parser *p, Modifier **list)
{
    Modifier *modifier = modifier_add(p, list, p->token.text);
    advance(p);
    if (!at(p, TOKEN_LEFT_PAREN))
        return;
    if (followed_by(p, TOKEN_IDENTIFIER))
        PARSER_PUSH(p, &modifier->arguments, node_named(p, NODE_STRING, token_at(p, p->loc + 1)->text));
    skip_group(p, TOKEN_LEFT_PAREN);
}

static bool at_modifier_word(const Parser *p)
{
    Keyword keyword = token_keyword(&p->token);
    if (keyword < KEYWORD_CONST)
        return false;
    bool starts_more =
        followed_by(p, TOKEN_LEFT_BRACKET) || followed_by(p, TOKEN_SCOPE) || followed_by(p, TOKEN_LEFT_PAREN);
    return is_modifier_at(p, p->loc) || (keyword < KEYWORD_LINE && starts_more);
}

static void parse_modifier_word(Parser *p, Modifiers *modifiers)
{
    Keyword keyword = token_keyword(&p->token);
    uint32_t flags = keyword_flags[keyword], visibility = DECL_PUBLIC | DECL_INTERNAL | DECL_PRIVATE;
    uint32_t rivals = flags & visibility ? visibility : flags & (DECL_IN | DECL_OUT);
    if (p->is_slang && modifiers->flags & rivals)
        report_error(p->compile, p->loc, CODE_REPEATED_MODIFIER,
                     "'%s' repeats or contradicts an earlier modifier", p->token.text->text);
    if (keyword == KEYWORD_VOLATILE && p->token.flags & TOKEN_HAS_TUPLES)
        report_error(p->compile, p->loc, CODE_MISPLACED, "Slang 2026 has no 'volatile'; use Atomic<T>");
    modifiers->flags |= flags;
    if (!flags && keyword != KEYWORD_INLINE)
        modifier_add(p, &modifiers->first, p->token.text);
    advance(p);
}

// { attributes | word | layout | ( 'template' | '__generic' ) '<' parameters '>' }
void parse_modifiers(Parser *p, Modifiers *modifiers)
{
    for (;;) {
        bool is_template = p->has_templates && at_keyword(p, KEYWORD_TEMPLATE);
        if (at(p, TOKEN_LEFT_BRACKET)) {
            parse_attributes(p, &modifiers->first);
        } else if (at_modifier_word(p)) {
            parse_modifier_word(p, modifiers);
        } else if ((is_template || at_keyword(p, KEYWORD_GENERIC)) && followed_by(p, TOKEN_LESS)) {
            advance(p);
            parse_generic_parameters(p, &modifiers->generics);
            if (is_template)
                modifiers->flags |= DECL_TEMPLATE | (modifiers->generics.count ? 0 : DECL_SPECIALIZED);
        } else if (p->is_slang && at_keyword(p, KEYWORD_LAYOUT) && followed_by(p, TOKEN_LEFT_PAREN)) {
            parse_layout(p, &modifiers->first);
        } else if (at_compiler_modifier(p)) {
            parse_compiler_modifier(p, &modifiers->first);
        } else {
            return;
        }
    }
}

// In register(ps_5_0, t1), the profile says nothing to Vulkan.
static bool at_register_profile(const Parser *p)
{
    const char *word = at(p, TOKEN_IDENTIFIER) ? p->token.text->text : "";
    return word[0] && word[1] == 's' && (!word[2] || word[2] == '_') && followed_by(p, TOKEN_COMMA);
}

// word [ '[' number ']' ], where t2[3] is t5
static Node *parse_register_word(Parser *p)
{
    Node *word = parse_bare_word(p);
    if (!at(p, TOKEN_LEFT_BRACKET) || !followed_by(p, TOKEN_NUMBER))
        return word;
    advance(p);
    const char *text = word->name->text;
    unsigned long long index = strtoull(text + 1, NULL, 10) + parse_number(p)->integer;
    word->name = parser_name(p, arena_printf(p->arena, "%c%llu", *text, index));
    expect(p, TOKEN_RIGHT_BRACKET);
    return word;
}

// semantic: name | name '(' word { ( ',' | '.' ) word } ')', as in register(t0, space1) and read(caller)
static void parse_semantic(Parser *p, Decl *decl)
{
    if (!followed_by(p, TOKEN_LEFT_PAREN)) {
        Modifier *semantic = modifier_add(p, &decl->modifiers, parser_name(p, "semantic"));
        PARSER_PUSH(p, &semantic->arguments, parse_bare_word(p));
        return;
    }
    Modifier *modifier = modifier_add(p, &decl->modifiers, p->token.text);
    parser_move(p, p->loc + 2);
    if (modifier->name->keyword == KEYWORD_REGISTER && at_register_profile(p))
        parser_move(p, p->loc + 2);
    if (!at(p, TOKEN_RIGHT_PAREN) || modifier->name->keyword) {
        do
            PARSER_PUSH(p, &modifier->arguments, parse_register_word(p));
        while (accept_token(p, TOKEN_COMMA) || accept_token(p, TOKEN_DOT));
    }
    expect(p, TOKEN_RIGHT_PAREN);
}

// { ':' ( semantic | bit-width ) }
void parse_semantics(Parser *p, Decl *decl)
{
    while (accept_token(p, TOKEN_COLON)) {
        bool is_word = at(p, TOKEN_IDENTIFIER) && !at_keyword(p, KEYWORD_SIZEOF) &&
                       !followed_by(p, TOKEN_SCOPE) && !token_precedence(kind_at(p, p->loc + 1));
        if (is_word || (at(p, TOKEN_IDENTIFIER) && followed_by(p, TOKEN_LESS)))
            parse_semantic(p, decl);
        else if (decl->kind == DECL_VARIABLE)
            decl->bit_width = parse_binary(p, 1);
        else
            parser_fail(p, "a semantic");
    }
}
