// Calls that no declaration could describe, because they take types, names or any numeric shape.

#include "core/check/expression.h"
#include "core/ir/ir.h"

#include <string.h>

typedef enum Form {
    FORM_SIZE_OF = FUNCTOR_TRIM_LAST + 1, // those below are Functors
    FORM_ALIGN_OF,
    FORM_NONEMPTY,
    FORM_DECLTYPE,
    FORM_FORWARD,
    FORM_BACKWARD,
    FORM_IR,
    FORM_IR_PLACE,
    FORM_TARGET_TEXT,
    FORM_STATIC_ASSERT,
    FORM_BIT_CAST,
    FORM_REINTERPRET,
    FORM_SELECT,
    FORM_AND,
    FORM_OR,
    FORM_MUL,
    FORM_DETACH,
    FORM_TUPLE,
    FORM_ADDRESS,
    FORM_HAS_FEATURE,
} Form;

enum { PRELUDE = 0, SLANG = DIALECTS_SLANG, HLSL = DIALECTS_HLSL, BOTH = SLANG | HLSL };

static const CallForm FORMS[] = {
    {"mul", FORM_MUL, BOTH, false},
    {"select", FORM_SELECT, BOTH, false},
    {"and", FORM_AND, BOTH, false},
    {"or", FORM_OR, BOTH, false},
    {"sizeof", FORM_SIZE_OF, BOTH, true},
    {"alignof", FORM_ALIGN_OF, BOTH, true},
    {"countof", FUNCTOR_COUNT, SLANG, true},
    {"nonempty", FORM_NONEMPTY, SLANG, true},
    {"decltype", FORM_DECLTYPE, HLSL, true},
    {"__decltype", FORM_DECLTYPE, HLSL, true},
    {"__has_feature", FORM_HAS_FEATURE, HLSL, true},
    {"static_assert", FORM_STATIC_ASSERT, BOTH, false},
    {"_Static_assert", FORM_STATIC_ASSERT, HLSL, false},
    {"bit_cast", FORM_BIT_CAST, SLANG, false},
    {"reinterpret", FORM_REINTERPRET, SLANG, false},
    {"makeTuple", FORM_TUPLE, SLANG, false},
    {"detach", FORM_DETACH, SLANG, false},
    {"fwd_diff", FORM_FORWARD, SLANG, true},
    {"__fwd_diff", FORM_FORWARD, SLANG, true},
    {"bwd_diff", FORM_BACKWARD, SLANG, true},
    {"__bwd_diff", FORM_BACKWARD, SLANG, true},
    {"__getAddress", FORM_ADDRESS, SLANG, false},
    {"__intrinsic_asm", FORM_TARGET_TEXT, SLANG, true},
    {"__first", FUNCTOR_FIRST, SLANG, true},
    {"__last", FUNCTOR_LAST, SLANG, true},
    {"__trimFirst", FUNCTOR_TRIM_FIRST, SLANG, true},
    {"__trimLast", FUNCTOR_TRIM_LAST, SLANG, true},
    {"__ir", FORM_IR, PRELUDE, true},
    {"__ir_place", FORM_IR_PLACE, PRELUDE, true},
    {"__width", FUNCTOR_WIDTH, PRELUDE, true},
    {"__bits", FUNCTOR_BITS, PRELUDE, true},
    {"__is_float", FUNCTOR_IS_FLOAT, PRELUDE, true},
    {"__is_signed", FUNCTOR_IS_SIGNED, PRELUDE, true},
    {"__is_integer", FUNCTOR_IS_INTEGER, PRELUDE, true},
    {"__is_bool", FUNCTOR_IS_BOOL, PRELUDE, true},
    {"__is_vector", FUNCTOR_IS_VECTOR, PRELUDE, true},
    {"__is_matrix", FUNCTOR_IS_MATRIX, PRELUDE, true},
};

const CallForm *call_form_find(const Name *name, bool is_slang)
{
    for (const CallForm *form = FORMS; form < FORMS + COUNT_OF(FORMS); form++)
        if (form->name[0] == name->text[0] && strcmp(form->name, name->text) == 0)
            return form->dialects == PRELUDE || form->dialects & (is_slang ? SLANG : HLSL) ? form : NULL;
    return NULL;
}

// A constant of that type, or the expression that will be one.
static Expr *computed_value(Context *x, Loc loc, const Type *type, const Type *value)
{
    if (value->kind == TYPE_VALUE)
        return expr_integer(x, loc, type, value->value);
    Expr *expr = expr_leaf(x, EXPR_TYPE_VALUE, loc, type);
    expr->subject = value;
    return expr;
}

