// Reads what stands at the top level of an LLVM assembly file.

#include "core/kernel/text/parser.h"
#include "core/kernel/text/text.h"

static const struct {
    char name[23];
    uint8_t linkage;
} linkages[] = {
    {"private", LL_INTERNAL},
    {"internal", LL_INTERNAL},
    {"external", LL_EXTERNAL},
    {"extern_weak", LL_EXTERNAL},
    {"appending", LL_APPENDING},
    {"linkonce", LL_LINK_ONCE},
    {"linkonce_odr", LL_LINK_ONCE},
    {"weak", LL_WEAK},
    {"weak_odr", LL_WEAK},
    {"common", LL_WEAK},
    {"available_externally", LL_AVAILABLE_EXTERNALLY},
};

static bool parse_linkage(LlParser *p, LlLinkage *linkage)
{
    for (size_t i = 0; i < COUNT_OF(linkages); i++) {
        if (ll_accept_word(p, linkages[i].name)) {
            *linkage = linkages[i].linkage;
            return true;
        }
    }
    return false;
}

static void skip_line(LlParser *p)
{
    do
        ll_skip_group(p);
    while (!p->token.starts_line && p->token.kind != LL_TOKEN_END);
}

static LlGlobal *parse_new_global(LlParser *p)
{
    if (p->token.kind != LL_TOKEN_GLOBAL)
        ll_expected(p, "a global name");
    LlGlobal *global = ll_global_named(p, &p->token);
    if (global->value.op != LL_FORWARD)
        ll_fail(p->module, CODE_KERNEL_INVALID, "'@%.*s' is defined twice", (int)p->token.length,
                p->token.text);
    global->value.position = p->module->position;
    ll_advance(p);
    return global;
}

// alias = type "," ( typed-value | expression )
static void parse_alias(LlParser *p, LlGlobal *global)
{
    ll_parse_type(p);
    ll_expect(p, ',');
    LlOp op = ll_token_op(&p->token);
    ll_define_alias(p->module, global,
                    op == LL_FORWARD ? ll_parse_typed_value(p) : ll_parse_expression(p, op));
    if (p->token.kind == ',')
        skip_line(p);
}

// variable = @name "=" [ linkage ] { word } ( "global" | "constant" ) type [ value ] { "," property }
static void parse_variable(LlParser *p)
{
    LlGlobal *global = parse_new_global(p);
    ll_expect(p, '=');
    bool declared = parse_linkage(p, &global->linkage) && global->linkage == LL_EXTERNAL;
    uint32_t space = 0;
    while (!(global->constant = ll_accept_word(p, "constant")) && !ll_accept_word(p, "global")) {
        if (ll_accept_word(p, "alias")) {
            parse_alias(p, global);
            return;
        }
        if (ll_at_word(p, "ifunc"))
            ll_fail(p->module, CODE_UNSUPPORTED, "ifunc is not supported");
        if (ll_at_word(p, "addrspace"))
            space = ll_parse_address_space(p);
        else if (!ll_parse_attribute(p, &(LlAttributes){0}))
            ll_expected(p, "'global' or 'constant'");
    }
    ll_define_variable(p->module, global, ll_parse_type(p), space);
    if (!declared)
        global->initializer = ll_parse_value(p, global->content);

    while (!p->token.starts_line && p->token.kind != LL_TOKEN_END) {
        if (p->token.kind == LL_TOKEN_METADATA)
            ll_parse_attachment(p, &global->value.attachments, true);
        else if (ll_accept_word(p, "align"))
            global->value.alignment = ll_encode_alignment(ll_parse_count(p));
        else
            ll_skip_group(p);
    }
}

typedef struct Parameter {
    LlAttributes attributes;
    LlToken name;
} Parameter;

