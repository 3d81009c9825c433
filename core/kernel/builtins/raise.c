// OpenCL C's names for instructions: the table of builtins, read backwards.

#include "core/kernel/builtins/raise.h"

#include "core/options/options.h"

#include <string.h>

enum { MOST_ARGUMENTS = 8 };

bool builtin_wants_opencl(const LlModule *module)
{
    return module->compile->options->kernel_builtins != KERNEL_BUILTINS_SPV_IR;
}

static bool wants_old_opencl(const LlModule *module)
{
    return module->compile->options->kernel_builtins == KERNEL_BUILTINS_CL12;
}

LlValue *builtin_call(LlBuilder *b, Spelling spelling, LlType *type, LlValue *const *arguments,
                      uint32_t count)
{
    const char *name =
        symbol_mangle(b->module, spelling.name, arguments, count, spelling.signature, spelling.is_unsigned);
    LlValue *value = ll_call_named(b, name, type, arguments, count);
    ll_callee(ll_strip_casts(value))->attributes |= spelling.is_pure ? LL_HAS(READ_NONE) : LL_HAS(CONVERGENT);
    return value;
}

LlValue *builtin_to_generic(LlBuilder *b, LlValue *pointer)
{
    if (!ll_is_pointer(pointer->type) || handle_is(b->module, pointer->type))
        return pointer;
    return ll_convert_pointer(b, pointer, ll_pointer(b->module, pointer->type->element, LL_GENERIC));
}

const char *builtin_suffixes(LlModule *module, const LlValue *instruction)
{
    return arena_printf(module->arena, "%s%s", instruction->flags & LL_SATURATED ? "_sat" : "",
                        instruction->detail ? builtin_roundings[(instruction->detail - 1) % 4] : "");
}

bool builtin_variable_has_lanes(uint32_t variable, const LlType *type)
{
    const Builtin *row = builtin_for_variable(variable);
    return type->kind == LL_TYPE_VECTOR && (!row || row->recipe[0] == 'd');
}

LlValue *builtin_raise_variable(LlBuilder *b, uint32_t variable, LlType *type, LlValue *lane)
{
    LlModule *module = b->module;
    const Builtin *row = builtin_for_variable(variable);
    Spelling spelling = {row ? row->name : NULL, "u", .is_pure = true};
    if (!row || !builtin_wants_opencl(module)) {
        spelling.name = builtin_variable_name(module, variable);
        spelling.signature = "i";
    }
    LlType *own = row ? builtin_variable_type(module, row) : type;
    if (lane)
        lane = ll_resize(b, lane, ll_integer(module, 32), false);
    LlValue *value = builtin_call(b, spelling, lane ? ll_scalar(own) : own, &lane, lane != NULL);
    return value->type == type ? value : ll_resize(b, value, lane ? ll_scalar(type) : type, false);
}

typedef struct Arguments {
    LlValue *items[MOST_ARGUMENTS];
    uint32_t count;
} Arguments;

static void set_argument(Arguments *arguments, uint32_t index, LlValue *value)
{
    arguments->items[index] = value;
    if (index >= arguments->count)
        arguments->count = index + 1;
}

static bool fits_recipe(const Builtin *row, const LlValue *instruction)
{
    if (strlen(row->recipe) != 2 * (size_t)instruction->operand_count)
        return false;
    for (uint32_t i = 0; i < instruction->operand_count; i++) {
        const LlValue *operand = instruction->operands[i];
        char letter = row->recipe[2 * (size_t)i];
        if ((letter == 'K' || letter == 'z') &&
            (operand->op != LL_NUMBER || operand->bits + '0' != (uint64_t)row->recipe[2 * i + 1]))
            return false;
        if (letter == 'v' && ll_lanes(operand->type) > 3)
            return false;
    }
    return true;
}

static void undo_step(LlBuilder *b, Arguments *arguments, const char *step, LlValue *operand)
{
    uint32_t n = (uint32_t)(step[1] - '0');
    switch (step[0]) {
    case 'a': set_argument(arguments, n, operand); break;
    case 'b': set_argument(arguments, n, ll_resize(b, operand, ll_integer(b->module, 32), false)); break;
    case 'o': set_argument(arguments, n, builtin_semantics_to_order(b, operand)); break;
    case 's':
    case 'w':
    case 'u': set_argument(arguments, n, builtin_translate(b, &builtin_scopes, operand, false)); break;
    case 'F': set_argument(arguments, n + 1, builtin_semantics_to_order(b, operand)); // fall through
    case 'f':
    case 'm':
    case 'r':
    case 'x': set_argument(arguments, n, builtin_semantics_to_flags(b, operand)); break;
    case 'v':
        for (uint32_t i = 0; i < ll_lanes(operand->type); i++) {
            LlValue *lane = operand->type->kind == LL_TYPE_VECTOR ? ll_extract(b, operand, i) : operand;
            set_argument(arguments, n + i, ll_resize(b, lane, builtin_size_type(b->module), false));
        }
        break;
    default: break;
    }
}

