// Describes a program's parameters in the form of slangc's -reflection-json. A parameter's numbers are
// absolute, and those of anything inside it are relative to what encloses it.

#include "core/layout/json.h"
#include "core/layout/layout.h"
#include "core/layout/varyings.h"

#include <math.h>
#include <string.h>

// What a variable can occupy, apart from bytes.
typedef enum Unit {
    UNIT_DESCRIPTOR,
    UNIT_B,
    UNIT_S,
    UNIT_T,
    UNIT_U,
    UNIT_SET,
    UNIT_PUSH_CONSTANT,
    UNIT_SHADER_RECORD,
    UNIT_IDLE_DESCRIPTOR,
    UNIT_ATTACHMENT,
    UNIT_INPUT,
    UNIT_OUTPUT,
    UNIT_PAYLOAD,
    UNIT_HIT_ATTRIBUTES,
    UNIT_CALLABLE_DATA,
    UNIT_CONSTANT_ID,
    UNIT_EXISTENTIAL_TYPE,
    UNIT_EXISTENTIAL_OBJECT,
    UNIT_COUNT,
} Unit;

static const char unit_names[UNIT_COUNT][24] = {
    "descriptorTableSlot",  "constantBuffer",          "samplerState",       "shaderResource",
    "unorderedAccess",      "subElementRegisterSpace", "pushConstantBuffer", "shaderRecord",
    "descriptorTableSlot",  "inputAttachmentIndex",    "varyingInput",       "varyingOutput",
    "rayPayload",           "hitAttributes",           "callablePayload",    "specializationConstant",
    "existentialTypeParam", "existentialObjectParam"};

typedef struct Usage {
    struct {
        uint32_t first, count, set;
    } units[UNIT_COUNT];
    bool has_bytes;
    uint32_t offset, size, stride;
} Usage;

// One variable, seen from all the sides that it has.
typedef struct Subject {
    const Name *name;
    const IrType *type;
    const Annotation *annotations;
    const Slot *slot;
    const Varying *input, *output;
    IrLayoutRule rule; // IR_LAYOUT_DEFAULT outside a buffer
    IrMatrixOrder order;
    uint32_t offset;
} Subject;

typedef struct Reflector {
    ProgramLayout *program;
    JsonWriter json;
    Map live; // the globals that are still in the module
    KilnStage stage;
} Reflector;

static void use(Usage *usage, Unit unit, uint32_t set, uint32_t first, uint32_t count)
{
    if (!usage->units[unit].count || first < usage->units[unit].first) {
        usage->units[unit].first = first;
        usage->units[unit].set = set;
    }
    usage->units[unit].count += count;
}

static void use_binding(Usage *usage, const Binding *binding)
{
    static const char classes[] = "bstu";
    Unit unit = binding->shifted_class ? UNIT_B + (strchr(classes, binding->shifted_class) - classes)
                                       : UNIT_DESCRIPTOR;
    use(usage, unit, binding->set, binding->index, 1);
}

static bool follows_directly(const Slot *slot)
{
    return slot->companion.set == slot->binding.set && slot->companion.index == slot->binding.index + 1;
}

static void use_own(Usage *usage, const Slot *slot)
{
    if (slot->binding.is_assigned)
        use_binding(usage, &slot->binding);
    else if (slot->kind == SLOT_BLOCK && slot->data)
        use(usage, slot->space == IR_SPACE_PUSH_CONSTANT ? UNIT_PUSH_CONSTANT : UNIT_SHADER_RECORD, 0, 0, 1);
    if (slot->companion.is_assigned && follows_directly(slot))
        use_binding(usage, &slot->companion);
    if (slot->type->kind == IR_TYPE_BUFFER && slot->type->element->role == IR_ROLE_EXISTENTIAL) {
        use(usage, UNIT_EXISTENTIAL_TYPE, 0, 0, 1);
        use(usage, UNIT_EXISTENTIAL_OBJECT, 0, 0, 1);
    }
    const Annotation *attachment = annotation_with_value(slot->annotations, "vk::input_attachment_index");
    if (attachment)
        use(usage, UNIT_ATTACHMENT, 0, (uint32_t)attachment->values[0].integer, 1);
}

