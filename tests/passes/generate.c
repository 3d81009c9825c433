// Random programs, in the form that lowering gives: locals for everything, and jumps of any depth.

#include "tests/passes/support.h"

enum { ARRAY_LENGTH = 3, DEPTH_LIMIT = 4, TRIP_LIMIT = 3 };

typedef struct Generator {
    IrModule *module;
    IrBuilder b;
    uint64_t state;
    const IrType *number, *record;
    IrRefs variables; // places that are in scope
    IrRefs counters;  // places of uints
    IrRefs open;      // constructs
    IrRefs callees;
} Generator;

static uint32_t pick(Generator *g, uint32_t count)
{
    g->state = g->state * 6364136223846793005 + 1442695040888963407;
    return (uint32_t)(g->state >> 33) % count;
}

static IrRef pick_from(Generator *g, const IrRefs *list)
{
    return list->items[pick(g, list->count)];
}

static IrRef any_index(Generator *g, uint32_t count)
{
    IrRef index = pick(g, 3) ? ir_load(&g->b, pick_from(g, &g->counters)) : ir_uint(g->module, pick(g, 7));
    return ir_binary(&g->b, IR_REMAINDER, index, ir_uint(g->module, count));
}

static IrRef any_condition(Generator *g)
{
    IrRef index = any_index(g, 3);
    return ir_binary(&g->b, IR_EQUAL + pick(g, 3), index, ir_uint(g->module, 1));
}

static IrRef any_part(Generator *g, IrRef place)
{
    const IrType *type = ir_type_of(g->module, place)->element;
    if (type->kind == IR_TYPE_STRUCT || pick(g, 4))
        return ir_access(&g->b, place, pick(g, type->count));
    return ir_access_at(&g->b, place, any_index(g, type->count));
}

static IrRef any_number_place(Generator *g)
{
    IrRef place = pick_from(g, &g->variables);
    while (ir_type_of(g->module, place)->element != g->number)
        place = any_part(g, place);
    return place;
}

// Floats are averaged and squashed, so that they stay small.
static IrRef any_number(Generator *g, uint32_t depth)
{
    IrBuilder *b = &g->b;
    if (!depth || !pick(g, 4))
        return pick(g, 6) ? ir_load(b, any_number_place(g)) : ir_number(g->module, g->number, pick(g, 3));
    IrRef x = any_number(g, depth - 1);
    IrRef y = any_number(g, depth - 1);
    if (!pick(g, 5))
        return ir_select(b, any_condition(g), x, y);
    IrRef value = ir_binary(b, IR_ADD + pick(g, 3), x, y);
    if (!scalar_is_float(g->number->scalar))
        return value;
    return ir_binary(
        b, IR_DIVIDE, value,
        ir_binary(b, IR_ADD, ir_number(g->module, g->number, 2), ir_binary(b, IR_MULTIPLY, x, x)));
}

static IrRef any_value(Generator *g, const IrType *type)
{
    IrRef place = pick_from(g, &g->variables);
    while (ir_type_of(g->module, place)->element != type &&
           ir_type_of(g->module, place)->element != g->number)
        place = any_part(g, place);
    if (type == g->number)
        return any_number(g, 2);
    if (ir_type_of(g->module, place)->element == type) {
        uint8_t order[] = {(uint8_t)pick(g, 3), (uint8_t)pick(g, 3), (uint8_t)pick(g, 3)};
        IrRef value = ir_load(&g->b, place);
        return type->kind == IR_TYPE_VECTOR ? ir_swizzle(&g->b, value, order, 3) : value;
    }
    IrRef members[3];
    for (uint32_t i = 0; i < type->count; i++)
        members[i] = any_value(g, ir_type_member(g->module, type, i));
    return ir_build(&g->b, IR_CONSTRUCT, type, members, type->count);
}

static void declare(Generator *g, IrRefs *list, IrRef value)
{
    IrRef local = ir_local(&g->b, ir_type_of(g->module, value), NULL);
    ir_store(&g->b, local, value);
    VEC_PUSH(g->module->arena, list, local);
}

