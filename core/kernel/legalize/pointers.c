// Gives every value its inferred type, and then casts each operand that its user needs as another.

#include "core/kernel/builtins/table.h"
#include "core/kernel/legalize/legalize.h"
#include "core/kernel/legalize/pointees.h"

#include <string.h>

typedef struct Typer {
    Inference inference;
    Map constants;
} Typer;

static LlValue *coerce(Typer *t, LlBuilder *b, LlValue *value, LlType *type);
static void coerce_operands(Typer *t, LlBuilder *b, LlValue *value);

// Only a builtin can point into a cooperative matrix.
static LlType *builtin_result_type(Inference *in, const LlValue *value)
{
    Handle matrix;
    LlType *base =
        value->spirv == SpvOpAccessChain && value->operand_count ? value->operands[0]->type : value->type;
    if (base != value->type && ll_is_pointer(value->type) && ll_is_pointer(base) &&
        handle_describe(in->module, base->element, &matrix))
        return ll_pointer(in->module, matrix.element, base->space);
    return pointees_concrete(in, value->type);
}

static void type_instruction(Inference *in, LlValue *value)
{
    LlModule *module = in->module;
    switch (value->op) {
    case LL_GETELEMENTPTR: value->element = pointees_concrete(in, value->element); // fall through
    case LL_EXTRACTVALUE:
    case LL_EXTRACTELEMENT: value->type = ll_result_type(module, value); break;
    case LL_CALL: value->type = ll_callee(value)->content->element; break;
    case LL_SPIRV: value->type = builtin_result_type(in, value); break;
    default:
        value->type = ll_is_constant(value) ? pointees_concrete(in, value->type)
                                            : pointees_resolve(in, value->type, value->id);
    }
    if (value->op == LL_ALLOCA)
        value->element = value->type->element;
}

// A block's literal holds the address of its function, which nothing reads.
static LlValue *replace_function(LlModule *module, const LlValue *function)
{
    if (!function->name || !strstr(function->name, "_block_invoke"))
        ll_fail(module, CODE_UNSUPPORTED,
                "the address of '%s' is taken, and function pointers "
                "(SPV_INTEL_function_pointers) are not supported",
                function->name ? function->name : "a function");
    return ll_null(module, ll_pointer(module, ll_integer(module, 8), LL_PRIVATE));
}

static LlValue *type_constant(Typer *t, LlValue *constant)
{
    LlModule *module = t->inference.module;
    if (constant->op == LL_FUNCTION)
        return replace_function(module, constant);
    if (constant->op == LL_NUMBER || constant->op == LL_VARIABLE)
        return constant;
    if (constant->op == LL_NULL || constant->op == LL_UNDEFINED)
        return coerce(t, NULL, constant, pointees_concrete(&t->inference, constant->type));
    if (map_get(&t->constants, MAP_KEY(constant)))
        return constant;

    map_put(module->arena, &t->constants, MAP_KEY(constant), 1);
    for (uint32_t i = 0; i < constant->operand_count; i++)
        constant->operands[i] = type_constant(t, constant->operands[i]);
    type_instruction(&t->inference, constant);
    coerce_operands(t, &(LlBuilder){.module = module}, constant);
    return constant;
}

static LlValue *coerce(Typer *t, LlBuilder *b, LlValue *value, LlType *type)
{
    if (value->op == LL_NULL)
        return ll_null(t->inference.module, type);
    if (value->op == LL_UNDEFINED)
        return ll_undefined(t->inference.module, type);
    return ll_is_pointer(type) ? ll_cast(b, LL_BITCAST, value, type) : value;
}

static void point_to(Typer *t, LlBuilder *b, LlValue **pointer, LlType *pointee)
{
    *pointer = coerce(t, b, *pointer, ll_pointer(b->module, pointee, (*pointer)->type->space));
}

static void coerce_store(Typer *t, LlBuilder *b, LlValue **in)
{
    if (in[0]->op == LL_NULL && ll_same_type(b->module, in[0]->type, in[1]->type->element))
        in[0] = ll_null(b->module, in[1]->type->element);
    point_to(t, b, &in[1], in[0]->type);
}

static LlType *inserted_type(const LlValue *insert)
{
    LlType *type = insert->type;
    for (uint32_t i = 2; i < insert->operand_count; i++)
        type = ll_member_type(type, insert->operands[i]->bits);
    return type;
}

// A phi's casts go at the end of the block that the value comes from.
static void coerce_phi(Typer *t, const LlBuilder *b, LlValue *phi)
{
    for (uint32_t i = 0; i < phi->operand_count; i += 2) {
        LlBlock *from = ll_as_block(phi->operands[i + 1]);
        LlBuilder at_end = {.module = b->module, .block = from, .before = from->last};
        phi->operands[i] = coerce(t, &at_end, phi->operands[i], phi->type);
    }
}

