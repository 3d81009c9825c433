// Gives buffers and groupshared variables their stored types, and converts at every access. Whatever an
// atomic operation reaches becomes an atomic<T>, which plain loads and stores must then respect too.

#include "core/wgsl/stored.h"

enum { MOST_UNROLLED_ELEMENTS = 8 };

typedef struct Storage {
    Map atomics, stored; // by global
} Storage;

// A place inside a stored value. A row of a transposed matrix is none, so its index waits in `row`.
typedef struct Cursor {
    IrRef place;
    const Stored *stored;
    IrRef row;
} Cursor;

static IrRef load(Wgsl *w, Cursor at);
static void store(Wgsl *w, Cursor at, IrRef value);

static Cursor step(Wgsl *w, Cursor at, IrRef index)
{
    const Stored *stored = at.stored;
    switch (stored->form) {
    case STORED_PLAIN: return (Cursor){ir_access_at(w->b, at.place, index), stored, IR_NONE};
    case STORED_STRUCT: {
        uint64_t field = ir_inst(w->module, index)->bits;
        return (Cursor){ir_access(w->b, at.place, stored->positions[field]), stored->members[field], IR_NONE};
    }
    case STORED_TRANSPOSED:
        if (!at.row)
            return (Cursor){at.place, stored, index};
        return step(w, step(w, (Cursor){at.place, stored->members[0], IR_NONE}, index), at.row);
    default: {
        IrRef element = ir_access_at(w->b, at.place, index);
        return (Cursor){stored->is_padded ? ir_access(w->b, element, 0) : element, stored->members[0],
                        IR_NONE};
    }
    }
}

static Cursor follow(Wgsl *w, IrRef place, const Stored *root)
{
    if (ir_op(w->module, place) != IR_ACCESS)
        return (Cursor){place, root, IR_NONE};
    return step(w, follow(w, ir_operand(w->module, place, 0), root), ir_operand(w->module, place, 1));
}

static IrRef reinterpret(IrBuilder *b, IrRef value, const IrType *type)
{
    bool has_bool = type->scalar == SCALAR_BOOL || ir_type_of(b->module, value)->scalar == SCALAR_BOOL;
    return IR_BUILD(b, has_bool ? IR_CONVERT : IR_BITCAST, type, value);
}

// Opens a loop whose body has one parameter, and leaves the builder in that body.
static IrRef open_loop(IrBuilder *b, IrRef first, IrRef *parameter)
{
    IrRef loop = ir_loop(b);
    ir_add_operand(b->module, loop, first);
    *parameter = ir_add_parameter(b->module, ir_block(b->module, loop, 0), ir_type_of(b->module, first));
    ir_insert_at_end(b, ir_block(b->module, loop, 0));
    return loop;
}

// Ends the body: it exits with `result`, if there is one, when `done`, and otherwise repeats with `next`.
static IrRef close_loop(IrBuilder *b, IrRef loop, IrRef done, IrRef result, IrRef next)
{
    IrModule *module = b->module;
    IrRef test = ir_if(b, done);
    ir_jump(b, IR_CONTINUE, loop, &next, 1);
    ir_insert_at_end(b, ir_block(module, test, 0));
    ir_jump(b, IR_EXIT, loop, &result, result != IR_NONE);
    ir_insert_at_end(b, ir_block(module, test, 1));
    ir_jump(b, IR_EXIT, test, NULL, 0);
    IrRef carried = ir_add_parameter(module, ir_block(module, loop, 1), ir_type_of(module, next));
    ir_insert_at_end(b, ir_block(module, loop, 1));
    ir_jump(b, IR_REPEAT, loop, &carried, 1);
    result = result ? ir_add_result(module, loop, ir_type_of(module, result)) : IR_NONE;
    ir_insert_after(b, loop);
    return result;
}

// Copies between a long stored array and a local.
static void copy_elements(Wgsl *w, Cursor at, IrRef local, bool is_load)
{
    IrRef index;
    IrRef loop = open_loop(w->b, ir_uint(w->module, 0), &index);
    IrRef element = ir_access_at(w->b, local, index);
    if (is_load)
        ir_store(w->b, element, load(w, step(w, at, index)));
    else
        store(w, step(w, at, index), ir_load(w->b, element));
    IrRef next = ir_binary(w->b, IR_ADD, index, ir_uint(w->module, 1));
    close_loop(w->b, loop, ir_binary(w->b, IR_EQUAL, next, ir_uint(w->module, at.stored->plain->count)),
               IR_NONE, next);
}

static bool is_long_array(const IrType *type)
{
    return type->kind == IR_TYPE_ARRAY && type->count > MOST_UNROLLED_ELEMENTS;
}

static bool transposes_whole(Cursor at)
{
    return at.stored->form == STORED_TRANSPOSED && !at.row && scalar_is_float(at.stored->plain->scalar);
}