static void add_statements(Generator *g);

static void add_block(Generator *g, IrRef block, IrOp end)
{
    IrRef construct = VEC_LAST(&g->open);
    uint32_t variables = g->variables.count;
    ir_insert_at_end(&g->b, block);
    add_statements(g);
    if (ir_op(g->module, construct) != IR_LOOP && !pick(g, 4)) {
        construct = pick_from(g, &g->open);
        end = ir_op(g->module, construct) == IR_LOOP && pick(g, 2) ? IR_CONTINUE : IR_EXIT;
    }
    if (pick(g, 16))
        ir_jump(&g->b, end, construct, NULL, 0);
    else
        ir_return(&g->b, any_number(g, 2));
    g->variables.count = variables;
}

static void fill_loop(Generator *g, IrRef loop, IrRef counter, IrRef trips)
{
    IrModule *module = g->module;
    IrBuilder *b = &g->b;
    ir_inst(module, loop)->flags = pick(g, 4) ? 0 : IR_FLAG_FORCE_UNROLL;
    ir_inst(module, loop)->bits = ir_is_constant(module, trips) ? 0 : TRIP_LIMIT;
    ir_insert_at_end(b, ir_block(module, loop, 0));
    IrRef test = ir_if(b, ir_binary(b, IR_LESS, ir_load(b, counter), trips));
    for (uint32_t i = 0; i < 2; i++) {
        ir_insert_at_end(b, ir_block(module, test, i));
        ir_jump(b, IR_EXIT, i ? loop : test, NULL, 0);
    }
    add_block(g, ir_block(module, loop, 0), IR_CONTINUE);
    ir_insert_at_end(b, ir_block(module, loop, 1));
    if (!pick(g, 3)) {
        IrRef place = any_number_place(g);
        ir_store(b, place, any_number(g, 1));
    }
    ir_store(b, counter, ir_binary(b, IR_ADD, ir_load(b, counter), ir_uint(module, 1)));
    ir_jump(b, IR_REPEAT, loop, NULL, 0);
}

static void add_construct(Generator *g, IrOp op)
{
    IrModule *module = g->module;
    IrRef trips = op == IR_LOOP ? any_index(g, TRIP_LIMIT + 1) : IR_NONE;
    if (op == IR_LOOP)
        declare(g, &g->counters, ir_uint(module, 0));
    IrRef construct = op == IR_IF       ? ir_if(&g->b, any_condition(g))
                      : op == IR_SWITCH ? ir_switch(&g->b, any_index(g, 4))
                      : op == IR_LOOP   ? ir_loop(&g->b)
                                        : ir_scope(&g->b);
    IrBuilder after = g->b;
    VEC_PUSH(module->arena, &g->open, construct);
    uint32_t default_case = pick(g, 5);
    for (uint32_t i = 0; op == IR_SWITCH && i < 3; i++)
        add_block(g,
                  ir_switch_add_case(module, construct, (IrRef[]){ir_uint(module, i)}, 1, i == default_case),
                  i < 2 && pick(g, 2) ? IR_FALLTHROUGH : IR_EXIT);
    for (uint32_t i = 0; (op == IR_IF || op == IR_SCOPE) && i < ir_block_count(module, construct); i++)
        add_block(g, ir_block(module, construct, i), IR_EXIT);
    if (op == IR_LOOP)
        fill_loop(g, construct, VEC_LAST(&g->counters), trips);
    g->counters.count -= op == IR_LOOP;
    g->open.count--;
    g->b = after;
}

static void add_call(Generator *g)
{
    IrRef arguments[] = {any_number_place(g), IR_NONE, IR_NONE};
    arguments[1] = any_value(g, g->record);
    arguments[2] = any_index(g, 7);
    IrRef result = ir_call(&g->b, pick_from(g, &g->callees), arguments, 3);
    ir_store(&g->b, any_number_place(g), result);
}

