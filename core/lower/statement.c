// Statements, as the IR's nested constructs.

#include "core/lower/context.h"

// A statement that a break, a continue or a throw can leave.
struct Target {
    const Stmt *stmt;
    IrRef construct;
    IrRef body_scope; // of a loop that tests afterwards: what a continue leaves
    IrRef error;      // of a catch: the place that its handler reads
    uint32_t defer_count;
    bool was_left;
    Target *outer;
};

static void push_target(Lowering *l, Target *target, const Stmt *stmt, IrRef construct)
{
    *target = (Target){.stmt = stmt,
                       .construct = construct,
                       .defer_count = l->frame->defers.count,
                       .outer = l->frame->targets};
    l->frame->targets = target;
}

static void pop_target(Lowering *l)
{
    l->frame->targets = l->frame->targets->outer;
}

bool lower_is_unreachable(const Lowering *l)
{
    return l->frame->has_returned || ir_block_is_ended(l->module, l->builder.block);
}

static void enter_block(Lowering *l, IrRef construct, uint32_t index)
{
    ir_insert_at_end(&l->builder, ir_block(l->module, construct, index));
}

// Ends the current block, unless it has ended. Returns whether it did.
static bool end_block(Lowering *l, IrOp op, IrRef construct)
{
    if (lower_is_unreachable(l))
        return false;
    ir_jump(&l->builder, op, construct, NULL, 0);
    return true;
}

static void resume_after(Lowering *l, IrRef construct, bool is_reached)
{
    ir_insert_at_end(&l->builder, ir_inst(l->module, construct)->parent);
    if (!is_reached && !l->frame->is_inline)
        ir_build(&l->builder, IR_UNREACHABLE, NULL, NULL, 0);
}

static void lower_scoped(Lowering *l, const Stmt *stmt);

// Runs the deferred statements above the first `count`, which stay pending for the other ways out.
static void run_defers(Lowering *l, uint32_t count)
{
    for (uint32_t i = l->frame->defers.count; i > count && !lower_is_unreachable(l); i--)
        lower_scoped(l, l->frame->defers.items[i - 1]);
}

static void close_scope(Lowering *l, uint32_t defer_count)
{
    run_defers(l, defer_count);
    l->frame->defers.count = defer_count;
}

static void lower_scoped(Lowering *l, const Stmt *stmt)
{
    uint32_t defer_count = l->frame->defers.count;
    if (stmt)
        lower_statement(l, stmt);
    close_scope(l, defer_count);
}

static void lower_statements(Lowering *l, const StmtVec *statements)
{
    uint32_t defer_count = l->frame->defers.count;
    for (uint32_t i = 0; i < statements->count && !lower_is_unreachable(l); i++)
        lower_statement(l, statements->items[i]);
    close_scope(l, defer_count);
}

static void lower_block(Lowering *l, const Stmt *stmt)
{
    if (!stmt->is_target) {
        lower_statements(l, &stmt->statements);
        return;
    }
    Target target;
    push_target(l, &target, stmt, ir_scope(&l->builder));
    enter_block(l, target.construct, 0);
    lower_statements(l, &stmt->statements);
    target.was_left |= end_block(l, IR_EXIT, target.construct);
    pop_target(l);
    resume_after(l, target.construct, target.was_left);
}

static void apply_hints(Lowering *l, IrRef construct, const Annotation *annotations)
{
    static const struct {
        char name[12];
        uint16_t flag;
    } hints[] = {{"unroll", IR_FLAG_UNROLL},
                 {"forceunroll", IR_FLAG_FORCE_UNROLL},
                 {"loop", IR_FLAG_DONT_UNROLL},
                 {"fastopt", IR_FLAG_DONT_UNROLL},
                 {"flatten", IR_FLAG_FLATTEN},
                 {"branch", IR_FLAG_BRANCH},
                 {"maxiters", 0}};
    IrInst *inst = ir_inst(l->module, construct);
    for (const Annotation *each = lower_annotations(l, annotations, l->frame->arguments); each;
         each = each->next) {
        for (size_t i = 0; i < COUNT_OF(hints); i++) {
            if (!name_is(each->name, hints[i].name))
                continue;
            inst->flags |= hints[i].flag;
            if (inst->op == IR_LOOP && each->count && each->values[0].integer > 0)
                inst->bits = (uint64_t)each->values[0].integer;
        }
    }
}