static void coerce_operands(Typer *t, LlBuilder *b, LlValue *value)
{
    LlValue **in = value->operands;
    switch (value->op) {
    case LL_LOAD: point_to(t, b, &in[0], value->type); break;
    case LL_STORE: coerce_store(t, b, in); break;
    case LL_GETELEMENTPTR: point_to(t, b, &in[0], value->element); break;
    case LL_PHI: coerce_phi(t, b, value); break;
    case LL_INSERTVALUE: in[1] = coerce(t, b, in[1], inserted_type(value)); break;
    case LL_INSERTELEMENT: in[1] = coerce(t, b, in[1], value->type->element); break;
    case LL_ADDRSPACECAST:
        if (ll_is_pointer(value->type))
            point_to(t, b, &in[0], value->type->element);
        break;
    case LL_RET:
        if (value->operand_count)
            in[0] = coerce(t, b, in[0], b->function->content->element);
        break;
    case LL_SELECT:
        for (uint32_t i = 1; i < 3; i++)
            in[i] = coerce(t, b, in[i], value->type);
        break;
    case LL_CALL:
        for (uint32_t i = 0; i + 1 < value->operand_count; i++)
            in[i] = coerce(t, b, in[i], ll_callee(value)->arguments[i].type);
        break;
    case LL_AGGREGATE:
        for (uint32_t i = 0; i < value->operand_count; i++)
            in[i] = coerce(t, b, in[i], ll_member_type(value->type, i));
        break;
    default: break;
    }
}

static void type_signature(Inference *in, LlGlobal *function)
{
    uint32_t count = function->content->member_count;
    LlType **parameters = ARENA_ARRAY(in->module->arena, LlType *, count);
    for (uint32_t i = 0; i < count; i++) {
        LlValue *argument = &function->arguments[i];
        parameters[i] = argument->type = pointees_resolve(in, argument->type, argument->id);
    }
    LlType *result = pointees_resolve(in, function->content->element, function->value.id);
    function->content = ll_function_type(in->module, result, parameters, count);
}

static void type_body(Typer *t, LlGlobal *function)
{
    LlModule *module = t->inference.module;
    VEC_EACH (block, &function->blocks) {
        for (LlValue *each = (*block)->first; each; each = each->next) {
            module->position = each->position;
            bool takes_function = each->op == LL_CALL || each->op == LL_SPIRV;
            for (uint32_t i = 0; i < each->operand_count; i++) {
                LlValue **operand = &each->operands[i];
                bool named = (*operand)->op == LL_FUNCTION && takes_function &&
                             (each->op == LL_SPIRV || i + 1 == each->operand_count);
                if (ll_is_constant(*operand) && !named)
                    *operand = type_constant(t, *operand);
            }
            type_instruction(&t->inference, each);
        }
    }
    VEC_EACH (block, &function->blocks)
        for (LlValue *each = (*block)->first; each; each = each->next)
            coerce_operands(t, &(LlBuilder){module, function, *block, each, NULL}, each);
}

static void type_struct_members(Inference *in)
{
    for (uint32_t i = 0; i < in->module->types.count; i++) {
        LlType *type = in->module->types.items[i];
        if (type->kind != LL_TYPE_STRUCT || !type->name)
            continue;
        LlType **members = ARENA_ARRAY(in->module->arena, LlType *, type->member_count);
        for (uint32_t m = 0; m < type->member_count; m++)
            members[m] = pointees_member(in, type->members[m]);
        type->members = members;
    }
}

// Those named llvm.* speak to LLVM's own passes and linker.
static bool is_for_llvm(const LlGlobal *variable)
{
    return variable->value.name && strncmp(variable->value.name, "llvm.", 5) == 0;
}

void legalize_pointers(LlModule *module)
{
    Typer typer = {.inference = {.module = module}}, *t = &typer;
    Inference *in = &t->inference;
    pointees_infer(in);
    type_struct_members(in);
    VEC_EACH (variable, &module->variables) {
        LlValue *address = &(*variable)->value;
        address->type = pointees_resolve(in, address->type, address->id);
        (*variable)->content = address->type->element;
    }
    VEC_EACH (function, &module->functions)
        type_signature(in, *function);

    VEC_EACH (each, &module->variables) {
        LlGlobal *variable = *each;
        module->position = variable->value.position;
        if (variable->initializer && !is_for_llvm(variable))
            variable->initializer = coerce(t, &(LlBuilder){.module = module},
                                           type_constant(t, variable->initializer), variable->content);
    }
    VEC_EACH (function, &module->functions)
        type_body(t, *function);
}
