// The types and initializers that globals, fields and parameters may have.

#include "core/check/rules/rules.h"

#include <string.h>

static bool is_unsized_array(const Type *type)
{
    return type->kind == TYPE_ARRAY && !type->count;
}

static bool is_interface_value(const Type *type)
{
    return type->kind == TYPE_INTERFACE && !decl_has(type->decl, "com_interface") &&
           !decl_has(type->decl, "COM");
}

static bool is_structured_buffer(const Type *type)
{
    static const char suffix[] = "StructuredBuffer";
    const Name *name = type->kind == TYPE_STRUCT ? type->decl->name : NULL;
    return name && name->length >= strlen(suffix) &&
           !strcmp(name->text + name->length - strlen(suffix), suffix) && type_is_handle(type);
}

static bool is_handle_of(const Type *type, const char *kind)
{
    const Modifier *handle =
        type->kind == TYPE_STRUCT ? modifier_find(type->decl->modifiers, "__handle") : NULL;
    return handle && handle->arguments.count && name_is(handle->arguments.items[0]->name, kind);
}

bool type_is_resource(const Type *type)
{
    return is_handle_of(type, "buffer") || is_handle_of(type, "image") || is_handle_of(type, "sampler");
}

static bool is_texel(Checker *c, const Type *type)
{
    if (type_is_opaque(type) || type->kind == TYPE_ERROR || type->kind == TYPE_ENUM)
        return true;
    return type_is_numeric(c, type) && type_component_count(type) <= 4 &&
           (type->kind != TYPE_MATRIX || !c->dialect->is_slang);
}

static bool is_parameter_block(const Type *type)
{
    return is_handle_of(type, "buffer") && name_is(type->decl->name, "ParameterBlock");
}

void rules_check_local_array(Checker *c, const Decl *variable, const Type *type)
{
    if (type_holds(c, type, is_parameter_block))
        RULE_ERROR(c, variable->loc, CODE_BAD_ELEMENT, "the elements of '%s' cannot hold a parameter block",
                   variable->name->text);
}

static bool is_class(const Type *type)
{
    return type->kind == TYPE_STRUCT && decl_has(type->decl, "class");
}

// A field is blamed through its struct, as slangc has it.
static void check_elements(Checker *c, const Decl *decl, const Type *type)
{
    while (type->kind == TYPE_ARRAY)
        type = type->element;
    const Type *element =
        type->kind == TYPE_STRUCT && type->arguments->count ? type->arguments->items[0] : NULL;
    if (!element || !check_is_prelude(c, type->decl))
        return;
    if (is_handle_of(type, "image") && !is_texel(c, element))
        RULE_ERROR(c, decl->loc, CODE_BAD_ELEMENT, "a texel is a scalar or a vector of up to 4, not '%s'",
                   type_text(c, element));
    if (!c->dialect->is_slang)
        return;
    if (is_structured_buffer(type) && type_holds(c, element, type_is_resource)) {
        bool is_field = decl->parent->kind == DECL_STRUCT && !type_holds(c, element, is_structured_buffer);
        RULE_ERROR(c, is_field ? decl->parent->loc : decl->loc, CODE_BAD_ELEMENT,
                   "the elements of the structured buffer '%s' cannot hold resources, and '%s' does",
                   decl->name->text, type_text(c, element));
    }
    if (name_is(type->decl->name, "Optional") && type_holds(c, element, type_is_resource))
        RULE_ERROR(c, decl->loc, CODE_BAD_ELEMENT,
                   "a resource cannot be Optional; use Conditional or a DescriptorHandle");
    if (is_handle_of(type, "same") && is_parameter_block(type->arguments->items[type->arguments->count - 1]))
        RULE_ERROR(c, decl->loc, CODE_BAD_ELEMENT, "a parameter block has no descriptor of its own");
}

static bool is_unstorable(const Type *type)
{
    return type_is_resource(type) || is_class(type) || type->kind == TYPE_STRING || is_unsized_array(type) ||
           is_handle_of(type, "stream") || is_handle_of(type, "array") || is_handle_of(type, "ray_query") ||
           is_handle_of(type, "acceleration_structure") ||
           (is_handle_of(type, "same") && name_is(type->decl->name, "Atomic"));
}

void rules_check_conformer(Checker *c, const Type *type)
{
    if (type->decl && type_holds(c, type, is_unstorable))
        RULE_ERROR(c, type->decl->loc, CODE_NEEDS_CONCRETE_TYPE,
                   "'%s' holds something that is not plain data, so dynamic dispatch cannot store it",
                   type_text(c, type));
}

// A search through an initializer, and the functions that it calls.
typedef struct Search {
    Checker *c;
    const Decl *constant;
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
    } else if (!check_is_prelude(c, expr->ref.decl) && !expr->ref.derivative &&
               !map_get(&search->entered, MAP_KEY(expr->ref.decl))) {
        map_put(c->arena, &search->entered, MAP_KEY(expr->ref.decl), true);
        compile_enter(c->compile, expr->loc);
        const Body *body = check_body(c, expr->ref);
        if (body)
            visit_statement(&(Visitor){.expression = find_memory_read, .context = search}, body->block);
        compile_leave(c->compile);
    }
}

static void find_own_value(void *context, const Expr *expr)
{
    Search *search = context;
    Checker *c = search->c;
    if (expr->kind != EXPR_GLOBAL || expr->ref.decl->kind != DECL_VARIABLE ||
        check_storage(c, expr->ref.decl) != STORAGE_CONSTANT)
        return;
    if (expr->ref.decl == search->constant && expr->ref.arguments == symbol_of(c, expr->ref.decl)->identity)
        RULE_ERROR(c, expr->loc, CODE_CYCLE, "'%s' is defined in terms of itself",
                   expr->ref.decl->name->text);
}

