// Inlines from the entry points down. A callee is copied once for each call that is reached, and the
// walk goes on inside the copy, so the work is linear in what comes out. One that is reached only
// once is moved instead.

#include "core/ir/clone.h"
#include "core/ir/image_operands.h"
#include "core/options/options.h"
#include "core/passes/analysis.h"

enum { INSTRUCTION_LIMIT = 4000000 }; // about as many ids as a SPIR-V module may have

typedef enum Fact {
    FACT_KNOWN = 1,
    FACT_RETURNS_EARLY = 2,
    FACT_NEEDS_CALLER = 4, // it can be compiled only as a part of its caller
    FACT_QUEUED = 8,
    FACT_USED = 16,
    FACT_USED_AGAIN = 32, // once all its callers are inlined
} Fact;

typedef struct Inliner {
    IrModule *module;
    IrCloner cloner;
    IrTable facts; // of functions
    IrRef surveyed;
    bool (*wanted)(void *context, IrRef call);
    void *context;
    IrRefs calls; // pairs of a caller and a callee, in the order of the callers
    IrRefs kept;  // functions that are still called

    // The call in hand.
    IrRef scope, result_place, result;
} Inliner;

static void add_facts(Inliner *in, IrRef function, uint32_t facts)
{
    ir_table_set(&in->facts, function, ir_table_get(&in->facts, function) | facts);
}

// Whether it may be valid only for the caller's arguments, as when a texture's offset must be a constant.
static bool depends_on_arguments(const IrModule *module, IrRef ref)
{

    IrOp op = ir_op(module, ref);
    if (op != IR_IMAGE_SAMPLE && op != IR_IMAGE_GATHER)
        return op == IR_REQUIRE;
    IrRef offset = ir_operand(module, ref, op == IR_IMAGE_SAMPLE ? SAMPLE_OFFSET : GATHER_OFFSET);
    return offset && !ir_is_constant(module, offset);
}

// Layout resolves these for one entry point, so several cannot share a function that has them.
static bool depends_on_entry_point(const IrModule *module, const IrInst *inst)
{
    return module->entry_points.count > 1 && (inst->op == IR_BUILTIN || inst->op == IR_STAGE_VARIABLE ||
                                              (inst->type && inst->type->access == IR_ACCESS_ORDERED));
}

static void survey(void *context, IrRef ref)
{
    Inliner *in = context;
    IrModule *module = in->module;
    const IrInst *inst = ir_inst(module, ref);
    bool ends_body = ref == ir_terminator(module, ir_body(module, in->surveyed));
    if ((inst->op == IR_RETURN) != ends_body)
        add_facts(in, in->surveyed, FACT_RETURNS_EARLY);
    for (uint32_t i = 0; i < inst->count; i++) {
        const IrInst *operand = ir_inst(module, inst->operands[i]);
        if (operand->op == IR_FUNCTION)
            add_facts(in, in->surveyed, ir_table_get(&in->facts, inst->operands[i]) & FACT_NEEDS_CALLER);
        else if (operand->op == IR_GLOBAL && operand->global->space == IR_SPACE_PRIVATE &&
                 ir_type_holds_handles(operand->type->element))
            add_facts(in, in->surveyed, FACT_NEEDS_CALLER);
    }
    if (inst->op == IR_CALL) {
        VEC_PUSH(module->arena, &in->calls, in->surveyed);
        VEC_PUSH(module->arena, &in->calls, ir_operand(module, ref, 0));
    }
    if (depends_on_arguments(module, ref) || depends_on_entry_point(module, inst))
        add_facts(in, in->surveyed, FACT_NEEDS_CALLER);
}

static uint32_t facts_of(Inliner *in, IrRef function)
{
    if (!(ir_table_get(&in->facts, function) & FACT_KNOWN)) {
        in->surveyed = function;
        add_facts(in, function, FACT_KNOWN);
        ir_walk(in->module, ir_body(in->module, function), survey, in);
    }
    return ir_table_get(&in->facts, function);
}

static bool redirect_return(IrCloner *cloner, IrRef original)
{
    Inliner *in = cloner->context;
    if (ir_op(in->module, original) != IR_RETURN)
        return false;
    IrRef value = ir_cloned(cloner, ir_operand(in->module, original, 0));
    if (in->result_place)
        ir_store(&cloner->b, in->result_place, value);
    if (in->scope)
        ir_jump(&cloner->b, IR_EXIT, in->scope, &value, value && !in->result_place);
    else
        in->result = value;
    return true;
}