static Arguments undo_recipe(LlBuilder *b, const Builtin *row, const LlValue *instruction)
{
    Arguments arguments = {0};
    for (uint32_t i = 0; i < instruction->operand_count; i++)
        undo_step(b, &arguments, row->recipe + 2 * (size_t)i, instruction->operands[i]);
    const char *letter = row->signature;
    for (uint32_t i = 0; i < arguments.count; i++, letter += letter[1] != 0)
        if (*letter == 'a' || *letter == 'g')
            arguments.items[i] = builtin_to_generic(b, arguments.items[i]);
    return arguments;
}

static LlValue *raise_exchange(LlBuilder *b, Spelling spelling, Arguments *arguments)
{
    LlValue *expected = arguments->items[1], *place = ll_local(b, expected->type);
    ll_store(b, expected, place);
    arguments->items[1] = builtin_to_generic(b, place);
    builtin_call(b, spelling, ll_integer(b->module, 1), arguments->items, arguments->count);
    return ll_load(b, expected->type, place);
}

// OpenCL's relations give an int for a scalar, and lanes as wide as their operands' for a vector.
static LlType *test_type(LlModule *module, const LlValue *instruction)
{
    if (instruction->spirv == SpvOpAtomicFlagTestAndSet)
        return instruction->type;
    uint32_t bits = instruction->type->kind == LL_TYPE_VECTOR && instruction->operand_count
                        ? ll_scalar(instruction->operands[0]->type)->bits
                        : 32;
    return ll_with_scalar(module, instruction->type, ll_integer(module, bits));
}

static LlValue *raise_row(LlBuilder *b, const Builtin *row, const LlValue *instruction)
{
    LlModule *module = b->module;
    LlType *type = instruction->type;
    Arguments arguments = undo_recipe(b, row, instruction);
    Spelling spelling = {row->name, row->signature,
                         .is_unsigned = instruction->spirv != row->opcodes[NUMBER_SIGNED]};
    if (row->signature[0] == 'v' && type->kind == LL_TYPE_INTEGER && type->bits == 64)
        spelling.name = arena_printf(module->arena, "atom_%s", row->name + strlen("atomic_"));

    switch (row->form) {
    case FORM_EXCHANGE: return raise_exchange(b, spelling, &arguments);
    case FORM_SIGN_TEST:
        arguments.items[0] =
            ll_resize(b, arguments.items[0],
                      ll_with_scalar(module, arguments.items[0]->type, ll_integer(module, 8)), true);
        // fall through
    case FORM_TEST:
        return ll_is_nonzero(
            b, builtin_call(b, spelling, test_type(module, instruction), arguments.items, arguments.count));
    default: break;
    }
    LlValue *value = builtin_call(b, spelling, type, arguments.items, arguments.count);
    if (row->form == FORM_FENCE_OF)
        return builtin_flags_to_semantics(b, value, ll_int32(module, 0));
    if (row->form == FORM_IMAGE_FORMAT)
        return ll_binary_number(b, LL_SUB, value,
                                instruction->spirv == SpvOpImageQueryOrder ? OPENCL_FIRST_CHANNEL_ORDER
                                                                           : OPENCL_FIRST_CHANNEL_TYPE);
    return value;
}

static bool is_for_other_pipe(LlModule *module, const Builtin *row, const LlValue *instruction)
{
    Handle pipe;
    return builtin_after(row->name, "__get_pipe") &&
           handle_describe(module, instruction->operands[0]->type, &pipe) &&
           (pipe.numbers[0] == SpvAccessQualifierWriteOnly) != (strstr(row->name, "_wo") != NULL);
}

static LlValue *raise_from_table(LlBuilder *b, const LlValue *instruction)
{
    uint16_t op = instruction->spirv;
    for (const Builtin *row = builtin_rows; row < builtin_rows + builtin_row_count; row++) {
        if ((row->opcodes[0] != op && row->opcodes[1] != op && row->opcodes[2] != op) ||
            row->form == FORM_WORK_ITEM || row->use == USE_READ ||
            (row->use == USE_OLD && !wants_old_opencl(b->module)))
            continue;
        if (fits_recipe(row, instruction) && !is_for_other_pipe(b->module, row, instruction))
            return raise_row(b, row, instruction);
    }
    return NULL;
}

// The same instruction as another opcode, with a last operand if `value` is not NULL.
static LlValue *raise_as(LlBuilder *b, const LlValue *instruction, SpvOp op, LlType *type, LlValue *value)
{
    LlValue *other = ll_new_value(b->module, LL_SPIRV, type, instruction->operand_count + (value != NULL));
    other->spirv = op;
    for (uint32_t i = 0; i < other->operand_count; i++)
        other->operands[i] = i < instruction->operand_count ? instruction->operands[i] : value;
    return raise_from_table(b, other);
}

