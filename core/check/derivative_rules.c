// The attributes that make a function differentiable, or tie it to derivatives of the user's own.

#include "core/check/expression.h"

typedef struct Relation {
    char names_other[20]; // on the function, naming its derivative
    char names_primal[22];
    uint8_t derivative; // 0 for a primal substitute
} Relation;

static const Relation relations[] = {
    {"ForwardDerivative", "ForwardDerivativeOf", DERIVATIVE_FORWARD},
    {"BackwardDerivative", "BackwardDerivativeOf", DERIVATIVE_BACKWARD},
    {"PrimalSubstitute", "PrimalSubstituteOf", 0},
};

bool decl_names_its_primal(const Decl *decl)
{
    for (size_t i = 0; decl->modifiers && i < COUNT_OF(relations); i++)
        if (decl_has(decl, relations[i].names_primal))
            return true;
    return false;
}

// Whether `other` takes what `wanted` does. A method's object may be an ordinary first parameter of `other`.
static bool parameters_fit(Inference *inference, const Signature *wanted, const Signature *other)
{
    uint32_t skipped = wanted->has_this && other->count - other->has_this < wanted->count;
    if (wanted->count - skipped != other->count - other->has_this)
        return false;
    for (uint32_t i = 0; i + skipped < wanted->count; i++) {
        const Type *pattern = other->parameters[other->has_this + i].type,
                   *actual = wanted->parameters[skipped + i].type;
        if (inference ? !inference_unify(inference, pattern, actual) && pattern->symbolic : pattern != actual)
            return false;
    }
    return true;
}

static Ref complete_arguments(Checker *c, Ref partial, const TypeList *given, Ref primal,
                              const Signature *wanted)
{
    Decl *decl = partial.decl;
    if (partial.arguments->count == symbol_of(c, decl)->generic_total)
        return partial;
    Inference inference = inference_start(c, partial);
    uint32_t offset = symbol_of(c, primal.decl)->generic_offset;
    if (!given && decl->generics.count == primal.decl->generics.count)
        given = type_list(c, primal.arguments->items + offset, primal.decl->generics.count);
    if (given && !inference_give(&inference, given))
        return (Ref){0};
    parameters_fit(&inference, wanted, check_signature(c, ref_identity(c, decl)));
    const TypeList *arguments = inference_finish(&inference);
    return arguments ? (Ref){decl, arguments, 0} : (Ref){0};
}

static Overloads *named_functions(Context *x, const Modifier *attribute)
{
    if (attribute->arguments.count != 1) {
        check_error(x, attribute->loc, CODE_BAD_ATTRIBUTE, "[%s] takes one function", attribute->name->text);
        return NULL;
    }
    Expr *named = check_any(x, attribute->arguments.items[0]);
    if (named->kind == EXPR_OVERLOADS)
        return named->overloads;
    if (!expr_is_poison(named))
        check_error(x, attribute->loc, CODE_BAD_DERIVATIVE, "[%s] must name a function",
                    attribute->name->text);
    return NULL;
}

static Ref find_named(Checker *c, Ref primal, const Relation *relation, const Modifier *attribute)
{
    Context x;
    context_enter(&x, c, primal.decl, primal.arguments);
    const Overloads *named = named_functions(&x, attribute);
    const Signature *wanted = check_signature(c, (Ref){primal.decl, primal.arguments, relation->derivative});
    Ref result = {0};
    for (uint32_t i = 0; named && i < named->found.count && !result.decl; i++) {
        if (!decl_is_callable(named->found.items[i].ref.decl))
            continue;
        Ref other = complete_arguments(c, named->found.items[i].ref, named->given, primal, wanted);
        other.derivative = named->derivative;
        if (other.decl && parameters_fit(NULL, wanted, check_signature(c, other)))
            result = other;
    }
    if (named && !result.decl)
        check_error(&x, attribute->loc, CODE_BAD_DERIVATIVE,
                    "no function '%s' has the signature that [%s] needs of '%s'", named->name->text,
                    attribute->name->text, primal.decl->name->text);
    context_leave(&x);
    return result;
}

