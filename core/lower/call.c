// Calls. An `out` or `inout` argument is copied in and out, unless nothing could tell its own place from a
// copy.

#include "core/lower/context.h"

enum { FEW_ARGUMENTS = 8 };

Call lower_call_operands(Lowering *l, const Expr *expr, Ref callee, const Signature *signature)
{
    Call call = {.callee = callee, .count = signature->count};
    call.arguments = ARENA_ARRAY(l->compile->trees, Place, call.count);
    if (expr->count > call.count) {
        call.receiver = lower_exact(l, expr->operands[call.count]);
        call.receiver_type = lower_concrete(l, expr->operands[call.count]->type);
    }

    for (uint32_t i = 0; i < call.count; i++) {
        const Expr *operand = expr->operands[i];
        Place place = lower_place(l, operand);
        // An accessor's getter may take by value the `this` that its setter writes, and the other way round.
        bool is_object =
            expr->kind == EXPR_ACCESSOR && i == 0 && signature->has_this && operand->is_assignable;
        bool keeps_place = is_object || lower_needs_place(lower_type(l, place.type));
        if (signature->parameters[i].direction == DIRECTION_REFERENCE)
            keeps_place |= operand->is_assignable || lower_is_shared(l, &place);
        else if (signature->parameters[i].direction != DIRECTION_IN)
            keeps_place |= operand->is_assignable;
        if (!keeps_place) {
            Value value = place_read(l, &place);
            place = place_of_value(value.ref, value.type);
        }
        call.arguments[i] = place;
    }
    return call;
}

bool lower_is_shared(Lowering *l, const Place *place)
{
    if (place->kind != PLACE_MEMORY)
        return false;
    const IrInst *root = ir_inst(l->module, ir_place_root(l->module, place->ref));
    if (root->op == IR_GLOBAL)
        return root->global->space != IR_SPACE_PRIVATE && root->global->space != IR_SPACE_PARAMETER;
    if (root->op == IR_BUFFER_CONTENT)
        return ir_type_of(l->module, root->operands[0])->access != IR_ACCESS_READ;
    return root->op != IR_LOCAL && root->op != IR_PARAMETER;
}

// What a function is specialized for: an argument's array size, and the dynamic type of a value.
// A derivative must keep the signature that goes with its function's.
static const Type *passed_type(Ref callee, const Parameter *parameter, const Place *argument)
{
    const Type *declared = parameter->type, *given = argument->type;
    if (declared->kind == TYPE_ARRAY && !declared->count && given->kind == TYPE_ARRAY &&
        given->element == declared->element)
        return given;
    bool is_known = type_is_existential(declared) && !type_is_existential(given);
    if (!is_known || parameter->direction != DIRECTION_IN || callee.derivative ||
        lower_has_own_derivative(callee.decl))
        return declared;
    return given;
}

static IrRef root_of(Lowering *l, const Place *place)
{
    while (place->parent)
        place = place->parent;
    if (place->kind == PLACE_ACCESSOR && place->accessor->count)
        return root_of(l, &place->accessor->arguments[0]);
    return place->kind == PLACE_MEMORY ? ir_place_root(l->module, place->ref) : IR_NONE;
}

static bool root_is_place(const Place *place)
{
    while (place->parent)
        place = place->parent;
    return place->kind != PLACE_VALUE;
}

// Memory that other invocations see is passed as it is, as both peers do, so that atomics and barriers
// work through a parameter.
static bool can_skip_copy(Lowering *l, const Call *call, uint32_t index)
{
    const Place *argument = &call->arguments[index];
    if (argument->kind != PLACE_MEMORY)
        return false;
    if (lower_is_shared(l, argument) || ir_type_holds_handles(lower_type(l, argument->type)))
        return true;
    IrRef root = root_of(l, argument);
    if (ir_op(l->module, root) != IR_LOCAL && !map_get(&l->own_parameters, root))
        return false;
    for (uint32_t i = 0; i < call->count; i++)
        if (i != index && root_of(l, &call->arguments[i]) == root)
            return false;
    return true;
}

// The value or the memory that the callee gets. Memory with a `parent` is a copy of that place.
static Place prepare_argument(Lowering *l, const Call *call, uint32_t index, const Parameter *parameter,
                              const Type *type)
{
    const Place *argument = &call->arguments[index];
    if (!lower_passes_place(l, parameter, type))
        return place_of_value(lower_convert(l, place_read(l, argument), type), type);

    const IrType *content = lower_type(l, type);
    if (content == lower_type(l, argument->type)) {
        bool by_reference = parameter->direction == DIRECTION_REFERENCE || lower_needs_place(content);
        IrRef address = by_reference || can_skip_copy(l, call, index) ? place_address(l, argument) : IR_NONE;
        if (!address && lower_needs_place(content))
            address = place_for_reading(l, argument);
        if (address)
            return place_in_memory(address, type);
    }
    Place copy = place_in_memory(ir_local(&l->builder, content, NULL), type);
    // slangc leaves the parts of an `out` argument that the callee does not write as they were.
    bool keeps_old =
        l->compile->dialect->is_slang && argument->kind == PLACE_MEMORY && argument->type == type;
    if (parameter->direction != DIRECTION_OUT || keeps_old)
        place_write(l, &copy, place_read(l, argument));
    bool is_constant = parameter->decl && parameter->decl->flags & DECL_CONST;
    copy.parent = is_constant || !root_is_place(argument) ? NULL : argument;
    return copy;
}

static void copy_out(Lowering *l, const Place *passed, uint32_t count)
{
    for (uint32_t i = 0; i < count; i++)
        if (passed[i].parent)
            place_write(l, passed[i].parent, place_read(l, &passed[i]));
}