// Early returns exit a scope. An aggregate leaves it through a local, which promotion then splits.
static void open_scope(Inliner *in, const IrType *type)
{
    IrBuilder *b = &in->cloner.b;
    if (type->kind > IR_TYPE_MATRIX)
        in->result_place = ir_local(b, type, NULL);
    in->scope = ir_scope(b);
    if (in->result_place)
        in->result = ir_load(b, in->result_place);
    else if (type->kind != IR_TYPE_VOID)
        in->result = ir_add_result(in->module, in->scope, type);
    ir_insert_at_end(b, ir_block(in->module, in->scope, 0));
}

// A copy is better when arguments are constants, since it leaves out the branches that they rule out.
static bool can_move(Inliner *in, IrRef call)
{
    uint32_t facts = facts_of(in, ir_operand(in->module, call, 0));
    for (uint32_t i = 1; i < ir_inst(in->module, call)->count; i++)
        if (ir_op(in->module, ir_operand(in->module, call, i)) == IR_CONSTANT)
            return false;
    return (facts & (FACT_USED | FACT_USED_AGAIN)) == FACT_USED;
}

static void adopt(void *context, IrRef ref)
{
    Inliner *in = context;
    IrInst *inst = ir_inst(in->module, ref);
    if (!inst->loc)
        inst->loc = in->cloner.default_loc;
    if (inst->op == IR_RETURN) {
        ir_insert_before(&in->cloner.b, ref);
        redirect_return(&in->cloner, ref);
        ir_remove(in->module, ref);
    }
}

static void move_body(Inliner *in, IrRef call, IrRef body)
{
    IrModule *module = in->module;
    IrBuilder destination = in->cloner.b;
    for (uint32_t i = 1; i < ir_inst(module, call)->count; i++)
        ir_replace(module, ir_inst(module, body)->first, ir_operand(module, call, i));
    ir_walk(module, body, adopt, in);
    ir_move_from(&destination, ir_inst(module, body)->first);
}

static void copy_body(Inliner *in, IrRef call, IrRef body)
{
    IrRef parameter = ir_inst(in->module, body)->first;
    for (uint32_t i = 1; i < ir_inst(in->module, call)->count;
         i++, parameter = ir_next(in->module, parameter))
        ir_clone_map(&in->cloner, parameter, ir_operand(in->module, call, i));
    ir_clone_from(&in->cloner, parameter);
}

static void inline_call(Inliner *in, IrRef call)
{
    IrModule *module = in->module;
    const IrInst *inst = ir_inst(module, call);
    IrRef callee = ir_operand(module, call, 0);
    if (module->inst_count > INSTRUCTION_LIMIT)
        report_fatal(module->compile, inst->loc, CODE_LIMIT, "inlining makes more than %d instructions",
                     INSTRUCTION_LIMIT);

    in->scope = in->result_place = in->result = IR_NONE;
    in->cloner.default_loc = inst->loc;
    ir_insert_before(&in->cloner.b, call);
    if (facts_of(in, callee) & FACT_RETURNS_EARLY)
        open_scope(in, inst->type);
    (can_move(in, call) ? move_body : copy_body)(in, call, ir_body(module, callee));

    if (in->result) {
        ir_add_flags(module, in->result, inst->flags & IR_FLAG_PRECISE);
        ir_replace(module, call, in->result);
    }
    ir_remove(module, call);
}

static void visit_block(Inliner *in, IrRef block)
{
    IrModule *module = in->module;
    IrRef at = ir_inst(module, block)->first;
    compile_enter(module->compile, ir_inst(module, at)->loc);
    while (at) {
        const IrInst *inst = ir_inst(module, at);
        if (inst->op == IR_CALL && in->wanted(in->context, at)) {
            IrRef previous = inst->previous;
            inline_call(in, at);
            at = previous ? ir_next(module, previous) : ir_inst(module, block)->first;
            continue;
        }
        for (uint32_t i = 0; ir_is_construct(module, at) && i < ir_block_count(module, at); i++)
            visit_block(in, ir_block(module, at, i));
        at = ir_next(module, at);
    }
    compile_leave(module->compile);
}

