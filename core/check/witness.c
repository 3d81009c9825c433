// How a type meets an interface's requirements. A member with the very signature meets one directly.
// Otherwise the requirement gets a body that calls the member by name, as a user's code would.

#include "core/check/expression.h"

static const Type *conforming_type(Checker *c, Ref requirement)
{
    return requirement.arguments->items[check_this_index(c, requirement.decl)];
}

// The generic arguments that the requirement itself takes, after the interface's and This.
static const TypeList *own_arguments(Checker *c, Ref requirement)
{
    uint32_t offset = check_this_index(c, requirement.decl) + 1;
    return type_list(c, requirement.arguments->items + offset, requirement.arguments->count - offset);
}

static bool signatures_are_equal(const Signature *a, const Signature *b)
{
    if (a->count != b->count || a->has_this != b->has_this || a->result != b->result ||
        a->throws != b->throws || a->result_no_diff != b->result_no_diff)
        return false;
    for (uint32_t i = 0; i < a->count; i++)
        if (a->parameters[i].type != b->parameters[i].type ||
            a->parameters[i].direction != b->parameters[i].direction ||
            a->parameters[i].no_diff != b->parameters[i].no_diff)
            return false;
    return true;
}

static Ref exact_witness(Checker *c, Ref requirement, const Found *member)
{
    Decl *decl = member->ref.decl;
    if (decl->kind != requirement.decl->kind || decl_is_requirement(decl) ||
        decl->generics.count != requirement.decl->generics.count)
        return (Ref){0};
    if (decl->kind == DECL_VARIABLE)
        return decl->flags & DECL_STATIC ? member->ref : (Ref){0};
    Ref witness = member->ref;
    const TypeList *own = own_arguments(c, requirement);
    for (uint32_t i = 0; i < own->count; i++)
        witness.arguments = type_list_append(c, witness.arguments, own->items[i]);
    if (bounds_unmet(c, witness) ||
        !signatures_are_equal(check_signature(c, requirement), check_signature(c, witness)))
        return (Ref){0};
    return check_resolve(c, witness);
}

Ref witness_resolve(Checker *c, Ref requirement)
{
    const Type *type = conforming_type(c, requirement);
    if (type_is_opaque(type) || type_is_existential(type) || requirement.decl->kind == DECL_ACCESSOR)
        return requirement;
    FoundVec found = {0};
    lookup_members(c, type, requirement.decl->name, &found);
    VEC_EACH (member, &found) {
        Ref witness = exact_witness(c, requirement, member);
        if (witness.decl)
            return witness;
    }
    return requirement;
}

static Expr *forward_accessor(Context *x, Decl *accessor, Expr *object, Arguments arguments, Loc loc)
{
    bool is_setter = name_is(accessor->name, "set");
    Arguments indices = {arguments.items, arguments.count - is_setter};
    Expr *place = accessor->parent->kind == DECL_SUBSCRIPT
                      ? expr_index(x, object, indices, loc)
                      : expr_value(x, expr_member(x, object, accessor->parent->name, loc));
    return is_setter ? operator_assign(x, place, arguments.items[indices.count], loc) : place;
}

static Expr *forward_call(Context *x, Ref requirement, Expr *object, Arguments arguments, Loc loc)
{
    Checker *c = x->c;
    Decl *decl = requirement.decl;
    const Type *type = conforming_type(c, requirement);
    if (decl->kind == DECL_CONSTRUCTOR)
        return construct(x, type, arguments, loc);
    if (decl->kind == DECL_ACCESSOR)
        return forward_accessor(x, decl, object, arguments, loc);
    Expr *callee = expr_member(x, object, decl->name, loc);
    const TypeList *own = own_arguments(c, requirement);
    if (own->count && callee->kind == EXPR_OVERLOADS) {
        Overloads given = *callee->overloads;
        given.given = own;
        if (overload_choose(x, &given, arguments).cost < COST_IMPOSSIBLE)
            callee->overloads->given = own;
    }
    return expr_call(x, callee, arguments, loc);
}

// Such a member could be called, but what it writes, or leaves unwritten, would surprise the caller.
static bool differs_in_direction(Checker *c, const Expr *call, const Signature *required)
{
    const Signature *own = call->kind == EXPR_CALL ? check_signature(c, call->ref) : NULL;
    for (uint32_t i = 0; own && i + required->has_this < required->count && i + own->has_this < own->count;
         i++) {
        Direction wanted = required->parameters[required->has_this + i].direction,
                  given = own->parameters[own->has_this + i].direction;
        if (wanted == DIRECTION_IN ? given == DIRECTION_OUT || given == DIRECTION_IN_OUT
                                   : wanted == DIRECTION_OUT && given == DIRECTION_IN)
            return true;
    }
    return false;
}

static Expr *forward(Context *x, Ref requirement, const Body *body, const Signature *signature, Loc loc)
{
    Checker *c = x->c;
    Arguments arguments = {ARENA_ARRAY(c->arena, Expr *, signature->count), 0};
    for (uint32_t i = signature->has_this; i < signature->count; i++)
        arguments.items[arguments.count++] = expr_local(x, loc, body->parameters[i]);
    const Type *type = conforming_type(c, requirement);
    Expr *object = signature->has_this ? expr_local(x, loc, body->parameters[0]) : expr_of_type(x, loc, type);
    x->function->in_try = signature->throws;
    Expr *value = forward_call(x, requirement, object, arguments, loc);
    *x->failed |= differs_in_direction(c, value, signature);
    if (*x->failed && decl_owner(requirement.decl) == prelude_decl(c, "IDifferentiable")) {
        *x->failed = false;
        value = differential_method(x, requirement.decl->name, type, arguments.items);
    }
    if (signature->result->kind == TYPE_VOID)
        *x->failed |= value->type->kind != TYPE_VOID && !expr_is_poison(value) &&
                      requirement.decl->kind != DECL_ACCESSOR;
    else if (!signature->returns_place)
        value = convert(x, value, signature->result);
    return value;
}

