// The checker's types as the IR's.

#include "core/lower/context.h"

enum { WIDEST_VECTOR = 4 };

bool lower_is_numeric(const Type *type)
{
    return type->kind == TYPE_SCALAR || type->kind == TYPE_VECTOR || type->kind == TYPE_MATRIX ||
           type->kind == TYPE_ENUM;
}

bool lower_is_aggregate(const Type *type)
{
    return type->kind == TYPE_STRUCT || type->kind == TYPE_TUPLE || type->kind == TYPE_PACK;
}

bool lower_needs_place(const IrType *type)
{
    if (type->kind == IR_TYPE_RAY_QUERY)
        return true;
    if (type->kind != IR_TYPE_ARRAY)
        return false;
    return (type->count == 0 && !type->count_value) || type->role == IR_ROLE_MESH_VERTICES ||
           type->role == IR_ROLE_MESH_INDICES || type->role == IR_ROLE_MESH_PRIMITIVES ||
           lower_needs_place(type->element);
}

uint32_t lower_count(Lowering *l, const Type *value)
{
    lower_stop_on_error(l);
    if (value->kind != TYPE_VALUE)
        lower_fail(l, 0, CODE_NOT_CONSTANT, "'%s' must be known at compile time here",
                   type_text(l->checker, value));
    if (value->value < 0 || value->value > UINT32_MAX)
        lower_fail(l, 0, CODE_BAD_SIZE, "%lld is not a valid size", (long long)value->value);
    return (uint32_t)value->value;
}

Shape lower_shape(Lowering *l, const Type *numeric)
{
    if (numeric->kind == TYPE_VECTOR)
        return (Shape){1, lower_count(l, numeric->count), numeric->element};
    if (numeric->kind == TYPE_MATRIX)
        return (Shape){lower_count(l, numeric->count), lower_count(l, numeric->columns), numeric->element};
    return (Shape){1, 1, numeric};
}

static IrRef lower_type_operation(Lowering *l, const Type *operation, const Type *type)
{
    IrBuilder *b = &l->builder;
    const IrType *result = lower_type(l, type);
    const TypeList *arguments = operation->arguments;
    IrRef operands[3] = {0};
    for (uint32_t i = 0; i < arguments->count; i++)
        operands[i] = lower_type_value(l, arguments->items[i], type);

    if (arguments->count == 3)
        return ir_select(b, ir_convert(b, operands[0], SCALAR_BOOL), operands[1], operands[2]);
    if (operation->op == OPERATOR_AND || operation->op == OPERATOR_OR || operation->op == OPERATOR_NOT)
        for (uint32_t i = 0; i < arguments->count; i++)
            operands[i] = ir_convert(b, operands[i], SCALAR_BOOL);
    if (arguments->count == 1) {
        if (operation->op != OPERATOR_PLUS)
            operands[0] = ir_unary(b, operation->op == OPERATOR_NEGATE ? IR_NEGATE : IR_NOT, operands[0]);
        return ir_convert(b, operands[0], result->scalar);
    }
    bool gives_bool = operation->op >= OPERATOR_EQUAL && operation->op <= OPERATOR_OR;
    const IrType *given = gives_bool ? ir_type_scalar(l->module, SCALAR_BOOL) : result;
    return ir_convert(b, lower_binary(l, operation->op, operands[0], operands[1], given), result->scalar);
}

IrRef lower_type_value(Lowering *l, const Type *value, const Type *type)
{
    if (value->kind == TYPE_VALUE) {
        IrRef wide = ir_constant(l->module, ir_type_scalar(l->module, SCALAR_I64), (uint64_t)value->value);
        return ir_convert(&l->builder, wide, lower_type(l, type)->scalar);
    }
    if (value->kind == TYPE_OPERATION)
        return lower_type_operation(l, value, type);
    if (value->kind != TYPE_CONSTANT)
        lower_fail(l, 0, CODE_NOT_CONSTANT, "'%s' has no known value", type_text(l->checker, value));
    Place constant = lower_global(l, (Ref){value->decl, value->arguments, 0});
    return lower_convert(l, place_read(l, &constant), type);
}

// A size that depends on specialization constants.
static IrRef lower_array_size(Lowering *l, const Type *count)
{
    IrRef scratch = lower_helper_function(l, "size", ir_type_void(l->module));
    l->module->functions.count--;
    Detour detour;
    lower_begin_detour(l, &detour, ir_inst(l->module, scratch)->function->body, NULL);
    IrRef size = lower_type_value(l, count, type_scalar(l->checker, SCALAR_I32));
    lower_end_detour(l, &detour);
    size = ir_as_module_constant(l->module, size);
    if (!size)
        lower_fail(l, 0, CODE_NOT_CONSTANT, "the array size '%s' is not a constant",
                   type_text(l->checker, count));
    return size;
}