// Each version of OpenCL lacks some atomics, and has another that does the same.
static LlValue *raise_missing_atomic(LlBuilder *b, const LlValue *instruction)
{
    LlModule *module = b->module;
    LlType *type = instruction->type;
    bool old = wants_old_opencl(module);
    switch (instruction->spirv) {
    case SpvOpAtomicCompareExchangeWeak:
        return raise_as(b, instruction, SpvOpAtomicCompareExchange, type, NULL);
    case SpvOpAtomicIIncrement:
    case SpvOpAtomicIDecrement:
        if (old)
            return NULL;
        return raise_as(b, instruction,
                        instruction->spirv == SpvOpAtomicIIncrement ? SpvOpAtomicIAdd : SpvOpAtomicISub, type,
                        ll_number(module, type, 1));
    case SpvOpAtomicFlagTestAndSet:
    case SpvOpAtomicFlagClear: {
        bool sets = instruction->spirv == SpvOpAtomicFlagTestAndSet;
        LlValue *flag = old ? raise_as(b, instruction, SpvOpAtomicExchange, ll_integer(module, 32),
                                       ll_int32(module, sets))
                            : NULL;
        return flag && sets ? ll_is_nonzero(b, flag) : flag;
    }
    case SpvOpAtomicLoad:
        return old && ll_is_integer(type)
                   ? raise_as(b, instruction, SpvOpAtomicIAdd, type, ll_null(module, type))
                   : NULL;
    case SpvOpAtomicStore:
        return old ? raise_as(b, instruction, SpvOpAtomicExchange, instruction->operands[3]->type, NULL)
                   : NULL;
    default: return NULL;
    }
}

static LlValue *raise_conversion(LlBuilder *b, const LlValue *instruction)
{
    LlModule *module = b->module;
    uint16_t op = instruction->spirv;
    bool saturates = op == SpvOpSatConvertSToU || op == SpvOpSatConvertUToS;
    bool to_unsigned = op == SpvOpConvertFToU || op == SpvOpUConvert || op == SpvOpSatConvertSToU;
    bool from_unsigned = op == SpvOpConvertUToF || op == SpvOpUConvert || op == SpvOpSatConvertUToS;
    const char *name =
        arena_printf(module->arena, "convert_%s%s", symbol_type_name(module, instruction->type, to_unsigned),
                     saturates ? "_sat" : builtin_suffixes(module, instruction));
    return builtin_call(b, (Spelling){name, ".", from_unsigned, true}, instruction->type,
                        instruction->operands, 1);
}

// intel_sub_group_block_read_us4, and the like
static LlValue *raise_block_access(LlBuilder *b, const LlValue *instruction)
{
    bool reads = instruction->type->kind != LL_TYPE_VOID;
    LlType *data = reads ? instruction->type : instruction->operands[instruction->operand_count - 1]->type;
    uint32_t bits = ll_scalar(data)->bits;
    const char *name =
        arena_printf(b->module->arena, "intel_sub_group_block_%s%s%.0u", reads ? "read" : "write",
                     bits == 8    ? "_uc"
                     : bits == 16 ? "_us"
                     : bits == 64 ? "_ul"
                                  : "",
                     (uint32_t)data->count);
    const char *signature = instruction->spirv >= SpvOpSubgroupImageBlockReadINTEL ? ".iu"
                            : reads                                                ? "k"
                                                                                   : ".";
    return builtin_call(b, (Spelling){name, signature, true, false}, instruction->type, instruction->operands,
                        instruction->operand_count);
}

static LlValue *raise_opencl(LlBuilder *b, const LlValue *instruction)
{
    uint16_t op = instruction->spirv;
    bool converts = (op >= SpvOpConvertFToU && op <= SpvOpFConvert) || op == SpvOpSatConvertSToU ||
                    op == SpvOpSatConvertUToS;
    if (converts && ll_scalar(instruction->type)->bits)
        return raise_conversion(b, instruction);
    if (op >= SpvOpSubgroupBlockReadINTEL && op <= SpvOpSubgroupImageBlockWriteINTEL)
        return raise_block_access(b, instruction);
    LlValue *value = builtin_raise_image(b, instruction);
    if (!value && (op != SpvOpEnqueueKernel || !wants_old_opencl(b->module)))
        value = builtin_raise_enqueue(b, instruction);
    value = value ? value : raise_missing_atomic(b, instruction);
    return value ? value : raise_from_table(b, instruction);
}

LlValue *builtin_raise(LlBuilder *b, const LlValue *instruction)
{
    LlModule *module = b->module;
    LlValue **in = instruction->operands;
    if (instruction->spirv == SpvOpExtInst)
        return builtin_raise_extended(b, instruction);
    if (instruction->spirv == SpvOpConstantSampler) {
        uint32_t bits = (uint32_t)(in[0]->bits << 1 | in[1]->bits | 16U << (in[2]->bits & 1));
        return builtin_call(b, (Spelling){"__translate_sampler_initializer", "-", .is_pure = true},
                            instruction->type, LL_LIST(ll_int32(module, bits)));
    }
    LlValue *value = builtin_wants_opencl(module) ? raise_opencl(b, instruction) : NULL;
    return value ? value : builtin_raise_friendly(b, instruction);
}
