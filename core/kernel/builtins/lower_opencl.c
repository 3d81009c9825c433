// OpenCL C's builtins: those with a recipe, those of OpenCL.std, and the families with a suffix.

#include "core/kernel/builtins/lower.h"

#include <stdlib.h>
#include <string.h>

enum { MOST_OPERANDS = 8 };

static LlValue *translated_or(BuiltinCall *call, uint32_t index, const Correspondence *table,
                              uint32_t otherwise)
{
    if (index >= call->count)
        return ll_int32(call->module, otherwise);
    return builtin_translate(call->b, table, call->arguments[index], true);
}

static LlValue *fence(BuiltinCall *call, uint32_t index, uint32_t ordering)
{
    return builtin_flags_to_semantics(call->b, builtin_argument(call, index),
                                      ll_int32(call->module, ordering));
}

static LlValue *gather(BuiltinCall *call, uint32_t first)
{
    LlValue *value = builtin_argument(call, first);
    uint32_t count = call->count - first;
    return count == 1 ? value
                      : ll_compose(call->b, ll_vector(call->module, value->type, count),
                                   call->arguments + first, count);
}

static LlValue *recipe_operand(BuiltinCall *call, char letter, uint32_t n)
{
    LlBuilder *b = call->b;
    switch (letter) {
    case 'a': return builtin_argument(call, n);
    case 'b': return ll_is_nonzero(b, builtin_argument(call, n));
    case 'n': return ll_build(b, LL_FNEG, NULL, LL_LIST(builtin_argument(call, n)));
    case 'v': return gather(call, n);
    case 'z': return ll_number(call->module, builtin_size_type(call->module), n);
    case 'o': return translated_or(call, n, &builtin_orders, SpvMemorySemanticsSequentiallyConsistentMask);
    case 's': return translated_or(call, n, &builtin_scopes, SpvScopeDevice);
    case 'w': return translated_or(call, n, &builtin_scopes, SpvScopeWorkgroup);
    case 'u': return translated_or(call, n, &builtin_scopes, SpvScopeSubgroup);
    case 'f': return fence(call, n, SpvMemorySemanticsSequentiallyConsistentMask);
    case 'm': return fence(call, n, SpvMemorySemanticsAcquireReleaseMask);
    case 'r': return fence(call, n, SpvMemorySemanticsAcquireMask);
    case 'x': return fence(call, n, SpvMemorySemanticsReleaseMask);
    case 'F':
        return builtin_flags_to_semantics(b, builtin_argument(call, n), recipe_operand(call, 'o', n + 1));
    default: return ll_int32(call->module, n);
    }
}

static LlValue *follow_recipe(BuiltinCall *call, uint32_t opcode, LlType *type)
{
    LlValue *operands[MOST_OPERANDS];
    uint32_t count = 0;
    for (const char *step = call->row->recipe; *step; step += 2)
        operands[count++] = recipe_operand(call, step[0], (uint32_t)(step[1] - '0'));
    return builtin_instruction(call->b, opcode, type, operands, count);
}

static NumberKind number_kind(const BuiltinCall *call)
{
    return ll_is_real(call->type)         ? NUMBER_FLOAT
           : builtin_is_unsigned(call, 0) ? NUMBER_UNSIGNED
                                          : NUMBER_SIGNED;
}

// A name has a second row when floats need another recipe.
static LlValue *lower_recipe(BuiltinCall *call)
{
    NumberKind kind = number_kind(call);
    const Builtin *row = call->row, *end = builtin_rows + builtin_row_count;
    while (row < end && (!row->opcodes[kind] || strcmp(row->name, call->row->name) != 0))
        row++;
    if (row == end)
        return NULL;
    call->row = row;

    uint32_t opcode = row->opcodes[kind];
    if (opcode == SpvOpGetNumPipePackets || opcode == SpvOpGetMaxPipePackets) {
        LlValue *pipe = builtin_argument(call, 0);
        const char *name = strstr(row->name, "_ro") ? "opencl.pipe_ro_t" : "opencl.pipe_wo_t";
        if (ll_is_pointer(pipe->type))
            call->arguments[0] = ll_view(call->b, pipe, handle_struct_named(call->module, name));
    }
    if (row->form != FORM_TEST)
        return follow_recipe(call, opcode, call->type);
    LlType *test = ll_with_scalar(call->module, call->type, ll_integer(call->module, 1));
    return builtin_widen_test(call->b, follow_recipe(call, opcode, test), call->type);
}

