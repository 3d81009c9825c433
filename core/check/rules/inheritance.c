// Slang's bases, extensions and overrides.

#include "core/check/rules/rules.h"

static void check_bases(Checker *c, Decl *decl)
{
    const TypeVec *bases = decl_bases(c, decl);
    for (uint32_t i = 0; i < bases->count; i++) {
        const Type *base = bases->items[i];
        if (base->kind == TYPE_ERROR || type_is_interface(base))
            continue;
        if (decl->kind != DECL_STRUCT || base->kind != TYPE_STRUCT)
            RULE_ERROR(c, decl->loc, CODE_BAD_BASE, "%s cannot inherit from '%s'", decl_kind_text(decl),
                       type_text(c, base));
        else if (decl_language_version(c, decl) >= 2026)
            RULE_ERROR(c, decl->loc, CODE_BAD_BASE,
                       "since Slang 2026 a struct has no base; make '%s' a field", type_text(c, base));
        else if (i)
            RULE_ERROR(c, decl->loc, CODE_BAD_BASE, "the base struct '%s' must be listed first",
                       type_text(c, base));
    }
}

static bool mentions(const Type *type, const Decl *parameter)
{
    if (!type || !type->symbolic)
        return false;
    bool found = type->decl == parameter || mentions(type->element, parameter) ||
                 mentions(type->count, parameter) || mentions(type->columns, parameter);
    for (uint32_t i = 0; !found && type->arguments && i < type->arguments->count; i++)
        found = mentions(type->arguments->items[i], parameter);
    return found;
}

static bool has_field_defaults(Checker *c, const Type *type)
{
    if (type->kind == TYPE_STRUCT && !struct_declares_constructor(type))
        VEC_EACH (field, check_fields(c, type))
            if (field->ref.decl && field->ref.decl->value)
                return true;
    return false;
}

static void check_extension(Checker *c, Decl *extension)
{
    const Type *type = decl_type(c, extension);
    if (type->kind == TYPE_INTERFACE) {
        RULE_ERROR(c, extension->loc, CODE_BAD_EXTENSION, "an interface cannot be extended");
        report_hint(c->compile, "write 'extension<T : %s> T'", type_text(c, type));
    }
    VEC_EACH (member, &extension->members)
        if ((*member)->kind == DECL_CONSTRUCTOR && !(*member)->parameters.count &&
            has_field_defaults(c, type))
            RULE_ERROR(c, (*member)->loc, CODE_BAD_EXTENSION,
                       "'%s' gives its fields defaults, so an extension cannot add '__init()'",
                       type_text(c, type));
    VEC_EACH (parameter, &extension->generics) {
        bool is_inferable = type->kind == TYPE_ERROR || mentions(type, *parameter);
        VEC_EACH (bound, decl_bounds(c, extension))
            is_inferable |= mentions(bound->right, *parameter) ||
                            (bound->kind != CONSTRAINT_CONFORMS && mentions(bound->left, *parameter));
        if (!is_inferable)
            RULE_ERROR(c, (*parameter)->loc, CODE_BAD_EXTENSION, "'%s' cannot be inferred from '%s'",
                       (*parameter)->name->text, type_text(c, type));
    }
}

// Whether an interface of the owner has a default for this method.
static bool replaces_default(Checker *c, Decl *method, Decl *owner)
{
    const Type *self = ref_self_type(c, ref_identity(c, owner));
    const TypeVec *interfaces = type_interfaces(c, self);
    for (uint32_t i = 0; i < interfaces->count; i++) {
        const Type *interface = interfaces->items[i];
        if (check_is_prelude(c, interface->decl))
            continue;
        for (const Entry *entry = scope_find(c, interface->decl, method->name); entry; entry = entry->next) {
            Decl *required = entry->decl;
            if (required->kind == DECL_FUNCTION && decl_has_body(required) && !required->generics.count &&
                signatures_take_the_same(
                    check_signature(c, (Ref){required, type_list_append(c, interface->arguments, self), 0}),
                    check_signature(c, ref_identity(c, method))))
                return true;
        }
    }
    return false;
}

static void check_override(Checker *c, Decl *method)
{
    Decl *owner = decl_owner(method);
    if (!owner || owner->kind != DECL_STRUCT || !owner->bases.count || method->flags & DECL_OVERRIDE ||
        method->generics.count || symbol_of(c, method)->per_instance)
        return;
    if (replaces_default(c, method, owner))
        RULE_ERROR(c, method->loc, CODE_BAD_OVERRIDE,
                   "'%s' replaces an interface's default, so it needs 'override'", method->name->text);
}

// A method with a backward derivative alone would give a requirement's forward one zero.
static void check_differentiability(Checker *c, Decl *method, Decl *owner)
{
    const Type *self = ref_self_type(c, ref_identity(c, owner));
    TypeVec interfaces = decl_interfaces(c, owner, self);
    VEC_EACH (interface, &interfaces) {
        for (const Entry *entry = scope_find(c, (*interface)->decl, method->name); entry;
             entry = entry->next) {
            Ref required = {entry->decl, type_list_append(c, (*interface)->arguments, self), 0};
            bool needs_both = decl_has(required.decl, "Differentiable") ||
                              decl_has(required.decl, "BackwardDifferentiable");
            if (needs_both && !required.decl->generics.count && required.decl->kind == DECL_FUNCTION &&
                signatures_take_the_same(check_signature(c, required),
                                         check_signature(c, ref_identity(c, method))) &&
                !check_derivative_rules(c, ref_identity(c, method)).has_forward)
                RULE_ERROR(c, method->loc, CODE_NOT_DIFFERENTIABLE,
                           "'%s' needs a forward derivative too, as '%s' requires; mark it [Differentiable]",
                           method->name->text, type_text(c, *interface));
        }
    }
}

void rules_check_inheritance(Checker *c, Decl *decl)
{
    if (decl->kind == DECL_STRUCT || decl->kind == DECL_INTERFACE || decl->kind == DECL_EXTENSION)
        check_bases(c, decl);
    if (decl->kind == DECL_EXTENSION)
        check_extension(c, decl);
    if (decl->kind == DECL_FUNCTION)
        check_override(c, decl);
    if (decl->kind == DECL_FUNCTION && decl->parent->bases.count && decl->parent->kind != DECL_INTERFACE &&
        decl_has(decl, "BackwardDerivative") && !symbol_of(c, decl)->per_instance)
        check_differentiability(c, decl, decl->parent);
}
