// Replaces what SPIR-V has as instructions and LLVM as something else: calls of intrinsics and
// builtins, atomics, and loads of builtin variables.

#include "core/kernel/legalize/legalize.h"

#include "core/kernel/builtins/lower.h"
#include "core/options/options.h"

static bool may_stay_unknown(const LlModule *module, const char *name)
{
    const StringList *prefixes = &module->compile->options->allow_unknown_intrinsics;
    for (uint32_t i = 0; i < prefixes->count; i++)
        if (builtin_after(name, prefixes->items[i]))
            return true;
    return false;
}

// SPIR-V has no variadic functions, so a call may pass only the fixed parameters.
static void check_signature(LlModule *module, const LlValue *call, const LlGlobal *callee)
{
    const LlType *type = callee->content;
    const char *name = callee->value.name ? callee->value.name : "";
    if (type->variadic && call->operand_count - 1 > type->member_count)
        ll_fail(module, CODE_KERNEL_INEXPRESSIBLE, "SPIR-V cannot pass variadic arguments to '%s'", name);
    bool same =
        call->operand_count - 1 == type->member_count && ll_same_type(module, call->type, type->element);
    for (uint32_t i = 0; same && i < type->member_count; i++)
        same = ll_same_type(module, call->operands[i]->type, type->members[i]);
    if (!same)
        ll_fail(module, CODE_KERNEL_INEXPRESSIBLE, "'%s' is called with another type than it has", name);
}

static LlValue *lower_call(LlBuilder *b, LlValue *call)
{
    LlModule *module = b->module;
    LlValue **target = &call->operands[call->operand_count - 1];
    *target = ll_strip_casts(*target);
    LlGlobal *callee = ll_callee(call);
    if (!callee)
        ll_fail(module, CODE_UNSUPPORTED,
                "calls through function pointers (SPV_INTEL_function_pointers) are not supported");

    const char *name = callee->value.name;
    LlValue *result = NULL;
    if (name && !callee->blocks.count) {
        bool intrinsic = builtin_after(name, "llvm.");
        result = intrinsic ? legalize_intrinsic(b, call) : builtin_lower_call(b, call);
        if (!result && intrinsic && !may_stay_unknown(module, name))
            ll_fail(module, CODE_UNSUPPORTED, "the intrinsic '%s' is not supported", name);
    }
    if (!result)
        check_signature(module, call, callee);
    return result;
}

LlValue *legalize_byte_offset(LlBuilder *b, const LlValue *address)
{
    LlModule *module = b->module;
    LlType *size = builtin_size_type(module), *type = address->element;
    LlValue *varying = NULL;
    uint64_t fixed = 0;
    for (uint32_t i = 1; i < address->operand_count; i++) {
        LlValue *index = address->operands[i];
        if (i > 1 && type->kind == LL_TYPE_STRUCT) {
            fixed += ll_offset_of(module, type, (uint32_t)index->bits);
            type = type->members[index->bits];
            continue;
        }
        type = i > 1 ? type->element : type;
        if (index->op == LL_NUMBER) {
            fixed += (uint64_t)ll_signed(index) * ll_size_of(module, type);
            continue;
        }
        LlValue *term =
            ll_binary_number(b, LL_MUL, ll_resize(b, index, size, true), ll_size_of(module, type));
        varying = varying ? ll_binary(b, LL_ADD, varying, term) : term;
    }
    return varying ? ll_binary_number(b, LL_ADD, varying, fixed) : ll_number(module, size, fixed);
}

static bool is_address_step(const LlValue *value)
{
    return value->op == LL_GETELEMENTPTR || value->op == LL_ADDRSPACECAST ||
           (value->op == LL_BITCAST && ll_is_pointer(value->type));
}

static const SpirvEntry *builtin_behind(const LlValue *pointer)
{
    enum { MOST_STEPS = 8 };
    for (int steps = 0; steps < MOST_STEPS && is_address_step(pointer); steps++)
        pointer = pointer->operands[0];
    return pointer->op == LL_VARIABLE ? builtin_variable_named(pointer->name) : NULL;
}

// The variable moves to SPIR-V's Input class, where no pointer may go. So it is loaded whole, and the
// address picks lanes.
static LlValue *lower_builtin_load(LlBuilder *b, LlValue *load, uint32_t variable)
{
    LlModule *module = b->module;
    LlValue *offset = NULL, *pointer = load->operands[0];
    for (; is_address_step(pointer); pointer = pointer->operands[0]) {
        LlValue *step = pointer->op == LL_GETELEMENTPTR ? legalize_byte_offset(b, pointer) : NULL;
        if (step && (step->op != LL_NUMBER || step->bits))
            offset = offset ? ll_binary(b, LL_ADD, offset, step) : step;
    }
    LlGlobal *input = builtin_input(module, variable, ll_as_global(pointer)->content);
    LlValue *value = ll_load(b, input->content, &input->value);
    if (value->type->kind != LL_TYPE_VECTOR)
        return ll_resize(b, value, load->type, false);

    uint64_t stride = ll_size_of(module, ll_scalar(ll_as_global(pointer)->content));
    uint32_t first = offset && offset->op == LL_NUMBER && stride ? (uint32_t)(offset->bits / stride) : 0;
    if (offset && offset->op != LL_NUMBER)
        value = ll_build(b, LL_EXTRACTELEMENT, NULL,
                         LL_LIST(value, ll_binary_number(b, LL_UDIV, offset, stride)));
    else if (load->type->kind != LL_TYPE_VECTOR)
        value = ll_extract(b, value, first);
    else if (load->type->count != value->type->count)
        value = ll_shuffle(b, value, first, ll_lanes(load->type));
    return ll_resize(b, value, load->type, false);
}

static LlValue *lower(LlBuilder *b, LlValue *value, void *context)
{
    (void)context;
    if (value->op == LL_CALL)
        return lower_call(b, value);
    const SpirvEntry *builtin = value->op == LL_LOAD ? builtin_behind(value->operands[0]) : NULL;
    if (builtin && value->operands[0]->type->space != LL_INPUT)
        return lower_builtin_load(b, value, builtin->value);
    return value->ordering ? legalize_atomic(b, value) : NULL;
}

// What was replaced leaves addresses behind, and SPIR-V could not compute some of them.
static void remove_unused_addresses(LlGlobal *function)
{
    VEC_EACH (block, &function->blocks)
        for (LlValue *phi = (*block)->first; phi->op == LL_PHI; phi = phi->next)
            for (uint32_t i = 0; i < phi->operand_count; i += 2)
                phi->operands[i]->flags |= phi->operands[i]->op < LL_SPIRV ? LL_USED : 0;

    for (uint32_t index = function->blocks.count; index--;) {
        LlBlock *block = function->blocks.items[index];
        for (LlValue *each = block->last; each; each = each->previous) {
            if (is_address_step(each) && !(each->flags & LL_USED)) {
                ll_remove(block, each);
                continue;
            }
            for (uint32_t i = 0; i < each->operand_count; i++)
                each->operands[i]->flags |= each->operands[i]->op < LL_SPIRV ? LL_USED : 0;
        }
    }
}

void legalize_calls(LlModule *module, LlGlobal *function)
{
    ll_rewrite(module, function, lower, NULL);
    remove_unused_addresses(function);
}
