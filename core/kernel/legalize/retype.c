// Changes integer and vector types throughout a module.

#include "core/kernel/legalize/legalize.h"

static LlType *retype_parts(Retyping *r, LlType *type)
{
    LlModule *module = r->module;
    if (type->kind == LL_TYPE_INTEGER || type->kind == LL_TYPE_VECTOR)
        return r->map_type(module, type);
    if (type->name) // a named struct's members are changed in place
        return type;
    LlType shape = *type;
    shape.element = type->element ? retype(r, type->element) : NULL;
    shape.members = ARENA_ARRAY(module->arena, LlType *, type->member_count);
    for (uint32_t i = 0; i < type->member_count; i++)
        shape.members[i] = retype(r, type->members[i]);
    return ll_intern_type(module, &shape);
}

LlType *retype(Retyping *r, LlType *type)
{
    LlType *result = map_get_pointer(&r->types, type->index);
    if (!result)
        map_put_pointer(r->module->arena, &r->types, type->index, result = retype_parts(r, type));
    return result;
}

// Lanes that are added hold ones, which are safe to divide by.
static LlValue *retype_composite(Retyping *r, LlValue *value, LlType *type)
{
    LlModule *module = r->module;
    uint32_t count =
        value->op == LL_AGGREGATE && type->kind == LL_TYPE_VECTOR ? ll_lanes(type) : value->operand_count;
    LlValue *result = ll_new_value(module, value->op, type, count);
    result->flags = value->flags;
    result->detail = value->detail;
    result->element = value->op == LL_GETELEMENTPTR ? retype(r, value->element) : NULL;
    for (uint32_t i = 0; i < count; i++)
        result->operands[i] = i < value->operand_count ? retype_constant(r, value->operands[i])
                              : type->element->bits    ? ll_number(module, type->element, 1)
                                                       : ll_null(module, type->element);
    return result;
}

LlValue *retype_constant(Retyping *r, LlValue *value)
{
    if (!ll_is_constant(value) || value->op >= LL_VARIABLE)
        return value;
    LlType *type = retype(r, value->type);
    if (value->op == LL_NUMBER)
        return type == value->type ? value : r->map_number(r->module, value, type);
    if (value->op == LL_NULL || value->op == LL_UNDEFINED)
        return value->op == LL_NULL ? ll_null(r->module, type) : ll_undefined(r->module, type);
    LlValue *result = map_get_pointer(&r->constants, MAP_KEY(value));
    if (!result)
        map_put_pointer(r->module->arena, &r->constants, MAP_KEY(value),
                        result = retype_composite(r, value, type));
    return result;
}

static void retype_global(Retyping *r, LlGlobal *global)
{
    global->content = retype(r, global->content);
    global->value.type = retype(r, global->value.type);
    if (global->initializer)
        global->initializer = retype_constant(r, global->initializer);
    for (uint32_t i = 0; global->value.op == LL_FUNCTION && i < global->content->member_count; i++) {
        LlValue *argument = &global->arguments[i];
        argument->type = retype(r, argument->type);
        argument->element = argument->element ? retype(r, argument->element) : NULL;
    }
    VEC_EACH (block, &global->blocks) {
        for (LlValue *each = (*block)->first; each; each = each->next) {
            r->module->position = each->position;
            each->type = retype(r, each->type);
            if (each->op == LL_ALLOCA || each->op == LL_GETELEMENTPTR || each->op == LL_CALL)
                each->element = retype(r, each->element);
            for (uint32_t i = 0; i < each->operand_count; i++)
                each->operands[i] = retype_constant(r, each->operands[i]);
        }
    }
}

void retype_module(Retyping *r)
{
    LlModule *module = r->module;
    for (uint32_t i = 0, count = module->types.count; i < count; i++) {
        LlType *type = module->types.items[i];
        if (type->kind != LL_TYPE_STRUCT || !type->name)
            continue;
        LlType **members = ARENA_ARRAY(module->arena, LlType *, type->member_count);
        for (uint32_t m = 0; m < type->member_count; m++)
            members[m] = retype(r, type->members[m]);
        type->members = members;
    }
    VEC_EACH (variable, &module->variables)
        retype_global(r, *variable);
    VEC_EACH (function, &module->functions)
        retype_global(r, *function);
}