// parameters = "(" { type { attribute } [ %name ] "," } [ "..." ] ")"
static void parse_parameters(LlParser *p, LlGlobal *function, LlType *result)
{
    VEC(Parameter) parameters = {0};
    LlTypeVec types = {0};
    LlType shape = {.kind = LL_TYPE_FUNCTION, .element = result};
    ll_expect(p, '(');
    while (p->token.kind != ')' && !(shape.variadic = ll_accept_word(p, "..."))) {
        Parameter parameter = {0};
        VEC_PUSH(p->arena, &types, ll_parse_type(p));
        ll_parse_parameter_attributes(p, &parameter.attributes);
        parameter.name = p->token;
        ll_accept(p, LL_TOKEN_LOCAL);
        VEC_PUSH(p->arena, &parameters, parameter);
        if (p->token.kind != ')')
            ll_expect(p, ',');
    }
    ll_expect(p, ')');

    shape.members = types.items;
    shape.member_count = types.count;
    ll_define_function(p->module, function, ll_intern_type(p->module, &shape));
    for (uint32_t i = 0; i < parameters.count; i++) {
        const Parameter *parameter = &parameters.items[i];
        LlValue *argument = &function->arguments[i];
        argument->flags = parameter->attributes.bits;
        argument->alignment = parameter->attributes.alignment;
        argument->element = parameter->attributes.type;
        ll_define_local(p, parameter->name.kind == LL_TOKEN_LOCAL ? &parameter->name : NULL, argument);
    }
}

// function = ( "define" | "declare" ) { word } type @name parameters { attribute | attachment } [ body ]
static void parse_function(LlParser *p, bool defined)
{
    p->named_locals = (BytesMap){0};
    p->numbered_locals = (Map){0};
    p->forward_locals.count = 0;
    p->next_number = 0;

    LlLinkage linkage = LL_EXTERNAL;
    uint32_t convention = LL_C_CALL;
    LlAttributes result = {0}, own = {0};
    LlAttachment *attachments = NULL;
    while (!ll_at_type(p)) {
        if (ll_accept_word(p, "spir_kernel"))
            convention = LL_SPIR_KERNEL;
        else if (ll_accept_word(p, "cc"))
            convention = (uint32_t)ll_parse_count(p);
        else if (p->token.kind == LL_TOKEN_METADATA)
            ll_parse_attachment(p, &attachments, true);
        else if (!parse_linkage(p, &linkage) && !ll_parse_attribute(p, &result))
            ll_expected(p, "a type");
    }
    LlType *type = ll_parse_type(p);
    LlGlobal *function = parse_new_global(p);
    parse_parameters(p, function, type);

    while (defined ? p->token.kind != '{' : !p->token.starts_line && p->token.kind != LL_TOKEN_END) {
        if (p->token.kind == LL_TOKEN_METADATA) {
            ll_parse_attachment(p, &attachments, true);
            continue;
        }
        if (p->token.kind == LL_TOKEN_HASH)
            VEC_PUSH(p->arena, &p->group_uses, (LlGroupUse){function, ll_token_number(&p->token)});
        if (!ll_parse_attribute(p, &own))
            ll_skip_group(p);
    }
    function->linkage = linkage;
    function->convention = convention;
    function->attributes = own.bits;
    function->result_attributes = result.bits;
    function->value.attachments = attachments;
    if (defined)
        ll_parse_body(p, function);
}

// type-definition = %name "=" "type" ( "opaque" | type )
static void parse_type_definition(LlParser *p)
{
    LlToken name = p->token;
    ll_advance(p);
    ll_expect(p, '=');
    if (!ll_accept_word(p, "type"))
        ll_expected(p, "'type'");
    if (ll_accept_word(p, "opaque"))
        return;
    bool is_struct = p->token.kind == '{' || (p->token.kind == '<' && p->next[strspn(p->next, " ")] == '{');
    LlType *body = ll_parse_type(p);
    if (!is_struct) {
        bytes_map_insert(p->arena, &p->types, name.text, name.length)->pointer = body;
        return;
    }
    LlType *type = ll_named_type(p, &name);
    if (!type->opaque || body->kind != LL_TYPE_STRUCT)
        ll_fail(p->module, CODE_KERNEL_INVALID, "'%%%.*s' is defined twice", (int)name.length, name.text);
    type->members = body->members;
    type->member_count = body->member_count;
    type->packed = body->packed;
    type->opaque = false;
}

