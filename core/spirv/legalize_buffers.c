// Gives buffers and the targets of addresses their laid-out types. A load or store of an aggregate
// becomes one for each member, converted on the way, so members that nobody reads are never loaded.

#include "core/spirv/legalize.h"

enum { LONGEST_UNROLLED_COPY = 16 };

typedef struct Place {
    IrRef ref;             // has the laid-out type
    const IrType *content; // the plain type that the program sees there
    IrRef row;             // if set, this is that row of the transposed matrix at `ref`
} Place;

typedef struct Pass {
    IrModule *module;
    LaidTypes *laid;
    IrBuilder b;
    IrRecords places; // from each place as the program had it
} Pass;

static const LaidType *facts_at(const Pass *p, IrRef place)
{
    return spirv_laid_facts(p->laid, ir_type_of(p->module, place)->element);
}

static void remember(Pass *p, IrRef old, Place place)
{
    ir_records_put(&p->places, old, &place, sizeof place);
}

static Place unwrap(Pass *p, Place place)
{
    const LaidType *facts = facts_at(p, place.ref);
    if (facts && facts->is_wrapper)
        place.ref = ir_access(&p->b, place.ref, 0);
    return place;
}

static IrRef find_tail(Pass *p, IrRef place, const LaidType *facts, uint32_t field)
{
    const IrType *address = facts->tail_address, *integer = ir_type_scalar(p->module, SCALAR_U64);
    IrRef start =
        ir_emit(&p->b, &(IrInst){.op = IR_ADDRESS_OF, .type = address, .operands = &place, .count = 1});
    IrRef offset = ir_constant(p->module, integer, facts->members[field].offset);
    IrRef sum = ir_binary(&p->b, IR_ADD, IR_BUILD(&p->b, IR_BITCAST, integer, start), offset);
    IrRef tail = IR_BUILD(&p->b, IR_BITCAST, address, sum);
    const IrType *type = ir_type_place(p->module, spirv_lay_out_pointee(p->laid, address));
    return ir_emit(&p->b, &(IrInst){.op = IR_DEREFERENCE, .type = type, .operands = &tail, .count = 1});
}

static bool holds_nothing(const IrType *type)
{
    if (type->kind == IR_TYPE_ARRAY)
        return type->count && holds_nothing(type->element);
    for (uint32_t i = 0; type->kind == IR_TYPE_STRUCT && i < type->count; i++)
        if (!holds_nothing(type->fields[i].type))
            return false;
    return type->kind == IR_TYPE_STRUCT;
}

static Place access(Pass *p, Place place, IrRef index)
{
    int64_t field = 0;
    if (place.content->kind == IR_TYPE_STRUCT)
        ir_as_integer(p->module, index, &field);
    const IrType *member = ir_type_member(p->module, place.content, (uint32_t)field);
    if (holds_nothing(member))
        return (Place){place.ref, member, IR_NONE};
    place = unwrap(p, place);
    if (place.row)
        return (Place){ir_access_at(&p->b, ir_access_at(&p->b, place.ref, index), place.row), member,
                       IR_NONE};
    const LaidType *facts = facts_at(p, place.ref);
    if (facts && facts->tail_address && field + 1 == place.content->count)
        return (Place){find_tail(p, place.ref, facts, (uint32_t)field), member, IR_NONE};
    if (facts && facts->is_transposed)
        return (Place){place.ref, member, index};
    return (Place){ir_access_at(&p->b, place.ref, index), member, IR_NONE};
}

static bool is_copied_whole(const Pass *p, Place place)
{
    return !facts_at(p, place.ref) && place.content->kind != IR_TYPE_ARRAY;
}

static bool is_copied_in_loop(const IrType *type)
{
    return type->kind == IR_TYPE_ARRAY && (type->count == 0 || type->count > LONGEST_UNROLLED_COPY);
}

// Opens a loop over an array, and returns its index. The builder is left where the work goes.
static IrRef begin_copy_loop(Pass *p, const IrType *array)
{
    IrModule *m = p->module;
    if (!array->count && !array->count_value)
        report_fatal(m->compile, p->b.loc, CODE_UNSUPPORTED, "an array without a size cannot be copied");
    IrRef count =
        array->count_value ? ir_convert(&p->b, array->count_value, SCALAR_U32) : ir_uint(m, array->count);
    IrRef loop = ir_loop(&p->b);
    IrRef index = ir_add_parameter(m, ir_block(m, loop, 0), ir_type_scalar(m, SCALAR_U32));
    ir_add_operand(m, loop, ir_uint(m, 0));

    ir_insert_at_end(&p->b, ir_block(m, loop, 1));
    IrRef next = ir_binary(&p->b, IR_ADD, index, ir_uint(m, 1));
    ir_jump(&p->b, IR_REPEAT, loop, &next, 1);

    ir_insert_at_end(&p->b, ir_block(m, loop, 0));
    IrRef test = ir_if(&p->b, ir_binary(&p->b, IR_LESS, index, count));
    IrRef end = ir_jump(&p->b, IR_CONTINUE, loop, NULL, 0);
    ir_insert_at_end(&p->b, ir_block(m, test, 0));
    ir_jump(&p->b, IR_EXIT, test, NULL, 0);
    ir_insert_at_end(&p->b, ir_block(m, test, 1));
    ir_jump(&p->b, IR_EXIT, loop, NULL, 0);
    ir_insert_before(&p->b, end);
    return index;
}

