// The types and initializers that globals, fields and parameters may have.

#include "core/check/rules/rules.h"

#include <string.h>

static bool is_unsized_array(const Type *type)
{
    return type->kind == TYPE_ARRAY && !type->count;
}

static bool is_interface_value(const Type *type)
{
    return type->kind == TYPE_INTERFACE && !decl_has(type->decl, "com_interface") && !decl_has(type->decl, "COM");
}

static bool is_structured_buffer(const Type *type)
{
    static const char suffix[] = "StructuredBuffer";
    const Name *name = type->kind == TYPE_STRUCT ? type->decl->name : NULL;
    return name && name->length >= strlen(suffix) && !strcmp(name->text + name->length - strlen(suffix), suffix) && type_is_handle(type);
}

// Unlike a pointer or a DescriptorHandle, these have no bytes to store.
static bool is_resource(const Type *type)
{
    if (!type_is_handle(type))
        return false;
    const Modifier *handle = modifier_find(type->decl->modifiers, "__handle");
    const Name *kind = handle->arguments.count ? handle->arguments.items[0]->name : NULL;
    return name_is(kind, "buffer") || name_is(kind, "texture") || name_is(kind, "sampler");
}

static void check_elements(Checker *c, const Decl *decl, const Type *type)
{
    while (type->kind == TYPE_ARRAY)
        type = type->element;
    if (!c->dialect->is_slang)
        return;
    if (is_structured_buffer(type) && type_holds(c, type->arguments->items[0], is_resource))
        RULE_ERROR(c, decl->loc, CODE_BAD_ELEMENT, "the elements of a structured buffer cannot hold resources, and '%s' does",
                   type_text(c, type->arguments->items[0]));
    if (type_is_prelude(c, type, "Optional") && type_holds(c, type->arguments->items[0], is_resource))
        RULE_ERROR(c, decl->loc, CODE_BAD_ELEMENT, "a resource cannot be Optional; use Conditional or a DescriptorHandle");
}

// A search through an initializer, and the functions that it calls.
typedef struct Search {
    Checker *c;
    Map entered;
    bool reads_memory;
} Search;

static void find_memory_read(void *context, const Expr *expr)
{
    Search *search = context;
    Checker *c = search->c;
    if ((expr->kind != EXPR_GLOBAL && expr->kind != EXPR_CALL) || decl_is_requirement(expr->ref.decl))
        return;
    if (expr->kind == EXPR_GLOBAL) {
        search->reads_memory |= check_storage(c, expr->ref.decl) == STORAGE_PARAMETER;
    } else if (!check_is_prelude(c, expr->ref.decl) && !expr->ref.derivative && !map_get(&search->entered, MAP_KEY(expr->ref.decl))) {
        map_put(c->arena, &search->entered, MAP_KEY(expr->ref.decl), true);
        compile_enter(c->compile, expr->loc);
        const Body *body = check_body(c, expr->ref);
        if (body)
            visit_statement(&(Visitor){.expression = find_memory_read, .context = search}, body->block);
        compile_leave(c->compile);
    }
}

static void check_constant(Checker *c, Decl *constant, const Type *type)
{
    if (!constant->value && !(constant->flags & DECL_EXTERN) && !decl_is_requirement(constant) && type_is_numeric(c, type))
        RULE_ERROR(c, constant->loc, CODE_BAD_VARIABLE, "the constant '%s' needs a value", constant->name->text);
    if (!constant->value || decl_owner(constant) || !type_is_numeric(c, type))
        return;
    Search search = {.c = c};
    visit_expression(&(Visitor){.expression = find_memory_read, .context = &search}, check_initializer(c, ref_identity(c, constant)));
    if (search.reads_memory)
        RULE_ERROR(c, constant->loc, CODE_BAD_VARIABLE, "'%s' is static const, so its value cannot come from a shader parameter", constant->name->text);
}

