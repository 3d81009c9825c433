// The declarations that differentiation reads: differential types, and derivatives of the user's own.

#include "core/check/rules/rules.h"

static bool has_field(Checker *c, const Type *type, const Name *name)
{
    VEC_EACH (field, check_fields(c, type))
        if (field->name == name)
            return true;
    return false;
}

static void check_field_counterpart(Checker *c, const Field *field, const Type *differential)
{
    const Decl *decl = field->ref.decl;
    const Modifier *named = modifier_find(decl->modifiers, "DerivativeMember");
    if (named && named->arguments.count) {
        Context x;
        context_enter(&x, c, field->ref.decl, NULL);
        const Name *name = node_resolve(&x, named->arguments.items[0])->name;
        context_leave(&x);
        if (!has_field(c, differential, name))
            RULE_ERROR(c, named->loc, CODE_BAD_DERIVATIVE, "[DerivativeMember] must name a field of '%s'",
                       type_text(c, differential));
    } else if (!decl_is_no_diff(decl) && check_differential(c, field->type) &&
               !has_field(c, differential, field->name)) {
        RULE_ERROR(c, decl->loc, CODE_BAD_DERIVATIVE, "'%s' has no field for the derivative of '%s'",
                   type_text(c, differential), field->name->text);
        report_hint(c->compile, "name one with [DerivativeMember], or mark this field no_diff");
    }
}

static bool is_marked_differentiable(Checker *c, Decl *method)
{
    return check_derivative_rules(c, ref_identity(c, method)).differentiable;
}

static void check_differential_type(Checker *c, Decl *decl)
{
    const Entry *stated = scope_find_user(c, decl, c->names.differential);
    const Type *type = ref_self_type(c, ref_identity(c, decl));
    const Type *differential =
        stated && stated->decl->kind == DECL_TYPEDEF ? check_differential(c, type) : NULL;
    if (!differential || differential->kind != TYPE_STRUCT)
        return;
    const Type *second = check_differential(c, differential);
    if (second && second != differential && !second->symbolic)
        RULE_ERROR(c, decl->loc, CODE_BAD_DERIVATIVE,
                   "'%s' cannot be a Differential, since its own is '%s' and not itself",
                   type_text(c, differential), type_text(c, second));
    VEC_EACH (field, check_fields(c, type))
        if (field->ref.decl)
            check_field_counterpart(c, field, differential);
    VEC_EACH (member, &decl->members)
        if ((name_is((*member)->name, "dzero") || name_is((*member)->name, "dadd")) &&
            decl_is_callable(*member) && !is_marked_differentiable(c, *member))
            RULE_ERROR(c, (*member)->loc, CODE_NOT_DIFFERENTIABLE, "'%s' must be [Differentiable]",
                       (*member)->name->text);
}

static bool exports(const Decl *module, const Decl *other)
{
    VEC_EACH (member, &module->members)
        if ((*member)->kind == DECL_IMPORT && (*member)->imported == other &&
            !((*member)->flags & DECL_EXPORT))
            return false;
    return true;
}

static void check_related(Checker *c, Decl *function, const char *attribute, Ref related)
{
    const Modifier *written = modifier_find(function->modifiers, attribute);
    if (!written || !related.decl)
        return;
    if (decl_is_instance_member(related.decl) && !decl_is_instance_member(function) &&
        function->kind == DECL_FUNCTION)
        RULE_ERROR(c, written->loc, CODE_BAD_DERIVATIVE, "'%s' has no object, so '%s' must be static",
                   function->name->text, related.decl->name->text);
    if (function->flags & DECL_PUBLIC &&
        !exports(symbol_of(c, function)->module, symbol_of(c, related.decl)->module))
        RULE_ERROR(c, written->loc, CODE_BAD_VISIBILITY,
                   "'%s' is public, so the module of '%s' needs '__exported import'", function->name->text,
                   related.decl->name->text);
}

static void check_function(Checker *c, Decl *function)
{
    static const char relations[][24] = {"ForwardDerivative",   "BackwardDerivative",   "PrimalSubstitute",
                                         "ForwardDerivativeOf", "BackwardDerivativeOf", "PrimalSubstituteOf"};
    bool has_relation = decl_has(function, "Differentiable");
    for (size_t i = 0; i < COUNT_OF(relations); i++) {
        const Modifier *attribute = modifier_find(function->modifiers, relations[i]);
        has_relation |= attribute != NULL;
        if (attribute && decl_is_requirement(function) && !decl_has_body(function))
            RULE_ERROR(c, attribute->loc, CODE_BAD_DERIVATIVE,
                       "[%s] belongs on an implementation, not on a requirement", relations[i]);
    }
    if (!has_relation || decl_is_requirement(function))
        return;
    DerivativeRules rules = check_derivative_rules(c, ref_identity(c, function));
    check_related(c, function, relations[0], rules.forward);
    check_related(c, function, relations[1], rules.backward);
    Decl *substitute = rules.primal_substitute.decl;
    if (substitute && decl_has(function, "Differentiable") &&
        !check_derivative_rules(c, rules.primal_substitute).differentiable) {
        const Modifier *attribute = modifier_find(substitute->modifiers, "PrimalSubstituteOf");
        RULE_ERROR(c, attribute ? attribute->loc : substitute->loc, CODE_BAD_DERIVATIVE,
                   "'%s' stands in for a differentiable function, so it must be one", substitute->name->text);
    }
}

void rules_check_derivatives(Checker *c, Decl *decl)
{
    if (decl->kind == DECL_STRUCT && decl->bases.count)
        check_differential_type(c, decl);
    else if (decl->kind == DECL_FUNCTION && decl->modifiers)
        check_function(c, decl);
    const Modifier *member = modifier_find(decl->modifiers, "DerivativeMember");
    if (member && !decl_is_instance_member(decl))
        RULE_ERROR(c, member->loc, CODE_BAD_MODIFIER, "[DerivativeMember] applies only to a field");
}
