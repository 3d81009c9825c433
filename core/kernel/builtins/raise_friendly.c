// Calls whose names come from the grammar: SPIR-V friendly ones, and those of OpenCL.std in either spelling.

#include "core/kernel/builtins/raise.h"

#include <string.h>

static const char *extended_signature(uint32_t number)
{
    switch (number) {
    case OpenCLstd_nan: return "u";
    case OpenCLstd_s_upsample: return "iu";
    case OpenCLstd_shuffle: return ".u";
    case OpenCLstd_shuffle2: return "..u";
    case OpenCLstd_prefetch: return "ku";
    case OpenCLstd_vloadn:
    case OpenCLstd_vload_half:
    case OpenCLstd_vload_halfn:
    case OpenCLstd_vloada_halfn: return "uki";
    default: return number >= OpenCLstd_vstoren && number <= OpenCLstd_vstorea_halfn_r ? ".u." : ".";
    }
}

static LlValue *raise_printf(LlBuilder *b, const LlValue *instruction)
{
    LlModule *module = b->module;
    LlValue **arguments =
        arena_copy(module->arena, instruction->operands, instruction->operand_count * sizeof(LlValue *));
    arguments[0] = ll_view(b, arguments[0], ll_integer(module, 8));
    const char *name = builtin_wants_opencl(module) ? "printf"
                                                    : symbol_mangle(module, BUILTIN_EXTENDED_PREFIX "printf",
                                                                    arguments, 1, ".z", false);
    LlType type = {.kind = LL_TYPE_FUNCTION,
                   .element = instruction->type,
                   .members = &arguments[0]->type,
                   .member_count = 1,
                   .variadic = true};
    return ll_call(b, ll_declare(module, name, ll_intern_type(module, &type)), arguments,
                   instruction->operand_count);
}

// vloadn becomes vload4, and vstore_halfn_r becomes vstore_half4_rte. The literal operand goes.
static const char *vector_access_name(LlModule *module, const LlValue *instruction, const char *name,
                                      uint32_t *count)
{
    bool load = name[1] == 'l', rounds = strstr(name, "_r") != NULL;
    size_t stem = strlen(name) - (rounds ? strlen("_r") : 0);
    uint32_t lanes = ll_lanes(load ? instruction->type : instruction->operands[0]->type);
    Text text = {.arena = module->arena};
    text_append(&text, name, stem - (name[stem - 1] == 'n'));
    if (lanes > 1)
        text_add_unsigned(&text, lanes);
    if (rounds)
        text_add(&text, builtin_roundings[instruction->operands[*count - 1]->bits % 4]);
    *count = load ? 2 : 3;
    return text_string(&text);
}

static const char *opencl_extended_name(LlModule *module, const LlValue *instruction, const char *name,
                                        uint32_t *count)
{
    switch (instruction->bits) {
    case OpenCLstd_fclamp: return "clamp";
    case OpenCLstd_fmax_common: return "max";
    case OpenCLstd_fmin_common: return "min";
    default:
        return name[0] == 'v'   ? vector_access_name(module, instruction, name, count)
               : name[1] == '_' ? name + 2
                                : name;
    }
}

LlValue *builtin_raise_extended(LlBuilder *b, const LlValue *instruction)
{
    LlModule *module = b->module;
    uint32_t number = (uint32_t)instruction->bits, count = instruction->operand_count;
    const SpirvEntry *entry = spirv_find(SPIRV_KIND_OpenClStd, number);
    if (!entry || (number == OpenCLstd_printf ? count == 0 : count != entry->operand_count))
        ll_fail(module, CODE_KERNEL_INVALID, "OpenCL.std has no instruction %u with %u operands", number,
                count);
    if (number == OpenCLstd_printf)
        return raise_printf(b, instruction);

    const char *name = spirv_entry_name(entry);
    Spelling spelling = {name, extended_signature(number), builtin_after(name, "u_") != NULL, true};
    for (uint32_t i = 0; i < count; i++)
        spelling.is_pure &= !ll_is_pointer(instruction->operands[i]->type);
    if (builtin_wants_opencl(module))
        spelling.name = opencl_extended_name(module, instruction, name, &count);
    else if (builtin_after(name, "vload"))
        spelling.name = arena_printf(module->arena, BUILTIN_EXTENDED_PREFIX "%s_R%s", name,
                                     symbol_type_name(module, instruction->type, false));
    else
        spelling.name = arena_printf(module->arena, BUILTIN_EXTENDED_PREFIX "%s", name);
    return builtin_call(b, spelling, instruction->type, instruction->operands, count);
}

static bool extends_with_zeros(const LlValue *instruction)
{
    uint32_t mask = instruction->spirv == SpvOpImageWrite ? 3 : 2;
    return instruction->operand_count > mask &&
           instruction->operands[mask]->bits & SpvImageOperandsZeroExtendMask;
}

