// Warns of a function that can reach its end without returning a value.

#include "core/check/rules/rules.h"

typedef struct Flow {
    Arena *arena;
    Map left; // the statements that a reachable break names
} Flow;

static bool falls_through(Flow *flow, const Stmt *stmt);

static bool is_always_true(const Expr *condition)
{
    return !condition || (condition->kind == EXPR_CONSTANT && condition->integer);
}

static bool list_falls_through(Flow *flow, const StmtVec *statements)
{
    VEC_EACH (each, statements)
        if (!falls_through(flow, *each))
            return false;
    return true;
}

// A switch over an enum is taken to cover it.
static bool switch_falls_through(Flow *flow, const Stmt *stmt)
{
    bool is_covered = stmt->value->type->kind == TYPE_ENUM, last_falls = true;
    VEC_EACH (each, &stmt->statements) {
        is_covered |= (*each)->is_default;
        last_falls = list_falls_through(flow, &(*each)->statements);
    }
    return last_falls || !is_covered;
}

static bool reaches_own_end(Flow *flow, const Stmt *stmt)
{
    switch (stmt->kind) {
    case STMT_BLOCK: return list_falls_through(flow, &stmt->statements);
    case STMT_SWITCH: return switch_falls_through(flow, stmt);
    case STMT_IF:
    case STMT_CATCH: {
        bool first = falls_through(flow, stmt->body);
        bool is_certain = stmt->kind == STMT_IF && is_always_true(stmt->value);
        return (!is_certain && falls_through(flow, stmt->otherwise)) || first;
    }
    case STMT_LOOP:
        return (falls_through(flow, stmt->body) || !stmt->tests_after) && !is_always_true(stmt->value);
    case STMT_BREAK: map_put(flow->arena, &flow->left, MAP_KEY(stmt->target), true); return false;
    case STMT_CONTINUE:
    case STMT_RETURN:
    case STMT_DISCARD:
    case STMT_THROW: return false;
    default: return true;
    }
}

static bool falls_through(Flow *flow, const Stmt *stmt)
{
    return !stmt || reaches_own_end(flow, stmt) || map_get(&flow->left, MAP_KEY(stmt));
}

static void note_return(void *context, const Stmt *stmt)
{
    *(bool *)context |= stmt->kind == STMT_RETURN || stmt->kind == STMT_THROW || stmt->kind == STMT_DISCARD;
}

void rules_check_returns(Context *x, const Body *body)
{
    const Type *result = x->function ? x->function->result : NULL;
    if (!result || result == x->c->void_type || !decl_has_body(x->decl) ||
        !falls_through(&(Flow){.arena = x->c->arena}, body->block))
        return;
    bool returns_somewhere = false;
    visit_statement(&(Visitor){.statement = note_return, .context = &returns_somewhere}, body->block);
    Loc end = x->decl->body.end - 1;
    if (returns_somewhere || x->c->dialect->is_slang)
        check_warning(x, end, CODE_MISSING_RETURN, "'%s' can reach its end without returning a value",
                      x->decl->name->text);
    else
        check_error(x, end, CODE_MISSING_RETURN, "'%s' never returns a value", x->decl->name->text);
}
