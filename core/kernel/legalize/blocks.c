// SPIR-V lists a block after its dominators, and a phi names each predecessor once. LLVM does neither.

#include "core/kernel/legalize/legalize.h"

#include <string.h>

enum { UNSEEN, REACHED, FIRST_MARK };

typedef struct Visit {
    LlBlock *block;
    uint32_t operands_left;
} Visit;

// Reverse postorder. Taking successors last to first keeps it close to the source's order.
static void sort_blocks(LlModule *module, LlGlobal *function)
{
    LlBlockVec *blocks = &function->blocks;
    Visit *stack = ARENA_ARRAY(module->arena, Visit, blocks->count);
    uint32_t depth = 0, first = blocks->count;
    LlBlock *entry = blocks->items[0];
    entry->value.id = REACHED;
    stack[depth++] = (Visit){entry, entry->last->operand_count};
    while (depth) {
        Visit *top = &stack[depth - 1];
        if (!top->operands_left) {
            blocks->items[--first] = stack[--depth].block;
            continue;
        }
        LlValue *target = top->block->last->operands[--top->operands_left];
        if (target == &entry->value)
            ll_fail(module, CODE_KERNEL_INVALID, "a branch goes to the entry block");
        if (target->op == LL_BLOCK && target->id == UNSEEN) {
            target->id = REACHED;
            stack[depth++] = (Visit){ll_as_block(target), ll_as_block(target)->last->operand_count};
        }
    }
    blocks->items += first;
    blocks->count -= first;
    blocks->capacity -= first;
}

static bool is_abort(const LlValue *value)
{
    const LlGlobal *callee = value->op == LL_CALL ? ll_callee(value) : NULL;
    return callee && !callee->blocks.count && callee->value.name &&
           strstr(callee->value.name, "__spirv_AbortKHR");
}

// OpAbortKHR ends a block, so the edges that left it now come from a block that nothing reaches.
static void end_at_abort(LlModule *module, LlBlock *block)
{
    LlValue *abort = block->first;
    while (abort && !is_abort(abort))
        abort = abort->next;
    if (!abort)
        return;
    LlValue *exit = block->last, *nowhere = &ll_new_block(module)->value;
    for (uint32_t target = 0; target < exit->operand_count; target++) {
        LlValue *phi =
            exit->operands[target]->op == LL_BLOCK ? ll_as_block(exit->operands[target])->first : NULL;
        for (; phi && phi->op == LL_PHI; phi = phi->next)
            for (uint32_t i = 1; i < phi->operand_count; i += 2)
                phi->operands[i] = phi->operands[i] == &block->value ? nowhere : phi->operands[i];
    }
    block->last = abort;
    ll_build(&(LlBuilder){.module = module, .block = block}, LL_UNREACHABLE, NULL, NULL, 0);
}

static void prune_phi(LlValue *phi, uint32_t mark)
{
    uint32_t kept = 0;
    for (uint32_t i = 0; i < phi->operand_count; i += 2) {
        LlValue *from = phi->operands[i + 1];
        if (from->id == UNSEEN || from->id == mark)
            continue;
        from->id = mark;
        phi->operands[kept++] = phi->operands[i];
        phi->operands[kept++] = from;
    }
    phi->operand_count = kept;
}

static void check_order(LlModule *module, const LlValue *instruction)
{
    for (uint32_t i = 0; i < instruction->operand_count; i++) {
        const LlValue *operand = instruction->operands[i];
        if (operand->op > LL_SPIRV || ll_is_constant(operand) || operand->id == REACHED)
            continue;
        module->position = instruction->position;
        ll_fail(module, CODE_KERNEL_INVALID, "a value is used where its definition does not reach");
    }
}

void legalize_order_blocks(LlModule *module, LlGlobal *function)
{
    module->position = function->value.position;
    VEC_EACH (block, &function->blocks)
        end_at_abort(module, *block);
    sort_blocks(module, function);
    uint32_t mark = FIRST_MARK;
    VEC_EACH (block, &function->blocks) {
        for (LlValue *each = (*block)->first; each; each = each->next) {
            if (each->op == LL_PHI)
                prune_phi(each, mark++);
            else
                check_order(module, each);
            each->id = REACHED;
        }
    }
    VEC_EACH (block, &function->blocks)
        for (const LlValue *each = (*block)->first; each->op == LL_PHI; each = each->next)
            check_order(module, each);
}

// The body moves to a new function, which the kernel and its callers both call.
static LlGlobal *outline_kernel(LlModule *module, LlGlobal *kernel)
{
    const char *name =
        arena_printf(module->arena, "%s.body", kernel->value.name ? kernel->value.name : "kernel");
    LlGlobal *body = ll_new_global(module, ll_unused_name(module, name));
    ll_define_function(module, body, kernel->content);
    body->linkage = LL_INTERNAL;
    body->attributes = kernel->attributes;
    body->blocks = kernel->blocks;

    uint32_t count = kernel->content->member_count;
    LlValue **arguments = ARENA_ARRAY(module->arena, LlValue *, count), *fresh = body->arguments;
    body->arguments = kernel->arguments;
    kernel->arguments = fresh;
    for (uint32_t i = 0; i < count; i++) {
        fresh[i] = body->arguments[i];
        arguments[i] = &fresh[i];
    }
    LlBuilder b = {.module = module, .function = kernel, .block = ll_new_block(module)};
    kernel->blocks = (LlBlockVec){0};
    VEC_PUSH(module->arena, &kernel->blocks, b.block);
    LlValue *result = ll_call(&b, body, arguments, count);
    ll_build(&b, LL_RET, NULL, &result, result->type->kind != LL_TYPE_VOID);
    return body;
}

void legalize_called_kernels(LlModule *module)
{
    LlValueVec calls = {0};
    VEC_EACH (function, &module->functions)
        VEC_EACH (block, &(*function)->blocks)
            for (LlValue *each = (*block)->first; each; each = each->next)
                if (each->op == LL_CALL && ll_callee(each)->convention == LL_SPIR_KERNEL &&
                    ll_callee(each)->blocks.count)
                    VEC_PUSH(module->arena, &calls, each);

    Map bodies = {0};
    VEC_EACH (call, &calls) {
        LlGlobal *kernel = ll_callee(*call), *body = map_get_pointer(&bodies, MAP_KEY(kernel));
        if (!body)
            map_put_pointer(module->arena, &bodies, MAP_KEY(kernel), body = outline_kernel(module, kernel));
        (*call)->operands[(*call)->operand_count - 1] = &body->value;
    }
}
