// Adds differentials, member by member. One may hold more than floats, such as the tag of an interface
// value; the two terms then agree on it, unless one of them is a zero.

#include "core/passes/differentiate/differentiate.h"

enum { UNROLLED_LIMIT = 32 };

static void accumulate_in_loop(IrBuilder *b, IrRef place, IrRef value)
{
    IrModule *module = b->module;
    IrRef loop = ir_loop(b);
    IrRef index = ir_add_parameter(module, ir_block(module, loop, 0), ir_type_scalar(module, SCALAR_U32));
    ir_add_operand(module, loop, ir_uint(module, 0));

    IrBuilder inner = {.module = module, .loc = b->loc, .block = ir_block(module, loop, 1)};
    ir_jump(&inner, IR_REPEAT, loop, (IrRef[]){ir_binary(&inner, IR_ADD, index, ir_uint(module, 1))}, 1);
    ir_insert_at_end(&inner, ir_block(module, loop, 0));
    differential_accumulate(&inner, ir_access_at(&inner, place, index), ir_extract_at(&inner, value, index));
    IrRef test = ir_if(
        &inner, ir_binary(&inner, IR_LESS, index, ir_uint(module, ir_type_of(module, value)->count - 1)));
    ir_build(&inner, IR_UNREACHABLE, NULL, NULL, 0);
    for (uint32_t i = 0; i < 2; i++) {
        ir_insert_at_end(&inner, ir_block(module, test, i));
        ir_jump(&inner, i ? IR_EXIT : IR_CONTINUE, loop, NULL, 0);
    }
}

void differential_accumulate(IrBuilder *b, IrRef place, IrRef value)
{
    const IrType *type = ir_type_of(b->module, value);
    if (ir_is_number(b->module, value, 0))
        return;
    if (type->kind == IR_TYPE_SCALAR || type->kind == IR_TYPE_VECTOR)
        ir_store(b, place,
                 ir_binary(b, scalar_is_float(type->scalar) ? IR_ADD : IR_OR, ir_load(b, place), value));
    else if (type->kind > IR_TYPE_STRUCT)
        ir_store(b, place, value);
    else if (type->kind == IR_TYPE_ARRAY && type->count > UNROLLED_LIMIT)
        accumulate_in_loop(b, place, value);
    else
        for (uint32_t i = 0; i < type->count; i++)
            differential_accumulate(b, ir_access(b, place, i), ir_extract(b, value, i));
}

IrRef differential_add(IrBuilder *b, IrRef left, IrRef right)
{
    const IrType *type = ir_type_of(b->module, left);
    if (type->kind <= IR_TYPE_VECTOR)
        return ir_binary(b, IR_ADD, left, right);
    IrRef sum = ir_local(b, type, NULL);
    ir_store(b, sum, left);
    differential_accumulate(b, sum, right);
    return ir_load(b, sum);
}
