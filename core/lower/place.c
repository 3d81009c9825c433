// Places: parts of values and of memory, and what only behaves like memory (swizzles, bit-fields and
// accessors), which is written by reading its parent, changing the copy and writing that back.

#include "core/lower/context.h"

#include <string.h>

static Place derive(Lowering *l, PlaceKind kind, Place parent, const Type *type)
{
    return (Place){
        .kind = kind, .type = type, .parent = arena_copy(l->compile->trees, &parent, sizeof parent)};
}

static bool is_read_only(Lowering *l, IrRef place)
{
    const IrInst *root = ir_inst(l->module, ir_place_root(l->module, place));
    if (root->op == IR_GLOBAL)
        return root->global->is_constant || root->global->space == IR_SPACE_PARAMETER;
    return root->op == IR_BUFFER_CONTENT &&
           ir_type_of(l->module, root->operands[0])->access == IR_ACCESS_READ;
}

static IrRef store_once(Lowering *l, IrRef value)
{
    const IrInst *inst = ir_inst(l->module, value);
    if (ir_op_traits((IrOp)inst->op) & IR_TRAIT_MODULE) {
        IrRef global =
            ir_global(l->module, name_of(l->compile->names, "constants"), inst->type, IR_SPACE_PRIVATE, 0);
        ir_inst(l->module, global)->global->initializer = value;
        ir_inst(l->module, global)->global->is_constant = true;
        return global;
    }
    IrBuilder b = {.module = l->module};
    if (inst->op == IR_PARAMETER) {
        ir_insert_at_start(&b, inst->parent);
    } else {
        IrRef definition = value;
        while (ir_op(l->module, definition) == IR_RESULT)
            definition = ir_inst(l->module, definition)->previous;
        ir_insert_after(&b, definition);
    }
    IrRef local = ir_local(&b, inst->type, NULL);
    ir_store(&b, local, value);
    return local;
}

// The targets index arrays only in memory. A value goes there once, where it is defined, so that indexing
// it in a loop copies nothing. IR_NONE if it would have to copy a handle.
static IrRef spill(Lowering *l, IrRef value)
{
    IrOp op = ir_op(l->module, value);
    IrRef source = op == IR_LOAD || op == IR_EXTRACT ? ir_operand(l->module, value, 0) : IR_NONE;
    if (op == IR_LOAD && is_read_only(l, source))
        return source;
    IrRef whole = op == IR_EXTRACT ? spill(l, source) : IR_NONE;
    if (whole)
        return ir_access_at(&l->builder, whole, ir_operand(l->module, value, 1));
    if (ir_type_holds_handles(ir_type_of(l->module, value)))
        return IR_NONE;

    IrRef place = (IrRef)map_get(&l->spills, value);
    if (!place) {
        place = store_once(l, value);
        map_put(l->arena, &l->spills, value, place);
    }
    return place;
}

static Place member(Lowering *l, Place whole, IrRef index, const Type *type)
{
    if (whole.kind == PLACE_MEMORY)
        return place_in_memory(ir_access_at(&l->builder, whole.ref, index), type);
    if (whole.kind != PLACE_VALUE) {
        Place part = derive(l, PLACE_MEMBER, whole, type);
        part.ref = index;
        return part;
    }
    bool is_dynamic =
        ir_type_of(l->module, whole.ref)->kind == IR_TYPE_ARRAY && !ir_is_constant(l->module, index);
    IrRef memory = is_dynamic ? spill(l, whole.ref) : IR_NONE;
    if (memory)
        return place_in_memory(ir_access_at(&l->builder, memory, index), type);
    return place_of_value(ir_extract_at(&l->builder, whole.ref, index), type);
}

// The same storage under another type of the checker's, which the IR does not tell apart.
static Place rename_type(Lowering *l, Place place, const Type *type)
{
    if (place.kind != PLACE_VALUE && place.kind != PLACE_MEMORY)
        return derive(l, PLACE_CONVERTED, place, type);
    place.type = type;
    return place;
}

