// Fills in the functions that ask for a derivative.

#include "core/passes/differentiate/differentiate.h"

#include "core/passes/codes.h"
#include "core/passes/reach.h"

enum { STATE_DETACHED = 1, STATE_FILLING = 2 };
enum { INLINING_LIMIT = 200000 };

static IrFunction *function_of(const Differentiator *d, IrRef function)
{
    return ir_inst(d->module, function)->function;
}

// Whether the state is new.
static bool enter_state(Differentiator *d, IrRef function, uint32_t state)
{
    uint32_t states = ir_table_get(&d->states, function);
    ir_table_set(&d->states, function, states | state);
    return !(states & state);
}

static IrRef half_of(IrBuilder *b, IrRef pair, uint32_t half)
{
    if (ir_type_of(b->module, pair)->kind == IR_TYPE_PLACE)
        return ir_load(b, ir_access(b, pair, half));
    return ir_extract(b, pair, half);
}

static IrRef vary(IrBuilder *b, IrRef value, const Slot *slot, IrDerivative mode)
{
    IrRef link = mode == IR_DERIVATIVE_FORWARD ? half_of(b, slot->counterpart, PAIR_DIFFERENTIAL)
                                               : ir_access(b, slot->counterpart, PAIR_DIFFERENTIAL);
    return IR_BUILD(b, IR_VARY, ir_type_of(b->module, value), value, link);
}

static void observe(IrBuilder *b, IrRef value, const Slot *slot, IrDerivative mode)
{
    IrRef link;
    if (mode == IR_DERIVATIVE_FORWARD) {
        ir_store(b, ir_access(b, slot->counterpart, PAIR_PRIMAL), value);
        link = ir_access(b, slot->counterpart, PAIR_DIFFERENTIAL);
    } else {
        link = slot->direction == IR_OUT ? content_of(b, slot->counterpart)
                                         : half_of(b, slot->counterpart, PAIR_DIFFERENTIAL);
    }
    IR_BUILD(b, IR_OBSERVE, NULL, value, link);
}

static IrRef input_value(IrBuilder *b, const Slot *slot)
{
    if (slot->direction == IR_OUT)
        return ir_zero(b->module, slot->type);
    return slot->passing == PASSING_PLAIN ? content_of(b, slot->counterpart)
                                          : half_of(b, slot->counterpart, PAIR_PRIMAL);
}

static void call_primal(IrBuilder *b, IrRef request, IrRef primal, IrDerivative mode)
{
    IrModule *module = b->module;
    Signature signature = signature_match(module, primal, request, mode);
    IrRef *arguments = ARENA_ARRAY(module->arena, IrRef, signature.count);
    IrRef parameter = ir_inst(module, ir_body(module, primal))->first;
    for (uint32_t i = 0; i < signature.count; i++, parameter = ir_next(module, parameter)) {
        const Slot *slot = &signature.slots[i];
        if (slot->passing == PASSING_PLAIN &&
            ir_type_of(module, slot->counterpart) == ir_type_of(module, parameter)) {
            arguments[i] = slot->counterpart;
            continue;
        }
        IrRef value = input_value(b, slot);
        bool varies = slot->passing == PASSING_DIFFERENTIABLE && slot->direction != IR_OUT;
        arguments[i] = pass_to(b, parameter, varies ? vary(b, value, slot, mode) : value);
    }
    IrRef result = ir_call(b, primal, arguments, signature.count);

    for (uint32_t i = 0; i < signature.count; i++)
        if (signature.slots[i].passing == PASSING_DIFFERENTIABLE && signature.slots[i].direction != IR_IN)
            observe(b, ir_load(b, arguments[i]), &signature.slots[i], mode);
    const IrType *type = ir_inst(module, request)->function->result;
    if (signature.result.passing == PASSING_DIFFERENTIABLE) {
        if (mode == IR_DERIVATIVE_FORWARD)
            signature.result.counterpart = ir_local(b, type, NULL);
        observe(b, result, &signature.result, mode);
        result = content_of(b, signature.result.counterpart);
    }
    ir_return(b, type->kind == IR_TYPE_VOID ? IR_NONE : result);
}

