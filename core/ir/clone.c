// Copies instructions, constructs and functions.

#include "core/ir/clone.h"

IrCloner ir_cloner(IrModule *module)
{
    return (IrCloner){.b = {.module = module}, .copies = {.module = module}};
}

void ir_clone_map(IrCloner *cloner, IrRef original, IrRef copy)
{
    ir_table_set(&cloner->copies, original, copy);
}

IrRef ir_cloned(const IrCloner *cloner, IrRef original)
{
    const IrModule *module = cloner->b.module;
    if (ir_op(module, original) == IR_ALIAS)
        original = ir_resolve(module, original);
    IrRef copy = ir_table_get(&cloner->copies, original);
    if (!copy)
        return original;
    return ir_op(module, copy) == IR_ALIAS ? ir_resolve(module, copy) : copy;
}

static void clone_name(IrCloner *cloner, IrRef original, IrRef copy)
{
    if (cloner->b.module->keeps_names)
        ir_name_value(cloner->b.module, copy, ir_value_name(cloner->b.module, original));
}

static void fill_block(IrCloner *cloner, IrRef original, IrRef copy)
{
    IrModule *module = cloner->b.module;
    const IrInst *block = ir_inst(module, original);
    ir_inst(module, copy)->flags = block->flags;
    for (uint32_t i = 0; i < block->count; i++)
        ir_add_operand(module, copy, ir_cloned(cloner, block->operands[i]));

    IrBuilder outer = cloner->b;
    ir_insert_at_end(&cloner->b, copy);
    ir_clone_from(cloner, block->first);
    cloner->b = outer;
}

static IrRef clone_construct(IrCloner *cloner, IrRef original)
{
    IrModule *module = cloner->b.module;
    const IrInst *inst = ir_inst(module, original);
    int64_t condition;
    if (inst->op == IR_IF && ir_as_integer(module, ir_cloned(cloner, inst->operands[0]), &condition)) {
        IrRef scope = ir_scope(&cloner->b);
        ir_clone_map(cloner, original, scope);
        fill_block(cloner, ir_block(module, original, !condition), ir_block(module, scope, 0));
        return scope;
    }

    IrRef copy = ir_emit(&cloner->b, &(IrInst){.op = inst->op, .flags = inst->flags, .bits = inst->bits});
    ir_clone_map(cloner, original, copy);
    for (uint32_t i = 0; i < inst->count; i++) {
        if (ir_op(module, inst->operands[i]) == IR_BLOCK)
            fill_block(cloner, inst->operands[i], ir_add_block(module, copy));
        else
            ir_add_operand(module, copy, ir_cloned(cloner, inst->operands[i]));
    }
    return copy;
}

IrRef ir_clone(IrCloner *cloner, IrRef original)
{
    IrModule *module = cloner->b.module;
    IrInst pattern = *ir_inst(module, original);
    cloner->b.loc = pattern.loc ? pattern.loc : cloner->default_loc;
    if (ir_op_traits(pattern.op) & IR_TRAIT_CONSTRUCT)
        return clone_construct(cloner, original);

    IrRef few[16];
    const IrRef *operands = pattern.operands;
    pattern.operands =
        pattern.count <= COUNT_OF(few) ? few : ARENA_ARRAY(module->arena, IrRef, pattern.count);
    for (uint32_t i = 0; i < pattern.count; i++)
        pattern.operands[i] = ir_cloned(cloner, operands[i]);
    IrRef copy = ir_fold(&cloner->b, &pattern);
    if (!copy)
        copy = ir_emit(&cloner->b, &pattern);
    else if (pattern.flags & IR_FLAG_PRECISE)
        ir_add_flags(module, copy, IR_FLAG_PRECISE);
    ir_clone_map(cloner, original, copy);
    clone_name(cloner, original, copy);
    return copy;
}

void ir_clone_from(IrCloner *cloner, IrRef first)
{
    for (IrRef each = first; each; each = ir_next(cloner->b.module, each))
        if (!cloner->intercept || !cloner->intercept(cloner, each))
            ir_clone(cloner, each);
}

void ir_clone_block(IrCloner *cloner, IrRef block)
{
    IrBuilder start = {.module = cloner->b.module};
    ir_insert_at_start(&start, block);
    ir_clone_from(cloner, start.before);
}

IrRef ir_clone_function(IrCloner *cloner, IrRef function)
{
    IrModule *module = cloner->b.module;
    const IrFunction *original = ir_inst(module, function)->function;
    IrRef ref = ir_function(module, original->name, original->result, ir_inst(module, function)->loc);
    IrFunction *copy = ir_inst(module, ref)->function;
    IrRef body = copy->body;
    *copy = *original;
    copy->body = body;
    copy->parameter_count = 0;
    copy->exported = false;

    IrRef parameter = ir_inst(module, original->body)->first;
    for (uint32_t i = 0; i < original->parameter_count; i++, parameter = ir_inst(module, parameter)->next)
        if (!ir_table_get(&cloner->copies, parameter))
            ir_clone_map(cloner, parameter,
                         ir_function_add_parameter(module, ref, ir_type_of(module, parameter),
                                                   original->parameters[i]));

    IrBuilder outer = cloner->b;
    ir_insert_at_end(&cloner->b, body);
    ir_clone_block(cloner, original->body);
    cloner->b = outer;
    return ref;
}