Place place_field(Lowering *l, Place aggregate, uint32_t field)
{
    const Field *declared = &check_fields(l->checker, aggregate.type)->items[field];
    FieldSlot slot = lower_field_slot(l, aggregate.type, field);
    if (slot.index == NO_SLOT) { // it reads as zero, and forgets what is written
        IrRef scratch = ir_local(&l->builder, lower_type(l, declared->type), NULL);
        ir_store(&l->builder, scratch, ir_zero(l->module, lower_type(l, declared->type)));
        return place_in_memory(scratch, declared->type);
    }
    Place storage = member(l, aggregate, ir_int(l->module, (int32_t)slot.index), slot.storage);
    if (!declared->bit_width)
        return storage;
    Place bits = derive(l, PLACE_BITS, storage, declared->type);
    bits.bit_offset = slot.bit_offset;
    bits.bit_width = declared->bit_width;
    return bits;
}

Place place_index(Lowering *l, Place composite, IrRef index)
{
    const Type *type = composite.type, *element = type->element;
    if (ir_type_of(l->module, index)->scalar == SCALAR_BOOL)
        index = ir_convert(&l->builder, index, SCALAR_U32);
    if (type->kind == TYPE_MATRIX)
        element = type_vector(l->checker, element, lower_count(l, type->columns));
    const IrType *lowered = lower_type(l, type);
    if (type->kind != TYPE_ARRAY && lower_count(l, type->count) == 1)
        return rename_type(l, composite, element);
    if (lowered->kind == IR_TYPE_STRUCT) // an array of no elements, in code that cannot run
        return place_in_memory(ir_local(&l->builder, lower_type(l, element), NULL), element);

    // A constant past the end may stand in a branch that is never taken, and the targets would refuse it.
    int64_t constant = 0;
    if (lowered->count && ir_as_integer(l->module, index, &constant) && (uint64_t)constant >= lowered->count)
        index = ir_int(l->module, (int32_t)lowered->count - 1);
    return member(l, composite, index, element);
}

// One scalar of a numeric place. For a matrix, `component` is row * 4 + column.
static Place component_of(Lowering *l, Place numeric, uint8_t component)
{
    if (numeric.type->kind == TYPE_MATRIX) {
        numeric = place_index(l, numeric, ir_int(l->module, component / 4));
        component %= 4;
    }
    return numeric.type->kind == TYPE_VECTOR ? place_index(l, numeric, ir_int(l->module, component))
                                             : numeric;
}

Place place_swizzle(Lowering *l, Place numeric, const uint8_t *components, uint32_t count, const Type *type)
{
    uint8_t composed[4];
    if (numeric.kind == PLACE_SWIZZLE) {
        for (uint32_t i = 0; i < count; i++)
            composed[i] = numeric.components[components[i]];
        components = composed;
        numeric = *numeric.parent;
    }
    if (count == 1) {
        Place component = component_of(l, numeric, components[0]);
        return component.type == type ? component : rename_type(l, component, type);
    }
    if (numeric.kind == PLACE_VALUE && lower_type(l, numeric.type)->kind <= IR_TYPE_VECTOR &&
        numeric.type->kind != TYPE_MATRIX)
        return place_of_value(ir_swizzle(&l->builder, numeric.ref, components, count), type);
    Place swizzle = derive(l, PLACE_SWIZZLE, numeric, type);
    memcpy(swizzle.components, components, count);
    swizzle.component_count = count;
    return swizzle;
}

static bool derives_from(Lowering *l, const Type *type, const Type *base)
{
    while (type != base && type->kind == TYPE_STRUCT) {
        const FieldVec *fields = check_fields(l->checker, type);
        if (fields->count == 0 || !fields->items[0].is_base)
            break;
        type = fields->items[0].type;
    }
    return type == base;
}

Place place_convert(Lowering *l, Place place, const Type *type)
{
    const Type *from = place.type;
    bool forgets_size = type->kind == TYPE_ARRAY && !type->count && from->kind == TYPE_ARRAY &&
                        from->element == type->element;
    bool forgets_type = type_is_existential(type) && !type_is_existential(from);
    if (from == type || forgets_size || forgets_type)
        return place;
    if (type->kind == TYPE_STRUCT && from->kind == TYPE_STRUCT && derives_from(l, from, type))
        return place_convert(l, place_field(l, place, 0), type);
    if (place.kind == PLACE_VALUE)
        return place_of_value(lower_convert(l, (Value){place.ref, from}, type), type);
    return derive(l, PLACE_CONVERTED, place, type);
}

