// What the members of an interface or an extension may hold.

#include "core/check/rules/rules.h"

static void check_accessors_agree(Checker *c, Decl *owner)
{
    const Decl *defined = NULL;
    bool lacks_body = false;
    VEC_EACH (accessor, &owner->members) {
        lacks_body |= !decl_has_body(*accessor);
        defined = !defined && decl_has_body(*accessor) ? *accessor : defined;
    }
    if (defined && lacks_body)
        RULE_ERROR(c, defined->loc, CODE_BAD_REQUIREMENT,
                   "in an interface, either all accessors have a default or none has");
}

static void check_requirement(Checker *c, Decl *decl)
{
    if (decl->kind == DECL_VARIABLE && decl->value && decl->flags & DECL_STATIC)
        RULE_ERROR(c, decl->loc, CODE_BAD_REQUIREMENT, "'%s' is a requirement, so it cannot have a value",
                   decl->name->text);
    else if (decl->kind == DECL_CONSTRUCTOR && decl_has_body(decl))
        RULE_ERROR(c, decl->loc, CODE_BAD_REQUIREMENT, "an interface's constructor cannot have a body");
    else if (decl->kind == DECL_SUBSCRIPT || decl->kind == DECL_PROPERTY)
        check_accessors_agree(c, decl);
}

void rules_check_member(Checker *c, Decl *decl)
{
    const Decl *parent = decl->parent;
    if (!parent)
        return;
    if (decl->kind == DECL_VARIABLE && !(decl->flags & (DECL_STATIC | DECL_EXTERN)) &&
        (parent->kind == DECL_EXTENSION || parent->kind == DECL_INTERFACE))
        RULE_ERROR(c, decl->loc, CODE_NOT_ALLOWED_HERE,
                   "%s cannot add the field '%s'; make it static, or a property", decl_kind_text(parent),
                   decl->name->text);
    else if (parent->kind == DECL_INTERFACE)
        check_requirement(c, decl);
}
