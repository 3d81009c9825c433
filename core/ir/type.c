// Interns types, and answers questions about them.

#include "core/ir/tables.h"

#include <string.h>

static IrType *new_type(IrModule *module, const IrType *pattern)
{
    IrType *type = arena_copy(module->arena, pattern, sizeof *pattern);
    type->id = ++module->type_count;
    type->place = NULL;
    return type;
}

static uint32_t pack_properties(const IrType *type)
{
    return (uint32_t)type->kind | type->scalar << 4 | type->role << 8 | type->buffer << 12 |
           type->dimension << 16 | type->access << 19 | type->rule << 21 | type->order << 25 |
           (uint32_t)type->arrayed << 27 | (uint32_t)type->multisampled << 28 |
           (uint32_t)type->combined << 29 | (uint32_t)type->comparison << 30;
}

const IrType *ir_type_intern(IrModule *module, const IrType *pattern)
{
    IrType plain = *pattern;
    if (plain.kind == IR_TYPE_SCALAR) {
        plain.count = 1;
        plain.element = NULL;
    } else if (plain.kind == IR_TYPE_VECTOR) {
        plain.element = ir_type_scalar(module, plain.scalar);
    }

    uint32_t head[] = {pack_properties(&plain), plain.count,  plain.element ? plain.element->id : 0,
                       plain.count_value,       plain.format, plain.opcode};
    size_t operands_size = plain.operand_count * sizeof(IrRef);
    uint32_t *key = head;
    if (operands_size) {
        key = arena_alloc(module->arena, sizeof head + operands_size);
        memcpy(key, head, sizeof head);
        plain.operands = memcpy(key + COUNT_OF(head), plain.operands, operands_size);
    }

    MapValue *slot =
        bytes_map_insert(module->arena, &module->tables->types, key, sizeof head + operands_size);
    if (!slot->pointer)
        slot->pointer = new_type(module, &plain);
    return slot->pointer;
}

const IrType *ir_type_void(IrModule *module)
{
    if (!module->tables->void_type)
        module->tables->void_type = ir_type_intern(module, &(IrType){.kind = IR_TYPE_VOID});
    return module->tables->void_type;
}

const IrType *ir_type_scalar(IrModule *module, Scalar scalar)
{
    return ir_type_vector(module, scalar, 1);
}

const IrType *ir_type_vector(IrModule *module, Scalar scalar, uint32_t count)
{
    if (count < 1 || count > 4)
        report_internal(module->compile, 0, "a vector of %u components", count);
    const IrType **known = &module->tables->vectors[scalar][count - 1];
    if (!*known) {
        IrTypeKind kind = count == 1 ? IR_TYPE_SCALAR : IR_TYPE_VECTOR;
        *known = ir_type_intern(module, &(IrType){.kind = kind, .scalar = scalar, .count = count});
    }
    return *known;
}

const IrType *ir_type_matrix(IrModule *module, Scalar scalar, uint32_t rows, uint32_t columns)
{
    const IrType *row = ir_type_vector(module, scalar, columns);
    return ir_type_intern(module,
                          &(IrType){.kind = IR_TYPE_MATRIX, .scalar = scalar, .count = rows, .element = row});
}

const IrType *ir_type_array(IrModule *module, const IrType *element, uint32_t count)
{
    return ir_type_intern(module, &(IrType){.kind = IR_TYPE_ARRAY, .count = count, .element = element});
}

const IrType *ir_type_place(IrModule *module, const IrType *element)
{
    // A struct that was copied by value still remembers the original's place.
    if (!element->place || element->place->element != element)
        ((IrType *)element)->place =
            ir_type_intern(module, &(IrType){.kind = IR_TYPE_PLACE, .element = element});
    return element->place;
}

IrType *ir_type_struct(IrModule *module, const Name *name)
{
    return new_type(module, &(IrType){.kind = IR_TYPE_STRUCT, .name = name});
}

void ir_type_set_fields(IrModule *module, IrType *type, IrField *fields, uint32_t count)
{
    (void)module;
    type->fields = fields;
    type->count = count;
    type->holds_handles = type->holds_addresses = false;
    for (uint32_t i = 0; i < count; i++) {
        type->holds_handles |= ir_type_holds_handles(fields[i].type);
        type->holds_addresses |= ir_type_holds_addresses(fields[i].type);
    }
}

const IrType *ir_type_member(IrModule *module, const IrType *composite, uint32_t index)
{
    if (composite->kind == IR_TYPE_STRUCT ? index >= composite->count : !composite->element)
        report_internal(module->compile, 0, "a type has no member %u", index);
    return composite->kind == IR_TYPE_STRUCT ? composite->fields[index].type : composite->element;
}

const IrType *ir_type_with_scalar(IrModule *module, const IrType *numeric, Scalar scalar)
{
    if (numeric->kind == IR_TYPE_MATRIX)
        return ir_type_matrix(module, scalar, numeric->count, numeric->element->count);
    return ir_type_vector(module, scalar, ir_type_width(numeric));
}

uint32_t ir_type_width(const IrType *scalar_or_vector)
{
    return scalar_or_vector->kind == IR_TYPE_VECTOR ? scalar_or_vector->count : 1;
}

bool ir_type_is_handle(const IrType *type)
{
    return type->kind >= IR_TYPE_IMAGE;
}

bool ir_type_holds_handles(const IrType *type)
{
    type = ir_type_without_arrays(type);
    return type->holds_handles || ir_type_is_handle(type);
}

bool ir_type_holds_addresses(const IrType *type)
{
    type = ir_type_without_arrays(type);
    return type->holds_addresses || type->kind == IR_TYPE_ADDRESS;
}

bool ir_type_is_numeric(const IrType *type)
{
    return type->kind >= IR_TYPE_SCALAR && type->kind <= IR_TYPE_MATRIX;
}

const IrType *ir_type_differential(IrModule *module, const IrType *type)
{
    if (ir_type_is_numeric(type))
        return scalar_is_float(type->scalar) ? type : NULL;
    if (type->kind != IR_TYPE_ARRAY)
        return type->differential;
    IrType array = *type;
    array.element = ir_type_differential(module, type->element);
    return array.element ? ir_type_intern(module, &array) : NULL;
}