static void start(Inliner *in, IrModule *module, bool (*wanted)(void *context, IrRef call), void *context)
{
    *in = (Inliner){.module = module,
                    .cloner = ir_cloner(module),
                    .facts = {.module = module},
                    .wanted = wanted,
                    .context = context};
    in->cloner.intercept = redirect_return;
    in->cloner.context = in;
}

static void finish(Inliner *in)
{
    ir_table_release(&in->cloner.copies);
    ir_table_release(&in->facts);
}

void pass_inline_calls(IrModule *module, IrRef function, bool (*wanted)(void *context, IrRef call),
                       void *context)
{
    Inliner in;
    start(&in, module, wanted, context);
    visit_block(&in, ir_body(module, function));
    finish(&in);
}

// A place can be passed only if the callee has no other way to reach it.
static bool can_pass(const IrModule *module, IrRef call, uint32_t index, bool allows_places)
{
    const IrType *type = ir_type_of(module, ir_operand(module, call, index));
    if (type->kind != IR_TYPE_PLACE)
        return !ir_type_holds_handles(type) && (type->kind != IR_TYPE_ARRAY || type->count);
    IrRef root = ir_place_root(module, ir_operand(module, call, index));
    for (uint32_t i = 1; i < index; i++)
        if (ir_place_root(module, ir_operand(module, call, i)) == root)
            return false;
    return allows_places && (ir_op(module, root) == IR_LOCAL || ir_op(module, root) == IR_PARAMETER) &&
           !ir_type_holds_handles(ir_type_of(module, root)->element);
}

// WGSL is read by people, so it keeps the user's functions. SPIR-V keeps those that ask.
static bool can_keep(Inliner *in, IrRef call)
{
    IrModule *module = in->module;
    IrRef callee = ir_operand(module, call, 0);
    const IrFunction *function = ir_inst(module, callee)->function;
    bool is_wgsl = module->compile->options->target == KILN_TARGET_WGSL;
    bool is_users = ir_inst(module, callee)->loc != 0;
    if (function->inlining != IR_INLINE_NEVER &&
        !(is_wgsl && is_users && function->inlining == IR_INLINE_DEFAULT))
        return false;
    if (ir_type_holds_handles(function->result) || facts_of(in, callee) & FACT_NEEDS_CALLER)
        return false;
    for (uint32_t i = 1; i < ir_inst(module, call)->count; i++)
        if (!can_pass(module, call, i, is_wgsl))
            return false;
    return true;
}

static void keep(Inliner *in, IrRef function)
{
    if (!(ir_table_get(&in->facts, function) & FACT_QUEUED))
        VEC_PUSH(in->module->arena, &in->kept, function);
    add_facts(in, function, FACT_QUEUED);
}

static bool must_inline(void *context, IrRef call)
{
    Inliner *in = context;
    if (!can_keep(in, call))
        return true;
    keep(in, ir_operand(in->module, call, 0));
    return false;
}

// Callers come last in the list, so each one's own count is complete before it is passed down.
static void count_uses(Inliner *in)
{
    VEC_EACH (root, &in->kept)
        add_facts(in, *root, FACT_USED);
    for (uint32_t i = in->calls.count; i > 0; i -= 2) {
        IrRef callee = in->calls.items[i - 1];
        bool again =
            facts_of(in, callee) & FACT_USED || facts_of(in, in->calls.items[i - 2]) & FACT_USED_AGAIN;
        add_facts(in, callee, again ? FACT_USED | FACT_USED_AGAIN : FACT_USED);
    }
}

void pass_inline(IrModule *module)
{
    Inliner in;
    start(&in, module, must_inline, &in);
    VEC_EACH (function, &module->functions) { // callees come first, so facts pass up to their callers
        facts_of(&in, *function);
        if (ir_inst(module, *function)->function->exported)
            keep(&in, *function);
    }
    VEC_EACH (entry, &module->entry_points)
        keep(&in, (*entry)->function);
    count_uses(&in);
    for (uint32_t i = 0; i < in.kept.count; i++)
        visit_block(&in, ir_body(module, in.kept.items[i]));
    finish(&in);
    pass_remove_unused_functions(module);
}
