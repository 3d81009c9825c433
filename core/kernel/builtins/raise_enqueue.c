// Enqueueing from the device, as the calls that clang makes.

#include "core/kernel/builtins/raise.h"

static LlValue *generic_bytes(LlBuilder *b, LlValue *pointer)
{
    return builtin_to_generic(b, ll_view(b, pointer, ll_integer(b->module, 8)));
}

static LlValue *in_memory(LlBuilder *b, LlValue *value)
{
    if (ll_is_pointer(value->type))
        return value;
    LlValue *place = ll_local(b, value->type);
    ll_store(b, value, place);
    return place;
}

// ndrange_ND(offset, global, local)
static LlValue *raise_range(LlBuilder *b, const LlValue *instruction)
{
    LlValue **in = instruction->operands, *arguments[] = {in[2], in[0], in[1]};
    bool arrays = in[0]->type->kind == LL_TYPE_ARRAY;
    for (int i = 0; arrays && i < 3; i++)
        arguments[i] = ll_view(b, in_memory(b, arguments[i]), in[0]->type->element);
    const char *name =
        arena_printf(b->module->arena, "ndrange_%uD", arrays ? (uint32_t)in[0]->type->count : 1);
    return builtin_call_in_memory(b, (Spelling){name, "k", true, false}, instruction->type, arguments, 3);
}

// A size is given as itself, or by its address.
static LlValue *gather_local_sizes(LlBuilder *b, LlValue *const *sizes, uint32_t count)
{
    LlModule *module = b->module;
    LlType *size = builtin_size_type(module);
    LlValue *array = ll_view(b, ll_local(b, ll_array(module, size, count)), size);
    for (uint32_t i = 0; i < count; i++) {
        LlValue *value = ll_is_pointer(sizes[i]->type) ? ll_load(b, size, ll_view(b, sizes[i], size))
                                                       : ll_resize(b, sizes[i], size, false);
        ll_store(b, value, ll_address(b, size, LL_LIST(array, ll_int32(module, i))));
    }
    return array;
}

static LlValue *raise_enqueue(LlBuilder *b, const LlValue *instruction)
{
    enum { RANGE = 2, EVENT_COUNT, WAIT_LIST, EVENT, FUNCTION, LITERAL, LOCAL_SIZES = 10 };
    static const char names[2][2][32] = {
        {"__enqueue_kernel_basic", "__enqueue_kernel_varargs"},
        {"__enqueue_kernel_basic_events", "__enqueue_kernel_events_varargs"}};
    LlValue **in = instruction->operands;
    LlValue *arguments[LOCAL_SIZES] = {in[0], in[1], in_memory(b, in[RANGE])};
    uint32_t count = RANGE + 1, sizes = instruction->operand_count - LOCAL_SIZES;
    bool events = in[EVENT]->op != LL_NULL || in[EVENT_COUNT]->op != LL_NUMBER || in[EVENT_COUNT]->bits;
    for (uint32_t i = EVENT_COUNT; events && i <= EVENT; i++)
        arguments[count++] = builtin_to_generic(b, in[i]);
    arguments[count++] = generic_bytes(b, in[FUNCTION]);
    arguments[count++] = generic_bytes(b, in[LITERAL]);
    if (sizes) {
        arguments[count++] = ll_int32(b->module, sizes);
        arguments[count++] = gather_local_sizes(b, in + LOCAL_SIZES, sizes);
    }
    return builtin_call(b, (Spelling){names[events][sizes != 0], "-", false, false}, instruction->type,
                        arguments, count);
}

// ([range,] function, literal, its size, its alignment)
static LlValue *raise_query(LlBuilder *b, const LlValue *instruction)
{
    const Builtin *row = builtin_rows;
    while (row->form != FORM_BLOCK_QUERY || row->opcodes[0] != instruction->spirv)
        row++;
    uint32_t count = instruction->operand_count - 2;
    LlValue *arguments[3];
    for (uint32_t i = 0; i < count; i++)
        arguments[i] = i + 2 < count ? in_memory(b, instruction->operands[i])
                                     : generic_bytes(b, instruction->operands[i]);
    return builtin_call(b, (Spelling){row->name, "-", false, false}, instruction->type, arguments, count);
}

LlValue *builtin_raise_enqueue(LlBuilder *b, const LlValue *instruction)
{
    uint16_t op = instruction->spirv;
    if (op >= SpvOpGetKernelNDrangeSubGroupCount && op <= SpvOpGetKernelPreferredWorkGroupSizeMultiple)
        return raise_query(b, instruction);
    return op == SpvOpBuildNDRange    ? raise_range(b, instruction)
           : op == SpvOpEnqueueKernel ? raise_enqueue(b, instruction)
                                      : NULL;
}
