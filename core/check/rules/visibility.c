// Slang's access control: nothing may be more visible than what it is in, or than the types that it mentions.

#include "core/check/rules/rules.h"

enum { STATED = DECL_PUBLIC | DECL_INTERNAL | DECL_PRIVATE };

// A module that has no `module` line and states no visibility is public throughout.
static bool controls_access(Checker *c, Decl *module)
{
    Symbol *symbol = symbol_of(c, module);
    if (!symbol->value) {
        bool states_any = module->flags & DECL_HAS_MODULE_NAME;
        VEC_EACH (member, &module->members) {
            states_any |= ((*member)->flags & STATED) != 0;
            VEC_EACH (inner, &(*member)->members)
                states_any |= ((*inner)->flags & STATED) != 0;
        }
        symbol->value = states_any ? 1 : -1;
    }
    return symbol->value > 0;
}

Visibility visibility_of(Checker *c, Decl *decl)
{
    if (check_is_prelude(c, decl) || decl->kind == DECL_GENERIC_TYPE || decl->kind == DECL_GENERIC_VALUE)
        return VISIBILITY_PUBLIC;
    if (decl->flags & STATED)
        return decl->flags & DECL_PUBLIC    ? VISIBILITY_PUBLIC
               : decl->flags & DECL_PRIVATE ? VISIBILITY_PRIVATE
                                            : VISIBILITY_INTERNAL;
    Decl *module = symbol_of(c, decl)->module, *parent = decl->parent;
    if (parent->kind == DECL_INTERFACE || (decl_is_aggregate(parent) && module->language_version >= 2026))
        return visibility_of(c, parent);
    return module->flags & DECL_PUBLIC || !controls_access(c, module) ? VISIBILITY_PUBLIC
                                                                      : VISIBILITY_INTERNAL;
}

// A declaration within the type that is less visible than `wanted`, or NULL.
static const Decl *find_less_visible(Checker *c, const Type *type, Visibility wanted, Map *seen)
{
    if (!type || type->kind <= TYPE_SCALAR || type->kind >= TYPE_PARAMETER || map_get(seen, MAP_KEY(type)))
        return NULL;
    map_put(c->arena, seen, MAP_KEY(type), true);
    if (type->decl && visibility_of(c, type->decl) < wanted)
        return type->decl;
    const Decl *found = find_less_visible(c, type->element, wanted, seen);
    for (uint32_t i = 0; !found && type->arguments && i < type->arguments->count; i++)
        found = find_less_visible(c, type->arguments->items[i], wanted, seen);
    return found;
}

static void check_mentioned(Checker *c, Decl *decl, const Type *type)
{
    const Decl *hidden = find_less_visible(c, type, visibility_of(c, decl), &(Map){0});
    if (hidden)
        RULE_ERROR(c, decl->loc, CODE_BAD_VISIBILITY,
                   "'%s' is more visible than the type '%s' that it mentions", decl->name->text,
                   hidden->name->text);
}

void rules_check_visibility(Checker *c, Decl *decl)
{
    if (!(decl->flags & STATED) || !decl->name || !decl->parent || decl->kind == DECL_IMPORT ||
        decl->kind == DECL_NAMESPACE)
        return;
    Decl *owner = decl_owner(decl);
    if (decl->flags & DECL_PRIVATE && (!owner || owner->kind == DECL_INTERFACE))
        RULE_ERROR(c, decl->loc, CODE_BAD_VISIBILITY,
                   "'%s' cannot be private, as it is not a member of a struct", decl->name->text);
    if (owner && owner->kind != DECL_EXTENSION && !decl_is_aggregate(decl) &&
        visibility_of(c, decl) > visibility_of(c, owner))
        RULE_ERROR(c, decl->loc, CODE_BAD_VISIBILITY, "'%s' cannot be more visible than '%s'",
                   decl->name->text, owner->name->text);
    if (symbol_of(c, decl)->per_instance)
        return;
    if (decl->kind == DECL_FUNCTION || decl->kind == DECL_CONSTRUCTOR) {
        const Signature *signature = check_signature(c, ref_identity(c, decl));
        if (decl->kind == DECL_FUNCTION)
            check_mentioned(c, decl, signature->result);
        for (uint32_t i = signature->has_this; i < signature->count; i++)
            check_mentioned(c, decl, signature->parameters[i].type);
    } else if (decl->kind == DECL_VARIABLE || decl->kind == DECL_TYPEDEF || decl->kind == DECL_PROPERTY) {
        check_mentioned(c, decl, decl_type(c, decl));
    }
}