// Where the operands do not tell the result's type, the name does.
static const char *friendly_postfix(LlModule *module, const LlValue *instruction)
{
    uint16_t op = instruction->spirv;
    bool image = op == SpvOpImageRead || op == SpvOpImageSampleExplicitLod;
    if (op == SpvOpGenericCastToPtrExplicit)
        return instruction->type->space == LL_GLOBAL_SPACE ? "_ToGlobal"
               : instruction->type->space == LL_LOCAL      ? "_ToLocal"
                                                           : "_ToPrivate";
    if (op == SpvOpConstantComposite) { // of a handle, whose mangling follows that of an empty name
        LlValue *example = ll_undefined(module, instruction->type);
        return arena_printf(module->arena, "_R%s",
                            symbol_mangle(module, BUILTIN_PREFIX, &example, 1, ".", false) +
                                strlen("_Z8" BUILTIN_PREFIX));
    }
    if (op == SpvOpBuildNDRange)
        return arena_printf(
            module->arena, "_%uD",
            instruction->operands[0]->type->count ? (uint32_t)instruction->operands[0]->type->count : 1);
    if (!image && op != SpvOpImageQuerySize && op != SpvOpImageQuerySizeLod &&
        (op < SpvOpConvertFToU || op > SpvOpSatConvertUToS) && (op < SpvOpSDot || op > SpvOpSUDotAccSat))
        return "";
    bool is_unsigned = op == SpvOpConvertFToU || op == SpvOpUConvert || op == SpvOpSatConvertSToU ||
                       op == SpvOpUDot || op == SpvOpUDotAccSat || (image && extends_with_zeros(instruction));
    return arena_printf(module->arena, "_R%s%s", symbol_type_name(module, instruction->type, is_unsigned),
                        builtin_suffixes(module, instruction));
}

static const char *friendly_signature(const LlValue *instruction)
{
    switch (instruction->spirv) {
    case SpvOpConvertUToF:
    case SpvOpUConvert:
    case SpvOpSatConvertUToS:
    case SpvOpUMulExtended:
    case SpvOpBitFieldUExtract:
    case SpvOpUDot:
    case SpvOpUDotAccSat: return "u";
    case SpvOpAtomicUMin:
    case SpvOpAtomicUMax: return "uiiu";
    case SpvOpGroupUMin:
    case SpvOpGroupUMax:
    case SpvOpGroupNonUniformUMin:
    case SpvOpGroupNonUniformUMax: return "iiu";
    case SpvOpGroupNonUniformBroadcast:
    case SpvOpGroupNonUniformShuffle:
    case SpvOpGroupNonUniformShuffleXor:
    case SpvOpGroupNonUniformShuffleUp:
    case SpvOpGroupNonUniformShuffleDown:
    case SpvOpBitFieldInsert: return "..u";
    case SpvOpBitFieldSExtract: return ".u";
    case SpvOpGroupNonUniformRotateKHR: return "...u";
    case SpvOpGroupAsyncCopy: return "i..u";
    case SpvOpImageWrite: return extends_with_zeros(instruction) ? "..u." : ".";
    default: return ".";
    }
}

// As in C++, a vector of booleans is one of bytes, and a struct is returned in memory.
LlValue *builtin_raise_friendly(LlBuilder *b, const LlValue *instruction)
{
    LlModule *module = b->module;
    LlType *type = instruction->type, *byte = ll_integer(module, 8);
    bool in_memory = type->kind == LL_TYPE_STRUCT,
         booleans = type->kind == LL_TYPE_VECTOR && ll_is_bool(type);
    uint32_t count = instruction->operand_count;
    LlValue **arguments = ARENA_ARRAY(module->arena, LlValue *, count);
    for (uint32_t i = 0; i < count; i++) {
        LlValue *operand = instruction->operands[i];
        if (operand->op == LL_SPIRV)
            operand = builtin_raise_friendly(b, operand);
        else if (operand->op == LL_FUNCTION)
            operand = ll_view(b, operand, byte);
        else if (operand->type->kind == LL_TYPE_VECTOR && ll_is_bool(operand->type))
            operand = ll_resize(b, operand, ll_with_scalar(module, operand->type, byte), true);
        arguments[i] = operand;
    }
    const char *name = arena_printf(module->arena, BUILTIN_PREFIX "%s%s",
                                    spirv_value_name(SPIRV_KIND_Opcode, instruction->spirv) + 2,
                                    friendly_postfix(module, instruction));
    Spelling spelling = {name, friendly_signature(instruction), false, false};
    if (in_memory)
        return builtin_call_in_memory(b, spelling, type, arguments, count);
    LlValue *value =
        builtin_call(b, spelling, booleans ? ll_with_scalar(module, type, byte) : type, arguments, count);
    return booleans ? ll_is_nonzero(b, value) : value;
}

LlValue *builtin_call_in_memory(LlBuilder *b, Spelling spelling, LlType *type, LlValue *const *arguments,
                                uint32_t count)
{
    LlModule *module = b->module;
    LlValue **all = ARENA_ARRAY(module->arena, LlValue *, count + 1), *place = all[0] = ll_local(b, type);
    for (uint32_t i = 0; i < count; i++)
        all[i + 1] = arguments[i];
    const char *name =
        symbol_mangle(module, spelling.name, arguments, count, spelling.signature, spelling.is_unsigned);
    LlValue *result = &ll_callee(ll_call_named(b, name, ll_void(module), all, count + 1))->arguments[0];
    result->flags = LL_HAS(STRUCT_RETURN);
    result->element = result->type->element;
    return ll_load(b, type, place);
}
