// Values, constants, globals and metadata.

#include "core/kernel/llvm/module.h"

#include "core/base/half.h"

#include <string.h>

const LlOpInfo ll_ops[LL_SPIRV] = {
#define OP(name, text, class, code, spirv) {text, LL_CLASS_##class, code},
#include "core/kernel/llvm/ops.def"
#undef OP
};

const LlAttributeInfo ll_attributes[LL_ATTRIBUTE_COUNT] = {
#define X(name, text, code) {text, code},
    LL_ATTRIBUTES(X)
#undef X
};

// clang-format off
const LlWord ll_predicate_names[LL_SLE + 1] = {
    "false", "oeq", "ogt", "oge", "olt", "ole", "one", "ord", "uno", "ueq", "ugt", "uge", "ult", "ule", "une",
    "true", [LL_EQ] = "eq", "ne", "ugt", "uge", "ult", "ule", "sgt", "sge", "slt", "sle",
};

const LlWord ll_update_names[LL_RMW_COUNT] = {
    "xchg", "add", "sub", "and", "nand", "or", "xor", "max", "min", "umax", "umin", "fadd", "fsub", "fmax",
    "fmin", "uinc_wrap", "udec_wrap", "usub_cond", "usub_sat", "fmaximum", "fminimum",
};
// clang-format on

void ll_fail(LlModule *module, uint16_t code, const char *format, ...)
{
    Text message = {.arena = module->arena};
    if (!module->text_start && module->position)
        text_printf(&message, "%s: at byte %u: ", module->path, module->position);
    else if (!module->text_start)
        text_printf(&message, "%s: ", module->path);

    va_list arguments;
    va_start(arguments, format);
    text_vprintf(&message, format, arguments);
    va_end(arguments);

    SourcePosition position = module->text_start ? module->text_start + module->position : 0;
    report_at(module->compile, SEVERITY_ERROR, position, code, "%s", text_string(&message));
    compile_stop(module->compile);
}

LlValue *ll_new_value(LlModule *module, LlOp op, LlType *type, uint32_t operand_count)
{
    LlValue *value = arena_alloc(module->arena, sizeof(LlValue) + operand_count * sizeof(LlValue *));
    value->op = op;
    value->type = type;
    value->position = module->position;
    value->operand_count = operand_count;
    if (operand_count)
        value->operands = (LlValue **)(value + 1);
    return value;
}

LlBlock *ll_new_block(LlModule *module)
{
    LlBlock *block = ARENA_NEW(module->arena, LlBlock);
    block->value.op = LL_BLOCK;
    block->value.type = ll_simple_type(module, LL_TYPE_LABEL, 0);
    block->value.position = module->position;
    return block;
}

LlGlobal *ll_new_global(LlModule *module, const char *name)
{
    LlGlobal *global = ARENA_NEW(module->arena, LlGlobal);
    global->value.op = LL_FORWARD;
    global->value.name = name;
    global->value.position = module->position;
    if (name)
        bytes_map_insert(module->arena, &module->symbols, name, strlen(name))->pointer = global;
    return global;
}

LlGlobal *ll_find_global(LlModule *module, const char *name)
{
    MapValue *found = bytes_map_find(&module->symbols, name, strlen(name));
    return found ? found->pointer : NULL;
}

const char *ll_unused_name(LlModule *module, const char *name)
{
    const char *candidate = name;
    for (uint32_t suffix = module->symbols.count; ll_find_global(module, candidate); suffix++)
        candidate = arena_printf(module->arena, "%s.%u", name, suffix);
    return candidate;
}

void ll_define_variable(LlModule *module, LlGlobal *global, LlType *content, uint32_t space)
{
    global->value.op = LL_VARIABLE;
    global->value.type = ll_pointer(module, content, space);
    global->content = content;
    VEC_PUSH(module->arena, &module->variables, global);
}

void ll_define_alias(LlModule *module, LlGlobal *global, LlValue *target)
{
    if (!ll_is_pointer(target->type))
        ll_fail(module, CODE_KERNEL_INVALID, "an alias must name an address");
    LlValue *cast = ll_new_value(module, LL_BITCAST, target->type, 1);
    cast->flags = LL_EXPRESSION;
    cast->operands[0] = target;
    global->value = *cast;
}

