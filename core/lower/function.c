// Instances of functions, their parameters and local variables, and the prelude's functions, which are
// lowered in the middle of their callers so that they cost no pass any work.

#include "core/lower/context.h"

#include <string.h>

static uint64_t variable_key(const Lowering *l, const Variable *variable)
{
    // Addresses leave their top bits free, and frames nest at most LIMIT_NESTING deep.
    return MAP_KEY(variable) ^ (uint64_t)l->frame->depth << 52;
}

void lower_bind(Lowering *l, const Variable *variable, Place place)
{
    Place *known = map_get_pointer(&l->variables, variable_key(l, variable));
    if (!known) {
        known = ARENA_NEW(l->compile->trees, Place);
        map_put_pointer(l->compile->trees, &l->variables, variable_key(l, variable), known);
    }
    *known = place;
}

const Place *lower_binding(Lowering *l, const Variable *variable)
{
    return map_get_pointer(&l->variables, variable_key(l, variable));
}

void lower_declare(Lowering *l, const Variable *variable, Value initial)
{
    const Type *type = lower_concrete(l, variable->type);
    bool is_precise = variable->annotations && annotation_find(variable->annotations, "precise");
    if (initial.ref && variable->is_detached)
        initial.ref = ir_unary(&l->builder, IR_DETACH, initial.ref);
    if (initial.ref && !variable->is_written && !is_precise &&
        !lower_needs_place(lower_type(l, initial.type))) {
        if (variable->name && !l->frame->in_prelude)
            ir_name_value(l->module, initial.ref, variable->name);
        lower_bind(l, variable, place_of_value(initial.ref, initial.type));
        return;
    }

    if (initial.ref && type->kind == TYPE_ARRAY && !type->count)
        type = initial.type;
    const IrType *content = lower_type(l, type);
    IrRef local = ir_local(&l->builder, content, l->frame->in_prelude ? NULL : variable->name);
    if (variable->is_detached)
        ir_inst(l->module, local)->flags |= IR_FLAG_NO_DIFF;
    if (is_precise)
        ir_add_flags(l->module, local, IR_FLAG_PRECISE);
    if (lower_is_numeric(type) && lower_shape(l, type).element->flavor == FLAVOR_MINIMUM)
        ir_inst(l->module, local)->flags |= IR_FLAG_RELAXED;
    if (initial.ref && !lower_needs_place(content))
        ir_store(&l->builder, local, lower_convert(l, initial, type));
    else if (l->compile->options->zero_initialize && !ir_type_holds_handles(content))
        ir_store(&l->builder, local, ir_zero(l->module, content));
    lower_bind(l, variable, place_in_memory(local, type));
}

bool lower_passes_place(Lowering *l, const Parameter *parameter, const Type *type)
{
    return parameter->direction != DIRECTION_IN || lower_needs_place(lower_type(l, type));
}

static const Type *parameter_type(const Instance *instance, const Signature *signature, uint32_t index)
{
    return instance->parameter_types ? instance->parameter_types->items[index]
                                     : signature->parameters[index].type;
}

static void declare_parameter(Lowering *l, const Instance *instance, const Parameter *parameter,
                              const Type *type)
{
    IrParameter details = {.name = parameter->name, .no_diff = parameter->no_diff};
    const IrType *lowered = lower_type(l, type);
    if (lower_passes_place(l, parameter, type)) {
        details.direction = parameter->direction == DIRECTION_OUT ? IR_OUT : IR_IN_OUT;
        lowered = ir_type_place(l->module, lowered);
    }
    if (parameter->decl) {
        const TypeList *arguments = instance->ref.arguments;
        details.annotations = lower_annotations(
            l, check_annotations(l->checker, (Ref){parameter->decl, arguments, 0}), arguments);
        details.loc = check_is_prelude(l->checker, parameter->decl) ? 0 : parameter->decl->loc;
        details.order = lower_matrix_order(details.annotations, parameter->decl);
    }
    ir_function_add_parameter(l->module, instance->function, lowered, details);
}

// A function that throws takes two more places: whether it did, and what.
void lower_add_error_parameters(Lowering *l, IrRef function, const Signature *signature, Frame *frame)
{
    const IrType *types[] = {ir_type_scalar(l->module, SCALAR_BOOL), lower_type(l, signature->throws)};
    IrRef *places[] = {&frame->failed, &frame->error};
    for (uint32_t i = 0; i < 2; i++) {
        IrParameter details = {.name = name_of(l->compile->names, i ? "error" : "failed"),
                               .direction = IR_IN_OUT,
                               .no_diff = true};
        *places[i] =
            ir_function_add_parameter(l->module, function, ir_type_place(l->module, types[i]), details);
    }
}

