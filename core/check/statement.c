// Statements, apart from declarations and switches.

#include "core/check/expression.h"

enum { MOST_COMPILE_TIME_ITERATIONS = 16384 };

static Stmt *block_new(Context *x, Loc loc)
{
    return stmt_new(x, STMT_BLOCK, loc, NULL);
}

static void block_add(Context *x, Stmt *block, Stmt *stmt)
{
    VEC_PUSH(x->c->arena, &block->statements, stmt);
}

static Stmt *misplaced(Context *x, const Node *node, const char *message)
{
    check_error(x, node->loc, CODE_MISPLACED_STATEMENT, "%s", message);
    return block_new(x, node->loc);
}

void check_statements(Context *x, Node *const *nodes, uint32_t count, StmtVec *into)
{
    for (uint32_t i = 0; i < count; i++) {
        if (nodes[i]->kind == NODE_DECLARATIONS)
            VEC_EACH (decl, &nodes[i]->decls)
                check_local_declaration(x, *decl, into);
        else if (nodes[i]->kind != NODE_EMPTY)
            VEC_PUSH(x->c->arena, into, check_statement(x, nodes[i]));
    }
}

static Stmt *check_block(Context *x, Loc loc, Node *const *nodes, uint32_t count)
{
    Stmt *block = block_new(x, loc);
    const Local *mark = local_scope_open(x);
    check_statements(x, nodes, count, &block->statements);
    local_scope_close(x, mark);
    return block;
}

static Stmt *annotated(Context *x, Stmt *stmt, const Node *node)
{
    stmt->annotations = node->modifiers ? annotate(x, node->modifiers) : NULL;
    return stmt;
}

static Variable *add_variable(Context *x, Stmt *block, const Name *name, Expr *value)
{
    Stmt *stmt = stmt_new(x, STMT_VARIABLE, value->loc, value);
    stmt->variable = variable_new(x, name, value->type, value->loc);
    stmt->variable->is_mutable = false;
    block_add(x, block, stmt);
    return stmt->variable;
}

// `if (let name = optional)`
static Stmt *check_if_let(Context *x, const Node *node)
{
    Loc loc = node->loc;
    Stmt *block = block_new(x, loc);
    Expr *value = check_value(x, node->condition);
    if (type_is_prelude(x->c, value->type, "Conditional"))
        value = expr_call_member(x, value, "get", (Arguments){0}, loc);
    if (!expr_is_poison(value) && !type_is_prelude(x->c, value->type, "Optional"))
        value = expr_error(x, value->loc, CODE_TYPE_MISMATCH, "'if let' needs an Optional, not '%s'",
                           type_text(x->c, value->type));
    Variable *optional = add_variable(x, block, NULL, value);
    bool is_valid = !expr_is_poison(value);
    Stmt *test =
        stmt_new(x, STMT_IF, loc, is_valid ? expr_field(x, loc, expr_local(x, loc, optional), 1) : value);
    test->body = block_new(x, loc);

    const Local *mark = local_scope_open(x);
    Expr *content = is_valid ? expr_field(x, loc, expr_local(x, loc, optional), 0) : value;
    local_declare(x, node->name, loc)->variable = add_variable(x, test->body, node->name, content);
    block_add(x, test->body, check_statement(x, node->left));
    local_scope_close(x, mark);
    test->otherwise = node->right ? check_statement(x, node->right) : NULL;
    block_add(x, block, annotated(x, test, node));
    return block;
}

// Slang that is checked for each instance may be valid only in the branch that the instance takes.
static Stmt *check_if(Context *x, const Node *node)
{
    if (node->name)
        return check_if_let(x, node);
    Stmt *stmt = annotated(x, stmt_new(x, STMT_IF, node->loc, check_condition(x, node->condition)), node);
    if (symbol_of(x->c, x->decl)->per_instance && decl_is_slang(x->c, x->decl)) {
        const Expr *known = constant_evaluate(x, stmt->value);
        if (known && known->kind == EXPR_CONSTANT) {
            const Node *taken = known->integer ? node->left : node->right;
            return taken ? check_statement(x, taken) : block_new(x, node->loc);
        }
    }
    stmt->body = check_statement(x, node->left);
    stmt->otherwise = node->right ? check_statement(x, node->right) : NULL;
    return stmt;
}

static Stmt *check_inside(Context *x, Stmt *stmt, const Name *label, const Node *body)
{
    Target target = {stmt, label, x->function->targets};
    x->function->targets = &target;
    Stmt *checked = check_statement(x, body);
    x->function->targets = target.outer;
    return checked;
}

// Before HLSL 2021 a loop's variables stay in the enclosing scope, where they may be declared again.
static void leak_scope(Context *x, const Local *mark)
{
    for (Local *local = (Local *)x->locals; local != mark; local = local->previous)
        local->depth = UINT32_MAX;
    x->function->depth--;
}