void ll_define_function(LlModule *module, LlGlobal *global, LlType *type)
{
    global->value.op = LL_FUNCTION;
    global->value.type = ll_pointer(module, type, LL_PRIVATE);
    global->content = type;
    global->arguments = ARENA_ARRAY(module->arena, LlValue, type->member_count);
    for (uint32_t i = 0; i < type->member_count; i++)
        global->arguments[i] =
            (LlValue){.op = LL_ARGUMENT, .type = type->members[i], .position = module->position};
    VEC_PUSH(module->arena, &module->functions, global);
}

LlValue *ll_number(LlModule *module, LlType *type, uint64_t bits)
{
    enum { SHARED_BITS = 36 };
    if (type->kind == LL_TYPE_VECTOR)
        return ll_splat_constant(module, type, ll_number(module, type->element, bits));

    bits &= ll_mask(type->bits);
    bool shared = bits >> SHARED_BITS == 0;
    uint64_t key = (uint64_t)type->index << SHARED_BITS | bits;
    LlValue *value = shared ? map_get_pointer(&module->numbers, key) : NULL;
    if (value)
        return value;
    value = ll_new_value(module, LL_NUMBER, type, 0);
    value->bits = bits;
    if (shared)
        map_put_pointer(module->arena, &module->numbers, key, value);
    return value;
}

LlValue *ll_wide_number(LlModule *module, LlType *type, uint64_t low, uint64_t high)
{
    if (type->bits <= 64)
        return ll_number(module, type, low);
    LlValue *value = ll_new_value(module, LL_NUMBER, type, 0);
    value->bits = low;
    value->high_bits = high & ll_mask(type->bits - 64);
    return value;
}

LlValue *ll_int32(LlModule *module, uint32_t number)
{
    return ll_number(module, ll_integer(module, 32), number);
}

LlValue *ll_real(LlModule *module, LlType *type, double number)
{
    float single = (float)number;
    uint32_t single_bits;
    uint64_t bits;
    memcpy(&single_bits, &single, sizeof single);
    memcpy(&bits, &number, sizeof number);
    // Converting a NaN may change its payload, so that is moved by hand.
    if (number != number)
        single_bits = (uint32_t)(bits >> 63 << 31 | 0x7f800000 | (bits >> 29 & 0x7fffff));

    LlType *scalar = ll_scalar(type);
    if (scalar->kind == LL_TYPE_BFLOAT)
        bits = single_bits >> 16;
    else if (scalar->bits == 16)
        bits = half_from_double(number);
    else if (scalar->bits == 32)
        bits = single_bits;
    return ll_number(module, type, bits);
}

LlValue *ll_null(LlModule *module, LlType *type)
{
    if (!type->null)
        type->null = type->bits ? ll_number(module, type, 0) : ll_new_value(module, LL_NULL, type, 0);
    return type->null;
}

LlValue *ll_undefined(LlModule *module, LlType *type)
{
    if (!type->undefined)
        type->undefined = ll_new_value(module, LL_UNDEFINED, type, 0);
    return type->undefined;
}

LlValue *ll_splat_constant(LlModule *module, LlType *type, LlValue *lane)
{
    LlValue *value = ll_new_value(module, LL_AGGREGATE, type, ll_lanes(type));
    for (uint32_t i = 0; i < value->operand_count; i++)
        value->operands[i] = lane;
    return value;
}

LlValue *ll_constant_member(LlModule *module, LlValue *constant, uint64_t index)
{
    LlType *member = ll_member_type(constant->type, index);
    if (!member)
        return NULL;
    if (constant->op == LL_NULL)
        return ll_null(module, member);
    if (constant->op == LL_UNDEFINED)
        return ll_undefined(module, member);
    return constant->op == LL_AGGREGATE && index < constant->operand_count ? constant->operands[index] : NULL;
}

int64_t ll_signed(const LlValue *number)
{
    uint64_t sign = (uint64_t)1 << (number->type->bits < 64 ? number->type->bits - 1 : 63);
    return (int64_t)((number->bits ^ sign) - sign);
}