static bool has_accessor(const Call *accessor, AccessorKind kind)
{
    return check_accessor(accessor->callee, kind).decl != NULL;
}

static Place call_accessor(Lowering *l, const Call *accessor, AccessorKind kind, const Value *value)
{
    Call call = *accessor;
    call.callee = check_accessor(accessor->callee, kind);
    if (!call.callee.decl)
        lower_fail(l, 0, CODE_NOT_ADDRESSABLE, "'%s' cannot be %s", accessor->callee.decl->name->text,
                   value ? "written" : "read");
    if (value) {
        call.arguments = ARENA_ARRAY(l->compile->trees, Place, call.count + 1);
        for (uint32_t i = 0; i < call.count; i++)
            call.arguments[i] = accessor->arguments[i];
        call.arguments[call.count++] = place_of_value(value->ref, value->type);
    }
    return lower_call(l, &call);
}

Place place_of_accessor(Lowering *l, Call call, const Type *type)
{
    if (!has_accessor(&call, ACCESSOR_GET) && has_accessor(&call, ACCESSOR_REF))
        return call_accessor(l, &call, ACCESSOR_REF, NULL);
    return (Place){
        .kind = PLACE_ACCESSOR, .type = type, .accessor = arena_copy(l->compile->trees, &call, sizeof call)};
}

static IrRef read_swizzle(Lowering *l, const Place *swizzle)
{
    Value whole = place_read(l, swizzle->parent);
    if (whole.type->kind != TYPE_MATRIX && ir_type_of(l->module, whole.ref)->kind != IR_TYPE_ARRAY)
        return ir_swizzle(&l->builder, whole.ref, swizzle->components, swizzle->component_count);
    IrRef scalars[4];
    for (uint32_t i = 0; i < swizzle->component_count; i++)
        scalars[i] = component_of(l, place_of_value(whole.ref, whole.type), swizzle->components[i]).ref;
    return lower_from_components(l, scalars, lower_type(l, swizzle->type));
}

static IrRef read_derived(Lowering *l, const Place *place)
{
    if (place->kind == PLACE_SWIZZLE)
        return read_swizzle(l, place);
    Value whole = place_read(l, place->parent);
    if (place->kind == PLACE_CONVERTED)
        return lower_convert(l, whole, place->type);
    if (place->kind == PLACE_BITS)
        return lower_extract_bits(l, whole.ref, place->bit_offset, place->bit_width,
                                  lower_type(l, place->type)->scalar);
    Place part = member(l, place_of_value(whole.ref, whole.type), place->ref, place->type);
    return place_read(l, &part).ref;
}

Value place_read(Lowering *l, const Place *place)
{
    if (place->kind == PLACE_VALUE)
        return (Value){place->ref, place->type};
    if (place->kind == PLACE_MEMORY)
        return (Value){ir_load(&l->builder, place->ref), place->type};
    if (place->kind != PLACE_ACCESSOR)
        return (Value){read_derived(l, place), place->type};
    Place result = call_accessor(l, place->accessor, ACCESSOR_GET, NULL);
    return place_read(l, &result);
}

IrRef place_address(Lowering *l, const Place *place)
{
    if (place->kind == PLACE_MEMORY)
        return place->ref;
    if (place->kind == PLACE_ACCESSOR && has_accessor(place->accessor, ACCESSOR_REF))
        return call_accessor(l, place->accessor, ACCESSOR_REF, NULL).ref;
    if (place->kind == PLACE_CONVERTED && lower_type(l, place->type) == lower_type(l, place->parent->type))
        return place_address(l, place->parent);
    IrRef whole = place->kind == PLACE_MEMBER ? place_address(l, place->parent) : IR_NONE;
    return whole ? ir_access_at(&l->builder, whole, place->ref) : IR_NONE;
}