static Stmt *check_loop(Context *x, const Node *node, const Name *label)
{
    Stmt *block = block_new(x, node->loc);
    Stmt *loop = annotated(x, stmt_new(x, STMT_LOOP, node->loc, NULL), node);
    const Local *mark = local_scope_open(x);
    if (node->left)
        check_statements(x, &node->left, 1, &block->statements);
    loop->tests_after = node->kind == NODE_DO;
    if (node->condition && !loop->tests_after)
        loop->value = check_condition(x, node->condition);
    loop->step = node->right ? check_value(x, node->right) : NULL;
    loop->body = check_inside(x, loop, label, node->body);
    if (loop->tests_after)
        loop->value = check_condition(x, node->condition);
    if (x->c->dialect->for_variable_leaks && !x->in_prelude)
        leak_scope(x, mark);
    else
        local_scope_close(x, mark);
    block_add(x, block, loop);
    return block->statements.count > 1 ? block : loop;
}

static Stmt *check_labelled(Context *x, const Node *node)
{
    NodeKind kind = node->body->kind;
    if (kind == NODE_FOR || kind == NODE_WHILE || kind == NODE_DO)
        return check_loop(x, node->body, node->name);
    if (kind == NODE_SWITCH)
        return check_switch(x, node->body, node->name);
    Stmt *block = block_new(x, node->loc);
    block_add(x, block, check_inside(x, block, node->name, node->body));
    return block;
}

static bool is_target_of(const Target *target, const Node *jump)
{
    if (jump->name)
        return target->label == jump->name;
    return target->stmt->kind == STMT_LOOP || (target->stmt->kind == STMT_SWITCH && jump->kind == NODE_BREAK);
}

static Stmt *check_jump(Context *x, const Node *node)
{
    bool is_break = node->kind == NODE_BREAK;
    const Target *target = x->function->targets;
    while (target && !is_target_of(target, node))
        target = target->outer;
    if (!target && x->function->in_defer)
        return misplaced(x, node, "a deferred statement cannot be left with 'break' or 'continue'");
    if (!target && node->name)
        return misplaced(
            x, node,
            arena_printf(x->c->arena, "no enclosing statement has the label '%s'", node->name->text));
    if (!target)
        return misplaced(x, node,
                         is_break ? "'break' is not inside a loop or a switch"
                                  : "'continue' is not inside a loop");
    Stmt *stmt = stmt_new(x, is_break ? STMT_BREAK : STMT_CONTINUE, node->loc, NULL);
    stmt->target = target->stmt;
    stmt->target->is_target |= is_break;
    return stmt;
}

// A lambda's first return settles its result, and the others must agree.
static Expr *lambda_result(Context *x, const Node *node)
{
    Function *function = x->function;
    Expr *value = node->left ? check_value(x, node->left) : NULL;
    const Type *type = value ? value->type : x->c->void_type;
    if (!function->result || function->result->kind == TYPE_ERROR)
        function->result = type;
    else if (type != function->result && type->kind != TYPE_ERROR)
        return expr_error(x, node->loc, CODE_BAD_RETURN, "this lambda returns both '%s' and '%s'",
                          type_text(x->c, function->result), type_text(x->c, type));
    return value;
}

static Expr *returned_value(Context *x, const Node *node)
{
    const Function *function = x->function;
    if (function->closure)
        return lambda_result(x, node);
    if (function->is_constructor && node->left)
        return check_as(x, node->left, function->result);
    if (function->is_constructor)
        return expr_local(x, node->loc, x->self);
    if (!node->left) {
        if (function->result->kind != TYPE_VOID && function->result->kind != TYPE_ERROR)
            check_error(x, node->loc, CODE_BAD_RETURN, "this function must return a '%s'",
                        type_text(x->c, function->result));
        return NULL;
    }
    if (function->result->kind != TYPE_VOID && !function->returns_place)
        return check_as(x, node->left, function->result);
    Expr *value = check_value(x, node->left);
    if (expr_is_poison(value))
        return value;
    if (!function->returns_place && value->type->kind != TYPE_VOID)
        return expr_error(x, node->loc, CODE_BAD_RETURN, "a void function cannot return a value");
    if (function->returns_place && value->type != function->result)
        return expr_error(x, node->loc, CODE_BAD_RETURN, "this must return a variable of type '%s'",
                          type_text(x->c, function->result));
    if (function->returns_place && x->decl->kind == DECL_FUNCTION && !x->in_prelude)
        require_assignable(x, value, "what a 'Ref' names");
    expr_mark_written(value);
    return value;
}

static Stmt *check_return(Context *x, const Node *node)
{
    if (x->function->in_defer)
        return misplaced(x, node, "a deferred statement cannot return");
    Expr *value = returned_value(x, node);
    if (!value || value->type->kind != TYPE_VOID)
        return stmt_new(x, STMT_RETURN, node->loc, value);
    Stmt *block = block_new(x, node->loc);
    block_add(x, block, stmt_new(x, STMT_EXPRESSION, node->loc, value));
    block_add(x, block, stmt_new(x, STMT_RETURN, node->loc, NULL));
    return block;
}

