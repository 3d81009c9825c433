// Enqueueing from the device: ranges, and the calls that clang makes of blocks.

#include "core/kernel/builtins/lower.h"

#include <string.h>

// The global size, the local size and the offset. Each is a size_t, or an array of them, or its address.
LlValue *builtin_build_range(BuiltinCall *call, LlValue **sizes, uint32_t dimensions)
{
    LlModule *module = call->module;
    if (dimensions < 1 || dimensions > 3)
        builtin_reject(call);
    LlType *type = dimensions > 1 ? ll_array(module, builtin_size_type(module), dimensions) : sizes[0]->type;
    LlValue *operands[3];
    for (int i = 0; i < 3; i++) {
        operands[i] = sizes[i] ? sizes[i] : ll_null(module, type);
        if (ll_is_pointer(operands[i]->type))
            operands[i] = ll_load(call->b, type, operands[i]);
    }
    return ll_spirv(call->b, SpvOpBuildNDRange, call->type, operands, 3);
}

// ndrange_ND([offset,] global [, local])
static LlValue *lower_range(BuiltinCall *call)
{
    uint32_t global = call->count > 2;
    LlValue *sizes[] = {builtin_argument(call, global), call->count > 1 ? call->arguments[global + 1] : NULL,
                        global ? call->arguments[0] : NULL};
    return builtin_build_range(call, sizes, (uint32_t)(call->symbol->name[strlen("ndrange_")] - '0'));
}

static void push(BuiltinCall *call, LlValueVec *operands, LlValue *operand)
{
    VEC_PUSH(call->module->arena, operands, operand);
}

// The function, its block literal, and that literal's size and alignment.
static void add_block(BuiltinCall *call, LlValueVec *operands, uint32_t index)
{
    LlModule *module = call->module;
    LlValue *literal = builtin_argument(call, index + 1), *storage = ll_strip_casts(literal);
    LlValue *function = ll_strip_casts(call->arguments[index]);
    if (function->op != LL_FUNCTION || (storage->op != LL_ALLOCA && storage->op != LL_VARIABLE))
        ll_fail(module, CODE_KERNEL_INEXPRESSIBLE, "the block that '%s' takes must be known",
                call->symbol->name);
    LlType *type = storage->type->element;
    push(call, operands, function);
    push(call, operands, literal);
    push(call, operands, ll_int32(module, (uint32_t)ll_size_of(module, type)));
    push(call, operands,
         ll_int32(module,
                  storage->alignment ? 1U << (storage->alignment - 1) % 32 : ll_alignment_of(module, type)));
}

static void add_local_sizes(BuiltinCall *call, LlValueVec *operands, uint32_t index)
{
    enum { MOST_SIZES = 256 };
    LlValue *sizes = builtin_argument(call, index + 1), *count = call->arguments[index];
    if (count->op != LL_NUMBER || count->bits > MOST_SIZES)
        builtin_reject(call);
    for (uint32_t i = 0; i < count->bits; i++)
        push(call, operands,
             ll_address(call->b, builtin_size_type(call->module), LL_LIST(sizes, ll_int32(call->module, i))));
}

// (queue, flags, range [, event count, wait list, event], function, literal [, size count, sizes])
static LlValue *lower_enqueue(BuiltinCall *call)
{
    LlModule *module = call->module;
    bool events = strstr(call->symbol->name, "events");
    uint32_t block = events ? 6 : 3;
    LlValueVec operands = {0};
    for (uint32_t i = 0; i < block; i++)
        push(call, &operands, builtin_argument(call, i));
    for (uint32_t i = block; i < 6; i++)
        push(call, &operands,
             i == block ? ll_int32(module, 0) : ll_null(module, ll_pointer(module, NULL, LL_GENERIC)));
    add_block(call, &operands, block);
    if (strstr(call->symbol->name, "varargs"))
        add_local_sizes(call, &operands, block + 2);
    return builtin_instruction(call->b, SpvOpEnqueueKernel, call->type, operands.items, operands.count);
}

// ([range,] function, literal)
static LlValue *lower_query(BuiltinCall *call)
{
    LlValueVec operands = {0};
    if (call->count > 2)
        push(call, &operands, call->arguments[0]);
    add_block(call, &operands, operands.count);
    return builtin_instruction(call->b, call->row->opcodes[0], call->type, operands.items, operands.count);
}

LlValue *builtin_lower_enqueue(BuiltinCall *call)
{
    return call->row->form == FORM_RANGE     ? lower_range(call)
           : call->row->form == FORM_ENQUEUE ? lower_enqueue(call)
                                             : lower_query(call);
}
