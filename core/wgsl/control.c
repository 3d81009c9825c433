// Shapes control flow for WGSL: no case falls through, every loop can end, and every path returns. An `if`
// with an arm that jumps away gives up its other arm, which keeps nesting shallow and reads as a guard.

#include "core/ir/clone.h"
#include "core/passes/passes.h"
#include "core/wgsl/legalize.h"

// Tint counts each `else if` as a level of nesting, and allows 127.
enum { LONGEST_CHAIN = 24, MOST_COPIED_INSTRUCTIONS = 1000000 };

typedef struct Control {
    IrTable jumps; // how many name each construct's end, or a continuing block
    uint32_t returns;
    uint32_t instruction_limit;
    bool has_deep_exits;
} Control;

static IrRef terminator(const IrModule *module, IrRef block)
{
    return ir_inst(module, block)->last;
}

static bool is_jump(const IrModule *module, IrRef ref, IrOp op, IrRef construct)
{
    return ir_op(module, ref) == op && ir_operand(module, ref, 0) == construct;
}

// Replaces a run of parameters or results with operands of `source`, and gives the index of the next operand.
static uint32_t bind_values(IrModule *module, IrRef first, IrOp op, IrRef source, uint32_t index)
{
    while (first && ir_op(module, first) == op) {
        IrRef next = ir_inst(module, first)->next;
        ir_replace(module, first, ir_operand(module, source, index++));
        first = next;
    }
    return index;
}

// A copy of an `if` whose condition has become known is a scope, and the switch's exits may cross it.
static void note_scope(void *context, IrRef ref)
{
    Wgsl *w = context;
    ((Control *)w->pass)->has_deep_exits |= ir_op(w->module, ref) == IR_SCOPE;
}

static void copy_next_case(Wgsl *w, IrRef jump, IrRef next)
{
    IrModule *module = w->module;
    IrCloner cloner = ir_cloner(module);
    uint32_t index = 1;
    for (IrRef each = ir_inst(module, next)->first; ir_op(module, each) == IR_PARAMETER;
         each = ir_inst(module, each)->next)
        ir_clone_map(&cloner, each, ir_operand(module, jump, index++));
    IrRef block = ir_inst(module, jump)->parent;
    ir_insert_at_end(&cloner.b, block);
    ir_remove(module, jump);
    ir_clone_block(&cloner, next);
    ir_walk(module, block, note_scope, w);
    ir_table_release(&cloner.copies);
    if (module->inst_count > ((Control *)w->pass)->instruction_limit)
        report_fatal(
            module->compile, wgsl_locate(w, next), CODE_LIMIT,
            "WGSL cannot fall through, and copying the cases of this switch takes more than %d instructions",
            MOST_COPIED_INSTRUCTIONS);
}

static void separate_cases(Wgsl *w, IrRef ref)
{
    IrModule *module = w->module;
    if (ir_op(module, ref) != IR_SWITCH)
        return;
    uint32_t count = ir_block_count(module, ref);
    for (uint32_t i = count; i-- > 1;) {
        IrRef jump = terminator(module, ir_block(module, ref, i - 1));
        if (ir_op(module, jump) == IR_FALLTHROUGH)
            copy_next_case(w, jump, ir_block(module, ref, i));
    }
    uint32_t argument = count + 1;
    for (uint32_t i = 0; i < count; i++)
        argument = bind_values(module, ir_inst(module, ir_block(module, ref, i))->first, IR_PARAMETER, ref,
                               argument);
    ir_inst(module, ref)->count = count + 1;
}

static void move_rest(IrBuilder *b, IrRef first)
{
    for (IrRef next; first; first = next) {
        next = ir_inst(b->module, first)->next;
        ir_move(b, first);
    }
}

// Moves an arm's contents behind the `if`, whose other arm never gets there.
static void hoist_arm(Wgsl *w, IrRef ref, IrRef arm)
{
    IrModule *module = w->module;
    IrRef last = terminator(module, arm);
    if (is_jump(module, last, IR_EXIT, ref)) {
        bind_values(module, ir_inst(module, ref)->next, IR_RESULT, last, 1);
        ir_remove(module, last);
    } else {
        while (ir_inst(module, ref)->next)
            ir_remove(module, ir_inst(module, ref)->next);
    }
    ir_insert_after(w->b, ref);
    move_rest(w->b, ir_inst(module, arm)->first);
    ir_insert_at_end(w->b, arm);
    ir_jump(w->b, IR_EXIT, ref, NULL, 0);
}

