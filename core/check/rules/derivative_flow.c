// In a differentiable function, a derivative may be dropped only on purpose, by no_diff or detach.
//
// Two sets of variables grow until they settle, without regard to the order of statements: those that carry a
// derivative from the parameters, and those whose derivative the results need. It is an error for a function
// without a derivative to stand between the two.

#include "core/check/rules/rules.h"

enum { MOST_ROUNDS = 16 };

typedef struct Flow {
    Context *x;
    Derivative mode;
    bool result_is_needed;
    Map carrying, needed;
    bool reports; // in the last round
} Flow;

static bool is_differentiable(const Flow *flow, const Type *type)
{
    return type->kind != TYPE_VOID && check_differential(flow->x->c, type);
}

static bool callee_is_differentiable(const Flow *flow, const Expr *call)
{
    Checker *c = flow->x->c;
    Decl *callee = call->ref.decl;
    if (check_is_prelude(c, callee) || call->ref.derivative ||
        decl_is_differentiable(c, callee, flow->mode) || symbol_of(c, callee)->is_synthesized)
        return true;
    DerivativeRules rules = check_derivative_rules(c, call->ref);
    return rules.treat_as_differentiable || rules.primal_substitute.decl || rules.backward.decl ||
           (flow->mode == DERIVATIVE_FORWARD && rules.forward.decl);
}

// Whether a derivative passes between an expression and this operand of it.
static bool passes(const Flow *flow, const Expr *expr, uint32_t index)
{
    Checker *c = flow->x->c;
    const Expr *operand = expr->operands[index];
    if (!operand || expr->kind == EXPR_DETACH || expr->kind == EXPR_BIT_CAST ||
        !is_differentiable(flow, operand->type))
        return false;
    if (expr->kind == EXPR_FIELD) {
        const Decl *field = check_fields(c, operand->type)->items[expr->index].ref.decl;
        return !field || !decl_is_no_diff(field);
    }
    if (expr->kind != EXPR_CALL)
        return expr->kind != EXPR_SEQUENCE || index + 1 == expr->count;
    const Signature *signature = check_signature(c, expr->ref);
    return !signature->parameters[index].no_diff && signature->parameters[index].direction != DIRECTION_OUT &&
           !signature->result_no_diff && !name_is(expr->ref.decl->name, "detach");
}

static bool carries(const Flow *flow, const Expr *expr)
{
    if (!is_differentiable(flow, expr->type))
        return false;
    if (expr->kind == EXPR_LOCAL)
        return map_get(&flow->carrying, MAP_KEY(expr->variable));
    for (uint32_t i = 0; i < expr->count; i++)
        if (passes(flow, expr, i) && carries(flow, expr->operands[i]))
            return true;
    // A custom derivative may write one to memory, whatever the arguments are.
    return expr->kind == EXPR_CALL && decl_has(expr->ref.decl, "BackwardDerivative");
}

// A lambda has no differential, so what it captures stops there. Its type stands for it among those that
// carry.
static void note_captures(Flow *flow, const Expr *aggregate)
{
    const Type *type = aggregate->type;
    for (uint32_t i = 0; type->kind == TYPE_STRUCT && symbol_of(flow->x->c, type->decl)->captures.count &&
                         i < aggregate->count;
         i++)
        if (carries(flow, aggregate->operands[i]))
            map_put(flow->x->c->arena, &flow->carrying, MAP_KEY(type), true);
}

static void refuse_captures(const Flow *flow, const Expr *call)
{
    for (uint32_t i = 0; i < call->count; i++) {
        const Expr *operand =
            call->operands[i]->kind == EXPR_RETYPE ? call->operands[i]->operands[0] : call->operands[i];
        if (!map_get(&flow->carrying, MAP_KEY(operand->type)))
            continue;
        check_error(flow->x, call->loc, CODE_LOST_DERIVATIVE,
                    "the derivative of what this lambda captures is lost here");
        report_hint(flow->x->c->compile, "pass the value as an argument, or mark this call no_diff");
    }
}

static void need(Flow *flow, const Expr *expr)
{
    Context *x = flow->x;
    if (!is_differentiable(flow, expr->type))
        return;
    if (expr->kind == EXPR_LOCAL && !expr->variable->no_diff)
        map_put(x->c->arena, &flow->needed, MAP_KEY(expr->variable), true);
    if (flow->reports && expr->kind == EXPR_CALL)
        refuse_captures(flow, expr);
    if (flow->reports && expr->kind == EXPR_CALL && !callee_is_differentiable(flow, expr) &&
        carries(flow, expr)) {
        check_error(x, expr->loc, CODE_LOST_DERIVATIVE,
                    "'%s' is not %sdifferentiable, so the derivative is lost here",
                    expr->ref.decl->name->text, flow->mode == DERIVATIVE_BACKWARD ? "backward " : "");
        report_hint(x->c->compile, "mark it [Differentiable], or this call no_diff");
    }
    for (uint32_t i = 0; i < expr->count; i++)
        if (passes(flow, expr, i))
            need(flow, expr->operands[i]);
}

static void flow_into(Flow *flow, const Variable *variable, const Expr *value)
{
    if (variable->no_diff)
        return;
    if (carries(flow, value))
        map_put(flow->x->c->arena, &flow->carrying, MAP_KEY(variable), true);
    if (map_get(&flow->needed, MAP_KEY(variable)))
        need(flow, value);
}

