// A module's storage: its instructions, the lists that link them, globals and functions.

#include "core/base/dialect.h"
#include "core/ir/builder.h"
#include "core/ir/tables.h"

#include <string.h>

enum {
    MODULE = IR_TRAIT_MODULE,
    CONSTRUCT = IR_TRAIT_CONSTRUCT,
    TERMINATOR = IR_TRAIT_TERMINATOR,
    PURE = IR_TRAIT_PURE,
    READS = IR_TRAIT_READS,
    WRITES = IR_TRAIT_WRITES,
    LANES = IR_TRAIT_LANES,
    EACH = IR_TRAIT_EACH,
    COMMUTES = IR_TRAIT_COMMUTES,
};

const uint16_t ir_traits[IR_OP_COUNT] = {
#define IR_OP(enumerator, name, traits) traits,
#include "core/ir/ops.def"
#undef IR_OP
};

static const char op_names[IR_OP_COUNT][28] = {
#define IR_OP(enumerator, name, traits) #name,
#include "core/ir/ops.def"
#undef IR_OP
};

const char *ir_op_name(IrOp op)
{
    return op_names[op];
}

IrOp ir_op_from_name(const char *name)
{
    for (int op = 0; op < IR_OP_COUNT; op++)
        if (op_names[op][0] == name[0] && strcmp(op_names[op], name) == 0)
            return (IrOp)op;
    return IR_INVALID;
}

IrModule *ir_module_new(Compile *compile)
{
    IrModule *module = ARENA_NEW(compile->arena, IrModule);
    module->compile = compile;
    module->arena = compile->arena;
    module->keeps_fields = compile->dialect && compile->dialect->is_slang;
    module->tables = ARENA_NEW(module->arena, struct IrTables);
    ir_allocate(module, &(IrInst){.op = IR_INVALID}); // IR_NONE
    return module;
}

bool ir_module_has(const IrModule *module, IrOp op)
{
    return module->ops_seen[op / 64] >> (op % 64) & 1;
}

// Operands are stored in a power of two of words, so that their capacity follows from their count.
static IrRef *allocate_operands(IrModule *module, uint32_t count)
{
    size_t capacity = IR_FEW_OPERANDS;
    while (capacity < count)
        capacity *= 2;
    return ARENA_ARRAY(module->arena, IrRef, capacity);
}

// Pages come in runs: long, so that fetching ahead seldom leaves one, but short enough to reuse memory.
static void add_pages(IrModule *module)
{
    enum { LONGEST_RUN = 63 };
    size_t count = module->pages.count / 4 + 1, slots = (size_t)1 << IR_PAGE_BITS;
    count = count < LONGEST_RUN ? count : LONGEST_RUN;
    char *memory = arena_alloc(module->arena, (count * slots + 1) * sizeof(IrSlot));
    IrSlot *first = (IrSlot *)(memory + -(uintptr_t)memory % sizeof(IrSlot));
    for (size_t i = 0; i < count; i++)
        VEC_PUSH(module->arena, &module->pages, first + i * slots);
}

IrRef ir_allocate(IrModule *module, const IrInst *pattern)
{
    IrRef ref = module->inst_count++;
    if (ref >> IR_PAGE_BITS == module->pages.count)
        add_pages(module);
    module->flags_seen |= pattern->flags;
    module->has_locals |= pattern->op == IR_LOCAL;
    module->ops_seen[pattern->op / 64] |= (uint64_t)1 << (pattern->op % 64);

    IrInst *inst = ir_inst(module, ref);
    inst->op = pattern->op;
    inst->flags = pattern->flags;
    inst->type = pattern->type ? pattern->type : ir_type_void(module);
    inst->bits = pattern->bits;
    inst->count = pattern->count;
    inst->operands = inst->count > IR_FEW_OPERANDS ? allocate_operands(module, inst->count)
                                                   : ((IrSlot *)inst)->few_operands;
    for (uint32_t i = 0; i < inst->count; i++)
        inst->operands[i] = pattern->operands[i];
    return ref;
}

void ir_link(IrModule *module, IrRef ref, IrRef block, IrRef before)
{
    IrInst *inst = ir_inst(module, ref);
    IrInst *list = ir_inst(module, block);
    IrRef *back_link = before ? &ir_inst(module, before)->previous : &list->last;
    inst->parent = block;
    inst->previous = *back_link;
    inst->next = before;
    *(inst->previous ? &ir_inst(module, inst->previous)->next : &list->first) = ref;
    *back_link = ref;
}

void ir_remove(IrModule *module, IrRef ref)
{
    IrInst *inst = ir_inst(module, ref);
    if (!inst->parent)
        return;
    IrInst *list = ir_inst(module, inst->parent);
    *(inst->previous ? &ir_inst(module, inst->previous)->next : &list->first) = inst->next;
    *(inst->next ? &ir_inst(module, inst->next)->previous : &list->last) = inst->previous;
    inst->parent = IR_NONE;
}

void ir_replace(IrModule *module, IrRef old, IrRef value)
{
    value = ir_resolve(module, value);
    if (old == value)
        return;
    if (module->keeps_names && ir_op(module, old) != IR_LOCAL)
        ir_name_value(module, value, ir_value_name(module, old));
    ir_remove(module, old);
    ir_inst(module, old)->op = IR_ALIAS;
    ir_inst(module, old)->first = value;
}

IrRef ir_resolve(const IrModule *module, IrRef ref)
{
    IrRef value = ref;
    while (ir_op(module, value) == IR_ALIAS)
        value = ir_inst(module, value)->first;
    while (ref != value) {
        IrInst *alias = ir_inst(module, ref);
        ref = alias->first;
        alias->first = value;
    }
    return value;
}

