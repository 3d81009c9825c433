// Reads function bodies, and constant expressions, which share the instructions' grammar.

#include "core/kernel/text/parser.h"

LlOp ll_token_op(const LlToken *token)
{
    if (token->kind != LL_TOKEN_WORD)
        return LL_FORWARD;
    for (int op = 0; op < LL_SPIRV; op++)
        if (ll_token_is(token, ll_ops[op].text))
            return (LlOp)op;
    return ll_token_is(token, "ptrtoaddr") ? LL_PTRTOINT : LL_FORWARD;
}

// Those that only promise more than SPIR-V can say are read as 0.
static const struct {
    char name[10];
    uint16_t flags;
} flag_words[] = {
    {"inbounds", LL_IN_BOUNDS},
    {"nsw", LL_NO_SIGNED_WRAP},
    {"nuw", LL_NO_UNSIGNED_WRAP},
    {"volatile", LL_VOLATILE},
    {"fast", LL_FAST_MATH},
    {"nnan", LL_NO_NANS},
    {"ninf", LL_NO_INFINITIES},
    {"nsz", LL_NO_SIGNED_ZEROS},
    {"arcp", LL_RECIPROCAL},
    {"contract", LL_CONTRACT},
    {"afn", LL_APPROXIMATE},
    {"reassoc", LL_REASSOCIATE},
    {"exact", 0},
    {"disjoint", 0},
    {"nneg", 0},
    {"nusw", 0},
    {"samesign", 0},
    {"weak", 0},
    {"atomic", 0},
    {"inalloca", 0},
    {"inrange", 0},
};

static uint32_t parse_flags(LlParser *p)
{
    uint32_t flags = 0;
    for (size_t i = 0; i < COUNT_OF(flag_words) && p->token.kind == LL_TOKEN_WORD;) {
        if (!ll_accept_word(p, flag_words[i++].name))
            continue;
        flags |= flag_words[i - 1].flags;
        if (i == COUNT_OF(flag_words) && p->token.kind == '(')
            ll_skip_group(p);
        i = 0;
    }
    return flags;
}

static uint8_t parse_choice(LlParser *p, const LlWord *names, int first, int end, const char *what)
{
    for (int i = first; i < end; i++)
        if (ll_accept_word(p, names[i]))
            return (uint8_t)i;
    ll_expected(p, what);
}

// ordering = [ "syncscope" "(" string ")" ] name [ name ]
static void parse_ordering(LlParser *p, LlValue *shape)
{
    static const LlWord names[] = {"", "unordered", "monotonic", "acquire", "release", "acq_rel", "seq_cst"};
    if (ll_accept_word(p, "syncscope")) {
        ll_expect(p, '(');
        shape->scope = ll_scope_from_name(ll_take_text(p, LL_TOKEN_STRING));
        ll_expect(p, ')');
    }
    shape->ordering = parse_choice(p, names, LL_UNORDERED, LL_SEQ_CST + 1, "a memory ordering");
    if (shape->op == LL_CMPXCHG)
        shape->failure_ordering = parse_choice(p, names, LL_UNORDERED, LL_SEQ_CST + 1, "a memory ordering");
}

static LlValue *push(LlParser *p, LlValue *operand)
{
    VEC_PUSH(p->arena, &p->stack, operand);
    return operand;
}

static void parse_operands(LlParser *p, uint32_t count)
{
    for (uint32_t i = 0; i < count; i++) {
        if (i)
            ll_expect(p, ',');
        push(p, ll_parse_typed_value(p));
    }
}

// Takes a comma that more operands follow, and not one before an alignment or an attachment.
static bool accept_operand_comma(LlParser *p)
{
    if (p->token.kind != ',')
        return false;
    const char *next = p->next + strspn(p->next, " \t\r\n");
    if (*next == '!' || strncmp(next, "align ", 6) == 0 || strncmp(next, "addrspace", 9) == 0)
        return false;
    return ll_accept(p, ',');
}