// The type that an operand names, or else has.
static const Type *type_of_operand(Context *x, Expr *operand)
{
    if (operand->kind == EXPR_TYPE ||
        (operand->kind == EXPR_OVERLOADS && overloads_name_a_type(operand->overloads)))
        return expr_type_named(x, operand);
    if (operand->kind == EXPR_TYPE_VALUE && type_is_pack(operand->subject))
        return operand->subject;
    return expr_value(x, operand)->type;
}

static Expr *check_size(Context *x, const Node *call, bool is_alignment)
{
    Checker *c = x->c;
    const Type *type = type_of_operand(x, check_any(x, call->items.items[0]));
    const Type *result = c->dialect->is_slang ? c->int_type : c->uint_type;
    const Type *layout = call->items.count > 1 ? check_type(x, call->items.items[1]) : NULL;
    const Type *known = type_functor(c, is_alignment ? FUNCTOR_ALIGNMENT : FUNCTOR_SIZE, type, NULL);
    if (known->kind == TYPE_ERROR)
        return expr_poison(x, call->loc);
    if (type->kind == TYPE_STRING || (type->kind == TYPE_ARRAY && !type->count) ||
        (!c->dialect->is_slang && type_is_handle(type) && !name_is(type->decl->name, "BufferPointer")))
        return expr_error(x, call->loc, CODE_BAD_TYPE, "'%s' has no size", type_text(c, type));
    if (known->kind == TYPE_VALUE && !layout)
        return expr_integer(x, call->loc, result, known->value);
    Expr *expr = expr_leaf(x, is_alignment ? EXPR_ALIGN_OF : EXPR_SIZE_OF, call->loc, result);
    expr->subject = type;
    expr->target = layout;
    return expr;
}

// The same part of a pack or tuple of values as `part` is of its type.
static Expr *part_of_pack(Context *x, Expr *pack, Functor functor, const Type *part)
{
    Loc loc = pack->loc;
    uint32_t count = check_fields(x->c, pack->type)->count;
    if (functor == FUNCTOR_FIRST || functor == FUNCTOR_LAST)
        return expr_field(x, loc, pack, functor == FUNCTOR_FIRST ? 0 : count - 1);
    Variable *whole = variable_for(x, pack, false);
    Arguments rest = {ARENA_ARRAY(x->c->arena, Expr *, count), count ? count - 1 : 0};
    for (uint32_t i = 0; i < rest.count; i++)
        rest.items[i] = expr_field(x, loc, expr_local(x, loc, whole), i + (functor == FUNCTOR_TRIM_FIRST));
    return expr_let(x, whole, pack, expr_new(x, EXPR_AGGREGATE, loc, part, rest));
}

static Expr *check_query(Context *x, const CallForm *form, const Node *call)
{
    Checker *c = x->c;
    Functor functor = form->form == FORM_NONEMPTY ? FUNCTOR_COUNT : (Functor)form->form;
    Expr *operand = check_any(x, call->items.items[0]);
    const Type *type = type_of_operand(x, operand);
    const Type *answer = type_functor(c, functor, type, NULL);
    if (type->kind == TYPE_ERROR)
        return expr_poison(x, call->loc);
    if (answer->kind == TYPE_ERROR)
        return expr_error(x, call->loc, CODE_BAD_PACK, "'%s' does not apply to '%s'", form->name,
                          type_text(c, type));
    if (form->form == FORM_NONEMPTY)
        return computed_value(
            x, call->loc, c->bool_type,
            type_operation(c, OPERATOR_GREATER, (const Type *[]){answer, type_value(c, 0)}, 2));
    if (functor < FUNCTOR_FIRST) {
        bool is_test = functor >= FUNCTOR_IS_FLOAT && functor <= FUNCTOR_IS_MATRIX;
        return computed_value(x, call->loc, is_test ? c->bool_type : c->int_type, answer);
    }
    bool is_type = operand->kind == EXPR_TYPE || operand->kind == EXPR_TYPE_VALUE;
    return is_type ? expr_of_type(x, call->loc, answer)
                   : part_of_pack(x, expr_value(x, operand), functor, answer);
}

