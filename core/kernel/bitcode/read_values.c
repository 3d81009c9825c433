// Reads bitcode's constants and metadata, and numbers its values.

#include "core/kernel/bitcode/reader.h"

LlValue *bitcode_value(BitcodeReader *r, uint64_t index, LlType *type)
{
    if (index < r->values.count)
        return r->values.items[index];
    LlValue *value = map_get_pointer(&r->forward_values, index);
    if (!value && !type)
        bits_corrupt(&r->in, "a value is not defined");
    if (!value)
        map_put_pointer(r->arena, &r->forward_values, index,
                        value = ll_new_value(r->module, LL_FORWARD, type, 0));
    return value;
}

// A value that was used before its definition keeps its address, and takes the definition's contents.
LlValue *bitcode_define_value(BitcodeReader *r, LlValue *value)
{
    LlValue *earlier = r->forward_values.count ? map_get_pointer(&r->forward_values, r->values.count) : NULL;
    if (earlier) {
        if (!ll_same_type(r->module, earlier->type, value->type))
            bits_corrupt(&r->in, "a value was used with another type");
        *earlier = *value;
        value = earlier;
    }
    VEC_PUSH(r->arena, &r->values, value);
    return value;
}

LlOp bitcode_operator(BitcodeReader *r, LlClass class, uint64_t code)
{
    if (class == LL_CLASS_CAST && code == CAST_ADDRESS)
        return LL_PTRTOINT;
    for (int op = 0; op <= LL_ADDRSPACECAST; op++)
        if (ll_ops[op].class == class && ll_ops[op].code == code)
            return (LlOp)op;
    bits_corrupt(&r->in, "an operator is unknown");
}

// The sign is the lowest bit, and a negative zero is the lowest number.
uint64_t bitcode_signed(uint64_t field)
{
    if (field == 1)
        return (uint64_t)1 << 63;
    return field & 1 ? -(field >> 1) : field >> 1;
}

static LlValue *take_value(BitcodeReader *r, LlType *type)
{
    return bitcode_value(r, bits_take(&r->in), type);
}

static LlValue *take_typed_value(BitcodeReader *r)
{
    return take_value(r, bitcode_take_type(r));
}

static LlValue *read_number(BitcodeReader *r, LlType *type)
{
    LlType *scalar = ll_scalar(type);
    if (!scalar->bits)
        bits_corrupt(&r->in, "a number has a type that is not a number's");
    uint64_t low = bits_take(&r->in);
    if (r->in.code != CONSTANT_FLOAT)
        low = bitcode_signed(low);
    uint64_t high = r->in.code == CONSTANT_WIDE ? bitcode_signed(bits_take_optional(&r->in)) : -(low >> 63);
    LlValue *number = ll_wide_number(r->module, scalar, low, high);
    return scalar == type ? number : ll_splat_constant(r->module, type, number);
}

static LlValue *read_aggregate(BitcodeReader *r, LlType *type)
{
    uint32_t count = bits_left(&r->in) + (r->in.code == CONSTANT_C_STRING);
    LlValue *value = ll_new_value(r->module, LL_AGGREGATE, type, count);
    for (uint32_t i = 0; i < count; i++) {
        LlType *member = ll_member_type(type, i);
        if (!member || (r->in.code != CONSTANT_AGGREGATE && !member->bits))
            bits_corrupt(&r->in, "a constant does not fit its type");
        value->operands[i] = r->in.code == CONSTANT_AGGREGATE
                                 ? take_value(r, member)
                                 : ll_number(r->module, member, bits_take_optional(&r->in));
    }
    return value;
}

// [element type, flags and range in later forms, (type, value)...]
static LlValue *read_address(BitcodeReader *r, LlType *type)
{
    uint32_t code = r->in.code;
    LlType *element = bitcode_take_type(r);
    bool in_bounds = code > CONSTANT_OLD_IN_BOUNDS ? bits_take(&r->in) & 1 : code == CONSTANT_OLD_IN_BOUNDS;
    for (int i = 0; code == CONSTANT_RANGED_ADDRESS && i < 3; i++)
        bits_take(&r->in);

    r->operands.count = 0;
    do
        VEC_PUSH(r->arena, &r->operands, take_typed_value(r));
    while (bits_left(&r->in));
    LlBuilder b = {.module = r->module};
    LlValue *value = ll_build(&b, LL_GETELEMENTPTR, type, r->operands.items, r->operands.count);
    value->element = element;
    value->flags |= in_bounds ? LL_IN_BOUNDS : 0;
    return value;
}