// From outside, a parameter block shows only the sets that it takes.
static void use_slot(Usage *usage, const Slot *slot, bool only_sets)
{
    if (!slot)
        return;
    if (slot->owns_set)
        use(usage, UNIT_SET, 0, slot->binding.set, 1);
    else if (!only_sets)
        use_own(usage, slot);
    for (uint32_t i = 0; i < slot->member_count; i++)
        use_slot(usage, slot->members[i], only_sets || slot->owns_set);
}

static void use_varying(Usage *usage, Unit unit, const Varying *varying)
{
    if (!varying)
        return;
    if (varying->is_leaf && varying->location != IR_UNSET && !varying->is_absent)
        use(usage, unit, varying->blend_index, (uint32_t)varying->location, varying->location_count);
    use_varying(usage, unit, varying->columns);
    use_varying(usage, unit, varying->vertices);
    for (uint32_t i = 0; i < varying->member_count; i++)
        use_varying(usage, unit, varying->members[i]);
}

static Usage usage_of(Reflector *reflector, const Subject *subject)
{
    Usage usage = {.offset = subject->offset};
    use_slot(&usage, subject->slot, false);
    if (subject->slot && subject->slot->idle.is_assigned)
        use(&usage, UNIT_IDLE_DESCRIPTOR, subject->slot->idle.set, subject->slot->idle.index, 1);
    use_varying(&usage, UNIT_INPUT, subject->input);
    use_varying(&usage, UNIT_OUTPUT, subject->output);
    if (subject->rule != IR_LAYOUT_DEFAULT) {
        const MemoryLayout *layout =
            memory_layout(&reflector->program->memory, subject->type, subject->rule, subject->order);
        usage.size = layout->size;
        usage.stride = subject->type->kind == IR_TYPE_VECTOR  ? scalar_bits(subject->type->scalar) / 8
                       : subject->type->kind == IR_TYPE_ARRAY ? layout->stride
                                                              : 0;
        usage.has_bytes = layout->size || layout->stride;
    }
    return usage;
}

// `used` is IR_UNSET to leave that out.
static void write_bindings(Reflector *reflector, const Usage *usage, const Usage *base, int used)
{
    JsonWriter *json = &reflector->json;
    uint32_t count = usage->has_bytes;
    for (Unit unit = 0; unit < UNIT_COUNT; unit++)
        count += usage->units[unit].count != 0;
    const char *key = count > 1 ? NULL : "binding";
    if (!key)
        json_write_open(json, "bindings", '[');
    for (Unit unit = 0; unit < UNIT_COUNT; unit++) {
        if (!usage->units[unit].count)
            continue;
        json_write_open(json, key, '{');
        json_write_string(json, "kind", unit_names[unit]);
        if (usage->units[unit].set != base->units[unit].set)
            json_write_integer(json, "space", (int64_t)usage->units[unit].set - base->units[unit].set);
        json_write_integer(json, "index", (int64_t)usage->units[unit].first - base->units[unit].first);
        if (usage->units[unit].count > 1)
            json_write_integer(json, "count", usage->units[unit].count);
        if (used != IR_UNSET)
            json_write_integer(json, "used", used);
        json_write_close(json, '}');
    }
    if (usage->has_bytes) {
        json_write_open(json, key, '{');
        json_write_string(json, "kind", "uniform");
        json_write_integer(json, "offset", usage->offset);
        json_write_integer(json, "size", usage->size);
        json_write_integer(json, "elementStride", usage->stride);
        json_write_close(json, '}');
    }
    if (!key)
        json_write_close(json, ']');
}

