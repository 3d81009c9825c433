// What Slang forbids in a body, mostly of values whose type is an interface.

#include "core/check/rules/rules.h"

typedef struct BodyCheck {
    Context *x;
    Map unset; // the variables of an interface's type that have no initializer
} BodyCheck;

static bool is_string(const Type *type)
{
    return type->kind == TYPE_STRING;
}

static bool lacks_default(Checker *c, const Type *type)
{
    while (type->kind == TYPE_ARRAY)
        type = type->element;
    if (type->kind == TYPE_STRUCT && !check_is_prelude(c, type->decl))
        VEC_EACH (field, check_fields(c, type))
            if (lacks_default(c, field->type))
                return true;
    return type->kind == TYPE_INTERFACE;
}

static bool has_several_conformers(Checker *c, const Type *type)
{
    while (type->kind == TYPE_MEMBER)
        type = type->element;
    return check_conformers(c, type)->count > 1;
}

// Since Slang 2025, a generic function is not specialized for a type that is known only at run time.
static void check_specialization(Context *x, const Expr *call)
{
    Checker *c = x->c;
    Decl *callee = call->ref.decl, *owner = decl_owner(callee);
    if (decl_language_version(c, x->decl) < 2025 || check_is_prelude(c, callee))
        return;
    bool extends_any = owner && owner->kind == DECL_EXTENSION && decl_type(c, owner)->kind == TYPE_PARAMETER;
    for (uint32_t i = extends_any ? 0 : symbol_of(c, callee)->generic_offset; i < call->ref.arguments->count;
         i++) {
        const Type *argument = call->ref.arguments->items[i];
        if (type_is_existential(argument) && has_several_conformers(c, argument)) {
            check_error(x, call->loc, CODE_NEEDS_CONCRETE_TYPE,
                        "'%s' cannot be specialized for '%s', which is known only at run time",
                        callee->name->text, type_text(c, argument));
            return;
        }
    }
}

static void check_dispatch(BodyCheck *check, const Expr *call)
{
    Context *x = check->x;
    Decl *interface = decl_owner(call->ref.decl);
    const Type *self = call->ref.arguments->items[check_this_index(x->c, call->ref.decl)];
    if (decl_has(interface, "Specialize") && has_several_conformers(x->c, self))
        check_error(x, call->loc, CODE_NEEDS_CONCRETE_TYPE,
                    "'%s' is marked [Specialize], but this call needs dynamic dispatch",
                    interface->name->text);
    const Expr *object = call->count ? call->operands[0] : call;
    if (object->kind == EXPR_LOCAL && !object->variable->is_written &&
        map_get(&check->unset, MAP_KEY(object->variable)))
        check_error(x, call->loc, CODE_UNINITIALIZED,
                    "'%s' is never given a value, so it has no type to dispatch on",
                    object->variable->name->text);
}

static void check_constant_arguments(Context *x, const Expr *call)
{
    const Signature *signature = check_signature(x->c, call->ref);
    for (uint32_t i = 0; i < call->count && i < signature->count; i++) {
        const Decl *parameter = signature->parameters[i].decl;
        const Expr *argument = place_root(call->operands[i]);
        if (parameter && decl_has(parameter, "constexpr") && argument->kind == EXPR_LOCAL &&
            argument->variable->is_written)
            check_error(x, argument->loc, CODE_NOT_CONSTANT,
                        "'%s' is constexpr, so its argument must be a constant", parameter->name->text);
    }
}

