// A function's operands that SPIR-V cannot have as constants. Each is computed once, in the entry block.

#include "core/kernel/legalize/legalize.h"

typedef struct Expander {
    LlBuilder b;
    Map done;
    bool copies_private;
} Expander;

static LlValue *expand(Expander *e, LlValue *constant);

// SPIR-V has no private memory outside a function, so each function gets a copy.
static LlValue *copy_private(Expander *e, LlGlobal *variable)
{
    if (!variable->constant || !variable->initializer)
        ll_fail(e->b.module, CODE_KERNEL_INEXPRESSIBLE,
                "the variable '%s' is in private memory but outside any function",
                variable->value.name ? variable->value.name : "");
    LlValue *local = ll_local(&e->b, variable->content);
    local->alignment = variable->value.alignment;
    map_put_pointer(e->b.module->arena, &e->done, MAP_KEY(variable), local);
    ll_store(&e->b, expand(e, variable->initializer), local);
    return local;
}

static LlValue *expand_parts(Expander *e, LlValue *constant)
{
    LlModule *module = e->b.module;
    LlValue **parts = ARENA_ARRAY(module->arena, LlValue *, constant->operand_count);
    bool computed = constant->op != LL_AGGREGATE;
    for (uint32_t i = 0; i < constant->operand_count; i++) {
        parts[i] = expand(e, constant->operands[i]);
        computed |= !ll_is_constant(parts[i]) || parts[i]->op >= LL_VARIABLE;
    }
    if (!computed)
        return constant;
    if (constant->op == LL_AGGREGATE)
        return ll_compose(&e->b, constant->type, parts, constant->operand_count);

    LlValue *instruction = ll_from_shape(module, constant, parts, constant->operand_count);
    instruction->flags &= ~(uint32_t)LL_EXPRESSION;
    ll_insert(e->b.block, e->b.before, instruction);
    return instruction;
}

static LlValue *expand(Expander *e, LlValue *constant)
{
    bool is_private = e->copies_private && constant->op == LL_VARIABLE && constant->type->space == LL_PRIVATE;
    if (!is_private && !(constant->operand_count && ll_is_constant(constant)))
        return constant;
    LlValue *value = map_get_pointer(&e->done, MAP_KEY(constant));
    if (value)
        return value;
    compile_enter(e->b.module->compile, 0);
    value = is_private ? copy_private(e, ll_as_global(constant)) : expand_parts(e, constant);
    compile_leave(e->b.module->compile);
    map_put_pointer(e->b.module->arena, &e->done, MAP_KEY(constant), value);
    return value;
}

static void expand_function(LlModule *module, LlGlobal *function, bool copies_private)
{
    Expander e = {ll_at_entry(&(LlBuilder){.module = module, .function = function}), {0}, copies_private};
    VEC_EACH (block, &function->blocks) {
        for (LlValue *each = (*block)->first; each; each = each->next) {
            module->position = each->position;
            for (uint32_t i = 0; i < each->operand_count; i++)
                each->operands[i] = expand(&e, each->operands[i]);
        }
    }
}

void legalize_constants(LlModule *module, LlGlobal *function)
{
    expand_function(module, function, true);
}

void legalize_expressions(LlModule *module, LlGlobal *function)
{
    expand_function(module, function, false);
}
