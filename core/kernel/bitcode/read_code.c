// Reads a function's body from bitcode. Operands count back from the next value's number.

#include "core/kernel/bitcode/reader.h"

static LlValue *push(BitcodeReader *r, LlValue *operand)
{
    VEC_PUSH(r->arena, &r->operands, operand);
    return operand;
}

static uint32_t take_relative(BitcodeReader *r)
{
    return r->values.count - (uint32_t)bits_take(&r->in);
}

static LlValue *take_value(BitcodeReader *r, LlType *type)
{
    if (type->kind != LL_TYPE_METADATA)
        return bitcode_value(r, take_relative(r), type);
    LlValue *value = ll_new_value(r->module, LL_METADATA, type, 0);
    value->meta = bitcode_metadata(r, take_relative(r));
    return value;
}

// A value that is defined later is followed by its type.
static LlValue *take_typed_value(BitcodeReader *r)
{
    uint32_t index = take_relative(r);
    return bitcode_value(r, index, index < r->values.count ? NULL : bitcode_take_type(r));
}

static LlType *push_typed(BitcodeReader *r)
{
    return push(r, take_typed_value(r))->type;
}

static LlType *push_pair(BitcodeReader *r)
{
    return push(r, take_value(r, push_typed(r)))->type;
}

static LlValue *block_at(BitcodeReader *r, uint64_t index)
{
    if (index >= r->function->blocks.count)
        bits_corrupt(&r->in, "a block is not defined");
    return &r->function->blocks.items[index]->value;
}

static LlValue *take_block(BitcodeReader *r)
{
    return block_at(r, bits_take(&r->in));
}

static uint32_t take_fast_math(BitcodeReader *r)
{
    uint64_t flags = bits_take_optional(&r->in);
    return flags & 1 ? LL_FAST_MATH : flags & LL_FAST_MATH;
}

static void take_ordering(BitcodeReader *r, LlValue *shape)
{
    shape->ordering = (uint8_t)bits_take(&r->in);
    uint64_t scope = bits_take(&r->in);
    shape->scope = scope < r->scopes.count ? (uint8_t)r->scopes.items[scope] : 0;
}

static void take_volatile(BitcodeReader *r, LlValue *shape)
{
    shape->flags |= bits_take(&r->in) ? LL_VOLATILE : 0;
}

static void reverse_operands(BitcodeReader *r, uint32_t first, uint32_t last)
{
    for (; first < last; first++, last--) {
        LlValue *kept = r->operands.items[first];
        r->operands.items[first] = r->operands.items[last];
        r->operands.items[last] = kept;
    }
}

static void read_binary(BitcodeReader *r, LlValue *shape)
{
    bool real = ll_is_real(push_pair(r));
    shape->op = bitcode_operator(r, real ? LL_CLASS_REAL : LL_CLASS_INTEGER, bits_take(&r->in));
    if (real)
        shape->flags = take_fast_math(r);
    else if (shape->op <= LL_MUL || shape->op == LL_SHL)
        shape->flags = (uint32_t)(bits_take_optional(&r->in) & 3) * LL_NO_UNSIGNED_WRAP;
}

// load: [pointer, type, alignment, volatile]; store: [pointer, value, alignment, volatile]
static void read_access(BitcodeReader *r, LlValue *shape)
{
    push_typed(r);
    if (shape->op == LL_LOAD) {
        shape->type = bitcode_take_type(r);
    } else {
        push_typed(r);
        reverse_operands(r, 0, 1);
    }
    shape->alignment = (uint8_t)bits_take(&r->in);
    take_volatile(r, shape);
    if (r->in.code == CODE_ATOMIC_LOAD || r->in.code == CODE_ATOMIC_STORE)
        take_ordering(r, shape);
}

static void read_atomic(BitcodeReader *r, LlValue *shape)
{
    push_typed(r);
    if (shape->op == LL_CMPXCHG) {
        push_pair(r);
    } else {
        push_typed(r);
        shape->detail = (uint8_t)bits_take(&r->in);
    }
    take_volatile(r, shape);
    take_ordering(r, shape);
    if (shape->op == LL_CMPXCHG)
        shape->failure_ordering = (uint8_t)bits_take(&r->in);
}

// [attributes, flags, fast-math flags if flagged, type, callee, arguments...]
static void read_call(BitcodeReader *r, LlValue *shape)
{
    bits_take(&r->in);
    uint64_t flags = bits_take(&r->in);
    if (flags & CALL_FAST_MATH)
        shape->flags = take_fast_math(r);
    LlType *type = shape->element = bitcode_take_type(r);
    if (!(flags & CALL_EXPLICIT_TYPE) || type->kind != LL_TYPE_FUNCTION)
        bits_corrupt(&r->in, "a call has no function type");
    LlValue *callee = take_typed_value(r);
    for (uint32_t i = 0; i < type->member_count; i++)
        push(r, take_value(r, type->members[i]));
    while (bits_left(&r->in))
        push_typed(r);
    push(r, callee);
}