static void write_user_attributes(Reflector *reflector, const Annotation *list)
{
    JsonWriter *json = &reflector->json;
    bool is_open = false;
    for (; list; list = list->next) {
        if (!list->user_defined)
            continue;
        if (!is_open)
            json_write_open(json, "userAttribs", '[');
        is_open = true;
        json_write_open(json, NULL, '{');
        json_write_string(json, "name", list->name->text);
        json_write_open(json, "arguments", '[');
        for (const AnnotationValue *value = list->values; value < list->values + list->count; value++) {
            if (value->kind == ANNOTATION_INTEGER)
                json_write_integer(json, NULL, value->integer);
            else if (value->kind == ANNOTATION_REAL && isfinite(value->real))
                json_write_raw(json, NULL, arena_printf(reflector->program->arena, "%f", value->real));
            else
                json_write_string(json, NULL,
                                  value->kind == ANNOTATION_TEXT ? value->text->text : "invalid value");
        }
        json_write_close(json, ']');
        json_write_close(json, '}');
    }
    if (is_open)
        json_write_close(json, ']');
}

// Types

static void write_type(Reflector *reflector, const char *key, const Subject *subject, const Usage *base);
static void write_variable(Reflector *reflector, const char *key, const Subject *subject, const Usage *base);

static void write_plain_type(Reflector *reflector, const char *key, const IrType *type, IrLayoutRule rule)
{
    write_type(reflector, key, &(Subject){.type = type, .rule = rule}, &(Usage){0});
}

// The IR holds a vector of one as a scalar, and a matrix with one row or column as a vector.
static void write_numeric(Reflector *reflector, const IrType *type, const Annotation *annotations)
{
    static const char names[SCALAR_COUNT][8] = {"bool",   "int8",  "uint8",  "int16",   "uint16",  "int32",
                                                "uint32", "int64", "uint64", "float16", "float32", "float64"};
    JsonWriter *json = &reflector->json;
    bool one_row = annotation_find(annotations, "one_row"),
         one_column = annotation_find(annotations, "one_column");
    if (type->kind == IR_TYPE_SCALAR && !one_row && !annotation_find(annotations, "one_component")) {
        json_write_string(json, "kind", "scalar");
        json_write_string(json, "scalarType", names[type->scalar]);
        return;
    }
    bool is_matrix = type->kind == IR_TYPE_MATRIX || one_row || one_column;
    uint32_t count = type->kind == IR_TYPE_SCALAR ? 1 : type->count;
    json_write_string(json, "kind", is_matrix ? "matrix" : "vector");
    json_write_integer(json, is_matrix ? "rowCount" : "elementCount", one_row ? 1 : count);
    if (is_matrix)
        json_write_integer(json, "columnCount", one_row ? count : one_column ? 1 : type->element->count);
    write_plain_type(reflector, "elementType", ir_type_scalar(reflector->program->module, type->scalar),
                     IR_LAYOUT_DEFAULT);
}

static const Varying *member_of(const Varying *varying, const IrType *type, uint32_t index)
{
    if (varying && varying->type != type)
        return varying; // the type is the array of vertices, or the stream
    return varying && index < varying->member_count ? varying->members[index] : NULL;
}

static Subject field_of(Reflector *reflector, const Subject *owner, uint32_t index)
{
    const IrField *field = &owner->type->fields[index];
    const Slot *slot = owner->slot ? owner->slot->members[index] : NULL;
    Subject subject = {.name = field->name,
                       .type = slot ? slot->type : field->type,
                       .annotations = field->annotations,
                       .slot = slot,
                       .input = member_of(owner->input, owner->type, index),
                       .output = member_of(owner->output, owner->type, index),
                       .rule = owner->rule,
                       .order = field->order};
    const IrType *data = owner->slot ? owner->slot->data : owner->type;
    uint32_t place = owner->slot ? owner->slot->data_fields[index] : index + 1;
    if (owner->rule != IR_LAYOUT_DEFAULT && place)
        subject.offset = memory_layout(&reflector->program->memory, data, owner->rule, IR_ORDER_DEFAULT)
                             ->offsets[place - 1];
    return subject;
}

