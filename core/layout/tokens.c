// Resources that are chosen at run time. Neither target can hold a resource in a variable, so such a value
// becomes a token: a number for its slot, and its index there. Tokens flow like any other data. Each use
// becomes a switch over the slots of that type that were ever made into tokens, which folds if the number is
// known.

#include "core/layout/resolver.h"

static const IrType *struct_of_tokens(Resolver *resolver, const IrType *type)
{
    IrModule *module = resolver->module;
    IrField *fields = arena_copy(module->arena, type->fields, sizeof *fields * type->count);
    for (uint32_t i = 0; i < type->count; i++)
        fields[i].type = token_type(resolver, fields[i].type);
    IrType *result = ir_type_struct(module, type->name);
    ir_type_set_fields(module, result, fields, type->count);
    return result;
}

const IrType *token_type(Resolver *resolver, const IrType *type)
{
    IrModule *module = resolver->module;
    if (type->kind == IR_TYPE_PLACE)
        return ir_type_place(module, token_type(resolver, type->element));
    if (!has_resources(type))
        return type;
    if (is_resource_type(type))
        return ir_type_vector(module, SCALAR_U32, 2);
    if (type->kind == IR_TYPE_ARRAY)
        return ir_type_array(module, token_type(resolver, type->element), type->count);
    const IrType *known = map_get_pointer(&resolver->token_types, type->id);
    if (!known) {
        known = struct_of_tokens(resolver, type);
        map_put_pointer(module->arena, &resolver->token_types, type->id, known);
    }
    return known;
}

const IrType *token_declared_type(const Resolver *resolver, IrRef ref)
{
    const IrType *declared = map_get_pointer(&resolver->declared_types, ref);
    return declared ? declared : ir_type_of(resolver->module, ref);
}

void token_retype(Resolver *resolver, IrRef ref)
{
    IrInst *inst = ir_inst(resolver->module, ref);
    map_put_pointer(resolver->module->arena, &resolver->declared_types, ref, inst->type);
    inst->type = token_type(resolver, inst->type);
}

static IrRef token_of_slot(Resolver *resolver, Path path, const IrType *type)
{
    IrBuilder *b = &resolver->builder;
    if (!path.slot->token) {
        VEC_PUSH(b->module->arena, &resolver->candidates, path.slot);
        path.slot->token = resolver->candidates.count;
    }
    IrRef index = path.index ? ir_convert(b, path.index, SCALAR_U32) : ir_uint(b->module, 0);
    return IR_BUILD(b, IR_CONSTRUCT, token_type(resolver, type), ir_uint(b->module, path.slot->token), index);
}

IrRef token_of_path(Resolver *resolver, Path path, const IrType *type)
{
    IrBuilder *b = &resolver->builder;
    IrModule *module = resolver->module;
    if (type->kind == IR_TYPE_PLACE) {
        IrRef copy = ir_local(b, token_type(resolver, type->element), NULL);
        ir_store(b, copy, token_of_path(resolver, path, type->element));
        return copy;
    }
    if (!path.slot)
        return path.data ? ir_load(b, path.data) : ir_zero(module, type);
    if (is_resource_type(type))
        return token_of_slot(resolver, path, type);
    if (!type->count)
        report_fatal(module->compile, b->loc, CODE_UNSUPPORTED,
                     "an unbounded array of resources cannot be copied or chosen at run time");
    IrRef *members = ARENA_ARRAY(module->arena, IrRef, type->count);
    for (uint32_t i = 0; i < type->count; i++)
        members[i] = token_of_path(resolver, resolver_step(resolver, path, ir_uint(module, i)),
                                   ir_type_member(module, type, i));
    return ir_build(b, IR_CONSTRUCT, token_type(resolver, type), members, type->count);
}

IrRef token_of_constant(Resolver *resolver, IrRef constant)
{
    IrModule *module = resolver->module;
    const IrInst *inst = ir_inst(module, constant);
    if (!inst->type || !has_resources(inst->type))
        return constant;
    const IrType *type = token_type(resolver, inst->type);
    if (inst->op != IR_COMPOSITE)
        return inst->op == IR_UNDEFINED ? ir_undefined(module, type) : ir_zero(module, type);
    IrRef *members = ARENA_ARRAY(module->arena, IrRef, inst->count);
    for (uint32_t i = 0; i < inst->count; i++)
        members[i] = token_of_constant(resolver, inst->operands[i]);
    return ir_build(&resolver->builder, IR_CONSTRUCT, type, members, inst->count);
}

void token_replace_unset(Resolver *resolver, IrRef use)
{
    IrModule *module = resolver->module;
    for (uint32_t i = 0; i < ir_inst(module, use)->count; i++) {
        IrRef operand = ir_operand(module, use, i);
        const IrInst *inst = ir_inst(module, operand);
        if ((inst->op != IR_UNDEFINED && inst->op != IR_ZERO) || !is_resource_type(inst->type))
            continue;
        IrRef parts[] = {ir_uint(module, 0), ir_uint(module, 0)};
        ir_insert_before(&resolver->builder, use);
        IrRef token =
            ir_emit(&resolver->builder,
                    &(IrInst){.op = IR_CONSTRUCT, .type = inst->type, .operands = parts, .count = 2});
        token_retype(resolver, token);
        ir_set_operand(module, use, i, token);
    }
}

