// Differential types, and the signatures of derivatives.

#include "core/check/expression.h"

static void link_fields(Checker *c, const Type *type, const Type *differential);

const Type *check_differential(Checker *c, const Type *type)
{
    if (!c->dialect->is_slang || type->kind == TYPE_ERROR)
        return NULL;
    if (type_element(type)->kind == TYPE_SCALAR)
        return scalar_is_float(type_element(type)->scalar) ? type_plain(c, type) : NULL;
    if (!check_conforms(c, type, prelude_type(c, "IDifferentiable", NULL)))
        return NULL;
    const Type *differential = type_member(c, type, c->names.differential);
    if (differential->kind == TYPE_ERROR)
        return NULL;
    TypeFacts *facts = type_facts(c, type);
    if ((type->kind == TYPE_STRUCT || type->kind == TYPE_TUPLE) && !type->symbolic &&
        !facts->fields_are_linked) {
        facts->fields_are_linked = true;
        link_fields(c, type, differential);
    }
    return differential;
}

static const Type *field_differential(Checker *c, const Field *field)
{
    return field->ref.decl && decl_is_no_diff(field->ref.decl) ? NULL : check_differential(c, field->type);
}

static Decl *synthesize_struct(Checker *c, Decl *primal)
{
    Symbol *symbol = symbol_of(c, primal);
    if (symbol->differential)
        return symbol->differential;
    symbol->differential = primal;
    Context x;
    context_enter(&x, c, primal, NULL);
    Decl *decl = decl_new(c, DECL_STRUCT, c->names.differential, primal, primal->loc);
    decl->flags = DECL_PUBLIC;
    bool is_its_own = true;
    VEC_EACH (field, check_fields(c, ref_self_type(c, ref_identity(c, primal)))) {
        const Type *differential = field_differential(c, field);
        is_its_own &= differential == field->type;
        if (!differential)
            continue;
        Decl *member = decl_new(c, DECL_VARIABLE, field->name, decl, primal->loc);
        member->flags = DECL_PUBLIC;
        symbol_of(c, member)->type = differential;
        VEC_PUSH(c->arena, &decl->members, member);
    }
    context_leave(&x);
    Symbol *made = symbol_of(c, decl);
    made->is_synthesized = true;
    made->differential = decl;
    VEC_PUSH(c->arena, &made->bases, prelude_type(c, "IDifferentiable", NULL));
    return symbol->differential = is_its_own ? primal : decl;
}

const Type *differential_synthesize(Checker *c, const Type *type)
{
    switch (type->kind) {
    case TYPE_STRUCT: return ref_type(c, (Ref){synthesize_struct(c, type->decl), type->arguments, 0});
    case TYPE_ARRAY: return type_array(c, type_member(c, type->element, c->names.differential), type->count);
    case TYPE_TUPLE: {
        const Type *each = type_intern(c, &(Type){.kind = TYPE_EACH, .element = c->none});
        const Type *pattern =
            type_intern(c, &(Type){.kind = TYPE_MEMBER, .element = each, .name = c->names.differential});
        return type_tuple(c, type_replace(c, type_expand(c, pattern), c->none, type->element));
    }
    default: return c->error;
    }
}

static const Name *differential_field_name(Checker *c, const Field *field)
{
    const Modifier *named =
        field->ref.decl ? modifier_find(field->ref.decl->modifiers, "DerivativeMember") : NULL;
    if (!named || !named->arguments.count)
        return field->name;
    Context x;
    context_enter(&x, c, field->ref.decl, NULL);
    const Name *name = node_resolve(&x, named->arguments.items[0])->name;
    context_leave(&x);
    return name;
}

static void link_fields(Checker *c, const Type *type, const Type *differential)
{
    if (differential->kind != TYPE_STRUCT && differential->kind != TYPE_TUPLE)
        return;
    const FieldVec *theirs = check_fields(c, differential);
    VEC_EACH (field, (FieldVec *)check_fields(c, type)) {
        const Type *wanted = field_differential(c, field);
        const Name *name = differential_field_name(c, field);
        for (uint32_t i = 0; wanted && i < theirs->count; i++)
            if (theirs->items[i].type == wanted &&
                (theirs->items[i].name == name || (field->is_base && theirs->items[i].is_base)))
                field->differential_field = i + 1;
    }
    if (type_is_prelude(c, type, "Optional"))
        VEC_LAST(check_fields(c, type)).differential_field = theirs->count;
}

static Ref required_method(Checker *c, const Type *type, const Name *name)
{
    return (Ref){scope_find(c, prelude_decl(c, "IDifferentiable"), name)->decl, type_list(c, &type, 1), 0};
}

Ref check_differential_method(Checker *c, const Type *type, const char *name)
{
    Ref method = check_resolve(c, required_method(c, type, name_of(c->compile->names, name)));
    return check_is_prelude(c, method.decl) || !decl_has_body(method.decl) ? (Ref){0} : method;
}