static IrInlining inlining_of(Lowering *l, Ref ref, const Signature *signature, const Annotation *annotations)
{
    if (signature->returns_place || check_is_prelude(l->checker, ref.decl) ||
        annotation_find(annotations, "forceinline"))
        return IR_INLINE_ALWAYS;
    return annotation_find(annotations, "noinline") ? IR_INLINE_NEVER : IR_INLINE_DEFAULT;
}

static void declare_instance(Lowering *l, Instance *instance)
{
    Ref ref = instance->ref;
    const Signature *signature = check_signature(l->checker, ref);
    lower_stop_on_error(l);
    const IrType *result = lower_type(l, signature->result);
    if (signature->returns_place)
        result = ir_type_place(l->module, result);
    Loc loc = check_is_prelude(l->checker, ref.decl) ? 0 : ref.decl->loc;
    instance->function = ir_function(l->module, ref.decl->name, result, loc);

    IrFunction *details = ir_inst(l->module, instance->function)->function;
    details->annotations =
        lower_annotations(l, check_annotations(l->checker, (Ref){ref.decl, ref.arguments, 0}), ref.arguments);
    details->inlining = inlining_of(l, ref, signature, details->annotations);
    details->no_diff_result = signature->result_no_diff;
    for (uint32_t i = 0; i < signature->count; i++)
        declare_parameter(l, instance, &signature->parameters[i], parameter_type(instance, signature, i));
    if (signature->throws)
        lower_add_error_parameters(l, instance->function, signature, &(Frame){0});
}

Instance *lower_instance(Lowering *l, Ref function, const TypeList *parameter_types)
{
    MapValue *memo = lower_memo(l, &l->instance_of, function, parameter_types, 0);
    if (memo->pointer)
        return memo->pointer;

    Instance *instance = memo->pointer = ARENA_NEW(l->arena, Instance);
    *instance = (Instance){function, parameter_types, IR_NONE, l->instance, l->builder.loc, 0};
    instance->depth =
        (l->instance ? l->instance->depth : 0) + (function.arguments && function.arguments->count);
    if (instance->depth > LIMIT_INSTANTIATION)
        lower_fail(l, 0, CODE_LIMIT, "instances of '%s' nest more than %d deep", function.decl->name->text,
                   LIMIT_INSTANTIATION);
    declare_instance(l, instance);
    VEC_PUSH(l->arena, &l->instances, instance);
    VEC_PUSH(l->arena, &l->pending, instance);
    return instance;
}

static void bind_parameter(Lowering *l, const Variable *variable, Place argument)
{
    if (argument.kind == PLACE_VALUE)
        lower_declare(l, variable, (Value){argument.ref, argument.type});
    else
        lower_bind(l, variable, place_in_memory(argument.ref, argument.type));
}

static void bind_parameters(Lowering *l, const Instance *instance, const Body *body, IrRef parameter)
{
    const Signature *signature = l->frame->signature;
    for (uint32_t i = 0; i < signature->count; i++, parameter = ir_inst(l->module, parameter)->next) {
        const Type *type = parameter_type(instance, signature, i);
        bool is_place = ir_type_of(l->module, parameter)->kind == IR_TYPE_PLACE;
        if (is_place && signature->parameters[i].direction != DIRECTION_REFERENCE)
            map_put(l->arena, &l->own_parameters, parameter, true);
        bind_parameter(l, body->parameters[i],
                       is_place ? place_in_memory(parameter, type) : place_of_value(parameter, type));
    }
    if (signature->throws) {
        l->frame->failed = parameter;
        l->frame->error = ir_inst(l->module, parameter)->next;
    }
}

// A function that has derivatives of its own needs a body only if it is itself called.
static void report_missing_body(Lowering *l, const Instance *instance)
{
    const char *message =
        arena_printf(l->arena, "'%s' is declared but never defined", ref_text(l->checker, instance->ref));
    if (!lower_has_own_derivative(instance->ref.decl))
        lower_fail(l, instance->call, CODE_NO_DEFINITION, "%s", message);
    IR_BUILD(&l->builder, IR_REQUIRE, NULL, ir_bool(l->module, false),
             ir_string(l->module, name_of(l->compile->names, message)));
}