static void write_struct(Reflector *reflector, const Subject *subject, const Usage *base)
{
    JsonWriter *json = &reflector->json;
    const IrType *type = subject->type;
    json_write_string(json, "kind", type->role == IR_ROLE_EXISTENTIAL ? "Interface" : "struct");
    bool is_anonymous = subject->name == NULL && annotation_find(subject->annotations, "cbuffer");
    if (type->name && !is_anonymous)
        json_write_string(json, "name", type->name->text);
    if (type->role == IR_ROLE_EXISTENTIAL)
        return;
    json_write_open(json, "fields", '[');
    for (uint32_t i = 0; i < type->count; i++) {
        Subject field = field_of(reflector, subject, i);
        write_variable(reflector, NULL, &field, base);
    }
    json_write_close(json, ']');
    write_user_attributes(reflector, type->annotations);
}

static void write_array(Reflector *reflector, const Subject *subject, const Usage *base)
{
    JsonWriter *json = &reflector->json;
    const IrType *type = subject->type;
    bool is_stream = type->kind == IR_TYPE_STREAM;
    json_write_string(json, "kind", is_stream ? "outputStream" : "array");
    if (!is_stream)
        json_write_integer(json, "elementCount", type->count);
    Subject element = {.type = type->element,
                       .annotations = subject->annotations,
                       .slot = subject->slot ? subject->slot->members[0] : NULL,
                       .input = member_of(subject->input, type, 0),
                       .output = member_of(subject->output, type, 0),
                       .rule = subject->rule,
                       .order = subject->order};
    write_type(reflector, "elementType", &element, base);
    uint32_t stride = usage_of(reflector, subject).stride;
    if (stride)
        json_write_integer(json, "uniformStride", stride);
}

static void write_block(Reflector *reflector, const Slot *slot)
{
    static const char kinds[][16] = {"constantBuffer", "textureBuffer", "parameterBlock"};
    JsonWriter *json = &reflector->json;
    Subject content = {.type = slot->type->element,
                       .annotations = slot->annotations,
                       .slot = slot->members[0],
                       .rule = slot_rule(reflector->program, slot),
                       .order = slot->order};
    Usage container = {0}, element = usage_of(reflector, &content);
    use_own(&container, slot);
    if (slot->owns_set)
        use(&container, UNIT_SET, 0, slot->binding.set, 1);
    Usage base = container;
    use_slot(&base, content.slot, false);

    json_write_string(json, "kind", kinds[slot->type->buffer]);
    write_type(reflector, "elementType", &content, &base);
    json_write_open(json, "containerVarLayout", '{');
    write_bindings(reflector, &container, &base, IR_UNSET);
    json_write_close(json, '}');
    json_write_open(json, "elementVarLayout", '{');
    write_type(reflector, "type", &content, &element);
    write_bindings(reflector, &element, &base, IR_UNSET);
    json_write_close(json, '}');
}

static void write_resource(Reflector *reflector, const Subject *subject)
{
    static const char shapes[][16] = {"texture1D",   "texture2D",     "texture3D",
                                      "textureCube", "textureBuffer", "subpassInput"};
    static const char accesses[][16] = {"", "readWrite", "write", "rasterOrdered"};
    JsonWriter *json = &reflector->json;
    const IrType *type = subject->type;
    bool is_buffer = type->kind == IR_TYPE_BUFFER,
         is_raw = is_buffer && type->buffer == IR_BUFFER_BYTE_ADDRESS;
    json_write_string(json, "kind", "resource");
    json_write_string(json, "baseShape",
                      type->kind == IR_TYPE_IMAGE ? shapes[type->dimension]
                      : is_raw                    ? "byteAddressBuffer"
                      : is_buffer                 ? "structuredBuffer"
                                                  : "accelerationStructure");
    if (type->arrayed)
        json_write_raw(json, "array", "true");
    if (type->multisampled)
        json_write_raw(json, "multisample", "true");
    if (type->combined)
        json_write_raw(json, "combined", "true");
    if (is_buffer && (type->buffer == IR_BUFFER_APPEND || type->buffer == IR_BUFFER_CONSUME))
        json_write_string(json, "access", type->buffer == IR_BUFFER_APPEND ? "append" : "consume");
    else if (type->access != IR_ACCESS_READ)
        json_write_string(json, "access", accesses[type->access]);
    if (type->element && !is_raw)
        write_plain_type(reflector, "resultType", type->element,
                         is_buffer ? memory_rule_of(reflector->program->module, type) : IR_LAYOUT_DEFAULT);
}

