// Writes a module that was made from SPIR-V as bitcode, in records that every LLVM since 15 reads.
// All constants are the module's, so a function has no tables of its own.

#include "core/kernel/bitcode/bitcode.h"
#include "core/kernel/bitcode/writer.h"

#include <string.h>

void bitcode_add_type(BitcodeWriter *w, const LlType *type)
{
    bits_add(&w->out, w->type_numbers[type->index] - 1);
}

uint64_t bitcode_encode_signed(int64_t number)
{
    return number < 0 ? -(uint64_t)number << 1 | 1 : (uint64_t)number << 1;
}

static void write_fields(BitWriter *out, uint32_t code, const uint64_t *fields, size_t count)
{
    for (size_t i = 0; i < count; i++)
        bits_add(out, fields[i]);
    bits_record(out, code);
}

#define RECORD(out, code, ...)                                                                               \
    write_fields(out, code, (uint64_t[]){__VA_ARGS__}, sizeof((uint64_t[]){__VA_ARGS__}) / sizeof(uint64_t))

static void write_text_record(BitWriter *out, uint32_t code, const char *text)
{
    bits_add_text(out, text);
    bits_record(out, code);
}

// Only a named struct may be used before its record, and only through a pointer need it be.
static void order_type(BitcodeWriter *w, LlTypeVec *order, LlType *type, bool pointee)
{
    if (w->type_numbers[type->index] || (pointee && type->kind == LL_TYPE_STRUCT && type->name))
        return;
    pointee |= ll_is_pointer(type);
    if (type->element)
        order_type(w, order, type->element, pointee);
    for (uint32_t i = 0; i < type->member_count; i++)
        order_type(w, order, type->members[i], pointee);
    VEC_PUSH(w->module->arena, order, type);
    w->type_numbers[type->index] = order->count;
}

static uint32_t add_type_start(BitcodeWriter *w, const LlType *type)
{
    BitWriter *out = &w->out;
    switch (type->kind) {
    case LL_TYPE_VOID: return TYPE_VOID;
    case LL_TYPE_LABEL: return TYPE_LABEL;
    case LL_TYPE_METADATA: return TYPE_METADATA;
    case LL_TYPE_TOKEN: return TYPE_TOKEN;
    case LL_TYPE_BFLOAT: return TYPE_BFLOAT;
    case LL_TYPE_FLOAT: return type->bits == 16 ? TYPE_HALF : type->bits == 32 ? TYPE_FLOAT : TYPE_DOUBLE;
    case LL_TYPE_INTEGER: bits_add(out, type->bits); return TYPE_INTEGER;
    case LL_TYPE_TARGET: bits_add(out, type->member_count); return TYPE_TARGET;
    case LL_TYPE_STRUCT:
        bits_add(out, type->packed);
        return !type->name ? TYPE_LITERAL_STRUCT : type->opaque ? TYPE_OPAQUE : TYPE_NAMED_STRUCT;
    case LL_TYPE_POINTER:
        if (w->typed)
            bitcode_add_type(w, type->element ? type->element : ll_integer(w->module, 8));
        bits_add(out, type->space);
        return w->typed ? TYPE_POINTER : TYPE_OPAQUE_POINTER;
    default:
        bits_add(out, type->kind == LL_TYPE_FUNCTION ? type->variadic : type->count);
        bitcode_add_type(w, type->element);
        return type->kind == LL_TYPE_FUNCTION ? TYPE_FUNCTION
               : type->kind == LL_TYPE_ARRAY  ? TYPE_ARRAY
                                              : TYPE_VECTOR;
    }
}

static void write_types(BitcodeWriter *w)
{
    LlModule *module = w->module;
    LlTypeVec order = {0};
    LlType *byte = ll_integer(module, 8);
    w->type_numbers = ARENA_ARRAY(module->arena, uint32_t, module->types.count);
    order_type(w, &order, byte, false);
    VEC_EACH (type, &module->types)
        order_type(w, &order, *type, false);

    BitOpenBlock block = bits_open(&w->out, BLOCK_TYPES);
    RECORD(&w->out, TYPE_COUNT, order.count);
    VEC_EACH (each, &order) {
        const LlType *type = *each;
        if (type->name)
            write_text_record(&w->out, TYPE_NAME, type->name);
        uint32_t code = add_type_start(w, type);
        for (uint32_t i = 0; i < type->member_count; i++)
            bitcode_add_type(w, type->members[i]);
        for (uint32_t i = 0; i < type->number_count; i++)
            bits_add(&w->out, type->numbers[i]);
        bits_record(&w->out, code);
    }
    bits_close(&w->out, block);
}

