// How a value of an interface type is stored. As in slangc, it is two words that the host may use, two of
// which the first is the tag, and a payload that holds the dynamic value in its natural layout.
//
// A value that holds handles has no bytes, and packing would cut off derivatives, so such dynamic types get
// a field of their own after the payload. The fields are known only when the whole program has been lowered;
// until then, code reaches them through functions whose bodies come last.

#include "core/lower/existential.h"

enum { FIELD_RUNTIME_TYPE, FIELD_TAG, FIELD_PAYLOAD, COMMON_FIELDS };

static IrField make_field(Lowering *l, const char *name, const IrType *type)
{
    return (IrField){.name = name_of(l->compile->names, name), .type = type};
}

static bool has_conformers(const Existential *existential)
{
    return existential->type->kind != TYPE_MEMBER;
}

static void assign_ids(Lowering *l, Existential *existential)
{
    const ConformerVec *conformers = check_conformers(l->checker, existential->type);
    Map taken = {0};
    VEC_EACH (each, conformers)
        if (each->id >= 0)
            map_put(l->arena, &taken, (uint64_t)each->id + 1, true);
    uint64_t free_id = 0;
    VEC_EACH (each, conformers) {
        while (map_get(&taken, free_id + 1))
            free_id++;
        uint64_t id = each->id >= 0 ? (uint64_t)each->id : free_id++;
        map_put(l->arena, &existential->ids, MAP_KEY(each->type), id + 1);
        if (id >= existential->next_id)
            existential->next_id = (uint32_t)id + 1;
    }
}

const IrType *lower_existential_type(Lowering *l, const Type *type)
{
    Existential *existential = ARENA_NEW(l->arena, Existential);
    const Name *name =
        type->kind == TYPE_INTERFACE ? type->decl->name : name_of(l->compile->names, "Existential");
    *existential =
        (Existential){.type = type, .lowered = ir_type_struct(l->module, name), .loc = l->builder.loc};
    existential->lowered->role = IR_ROLE_EXISTENTIAL;

    IrField *header = ARENA_ARRAY(l->arena, IrField, FIELD_PAYLOAD);
    header[FIELD_RUNTIME_TYPE] = make_field(l, "type", ir_type_vector(l->module, SCALAR_U32, 2));
    header[FIELD_TAG] = make_field(l, "tag", ir_type_vector(l->module, SCALAR_U32, 2));
    ir_type_set_fields(l->module, existential->lowered, header, FIELD_PAYLOAD);
    if (has_conformers(existential))
        assign_ids(l, existential);
    map_put_pointer(l->arena, &l->existential_of, MAP_KEY(existential->lowered), existential);
    VEC_PUSH(l->arena, &l->existentials, existential);
    return existential->lowered;
}

Existential *existential_of(Lowering *l, const Type *type)
{
    return map_get_pointer(&l->existential_of, MAP_KEY(lower_type(l, type)));
}

uint32_t existential_id(Lowering *l, Existential *existential, const Type *type)
{
    if (!map_get(&existential->ids, MAP_KEY(type)))
        map_put(l->arena, &existential->ids, MAP_KEY(type), ++existential->next_id);
    return (uint32_t)map_get(&existential->ids, MAP_KEY(type)) - 1;
}

IrRef existential_tag(Lowering *l, IrRef value)
{
    return ir_extract(&l->builder, ir_extract(&l->builder, value, FIELD_TAG), 0);
}

static void expose(Lowering *l, const IrType *type, bool is_in_memory);

DynamicType *existential_admit(Lowering *l, Existential *existential, const Type *type)
{
    DynamicType *dynamic = map_get_pointer(&existential->dynamic_type_of, MAP_KEY(type));
    if (dynamic)
        return dynamic;
    dynamic = ARENA_NEW(l->arena, DynamicType);
    dynamic->type = type;
    map_put_pointer(l->arena, &existential->dynamic_type_of, MAP_KEY(type), dynamic);
    VEC_PUSH(l->arena, &existential->dynamic_types, dynamic);
    const IrType *lowered = lower_type(l, type);
    if (existential->is_open)
        expose(l, lowered, existential->is_in_memory);
    return dynamic;
}