static LlValue *read_expression(BitcodeReader *r, LlType *type)
{
    LlBuilder b = {.module = r->module};
    uint32_t code = r->in.code;
    LlValue *in[3];
    if (code == CONSTANT_CAST) {
        LlOp op = bitcode_operator(r, LL_CLASS_CAST, bits_take(&r->in));
        return ll_build(&b, op, type, LL_LIST(take_typed_value(r)));
    }
    if (code == CONSTANT_BINARY) {
        LlOp op = bitcode_operator(r, ll_is_real(type) ? LL_CLASS_REAL : LL_CLASS_INTEGER, bits_take(&r->in));
        in[0] = take_value(r, type);
        in[1] = take_value(r, type);
        return ll_build(&b, op, type, in, 2);
    }
    if (code == CONSTANT_SELECT) {
        for (int i = 0; i < 3; i++)
            in[i] = take_value(r, i ? type : ll_integer(r->module, 1));
        return ll_build(&b, LL_SELECT, type, in, 3);
    }
    in[0] = take_typed_value(r);
    in[1] = code == CONSTANT_EXTRACT ? take_typed_value(r) : take_value(r, in[0]->type);
    if (code == CONSTANT_EXTRACT)
        return ll_build(&b, LL_EXTRACTELEMENT, type, in, 2);
    return ll_compare(&b, (uint8_t)bits_take(&r->in), in[0], in[1]);
}

static LlValue *read_constant(BitcodeReader *r, LlType *type)
{
    switch (r->in.code) {
    case CONSTANT_NULL: return ll_null(r->module, type);
    case CONSTANT_UNDEFINED:
    case CONSTANT_POISON: return ll_undefined(r->module, type);
    case CONSTANT_INTEGER:
    case CONSTANT_WIDE:
    case CONSTANT_FLOAT: return read_number(r, type);
    case CONSTANT_AGGREGATE:
    case CONSTANT_STRING:
    case CONSTANT_C_STRING:
    case CONSTANT_DATA: return read_aggregate(r, type);
    case CONSTANT_OLD_ADDRESS:
    case CONSTANT_OLD_IN_BOUNDS:
    case CONSTANT_OLD_RANGED_ADDRESS:
    case CONSTANT_RANGED_ADDRESS:
    case CONSTANT_ADDRESS: return read_address(r, type);
    case CONSTANT_CAST:
    case CONSTANT_BINARY:
    case CONSTANT_SELECT:
    case CONSTANT_EXTRACT:
    case CONSTANT_COMPARE: return read_expression(r, type);
    case CONSTANT_ASSEMBLY: ll_fail(r->module, CODE_UNSUPPORTED, "inline assembly is not supported");
    default:
        ll_fail(r->module, CODE_UNSUPPORTED, "the constant with bitcode %u is not supported", r->in.code);
    }
}

void bitcode_read_constants(BitcodeReader *r, BitBlock *block)
{
    LlType *type = ll_integer(r->module, 32);
    while (bits_next_record(&r->in, block)) {
        if (r->in.code == CONSTANT_TYPE)
            type = bitcode_take_type(r);
        else
            bitcode_define_value(r, read_constant(r, type));
    }
}

LlMeta *bitcode_metadata(BitcodeReader *r, uint64_t index)
{
    if (index < r->metadata.count)
        return r->metadata.items[index];
    LlMeta *meta = map_get_pointer(&r->forward_metadata, index);
    if (!meta)
        map_put_pointer(r->arena, &r->forward_metadata, index, meta = ll_new_meta(r->module, LL_META_OTHER));
    return meta;
}

static LlMeta *define_metadata(BitcodeReader *r, LlMetaKind kind)
{
    LlMeta *meta = map_get_pointer(&r->forward_metadata, r->metadata.count);
    if (!meta)
        meta = ll_new_meta(r->module, kind);
    meta->kind = kind;
    VEC_PUSH(r->arena, &r->metadata, meta);
    return meta;
}

// An operand is written as 1 + its index, after `skipped` other fields.
static void take_operand(BitcodeReader *r, LlMeta *node, uint32_t skipped)
{
    for (; skipped; skipped--)
        bits_take(&r->in);
    uint64_t field = bits_take(&r->in);
    VEC_PUSH(r->arena, &node->operands, field ? bitcode_metadata(r, field - 1) : NULL);
}