// Slot 0 is the result, and the last the function itself.
static LlValue attributes_at(const LlGlobal *function, uint32_t slot)
{
    if (slot == 0)
        return (LlValue){.flags = function->result_attributes};
    return slot > function->content->member_count ? (LlValue){.flags = function->attributes}
                                                  : function->arguments[slot - 1];
}

static void write_attribute_group(BitcodeWriter *w, uint32_t id, uint32_t slot, const LlValue *attributes)
{
    BitWriter *out = &w->out;
    bits_add(out, id);
    bits_add(out, slot);
    for (uint32_t i = 0; i < LL_ATTRIBUTE_COUNT; i++) {
        if (!(attributes->flags >> i & 1))
            continue;
        bool typed = i == LL_ATTRIBUTE_BY_VALUE || i == LL_ATTRIBUTE_STRUCT_RETURN;
        bits_add(out, typed ? ATTRIBUTE_TYPE : ATTRIBUTE_FLAG);
        bits_add(out, ll_attributes[i].code);
        if (typed)
            bitcode_add_type(w, attributes->element);
    }
    if (attributes->alignment)
        RECORD(out, ATTRIBUTES_GROUP, ATTRIBUTE_NUMBER, ATTRIBUTE_ALIGNMENT_KEY,
               (uint64_t)1 << (attributes->alignment - 1));
    else
        bits_record(out, ATTRIBUTES_GROUP);
}

static void write_attributes(BitcodeWriter *w)
{
    WordVec ends = {0}; // each list's last group
    uint32_t groups = 0;
    BitOpenBlock block = bits_open(&w->out, BLOCK_ATTRIBUTE_GROUPS);
    VEC_EACH (function, &w->module->functions) {
        uint32_t before = groups, last = (*function)->content->member_count + 1;
        for (uint32_t slot = 0; slot <= last; slot++) {
            LlValue attributes = attributes_at(*function, slot);
            if (attributes.flags || attributes.alignment)
                write_attribute_group(w, ++groups, slot == last ? UINT32_MAX : slot, &attributes);
        }
        if (groups == before)
            continue;
        VEC_PUSH(w->module->arena, &ends, groups);
        map_put(w->module->arena, &w->attribute_lists, MAP_KEY(*function), ends.count);
    }
    bits_close(&w->out, block);

    block = bits_open(&w->out, BLOCK_ATTRIBUTES);
    groups = 0;
    VEC_EACH (end, &ends) {
        while (groups < *end)
            bits_add(&w->out, ++groups);
        bits_record(&w->out, ATTRIBUTES_LIST);
    }
    bits_close(&w->out, block);
}

static void number_constant(BitcodeWriter *w, LlValue *value)
{
    if (!value || !ll_is_constant(value) || value->id)
        return;
    for (uint32_t i = 0; i < value->operand_count; i++)
        number_constant(w, value->operands[i]);
    value->id = ++w->value_count;
    VEC_PUSH(w->module->arena, &w->constants, value);
}

static void number_values(BitcodeWriter *w, const LlMetaVec *nodes)
{
    LlModule *module = w->module;
    VEC_EACH (variable, &module->variables)
        (*variable)->value.id = ++w->value_count;
    VEC_EACH (function, &module->functions)
        (*function)->value.id = ++w->value_count;
    number_constant(w, ll_int32(module, 1)); // an alloca's count
    VEC_EACH (variable, &module->variables)
        number_constant(w, (*variable)->initializer);
    VEC_EACH (node, nodes)
        number_constant(w, (*node)->value);
    VEC_EACH (function, &module->functions)
        VEC_EACH (block, &(*function)->blocks)
            for (const LlValue *each = (*block)->first; each; each = each->next)
                for (uint32_t i = 0; i < each->operand_count; i++)
                    number_constant(w, each->operands[i]);
}

static void add_global_start(BitcodeWriter *w, const LlGlobal *global)
{
    bits_add(&w->out, w->strings.length);
    bits_add(&w->out, strlen(global->value.name));
    text_add(&w->strings, global->value.name);
    bitcode_add_type(w, global->content);
}