// A forward rule is linear in its tangents, so its transpose is its own backward derivative with respect
// to them, at any point. Gives the call.
static IrRef call_forward_rule(IrBuilder *b, IrRef request, IrRef primal, IrRef rule)
{
    IrModule *module = b->module;
    Signature backward = signature_match(module, primal, request, IR_DERIVATIVE_BACKWARD);
    Signature forward = signature_match(module, primal, rule, IR_DERIVATIVE_FORWARD);
    IrRef *arguments = ARENA_ARRAY(module->arena, IrRef, forward.count);
    for (uint32_t i = 0; i < forward.count; i++) {
        const Slot *slot = &backward.slots[i];
        IrRef value = slot->passing == PASSING_POINTER ? slot->counterpart : input_value(b, slot);
        if (forward.slots[i].passing == PASSING_DIFFERENTIABLE) {
            IrRef tangent = ir_zero(module, ir_type_differential(module, slot->type));
            if (slot->direction != IR_OUT)
                tangent = vary(b, tangent, slot, IR_DERIVATIVE_BACKWARD);
            value =
                IR_BUILD(b, IR_CONSTRUCT, content_type(module, forward.slots[i].counterpart), value, tangent);
        }
        arguments[i] = pass_to(b, forward.slots[i].counterpart, value);
    }
    IrRef call = ir_call(b, rule, arguments, forward.count);
    for (uint32_t i = 0; i <= forward.count; i++) {
        const Slot *slot = i < forward.count ? &backward.slots[i] : &backward.result;
        if (slot->passing == PASSING_DIFFERENTIABLE && slot->direction != IR_IN)
            observe(b, half_of(b, i < forward.count ? arguments[i] : call, PAIR_DIFFERENTIAL), slot,
                    IR_DERIVATIVE_BACKWARD);
    }
    ir_return(b, IR_NONE);
    return call;
}

static void call_rule(IrBuilder *b, IrRef request, IrRef primal, IrRef rule, IrDerivative mode)
{
    IrModule *module = b->module;
    Signature own = signature_match(module, primal, request, mode);
    Signature theirs = signature_match(module, primal, rule, mode);
    IrRefs arguments = {0};
    for (uint32_t i = 0; i <= own.count; i++) {
        IrRef argument = i < own.count ? own.slots[i].counterpart : own.result.counterpart;
        IrRef parameter = i < own.count ? theirs.slots[i].counterpart : theirs.result.counterpart;
        if (!parameter)
            continue;
        const IrType *type = content_type(module, parameter);
        if (ir_type_of(module, argument) != ir_type_of(module, parameter)) {
            IrRef value = content_of(b, argument);
            if (i < own.count && theirs.slots[i].passing == PASSING_PLAIN &&
                own.slots[i].passing != PASSING_PLAIN)
                value = ir_extract(b, value, PAIR_PRIMAL); // a rule may leave out `this`
            argument =
                pass_to(b, parameter, ir_type_of(module, value) == type ? value : ir_zero(module, type));
        }
        VEC_PUSH(module->arena, &arguments, argument);
    }
    IrRef result = ir_call(b, rule, arguments.items, arguments.count);
    ir_return(b, ir_inst(module, request)->function->result->kind == IR_TYPE_VOID ? IR_NONE : result);
}

typedef struct Flattening {
    Differentiator *differentiator;
    IrDerivative mode;
    IrRef forced; // a call that is inlined whatever its callee says
    uint32_t count;
} Flattening;

static void fill(Differentiator *d, IrRef request);

static IrRef substitute(const Differentiator *d, IrRef function, IrDerivative mode)
{
    const IrFunction *original = function_of(d, function);
    return original->primal_substitute && !original->custom_derivatives[mode] ? original->primal_substitute
                                                                              : function;
}

static bool wants_inlining(void *context, IrRef call)
{
    Flattening *flattening = context;
    Differentiator *d = flattening->differentiator;
    IrModule *module = d->module;
    if (ir_inst(module, call)->flags & IR_FLAG_NO_DIFF)
        return false;
    IrRef callee = substitute(d, ir_operand(module, call, 0), flattening->mode);
    ir_set_operand(module, call, 0, callee);
    if (call != flattening->forced &&
        (function_of(d, callee)->no_diff || activity_keeps_call(module, call, flattening->mode)))
        return false;
    if (++flattening->count > INLINING_LIMIT)
        report_fatal(module->compile, ir_inst(module, call)->loc, CODE_RECURSION,
                     "differentiating this call reaches more than %d others; is it recursive?",
                     INLINING_LIMIT);
    fill(d, callee);
    if (enter_state(d, callee, STATE_DETACHED))
        detach_constants(module, callee);
    return true;
}

// Removes IR_VARY and IR_OBSERVE, once they have served.
static void remove_links(void *context, IrRef ref)
{
    if (ir_op(context, ref) == IR_VARY)
        ir_replace(context, ref, ir_operand(context, ref, 0));
    else if (ir_op(context, ref) == IR_OBSERVE)
        ir_remove(context, ref);
}

