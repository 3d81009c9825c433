// The table of builtins, and the numberings that OpenCL C and SPIR-V disagree on.

#include "core/kernel/builtins/table.h"

#include <string.h>

const Builtin builtin_rows[] = {
#define BUILTIN(name, form, use, s, u, f, recipe, signature)                                                 \
    {name, FORM_##form, USE_##use, {s, u, f}, recipe, signature},
#include "core/kernel/builtins/builtins.def"
#undef BUILTIN
};
const uint32_t builtin_row_count = COUNT_OF(builtin_rows);

const Correspondence builtin_orders = {5,
                                       {{0, SpvMemorySemanticsMaskNone},
                                        {2, SpvMemorySemanticsAcquireMask},
                                        {3, SpvMemorySemanticsReleaseMask},
                                        {4, SpvMemorySemanticsAcquireReleaseMask},
                                        {5, SpvMemorySemanticsSequentiallyConsistentMask}}};
const Correspondence builtin_scopes = {5,
                                       {{0, SpvScopeInvocation},
                                        {1, SpvScopeWorkgroup},
                                        {2, SpvScopeDevice},
                                        {4, SpvScopeSubgroup},
                                        {3, SpvScopeCrossDevice}}};
const uint16_t builtin_operations[LL_SPIRV] = {
#define OP(name, text, class, code, spirv) SpvOp##spirv,
#include "core/kernel/llvm/ops.def"
#undef OP
};

const char builtin_roundings[4][5] = {"_rte", "_rtz", "_rtp", "_rtn"};

// clang-format off
const uint16_t builtin_comparisons[LL_SLE + 1] = {
    [LL_OEQ] = SpvOpFOrdEqual, SpvOpFOrdGreaterThan, SpvOpFOrdGreaterThanEqual, SpvOpFOrdLessThan,
    SpvOpFOrdLessThanEqual, SpvOpFOrdNotEqual, SpvOpOrdered, SpvOpUnordered, SpvOpFUnordEqual,
    SpvOpFUnordGreaterThan, SpvOpFUnordGreaterThanEqual, SpvOpFUnordLessThan, SpvOpFUnordLessThanEqual,
    SpvOpFUnordNotEqual,
    [LL_EQ] = SpvOpIEqual, SpvOpINotEqual, SpvOpUGreaterThan, SpvOpUGreaterThanEqual, SpvOpULessThan,
    SpvOpULessThanEqual, SpvOpSGreaterThan, SpvOpSGreaterThanEqual, SpvOpSLessThan, SpvOpSLessThanEqual,
};
// clang-format on

const KernelMode builtin_modes[4] = {
    {"reqd_work_group_size", SpvExecutionModeLocalSize},
    {"work_group_size_hint", SpvExecutionModeLocalSizeHint},
    {"vec_type_hint", SpvExecutionModeVecTypeHint},
    {"intel_reqd_sub_group_size", SpvExecutionModeSubgroupSize},
};

const Builtin *builtin_for_variable(uint32_t variable)
{
    for (const Builtin *row = builtin_rows; row->form == FORM_WORK_ITEM; row++)
        if (row->opcodes[0] == variable)
            return row;
    return NULL;
}

const char *builtin_variable_name(LlModule *module, uint32_t variable)
{
    const Builtin *row = builtin_for_variable(variable);
    return arena_printf(module->arena, BUILTIN_VARIABLE_PREFIX "%s%s",
                        spirv_value_name(SPIRV_KIND_BuiltIn, variable),
                        row && row->recipe[0] == 'm' ? "KHR" : "");
}

LlType *builtin_size_type(LlModule *module)
{
    return ll_integer(module, module->pointer_bits);
}

LlType *builtin_variable_type(LlModule *module, const Builtin *row)
{
    switch (row->recipe[0]) {
    case 'd': return ll_vector(module, builtin_size_type(module), 3);
    case 'z': return builtin_size_type(module);
    case 'm': return ll_vector(module, ll_integer(module, 32), 4);
    default: return ll_integer(module, 32);
    }
}

const char *builtin_after(const char *name, const char *prefix)
{
    size_t length = strlen(prefix);
    return strncmp(name, prefix, length) == 0 ? name + length : NULL;
}

LlValue *builtin_translate(LlBuilder *b, const Correspondence *table, LlValue *value, bool to_spirv)
{
    LlModule *module = b->module;
    value = ll_resize(b, value, ll_integer(module, 32), false);
    LlValue *result = ll_int32(module, table->rows[table->count - 1][to_spirv]);
    for (int i = 0; i < table->count - 1; i++) {
        LlValue *from = ll_int32(module, table->rows[i][!to_spirv]),
                *to = ll_int32(module, table->rows[i][to_spirv]);
        if (value->op != LL_NUMBER)
            result = ll_select(b, ll_compare(b, LL_EQ, value, from), to, result);
        else if (value->bits == from->bits)
            return to;
    }
    return result;
}

static LlValue *combine(LlBuilder *b, LlValue *left, LlValue *right)
{
    if (left->op == LL_NUMBER && right->op == LL_NUMBER)
        return ll_int32(b->module, (uint32_t)(left->bits | right->bits));
    return ll_binary(b, LL_OR, left, right);
}

// The bits under the mask, moved up by `shift`, or down if that is negative.
static LlValue *move_bits(LlBuilder *b, LlValue *value, uint32_t mask, int shift)
{
    value = ll_resize(b, value, ll_integer(b->module, 32), false);
    uint32_t bits = (uint32_t)value->bits & mask, distance = (uint32_t)(shift < 0 ? -shift : shift);
    if (value->op == LL_NUMBER)
        return ll_int32(b->module, shift < 0 ? bits >> distance : bits << distance);
    value = ll_binary_number(b, LL_AND, value, mask);
    return shift ? ll_binary_number(b, shift < 0 ? LL_LSHR : LL_SHL, value, distance) : value;
}

enum {
    LOCAL_AND_GLOBAL_FENCES = 3,
    IMAGE_FENCE = 4,
    FENCE_SHIFT = 8,
    IMAGE_FENCE_SHIFT = 9,
    ORDERING_BITS = 0x1e
};

LlValue *builtin_flags_to_semantics(LlBuilder *b, LlValue *flags, LlValue *ordering)
{
    LlValue *memory = move_bits(b, flags, LOCAL_AND_GLOBAL_FENCES, FENCE_SHIFT);
    return combine(b, combine(b, memory, move_bits(b, flags, IMAGE_FENCE, IMAGE_FENCE_SHIFT)), ordering);
}

LlValue *builtin_semantics_to_flags(LlBuilder *b, LlValue *semantics)
{
    LlValue *memory = move_bits(b, semantics, LOCAL_AND_GLOBAL_FENCES << FENCE_SHIFT, -FENCE_SHIFT);
    return combine(b, memory, move_bits(b, semantics, IMAGE_FENCE << IMAGE_FENCE_SHIFT, -IMAGE_FENCE_SHIFT));
}

LlValue *builtin_semantics_to_order(LlBuilder *b, LlValue *semantics)
{
    return builtin_translate(b, &builtin_orders, move_bits(b, semantics, ORDERING_BITS, 0), false);
}
