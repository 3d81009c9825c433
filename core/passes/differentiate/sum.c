// Zeroes and adds differentials, with the user's own functions or else member by member. One may hold more
// than floats, such as the tag of an interface value; the two terms then agree on it, unless one of them is a
// zero.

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
    if (type->sum)
        ir_store(b, place, ir_call(b, type->sum, (IrRef[]){ir_load(b, place), value}, 2));
    else if (type->kind == IR_TYPE_SCALAR || type->kind == IR_TYPE_VECTOR)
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

static bool has_own_zero(const IrType *type)
{
    if (type->kind == IR_TYPE_ARRAY)
        return has_own_zero(type->element);
    bool has = type->zero;
    for (uint32_t i = 0; !has && type->kind == IR_TYPE_STRUCT && i < type->count; i++)
        has = has_own_zero(type->fields[i].type);
    return has;
}

static IrRef build_zero(IrBuilder *b, const IrType *type)
{
    if (type->zero)
        return ir_call(b, type->zero, NULL, 0);
    if (!has_own_zero(type))
        return ir_zero(b->module, type);
    IrRef *members = ARENA_ARRAY(b->module->arena, IrRef, type->count);
    for (uint32_t i = 0; i < type->count; i++)
        members[i] =
            i && type->kind == IR_TYPE_ARRAY ? members[0] : build_zero(b, ir_type_member(b->module, type, i));
    return ir_build(b, IR_CONSTRUCT, type, members, type->count);
}

IrRef differential_zero(Differentiator *d, IrRef function, const IrType *type)
{
    if (type->kind != IR_TYPE_STRUCT && type->kind != IR_TYPE_ARRAY)
        return ir_zero(d->module, type);
    uint64_t key = (uint64_t)function << 32 | type->id;
    if (!map_get(&d->zeros, key)) {
        IrBuilder b = {.module = d->module};
        ir_insert_at_start(&b, ir_body(d->module, function));
        map_put(d->module->arena, &d->zeros, key, build_zero(&b, type));
    }
    return (IrRef)map_get(&d->zeros, key);
}

static bool is_same_part(IrModule *module, IrRef a, IrRef b)
{
    int64_t first = 0, second = 0;
    return a == b || (ir_op(module, a) == IR_EXTRACT && ir_op(module, b) == IR_EXTRACT &&
                      ir_as_integer(module, ir_operand(module, a, 1), &first) &&
                      ir_as_integer(module, ir_operand(module, b, 1), &second) && first == second &&
                      is_same_part(module, ir_operand(module, a, 0), ir_operand(module, b, 0)));
}

static bool is_sum_of(IrBuilder *b, IrRef value, IrRef left, IrRef right)
{
    IrModule *module = b->module;
    const IrType *type = ir_type_of(module, value);
    if (ir_op(module, value) == IR_ADD)
        return is_same_part(module, ir_operand(module, value, 0), left) &&
               is_same_part(module, ir_operand(module, value, 1), right);
    bool is_sum = type->kind >= IR_TYPE_VECTOR && type->kind <= IR_TYPE_STRUCT;
    for (uint32_t i = 0; is_sum && i < type->count; i++)
        is_sum = is_sum_of(b, ir_extract(b, value, i), ir_extract(b, left, i), ir_extract(b, right, i));
    return is_sum;
}

bool differential_sums_members(IrModule *module, IrRef sum)
{
    IrRef left = ir_inst(module, ir_body(module, sum))->first,
          end = ir_terminator(module, ir_body(module, sum));
    IrBuilder b = {.module = module};
    ir_insert_before(&b, end);
    return ir_op(module, end) == IR_RETURN &&
           is_sum_of(&b, ir_operand(module, end, 0), left, ir_next(module, left));
}