static void simplify(IrModule *module)
{
    pass_promote(module);
    pass_fold(module);
    pass_remove_dead_code(module);
    pass_promote(module);
    pass_fold(module);
    pass_unroll(module);
    pass_remove_dead_code(module);
}

static void transform(Differentiator *d, IrRef request, Flattening flattening)
{
    IrModule *module = d->module;
    if (!flattening.forced)
        detach_constants(module, request);
    pass_inline_calls(module, request, wants_inlining, &flattening);
    partials_expand(module, request);
    pass_run_on(module, request, simplify);
    if (flattening.mode == IR_DERIVATIVE_FORWARD)
        differentiate_forward(d, request);
    else
        differentiate_reverse(d, request);
    ir_walk(module, ir_body(module, request), remove_links, module);
}

static void fill(Differentiator *d, IrRef request)
{
    IrModule *module = d->module;
    IrFunction *function = function_of(d, request);
    if (!function->derivative_of)
        return;
    IrBuilder b = {.module = module, .block = function->body, .loc = ir_inst(module, request)->loc};
    if (!enter_state(d, request, STATE_FILLING))
        report_fatal(module->compile, b.loc, CODE_RECURSION, "this function's derivative depends on itself");
    IrDerivative mode = function->derivative;
    IrRef primal = substitute(d, function->derivative_of, mode);
    const IrRef *rules = function_of(d, primal)->custom_derivatives;
    if (!b.loc)
        b.loc = ir_inst(module, primal)->loc;

    compile_enter(module->compile, b.loc);
    Flattening flattening = {.differentiator = d, .mode = mode};
    if (rules[mode]) {
        call_rule(&b, request, primal, rules[mode], mode);
    } else {
        if (rules[IR_DERIVATIVE_FORWARD])
            flattening.forced = call_forward_rule(&b, request, primal, rules[IR_DERIVATIVE_FORWARD]);
        else
            call_primal(&b, request, primal, mode);
        transform(d, request, flattening);
    }
    compile_leave(module->compile);
    function->derivative_of = IR_NONE;
    function->no_diff = false;
}

IrRef differentiate_rule(Differentiator *d, IrRef function, IrDerivative mode)
{
    const IrRef *rules = function_of(d, function)->custom_derivatives;
    if (rules[mode])
        return rules[mode];
    if (!ir_table_get(&d->transposes, function))
        ir_table_set(&d->transposes, function,
                     signature_declare_backward(d->module, function, rules[IR_DERIVATIVE_FORWARD]));
    return ir_table_get(&d->transposes, function);
}

static void remove_detach(void *context, IrRef ref)
{
    if (ir_op(context, ref) == IR_DETACH)
        ir_replace(context, ref, ir_operand(context, ref, 0));
}

static bool has_body(void *context, IrRef call)
{
    return !ir_inst(context, ir_operand(context, call, 0))->function->derivative_of;
}

// Through a dadd, adding to one member costs as much as adding to all, so one that is only that is not
// called.
static void forget_plain_sum(IrModule *module, IrType *type)
{
    IrRef probe = ir_function(module, ir_inst(module, type->sum)->function->name, type, 0), terms[2];
    module->functions.count--;
    for (uint32_t i = 0; i < 2; i++)
        terms[i] = ir_function_add_parameter(module, probe, type, (IrParameter){0});
    IrBuilder b = {.module = module, .block = ir_body(module, probe)};
    ir_return(&b, ir_call(&b, type->sum, terms, 2));
    bool kept_fields = module->keeps_fields;
    module->keeps_fields = false;
    pass_inline_calls(module, probe, has_body, module);
    for (uint32_t round = 0; round < 2; round++) // the second takes arrays that unrolled loops fill
        pass_run_on(module, probe, simplify);
    if (differential_sums_members(module, probe))
        type->sum = IR_NONE;
    module->keeps_fields = kept_fields;
}

static void report_recursion(IrModule *module)
{
    Reach reach = reach_new(module);
    VEC_EACH (function, &module->functions)
        reach_from(&reach, *function);
    reach_release(&reach);
}

void pass_differentiate(IrModule *module)
{
    Differentiator d = {.module = module, .states = {.module = module}, .transposes = {.module = module}};
    report_recursion(module);
    for (uint32_t i = 0; i < module->functions.count && !module->compile->error_count; i++) {
        const IrType *result = function_of(&d, module->functions.items[i])->result;
        if (result->sum == module->functions.items[i])
            forget_plain_sum(module, (IrType *)result);
    }
    for (uint32_t i = 0; i < module->functions.count && !module->compile->error_count; i++)
        fill(&d, module->functions.items[i]);
    ir_walk_functions(module, remove_detach, module);
    ir_table_release(&d.states);
    ir_table_release(&d.transposes);
}