static void lower_if(Lowering *l, const Stmt *stmt)
{
    IrRef condition = lower_value(l, stmt->value);
    if (ir_op(l->module, condition) == IR_CONSTANT) {
        lower_scoped(l, ir_inst(l->module, condition)->bits ? stmt->body : stmt->otherwise);
        return;
    }
    IrRef construct = ir_if(&l->builder, condition);
    apply_hints(l, construct, stmt->annotations);
    bool is_reached = false;
    for (uint32_t i = 0; i < 2; i++) {
        enter_block(l, construct, i);
        lower_scoped(l, i == 0 ? stmt->body : stmt->otherwise);
        is_reached |= end_block(l, IR_EXIT, construct);
    }
    resume_after(l, construct, is_reached);
}

static void lower_loop_test(Lowering *l, const Expr *test, IrRef loop)
{
    IrRef condition = test ? lower_value(l, test) : ir_bool(l->module, true);
    if (ir_op(l->module, condition) == IR_CONSTANT) {
        if (!ir_inst(l->module, condition)->bits)
            end_block(l, IR_EXIT, loop);
        return;
    }
    IrRef construct = ir_if(&l->builder, condition);
    enter_block(l, construct, 0);
    end_block(l, IR_EXIT, construct);
    enter_block(l, construct, 1);
    end_block(l, IR_EXIT, loop);
    resume_after(l, construct, true);
}

static bool continues(const Stmt *stmt, const Stmt *loop)
{
    if (!stmt)
        return false;
    if (stmt->kind == STMT_CONTINUE)
        return stmt->target == loop;
    VEC_EACH (each, &stmt->statements)
        if (continues(*each, loop))
            return true;
    return continues(stmt->body, loop) || continues(stmt->otherwise, loop);
}

static bool may_throw(const Expr *expr)
{
    if (!expr || expr->is_tried)
        return expr != NULL;
    for (uint32_t i = 0; i < expr->count; i++)
        if (may_throw(expr->operands[i]))
            return true;
    return false;
}

// Nothing may leave a continuing block, so a test that comes last and a step that throws stay in the body,
// and a `continue` reaches them by leaving a scope.
static void lower_body_in_scope(Lowering *l, const Stmt *stmt, Target *target)
{
    if (continues(stmt->body, stmt)) {
        target->body_scope = ir_scope(&l->builder);
        enter_block(l, target->body_scope, 0);
    }
    lower_scoped(l, stmt->body);
    if (target->body_scope) {
        end_block(l, IR_EXIT, target->body_scope);
        resume_after(l, target->body_scope, true);
    }
    if (lower_is_unreachable(l))
        return;
    if (stmt->tests_after)
        lower_loop_test(l, stmt->value, target->construct);
    else
        lower_discarded(l, stmt->step);
}

static void lower_loop(Lowering *l, const Stmt *stmt)
{
    IrRef loop = ir_loop(&l->builder);
    apply_hints(l, loop, stmt->annotations);
    Target target;
    push_target(l, &target, stmt, loop);
    enter_block(l, loop, 0);
    bool step_throws = may_throw(stmt->step);
    if (!stmt->tests_after)
        lower_loop_test(l, stmt->value, loop);
    if (!lower_is_unreachable(l) && (stmt->tests_after || step_throws))
        lower_body_in_scope(l, stmt, &target);
    else if (!lower_is_unreachable(l))
        lower_scoped(l, stmt->body);
    end_block(l, IR_CONTINUE, loop);
    pop_target(l);

    enter_block(l, loop, 1);
    if (stmt->step && !step_throws)
        lower_discarded(l, stmt->step);
    end_block(l, IR_REPEAT, loop);
    resume_after(l, loop, true);
}