static void write_type(Reflector *reflector, const char *key, const Subject *subject, const Usage *base)
{
    JsonWriter *json = &reflector->json;
    const IrType *type = subject->type;
    json_write_open(json, key, '{');
    if (ir_type_is_numeric(type)) {
        write_numeric(reflector, type, subject->annotations);
    } else if (type->kind == IR_TYPE_STRUCT) {
        write_struct(reflector, subject, base);
    } else if (type->kind == IR_TYPE_ARRAY || type->kind == IR_TYPE_STREAM) {
        write_array(reflector, subject, base);
    } else if (subject->slot && subject->slot->kind == SLOT_BLOCK) {
        write_block(reflector, subject->slot);
    } else if (type->kind == IR_TYPE_SAMPLER) {
        json_write_string(json, "kind", "samplerState");
    } else if (is_resource_type(type)) {
        write_resource(reflector, subject);
    } else {
        json_write_string(json, "kind", type->kind == IR_TYPE_ADDRESS ? "pointer" : "None");
        if (type->kind == IR_TYPE_ADDRESS && type->element->name)
            json_write_string(json, "valueType", type->element->name->text);
    }
    json_write_close(json, '}');
}

// Variables

// slangc has no such field: its counters and split samplers always follow their resource directly.
static void write_distant_companion(Reflector *reflector, const Slot *slot)
{
    if (!slot || !slot->companion.is_assigned || follows_directly(slot))
        return;
    JsonWriter *json = &reflector->json;
    json_write_open(json, slot->type->kind == IR_TYPE_IMAGE ? "samplerBinding" : "counterBinding", '{');
    json_write_integer(json, "space", slot->companion.set);
    json_write_integer(json, "index", slot->companion.index);
    json_write_close(json, '}');
}

static void write_details(Reflector *reflector, const Subject *subject, const Usage *usage, const Usage *base)
{
    JsonWriter *json = &reflector->json;
    if (usage->units[UNIT_INPUT].count || usage->units[UNIT_OUTPUT].count)
        json_write_string(json, "stage", kiln_stage_name(reflector->stage));
    write_bindings(reflector, usage, base, IR_UNSET);
    write_distant_companion(reflector, subject->slot);
    const Varying *varying = subject->input ? subject->input : subject->output;
    if (varying && varying->semantic) {
        json_write_string(json, "semanticName", varying->semantic);
        if (varying->semantic_index)
            json_write_integer(json, "semanticIndex", varying->semantic_index);
    }
    const Annotation *format = annotation_with_value(subject->annotations, "vk::image_format");
    format = format ? format : annotation_with_value(subject->annotations, "format");
    if (format && format->values[0].text)
        json_write_string(json, "format", format->values[0].text->text);
    write_user_attributes(reflector, subject->annotations);
}

static void write_described(Reflector *reflector, const char *key, const Subject *subject, const Usage *usage,
                            const Usage *base)
{
    json_write_open(&reflector->json, key, '{');
    if (subject->name)
        json_write_string(&reflector->json, "name", subject->name->text);
    write_details(reflector, subject, usage, base);
    write_type(reflector, "type", subject, usage);
    json_write_close(&reflector->json, '}');
}