static IrRef load(Wgsl *w, Cursor at)
{
    const Stored *stored = at.stored;
    const IrType *type = at.row ? stored->plain->element : stored->plain;
    if (stored->form == STORED_PLAIN)
        return ir_load(w->b, at.place);
    if (stored->form == STORED_BOOL)
        return ir_convert(w->b, ir_load(w->b, at.place), SCALAR_BOOL);
    if (stored->form == STORED_ATOMIC)
        return reinterpret(w->b, IR_BUILD(w->b, IR_ATOMIC_LOAD, stored->type->element, at.place), type);
    if (transposes_whole(at))
        return ir_unary(w->b, IR_TRANSPOSE, load(w, (Cursor){at.place, stored->members[0], IR_NONE}));
    if (is_long_array(type)) {
        IrRef copy = ir_local(w->b, type, NULL);
        copy_elements(w, at, copy, true);
        return ir_load(w->b, copy);
    }
    IrRef *members = ARENA_ARRAY(w->module->arena, IrRef, type->count);
    for (uint32_t i = 0; i < type->count; i++)
        members[i] = load(w, step(w, at, ir_uint(w->module, i)));
    return ir_build(w->b, IR_CONSTRUCT, type, members, type->count);
}

static void store(Wgsl *w, Cursor at, IrRef value)
{
    const Stored *stored = at.stored;
    const IrType *type = ir_type_of(w->module, value);
    if (stored->form == STORED_PLAIN) {
        ir_store(w->b, at.place, value);
    } else if (stored->form == STORED_BOOL) {
        ir_store(w->b, at.place, ir_convert(w->b, value, SCALAR_U32));
    } else if (stored->form == STORED_ATOMIC) {
        IR_BUILD(w->b, IR_ATOMIC_STORE, NULL, at.place, reinterpret(w->b, value, stored->type->element));
    } else if (transposes_whole(at)) {
        store(w, (Cursor){at.place, stored->members[0], IR_NONE}, ir_unary(w->b, IR_TRANSPOSE, value));
    } else if (is_long_array(type)) {
        IrRef copy = ir_local(w->b, type, NULL);
        ir_store(w->b, copy, value);
        copy_elements(w, at, copy, false);
    } else {
        for (uint32_t i = 0; i < type->count; i++)
            store(w, step(w, at, ir_uint(w->module, i)), ir_extract(w->b, value, i));
    }
}

// What an atomic operation would leave in memory.
static IrRef updated_value(Wgsl *w, IrRef ref, IrRef old)
{
    static const uint8_t ops[] = {IR_ADD, IR_SUBTRACT, IR_MIN, IR_MAX, IR_AND, IR_OR, IR_XOR};
    IrOp op = ir_op(w->module, ref);
    IrRef value = ir_operand(w->module, ref, 1);
    if (op == IR_ATOMIC_COMPARE_EXCHANGE)
        return ir_select(w->b, ir_binary(w->b, IR_EQUAL, old, value), ir_operand(w->module, ref, 2), old);
    return op >= IR_ATOMIC_ADD ? ir_binary(w->b, ops[op - IR_ATOMIC_ADD], old, value) : value;
}

// Gives the old value, and sets `exchanged`, which may be false for no reason.
static IrRef exchange_weakly(Wgsl *w, IrRef place, IrRef expected, IrRef value, IrRef *exchanged)
{
    IrModule *module = w->module;
    IrField *fields = ARENA_ARRAY(module->arena, IrField, 2);
    fields[0] =
        (IrField){.name = name_of(module->compile->names, "old_value"), .type = ir_type_of(module, value)};
    fields[1] = (IrField){.name = name_of(module->compile->names, "exchanged")};
    fields[1].type = ir_type_scalar(module, SCALAR_BOOL);
    IrType *type = ir_type_struct(module, NULL);
    ir_type_set_fields(module, type, fields, 2);
    IrRef result =
        wgsl_native(w, "atomicCompareExchangeWeak", type, (IrRef[]){place, expected, value}, 3, false);
    *exchanged = ir_extract(w->b, result, 1);
    return ir_extract(w->b, result, 0);
}

static IrRef compare_exchange(Wgsl *w, IrRef place, IrRef expected, IrRef value)
{
    IrRef seen;
    IrRef exchanged;
    IrRef loop = open_loop(w->b, expected, &seen);
    IrRef old = exchange_weakly(w, place, seen, value, &exchanged);
    IrRef done = ir_binary(w->b, IR_OR, exchanged, ir_binary(w->b, IR_NOT_EQUAL, old, seen));
    return close_loop(w->b, loop, done, old, seen);
}

// WGSL's atomics are integers, so a float is updated by retrying until no one else came between.
static IrRef update_float(Wgsl *w, IrRef ref, Cursor at)
{
    const IrType *bits = at.stored->type->element;
    IrRef seen;
    IrRef exchanged;
    IrRef loop = open_loop(w->b, IR_BUILD(w->b, IR_ATOMIC_LOAD, bits, at.place), &seen);
    IrRef value = updated_value(w, ref, reinterpret(w->b, seen, at.stored->plain));
    IrRef old = exchange_weakly(w, at.place, seen, reinterpret(w->b, value, bits), &exchanged);
    return close_loop(w->b, loop, exchanged, old, old);
}

