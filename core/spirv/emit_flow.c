// Writes functions and their control flow. Each construct of the IR is one of SPIR-V's, and its results
// and its blocks' parameters are phis. Code that nothing reaches is left out.

#include "core/spirv/emitter.h"

// A block that jumps lead to.
typedef struct Target {
    SpirvId label;
    uint32_t edge_count;
    WordVec edges; // for each: the label that it comes from, then the values that it carries
} Target;

struct Construct {
    IrRef ref;
    Construct *outer;
    Target merge;
    Target next;   // a loop's continuing block, or the case after the one being written
    Target header; // a loop's
};

static void emit_block(Emitter *e, IrRef block);

static void note_use(Emitter *e, IrRef ref, IrRefs *uses)
{
    if (e->values[ref].where != e->function)
        VEC_PUSH(e->arena, uses, ref);
    e->values[ref].where = e->function;
}

static SpirvId name_function(Emitter *e, IrRef function)
{
    if (!e->values[function].id) {
        e->values[function].id = spirv_new_id(e->b);
        VEC_PUSH(e->arena, &e->pending_functions, function);
    }
    if (e->function)
        note_use(e, function, &e->function_uses->callees);
    return e->values[function].id;
}

// No constant of SPIR-V can hold an address, so one that does is built where it is used.
static SpirvId build_zero(Emitter *e, const IrType *type)
{
    if (!ir_type_holds_addresses(type))
        return spirv_constant(e->b, SpvOpConstantNull, emit_type(e, type), NULL, 0);
    if (type->kind == IR_TYPE_ADDRESS) {
        SpirvId zero = emit_number(e, ir_type_scalar(e->module, SCALAR_U64), 0);
        return spirv_op(e->b, SpvOpConvertUToPtr, emit_type(e, type), &zero, 1);
    }
    SpirvId *members = ARENA_ARRAY(e->arena, SpirvId, type->count);
    for (uint32_t i = 0; i < type->count; i++)
        members[i] =
            i && type->kind == IR_TYPE_ARRAY ? members[0] : build_zero(e, ir_type_member(e->module, type, i));
    return spirv_op(e->b, SpvOpCompositeConstruct, emit_type(e, type), members, type->count);
}

static SpirvId build_composite(Emitter *e, IrRef ref)
{
    const IrInst *inst = ir_inst(e->module, ref);
    const SpirvId *members = emit_operands(e, ref, 0);
    return spirv_op(e->b, SpvOpCompositeConstruct, emit_type(e, inst->type), members, inst->count);
}

SpirvId emit_value(Emitter *e, IrRef ref)
{
    const IrInst *inst = ir_inst(e->module, ref);
    EmittedValue *value = &e->values[ref];
    switch (inst->op) {
    case IR_LITERAL: return (uint32_t)inst->bits;
    case IR_FUNCTION: return name_function(e, ref);
    case IR_IMAGE_TEXEL: return emit_texel_pointer(e, ref);
    case IR_GLOBAL:
        if (e->function)
            note_use(e, ref, &e->function_uses->globals);
        return value->id ? value->id : emit_global(e, ref);
    case IR_ACCESS:
        if (value->where != e->label)
            *value = (EmittedValue){emit_access(e, ref), e->label};
        return value->id;
    default:
        if ((inst->op == IR_ZERO || inst->op == IR_COMPOSITE) && ir_type_holds_addresses(inst->type))
            return inst->op == IR_ZERO ? build_zero(e, inst->type) : build_composite(e, ref);
        if (!value->id)
            value->id = emit_constant(e, ref);
        return value->id;
    }
}

SpirvId emit_operand(Emitter *e, IrRef ref, uint32_t index)
{
    return emit_value(e, ir_operand(e->module, ref, index));
}

SpirvId *emit_operands(Emitter *e, IrRef ref, uint32_t first)
{
    uint32_t count = ir_inst(e->module, ref)->count;
    SpirvId *ids = ARENA_ARRAY(e->arena, SpirvId, count - first);
    for (uint32_t i = first; i < count; i++)
        ids[i - first] = emit_operand(e, ref, i);
    return ids;
}

