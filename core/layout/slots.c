// Builds the tree of slots for a scope, and separates the ordinary data from the resources.

#include "core/layout/program.h"

#include <strings.h>

enum { LIMIT_SPREAD_RESOURCES = 1 << 16 };

bool is_resource_type(const IrType *type)
{
    return ir_type_is_handle(type) && type->kind != IR_TYPE_RAY_QUERY && type->kind != IR_TYPE_OPAQUE;
}

bool has_resources(const IrType *type)
{
    type = ir_type_without_arrays(type);
    if (type->kind != IR_TYPE_STRUCT)
        return is_resource_type(type);
    for (uint32_t i = 0; type->holds_handles && i < type->count; i++) {
        if (has_resources(type->fields[i].type))
            return true;
    }
    return false;
}

static bool is_empty(const IrType *type)
{
    type = ir_type_without_arrays(type);
    if (type->kind != IR_TYPE_STRUCT)
        return type->kind == IR_TYPE_VOID;
    for (uint32_t i = 0; i < type->count; i++) {
        if (!is_empty(type->fields[i].type))
            return false;
    }
    return true;
}

static bool is_block(const IrType *type)
{
    return type->kind == IR_TYPE_BUFFER && type->buffer <= IR_BUFFER_PARAMETER_BLOCK;
}

// The space that an attribute moves a constant buffer to, or IR_SPACE_UNIFORM.
static IrSpace stated_space(const Annotation *list)
{
    for (; list; list = list->next) {
        const Name *name = list->name;
        if (name_is(name, "vk::push_constant") || name_is(name, "push_constant") ||
            name_is(name, "layout::push_constant"))
            return IR_SPACE_PUSH_CONSTANT;
        if (name_is(name, "vk::shader_record") || name_is(name, "vk::shader_record_ext") ||
            name_is(name, "vk::shader_record_nv") || name_is(name, "shader_record") ||
            !strcasecmp(name->text, "layout::shaderRecordEXT") ||
            !strcasecmp(name->text, "layout::shaderRecordNV"))
            return IR_SPACE_SHADER_RECORD;
    }
    return IR_SPACE_UNIFORM;
}

static const IrType *constant_buffer_of(ProgramLayout *program, const IrType *content)
{
    IrType pattern = {.kind = IR_TYPE_BUFFER, .buffer = IR_BUFFER_CONSTANT, .element = content};
    return ir_type_intern(program->module, &pattern);
}

static Slot *new_slot(ProgramLayout *program, Slot *parent, const IrType *type)
{
    Slot *slot = ARENA_NEW(program->arena, Slot);
    if (parent) {
        *slot = (Slot){.name = parent->name,
                       .loc = parent->loc,
                       .order = parent->order,
                       .parent = parent,
                       .is_arrayed = parent->is_arrayed,
                       .descriptor_count = parent->descriptor_count,
                       .descriptor_count_value = parent->descriptor_count_value};
    }
    slot->type = type;
    slot->binding.slot = slot->companion.slot = slot;
    return slot;
}

static void add_members(ProgramLayout *program, Slot *slot, uint32_t count)
{
    slot->members = ARENA_ARRAY(program->arena, Slot *, count);
    slot->member_count = count;
}

static void fill_slot(ProgramLayout *program, Slot *slot);

static bool is_scope_content(const Slot *slot)
{
    return slot->parent && !slot->parent->parent;
}

// The members of a scope or a cbuffer are variables in the source, and keep their own names.
static const Name *member_name(ProgramLayout *program, const Slot *owner, const IrField *field)
{
    if (is_scope_content(owner) || !owner->name || !field->name ||
        annotation_find(owner->parent->annotations, "cbuffer"))
        return field->name;
    return name_of(program->compile->names,
                   arena_printf(program->arena, "%s.%s", owner->name->text, field->name->text));
}

static Slot *field_slot(ProgramLayout *program, Slot *owner, const IrField *field)
{
    const IrType *type = field->type;
    bool is_parameter = is_scope_content(owner);
    bool is_implicit =
        is_parameter && !is_block(type) && stated_space(field->annotations) != IR_SPACE_UNIFORM;
    if (is_implicit)
        type = constant_buffer_of(program, type);
    if (!has_resources(type) && !(is_parameter && type->kind == IR_TYPE_OPAQUE))
        return NULL;
    Slot *slot = new_slot(program, owner, type);
    slot->name = member_name(program, owner, field);
    slot->annotations = field->annotations;
    slot->loc = field->loc;
    slot->order = field->order;
    slot->is_implicit = is_implicit;
    fill_slot(program, slot);
    return slot;
}