// A variable declared in one case is visible in the later ones, so it must live outside them all.
static void hoist_variables(Lowering *l, const Stmt *stmt)
{
    for (uint32_t i = 0; i + 1 < stmt->statements.count; i++)
        VEC_EACH (each, &stmt->statements.items[i]->statements)
            if ((*each)->kind == STMT_VARIABLE)
                lower_declare(l, (*each)->variable, (Value){0});
}

static void lower_case_statements(Lowering *l, const StmtVec *statements, bool is_hoisted)
{
    uint32_t defer_count = l->frame->defers.count;
    for (uint32_t i = 0; i < statements->count && !lower_is_unreachable(l); i++) {
        const Stmt *each = statements->items[i];
        if (each->kind != STMT_VARIABLE || !is_hoisted)
            lower_statement(l, each);
        else if (each->value)
            place_write(l, lower_binding(l, each->variable), lower_exact(l, each->value));
    }
    close_scope(l, defer_count);
}

static IrRef add_case(Lowering *l, IrRef construct, const Stmt *stmt, Scalar scalar, Map *seen)
{
    IrRef *values = ARENA_ARRAY(l->arena, IrRef, stmt->labels.count);
    for (uint32_t i = 0; i < stmt->labels.count; i++) {
        const Expr *label = stmt->labels.items[i];
        values[i] = ir_convert(&l->builder, lower_value(l, label), scalar);
        if (ir_op(l->module, values[i]) != IR_CONSTANT)
            lower_fail(l, label->loc, CODE_NOT_CONSTANT, "a case's value must be known at compile time");
        if (map_get(seen, values[i]))
            lower_fail(l, label->loc, CODE_DUPLICATE_CASE, "an earlier case has the same value");
        map_put(l->arena, seen, values[i], true);
    }
    return ir_switch_add_case(l->module, construct, values, stmt->labels.count, stmt->is_default);
}

static void lower_switch(Lowering *l, const Stmt *stmt)
{
    IrRef selector = lower_value(l, stmt->value);
    if (ir_type_of(l->module, selector)->scalar == SCALAR_BOOL)
        selector = ir_convert(&l->builder, selector, SCALAR_U32);
    if (stmt->statements.count == 0)
        return;
    hoist_variables(l, stmt);

    Target target;
    push_target(l, &target, stmt, ir_switch(&l->builder, selector));
    apply_hints(l, target.construct, stmt->annotations);
    Map seen = {0};
    bool has_default = false;
    for (uint32_t i = 0; i < stmt->statements.count; i++) {
        const Stmt *each = stmt->statements.items[i];
        bool is_last = i + 1 == stmt->statements.count;
        has_default |= each->is_default;
        resume_after(l, target.construct, true);
        IrRef block = add_case(l, target.construct, each, ir_type_of(l->module, selector)->scalar, &seen);
        ir_insert_at_end(&l->builder, block);
        lower_case_statements(l, &each->statements, !is_last);
        if (is_last)
            target.was_left |= end_block(l, IR_EXIT, target.construct);
        else
            end_block(l, IR_FALLTHROUGH, target.construct);
    }
    pop_target(l);
    resume_after(l, target.construct, target.was_left || !has_default);
}

static void lower_jump(Lowering *l, const Stmt *stmt)
{
    Target *target = l->frame->targets;
    while (target->stmt != stmt->target)
        target = target->outer;
    run_defers(l, target->defer_count);
    if (stmt->kind == STMT_BREAK)
        target->was_left |= end_block(l, IR_EXIT, target->construct);
    else if (target->body_scope)
        end_block(l, IR_EXIT, target->body_scope);
    else
        end_block(l, IR_CONTINUE, target->construct);
}

void lower_return(Lowering *l, Place result)
{
    Frame *frame = l->frame;
    const Signature *signature = frame->signature;
    if (signature->result->kind == TYPE_VOID) {
        result = place_of_value(IR_NONE, signature->result);
    } else if (signature->returns_place) {
        result = place_in_memory(place_for_reading(l, &result), result.type);
    } else {
        Value value = place_read(l, &result);
        if (!frame->is_inline)
            value = (Value){lower_convert(l, value, signature->result), signature->result};
        result = place_of_value(value.ref, value.type);
    }
    run_defers(l, 0);
    if (frame->is_inline) {
        frame->result = result;
        frame->has_returned = true;
    } else if (!lower_is_unreachable(l)) {
        ir_return(&l->builder, result.ref);
    }
}