static IrRef load(Pass *p, Place place)
{
    const IrType *type = place.content;
    if (holds_nothing(type))
        return ir_zero(p->module, type);
    if (is_copied_whole(p, place)) {
        IrRef value = ir_load(&p->b, place.ref);
        return ir_type_of(p->module, value) == type ? value : ir_convert(&p->b, value, type->scalar);
    }
    if (is_copied_in_loop(type)) {
        IrRef copy = ir_local(&p->b, type, NULL);
        IrBuilder after = p->b;
        IrRef index = begin_copy_loop(p, type);
        IrRef element = load(p, access(p, place, index));
        ir_store(&p->b, ir_access_at(&p->b, copy, index), element);
        p->b = after;
        return ir_load(&p->b, copy);
    }
    if (type->kind == IR_TYPE_MATRIX && scalar_is_float(type->scalar))
        return ir_load(&p->b, unwrap(p, place).ref);
    IrRef *members = ARENA_ARRAY(p->module->arena, IrRef, type->count);
    for (uint32_t i = 0; i < type->count; i++)
        members[i] = load(p, access(p, place, ir_uint(p->module, i)));
    return ir_build(&p->b, IR_CONSTRUCT, type, members, type->count);
}

static void store(Pass *p, Place place, IrRef value)
{
    const IrType *type = place.content;
    if (holds_nothing(type))
        return;
    if (is_copied_whole(p, place)) {
        const IrType *stored = ir_type_of(p->module, place.ref)->element;
        ir_store(&p->b, place.ref, stored == type ? value : ir_convert(&p->b, value, stored->scalar));
    } else if (is_copied_in_loop(type)) {
        IrRef copy = ir_local(&p->b, type, NULL);
        ir_store(&p->b, copy, value);
        IrBuilder after = p->b;
        IrRef index = begin_copy_loop(p, type);
        IrRef element = ir_load(&p->b, ir_access_at(&p->b, copy, index));
        store(p, access(p, place, index), element);
        p->b = after;
    } else if (type->kind == IR_TYPE_MATRIX && scalar_is_float(type->scalar)) {
        ir_store(&p->b, unwrap(p, place).ref, value);
    } else {
        for (uint32_t i = 0; i < type->count; i++) {
            IrRef member = ir_extract(&p->b, value, i);
            store(p, access(p, place, ir_uint(p->module, i)), member);
        }
    }
}

static void retype_dereference(Pass *p, IrRef ref)
{
    IrInst *inst = ir_inst(p->module, ref);
    remember(p, ref, (Place){ref, inst->type->element, IR_NONE});
    const IrType *address = ir_type_of(p->module, ir_operand(p->module, ref, 0));
    inst->type = ir_type_place(p->module, spirv_lay_out_pointee(p->laid, address));
}

static void redirect_operands(Pass *p, IrRef ref)
{
    for (uint32_t i = 0; i < ir_inst(p->module, ref)->count; i++) {
        const Place *place = ir_records_get(&p->places, ir_operand(p->module, ref, i));
        if (!place)
            continue;
        ir_insert_before(&p->b, ref);
        if (place->row)
            report_fatal(p->module->compile, p->b.loc, CODE_UNSUPPORTED,
                         "a row of a column-major matrix has no address of its own");
        ir_set_operand(p->module, ref, i, unwrap(p, *place).ref);
    }
}

static void visit(void *context, IrRef ref)
{
    Pass *p = context;
    IrModule *m = p->module;
    IrOp op = ir_op(m, ref);
    if (op == IR_DEREFERENCE) {
        retype_dereference(p, ref);
        return;
    }
    if (op != IR_ACCESS && op != IR_LOAD && op != IR_STORE) {
        if (op == IR_ARRAY_LENGTH || op == IR_ADDRESS_OF || ir_op_traits(op) & IR_TRAIT_WRITES)
            redirect_operands(p, ref);
        return;
    }
    const Place *place = ir_records_get(&p->places, ir_operand(m, ref, 0));
    if (!place)
        return;
    ir_insert_before(&p->b, ref);
    if (op == IR_ACCESS) {
        remember(p, ref, access(p, *place, ir_operand(m, ref, 1)));
    } else if (op == IR_LOAD) {
        ir_replace(m, ref, load(p, *place));
    } else {
        store(p, *place, ir_operand(m, ref, 1));
        ir_remove(m, ref);
    }
}

static void retype_buffer(Pass *p, IrRef ref)
{
    IrInst *inst = ir_inst(p->module, ref);
    const IrType *content = inst->type->element, *type;
    if (inst->global->descriptor_rank) {
        IrType descriptors = *content;
        descriptors.element = spirv_lay_out_block(p->laid, content->element, inst->global);
        type = ir_type_intern(p->module, &descriptors);
    } else {
        type = spirv_lay_out_block(p->laid, content, inst->global);
    }
    remember(p, ref, (Place){ref, content, IR_NONE});
    inst->type = ir_type_place(p->module, type);
}

// Of stage variables, only the task payload of SPV_NV_mesh_shader has a rule.
static bool is_laid_out(const IrGlobal *global)
{
    if (global->space == IR_SPACE_INPUT || global->space == IR_SPACE_OUTPUT)
        return global->rule != IR_LAYOUT_DEFAULT;
    return global->space >= IR_SPACE_UNIFORM && global->space <= IR_SPACE_SHADER_RECORD;
}

void spirv_legalize_buffers(IrModule *module, LaidTypes *laid)
{
    Pass p = {.module = module, .laid = laid, .b = {.module = module}, .places.indices.module = module};
    VEC_EACH (ref, &module->globals) {
        if (ir_op(module, *ref) == IR_GLOBAL && is_laid_out(ir_inst(module, *ref)->global))
            retype_buffer(&p, *ref);
    }
    if (p.places.copies.count || ir_module_has(module, IR_DEREFERENCE))
        spirv_walk_functions(module, visit, &p);
}
