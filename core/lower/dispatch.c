// Dynamic dispatch. Where the dynamic type is known the call is direct. Otherwise it goes to a function
// that switches on the tag, and gains a case whenever the program turns out to use another dynamic type.

#include "core/lower/existential.h"

typedef enum Action { ACTION_CALL, ACTION_RETYPE, ACTION_TEST } Action;

// What a call dispatches on: generic argument `argument`, which is the type of `parameter`, or else
// follows from the type of the receiver.
typedef struct Selector {
    uint32_t argument;
    int32_t parameter; // -1 for the receiver
} Selector;

struct Dispatcher {
    Action action;
    Existential *existential;
    Ref callee;
    Selector selector;
    const Type *target; // of a retype or a test
    Frame frame;
    Place *parameters;
    IrRef function, construct, last_case;
    uint32_t type_count; // of the dynamic types that it has seen
    const Instance *caller;
    Loc loc;
};

static Ref specialize(Lowering *l, Ref ref, Selector selector, const Type *existential, const Type *type)
{
    uint32_t count = ref.arguments->count;
    const Type **items =
        (const Type **)arena_copy(l->arena, (const void *)ref.arguments->items, count * sizeof(Type *));
    bool is_direct = items[selector.argument] == existential;
    for (uint32_t i = 0; i < count && !is_direct; i++)
        items[i] = type_replace(l->checker, items[i], existential, type);
    if (is_direct)
        items[selector.argument] = type;
    ref.arguments = type_list(l->checker, items, count);
    return ref;
}

static Place add_parameter(Lowering *l, IrRef function, const Parameter *parameter)
{
    const IrType *type = lower_type(l, parameter->type);
    IrParameter details = {.name = parameter->name, .no_diff = parameter->no_diff};
    if (!lower_passes_place(l, parameter, parameter->type))
        return place_of_value(ir_function_add_parameter(l->module, function, type, details), parameter->type);
    details.direction = parameter->direction == DIRECTION_OUT ? IR_OUT : IR_IN_OUT;
    return place_in_memory(
        ir_function_add_parameter(l->module, function, ir_type_place(l->module, type), details),
        parameter->type);
}

static Dispatcher *new_dispatcher(Lowering *l, Dispatcher pattern, const Signature *signature,
                                  const Name *name)
{
    if (l->compile->options->disable_dynamic_dispatch)
        lower_fail(l, 0, CODE_DISPATCH_DISABLED, "this needs dynamic dispatch, which is disabled");
    if (signature->returns_place)
        lower_fail(l, 0, CODE_UNSUPPORTED, "dynamic dispatch of a 'ref' accessor is not supported");
    Dispatcher *dispatcher = arena_copy(l->arena, &pattern, sizeof pattern);
    dispatcher->caller = l->instance;
    dispatcher->loc = l->builder.loc;
    dispatcher->frame.signature = signature;
    IrRef function = dispatcher->function =
        ir_function(l->module, name, lower_type(l, signature->result), l->builder.loc);
    ir_inst(l->module, function)->function->no_diff_result = signature->result_no_diff;

    dispatcher->parameters = ARENA_ARRAY(l->arena, Place, signature->count);
    for (uint32_t i = 0; i < signature->count; i++)
        dispatcher->parameters[i] = add_parameter(l, function, &signature->parameters[i]);
    if (signature->throws)
        lower_add_error_parameters(l, function, signature, &dispatcher->frame);
    Place selector =
        pattern.selector.parameter >= 0
            ? dispatcher->parameters[pattern.selector.parameter]
            : add_parameter(l, function, &(Parameter){.type = pattern.existential->type, .no_diff = true});

    Detour detour;
    lower_begin_detour(l, &detour, ir_inst(l->module, function)->function->body, NULL);
    dispatcher->construct = ir_switch(&l->builder, existential_tag(l, place_read(l, &selector).ref));
    lower_end_detour(l, &detour);
    VEC_PUSH(l->arena, &l->dispatchers, dispatcher);
    return dispatcher;
}

static IrRef dispatch_on_value(Lowering *l, Action action, Value value, const Type *target,
                               const Type *result)
{
    Existential *existential = existential_of(l, value.type);
    uint64_t key[] = {action, MAP_KEY(existential), MAP_KEY(target)};
    MapValue *memo = bytes_map_insert(l->arena, &l->dispatcher_of, key, sizeof key);
    if (!memo->pointer) {
        Signature *signature = ARENA_NEW(l->arena, Signature);
        *signature = (Signature){.parameters = ARENA_NEW(l->arena, Parameter), .count = 1, .result = result};
        signature->parameters[0].type = value.type;
        memo->pointer =
            new_dispatcher(l, (Dispatcher){.action = action, .existential = existential, .target = target},
                           signature, name_of(l->compile->names, action == ACTION_TEST ? "is" : "as"));
    }
    return ir_call(&l->builder, ((Dispatcher *)memo->pointer)->function, &value.ref, 1);
}

