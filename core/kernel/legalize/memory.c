// llvm.memcpy, llvm.memmove and llvm.memset. SPIR-V has only the first.

#include "core/kernel/legalize/legalize.h"

#include "core/kernel/builtins/table.h"

enum { LARGEST_PATTERN = 256, LARGEST_ZEROS = 4096 };

static LlValue *copy(LlBuilder *b, LlValue *target, LlValue *source, LlValue *size, bool is_volatile)
{
    LlType *byte = ll_integer(b->module, 8);
    LlValue *operands[] = {ll_view(b, target, byte), ll_view(b, source, byte), size,
                           ll_int32(b->module, SpvMemoryAccessVolatileMask)};
    return ll_spirv(b, SpvOpCopyMemorySized, NULL, operands, 3U + is_volatile);
}

static LlValue *constant_pattern(LlModule *module, LlValue *byte, uint64_t size)
{
    const char *name = arena_printf(module->arena, "kiln.bytes.%u.%u", (unsigned)byte->bits, (unsigned)size);
    LlGlobal *pattern = ll_find_global(module, name);
    if (pattern && pattern->value.op == LL_VARIABLE)
        return &pattern->value;
    pattern = ll_new_global(module, name);
    ll_define_variable(module, pattern, ll_array(module, byte->type, size), LL_CONSTANT_SPACE);
    pattern->linkage = LL_INTERNAL;
    pattern->constant = true;
    pattern->initializer = byte->bits ? ll_new_value(module, LL_AGGREGATE, pattern->content, (uint32_t)size)
                                      : ll_null(module, pattern->content);
    for (uint32_t i = 0; i < pattern->initializer->operand_count; i++)
        pattern->initializer->operands[i] = byte;
    return &pattern->value;
}

// A function that visits each byte: upwards, or downwards if `%down` holds.
static LlValue *call_loop(LlBuilder *b, const char *name, LlValue **arguments, const char *start,
                          const char *fetch, bool is_volatile)
{
    LlModule *module = b->module;
    uint32_t space = arguments[0]->type->space;
    const LlType *second = arguments[1]->type;
    const char *source =
        ll_is_pointer(second) ? arena_printf(module->arena, "ptr addrspace(%u)", second->space) : "i8";
    const char *size = module->pointer_bits == 64 ? "i64" : "i32";
    const char *text = arena_printf(
        module->arena,
        "define internal void @$(ptr addrspace(%u) %%target, %s %%source, %s %%size) {\n"
        "entry: %s\n %%last = sub %s %%size, 1\n br label %%test\n"
        "test: %%count = phi %s [0, %%entry], [%%next, %%step]\n"
        " %%more = icmp ult %s %%count, %%size\n br i1 %%more, label %%step, label %%exit\n"
        "step: %%back = sub %s %%last, %%count\n %%index = select i1 %%down, %s %%back, %s %%count\n %s\n"
        " %%to = getelementptr i8, ptr addrspace(%u) %%target, %s %%index\n"
        " store %s i8 %%byte, ptr addrspace(%u) %%to\n %%next = add %s %%count, 1\n br label %%test\n"
        "exit: ret void }",
        space, source, size, start, size, size, size, size, size, size, fetch, space, size,
        is_volatile ? "volatile" : "", space, size);
    name = arena_printf(module->arena, "kiln.%s.p%u.p%u%s", name, space, second->space,
                        is_volatile ? ".volatile" : "");
    arguments[2] = ll_resize(b, arguments[2], builtin_size_type(module), false);
    return ll_call(b, legalize_helper(module, name, text), arguments, 3);
}

static LlValue *set(LlBuilder *b, LlValue **in, bool is_volatile)
{
    if (in[1]->op == LL_NUMBER && in[2]->op == LL_NUMBER &&
        in[2]->bits <= (in[1]->bits ? LARGEST_PATTERN : LARGEST_ZEROS))
        return copy(b, in[0], constant_pattern(b->module, in[1], in[2]->bits), in[2], is_volatile);
    return call_loop(b, "memset", in, "%down = freeze i1 false", "%byte = freeze i8 %source", is_volatile);
}

static LlValue *move(LlBuilder *b, LlValue **in, bool is_volatile)
{
    LlModule *module = b->module;
    uint32_t to = in[0]->type->space, from = in[1]->type->space, bits = module->pointer_bits;
    if (to != from && ((to != LL_GENERIC && from != LL_GENERIC) || from == LL_CONSTANT_SPACE))
        return copy(b, in[0], in[1], in[2], is_volatile); // they cannot overlap
    uint32_t space = to == from ? to : LL_GENERIC;
    for (int i = 0; i < 2; i++)
        in[i] = ll_convert_pointer(b, in[i], ll_pointer(module, NULL, space));

    const char *start =
        arena_printf(module->arena, "%%down = icmp ugt ptr addrspace(%u) %%target, %%source", space);
    const char *fetch = arena_printf(module->arena,
                                     "%%from = getelementptr i8, ptr addrspace(%u) %%source, i%u %%index\n"
                                     " %%byte = load %s i8, ptr addrspace(%u) %%from",
                                     space, bits, is_volatile ? "volatile" : "", space);
    return call_loop(b, "memmove", in, start, fetch, is_volatile);
}

// (target, source or byte, size, is volatile)
LlValue *legalize_memory_intrinsic(LlBuilder *b, LlValue *call)
{
    const char *name = ll_callee(call)->value.name;
    LlValue *in[] = {call->operands[0], call->operands[1], call->operands[2]};
    bool is_volatile = call->operands[3]->op == LL_NUMBER && call->operands[3]->bits;
    if (in[2]->op == LL_NUMBER && in[2]->bits == 0)
        return call;
    if (builtin_after(name, "llvm.memset"))
        return set(b, in, is_volatile);
    return builtin_after(name, "llvm.memmove") ? move(b, in, is_volatile)
                                               : copy(b, in[0], in[1], in[2], is_volatile);
}
