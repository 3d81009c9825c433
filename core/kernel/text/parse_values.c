// Reads types, values, attributes and metadata.

#include "core/kernel/text/parser.h"

#include <stdlib.h>

static const struct {
    char name[10];
    uint8_t kind, bits;
} simple_types[] = {
    {"float", LL_TYPE_FLOAT, 32},    {"void", LL_TYPE_VOID, 0},         {"double", LL_TYPE_FLOAT, 64},
    {"label", LL_TYPE_LABEL, 0},     {"half", LL_TYPE_FLOAT, 16},       {"bfloat", LL_TYPE_BFLOAT, 16},
    {"token", LL_TYPE_TOKEN, 0},     {"metadata", LL_TYPE_METADATA, 0}, {"fp128", LL_TYPE_FLOAT, 128},
    {"x86_fp80", LL_TYPE_FLOAT, 80}, {"ppc_fp128", LL_TYPE_FLOAT, 128},
};

static bool at_integer_type(const LlParser *p)
{
    const char *text = p->token.text;
    return p->token.kind == LL_TOKEN_WORD && text[0] == 'i' && text[1] >= '0' && text[1] <= '9';
}

static int find_simple_type(const LlParser *p)
{
    for (int i = 0; i < (int)COUNT_OF(simple_types); i++)
        if (ll_at_word(p, simple_types[i].name))
            return i;
    return -1;
}

bool ll_at_type(const LlParser *p)
{
    int kind = p->token.kind;
    return kind == LL_TOKEN_LOCAL || kind == '<' || kind == '[' || kind == '{' || at_integer_type(p) ||
           ll_at_word(p, "ptr") || ll_at_word(p, "target") || find_simple_type(p) >= 0;
}

LlType *ll_named_type(LlParser *p, const LlToken *name)
{
    MapValue *slot = bytes_map_insert(p->arena, &p->types, name->text, name->length);
    if (!slot->pointer)
        slot->pointer = ll_new_struct(p->module, arena_string(p->arena, name->text, name->length));
    return slot->pointer;
}

// address-space = [ "addrspace" "(" number ")" ]
uint32_t ll_parse_address_space(LlParser *p)
{
    if (!ll_accept_word(p, "addrspace"))
        return 0;
    ll_expect(p, '(');
    uint64_t space = ll_parse_count(p);
    ll_expect(p, ')');
    return space > UINT32_MAX ? UINT32_MAX : (uint32_t)space;
}

// members = [ ( type | number | "..." ) { "," ... } ] close
static LlType *parse_members(LlParser *p, LlType shape, int close)
{
    LlTypeVec members = {0};
    WordVec numbers = {0};
    while (!ll_accept(p, close)) {
        if (shape.kind == LL_TYPE_FUNCTION && ll_accept_word(p, "..."))
            shape.variadic = true;
        else if (shape.kind == LL_TYPE_TARGET && p->token.kind == LL_TOKEN_NUMBER)
            VEC_PUSH(p->arena, &numbers, (uint32_t)ll_parse_count(p));
        else
            VEC_PUSH(p->arena, &members, ll_parse_type(p));
        if (p->token.kind != close)
            ll_expect(p, ',');
    }
    shape.members = members.items;
    shape.member_count = members.count;
    shape.numbers = numbers.items;
    shape.number_count = numbers.count;
    return ll_intern_type(p->module, &shape);
}

// sequence = number "x" type close
static LlType *parse_sequence(LlParser *p, int close)
{
    if (ll_at_word(p, "vscale"))
        ll_fail(p->module, CODE_KERNEL_INEXPRESSIBLE, "SPIR-V has no scalable vectors");
    uint64_t count = ll_parse_count(p);
    if (!ll_accept_word(p, "x"))
        ll_expected(p, "'x'");
    LlType *element = ll_parse_type(p);
    ll_expect(p, close);
    return close == '>' ? ll_vector(p->module, element, count) : ll_array(p->module, element, count);
}