static void open_existential(Lowering *l, Existential *existential, bool is_in_memory)
{
    existential->is_in_memory |= is_in_memory;
    if (existential->is_open || !has_conformers(existential))
        return;
    existential->is_open = true;
    VEC_EACH (each, check_conformers(l->checker, existential->type))
        if (!ir_type_holds_handles(lower_type(l, each->type)))
            existential_admit(l, existential, each->type);
}

static void expose(Lowering *l, const IrType *type, bool is_in_memory)
{
    while (type->element)
        type = type->element;
    if (type->kind != IR_TYPE_STRUCT || map_get(&l->exposed, MAP_KEY(type) + is_in_memory))
        return;
    map_put(l->arena, &l->exposed, MAP_KEY(type) + is_in_memory, true);
    Existential *existential = map_get_pointer(&l->existential_of, MAP_KEY(type));
    if (existential)
        open_existential(l, existential, is_in_memory);
    for (uint32_t i = 0; i < type->count; i++)
        expose(l, type->fields[i].type, is_in_memory);
}

void lower_expose(Lowering *l, const IrType *type)
{
    if (l->existentials.count)
        expose(l, type, true);
}

static IrRef declare_helper(Lowering *l, const char *name, const IrType *result, const IrType *parameter)
{
    IrRef function = lower_helper_function(l, name, result);
    ir_function_add_parameter(l->module, function, parameter, (IrParameter){0});
    return function;
}

IrRef lower_wrap(Lowering *l, Value value, const Type *type)
{
    Existential *existential = existential_of(l, type);
    DynamicType *dynamic = existential_admit(l, existential, value.type);
    if (!dynamic->wrap)
        dynamic->wrap = declare_helper(l, "wrap", existential->lowered, lower_type(l, value.type));
    return ir_call(&l->builder, dynamic->wrap, &value.ref, 1);
}

IrRef lower_unwrap(Lowering *l, Value value, const Type *type)
{
    Existential *existential = existential_of(l, value.type);
    DynamicType *dynamic = existential_admit(l, existential, type);
    if (!dynamic->unwrap)
        dynamic->unwrap = declare_helper(l, "unwrap", lower_type(l, type), existential->lowered);
    return ir_call(&l->builder, dynamic->unwrap, &value.ref, 1);
}

IrRef lower_dynamic_object(Lowering *l, const Type *type, IrRef id, IrRef data)
{
    if (!type_is_existential(type))
        return lower_bit_cast(l, data, lower_type(l, type), IR_ORDER_DEFAULT);
    Existential *existential = existential_of(l, type);
    open_existential(l, existential, false);
    IrRef creator = declare_helper(l, "create", existential->lowered, ir_type_of(l->module, id));
    ir_function_add_parameter(l->module, creator, ir_type_of(l->module, data),
                              (IrParameter){.no_diff = true});
    VEC_PUSH(l->arena, &existential->creators, creator);
    return ir_call(&l->builder, creator, (IrRef[]){id, data}, 2);
}

// 0 if the interface states none.
static uint32_t stated_size(Lowering *l, const Type *type)
{
    if (type->kind != TYPE_INTERFACE)
        return 0;
    const Annotation *annotations = check_annotations(l->checker, (Ref){type->decl, type->arguments, 0});
    const Annotation *size = annotation_find(annotations, "anyvaluesize");
    return size && size->count ? (uint32_t)size->values[0].integer : 0;
}

static const IrType *payload_type(Lowering *l, uint32_t size)
{
    uint32_t count = size ? (size + 3) / 4 : 1;
    IrField *words = ARENA_ARRAY(l->arena, IrField, count);
    for (uint32_t i = 0; i < count; i++)
        words[i] = make_field(l, arena_printf(l->arena, "word%u", i), ir_type_scalar(l->module, SCALAR_U32));
    IrType *payload = ir_type_struct(l->module, name_of(l->compile->names, "Payload"));
    ir_type_set_fields(l->module, payload, words, count);
    return payload;
}

