// Reads a bitcode module's outline: its types, attributes and globals.

#include "core/kernel/bitcode/bitcode.h"
#include "core/kernel/bitcode/reader.h"

#include <string.h>

static const char magic[] = "BC\xC0\xDE", wrapper_magic[] = "\xDE\xC0\x17\x0B";

bool ll_is_bitcode(const void *bytes, size_t size)
{
    return size >= 4 && (memcmp(bytes, magic, 4) == 0 || memcmp(bytes, wrapper_magic, 4) == 0);
}

LlType *bitcode_type(BitcodeReader *r, uint64_t index)
{
    if (index >= r->types.count)
        bits_corrupt(&r->in, "a type is not defined");
    return r->types.items[index];
}

LlType *bitcode_take_type(BitcodeReader *r)
{
    return bitcode_type(r, bits_take(&r->in));
}

typedef struct TypeReader {
    BitcodeReader *r;
    Map forward; // only a named struct can be used before its record
    const char *name;
} TypeReader;

static LlType *take_member(TypeReader *t)
{
    BitcodeReader *r = t->r;
    uint64_t index = bits_take(&r->in);
    if (index < r->types.count)
        return r->types.items[index];
    LlType *type = map_get_pointer(&t->forward, index);
    if (!type)
        map_put_pointer(r->arena, &t->forward, index, type = ll_new_struct(r->module, ""));
    return type;
}

static void take_members(TypeReader *t, LlType *shape, uint64_t count)
{
    if (count > bits_left(&t->r->in))
        bits_corrupt(&t->r->in, "a record is too short");
    LlType **members = ARENA_ARRAY(t->r->arena, LlType *, count);
    for (uint32_t i = 0; i < count; i++)
        members[i] = take_member(t);
    shape->members = members;
    shape->member_count = (uint32_t)count;
}

static const char *take_type_name(TypeReader *t)
{
    const char *name = t->name ? t->name : "";
    t->name = NULL;
    return name;
}

static LlType *read_named_struct(TypeReader *t)
{
    BitcodeReader *r = t->r;
    bool packed = bits_take_optional(&r->in);
    LlType body = {0};
    take_members(t, &body, bits_left(&r->in));
    LlType *type = map_get_pointer(&t->forward, r->types.count);
    if (!type)
        type = ll_new_struct(r->module, NULL);
    type->name = take_type_name(t);
    type->opaque = r->in.code == TYPE_OPAQUE;
    type->packed = packed;
    type->members = body.members;
    type->member_count = body.member_count;
    return type;
}

static LlType *read_listed_type(TypeReader *t)
{
    BitReader *in = &t->r->in;
    LlType shape = {.kind = LL_TYPE_STRUCT};
    uint64_t first = bits_take(in);
    if (in->code == TYPE_FUNCTION)
        shape = (LlType){.kind = LL_TYPE_FUNCTION, .variadic = first, .element = take_member(t)};
    else if (in->code == TYPE_TARGET)
        shape = (LlType){.kind = LL_TYPE_TARGET, .name = take_type_name(t)};
    else
        shape.packed = first;
    take_members(t, &shape, in->code == TYPE_TARGET ? first : bits_left(in));

    shape.numbers = ARENA_ARRAY(t->r->arena, uint32_t, bits_left(in));
    while (bits_left(in))
        shape.numbers[shape.number_count++] = (uint32_t)bits_take(in);
    return ll_intern_type(t->r->module, &shape);
}

static LlType *read_sequence_type(TypeReader *t)
{
    BitcodeReader *r = t->r;
    uint64_t count = bits_take(&r->in);
    LlType *element = take_member(t);
    if (bits_take_optional(&r->in))
        ll_fail(r->module, CODE_KERNEL_INEXPRESSIBLE, "SPIR-V has no scalable vectors");
    return r->in.code == TYPE_ARRAY ? ll_array(r->module, element, count)
                                    : ll_vector(r->module, element, count);
}

