// Writes a function's body as bitcode. Operands count back from the next value's number.

#include "core/kernel/bitcode/writer.h"

static void add_value(BitcodeWriter *w, const LlValue *value)
{
    bits_add(&w->out, (uint32_t)(w->value_count + 1 - value->id));
}

static void add_typed(BitcodeWriter *w, const LlValue *value)
{
    add_value(w, value);
    if (value->id > w->value_count)
        bitcode_add_type(w, value->type);
}

static void add_absolute(BitcodeWriter *w, const LlValue *value)
{
    bits_add(&w->out, value->id - 1);
}

static void add_flags(BitcodeWriter *w, const LlValue *value)
{
    uint32_t flags = (value->flags & LL_FAST_MATH) | (value->flags / LL_NO_UNSIGNED_WRAP & 3);
    if (flags)
        bits_add(&w->out, flags);
}

static uint32_t add_call(BitcodeWriter *w, const LlValue *call)
{
    const LlGlobal *callee = ll_callee(call);
    bits_add(&w->out, map_get(&w->attribute_lists, MAP_KEY(callee)));
    bits_add(&w->out, callee->convention << 1 | CALL_EXPLICIT_TYPE |
                          (call->flags & LL_FAST_MATH ? CALL_FAST_MATH : 0));
    add_flags(w, call);
    bitcode_add_type(w, callee->content);
    add_typed(w, &callee->value);
    for (uint32_t i = 0; i + 1 < call->operand_count; i++)
        (i < callee->content->member_count ? add_value : add_typed)(w, call->operands[i]);
    return CODE_CALL;
}

static uint32_t add_pairs(BitcodeWriter *w, const LlValue *value)
{
    bitcode_add_type(w, value->op == LL_PHI ? value->type : value->operands[0]->type);
    for (uint32_t i = 0; i < value->operand_count; i += 2) {
        if (value->op == LL_PHI)
            bits_add(&w->out, bitcode_encode_signed((int64_t)w->value_count + 1 - value->operands[i]->id));
        else if (i == 0)
            add_value(w, value->operands[i]);
        else
            add_absolute(w, value->operands[i]);
        add_absolute(w, value->operands[i + 1]);
    }
    return value->op == LL_PHI ? CODE_PHI : CODE_SWITCH;
}

static uint32_t add_access(BitcodeWriter *w, const LlValue *value)
{
    add_typed(w, value->operands[value->operand_count - 1]);
    if (value->op == LL_LOAD)
        bitcode_add_type(w, value->type);
    else
        add_typed(w, value->operands[0]);
    bits_add(&w->out, value->alignment);
    bits_add(&w->out, (value->flags & LL_VOLATILE) != 0);
    return value->op == LL_LOAD ? CODE_LOAD : CODE_STORE;
}

static uint32_t add_alloca(BitcodeWriter *w, const LlValue *value)
{
    const LlValue *count = value->operand_count ? value->operands[0] : ll_int32(w->module, 1);
    bitcode_add_type(w, value->element);
    bitcode_add_type(w, count->type);
    add_absolute(w, count);
    bits_add(&w->out, (value->alignment & 31U) | ALLOCA_EXPLICIT_TYPE);
    return CODE_ALLOCA;
}

// A letter for each operand from `first`, of which the last repeats: typed, plain, or a literal.
static uint32_t add_operands(BitcodeWriter *w, const LlValue *value, uint32_t first, const char *forms,
                             uint32_t code)
{
    for (uint32_t i = first; i < value->operand_count; i++, forms += forms[1] != 0) {
        if (*forms == 't')
            add_typed(w, value->operands[i]);
        else if (*forms == 'p')
            add_value(w, value->operands[i]);
        else
            bits_add(&w->out, value->operands[i]->bits);
    }
    return code;
}

static uint32_t add_arithmetic(BitcodeWriter *w, const LlValue *value)
{
    bool compare = value->op == LL_ICMP || value->op == LL_FCMP, cast = ll_class(value) == LL_CLASS_CAST;
    add_operands(w, value, 0, "tp", 0);
    if (cast)
        bitcode_add_type(w, value->type);
    bits_add(&w->out, compare ? value->detail : ll_ops[value->op].code);
    add_flags(w, value);
    return compare ? CODE_COMPARE : cast ? CODE_CAST : value->op == LL_FNEG ? CODE_NEGATE : CODE_BINARY;
}