// C11's form compares bits, and keeps the expected value in memory.
static LlValue *lower_exchange(BuiltinCall *call)
{
    LlBuilder *b = call->b;
    LlValue *desired = builtin_argument(call, 2), *place = call->arguments[1];
    LlType *type = ll_integer(call->module, (uint32_t)ll_size_of(call->module, desired->type) * 8);
    LlValue *expected = call->arguments[1] = ll_load(b, type, place);
    call->arguments[2] = ll_cast(b, ll_is_pointer(desired->type) ? LL_PTRTOINT : LL_BITCAST, desired, type);
    LlValue *found = follow_recipe(call, SpvOpAtomicCompareExchange, type);
    ll_store(b, found, place);
    return builtin_widen_test(b, ll_compare(b, LL_EQ, found, expected), call->type);
}

static LlValue *lower_sign_test(BuiltinCall *call)
{
    LlBuilder *b = call->b;
    LlValue *value = builtin_argument(call, 0);
    LlValue *test = ll_compare(b, LL_SLT, value, ll_null(call->module, value->type));
    if (value->type->kind == LL_TYPE_VECTOR)
        test = ll_spirv(b, call->row->opcodes[0], ll_integer(call->module, 1), &test, 1);
    return builtin_widen_test(b, test, call->type);
}

// dot, dot_acc_sat, and their forms such as dot_4x8packed_su_int
static LlValue *lower_integer_dot(BuiltinCall *call)
{
    const char *packed = strstr(call->symbol->name, "packed_");
    bool left = packed ? packed[7] == 'u' : builtin_is_unsigned(call, 0);
    bool right = packed ? packed[7] && packed[8] == 'u' : builtin_is_unsigned(call, 1);
    bool swap = left && !right, accumulates = call->count > 2;
    LlValue *operands[4] = {call->arguments[swap], call->arguments[!swap]};
    uint32_t count = 2;
    if (accumulates)
        operands[count++] = call->arguments[2];
    if (operands[0]->type->kind != LL_TYPE_VECTOR)
        operands[count++] = ll_int32(call->module, SpvPackedVectorFormatPackedVectorFormat4x8Bit);
    uint32_t opcode = (accumulates ? SpvOpSDotAccSat : SpvOpSDot) + (left != right ? 2 : left);
    return ll_spirv(call->b, opcode, call->type, operands, count);
}

static LlValue *lower_dot(BuiltinCall *call)
{
    LlValue *right = builtin_argument(call, 1);
    if (!ll_is_real(right->type))
        return lower_integer_dot(call);
    if (right->type->kind != LL_TYPE_VECTOR)
        return ll_binary(call->b, LL_FMUL, call->arguments[0], right);
    return ll_spirv(call->b, SpvOpDot, call->type, call->arguments, 2);
}

static bool names_a_type(const char *name)
{
    static const char types[][7] = {"char", "short", "int", "long", "half", "float", "double"};
    for (size_t i = 0; i < COUNT_OF(types); i++) {
        const char *rest = builtin_after(name + (*name == 'u' && i < 4), types[i]);
        if (!rest)
            continue;
        rest += strspn(rest, "0123456789");
        return !*rest || builtin_after(rest, "_sat") || builtin_after(rest, "_rt");
    }
    return false;
}

// convert_TYPE[_sat][_rte]
static LlValue *lower_convert(BuiltinCall *call)
{
    const char *target = call->symbol->name + strlen("convert_");
    if (!names_a_type(target))
        return NULL;
    LlValue *value = builtin_argument(call, 0);
    bool from_unsigned = builtin_is_unsigned(call, 0), to_unsigned = *target == 'u';
    bool integers = ll_is_integer(value->type) && ll_is_integer(call->type),
         saturates = strstr(target, "_sat");

    uint32_t opcode;
    if (integers && saturates && from_unsigned != to_unsigned)
        return ll_spirv(call->b, from_unsigned ? SpvOpSatConvertUToS : SpvOpSatConvertSToU, call->type,
                        &value, 1);
    if (value->type == call->type)
        return value;
    if (integers)
        opcode = from_unsigned ? SpvOpUConvert : SpvOpSConvert;
    else if (ll_is_integer(call->type))
        opcode = to_unsigned ? SpvOpConvertFToU : SpvOpConvertFToS;
    else if (ll_is_integer(value->type))
        opcode = from_unsigned ? SpvOpConvertUToF : SpvOpConvertSToF;
    else
        opcode = SpvOpFConvert;
    LlValue *result = ll_spirv(call->b, opcode, call->type, &value, 1);
    builtin_add_suffixes(result, target);
    result->detail = integers ? 0 : result->detail;
    return result;
}

