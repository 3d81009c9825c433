// `switch`, and `__target_switch`, which the checker settles by itself.

#include "core/check/expression.h"
#include "core/ir/ir.h"

#include <string.h>

typedef struct Switch {
    Stmt *stmt;
    Stmt *current; // the case that statements go to
    bool is_open;  // no statement has followed its labels yet
    bool has_default;
    Map seen;
} Switch;

static Expr *check_selector(Context *x, const Node *node)
{
    Checker *c = x->c;
    Expr *value = check_value(x, node);
    const Type *type = value->type;
    if (expr_is_poison(value) || type->kind == TYPE_ENUM)
        return value;
    uint32_t scalars = type_scalars(c, type_element(type));
    bool is_single = scalars && (type == type_element(type) || type_component_count(type) == 1);
    if (is_single && !(scalars & SCALARS_FLOAT))
        return convert_numeric(x, value, type_plain(c, type_element(type)));
    if (is_single && !c->dialect->is_slang)
        return convert_numeric(x, value, c->int_type);
    return expr_error(x, value->loc, CODE_TYPE_MISMATCH, "a switch needs an integer or an enum, not '%s'",
                      type_text(c, type));
}

static void add_label(Context *x, Switch *s, const Node *node)
{
    const Type *type = s->stmt->value->type;
    Expr *label = check_value(x, node->left);
    if (expr_is_poison(label) || type->kind == TYPE_ERROR)
        return;
    bool mixes_enum = (label->type->kind == TYPE_ENUM) != (type->kind == TYPE_ENUM) &&
                      (label->type->kind == TYPE_SCALAR || type->kind == TYPE_SCALAR);
    label = mixes_enum ? convert_numeric(x, label, type) : convert(x, label, type);
    const Type *known = constant_as_type(x, label);
    if (!known && !expr_is_poison(label))
        check_error(x, node->loc, CODE_NOT_CONSTANT, "a case needs a constant");
    else if (known && map_get(&s->seen, MAP_KEY(known)))
        check_error(x, node->loc, CODE_BAD_CASE, "an earlier case has the same value");
    map_put(x->c->arena, &s->seen, MAP_KEY(known), true);
    if (known && known->kind == TYPE_VALUE)
        label = expr_integer(x, label->loc, type, known->value);
    VEC_PUSH(x->c->arena, &s->current->labels, label);
}

static void add_case(Context *x, Switch *s, const Node *node)
{
    if (!s->is_open) {
        s->current = stmt_new(x, STMT_CASE, node->loc, NULL);
        VEC_PUSH(x->c->arena, &s->stmt->statements, s->current);
        s->is_open = true;
    }
    if (node->kind == NODE_CASE) {
        add_label(x, s, node);
        return;
    }
    if (s->has_default)
        check_error(x, node->loc, CODE_BAD_CASE, "this switch already has a default");
    s->has_default = s->current->is_default = true;
}

// What comes before the first label never runs, but the cases can use its variables.
static void declare_unreached(Context *x, Node *node, Stmt *block)
{
    StmtVec unreached = {0};
    check_statements(x, &node, 1, &unreached);
    VEC_EACH (each, &unreached) {
        if ((*each)->kind != STMT_VARIABLE)
            continue;
        if (!(*each)->variable->constant)
            (*each)->value = NULL;
        VEC_PUSH(x->c->arena, &block->statements, *each);
    }
}

static bool holds_labels(const Node *node)
{
    if (node->kind == NODE_BLOCK)
        VEC_EACH (item, &node->items)
            if ((*item)->kind == NODE_CASE || (*item)->kind == NODE_DEFAULT)
                return true;
    return false;
}

static void add_items(Context *x, Switch *s, const NodeVec *items, Stmt *block)
{
    VEC_EACH (item, items) {
        if ((*item)->kind == NODE_CASE || (*item)->kind == NODE_DEFAULT) {
            add_case(x, s, *item);
        } else if (holds_labels(*item) && !x->c->dialect->is_slang) { // as in C, braces do not hide them
            const Local *mark = local_scope_open(x);
            add_items(x, s, &(*item)->items, block);
            local_scope_close(x, mark);
        } else if (s->current) {
            s->is_open = false;
            check_statements(x, item, 1, &s->current->statements);
        } else {
            declare_unreached(x, *item, block);
        }
    }
}

Stmt *check_switch(Context *x, const Node *node, const Name *label)
{
    Stmt *block = stmt_new(x, STMT_BLOCK, node->loc, NULL);
    Switch s = {.stmt = stmt_new(x, STMT_SWITCH, node->loc, check_selector(x, node->condition))};
    s.stmt->annotations = node->modifiers ? annotate(x, node->modifiers) : NULL;
    Target target = {s.stmt, label, x->function->targets};
    x->function->targets = &target;
    const Local *mark = local_scope_open(x);
    add_items(x, &s, &node->items, block);
    local_scope_close(x, mark);
    x->function->targets = target.outer;
    VEC_PUSH(x->c->arena, &block->statements, s.stmt);
    return block->statements.count > 1 ? block : s.stmt;
}

static bool names_target(const Checker *c, const Name *name)
{
    if (c->options->target == KILN_TARGET_WGSL)
        return name_is(name, "wgsl");
    return strncmp(name->text, "spirv", 5) == 0 || strncmp(name->text, "spv", 3) == 0 ||
           strncmp(name->text, "SPV_", 4) == 0;
}

// It is an error only if the program can reach it.
static Stmt *missing_target(Context *x, Loc loc)
{
    Checker *c = x->c;
    Expr *text = expr_leaf(x, EXPR_STRING, loc, c->string);
    text->name = name_of(c->compile->names, "this __target_switch has no case for the target");
    Expr *require =
        expr_new(x, EXPR_IR, loc, c->void_type, ARGUMENTS(expr_integer(x, loc, c->bool_type, false), text));
    require->index = IR_REQUIRE;
    return stmt_new(x, STMT_EXPRESSION, loc, require);
}

Stmt *check_target_switch(Context *x, const Node *node)
{
    Stmt *block = stmt_new(x, STMT_BLOCK, node->loc, NULL);
    if (node->is_scoped) {
        check_error(x, node->loc, CODE_UNSUPPORTED, "Kiln does not support __stage_switch");
        return block;
    }
    const Node *chosen = NULL;
    VEC_EACH (item, &node->items)
        if (names_target(x->c, (*item)->name) ? !chosen || name_is(chosen->name, "default")
                                              : !chosen && name_is((*item)->name, "default"))
            chosen = *item;
    if (!chosen)
        return missing_target(x, node->loc);

    // To `break` it is a switch, but it is lowered as a block.
    block->kind = STMT_SWITCH;
    Target target = {block, NULL, x->function->targets};
    x->function->targets = &target;
    Stmt *body = check_statement(x, chosen->body);
    x->function->targets = target.outer;
    block->kind = STMT_BLOCK;
    VEC_PUSH(x->c->arena, &block->statements, body);
    return block;
}