static void check_slang_global(Checker *c, Decl *global, const Type *type)
{
    Storage storage = check_storage(c, global);
    bool is_static = global->flags & DECL_STATIC;
    if (storage == STORAGE_CONSTANT && is_static)
        check_constant(c, global, type);
    else if (storage != STORAGE_SPECIALIZATION && !is_static && global->value && global->parent->kind != DECL_BUFFER &&
             global->flags & (DECL_CONST | DECL_UNIFORM) && !(global->flags & (DECL_EXTERN | DECL_EXPORT)))
        RULE_ERROR(c, global->loc, CODE_BAD_VARIABLE, "'%s' is a shader parameter, so it cannot have a value; a constant is 'static const'", global->name->text);
    else if (storage == STORAGE_PRIVATE && type_holds(c, type, is_resource))
        RULE_ERROR(c, global->loc, CODE_BAD_VARIABLE, "the static variable '%s' cannot hold a resource", global->name->text);
}

static void check_field(Checker *c, Decl *field, const Type *type)
{
    if (!is_unsized_array(type) || field->value || is_resource(type->element))
        return;
    const FieldVec *fields = check_fields(c, ref_self_type(c, ref_identity(c, field->parent)));
    if (fields->count && VEC_LAST(fields).ref.decl != field)
        RULE_ERROR(c, field->loc, CODE_BAD_VARIABLE, "'%s' has no size, so it must be the last field", field->name->text);
}

void rules_check_variable(Checker *c, Decl *variable)
{
    if (!variable->parent || decl_is_callable(variable->parent))
        return;
    const Type *type = decl_type(c, variable);
    check_elements(c, variable, type);
    if (type->kind == TYPE_POINTER && (decl_has(variable, "globallycoherent") || decl_has(variable, "coherent")))
        RULE_ERROR(c, variable->loc, CODE_BAD_MODIFIER, "a pointer cannot be coherent; use loadCoherent and storeCoherent");
    if (variable->parent->kind == DECL_STRUCT && !(variable->flags & DECL_STATIC))
        check_field(c, variable, type);
    else if (c->dialect->is_slang && !decl_is_instance_member(variable))
        check_slang_global(c, variable, type);
}

static void check_slang_parameter(Checker *c, Decl *function, const Parameter *parameter)
{
    Decl *decl = parameter->decl;
    check_elements(c, decl, parameter->type);
    if (!(decl->flags & DECL_REF))
        return;
    if (!(decl->flags & DECL_CONST) && type_holds(c, parameter->type, is_interface_value))
        RULE_ERROR(c, decl->loc, CODE_NEEDS_CONCRETE_TYPE, "a value of an interface cannot be passed by __ref; use inout");
    if (!parameter->no_diff && decl_is_differentiable(c, function, DERIVATIVE_FORWARD) && check_differential(c, parameter->type))
        RULE_ERROR(c, decl->loc, CODE_NOT_DIFFERENTIABLE, "a differentiable parameter cannot be a reference; mark it no_diff");
}

void rules_check_parameters(Checker *c, Decl *function)
{
    for (uint32_t i = 1; i < function->parameters.count; i++) {
        const Decl *parameter = function->parameters.items[i];
        if (function->parameters.items[i - 1]->value && !parameter->value && c->dialect->is_slang && !decl_has(parameter, "semantic") &&
            !(parameter->flags & DECL_UNIFORM))
            RULE_ERROR(c, parameter->loc, CODE_BAD_PARAMETER, "'%s' needs a default, since the parameter before it has one", parameter->name->text);
    }
    if (function->kind == DECL_ACCESSOR && function->parameters.count > name_is(function->name, "set"))
        RULE_ERROR(c, function->loc, CODE_BAD_PARAMETER, "'%s' has too many parameters", function->name->text);
    if (!c->dialect->is_slang || function->kind == DECL_SUBSCRIPT)
        return;
    const Signature *signature = check_signature(c, ref_identity(c, function));
    if (signature->returns_place && signature->result->kind == TYPE_INTERFACE)
        RULE_ERROR(c, function->loc, CODE_NEEDS_CONCRETE_TYPE, "a 'ref' accessor cannot give a value of an interface; use 'get' and 'set'");
    for (uint32_t i = 0; i < signature->count; i++)
        if (signature->parameters[i].decl)
            check_slang_parameter(c, function, &signature->parameters[i]);
}
