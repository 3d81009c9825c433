// At run time a string is its hash, as in slangc, whose applications compute the same hash on the host.
// An instruction that wants the text gets it back from the constant.

#include "core/lower/context.h"

IrRef lower_string(Lowering *l, const Name *text)
{
    uint32_t hash = 0;
    for (uint32_t i = 0; i < text->length; i++)
        hash = hash * 65599 + (uint32_t)(int8_t)text->text[i];
    IrRef constant = ir_uint(l->module, hash);
    map_put_pointer(l->arena, &l->strings, constant, text);
    return constant;
}

IrRef lower_operand(Lowering *l, const Expr *expr)
{
    IrRef value = lower_value(l, expr);
    if (expr->type->kind != TYPE_STRING)
        return value;
    const Name *text = map_get_pointer(&l->strings, value);
    if (!text)
        lower_fail(l, 0, CODE_NOT_CONSTANT, "this string must be a literal");
    return ir_string(l->module, text);
}
