// Which declarations each modifier and attribute may qualify.

#include "core/check/rules/rules.h"

#include <strings.h>

#define ON(kind) (1U << DECL_##kind)

enum {
    ON_DATA = ON(VARIABLE) | ON(PARAMETER),
    ON_CODE = ON(FUNCTION) | ON(CONSTRUCTOR) | ON(SUBSCRIPT) | ON(ACCESSOR) | ON(PROPERTY),
    ON_RESOURCES = ON_DATA | ON(BUFFER),
};

typedef struct Applicability {
    char name[28];
    uint32_t kinds;
} Applicability;

static const Applicability applicabilities[] = {
    {"dyn", ON_DATA | ON(INTERFACE)},
    {"mutating", ON_CODE},
    {"nonmutating", ON_CODE},
    {"numthreads", ON(FUNCTION)},
    {"shader", ON(FUNCTION)},
    {"anyValueSize", ON(INTERFACE)},
    {"UnscopedEnum", ON(ENUM)},
    {"Flags", ON(ENUM)},
    {"DerivativeMember", ON(VARIABLE)},
    {"vk::offset", ON_DATA},
    {"vk::binding", ON_RESOURCES},
    {"vk::counter_binding", ON_RESOURCES},
    {"vk::push_constant", ON_RESOURCES},
    {"vk::constant_id", ON_DATA},
    {"vk::location", ON_RESOURCES | ON(FUNCTION)},
};

static void check_applies(Checker *c, const Decl *decl, const Modifier *modifier)
{
    for (const Applicability *row = applicabilities; row < applicabilities + COUNT_OF(applicabilities); row++)
        if (!(row->kinds >> decl->kind & 1) && !strcasecmp(row->name, modifier->name->text))
            RULE_ERROR(c, modifier->loc, CODE_BAD_MODIFIER, "'%s' does not apply to %s", modifier->name->text,
                       decl_kind_text(decl));
}

static void check_flags(Checker *c, Decl *decl)
{
    bool is_field = decl->kind == DECL_VARIABLE && decl_owner(decl) && !(decl->flags & DECL_STATIC);
    if (decl->flags & DECL_GROUPSHARED && is_field)
        RULE_ERROR(c, decl->loc, CODE_BAD_MODIFIER, "a field cannot be groupshared");
    if (decl->flags & DECL_REF && decl->kind == DECL_VARIABLE)
        RULE_ERROR(c, decl->loc, CODE_BAD_MODIFIER, "only a parameter can be a reference");
    const Modifier *unscoped = modifier_find(decl->modifiers, "UnscopedEnum");
    if (unscoped && decl->flags & DECL_SCOPED)
        RULE_ERROR(c, unscoped->loc, CODE_BAD_MODIFIER,
                   "an 'enum class' has a name, and its cases are not visible outside it");
}

static void check_function_attributes(Checker *c, Decl *function)
{
    const Modifier *treated = modifier_find(function->modifiers, "TreatAsDifferentiable");
    if (treated && decl_is_requirement(function))
        RULE_ERROR(c, treated->loc, CODE_BAD_MODIFIER,
                   "[TreatAsDifferentiable] belongs on an implementation, not on a requirement");
    if (decl_has(function, "NoDiscard") && !symbol_of(c, function)->per_instance &&
        check_signature(c, ref_identity(c, function))->result == c->void_type)
        RULE_ERROR(c, function->loc, CODE_BAD_MODIFIER, "'%s' is [NoDiscard], but has no result",
                   function->name->text);
}

static bool is_payload_stage(const Name *word)
{
    return name_is(word, "caller") || name_is(word, "anyhit") || name_is(word, "closesthit") ||
           name_is(word, "miss");
}

static void check_payload_field(Checker *c, const Decl *field)
{
    bool has_access = false;
    for (const Modifier *access = field->modifiers; access; access = access->next) {
        if (!name_is(access->name, "read") && !name_is(access->name, "write"))
            continue;
        has_access = true;
        VEC_EACH (stage, &access->arguments)
            if (!is_payload_stage((*stage)->name))
                RULE_ERROR(c, (*stage)->loc, CODE_BAD_MODIFIER,
                           "'%s' is not caller, anyhit, closesthit or miss", (*stage)->name->text);
    }
    if (!has_access && c->dialect->is_slang)
        RULE_ERROR(c, field->loc, CODE_BAD_MODIFIER,
                   "'%s' is in a ray payload, so it needs 'read' or 'write' stages", field->name->text);
}

// [RemovedSince(version, advice)], where -1 stands for every version.
static const Annotation *removal_of(Checker *c, const Decl *decl)
{
    const Modifier *modifier = decl->modifiers;
    while (modifier && modifier->name != c->names.removed_since)
        modifier = modifier->next;
    const Annotation *removal =
        modifier ? annotation_find(check_annotations(c, ref_identity(c, (Decl *)decl)), "removedsince")
                 : NULL;
    return removal && removal->count ? removal : NULL;
}

void rules_check_use(Context *x, const Decl *used, Loc loc)
{
    const Annotation *removal = removal_of(x->c, used);
    if (!removal || x->witness_for || removal->values[0].integer > decl_language_version(x->c, x->decl))
        return;
    const Name *advice = removal->count > 1 ? removal->values[1].text : NULL;
    check_error(x, loc, CODE_REMOVED, "'%s' has been removed from this version of the language%s%s",
                used->name->text, advice ? ": " : "", advice ? advice->text : "");
}

void rules_check_modifiers(Checker *c, Decl *decl)
{
    for (const Modifier *modifier = decl->modifiers; modifier && c->dialect->is_slang;
         modifier = modifier->next)
        check_applies(c, decl, modifier);
    check_flags(c, decl);
    const Annotation *removal = removal_of(c, decl);
    if (removal && (removal->values[0].integer < -1 || removal->values[0].integer > 9999))
        RULE_ERROR(c, removal->loc, CODE_BAD_ATTRIBUTE,
                   "a version of the language is a number from -1 to 9999");
    if (decl->kind == DECL_FUNCTION && decl->modifiers)
        check_function_attributes(c, decl);
    if (decl->kind == DECL_VARIABLE && decl_is_instance_member(decl) && decl_has(decl->parent, "raypayload"))
        check_payload_field(c, decl);
}