void emit_label(Emitter *e, SpirvId label)
{
    spirv_statement(e->b, SpvOpLabel, &label, 1);
    e->label = label;
}

static void terminate(Emitter *e, SpvOp op, const uint32_t *words, uint32_t count)
{
    spirv_statement(e->b, op, words, count);
    e->label = 0;
}

static Target new_target(Emitter *e)
{
    return (Target){.label = spirv_new_id(e->b)};
}

// Records a jump from the current block that carries `count` of an instruction's operands.
static void add_edge(Emitter *e, Target *target, IrRef ref, uint32_t first, uint32_t count)
{
    target->edge_count++;
    VEC_PUSH(e->arena, &target->edges, e->label);
    for (uint32_t i = 0; i < count; i++)
        VEC_PUSH(e->arena, &target->edges, emit_operand(e, ref, first + i));
}

static uint32_t count_run(const Emitter *e, IrRef first, IrOp op)
{
    uint32_t count = 0;
    for (IrRef ref = first; ref && ir_op(e->module, ref) == op; ref = ir_inst(e->module, ref)->next)
        count++;
    return count;
}

// Starts a target's block, with a phi for each of the run of `op` instructions from `first` on.
static void enter_target(Emitter *e, const Target *target, IrRef first, IrOp op)
{
    emit_label(e, target->label);
    uint32_t count = count_run(e, first, op);
    for (uint32_t i = 0; i < count; i++, first = ir_inst(e->module, first)->next) {
        SpirvId type = emit_type(e, ir_type_of(e->module, first)), *id = &e->values[first].id;
        if (target->edge_count <= 1) {
            *id = target->edge_count ? target->edges.items[1 + i]
                                     : spirv_constant(e->b, SpvOpUndef, type, NULL, 0);
            continue;
        }
        *id = spirv_new_id(e->b);
        uint32_t start = spirv_begin(e->b, e->code, SpvOpPhi);
        spirv_add(e->b, e->code, SPIRV_WORDS(type, *id));
        for (uint32_t at = 0; at < target->edges.count; at += count + 1)
            spirv_add(e->b, e->code, SPIRV_WORDS(target->edges.items[at + 1 + i], target->edges.items[at]));
        spirv_end(e->b, e->code, start);
    }
}

static uint32_t selection_control(const IrInst *inst)
{
    return inst->flags & IR_FLAG_FLATTEN  ? SpvSelectionControlFlattenMask
           : inst->flags & IR_FLAG_BRANCH ? SpvSelectionControlDontFlattenMask
                                          : SpvSelectionControlMaskNone;
}

static bool only_exits(const Emitter *e, IrRef block, IrRef construct)
{
    IrRef first = ir_inst(e->module, block)->first;
    return ir_op(e->module, first) == IR_EXIT && ir_operand(e->module, first, 0) == construct;
}

static void emit_if(Emitter *e, Construct *c)
{
    SpirvId labels[2];
    SpirvId condition = emit_operand(e, c->ref, 0);
    for (uint32_t i = 0; i < 2; i++) {
        IrRef block = ir_block(e->module, c->ref, i), exit = ir_inst(e->module, block)->first;
        bool is_direct = only_exits(e, block, c->ref) && c->merge.edge_count == 0;
        labels[i] = is_direct ? c->merge.label : spirv_new_id(e->b);
        if (is_direct)
            add_edge(e, &c->merge, exit, 1, ir_inst(e->module, exit)->count - 1);
    }
    spirv_statement(e->b, SpvOpSelectionMerge,
                    SPIRV_WORDS(c->merge.label, selection_control(ir_inst(e->module, c->ref))));
    terminate(e, SpvOpBranchConditional, SPIRV_WORDS(condition, labels[0], labels[1]));
    for (uint32_t i = 0; i < 2; i++)
        if (labels[i] != c->merge.label) {
            emit_label(e, labels[i]);
            emit_block(e, ir_block(e->module, c->ref, i));
        }
}

