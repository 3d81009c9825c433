// Expressions. Each becomes a Place, which its user then reads, writes or takes a part of.

#include "core/lower/context.h"

static IrRef lower_constant(Lowering *l, const Expr *expr, const Type *type)
{
    const IrType *lowered = lower_type(l, type);
    bool is_real = expr->type->kind == TYPE_SCALAR && scalar_is_float(expr->type->scalar);
    if (is_real)
        return ir_number(l->module, lowered, expr->real);
    if (lowered->kind == IR_TYPE_SCALAR && scalar_is_integer(lowered->scalar))
        return ir_constant(l->module, lowered, (uint64_t)expr->integer);
    return ir_number(l->module, lowered, (double)expr->integer);
}

static Place lower_local(Lowering *l, const Expr *expr)
{
    const Variable *variable = expr->variable;
    const Place *place = lower_binding(l, variable);
    // The initializer of a static local, and the body of a local struct, can name a constant around them.
    if (variable->constant && (!place || !l->frame->signature))
        return lower_place(l, variable->constant);
    if (!place)
        lower_fail(l, expr->loc, CODE_NOT_CONSTANT, "'%s' is not available here",
                   variable->name ? variable->name->text : "a temporary");
    return *place;
}

static Place lower_global_expression(Lowering *l, const Expr *expr)
{
    Call call = {.callee = lower_ref(l, expr->ref)};
    if (expr->count) {
        call.receiver = lower_exact(l, expr->operands[0]);
        call.receiver_type = lower_concrete(l, expr->operands[0]->type);
    }
    return lower_call(l, &call);
}

static Place dereference(Lowering *l, IrRef pointer, const Type *type)
{
    lower_expose(l, lower_type(l, type));
    IrOp op = ir_type_of(l->module, pointer)->kind == IR_TYPE_BUFFER ? IR_BUFFER_CONTENT : IR_DEREFERENCE;
    return place_in_memory(IR_BUILD(&l->builder, op, ir_type_place(l->module, lower_type(l, type)), pointer),
                           type);
}

static Place lower_index(Lowering *l, const Expr *expr, const Type *type)
{
    Place base = lower_place(l, expr->operands[0]);
    if (base.type->kind != TYPE_POINTER)
        return place_index(l, base, lower_value(l, expr->operands[1]));
    IrRef pointer = place_read(l, &base).ref, offset = lower_value(l, expr->operands[1]);
    return dereference(
        l, IR_BUILD(&l->builder, IR_ADDRESS_OFFSET, ir_type_of(l->module, pointer), pointer, offset), type);
}

static Place lower_accessor(Lowering *l, const Expr *expr, const Type *type)
{
    Ref member = lower_ref(l, expr->ref);
    Ref reader = check_accessor(member, ACCESSOR_REF);
    if (!reader.decl)
        reader = check_accessor(member, ACCESSOR_GET);
    Signature signature =
        *check_signature(l->checker, reader.decl ? reader : check_accessor(member, ACCESSOR_SET));
    lower_stop_on_error(l);
    signature.count -= !reader.decl;
    return place_of_accessor(l, lower_call_operands(l, expr, member, &signature), type);
}

static IrRef lower_address_of(Lowering *l, const Expr *expr, const Type *type)
{
    Place place = lower_place(l, expr->operands[0]);
    IrRef address = place_address(l, &place);
    if (!address)
        lower_fail(l, expr->loc, CODE_NOT_ADDRESSABLE, "this expression has no address");
    return IR_BUILD(&l->builder, IR_ADDRESS_OF, lower_type(l, type), address);
}

static IrRef lower_arm(Lowering *l, const Expr *arm, const Type *type)
{
    Value value = lower_exact(l, arm);
    return type->kind == TYPE_VOID ? IR_NONE : lower_convert(l, value, type);
}

// Whether evaluating it makes no instruction.
static bool is_free(Lowering *l, const Expr *expr)
{
    const Place *place = expr->kind == EXPR_LOCAL ? lower_binding(l, expr->variable) : NULL;
    return expr->kind == EXPR_CONSTANT || (place && place->kind == PLACE_VALUE);
}

static Place lower_conditional(Lowering *l, const Expr *expr, const Type *type)
{
    IrBuilder *b = &l->builder;
    IrRef condition = lower_value(l, expr->operands[0]);
    if (ir_op(l->module, condition) == IR_CONSTANT) {
        Value chosen = lower_exact(l, expr->operands[ir_inst(l->module, condition)->bits ? 1 : 2]);
        return place_of_value(chosen.ref, chosen.type);
    }
    // Of specialization constants, a selection is still a constant.
    bool is_specialized = !l->frame->signature && ir_op_traits(ir_op(l->module, condition)) & IR_TRAIT_MODULE;
    bool are_free = is_free(l, expr->operands[1]) && is_free(l, expr->operands[2]);
    if (type->kind == TYPE_SCALAR && (is_specialized || are_free)) {
        IrRef if_true = lower_arm(l, expr->operands[1], type);
        return place_of_value(ir_select(b, condition, if_true, lower_arm(l, expr->operands[2], type)), type);
    }

    IrRef block = b->block, construct = ir_if(b, condition);
    for (uint32_t i = 0; i < 2; i++) {
        ir_insert_at_end(b, ir_block(l->module, construct, i));
        IrRef value = lower_arm(l, expr->operands[i + 1], type);
        ir_jump(b, IR_EXIT, construct, &value, value != IR_NONE);
    }
    ir_insert_at_end(b, block);
    return place_of_value(
        type->kind == TYPE_VOID ? IR_NONE : ir_add_result(l->module, construct, lower_type(l, type)), type);
}