static void fill_struct(ProgramLayout *program, Slot *slot)
{
    const IrType *type = slot->type;
    slot->kind = SLOT_STRUCT;
    add_members(program, slot, type->count);
    slot->data_fields = ARENA_ARRAY(program->arena, uint32_t, type->count);
    VEC(IrField) fields = {0};
    for (uint32_t i = 0; i < type->count; i++) {
        IrField field = type->fields[i];
        Slot *member = slot->members[i] = field_slot(program, slot, &field);
        if (member)
            field.type = member->kind == SLOT_BLOCK ? NULL : member->data;
        if (!field.type || is_empty(field.type))
            continue;
        VEC_PUSH(program->arena, &fields, field);
        slot->data_fields[i] = fields.count;
    }
    if (fields.count) {
        IrType *data = ir_type_struct(program->module, type->name);
        ir_type_set_fields(program->module, data, fields.items, fields.count);
        slot->data = data;
    }
}

// dxc gives each element of an array of structs its own bindings, and of any array on request.
static bool is_spread(const ProgramLayout *program, const Slot *slot)
{
    if (program->is_slang || !slot->type->count)
        return false;
    const IrType *element = ir_type_without_arrays(slot->type);
    return element->kind == IR_TYPE_STRUCT || program->options->flatten_resource_arrays;
}

static Slot *element_slot(ProgramLayout *program, Slot *array, uint32_t index)
{
    Slot *element = new_slot(program, array, array->type->element);
    if (array->is_spread) {
        element->name = name_of(program->compile->names,
                                arena_printf(program->arena, "%s[%u]", array->name->text, index));
    } else {
        uint64_t count = (uint64_t)array->type->count * (array->is_arrayed ? array->descriptor_count : 1);
        if (count > UINT32_MAX || (array->is_arrayed && !array->type->count))
            report_error(program->compile, array->loc, CODE_BAD_PARAMETER,
                         "'%s' does not fit in one array of descriptors", array->name->text);
        element->is_arrayed = true;
        element->descriptor_count = (uint32_t)count;
        element->descriptor_count_value = array->type->count_value;
    }
    fill_slot(program, element);
    return element;
}

static void fill_array(ProgramLayout *program, Slot *slot)
{
    slot->kind = SLOT_ARRAY;
    slot->is_spread = is_spread(program, slot);
    uint64_t spread = 1;
    for (const Slot *outer = slot; outer && spread <= LIMIT_SPREAD_RESOURCES; outer = outer->parent)
        spread *= outer->is_spread ? outer->type->count : 1;
    if (spread > LIMIT_SPREAD_RESOURCES)
        report_fatal(program->compile, slot->loc, CODE_LIMIT, "'%s' needs more than %d bindings",
                     slot->name->text, LIMIT_SPREAD_RESOURCES);
    add_members(program, slot, slot->is_spread ? slot->type->count : 1);
    for (uint32_t i = 0; i < slot->member_count; i++)
        slot->members[i] = element_slot(program, slot, i);
    const Slot *element = slot->members[0];
    if (element->kind == SLOT_BLOCK || !element->data)
        return;
    // Spread elements have struct types of their own, but one array holds their data.
    for (uint32_t i = 1; i < slot->member_count; i++)
        slot->members[i]->data = element->data;
    IrType pattern = *slot->type;
    pattern.element = element->data;
    slot->data = ir_type_intern(program->module, &pattern);
}

static bool has_bindings_in_set(const Slot *slot)
{
    if (slot_has_binding(slot))
        return true;
    for (uint32_t i = 0; i < slot->member_count; i++) {
        const Slot *member = slot->members[i];
        if (member && !member->owns_set && has_bindings_in_set(member))
            return true;
    }
    return false;
}

static void fill_block(ProgramLayout *program, Slot *slot)
{
    const IrType *content = slot->type->element;
    slot->kind = SLOT_BLOCK;
    if (slot->parent)
        slot->space =
            slot->type->buffer == IR_BUFFER_TEXTURE ? IR_SPACE_STORAGE : stated_space(slot->annotations);
    add_members(program, slot, 1);
    if (!slot->parent || has_resources(content)) {
        Slot *member = slot->members[0] = new_slot(program, slot, content);
        fill_slot(program, member);
        slot->data = member->kind == SLOT_BLOCK ? NULL : member->data;
    } else if (!is_empty(content) || (!program->is_slang && !annotation_find(slot->annotations, "cbuffer"))) {
        slot->data = content;
    }
    slot->owns_set = slot->type->buffer == IR_BUFFER_PARAMETER_BLOCK && has_bindings_in_set(slot);
}

// slangc's modules hold a matrix of integers or bools row by row, whatever order is asked for.
static IrMatrixOrder order_of(const ProgramLayout *program, const IrType *type, IrMatrixOrder asked)
{
    type = ir_type_without_arrays(type);
    bool is_forced = program->is_slang && type->kind == IR_TYPE_MATRIX && !scalar_is_float(type->scalar);
    return is_forced ? IR_ORDER_ROW_MAJOR : asked;
}

