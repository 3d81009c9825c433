// Functions' signatures, and which definition stands behind a prototype or an `extern`.

#include "core/check/expression.h"

static bool type_is_stage_reference(Checker *c, const Type *type)
{
    return type_is_prelude(c, type, "OutputVertices") || type_is_prelude(c, type, "OutputIndices") ||
           type_is_prelude(c, type, "OutputPrimitives");
}

static Direction parameter_direction(const Decl *parameter)
{
    uint32_t flags = parameter->flags;
    bool is_mesh_output = decl_has(parameter, "vertices") || decl_has(parameter, "indices") ||
                          decl_has(parameter, "primitives");
    if (flags & (DECL_REF | DECL_GROUPSHARED) || is_mesh_output || decl_has(parameter, "vk::ext_reference"))
        return DIRECTION_REFERENCE;
    return !(flags & DECL_OUT) ? DIRECTION_IN : flags & DECL_IN ? DIRECTION_IN_OUT : DIRECTION_OUT;
}

bool decl_is_no_diff(const Decl *decl)
{
    const Node *type = decl->type;
    return decl_has(decl, "no_diff") ||
           (type && type->kind == NODE_MODIFIED && modifier_find(type->modifiers, "no_diff"));
}

static Direction this_direction(Checker *c, Decl *decl)
{
    if (!decl_is_slang(c, decl))
        return DIRECTION_REFERENCE;
    if (decl_has(decl, "nonmutating") || decl_has(decl, "constref"))
        return DIRECTION_IN;
    bool mutates = decl_has(decl, "mutating") || decl_has(decl, "__ref") ||
                   (decl->kind == DECL_ACCESSOR && name_is(decl->name, "set"));
    if (decl->kind == DECL_ACCESSOR && name_is(decl->name, "ref"))
        mutates |= !check_is_prelude(c, decl);
    return mutates ? DIRECTION_REFERENCE : DIRECTION_IN;
}

typedef VEC(Parameter) ParameterVec;

static void add_parameters(Checker *c, ParameterVec *parameters, Decl *function)
{
    symbol_of(c, function);
    VEC_EACH (decl, &function->parameters) {
        Parameter parameter = {
            (*decl)->name, decl_type(c, *decl), parameter_direction(*decl), decl_is_no_diff(*decl), *decl, 0};
        if (type_is_stage_reference(c, parameter.type))
            parameter.direction = DIRECTION_REFERENCE;
        if (parameter.type->kind != TYPE_VOID || function->parameters.count > 1)
            VEC_PUSH(c->arena, parameters, parameter);
    }
}

const Node *decl_returned_reference(Context *x, const Decl *function)
{
    const Node *type = function->type;
    bool is_spelled = function->kind == DECL_FUNCTION && type && type->kind == NODE_GENERIC &&
                      type->items.count == 1 && type->left->kind == NODE_NAME && x->c->dialect->is_slang &&
                      name_is(type->left->name, "Ref");
    return is_spelled && !lookup_name(x, type->left->name, type->loc).found.count ? type->items.items[0]
                                                                                  : NULL;
}

static const Type *read_result(Context *x, Decl *decl, const Type *self)
{
    if (decl->kind == DECL_CONSTRUCTOR)
        return self;
    if (decl->kind == DECL_ACCESSOR)
        return name_is(decl->name, "set") ? x->c->void_type : decl_type(x->c, decl->parent);
    return type_modified(x, decl_type(x->c, decl), decl->modifiers, false);
}

static bool decl_may_have_derivative(Checker *c, Decl *decl)
{
    return !symbol_of(c, decl)->per_instance && (decl->modifiers || decl->kind == DECL_ACCESSOR);
}