// dxc evaluates the right side first, and slangc the left.
static Place lower_assign(Lowering *l, const Expr *expr)
{
    bool left_first = l->compile->dialect->is_slang;
    Value value = left_first ? (Value){0} : lower_exact(l, expr->operands[1]);
    Place place = lower_place(l, expr->operands[0]);
    if (left_first)
        value = lower_exact(l, expr->operands[1]);
    place_write(l, &place, value);
    if (place.kind == PLACE_BITS)
        value = place_read(l, &place);
    return place_of_value(value.ref, value.type);
}

static Place lower_let(Lowering *l, const Expr *expr)
{
    if (expr->variable->direction == DIRECTION_REFERENCE)
        lower_bind(l, expr->variable, lower_place(l, expr->operands[0]));
    else
        lower_declare(l, expr->variable, lower_exact(l, expr->operands[0]));
    return lower_place(l, expr->operands[1]);
}

static Place lower_sequence(Lowering *l, const Expr *expr, const Type *type)
{
    if (expr->count == 0)
        return place_of_value(IR_NONE, type);
    for (uint32_t i = 0; i + 1 < expr->count; i++)
        lower_discarded(l, expr->operands[i]);
    return lower_place(l, expr->operands[expr->count - 1]);
}

static IrRef lower_flatten_expression(Lowering *l, const Expr *expr, const Type *type)
{
    Value few[4];
    Value *operands = expr->count <= COUNT_OF(few) ? few : ARENA_ARRAY(l->arena, Value, expr->count);
    for (uint32_t i = 0; i < expr->count; i++) {
        const Type *declared = lower_concrete(l, expr->operands[i]->type);
        operands[i] = declared->kind == TYPE_ARRAY && !declared->count
                          ? lower_exact(l, expr->operands[i])
                          : (Value){lower_value(l, expr->operands[i]), declared};
    }
    return lower_flatten(l, operands, expr->count, type);
}

static IrRef lower_aggregate_expression(Lowering *l, const Expr *expr, const Type *type)
{
    IrRef *members = ARENA_ARRAY(l->arena, IrRef, expr->count);
    for (uint32_t i = 0; i < expr->count; i++) {
        members[i] = lower_value(l, expr->operands[i]);
        if (lower_concrete(l, expr->operands[i]->type)->kind == TYPE_VOID)
            members[i] = ir_bool(l->module, false);
    }
    return lower_aggregate(l, members, expr->count, type);
}

static IrRef lower_is_expression(Lowering *l, const Expr *expr)
{
    Value subject =
        expr->count ? lower_exact(l, expr->operands[0]) : (Value){0, lower_concrete(l, expr->subject)};
    return lower_is(l, subject, lower_concrete(l, expr->target));
}

static IrRef lower_operation(Lowering *l, const Expr *expr, const Type *type)
{
    Value values[3] = {0};
    IrRef operands[3] = {0};
    for (uint32_t i = 0; i < expr->count; i++) {
        operands[i] = lower_value(l, expr->operands[i]);
        values[i] = (Value){operands[i], lower_concrete(l, expr->operands[i]->type)};
    }
    const IrType *result = lower_type(l, type);
    switch (expr->kind) {
    case EXPR_MUL: return lower_mul(l, values[0], values[1], type);
    case EXPR_BINARY: return lower_binary(l, expr->op, operands[0], operands[1], result);
    case EXPR_SELECT: return lower_by_row(l, IR_SELECT, result, operands, 3);
    case EXPR_BIT_CAST:
        return lower_bit_cast(l, operands[0], result, expr->index ? IR_ORDER_DEFAULT : IR_ORDER_ROW_MAJOR);
    default:
        if (expr->op == OPERATOR_PLUS)
            return operands[0];
        return lower_by_row(l, expr->op == OPERATOR_NEGATE ? IR_NEGATE : IR_NOT, result, operands, 1);
    }
}

static IrRef mark_precision(Lowering *l, IrRef value, const Type *type)
{
    const Type *element = type->kind == TYPE_VECTOR || type->kind == TYPE_MATRIX ? type->element : type;
    if (element->kind == TYPE_SCALAR && element->flavor == FLAVOR_MINIMUM &&
        ir_inst(l->module, l->builder.block)->last == value)
        ir_inst(l->module, value)->flags |= IR_FLAG_RELAXED;
    return value;
}