static void seal_type(Lowering *l, const IrType *type, bool opens);

static void seal(Lowering *l, Existential *existential)
{
    if (existential->sealing == SEALING_DONE)
        return;
    if (existential->sealing == SEALING_UNDER_WAY)
        lower_fail(l, existential->loc, CODE_CIRCULAR_TYPE, "a '%s' would have to hold another inside itself",
                   type_text(l->checker, existential->type));
    existential->sealing = SEALING_UNDER_WAY;

    IrField *fields = ARENA_ARRAY(l->arena, IrField, COMMON_FIELDS + existential->dynamic_types.count);
    uint32_t count = COMMON_FIELDS, size = stated_size(l, existential->type);
    bool may_grow = size == 0;
    for (uint32_t i = 0; i < existential->dynamic_types.count; i++) {
        DynamicType *dynamic = existential->dynamic_types.items[i];
        const IrType *type = lower_type(l, dynamic->type);
        Loc loc = existential->loc;
        existential->loc = dynamic->type->decl ? dynamic->type->decl->loc : loc; // to blame for a cycle
        seal_type(l, type, false);
        existential->loc = loc;
        if (!existential->is_in_memory && (dynamic->differential || ir_type_holds_handles(type))) {
            dynamic->field = count;
            fields[count++] = make_field(l, arena_printf(l->arena, "case%u", i), type);
        } else if (may_grow && lower_natural_layout(l, type)->size > size) {
            size = lower_natural_layout(l, type)->size;
        }
    }
    fields[FIELD_RUNTIME_TYPE] = existential->lowered->fields[FIELD_RUNTIME_TYPE];
    fields[FIELD_TAG] = existential->lowered->fields[FIELD_TAG];
    fields[FIELD_PAYLOAD] = make_field(l, "payload", payload_type(l, size));
    ir_type_set_fields(l->module, existential->lowered, fields, count);
    existential->sealing = SEALING_DONE;
}

// Also brings up to date which structs hold handles.
static void seal_type(Lowering *l, const IrType *type, bool opens)
{
    while (type->kind == IR_TYPE_ARRAY)
        type = type->element;
    if (type->kind != IR_TYPE_STRUCT || map_get(&l->sealed, MAP_KEY(type)))
        return;
    Existential *existential = map_get_pointer(&l->existential_of, MAP_KEY(type));
    if (existential) {
        if (opens)
            open_existential(l, existential, true);
        seal(l, existential);
    } else {
        for (uint32_t i = 0; i < type->count; i++)
            seal_type(l, type->fields[i].type, opens);
        ir_type_set_fields(l->module, (IrType *)type, type->fields, type->count);
    }
    map_put(l->arena, &l->sealed, MAP_KEY(type), true);
}

void lower_seal(Lowering *l, const IrType *type)
{
    seal_type(l, type, true);
}

// Returns the helper's first parameter.
static IrRef begin_helper(Lowering *l, IrRef function)
{
    IrRef body = ir_inst(l->module, function)->function->body;
    ir_insert_at_end(&l->builder, body);
    return ir_inst(l->module, body)->first;
}

static IrRef *blank_fields(Lowering *l, const IrType *type, IrRef id)
{
    IrRef *fields = ARENA_ARRAY(l->arena, IrRef, type->count);
    for (uint32_t i = 0; i < type->count; i++)
        fields[i] = ir_zero(l->module, type->fields[i].type);
    fields[FIELD_TAG] = ir_insert(&l->builder, fields[FIELD_TAG], 0, id);
    return fields;
}

