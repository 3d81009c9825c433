// Types, constants and variables. Each is written on first use, and so after what it depends on.

#include "core/kernel/builtins/lower.h"
#include "core/kernel/legalize/legalize.h"
#include "core/kernel/text/text.h"
#include "core/kernel/to_spirv/emitter.h"

#include <string.h>

SpvStorageClass kernel_storage_class(Emitter *e, uint32_t space)
{
    enum { DEVICE_ONLY = 5, HOST_ONLY = 6 };
    switch (space) {
    case LL_PRIVATE: return SpvStorageClassFunction;
    case LL_GLOBAL_SPACE: return SpvStorageClassCrossWorkgroup;
    case LL_CONSTANT_SPACE: return SpvStorageClassUniformConstant;
    case LL_LOCAL: return SpvStorageClassWorkgroup;
    case LL_GENERIC: return SpvStorageClassGeneric;
    case LL_INPUT: return SpvStorageClassInput;
    case DEVICE_ONLY: // these only promise more than global memory does
    case HOST_ONLY: return SpvStorageClassCrossWorkgroup;
    default:
        ll_fail(e->module, CODE_KERNEL_INEXPRESSIBLE, "SPIR-V has no storage class for address space %u",
                space);
    }
}

static SpirvId handle_type(Emitter *e, const Handle *handle)
{
    uint32_t words[1 + IMAGE_FIELDS], count = 0;
    if (handle->op == SpvOpTypeSampledImage) {
        Handle image = *handle;
        image.op = SpvOpTypeImage;
        return spirv_type(&e->b, handle->op, SPIRV_WORDS(handle_type(e, &image)));
    }
    if (handle->op == SpvOpTypeImage) {
        bool both_ways = handle->numbers[IMAGE_ACCESS] == SpvAccessQualifierReadWrite;
        kernel_require_capability(e, both_ways ? SpvCapabilityImageReadWrite : SpvCapabilityImageBasic,
                                  "an image");
        if (handle->element->bits == 64)
            kernel_require_capability(e, SpvCapabilityInt64ImageEXT, "an image of 64-bit integers");
    }
    bool matrix = handle->op == SpvOpTypeCooperativeMatrixKHR;
    if (matrix && handle->element->kind == LL_TYPE_BFLOAT)
        kernel_require_capability(e, SpvCapabilityBFloat16CooperativeMatrixKHR, "a matrix of bfloat");
    if (handle->element)
        words[count++] = kernel_emit_type(e, handle->element);
    for (uint32_t i = 0; i < handle->number_count; i++)
        words[count++] = matrix ? spirv_constant_uint(&e->b, handle->numbers[i]) : handle->numbers[i];
    return spirv_type(&e->b, handle->op, words, count);
}

static SpirvId number_type(Emitter *e, const LlType *type)
{
    enum { BFLOAT_ENCODING = 0 };
    uint32_t bits = type->bits;
    if (type->kind == LL_TYPE_BFLOAT) {
        kernel_require_capability(e, SpvCapabilityBFloat16TypeKHR, "bfloat");
        return spirv_type(&e->b, SpvOpTypeFloat, SPIRV_WORDS(bits, BFLOAT_ENCODING));
    }
    if (type->kind == LL_TYPE_FLOAT) {
        if (bits != 32)
            spirv_require_capability(&e->b, bits == 16 ? SpvCapabilityFloat16Buffer : SpvCapabilityFloat64);
        return spirv_type(&e->b, SpvOpTypeFloat, &bits, 1);
    }
    if (bits == 1)
        return spirv_type(&e->b, SpvOpTypeBool, NULL, 0);
    if (bits != 32)
        spirv_require_capability(&e->b, bits == 8    ? SpvCapabilityInt8
                                        : bits == 16 ? SpvCapabilityInt16
                                                     : SpvCapabilityInt64);
    return spirv_type_int(&e->b, bits, false);
}

static SpirvId vector_type(Emitter *e, LlType *type)
{
    uint32_t lanes = ll_lanes(type);
    SpirvId element = kernel_emit_type(e, type->element);
    if (lanes == 1)
        return element;
    if (!type->element->bits)
        ll_fail(e->module, CODE_UNSUPPORTED,
                "vectors of pointers (SPV_INTEL_masked_gather_scatter) are not supported");
    if (lanes == 8 || lanes == 16)
        spirv_require_capability(&e->b, SpvCapabilityVector16);
    else if (lanes > 4)
        kernel_require_capability(e, SpvCapabilityLongVectorEXT, ll_type_text(e->arena, type));
    return spirv_type(&e->b, SpvOpTypeVector, SPIRV_WORDS(element, lanes));
}