static IrRef lower_computed(Lowering *l, const Expr *expr, const Type *type)
{
    switch (expr->kind) {
    case EXPR_CONSTANT: return lower_constant(l, expr, type);
    case EXPR_STRING: return lower_string(l, expr->name);
    case EXPR_TYPE_VALUE: return lower_type_value(l, lower_concrete(l, expr->subject), type);
    case EXPR_ZERO: return type->kind == TYPE_VOID ? IR_NONE : ir_zero(l->module, lower_type(l, type));
    case EXPR_ADDRESS_OF: return lower_address_of(l, expr, type);
    case EXPR_INTRINSIC: return mark_precision(l, lower_intrinsic(l, expr), type);
    case EXPR_MUL:
    case EXPR_UNARY:
    case EXPR_BINARY:
    case EXPR_SELECT:
    case EXPR_BIT_CAST: return mark_precision(l, lower_operation(l, expr, type), type);
    case EXPR_FLATTEN: return lower_flatten_expression(l, expr, type);
    case EXPR_AGGREGATE: return lower_aggregate_expression(l, expr, type);
    case EXPR_SIZE_OF:
    case EXPR_ALIGN_OF: return ir_number(l->module, lower_type(l, type), lower_size_of(l, expr));
    case EXPR_IS: return lower_is_expression(l, expr);
    case EXPR_ASSEMBLY: return lower_assembly(l, expr);
    default:
        lower_stop_on_error(l);
        report_internal(l->compile, expr->loc, "lowering met an unchecked expression of kind %d", expr->kind);
    }
}

static Place lower_detach(Lowering *l, const Expr *expr)
{
    Value value = lower_exact(l, expr->operands[0]);
    if (value.type->kind != TYPE_VOID && !ir_type_is_handle(ir_type_of(l->module, value.ref)))
        value.ref = ir_unary(&l->builder, IR_DETACH, value.ref);
    return place_of_value(value.ref, value.type);
}

// The dynamic type stays known, but no derivative may flow through an interface that is not differentiable.
static Place lower_retype(Lowering *l, const Expr *expr, const Type *type)
{
    const Type *from = lower_concrete(l, expr->operands[0]->type);
    bool detaches = !expr->is_assignable && type_is_existential(type) && !type_is_existential(from) &&
                    check_differential(l->checker, from) && !check_differential(l->checker, type);
    return place_convert(l, detaches ? lower_detach(l, expr) : lower_place(l, expr->operands[0]), type);
}

static Place lower_by_kind(Lowering *l, const Expr *expr, const Type *type)
{
    switch (expr->kind) {
    case EXPR_LOCAL: return lower_local(l, expr);
    case EXPR_GLOBAL: return lower_global_expression(l, expr);
    case EXPR_FIELD: return place_field(l, lower_place(l, expr->operands[0]), expr->index);
    case EXPR_SWIZZLE:
    case EXPR_MATRIX_SWIZZLE:
        return place_swizzle(l, lower_place(l, expr->operands[0]), expr->components, expr->component_count,
                             type);
    case EXPR_INDEX: return lower_index(l, expr, type);
    case EXPR_DEREFERENCE: return dereference(l, lower_value(l, expr->operands[0]), type);
    case EXPR_ACCESSOR: return lower_accessor(l, expr, type);
    case EXPR_CALL: return lower_call_expression(l, expr);
    case EXPR_CONDITIONAL: return lower_conditional(l, expr, type);
    case EXPR_ASSIGN: return lower_assign(l, expr);
    case EXPR_LET: return lower_let(l, expr);
    case EXPR_SEQUENCE: return lower_sequence(l, expr, type);
    case EXPR_CONVERT: return place_convert(l, lower_place(l, expr->operands[0]), type);
    case EXPR_RETYPE: return lower_retype(l, expr, type);
    case EXPR_DETACH: return lower_detach(l, expr);
    case EXPR_IR: return lower_ir_expression(l, expr);
    case EXPR_PLACE: return lower_place(l, expr->operands[0]);
    default: return place_of_value(lower_computed(l, expr, type), type);
    }
}

Place lower_place(Lowering *l, const Expr *expr)
{
    Loc outer = l->builder.loc;
    if (!l->frame->in_prelude && expr->loc && expr->loc < l->compile->prelude_start)
        l->builder.loc = expr->loc;
    Place place = lower_by_kind(l, expr, lower_concrete(l, expr->type));
    l->builder.loc = outer;
    return place;
}

Value lower_exact(Lowering *l, const Expr *expr)
{
    Place place = lower_place(l, expr);
    return place_read(l, &place);
}

IrRef lower_value(Lowering *l, const Expr *expr)
{
    return lower_convert(l, lower_exact(l, expr), lower_concrete(l, expr->type));
}

void lower_discarded(Lowering *l, const Expr *expr)
{
    Place place = lower_place(l, expr);
    if (place.kind != PLACE_VALUE && place.kind != PLACE_MEMORY)
        place_read(l, &place); // a getter may have effects
}