static void write_variable(Reflector *reflector, const char *key, const Subject *subject, const Usage *base)
{
    Usage usage = usage_of(reflector, subject);
    write_described(reflector, key, subject, &usage, base);
}

static Subject parameter_of(Reflector *reflector, const Slot *scope, uint32_t index)
{
    Subject content = {.type = scope->type->element,
                       .slot = scope->members[0],
                       .rule = slot_rule(reflector->program, scope)};
    return field_of(reflector, &content, index);
}

static void write_specialization(Reflector *reflector, IrRef ref)
{
    const IrInst *inst = ir_inst(reflector->program->module, ref);
    Subject subject = {
        .name = inst->global->name, .type = inst->type, .annotations = inst->global->annotations};
    Usage usage = {0};
    use(&usage, UNIT_CONSTANT_ID, 0, (uint32_t)inst->global->specialization_id, 1);
    write_described(reflector, NULL, &subject, &usage, &(Usage){0});
}

static void write_parameters(Reflector *reflector)
{
    const ProgramLayout *program = reflector->program;
    uint32_t count = program->scope ? program->scope->type->element->count : 0, constant = 0;
    json_write_open(&reflector->json, "parameters", '[');
    for (uint32_t i = 0; i <= count; i++) {
        while (constant < program->specializations.count &&
               program->specialization_ranks.items[constant] == i)
            write_specialization(reflector, program->specializations.items[constant++]);
        if (i < count) {
            Subject subject = parameter_of(reflector, program->scope, i);
            write_variable(reflector, NULL, &subject, &(Usage){0});
        }
    }
    json_write_close(&reflector->json, ']');
}

// Opens the object that says where a scope's ordinary data is.
static void open_scope(Reflector *reflector, const char *key, const Slot *scope)
{
    Usage usage = {0};
    if (scope)
        use_own(&usage, scope);
    json_write_open(&reflector->json, key, '{');
    json_write_string(&reflector->json, "kind", scope && scope->data ? "constantBuffer" : "none");
    write_bindings(reflector, &usage, &(Usage){0}, IR_UNSET);
}

static bool is_used(const Reflector *reflector, const Slot *slot)
{
    bool used = slot->binding.global && map_get(&reflector->live, slot->binding.global);
    for (uint32_t i = 0; i < slot->member_count && !used; i++)
        used = slot->members[i] && is_used(reflector, slot->members[i]);
    return used;
}

static void write_uses(Reflector *reflector)
{
    const Slot *scope = reflector->program->scope;
    JsonWriter *json = &reflector->json;
    json_write_open(json, "bindings", '[');
    for (uint32_t i = 0; scope && i < scope->type->element->count; i++) {
        Subject subject = parameter_of(reflector, scope, i);
        Usage usage = usage_of(reflector, &subject);
        json_write_open(json, NULL, '{');
        json_write_string(json, "name", subject.name->text);
        write_bindings(reflector, &usage, &(Usage){0},
                       subject.slot ? is_used(reflector, subject.slot) : IR_UNSET);
        json_write_close(json, '}');
    }
    json_write_close(json, ']');
}

// An entry point's resources count from the first of them, unless they state their place.
static Usage start_of_uniforms(const Slot *scope)
{
    Usage start = {0};
    const Slot *content = scope->members[0];
    if (scope->binding.is_assigned)
        use_own(&start, scope);
    for (uint32_t i = 0; i < content->member_count; i++) {
        if (content->members[i] && !slot_states_place(content->members[i]))
            use_slot(&start, content->members[i], false);
    }
    start.units[UNIT_ATTACHMENT].first = start.units[UNIT_ATTACHMENT].count = 0;
    return start;
}