const Body *witness_body(Checker *c, Ref requirement, bool *failed)
{
    const Signature *signature = check_signature(c, requirement);
    const Type *type = conforming_type(c, requirement);
    Loc loc = type->decl ? type->decl->loc : requirement.decl->loc;
    Context x;
    Function function;
    context_enter(&x, c, requirement.decl, requirement.arguments);
    x.failed = failed;
    x.witness_for = requirement.decl;
    x.inherits_bounds = requirement.arguments->symbolic;
    if (x.inherits_bounds && x.outer)
        x.equalities = x.outer->equalities;
    Body *body = body_start(&x, &function, signature, loc);
    Expr *value = forward(&x, requirement, body, signature, loc);
    body->block = stmt_new(&x, STMT_BLOCK, loc, NULL);
    bool has_result = signature->result->kind != TYPE_VOID;
    VEC_PUSH(c->arena, &body->block->statements,
             stmt_new(&x, has_result ? STMT_RETURN : STMT_EXPRESSION, loc, value));
    context_leave(&x);
    return body;
}

static bool function_is_met(Checker *c, Ref requirement)
{
    const Symbol *symbol = symbol_of(c, requirement.decl);
    if (decl_has_body(requirement.decl) || decl_has(requirement.decl, "optional"))
        return true;
    VEC_EACH (generic, &requirement.decl->generics)
        if ((*generic)->flags & DECL_PACK)
            return true;
    // The requirement's own generic parameters stand for themselves.
    for (uint32_t i = requirement.arguments->count; i < symbol->generic_total; i++)
        requirement.arguments = type_list_append(c, requirement.arguments, symbol->identity->items[i]);
    bool failed = false;
    if (witness_resolve(c, requirement).decl == requirement.decl)
        witness_body(c, requirement, &failed);
    return !failed;
}

static bool requirement_is_met(Context *x, Ref requirement, Loc loc)
{
    Checker *c = x->c;
    Decl *decl = requirement.decl;
    if (decl->kind == DECL_VARIABLE)
        return decl->value || witness_resolve(c, requirement).decl != decl;
    if (decl->kind == DECL_ASSOCIATED_TYPE) {
        const Type *member = ref_type(c, requirement);
        const Bound *unmet =
            member->kind == TYPE_ERROR || decl->generics.count ? NULL : bounds_unmet(c, requirement);
        const Entry *own = x->decl->kind == DECL_STRUCT ? scope_find_user(c, x->decl, decl->name) : NULL;
        if (unmet)
            bounds_report(x, requirement, unmet, own ? own->decl->loc : loc);
        return member->kind != TYPE_ERROR || decl->generics.count || own;
    }
    if (decl->kind != DECL_PROPERTY && decl->kind != DECL_SUBSCRIPT)
        return !decl_is_callable(decl) || function_is_met(c, requirement);
    VEC_EACH (accessor, &decl->members)
        if (!function_is_met(c, (Ref){*accessor, requirement.arguments, 0}))
            return false;
    return true;
}

static void check_interface(Context *x, const Type *type, const Type *interface, Loc loc)
{
    Checker *c = x->c;
    const TypeList *arguments = type_list_append(c, interface->arguments, type);
    VEC_EACH (member, &interface->decl->members) {
        if (!decl_is_requirement(*member) || requirement_is_met(x, (Ref){*member, arguments, 0}, loc))
            continue;
        check_error(x, loc, CODE_UNMET_REQUIREMENT,
                    "'%s' has no member that meets the requirement '%s' of '%s'", type_text(c, type),
                    (*member)->name->text, type_text(c, interface));
        // A member of that name is most likely the mistake.
        VEC_EACH (near, &x->decl->members)
            if ((*near)->name == (*member)->name)
                check_error(x, (*near)->loc, CODE_UNMET_REQUIREMENT,
                            "this '%s' does not match the one in '%s'", (*near)->name->text,
                            type_text(c, interface));
    }
    const Bound *unmet = bounds_unmet(c, (Ref){interface->decl, arguments, 0});
    if (unmet)
        bounds_report(x, (Ref){interface->decl, arguments, 0}, unmet, loc);
}

void witness_check_all(Checker *c, Decl *conforming)
{
    if (!conforming->bases.count || !c->dialect->is_slang || conforming->flags & DECL_EXTERN ||
        symbol_of(c, conforming)->per_instance)
        return;
    Context x;
    context_enter(&x, c, conforming, NULL);
    const Type *type = ref_self_type(c, ref_identity(c, conforming));
    context_assume_equalities(&x, false);
    TypeVec interfaces = decl_interfaces(c, conforming, type);
    for (uint32_t i = 0; i < interfaces.count && type->kind != TYPE_ERROR; i++)
        check_interface(&x, type, interfaces.items[i],
                        conforming->name ? conforming->loc : conforming->bases.items[0]->loc);
    context_leave(&x);
}