static void flow_through_assignment(Flow *flow, const Expr *assignment)
{
    const Expr *root = place_root(assignment->operands[0]), *value = assignment->operands[1];
    bool is_output =
        root->kind == EXPR_LOCAL && root->variable->no_diff && root->variable->direction == DIRECTION_OUT;
    if (flow->reports && (root->kind == EXPR_GLOBAL || (is_output && root != assignment->operands[0])) &&
        carries(flow, value))
        check_error(flow->x, assignment->loc, CODE_LOST_DERIVATIVE,
                    "this place holds no derivative; write detach(...) to drop it");
    if (root->kind == EXPR_LOCAL && is_differentiable(flow, root->type))
        flow_into(flow, root->variable, value);
}

static void flow_through_expression(void *context, const Expr *expr)
{
    Flow *flow = context;
    if (expr->kind == EXPR_ASSIGN)
        flow_through_assignment(flow, expr);
    else if (expr->kind == EXPR_AGGREGATE)
        note_captures(flow, expr);
    else if (expr->kind == EXPR_LET)
        flow_into(flow, expr->variable, expr->operands[0]);
    else if (flow->reports && expr->kind == EXPR_CALL && expr->ref.derivative % 4 == DERIVATIVE_BACKWARD &&
             flow->mode == DERIVATIVE_BACKWARD)
        check_error(flow->x, expr->loc, CODE_NOT_DIFFERENTIABLE,
                    "the result of bwd_diff cannot be differentiated backward again");
}

static const Variable *variable_under(const Expr *expr)
{
    while (expr && expr->kind != EXPR_LOCAL)
        expr = expr->count ? expr->operands[0] : NULL;
    return expr ? expr->variable : NULL;
}

// Without an attribute, a loop's count is read from its counter.
static void check_loop_counter(Flow *flow, const Stmt *loop)
{
    const Expr *test = loop->value;
    if (loop->annotations || !test || !loop->step || test->kind != EXPR_BINARY ||
        test->operands[0]->kind != EXPR_LOCAL || test->operands[1]->kind != EXPR_CONSTANT ||
        !variable_under(loop->step))
        return;
    if (test->operands[0]->variable != variable_under(loop->step))
        check_error(flow->x, loop->loc, CODE_NOT_DIFFERENTIABLE,
                    "this loop tests one variable and steps another, so it needs [MaxIters]");
}

static void flow_through_statement(void *context, const Stmt *stmt)
{
    Flow *flow = context;
    if (stmt->kind == STMT_VARIABLE && stmt->value)
        flow_into(flow, stmt->variable, stmt->value);
    else if (stmt->kind == STMT_RETURN && stmt->value && flow->result_is_needed)
        need(flow, stmt->value);
    else if (stmt->kind == STMT_LOOP && flow->reports)
        check_loop_counter(flow, stmt);
}

static void check_no_diff(void *context, const Expr *expr)
{
    if (expr->kind == EXPR_DETACH && expr->operands[0]->kind == EXPR_LOCAL &&
        name_is(((Context *)context)->c->compile->tokens.items[expr->loc].text, "no_diff"))
        check_error(context, expr->loc, CODE_NOT_DIFFERENTIABLE,
                    "no_diff marks a call; for a value, write detach(...)");
}

static bool is_derived_automatically(const Decl *function)
{
    bool is_marked = decl_has(function, "Differentiable") || decl_has(function, "ForwardDifferentiable") ||
                     decl_has(function, "BackwardDifferentiable");
    return is_marked && !decl_has(function, "ForwardDerivative") &&
           !decl_has(function, "BackwardDerivative") && !decl_has(function, "PrimalSubstitute");
}

void rules_check_derivative_flow(Context *x, const Body *body)
{
    Checker *c = x->c;
    if (!is_derived_automatically(x->decl))
        return;
    Ref function = {x->decl, x->arguments, 0};
    DerivativeRules rules = check_derivative_rules(c, function);
    if (rules.forward.decl || rules.backward.decl || rules.primal_substitute.decl ||
        rules.treat_as_differentiable)
        return;
    const Signature *signature = check_signature(c, function);
    Flow flow = {x,
                 decl_has(x->decl, "ForwardDifferentiable") ? DERIVATIVE_FORWARD : DERIVATIVE_BACKWARD,
                 !signature->result_no_diff,
                 {0},
                 {0},
                 false};
    for (uint32_t i = 0; i < signature->count; i++) {
        const Parameter *parameter = &signature->parameters[i];
        if (!parameter->no_diff && parameter->direction != DIRECTION_OUT)
            map_put(c->arena, &flow.carrying, MAP_KEY(body->parameters[i]), true);
        if (!parameter->no_diff && parameter->direction != DIRECTION_IN)
            map_put(c->arena, &flow.needed, MAP_KEY(body->parameters[i]), true);
    }
    Visitor visitor = {flow_through_statement, flow_through_expression, &flow};
    for (uint32_t round = 0, known = UINT32_MAX;
         round < MOST_ROUNDS && known != flow.carrying.count + flow.needed.count; round++) {
        known = flow.carrying.count + flow.needed.count;
        visit_statement(&visitor, body->block);
    }
    flow.reports = true;
    visit_statement(&visitor, body->block);
    visit_statement(&(Visitor){.expression = check_no_diff, .context = x}, body->block);
}