// metadata-definition = ( !number | !name ) "=" metadata
static void parse_metadata_definition(LlParser *p)
{
    const char *name = p->token.numbered ? NULL : ll_take_text(p, LL_TOKEN_METADATA);
    LlMeta *numbered = name ? NULL : ll_parse_metadata(p);
    ll_expect(p, '=');
    LlMeta *node = ll_parse_metadata(p);
    if (!node)
        ll_expected(p, "a metadata node");
    if (numbered)
        *numbered = *node;
    else
        ll_attach(p->module, &p->module->named_metadata, name, node);
}

// attribute-group = "attributes" #number "=" "{" { attribute } "}"
static void parse_attribute_group(LlParser *p)
{
    uint64_t number = ll_token_number(&p->token);
    LlAttributes attributes = {0};
    ll_take_text(p, LL_TOKEN_HASH);
    ll_expect(p, '=');
    ll_expect(p, '{');
    while (ll_parse_attribute(p, &attributes))
        continue;
    ll_expect(p, '}');
    map_put(p->arena, &p->groups, number, attributes.bits);
}

// target = "target" ( "triple" | "datalayout" ) "=" string
static void parse_target(LlParser *p)
{
    const char **field = ll_at_word(p, "triple") ? &p->module->triple : &p->module->data_layout;
    ll_take_text(p, LL_TOKEN_WORD);
    ll_expect(p, '=');
    *field = ll_take_text(p, LL_TOKEN_STRING);
}

static void parse_entity(LlParser *p)
{
    if (p->token.kind == LL_TOKEN_GLOBAL)
        parse_variable(p);
    else if (p->token.kind == LL_TOKEN_LOCAL)
        parse_type_definition(p);
    else if (p->token.kind == LL_TOKEN_METADATA)
        parse_metadata_definition(p);
    else if (ll_accept_word(p, "define"))
        parse_function(p, true);
    else if (ll_accept_word(p, "declare"))
        parse_function(p, false);
    else if (ll_accept_word(p, "attributes"))
        parse_attribute_group(p);
    else if (ll_accept_word(p, "target"))
        parse_target(p);
    else if (ll_at_word(p, "module"))
        ll_fail(p->module, CODE_UNSUPPORTED, "inline assembly is not supported");
    else if (p->token.kind == LL_TOKEN_COMDAT || p->token.kind == '^' || ll_at_word(p, "source_filename") ||
             ll_at_word(p, "uselistorder") || ll_at_word(p, "uselistorder_bb"))
        skip_line(p);
    else
        ll_expected(p, "a definition in LLVM's assembly language");
}

static void read_text(LlModule *module, const char *text, size_t size, bool tracks_position)
{
    LlParser parser = {
        .module = module, .arena = module->arena, .start = text, .next = text, .end = text + size};
    LlParser *p = &parser;
    p->tracks_position = tracks_position;
    for (ll_advance(p); p->token.kind != LL_TOKEN_END;)
        parse_entity(p);

    VEC_EACH (use, &p->group_uses)
        use->function->attributes |= (uint32_t)map_get(&p->groups, use->group);
    VEC_EACH (each, &p->forward_globals) {
        if ((*each)->op != LL_FORWARD)
            continue;
        module->position = (*each)->position;
        ll_fail(module, CODE_KERNEL_INVALID, "'@%s' is never defined",
                (*each)->name ? (*each)->name : "<number>");
    }
}

void ll_read_text(LlModule *module, const char *text, uint32_t size)
{
    read_text(module, text, size, true);
}

void ll_read_helper(LlModule *module, const char *text)
{
    read_text(module, text, strlen(text), false);
}