// vload[a][_half][N], and vstore[a][_half][N][_rte]
static LlValue *lower_vector_access(BuiltinCall *call)
{
    const char *name = call->symbol->name;
    LlValue suffixes = {0};
    builtin_add_suffixes(&suffixes, name);
    size_t stem = strcspn(name, "0123456789");
    uint32_t lanes = (uint32_t)strtoul(name + stem, NULL, 10);
    if (!lanes && suffixes.detail)
        stem -= strlen(builtin_roundings[0]);

    // A single aligned half is a half like any other.
    bool load = name[1] == 'l';
    const char *half = load ? "vload_half" : "vstore_half";
    bool single = !lanes && strstr(name, "_half");
    const char *spelled = arena_printf(call->module->arena, "%.*s%s%s", (int)(single ? strlen(half) : stem),
                                       single ? half : name, lanes ? "n" : "", suffixes.detail ? "_r" : "");
    const SpirvEntry *entry = spirv_find_name(SPIRV_KIND_OpenClStd, spelled, strlen(spelled));
    if (!entry)
        return NULL;
    if (suffixes.detail || (load && lanes)) // the callee's slot is spare
        call->arguments[call->count++] = ll_int32(call->module, load ? lanes : suffixes.detail - 1U);
    return builtin_extended(call->b, entry->value, call->type, call->arguments, call->count);
}

static LlValue *lower_block_access(BuiltinCall *call)
{
    uint32_t opcode = call->row->opcodes[0];
    if (handle_is(call->module, builtin_argument(call, 0)->type))
        opcode += SpvOpSubgroupImageBlockReadINTEL - SpvOpSubgroupBlockReadINTEL;
    return ll_spirv(call->b, opcode, call->type, call->arguments, call->count);
}

static const SpirvEntry *find_extended(const BuiltinCall *call)
{
    static const char floats[][2][12] = {{"clamp", "fclamp"}, {"max", "fmax_common"}, {"min", "fmin_common"}};
    const char *name = call->symbol->name;
    NumberKind kind = number_kind(call);
    for (size_t i = 0; kind == NUMBER_FLOAT && i < COUNT_OF(floats); i++)
        if (strcmp(name, floats[i][0]) == 0)
            name = floats[i][1];
    const SpirvEntry *entry = spirv_find_name(SPIRV_KIND_OpenClStd, name, strlen(name));
    if (entry || kind == NUMBER_FLOAT)
        return entry;
    name = arena_printf(call->module->arena, "%c_%s", kind == NUMBER_UNSIGNED ? 'u' : 's', name);
    return spirv_find_name(SPIRV_KIND_OpenClStd, name, strlen(name));
}

// Where OpenCL mixes scalars with vectors, SPIR-V wants only vectors.
static LlValue *lower_extended(BuiltinCall *call)
{
    const SpirvEntry *entry = find_extended(call);
    if (!entry || (entry->value != OpenCLstd_printf && call->count != entry->operand_count))
        return NULL;
    bool takes_pointer = entry->value == OpenCLstd_printf || entry->value == OpenCLstd_prefetch;
    if (takes_pointer == (ll_scalar(builtin_argument(call, 0)->type)->bits != 0))
        return NULL; // an overload of the user's own
    for (uint32_t i = 0; i < call->count; i++)
        if (call->arguments[i]->type->bits)
            call->arguments[i] = ll_splat(call->b, call->arguments[i], call->type);
    return builtin_extended(call->b, entry->value, call->type, call->arguments, call->count);
}

LlValue *builtin_lower_opencl(BuiltinCall *call)
{
    if (!call->row)
        return lower_extended(call);
    switch ((BuiltinForm)call->row->form) {
    case FORM_RECIPE:
        // OpBitCount exists, but OpenCL's consumers expect the extended instruction.
        return call->row->opcodes[0] == SpvOpBitCount ? lower_extended(call) : lower_recipe(call);
    case FORM_TEST: return lower_recipe(call);
    case FORM_WORK_ITEM: return builtin_work_item(call, call->row->opcodes[0]);
    case FORM_EXCHANGE: return lower_exchange(call);
    case FORM_INITIALIZE: return ll_store(call->b, builtin_argument(call, 1), call->arguments[0]);
    case FORM_SIGN_TEST: return lower_sign_test(call);
    case FORM_DOT: return lower_dot(call);
    case FORM_CONVERT: return lower_convert(call);
    case FORM_VECTOR_ACCESS: return lower_vector_access(call);
    case FORM_BLOCK_ACCESS: return lower_block_access(call);
    case FORM_FENCE_OF: return builtin_semantics_to_flags(call->b, lower_recipe(call));
    case FORM_IMAGE_FORMAT: {
        bool order = call->row->opcodes[0] == SpvOpImageQueryOrder;
        return ll_binary_number(call->b, LL_ADD, lower_recipe(call),
                                order ? OPENCL_FIRST_CHANNEL_ORDER : OPENCL_FIRST_CHANNEL_TYPE);
    }
    case FORM_RANGE:
    case FORM_ENQUEUE:
    case FORM_BLOCK_QUERY: return builtin_lower_enqueue(call);
    default: return builtin_lower_image(call);
    }
}
