// Two declarations of one name in one scope of one module.

#include "core/check/rules/rules.h"

// A set of overloads is compared pair by pair, up to this size.
enum { MOST_COMPARED = 256 };

static bool is_constrained(const Decl *function)
{
    VEC_EACH (generic, &function->generics)
        if ((*generic)->bases.count || (*generic)->kind != DECL_GENERIC_TYPE)
            return true;
    return function->constraints.count != 0;
}

static bool is_for_one_target(const Decl *function)
{
    return decl_has(function, "__specialized_for_target") || decl_has(function, "__target_intrinsic") ||
           decl_has(function, "require");
}

static bool defines_again(Checker *c, Decl *earlier, Decl *later)
{
    uint32_t distinguishing = DECL_PREFIX | DECL_POSTFIX | DECL_CONST | (decl_owner(later) ? DECL_STATIC : 0);
    if (!decl_has_body(earlier) || !decl_has_body(later) ||
        earlier->parameters.count != later->parameters.count ||
        earlier->generics.count != later->generics.count || (earlier->flags ^ later->flags) & distinguishing)
        return false;
    if (symbol_of(c, earlier)->per_instance || symbol_of(c, later)->per_instance || is_constrained(earlier) ||
        is_constrained(later) || is_for_one_target(earlier) || is_for_one_target(later) ||
        name_is(later->name, "operator cast"))
        return false;
    Ref own = ref_identity(c, later);
    return signatures_take_the_same(check_signature(c, (Ref){earlier, own.arguments, 0}),
                                    check_signature(c, own));
}

static bool is_tag(const Decl *decl)
{
    return decl->kind == DECL_STRUCT || decl->kind == DECL_ENUM;
}

static bool conflicts(Checker *c, Decl *earlier, Decl *later)
{
    if (decl_is_callable(earlier) && decl_is_callable(later))
        return defines_again(c, earlier, later);
    if ((earlier->flags | later->flags) & (DECL_FORWARD | DECL_EXTERN | DECL_SPECIALIZED))
        return false;
    // Slang tells generics apart by their arguments.
    if (c->dialect->is_slang)
        return !earlier->generics.count && !later->generics.count && earlier->kind != DECL_NAMESPACE &&
               (earlier->parent == later->parent ||
                (earlier->kind != DECL_ENUM_CASE && later->kind != DECL_ENUM_CASE));
    // As in C++, an alias may be repeated, and a value may share the name of a struct.
    if (earlier->kind == DECL_TYPEDEF && later->kind == DECL_TYPEDEF)
        return !symbol_of(c, later)->per_instance && decl_type(c, earlier) != decl_type(c, later);
    return is_tag(earlier) == is_tag(later);
}

static void report_conflict(Checker *c, const Decl *earlier, const Decl *later)
{
    RULE_ERROR(c, later->loc, CODE_REDECLARED, "'%s' is already %s", later->name->text,
               decl_is_callable(earlier) && decl_is_callable(later) ? "defined with these parameters"
                                                                    : "declared in this scope");
    report_note(c->compile, earlier->loc, "the first is here");
}

static void check_parameter_names(Checker *c, const DeclVec *parameters)
{
    for (uint32_t i = 1; i < parameters->count && i < MOST_COMPARED; i++)
        for (uint32_t j = 0; j < i; j++)
            if (parameters->items[i]->name == parameters->items[j]->name)
                report_conflict(c, parameters->items[j], parameters->items[i]);
}

void rules_check_redeclaration(Checker *c, Decl *decl)
{
    check_parameter_names(c, &decl->generics);
    if (!decl_has_body(decl))
        check_parameter_names(c, &decl->parameters);
    Decl *scope = decl->parent;
    while (scope && scope->kind == DECL_BUFFER)
        scope = scope->parent;
    if (!scope || !decl->name || decl->qualifier || decl->kind == DECL_NAMESPACE ||
        decl->kind == DECL_IMPORT || decl->kind == DECL_BUFFER || decl->flags & DECL_SPECIALIZED ||
        decl_is_callable(scope))
        return;
    const Decl *module = symbol_of(c, decl)->module;
    const Entry *entry = scope_find_user(c, scope, decl->name);
    for (uint32_t count = 0; entry && entry->decl != decl && count < MOST_COMPARED;
         entry = entry->next, count++) {
        if (symbol_of(c, entry->decl)->module == module && conflicts(c, entry->decl, decl)) {
            report_conflict(c, entry->decl, decl);
            return;
        }
    }
}