static Expr *call_static(Context *x, const Type *type, const Name *name, Arguments arguments)
{
    Expr *call = expr_new(x, EXPR_CALL, x->decl->loc, type, arguments);
    call->ref = required_method(x->c, type, name);
    return call;
}

// dzero and dadd of an aggregate, member by member.
Expr *differential_method(Context *x, const Name *name, const Type *type, Expr **arguments)
{
    Checker *c = x->c;
    Loc loc = x->decl->loc;
    const Type *differential = type_member(c, type, c->names.differential);
    bool is_sum = name_is(name, "dadd");
    if (type_is_numeric(c, differential) && is_sum)
        return expr_binary(x, loc, OPERATOR_ADD, differential, arguments[0], arguments[1]);
    if (type_is_numeric(c, differential) || differential->symbolic ||
        (!is_sum && differential->kind == TYPE_ARRAY))
        return expr_leaf(x, EXPR_ZERO, loc, differential);

    bool is_array = differential->kind == TYPE_ARRAY;
    const FieldVec *fields = check_fields(c, differential);
    uint32_t count = !is_array             ? fields->count
                     : differential->count ? (uint32_t)differential->count->value
                                           : 0;
    Arguments members = {ARENA_ARRAY(c->arena, Expr *, count), count};
    for (uint32_t i = 0; i < count; i++) {
        const Type *member = is_array ? differential->element : fields->items[i].type;
        Expr *operands[2];
        for (uint32_t side = 0; is_sum && side < 2; side++)
            operands[side] = is_array ? expr_index(x, arguments[side],
                                                   ARGUMENTS(expr_integer(x, loc, c->int_type, i)), loc)
                                      : expr_field(x, loc, arguments[side], i);
        members.items[i] = check_differential(c, member) == member
                               ? call_static(x, member, name, (Arguments){operands, is_sum ? 2 : 0})
                               : expr_leaf(x, EXPR_ZERO, loc, member);
    }
    return expr_new(x, EXPR_AGGREGATE, loc, differential, members);
}

static bool is_differentiable_pointer(Checker *c, const Type *type)
{
    return !type_is_numeric(c, type) &&
           check_conforms(c, type, prelude_type(c, "IDifferentiablePtrType", NULL));
}

static const Type *pair_type(Checker *c, const Type *type, bool no_diff)
{
    if (no_diff || type->kind == TYPE_VOID || type->kind == TYPE_ERROR || type_is_pack(type))
        return NULL;
    if (check_differential(c, type))
        return prelude_type(c, "DifferentialPair", type);
    return is_differentiable_pointer(c, type) ? prelude_type(c, "DifferentialPtrPair", type) : NULL;
}

// What a generic function does not know to be differentiable stays so, whatever its arguments.
bool type_hides_derivative(Checker *c, const Type *written)
{
    return c->dialect->is_slang && written->symbolic && !type_is_pack(written) &&
           !check_differential(c, written) && !is_differentiable_pointer(c, written);
}

// Returns false if the backward derivative has no parameter for it.
static bool reverse_parameter(Checker *c, Parameter *parameter, const Type *pair)
{
    bool is_output = parameter->direction == DIRECTION_OUT;
    if (!pair) {
        parameter->direction = DIRECTION_IN;
        return !is_output;
    }
    if (type_is_prelude(c, pair, "DifferentialPtrPair")) {
        parameter->type = pair;
        return true;
    }
    parameter->type = is_output ? check_differential(c, parameter->type) : pair;
    parameter->direction = is_output ? DIRECTION_IN : DIRECTION_IN_OUT;
    return true;
}

const Signature *derivative_signature(Checker *c, Ref derivative)
{
    const Signature *primal =
        check_signature(c, (Ref){derivative.decl, derivative.arguments, derivative.derivative >> 2});
    bool is_forward = (derivative.derivative & 3) == DERIVATIVE_FORWARD;
    Signature *signature = arena_copy(c->arena, primal, sizeof *primal);
    signature->parameters = ARENA_ARRAY(c->arena, Parameter, primal->count + 1);
    signature->count = 0;
    for (uint32_t i = 0; i < primal->count; i++) {
        Parameter parameter = primal->parameters[i];
        parameter.origin = (int32_t)i;
        const Type *pair = pair_type(c, parameter.type, parameter.no_diff);
        parameter.no_diff |= !pair;
        if (is_forward && pair)
            parameter.type = pair;
        if (is_forward || (primal->has_this && i == 0 && !pair) || reverse_parameter(c, &parameter, pair))
            signature->parameters[signature->count++] = parameter;
    }
    const Type *pair = pair_type(c, primal->result, primal->result_no_diff);
    if (is_forward) {
        signature->result = pair ? pair : primal->result;
        return signature;
    }
    signature->result = c->void_type;
    if (pair && type_is_prelude(c, pair, "DifferentialPair"))
        signature->parameters[signature->count++] =
            (Parameter){.name = name_of(c->compile->names, "d_result"),
                        .type = check_differential(c, primal->result),
                        .origin = -1};
    return signature;
}