static void write_globals(BitcodeWriter *w)
{
    VEC_EACH (each, &w->module->variables) {
        const LlGlobal *variable = *each;
        add_global_start(w, variable);
        RECORD(&w->out, MODULE_VARIABLE, variable->constant | 2U | variable->value.type->space << 2,
               variable->initializer ? variable->initializer->id : 0, variable->linkage,
               variable->value.alignment, 0);
    }
    VEC_EACH (each, &w->module->functions) {
        const LlGlobal *function = *each;
        add_global_start(w, function);
        RECORD(&w->out, MODULE_FUNCTION, function->convention, !function->blocks.count, function->linkage,
               map_get(&w->attribute_lists, MAP_KEY(function)), 0, 0, 0);
    }
}

static uint32_t add_composite_constant(BitcodeWriter *w, const LlValue *value)
{
    bool typed = value->op == LL_GETELEMENTPTR || ll_class(value) == LL_CLASS_CAST;
    if (value->op == LL_GETELEMENTPTR)
        bitcode_add_type(w, value->element);
    else if (value->op != LL_AGGREGATE)
        bits_add(&w->out, ll_ops[value->op].code);
    for (uint32_t i = 0; i < value->operand_count; i++) {
        if (typed)
            bitcode_add_type(w, value->operands[i]->type);
        bits_add(&w->out, value->operands[i]->id - 1);
    }
    if (value->op == LL_GETELEMENTPTR)
        return value->flags & LL_IN_BOUNDS ? CONSTANT_OLD_IN_BOUNDS : CONSTANT_OLD_ADDRESS;
    if (value->op == LL_AGGREGATE)
        return value->operand_count ? CONSTANT_AGGREGATE : CONSTANT_NULL;
    return typed ? CONSTANT_CAST : CONSTANT_BINARY;
}

static void write_constants(BitcodeWriter *w)
{
    BitWriter *out = &w->out;
    BitOpenBlock block = bits_open(out, BLOCK_CONSTANTS);
    const LlType *type = NULL;
    VEC_EACH (each, &w->constants) {
        const LlValue *value = *each;
        if (value->type != type) {
            bitcode_add_type(w, type = value->type);
            bits_record(out, CONSTANT_TYPE);
        }
        if (value->op == LL_NULL || value->op == LL_UNDEFINED)
            bits_record(out, value->op == LL_NULL ? CONSTANT_NULL : CONSTANT_UNDEFINED);
        else if (value->op != LL_NUMBER)
            bits_record(out, add_composite_constant(w, value));
        else if (type->kind == LL_TYPE_INTEGER)
            RECORD(out, CONSTANT_INTEGER, bitcode_encode_signed(ll_signed(value)));
        else
            RECORD(out, CONSTANT_FLOAT, value->bits);
    }
    bits_close(out, block);
}

// An operand is written as 1 + its number, which is its id.
static void write_debug_node(BitWriter *out, const LlMeta *node)
{
    enum { OPENCL = 0x15, LINE_TABLES_ONLY = 2, DEFINITION = 8, CURRENT_ROUTINE = 7, CURRENT_SIGNATURE = 2 };
    uint64_t id[4] = {0};
    for (uint32_t i = 0; i < node->operands.count; i++)
        id[i] = node->operands.items[i]->id;
    switch (node->kind) {
    case LL_META_LOCATION: RECORD(out, META_LOCATION, 0, node->line, node->column, id[0] - 1, 0, 0); break;
    case LL_META_SCOPE: RECORD(out, META_BLOCK_FILE, 0, id[1], id[0], 0); break;
    case LL_META_FILE: RECORD(out, META_FILE, 0, id[0], id[1], 0, 0); break;
    case LL_META_SIGNATURE: RECORD(out, META_SIGNATURE, CURRENT_SIGNATURE, 0, id[0], 0); break;
    case LL_META_UNIT:
        RECORD(out, META_UNIT, 1, OPENCL, id[0], 0, 0, 0, 0, 0, LINE_TABLES_ONLY, 0, 0, 0, 0, 0, 0, 0, 1);
        break;
    default:
        RECORD(out, META_ROUTINE, CURRENT_ROUTINE, id[0], id[1], 0, id[0], 0, id[2], 0, 0, DEFINITION, 0, 0,
               id[3], 0, 0, 0, 0, 0);
    }
}