static IrRef update(Wgsl *w, IrRef ref, Cursor at)
{
    IrOp op = ir_op(w->module, ref);
    if (at.stored->form != STORED_ATOMIC) { // no other invocation can see it
        IrRef old = load(w, at);
        store(w, at, updated_value(w, ref, old));
        return old;
    }
    const IrType *bits = at.stored->type->element;
    IrRef value = reinterpret(w->b, ir_operand(w->module, ref, 1), bits);
    IrRef old;
    if (op == IR_ATOMIC_COMPARE_EXCHANGE)
        old = compare_exchange(w, at.place, value, reinterpret(w->b, ir_operand(w->module, ref, 2), bits));
    else if (op != IR_ATOMIC_EXCHANGE && scalar_is_float(at.stored->plain->scalar))
        old = update_float(w, ref, at);
    else
        old = IR_BUILD(w->b, op, bits, at.place, value);
    return reinterpret(w->b, old, at.stored->plain);
}

static void convert_access(Wgsl *w, IrRef ref)
{
    static const Stored plain = {.form = STORED_PLAIN};
    IrModule *module = w->module;
    IrOp op = ir_op(module, ref);
    if (op != IR_LOAD && op != IR_STORE && op != IR_ARRAY_LENGTH && !wgsl_is_atomic(op))
        return;
    IrRef place = ir_operand(module, ref, 0);
    const Stored *root = map_get_pointer(&((Storage *)w->pass)->stored, ir_place_root(module, place));
    if (!root && !wgsl_is_atomic(op))
        return;
    Cursor at = follow(w, place, root ? root : &plain);
    if (op == IR_ARRAY_LENGTH) {
        ir_set_operand(module, ref, 0, at.place);
    } else if (op == IR_STORE || op == IR_ATOMIC_STORE) {
        store(w, at, ir_operand(module, ref, 1));
        ir_remove(module, ref);
    } else {
        ir_replace(module, ref, op == IR_LOAD || op == IR_ATOMIC_LOAD ? load(w, at) : update(w, ref, at));
    }
}

static AtomicParts *new_parts(Arena *arena, const IrType *type)
{
    AtomicParts *parts = ARENA_NEW(arena, AtomicParts);
    parts->members = ARENA_ARRAY(arena, AtomicParts *, type->kind == IR_TYPE_STRUCT ? type->count : 1);
    return parts;
}

static AtomicParts *mark_atomic(Wgsl *w, IrRef place)
{
    IrModule *module = w->module;
    const IrType *type = ir_type_of(module, place)->element;
    if (ir_op(module, place) != IR_ACCESS) {
        Map *atomics = &((Storage *)w->pass)->atomics;
        if (!map_get_pointer(atomics, place))
            map_put_pointer(module->arena, atomics, place, new_parts(module->arena, type));
        return map_get_pointer(atomics, place);
    }
    IrRef whole = ir_operand(module, place, 0);
    bool is_field = ir_type_of(module, whole)->element->kind == IR_TYPE_STRUCT;
    AtomicParts **member =
        &mark_atomic(w, whole)->members[is_field ? ir_inst(module, ir_operand(module, place, 1))->bits : 0];
    if (!*member)
        *member = new_parts(module->arena, type);
    return *member;
}

static void note_atomic(Wgsl *w, IrRef ref)
{
    if (!wgsl_is_atomic(ir_op(w->module, ref)))
        return;
    IrRef place = ir_operand(w->module, ref, 0);
    const IrType *type = ir_type_of(w->module, place)->element;
    if (type->kind != IR_TYPE_SCALAR || type->scalar == SCALAR_F16)
        wgsl_refuse(w, ref, "atomic operations on vectors or halves");
    else if (wgsl_is_shared(wgsl_root_global(w->module, place)))
        mark_atomic(w, place);
}

void wgsl_legalize_storage(Wgsl *w)
{
    IrModule *module = w->module;
    Storage storage = {0};
    StoredTypes types = {.w = w, .layouts = {.module = module}};
    w->pass = &storage;
    bool has_atomics = false;
    for (IrOp op = IR_ATOMIC_LOAD; wgsl_is_atomic(op); op++)
        has_atomics |= ir_module_has(module, op);
    if (has_atomics)
        wgsl_walk(w, note_atomic);

    VEC_EACH (each, &module->globals) {
        IrInst *inst = ir_inst(module, *each);
        const AtomicParts *atomics = map_get_pointer(&storage.atomics, *each);
        if (inst->global->space != IR_SPACE_UNIFORM && inst->global->space != IR_SPACE_STORAGE && !atomics)
            continue;
        const Stored *stored = wgsl_stored_global(&types, *each, atomics);
        if (stored->form != STORED_PLAIN)
            map_put_pointer(module->arena, &storage.stored, *each, stored);
        inst->type = ir_type_place(module, stored->type);
    }
    if ((storage.stored.count || has_atomics) && !module->compile->error_count)
        wgsl_walk(w, convert_access);
    w->pass = NULL;
}