// pair = type value "," value; in a constant expression, the second has a type too.
static void parse_pair(LlParser *p, const LlValue *shape)
{
    LlType *type = ll_parse_type(p);
    push(p, ll_parse_value(p, type));
    ll_expect(p, ',');
    push(p, shape->flags & LL_EXPRESSION ? ll_parse_typed_value(p) : ll_parse_value(p, type));
}

// phi = type "[" value "," label "]" { "," ... }
static void parse_phi(LlParser *p, LlValue *shape)
{
    shape->type = ll_parse_type(p);
    while (ll_accept(p, '[')) {
        push(p, ll_parse_value(p, shape->type));
        ll_expect(p, ',');
        push(p, ll_parse_value(p, ll_simple_type(p->module, LL_TYPE_LABEL, 0)));
        ll_expect(p, ']');
        accept_operand_comma(p);
    }
}

static void skip_call_suffix(LlParser *p)
{
    while (!p->token.starts_line && p->token.kind != ',' && p->token.kind != '}')
        if (!ll_parse_attribute(p, &(LlAttributes){0}))
            ll_skip_group(p);
}

// call = { attribute } type value "(" { type { attribute } value "," } ")" { attribute }
static void parse_call(LlParser *p, LlValue *shape)
{
    LlAttributes ignored = {0};
    while (!ll_at_type(p))
        if (!ll_parse_attribute(p, &ignored))
            ll_expected(p, "a type");
    LlType *type = ll_parse_type(p);
    bool named = p->token.kind == LL_TOKEN_GLOBAL;
    LlValue *callee = named ? &ll_global_named(p, &p->token)->value : NULL;
    LlType *callee_type = callee && callee->type ? callee->type : ll_pointer(p->module, NULL, 0);
    callee = ll_parse_value(p, callee_type);

    LlTypeVec parameters = {0};
    ll_expect(p, '(');
    while (!ll_accept(p, ')')) {
        LlType *parameter = ll_parse_type(p);
        if (parameter->kind != LL_TYPE_METADATA)
            ll_parse_parameter_attributes(p, &ignored);
        VEC_PUSH(p->arena, &parameters, parameter);
        push(p, ll_parse_value(p, parameter));
        if (p->token.kind != ')')
            ll_expect(p, ',');
    }
    push(p, callee);
    skip_call_suffix(p);
    shape->element = type->kind == LL_TYPE_FUNCTION
                         ? type
                         : ll_function_type(p->module, type, parameters.items, parameters.count);
}

// switch = typed-value "," label "[" { typed-value "," label } "]"
static void parse_switch(LlParser *p)
{
    parse_operands(p, 2);
    ll_expect(p, '[');
    while (!ll_accept(p, ']'))
        parse_operands(p, 2);
}

static void parse_return(LlParser *p)
{
    LlType *type = ll_parse_type(p);
    if (type->kind != LL_TYPE_VOID)
        push(p, ll_parse_value(p, type));
}

// address = type "," typed-value { "," typed-value }
static void parse_address(LlParser *p, LlValue *shape)
{
    shape->element = ll_parse_type(p);
    ll_expect(p, ',');
    do {
        ll_accept_word(p, "inrange");
        parse_operands(p, 1);
    } while (accept_operand_comma(p));
}

static void parse_memory_access(LlParser *p, LlValue *shape)
{
    if (shape->op == LL_LOAD) {
        shape->type = ll_parse_type(p);
        ll_expect(p, ',');
    } else if (shape->op == LL_ATOMICRMW) {
        shape->detail = parse_choice(p, ll_update_names, 0, LL_RMW_COUNT, "an atomic operation");
    }
    parse_operands(p, shape->op == LL_LOAD ? 1 : 2 + (shape->op == LL_CMPXCHG));
    if (shape->op >= LL_ATOMICRMW || (p->token.kind == LL_TOKEN_WORD && !p->token.starts_line))
        parse_ordering(p, shape);
}