static const IrType *lower_array(Lowering *l, const Type *type)
{
    const IrType *element = lower_type(l, type->element);
    if (!type->count)
        return ir_type_array(l->module, element, 0);
    int64_t count = 0;
    if (type->count->kind == TYPE_VALUE) {
        count = lower_count(l, type->count);
    } else {
        IrRef size = lower_array_size(l, type->count);
        if (!ir_as_integer(l->module, size, &count))
            return ir_type_intern(l->module,
                                  &(IrType){.kind = IR_TYPE_ARRAY, .element = element, .count_value = size});
    }
    if (count > 0)
        return ir_type_array(l->module, element, (uint32_t)count);
    // The IR's arrays of no elements are sized at run time. This one holds nothing.
    return ir_type_struct(l->module, name_of(l->compile->names, "Empty"));
}

// A matrix of one row or column is a vector, and a vector too long for the target is an array.
static const IrType *lower_grid(Lowering *l, const Type *type)
{
    Shape shape = lower_shape(l, type);
    const IrType *element = lower_type(l, shape.element);
    bool too_large =
        type->kind == TYPE_MATRIX && (shape.rows > WIDEST_VECTOR || shape.columns > WIDEST_VECTOR);
    if (element->kind != IR_TYPE_SCALAR || shape.rows == 0 || shape.columns == 0 || too_large)
        lower_fail(l, 0, CODE_BAD_SIZE, "'%s' is not a valid vector or matrix", type_text(l->checker, type));
    if (shape.rows > 1 && shape.columns > 1)
        return ir_type_matrix(l->module, element->scalar, shape.rows, shape.columns);
    uint32_t count = shape.rows * shape.columns;
    if (count > WIDEST_VECTOR)
        return ir_type_array(l->module, element, count);
    return ir_type_vector(l->module, element->scalar, count);
}

IrMatrixOrder lower_matrix_order(const Annotation *annotations, const Decl *decl)
{
    if (annotation_find(annotations, "row_major"))
        return IR_ORDER_ROW_MAJOR;
    if (annotation_find(annotations, "column_major"))
        return IR_ORDER_COLUMN_MAJOR;
    if (decl && decl->flags & DECL_ROW_MAJOR_DEFAULT)
        return IR_ORDER_ROW_MAJOR;
    return decl && decl->flags & DECL_COLUMN_MAJOR_DEFAULT ? IR_ORDER_COLUMN_MAJOR : IR_ORDER_DEFAULT;
}

IrMatrixOrder lower_stated_order(const Type *type)
{
    while (type->kind == TYPE_ARRAY)
        type = type->element;
    return type->kind == TYPE_MATRIX ? (IrMatrixOrder)type->index : IR_ORDER_DEFAULT;
}

static uint32_t bits_of(Lowering *l, const Type *type)
{
    return scalar_bits(lower_type(l, type)->scalar);
}

// Gives one storage unit to the bit-fields from `first` on that fit in it, and returns how many did. In HLSL
// and under MSVC's rules a change of size starts a new unit; otherwise the unit grows to the widest type.
static uint32_t pack_bit_fields(Lowering *l, const FieldVec *fields, uint32_t first, uint32_t index,
                                FieldSlot *slots)
{
    static const Scalar unsigned_of_bytes[] = {
        [1] = SCALAR_U8, [2] = SCALAR_U16, [4] = SCALAR_U32, [8] = SCALAR_U64};
    bool is_slang = l->compile->dialect->is_slang, msvc = l->compile->options->msvc_bitfields;
    uint32_t unit = bits_of(l, fields->items[first].type), used = 0, end = first;
    for (; end < fields->count && fields->items[end].bit_width &&
           fields->items[end].bit_width != BIT_WIDTH_ZERO;
         end++) {
        const Field *field = &fields->items[end];
        uint32_t bits = bits_of(l, field->type), grown = bits > unit ? bits : unit;
        if (end > first && ((bits != unit && (msvc || !is_slang)) || used + field->bit_width > grown))
            break;
        unit = grown;
        slots[end].bit_offset = used;
        used += field->bit_width;
    }

    Scalar scalar = lower_type(l, fields->items[first].type)->scalar;
    if (is_slang || scalar == SCALAR_BOOL)
        scalar = unsigned_of_bytes[unit / 8];
    for (uint32_t i = first; i < end; i++) {
        slots[i].index = index;
        slots[i].storage = type_scalar(l->checker, scalar);
        if (msvc)
            slots[i].bit_offset = unit - slots[i].bit_offset - fields->items[i].bit_width;
    }
    return end - first;
}

// NULL if each field has an IR field of its own.
static const FieldSlot *assign_slots(Lowering *l, const FieldVec *fields)
{
    bool needs_slots = false;
    VEC_EACH (field, fields)
        needs_slots |= field->bit_width != 0;
    if (!needs_slots)
        return NULL;

    FieldSlot *slots = ARENA_ARRAY(l->arena, FieldSlot, fields->count);
    for (uint32_t i = 0, index = 0; i < fields->count;) {
        uint32_t width = fields->items[i].bit_width;
        if (width == BIT_WIDTH_ZERO) {
            slots[i++].index = NO_SLOT;
            continue;
        }
        slots[i] = (FieldSlot){index, 0, fields->items[i].type};
        i += width ? pack_bit_fields(l, fields, i, index, slots) : 1;
        index++;
    }
    return slots;
}