static SpirvId array_type(Emitter *e, LlType *type)
{
    SpirvId element = kernel_emit_type(e, type->element);
    LlType *counter = ll_integer(e->module, type->count > INT32_MAX ? 64 : 32);
    SpirvId length = kernel_emit_value(e, ll_number(e->module, counter, type->count ? type->count : 1));
    return spirv_type(&e->b, SpvOpTypeArray, SPIRV_WORDS(element, length));
}

static SpirvId opaque_type(Emitter *e, const LlType *type)
{
    WordVec name = {0};
    spirv_add_string(&e->b, &name, type->name, strlen(type->name));
    return spirv_type(&e->b, SpvOpTypeOpaque, name.items, name.count);
}

static SpirvId listed_type(Emitter *e, const LlType *type)
{
    WordVec words = {0};
    if (type->kind == LL_TYPE_FUNCTION)
        VEC_PUSH(e->arena, &words, kernel_emit_type(e, type->element));
    for (uint32_t i = 0; i < type->member_count; i++)
        VEC_PUSH(e->arena, &words, kernel_emit_type(e, type->members[i]));
    if (type->kind == LL_TYPE_FUNCTION)
        return spirv_type(&e->b, SpvOpTypeFunction, words.items, words.count);
    if (!type->name && !type->packed)
        return spirv_type(&e->b, SpvOpTypeStruct, words.items, words.count);

    SpirvId id = spirv_global(&e->b, SpvOpTypeStruct, 0, words.items, words.count);
    if (type->name && *type->name)
        spirv_name(&e->b, id, type->name);
    if (type->packed)
        spirv_decorate(&e->b, id, SPIRV_WORDS(SpvDecorationCPacked));
    return id;
}

static SpirvId new_type(Emitter *e, LlType *type)
{
    Handle handle;
    if (handle_describe(e->module, type, &handle))
        return handle_type(e, &handle);
    switch (type->kind) {
    case LL_TYPE_VOID: return spirv_type(&e->b, SpvOpTypeVoid, NULL, 0);
    case LL_TYPE_INTEGER:
    case LL_TYPE_FLOAT:
    case LL_TYPE_BFLOAT: return number_type(e, type);
    case LL_TYPE_VECTOR: return vector_type(e, type);
    case LL_TYPE_ARRAY: return array_type(e, type);
    case LL_TYPE_STRUCT:
    case LL_TYPE_FUNCTION: return type->opaque ? opaque_type(e, type) : listed_type(e, type);
    case LL_TYPE_POINTER: {
        SpirvId pointee = kernel_emit_type(e, type->element ? type->element : ll_integer(e->module, 8));
        return spirv_type_pointer(&e->b, kernel_storage_class(e, type->space), pointee);
    }
    default:
        ll_fail(e->module, CODE_UNSUPPORTED, "the type %s is not supported", ll_type_text(e->arena, type));
    }
}

SpirvId kernel_emit_type(Emitter *e, LlType *type)
{
    while (e->type_ids.count <= type->index)
        VEC_PUSH(e->arena, &e->type_ids, 0);
    if (!e->type_ids.items[type->index]) {
        compile_enter(e->module->compile, 0);
        SpirvId id = new_type(e, type);
        compile_leave(e->module->compile);
        e->type_ids.items[type->index] = id;
    }
    return e->type_ids.items[type->index];
}

void kernel_decorate(Emitter *e, SpirvId target, const uint32_t *words, uint32_t count)
{
    bool may_repeat = words[0] == SpvDecorationFuncParamAttr || words[0] >= SpvDecorationUserSemantic;
    const uint64_t key[] = {target, words[0], may_repeat ? hash_bytes(words, count * sizeof *words) : 0};
    if (!bytes_map_insert(e->arena, &e->decorations, key, sizeof key)->number++)
        spirv_decorate(&e->b, target, words, count);
}

void kernel_decorate_alignment(Emitter *e, const LlValue *pointer, SpirvId target)
{
    if (pointer->alignment)
        kernel_decorate(e, target, SPIRV_WORDS(SpvDecorationAlignment, 1U << (pointer->alignment - 1) % 32));
}

// A decoration that needs what is not allowed is left out, as a hint may be.
void kernel_emit_decorations(Emitter *e, SpirvId target, const LlMeta *list)
{
    for (uint32_t i = 0; list && i < list->operands.count; i++) {
        const LlMeta *node = list->operands.items[i];
        const SpirvEntry *entry = spirv_find(SPIRV_KIND_Decoration, ll_meta_number(node, 0));
        if (!entry || !ll_meta_value(node, 0))
            ll_fail(e->module, CODE_UNSUPPORTED, "decoration %u is not supported", ll_meta_number(node, 0));
        if (!kernel_is_available(e, entry) || entry->value == SpvDecorationLinkageAttributes)
            continue;
        WordVec words = {0};
        for (uint32_t operand = 0; operand < node->operands.count; operand++) {
            const char *string = ll_meta_string(node, operand);
            if (string)
                spirv_add_string(&e->b, &words, string, strlen(string));
            else
                VEC_PUSH(e->arena, &words, ll_meta_number(node, operand));
        }
        kernel_decorate(e, target, words.items, words.count);
    }
}