static bool is_lone_jump(const IrModule *module, IrRef block)
{
    return ir_inst(module, block)->first == terminator(module, block);
}

static void make_guard(Wgsl *w, IrRef ref)
{
    IrModule *module = w->module;
    IrRef then = ir_block(module, ref, 0);
    IrRef otherwise = ir_block(module, ref, 1);
    bool then_stays = is_jump(module, terminator(module, then), IR_EXIT, ref);
    bool otherwise_stays = is_jump(module, terminator(module, otherwise), IR_EXIT, ref);
    if (then_stays && otherwise_stays)
        return;
    bool hoists_then = then_stays || (!otherwise_stays && is_lone_jump(module, otherwise) &&
                                      ir_op(module, terminator(module, otherwise)) != IR_CONTINUE);
    hoist_arm(w, ref, hoists_then ? then : otherwise);
}

// The `if` whose end is also the end of this one's else block.
static IrRef next_in_chain(const IrModule *module, IrRef ref)
{
    IrRef last = terminator(module, ir_block(module, ref, 1));
    if (!is_jump(module, last, IR_EXIT, ref))
        return IR_NONE;
    IrRef inner = ir_inst(module, last)->previous;
    while (ir_op(module, inner) == IR_RESULT)
        inner = ir_inst(module, inner)->previous;
    return ir_op(module, inner) == IR_IF ? inner : IR_NONE;
}

// Makes the exits of `inner` carry what follows it, which is only a jump to `scope`.
static void exit_directly(Wgsl *w, IrRef inner, IrRef scope)
{
    IrModule *module = w->module;
    IrRef onward = terminator(module, ir_inst(module, inner)->parent);
    for (uint32_t arm = 0; arm < 2; arm++) {
        IrRef last = terminator(module, ir_block(module, inner, arm));
        if (!is_jump(module, last, IR_EXIT, inner))
            continue;
        ir_insert_before(w->b, last);
        IrRef jump = ir_jump(w->b, IR_EXIT, scope, NULL, 0);
        for (uint32_t i = 1; i < ir_inst(module, onward)->count; i++) {
            IrRef value = ir_operand(module, onward, i);
            uint32_t index = 1;
            for (IrRef result = ir_inst(module, inner)->next; result != onward;
                 result = ir_inst(module, result)->next, index++)
                if (result == value)
                    value = ir_operand(module, last, index);
            ir_add_operand(module, jump, value);
        }
        ir_remove(module, last);
    }
    while (ir_inst(module, inner)->next)
        ir_remove(module, ir_inst(module, inner)->next);
    ir_insert_after(w->b, inner);
    ir_emit(w->b, &(IrInst){.op = IR_UNREACHABLE});
}

// Puts a long chain of `else if` in a scope that each arm leaves, so that all become guards.
static void break_chain(Wgsl *w, IrRef ref)
{
    IrModule *module = w->module;
    uint32_t length = 0;
    for (IrRef each = ref; ir_op(module, each) == IR_IF && length <= LONGEST_CHAIN;
         each = next_in_chain(module, each))
        length++;
    if (length <= LONGEST_CHAIN)
        return;
    IrRef scope = ir_scope(w->b);
    ir_insert_at_end(w->b, ir_block(module, scope, 0));
    ir_move(w->b, ref);
    ir_emit(w->b, &(IrInst){.op = IR_UNREACHABLE});
    IrRef inner = next_in_chain(module, ref);
    for (uint32_t arm = 0; arm < 2; arm++)
        if (is_jump(module, terminator(module, ir_block(module, ref, arm)), IR_EXIT, ref))
            ir_set_operand(module, terminator(module, ir_block(module, ref, arm)), 0, scope);
    while (inner) {
        IrRef next = next_in_chain(module, inner);
        exit_directly(w, inner, scope);
        inner = next;
    }
    ((Control *)w->pass)->has_deep_exits = true;
}

static void shape_block(Wgsl *w, IrRef block);