static LlType *read_type(TypeReader *t)
{
    LlModule *module = t->r->module;
    BitReader *in = &t->r->in;
    switch (in->code) {
    case TYPE_VOID: return ll_void(module);
    case TYPE_HALF: return ll_float(module, 16);
    case TYPE_FLOAT: return ll_float(module, 32);
    case TYPE_DOUBLE: return ll_float(module, 64);
    case TYPE_FP80: return ll_float(module, 80);
    case TYPE_FP128: return ll_float(module, 128);
    case TYPE_BFLOAT: return ll_simple_type(module, LL_TYPE_BFLOAT, 16);
    case TYPE_LABEL: return ll_simple_type(module, LL_TYPE_LABEL, 0);
    case TYPE_METADATA: return ll_simple_type(module, LL_TYPE_METADATA, 0);
    case TYPE_TOKEN: return ll_simple_type(module, LL_TYPE_TOKEN, 0);
    case TYPE_INTEGER: return ll_integer(module, (uint32_t)bits_take(in));
    case TYPE_OPAQUE_POINTER: return ll_pointer(module, NULL, (uint32_t)bits_take(in));
    case TYPE_POINTER: {
        LlType *pointee = take_member(t);
        return ll_pointer(module, pointee, (uint32_t)bits_take_optional(in));
    }
    case TYPE_ARRAY:
    case TYPE_VECTOR: return read_sequence_type(t);
    case TYPE_OPAQUE:
    case TYPE_NAMED_STRUCT: return read_named_struct(t);
    case TYPE_LITERAL_STRUCT:
    case TYPE_FUNCTION:
    case TYPE_TARGET: return read_listed_type(t);
    default: ll_fail(module, CODE_UNSUPPORTED, "the type with bitcode %u is not supported", in->code);
    }
}

static void read_types(BitcodeReader *r, BitBlock *block)
{
    TypeReader t = {.r = r};
    while (bits_next_record(&r->in, block)) {
        if (r->in.code == TYPE_NAME)
            t.name = bits_take_text(&r->in);
        else if (r->in.code != TYPE_COUNT)
            VEC_PUSH(r->arena, &r->types, read_type(&t));
    }
}

static void skip_fields(BitReader *in, uint64_t count)
{
    for (; count; count--)
        bits_take(in);
}

static void skip_range(BitReader *in, uint64_t width)
{
    uint64_t words = width > 64 ? bits_take(in) : 0;
    skip_fields(in, width > 64 ? (words & UINT32_MAX) + (words >> 32) : 2);
}

static void read_attribute(BitReader *in, AttributeGroup *group)
{
    uint64_t kind = bits_take(in);
    if (kind == ATTRIBUTE_KEY || kind == ATTRIBUTE_KEY_VALUE) {
        for (uint64_t strings = kind - ATTRIBUTE_KEY + 1; strings;)
            strings -= bits_take(in) == 0;
        return;
    }
    uint64_t key = bits_take(in);
    uint64_t value = kind == ATTRIBUTE_FLAG || kind == ATTRIBUTE_NO_TYPE ? 0 : bits_take(in);
    if (kind == ATTRIBUTE_RANGE)
        skip_range(in, value);
    for (uint64_t width = kind == ATTRIBUTE_RANGES ? bits_take(in) : 0; width && value; value--)
        skip_range(in, width);

    if (key == ATTRIBUTE_ALIGNMENT_KEY)
        group->alignment = ll_encode_alignment(value);
    for (uint32_t i = 0; i < LL_ATTRIBUTE_COUNT; i++) {
        if (key != ll_attributes[i].code)
            continue;
        group->bits |= 1U << i;
        if (kind == ATTRIBUTE_TYPE)
            group->type = value + 1;
    }
}

static void read_attribute_groups(BitcodeReader *r, BitBlock *block)
{
    while (bits_next_record(&r->in, block)) {
        AttributeGroup *group = ARENA_NEW(r->arena, AttributeGroup);
        map_put_pointer(r->arena, &r->groups, bits_take(&r->in), group);
        group->slot = (uint32_t)bits_take(&r->in);
        while (bits_left(&r->in))
            read_attribute(&r->in, group);
    }
}

static void read_attribute_lists(BitcodeReader *r, BitBlock *block)
{
    while (bits_next_record(&r->in, block)) {
        NumberVec list = {0};
        while (bits_left(&r->in))
            VEC_PUSH(r->arena, &list, bits_take(&r->in));
        VEC_PUSH(r->arena, &r->attribute_lists, list);
    }
}