const Signature *signature_read(Context *x, Decl *decl)
{
    Checker *c = x->c;
    Signature *signature = ARENA_NEW(c->arena, Signature);
    ParameterVec parameters = {0};
    Decl *owner = decl_owner(decl);
    const Type *self = owner ? ref_self_type(c, ref_identity(c, owner)) : c->error;
    signature->has_this = decl_is_instance_member(decl);
    if (signature->has_this)
        VEC_PUSH(c->arena, &parameters,
                 (Parameter){c->names.this_value, self, this_direction(c, decl), decl_has(decl, "NoDiffThis"),
                             NULL, 0});
    if (decl->kind == DECL_ACCESSOR)
        add_parameters(c, &parameters, decl->parent);
    add_parameters(c, &parameters, decl);
    if (decl->kind == DECL_ACCESSOR && name_is(decl->name, "set") && !decl->parameters.count)
        VEC_PUSH(c->arena, &parameters,
                 (Parameter){.name = c->names.new_value, .type = decl_type(c, decl->parent)});
    signature->parameters = parameters.items;
    signature->count = parameters.count;
    signature->result = read_result(x, decl, self);
    signature->result_no_diff = decl_is_no_diff(decl->kind == DECL_ACCESSOR ? decl->parent : decl);
    if (x->arguments->count && decl_may_have_derivative(c, decl)) {
        VEC_EACH (parameter, &parameters)
            parameter->no_diff |= type_hides_derivative(c, parameter->type);
        signature->result_no_diff |= type_hides_derivative(c, signature->result);
    }
    signature->returns_place = (decl->kind == DECL_ACCESSOR && name_is(decl->name, "ref")) ||
                               decl_has(decl, "__place_result") || decl_returned_reference(x, decl);
    signature->throws = decl->throws ? check_type(x, decl->throws) : NULL;
    return signature;
}

static const Signature *generic_signature(Checker *c, Decl *decl)
{
    Symbol *symbol = symbol_of(c, decl);
    if (!symbol->signature) {
        Context x;
        context_enter(&x, c, decl, NULL);
        symbol->signature = signature_read(&x, decl);
        context_leave(&x);
    }
    return symbol->signature;
}

// A parameter whose type becomes a pack becomes one parameter for each item.
static const Signature *signature_substitute(Checker *c, const Signature *generic, const TypeList *arguments)
{
    Signature *signature = arena_copy(c->arena, generic, sizeof *generic);
    ParameterVec parameters = {0};
    VEC_RESERVE(c->arena, &parameters, generic->count);
    for (uint32_t i = 0; i < generic->count; i++) {
        Parameter parameter = generic->parameters[i];
        const Type *type = type_substitute(c, parameter.type, arguments);
        for (uint32_t item = 0; item < (type->kind == TYPE_PACK ? type->arguments->count : 1); item++) {
            parameter.type = type->kind == TYPE_PACK ? type->arguments->items[item] : type;
            VEC_PUSH(c->arena, &parameters, parameter);
        }
    }
    signature->parameters = parameters.items;
    signature->count = parameters.count;
    signature->result = type_substitute(c, generic->result, arguments);
    signature->throws = type_substitute(c, generic->throws, arguments);
    return signature;
}

const Signature *check_signature(Checker *c, Ref function)
{
    if (!function.derivative && function.arguments == symbol_of(c, function.decl)->identity)
        return generic_signature(c, function.decl);
    Instance *instance = instance_of(c, function);
    if (!instance->signature)
        instance->signature =
            function.derivative
                ? derivative_signature(c, function)
                : signature_substitute(c, generic_signature(c, function.decl), function.arguments);
    return instance->signature;
}

bool signatures_take_the_same(const Signature *a, const Signature *b)
{
    if (a->count - a->has_this != b->count - b->has_this)
        return false;
    for (uint32_t i = 1; i <= a->count - a->has_this; i++) {
        const Parameter *first = &a->parameters[a->count - i], *second = &b->parameters[b->count - i];
        if (first->type != second->type ||
            (first->direction == DIRECTION_IN) != (second->direction == DIRECTION_IN))
            return false;
    }
    return true;
}