static LlType *parse_base_type(LlParser *p)
{
    LlToken token = p->token;
    if (at_integer_type(p)) {
        ll_advance(p);
        uint64_t bits = ll_token_number(&(LlToken){.text = token.text + 1, .length = token.length - 1});
        return ll_integer(p->module, bits > UINT32_MAX ? 0 : (uint32_t)bits);
    }
    if (ll_accept_word(p, "ptr"))
        return ll_pointer(p->module, NULL, ll_parse_address_space(p));
    if (ll_accept(p, LL_TOKEN_LOCAL))
        return ll_named_type(p, &token);
    if (ll_accept(p, '['))
        return parse_sequence(p, ']');
    if (ll_accept(p, '{'))
        return parse_members(p, (LlType){.kind = LL_TYPE_STRUCT}, '}');
    if (ll_accept(p, '<')) {
        if (!ll_accept(p, '{'))
            return parse_sequence(p, '>');
        LlType *type = parse_members(p, (LlType){.kind = LL_TYPE_STRUCT, .packed = true}, '}');
        ll_expect(p, '>');
        return type;
    }
    if (ll_accept_word(p, "target")) {
        ll_expect(p, '(');
        const char *name = ll_take_text(p, LL_TOKEN_STRING);
        ll_accept(p, ',');
        return parse_members(p, (LlType){.kind = LL_TYPE_TARGET, .name = name}, ')');
    }
    int row = find_simple_type(p);
    if (row < 0)
        ll_expected(p, "a type");
    LlType *type = simple_types[row].kind == LL_TYPE_FLOAT
                       ? ll_float(p->module, simple_types[row].bits)
                       : ll_simple_type(p->module, simple_types[row].kind, simple_types[row].bits);
    ll_advance(p);
    return type;
}

// type = base { address-space "*" | "(" members ")" }
LlType *ll_parse_type(LlParser *p)
{
    uint32_t nesting = p->module->compile->nesting;
    compile_enter(p->module->compile, 0);
    LlType *type = parse_base_type(p);
    while (p->token.kind == '*' || p->token.kind == '(' || ll_at_word(p, "addrspace")) {
        compile_enter(p->module->compile, 0);
        if (ll_accept(p, '(')) {
            type = parse_members(p, (LlType){.kind = LL_TYPE_FUNCTION, .element = type}, ')');
        } else {
            type = ll_pointer(p->module, type, ll_parse_address_space(p));
            ll_expect(p, '*');
        }
    }
    p->module->compile->nesting = nesting;
    return type;
}

LlValue *ll_local_named(LlParser *p, const LlToken *name, LlType *type)
{
    MapValue *slot =
        name->numbered ? NULL : bytes_map_insert(p->arena, &p->named_locals, name->text, name->length);
    LlValue *value = slot ? slot->pointer : map_get_pointer(&p->numbered_locals, ll_token_number(name));
    if (value)
        return value;

    value =
        type->kind == LL_TYPE_LABEL ? &ll_new_block(p->module)->value : ll_new_value(p->module, 0, type, 0);
    value->op = LL_FORWARD;
    value->name = arena_string(p->arena, name->text, name->length);
    VEC_PUSH(p->arena, &p->forward_locals, value);
    if (slot)
        slot->pointer = value;
    else
        map_put_pointer(p->arena, &p->numbered_locals, ll_token_number(name), value);
    return value;
}

LlGlobal *ll_global_named(LlParser *p, const LlToken *name)
{
    BytesMap *table = name->numbered ? &p->numbered_globals : &p->module->symbols;
    MapValue *slot = bytes_map_insert(p->arena, table, name->text, name->length);
    if (!slot->pointer) {
        LlGlobal *global = ll_new_global(p->module, NULL);
        if (!name->numbered)
            global->value.name = arena_string(p->arena, name->text, name->length);
        VEC_PUSH(p->arena, &p->forward_globals, &global->value);
        slot->pointer = global;
    }
    return slot->pointer;
}