static Expr *check_derivative(Context *x, const Node *call, Derivative mode)
{
    Expr *function = check_any(x, call->items.items[0]);
    if (function->kind < EXPR_TYPE && !expr_is_poison(function) && !type_is_numeric(x->c, function->type))
        function = expr_member(x, function, x->c->names.call, call->loc);
    if (expr_is_poison(function) && function->kind != EXPR_OVERLOADS)
        return function;
    if (function->kind != EXPR_OVERLOADS)
        return expr_error(x, call->loc, CODE_BAD_DERIVATIVE, "only a function can be differentiated");
    Expr *derivative = arena_copy(x->c->arena, function, sizeof *function);
    derivative->overloads = arena_copy(x->c->arena, function->overloads, sizeof(Overloads));
    if (function->overloads->builtin)
        derivative_add_intrinsics(x->c, derivative->overloads);
    derivative->overloads->derivative = function->overloads->derivative << 2 | mode;
    return derivative;
}

static Expr *check_ir_operand(Context *x, const Node *node)
{
    if (node->kind == NODE_NAME && name_is(node->name, "__none"))
        return NULL;
    bool is_marked =
        node->kind == NODE_CALL && node->left->kind == NODE_NAME && name_is(node->left->name, "__place");
    Expr *value = check_value(x, is_marked ? node->items.items[0] : node);
    if (!is_marked && !(value->kind == EXPR_IR && value->is_place))
        return value;
    expr_mark_written(value);
    return expr_new(x, EXPR_PLACE, node->loc, value->type, ARGUMENTS(value));
}

static Expr *check_ir(Context *x, const Overloads *callee, const Node *call, bool gives_place)
{
    const Name *name = call->items.items[0]->name;
    IrOp op = name ? ir_op_from_name(name->text) : IR_INVALID;
    if (!op || !callee->given || callee->given->count != 1)
        return expr_error(x, call->loc, CODE_BAD_ARGUMENTS, "__ir needs a result type and an opcode");
    Expr *expr = expr_leaf(x, EXPR_IR, call->loc, callee->given->items[0]);
    expr->index = op;
    expr->is_place = expr->is_assignable = gives_place;
    ExprVec operands = {0};
    VEC_RESERVE(x->c->arena, &operands, call->items.count);
    for (uint32_t i = 1; i < call->items.count; i++) {
        Expr *operand = check_ir_operand(x, call->items.items[i]);
        bool is_pack = operand && operand->type->kind == TYPE_PACK;
        Arguments items = is_pack ? arguments_spread(x, ARGUMENTS(operand)) : (Arguments){&operand, 1};
        for (uint32_t k = 0; k < items.count; k++)
            VEC_PUSH(x->c->arena, &operands, items.items[k]);
    }
    expr->operands = operands.items;
    expr->count = operands.count;
    return expr;
}

Expr *form_check_syntax(Context *x, const Overloads *callee, const Node *call)
{
    const CallForm *form = callee->builtin->call_form;
    if (form->dialects == PRELUDE && !x->in_prelude)
        return expr_error(x, call->loc, CODE_UNDEFINED_NAME, "'%s' is not declared", form->name);
    if (form->form == FORM_TARGET_TEXT)
        return expr_error(x, call->loc, CODE_UNSUPPORTED, "Kiln does not support __intrinsic_asm");
    bool is_ir = form->form == FORM_IR || form->form == FORM_IR_PLACE;
    bool is_size = form->form == FORM_SIZE_OF || form->form == FORM_ALIGN_OF;
    if (!call->items.count || (!is_ir && call->items.count > 1U + is_size))
        return expr_error(x, call->loc, CODE_BAD_ARGUMENTS, "'%s' takes one argument", form->name);
    if (is_ir)
        return check_ir(x, callee, call, form->form == FORM_IR_PLACE);
    if (is_size)
        return check_size(x, call, form->form == FORM_ALIGN_OF);
    if (form->form == FORM_HAS_FEATURE)
        return expr_integer(x, call->loc, x->c->int_type,
                            name_is(call->items.items[0]->name, "hlsl_vk_buffer_pointer"));
    if (form->form == FORM_DECLTYPE)
        return expr_of_type(x, call->loc, check_value(x, call->items.items[0])->type);
    if (form->form == FORM_FORWARD || form->form == FORM_BACKWARD)
        return check_derivative(x, call,
                                form->form == FORM_FORWARD ? DERIVATIVE_FORWARD : DERIVATIVE_BACKWARD);
    return check_query(x, form, call);
}