// The explicit specialization of a function template that these arguments select, or no declaration.
static Ref function_specialization(Checker *c, Ref ref)
{
    const Signature *signature = check_signature(c, ref);
    uint32_t offset = symbol_of(c, ref.decl)->generic_offset;
    VEC_EACH (each, &symbol_of(c, ref.decl)->specializations) {
        Ref candidate = ref_within(c, *each, ref.arguments);
        bool fits = decl_has_body(*each) && !(*each)->generics.count &&
                    (*each)->specialized.count <= ref.decl->generics.count &&
                    signatures_take_the_same(signature, check_signature(c, candidate)) &&
                    signature->result == check_signature(c, candidate)->result;
        Context x;
        context_enter(&x, c, *each, candidate.arguments);
        for (uint32_t i = 0; fits && i < (*each)->specialized.count; i++)
            fits =
                check_generic_argument(&x, (*each)->specialized.items[i]) == ref.arguments->items[offset + i];
        context_leave(&x);
        if (fits)
            return candidate;
    }
    return (Ref){0};
}

static bool defines(Checker *c, Decl *candidate, Ref declared)
{
    Decl *decl = declared.decl;
    if (candidate == decl || candidate->kind != decl->kind ||
        candidate->generics.count != decl->generics.count)
        return false;
    bool is_linked = decl->flags & DECL_EXTERN && candidate->flags & DECL_EXPORT;
    if (decl->kind == DECL_VARIABLE)
        return is_linked;
    if (decl->kind == DECL_STRUCT)
        return is_linked ||
               (decl->flags & DECL_FORWARD && !(candidate->flags & (DECL_FORWARD | DECL_EXTERN)));
    return decl_has_body(candidate) && (is_linked || !decl_has_body(decl)) &&
           signatures_take_the_same(check_signature(c, declared),
                                    check_signature(c, (Ref){candidate, declared.arguments, 0}));
}

static Ref find_definition(Checker *c, Ref ref)
{
    if (decl_is_requirement(ref.decl))
        return witness_resolve(c, ref);
    Ref specialization = ref.decl->kind == DECL_FUNCTION ? function_specialization(c, ref) : (Ref){0};
    if (specialization.decl)
        return specialization;
    // A prototype in a body repeats a global function.
    Decl *scope = decl_is_callable(ref.decl->parent) ? c->prelude : ref.decl->parent;
    if (ref.decl->kind == DECL_ACCESSOR || scope->kind == DECL_EXTENSION ||
        (scope == c->prelude && ref.arguments->count > ref.decl->generics.count))
        return ref;
    for (const Entry *entry = scope_find_user(c, scope, ref.decl->name); entry; entry = entry->next)
        if (defines(c, entry->decl, ref))
            return (Ref){entry->decl, ref.arguments, 0};
    return ref;
}

Ref check_resolve(Checker *c, Ref ref)
{
    Decl *decl = ref.decl;
    bool is_prototype = decl_is_callable(decl) && !decl_has_body(decl) && !symbol_of(c, decl)->is_synthesized;
    if (!is_prototype && !(decl->flags & (DECL_EXTERN | DECL_FORWARD)) && !decl_is_requirement(decl) &&
        !symbol_of(c, decl)->specializations.count)
        return ref;
    Ref plain = {decl, ref.arguments, 0};
    Instance *instance = instance_of(c, plain);
    if (!instance->resolved.decl)
        instance->resolved = find_definition(c, plain);
    return (Ref){instance->resolved.decl, instance->resolved.arguments, ref.derivative};
}

Ref check_accessor(Ref ref, AccessorKind kind)
{
    static const char names[][4] = {"get", "set", "ref"};
    VEC_EACH (accessor, &ref.decl->members)
        if (name_is((*accessor)->name, names[kind]))
            return (Ref){*accessor, ref.arguments, 0};
    return (Ref){0};
}
