// SPIR-V friendly calls, which name an instruction and pass its operands: __spirv_Name[_Rtype][_sat][_rte].

#include "core/kernel/builtins/lower.h"

#include "core/options/options.h"

#include <string.h>

static bool gives_boolean(uint32_t op)
{
    return (op >= SpvOpAny && op <= SpvOpLogicalNot) ||
           (op >= SpvOpIEqual && op <= SpvOpFUnordGreaterThanEqual) || op == SpvOpGroupAll ||
           op == SpvOpGroupAny || (op >= SpvOpGroupLogicalAndKHR && op <= SpvOpGroupLogicalXorKHR);
}

// The operand that is a boolean, though C++ may pass it as bytes; or none.
static uint32_t boolean_operand(uint32_t op)
{
    if (op == SpvOpAny || op == SpvOpAll || op == SpvOpSelect)
        return 0;
    if (op == SpvOpGroupAll || op == SpvOpGroupAny)
        return 1;
    return op >= SpvOpGroupLogicalAndKHR && op <= SpvOpGroupLogicalXorKHR ? 2 : UINT32_MAX;
}

static LlValue *lower_extended(BuiltinCall *call, const char *name)
{
    const char *postfix = strstr(name, "_R");
    size_t length = postfix ? (size_t)(postfix - name) : strlen(name);
    length -= length && name[length - 1] == '_';
    const SpirvEntry *entry = spirv_find_name(SPIRV_KIND_OpenClStd, name, length);
    if (!entry)
        return NULL;
    return builtin_extended(call->b, entry->value, call->type, call->arguments, call->count);
}

// __spirv_Load(pointer, memory operands...), and __spirv_Store(pointer, value, memory operands...)
static LlValue *lower_access(BuiltinCall *call, bool load)
{
    LlValue *pointer = builtin_argument(call, 0);
    LlValue *access =
        load ? ll_load(call->b, call->type, pointer) : ll_store(call->b, builtin_argument(call, 1), pointer);
    uint32_t first = load ? 1 : 2;
    uint64_t mask = call->count > first ? call->arguments[first]->bits : 0;
    access->flags |= mask & SpvMemoryAccessVolatileMask ? LL_VOLATILE : 0;
    if (mask & SpvMemoryAccessAlignedMask)
        access->alignment = ll_encode_alignment(builtin_argument(call, first + 1)->bits);
    return access;
}

static LlValue *lower_sampled_image(BuiltinCall *call)
{
    Handle handle;
    if (!handle_describe(call->module, builtin_argument(call, 0)->type, &handle) ||
        handle.op != SpvOpTypeImage)
        builtin_reject(call);
    handle.op = SpvOpTypeSampledImage;
    LlType *type = call->type;
    if (ll_is_pointer(type))
        type = ll_pointer(call->module, handle_struct(call->module, &handle, false), type->space);
    LlValue *value = builtin_instruction(call->b, SpvOpSampledImage, type, call->arguments, call->count);
    return ll_cast(call->b, LL_BITCAST, value, call->type);
}

// An integer texel's signedness is in the name, and SPIR-V has it as an image operand.
static void add_texel_extension(BuiltinCall *call, uint32_t op)
{
    uint32_t fixed = op == SpvOpImageWrite ? 3 : 2;
    LlType *texel = op == SpvOpImageWrite ? builtin_argument(call, 2)->type : call->type;
    if (!ll_is_integer(texel) || call->count < fixed ||
        call->module->compile->options->spirv_version < OPTIONS_SPIRV_VERSION(4))
        return;
    const uint32_t both = SpvImageOperandsSignExtendMask | SpvImageOperandsZeroExtendMask;
    uint32_t mask = call->count > fixed ? (uint32_t)call->arguments[fixed]->bits : 0;
    bool is_unsigned =
        op == SpvOpImageWrite ? builtin_is_unsigned(call, 2) : strstr(call->symbol->name, "_Ru") != NULL;
    if (mask & both)
        return;
    call->count += call->count == fixed; // the callee's slot is spare
    call->arguments[fixed] = ll_int32(
        call->module, mask | (is_unsigned ? SpvImageOperandsZeroExtendMask : SpvImageOperandsSignExtendMask));
}

static LlValue *lower_instruction(BuiltinCall *call, uint32_t op, const char *postfix)
{
    LlBuilder *b = call->b;
    LlModule *module = call->module;
    if (op == SpvOpLoad || op == SpvOpStore)
        return lower_access(call, op == SpvOpLoad);
    if (op == SpvOpAbortKHR)
        return ll_spirv(b, op, NULL, LL_LIST(builtin_argument(call, 0), call->arguments[0]));
    if (op == SpvOpSampledImage)
        return lower_sampled_image(call);
    if (op == SpvOpBuildNDRange && call->count == 3)
        return builtin_build_range(call, call->arguments,
                                   postfix[0] && postfix[1] ? (uint32_t)(postfix[1] - '0') : 1);
    if ((op == SpvOpGenericCastToPtr || op == SpvOpPtrCastToGeneric) && ll_is_pointer(call->type))
        return ll_convert_pointer(b, builtin_argument(call, 0), call->type);
    if (op == SpvOpImageRead || op == SpvOpImageWrite || op == SpvOpImageSampleExplicitLod)
        add_texel_extension(call, op);

    uint32_t boolean = boolean_operand(op);
    if (boolean < call->count)
        call->arguments[boolean] = ll_is_nonzero(b, call->arguments[boolean]);
    if (gives_boolean(op)) {
        LlType *test = ll_with_scalar(module, call->type, ll_integer(module, 1));
        return builtin_widen_test(b, builtin_instruction(b, op, test, call->arguments, call->count),
                                  call->type);
    }
    LlValue *value = builtin_instruction(b, op, call->type, call->arguments, call->count);
    if (op >= SpvOpConvertFToU && op <= SpvOpFConvert && value->op == LL_SPIRV)
        builtin_add_suffixes(value, postfix);
    return value;
}

LlValue *builtin_lower_friendly(BuiltinCall *call)
{
    const char *name = call->symbol->name, *extended = builtin_after(name, BUILTIN_EXTENDED_PREFIX);
    if (extended)
        return lower_extended(call, extended);
    const SpirvEntry *entry = builtin_variable_named(name);
    if (entry)
        return builtin_work_item(call, entry->value);

    name += strlen(BUILTIN_PREFIX);
    size_t length = strcspn(name, "_.");
    entry = spirv_find_name(SPIRV_KIND_Opcode, arena_printf(call->module->arena, "Op%s", name), length + 2);
    return entry ? lower_instruction(call, entry->value, name + length) : NULL;
}