static void apply_attributes(BitcodeReader *r, LlGlobal *function, uint64_t list)
{
    if (list == 0 || list > r->attribute_lists.count)
        return;
    VEC_EACH (id, &r->attribute_lists.items[list - 1]) {
        const AttributeGroup *group = map_get_pointer(&r->groups, *id);
        if (!group)
            bits_corrupt(&r->in, "an attribute group is not defined");
        if (group->slot == UINT32_MAX) {
            function->attributes = group->bits;
        } else if (group->slot == 0) {
            function->result_attributes = group->bits;
        } else if (group->slot <= function->content->member_count) {
            LlValue *argument = &function->arguments[group->slot - 1];
            argument->flags = group->bits;
            argument->alignment = group->alignment;
            argument->element = group->type ? bitcode_type(r, group->type - 1) : NULL;
        }
    }
}

static LlLinkage take_linkage(BitReader *in)
{
    enum { COMMON = 8, PRIVATE = 9, WEAK_ODR = 17, LINK_ONCE_ANY = 18 };
    uint64_t code = bits_take(in);
    switch (code) {
    case LL_APPENDING:
    case LL_AVAILABLE_EXTERNALLY: return (LlLinkage)code;
    case LL_INTERNAL:
    case PRIVATE: return LL_INTERNAL;
    case COMMON:
    case LL_WEAK:
    case WEAK_ODR: return LL_WEAK;
    case LINK_ONCE_ANY:
    case LL_LINK_ONCE: return LL_LINK_ONCE;
    default: return LL_EXTERNAL;
    }
}

static LlGlobal *take_new_global(BitcodeReader *r)
{
    uint64_t offset = bits_take(&r->in), size = bits_take(&r->in);
    if (offset > r->string_size || size > r->string_size - offset)
        bits_corrupt(&r->in, "a name is outside the string table");
    return ll_new_global(r->module, size ? arena_string(r->arena, r->strings + offset, size) : NULL);
}

// [name, type, constant | explicit type << 1 | address space << 2, initializer, linkage, alignment]
static void read_variable(BitcodeReader *r)
{
    LlGlobal *variable = take_new_global(r);
    LlType *content = bitcode_take_type(r);
    uint64_t flags = bits_take(&r->in);
    ll_define_variable(r->module, variable, content, (uint32_t)(flags >> 2));
    variable->constant = flags & 1;
    VEC_PUSH(r->arena, &r->initializers, bits_take(&r->in));
    variable->linkage = take_linkage(&r->in);
    variable->value.alignment = (uint8_t)bits_take(&r->in);
    VEC_PUSH(r->arena, &r->values, &variable->value);
}

// [name, type, convention, is a declaration, linkage, attributes]
static void read_function_header(BitcodeReader *r)
{
    LlGlobal *function = take_new_global(r);
    LlType *type = bitcode_take_type(r);
    if (type->kind != LL_TYPE_FUNCTION)
        bits_corrupt(&r->in, "a function has a type that is not a function's");
    ll_define_function(r->module, function, type);
    function->convention = (uint32_t)bits_take(&r->in);
    if (!bits_take(&r->in))
        VEC_PUSH(r->arena, &r->bodies, function);
    function->linkage = take_linkage(&r->in);
    apply_attributes(r, function, bits_take(&r->in));
    VEC_PUSH(r->arena, &r->values, &function->value);
}

// [name, type, address space, target]
static void read_alias(BitcodeReader *r)
{
    LlGlobal *alias = take_new_global(r);
    bits_take(&r->in);
    LlType *type = ll_pointer(r->module, NULL, (uint32_t)bits_take(&r->in));
    ll_define_alias(r->module, alias, bitcode_value(r, bits_take(&r->in), type));
    VEC_PUSH(r->arena, &r->values, &alias->value);
}