// [type, (signed distance, block)..., fast-math flags]
static void read_phi(BitcodeReader *r, LlValue *shape)
{
    shape->type = bitcode_take_type(r);
    while (bits_left(&r->in) >= 2) {
        push(r, bitcode_value(r, r->values.count - bitcode_signed(bits_take(&r->in)), shape->type));
        push(r, take_block(r));
    }
}

// [type, count's type, count, alignment and flags, address space]
static void read_alloca(BitcodeReader *r, LlValue *shape)
{
    shape->element = bitcode_take_type(r);
    LlType *count_type = bitcode_take_type(r);
    push(r, bitcode_value(r, bits_take(&r->in), count_type));
    shape->alignment = bits_take(&r->in) & 31;
    shape->type = ll_pointer(r->module, shape->element, (uint32_t)bits_take_optional(&r->in));
}

// [if true, if false, condition]
static void read_branch(BitcodeReader *r)
{
    LlValue *chosen = take_block(r);
    LlValue *otherwise = bits_left(&r->in) ? take_block(r) : NULL;
    if (otherwise)
        push(r, take_value(r, ll_integer(r->module, 1)));
    push(r, chosen);
    if (otherwise)
        push(r, otherwise);
}

// [type, value, default, (absolute case, block)...]
static void read_switch(BitcodeReader *r)
{
    LlType *type = bitcode_take_type(r);
    push(r, take_value(r, type));
    push(r, take_block(r));
    while (bits_left(&r->in)) {
        push(r, bitcode_value(r, bits_take(&r->in), type));
        push(r, take_block(r));
    }
}

static void read_compare(BitcodeReader *r, LlValue *shape)
{
    shape->op = ll_is_real(push_pair(r)) ? LL_FCMP : LL_ICMP;
    shape->detail = (uint8_t)bits_take(&r->in);
    shape->flags = shape->op == LL_FCMP ? take_fast_math(r) : 0;
}

static void read_operands(BitcodeReader *r, LlValue *shape)
{
    switch (shape->op) {
    case LL_ADD: read_binary(r, shape); break;
    case LL_ICMP: read_compare(r, shape); break;
    case LL_LOAD:
    case LL_STORE: read_access(r, shape); break;
    case LL_ATOMICRMW:
    case LL_CMPXCHG: read_atomic(r, shape); break;
    case LL_FENCE: take_ordering(r, shape); break;
    case LL_CALL: read_call(r, shape); break;
    case LL_PHI: read_phi(r, shape); break;
    case LL_ALLOCA: read_alloca(r, shape); break;
    case LL_BR: read_branch(r); break;
    case LL_SWITCH: read_switch(r); break;
    case LL_FREEZE: push_typed(r); break;
    case LL_UNREACHABLE: break;
    case LL_RET:
        if (bits_left(&r->in))
            push_typed(r);
        break;
    case LL_FNEG:
        push_typed(r);
        bits_take(&r->in);
        shape->flags = take_fast_math(r);
        break;
    case LL_BITCAST:
        push_typed(r);
        shape->type = bitcode_take_type(r);
        shape->op = bitcode_operator(r, LL_CLASS_CAST, bits_take(&r->in));
        break;
    case LL_GETELEMENTPTR:
        shape->flags = bits_take(&r->in) & 1 ? LL_IN_BOUNDS : 0;
        shape->element = bitcode_take_type(r);
        do
            push_typed(r);
        while (bits_left(&r->in));
        break;
    case LL_SELECT: // [if true, if false, condition]
        push_pair(r);
        push_typed(r);
        reverse_operands(r, 0, 2);
        reverse_operands(r, 1, 2);
        break;
    case LL_SHUFFLEVECTOR:
        push_pair(r);
        push_typed(r);
        break;
    case LL_EXTRACTELEMENT:
        push_typed(r);
        push_typed(r);
        break;
    case LL_INSERTELEMENT:
        push(r, take_value(r, ll_scalar(push_typed(r))));
        push_typed(r);
        break;
    default: // extractvalue and insertvalue
        push_typed(r);
        if (shape->op == LL_INSERTVALUE)
            push_typed(r);
        while (bits_left(&r->in))
            push(r, ll_int32(r->module, (uint32_t)bits_take(&r->in)));
    }
}

// Each record, and an operation that stands for all those that it may hold.
static const uint8_t record_ops[][2] = {
    {CODE_BINARY, LL_ADD},
    {CODE_LOAD, LL_LOAD},
    {CODE_STORE, LL_STORE},
    {CODE_ADDRESS, LL_GETELEMENTPTR},
    {CODE_CAST, LL_BITCAST},
    {CODE_CALL, LL_CALL},
    {CODE_BRANCH, LL_BR},
    {CODE_COMPARE, LL_ICMP},
    {CODE_PHI, LL_PHI},
    {CODE_SELECT, LL_SELECT},
    {CODE_ALLOCA, LL_ALLOCA},
    {CODE_RETURN, LL_RET},
    {CODE_EXTRACT_ELEMENT, LL_EXTRACTELEMENT},
    {CODE_INSERT_ELEMENT, LL_INSERTELEMENT},
    {CODE_SHUFFLE, LL_SHUFFLEVECTOR},
    {CODE_SWITCH, LL_SWITCH},
    {CODE_UNREACHABLE, LL_UNREACHABLE},
    {CODE_EXTRACT_VALUE, LL_EXTRACTVALUE},
    {CODE_INSERT_VALUE, LL_INSERTVALUE},
    {CODE_FENCE, LL_FENCE},
    {CODE_ATOMIC_LOAD, LL_LOAD},
    {CODE_ATOMIC_STORE, LL_STORE},
    {CODE_EXCHANGE, LL_CMPXCHG},
    {CODE_NEGATE, LL_FNEG},
    {CODE_FREEZE, LL_FREEZE},
    {CODE_UPDATE, LL_ATOMICRMW},
};