static void check_written_arguments(Context *x, const Expr *call)
{
    const Signature *signature = check_signature(x->c, call->ref);
    for (uint32_t i = signature->has_this;
         i < call->count && i < signature->count && !check_is_prelude(x->c, call->ref.decl); i++) {
        const Expr *argument = call->operands[i];
        const Type *wanted = signature->parameters[i].type;
        if (signature->parameters[i].direction == DIRECTION_IN ||
            (argument->kind != EXPR_CONVERT && argument->kind != EXPR_RETYPE))
            continue;
        const Type *given = argument->operands[0]->type;
        bool are_integers =
            !((type_scalars(x->c, type_element(given)) | type_scalars(x->c, type_element(wanted))) &
              SCALARS_FLOAT);
        if (wanted->kind == TYPE_INTERFACE ? !type_is_existential(given)
                                           : given->kind == TYPE_SCALAR && !are_integers &&
                                                 given->scalar != type_element(wanted)->scalar)
            check_error(x, argument->loc, CODE_NOT_ASSIGNABLE,
                        "this '%s' cannot receive the '%s' that '%s' writes", type_text(x->c, given),
                        type_text(x->c, wanted), call->ref.decl->name->text);
    }
}

static void check_hashed_string(Context *x, const Expr *call)
{
    if (call->count != 1 || !is_string(call->operands[0]->type) ||
        !name_is(call->ref.decl->name, "getStringHash") || !check_is_prelude(x->c, call->ref.decl))
        return;
    const Expr *text = call->operands[0];
    if (text->kind == EXPR_GLOBAL && text->is_assignable)
        check_error(x, call->loc, CODE_NOT_CONSTANT,
                    "getStringHash needs a string that is known at compile time");
}

static bool is_on_the_stack(const Expr *place)
{
    while (place->kind >= EXPR_FIELD && place->kind <= EXPR_INDEX &&
           place->operands[0]->type->kind != TYPE_POINTER)
        place = place->operands[0];
    return place->kind == EXPR_LOCAL && place->variable->direction == DIRECTION_IN;
}

static void check_expression(void *context, const Expr *expr)
{
    BodyCheck *check = context;
    Context *x = check->x;
    if (expr->kind == EXPR_CALL) {
        check_specialization(x, expr);
        check_constant_arguments(x, expr);
        check_written_arguments(x, expr);
        check_hashed_string(x, expr);
        if (check_is_dynamic(x->c, expr->ref))
            check_dispatch(check, expr);
    } else if (expr->kind == EXPR_BIT_CAST && type_holds(x->c, expr->operands[0]->type, is_string)) {
        check_error(x, expr->loc, CODE_NEEDS_CONCRETE_TYPE, "a string has no bytes to reinterpret");
    } else if (expr->kind == EXPR_BIT_CAST && !expr->index && expr->type->kind == TYPE_INTERFACE) {
        check_error(x, expr->loc, CODE_NEEDS_CONCRETE_TYPE,
                    "bit_cast cannot make a '%s'; use createDynamicObject", type_text(x->c, expr->type));
    } else if (expr->kind == EXPR_ADDRESS_OF && expr->index && is_on_the_stack(expr->operands[0])) {
        check_error(x, expr->loc, CODE_NOT_ASSIGNABLE, "__getAddress cannot take a local variable");
    } else if (expr->kind == EXPR_SIZE_OF && expr->target && expr->target->kind == TYPE_PARAMETER &&
               !type_interfaces(x->c, expr->target)->count) {
        check_error(x, expr->loc, CODE_UNMET_CONSTRAINT, "'%s' is not known to be an IBufferDataLayout",
                    type_text(x->c, expr->target));
    } else if (expr->kind == EXPR_ZERO && decl_language_version(x->c, x->decl) >= 2026 &&
               lacks_default(x->c, expr->type)) {
        check_error(x, expr->loc, CODE_NEEDS_CONCRETE_TYPE, "since Slang 2026, '%s' has no default value",
                    type_text(x->c, expr->type));
    }
}

static void note_variable(void *context, const Stmt *stmt)
{
    BodyCheck *check = context;
    if (stmt->kind == STMT_VARIABLE && !stmt->value && stmt->variable->type->kind == TYPE_INTERFACE)
        map_put(check->x->c->arena, &check->unset, MAP_KEY(stmt->variable), true);
}

void rules_check_expressions(Context *x, const Body *body)
{
    visit_statement(&(Visitor){note_variable, check_expression, &(BodyCheck){.x = x}}, body->block);
}