void lower_return_nothing(Lowering *l)
{
    const Type *type = l->frame->signature->result;
    lower_return(
        l, place_of_value(type->kind == TYPE_VOID ? IR_NONE : ir_zero(l->module, lower_type(l, type)), type));
}

static bool catches(Lowering *l, const Target *target, const Type *error)
{
    const Stmt *stmt = target->stmt;
    return stmt->kind == STMT_CATCH && (!stmt->variable || lower_concrete(l, stmt->variable->type) == error);
}

void lower_throw(Lowering *l, Value error)
{
    Frame *frame = l->frame;
    Target *target = frame->targets;
    while (target && !catches(l, target, error.type))
        target = target->outer;
    if (target) {
        if (target->error)
            ir_store(&l->builder, target->error, error.ref);
        run_defers(l, target->defer_count);
        target->was_left |= end_block(l, IR_EXIT, target->construct);
        return;
    }
    if (!frame->failed)
        lower_fail(l, 0, CODE_UNCAUGHT_ERROR, "nothing catches this error of type '%s'",
                   type_text(l->checker, error.type));
    ir_store(&l->builder, frame->failed, ir_bool(l->module, true));
    ir_store(&l->builder, frame->error, lower_convert(l, error, frame->signature->throws));
    lower_return_nothing(l);
}

// Two scopes: a throw leaves the inner one and so reaches the handler, and success leaves both.
static void lower_catch(Lowering *l, const Stmt *stmt)
{
    IrRef outer = ir_scope(&l->builder);
    enter_block(l, outer, 0);
    if (stmt->variable)
        lower_declare(l, stmt->variable, (Value){0});

    Target target;
    push_target(l, &target, stmt, ir_scope(&l->builder));
    target.error = stmt->variable ? lower_binding(l, stmt->variable)->ref : IR_NONE;
    enter_block(l, target.construct, 0);
    lower_scoped(l, stmt->body);
    bool is_reached = end_block(l, IR_EXIT, outer);
    pop_target(l);

    resume_after(l, target.construct, true);
    lower_scoped(l, stmt->otherwise);
    is_reached |= end_block(l, IR_EXIT, outer);
    resume_after(l, outer, is_reached);
}

static void lower_return_statement(Lowering *l, const Stmt *stmt)
{
    if (stmt->value)
        lower_return(l, lower_place(l, stmt->value));
    else
        lower_return_nothing(l);
}

void lower_statement(Lowering *l, const Stmt *stmt)
{
    if (!l->frame->in_prelude && stmt->loc)
        l->builder.loc = stmt->loc;
    switch (stmt->kind) {
    case STMT_BLOCK: lower_block(l, stmt); break;
    case STMT_EXPRESSION: lower_discarded(l, stmt->value); break;
    case STMT_VARIABLE:
        lower_declare(l, stmt->variable, stmt->value ? lower_exact(l, stmt->value) : (Value){0});
        break;
    case STMT_IF: lower_if(l, stmt); break;
    case STMT_LOOP: lower_loop(l, stmt); break;
    case STMT_SWITCH: lower_switch(l, stmt); break;
    case STMT_BREAK:
    case STMT_CONTINUE: lower_jump(l, stmt); break;
    case STMT_RETURN: lower_return_statement(l, stmt); break;
    case STMT_DISCARD: ir_build(&l->builder, IR_DISCARD, ir_type_void(l->module), NULL, 0); break;
    case STMT_DEFER: VEC_PUSH(l->arena, &l->frame->defers, stmt->body); break;
    case STMT_THROW:
        lower_throw(l, (Value){lower_value(l, stmt->value), lower_concrete(l, stmt->value->type)});
        break;
    case STMT_CATCH: lower_catch(l, stmt); break;
    case STMT_CASE: report_internal(l->compile, stmt->loc, "a case outside a switch");
    }
}