static void check_constant(Checker *c, Decl *constant, const Type *type)
{
    if (!constant->value && !(constant->flags & DECL_EXTERN) && !decl_is_requirement(constant) &&
        type_is_numeric(c, type))
        RULE_ERROR(c, constant->loc, CODE_BAD_VARIABLE, "the constant '%s' needs a value",
                   constant->name->text);
    if (constant->value)
        visit_expression(
            &(Visitor){.expression = find_own_value, .context = &(Search){.c = c, .constant = constant}},
            check_initializer(c, ref_identity(c, constant)));
    if (!constant->value || decl_owner(constant) || !type_is_numeric(c, type))
        return;
    Search search = {.c = c};
    visit_expression(&(Visitor){.expression = find_memory_read, .context = &search},
                     check_initializer(c, ref_identity(c, constant)));
    if (search.reads_memory)
        RULE_ERROR(c, constant->loc, CODE_BAD_VARIABLE,
                   "'%s' is static const, so its value cannot come from a shader parameter",
                   constant->name->text);
}

static void check_slang_global(Checker *c, Decl *global, const Type *type)
{
    Storage storage = check_storage(c, global);
    bool is_static = global->flags & DECL_STATIC;
    if (storage == STORAGE_PARAMETER && is_class(type))
        RULE_ERROR(c, type->decl->loc, CODE_BAD_VARIABLE,
                   "'%s' is the type of a shader parameter, so it must be a struct, not a class",
                   type_text(c, type));
    else if (storage == STORAGE_CONSTANT && is_static)
        check_constant(c, global, type);
    else if (storage != STORAGE_SPECIALIZATION && !is_static && global->value &&
             global->parent->kind != DECL_BUFFER && global->flags & (DECL_CONST | DECL_UNIFORM) &&
             !(global->flags & (DECL_EXTERN | DECL_EXPORT)))
        RULE_ERROR(c, global->loc, CODE_BAD_VARIABLE,
                   "'%s' is a shader parameter, so it cannot have a value; a constant is 'static const'",
                   global->name->text);
    else if (storage == STORAGE_PRIVATE && global->value && type_holds(c, type, type_is_resource))
        RULE_ERROR(c, global->loc, CODE_BAD_VARIABLE, "the static variable '%s' cannot hold a resource",
                   global->name->text);
}

static void check_field(Checker *c, Decl *field, const Type *type)
{

    if (!is_unsized_array(type) || field->value || type_is_resource(type->element))
        return;
    const FieldVec *fields = check_fields(c, ref_self_type(c, ref_identity(c, field->parent)));
    if (fields->count && VEC_LAST(fields).ref.decl != field)
        RULE_ERROR(c, field->loc, CODE_BAD_VARIABLE, "'%s' has no size, so it must be the last field",
                   field->name->text);
}

static void check_builtin(Checker *c, const Decl *variable)
{
    const Modifier *output = modifier_find(variable->modifiers, "vk::ext_builtin_output");
    bool is_input = decl_has(variable, "vk::ext_builtin_input");
    if (is_input && output)
        RULE_ERROR(c, output->loc, CODE_BAD_MODIFIER, "a builtin cannot be both an input and an output");
    else if (is_input && !(variable->flags & DECL_CONST))
        RULE_ERROR(c, variable->loc, CODE_BAD_VARIABLE, "a builtin input must be const");
}

void rules_check_variable(Checker *c, Decl *variable)
{

    const Type *type = decl_type(c, variable);
    check_elements(c, variable, type);
    if (type->kind == TYPE_POINTER &&
        (decl_has(variable, "globallycoherent") || decl_has(variable, "coherent")))
        RULE_ERROR(c, variable->loc, CODE_BAD_MODIFIER,
                   "a pointer cannot be coherent; use loadCoherent and storeCoherent");
    if (!c->dialect->is_slang)
        check_builtin(c, variable);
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
        RULE_ERROR(c, decl->loc, CODE_NEEDS_CONCRETE_TYPE,
                   "a value of an interface cannot be passed by __ref; use inout");
    if (!parameter->no_diff && decl_is_differentiable(c, function, DERIVATIVE_FORWARD) &&
        check_differential(c, parameter->type))
        RULE_ERROR(c, decl->loc, CODE_NOT_DIFFERENTIABLE,
                   "a differentiable parameter cannot be a reference; mark it no_diff");
}

void rules_check_parameters(Checker *c, Decl *function)
{
    for (uint32_t i = 1; i < function->parameters.count; i++) {
        const Decl *parameter = function->parameters.items[i];
        if (function->parameters.items[i - 1]->value && !parameter->value && c->dialect->is_slang &&
            !decl_has(parameter, "semantic") && !(parameter->flags & DECL_UNIFORM))
            RULE_ERROR(c, parameter->loc, CODE_BAD_PARAMETER_LIST,
                       "'%s' needs a default, since the parameter before it has one", parameter->name->text);
    }
    if (function->kind == DECL_ACCESSOR && function->parameters.count > name_is(function->name, "set"))
        RULE_ERROR(c, function->loc, CODE_BAD_PARAMETER_LIST, "'%s' has too many parameters",
                   function->name->text);
    if (!c->dialect->is_slang || function->kind == DECL_SUBSCRIPT)
        return;
    const Signature *signature = check_signature(c, ref_identity(c, function));
    if (signature->returns_place && signature->result->kind == TYPE_INTERFACE)
        RULE_ERROR(c, function->loc, CODE_NEEDS_CONCRETE_TYPE,
                   "a 'ref' accessor cannot give a value of an interface; use 'get' and 'set'");
    for (uint32_t i = 0; i < signature->count; i++)
        if (signature->parameters[i].decl)
            check_slang_parameter(c, function, &signature->parameters[i]);
}