static void decorate_linkage(Emitter *e, SpirvId id, const char *name, size_t length, SpvLinkageType linkage)
{
    WordVec words = {0};
    VEC_PUSH(e->arena, &words, SpvDecorationLinkageAttributes);
    spirv_add_string(&e->b, &words, name, length);
    VEC_PUSH(e->arena, &words, linkage);
    spirv_decorate(&e->b, id, words.items, words.count);
}

void kernel_emit_linkage(Emitter *e, const LlGlobal *global, bool defined)
{
    const char *name = global->value.name ? global->value.name : "";
    bool is_input = global->value.type->space == LL_INPUT && builtin_variable_named(name);
    if (is_input)
        name = arena_string(e->arena, name, strcspn(name, "."));
    if (*name)
        spirv_name(&e->b, global->value.id, name);
    bool exported_elsewhere = global->linkage == LL_AVAILABLE_EXTERNALLY;
    if (defined && (global->linkage == LL_INTERNAL || exported_elsewhere ||
                    global->convention == LL_SPIR_KERNEL || !*name))
        return;

    SpvLinkageType linkage = defined ? SpvLinkageTypeExport : SpvLinkageTypeImport;
    if (defined && global->linkage == LL_LINK_ONCE &&
        kernel_allows_extension(e->module, "SPV_KHR_linkonce_odr")) {
        spirv_require_extension(&e->b, "SPV_KHR_linkonce_odr");
        linkage = SpvLinkageTypeLinkOnceODR;
    }
    decorate_linkage(e, global->value.id, name, strlen(name), linkage);
}

static void emit_variable(Emitter *e, LlGlobal *variable)
{
    LlValue *address = &variable->value, *initializer = variable->initializer;
    const char *name = address->name ? address->name : "";
    const SpirvEntry *builtin = builtin_variable_named(name);
    if (address->type->space == LL_PRIVATE || (builtin && address->type->space != LL_INPUT))
        ll_fail(e->module, CODE_KERNEL_INEXPRESSIBLE, "SPIR-V cannot take the address of '%s'", name);
    if (address->flags & LL_USED)
        ll_fail(e->module, CODE_KERNEL_INEXPRESSIBLE, "the initializer of '%s' depends on its own address",
                name);
    address->flags |= LL_USED;

    uint32_t words[2] = {kernel_storage_class(e, address->type->space)};
    if (initializer && initializer->op != LL_UNDEFINED)
        words[1] = kernel_emit_value(e, initializer);
    SpirvId type = spirv_type_pointer(&e->b, words[0], kernel_emit_type(e, variable->content));
    address->id = spirv_global(&e->b, SpvOpVariable, type, words, words[1] ? 2 : 1);

    kernel_emit_linkage(e, variable, initializer != NULL);
    kernel_emit_decorations(e, address->id, ll_attached(address->attachments, "spirv.Decorations"));
    kernel_decorate_alignment(e, address, address->id);
    if (builtin)
        kernel_decorate(e, address->id, SPIRV_WORDS(SpvDecorationBuiltIn, builtin->value));
    if (variable->constant)
        kernel_decorate(e, address->id, SPIRV_WORDS(SpvDecorationConstant));
}

// Whether a constant is or holds an address, which is not known before the module is loaded.
static bool is_specialized(const LlValue *value)
{
    return value->op == LL_VARIABLE || value->op <= LL_SPIRV ||
           (value->op == LL_AGGREGATE && value->flags & LL_USED);
}

static SpirvId composite_constant(Emitter *e, LlValue *value, SpvOp op)
{
    WordVec words = {0};
    VEC_RESERVE(e->arena, &words, (size_t)value->operand_count + 1);
    if (op != SpvOpNop)
        words.items[words.count++] = op;
    for (uint32_t i = 0; i < value->operand_count; i++) {
        const LlType *member = value->operands[i]->type;
        if (member->kind == LL_TYPE_ARRAY && !member->count && i + 1 < value->operand_count)
            ll_fail(e->module, CODE_KERNEL_INEXPRESSIBLE, "SPIR-V has no empty arrays between members");
        words.items[words.count++] = kernel_emit_value(e, value->operands[i]);
        value->flags |= is_specialized(value->operands[i]) ? LL_USED : 0;
    }
    if (value->type->kind == LL_TYPE_VECTOR && value->type->count == 1 && op == SpvOpNop)
        return words.items[0];
    SpvOp kind = op != SpvOpNop          ? SpvOpSpecConstantOp
                 : is_specialized(value) ? SpvOpSpecConstantComposite
                                         : SpvOpConstantComposite;
    return spirv_constant(&e->b, kind, kernel_emit_type(e, value->type), words.items, words.count);
}