static void parse_operation(LlParser *p, LlValue *shape)
{
    switch (shape->op) {
    case LL_GETELEMENTPTR: parse_address(p, shape); break;
    case LL_LOAD:
    case LL_STORE:
    case LL_ATOMICRMW:
    case LL_CMPXCHG: parse_memory_access(p, shape); break;
    case LL_FENCE: parse_ordering(p, shape); break;
    case LL_CALL: parse_call(p, shape); break;
    case LL_PHI: parse_phi(p, shape); break;
    case LL_SWITCH: parse_switch(p); break;
    case LL_RET: parse_return(p); break;
    case LL_BR: parse_operands(p, ll_at_word(p, "label") ? 1 : 3); break;
    case LL_UNREACHABLE: break;
    case LL_FNEG:
    case LL_FREEZE: parse_operands(p, 1); break;
    case LL_EXTRACTELEMENT: parse_operands(p, 2); break;
    case LL_SELECT:
    case LL_INSERTELEMENT:
    case LL_SHUFFLEVECTOR: parse_operands(p, 3); break;
    case LL_EXTRACTVALUE:
    case LL_INSERTVALUE:
        parse_operands(p, shape->op == LL_INSERTVALUE ? 2 : 1);
        while (accept_operand_comma(p))
            push(p, ll_int32(p->module, (uint32_t)ll_parse_count(p)));
        break;
    case LL_ALLOCA:
        shape->element = ll_parse_type(p);
        shape->type = ll_pointer(p->module, shape->element, LL_PRIVATE);
        if (accept_operand_comma(p))
            parse_operands(p, 1);
        break;
    default:
        if (ll_class(shape) != LL_CLASS_CAST) {
            parse_pair(p, shape);
            break;
        }
        parse_operands(p, 1);
        if (!ll_accept_word(p, "to"))
            ll_expected(p, "'to'");
        shape->type = ll_parse_type(p);
    }
}

// operation = opcode { flag } [ predicate ] operands; a constant expression brackets its operands.
static LlValue *parse_instruction(LlParser *p, LlOp op, uint32_t flags)
{
    LlValue shape = {.op = op, .position = p->module->position};
    uint32_t first = p->stack.count;
    ll_advance(p);
    shape.flags = flags | (ll_class(&shape) == LL_CLASS_EXIT ? 0 : parse_flags(p));
    if (op == LL_ICMP)
        shape.detail = parse_choice(p, ll_predicate_names, LL_EQ, LL_SLE + 1, "a comparison");
    else if (op == LL_FCMP)
        shape.detail = parse_choice(p, ll_predicate_names, LL_FALSE, LL_TRUE + 1, "a comparison");
    if (flags & LL_EXPRESSION)
        ll_expect(p, '(');
    parse_operation(p, &shape);

    uint32_t count = p->stack.count - first;
    p->stack.count = first;
    return ll_from_shape(p->module, &shape, count ? p->stack.items + first : NULL, count);
}

LlValue *ll_parse_expression(LlParser *p, LlOp op)
{
    bool computes = ll_ops[op].class <= LL_CLASS_CAST || op == LL_GETELEMENTPTR || op == LL_ICMP ||
                    op == LL_FCMP || op == LL_SELECT || op == LL_FNEG ||
                    (op >= LL_EXTRACTELEMENT && op <= LL_INSERTVALUE);
    if (!computes)
        ll_expected(p, "a value");
    LlValue *value = parse_instruction(p, op, LL_EXPRESSION);
    ll_expect(p, ')');
    return value;
}