IrRef lower_retype_existential(Lowering *l, Value existential, const Type *type)
{
    return dispatch_on_value(l, ACTION_RETYPE, existential, type, type);
}

static bool satisfies(Lowering *l, const Type *type, const Type *target)
{
    bool is_interface = type_is_interface(target);
    return type == target || (is_interface && check_conforms(l->checker, type, target));
}

IrRef lower_is(Lowering *l, Value value, const Type *target)
{
    bool is_certain = satisfies(l, value.type, target);
    if (is_certain || !value.ref || !type_is_existential(value.type))
        return ir_bool(l->module, is_certain);
    if (type_is_existential(target))
        return dispatch_on_value(l, ACTION_TEST, value, target, type_scalar(l->checker, SCALAR_BOOL));
    IrRef id = ir_uint(l->module, existential_id(l, existential_of(l, value.type), target));
    return ir_binary(&l->builder, IR_EQUAL, existential_tag(l, value.ref), id);
}

static const Signature *signature_of(Lowering *l, Ref callee)
{
    if (callee.decl->kind != DECL_VARIABLE)
        return check_signature(l->checker, callee);
    Signature *constant = ARENA_NEW(l->arena, Signature);
    constant->result = check_variable_type(l->checker, callee);
    return constant;
}

static bool select_for_requirement(Lowering *l, const Call *call, Selector *selector)
{
    const Signature *signature = signature_of(l, call->callee);
    *selector = (Selector){check_this_index(l->checker, call->callee.decl), -1};
    if (call->receiver.type)
        return true;
    const Type *existential = call->callee.arguments->items[selector->argument];
    for (uint32_t i = 0; i < signature->count; i++) {
        if (signature->parameters[i].type == existential &&
            signature->parameters[i].direction != DIRECTION_OUT) {
            selector->parameter = (int32_t)i;
            return true;
        }
    }
    return false;
}

static bool is_constrained_by(const Decl *generic, const Decl *function)
{
    const Decl *owner = generic->parent;
    bool is_own = owner == function || (owner && owner->kind == DECL_EXTENSION);
    return is_own && (generic->bases.count || owner->constraints.count);
}

// A generic function that is given one existential for a T may name T's static requirements, which only
// the dynamic type has.
static bool select_for_generic(Lowering *l, const Call *call, Selector *selector)
{
    Ref callee = call->callee;
    if (callee.decl->kind != DECL_FUNCTION || callee.derivative || check_is_prelude(l->checker, callee.decl))
        return false;
    const Body *body = check_body(l->checker, callee);
    lower_stop_on_error(l);
    for (uint32_t i = 0; body && i < call->count; i++) {
        const Type *type = body->parameters[i]->type;
        if (type->kind != TYPE_PARAMETER || !type_is_existential(callee.arguments->items[type->index]) ||
            body->parameters[i]->direction == DIRECTION_OUT || !is_constrained_by(type->decl, callee.decl))
            continue;
        uint32_t uses = 0;
        for (uint32_t k = 0; k < call->count; k++)
            uses += body->parameters[k]->type == type;
        *selector = (Selector){type->index, (int32_t)i};
        if (uses == 1)
            return true;
    }
    return false;
}

static bool has_existential(const TypeList *arguments)
{
    for (uint32_t i = 0; arguments && i < arguments->count; i++)
        if (type_is_existential(arguments->items[i]))
            return true;
    return false;
}

static Place dispatch(Lowering *l, const Call *call, Selector selector)
{
    const Type *argument = call->callee.arguments->items[selector.argument];
    bool uses_receiver = selector.parameter < 0;
    const Type *known = uses_receiver ? call->receiver.type : call->arguments[selector.parameter].type;
    const Type *existential = uses_receiver ? call->receiver_type : argument;
    if (!type_is_existential(known)) {
        Call direct = {specialize(l, call->callee, selector, existential, known),
                       call->arguments,
                       call->count,
                       {0},
                       NULL};
        return lower_call(l, &direct);
    }

    // A value of a derived interface need not be repacked to call what its base requires.
    Ref callee = call->callee;
    if (!uses_receiver && known != existential && known->kind != TYPE_MEMBER &&
        satisfies(l, known, existential)) {
        callee = specialize(l, callee, selector, existential, known);
        existential = known;
    }
    MapValue *memo = lower_memo(l, &l->dispatcher_of, callee, existential, (uint32_t)selector.parameter);
    if (!memo->pointer) {
        Dispatcher pattern = {
            .existential = existential_of(l, existential), .callee = callee, .selector = selector};
        memo->pointer = new_dispatcher(l, pattern, signature_of(l, callee), callee.decl->name);
    }
    const Dispatcher *dispatcher = memo->pointer;
    Call adapted = *call;
    adapted.receiver.ref = uses_receiver ? lower_convert(l, call->receiver, existential) : IR_NONE;
    return lower_call_dispatcher(l, dispatcher->function, dispatcher->frame.signature, &adapted);
}