// Nothing may leave a deferred statement, so it sees no loops and no handlers around it.
static Stmt *check_defer(Context *x, const Node *node)
{
    Function *function = x->function;
    Function outside = *function;
    function->in_defer = true;
    function->targets = NULL;
    function->handlers = NULL;
    function->throws = NULL;
    Stmt *stmt = stmt_new(x, STMT_DEFER, node->loc, NULL);
    stmt->body = check_statement(x, node->body);
    function->in_defer = outside.in_defer;
    function->targets = outside.targets;
    function->handlers = outside.handlers;
    function->throws = outside.throws;
    return stmt;
}

static Stmt *check_throw(Context *x, const Node *node)
{
    Expr *error = check_value(x, node->left);
    const Handler *handler = x->function->handlers;
    while (handler && handler->type && handler->type != error->type)
        handler = handler->outer;
    if (!handler && x->function->throws)
        error = convert(x, error, x->function->throws);
    else if (!handler && !expr_is_poison(error))
        check_error(x, node->loc, CODE_UNHANDLED_ERROR, "nothing catches this error, and %s",
                    x->function->in_defer ? "it cannot leave a deferred statement"
                                          : "the function has no 'throws'");
    return stmt_new(x, STMT_THROW, node->loc, error);
}

static Stmt *check_catch(Context *x, const Node *node)
{
    Stmt *stmt = stmt_new(x, STMT_CATCH, node->loc, NULL);
    const Decl *caught = node->decl;
    Handler handler = {caught && caught->type ? check_type(x, caught->type) : NULL, x->function->handlers};
    x->function->handlers = &handler;
    stmt->body = check_statement(x, node->body);
    x->function->handlers = handler.outer;

    const Local *mark = local_scope_open(x);
    if (caught && handler.type) {
        stmt->variable = variable_new(x, caught->name, handler.type, caught->loc);
        stmt->variable->is_mutable = stmt->variable->is_written = true;
        local_declare(x, caught->name, caught->loc)->variable = stmt->variable;
    }
    stmt->otherwise = check_statement(x, node->left);
    local_scope_close(x, mark);
    return stmt;
}

static int64_t range_bound(Context *x, const Node *node)
{
    Expr *bound = check_as(x, node, x->c->int_type);
    const Type *known = constant_as_type(x, bound);
    if (known && known->kind == TYPE_VALUE)
        return known->value;
    if (!expr_is_poison(bound))
        check_error(x, node->loc, CODE_NOT_CONSTANT, "the range of '$for' must be constant");
    return 0;
}

static Stmt *check_compile_time_for(Context *x, const Node *node)
{
    Stmt *block = block_new(x, node->loc);
    int64_t first = node->left ? range_bound(x, node->left) : 0;
    int64_t end = range_bound(x, node->right);
    uint64_t count = end > first ? (uint64_t)end - (uint64_t)first : 0;
    if (count > MOST_COMPILE_TIME_ITERATIONS - x->function->repetitions)
        report_fatal(x->c->compile, node->loc, CODE_LIMIT,
                     "'$for' may repeat at most %d times in one function", MOST_COMPILE_TIME_ITERATIONS);
    x->function->repetitions += (uint32_t)count;
    for (int64_t i = first; i < end; i++) {
        const Local *mark = local_scope_open(x);
        local_declare(x, node->name, node->loc)->value = expr_integer(x, node->loc, x->c->int_type, i);
        block_add(x, block, check_statement(x, node->body));
        local_scope_close(x, mark);
    }
    return block;
}

// A type or a function may stand alone, to no effect.
static Stmt *check_expression_statement(Context *x, const Node *node)
{
    Expr *expr = check_any(x, node->left);
    if (expr->kind == EXPR_TYPE)
        return block_new(x, node->loc);
    return stmt_new(x, STMT_EXPRESSION, node->loc, expr_value(x, expr));
}

Stmt *check_statement(Context *x, const Node *node)
{
    switch (node->kind) {
    case NODE_BLOCK: return check_block(x, node->loc, node->items.items, node->items.count);
    case NODE_DECLARATIONS: return check_block(x, node->loc, (Node *[]){(Node *)node}, 1);
    case NODE_EXPRESSION: return check_expression_statement(x, node);
    case NODE_IF: return check_if(x, node);
    case NODE_FOR:
    case NODE_WHILE:
    case NODE_DO: return check_loop(x, node, NULL);
    case NODE_SWITCH: return check_switch(x, node, NULL);
    case NODE_TARGET_SWITCH: return check_target_switch(x, node);
    case NODE_CASE:
    case NODE_DEFAULT: return misplaced(x, node, "a case label must stand directly inside a switch");
    case NODE_LABEL: return check_labelled(x, node);
    case NODE_BREAK:
    case NODE_CONTINUE: return check_jump(x, node);
    case NODE_RETURN: return check_return(x, node);
    case NODE_DISCARD: return stmt_new(x, STMT_DISCARD, node->loc, NULL);
    case NODE_DEFER: return check_defer(x, node);
    case NODE_THROW: return check_throw(x, node);
    case NODE_CATCH: return check_catch(x, node);
    case NODE_COMPILE_TIME_FOR: return check_compile_time_for(x, node);
    default: return block_new(x, node->loc);
    }
}