static void write_entry_parameter(Reflector *reflector, const char *key, const EntryLayout *layout,
                                  const EntryParameter *parameter)
{
    Subject subject = {.name = key ? NULL : parameter->source->name,
                       .type = parameter->type,
                       .annotations = key ? NULL : parameter->source->annotations,
                       .input = parameter->input,
                       .output = parameter->output};
    if (parameter->uniform_field)
        subject = parameter_of(reflector, layout->scope, parameter->uniform_field - 1);
    Usage usage = usage_of(reflector, &subject);
    switch (parameter->variable
                ? ir_inst(reflector->program->module, parameter->variable)->global->storage_class
                : 0) {
    case SpvStorageClassIncomingRayPayloadKHR: use(&usage, UNIT_PAYLOAD, 0, 0, 1); break;
    case SpvStorageClassHitAttributeKHR: use(&usage, UNIT_HIT_ATTRIBUTES, 0, 0, 1); break;
    case SpvStorageClassIncomingCallableDataKHR: use(&usage, UNIT_CALLABLE_DATA, 0, 0, 1); break;
    default: break;
    }
    Usage base =
        subject.slot && !slot_states_place(subject.slot) ? start_of_uniforms(layout->scope) : (Usage){0};
    write_described(reflector, key, &subject, &usage, &base);
}

static void write_entry_parameters(Reflector *reflector, const EntryLayout *layout)
{
    json_write_open(&reflector->json, "parameters", '[');
    for (uint32_t i = 0; i < layout->main.count; i++)
        write_entry_parameter(reflector, NULL, layout, &layout->main.parameters[i]);
    json_write_close(&reflector->json, ']');
}

static void write_entry_point(Reflector *reflector, const EntryLayout *layout)
{
    JsonWriter *json = &reflector->json;
    reflector->stage = layout->entry->stage;
    json_write_open(json, NULL, '{');
    json_write_string(json, "name", layout->source_name->text);
    json_write_string(json, reflector->stage < KILN_STAGE_RAY_GENERATION ? "stage" : "rayStage",
                      kiln_stage_name(reflector->stage));
    open_scope(reflector, "scope", layout->scope);
    write_entry_parameters(reflector, layout);
    json_write_close(json, '}');
    if (layout->scope) {
        Usage start = start_of_uniforms(layout->scope);
        json_write_open(json, "parameterStart", '{');
        write_bindings(reflector, &start, &(Usage){0}, IR_UNSET);
        json_write_close(json, '}');
    }
    if (layout->main.count)
        write_entry_parameters(reflector, layout);
    if (layout->main.result.type)
        write_entry_parameter(reflector, "result", layout, &layout->main.result);
    if (reflector->stage == KILN_STAGE_COMPUTE) {
        json_write_open(json, "threadGroupSize", '[');
        for (uint32_t i = 0; i < 3; i++) {
            int64_t size = 0; // for a specialization constant
            ir_as_integer(reflector->program->module, layout->entry->workgroup_size[i], &size);
            json_write_integer(json, NULL, size);
        }
        json_write_close(json, ']');
    }
    write_uses(reflector);
    write_user_attributes(reflector, layout->annotations);
    json_write_close(json, '}');
}

const char *layout_reflect(IrModule *module)
{
    ProgramLayout *program = module->layout;
    Reflector reflector = {.program = program, .json = {.text = {.arena = module->arena}}};
    JsonWriter *json = &reflector.json;
    VEC_EACH (global, &module->globals)
        map_put(module->arena, &reflector.live, *global, true);

    json_write_open(json, NULL, '{');
    write_parameters(&reflector);
    open_scope(&reflector, "globalScope", program->scope);
    write_parameters(&reflector);
    json_write_close(json, '}');
    if (program->entries.count) {
        json_write_open(json, "entryPoints", '[');
        VEC_EACH (entry, &program->entries)
            write_entry_point(&reflector, *entry);
        json_write_close(json, ']');
    }
    json_write_close(json, '}');
    text_add_char(&json->text, '\n');
    return text_string(&json->text);
}