FieldSlot lower_field_slot(Lowering *l, const Type *aggregate, uint32_t field)
{
    lower_type(l, aggregate);
    const FieldSlot *slots = map_get_pointer(&l->slots, MAP_KEY(aggregate));
    return slots ? slots[field]
                 : (FieldSlot){field, 0, check_fields(l->checker, aggregate)->items[field].type};
}

static IrField lower_field(Lowering *l, const Field *field, const Type *storage, uint32_t index)
{
    // A pack may hold the results of calls that have none.
    if (storage->kind == TYPE_VOID)
        storage = type_scalar(l->checker, SCALAR_BOOL);
    IrField result = {.name = field->name, .type = lower_type(l, storage), .is_base = field->is_base};
    if (!result.name)
        result.name = name_of(l->compile->names, arena_printf(l->arena, "_%u", index));
    if (field->ref.decl) {
        result.annotations =
            lower_annotations(l, check_annotations(l->checker, field->ref), field->ref.arguments);
        result.loc = check_is_prelude(l->checker, field->ref.decl) ? 0 : field->ref.decl->loc;
        result.order = lower_matrix_order(result.annotations, field->ref.decl);
    }
    return result;
}

static const IrType *lower_struct(Lowering *l, const Type *type)
{
    if (type->kind == TYPE_STRUCT && type->decl->flags & DECL_EXTERN && type->decl->members.count == 0)
        lower_fail(l, type->decl->loc, CODE_NO_DEFINITION, "'%s' is declared but never defined",
                   type->decl->name->text);
    bool is_named = type->kind == TYPE_STRUCT && type->decl->name;
    IrType *result =
        ir_type_struct(l->module, is_named ? type->decl->name : name_of(l->compile->names, "Tuple"));
    map_put_pointer(l->arena, &l->types, MAP_KEY(type), result);
    if (type->kind == TYPE_STRUCT)
        result->annotations = lower_annotations(
            l, check_annotations(l->checker, (Ref){type->decl, type->arguments, 0}), type->arguments);

    const FieldVec *fields = check_fields(l->checker, type);
    lower_stop_on_error(l);
    const FieldSlot *slots = assign_slots(l, fields);
    if (slots)
        map_put_pointer(l->arena, &l->slots, MAP_KEY(type), slots);

    IrField *lowered = ARENA_ARRAY(l->arena, IrField, fields->count);
    uint32_t count = 0;
    for (uint32_t i = 0; i < fields->count; i++)
        if (!slots || slots[i].index == count)
            lowered[count++] =
                lower_field(l, &fields->items[i], slots ? slots[i].storage : fields->items[i].type, i);
    ir_type_set_fields(l->module, result, lowered, count);
    VEC_PUSH(l->arena, &l->structs, type);
    return result;
}

static const IrType *lower_pointer(Lowering *l, const Type *type)
{
    const IrType *element = type->element->kind == TYPE_VOID ? ir_type_scalar(l->module, SCALAR_U32)
                                                             : lower_type(l, type->element);
    IrType pattern = {
        .kind = IR_TYPE_ADDRESS, .element = element, .order = lower_stated_order(type->element)};
    for (uint32_t i = 0; type->arguments && i < type->arguments->count; i++)
        if (type->arguments->items[i]->kind == TYPE_STRUCT)
            pattern.rule = lower_layout_rule(l, type->arguments->items[i]);
    return ir_type_intern(l->module, &pattern);
}

static const IrType *lower_new_type(Lowering *l, const Type *type)
{
    if (type_is_existential(type))
        return lower_existential_type(l, type);
    const Annotation *handle = lower_handle_annotation(l, type);
    if (handle)
        return lower_handle_type(l, type, handle);

    switch (type->kind) {
    case TYPE_VOID: return ir_type_void(l->module);
    case TYPE_SCALAR: return ir_type_scalar(l->module, type->scalar);
    case TYPE_VECTOR:
    case TYPE_MATRIX: return lower_grid(l, type);
    case TYPE_ARRAY: return lower_array(l, type);
    case TYPE_POINTER: return lower_pointer(l, type);
    case TYPE_ENUM: return lower_type(l, type->element);
    case TYPE_STRUCT:
    case TYPE_TUPLE:
    case TYPE_PACK: return lower_struct(l, type);
    case TYPE_STRING: return ir_type_scalar(l->module, SCALAR_U32);
    case TYPE_NONE: return ir_type_scalar(l->module, SCALAR_BOOL);
    default:
        lower_fail(l, 0, CODE_UNSUPPORTED, "a value of type '%s' is not supported",
                   type_text(l->checker, type));
    }
}

const IrType *lower_type(Lowering *l, const Type *type)
{
    const IrType *result = map_get_pointer(&l->types, MAP_KEY(type));
    if (result)
        return result;
    compile_enter(l->compile, l->builder.loc);
    result = lower_new_type(l, type);
    compile_leave(l->compile);
    map_put_pointer(l->arena, &l->types, MAP_KEY(type), result);
    return result;
}