static void order_fields(ProgramLayout *program, const IrType *type)
{
    while (type->element)
        type = type->element;
    if (type->kind != IR_TYPE_STRUCT || map_get(&program->ordered_types, type->id))
        return;
    map_put(program->arena, &program->ordered_types, type->id, true);
    for (uint32_t i = 0; i < type->count; i++) {
        IrField *field = &type->fields[i];
        field->order = order_of(program, field->type, field->order);
        order_fields(program, field->type);
    }
}

static void fill_slot(ProgramLayout *program, Slot *slot)
{
    const IrType *type = slot->type;
    if (type->kind == IR_TYPE_BUFFER)
        slot->order = order_of(program, type->element, type->order ? type->order : slot->order);
    if (type->kind == IR_TYPE_STRUCT) {
        fill_struct(program, slot);
    } else if (type->kind == IR_TYPE_ARRAY) {
        fill_array(program, slot);
    } else if (is_block(type)) {
        fill_block(program, slot);
    } else {
        slot->kind = SLOT_RESOURCE;
        slot->space = type->kind == IR_TYPE_BUFFER ? IR_SPACE_STORAGE : IR_SPACE_HANDLE;
    }
}

Slot *slot_new_scope(ProgramLayout *program, const char *name, IrField *fields, uint32_t count, IrSpace space)
{
    IrType *content = ir_type_struct(program->module, name_of(program->compile->names, name));
    ir_type_set_fields(program->module, content, fields, count);
    if (program->is_slang)
        order_fields(program, content);
    Slot *scope = new_slot(program, NULL, constant_buffer_of(program, content));
    scope->name = content->name;
    scope->space = space;
    fill_block(program, scope);
    return scope;
}

Slot *slot_new_heap(ProgramLayout *program, const IrType *type)
{
    bool is_sampler = type->kind == IR_TYPE_SAMPLER;
    Slot *heap = new_slot(program, NULL, type);
    heap->name =
        name_of(program->compile->names, is_sampler ? "SamplerDescriptorHeap" : "ResourceDescriptorHeap");
    heap->is_arrayed = true;
    Slot *slot = new_slot(program, heap, type);
    fill_slot(program, slot);
    return slot;
}

const Annotation *slot_annotation(const Slot *slot, const char *name)
{
    const Annotation *found = NULL;
    for (; slot && !found; slot = slot->parent)
        found = annotation_find(slot->annotations, name);
    return found;
}

bool slot_has_binding(const Slot *slot)
{
    if (slot->kind != SLOT_BLOCK)
        return slot->kind == SLOT_RESOURCE;
    return slot->data && (slot->space == IR_SPACE_UNIFORM || slot->space == IR_SPACE_STORAGE);
}

bool slot_has_eager_companion(const ProgramLayout *program, const Slot *slot)
{
    const IrType *type = slot->type;
    if (type->kind == IR_TYPE_IMAGE)
        return type->combined && program->is_wgsl;
    return type->kind == IR_TYPE_BUFFER &&
           (type->buffer == IR_BUFFER_APPEND || type->buffer == IR_BUFFER_CONSUME);
}

char slot_register_class(const Slot *slot)
{
    const IrType *type = slot->type;
    if (type->kind == IR_TYPE_SAMPLER)
        return 's';
    if (slot->kind == SLOT_BLOCK)
        return type->buffer == IR_BUFFER_TEXTURE ? 't' : 'b';
    bool has_counter = type->buffer == IR_BUFFER_APPEND || type->buffer == IR_BUFFER_CONSUME;
    return type->access != IR_ACCESS_READ || has_counter ? 'u' : 't';
}

IrLayoutRule slot_rule(const ProgramLayout *program, const Slot *slot)
{
    static const struct {
        char name[16];
        IrLayoutRule rule;
    } qualifiers[] = {{"layout::std140", IR_LAYOUT_STD140},
                      {"layout::std430", IR_LAYOUT_STD430},
                      {"layout::scalar", IR_LAYOUT_SCALAR}};
    for (size_t i = 0; i < COUNT_OF(qualifiers); i++) {
        if (annotation_find(slot->annotations, qualifiers[i].name))
            return qualifiers[i].rule;
    }
    bool is_pushed = slot->space == IR_SPACE_PUSH_CONSTANT || slot->space == IR_SPACE_SHADER_RECORD;
    if (is_pushed && slot->type->rule == IR_LAYOUT_DEFAULT && !program->is_wgsl)
        return memory_default_rule(program->module, false);
    return memory_rule_of(program->module, slot->type);
}