static void throw_if_failed(Lowering *l, IrRef failed, IrRef error, const Type *type)
{
    IrBuilder *b = &l->builder;
    IrRef block = b->block, construct = ir_if(b, ir_load(b, failed));
    ir_insert_at_end(b, ir_block(l->module, construct, 0));
    lower_throw(l, (Value){ir_load(b, error), type});
    ir_insert_at_end(b, ir_block(l->module, construct, 1));
    ir_jump(b, IR_EXIT, construct, NULL, 0);
    ir_insert_at_end(b, block);
}

static Place emit_call(Lowering *l, IrRef function, const Signature *signature, const Place *passed,
                       IrRef receiver)
{
    IrBuilder *b = &l->builder;
    IrRef *operands = ARENA_ARRAY(l->arena, IrRef, signature->count + 3);
    uint32_t count = 0;
    for (; count < signature->count; count++)
        operands[count] = passed[count].ref;
    IrRef failed = IR_NONE, error = IR_NONE;
    if (signature->throws) {
        operands[count++] = failed = ir_local(b, ir_type_scalar(l->module, SCALAR_BOOL), NULL);
        operands[count++] = error = ir_local(b, lower_type(l, signature->throws), NULL);
        ir_store(b, failed, ir_bool(l->module, false));
    }
    if (receiver)
        operands[count++] = receiver;

    IrRef result = ir_call(b, function, operands, count);
    copy_out(l, passed, signature->count);
    if (signature->throws)
        throw_if_failed(l, failed, error, signature->throws);
    return signature->returns_place ? place_in_memory(result, signature->result)
                                    : place_of_value(result, signature->result);
}

Place lower_call_dispatcher(Lowering *l, IrRef function, const Signature *signature, const Call *call)
{
    Place *passed = ARENA_ARRAY(l->compile->trees, Place, signature->count);
    for (uint32_t i = 0; i < signature->count; i++)
        passed[i] = prepare_argument(l, call, i, &signature->parameters[i], signature->parameters[i].type);
    return emit_call(l, function, signature, passed, call->receiver.ref);
}

// The prelude's functions that only lowering can implement. IR_NONE for any other.
static IrRef call_built_in(Lowering *l, Ref callee, const Signature *signature, const Place *passed)
{
    if (callee.derivative || !check_is_prelude(l->checker, callee.decl))
        return IR_NONE;
    if (name_is(callee.decl->name, "createDynamicObject"))
        return lower_dynamic_object(l, signature->result, passed[0].ref, passed[1].ref);
    return name_is(callee.decl->name, "getStringHash") ? ir_convert(&l->builder, passed[0].ref, SCALAR_I32)
                                                       : IR_NONE;
}

Place lower_direct_call(Lowering *l, const Call *call)
{
    if (call->callee.decl->kind == DECL_VARIABLE || call->callee.decl->kind == DECL_BUFFER)
        return lower_global(l, call->callee);
    Ref callee = check_resolve(l->checker, call->callee);
    lower_stop_on_error(l);
    const Signature *signature = check_signature(l->checker, callee);
    lower_stop_on_error(l);
    if (signature->count != call->count)
        report_internal(l->compile, l->builder.loc, "'%s' takes %u arguments, not %u",
                        ref_text(l->checker, callee), signature->count, call->count);

    Place few_places[FEW_ARGUMENTS];
    const Type *few_types[FEW_ARGUMENTS];
    bool are_few = call->count <= FEW_ARGUMENTS, is_specialized = false;
    Place *passed = are_few ? few_places : ARENA_ARRAY(l->compile->trees, Place, call->count);
    const Type **types = are_few ? few_types : ARENA_ARRAY(l->arena, const Type *, call->count);
    for (uint32_t i = 0; i < call->count; i++) {
        const Parameter *parameter = &signature->parameters[i];
        types[i] = passed_type(callee, parameter, &call->arguments[i]);
        is_specialized |= types[i] != parameter->type;
        passed[i] = prepare_argument(l, call, i, parameter, types[i]);
    }

    const Body *body = lower_inline_body(l, callee, signature);
    if (body) {
        Place result = lower_inline(l, callee, signature, body, passed);
        copy_out(l, passed, call->count);
        return result;
    }
    IrRef built_in = call_built_in(l, callee, signature, passed);
    if (built_in)
        return place_of_value(built_in, signature->result);
    const TypeList *exact = is_specialized ? type_list(l->checker, types, call->count) : NULL;
    return emit_call(l, lower_instance(l, callee, exact)->function, signature, passed, IR_NONE);
}

Place lower_call(Lowering *l, const Call *call)
{
    Place result;
    return lower_try_dispatch(l, call, &result) ? result : lower_direct_call(l, call);
}

Place lower_call_expression(Lowering *l, const Expr *expr)
{
    Ref callee = lower_ref(l, expr->ref);
    const Signature *signature = check_signature(l->checker, callee);
    lower_stop_on_error(l);
    if (callee.decl->modifiers && callee.decl->body.begin == callee.decl->body.end) {
        const Annotation *annotations = check_annotations(l->checker, callee);
        const Annotation *instruction = annotation_find(annotations, "vk::ext_instruction");
        if (!instruction)
            instruction = annotation_find(annotations, "vk::spirv_instruction");
        if (instruction)
            return place_of_value(lower_extended_instruction(l, expr, callee, instruction),
                                  signature->result);
    }
    Call call = lower_call_operands(l, expr, callee, signature);
    return lower_call(l, &call);
}