static LlValue *read_instruction(BitcodeReader *r)
{
    size_t row = 0;
    while (row < COUNT_OF(record_ops) && record_ops[row][0] != r->in.code)
        row++;
    if (row == COUNT_OF(record_ops))
        ll_fail(r->module, CODE_UNSUPPORTED, "the instruction with bitcode %u is not supported", r->in.code);

    LlValue shape = {.op = record_ops[row][1]};
    r->operands.count = 0;
    read_operands(r, &shape);
    LlValue *value = ll_from_shape(r->module, &shape, r->operands.items, r->operands.count);
    return value->type->kind == LL_TYPE_VOID ? value : bitcode_define_value(r, value);
}

static void read_names(BitcodeReader *r, BitBlock *block)
{
    while (bits_next_record(&r->in, block)) {
        uint64_t index = bits_take(&r->in);
        LlValue *value = r->in.code == NAME_BLOCK ? block_at(r, index) : bitcode_value(r, index, NULL);
        if (value->op == LL_ARGUMENT || value->op == LL_BLOCK || value->op == LL_ALLOCA)
            value->name = bits_take_text(&r->in);
    }
}

static void read_inner_block(BitcodeReader *r, BitBlock *block)
{
    switch (block->id) {
    case BLOCK_CONSTANTS: bitcode_read_constants(r, block); break;
    case BLOCK_METADATA: bitcode_read_metadata(r, block); break;
    case BLOCK_ATTACHMENTS: bitcode_read_attachments(r, block); break;
    case BLOCK_NAMES: read_names(r, block); break;
    default: r->in.position = block->end;
    }
}

// [line, column, 1 + scope]
static LlMeta *read_location(BitcodeReader *r)
{
    LlMeta *location = ll_new_meta(r->module, LL_META_LOCATION);
    location->line = (uint32_t)bits_take(&r->in);
    location->column = (uint32_t)bits_take(&r->in);
    VEC_PUSH(r->arena, &location->operands, bitcode_metadata(r, bits_take(&r->in) - 1));
    return location;
}

static void declare_blocks(BitcodeReader *r, const BitBlock *block)
{
    uint64_t count = bits_take(&r->in);
    if (r->in.position > block->end || count > (block->end - r->in.position) / 2 || r->function->blocks.count)
        bits_corrupt(&r->in, "a function has a bad count of blocks");
    for (; count; count--)
        VEC_PUSH(r->arena, &r->function->blocks, ll_new_block(r->module));
}

static void read_body(BitcodeReader *r, BitBlock *block)
{
    uint32_t current = 0;
    LlMeta *location = NULL;
    BitBlock inner;
    for (BitEntry entry; (entry = bits_next(&r->in, block, &inner)) != BIT_END;) {
        uint32_t code = r->in.code;
        if (entry == BIT_BLOCK) {
            read_inner_block(r, &inner);
        } else if (code == CODE_BLOCKS) {
            declare_blocks(r, block);
        } else if (code == CODE_LOCATION || code == CODE_SAME_LOCATION) {
            location = code == CODE_LOCATION ? read_location(r) : location;
            if (r->instructions.count)
                ll_attach(r->module, &VEC_LAST(&r->instructions)->attachments, "dbg", location);
        } else if (code != CODE_BUNDLE && (code < CODE_FIRST_DEBUG_RECORD || code > CODE_LAST_DEBUG_RECORD)) {
            LlValue *instruction = read_instruction(r);
            ll_insert(ll_as_block(block_at(r, current)), NULL, instruction);
            VEC_PUSH(r->arena, &r->instructions, instruction);
            current += ll_class(instruction) == LL_CLASS_EXIT;
        }
    }
}

void bitcode_read_function(BitcodeReader *r, BitBlock *block)
{
    if (r->next_body == r->bodies.count)
        bits_corrupt(&r->in, "a body belongs to no function");
    LlGlobal *function = r->function = r->bodies.items[r->next_body++];
    uint32_t value_count = r->values.count, metadata_count = r->metadata.count;
    r->forward_values = r->forward_metadata = (Map){0};
    r->instructions.count = 0;
    for (uint32_t i = 0; i < function->content->member_count; i++)
        VEC_PUSH(r->arena, &r->values, &function->arguments[i]);

    read_body(r, block);
    r->values.count = value_count;
    r->metadata.count = metadata_count;
    r->forward_values = r->forward_metadata = (Map){0};
}