static void emit_loop_header(Emitter *e, const Construct *c)
{
    const IrInst *inst = ir_inst(e->module, c->ref);
    uint32_t control = inst->flags & (IR_FLAG_UNROLL | IR_FLAG_FORCE_UNROLL) ? SpvLoopControlUnrollMask
                       : inst->flags & IR_FLAG_DONT_UNROLL                   ? SpvLoopControlDontUnrollMask
                                                                             : SpvLoopControlMaskNone;
    SpirvId body = spirv_new_id(e->b);
    emit_debug_position(e);
    spirv_statement(e->b, SpvOpLoopMerge, SPIRV_WORDS(c->merge.label, c->next.label, control));
    terminate(e, SpvOpBranch, &body, 1);
    emit_label(e, body);
}

static void emit_loop(Emitter *e, Construct *c)
{
    enum { PHI_WORDS = 7, PHI_BACK_VALUE = 5, PHI_BACK_LABEL = 6 };
    IrRef body = ir_block(e->module, c->ref, 0), continuing = ir_block(e->module, c->ref, 1);
    uint32_t count = ir_inst(e->module, c->ref)->count - 2;
    c->header = new_target(e);
    c->next = new_target(e);
    // The second edge holds the place of the back edge, which is known only at the end.
    add_edge(e, &c->header, c->ref, 2, count);
    add_edge(e, &c->header, c->ref, 2, count);
    terminate(e, SpvOpBranch, &c->header.label, 1);
    enter_target(e, &c->header, ir_inst(e->module, body)->first, IR_PARAMETER);
    uint32_t phis = e->code->count - count * PHI_WORDS;
    emit_loop_header(e, c);
    emit_block(e, body);

    c->header.edges.count = 0;
    enter_target(e, &c->next, ir_inst(e->module, continuing)->first, IR_PARAMETER);
    if (c->next.edge_count)
        emit_block(e, continuing);
    if (c->header.edges.count == 0) { // the loop never repeats, but must have a back edge
        if (!e->label)
            emit_label(e, spirv_new_id(e->b));
        add_edge(e, &c->header, c->ref, 2, count);
        terminate(e, SpvOpBranch, &c->header.label, 1);
    }
    for (uint32_t i = 0; i < count; i++, phis += PHI_WORDS) {
        e->code->items[phis + PHI_BACK_VALUE] = c->header.edges.items[1 + i];
        e->code->items[phis + PHI_BACK_LABEL] = c->header.edges.items[0];
    }
}

static void add_case_values(Emitter *e, WordVec *words, IrRef block, SpirvId label, bool is_wide)
{
    for (uint32_t i = 0; i < ir_inst(e->module, block)->count; i++) {
        int64_t value = 0;
        ir_as_integer(e->module, ir_operand(e->module, block, i), &value);
        VEC_PUSH(e->arena, words, (uint32_t)value);
        if (is_wide)
            VEC_PUSH(e->arena, words, (uint32_t)((uint64_t)value >> 32));
        VEC_PUSH(e->arena, words, label);
    }
}

static void emit_switch(Emitter *e, Construct *c)
{
    IrModule *m = e->module;
    uint32_t count = ir_block_count(m, c->ref), argument = 1 + count;
    bool is_wide = scalar_bits(ir_type_of(m, ir_operand(m, c->ref, 0))->scalar) == 64;
    Target *cases = ARENA_ARRAY(e->arena, Target, count + 1);
    WordVec words = {0};
    spirv_add(e->b, &words, SPIRV_WORDS(emit_operand(e, c->ref, 0), c->merge.label));
    for (uint32_t i = 0; i < count; i++) {
        IrRef block = ir_block(m, c->ref, i);
        uint32_t parameters = count_run(e, ir_inst(m, block)->first, IR_PARAMETER);
        cases[i] = new_target(e);
        add_edge(e, &cases[i], c->ref, argument, parameters);
        argument += parameters;
        add_case_values(e, &words, block, cases[i].label, is_wide);
        if (ir_inst(m, block)->flags & IR_FLAG_DEFAULT)
            words.items[1] = cases[i].label;
    }
    if (words.items[1] == c->merge.label)
        add_edge(e, &c->merge, c->ref, 0, 0);
    spirv_statement(e->b, SpvOpSelectionMerge,
                    SPIRV_WORDS(c->merge.label, selection_control(ir_inst(m, c->ref))));
    terminate(e, SpvOpSwitch, words.items, words.count);

    c->next = cases[0];
    for (uint32_t i = 0; i < count; i++) {
        IrRef block = ir_block(m, c->ref, i);
        enter_target(e, &c->next, ir_inst(m, block)->first, IR_PARAMETER);
        c->next = cases[i + 1];
        emit_block(e, block);
    }
}