static void check_fit(Lowering *l, const Existential *existential, const DynamicType *dynamic)
{
    const IrType *type = lower_type(l, dynamic->type);
    Loc loc = dynamic->type->decl && !check_is_prelude(l->checker, dynamic->type->decl)
                  ? dynamic->type->decl->loc
                  : existential->loc;
    if (ir_type_holds_handles(type))
        lower_fail(l, loc, CODE_NO_BYTES,
                   "'%s' holds resources, so it cannot be a '%s' that is kept in memory",
                   type_text(l->checker, dynamic->type), type_text(l->checker, existential->type));
    uint32_t size = lower_natural_layout(l, type)->size;
    uint32_t room = stated_size(l, existential->type);
    room = room ? room : 4 * existential->lowered->fields[FIELD_PAYLOAD].type->count;
    if (size > room)
        lower_fail(l, loc, CODE_PAYLOAD_TOO_SMALL, "'%s' takes %u bytes, but a '%s' has room for %u",
                   type_text(l->checker, dynamic->type), size, type_text(l->checker, existential->type),
                   room);
}

static void finish_dynamic_type(Lowering *l, Existential *existential, const DynamicType *dynamic)
{
    IrBuilder *b = &l->builder;
    const IrType *type = existential->lowered;
    if (!dynamic->field)
        check_fit(l, existential, dynamic);
    if (!dynamic->field && dynamic->differential && dynamic->wrap)
        report_warning(l->compile, existential->loc, CODE_DERIVATIVE_LOST,
                       "no derivative flows through a '%s', since the program keeps such values in memory",
                       type_text(l->checker, existential->type));
    if (dynamic->wrap) {
        IrRef value = begin_helper(l, dynamic->wrap);
        IrRef *fields =
            blank_fields(l, type, ir_uint(l->module, existential_id(l, existential, dynamic->type)));
        if (dynamic->field)
            fields[dynamic->field] = value;
        else
            fields[FIELD_PAYLOAD] =
                lower_bit_cast(l, value, type->fields[FIELD_PAYLOAD].type, IR_ORDER_DEFAULT);
        ir_return(b, ir_build(b, IR_CONSTRUCT, type, fields, type->count));
    }
    if (dynamic->unwrap) {
        IrRef stored =
            ir_extract(b, begin_helper(l, dynamic->unwrap), dynamic->field ? dynamic->field : FIELD_PAYLOAD);
        ir_return(b, lower_bit_cast(l, stored, lower_type(l, dynamic->type), IR_ORDER_DEFAULT));
    }
}

static void finish_creator(Lowering *l, const IrType *type, IrRef creator)
{
    IrRef id = begin_helper(l, creator), data = ir_inst(l->module, id)->next;
    IrRef *fields = blank_fields(l, type, id);
    for (uint32_t i = FIELD_PAYLOAD; i < type->count; i++)
        if (!ir_type_holds_handles(type->fields[i].type))
            fields[i] = lower_bit_cast(l, data, type->fields[i].type, IR_ORDER_DEFAULT);
    ir_return(&l->builder, ir_build(&l->builder, IR_CONSTRUCT, type, fields, type->count));
}

static void link_differential(Lowering *l, const Existential *existential)
{
    existential->lowered->differential = existential->differential->lowered;
    VEC_EACH (each, &existential->dynamic_types) {
        if (!(*each)->field || !(*each)->differential)
            continue;
        uint32_t field = existential_admit(l, existential->differential, (*each)->differential)->field;
        existential->lowered->fields[(*each)->field].differential_field = field ? field + 1 : 0;
    }
}

void lower_finish_existentials(Lowering *l)
{
    if (l->existentials.count == 0)
        return;
    VEC_EACH (each, &l->existentials)
        seal(l, *each);
    VEC_EACH (each, &l->structs)
        seal_type(l, lower_type(l, *each), false);
    l->builder.loc = 0;
    VEC_EACH (each, &l->existentials) {
        Existential *existential = *each;
        VEC_EACH (dynamic, &existential->dynamic_types)
            finish_dynamic_type(l, existential, *dynamic);
        VEC_EACH (creator, &existential->creators)
            finish_creator(l, existential->lowered, *creator);
        if (existential->differential)
            link_differential(l, existential);
    }
}
