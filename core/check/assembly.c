// Slang's spirv_asm blocks. Only the expressions and types in them are checked here; the SPIR-V back end
// reads the rest by the grammar.

#include "core/check/expression.h"

static AssemblyItem check_item(Context *x, const Node *node)
{
    AssemblyItem item = {.syntax = node};
    if (node->item == ASSEMBLY_TYPE || node->item == ASSEMBLY_BUILTIN)
        item.type = check_type(x, node->left);
    else if (node->left)
        item.value = check_value(x, node->left);
    const Type *type = item.type;
    if (type && type->kind == TYPE_POINTER && type->arguments->count > 1 && type->arguments->items[1]->value)
        check_error(x, node->loc, CODE_UNSUPPORTED, "spirv_asm cannot name a pointer to groupshared memory");
    if (node->item == ASSEMBLY_PLACE && item.value) {
        expr_mark_written(item.value);
        item.value = expr_new(x, EXPR_PLACE, node->loc, item.value->type, ARGUMENTS(item.value));
    }
    return item;
}

// Unless it is stated, the block has the type that stands before `result`.
Expr *check_assembly(Context *x, const Node *node)
{
    Expr *expr =
        expr_leaf(x, EXPR_ASSEMBLY, node->loc, node->left ? check_type(x, node->left) : x->c->void_type);
    body_keep_syntax(x);
    const Type *previous = NULL;
    const Node *result = NULL;
    VEC_EACH (each, &node->items) {
        AssemblyItem item = check_item(x, *each);
        if (result && (*each)->item == ASSEMBLY_OPCODE && !x->in_prelude) {
            check_error(x, result->loc, CODE_BAD_ARGUMENTS,
                        "'result' belongs in the block's last instruction");
            result = NULL;
        }
        if ((*each)->item == ASSEMBLY_WORD && name_is((*each)->name, "result"))
            result = *each;
        if (!node->left && previous && result == *each)
            expr->type = previous;
        previous = item.type;
        bool is_pack = item.value && item.value->type->kind == TYPE_PACK;
        Arguments values = is_pack ? arguments_spread(x, ARGUMENTS(item.value)) : (Arguments){&item.value, 1};
        for (uint32_t i = 0; i < values.count; i++)
            VEC_PUSH(x->c->arena, &expr->assembly, (AssemblyItem){item.syntax, values.items[i], item.type});
    }
    return expr;
}