// The first token that the instruction uses, directly or through a place.
static IrRef token_used_by(const Resolver *resolver, IrRef ref)
{
    IrModule *module = resolver->module;
    for (uint32_t i = 0; i < ir_inst(module, ref)->count; i++) {
        IrRef operand = ir_operand(module, ref, i);
        if (map_get(&resolver->pending_places, operand))
            return token_used_by(resolver, operand);
        if (map_get(&resolver->declared_types, operand))
            return operand;
    }
    return IR_NONE;
}

// Copies an instruction and the places that lead to it, with `handle` for `token`.
static IrRef copy_use(Resolver *resolver, IrRef ref, IrRef token, IrRef handle)
{
    IrModule *module = resolver->module;
    IrInst pattern = *ir_inst(module, ref);
    pattern.type = token_declared_type(resolver, ref);
    pattern.operands = ARENA_ARRAY(module->arena, IrRef, pattern.count);
    for (uint32_t i = 0; i < pattern.count; i++) {
        IrRef operand = ir_operand(module, ref, i);
        if (map_get(&resolver->pending_places, operand))
            operand = copy_use(resolver, operand, token, handle);
        pattern.operands[i] = operand == token ? handle : operand;
    }
    return ir_emit(&resolver->builder, &pattern);
}

static void build_case(Resolver *resolver, IrRef use, IrRef token, Path path, IrRef dispatch, IrRef block)
{
    IrModule *module = resolver->module;
    IrBuilder *b = &resolver->builder;
    ir_insert_at_end(b, block);
    IrInst stand_in = {.op = IR_HEAP_HANDLE, .type = token_declared_type(resolver, token)};
    IrRef handle = ir_emit(b, &stand_in);
    resolver_set_path(resolver, handle, path);
    IrRef copy = copy_use(resolver, use, token, handle);
    ir_jump(b, IR_EXIT, dispatch, &copy, ir_type_of(module, use)->kind != IR_TYPE_VOID);
    IR_EACH_SAFE (each, module, block) {
        if (each != handle)
            resolver_visit(resolver, each);
    }
}

// Both peers accept a resource that was never set, which may be in code that never runs.
static void drop_use(Resolver *resolver, IrRef use)
{
    IrModule *module = resolver->module;
    const IrInst *inst = ir_inst(module, use);
    report_warning(module->compile, inst->loc, CODE_UNKNOWN_RESOURCE,
                   "a resource is used before it is given a value");
    if (inst->type->kind == IR_TYPE_VOID)
        ir_remove(module, use);
    else
        ir_replace(module, use, ir_zero(module, inst->type));
}

static void dispatch_use(Resolver *resolver, IrRef use)
{
    IrModule *module = resolver->module;
    IrBuilder *b = &resolver->builder;
    IrRef token = token_used_by(resolver, use);
    const IrType *declared = token_declared_type(resolver, token);
    const IrType *type = declared->kind == IR_TYPE_PLACE ? declared->element : declared;
    VEC(Slot *) matches = {0};
    VEC_EACH (candidate, &resolver->candidates) {
        if ((*candidate)->type == type)
            VEC_PUSH(module->arena, &matches, *candidate);
    }
    ir_insert_before(b, use);
    if (!matches.count || ir_op(module, token) == IR_CONSTRUCT) {
        drop_use(resolver, use);
        return;
    }
    IrRef value = declared == type ? token : ir_load(b, token), index = ir_extract(b, value, 1);
    if (ir_module_has(module, IR_NON_UNIFORM))
        index = ir_unary(b, IR_NON_UNIFORM, index);
    IrRef dispatch = matches.count > 1 ? ir_switch(b, ir_extract(b, value, 0)) : ir_scope(b);
    for (uint32_t i = 0; i < matches.count; i++) {
        Slot *slot = matches.items[i];
        IrRef number = ir_uint(module, slot->token);
        bool is_last = i + 1 == matches.count;
        IrRef block = matches.count > 1 ? ir_switch_add_case(module, dispatch, &number, !is_last, is_last)
                                        : ir_block(module, dispatch, 0);
        build_case(resolver, use, token, (Path){slot, slot->is_arrayed ? index : IR_NONE, IR_NONE}, dispatch,
                   block);
    }
    if (ir_type_of(module, use)->kind == IR_TYPE_VOID) {
        ir_remove(module, use);
        return;
    }
    IrRef result = ir_add_result(module, dispatch, ir_type_of(module, use));
    if (map_get(&resolver->declared_types, use))
        map_put_pointer(module->arena, &resolver->declared_types, result, token_declared_type(resolver, use));
    ir_replace(module, use, result);
}

void token_dispatch_uses(Resolver *resolver)
{
    // A use of two tokens comes back, once for each case of the first.
    for (uint32_t i = 0; i < resolver->pending_uses.count; i++)
        dispatch_use(resolver, resolver->pending_uses.items[i]);
}