static SpirvId constant_expression(Emitter *e, LlValue *value)
{
    SpvOp op = kernel_plain_opcode(e, value);
    if (op == SpvOpCopyObject)
        return kernel_emit_value(e, value->operands[0]);
    if (op == SpvOpNop || ll_is_bool(value->type))
        ll_fail(e->module, CODE_KERNEL_INEXPRESSIBLE, "SPIR-V has no constant form of %s",
                ll_ops[value->op].text);
    return composite_constant(e, value, op);
}

static SpirvId number_constant(Emitter *e, const LlValue *number)
{
    SpirvId type = kernel_emit_type(e, number->type);
    if (number->type->bits == 1)
        return spirv_constant(&e->b, number->bits ? SpvOpConstantTrue : SpvOpConstantFalse, type, NULL, 0);
    return spirv_constant_bits(&e->b, type, number->type->bits, number->bits);
}

// __spirv_SpecConstant(id, default)
static SpirvId specialized_number(Emitter *e, const LlValue *value)
{
    LlValue **in = value->operands;
    if (value->operand_count != 2 || in[0]->op != LL_NUMBER || in[1]->op != LL_NUMBER)
        ll_fail(e->module, CODE_KERNEL_INVALID, "a specialization constant takes a constant id and default");
    uint64_t key = (uint64_t)value->type->index << 32 | (uint32_t)in[0]->bits;
    SpirvId id = (SpirvId)map_get(&e->spec_constants, key), type = kernel_emit_type(e, value->type);
    if (id)
        return id;
    const uint32_t words[] = {(uint32_t)in[1]->bits, (uint32_t)(in[1]->bits >> 32)};
    if (value->type->bits == 1)
        id = spirv_global(&e->b, words[0] ? SpvOpSpecConstantTrue : SpvOpSpecConstantFalse, type, NULL, 0);
    else
        id = spirv_global(&e->b, SpvOpSpecConstant, type, words, value->type->bits > 32 ? 2 : 1);
    spirv_decorate(&e->b, id, SPIRV_WORDS(SpvDecorationSpecId, (uint32_t)in[0]->bits));
    map_put(e->arena, &e->spec_constants, key, id);
    return id;
}

// The builtin calls that are constants in SPIR-V; 0 for any other.
SpirvId kernel_emit_specialized(Emitter *e, LlValue *value)
{
    if (value->op != LL_SPIRV)
        return 0;
    if (value->spirv == SpvOpSpecConstant)
        return specialized_number(e, value);
    if (value->spirv == SpvOpSpecConstantComposite || value->spirv == SpvOpConstantComposite)
        return composite_constant(e, value, SpvOpNop);
    if (value->spirv != SpvOpConstantSampler || value->operand_count != 3)
        return 0;
    LlValue **in = value->operands;
    return spirv_constant(&e->b, SpvOpConstantSampler, kernel_emit_type(e, value->type),
                          SPIRV_WORDS((uint32_t)in[0]->bits, (uint32_t)in[1]->bits, (uint32_t)in[2]->bits));
}

static SpirvId new_value(Emitter *e, LlValue *value)
{
    switch (value->op) {
    case LL_NUMBER: return number_constant(e, value);
    case LL_NULL: return spirv_constant(&e->b, SpvOpConstantNull, kernel_emit_type(e, value->type), NULL, 0);
    case LL_UNDEFINED: return spirv_constant(&e->b, SpvOpUndef, kernel_emit_type(e, value->type), NULL, 0);
    case LL_AGGREGATE:
        return value->operand_count ? composite_constant(e, value, SpvOpNop)
                                    : kernel_emit_value(e, ll_null(e->module, value->type));
    case LL_VARIABLE: emit_variable(e, ll_as_global(value)); return value->id;
    case LL_FUNCTION: VEC_PUSH(e->arena, &e->functions, ll_as_global(value)); return spirv_new_id(&e->b);
    case LL_METADATA:
        ll_fail(e->module, CODE_KERNEL_INEXPRESSIBLE, "SPIR-V cannot pass metadata to a function");
    default: break;
    }
    SpirvId id = ll_is_constant(value) ? constant_expression(e, value) : kernel_emit_specialized(e, value);
    return id ? id : spirv_new_id(&e->b);
}

SpirvId kernel_emit_value(Emitter *e, LlValue *value)
{
    if (!value->id) {
        compile_enter(e->module->compile, 0);
        value->id = new_value(e, value);
        compile_leave(e->module->compile);
    }
    return value->id;
}