static LlValue *integer_from_token(LlParser *p, LlType *type)
{
    const char *text = p->token.text, *end = text + p->token.length;
    bool negative = *text == '-';
    uint64_t low = 0, high = 0;
    for (text += negative; text < end; text++) {
        if (*text < '0' || *text > '9')
            ll_expected(p, "an integer");
        uint64_t bottom = (low & UINT32_MAX) * 10 + (uint64_t)(*text - '0');
        uint64_t top = (low >> 32) * 10 + (bottom >> 32);
        low = top << 32 | (bottom & UINT32_MAX);
        high = high * 10 + (top >> 32);
    }
    return negative ? ll_wide_number(p->module, type, -low, ~high + !low)
                    : ll_wide_number(p->module, type, low, high);
}

// A float in hexadecimal is written as a double's bits, unless a letter names its format.
static LlValue *real_from_token(LlParser *p, LlType *type)
{
    const char *text = p->token.text;
    char *end;
    LlValue *value;
    if (text[0] == '0' && text[1] == 'x' && (text[2] == 'H' || text[2] == 'R')) {
        value = ll_number(p->module, type, strtoull(text + 3, &end, 16));
    } else if (text[0] == '0' && text[1] == 'x') {
        uint64_t bits = strtoull(text + 2, &end, 16);
        double number;
        memcpy(&number, &bits, sizeof number);
        value = ll_real(p->module, type, number);
    } else {
        value = ll_real(p->module, type, strtod(text, &end));
    }
    if (end != text + p->token.length)
        ll_expected(p, "a floating-point number");
    return value;
}

// aggregate = [ typed-value { "," typed-value } ] close
static LlValue *parse_aggregate(LlParser *p, LlType *type, int close)
{
    uint32_t first = p->stack.count;
    while (!ll_accept(p, close)) {
        VEC_PUSH(p->arena, &p->stack, ll_parse_typed_value(p));
        if (p->token.kind != close)
            ll_expect(p, ',');
    }
    uint32_t count = p->stack.count - first;
    p->stack.count = first;
    return ll_compose(&(LlBuilder){.module = p->module}, type, count ? p->stack.items + first : NULL, count);
}

static LlValue *parse_string_constant(LlParser *p, LlType *type)
{
    if (p->token.kind != LL_TOKEN_STRING)
        ll_expected(p, "a string");
    LlValue *value = ll_new_value(p->module, LL_AGGREGATE, type, p->token.length);
    for (uint32_t i = 0; i < value->operand_count; i++)
        value->operands[i] = ll_number(p->module, ll_integer(p->module, 8), (uint8_t)p->token.text[i]);
    ll_advance(p);
    return value;
}

static LlValue *parse_word_constant(LlParser *p, LlType *type)
{
    if (ll_accept_word(p, "null") || ll_accept_word(p, "zeroinitializer") || ll_accept_word(p, "none"))
        return ll_null(p->module, type);
    if (ll_accept_word(p, "undef") || ll_accept_word(p, "poison"))
        return ll_undefined(p->module, type);
    if (ll_accept_word(p, "true"))
        return ll_number(p->module, ll_integer(p->module, 1), 1);
    if (ll_accept_word(p, "false"))
        return ll_number(p->module, ll_integer(p->module, 1), 0);
    if (ll_accept_word(p, "c"))
        return parse_string_constant(p, type);
    if (ll_accept_word(p, "splat")) {
        ll_expect(p, '(');
        LlValue *lane = ll_parse_typed_value(p);
        ll_expect(p, ')');
        return ll_splat_constant(p->module, type, lane);
    }
    if (ll_at_word(p, "asm") || ll_at_word(p, "blockaddress"))
        ll_fail(p->module, CODE_UNSUPPORTED, "%s is not supported",
                ll_at_word(p, "asm") ? "inline assembly" : "blockaddress");
    LlOp op = ll_token_op(&p->token);
    if (op == LL_FORWARD)
        ll_expected(p, "a value");
    return ll_parse_expression(p, op);
}

static LlValue *parse_constant(LlParser *p, LlType *type)
{
    if (ll_accept(p, '['))
        return parse_aggregate(p, type, ']');
    if (ll_accept(p, '{'))
        return parse_aggregate(p, type, '}');
    if (!ll_accept(p, '<'))
        return parse_word_constant(p, type);
    if (!ll_accept(p, '{'))
        return parse_aggregate(p, type, '>');
    LlValue *value = parse_aggregate(p, type, '}');
    ll_expect(p, '>');
    return value;
}