LlMeta *ll_new_meta(LlModule *module, LlMetaKind kind)
{
    LlMeta *meta = ARENA_NEW(module->arena, LlMeta);
    meta->kind = kind;
    return meta;
}

void ll_add_meta_string(LlModule *module, LlMeta *node, const char *string)
{
    VEC_PUSH(module->arena, &node->operands, ll_new_meta(module, LL_META_STRING));
    VEC_LAST(&node->operands)->string = string;
}

void ll_add_meta_value(LlModule *module, LlMeta *node, LlValue *value)
{
    VEC_PUSH(module->arena, &node->operands, ll_new_meta(module, LL_META_VALUE));
    VEC_LAST(&node->operands)->value = value;
}

void ll_attach(LlModule *module, LlAttachment **list, const char *name, LlMeta *node)
{
    LlAttachment *attachment = ARENA_NEW(module->arena, LlAttachment);
    *attachment = (LlAttachment){name, node, *list};
    *list = attachment;
}

LlMeta *ll_attached(const LlAttachment *list, const char *name)
{
    for (; list; list = list->next)
        if (strcmp(list->name, name) == 0)
            return list->node;
    return NULL;
}

LlMeta *ll_meta_operand(const LlMeta *node, uint32_t index)
{
    return node && index < node->operands.count ? node->operands.items[index] : NULL;
}

LlValue *ll_meta_value(const LlMeta *node, uint32_t index)
{
    const LlMeta *operand = ll_meta_operand(node, index);
    return operand ? operand->value : NULL;
}

const char *ll_meta_string(const LlMeta *node, uint32_t index)
{
    const LlMeta *operand = ll_meta_operand(node, index);
    return operand ? operand->string : NULL;
}

uint32_t ll_meta_number(const LlMeta *node, uint32_t index)
{
    const LlValue *value = ll_meta_value(node, index);
    return value && value->op == LL_NUMBER ? (uint32_t)value->bits : 0;
}

bool ll_keeps_attachment(const char *name)
{
    return strcmp(name, "dbg") == 0 || strcmp(name, "nontemporal") == 0 ||
           strcmp(name, "spirv.Decorations") == 0;
}

static void list_node(LlModule *module, LlMetaVec *list, LlMeta *node)
{
    if (!node || node->id)
        return;
    VEC_EACH (operand, &node->operands)
        list_node(module, list, *operand);
    VEC_PUSH(module->arena, list, node);
    node->id = list->count;
}

static void list_attached(LlModule *module, LlMetaVec *list, const LlAttachment *attachment)
{
    for (; attachment; attachment = attachment->next)
        list_node(module, list, attachment->node);
}

LlMetaVec ll_list_metadata(LlModule *module)
{
    LlMetaVec list = {0};
    for (const LlAttachment *named = module->named_metadata; named; named = named->next)
        VEC_EACH (operand, &named->node->operands)
            list_node(module, &list, *operand);
    VEC_EACH (variable, &module->variables)
        list_attached(module, &list, (*variable)->value.attachments);
    VEC_EACH (function, &module->functions) {
        list_attached(module, &list, (*function)->value.attachments);
        VEC_EACH (block, &(*function)->blocks)
            for (const LlValue *each = (*block)->first; each; each = each->next)
                list_attached(module, &list, each->attachments);
    }
    return list;
}

uint8_t ll_encode_alignment(uint64_t bytes)
{
    return bytes ? (uint8_t)(__builtin_ctzll(bytes) + 1) : 0;
}

uint8_t ll_scope_from_name(const char *name)
{
    static const struct {
        char name[15];
        uint8_t scope;
    } scopes[] = {{"device", 1},    {"agent", 1},     {"workgroup", 2},    {"work_group", 2}, {"subgroup", 3},
                  {"sub_group", 3}, {"wavefront", 3}, {"singlethread", 4}, {"work_item", 4}};
    for (size_t i = 0; i < COUNT_OF(scopes); i++)
        if (strcmp(scopes[i].name, name) == 0)
            return scopes[i].scope;
    return 0; // the widest is always safe
}