static void emit_scope(Emitter *e, const Construct *c)
{
    SpirvId body = spirv_new_id(e->b);
    spirv_statement(e->b, SpvOpSelectionMerge, SPIRV_WORDS(c->merge.label, SpvSelectionControlMaskNone));
    terminate(e, SpvOpSwitch, SPIRV_WORDS(spirv_constant_uint(e->b, 0), body));
    emit_label(e, body);
    emit_block(e, ir_block(e->module, c->ref, 0));
}

static Target *target_of(const Emitter *e, IrRef jump)
{
    Construct *c = e->construct;
    while (c->ref != ir_operand(e->module, jump, 0))
        c = c->outer;
    IrOp op = ir_op(e->module, jump);
    return op == IR_EXIT ? &c->merge : op == IR_REPEAT ? &c->header : &c->next;
}

static bool only_leaves_loop(const Emitter *e, IrRef block)
{
    IrRef first = ir_inst(e->module, block)->first;
    return ir_op(e->module, first) == IR_EXIT && ir_op(e->module, ir_operand(e->module, first, 0)) == IR_LOOP;
}

// A loop's test needs no construct of its own. Returns false if the `if` is anything more than that.
static bool emit_conditional_break(Emitter *e, IrRef ref)
{
    uint32_t leaving = only_leaves_loop(e, ir_block(e->module, ref, 1));
    if (!only_leaves_loop(e, ir_block(e->module, ref, leaving)) ||
        !only_exits(e, ir_block(e->module, ref, !leaving), ref) ||
        ir_op(e->module, ir_inst(e->module, ref)->next) == IR_RESULT)
        return false;
    IrRef jump = ir_inst(e->module, ir_block(e->module, ref, leaving))->first;
    Target *target = target_of(e, jump);
    add_edge(e, target, jump, 1, ir_inst(e->module, jump)->count - 1);
    SpirvId labels[2];
    labels[leaving] = target->label;
    labels[!leaving] = spirv_new_id(e->b);
    terminate(e, SpvOpBranchConditional, SPIRV_WORDS(emit_operand(e, ref, 0), labels[0], labels[1]));
    emit_label(e, labels[!leaving]);
    return true;
}

static void emit_construct(Emitter *e, IrRef ref)
{
    if (ir_op(e->module, ref) == IR_IF && emit_conditional_break(e, ref))
        return;
    Construct c = {.ref = ref, .outer = e->construct, .merge = new_target(e)};
    e->construct = &c;
    switch (ir_op(e->module, ref)) {
    case IR_IF: emit_if(e, &c); break;
    case IR_LOOP: emit_loop(e, &c); break;
    case IR_SWITCH: emit_switch(e, &c); break;
    default: emit_scope(e, &c); break;
    }
    e->construct = c.outer;
    enter_target(e, &c.merge, ir_inst(e->module, ref)->next, IR_RESULT);
    if (c.merge.edge_count == 0)
        terminate(e, SpvOpUnreachable, NULL, 0);
}

static void emit_jump(Emitter *e, IrRef ref)
{
    Target *target = target_of(e, ref);
    add_edge(e, target, ref, 1, ir_inst(e->module, ref)->count - 1);
    terminate(e, SpvOpBranch, &target->label, 1);
}

static void emit_discard(Emitter *e)
{
    if (e->target.version >= 0x16 ||
        options_list_has(&e->options->extensions, "SPV_EXT_demote_to_helper_invocation"))
        spirv_statement(e->b, SpvOpDemoteToHelperInvocation, NULL, 0);
    else
        terminate(e, SpvOpKill, NULL, 0);
}