static void shape_loop(Wgsl *w, IrRef loop, bool returns)
{
    IrModule *module = w->module;
    Control *control = w->pass;
    IrRef body = ir_block(module, loop, 0);
    IrRef continuing = ir_block(module, loop, 1);
    if (ir_table_get(&control->jumps, continuing) == 1 &&
        is_jump(module, terminator(module, body), IR_CONTINUE, loop)) {
        // WGSL's continuing block sees the whole body when nothing skips part of it.
        bind_values(module, ir_inst(module, continuing)->first, IR_PARAMETER, terminator(module, body), 1);
        ir_inst(module, terminator(module, body))->count = 1;
    }
    if (ir_table_get(&control->jumps, loop) || returns)
        return;
    ir_insert_at_start(w->b, body);
    IrRef never = ir_if(w->b, ir_bool(module, false));
    for (uint32_t arm = 0; arm < 2; arm++) {
        ir_insert_at_end(w->b, ir_block(module, never, arm));
        ir_jump(w->b, IR_EXIT, arm ? never : loop, NULL, 0);
    }
    ir_table_set(&control->jumps, loop, 1);
}

static void shape_construct(Wgsl *w, IrRef ref)
{
    IrModule *module = w->module;
    const Control *control = w->pass;
    uint32_t returns = control->returns;
    if (ir_op(module, ref) == IR_IF)
        make_guard(w, ref);
    compile_enter(module->compile, ir_inst(module, ref)->loc);
    for (uint32_t i = 0; i < ir_block_count(module, ref); i++)
        shape_block(w, ir_block(module, ref, i));
    compile_leave(module->compile);
    if (ir_op(module, ref) == IR_LOOP)
        shape_loop(w, ref, control->returns != returns);
}

static bool is_in_continuing_block(const IrModule *module, IrRef ref)
{
    for (IrRef owner; ir_op(module, owner = ir_owner(module, ref)) != IR_FUNCTION; ref = owner)
        if (ir_op(module, owner) == IR_LOOP && ir_inst(module, ref)->parent == ir_block(module, owner, 1))
            return true;
    return false;
}

static bool ends_only_by_exit(const IrModule *module, IrRef ref)
{
    for (uint32_t i = 0; i < ir_block_count(module, ref); i++)
        if (ir_inst(module, ir_block(module, ref, i))->flags & IR_FLAG_DEFAULT)
            return true;
    return ir_op(module, ref) == IR_LOOP || ir_op(module, ref) == IR_SCOPE;
}

// WGSL sees for itself that nothing follows a construct without an exit. Elsewhere it wants a return.
static void end_path(Wgsl *w, IrRef ref)
{
    IrModule *module = w->module;
    Control *control = w->pass;
    IrRef previous = ir_inst(module, ref)->previous;
    bool is_evident = ends_only_by_exit(module, previous) && !ir_table_get(&control->jumps, previous);
    if (is_evident || is_in_continuing_block(module, ref))
        return;
    const IrType *result = ir_inst(module, w->function)->function->result;
    ir_insert_before(w->b, ref);
    ir_return(w->b, result->kind == IR_TYPE_VOID ? IR_NONE : ir_zero(module, result));
    ir_remove(module, ref);
    control->returns++;
}

static void shape_block(Wgsl *w, IrRef block)
{
    IrModule *module = w->module;
    Control *control = w->pass;
    IR_EACH (each, module, block) {
        IrOp op = ir_op(module, each);
        if (ir_op_traits(op) & IR_TRAIT_CONSTRUCT) {
            shape_construct(w, each);
        } else if (op == IR_EXIT || op == IR_CONTINUE) {
            IrRef target = ir_operand(module, each, 0);
            target = op == IR_EXIT ? target : ir_block(module, target, 1);
            ir_table_set(&control->jumps, target, ir_table_get(&control->jumps, target) + 1);
        } else if (op == IR_RETURN) {
            control->returns++;
        } else if (op == IR_UNREACHABLE) {
            end_path(w, each);
        }
    }
}

void wgsl_legalize_control(Wgsl *w)
{
    IrModule *module = w->module;
    Control control = {.jumps = {.module = module}};
    control.instruction_limit = module->inst_count + MOST_COPIED_INSTRUCTIONS;
    w->pass = &control;
    if (ir_module_has(module, IR_SWITCH))
        wgsl_walk(w, separate_cases);
    if (ir_module_has(module, IR_IF))
        wgsl_walk(w, break_chain);
    if (control.has_deep_exits)
        pass_flatten_exits(module);
    VEC_EACH (function, &module->functions) {
        w->function = *function;
        shape_block(w, ir_inst(module, *function)->function->body);
    }
    ir_table_release(&control.jumps);
    w->pass = NULL;
}