static LlValue *parse_metadata_value(LlParser *p, LlType *type)
{
    LlValue *value = ll_new_value(p->module, LL_METADATA, type, 0);
    value->meta = ll_parse_metadata(p);
    return value;
}

static LlValue *value_from_token(LlParser *p, LlType *type)
{
    if (p->token.kind == LL_TOKEN_LOCAL)
        return ll_local_named(p, &p->token, type);
    if (p->token.kind == LL_TOKEN_GLOBAL) {
        LlValue *global = &ll_global_named(p, &p->token)->value;
        if (!global->type)
            global->type = type;
        return global;
    }
    if (!type->bits)
        ll_expected(p, "a value of the stated type");
    return type->kind == LL_TYPE_INTEGER ? integer_from_token(p, type) : real_from_token(p, type);
}

LlValue *ll_parse_value(LlParser *p, LlType *type)
{
    int kind = p->token.kind;
    LlValue *value;
    if (kind == LL_TOKEN_LOCAL || kind == LL_TOKEN_GLOBAL || kind == LL_TOKEN_NUMBER) {
        value = value_from_token(p, type);
        if (!ll_same_type(p->module, value->type, type))
            ll_fail(p->module, CODE_KERNEL_INVALID, "'%.*s' has another type", (int)p->token.length,
                    p->token.text);
        ll_advance(p);
        return value;
    }
    compile_enter(p->module->compile, 0);
    value = type->kind == LL_TYPE_METADATA ? parse_metadata_value(p, type) : parse_constant(p, type);
    compile_leave(p->module->compile);
    if (!ll_same_type(p->module, value->type, type))
        ll_fail(p->module, CODE_KERNEL_INVALID, "a constant does not have its stated type");
    return value;
}

LlValue *ll_parse_typed_value(LlParser *p)
{
    return ll_parse_value(p, ll_parse_type(p));
}

// attribute = word [ "(" ... ")" ] | "align" number | string [ "=" string ]
bool ll_parse_attribute(LlParser *p, LlAttributes *attributes)
{
    if (ll_accept(p, LL_TOKEN_STRING)) {
        if (ll_accept(p, '='))
            ll_advance(p);
        return true;
    }
    if (p->token.kind != LL_TOKEN_WORD)
        return false;
    if (ll_accept_word(p, "align")) {
        bool bracket = ll_accept(p, '(') || ll_accept(p, '=');
        attributes->alignment = ll_encode_alignment(ll_parse_count(p));
        if (bracket)
            ll_accept(p, ')');
        return true;
    }

    uint32_t bit = 0;
    for (uint32_t i = 0; i < LL_ATTRIBUTE_COUNT; i++)
        if (ll_token_is(&p->token, ll_attributes[i].text))
            bit = 1U << i;
    attributes->bits |= bit;
    bool numbered = ll_at_word(p, "cc");
    ll_advance(p);
    if (bit & (LL_HAS(BY_VALUE) | LL_HAS(STRUCT_RETURN)) && ll_accept(p, '(')) {
        attributes->type = ll_parse_type(p);
        ll_expect(p, ')');
    } else if (p->token.kind == '(' || numbered) {
        ll_skip_group(p);
    } else if (ll_accept(p, '=')) {
        ll_advance(p);
    }
    return true;
}

static bool at_constant_word(const LlParser *p)
{
    static const char words[][16] = {"null",        "zeroinitializer", "none", "undef", "poison",
                                     "true",        "false",           "c",    "splat", "asm",
                                     "blockaddress"};
    for (size_t i = 0; i < COUNT_OF(words); i++)
        if (ll_at_word(p, words[i]))
            return true;
    return ll_token_op(&p->token) != LL_FORWARD;
}

void ll_parse_parameter_attributes(LlParser *p, LlAttributes *attributes)
{
    while (p->token.kind == LL_TOKEN_STRING ||
           (p->token.kind == LL_TOKEN_WORD && !at_constant_word(p) && !ll_at_type(p)))
        ll_parse_attribute(p, attributes);
}