// A value that was used before its definition keeps its address, and takes the definition's contents.
LlValue *ll_define_local(LlParser *p, const LlToken *name, LlValue *value)
{
    LlValue *earlier;
    if (name && !name->numbered) {
        MapValue *slot = bytes_map_insert(p->arena, &p->named_locals, name->text, name->length);
        earlier = slot->pointer;
        slot->pointer = earlier ? earlier : value;
        if (value->op == LL_ARGUMENT || value->op == LL_BLOCK || value->op == LL_ALLOCA)
            value->name = arena_string(p->arena, name->text, name->length);
    } else {
        uint64_t number = name ? ll_token_number(name) : p->next_number;
        p->next_number = number + 1;
        earlier = map_get_pointer(&p->numbered_locals, number);
        if (!earlier)
            map_put_pointer(p->arena, &p->numbered_locals, number, value);
    }
    if (!earlier)
        return value;

    p->module->position = value->position;
    if (earlier->op != LL_FORWARD)
        ll_fail(p->module, CODE_KERNEL_INVALID, "a local name is defined twice");
    if (!ll_same_type(p->module, earlier->type, value->type) ||
        (value->op == LL_BLOCK) != (earlier->type->kind == LL_TYPE_LABEL))
        ll_fail(p->module, CODE_KERNEL_INVALID, "'%%%s' was used with another type", earlier->name);
    *earlier = *value;
    return earlier;
}

// suffix = { "," ( "align" number | address-space | attachment ) }
static void parse_suffix(LlParser *p, LlValue *value)
{
    while (ll_accept(p, ',')) {
        if (ll_accept_word(p, "align"))
            value->alignment = ll_encode_alignment(ll_parse_count(p));
        else if (value->op == LL_ALLOCA && ll_at_word(p, "addrspace"))
            value->type = ll_pointer(p->module, value->element, ll_parse_address_space(p));
        else
            ll_parse_attachment(p, &value->attachments, false);
    }
}

// statement = [ %name "=" ] operation suffix
static LlValue *parse_statement(LlParser *p)
{
    LlToken name = p->token;
    if (ll_accept(p, LL_TOKEN_LOCAL))
        ll_expect(p, '=');
    if (ll_at_word(p, "tail") || ll_at_word(p, "musttail") || ll_at_word(p, "notail"))
        ll_advance(p);
    LlOp op = ll_token_op(&p->token);
    if (op == LL_FORWARD)
        ll_expected(p, "an instruction that SPIR-V can express");

    LlValue *value = parse_instruction(p, op, 0);
    parse_suffix(p, value);
    if (name.kind == LL_TOKEN_LOCAL)
        return ll_define_local(p, &name, value);
    return value->type->kind == LL_TYPE_VOID ? value : ll_define_local(p, NULL, value);
}

// block = [ label ] { statement | #dbg_record "(" ... ")" } terminator
static LlBlock *parse_block(LlParser *p)
{
    LlToken label = p->token;
    LlValue *fresh = &ll_new_block(p->module)->value;
    LlBlock *block = ll_as_block(ll_define_local(p, ll_accept(p, LL_TOKEN_LABEL) ? &label : NULL, fresh));
    while (!block->last || ll_class(block->last) != LL_CLASS_EXIT) {
        if (ll_accept(p, LL_TOKEN_HASH))
            ll_skip_group(p);
        else
            ll_insert(block, NULL, parse_statement(p));
    }
    return block;
}

// body = "{" block { block } "}"
void ll_parse_body(LlParser *p, LlGlobal *function)
{
    ll_expect(p, '{');
    do {
        VEC_PUSH(p->arena, &function->blocks, parse_block(p));
        while (ll_at_word(p, "uselistorder"))
            do
                ll_skip_group(p);
            while (!p->token.starts_line);
    } while (!ll_accept(p, '}'));

    VEC_EACH (each, &p->forward_locals) {
        if ((*each)->op != LL_FORWARD)
            continue;
        p->module->position = (*each)->position;
        ll_fail(p->module, CODE_KERNEL_INVALID, "'%%%s' is never defined", (*each)->name);
    }
}