IrRef place_for_reading(Lowering *l, const Place *place)
{
    IrRef address = place_address(l, place);
    if (address)
        return address;
    IrRef value = place_read(l, place).ref;
    const IrType *type = ir_type_of(l->module, value);
    address = type->kind == IR_TYPE_ARRAY ? spill(l, value) : IR_NONE;
    if (address)
        return address;
    address = ir_local(&l->builder, type, NULL);
    ir_store(&l->builder, address, value);
    return address;
}

// Whether writing a part of it must go through its `ref` accessor.
static bool lacks_setter(const Place *place)
{
    while (place->parent)
        place = place->parent;
    return place->kind == PLACE_ACCESSOR && !has_accessor(place->accessor, ACCESSOR_SET);
}

// Other invocations may be writing the other components, so each is stored alone.
static void write_components(Lowering *l, Place whole, const Place *swizzle, IrRef value)
{
    for (uint32_t i = 0; i < swizzle->component_count; i++) {
        Place component = component_of(l, whole, swizzle->components[i]);
        place_write(l, &component, (Value){ir_extract(&l->builder, value, i), component.type});
    }
}

static void write_swizzle(Lowering *l, const Place *swizzle, IrRef value)
{
    const Place *parent = swizzle->parent;
    const IrType *type = lower_type(l, parent->type);
    bool is_vector = parent->type->kind == TYPE_VECTOR && type->kind == IR_TYPE_VECTOR;
    bool is_whole = is_vector && type->count == swizzle->component_count;
    bool is_local =
        parent->kind == PLACE_MEMORY && ir_op(l->module, ir_place_root(l->module, parent->ref)) == IR_LOCAL;
    if (is_whole) {
        uint8_t inverse[4] = {0};
        for (uint32_t i = 0; i < type->count; i++)
            inverse[swizzle->components[i]] = (uint8_t)i;
        place_write(l, parent, (Value){ir_swizzle(&l->builder, value, inverse, type->count), parent->type});
    } else if (parent->kind == PLACE_MEMORY && !(is_vector && is_local)) {
        write_components(l, *parent, swizzle, value);
    } else if (is_vector) {
        IrRef whole = place_read(l, parent).ref;
        for (uint32_t i = 0; i < swizzle->component_count; i++)
            whole = ir_insert(&l->builder, whole, swizzle->components[i], ir_extract(&l->builder, value, i));
        place_write(l, parent, (Value){whole, parent->type});
    } else {
        Place copy = place_in_memory(ir_local(&l->builder, type, NULL), parent->type);
        place_write(l, &copy, place_read(l, parent));
        write_components(l, copy, swizzle, value);
        place_write(l, parent, place_read(l, &copy));
    }
}

static void write_derived(Lowering *l, const Place *place, IrRef value)
{
    const Place *parent = place->parent;
    if (place->kind == PLACE_SWIZZLE) {
        write_swizzle(l, place, value);
    } else if (place->kind == PLACE_CONVERTED) {
        place_write(l, parent, (Value){value, place->type});
    } else {
        Value whole = place_read(l, parent);
        if (place->kind == PLACE_BITS)
            whole.ref = lower_insert_bits(l, whole.ref, place->bit_offset, place->bit_width, value);
        else
            whole.ref =
                IR_BUILD(&l->builder, IR_INSERT, lower_type(l, whole.type), whole.ref, place->ref, value);
        place_write(l, parent, whole);
    }
}

void place_write(Lowering *l, const Place *place, Value value)
{
    if (place->kind == PLACE_VALUE)
        report_internal(l->compile, l->builder.loc, "a value that is not in memory is written");
    IrRef address = place->kind == PLACE_MEMORY || lacks_setter(place) ? place_address(l, place) : IR_NONE;
    if (address)
        ir_store(&l->builder, address, lower_convert(l, value, place->type));
    else if (place->kind == PLACE_ACCESSOR)
        call_accessor(l, place->accessor, ACCESSOR_SET, &value);
    else
        write_derived(l, place, lower_convert(l, value, place->type));
}