static uint32_t add_instruction(BitcodeWriter *w, const LlValue *value)
{
    switch (value->op) {
    case LL_CALL: return add_call(w, value);
    case LL_PHI:
    case LL_SWITCH: return add_pairs(w, value);
    case LL_LOAD:
    case LL_STORE: return add_access(w, value);
    case LL_ALLOCA: return add_alloca(w, value);
    case LL_UNREACHABLE: return CODE_UNREACHABLE;
    case LL_RET: return add_operands(w, value, 0, "t", CODE_RETURN);
    case LL_FREEZE: return add_operands(w, value, 0, "t", CODE_FREEZE);
    case LL_EXTRACTELEMENT: return add_operands(w, value, 0, "t", CODE_EXTRACT_ELEMENT);
    case LL_INSERTELEMENT: return add_operands(w, value, 0, "tpt", CODE_INSERT_ELEMENT);
    case LL_SHUFFLEVECTOR: return add_operands(w, value, 0, "tpt", CODE_SHUFFLE);
    case LL_EXTRACTVALUE: return add_operands(w, value, 0, "tl", CODE_EXTRACT_VALUE);
    case LL_INSERTVALUE: return add_operands(w, value, 0, "ttl", CODE_INSERT_VALUE);
    case LL_GETELEMENTPTR:
        bits_add(&w->out, (value->flags & LL_IN_BOUNDS) != 0);
        bitcode_add_type(w, value->element);
        return add_operands(w, value, 0, "t", CODE_ADDRESS);
    case LL_SELECT:
        add_operands(w, value, 1, "tp", 0);
        add_typed(w, value->operands[0]);
        return CODE_SELECT;
    case LL_BR:
        for (uint32_t i = value->operand_count > 1; i < value->operand_count; i++)
            add_absolute(w, value->operands[i]);
        if (value->operand_count > 1)
            add_value(w, value->operands[0]);
        return CODE_BRANCH;
    default: return add_arithmetic(w, value);
    }
}

static void write_instruction(BitcodeWriter *w, const LlValue *value)
{
    bits_record(&w->out, add_instruction(w, value));
    w->value_count += value->type->kind != LL_TYPE_VOID;
    const LlMeta *location = ll_attached(value->attachments, "dbg");
    if (!location)
        return;
    const uint32_t fields[] = {location->line, location->column, location->operands.items[0]->id, 0, 0};
    for (size_t i = 0; i < COUNT_OF(fields); i++)
        bits_add(&w->out, fields[i]);
    bits_record(&w->out, CODE_LOCATION);
}

static void write_name(BitcodeWriter *w, const LlValue *value)
{
    if (!value->name)
        return;
    add_absolute(w, value);
    bits_add_text(&w->out, value->name);
    bits_record(&w->out, value->op == LL_BLOCK ? NAME_BLOCK : NAME_VALUE);
}

static void write_names(BitcodeWriter *w, const LlGlobal *function)
{
    BitOpenBlock names = bits_open(&w->out, BLOCK_NAMES);
    for (uint32_t i = 0; i < function->content->member_count; i++)
        write_name(w, &function->arguments[i]);
    VEC_EACH (block, &function->blocks) {
        write_name(w, &(*block)->value);
        for (const LlValue *each = (*block)->first; each; each = each->next)
            if (each->type->kind != LL_TYPE_VOID)
                write_name(w, each);
    }
    bits_close(&w->out, names);
}

static void write_attachments(BitcodeWriter *w, const LlGlobal *function)
{
    BitOpenBlock attachments = bits_open(&w->out, BLOCK_ATTACHMENTS);
    bitcode_add_attachments(w, function->value.attachments, true);
    if (w->out.fields.count)
        bits_record(&w->out, META_ATTACHMENT);
    uint32_t index = 0;
    VEC_EACH (block, &function->blocks) {
        for (const LlValue *each = (*block)->first; each; each = each->next) {
            bits_add(&w->out, index++);
            bitcode_add_attachments(w, each->attachments, false);
            if (w->out.fields.count > 1)
                bits_record(&w->out, META_ATTACHMENT);
            w->out.fields.count = 0;
        }
    }
    bits_close(&w->out, attachments);
}

void bitcode_write_function(BitcodeWriter *w, LlGlobal *function)
{
    uint32_t module_values = w->value_count;
    for (uint32_t i = 0; i < function->content->member_count; i++)
        function->arguments[i].id = ++w->value_count;
    uint32_t next = w->value_count;
    for (uint32_t i = 0; i < function->blocks.count; i++) {
        function->blocks.items[i]->value.id = i + 1;
        for (LlValue *each = function->blocks.items[i]->first; each; each = each->next)
            each->id = each->type->kind == LL_TYPE_VOID ? 0 : ++next;
    }

    BitOpenBlock body = bits_open(&w->out, BLOCK_FUNCTION);
    bits_add(&w->out, function->blocks.count);
    bits_record(&w->out, CODE_BLOCKS);
    VEC_EACH (block, &function->blocks)
        for (const LlValue *each = (*block)->first; each; each = each->next)
            write_instruction(w, each);
    write_names(w, function);
    write_attachments(w, function);
    bits_close(&w->out, body);
    w->value_count = module_values;
}