// `other`, if its attribute names this very function.
static Ref match_primal(Checker *c, Ref primal, const Relation *relation, Decl *other)
{
    const Modifier *attribute = modifier_find(other->modifiers, relation->names_primal);
    if (!attribute)
        return (Ref){0};
    Context x;
    context_enter(&x, c, other, NULL);
    const Overloads *named = named_functions(&x, attribute);
    context_leave(&x);
    bool names_it = false;
    for (uint32_t i = 0; named && i < named->found.count; i++)
        names_it |= named->found.items[i].ref.decl == primal.decl;
    if (!names_it)
        return (Ref){0};

    Ref ref = ref_within(c, other, primal.arguments);
    if (other->parent->kind == DECL_EXTENSION && decl_owner(primal.decl))
        ref.arguments = extension_match(
            c, other->parent, ref_self_type(c, (Ref){decl_owner(primal.decl), primal.arguments, 0}));
    if (!ref.arguments || ref.arguments->count != symbol_of(c, other)->generic_offset)
        return (Ref){0};
    const Signature *wanted = check_signature(c, (Ref){primal.decl, primal.arguments, relation->derivative});
    ref = complete_arguments(c, ref, NULL, primal, wanted);
    return ref.decl && parameters_fit(NULL, wanted, check_signature(c, ref)) ? ref : (Ref){0};
}

// Files each function that names its primal under that one, so that no search need read every attribute.
static void file_under_primals(Checker *c)
{
    while (c->derivatives_filed < c->derivative_of.count) {
        Decl *other = c->derivative_of.items[c->derivatives_filed++];
        Context x;
        context_enter(&x, c, other, NULL);
        for (size_t i = 0; i < COUNT_OF(relations); i++) {
            const Modifier *attribute = modifier_find(other->modifiers, relations[i].names_primal);
            const Overloads *named = attribute ? named_functions(&x, attribute) : NULL;
            for (uint32_t k = 0; named && k < named->found.count; k++)
                VEC_PUSH(c->arena, &symbol_of(c, named->found.items[k].ref.decl)->named_by, other);
        }
        context_leave(&x);
    }
}

static Ref find_related(Checker *c, Ref primal, const Relation *relation)
{
    const Modifier *attribute = modifier_find(primal.decl->modifiers, relation->names_other);
    if (attribute)
        return find_named(c, primal, relation, attribute);
    file_under_primals(c);
    const DeclVec *candidates = &symbol_of(c, primal.decl)->named_by;
    for (uint32_t i = 0; i < candidates->count; i++) {
        Ref other = match_primal(c, primal, relation, candidates->items[i]);
        if (other.decl)
            return other;
    }
    return (Ref){0};
}

// The types that a letter of an intrinsic's signature may stand for in a derivative. NULL for the others.
static const char *letter_type(char letter)
{
    return letter == 'T' ? "T" : letter == 'S' ? "__Scalar<T>" : NULL;
}

// A row of the table is no function, so it gets one that only calls it. NULL if it has no derivative.
static Decl *wrap_intrinsic(Checker *c, const Intrinsic *row)
{
    for (const char *letter = row->signature; *letter; letter++)
        if (!letter_type(*letter) && *letter != '&' && *letter != 'v')
            return NULL;
    const Name *name = name_of(c->compile->names,
                               arena_printf(c->arena, "__call_%s_%zu", row->name, strlen(row->signature)));
    if (!scope_find_user(c, c->prelude, name)) {
        Text text = {.arena = c->arena}, arguments = {.arena = c->arena};
        text_printf(&text, "template<typename T> %s %s(",
                    row->signature[0] == 'v' ? "void" : letter_type(row->signature[0]), name->text);
        for (uint32_t i = 1; row->signature[i]; i++) {
            const char *comma = i > 1 ? ", " : "";
            bool is_output = row->signature[i] == '&';
            i += is_output;
            text_printf(&text, "%s%s%s a%u", comma, is_output ? "out " : "", letter_type(row->signature[i]),
                        i);
            text_printf(&arguments, "%sa%u", comma, i);
        }
        text_printf(&text, ") { return %s(%s); }", row->name, text_string(&arguments));
        prelude_add(c, text_string(&text), (uint32_t)text.length);
    }
    return scope_find_user(c, c->prelude, name)->decl;
}