// In a Slang function it counts only if the compiled program reaches it, and it may depend on generic
// arguments.
static Expr *static_assertion(Context *x, Expr *condition, const Expr *message, Loc loc)
{
    Checker *c = x->c;
    if (message && message->kind != EXPR_STRING)
        return expr_error(x, loc, CODE_BAD_ARGUMENTS, "the message of a static assertion is a string");
    Expr *text = expr_leaf(x, EXPR_STRING, loc, c->string);
    text->name =
        name_of(c->compile->names, arena_printf(c->arena, "static assertion failed%s%s", message ? ": " : "",
                                                message ? message->name->text : ""));
    condition = convert(x, condition, c->bool_type);
    if (!x->function || !c->dialect->is_slang) {
        const Type *known = constant_as_type(x, condition);
        if (!known && !expr_is_poison(condition))
            return expr_error(x, loc, CODE_NOT_CONSTANT, "a static assertion needs a constant");
        if (known && known->kind == TYPE_VALUE && !known->value)
            return expr_error(x, loc, CODE_STATIC_ASSERT, "%s", text->name->text);
    }
    Expr *require = expr_new(x, EXPR_IR, loc, c->void_type, ARGUMENTS(condition, text));
    require->index = IR_REQUIRE;
    return require;
}

static Expr *cast_bits(Context *x, const TypeList *given, Expr *value, bool may_resize, Loc loc)
{
    Checker *c = x->c;
    if (!given || !given->count || given->count > 2)
        return NULL;
    const Type *type = given->items[0];
    value = given->count == 2 ? convert(x, value, given->items[1]) : value;
    const Type *from = type_functor(c, FUNCTOR_SIZE, value->type, NULL);
    const Type *to = type_functor(c, FUNCTOR_SIZE, type, NULL);
    if (!may_resize && from != to && type_is_numeric(c, type) && type_is_numeric(c, value->type) &&
        from->kind == TYPE_VALUE && to->kind == TYPE_VALUE)
        return expr_error(x, loc, CODE_TYPE_MISMATCH, "'%s' and '%s' differ in size",
                          type_text(c, value->type), type_text(c, type));
    Expr *expr = expr_new(x, EXPR_BIT_CAST, loc, type, ARGUMENTS(value));
    expr->index = may_resize;
    return expr;
}

static Expr *make_tuple(Context *x, const TypeList *given, Arguments items, Loc loc)
{
    Checker *c = x->c;
    const Type **types = ARENA_ARRAY(c->arena, const Type *, items.count);
    for (uint32_t i = 0; i < items.count; i++) {
        bool is_given = given && given->count == items.count;
        items.items[i] =
            is_given ? convert(x, items.items[i], given->items[i]) : expr_value(x, items.items[i]);
        types[i] = items.items[i]->type;
    }
    return expr_new(x, EXPR_AGGREGATE, loc, type_tuple(c, type_pack(c, types, items.count)), items);
}

static Expr *take_address(Context *x, Expr *place, Loc loc)
{
    if (!place->is_assignable)
        return expr_error(x, loc, CODE_NOT_ASSIGNABLE, "this has no address");
    expr_mark_written(place);
    Expr *address = expr_new(x, EXPR_ADDRESS_OF, loc, type_pointer(x->c, place->type), ARGUMENTS(place));
    address->index = true;
    return address;
}

static Expr *call_with_one(Context *x, Form form, const TypeList *given, Expr *value, Loc loc)
{
    switch (form) {
    case FORM_STATIC_ASSERT: return static_assertion(x, value, NULL, loc);
    case FORM_BIT_CAST:
    case FORM_REINTERPRET: return cast_bits(x, given, value, form == FORM_REINTERPRET, loc);
    case FORM_DETACH: return expr_new(x, EXPR_DETACH, loc, value->type, ARGUMENTS(value));
    case FORM_ADDRESS: return take_address(x, value, loc);
    default: return NULL;
    }
}

Expr *form_call(Context *x, const Overloads *callee, Arguments arguments, Loc loc)
{
    Form form = (Form)callee->builtin->call_form->form;
    if (form == FORM_TUPLE)
        return make_tuple(x, callee->given, arguments, loc);
    Expr *values[3];
    if (!arguments.count || arguments.count > COUNT_OF(values))
        return NULL;
    for (uint32_t i = 0; i < arguments.count; i++)
        values[i] = expr_value(x, arguments.items[i]);
    if (arguments.count == 1)
        return call_with_one(x, form, callee->given, values[0], loc);
    if (arguments.count == 3)
        return form == FORM_SELECT ? operator_select(x, values[0], values[1], values[2], false, loc) : NULL;
    switch (form) {
    case FORM_STATIC_ASSERT: return static_assertion(x, values[0], values[1], loc);
    case FORM_AND: return operator_binary(x, OPERATOR_AND, values[0], values[1], loc);
    case FORM_OR: return operator_binary(x, OPERATOR_OR, values[0], values[1], loc);
    case FORM_MUL: return intrinsic_mul(x, values[0], values[1], loc);
    default: return NULL;
    }
}