static void parse_debug_field(LlParser *p, LlMeta *node)
{
    LlToken field = p->token;
    ll_advance(p);
    if (ll_token_is(&field, "line"))
        node->line = (uint32_t)ll_parse_count(p);
    else if (node->kind == LL_META_LOCATION && ll_token_is(&field, "column"))
        node->column = (uint32_t)ll_parse_count(p);
    else if (node->kind != LL_META_FILE &&
             ll_token_is(&field, node->kind == LL_META_LOCATION ? "scope" : "file"))
        VEC_PUSH(p->arena, &node->operands, ll_parse_metadata(p));
    else if (node->kind == LL_META_FILE &&
             (ll_token_is(&field, "filename") || ll_token_is(&field, "directory")))
        ll_add_meta_string(p->module, node, ll_take_text(p, LL_TOKEN_STRING));
}

// debug-node = !Name "(" { label ... "," } ")"
static LlMeta *parse_debug_node(LlParser *p)
{
    const LlToken *name = &p->token;
    LlMeta *node = ll_new_meta(p->module, LL_META_OTHER);
    if (ll_token_is(name, "DILocation"))
        node->kind = LL_META_LOCATION;
    else if (ll_token_is(name, "DICompileUnit"))
        node->kind = LL_META_UNIT;
    else if (ll_token_is(name, "DIFile"))
        node->kind = LL_META_FILE;
    else if (ll_token_is(name, "DISubprogram") || ll_token_is(name, "DILexicalBlock") ||
             ll_token_is(name, "DILexicalBlockFile"))
        node->kind = LL_META_SCOPE;
    ll_advance(p);
    ll_expect(p, '(');
    while (!ll_accept(p, ')')) {
        if (p->token.kind == LL_TOKEN_LABEL && node->kind != LL_META_OTHER)
            parse_debug_field(p, node);
        else
            ll_skip_group(p);
    }
    return node;
}

static LlMeta *parse_metadata_node(LlParser *p)
{
    ll_accept_word(p, "distinct");
    if (p->token.kind == LL_TOKEN_METADATA)
        return parse_debug_node(p);
    if (!ll_accept(p, '!')) {
        LlMeta *meta = ll_new_meta(p->module, LL_META_VALUE);
        meta->value = ll_parse_typed_value(p);
        return meta;
    }
    if (p->token.kind == LL_TOKEN_STRING) {
        LlMeta *meta = ll_new_meta(p->module, LL_META_STRING);
        meta->string = ll_take_text(p, LL_TOKEN_STRING);
        return meta;
    }
    LlMeta *node = ll_new_meta(p->module, LL_META_NODE);
    ll_expect(p, '{');
    while (!ll_accept(p, '}')) {
        VEC_PUSH(p->arena, &node->operands, ll_parse_metadata(p));
        if (p->token.kind != '}')
            ll_expect(p, ',');
    }
    return node;
}

// metadata = "null" | !number | "!" string | "!" "{" metadata, ... "}" | debug-node | typed-value
LlMeta *ll_parse_metadata(LlParser *p)
{
    if (ll_accept_word(p, "null"))
        return NULL;
    LlMeta *meta;
    if (p->token.kind == LL_TOKEN_METADATA && p->token.numbered) {
        uint64_t number = ll_token_number(&p->token);
        if (!(meta = map_get_pointer(&p->metadata, number)))
            map_put_pointer(p->arena, &p->metadata, number, meta = ll_new_meta(p->module, LL_META_OTHER));
        ll_advance(p);
        return meta;
    }
    compile_enter(p->module->compile, 0);
    meta = parse_metadata_node(p);
    compile_leave(p->module->compile);
    return meta;
}

// attachment = !name metadata
void ll_parse_attachment(LlParser *p, LlAttachment **list, bool keep_all)
{
    const char *name = ll_take_text(p, LL_TOKEN_METADATA);
    LlMeta *node = ll_parse_metadata(p);
    if (keep_all || ll_keeps_attachment(name))
        ll_attach(p->module, list, name, node);
}