static void write_node(BitcodeWriter *w, const LlMeta *node)
{
    if (node->kind == LL_META_STRING) {
        write_text_record(&w->out, META_STRING, node->string);
    } else if (node->kind == LL_META_VALUE) {
        bitcode_add_type(w, node->value->type);
        RECORD(&w->out, META_VALUE, node->value->id - 1);
    } else if (node->kind == LL_META_NODE) {
        VEC_EACH (operand, &node->operands)
            bits_add(&w->out, *operand ? (*operand)->id : 0);
        bits_record(&w->out, META_NODE);
    } else {
        write_debug_node(&w->out, node);
    }
}

static uint32_t metadata_kind(BitcodeWriter *w, const char *name)
{
    for (uint32_t i = 0; i < w->metadata_kinds.count; i++)
        if (strcmp(w->metadata_kinds.items[i], name) == 0)
            return i;
    VEC_PUSH(w->module->arena, &w->metadata_kinds, name);
    return w->metadata_kinds.count - 1;
}

void bitcode_add_attachments(BitcodeWriter *w, const LlAttachment *list, bool with_location)
{
    for (; list; list = list->next) {
        if (!with_location && strcmp(list->name, "dbg") == 0)
            continue;
        bits_add(&w->out, metadata_kind(w, list->name));
        bits_add(&w->out, list->node->id - 1);
    }
}

static void write_metadata_kinds(BitcodeWriter *w)
{
    metadata_kind(w, "nontemporal"); // an instruction's
    VEC_EACH (function, &w->module->functions)
        for (const LlAttachment *each = (*function)->value.attachments; each; each = each->next)
            metadata_kind(w, each->name);
    BitOpenBlock block = bits_open(&w->out, BLOCK_METADATA_KINDS);
    for (uint32_t i = 0; i < w->metadata_kinds.count; i++) {
        bits_add(&w->out, i);
        write_text_record(&w->out, META_KIND, w->metadata_kinds.items[i]);
    }
    bits_close(&w->out, block);
}

static void write_metadata(BitcodeWriter *w, const LlMetaVec *nodes)
{
    BitOpenBlock block = bits_open(&w->out, BLOCK_METADATA);
    VEC_EACH (node, nodes)
        write_node(w, *node);
    for (const LlAttachment *named = w->module->named_metadata; named; named = named->next) {
        write_text_record(&w->out, META_NAME, named->name);
        VEC_EACH (operand, &named->node->operands)
            bits_add(&w->out, (*operand)->id - 1);
        bits_record(&w->out, META_NAMED_NODE);
    }
    bits_close(&w->out, block);
}

void ll_write_bitcode(LlModule *module, uint32_t version, Text *out)
{
    enum { PRODUCER = 1, EPOCH = 2, STRING_TABLE = 1 };
    BitcodeWriter writer = {
        .out = {.out = out, .width = 2}, .module = module, .strings = {.arena = module->arena}};
    BitcodeWriter *w = &writer;
    w->typed = version <= LL_LAST_TYPED_VERSION;
    LlMetaVec nodes = ll_list_metadata(module);
    number_values(w, &nodes);

    text_add(out, "BC\xC0\xDE");
    BitOpenBlock block = bits_open(&w->out, BLOCK_IDENTIFICATION);
    write_text_record(&w->out, PRODUCER, "Kiln");
    RECORD(&w->out, EPOCH, 0);
    bits_close(&w->out, block);

    block = bits_open(&w->out, BLOCK_MODULE);
    RECORD(&w->out, MODULE_VERSION, 2);
    write_types(w);
    write_attributes(w);
    write_text_record(&w->out, MODULE_TRIPLE, module->triple);
    write_text_record(&w->out, MODULE_DATA_LAYOUT, module->data_layout);
    write_globals(w);
    write_constants(w);
    write_metadata_kinds(w);
    write_metadata(w, &nodes);
    VEC_EACH (function, &module->functions)
        if ((*function)->blocks.count)
            bitcode_write_function(w, *function);
    bits_close(&w->out, block);

    block = bits_open(&w->out, BLOCK_STRINGS);
    bits_blob_record(&w->out, STRING_TABLE, &w->strings);
    bits_close(&w->out, block);
}