static void read_module_record(BitcodeReader *r)
{
    switch (r->in.code) {
    case MODULE_VERSION:
        if (bits_take(&r->in) != 2)
            ll_fail(r->module, CODE_UNSUPPORTED, "this bitcode is older than any that Kiln reads");
        break;
    case MODULE_TRIPLE: r->module->triple = bits_take_text(&r->in); break;
    case MODULE_DATA_LAYOUT: r->module->data_layout = bits_take_text(&r->in); break;
    case MODULE_VARIABLE: read_variable(r); break;
    case MODULE_FUNCTION: read_function_header(r); break;
    case MODULE_ASSEMBLY: ll_fail(r->module, CODE_UNSUPPORTED, "inline assembly is not supported");
    case MODULE_ALIAS: read_alias(r); break;
    case MODULE_IFUNC: ll_fail(r->module, CODE_UNSUPPORTED, "ifunc is not supported");
    default: break;
    }
}

static void read_inner_block(BitcodeReader *r, BitBlock *block)
{
    switch (block->id) {
    case BLOCK_INFO: bits_read_block_info(&r->in, block); break;
    case BLOCK_TYPES: read_types(r, block); break;
    case BLOCK_ATTRIBUTE_GROUPS: read_attribute_groups(r, block); break;
    case BLOCK_ATTRIBUTES: read_attribute_lists(r, block); break;
    case BLOCK_CONSTANTS: bitcode_read_constants(r, block); break;
    case BLOCK_METADATA:
    case BLOCK_METADATA_KINDS: bitcode_read_metadata(r, block); break;
    case BLOCK_FUNCTION: bitcode_read_function(r, block); break;
    case BLOCK_SCOPES:
        while (bits_next_record(&r->in, block))
            VEC_PUSH(r->arena, &r->scopes, ll_scope_from_name(bits_take_text(&r->in)));
        break;
    default: r->in.position = block->end;
    }
}

static void read_module(BitcodeReader *r, BitBlock *block)
{
    BitBlock inner;
    for (BitEntry entry; (entry = bits_next(&r->in, block, &inner)) != BIT_END;) {
        if (entry == BIT_BLOCK)
            read_inner_block(r, &inner);
        else
            read_module_record(r);
    }
    if (r->next_body != r->bodies.count)
        bits_corrupt(&r->in, "a function's body is missing");
    for (uint32_t i = 0; i < r->initializers.count; i++)
        if (r->initializers.items[i])
            r->module->variables.items[i]->initializer = bitcode_value(r, r->initializers.items[i] - 1, NULL);
}

static uint32_t word_at(const uint8_t *bytes)
{
    return bytes[0] | (uint32_t)bytes[1] << 8 | (uint32_t)bytes[2] << 16 | (uint32_t)bytes[3] << 24;
}

// A wrapper is [magic, version, offset, size, processor].
static void find_stream(BitReader *in, size_t size)
{
    enum { WRAPPER_SIZE = 20 };
    uint64_t start = 0, end = size;
    if (size >= WRAPPER_SIZE && memcmp(in->bytes, wrapper_magic, 4) == 0) {
        start = word_at(in->bytes + 8);
        end = start + word_at(in->bytes + 12);
    }
    if (end > size || start + 4 > end || memcmp(in->bytes + start, magic, 4) != 0)
        bits_corrupt(in, "its wrapper holds no module");
    in->position = (start + 4) * 8;
    in->end = end * 8;
}

// The names come after the module that uses them.
void ll_read_bitcode(LlModule *module, const void *bytes, size_t size)
{
    BitcodeReader reader = {
        .in = {.module = module, .bytes = bytes}, .module = module, .arena = module->arena};
    BitcodeReader *r = &reader;
    find_stream(&r->in, size);

    BitBlock file = {.width = 2, .id = BLOCK_COUNT - 1}, block, outline = {0};
    uint64_t module_start = 0;
    while (!r->strings) {
        if (bits_next(&r->in, &file, &block) != BIT_BLOCK)
            bits_corrupt(&r->in, "a block was expected");
        if (block.id == BLOCK_MODULE && !module_start) {
            outline = block;
            module_start = r->in.position;
        } else if (block.id == BLOCK_STRINGS && module_start && bits_next_record(&r->in, &block)) {
            r->strings = r->in.blob_size ? (const char *)r->in.blob : "";
            r->string_size = r->in.blob_size;
        }
        r->in.position = block.end;
    }
    r->in.position = module_start;
    read_module(r, &outline);
}