bool lower_try_dispatch(Lowering *l, const Call *call, Place *result)
{
    if (!has_existential(call->callee.arguments))
        return false;
    Selector selector;
    bool is_requirement = check_is_dynamic(l->checker, call->callee);
    if (is_requirement ? select_for_requirement(l, call, &selector)
                       : select_for_generic(l, call, &selector)) {
        *result = dispatch(l, call, selector);
        return true;
    }
    if (!is_requirement)
        return false;
    if (!name_is(call->callee.decl->name, "dzero"))
        lower_fail(l, 0, CODE_NO_DYNAMIC_TYPE, "'%s' is static, and no value says which type's is meant",
                   ref_text(l->checker, call->callee));
    const Type *type = signature_of(l, call->callee)->result;
    *result = place_of_value(ir_zero(l->module, lower_type(l, type)), type);
    return true;
}

static Place lower_case(Lowering *l, const Dispatcher *dispatcher, const Type *type)
{
    const Signature *signature = dispatcher->frame.signature;
    if (dispatcher->action == ACTION_TEST)
        return place_of_value(ir_bool(l->module, satisfies(l, type, dispatcher->target)), signature->result);
    if (dispatcher->action == ACTION_RETYPE)
        return place_convert(l, dispatcher->parameters[0], type);
    Ref callee = specialize(l, dispatcher->callee, dispatcher->selector, dispatcher->existential->type, type);
    return lower_call(
        l, &(Call){.callee = callee, .arguments = dispatcher->parameters, .count = signature->count});
}

static void add_case(Lowering *l, Dispatcher *dispatcher, const Type *type)
{
    if (dispatcher->action == ACTION_RETYPE && dispatcher->target->kind != TYPE_MEMBER &&
        !satisfies(l, type, dispatcher->target))
        return;
    IrRef id = ir_uint(l->module, existential_id(l, dispatcher->existential, type));
    dispatcher->last_case = ir_switch_add_case(l->module, dispatcher->construct, &id, 1, false);

    Detour detour;
    lower_begin_detour(l, &detour, dispatcher->last_case, NULL);
    detour.own = dispatcher->frame;
    l->instance = dispatcher->caller;
    l->builder.loc = dispatcher->loc;
    lower_return(l, lower_case(l, dispatcher, type));
    l->instance = NULL;
    lower_end_detour(l, &detour);
}

bool lower_extend_dispatchers(Lowering *l)
{
    bool grew = false;
    for (uint32_t i = 0; i < l->dispatchers.count; i++) {
        Dispatcher *dispatcher = l->dispatchers.items[i];
        const Existential *existential = dispatcher->existential;
        for (; dispatcher->type_count < existential->dynamic_types.count; grew = true)
            add_case(l, dispatcher, existential->dynamic_types.items[dispatcher->type_count++]->type);
    }
    return grew;
}

// As in slangc, a tag that no type has behaves as the last.
static void finish_dispatcher(Lowering *l, const Dispatcher *dispatcher)
{
    const Existential *existential = dispatcher->existential;
    if (existential->is_open && existential->dynamic_types.count == 0)
        lower_fail(l, existential->creators.count ? existential->loc : dispatcher->loc, CODE_NO_CONFORMERS,
                   "no type is known to conform to '%s'", type_text(l->checker, existential->type));
    Detour detour;
    lower_begin_detour(l, &detour, ir_inst(l->module, dispatcher->construct)->parent, NULL);
    detour.own = dispatcher->frame;
    if (dispatcher->last_case) {
        ir_inst(l->module, dispatcher->last_case)->flags |= IR_FLAG_DEFAULT;
        ir_build(&l->builder, IR_UNREACHABLE, NULL, NULL, 0);
    } else {
        ir_remove(l->module, dispatcher->construct);
        lower_return_nothing(l);
    }
    lower_end_detour(l, &detour);
}

void lower_finish_dispatchers(Lowering *l)
{
    VEC_EACH (each, &l->dispatchers)
        finish_dispatcher(l, *each);
}