const IrRef *ir_operands(const IrModule *module, IrRef ref)
{
    IrInst *inst = ir_inst(module, ref);
    for (uint32_t i = 0; i < inst->count; i++)
        if (ir_op(module, inst->operands[i]) == IR_ALIAS)
            inst->operands[i] = ir_resolve(module, inst->operands[i]);
    return inst->operands;
}

void ir_add_operand(IrModule *module, IrRef ref, IrRef value)
{
    IrInst *inst = ir_inst(module, ref);
    if (inst->count >= IR_FEW_OPERANDS && (inst->count & (inst->count - 1)) == 0)
        inst->operands =
            memcpy(allocate_operands(module, inst->count + 1), inst->operands, inst->count * sizeof(IrRef));
    inst->operands[inst->count++] = value;
}

void ir_set_operand(IrModule *module, IrRef ref, uint32_t index, IrRef value)
{
    while (ir_inst(module, ref)->count <= index)
        ir_add_operand(module, ref, IR_NONE);
    ir_inst(module, ref)->operands[index] = value;
}

void ir_add_flags(IrModule *module, IrRef ref, uint32_t flags)
{
    module->flags_seen |= (uint16_t)flags;
    if (ir_inst(module, ref)->parent)
        ir_inst(module, ref)->flags |= (uint16_t)flags;
}

IrRef ir_owner(const IrModule *module, IrRef ref)
{
    return ir_inst(module, ir_inst(module, ref)->parent)->parent;
}

const Name *ir_value_name(const IrModule *module, IrRef ref)
{
    const IrInst *inst = ir_inst(module, ref);
    if ((inst->op == IR_LOCAL || inst->op == IR_PARAMETER) && inst->name)
        return inst->name;
    return map_get_pointer(&module->tables->value_names, ref);
}

void ir_name_value(IrModule *module, IrRef ref, const Name *name)
{
    if (module->keeps_names && name && ir_inst(module, ref)->parent && !ir_value_name(module, ref))
        map_put_pointer(module->arena, &module->tables->value_names, ref, name);
}

IrRef ir_place_root(const IrModule *module, IrRef place)
{
    place = ir_resolve(module, place);
    while (ir_op(module, place) == IR_ACCESS)
        place = ir_operand(module, place, 0);
    return place;
}

void ir_walk(IrModule *module, IrRef block, void (*visit)(void *context, IrRef ref), void *context)
{
    IR_EACH_SAFE (each, module, block) {
        const IrInst *inst = ir_inst(module, each);
        if (!inst->parent)
            continue;
        visit(context, each);
        if (inst->parent && ir_op_traits(inst->op) & IR_TRAIT_CONSTRUCT)
            for (uint32_t i = 0; i < ir_block_count(module, each); i++)
                ir_walk(module, ir_block(module, each, i), visit, context);
    }
}

static IrRef add_global(IrModule *module, IrOp op, const Name *name, const IrType *type, Loc loc)
{
    IrGlobal *global = ARENA_NEW(module->arena, IrGlobal);
    global->name = name;
    global->set = global->binding = global->location = IR_UNSET;
    global->builtin = global->specialization_id = IR_UNSET;
    IrRef ref = ir_allocate(module, &(IrInst){.op = op, .type = type, .global = global});
    ir_inst(module, ref)->loc = loc;
    VEC_PUSH(module->arena, &module->globals, ref);
    return ref;
}

IrRef ir_global(IrModule *module, const Name *name, const IrType *content, IrSpace space, Loc loc)
{
    IrRef ref = add_global(module, IR_GLOBAL, name, ir_type_place(module, content), loc);
    ir_inst(module, ref)->global->space = space;
    return ref;
}

IrRef ir_specialization(IrModule *module, const Name *name, IrRef default_value, Loc loc)
{
    IrRef ref = add_global(module, IR_SPECIALIZATION, name, ir_type_of(module, default_value), loc);
    ir_inst(module, ref)->global->initializer = default_value;
    ir_inst(module, ref)->global->is_constant = true;
    return ref;
}

IrRef ir_function(IrModule *module, const Name *name, const IrType *result, Loc loc)
{
    IrFunction *function = ARENA_NEW(module->arena, IrFunction);
    IrRef ref = ir_allocate(module, &(IrInst){.op = IR_FUNCTION, .function = function});
    ir_inst(module, ref)->loc = loc;
    function->name = name;
    function->result = result ? result : ir_type_void(module);
    function->body = ir_allocate(module, &(IrInst){.op = IR_BLOCK});
    ir_inst(module, function->body)->parent = ref;
    VEC_PUSH(module->arena, &module->functions, ref);
    return ref;
}

IrRef ir_function_add_parameter(IrModule *module, IrRef function, const IrType *type, IrParameter parameter)
{
    IrFunction *owner = ir_inst(module, function)->function;
    uint32_t count = owner->parameter_count++;
    if ((count & (count - 1)) == 0) {
        IrParameter *parameters = ARENA_ARRAY(module->arena, IrParameter, count ? count * 2 : 1);
        if (count)
            memcpy(parameters, owner->parameters, count * sizeof *parameters);
        owner->parameters = parameters;
    }
    owner->parameters[count] = parameter;

    IrRef ref = ir_add_parameter(module, owner->body, type);
    ir_inst(module, ref)->name = parameter.name;
    ir_inst(module, ref)->loc = parameter.loc;
    return ref;
}
