// LLVM's atomic instructions, as SPIR-V's.

#include "core/kernel/legalize/legalize.h"

#include "core/kernel/builtins/lower.h"
#include "core/kernel/text/text.h"

static const uint16_t semantics[] = {
    [LL_ACQUIRE] = SpvMemorySemanticsAcquireMask,
    [LL_RELEASE] = SpvMemorySemanticsReleaseMask,
    [LL_ACQ_REL] = SpvMemorySemanticsAcquireReleaseMask,
    [LL_SEQ_CST] = SpvMemorySemanticsSequentiallyConsistentMask,
};

static const uint16_t update_opcodes[LL_RMW_COUNT] = {
    [LL_RMW_XCHG] = SpvOpAtomicExchange, [LL_RMW_ADD] = SpvOpAtomicIAdd,
    [LL_RMW_SUB] = SpvOpAtomicISub,      [LL_RMW_AND] = SpvOpAtomicAnd,
    [LL_RMW_OR] = SpvOpAtomicOr,         [LL_RMW_XOR] = SpvOpAtomicXor,
    [LL_RMW_MAX] = SpvOpAtomicSMax,      [LL_RMW_MIN] = SpvOpAtomicSMin,
    [LL_RMW_UMAX] = SpvOpAtomicUMax,     [LL_RMW_UMIN] = SpvOpAtomicUMin,
    [LL_RMW_FADD] = SpvOpAtomicFAddEXT,  [LL_RMW_FSUB] = SpvOpAtomicFAddEXT,
    [LL_RMW_FMAX] = SpvOpAtomicFMaxEXT,  [LL_RMW_FMIN] = SpvOpAtomicFMinEXT,
};

// What the updates that SPIR-V lacks compute, from %old and %value of type T.
static const char *update_formula(LlUpdate update)
{
    switch (update) {
    case LL_RMW_NAND: return "%both = and T %old, %value\n %new = xor T %both, -1\n";
    case LL_RMW_UINC_WRAP:
        return "%more = add T %old, 1\n %wraps = icmp uge T %old, %value\n %new = select i1 %wraps, T 0, T "
               "%more\n";
    case LL_RMW_UDEC_WRAP:
        return "%less = sub T %old, 1\n %wraps = icmp uge T %less, %value\n %new = select i1 %wraps, T "
               "%value, T %less\n";
    case LL_RMW_USUB_COND:
        return "%less = sub T %old, %value\n %fits = icmp uge T %old, %value\n %new = select i1 %fits, T "
               "%less, T %old\n";
    case LL_RMW_USUB_SAT:
        return "%less = sub T %old, %value\n %fits = icmp uge T %old, %value\n %new = select i1 %fits, T "
               "%less, T 0\n";
    default: return NULL;
    }
}

static LlValue *update_in_loop(LlBuilder *b, const LlValue *update)
{
    LlModule *module = b->module;
    const char *formula = update_formula(update->detail), *word = ll_update_names[update->detail];
    if (!formula || update->type->kind != LL_TYPE_INTEGER)
        ll_fail(module, CODE_UNSUPPORTED, "atomicrmw %s is not supported", word);

    uint32_t space = update->operands[0]->type->space;
    const char *generic =
        arena_printf(module->arena,
                     "define internal T @$(ptr addrspace(%u) %%place, T %%value) {\n"
                     "entry: br label %%again\n"
                     "again: %%old = phi T [0, %%entry], [%%found, %%again]\n %s"
                     " %%pair = cmpxchg ptr addrspace(%u) %%place, T %%old, T %%new seq_cst seq_cst\n"
                     " %%found = extractvalue {T, i1} %%pair, 0\n"
                     " %%done = extractvalue {T, i1} %%pair, 1\n"
                     " br i1 %%done, label %%exit, label %%again\n"
                     "exit: ret T %%old }",
                     space, formula, space);
    Text text = {.arena = module->arena};
    for (; *generic; generic++)
        if (*generic == 'T')
            text_printf(&text, "i%u", update->type->bits);
        else
            text_add_char(&text, *generic);
    const char *name = arena_printf(module->arena, "kiln.atomic.%s.p%u.i%u", word, space, update->type->bits);
    return ll_call(b, legalize_helper(module, name, text_string(&text)), update->operands, 2);
}

// SPIR-V's atomics take no pointers as values.
static LlValue *as_number(LlBuilder *b, LlValue *value)
{
    return ll_is_pointer(value->type) ? ll_cast(b, LL_PTRTOINT, value, builtin_size_type(b->module)) : value;
}

static LlValue *from_number(LlBuilder *b, LlValue *number, LlType *type)
{
    return ll_cast(b, LL_INTTOPTR, number, type);
}

static LlValue *lower_exchange(LlBuilder *b, const LlValue *exchange, LlValue *scope, LlValue *order)
{
    LlValue *expected = as_number(b, exchange->operands[1]), *desired = as_number(b, exchange->operands[2]);
    LlValue *failure = ll_int32(b->module, semantics[exchange->failure_ordering]);
    LlValue *found =
        builtin_instruction(b, SpvOpAtomicCompareExchange, expected->type,
                            LL_LIST(exchange->operands[0], scope, order, failure, desired, expected));
    LlValue *succeeded = ll_compare(b, LL_EQ, found, expected);
    return ll_compose(b, exchange->type,
                      LL_LIST(from_number(b, found, exchange->operands[1]->type), succeeded));
}

LlValue *legalize_atomic(LlBuilder *b, LlValue *instruction)
{
    LlModule *module = b->module;
    LlValue **in = instruction->operands, *scope = ll_int32(module, instruction->scope);
    LlValue *order = ll_int32(module, semantics[instruction->ordering]);
    LlType *type = ll_is_pointer(instruction->type) ? builtin_size_type(module) : instruction->type;
    if (instruction->op == LL_FENCE) {
        uint32_t memory = SpvMemorySemanticsWorkgroupMemoryMask | SpvMemorySemanticsCrossWorkgroupMemoryMask;
        return ll_spirv(b, SpvOpMemoryBarrier, NULL,
                        LL_LIST(scope, ll_int32(module, memory | (uint32_t)order->bits)));
    }
    if (instruction->op == LL_CMPXCHG)
        return lower_exchange(b, instruction, scope, order);
    if (instruction->op == LL_STORE)
        return builtin_instruction(b, SpvOpAtomicStore, NULL,
                                   LL_LIST(in[1], scope, order, as_number(b, in[0])));
    if (instruction->op == LL_LOAD)
        return from_number(b, builtin_instruction(b, SpvOpAtomicLoad, type, LL_LIST(in[0], scope, order)),
                           instruction->type);

    uint32_t opcode = update_opcodes[instruction->detail];
    if (!opcode)
        return update_in_loop(b, instruction);
    LlValue *value =
        instruction->detail == LL_RMW_FSUB ? ll_build(b, LL_FNEG, NULL, in + 1, 1) : as_number(b, in[1]);
    return from_number(b, builtin_instruction(b, opcode, type, LL_LIST(in[0], scope, order, value)),
                       instruction->type);
}