void derivative_add_intrinsics(Checker *c, Overloads *overloads)
{
    FoundVec found = {0};
    VEC_EACH (each, &overloads->found)
        VEC_PUSH(c->arena, &found, *each);
    for (uint32_t i = 0; i < overloads->builtin->intrinsic_count; i++) {
        Decl *wrapper = wrap_intrinsic(c, &overloads->builtin->intrinsics[i]);
        if (wrapper && (!found.count || VEC_LAST(&found).ref.decl != wrapper))
            VEC_PUSH(c->arena, &found, (Found){.ref = {wrapper, c->no_arguments, 0}});
    }
    overloads->found = found;
    overloads->builtin = NULL;
}

static bool has_on_it_or_around(const Decl *decl, const char *attribute)
{
    for (; decl; decl = decl->parent)
        if (decl_has(decl, attribute))
            return true;
    return false;
}

bool decl_is_differentiable(Checker *c, Decl *function, Derivative mode)
{
    Decl *property = function->kind == DECL_ACCESSOR ? function->parent : function;
    return check_is_prelude(c, function) || symbol_of(c, function)->is_synthesized ||
           decl_has(function, "Differentiable") || decl_has(property, "Differentiable") ||
           decl_has(function, "BackwardDifferentiable") || decl_has(function, "MaybeDifferentiable") ||
           has_on_it_or_around(function, "TreatAsDifferentiable") ||
           (mode == DERIVATIVE_FORWARD && decl_has(function, "ForwardDifferentiable"));
}

DerivativeRules check_derivative_rules(Checker *c, Ref function)
{
    function.derivative = 0;
    DerivativeRules rules = {.forward = find_related(c, function, &relations[0]),
                             .backward = find_related(c, function, &relations[1]),
                             .primal_substitute = find_related(c, function, &relations[2])};
    rules.treat_as_differentiable = decl_has(function.decl, "TreatAsDifferentiable");
    rules.has_forward = decl_is_differentiable(c, function.decl, DERIVATIVE_FORWARD) || rules.forward.decl ||
                        rules.primal_substitute.decl;
    rules.differentiable = rules.has_forward || rules.backward.decl;
    return rules;
}

void derivative_check_attributes(Checker *c, Decl *function)
{
    for (size_t i = 0; function->modifiers && i < COUNT_OF(relations); i++) {
        const Modifier *attribute = modifier_find(function->modifiers, relations[i].names_other);
        if (attribute && !symbol_of(c, function)->per_instance)
            find_named(c, ref_identity(c, function), &relations[i], attribute);
        if (!(attribute = modifier_find(function->modifiers, relations[i].names_primal)))
            continue;
        Context x;
        context_enter(&x, c, function, NULL);
        const Overloads *named = named_functions(&x, attribute);
        if (named && named->builtin && !named->found.count)
            check_error(&x, attribute->loc, CODE_UNSUPPORTED,
                        "replacing the derivative of a built-in function is not supported");
        bool fits = !named || named->builtin || x.arguments->count;
        for (uint32_t j = 0; !fits && j < named->found.count; j++) {
            Ref primal = named->found.items[j].ref;
            fits = primal.decl->generics.count || match_primal(c, primal, &relations[i], function).decl;
        }
        if (!fits)
            check_error(&x, attribute->loc, CODE_BAD_DERIVATIVE,
                        "'%s' lacks the signature that [%s(%s)] needs", function->name->text,
                        attribute->name->text, named->name->text);
        context_leave(&x);
    }
}