static void lower_body(Lowering *l, const Instance *instance)
{
    const Body *body = check_body(l->checker, instance->ref);
    lower_stop_on_error(l);

    const IrFunction *function = ir_inst(l->module, instance->function)->function;
    Detour detour;
    lower_begin_detour(l, &detour, function->body, instance->ref.arguments);
    l->builder.loc = ir_inst(l->module, instance->function)->loc;
    l->frame->in_prelude = check_is_prelude(l->checker, instance->ref.decl);
    l->frame->signature = check_signature(l->checker, instance->ref);
    if (body) {
        bind_parameters(l, instance, body, ir_inst(l->module, function->body)->first);
        lower_statement(l, body->block);
    } else {
        report_missing_body(l, instance);
    }
    if (!lower_is_unreachable(l))
        lower_return_nothing(l);
    lower_end_detour(l, &detour);
}

void lower_instance_body(Lowering *l, const Instance *instance)
{
    l->instance = instance;
    if (instance->ref.derivative)
        lower_request_derivative(l, instance);
    else
        lower_body(l, instance);
    l->instance = NULL;
}

// Whether its value follows from the generic arguments alone.
static bool is_static(Lowering *l, const Expr *expr)
{
    if (expr->kind == EXPR_TYPE_VALUE)
        return lower_concrete(l, expr->subject)->kind == TYPE_VALUE;
    if (expr->kind == EXPR_IS)
        return expr->count == 0;
    if (expr->kind != EXPR_CONSTANT && expr->kind != EXPR_UNARY && expr->kind != EXPR_BINARY &&
        expr->kind != EXPR_CONVERT && expr->kind != EXPR_CONDITIONAL && expr->kind != EXPR_SIZE_OF)
        return false;
    for (uint32_t i = 0; i < expr->count; i++)
        if (!is_static(l, expr->operands[i]))
            return false;
    return true;
}

// Whether a return stands inside what will be a construct of the IR.
static bool has_nested_return(Lowering *l, const Stmt *stmt, bool is_nested)
{
    if (!stmt)
        return false;
    if (stmt->kind == STMT_RETURN)
        return is_nested;
    if (stmt->kind == STMT_IF)
        is_nested = is_nested || !is_static(l, stmt->value);
    else if (stmt->kind != STMT_BLOCK || stmt->is_target)
        is_nested = true;
    VEC_EACH (each, &stmt->statements)
        if (has_nested_return(l, *each, is_nested))
            return true;
    return has_nested_return(l, stmt->body, is_nested) || has_nested_return(l, stmt->otherwise, is_nested);
}

bool lower_has_own_derivative(const Decl *function)
{
    for (const Modifier *modifier = function->modifiers; modifier; modifier = modifier->next)
        if (strstr(modifier->name->text, "Derivative") || strstr(modifier->name->text, "PrimalSubstitute") ||
            name_is(modifier->name, "TreatAsDifferentiable"))
            return true;
    return false;
}

const Body *lower_inline_body(Lowering *l, Ref function, const Signature *signature)
{
    if (function.derivative || signature->throws || !check_is_prelude(l->checker, function.decl) ||
        lower_has_own_derivative(function.decl))
        return NULL;
    const Body *body = check_body(l->checker, function);
    lower_stop_on_error(l);
    if (!body)
        return NULL;
    Frame *caller = l->frame;
    l->frame = &(Frame){.arguments = function.arguments};
    bool returns_early = has_nested_return(l, body->block, false);
    l->frame = caller;
    return returns_early ? NULL : body;
}

Place lower_inline(Lowering *l, Ref function, const Signature *signature, const Body *body,
                   const Place *arguments)
{
    Frame *caller = l->frame;
    Frame frame = {.arguments = function.arguments,
                   .signature = signature,
                   .depth = caller->depth + 1,
                   .in_prelude = true,
                   .is_inline = true};
    compile_enter(l->compile, l->builder.loc);
    l->frame = &frame;
    for (uint32_t i = 0; i < signature->count; i++)
        bind_parameter(l, body->parameters[i], arguments[i]);
    lower_statement(l, body->block);
    if (!frame.has_returned)
        lower_return_nothing(l);
    l->frame = caller;
    compile_leave(l->compile);
    return frame.result;
}