static void add_statements(Generator *g)
{
    static const IrOp constructs[] = {IR_IF, IR_IF, IR_IF, IR_LOOP, IR_SWITCH, IR_SCOPE};
    for (uint32_t count = pick(g, 4) + (g->open.count ? 0 : 3); count > 0; count--) {
        uint32_t kind = pick(g, 12);
        IrRef place = pick_from(g, &g->variables);
        if (kind < 5 && g->open.count < DEPTH_LIMIT - pick(g, 3)) {
            add_construct(g, constructs[pick(g, COUNT_OF(constructs))]);
        } else if (kind == 5 && g->callees.count) {
            add_call(g);
        } else if (kind == 6) {
            declare(g, &g->variables,
                    any_value(g, pick(g, 2) ? g->record : g->record->fields[pick(g, 3)].type));
        } else {
            while (ir_type_of(g->module, place)->element != g->number && pick(g, 5))
                place = any_part(g, place);
            ir_store(&g->b, place, any_value(g, ir_type_of(g->module, place)->element));
        }
    }
}

static IrRef begin_function(Generator *g)
{
    IrRef function = ir_function(g->module, name_of(g->module->compile->names, "f"), g->number, 0);
    ir_insert_at_end(&g->b, ir_body(g->module, function));
    g->variables.count = g->counters.count = 0;
    return function;
}

static void end_function(Generator *g)
{
    add_statements(g);
    IrRef first = any_number(g, 3);
    ir_return(&g->b, ir_binary(&g->b, IR_ADD, first, any_number(g, 2)));
}

static void add_callee(Generator *g)
{
    IrModule *module = g->module;
    IrRef function = begin_function(g);
    VEC_PUSH(module->arena, &g->variables,
             ir_function_add_parameter(module, function, ir_type_place(module, g->number),
                                       (IrParameter){.direction = IR_IN_OUT}));
    IrRef record = ir_function_add_parameter(module, function, g->record, (IrParameter){0});
    declare(
        g, &g->counters,
        ir_function_add_parameter(module, function, ir_type_scalar(module, SCALAR_U32), (IrParameter){0}));
    declare(g, &g->variables, record);
    end_function(g);
    VEC_PUSH(module->arena, &g->callees, function);
}

// A struct that is its own differential.
static const IrType *struct_of(IrModule *module, const IrType *const *types, uint32_t count)
{
    IrType *type = ir_type_struct(module, name_of(module->compile->names, "S"));
    IrField *fields = ARENA_ARRAY(module->arena, IrField, count);
    for (uint32_t i = 0; i < count; i++)
        fields[i] = (IrField){.type = types[i], .differential_field = i + 1};
    ir_type_set_fields(module, type, fields, count);
    type->differential = type;
    return type;
}

const IrType *pair_type(IrModule *module, const IrType *type)
{
    return struct_of(module, (const IrType *[]){type, type}, 2);
}

IrRef generate_function(IrModule *module, Scalar scalar, uint64_t seed)
{
    Generator g = {
        .module = module, .b = {.module = module}, .state = seed, .number = ir_type_scalar(module, scalar)};
    const IrType *members[] = {g.number, ir_type_vector(module, scalar, 3),
                               ir_type_array(module, g.number, ARRAY_LENGTH)};
    g.record = struct_of(module, members, COUNT_OF(members));
    for (uint32_t count = pick(&g, 3); count > 0; count--)
        add_callee(&g);

    IrRef function = begin_function(&g);
    for (uint32_t i = 0; i < 4; i++) {
        const IrType *type = i < 2 ? g.number : ir_type_scalar(module, SCALAR_U32);
        declare(&g, i < 2 ? &g.variables : &g.counters,
                ir_function_add_parameter(module, function, type, (IrParameter){0}));
    }
    declare(&g, &g.variables, any_value(&g, g.record));
    end_function(&g);
    return function;
}