static void emit_statement(Emitter *e, IrRef ref)
{
    const IrInst *inst = ir_inst(e->module, ref);
    switch (inst->op) {
    case IR_IF:
    case IR_LOOP:
    case IR_SWITCH:
    case IR_SCOPE: emit_construct(e, ref); break;
    case IR_EXIT:
    case IR_CONTINUE:
    case IR_REPEAT:
    case IR_FALLTHROUGH: emit_jump(e, ref); break;
    case IR_RETURN:
        if (ir_operand(e->module, ref, 0))
            terminate(e, SpvOpReturnValue, SPIRV_WORDS(emit_operand(e, ref, 0)));
        else
            terminate(e, SpvOpReturn, NULL, 0);
        break;
    case IR_TERMINATE:
        if (inst->bits == SpvOpAbortKHR)
            emit_abort(e, ref);
        else
            terminate(e, (SpvOp)inst->bits, emit_operands(e, ref, 0), inst->count);
        break;
    case IR_PARAMETER:
    case IR_RESULT: break; // written with their block
    case IR_UNREACHABLE: terminate(e, SpvOpUnreachable, NULL, 0); break;
    case IR_DISCARD: emit_discard(e); break;
    case IR_LOCAL: emit_local(e, ref); break;
    default: e->values[ref].id = emit_instruction(e, ref);
    }
}

static void emit_block(Emitter *e, IrRef block)
{
    for (IrRef ref = ir_inst(e->module, block)->first; ref && e->label; ref = ir_next(e->module, ref)) {
        const IrInst *inst = ir_inst(e->module, ref);
        // Pointers are made where they are used.
        if (inst->op == IR_ACCESS || inst->op == IR_IMAGE_TEXEL)
            continue;
        if (inst->loc)
            e->loc = inst->loc;
        emit_debug_position(e);
        emit_statement(e, ref);
        emit_debug_variable(e, ref);
    }
}

static void emit_signature(Emitter *e, IrRef ref)
{
    const IrFunction *function = ir_inst(e->module, ref)->function;
    SpirvId *types = ARENA_ARRAY(e->arena, SpirvId, function->parameter_count + 1);
    types[0] = emit_type(e, function->result);
    IrRef parameter = ir_inst(e->module, function->body)->first;
    for (uint32_t i = 1; i <= function->parameter_count; i++, parameter = ir_inst(e->module, parameter)->next)
        types[i] = emit_type(e, ir_type_of(e->module, parameter));
    SpirvId signature = spirv_type(e->b, SpvOpTypeFunction, types, function->parameter_count + 1);
    uint32_t control = function->inlining == IR_INLINE_NEVER ? SpvFunctionControlDontInlineMask : 0;
    spirv_statement(e->b, SpvOpFunction, SPIRV_WORDS(types[0], e->function, control, signature));
    emit_name(e, e->function, function->name);
    emit_stated_decorations(e, function->annotations, &e->function, 1, false);

    parameter = ir_inst(e->module, function->body)->first;
    for (uint32_t i = 0; i < function->parameter_count;
         i++, parameter = ir_inst(e->module, parameter)->next) {
        const IrType *type = ir_type_of(e->module, parameter);
        SpirvId id = spirv_op(e->b, SpvOpFunctionParameter, types[i + 1], NULL, 0);
        e->values[parameter].id = id;
        emit_name(e, id, function->parameters[i].name);
        emit_stated_decorations(e, function->parameters[i].annotations, &id, 1, false);
        if (type->kind == IR_TYPE_PLACE)
            emit_aliasing(e, id, type->element);
        else if (type->kind == IR_TYPE_ADDRESS)
            spirv_decorate(e->b, id, SPIRV_WORDS(SpvDecorationAliased));
    }
}

void emit_function(Emitter *e, IrRef function)
{
    e->function = e->values[function].id;
    e->function_uses = ARENA_NEW(e->arena, FunctionUses);
    map_put_pointer(e->arena, &e->uses, function, e->function_uses);
    e->loc = ir_inst(e->module, function)->loc;
    emit_signature(e, function);
    emit_label(e, spirv_new_id(e->b));

    // Variables must open the first block, so they wait in a stream of their own.
    uint32_t start = e->code->count;
    e->variables.count = 0;
    emit_debug_function(e, function);
    emit_block(e, ir_inst(e->module, function)->function->body);
    spirv_insert(e->b, e->code, start, e->variables.items, e->variables.count);
    spirv_statement(e->b, SpvOpFunctionEnd, NULL, 0);
    e->function = 0;
}
