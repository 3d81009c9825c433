// Slang's generic parameters and their constraints.

#include "core/check/rules/rules.h"

static void check_value_parameter(Checker *c, Decl *parameter)
{
    if (!parameter->type) {
        RULE_ERROR(c, parameter->loc, CODE_BAD_GENERIC_PARAMETER, "'%s' needs a type", parameter->name->text);
        return;
    }
    const Type *type = decl_type(c, parameter);
    bool is_discrete = type->kind == TYPE_SCALAR ? !scalar_is_float(type->scalar)
                                                 : type->kind == TYPE_ENUM || type_is_opaque(type);
    if (!is_discrete && type->kind != TYPE_ERROR)
        RULE_ERROR(c, parameter->loc, CODE_BAD_GENERIC_PARAMETER,
                   "a generic value is an integer, a bool or an enum, not '%s'", type_text(c, type));
}

// The first of `later` that the text names.
static const Decl *find_named(const Node *node, Decl *const *later, uint32_t count)
{
    for (; node && (node->kind == NODE_GENERIC || node->kind == NODE_MEMBER); node = node->left) {
        for (uint32_t i = 0; node->kind == NODE_GENERIC && i < node->items.count; i++) {
            const Decl *found = find_named(node->items.items[i], later, count);
            if (found)
                return found;
        }
    }
    for (uint32_t i = 0; node && node->kind == NODE_NAME && i < count; i++)
        if (later[i]->name == node->name)
            return later[i];
    return NULL;
}

static void check_parameters(Checker *c, const DeclVec *generics)
{
    for (uint32_t i = 0; i < generics->count; i++) {
        Decl *parameter = generics->items[i];
        if (parameter->kind == DECL_GENERIC_VALUE)
            check_value_parameter(c, parameter);
        if (i && generics->items[i - 1]->flags & DECL_PACK && !(parameter->flags & DECL_PACK))
            RULE_ERROR(c, parameter->loc, CODE_BAD_GENERIC_PARAMETER, "'%s' cannot follow a pack",
                       parameter->name->text);
        const Decl *later =
            parameter->bases.count
                ? find_named(parameter->bases.items[0], generics->items + i + 1, generics->count - i - 1)
                : NULL;
        if (later)
            RULE_ERROR(c, parameter->loc, CODE_BAD_CONSTRAINT,
                       "'%s' is constrained by '%s', which is declared after it", parameter->name->text,
                       later->name->text);
    }
}

static void check_bound(Checker *c, const Decl *decl, const Bound *bound)
{
    if (bound->kind == CONSTRAINT_CONDITION || bound->left->kind == TYPE_ERROR ||
        bound->right->kind == TYPE_ERROR)
        return;
    Loc loc = bound->syntax ? bound->syntax->loc : bound->left->decl ? bound->left->decl->loc : decl->loc;
    if (bound->kind == CONSTRAINT_CONFORMS && !type_is_interface(bound->right) &&
        !type_is_opaque(bound->right)) {
        RULE_ERROR(c, loc, CODE_BAD_CONSTRAINT, "'%s' is not an interface, so it cannot be a constraint",
                   type_text(c, bound->right));
        if (bound->right->kind == TYPE_SCALAR)
            report_hint(c->compile, "for a value, write 'let %s : %s'", type_text(c, bound->left),
                        type_text(c, bound->right));
    } else if (bound->kind == CONSTRAINT_CONFORMS && !bound->left->symbolic) {
        RULE_ERROR(c, loc, CODE_BAD_CONSTRAINT, "'%s' does not depend on a generic parameter",
                   type_text(c, bound->left));
    } else if (bound->kind == CONSTRAINT_EQUAL && type_is_interface(bound->right)) {
        RULE_ERROR(c, loc, CODE_BAD_CONSTRAINT, "a type cannot equal the interface '%s'; use ':'",
                   type_text(c, bound->right));
    }
}

static bool is_call_of(const Node *node, const char *name)
{
    return node->kind == NODE_CALL && node->left->kind == NODE_NAME && name_is(node->left->name, name) &&
           node->items.count == 1;
}

// nonempty(T) and countof(T) == N
static void check_pack_condition(Checker *c, const Decl *decl, const Constraint *constraint)
{
    const Node *query = constraint->left->kind == NODE_BINARY ? constraint->left->left : constraint->left;
    if (!is_call_of(query, "nonempty") && !is_call_of(query, "countof"))
        return;
    const Node *operand = query->items.items[0];
    const Decl *pack =
        operand->kind == NODE_NAME ? find_named(operand, decl->generics.items, decl->generics.count) : NULL;
    if (!pack || !(pack->flags & DECL_PACK))
        RULE_ERROR(c, operand->loc, CODE_BAD_CONSTRAINT, "'%s' needs one of this declaration's own packs",
                   query->left->name->text);
    else if (query != constraint->left && constraint->left->op != OPERATOR_EQUAL)
        RULE_ERROR(c, constraint->left->loc, CODE_BAD_CONSTRAINT,
                   "the length of a pack can only be constrained with '=='");
    else if (constraint->is_optional)
        RULE_ERROR(c, constraint->loc, CODE_BAD_CONSTRAINT,
                   "a constraint on the length of a pack cannot be optional");
}

void rules_check_generics(Checker *c, Decl *decl)
{
    if (decl->kind == DECL_INTERFACE)
        VEC_EACH (constraint, &decl->constraints)
            if (constraint->left->kind == NODE_NAME && constraint->left->name == c->names.this_type)
                RULE_ERROR(c, constraint->left->loc, CODE_BAD_CONSTRAINT,
                           "'This' cannot be constrained; give the interface a base");
    if (!decl->generics.count)
        return;
    check_parameters(c, &decl->generics);
    VEC_EACH (constraint, &decl->constraints)
        if (constraint->kind == CONSTRAINT_CONDITION)
            check_pack_condition(c, decl, constraint);
    VEC_EACH (bound, decl_bounds(c, decl))
        check_bound(c, decl, bound);
}