// [count, offset of the characters], and a blob: the lengths as a bitstream, then the characters.
static void read_strings(BitcodeReader *r)
{
    uint64_t count = bits_take(&r->in), offset = bits_take(&r->in);
    if (offset > r->in.blob_size)
        bits_corrupt(&r->in, "metadata strings are out of bounds");
    BitReader lengths = {.module = r->module, .bytes = r->in.blob, .end = offset * 8};
    for (; count; count--) {
        uint64_t length = bits_variable(&lengths, 6);
        if (length > r->in.blob_size - offset)
            bits_corrupt(&r->in, "metadata strings are out of bounds");
        define_metadata(r, LL_META_STRING)->string =
            arena_string(r->arena, (const char *)r->in.blob + offset, length);
        offset += length;
    }
}

static void read_named_node(BitcodeReader *r, BitBlock *block)
{
    LlMeta *node = ll_new_meta(r->module, LL_META_NODE);
    ll_attach(r->module, &r->module->named_metadata, bits_take_text(&r->in), node);
    if (!bits_next_record(&r->in, block) || r->in.code != META_NAMED_NODE)
        bits_corrupt(&r->in, "a metadata name has no node");
    while (bits_left(&r->in))
        VEC_PUSH(r->arena, &node->operands, bitcode_metadata(r, bits_take(&r->in)));
}

// (kind, node)...
static void take_attachments(BitcodeReader *r, LlValue *value)
{
    while (bits_left(&r->in)) {
        const char *name = map_get_pointer(&r->metadata_kinds, bits_take(&r->in));
        LlMeta *node = bitcode_metadata(r, bits_take(&r->in));
        if (name && (value->op >= LL_VARIABLE || ll_keeps_attachment(name)))
            ll_attach(r->module, &value->attachments, name, node);
    }
}

static void read_metadata_record(BitcodeReader *r, BitBlock *block)
{
    LlMeta *node;
    switch (r->in.code) {
    case META_STRINGS: read_strings(r); break;
    case META_STRING: define_metadata(r, LL_META_STRING)->string = bits_take_text(&r->in); break;
    case META_VALUE: define_metadata(r, LL_META_VALUE)->value = take_typed_value(r); break;
    case META_NAME: read_named_node(r, block); break;
    case META_GLOBAL_ATTACHMENT: take_attachments(r, take_value(r, NULL)); break;
    case META_UNIT: take_operand(r, define_metadata(r, LL_META_UNIT), 2); break;
    case META_ROUTINE:
        take_operand(r, node = define_metadata(r, LL_META_SCOPE), 4);
        node->line = (uint32_t)bits_take(&r->in);
        break;
    case META_BLOCK:
    case META_BLOCK_FILE: take_operand(r, define_metadata(r, LL_META_SCOPE), 2); break;
    case META_INDEX_OFFSET:
    case META_INDEX: break;
    case META_KIND: {
        uint64_t kind = bits_take(&r->in);
        map_put_pointer(r->arena, &r->metadata_kinds, kind, bits_take_text(&r->in));
        break;
    }
    case META_NODE:
    case META_DISTINCT_NODE:
        for (node = define_metadata(r, LL_META_NODE); bits_left(&r->in);)
            take_operand(r, node, 0);
        break;
    case META_FILE:
        take_operand(r, node = define_metadata(r, LL_META_FILE), 1);
        take_operand(r, node, 0);
        break;
    default: define_metadata(r, LL_META_OTHER);
    }
}

void bitcode_read_metadata(BitcodeReader *r, BitBlock *block)
{
    while (bits_next_record(&r->in, block))
        read_metadata_record(r, block);
}

// A record of odd length starts with an instruction's number; the others are the function's.
void bitcode_read_attachments(BitcodeReader *r, BitBlock *block)
{
    while (bits_next_record(&r->in, block)) {
        LlValue *owner = &r->function->value;
        if (bits_left(&r->in) % 2) {
            uint64_t index = bits_take(&r->in);
            if (index >= r->instructions.count)
                bits_corrupt(&r->in, "metadata is attached to no instruction");
            owner = r->instructions.items[index];
        }
        take_attachments(r, owner);
    }
}
